/* SPDX-License-Identifier: BSD-3-Clause */
#include "report/regions.h"

#include <math.h>
#include <string.h>

/* A region's calls that have one origin. */
struct origin {
    int64_t id;
    bool is_stamped;
    long double sums[N_AXES]; /* NaN if a call lacks the axis */
    struct spans spans[N_AXES];
};

static struct region *region_named(struct regions *regions, const char *name)
{
    const json_t *position = json_object_get(regions->index, name);

    if (position)
        return &regions->all[json_integer_value(position)];
    if (!regions->index)
        regions->index = json_object();
    put(regions->index, name, json_integer((json_int_t)regions->n));
    regions->all = grow(regions->all, regions->n, sizeof(*regions->all));
    regions->all[regions->n] = (struct region){.name = must(strdup(name))};
    return &regions->all[regions->n++];
}

/* ---- Calls ---- */

/* Calls without stamps come origin by origin, so those need no search. */
static struct origin *origin_of(struct region *region, const struct call *call)
{
    for (size_t i = region->n_origins; i-- > 0;) {
        struct origin *origin = &region->origins[i];

        if (origin->id == call->origin && origin->is_stamped == call->is_stamped)
            return origin;
        if (!call->is_stamped)
            break;
    }
    region->origins = grow(region->origins, region->n_origins, sizeof(*region->origins));
    region->origins[region->n_origins] =
        (struct origin){.id = call->origin, .is_stamped = call->is_stamped};
    return &region->origins[region->n_origins++];
}

static void add_bytes(struct origin *origin, const struct call *call)
{
    for (size_t i = 0; i < N_AXES; i++) {
        origin->sums[i] += call->rise[i] == UNKNOWN ? NAN : (long double)call->rise[i];
        if (call->is_stamped && call->rise[i] != UNKNOWN && (call->origin != 0 || i == AXIS_TIME))
            spans_add(&origin->spans[i], (struct span){call->end[i] - call->rise[i], call->end[i]});
    }
}

static void add_call(struct region *region, const struct call *call)
{
    if (region->n_threads == 0 || region->thread != call->thread) {
        region->n_threads++;
        region->thread = call->thread;
        region->thread_calls = 0;
        region->thread_seconds = 0;
    }
    region->all_calls++;
    if (++region->thread_calls > region->most_calls)
        region->most_calls = region->thread_calls;
    if (call->is_recursive)
        return;
    region->flops += call->flops;
    region->thread_seconds += (double)call->rise[AXIS_TIME] / 1e9;
    region->longest_seconds = fmax(region->longest_seconds, region->thread_seconds);
    if (call->is_missed)
        region->traffic.is_partial = true;
    else
        add_bytes(origin_of(region, call), call);
}

void regions_add_call(struct regions *node, const struct call *call)
{
    add_call(region_named(node, call->region), call);
    if (call->is_outermost)
        add_call(&node->outermost, call);
}

/* ---- A node ---- */

/* Estimates have no running total in common, so their mean rate holds for their joint time. */
static struct traffic traffic_of_origin(struct origin *origin, int64_t ns)
{
    const bool is_estimated = origin->is_stamped && origin->id == 0;
    long double bytes[N_DIRECTIONS];

    for (size_t i = 0; i < N_DIRECTIONS; i++)
        if (is_estimated && ns > 0)
            bytes[i] = origin->sums[i] * ((long double)ns / origin->sums[AXIS_TIME]);
        else if (origin->spans[i].n > 0 && !isnan(origin->sums[i]))
            bytes[i] = (long double)spans_join(&origin->spans[i]);
        else
            bytes[i] = origin->sums[i];

    struct traffic traffic = traffic_of(
        bytes, (double)(origin->is_stamped ? (long double)ns : origin->sums[AXIS_TIME]) / 1e9);

    traffic.is_estimated = is_estimated;
    return traffic;
}

static void free_origins(struct region *region)
{
    while (region->n_origins > 0) {
        region->n_origins--;
        for (size_t i = 0; i < N_AXES; i++)
            spans_free(&region->origins[region->n_origins].spans[i]);
    }
    free(region->origins);
    region->origins = NULL;
}

