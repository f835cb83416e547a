/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * PAPI holds no lock around a set's calls, so a signal handler or a second thread can call in while
 * another call is half done.  A guard lets one call at a time use a set, and never deadlocks.
 */
#ifndef MEMCTL_GUARD_H
#define MEMCTL_GUARD_H

#include <pthread.h>
#include <stdatomic.h>

#include "../base/error.h"

struct memctl_guard {
    pthread_mutex_t mutex;
    atomic_bool is_changing; /* by a call that may allocate or wait, and so is not waited for */
    bool is_stuck;           /* a fork left it in the middle of another thread's call */
    int cancel_state;        /* of the thread that is in it */
};

/* Prepares a zeroed guard. */
void memctl_guard_init(struct memctl_guard *guard);

/*
 * Enters for a read or a reset, which a signal handler may make.  It waits for another thread's
 * read, but returns MEMCTL_BUSY if the set is being changed or this thread was interrupted in it.
 */
int memctl_guard_enter_to_read(struct memctl_guard *guard);

/* Enters for any other call.  It returns MEMCTL_BUSY if this thread was interrupted in any set. */
int memctl_guard_enter_to_change(struct memctl_guard *guard);

/* Leaves after an entry that succeeded.  In between, the thread cannot be cancelled. */
void memctl_guard_leave(struct memctl_guard *guard);

/* Returns whether the call that holds a guard has interrupted a call on another set. */
bool memctl_guard_is_nested(void);

/* In a forked child, marks the guard as stuck if a thread that the child lacks was in it. */
void memctl_guard_after_fork(struct memctl_guard *guard);

#endif
