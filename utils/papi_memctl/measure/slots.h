/* SPDX-License-Identifier: BSD-3-Clause */
/* Breaks a selection's events down by socket, node or channel, into the values of a sample. */
#ifndef MEASURE_SLOTS_H
#define MEASURE_SLOTS_H

#include "measure/locations.h"
#include "measure/selection.h"

/* One of the selection's requests, on one part of the machine. */
struct slot {
    size_t request;              /* an index into the selection's requests */
    struct memctl_location part; /* to ask the set for */
    struct memctl_location at;   /* what all of its boxes have in common */
    size_t n_boxes;
    size_t n_spare; /* of those, the ones that seldom have a channel */
};

struct slots {
    struct slot at[MEMCTL_MAX_EVENTS]; /* the first is the time, and has no boxes */
    size_t n;
};

/* Fills in the slots.  It returns false, with memctl_reason(), if they would be too many. */
bool slots_make(struct slots *slots, const struct selection *selection, enum split split);

#endif
