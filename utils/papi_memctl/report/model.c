/* SPDX-License-Identifier: BSD-3-Clause */
#include "report/model.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

#include "report/paths.h"
#include "report/readers.h"
#include "report/verdict.h"

enum {
    MAX_ALTERNATING_PERCENT = 20, /* of the sampled time, before a shorter interval is advised */
};

/* ---- Nodes ---- */

/* Returns by how many percent one of `n` numbers exceeds their mean, or NaN. */
static double imbalance(long double one, long double sum, size_t n)
{
    return n > 1 ? (double)(100 * (one * (long double)n / sum - 1)) : NAN;
}

static void pass_on(json_t *row, const json_t *facts, const char *const *keys)
{
    for (; *keys; keys++) {
        json_t *value = json_object_get(facts, *keys);

        json_object_set(row, *keys, value ? value : json_null());
    }
}

static void put_sockets(json_t *row, const struct node *node)
{
    json_t *sockets = json_array();
    long double largest = 0, sum = 0;

    for (size_t i = 0; i < node->n_sockets; i++) {
        struct traffic traffic = node->sockets[i].tally.total;
        json_t *entry = json_pack("{s:i}", "socket", node->sockets[i].id);

        traffic.is_partial |= node->whole.total.is_partial;
        traffic_put(entry, &traffic);
        json_array_append_new(sockets, entry);
        largest = fmaxl(largest, traffic_size(&traffic));
        sum += is_counted(&traffic) ? traffic_size(&traffic) : NAN;
    }
    put_number(row, "socket_imbalance", imbalance(largest, sum, node->n_sockets));
    put(row, "sockets", sockets);
}

static json_t *node_row(const struct run *run, const struct node *node)
{
    json_t *row = json_object();

    put_text(row, "name", node_name(node));
    put_text(row, "file", node->file);
    pass_on(row, node->facts,
            (const char *[]){"host", "start", "controller", "ranks", "exit_status", "error",
                             "other_cpu_share", NULL});
    if (run->has_only_regions)
        region_put(row, &node->outermost);
    else
        traffic_put(row, &node->whole.total);
    if (!is_counted(&node->whole.total) && !run->has_only_regions)
        put_number(row, "seconds",
                   node->life.to > 0 ? (double)(node->life.to - node->life.from) / 1e9
                                     : number_or_nan(node->facts, "seconds"));
    put_number(row, "near_peak_share", 100 * node->near_seconds / node->timed_seconds);
    put(row, "crowded", json_boolean(number_at(row, "other_cpu_share") > MAX_OTHERS_PERCENT));
    put_sockets(row, node);
    return row;
}

/* ---- The job ---- */

/* A node that is a lower bound would look idle, so only whole ones are compared. */
static void put_uneven_nodes(json_t *row, const struct run *run)
{
    const struct node *ends[2] = {NULL, NULL};
    long double sum = 0;
    size_t n = 0;

    for (const struct node *node = run->nodes; node < run->nodes + run->n_nodes; node++) {
        const long double size = traffic_size(&node->whole.total);

        if (!is_counted(&node->whole.total) || node->whole.total.is_partial || run->has_no_sum)
            continue;
        sum += size;
        if (n++ == 0)
            ends[0] = ends[1] = node;
        ends[0] = size > traffic_size(&ends[0]->whole.total) ? node : ends[0];
        ends[1] = size <= traffic_size(&ends[1]->whole.total) ? node : ends[1];
    }
    for (size_t i = 0; i < 2; i++) {
        put_text(row, i == 0 ? "busiest_node" : "idlest_node", ends[i] ? node_name(ends[i]) : NULL);
        put_number(row, i == 0 ? "node_imbalance" : "node_shortfall",
                   ends[i] ? fabs(imbalance(traffic_size(&ends[i]->whole.total), sum, n)) : NAN);
    }
}

static void put_uneven_sockets(json_t *job, const json_t *nodes)
{
    const json_t *node = NULL, *worst = NULL;

    FOR_EACH (node, nodes)
        if (number_or_nan(node, "socket_imbalance") >
            (worst ? number_at(worst, "socket_imbalance") : -1))
            worst = node;
    put_number(job, "socket_imbalance", number_or_nan(worst, "socket_imbalance"));
    put_text(job, "most_uneven_node", worst ? text_at(worst, "name") : NULL);
}

static struct traffic traffic_of_job(struct run *run)
{
    struct traffic sum = {.is_partial = run->is_partial};

