/* SPDX-License-Identifier: BSD-3-Clause */
#include "record/timers.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "common/message.h"

enum {
    RING_BYTES = 128 << 10, /* 2,700 samples, and a quarter of what a user may lock */
    FULL_RING_ROOM = 256,   /* with less, the kernel may have dropped an entry */
};

/* The kernel maps an inherited event only if it is bound to a CPU, so each CPU has a ring. */
struct ring {
    struct perf_event_mmap_page *page;
    int owner; /* the first timer on this CPU; the others write to its ring */
};

/*
 * Each timer's share of the samples.  One alone would keep finding the same function of a program
 * whose cycle is close to its period.
 */
static const double shares[] = {0.4327, 0.5673};

struct descriptors {
    int *at;
    size_t n;
};

struct timers {
    uint64_t period_ns;
    bool excludes_kernel;
    struct descriptors timers;
    struct descriptors clocks; /* one for each process tree; they only count */
    uint64_t cpu_ns;
    struct ring rings[MAX_CPUS];
    size_t n_rings;
    struct activity *activities;
    size_t n_activities;
};

/* The entries that the timers ask for.  All but a sample end with their time. */
union ring_entry {
    struct perf_event_header header;
    struct {
        struct perf_event_header header;
        int32_t pid, tid;
        uint64_t time, depth;
        uint64_t context, address; /* if the depth is 2 */
    } sample;
    struct {
        struct perf_event_header header;
        int32_t pid, tid;
        uint64_t start, length, offset, device, inode, generation, flags;
        char path[4096];
    } mmap;
    struct {
        struct perf_event_header header;
        int32_t pid, parent, tid;
    } task;
    struct {
        struct perf_event_header header;
        uint64_t id, count;
    } lost;
    uint64_t words[(UINT16_MAX + 1) / sizeof(uint64_t)];
};

struct timers *timers_new(uint64_t period_ns)
{
    struct timers *timers = allocate(sizeof(*timers));

    timers->period_ns = period_ns;
    return timers;
}

/* ---- Opening ---- */

