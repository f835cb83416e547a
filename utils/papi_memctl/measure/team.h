/* SPDX-License-Identifier: BSD-3-Clause */
/* Threads that run a loop together, each on its own CPU and over its own arrays. */
#ifndef MEASURE_TEAM_H
#define MEASURE_TEAM_H

#include <semaphore.h>
#include <stdatomic.h>
#include <stdbool.h>

#include "measure/loops.h"

/* The caller fills in the first three members, and the others start as zero. */
struct team {
    size_t size;  /* of each array */
    size_t chunk; /* divides it; a thread looks whether to stop after so many bytes of each array */
    bool overrides_policy; /* the arrays go to each thread's NUMA node, whatever numactl has set */

    struct worker *workers;
    size_t n_workers;
    const struct loop *loop; /* NULL tells the threads to end */
    atomic_bool is_time_up;
    sem_t done;
};

/* What the threads did in one run. */
struct effort {
    double traversed; /* bytes of one array, added up over the threads */
    double cpu_share; /* of the time, in which the mean thread was on its CPU */
};

/*
 * Starts a thread on each of the CPUs, and waits until all have written to their arrays.  It
 * returns false, with memctl_reason(), if that fails.  Call team_end in any case.
 */
bool team_start(struct team *team, const int *cpus, size_t n);

enum placement {
    ARRAYS_ANYWHERE, /* the kernel does not say */
    ARRAYS_LOCAL,
    ARRAYS_REMOTE,
};

/* Returns whether a thread's arrays begin in its own NUMA node. */
enum placement team_placement(const struct team *team, size_t thread);

/* Runs a loop for a time, and for one traversal of the arrays at least. */
struct effort team_run(struct team *team, const struct loop *loop, double seconds);

/* Ends the threads, and frees their arrays.  A zeroed team may be ended too. */
void team_end(struct team *team);

#endif
