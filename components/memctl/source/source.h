/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * A source is a way to get counts.  It deals with a set's whole plan at once: it acquires a running
 * group of counters for each part of the plan, reads them all, and releases them.
 */
#ifndef MEMCTL_SOURCE_H
#define MEMCTL_SOURCE_H

#include "../alloc/plan.h"

/* A group's running totals.  Only their differences have a meaning. */
struct memctl_reading {
    uint64_t enabled_ns;
    uint64_t running_ns; /* the part of it in which the group was on the counters */
    uint64_t counts[MEMCTL_MAX_COUNTERS]; /* in the order of the pass's counters */
    uint64_t origin; /* equal in two processes only if they read the same counters; 0 if unknown */
};

/* One group that a set needs on one box, and the running group that serves it. */
struct memctl_group_ref {
    /* The set fills these in. */
    const struct memctl_box *box;
    const struct memctl_mux_group *wanted;
    bool is_pinned; /* if not, the kernel rotates it with others */

    /* `acquire` fills these in.  The pass covers the wanted needs, and may count others too. */
    const struct memctl_pass *pass; /* NULL while no group is held */
    void *group;                    /* for the source's own use */
    int cpu;                        /* on which the kernel reads the group; or MEMCTL_ANY */

    /* `read` fills these in. */
    struct memctl_reading reading;
    size_t n_rotating; /* the groups that are known to take turns on the box, if not pinned */

    bool has_failed; /* it counts nothing until it is acquired again */
};

/* The first failure among a lease's groups. */
struct memctl_fault {
    int status; /* MEMCTL_OK if there is none */
    int error;  /* errno at that moment */
    char reason[MEMCTL_REASON_SIZE];
};

/* A set's hold on the groups of its plan. */
struct memctl_lease {
    struct memctl_source *source;
    struct memctl_group_ref *refs; /* by box */
    size_t n_refs;
    bool is_recovering; /* `acquire` goes on after a failure, since the other boxes still count */
    void *state;        /* for the source's own use; NULL at first */
    struct memctl_fault fault;
};

/* Keeps the status and the current reason, unless there is a fault already. */
void memctl_fault_note(struct memctl_fault *fault, int status);

/* Returns the fault's status, and makes its reason and errno the current ones, if there is one. */
int memctl_fault_report(const struct memctl_fault *fault);

/* Marks a group as failed, and notes the lease's fault. */
void memctl_lease_fail(struct memctl_lease *lease, struct memctl_group_ref *ref, int status);

/* Does the same for a failed read, and adds the box and the remedy to the reason. */
void memctl_lease_fail_read(struct memctl_lease *lease, struct memctl_group_ref *ref, int status);

/*
 * One thread at a time uses a lease, and any number use a source.  No call holds a lock while it
 * waits for another process.  `read`, `has_moved` and `abandon` may run in a signal handler, so
 * they allocate nothing and wait for no lock that the interrupted call could hold.
 */
struct memctl_source_ops {
    /* Gives a running group to each reference that has none or has failed, or marks it failed. */
    void (*acquire)(struct memctl_lease *lease);

    /*
     * Reads each group that has not failed.  It fails one with MEMCTL_CONFLICT if another user has
     * taken its counters, and with another status if its totals are unsound.
     */
    void (*read)(struct memctl_lease *lease);

    /* Lets all groups go.  `may_restart` says that they were just read, and may be wanted again. */
    void (*release)(struct memctl_lease *lease, bool may_restart);

    /* Returns whether the kernel has handed the group to another CPU since it was acquired. */
    bool (*has_moved)(struct memctl_lease *lease, struct memctl_group_ref *ref);

    /* Keeps other sets from joining a group that stands still.  Returns the likely cause. */
    const char *(*abandon)(struct memctl_lease *lease, struct memctl_group_ref *ref);

    /* Closes what was kept for a restart. */
    void (*trim)(struct memctl_source *source);

    /* Prepares for a fork, or follows one.  A child may read its parent's groups, and no more. */
    void (*at_fork)(struct memctl_source *source, enum memctl_fork_stage stage);

    /* Returns how a set that started now would get its counts. */
    enum memctl_access (*route)(const struct memctl_source *source);

    /* Closes every group, and frees the source. */
    void (*destroy)(struct memctl_source *source);
};

/* The first member of each kind of source. */
struct memctl_source {
    const struct memctl_source_ops *ops; /* NULL for a machine that only plans */
    const struct memctl_machine *machine;
};

#endif