static size_t page_size(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

/* A quarter of the descriptors stays free, for ranks that have yet to join. */
static bool may_keep(int fd)
{
    struct rlimit limit;

    return getrlimit(RLIMIT_NOFILE, &limit) == 0 && (rlim_t)fd < limit.rlim_cur / 4 * 3;
}

static int open_clock(struct descriptors *list, struct perf_event_attr attr, pid_t pid, int cpu)
{
    attr.size = sizeof(attr);
    attr.type = PERF_TYPE_SOFTWARE;
    attr.config = PERF_COUNT_SW_CPU_CLOCK;
    attr.disabled = attr.enable_on_exec = attr.inherit = attr.exclude_hv = 1;

    const int fd = (int)syscall(SYS_perf_event_open, &attr, pid, cpu, -1, PERF_FLAG_FD_CLOEXEC);

    if (fd >= 0 && !may_keep(fd)) {
        close(fd);
        errno = EMFILE;
        return -1;
    }
    if (fd >= 0) {
        list->at = grow(list->at, list->n, sizeof(*list->at));
        list->at[list->n++] = fd;
    }
    return fd;
}

/* A call chain of one user frame charges a page fault or system call to the code that caused it. */
static int open_timer(struct timers *timers, pid_t pid, int cpu, size_t which)
{
    const bool follows_code = which == 0;
    const struct perf_event_attr attr = {
        .sample_period = (uint64_t)((double)timers->period_ns / shares[which]),
        .sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CALLCHAIN,
        .sample_max_stack = 1,
        .exclude_callchain_kernel = 1,
        .exclude_kernel = timers->excludes_kernel,
        .mmap = follows_code,
        .mmap2 = follows_code,
        .comm = follows_code,
        .comm_exec = follows_code,
        .task = follows_code,
        .sample_id_all = 1,
        .use_clockid = 1,
        .clockid = CLOCK_MONOTONIC,
    };

    return open_clock(&timers->timers, attr, pid, cpu);
}

static int attach_on(struct timers *timers, pid_t pid, size_t cpu, size_t which)
{
    struct ring *ring = &timers->rings[cpu];
    int fd = open_timer(timers, pid, (int)cpu, which);

    if (fd < 0 && errno == EACCES && timers->timers.n == 0) {
        timers->excludes_kernel = true;
        fd = open_timer(timers, pid, (int)cpu, which);
    }
    if (fd < 0)
        return errno;
    if (ring->page)
        return ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring->owner) == 0 ? 0 : errno;

    void *page = mmap(NULL, page_size() + RING_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

    if (page == MAP_FAILED)
        return errno == EPERM ? ENOMEM : errno; /* EPERM is the limit of locked memory */
    *ring = (struct ring){page, fd};
    if (cpu >= timers->n_rings)
        timers->n_rings = cpu + 1;
    return 0;
}

/*
 * A command may widen its own affinity, but only as far as its cpuset, which asking for every CPU
 * reveals.  Timers on other CPUs would only slow down the creation of threads.
 */
static bool find_reachable_cpus(pid_t pid, cpu_set_t *cpus)
{
    cpu_set_t own[MAX_CPUS / CPU_SETSIZE];

    memset(cpus, 0xff, sizeof(own));
    if (sched_getaffinity(pid, sizeof(own), own) != 0 ||
        sched_setaffinity(pid, sizeof(own), cpus) != 0)
        return false;

    const bool is_found = sched_getaffinity(pid, sizeof(own), cpus) == 0;

    return sched_setaffinity(pid, sizeof(own), own) == 0 && is_found;
}

int timers_attach(struct timers *timers, pid_t pid)
{
    cpu_set_t cpus[MAX_CPUS / CPU_SETSIZE];
    int error = find_reachable_cpus(pid, cpus) ? 0 : errno;

    for (size_t cpu = 0; cpu < MAX_CPUS && !error; cpu++)
        for (size_t which = 0; which < MEMCTL_COUNT(shares) && !error; which++)
            if (CPU_ISSET_S(cpu, sizeof(cpus), cpus))
                error = attach_on(timers, pid, cpu, which);
    if (!error &&
        open_clock(&timers->clocks, (struct perf_event_attr){.exclude_kernel = 1}, pid, -1) < 0)
        error = errno;
    return error;
}

/* ---- Reading ---- */

static void add(struct timers *timers, struct activity activity)
{
    timers->activities = grow(timers->activities, timers->n_activities, sizeof(activity));
    timers->activities[timers->n_activities++] = activity;
}

static struct mapped_code *code_of(const union ring_entry *entry)
{
    struct mapped_code *code = allocate(sizeof(*code));

    *code = (struct mapped_code){entry->mmap.start, entry->mmap.start + entry->mmap.length,
                                 entry->mmap.offset, entry->mmap.inode,
                                 must(strndup(entry->mmap.path, sizeof(entry->mmap.path)))};
    return code;
}

static void decode(struct timers *timers, const union ring_entry *entry, uint64_t time)
{
    const struct perf_event_header header = entry->header;
    struct activity activity = {.time = time, .pid = entry->task.pid};

    switch (header.type) {
    case PERF_RECORD_SAMPLE:
        activity.kind = ACTIVITY_SAMPLE;
        activity.tid = entry->sample.tid;
        activity.sample.address = entry->sample.depth >= 2 ? entry->sample.address : 0;
        activity.sample.is_in_kernel =
            (header.misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL;
        break;
    case PERF_RECORD_LOST:
    case PERF_RECORD_THROTTLE:
        activity.kind = ACTIVITY_LOSS;
        activity.n_lost = header.type == PERF_RECORD_LOST ? entry->lost.count : 1;
        break;
    case PERF_RECORD_MMAP2:
        activity.kind = ACTIVITY_MMAP;
        activity.code = code_of(entry);
        break;
    case PERF_RECORD_COMM:
        if (!(header.misc & PERF_RECORD_MISC_COMM_EXEC))
            return;
        activity.kind = ACTIVITY_EXEC;
        break;
    case PERF_RECORD_FORK:
    case PERF_RECORD_EXIT:
        activity.kind = header.type == PERF_RECORD_FORK ? ACTIVITY_FORK : ACTIVITY_EXIT;
        activity.tid = entry->task.tid;
        activity.parent = entry->task.parent;
        break;
    default:
        return;
    }
    add(timers, activity);
}

/* Copies the entry at a position, which may wrap around the ring's end, and returns its time. */
static uint64_t copy_entry(const struct ring *ring, uint64_t position, union ring_entry *entry)
{
    const char *data = (const char *)ring->page + ring->page->data_offset;
    const size_t start = position % RING_BYTES;

    memcpy(&entry->header, data + start, sizeof(entry->header));

    const size_t size = entry->header.size;
    const size_t first = size < RING_BYTES - start ? size : RING_BYTES - start;

    memcpy(entry, data + start, first);
    memcpy((char *)entry + first, data, size - first);
    return entry->header.type == PERF_RECORD_SAMPLE ? entry->sample.time
                                                    : entry->words[size / sizeof(uint64_t) - 1];
}

static void read_ring(struct timers *timers, const struct ring *ring, uint64_t until)
{
    const uint64_t head = __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE);
    uint64_t tail = ring->page->data_tail;
    union ring_entry entry;

    /* The kernel tells of a loss only once there is room again, which is too late for this read. */
    if (head - tail > RING_BYTES - FULL_RING_ROOM)
        add(timers, (struct activity){.time = until, .kind = ACTIVITY_LOSS, .n_lost = 1});
    while (tail < head) {
        const uint64_t time = copy_entry(ring, tail, &entry);

        if (time > until)
            break;
        decode(timers, &entry, time);
        tail += entry.header.size;
    }
    __atomic_store_n(&ring->page->data_tail, tail, __ATOMIC_RELEASE);
}

static uint64_t sum_of_clocks(const struct descriptors *clocks)
{
    uint64_t sum = 0, ns = 0;

    for (size_t i = 0; i < clocks->n; i++)
        if (read(clocks->at[i], &ns, sizeof(ns)) == sizeof(ns))
            sum += ns;
    return sum;
}

static void forget_activities(struct timers *timers)
{
    for (size_t i = 0; i < timers->n_activities; i++)
        if (timers->activities[i].kind == ACTIVITY_MMAP) {
            free(timers->activities[i].code->path);
            free(timers->activities[i].code);
        }
    free(timers->activities);
    timers->activities = NULL;
    timers->n_activities = 0;
}

static int by_time(const void *a, const void *b)
{
    const struct activity *x = a, *y = b;

    return (x->time > y->time) - (x->time < y->time);
}

size_t timers_read(struct timers *timers, const struct activity **activities)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    timers->cpu_ns = sum_of_clocks(&timers->clocks);
    forget_activities(timers);
    for (size_t cpu = 0; cpu < timers->n_rings; cpu++)
        if (timers->rings[cpu].page)
            read_ring(timers, &timers->rings[cpu],
                      (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec);
    if (timers->activities)
        qsort(timers->activities, timers->n_activities, sizeof(**activities), by_time);
    *activities = timers->activities;
    return timers->n_activities;
}

uint64_t timers_cpu_ns(const struct timers *timers)
{
    return timers->cpu_ns;
}

/* ---- Closing ---- */

static void close_all(const struct descriptors *list)
{
    for (size_t i = 0; i < list->n; i++)
        close(list->at[i]);
    free(list->at);
}

void timers_free(struct timers *timers)
{
    for (size_t cpu = 0; cpu < timers->n_rings; cpu++)
        if (timers->rings[cpu].page)
            munmap(timers->rings[cpu].page, page_size() + RING_BYTES);
    close_all(&timers->timers);
    close_all(&timers->clocks);
    forget_activities(timers);
    free(timers);
}
