/* SPDX-License-Identifier: BSD-3-Clause */
/* The back end whose groups this process opens, and shares with no other. */
#include "perf.h"

#include <stdlib.h>

/* A forked child may hold the descriptors too, so closing alone would not free the counters. */
static void close_group(struct memctl_group *group)
{
    if (!group->is_inherited)
        memctl_perf_stop(group);
    memctl_perf_close_fds(group);
    free(group->handle);
}

static int open_group(struct memctl_group *group)
{
    int status = memctl_perf_add_handle(group, sizeof(struct memctl_perf_group));

    if (status != MEMCTL_OK)
        return status;
    status = memctl_perf_open_group(group);
    if (status != MEMCTL_OK)
        close_group(group);
    return status;
}

static int acquire(struct memctl_group **groups, size_t n, size_t *culprit)
{
    int status = memctl_perf_prove(groups[0]);

    (void)n;
    *culprit = 0;
    if (status == MEMCTL_OK)
        status = open_group(groups[0]);
    if (status != MEMCTL_OK)
        return status;
    status = memctl_perf_start(groups[0]);
    if (status != MEMCTL_OK)
        close_group(groups[0]);
    return status;
}

static void condemn(struct memctl_group *group)
{
    memctl_perf_stop(group);
}

/* ---- Looking for other users, without taking the counters from them ---- */

/* A group that is not pinned gets only free counters.  It stops before the kernel rotates it in. */
static int run_briefly(struct memctl_group *groups, size_t n, bool *has_run)
{
    int status = MEMCTL_OK;

    for (size_t i = 0; i < n && status == MEMCTL_OK; i++)
        status = memctl_perf_enable(&groups[i]);
    for (size_t i = n; i-- > 0 && status == MEMCTL_OK;)
        status = memctl_perf_pause(&groups[i]);
    *has_run = true;
    for (size_t i = 0; i < n && status == MEMCTL_OK; i++) {
        struct memctl_reading reading = {.enabled_ns = 0};
        struct memctl_member member = {.group = &groups[i], .reading = &reading};
        size_t n_read = 0;

        status = memctl_perf_read(&member, 1, &n_read);
        *has_run &= reading.running_ns >= reading.enabled_ns - reading.enabled_ns / 100;
    }
    return status;
}

/* Tries the counters of a pass at once, each as a group of its own if the driver wants that. */
static int try_pass(struct memctl_backend *backend, const struct memctl_box *box,
                    const struct memctl_pass *pass, bool *has_run)
{
    const size_t n = backend->machine->kinds[box->kind].type->refuses_groups ? pass->n_counters : 1;
    struct memctl_group groups[MEMCTL_MAX_COUNTERS];
    size_t n_open = 0;
    int status = MEMCTL_OK;

    while (n_open < n && status == MEMCTL_OK) {
        groups[n_open] = (struct memctl_group){.backend = backend, .box = box, .pass = *pass};
        groups[n_open].pass.n_counters /= n;
        groups[n_open].pass.counters[0] = pass->counters[n_open];
        status = open_group(&groups[n_open]);
        n_open += status == MEMCTL_OK;
    }
    if (status == MEMCTL_OK)
        status = run_briefly(groups, n, has_run);
    while (n_open > 0)
        close_group(&groups[--n_open]);
    return status;
}

static int find_room(struct memctl_backend *backend, const struct memctl_box *box,
                     const struct memctl_needs *needs, enum memctl_room *room)
{
    const struct memctl_box_type *type = backend->machine->kinds[box->kind].type;
    struct memctl_pass pass = {.n_counters = 0};
    bool has_run = false;

    memctl_fit(type, needs, NULL, &pass);

    const int status = try_pass(backend, box, &pass, &has_run);

    *room = status == MEMCTL_OK && has_run ? MEMCTL_ROOM_ALL : MEMCTL_ROOM_NONE;
    /*
     * Copies fill the box.  Where the event has a counter of its own, one driver refuses them and
     * another takes them but never runs them.
     */
    if (*room == MEMCTL_ROOM_NONE || __builtin_popcount(memctl_need_counters(needs->at[0])) == 1)
        return status;
    while (pass.n_counters < (size_t)__builtin_popcount(type->counters))
        pass.counters[pass.n_counters++] = pass.counters[0];
    if (try_pass(backend, box, &pass, &has_run) == MEMCTL_OK && !has_run)
        *room = MEMCTL_ROOM_SOME;
    return MEMCTL_OK;
}

const struct memctl_backend_ops memctl_perf_backend = {
    .access = MEMCTL_ACCESS_DIRECT,
    .probe = memctl_perf_probe,
    .acquire = acquire,
    .check_fds = memctl_perf_check_fds,
    .read = memctl_perf_read,
    .condemn = condemn,
    .close = close_group,
    .find_cpu = memctl_serving_cpu,
    .find_room = find_room,
};
