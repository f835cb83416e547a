/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The pool has a process's groups.  Sets use them and keep only their own baselines, so any number
 * of sets count an event on one counter.  It finds, admits, parks and releases groups, whichever
 * back end they come from.  papi_memctld keeps its clients' groups in one too.
 */
#ifndef MEMCTL_POOL_H
#define MEMCTL_POOL_H

#include "../backend/backend.h"

/* One pass that a set needs on one box.  Its counters may come from several pinned groups. */
struct memctl_use {
    const struct memctl_box *box;
    const struct memctl_pass *pass;
    const struct memctl_need *needs[MEMCTL_MAX_COUNTERS]; /* by counter; NULL for a carrier */
    bool is_pinned;                                       /* if not, it may have to take turns */
    bool is_skipped;                                      /* its owner reads it by other means */

    /* Acquiring sets these. */
    unsigned int missing;              /* the mask of the counters that no group serves yet */
    uint64_t ids[MEMCTL_MAX_COUNTERS]; /* the kernel's, of the counters */
    int cpu;                           /* on which the kernel reads them; or MEMCTL_ANY */

    /* Reading sets these. */
    struct memctl_reading reading;
    size_t n_rotating; /* the groups that are known to take turns on the box, if not pinned */

    bool has_failed; /* it counts nothing until it is acquired again */
};

/* All that one set uses.  One thread at a time has it; any number have the pool. */
struct memctl_uses {
    struct memctl_pool *pool;
    const struct memctl_machine *machine;
    struct memctl_use *at;
    size_t n;
    struct memctl_member *members;
    size_t n_members;
    struct memctl_sweep *sweeps;
    size_t n_sweeps;
    uint64_t digest;           /* of all that they want */
    bool has_head_starts;      /* the members' are known */
    bool has_checked_fds;      /* in this read */
    bool must_gather;          /* some use's reading is put together from its members' */
    struct memctl_error error; /* the first failure since the uses were acquired */
    bool has_rival;            /* that was a refusal for the sake of a group that the pool knows */
};

/* Appends who uses a group, for a refusal. */
typedef void memctl_user_namer(const void *context, const struct memctl_group *group,
                               struct memctl_text *name);

struct memctl_pool_options {
    /* Each counter leads a group of its own where it can, so that its last user frees it. */
    bool splits_groups;
    memctl_user_namer *name_user; /* NULL if all users are this process's sets */
    const void *context;
};

/* ---- The pool ---- */

/* Fills in a machine that has only its `host`, and creates a pool over the back ends for it. */
int memctl_pool_open(struct memctl_machine *machine, struct memctl_pool **result);

/* Creates a pool for a machine that is filled in.  The list of back ends ends with NULL. */
int memctl_pool_create(const struct memctl_machine *machine,
                       const struct memctl_backend_ops *const *backends,
                       struct memctl_pool_options options, struct memctl_pool **result);

/* Closes every group and frees the pool, which may be NULL. */
void memctl_pool_destroy(struct memctl_pool *pool);

/* Closes the groups that were kept for a restart. */
void memctl_pool_trim(struct memctl_pool *pool);

/* Prepares for a fork, or follows one.  A child may read its parent's groups, and no more. */
void memctl_pool_at_fork(struct memctl_pool *pool, enum memctl_fork_stage stage);

/* Returns the way in which a set that started now would get its counts. */
enum memctl_access memctl_pool_access(struct memctl_pool *pool);

/* Fails with the cause if the pool cannot share groups with the user's other processes. */
int memctl_pool_check_borrowing(struct memctl_pool *pool);

/* Finds out whether some needs fit on a box now, without taking the counters from anybody. */
int memctl_pool_find_room(struct memctl_pool *pool, const struct memctl_box *box,
                          const struct memctl_needs *needs, enum memctl_room *room);

/* ---- A set's uses ---- */

/* Prepares zeroed uses with room for this many, which have this many counters in all. */
int memctl_uses_init(struct memctl_uses *uses, struct memctl_pool *pool, size_t n_uses,
                     size_t n_counters);

/* Adds the use of a pass that was made for these needs.  Both must outlive the uses. */
void memctl_uses_add(struct memctl_uses *uses, const struct memctl_box *box,
                     const struct memctl_needs *needs, const struct memctl_pass *pass,
                     bool is_pinned);

/* Prepares zeroed uses that want what others do. */
int memctl_uses_copy(struct memctl_uses *uses, const struct memctl_uses *others);

/* Frees the memory of uses that have been released. */
void memctl_uses_free(struct memctl_uses *uses);

/*
 * Gives running counters to each use that has none or has failed, and returns the status of the
 * uses' error.  Unless it `is_recovering` it gives up at the first failure.
 */
int memctl_uses_acquire(struct memctl_uses *uses, bool is_recovering);

/* Lets all groups go.  `may_restart` says that they were just read, and may be wanted again. */
void memctl_uses_release(struct memctl_uses *uses, bool may_restart);

/* Returns whether the uses keep counters from a broker that would serve them now. */
bool memctl_uses_could_lease(const struct memctl_uses *uses);

/* ---- The rest allocate nothing and take no lock, so a signal handler may call them. ---- */

/* Gives each use that has not failed a reading that began during this call, or else fails it. */
void memctl_uses_read(struct memctl_uses *uses);

/* Marks a use as failed, and notes the current reason with the name of its box. */
void memctl_use_fail(struct memctl_uses *uses, struct memctl_use *use, int status);

/* Returns whether the kernel has handed a use's box to another CPU since it was acquired. */
bool memctl_use_has_moved(struct memctl_uses *uses, const struct memctl_use *use);

/* Condemns the groups of a use that no longer counts.  Returns why it may stand still. */
const char *memctl_use_abandon(struct memctl_uses *uses, const struct memctl_use *use);

/* Frees the counters of a group that no longer counts, and keeps every set from joining it. */
void memctl_group_condemn(struct memctl_group *group);

#endif
