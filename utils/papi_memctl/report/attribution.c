/* SPDX-License-Identifier: BSD-3-Clause */
#include "report/attribution.h"

#include <math.h>
#include <string.h>

enum {
    /* Fewer samples can miss a function that takes a tenth of the time and moves all the bytes. */
    MIN_LONE_SAMPLES = 30,
    MAX_SHARED_PERCENT = 5,
    PHASE_STEPS = 100,
};

struct function {
    char *name;
    double cpu_seconds;
    double counted_cpu, weighted_bandwidth; /* in intervals with bytes; and times their bandwidth */
    double timed_cpu, near_cpu;             /* in intervals with a peak; and near it */
    struct credit alone;
};

/* A time in which one function had the most samples. */
struct leader {
    struct span time;
    size_t function;
};

static size_t add_function(struct attribution *attribution, const char *name)
{
    attribution->all = grow(attribution->all, attribution->n, sizeof(*attribution->all));
    attribution->all[attribution->n] = (struct function){.name = must(strdup(name))};
    return attribution->n++;
}

static void add_fixed_rows(struct attribution *attribution)
{
    if (attribution->index)
        return;
    attribution->index = json_object();
    add_function(attribution, "[several at once]");
    add_function(attribution, "[no samples]");
    add_function(attribution, "[unnamed]");
}

size_t attribution_find(struct attribution *attribution, const char *name)
{
    const json_t *position = json_object_get(attribution->index, name);

    if (position)
        return (size_t)json_integer_value(position);
    add_fixed_rows(attribution);
    put(attribution->index, name, json_integer((json_int_t)attribution->n));
    return add_function(attribution, name);
}

/* ---- Intervals ---- */

static void add_to(struct credit *sum, const struct credit *credit)
{
    traffic_append(&sum->traffic, &credit->traffic);
    sum->cpu_seconds += credit->cpu_seconds;
}

static void end_streak(struct attribution *attribution)
{
    struct credit streak = attribution->streak;
    const size_t n = attribution->n_credits;

    if (streak.function >= N_FIXED_ROWS && attribution->streak_samples < MIN_LONE_SAMPLES)
        streak.function = ROW_SEVERAL;
    if (n > 0 && attribution->credits[n - 1].function == streak.function) {
        add_to(&attribution->credits[n - 1], &streak);
    } else {
        attribution->credits = grow(attribution->credits, n, sizeof(streak));
        attribution->credits[attribution->n_credits++] = streak;
    }
    attribution->streak = (struct credit){.function = ROW_SEVERAL};
    attribution->streak_samples = 0;
}

static void add_hits(struct function *function, const struct sampled_interval *interval, double cpu)
{
    const struct traffic *traffic = &interval->traffic;

    function->cpu_seconds += cpu;
    if (!is_counted(traffic) || traffic->seconds <= 0)
        return;
    function->counted_cpu += cpu;
    function->weighted_bandwidth += cpu * (double)traffic->bytes[BYTES_IN_ALL] / traffic->seconds;
    function->timed_cpu += traffic->peak > 0 ? cpu : 0;
    function->near_cpu += interval->is_near_peak ? cpu : 0;
}

static void add_leader(struct attribution *attribution, struct leader leader)
{
    struct leader *last =
        attribution->n_leaders > 0 ? &attribution->leaders[attribution->n_leaders - 1] : NULL;

    if (last && last->function == leader.function && last->time.to == leader.time.from) {
        last->time.to = leader.time.to;
        return;
    }
    attribution->leaders = grow(attribution->leaders, attribution->n_leaders, sizeof(leader));
    attribution->leaders[attribution->n_leaders++] = leader;
}

void attribution_add_interval(struct attribution *attribution,
                              const struct sampled_interval *interval)
{
    struct hits most = {ROW_NO_SAMPLES, 0};
    bool is_shared = false;
    double cpu = 0;

    add_fixed_rows(attribution);
    for (size_t i = 0; i < interval->n_hits; i++) {
        const struct hits *hits = &interval->hits[i];

        add_hits(&attribution->all[hits->function], interval,
                 (double)hits->samples * interval->period);
        cpu += (double)hits->samples * interval->period;
        is_shared |= hits->function == ROW_UNNAMED || hits->function != interval->hits[0].function;
        if (hits->samples > most.samples)
            most = *hits;
    }

    const struct credit credit = {is_shared ? ROW_SEVERAL : most.function, interval->traffic, cpu};

    if (credit.function != attribution->streak.function)
        end_streak(attribution);
    attribution->streak.function = credit.function;
    attribution->streak_samples += most.samples;
    if (is_counted(&credit.traffic))
        add_to(&attribution->streak, &credit);
    if (interval->n_hits == 0)
        return;
    attribution->sampled_seconds += interval->traffic.seconds;
    attribution->alternating_seconds += interval->has_alternation ? interval->traffic.seconds : 0;
    if (!attribution->has_all_leaders)
        add_leader(attribution, (struct leader){interval->time, most.function});
}

