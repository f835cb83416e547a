/* SPDX-License-Identifier: BSD-3-Clause */
/* A sampler runs a plan: it holds the uses, reads them together and checks each reading. */
#ifndef MEMCTL_SAMPLER_H
#define MEMCTL_SAMPLER_H

#include "../alloc/plan.h"
#include "scaling.h"
#include "wrap_watch.h"

/* What a sampler knows of one of its uses. */
struct memctl_tally {
    struct memctl_checks checks;
    struct memctl_scaling scaling; /* if the use is not pinned */
    bool is_unusual;               /* its time has yet to be judged */

    /* Coverage is measured from these, which are the use's times at the last reset. */
    uint64_t reset_enabled_ns;
    uint64_t reset_running_ns;
    uint64_t missed_ns; /* in gaps that were too short for a fault */
};

struct memctl_sampler {
    struct memctl_uses uses;
    struct memctl_tally *tallies;    /* in the order of the uses */
    struct memctl_wrap_watch *watch; /* NULL on most machines */
    bool is_all_exact; /* memctl_sampler_is_exact holds for each use, unless one has failed */

    uint64_t sampled_at;       /* by memctl_now, just before the last reading */
    uint64_t read_ended_at;    /* just after it */
    uint64_t shortest_read_ns; /* of all readings since the start */
    uint64_t last_slewed_ns;   /* memctl_slewed_now at `sampled_at` */
    uint64_t slew_ns;          /* how far that clock has fallen behind since the start */
};

/* Prepares a zeroed sampler for a plan, which must outlive it. */
int memctl_sampler_init(struct memctl_sampler *sampler, struct memctl_pool *pool,
                        const struct memctl_machine *machine, const struct memctl_plan *plan,
                        bool is_multiplexed);

/* Frees a stopped sampler's memory. */
void memctl_sampler_free(struct memctl_sampler *sampler);

/*
 * Acquires the groups that it lacks or that have failed, and counts all from 0.  Unless it
 * `is_recovering`, it gives up at the first failure, and must then be stopped.  Returns the status
 * of the uses' error.
 */
int memctl_sampler_start(struct memctl_sampler *sampler, bool is_recovering);

/*
 * Reads and checks every use that has not failed.  With `may_wait` it waits for multiplexed
 * groups whose turn is overdue.  A failure shows in the uses.
 */
void memctl_sampler_sample(struct memctl_sampler *sampler, bool may_wait);

/* Counts from 0 again, as of the last sample. */
void memctl_sampler_rewind(struct memctl_sampler *sampler);

/* Measures coverage from the last sample on, and leaves the counts as they are. */
void memctl_sampler_reset_coverage(struct memctl_sampler *sampler);

/* Releases the groups; `may_restart` is as for memctl_uses_release. */
void memctl_sampler_stop(struct memctl_sampler *sampler, bool may_restart);

/* Returns one counter of one use, as of the last sample. */
struct memctl_value memctl_sampler_value(const struct memctl_sampler *sampler, size_t use,
                                         size_t counter);

/* Returns whether the counts in a use's checks are exact and whole, and so need no more work. */
static inline bool memctl_sampler_is_exact(const struct memctl_sampler *sampler, size_t use)
{
    return sampler->uses.at[use].is_pinned && !sampler->uses.at[use].has_failed &&
           sampler->tallies[use].missed_ns == 0;
}

#endif
