/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The program may close a group's descriptors behind our back and reuse their numbers.  So each is
 * known by the kernel's id of its event, and none is closed unless that still matches.
 */
#include <errno.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "../../base/descriptor.h"
#include "../../base/trace.h"
#include "perf.h"

/* What a read() gives for a pass of several counters. */
struct record {
    uint64_t n;
    uint64_t enabled_ns;
    uint64_t running_ns;
    struct {
        uint64_t count;
        uint64_t id;
    } counters[MEMCTL_MAX_COUNTERS];
};

/* ---- Opening and closing ---- */

int memctl_perf_add_handle(struct memctl_group *group, size_t size)
{
    struct memctl_perf_group *perf = calloc(1, size);

    group->handle = perf;
    if (!perf)
        return MEMCTL_FAIL_NO_MEMORY();
    for (size_t i = 0; i < MEMCTL_MAX_COUNTERS; i++)
        perf->fds[i] = -1;
    return MEMCTL_OK;
}

int memctl_perf_open_group(struct memctl_group *group)
{
    struct memctl_perf_group *perf = group->handle;
    const size_t n = group->pass.n_counters;
    int fds[MEMCTL_MAX_COUNTERS];
    int status =
        memctl_perf_open(group->backend->machine, group->box, &group->pass, group->is_pinned, fds);

    if (status != MEMCTL_OK)
        return status;
    MEMCTL_TRACE("opened %zu counters on %s of socket %d", n, group->box->pmu,
                 group->box->at.socket);
    for (size_t i = 0; i < n; i++) {
        if (ioctl(fds[i], PERF_EVENT_IOC_ID, &group->ids[i]) == 0) {
            perf->fds[i] = memctl_move_aside(fds[i]);
        } else {
            close(fds[i]);
            status = MEMCTL_FAIL_ERRNO(errno, "cannot get a counter's id");
        }
    }
    return status;
}

bool memctl_perf_is_event(int fd, uint64_t id)
{
    uint64_t own = 0;
    int result = ioctl(fd, PERF_EVENT_IOC_ID, &own);

    /* These two errors are answers.  To give up after any other could leak the descriptor. */
    if (result != 0 && errno != EBADF && errno != ENOTTY)
        result = ioctl(fd, PERF_EVENT_IOC_ID, &own);
    return result == 0 && own == id;
}

static bool is_still_ours(const struct memctl_group *group, size_t i)
{
    const struct memctl_perf_group *perf = group->handle;

    return perf->fds[i] >= 0 && memctl_perf_is_event(perf->fds[i], group->ids[i]);
}

void memctl_perf_close_fds(const struct memctl_group *group)
{
    struct memctl_perf_group *perf = group->handle;
    const int error = errno;

    for (size_t i = group->pass.n_counters; i-- > 0;) {
        if (is_still_ours(group, i))
            close(perf->fds[i]);
        perf->fds[i] = -1;
    }
    errno = error;
}

/* ---- Starting and stopping ---- */

/* Siblings follow their leader, unless PR_TASK_PERF_EVENTS_DISABLE has switched each off. */
int memctl_perf_enable(const struct memctl_group *group)
{
    const struct memctl_perf_group *perf = group->handle;

    if (ioctl(perf->fds[0], PERF_EVENT_IOC_ENABLE, PERF_IOC_FLAG_GROUP) != 0)
        return MEMCTL_FAIL_ERRNO(errno, "cannot start a counter");
    return MEMCTL_OK;
}

int memctl_perf_pause(const struct memctl_group *group)
{
    const struct memctl_perf_group *perf = group->handle;

    if (ioctl(perf->fds[0], PERF_EVENT_IOC_DISABLE, 0) != 0)
        return MEMCTL_FAIL_ERRNO(errno, "cannot stop a counter");
    return MEMCTL_OK;
}

/* A sibling whose leader was closed counts on by itself, so each is disabled. */
void memctl_perf_stop(const struct memctl_group *group)
{
    const struct memctl_perf_group *perf = group->handle;
    const int error = errno;

    for (size_t i = 0; i < group->pass.n_counters; i++)
        if (is_still_ours(group, i))
            ioctl(perf->fds[i], PERF_EVENT_IOC_DISABLE, 0);
    errno = error;
}

/* ---- Reading ---- */

