/* SPDX-License-Identifier: BSD-3-Clause */
/* Finds the few events to blame when a set does not fit on a box, and words the refusal. */
#ifndef MEMCTL_CONFLICT_H
#define MEMCTL_CONFLICT_H

#include "../names/request.h"
#include "pass.h"

/* What one event needs of one box. */
struct memctl_event_needs {
    const struct memctl_request *request;
    size_t position; /* in the plan's input */
    struct memctl_needs needs;
};

/* Finds a smallest colliding subset of events that do not fit together.  Overwrites `events`. */
void memctl_conflict_find(const struct memctl_box_type *type, struct memctl_event_needs *events,
                          size_t n, struct memctl_conflict *conflict);

/* Sets the reason: who collides, on what, and the ways out.  Returns MEMCTL_CONFLICT. */
int memctl_conflict_refuse(const struct memctl_machine *machine,
                           const struct memctl_conflict *conflict, bool is_multiplexed);

#endif
