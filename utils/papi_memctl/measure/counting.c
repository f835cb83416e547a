/* SPDX-License-Identifier: BSD-3-Clause */
#include "measure/counting.h"

#include <math.h>

#include "tables.h"

#define MIN_COVERAGE 0.005

/* ---- Slices ---- */

static int common(int a, int b)
{
    return a == b ? a : MEMCTL_ANY;
}

static struct slice slice_at(const struct selection *selection, size_t request,
                             struct memctl_location scope)
{
    struct slice slice = {.request = request, .scope = scope};

    for (size_t i = 0, n = memctl_info(selection->core).n_boxes; i < n; i++) {
        const struct memctl_box *box = memctl_box_at(selection->core, i);

        if (!memctl_request_counts_on(selection->core, selection->requests[request], i) ||
            !memctl_location_within(box->at, scope))
            continue;
        slice.n_spare += box->is_spare;
        if (slice.n_boxes++ == 0)
            slice.at = box->at;
        slice.at = (struct memctl_location){
            common(slice.at.socket, box->at.socket), common(slice.at.die, box->at.die),
            common(slice.at.node, box->at.node), common(slice.at.channel, box->at.channel),
            common(slice.at.memory, box->at.memory)};
    }
    return slice;
}

static bool is_covered(const struct counting *counting, size_t request,
                       struct memctl_location scope)
{
    for (size_t i = counting->n_slices; i > 0 && counting->slices[i - 1].request == request; i--)
        if (memctl_location_within(counting->slices[i - 1].at, scope))
            return true;
    return false;
}

static bool make_slices(struct counting *counting, size_t request, enum split split)
{
    const struct selection *selection = counting->selection;
    const struct memctl_request_info info = memctl_request_info(selection->requests[request]);
    const size_t n_boxes = info.is_time ? 1 : memctl_info(selection->core).n_boxes;
    const struct slice time = {request, MEMCTL_EVERYWHERE, MEMCTL_EVERYWHERE, .n_boxes = 1};

    for (size_t box = 0; box < n_boxes; box++) {
        /* Only the start tells which socket is the local one. */
        const struct memctl_location scope =
            location_of_box(selection->core, box, info.is_local ? SPLIT_NONE : split);

        if (!info.is_time &&
            (!memctl_request_counts_on(selection->core, selection->requests[request], box) ||
             is_covered(counting, request, scope)))
            continue;
        if (counting->n_slices == MEMCTL_MAX_EVENTS) {
            memctl_reason_set("that takes more than the %d events that a set holds; ask for "
                              "fewer, or split them less",
                              MEMCTL_MAX_EVENTS);
            return false;
        }
        counting->slices[counting->n_slices++] =
            info.is_time ? time : slice_at(selection, request, scope);
    }
    return true;
}

/* ---- The set ---- */

static int fill_set(struct counting *counting, enum split split)
{
    const struct selection *selection = counting->selection;
    const struct memctl_options options = {.is_multiplexed = counting->is_multiplexed,
                                           .attached_socket = MEMCTL_ANY,
                                           .keeps_subtotals = split != SPLIT_NONE,
                                           .ignores_once = selection->ignores_once};
    int status = memctl_set_create(selection->core, options, &counting->set);
    size_t position = 0;

    for (size_t i = 0; i < selection->n_requests && status == MEMCTL_OK; i++)
        status = memctl_set_add(counting->set, selection->requests[i], &position);
    return status == MEMCTL_OK ? memctl_set_add(counting->set, counting->time, &position) : status;
}

bool counting_open(struct counting *counting, const struct selection *selection, enum split split)
{
    uint64_t rotation_ns = 0;

    *counting = (struct counting){.selection = selection};
    for (size_t i = 0; i < selection->n_requests; i++)
        if (!make_slices(counting, i, split))
            return false;
    if (memctl_request_create(selection->core, "ELAPSED_NS", MEMCTL_FOR_COUNTING,
                              &counting->time) != MEMCTL_OK)
        return false;

    int status = fill_set(counting, split);

    if (status == MEMCTL_CONFLICT && memctl_info(selection->core).has_perf_driver) {
        memctl_set_destroy(counting->set);
        counting->is_multiplexed = true;
        status = fill_set(counting, split);
    }
    if (status == MEMCTL_OK)
        status = memctl_set_rotation(counting->set, &rotation_ns);
    counting->rotation = (double)rotation_ns / 1e9;
    return status == MEMCTL_OK;
}

