/* SPDX-License-Identifier: BSD-3-Clause */
#include "measure/sample.h"

#include <math.h>

#include "measure/counting.h"

#define LEAST_COVERAGE 0.005

void sample_lose(struct sample *sample, double seconds)
{
    sample->seconds = seconds;
    for (size_t i = 0; i < MEMCTL_MAX_EVENTS; i++)
        sample->values[i] = (struct memctl_value){.state = MEMCTL_VALUE_LOST};
}

void sample_subtract(const struct sample *later, const struct sample *earlier,
                     struct sample *difference)
{
    const double seconds = later->seconds - earlier->seconds;

    for (size_t i = 0; i < MEMCTL_MAX_EVENTS; i++) {
        const struct memctl_value *end = &later->values[i];
        const struct memctl_value *start = &earlier->values[i];
        const double running = end->coverage * later->seconds - start->coverage * earlier->seconds;

        difference->values[i] = (struct memctl_value){
            .count = end->count - start->count,
            .state = end->state > start->state ? end->state : start->state,
            .coverage = end->coverage < 1 && seconds > 0 ? fmin(1, fmax(0, running / seconds)) : 1,
        };
    }
    difference->seconds = seconds;
}

/* A count that stood still while it was off the counters is not a count of 0. */
static enum state state_of(struct memctl_value value)
{
    if (!memctl_has_count(value.state) || (value.count == 0 && value.coverage < LEAST_COVERAGE))
        return NOT_COUNTED;
    return value.state == MEMCTL_VALUE_ESTIMATED ? ESTIMATED : COUNTED;
}

static struct value sum_slots(const struct slots *slots, const struct sample *sample,
                              size_t request, struct memctl_location location, size_t *n_channels)
{
    struct value sum = {.state = COUNTED};
    size_t n_boxes = 0;
    size_t n_spare = 0;

    for (size_t i = 1; i < slots->n; i++) {
        const struct slot *slot = &slots->at[i];
        const struct memctl_value value = sample->values[i];

        if (slot->request != request || !memctl_location_within(slot->at, location))
            continue;
        n_boxes += slot->n_boxes;
        n_spare += slot->n_spare;
        sum.count += value.count;
        sum.share += value.coverage * (double)slot->n_boxes;
        if (state_of(value) < sum.state)
            sum.state = state_of(value);
    }
    if (n_boxes == 0)
        return (struct value){.state = ABSENT};
    sum.share /= (double)n_boxes;
    /* A spare box reads 0 and would lower a mean, unless it is asked for alone. */
    *n_channels = n_boxes > n_spare ? n_boxes - n_spare : n_boxes;
    return sum;
}

struct value sample_value(const struct counting *counting, const struct sample *sample,
                          const struct quantity *quantity, struct memctl_location location)
{
    const struct value time = {state_of(sample->values[0]), 0, sample->values[0].count, 1};
    struct metric_input inputs[MAX_METRIC_INPUTS] = {{0, 0}};
    struct value value = {.state = COUNTED, .share = 1};

    for (size_t i = 0; i < quantity->n_inputs; i++) {
        const size_t request = quantity->inputs[i];
        const struct value input =
            memctl_request_info(counting->selection->requests[request]).is_time
                ? time
                : sum_slots(&counting->slots, sample, request, location, &inputs[i].n_channels);

        inputs[i].count = value.number = (double)input.count;
        value.count = input.count;
        value.share = fmin(value.share, input.share);
        if (input.state < value.state)
            value.state = input.state;
    }
    if (!has_number(value))
        return (struct value){.state = value.state};
    if (quantity->metric && !metric_compute(quantity->metric, inputs, &value.number))
        value.state = UNDEFINED;
    return value;
}
