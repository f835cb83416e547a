/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Tools read and then reset at each region's boundary, and mean both to happen at one instant.  So
 * such a reset continues from the read, and no traffic falls in between.
 */
#ifndef MEMCTL_BOUNDARY_H
#define MEMCTL_BOUNDARY_H

#include <stdbool.h>

#include "../base/clock.h"

/* It starts zeroed. */
struct memctl_boundary {
    uint64_t read_ended_at; /* if the set's last call was a read that succeeded; otherwise 0 */
    struct memctl_thread_usage usage; /* at the end of that read; zeroed if it was not taken */
    int habit; /* above 0 if the set's resets have mostly come right after its reads */
};

/* Notes a read that has succeeded, and whose reading ended at this time. */
void memctl_boundary_note_read(struct memctl_boundary *boundary, uint64_t read_ended_at);

/* Returns whether a reset continues from the last call.  A read takes at least `read_ns`. */
bool memctl_boundary_take_reset(struct memctl_boundary *boundary, uint64_t read_ns);

#endif
