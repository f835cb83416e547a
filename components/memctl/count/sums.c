/* SPDX-License-Identifier: BSD-3-Clause */
#include "sums.h"

#include <inttypes.h>
#include <stdlib.h>

#include "../base/bits.h"
#include "../base/clock.h"

/* Below this, an origin is exact in a double, and the boxes' origins can be added. */
#define ORIGIN_LIMIT ((UINT64_C(1) << 52) - 1)

/* One of a request's summands, on the counter that counts it on one box. */
struct memctl_counter_summand {
    const struct memctl_need_summand *of_request;
    const struct memctl_box *box;
    uint32_t position; /* of the event */
    uint32_t use;
    uint32_t counter;
    const uint64_t *count; /* the sampler's */
};

/* An event, or its subtotal on one box. */
struct memctl_sum {
    const struct memctl_request *request; /* NULL in a free position */
    bool is_time;
    bool is_lost;
    const struct memctl_counter_summand *summands;
    size_t n_summands;
    struct memctl_sum *subtotals;
    size_t n_subtotals;
    struct memctl_value value; /* of a subtotal, as it was last computed */
    int64_t highest;           /* since the sampler counted from 0 */
    uint64_t highest_read_ns;  /* how long the reading took that gave `highest` */
    int64_t base;              /* what `highest` was at the last reset */
};

/* ---- Building.  While the sums have no array of summands, these only count. ---- */

static void add_summands(struct memctl_sums *sums, const struct memctl_box *box,
                         const struct memctl_box_plan *box_plan, size_t first_use)
{
    for (size_t i = 0; i < box_plan->n_placements; i++) {
        const struct memctl_placement *placement = &box_plan->placements[i];
        struct memctl_sum *event = &sums->events[placement->position];

        for (size_t j = 0; event->request && j < event->request->n_summands; j++) {
            if (event->request->summands[j].need.kind != box_plan->kind)
                continue;
            if (sums->summands) {
                sums->summands[sums->n_summands] = (struct memctl_counter_summand){
                    .of_request = &event->request->summands[j],
                    .box = box,
                    .position = (uint32_t)placement->position,
                    .use = (uint32_t)(first_use + placement->pass),
                };
                event->n_summands++;
            }
            sums->n_summands++;
        }
    }
}

static void add_all_summands(struct memctl_sums *sums, const struct memctl_machine *machine,
                             const struct memctl_plan *plan)
{
    sums->n_summands = 0;
    for (size_t box = 0, use = 0; box < machine->n_boxes; box++)
        if (plan->plan_of_box[box]) {
            add_summands(sums, &machine->boxes[box], plan->plan_of_box[box], use);
            use += plan->plan_of_box[box]->n_passes;
        }
}

static int compare_summands(const void *left, const void *right)
{
    const struct memctl_counter_summand *a = left;
    const struct memctl_counter_summand *b = right;

    if (a->position != b->position)
        return a->position > b->position ? 1 : -1;
    return (a->use > b->use) - (a->use < b->use);
}

static void add_subtotals(struct memctl_sums *sums, struct memctl_sum *event)
{
    event->subtotals = &sums->events[sums->n_events + sums->n_subtotals];
    for (size_t i = 0; i < event->n_summands; i++) {
        if (i == 0 || event->summands[i].box != event->summands[i - 1].box)
            event->subtotals[event->n_subtotals++] =
                (struct memctl_sum){.request = event->request, .summands = &event->summands[i]};
        event->subtotals[event->n_subtotals - 1].n_summands++;
    }
    sums->n_subtotals += event->n_subtotals;
}

int memctl_sums_init(struct memctl_sums *sums, const struct memctl_machine *machine,
                     const struct memctl_plan_input *input, const struct memctl_plan *plan,
                     bool keeps_subtotals)
{
    sums->events =
        calloc(input->n * (keeps_subtotals ? 1 + machine->n_boxes : 1) + 1, sizeof(*sums->events));
    if (!sums->events)
        return MEMCTL_FAIL_NO_MEMORY();
    sums->n_events = input->n;
    for (size_t i = 0; i < input->n; i++) {
        sums->events[i].request = input->requests[i];
        sums->events[i].is_time = input->requests[i] && memctl_request_is_time(input->requests[i]);
    }
    add_all_summands(sums, machine, plan);
    sums->summands = calloc(sums->n_summands + 1, sizeof(*sums->summands));
    if (!sums->summands)
        return MEMCTL_FAIL_NO_MEMORY();
    add_all_summands(sums, machine, plan);
    qsort(sums->summands, sums->n_summands, sizeof(*sums->summands), compare_summands);
    for (size_t i = 0, first = 0; i < input->n; first += sums->events[i++].n_summands) {
        sums->events[i].summands = &sums->summands[first];
        if (keeps_subtotals)
            add_subtotals(sums, &sums->events[i]);
    }
    return MEMCTL_OK;
}

