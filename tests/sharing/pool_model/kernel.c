/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * What Linux does with pinned perf groups, pidfd_getfd and System V segments, as far as the pool
 * meets it.  The guests' tests check the same code against the real kernel.
 */
#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <sys/shm.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "backend/backend.h"
#include "base/clock.h"
#include "world.h"

enum {
    MAX_EVENTS = 8192,
    MAX_FDS = 320,
    FIRST_PID = 100,
    REGISTRY = 1000, /* its id; a lifeline's is its process's number */
};

/* An event's id is its index. */
static struct event {
    size_t box;
    uint64_t config;
    size_t leader; /* 0 once that is closed, which leaves the event nothing pinned */
    bool is_pinned, is_enabled, is_evicted, is_running, has_group_format;
    int n_descriptors;
    uint64_t count;
    uint64_t enabled_ns, enabled_at;
} events[MAX_EVENTS];
static size_t n_events = 1;

/* Each is 0 if it is free, an event's id, or minus the pid of a pidfd. */
static long descriptors[MAX_PROCESSES][MAX_FDS];
static bool has_lifeline[MAX_PROCESSES];
static void *registry;
static size_t registry_size;

bool kernel_forbids_copies;
struct kernel_tally kernel_tally;

static int fail(int error)
{
    errno = error;
    return -1;
}

/* ---- Counters ---- */

static size_t size_of_group(size_t leader)
{
    size_t n = 0;

    for (size_t i = leader; i < n_events; i++)
        n += events[i].n_descriptors > 0 && events[i].leader == leader;
    return n;
}

static void set_running(struct event *event, bool is_running)
{
    if (event->is_running)
        event->enabled_ns += memctl_now() - event->enabled_at;
    event->enabled_at = memctl_now();
    event->is_running = is_running;
}

/* Pinned groups get counters in the order of their opening.  One that gets none stays off. */
static void schedule(size_t box)
{
    size_t n_free = WORLD_COUNTERS;

    for (size_t i = 1; i < n_events; i++) {
        struct event *event = &events[i];
        const bool is_on = event->n_descriptors > 0 && event->is_enabled;

        if (event->box != box || (!is_on && !event->is_running))
            continue;
        if (event->leader == i && is_on && event->is_pinned && !event->is_evicted) {
            event->is_evicted = size_of_group(i) > n_free;
            n_free -= event->is_evicted ? 0 : size_of_group(i);
        }
        set_running(event, is_on && (event->leader == i ? event->is_pinned && !event->is_evicted
                                                        : events[event->leader].is_running));
    }
}

uint64_t kernel_weight(uint64_t config)
{
    return (config & 0xff) + (config >> 8 & 0xff);
}

void kernel_add_traffic(void)
{
    for (size_t i = 1; i < n_events; i++)
        events[i].count += events[i].is_running ? kernel_weight(events[i].config) : 0;
}

size_t kernel_running_counters(void)
{
    size_t n = 0;

    for (size_t i = 1; i < n_events; i++)
        n += events[i].is_running;
    return n;
}

/* ---- Descriptors ---- */

static long target_of(size_t process, long fd)
{
    return fd >= 0 && fd < MAX_FDS ? descriptors[process][fd] : 0;
}

static int install(long target, long lowest)
{
    long fd = lowest < 3 ? 3 : lowest;

    while (fd < MAX_FDS && descriptors[world_current][fd])
        fd++;
    if (fd == MAX_FDS)
        return fail(EMFILE);
    descriptors[world_current][fd] = target;
    if (target > 0)
        events[target].n_descriptors++;
    return (int)fd;
}

static int release(size_t process, long fd)
{
    const long target = target_of(process, fd);

    if (!target)
        return fail(EBADF);
    descriptors[process][fd] = 0;
    if (target < 0 || --events[target].n_descriptors > 0)
        return 0;
    for (size_t i = (size_t)target + 1; i < n_events; i++)
        if (events[i].leader == (size_t)target)
            events[i].leader = 0;
    schedule(events[target].box);
    return 0;
}

void kernel_close_all(size_t process)
{
    for (long fd = 0; fd < MAX_FDS; fd++)
        release(process, fd);
}

size_t kernel_descriptors_of(size_t process)
{
    size_t n = 0;

    for (long fd = 0; fd < MAX_FDS; fd++)
        n += descriptors[process][fd] != 0;
    return n;
}

bool kernel_has_event(size_t process, size_t box, uint64_t config)
{
    for (long fd = 0; fd < MAX_FDS; fd++) {
        const long target = descriptors[process][fd];

        if (target > 0 && events[target].box == box && (uint16_t)events[target].config == config)
            return true;
    }
    return false;
}

static int open_event(const struct perf_event_attr *attr, int leader_fd)
{
    const size_t id = n_events++;

    if (id == MAX_EVENTS)
        abort();
    kernel_tally.opens++;
    events[id] =
        (struct event){.box = attr->type,
                       .config = attr->config,
                       .leader = leader_fd < 0 ? id : (size_t)target_of(world_current, leader_fd),
                       .is_pinned = attr->pinned,
                       .has_group_format = attr->read_format & PERF_FORMAT_GROUP,
                       .is_enabled = !attr->disabled};
    return install((long)id, 0);
}

