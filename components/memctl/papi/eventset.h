/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * What the front end keeps for each of PAPI's sets that has events.  They are all on one list,
 * because PAPI frees sets without a word: a thread's when it unregisters, other threads' at
 * shutdown, and all in a forked child.
 */
#ifndef MEMCTL_EVENTSET_H
#define MEMCTL_EVENTSET_H

#include "guard.h"

struct memctl_eventset {
    struct memctl_guard guard;

    /* These are used under the guard. */
    struct memctl_set *set;
    long long counts[MEMCTL_MAX_EVENTS]; /* PAPI copies from here after a read */
    bool is_running;
    bool last_read_failed;
    bool next_read_must_succeed;
    bool gave_no_count;     /* the last call was a read that succeeded only because it had to */
    long long *papi_counts; /* where PAPI_accum and PAPI_stop, but not PAPI_read, copy them first */

    /* These belong to the list. */
    const void *thread_context; /* of the thread whose end frees PAPI's set */
    struct memctl_eventset *next;
    struct memctl_eventset **link; /* what points here */
};

/* Creates an eventset with an empty set. */
int memctl_eventset_create(const struct memctl *core, struct memctl_options options,
                           const void *thread_context, struct memctl_eventset **result);

/* Stops and frees an eventset, which may be NULL. */
void memctl_eventset_destroy(struct memctl_eventset *eventset);

/* Destroys the eventsets of the thread with this context, or all of them if it is NULL. */
void memctl_eventsets_destroy(const void *thread_context);

/* Prepares for a fork, or follows one. */
void memctl_eventsets_at_fork(enum memctl_fork_stage stage);

#endif
