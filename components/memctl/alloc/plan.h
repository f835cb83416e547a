/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The allocator decides which counters of which boxes count a set's events, or explains why they
 * cannot.  It touches no hardware.  A pass is what one box counts at one time; a multiplexed set
 * may need several on a box, which the kernel then rotates.
 */
#ifndef MEMCTL_PLAN_H
#define MEMCTL_PLAN_H

#include "conflict.h"

/* The events of a set, and the settings that affect where they are counted. */
struct memctl_plan_input {
    const struct memctl_request *const *requests; /* NULL elements are skipped */
    size_t n;
    bool is_multiplexed;
    int attached_socket; /* for events that name none; or MEMCTL_ANY */
    int local_socket;    /* MEMCTL_ANY until a start: local events must fit on every socket */
};

/* One pass of a box, and the needs that it was made to count. */
struct memctl_planned_pass {
    struct memctl_needs needs;
    struct memctl_pass pass;
};

/* Says which of a box's passes counts an event. */
struct memctl_placement {
    size_t position; /* of the event in the input's requests */
    size_t pass;
};

/* One box's part of a plan.  Boxes of one kind that count the same events share it. */
struct memctl_box_plan {
    struct memctl_box_plan *next;
    uint8_t kind;
    struct memctl_placement *placements; /* by position */
    size_t n_placements;
    struct memctl_planned_pass *passes;
    size_t n_passes;
};

struct memctl_plan {
    struct memctl_box_plan *box_plans;
    const struct memctl_box_plan **plan_of_box; /* by box; NULL where nothing is counted */
    size_t most_passes;
    bool is_optimal; /* false if the search for the fewest passes ran out of steps */
};

/*
 * Makes a plan with as few passes as it can find.  The plan points into the requests, which must
 * outlive it.  With MEMCTL_CONFLICT, `conflict` is filled in unless it is NULL.  After a failure
 * there is nothing to free.
 */
int memctl_plan_make(const struct memctl_machine *machine, const struct memctl_plan_input *input,
                     struct memctl_plan *plan, struct memctl_conflict *conflict);

/* Returns what memctl_plan_make would, but faster, since it does not split events into passes. */
int memctl_plan_check(const struct memctl_machine *machine, const struct memctl_plan_input *input);

/* Frees what a plan holds, and leaves it empty. */
void memctl_plan_free(struct memctl_plan *plan);

#endif