static int copy_descriptor(int pidfd, int fd)
{
    const size_t process = (size_t)(-target_of(world_current, pidfd) - FIRST_PID);

    if (kernel_forbids_copies)
        return fail(EPERM);
    kernel_tally.copies++;
    return target_of(process, fd) ? install(target_of(process, fd), 0) : fail(EBADF);
}

/* ---- System calls.  Variadic arguments arrive like fixed ones on x86-64 and arm64. ---- */

/* NOLINTBEGIN(performance-no-int-to-ptr) */
long __wrap_syscall(long number, long a, long b, long c, long d)
{
    world_step();
    if (number == SYS_perf_event_open)
        return open_event((const struct perf_event_attr *)a, (int)d);
    if (number == SYS_pidfd_open)
        return install(-(int)a, 0);
    if (number == SYS_pidfd_getfd)
        return copy_descriptor((int)a, (int)b);
    if (number == SYS_futex && (int)b == FUTEX_WAIT && *(const uint32_t *)a == (uint32_t)c)
        memctl_sleep(100 * MEMCTL_MICROSECOND);
    return 0;
}
/* NOLINTEND(performance-no-int-to-ptr) */

int __wrap_close(int fd)
{
    world_step();
    return release(world_current, fd);
}

int __wrap_fcntl(int fd, int command, int lowest)
{
    world_step();
    if (command != F_DUPFD_CLOEXEC)
        abort();
    return target_of(world_current, fd) ? install(target_of(world_current, fd), lowest)
                                        : fail(EBADF);
}

int __wrap_ioctl(int fd, unsigned long request, void *argument)
{
    world_step();

    const long id = target_of(world_current, fd);

    if (id <= 0)
        return fail(id == 0 ? EBADF : ENOTTY);
    if (request == PERF_EVENT_IOC_ID) {
        *(uint64_t *)argument = (uint64_t)id;
        return 0;
    }
    for (size_t i = (size_t)id; i < n_events; i++)
        if (i == (size_t)id || (argument && events[i].leader == (size_t)id)) {
            events[i].is_enabled = request == PERF_EVENT_IOC_ENABLE;
            events[i].is_evicted &= !events[i].is_enabled;
        }
    schedule(events[id].box);
    return 0;
}

ssize_t __wrap_read(int fd, uint64_t *record, size_t size)
{
    world_step();

    const long id = target_of(world_current, fd);

    if (id <= 0)
        return fail(EBADF);
    if (events[id].is_evicted)
        return 0;
    kernel_tally.reads++;
    set_running(&events[id], events[id].is_running);
    record[0] = 0;
    record[1] = record[2] = events[id].enabled_ns;
    if (!events[id].has_group_format) {
        record[0] = events[id].count;
        record[3] = (uint64_t)id;
        return 4 * sizeof(*record);
    }
    for (size_t i = (size_t)id; i < n_events && (3 + 2 * record[0]) * sizeof(*record) < size; i++)
        if (events[i].n_descriptors > 0 && events[i].leader == (size_t)id) {
            record[3 + 2 * record[0]] = events[i].count;
            record[4 + 2 * record[0]++] = i;
        }
    return (ssize_t)((3 + 2 * record[0]) * sizeof(*record));
}

void kernel_end_lifeline(size_t process)
{
    has_lifeline[process] = false;
}

int __wrap_shmget(key_t key, size_t size, int flags)
{
    (void)flags;
    world_step();
    if (key == IPC_PRIVATE) {
        /* A look for obstacles makes a second lifeline, of which nobody hears. */
        const bool is_second = has_lifeline[world_current];

        has_lifeline[world_current] = true;
        return is_second ? MAX_PROCESSES : (int)world_current;
    }
    if (!registry) {
        registry_size = (size + 63) / 64 * 64;
        registry = calloc(1, registry_size + 64);
    }
    return REGISTRY;
}

void *__wrap_shmat(int id, const void *address, int flags)
{
    (void)address, (void)flags;
    world_step();
    return id == REGISTRY ? (char *)registry + -(uintptr_t)registry % 64 : (void *)has_lifeline;
}

int __wrap_shmdt(const void *address)
{
    (void)address;
    return 0;
}

int __wrap_shmctl(int id, int command, struct shmid_ds *status)
{
    world_step();
    if (command != IPC_STAT)
        return 0;
    if (id != REGISTRY && !has_lifeline[id])
        return fail(EINVAL);
    *status = (struct shmid_ds){.shm_perm = {.uid = geteuid(), .cuid = geteuid(), .mode = 0600},
                                .shm_segsz = id == REGISTRY ? registry_size : 1,
                                .shm_cpid = FIRST_PID + id};
    return 0;
}

int __wrap_sched_getcpu(void)
{
    return (int)world_current / 2;
}

/* These two would read sysfs. */
int __wrap_memctl_serving_cpu(void)
{
    return 0;
}

int __wrap_memctl_check_copying(void)
{
    return MEMCTL_OK;
}