void memctl_sums_free(struct memctl_sums *sums)
{
    free(sums->summands);
    free(sums->events);
}

/* ---- Resetting ---- */

static uint64_t last_read_ns(const struct memctl_sampler *sampler)
{
    return sampler->read_ended_at - sampler->sampled_at;
}

void memctl_sums_rewind(struct memctl_sums *sums, const struct memctl_sampler *sampler)
{
    for (size_t i = 0; i < sums->n_summands && !sums->summands[i].count; i++) {
        struct memctl_counter_summand *summand = &sums->summands[i];

        summand->counter = (uint32_t)memctl_pass_find(sampler->uses.at[summand->use].pass,
                                                      &summand->of_request->need);
        summand->count = &sampler->tallies[summand->use].checks.counts[summand->counter];
    }
    for (size_t i = 0; i < sums->n_events + sums->n_subtotals; i++) {
        sums->events[i].highest = sums->events[i].base = 0;
        sums->events[i].highest_read_ns = last_read_ns(sampler);
        sums->events[i].is_lost = false;
    }
    sums->reset_at = sampler->sampled_at;
}

void memctl_sums_continue(struct memctl_sums *sums, const struct memctl_sampler *sampler)
{
    for (size_t i = 0; i < sums->n_events + sums->n_subtotals; i++)
        sums->events[i].base = sums->events[i].highest;
    sums->reset_at = sampler->sampled_at;
}

/* ---- Computing ---- */

static struct memctl_value add_up(const struct memctl_sampler *sampler,
                                  const struct memctl_counter_summand *summands, size_t n)
{
    struct memctl_value sum = {.coverage = n > 0 ? 1 : 0};

    if (sampler->is_all_exact && sampler->uses.error.status == MEMCTL_OK) {
        for (const struct memctl_counter_summand *summand = summands; summand < summands + n;
             summand++)
            sum.count += summand->of_request->weight * (int64_t)*summand->count;
        return sum;
    }
    for (const struct memctl_counter_summand *summand = summands; summand < summands + n;
         summand++) {
        const struct memctl_value value =
            memctl_sampler_value(sampler, summand->use, summand->counter);

        sum.count += summand->of_request->weight * value.count;
        sum.coverage -= (1 - value.coverage) / (double)n;
        if (value.state > sum.state)
            sum.state = value.state;
    }
    if (sum.coverage < 0) /* by rounding */
        sum.coverage = 0;
    return sum;
}

/*
 * Returns how far a sum may fall.  A difference does, since its counters are not read at
 * one instant: by what the slowest of them can count during two reads, and by a hundredth of what
 * is subtracted.  INT64_MAX if nothing is subtracted.
 */
static int64_t tolerated_fall(const struct memctl_sampler *sampler, const struct memctl_sum *event)
{
    const uint64_t reads_ns = event->highest_read_ns + last_read_ns(sampler);
    uint32_t rate = UINT32_MAX;
    int64_t weight = 0;
    int64_t subtracted = 0;

    for (const struct memctl_counter_summand *summand = event->summands;
         summand < event->summands + event->n_summands; summand++) {
        const uint32_t own_rate =
            sampler->uses.at[summand->use].pass->counters[summand->counter].top_rate;

        rate = own_rate < rate ? own_rate : rate;
        if (summand->of_request->weight >= 0)
            continue;
        weight = -summand->of_request->weight > weight ? -summand->of_request->weight : weight;
        subtracted -= summand->of_request->weight *
                      memctl_sampler_value(sampler, summand->use, summand->counter).count;
    }
    if (weight == 0)
        return INT64_MAX;
    return subtracted / 100 + weight * rate * (int64_t)(reads_ns / MEMCTL_MICROSECOND + 1);
}

/* An estimate may fall by a correction, so it is judged by all that it has counted. */
static void check_fall(struct memctl_sum *event, struct memctl_sampler *sampler,
                       struct memctl_value sum)
{
    const int64_t fall = (sum.state == MEMCTL_VALUE_COUNTED ? event->highest : 0) - sum.count;

