/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Decides whether one box can count some needs (events/need.h) at the same time, and how.  The
 * result is a pass: an encoding for each counter, and a value for each register that they share.
 */
#ifndef MEMCTL_PASS_H
#define MEMCTL_PASS_H

#include "../events/need.h"

/* What passes that are already running have taken of a box.  Zeroed, it is an idle box. */
struct memctl_occupancy {
    uint8_t counters;
    uint64_t value[MEMCTL_MAX_REGISTERS];
    uint64_t written[MEMCTL_MAX_REGISTERS];
};

/* Adds a pass's counters and registers to what is taken. */
void memctl_occupy(struct memctl_occupancy *occupancy, const struct memctl_pass *pass);

/*
 * Returns whether the needs fit beside what is taken, and if so fills in the pass.  The search is
 * exhaustive.  `beside` may be NULL for an idle box, and `pass` NULL if the answer is enough.
 */
bool memctl_fit(const struct memctl_box_type *type, const struct memctl_needs *needs,
                const struct memctl_occupancy *beside, struct memctl_pass *pass);

/* Names what needs that do not fit collide on.  Returns true for a register, false for counters. */
bool memctl_name_collision(const struct memctl_box_type *type, const struct memctl_needs *needs,
                           const struct memctl_occupancy *beside, struct memctl_text *resource);

/* Returns the index in `pass->counters` of the counter that counts the need, or -1. */
int memctl_pass_find(const struct memctl_pass *pass, const struct memctl_need *need);

/* Returns whether the pass counts every one of the needs. */
static inline bool memctl_pass_covers(const struct memctl_pass *pass,
                                      const struct memctl_needs *needs)
{
    for (size_t i = 0; i < needs->n; i++)
        if (memctl_pass_find(pass, needs->at[i]) < 0)
            return false;
    return true;
}

#endif