    for (size_t i = 0; i < run->n_nodes && !run->has_no_sum; i++)
        traffic_add_node(&sum, &run->nodes[i].whole.total);
    sum.seconds = fmax(sum.seconds, (double)spans_join(&run->times) / 1e9);
    return sum;
}

static json_t *job_row(const struct run *run, const struct traffic *sum, const json_t *nodes)
{
    json_t *row = json_pack("{s:s}", "name", "job");
    double near_seconds = 0, timed_seconds = 0;

    for (size_t i = 0; i < run->n_nodes && !run->has_no_sum; i++) {
        const struct node *node = &run->nodes[i];

        near_seconds += node->near_seconds;
        timed_seconds +=
            is_counted(&node->whole.total) && node->timed_seconds == 0 ? NAN : node->timed_seconds;
    }
    put_count(row, "nodes", run->n_nodes + run->n_unnamed_nodes);
    put_count(row, "counted_nodes", sum->n_nodes);
    if (run->has_only_regions)
        region_put(row, &run->regions.outermost);
    else
        traffic_put(row, sum);
    put_number(row, "near_peak_share", 100 * near_seconds / timed_seconds);
    put_uneven_nodes(row, run);
    put_uneven_sockets(row, nodes);
    return row;
}

static json_t *facts_of_run(const struct run *run)
{
    const json_t *facts = NULL;
    json_t *row = json_object();

    for (size_t i = 0; i < run->n_nodes; i++)
        if (!facts || (*text_at(run->nodes[i].facts, "controller") &&
                       (!*text_at(facts, "controller") ||
                        parse_time(text_at(run->nodes[i].facts, "start")) == run->start)))
            facts = run->nodes[i].facts;
    put_text(row, "path", run->path);
    pass_on(row, facts,
            (const char *[]){"command", "controller", "machine", "cpu", "kernel", "start", NULL});
    put_number(row, "interval", number_or_nan(facts, "interval_ns") / 1e9);
    put_number(row, "from", run->options->from > 0 ? run->options->from : NAN);
    put_number(row, "to", run->options->to > 0 ? run->options->to : NAN);
    return row;
}

/* ---- The model ---- */

static int compare_names(const void *a, const void *b)
{
    return strverscmp(node_name(a), node_name(b));
}

/* A node that ran wholly outside --from and --to lacks nothing, and has no row. */
static void arrange_nodes(struct run *run)
{
    for (size_t i = run->n_nodes; i-- > 0 && run_has_excerpt(run);) {
        struct node *node = &run->nodes[i];

        if (!is_counted(&node->whole.total) && !node->whole.total.is_partial) {
            node_free(node);
            *node = run->nodes[--run->n_nodes];
        }
    }
    if (run->n_nodes > 1)
        qsort(run->nodes, run->n_nodes, sizeof(*run->nodes), compare_names);
}

static void advise_interval(struct run *run, const json_t *facts)
{
    const double ms = 1000 * number_at(facts, "interval");

    if (100 * run->attribution.alternating_seconds <=
        MAX_ALTERNATING_PERCENT * run->attribution.sampled_seconds)
        return;

    MEMCTL_TEXT(advice, 64);

    if (ms > 1)
        memctl_text_add(&advice, " Try 'record -I %.0f'.", fmax(1, floor(ms / 10)));
    note(run, "#interval",
         "Functions alternate faster than the interval of %g ms, so their bytes cannot be told "
         "apart.%s",
         ms, advice.data);
}

static void keep_timelines(struct model *model, struct run *run)
{
    model->timelines = allocate(run->n_nodes * sizeof(*model->timelines));
    for (size_t i = 0; i < run->n_nodes; i++) {
        struct node *node = &run->nodes[i];
        const int64_t zero = *text_at(node->facts, "start") ? run->start : 0;

        model->timelines[i] =
            (struct timeline){(double)(node->series_start - zero) / 1e9, node->series};
        node->series = (struct series){.n_points = 0};
    }
    attribution_put_phases(&run->attribution, run->start, model);
}