    if (fall <= 0 || fall <= tolerated_fall(sampler, event))
        return;
    event->is_lost = true;
    memctl_reason_set("%s is a difference of counters, and fell by %" PRId64 ", so its formula "
                      "does not hold on this machine; count its terms, which 'papi_memctl list' "
                      "shows, and please report this",
                      event->request->name, fall);
    memctl_error_note(&sampler->uses.error, MEMCTL_LOST);
}

static int64_t running_total(const struct memctl_sum *event, const struct memctl_sampler *sampler)
{
    uint64_t sum = 0;

    for (const struct memctl_counter_summand *summand = event->summands;
         summand < event->summands + event->n_summands; summand++)
        sum += (uint64_t)summand->of_request->weight *
               sampler->tallies[summand->use].checks.last.counts[summand->counter];
    return (int64_t)sum;
}

/* A torn read shifts the kernel's total by 2^48, so the bits from there on go into its origin. */
static int64_t origin_of(const struct memctl_sum *event, const struct memctl_sampler *sampler)
{
    uint64_t hash = 0;

    for (size_t i = 0; i < event->n_summands; i++) {
        const size_t use = event->summands[i].use;
        const size_t counter = event->summands[i].counter;
        const uint64_t id = sampler->uses.at[use].ids[counter];

        if (!memctl_sampler_is_exact(sampler, use) || id == 0)
            return 0;
        hash = memctl_mix(memctl_mix(hash, id),
                          sampler->tallies[use].checks.last.counts[counter] >> 48);
    }
    return event->n_summands > 0 ? (int64_t)(hash % ORIGIN_LIMIT) + 1 : 0;
}

static struct memctl_value time_of(const struct memctl_sums *sums, const struct memctl_sum *event,
                                   const struct memctl_sampler *sampler)
{
    const uint64_t times[] = {
        [MEMCTL_RISE] = sampler->sampled_at - sums->reset_at,
        [MEMCTL_ABSOLUTE] = sampler->sampled_at,
        [MEMCTL_ORIGIN] = 0,
    };

    return (struct memctl_value){(int64_t)times[event->request->scope.aspect], MEMCTL_VALUE_COUNTED,
                                 1};
}

static struct memctl_value value_of(struct memctl_sum *event, struct memctl_sampler *sampler)
{
    struct memctl_value value = add_up(sampler, event->summands, event->n_summands);

    if (memctl_has_count(value.state) && value.count < event->highest && !event->is_lost)
        check_fall(event, sampler, value);
    if (event->is_lost || !memctl_has_count(value.state))
        return (struct memctl_value){.state = event->is_lost ? MEMCTL_VALUE_LOST : value.state};
    if (value.count >= event->highest) {
        event->highest = value.count;
        event->highest_read_ns = last_read_ns(sampler);
    }
    value.count = event->highest - event->base;
    if (event->request && event->request->scope.aspect != MEMCTL_RISE)
        value.count = event->request->scope.aspect == MEMCTL_ABSOLUTE
                          ? running_total(event, sampler)
                          : origin_of(event, sampler);
    return value;
}

bool memctl_sums_compute(struct memctl_sums *sums, struct memctl_sampler *sampler,
                         struct memctl_value *values)
{
    bool is_whole = true;

    for (size_t i = 0; i < sums->n_events; i++) {
        struct memctl_sum *event = &sums->events[i];

        for (size_t j = 0; j < event->n_subtotals; j++)
            event->subtotals[j].value = value_of(&event->subtotals[j], sampler);
        if (event->n_subtotals > 0)
            values[i] = memctl_sums_value_at(sums, i, MEMCTL_EVERYWHERE);
        else
            values[i] = event->is_time ? time_of(sums, event, sampler) : value_of(event, sampler);
        is_whole &= memctl_has_count(values[i].state);
    }
    return is_whole;
}

struct memctl_value memctl_sums_value_at(const struct memctl_sums *sums, size_t position,
                                         struct memctl_location at)
{
    const struct memctl_sum *event = &sums->events[position];
    struct memctl_value sum = {.state = MEMCTL_VALUE_COUNTED};
    size_t n = 0;

    for (size_t i = 0; i < event->n_subtotals; i++) {
        const struct memctl_sum *subtotal = &event->subtotals[i];

        if (!memctl_location_within(subtotal->summands->box->at, at))
            continue;
        n++;
        sum.count += subtotal->value.count;
        sum.coverage += subtotal->value.coverage;
        if (subtotal->value.state > sum.state)
            sum.state = subtotal->value.state;
    }
    if (n == 0 || !memctl_has_count(sum.state))
        return (struct memctl_value){.state = sum.state};
    sum.coverage /= (double)n;
    return sum;
}
