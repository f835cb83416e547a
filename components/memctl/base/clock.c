/* SPDX-License-Identifier: BSD-3-Clause */
#include "clock.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static uint64_t time_by(clockid_t clock)
{
    struct timespec now = {0, 0};

    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * MEMCTL_SECOND + (uint64_t)now.tv_nsec;
}

uint64_t memctl_now(void)
{
    return time_by(CLOCK_MONOTONIC_RAW);
}

uint64_t memctl_slewed_now(void)
{
    return time_by(CLOCK_MONOTONIC);
}

/* The kernel can give up the TSC at any time, so the answer is not kept. */
uint64_t memctl_perf_jitter_ns(void)
{
    const int fd = open("/sys/devices/system/clocksource/clocksource0/current_clocksource",
                        O_RDONLY | O_CLOEXEC);
    struct timespec tick = {0, 0};
    char name[32] = "";

    if (fd < 0)
        return 0;
    if (read(fd, name, sizeof(name) - 1) > 0 &&
        (strstr(name, "hpet") || strstr(name, "acpi_pm") || strstr(name, "jiffies")))
        clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
    close(fd);
    return 2 * (uint64_t)tick.tv_nsec;
}

/* getrusage's own times are only as fresh as the last tick. */
struct memctl_thread_usage memctl_thread_usage(void)
{
    struct rusage usage = {.ru_nvcsw = 0};

    getrusage(RUSAGE_THREAD, &usage);
    return (struct memctl_thread_usage){&errno, time_by(CLOCK_THREAD_CPUTIME_ID), usage.ru_nvcsw,
                                        usage.ru_nivcsw};
}

void memctl_sleep(uint64_t ns)
{
    const uint64_t end = memctl_slewed_now() + ns;
    const struct timespec until = {(time_t)(end / MEMCTL_SECOND), (long)(end % MEMCTL_SECOND)};

    while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL) == EINTR)
        continue;
}