static void make_model(struct model *model, struct run *run)
{
    const struct traffic sum = traffic_of_job(run);
    const double peak = sum.peak > 0 ? sum.peak / (double)sum.n_nodes : run->peak.bandwidth;
    json_t *report = model->json = json_pack("{s:o, s:n}", "run", facts_of_run(run), "verdict");
    json_t *nodes = json_array(), *regions = json_array();

    for (size_t i = 0; i < run->n_nodes; i++) {
        json_array_append_new(nodes, node_row(run, &run->nodes[i]));
        node_note_facts(run, &run->nodes[i]);
    }
    for (size_t i = 0; i < run->regions.n; i++) {
        json_array_append_new(regions, json_pack("{s:s}", "name", run->regions.all[i].name));
        region_put(json_array_get(regions, i), &run->regions.all[i]);
    }
    advise_interval(run, json_object_get(report, "run"));
    put(report, "job", job_row(run, &sum, nodes));
    put(report, "nodes", nodes);
    put(report, "regions", regions);
    put(report, "functions", attribution_rows(&run->attribution, &sum));
    put_number(report, "peak_bandwidth", peak > 0 ? peak : NAN);
    put(report, "verdict", verdict_of(run, report));
    put(report, "notes", run_notes(run));
    if (run->options->keeps_timelines)
        keep_timelines(model, run);
}

/* ---- Paths ---- */

/* Loose files tell the run's start only as they are read, so an excerpt takes two readings. */
static int read_loose_excerpt(struct run *run, char *const *paths)
{
    const struct model_options whole = {.flops = run->options->flops,
                                        .is_mixed = run->options->is_mixed};
    struct run first = {.options = &whole};

    for (size_t i = 0; paths[i]; i++)
        if (strcmp(paths[i], "-") == 0)
            return FAIL(EXIT_BAD_INPUT, "--from and --to need files, not standard input");

    const int status = read_loose(&first, paths);

    run->start = first.start;
    run_free(&first);
    return status == EXIT_YES ? read_loose(run, paths) : status;
}

static int read_paths(struct run *run, char *const *paths, struct names *runs)
{
    for (size_t i = 0; paths[i]; i++) {
        const bool is_run = is_recording(paths[i]);

        if (!is_run)
            list_runs(paths[i], runs);
        if (!is_run && runs->n == 0)
            continue;
        if (paths[1])
            return FAIL(EXIT_BAD_INPUT,
                        "'%s' holds a whole run, which is not added to '%s'; to compare runs, use "
                        "'papi_memctl diff'",
                        paths[i], paths[i == 0]);
        if (is_run)
            return read_recording(run, paths[i]);
        note(run, "#newest", "This is %s, the %s run in %s.", basename(runs->at[runs->n - 1]),
             runs->n > 1 ? "newest" : "only", paths[i]);
        return read_recording(run, runs->at[runs->n - 1]);
    }
    return run_has_excerpt(run) ? read_loose_excerpt(run, paths) : read_loose(run, paths);
}

int model_build(struct model *model, char *const *paths, const struct model_options *options)
{
    static char *const usual[] = {DEFAULT_RUNS, NULL};
    struct run run = {.options = options};
    struct names runs = {.n = 0};
    int status = peak_read(&run.peak, options->peak);

    *model = (struct model){.json = NULL};
    if (status == EXIT_YES && !paths[0] && access(DEFAULT_RUNS, F_OK) != 0)
        status = FAIL(EXIT_BAD_INPUT, "there is no folder " DEFAULT_RUNS
                                      " here; run 'papi_memctl record -- COMMAND', or give a path");
    if (status == EXIT_YES)
        status = read_paths(&run, paths[0] ? paths : usual, &runs);
    arrange_nodes(&run);
    if (status == EXIT_YES && run.n_nodes == 0)
        status = FAIL(EXIT_BAD_INPUT, "no interval of the run lies between --from and --to");
    if (status == EXIT_YES)
        make_model(model, &run);
    run_free(&run);
    peak_free(&run.peak);
    names_free(&runs);
    return status;
}

/* One lost call leaves the job without a sum, though its other regions have theirs. */
bool report_has_counts(const json_t *report)
{
    const json_t *row = NULL;

    for (size_t i = 0; i < 2; i++)
        FOR_EACH (row, json_object_get(report, i == 0 ? "nodes" : "regions"))
            if (!has_status(row, "not counted"))
                return true;
    return false;
}

void model_free(struct model *model)
{
    for (size_t i = 0;
         model->timelines && i < json_array_size(json_object_get(model->json, "nodes")); i++)
        series_free(&model->timelines[i].series);
    for (size_t i = 0; i < model->n_phases; i++)
        free(model->phases[i].function);
    free(model->timelines);
    free(model->phases);
    json_decref(model->json);
}
