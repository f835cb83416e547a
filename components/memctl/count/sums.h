/* SPDX-License-Identifier: BSD-3-Clause */
/* From a sampler's counters to events' values.  Each event is a weighted sum over boxes. */
#ifndef MEMCTL_SUMS_H
#define MEMCTL_SUMS_H

#include "sampler.h"

struct memctl_counter_summand;
struct memctl_sum;

struct memctl_sums {
    struct memctl_counter_summand *summands; /* by event */
    size_t n_summands;
    struct memctl_sum *events; /* by position in the plan's input, and then their subtotals */
    size_t n_events;
    size_t n_subtotals;
    uint64_t reset_at;
};

/*
 * Prepares zeroed sums for the plan that the sampler runs.  The requests must outlive them.  With
 * `keeps_subtotals`, an event has a sum of its own on each box, and adds those up.
 */
int memctl_sums_init(struct memctl_sums *sums, const struct memctl_machine *machine,
                     const struct memctl_plan_input *input, const struct memctl_plan *plan,
                     bool keeps_subtotals);

/* Frees their memory. */
void memctl_sums_free(struct memctl_sums *sums);

/* Counts from 0.  Call it whenever the sampler does so. */
void memctl_sums_rewind(struct memctl_sums *sums, const struct memctl_sampler *sampler);

/* Counts on from the values that were last computed, so that no traffic falls in between. */
void memctl_sums_continue(struct memctl_sums *sums, const struct memctl_sampler *sampler);

/*
 * Computes the values as of the last sample, and returns whether all have a count.  Between resets
 * no count decreases.  A difference that is far below 0 is lost, and is the uses' error.
 */
bool memctl_sums_compute(struct memctl_sums *sums, struct memctl_sampler *sampler,
                         struct memctl_value *values);

/* Adds up those of an event's subtotals that are within a location, as they were last computed. */
struct memctl_value memctl_sums_value_at(const struct memctl_sums *sums, size_t position,
                                         struct memctl_location at);

#endif
