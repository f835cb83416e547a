/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Readers that arrive together share one reading.  A reading that began after a call began, and
 * ended before it returned, is as good as the call's own.
 *
 * A reader notes its arrival on the baton's clock.  Whoever takes the baton draws a ticket from the
 * same clock, reads, and posts notices under that ticket.  The others wait, and accept only a
 * ticket that is later than their arrival.  Nothing here is a lock: a baton that stands still is
 * taken over, and a reader that finds no good notice reads the counters itself.
 */
#ifndef MEMCTL_POOL_BOARD_H
#define MEMCTL_POOL_BOARD_H

#include "../backend/backend.h"

/* A reader's progress towards a baton.  It starts zeroed. */
struct memctl_wait {
    uint32_t seen;        /* the baton's word; after the baton is taken, the reader's own */
    unsigned int n_waits; /* while other readers had the baton */
    bool has_stood_still; /* the baton that was seen */
};

/* Moves the baton's clock on, and returns a time that nobody else gets. */
static inline uint64_t memctl_baton_tick(struct memctl_baton *baton)
{
    return atomic_fetch_add(&baton->clock, 1) + 1;
}

/* Gives readers on other CPUs a moment in which to arrive. */
void memctl_relax(void);

/* Looks at the baton.  The reader then looks for notices, and only then calls memctl_baton_take. */
void memctl_baton_look(const struct memctl_baton *baton, struct memctl_wait *wait);

/* Takes the baton and returns true, or else returns false once the reader should look again. */
bool memctl_baton_take(struct memctl_baton *baton, struct memctl_wait *wait, bool may_spin);

/* Gives the baton back, and wakes those who wait for it. */
void memctl_baton_return(struct memctl_baton *baton, const struct memctl_wait *wait);

/* Posts a member's reading of its group. */
void memctl_notice_post(const struct memctl_member *member, uint64_t ticket);

/* Gives a member a whole reading of its group that began after its arrival, or returns false. */
bool memctl_notice_take(struct memctl_member *member, uint64_t arrived_at);

#endif
