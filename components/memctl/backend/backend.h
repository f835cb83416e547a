/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * A back end acquires groups of counters and reads them.  The pool decides which groups are needed,
 * who shares them, and when they end.
 */
#ifndef MEMCTL_BACKEND_H
#define MEMCTL_BACKEND_H

#include "../alloc/pass.h"
#include "board_layout.h"

/* Besides an enum memctl_status, a back end may return one of these to the pool. */
enum {
    MEMCTL_DECLINED = 1, /* the next back end should be asked */
    MEMCTL_CHANGED,      /* another process came first, so the box must be looked at again */
    MEMCTL_TRANSIENT,    /* a conflict, with its reason, that may pass in a moment */
};

#define MEMCTL_SHARING_REMEDY "run the job under 'papi_memctl record', or turn papi_memctld on"

/* A back end that `is_remote` is asked for up to this many groups at once. */
enum {
    MEMCTL_MAX_BATCH = 128
};

/* Running totals, as the kernel keeps them. */
struct memctl_reading {
    uint64_t enabled_ns;
    uint64_t running_ns; /* the part of it in which the group was on the counters */
    uint64_t counts[MEMCTL_MAX_COUNTERS]; /* in the order of the pass's counters */
};

/* A back end at work on one machine. */
struct memctl_backend {
    const struct memctl_backend_ops *ops;
    const struct memctl_machine *machine;
    void *state;
};

/* One pass that runs on one box, whoever opened it. */
struct memctl_group {
    /* The pool fills these in before `acquire`. */
    struct memctl_backend *backend; /* NULL in another process's group that `list` shows */
    const struct memctl_box *box;
    struct memctl_pass pass;
    struct memctl_needs needs; /* what the pass was made for; valid only during `acquire` */
    bool is_pinned;            /* if not, the kernel rotates it with others */

    /* `acquire` fills these in, unless the group is a copy of one that `list` has shown. */
    uint64_t ids[MEMCTL_MAX_COUNTERS]; /* the kernel's, of the counters */
    int pid;                           /* of a process that uses a listed group; 0 if unknown */
    bool is_unreachable;               /* it is listed, but cannot be acquired */

    /* `acquire` may set these, for which the pool has defaults. */
    void *handle;
    struct memctl_board board;
    atomic_int cpu;       /* on which the kernel reads it */
    size_t n_rotating;    /* the groups that take turns on its box, as far as the back end knows */
    bool is_read_by_peer; /* another process does the reading, and needs a CPU for that */

    /* These belong to the pool, and change under its lock. */
    struct memctl_group *next;
    size_t n_uses;
    uint64_t digest;    /* of the uses that it was acquired for */
    uint64_t parked_at; /* by memctl_now; 0 while it runs */
    bool is_inherited;  /* it is the parent process's: it may be read, and nothing else */

    atomic_bool is_broken; /* nobody else may join it */
    struct memctl_notice own_notice;
};

/* A set's share of a group.  A back end looks only at the first two members. */
struct memctl_member {
    struct memctl_group *group;
    struct memctl_reading *reading; /* the use's own if the group is just that; or else `apart` */
    struct memctl_reading apart;
    struct memctl_use *use;
    int8_t counters[MEMCTL_MAX_COUNTERS]; /* in the group, by the use's counters; or -1 */
    uint64_t head_start_ns;               /* over the youngest of the use's groups */
};

/*
 * `check_fds`, `read`, `condemn` and `find_cpu` may run in a signal handler and in any number of
 * threads.  The pool holds its lock during the other calls, except where it says otherwise here.
 * Only `acquire`, `read` and `close` are required.
 */
struct memctl_backend_ops {
    enum memctl_access access;
    size_t state_size; /* of zeroed memory that the pool provides */

    /* Another process admits its groups, so `acquire` gets all at once, and without the lock. */
    bool is_remote;

    /* Fills in a machine that has no perf driver, which it then serves alone; or MEMCTL_ABSENT. */
    int (*discover)(struct memctl_backend *backend, struct memctl_machine *machine);

    /* Drops the boxes that cannot count from a machine that nobody else has yet. */
    int (*probe)(struct memctl_backend *backend, struct memctl_machine *machine);

    /* Announces a start or a recovery, which it may decline. */
    int (*begin)(struct memctl_backend *backend);

    /* Returns other processes' groups on a box, in a list that goes on with `own`. */
    struct memctl_group *(*list)(struct memctl_backend *backend, const struct memctl_box *box,
                                 struct memctl_group *own);

    /* Starts all of the groups, or none.  It may give the index of the one at fault. */
    int (*acquire)(struct memctl_group **groups, size_t n, size_t *culprit);

    /* Comes once before a set's reads, with all of its members, and notes closed descriptors. */
    void (*check_fds)(const struct memctl_member *members, size_t n);

    /*
     * Reads the members' groups in order.  After a failure it gives how many came before.  That is
     * MEMCTL_CONFLICT if another user has the counters, and MEMCTL_LOST if the totals are unsound.
     */
    int (*read)(struct memctl_member *members, size_t n, size_t *n_read);

    /* Stops a group that nobody uses, and returns whether it can be kept for a restart. */
    bool (*park)(struct memctl_group *group);

    /* Starts a parked group again.  After any failure but MEMCTL_CHANGED, the pool closes it. */
    int (*unpark)(struct memctl_group *group);

    /* Frees the counters of a group that no longer counts, whoever else has it. */
    void (*condemn)(struct memctl_group *group);

    /* Lets a group go, and stops it unless it is another process's too. */
    void (*close)(struct memctl_group *group);

    /* Returns the CPU that serves a box now, or MEMCTL_ANY.  It is quick if that is `known`. */
    int (*find_cpu)(const struct memctl_machine *machine, const struct memctl_box *box, int known);

    /* Fails with the cause if the back end cannot do its part here.  It has no lock. */
    int (*examine)(struct memctl_backend *backend);

    /* Finds out whether the needs fit on a box now, or declines.  It has no lock. */
    int (*find_room)(struct memctl_backend *backend, const struct memctl_box *box,
                     const struct memctl_needs *needs, enum memctl_room *room);

    /* Lets go of what the state holds, at the end or in a forked child. */
    void (*end)(struct memctl_backend *backend, bool is_child);
};

/* The back ends that were built, in the order in which they are asked, and then NULL. */
extern const struct memctl_backend_ops *const memctl_backends[];

/* This is `find_cpu` for the back ends whose groups are perf's. */
int memctl_serving_cpu(const struct memctl_machine *machine, const struct memctl_box *box,
                       int known);

/* Returns the type of a group's box. */
static inline const struct memctl_box_type *memctl_type_of(const struct memctl_group *group)
{
    return group->backend->machine->kinds[group->box->kind].type;
}

#endif
