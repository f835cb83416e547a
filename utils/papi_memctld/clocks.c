/* SPDX-License-Identifier: BSD-3-Clause */
#include "clocks.h"

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

struct clock {
    struct clock *next;
    int cpu;
    int fd;
};

static struct clock *clocks;

static bool runs(int fd)
{
    uint64_t times[2] = {0, 0};

    return read(fd, &times[0], sizeof(times[0])) > 0 && read(fd, &times[1], sizeof(times[1])) > 0 &&
           times[1] > times[0];
}

static struct clock *find(int cpu)
{
    struct clock *clock = clocks;

    while (clock && clock->cpu != cpu)
        clock = clock->next;
    if (clock)
        return clock;
    clock = malloc(sizeof(*clock));
    if (clock) {
        *clock = (struct clock){clocks, cpu, -1};
        clocks = clock;
    }
    return clock;
}

int clock_of_cpu(int cpu, uint64_t *id)
{
    struct perf_event_attr attr = {
        .type = PERF_TYPE_SOFTWARE, .size = PERF_ATTR_SIZE_VER1, .config = PERF_COUNT_SW_CPU_CLOCK};
    struct clock *clock = find(cpu);

    if (!clock)
        return -1;
    if (clock->fd < 0 || !runs(clock->fd)) {
        if (clock->fd >= 0)
            close(clock->fd);
        clock->fd = (int)syscall(SYS_perf_event_open, &attr, -1, cpu, -1, PERF_FLAG_FD_CLOEXEC);
    }
    return clock->fd >= 0 && ioctl(clock->fd, PERF_EVENT_IOC_ID, id) == 0 ? clock->fd : -1;
}

void clocks_close(void)
{
    for (struct clock *clock = NULL; (clock = clocks); free(clock)) {
        clocks = clock->next;
        if (clock->fd >= 0)
            close(clock->fd);
    }
}
