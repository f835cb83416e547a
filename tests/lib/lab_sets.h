/* SPDX-License-Identifier: BSD-3-Clause */
/* Event sets, rivals and leaks, for programs that count on the lab's default `snbep`. */
#ifndef TESTS_LAB_SETS_H
#define TESTS_LAB_SETS_H

#include <dirent.h>
#include <limits.h>
#include <linux/perf_event.h>
#include <pthread.h>
#include <stdint.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <time.h>

#include "eventset.h"
#include "lab.h"
#include "tap.h"

#define CHANNELS 4LL /* on a socket */
#define BOXES (2 * CHANNELS)
#define COUNTERS 4 /* in a box */
#define LINE_BYTES 64LL
#define CPUS_PER_SOCKET 2
#define MEMCTL_FDS 256 /* and above */

#define BYTES "READ_BYTES WRITE_BYTES"
#define TWO_OTHERS "UNC_M_RPQ_INSERTS UNC_M_WPQ_INSERTS"
#define FOUR_OTHERS TWO_OTHERS " UNC_M_RPQ_CYCLES_NE UNC_M_WPQ_CYCLES_NE"
#define TWO_PASSES "READS WRITES " FOUR_OTHERS " UNC_M_RPQ_OCCUPANCY UNC_M_WPQ_OCCUPANCY"

#define MUST EVENTSET_MUST

static inline void init_papi(void)
{
    eventset_init();
    MUST(PAPI_thread_init(pthread_self));
}

static inline void sleep_ms(long ms)
{
    struct timespec left = {ms / 1000, ms % 1000 * 1000000};

    while (nanosleep(&left, &left) != 0)
        continue;
}

static inline long now_us(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC_RAW, &now);
    return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

/*
 * A loss of time shows only beyond the length of the read before it, which a busy host may draw
 * out.  So this sleeps for `ms` more than everything since `began` has taken.
 */
static inline void outlast(long began, long ms)
{
    sleep_ms((now_us() - began) / 1000 + 1 + ms);
}

/*
 * Linux 5.10 and 6.1 record the pause that a start causes to the groups that run on the box.  A
 * busy host may hold the guest up just then, so this lets those groups earn a share of 40 ms that
 * they may lose.
 */
static inline void earn_time_to_lose(void)
{
    struct utsname kernel;

    if (uname(&kernel) == 0 &&
        (strncmp(kernel.release, "6.1.", 4) == 0 || strncmp(kernel.release, "5.", 2) == 0))
        sleep_ms(4000);
}

/* ---- Sets ---- */

/* The names are separated by spaces, and lack the component's prefix. */
static inline int add_events(int set, const char *names)
{
    int code = PAPI_OK;

    while (*names && code == PAPI_OK) {
        const size_t length = strcspn(names, " ");

        code = eventset_add(set, "%.*s", (int)length, names);
        names += length + (names[length] == ' ');
    }
    return code;
}

static inline int empty_set(void)
{
    const int set = eventset_new();

    MUST(PAPI_assign_eventset_component(set, PAPI_get_component_index("memctl")));
    return set;
}

static inline int new_set(const char *names)
{
    const int set = empty_set();

    MUST(add_events(set, names));
    return set;
}

static inline int multiplexed_set(const char *names)
{
    const int set = empty_set();

    MUST(PAPI_multiplex_init());
    MUST(PAPI_set_multiplex(set));
    MUST(add_events(set, names));
    return set;
}

/* One thread may run several sets that are attached to a CPU. */
static inline int attached_set(int cpu, const char *names)
{
    const int set = empty_set();
    PAPI_option_t option = {.cpu = {set, (unsigned int)cpu}};

    MUST(PAPI_set_opt(PAPI_CPU_ATTACH, &option));
    MUST(add_events(set, names));
    return set;
}

static inline int started(int set)
{
    MUST(PAPI_start(set));
    return set;
}

/* For a loss that cannot be made to outlast a hold-up: reads until a read was not held up. */
static inline int settle(int set)
{
    long long values[16];
    long quickest = LONG_MAX;

    for (int n = 0;; n++) {
        const long began = now_us();
        const int code = PAPI_read(set, values);
        const long took = now_us() - began;

        quickest = took < quickest ? took : quickest;
        if (code != PAPI_OK || (n >= 8 && took <= 2 * quickest))
            return code;
    }
}