/* Origins add up only if their times are known, and lie apart. */
static struct traffic traffic_of_origins(const struct region *region, double peak, bool are_nodes)
{
    struct traffic sum = {.n_nodes = 0}, largest = sum;
    struct spans times = {.n = 0};
    long double all_ns = 0;

    for (struct origin *origin = region->origins; origin < region->origins + region->n_origins;
         origin++) {
        const int64_t ns = spans_join(&origin->spans[AXIS_TIME]);
        struct traffic traffic = traffic_of_origin(origin, ns);

        traffic.peak = peak;
        (are_nodes ? traffic_add_node : traffic_append)(&sum, &traffic);
        traffic_keep_larger(&largest, &traffic);
        all_ns += origin->is_stamped ? (long double)ns : NAN;
        for (size_t i = 0; i < origin->spans[AXIS_TIME].n; i++)
            spans_add(&times, origin->spans[AXIS_TIME].at[i]);
    }

    const bool are_apart = region->n_origins == 1 || all_ns == (long double)spans_join(&times);

    spans_free(&times);
    return are_apart || are_nodes ? sum : largest;
}

static void settle(struct region *region, const struct traffic *marks, bool are_origins_nodes)
{
    if (region->n_origins > 0) {
        const struct traffic traffic = traffic_of_origins(region, marks->peak, are_origins_nodes);

        traffic_append(&region->traffic, &traffic);
        /* Calls that name no parent may still lie inside each other. */
        if (!region->traffic.is_partial)
            region->longest_seconds = fmin(region->longest_seconds, traffic.seconds);
        region->traffic.is_partial |= marks->is_partial;
        region->traffic.is_estimated |= marks->is_estimated;
    }
    region->n_nodes = is_counted(&region->traffic) ? region->traffic.n_nodes : 1;
    free_origins(region);
}

void regions_settle(struct regions *node, const struct traffic *marks, bool are_origins_nodes)
{
    for (size_t i = 0; i < node->n; i++)
        settle(&node->all[i], marks, are_origins_nodes);
    settle(&node->outermost, marks, are_origins_nodes);
}

/* ---- A job ---- */

static void merge(struct region *job, const struct region *node, bool is_another_node)
{
    if (is_another_node)
        traffic_add_node(&job->traffic, &node->traffic);
    else
        traffic_keep_larger(&job->traffic, &node->traffic);
    job->n_nodes += node->n_nodes;
    job->n_threads += node->n_threads;
    job->all_calls += node->all_calls;
    if (node->most_calls > job->most_calls)
        job->most_calls = node->most_calls;
    job->longest_seconds = fmax(job->longest_seconds, node->longest_seconds);
    job->flops += node->flops;
}

void regions_merge(struct regions *job, const struct regions *node, bool is_another_node)
{
    for (size_t i = 0; i < node->n; i++)
        merge(region_named(job, node->all[i].name), &node->all[i], is_another_node);
    merge(&job->outermost, &node->outermost, is_another_node);
}

void regions_mark_partial(struct regions *regions)
{
    for (size_t i = 0; i < regions->n; i++)
        regions->all[i].traffic.is_partial = true;
    regions->outermost.traffic.is_partial = true;
}

void region_put(json_t *row, const struct region *region)
{
    const struct traffic *traffic = &region->traffic;
    const double seconds = fmax(traffic->seconds, region->longest_seconds);

    traffic_put(row, traffic);
    if (!is_counted(traffic))
        put_number(row, "seconds", seconds);
    put_count(row, "nodes", region->n_nodes);
    put_count(row, "counted_nodes", traffic->n_nodes);
    put_count(row, "threads", region->n_threads);
    put_count(row, "calls", region->most_calls);
    put_count(row, "all_calls", region->all_calls);
    put_number(row, "longest_seconds", region->longest_seconds);
    put_number(row, "coverage", is_counted(traffic) ? 100 * traffic->seconds / seconds : NAN);
    put_count(row, "flops", region->flops);
    put_number(row, "gflops_per_second", (double)region->flops / seconds / 1e9);
    put_number(row, "flops_per_byte", (double)region->flops / number_or_nan(row, "total_bytes"));
}

void regions_free(struct regions *regions)
{
    for (size_t i = 0; i < regions->n; i++) {
        free_origins(&regions->all[i]);
        free(regions->all[i].name);
    }
    free_origins(&regions->outermost);
    free(regions->all);
    json_decref(regions->index);
}
