/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Groups of perf descriptors.  The program may close them behind our back and reuse their numbers,
 * so each is known by the kernel's id of its event, and none is closed unless that still matches.
 */
#include "perf.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "../base/descriptor.h"
#include "broker/client.h"

/* The layout that memctl_perf_open_directly asks for. */
struct record {
    uint64_t n;
    uint64_t enabled_ns;
    uint64_t running_ns;
    struct {
        uint64_t count;
        uint64_t id;
    } counters[MEMCTL_MAX_COUNTERS];
};

static int identify(struct memctl_perf_group *group)
{
    for (size_t i = 0; i < group->n; i++) {
        group->fds[i] = memctl_move_aside(group->fds[i]);
        if (ioctl(group->fds[i], PERF_EVENT_IOC_ID, &group->ids[i]) != 0) {
            const int error = errno;

            for (size_t j = group->n; j-- > 0;)
                close(group->fds[j]);
            return MEMCTL_FAIL_ERRNO(error, "cannot get a counter's id");
        }
    }
    return MEMCTL_OK;
}

typedef int opener(const struct memctl_machine *machine, const struct memctl_box *box,
                   const struct memctl_pass *pass, bool is_pinned, int *fds);

static int open_with(opener *open_fds, const struct memctl_machine *machine,
                     const struct memctl_box *box, const struct memctl_pass *pass, bool is_pinned,
                     void **result)
{
    struct memctl_perf_group *group = calloc(1, sizeof(*group));

    if (!group)
        return MEMCTL_FAIL_NO_MEMORY();
    group->n = group->n_fds = pass->n_counters;
    group->n_leaders = machine->kinds[box->kind].type->refuses_groups ? group->n : 1;

    int status = open_fds(machine, box, pass, is_pinned, group->fds);

    if (status == MEMCTL_OK)
        status = identify(group);
    if (status == MEMCTL_OK)
        *result = group;
    else
        free(group);
    return status;
}

static int open_directly(void *state, const struct memctl_machine *machine,
                         const struct memctl_box *box, const struct memctl_pass *pass,
                         bool is_pinned, void **result)
{
    (void)state;
    return open_with(memctl_perf_open_directly, machine, box, pass, is_pinned, result);
}

static int open_through_broker(void *state, const struct memctl_machine *machine,
                               const struct memctl_box *box, const struct memctl_pass *pass,
                               bool is_pinned, void **result)
{
    (void)state;
    return open_with(memctl_broker_open, machine, box, pass, is_pinned, result);
}

struct memctl_perf_group *memctl_perf_adopt(const int *leaders, size_t n_leaders,
                                            const uint64_t *ids, size_t n)
{
    struct memctl_perf_group *group = calloc(1, sizeof(*group));

    if (!group) {
        while (n_leaders > 0)
            close(leaders[--n_leaders]);
        return NULL;
    }
    group->n = n;
    group->n_leaders = group->n_fds = n_leaders;
    for (size_t i = 0; i < n_leaders; i++)
        group->fds[i] = memctl_move_aside(leaders[i]);
    memcpy(group->ids, ids, n * sizeof(*ids));
    return group;
}

/* Siblings follow their leader, unless PR_TASK_PERF_EVENTS_DISABLE has switched each of them off.
 */
static int enable_group(void *handle)
{
    const struct memctl_perf_group *group = handle;

    for (size_t i = 0; i < group->n_leaders; i++)
        if (ioctl(group->fds[i], PERF_EVENT_IOC_ENABLE, PERF_IOC_FLAG_GROUP) != 0)
            return MEMCTL_FAIL_ERRNO(errno, "cannot start a counter");
    return MEMCTL_OK;
}

static int disable_group(void *handle)
{
    const struct memctl_perf_group *group = handle;

    for (size_t i = 0; i < group->n_leaders; i++)
        if (ioctl(group->fds[i], PERF_EVENT_IOC_DISABLE, 0) != 0)
            return MEMCTL_FAIL_ERRNO(errno, "cannot stop a counter");
    return MEMCTL_OK;
}