bool counting_start(struct counting *counting)
{
    return memctl_set_start(counting->set) == MEMCTL_OK;
}

bool counting_read(struct counting *counting, struct counts *counts)
{
    const struct memctl_value *values = memctl_set_values(counting->set);
    const int status = memctl_set_read(counting->set);
    const struct memctl_value *time = &values[counting->selection->n_requests];

    for (size_t i = 0; i < counting->n_slices; i++)
        counts->values[i] = memctl_set_value_at(counting->set, counting->slices[i].request,
                                                counting->slices[i].scope);
    counts->n = counting->n_slices;
    counts->seconds = memctl_has_count(time->state) ? (double)time->count / 1e9 : NAN;
    return status == MEMCTL_OK;
}

bool counting_reset(struct counting *counting)
{
    return memctl_set_reset(counting->set) == MEMCTL_OK;
}

void counting_stop(struct counting *counting)
{
    memctl_set_stop(counting->set);
}

void counting_close(struct counting *counting)
{
    memctl_set_destroy(counting->set);
    counting->set = NULL;
    memctl_request_destroy(counting->time);
    counting->time = NULL;
}

/* ---- Counts ---- */

void counts_subtract(const struct counts *later, const struct counts *earlier,
                     struct counts *difference)
{
    const double seconds = later->seconds - earlier->seconds;

    for (size_t i = 0; i < later->n; i++) {
        const struct memctl_value *end = &later->values[i];
        const struct memctl_value *start = &earlier->values[i];
        const double running = end->coverage * later->seconds - start->coverage * earlier->seconds;

        difference->values[i] = (struct memctl_value){
            .count = end->count - start->count,
            .state = end->state > start->state ? end->state : start->state,
            .coverage = end->coverage < 1 && seconds > 0 ? fmin(1, fmax(0, running / seconds)) : 1,
        };
    }
    difference->n = later->n;
    difference->seconds = seconds;
}

/* A count that stood still while it was off the counters is not a count of 0. */
static enum state state_of(struct memctl_value value)
{
    if (!memctl_has_count(value.state) || (value.count == 0 && value.coverage < MIN_COVERAGE))
        return NOT_COUNTED;
    return value.state == MEMCTL_VALUE_ESTIMATED ? ESTIMATED : COUNTED;
}

static struct row sum_slices(const struct counting *counting, const struct counts *counts,
                             size_t request, struct memctl_location location, size_t *n_channels)
{
    struct row sum = {.state = COUNTED};
    size_t n_boxes = 0;
    size_t n_spare = 0;

    for (size_t i = 0; i < counting->n_slices; i++) {
        const struct slice *slice = &counting->slices[i];
        const struct memctl_value value = counts->values[i];

        if (slice->request != request || !memctl_location_within(slice->at, location))
            continue;
        n_boxes += slice->n_boxes;
        n_spare += slice->n_spare;
        sum.count += value.count;
        sum.coverage += value.coverage * (double)slice->n_boxes;
        if (state_of(value) < sum.state)
            sum.state = state_of(value);
    }
    if (n_boxes == 0)
        return (struct row){.state = ABSENT};
    sum.coverage /= (double)n_boxes;
    /* A spare box reads 0 and would lower a mean, unless it is asked for alone. */
    *n_channels = n_boxes > n_spare ? n_boxes - n_spare : n_boxes;
    return sum;
}

struct row counts_value(const struct counting *counting, const struct counts *counts,
                        const struct quantity *quantity, struct memctl_location location)
{
    struct metric_input inputs[MAX_METRIC_INPUTS] = {{0, 0}};
    struct row row = {.quantity = quantity, .at = location, .state = COUNTED, .coverage = 1};

    for (size_t i = 0; i < quantity->n_inputs; i++) {
        const size_t request = quantity->inputs[i];
        const bool is_time = memctl_request_info(counting->selection->requests[request]).is_time;
        const struct row input =
            sum_slices(counting, counts, request, is_time ? MEMCTL_EVERYWHERE : location,
                       &inputs[i].n_channels);

        inputs[i].count = row.number = (double)input.count;
        row.count = input.count;
        row.coverage = fmin(row.coverage, input.coverage);
        if (input.state < row.state)
            row.state = input.state;
    }
    if (!has_number(row))
        return (struct row){.quantity = quantity, .at = location, .state = row.state};
    if (quantity->metric && !metric_compute(quantity->metric, inputs, &row.number))
        row.state = UNDEFINED;
    return row;
}