/* Stops and destroys the set, and returns its first value. */
static inline long long finish(int set)
{
    long long values[16];

    MUST(PAPI_stop(set, values));
    eventset_free(set);
    return values[0];
}

static inline void is_refusal(int code, int expected, const char *reason, const char *name)
{
    if (!tap_ok(code == expected && strstr(papi_memctl_last_error(), reason), "%s", name))
        tap_note("got %d, '%s'\nexpected %d, '%s'", code, papi_memctl_last_error(), expected,
                 reason);
}

/* ---- What the process and the hardware hold ---- */

static inline int open_descriptors(void)
{
    DIR *folder = opendir("/proc/self/fd");
    int n = 0;

    if (!folder)
        lab_abort("/proc/self/fd");
    while (readdir(folder))
        n++;
    closedir(folder);
    return n;
}

/* The next descriptor above `fd` that is a perf event, or -1. */
static inline int next_counter_descriptor(int fd)
{
    uint64_t id = 0;

    while (++fd < 1024)
        if (ioctl(fd, PERF_EVENT_IOC_ID, &id) == 0)
            return fd;
    return -1;
}

/* General counters that are on, in the whole machine.  Newer boxes than snbep's have no enable bit.
 */
static inline int running_counters(void)
{
    FILE *file = fopen("/proc/mcsim/regs", "r");
    const bool is_snbep = access("/sys/bus/event_source/devices/uncore_imc_3", F_OK) == 0 &&
                          access("/sys/bus/event_source/devices/uncore_imc_4", F_OK) != 0;
    const unsigned long enable_bits = is_snbep ? 1UL << 22 : ~0UL;
    char word[64];
    int n = 0;

    if (!file)
        lab_abort("/proc/mcsim/regs");
    while (fscanf(file, "%63s", word) == 1)
        if (strncmp(word, "CTL", 3) == 0 && word[4] == '=')
            n += (strtoul(word + 5, NULL, 0) & enable_bits) != 0;
    fclose(file);
    return n;
}

static inline int exit_status(pid_t child)
{
    int status = 0;

    if (waitpid(child, &status, 0) != child)
        lab_abort("waitpid");
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

/* ---- Rivals: pinned groups that are not memctl's, which the kernel treats as any process's ----
 */

struct rival {
    int n;
    int fds[COUNTERS];
};

static inline uint32_t channel_type(int channel)
{
    char text[80];

    snprintf(text, sizeof text, "/sys/bus/event_source/devices/uncore_imc_%d/type", channel);

    FILE *file = fopen(text, "r");

    if (!file || !fgets(text, sizeof text, file))
        lab_abort("the PMU's type");
    fclose(file);
    return (uint32_t)strtoul(text, NULL, 10);
}

/* It is opened disabled.  When pinned groups do not fit, the one that was opened first wins. */
static inline struct rival open_rival(int socket, int channel, int n_counters)
{
    struct rival rival = {.n = n_counters};

    for (int i = 0; i < n_counters; i++) {
        struct perf_event_attr attr = {.type = channel_type(channel),
                                       .size = sizeof attr,
                                       .config = 0x304, /* reads */
                                       .disabled = i == 0,
                                       .pinned = i == 0};

        rival.fds[i] = (int)syscall(SYS_perf_event_open, &attr, -1, socket * CPUS_PER_SOCKET,
                                    i == 0 ? -1 : rival.fds[0], 0);
        if (rival.fds[i] < 0)
            lab_abort("perf_event_open");
    }
    return rival;
}

static inline struct rival enabled(struct rival rival)
{
    if (ioctl(rival.fds[0], PERF_EVENT_IOC_ENABLE, 0) != 0)
        lab_abort("PERF_EVENT_IOC_ENABLE");
    return rival;
}

/* Returns its count of reads, or -1 if it was evicted. */
static inline long long close_rival(struct rival rival)
{
    long long count = 0;
    const bool is_whole = read(rival.fds[0], &count, sizeof count) == sizeof count;

    while (rival.n > 0)
        close(rival.fds[--rival.n]);
    return is_whole ? count : -1;
}

#endif