__attribute__((cold)) static int refuse_closed(const struct memctl_group *group)
{
    struct memctl_perf_group *perf = group->handle;

    atomic_store_explicit(&perf->is_closed, true, memory_order_relaxed);
    errno = EBADF;
    return MEMCTL_FAIL(MEMCTL_SYSTEM, "the program has closed a counter's descriptor");
}

__attribute__((cold)) static int refuse_record(const struct memctl_group *group, ssize_t length,
                                               int error)
{
    for (size_t i = 0; i < group->pass.n_counters; i++)
        if (!is_still_ours(group, i))
            return refuse_closed(group);
    if (length < 0)
        return MEMCTL_FAIL_ERRNO(error, "cannot read the counters");
    if (length == 0) /* a pinned group that is off the counters */
        return MEMCTL_FAIL(MEMCTL_CONFLICT, "another process has pinned the counters");
    return MEMCTL_FAIL(MEMCTL_LOST, "the kernel broke up the counters' group, as it does when the "
                                    "socket's last CPU goes offline");
}

static inline int read_single(const struct memctl_group *group, int fd,
                              struct memctl_reading *reading)
{
    struct memctl_perf_single record;
    const ssize_t length = read(fd, &record, sizeof(record));

    if (length != (ssize_t)sizeof(record) || record.id != group->ids[0])
        return refuse_record(group, length, errno);
    reading->counts[0] = record.count;
    reading->enabled_ns = record.enabled_ns;
    reading->running_ns = record.running_ns;
    return MEMCTL_OK;
}

static inline int read_several(const struct memctl_group *group, int leader,
                               struct memctl_reading *reading)
{
    const size_t n = group->pass.n_counters;
    const size_t size = offsetof(struct record, counters) + n * 2 * sizeof(uint64_t);
    struct record record;
    const ssize_t length = read(leader, &record, size);

    if (length != (ssize_t)size)
        return refuse_record(group, length, errno);
    for (size_t i = 0; i < n; i++) {
        if (record.counters[i].id != group->ids[i])
            return refuse_record(group, length, 0);
        reading->counts[i] = record.counters[i].count;
    }
    reading->enabled_ns = record.enabled_ns;
    reading->running_ns = record.running_ns;
    return MEMCTL_OK;
}

static inline int read_group(const struct memctl_group *group, struct memctl_reading *reading)
{
    const struct memctl_perf_group *perf = group->handle;

    if (atomic_load_explicit(&perf->is_closed, memory_order_relaxed))
        return refuse_closed(group);
    return group->pass.n_counters > 1 ? read_several(group, perf->fds[0], reading)
                                      : read_single(group, perf->fds[0], reading);
}

int memctl_perf_read(struct memctl_member *members, size_t n, size_t *n_read)
{
    for (size_t i = 0; i < n; i++) {
        const int status = read_group(members[i].group, members[i].reading);

        if (status != MEMCTL_OK) {
            *n_read = i;
            return status;
        }
    }
    return MEMCTL_OK;
}

/*
 * A read() of a number that the program has reused would take bytes from its file.  Programs close
 * descriptors by the range, from the lowest up, so the first that is still ours vouches for the
 * rest.
 */
void memctl_perf_check_fds(const struct memctl_member *members, size_t n)
{
    bool is_suspect = false;

    for (size_t i = 0; i < n; i++) {
        const struct memctl_group *group = members[i].group;

        if (group->backend->ops->check_fds != memctl_perf_check_fds)
            continue;
        if (is_still_ours(group, 0)) {
            if (!is_suspect)
                return;
        } else {
            is_suspect = true;
            atomic_store(&((struct memctl_perf_group *)group->handle)->is_closed, true);
        }
    }
}

/* Only a read shows whether a pinned group got its counters. */
int memctl_perf_start(struct memctl_group *group)
{
    struct memctl_reading reading = {.enabled_ns = 0};
    struct memctl_member member = {.group = group, .reading = &reading};
    size_t n_read = 0;
    MEMCTL_TEXT(where, 96);
    int status = memctl_perf_enable(group);

    if (status != MEMCTL_OK || !group->is_pinned)
        return status;
    status = memctl_perf_read(&member, 1, &n_read);
    if (status == MEMCTL_OK)
        return MEMCTL_OK;

    const int error = errno;

    memctl_box_describe(group->backend->machine, group->box, &where);
    memctl_reason_set("on %s, %s; %s", where.data, memctl_reason(),
                      status == MEMCTL_CONFLICT ? "wait for it to stop" : "start the set again");
    errno = error;
    return status;
}
