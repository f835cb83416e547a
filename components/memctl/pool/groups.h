/* SPDX-License-Identifier: BSD-3-Clause */
/* The inside of the pool, for the files that make it up. */
#ifndef MEMCTL_GROUPS_H
#define MEMCTL_GROUPS_H

#include "../base/lock.h"
#include "pool.h"

enum {
    MEMCTL_MAX_BACKENDS = 4
};

struct memctl_box_groups {
    struct memctl_group *first;
    atomic_size_t n_rotating;
};

struct memctl_pool {
    const struct memctl_machine *machine;
    struct memctl_pool_options options;
    struct memctl_backend backends[MEMCTL_MAX_BACKENDS];
    size_t n_backends;
    struct memctl_baton batons[MEMCTL_BATONS]; /* for groups that no other process has */
    struct memctl_lock lock;
    struct memctl_box_groups *boxes;
};

/* Members that are next to each other and have one baton are read together, in a sweep. */
struct memctl_sweep {
    struct memctl_member *members;
    size_t n;
    uint64_t arrived_at; /* by the baton's clock */
    uint64_t last_tick;  /* this set's, in its last read */
    bool had_company;    /* in its last read */
};

/* Returns the groups of one of the machine's boxes. */
static inline struct memctl_box_groups *memctl_groups_of(const struct memctl_pool *pool,
                                                         const struct memctl_box *box)
{
    return &pool->boxes[box - pool->machine->boxes];
}

/* Returns whether a group, of this process or another, has its counters and may be relied on. */
static inline bool memctl_group_is_live(const struct memctl_group *group)
{
    return group->parked_at == 0 && !group->is_inherited && !atomic_load(&group->is_broken);
}

/* A lease is given back only as a whole, so a set that took some of it would keep the rest. */
static inline bool memctl_group_suits(const struct memctl_group *group,
                                      const struct memctl_uses *uses)
{
    return !group->backend || !group->backend->ops->is_remote || group->digest == uses->digest;
}

/* Puts the members of acquired uses into sweeps. */
void memctl_uses_arrange(struct memctl_uses *uses);

/* ---- The caller of the rest holds the lock, so a fork never finds a group half done. ---- */

/* Gives a group that is about to start a board that only this process has. */
void memctl_group_keep_private(struct memctl_pool *pool, struct memctl_group *group);

/* Adds a group to the pool, or takes it out. */
void memctl_group_link(struct memctl_pool *pool, struct memctl_group *group);
void memctl_group_unlink(struct memctl_pool *pool, const struct memctl_group *group);

/* Closes and frees a group that is not in the pool. */
void memctl_group_close(struct memctl_group *group);

/* Closes a box's groups that are parked; with `only_old`, those that may no longer restart. */
void memctl_groups_trim(struct memctl_pool *pool, const struct memctl_box *box, bool only_old);

/* Makes a use a member of a running group, for those of its missing counters that the group has. */
void memctl_use_join(struct memctl_uses *uses, struct memctl_use *use, struct memctl_group *group);

/* Ends the memberships of all uses, or of those that have failed, which then miss every counter. */
void memctl_uses_leave(struct memctl_uses *uses, bool only_failed, bool may_restart);

#endif
