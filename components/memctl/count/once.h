/* SPDX-License-Identifier: BSD-3-Clause */
/* Which set counts an event that has ":once": one at a time, in the node's first rank. */
#ifndef MEMCTL_ONCE_H
#define MEMCTL_ONCE_H

#include <stdatomic.h>

#include "../alloc/plan.h"

/* A set's standing.  Zeroed, it has no claims. */
struct memctl_once_owner {
    bool has_claims;
    atomic_bool is_superseded; /* its thread ended, and another set now counts one of its events */
};

/*
 * Claims all of an input's ":once" events at one stroke; requests are told apart by their address.
 * Sets `counted[i]` to NULL where another set has the event, or this process is not the first rank.
 */
int memctl_once_claim(struct memctl_once_owner *owner, const struct memctl_plan_input *input,
                      const struct memctl_request **counted);

/* Gives up the owner's claims. */
void memctl_once_release(struct memctl_once_owner *owner);

/* Prepares for a fork, or follows one.  The child of a process with a claim is never first. */
void memctl_once_at_fork(enum memctl_fork_stage stage);

#endif