static bool is_still_ours(const struct memctl_perf_group *group, size_t i)
{
    uint64_t id = 0;
    int result = ioctl(group->fds[i], PERF_EVENT_IOC_ID, &id);

    /* These two errors are answers.  To give up after any other could leak the descriptor. */
    if (result != 0 && errno != EBADF && errno != ENOTTY)
        result = ioctl(group->fds[i], PERF_EVENT_IOC_ID, &id);
    return result == 0 && id == group->ids[i];
}

static int refuse_closed(void)
{
    return MEMCTL_FAIL(MEMCTL_LOST, "the program has closed a counter's descriptor");
}

static int refuse_record(struct memctl_perf_group *group, ssize_t length, int error)
{
    for (size_t i = 0; i < group->n_fds; i++)
        if (!is_still_ours(group, i)) {
            atomic_store_explicit(&group->is_closed, true, memory_order_relaxed);
            return refuse_closed();
        }
    if (length < 0)
        return MEMCTL_FAIL_ERRNO(error, "cannot read the counters");
    if (length == 0) /* a pinned group that is off the counters */
        return MEMCTL_FAIL(MEMCTL_CONFLICT, "another process has pinned the counters");
    return MEMCTL_FAIL(MEMCTL_LOST, "the kernel broke up the counters' group, as it does when the "
                                    "socket's last CPU goes offline");
}

/* Reads the `n` counters from `first` on, which leads them. */
static int read_leader(struct memctl_perf_group *group, size_t first, size_t n,
                       struct memctl_reading *reading)
{
    const size_t size = offsetof(struct record, counters) + n * 2 * sizeof(uint64_t);
    struct record record;
    const ssize_t length = read(group->fds[first], &record, size);

    if (length != (ssize_t)size || record.n != n)
        return refuse_record(group, length, errno);
    for (size_t i = 0; i < n; i++) {
        if (record.counters[i].id != group->ids[first + i])
            return refuse_record(group, length, 0);
        reading->counts[first + i] = record.counters[i].count;
    }
    reading->origin = group->ids[0];
    /* Several leaders have the least of their times, so that what one loses shows. */
    if (first == 0 || record.enabled_ns < reading->enabled_ns)
        reading->enabled_ns = record.enabled_ns;
    if (first == 0 || record.running_ns < reading->running_ns)
        reading->running_ns = record.running_ns;
    return MEMCTL_OK;
}

static int read_group(void *handle, struct memctl_reading *reading)
{
    struct memctl_perf_group *group = handle;
    const size_t per_leader = group->n_leaders == 1 ? group->n : 1;
    int status = MEMCTL_OK;

    if (atomic_load_explicit(&group->is_closed, memory_order_relaxed))
        return refuse_closed();
    for (size_t i = 0; i < group->n_leaders && status == MEMCTL_OK; i++)
        status = read_leader(group, i, per_leader, reading);
    return status;
}

/* A forked child may hold the descriptors too, so closing alone would not free the counters. */
static void close_group(void *handle, bool leave_running)
{
    struct memctl_perf_group *group = handle;
    const int error = errno;

    for (size_t i = group->n_fds; i-- > 0;) {
        if (!is_still_ours(group, i))
            continue;
        if (!leave_running)
            ioctl(group->fds[i], PERF_EVENT_IOC_DISABLE, 0);
        close(group->fds[i]);
    }
    free(group);
    errno = error;
}

const struct memctl_group_ops memctl_perf_ops = {
    .route = MEMCTL_ACCESS_DIRECT,
    .is_perf = true,
    .open = open_directly,
    .enable = enable_group,
    .disable = disable_group,
    .read = read_group,
    .close = close_group,
};

const struct memctl_group_ops memctl_brokered_ops = {
    .route = MEMCTL_ACCESS_BROKER,
    .may_wait = true,
    .is_perf = true,
    .open = open_through_broker,
    .enable = enable_group,
    .disable = disable_group,
    .read = read_group,
    .close = close_group,
};
