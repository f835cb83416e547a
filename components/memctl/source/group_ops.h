/* SPDX-License-Identifier: BSD-3-Clause */
/* The calls on a single group, which is one pass on one box.  group_cache.h builds on them. */
#ifndef MEMCTL_GROUP_OPS_H
#define MEMCTL_GROUP_OPS_H

#include "source.h"

/*
 * Any number of threads may be in `read` at once, without a lock.  The other calls are made one at
 * a time, and never during a `read` of the same group.
 */
struct memctl_group_ops {
    enum memctl_access route; /* see memctl_source_ops */
    bool is_perf;  /* a handle is a struct memctl_perf_group, which processes can share */
    bool may_wait; /* `open` waits for another process, so it is called without the lock */

    /* Gives a group that does not count yet.  One that is not pinned may be rotated. */
    int (*open)(void *state, const struct memctl_machine *machine, const struct memctl_box *box,
                const struct memctl_pass *pass, bool is_pinned, void **group);
    int (*enable)(void *group);
    int (*disable)(void *group);

    /* MEMCTL_CONFLICT if another user has the counters; MEMCTL_LOST if the totals are unsound. */
    int (*read)(void *group, struct memctl_reading *reading);

    /* Stops the group first, unless it is another process's too. */
    void (*close)(void *group, bool leave_running);

    /* Frees the state that `open` is given.  It may be NULL. */
    void (*destroy)(void *state);
};

#endif