void attribution_end_node(struct attribution *attribution, bool is_fully_sampled)
{
    add_fixed_rows(attribution);
    end_streak(attribution);
    for (size_t i = 0; i < attribution->n_credits; i++) {
        const struct credit *credit = &attribution->credits[i];

        if (is_counted(&credit->traffic))
            add_to(&attribution->all[is_fully_sampled ? credit->function : ROW_NO_SAMPLES].alone,
                   credit);
    }
    attribution->n_credits = 0;
    attribution->is_partial |= !is_fully_sampled;
    attribution->has_all_leaders = attribution->n_leaders > 0;
}

/* ---- Results ---- */

static json_t *function_row(const struct attribution *attribution, const struct function *function,
                            const struct traffic *job)
{
    const bool is_sum = function < &attribution->all[ROW_UNNAMED];
    const struct traffic *alone = &function->alone.traffic;
    const double shared_cpu = function->cpu_seconds - function->alone.cpu_seconds;
    struct traffic traffic = *job;
    json_t *row = json_pack("{s:s}", "name", function->name);

    /* What the job does not know, such as its writes, stays unknown. */
    for (size_t i = 0; i < N_DIRECTIONS; i++)
        traffic.bytes[i] = isnan(job->bytes[i]) ? NAN : alone->bytes[i];
    traffic.is_partial |=
        !is_sum &&
        (attribution->is_partial || 100 * shared_cpu > MAX_SHARED_PERCENT * function->cpu_seconds);
    traffic_put_bytes(row, &traffic);
    put_number(row, "cpu_seconds", is_sum ? NAN : function->cpu_seconds);
    put_number(row, "total_bandwidth",
               is_sum ? (double)alone->bytes[BYTES_IN_ALL] / alone->seconds
                      : function->weighted_bandwidth / function->counted_cpu);
    put_number(row, "near_peak_share", 100 * function->near_cpu / function->timed_cpu);
    return row;
}

static int compare_times(const void *a, const void *b)
{
    const struct function *first = *(const struct function *const *)a;
    const struct function *second = *(const struct function *const *)b;

    if (first->cpu_seconds != second->cpu_seconds)
        return first->cpu_seconds < second->cpu_seconds ? 1 : -1;
    return (first > second) - (first < second);
}

json_t *attribution_rows(const struct attribution *attribution, const struct traffic *job)
{
    const struct function **order = allocate(attribution->n * sizeof(const struct function *));
    json_t *rows = json_array();

    for (size_t i = 0; i < attribution->n; i++)
        order[i] = &attribution->all[i];
    qsort((void *)order, attribution->n, sizeof(const struct function *), compare_times);
    for (size_t i = 0; i < attribution->n && order[0]->cpu_seconds > 0; i++)
        if (order[i]->cpu_seconds > 0 || order[i]->alone.traffic.bytes[BYTES_IN_ALL] > 0)
            json_array_append_new(rows, function_row(attribution, order[i], job));
    free((void *)order);
    return rows;
}

/* Returns the function that led for longest in a step.  `times` has a 0 for each function. */
static size_t leader_of(const struct attribution *attribution, struct span step, int64_t *times)
{
    size_t best = ROW_NO_SAMPLES;

    for (size_t i = 0; i < attribution->n_leaders; i++) {
        const struct leader *leader = &attribution->leaders[i];
        const int64_t from = leader->time.from > step.from ? leader->time.from : step.from;
        const int64_t to = leader->time.to < step.to ? leader->time.to : step.to;

        times[leader->function] += to > from ? to - from : 0;
        if (times[leader->function] > times[best])
            best = leader->function;
    }
    memset(times, 0, attribution->n * sizeof(*times));
    return best;
}

void attribution_put_phases(const struct attribution *attribution, int64_t zero,
                            struct model *model)
{
    if (attribution->n_leaders == 0)
        return;

    const int64_t start = attribution->leaders[0].time.from;
    const int64_t length =
        (attribution->leaders[attribution->n_leaders - 1].time.to - start) / PHASE_STEPS;
    int64_t *times = allocate(attribution->n * sizeof(*times));
    size_t before = ROW_NO_SAMPLES;

    model->phases = allocate(PHASE_STEPS * sizeof(*model->phases));
    for (int i = 0; i < PHASE_STEPS; i++) {
        const struct span step = {start + i * length, start + (i + 1) * length};
        const size_t function = leader_of(attribution, step, times);

        if (function >= N_FIXED_ROWS && function != before)
            model->phases[model->n_phases++] = (struct phase){
                .from = (double)(step.from - zero) / 1e9,
                .function = must(strdup(attribution->all[function].name)),
            };
        if (function >= N_FIXED_ROWS)
            model->phases[model->n_phases - 1].to = (double)(step.to - zero) / 1e9;
        before = function;
    }
    free(times);
}

void attribution_free(struct attribution *attribution)
{
    for (size_t i = 0; i < attribution->n; i++)
        free(attribution->all[i].name);
    free(attribution->all);
    free(attribution->credits);
    free(attribution->leaders);
    json_decref(attribution->index);
}
