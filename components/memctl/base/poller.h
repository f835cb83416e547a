/* SPDX-License-Identifier: BSD-3-Clause */
/* A thread that calls a function again and again, for as long as the program has other threads. */
#ifndef MEMCTL_POLLER_H
#define MEMCTL_POLLER_H

#include <pthread.h>

#include "error.h"

/* Does one round of work with the lock held, and returns the nanoseconds until the next. */
typedef uint64_t memctl_poll(void *context);

struct memctl_poller {
    pthread_mutex_t *lock;
    memctl_poll *poll;
    void *context;
    pthread_t thread;
    pthread_cond_t wake;
    bool must_end;
};

/* Starts the thread, which inherits the caller's signal mask.  Call it without the lock. */
int memctl_poller_start(struct memctl_poller *poller, pthread_mutex_t *lock, memctl_poll *poll,
                        void *context);

/* Ends the thread, and waits for it.  Call it without the lock. */
void memctl_poller_stop(struct memctl_poller *poller);

/* Brings the next call forward.  Call it with the lock. */
void memctl_poller_wake(struct memctl_poller *poller);

#endif
