/* SPDX-License-Identifier: BSD-3-Clause */
/* The least that the kernel allows: one bare group for each box, and no checks. */
#include <err.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "contender.h"

static int fds[MAX_COUNTERS];
static size_t n_fds;
static int leaders[MAX_COUNTERS];
static size_t n_leaders;

static void open_group(const struct memctl_box *box, const struct memctl_pass *pass)
{
    for (size_t i = 0; i < pass->n_counters; i++) {
        struct perf_event_attr attr = {
            .type = box->perf_type,
            .size = sizeof(attr),
            .config = pass->counters[i].words[0],
            .config1 = pass->counters[i].words[1],
            .read_format = PERF_FORMAT_GROUP,
            .disabled = i == 0,
            .pinned = i == 0,
        };
        const int leader = i == 0 ? -1 : leaders[n_leaders - 1];
        const int fd = (int)syscall(SYS_perf_event_open, &attr, -1, box->cpu, leader, 0);

        if (fd < 0)
            err(EXIT_FAILURE, "perf_event_open");
        fds[n_fds++] = fd;
        if (i == 0)
            leaders[n_leaders++] = fd;
    }
}

static bool build(const struct job *job)
{
    for (size_t box = 0; box < job->machine->n_boxes; box++)
        if (job->plan.plan_of_box[box])
            open_group(&job->machine->boxes[box], &job->plan.plan_of_box[box]->passes->pass);
    return true;
}

static void control(unsigned long request)
{
    for (size_t i = 0; i < n_leaders; i++)
        if (ioctl(leaders[i], request, 0) != 0)
            err(EXIT_FAILURE, "ioctl");
}

/* Also serves as read and reset: the last reading is the next baseline. */
static void read_groups(void)
{
    uint64_t record[1 + MEMCTL_MAX_COUNTERS];

    for (size_t i = 0; i < n_leaders; i++)
        if (read(leaders[i], record, sizeof(record)) <= 0)
            errx(EXIT_FAILURE, "a group is not counting");
}

static void start(void)
{
    control(PERF_EVENT_IOC_ENABLE);
    read_groups();
}

static void stop(void)
{
    read_groups();
    control(PERF_EVENT_IOC_DISABLE);
}

static void destroy(void)
{
    while (n_fds > 0)
        close(fds[--n_fds]);
    n_leaders = 0;
}

const struct contender floor_contender = {"floor",     build, start,  read_groups,
                                          read_groups, stop,  destroy};
