/* SPDX-License-Identifier: BSD-3-Clause */
#include "report/verdict.h"

#include <math.h>

enum {
    MAX_CULPRITS = 3,
    MIN_CULPRIT_PERCENT = 10, /* of the CPU time near the peak */
    LONGEST_CULPRIT = 80,
    MIN_IMBALANCE_PERCENT = 15,
};

/* ---- The peak ---- */

static double cpu_near_peak(const json_t *function)
{
    return number_at(function, "cpu_seconds") * number_at(function, "near_peak_share");
}

static int compare_near_peak(const void *a, const void *b)
{
    const double first = cpu_near_peak(*(const json_t *const *)a);
    const double second = cpu_near_peak(*(const json_t *const *)b);

    return (first < second) - (first > second);
}

static void add_culprits(struct memctl_text *text, const json_t *functions)
{
    const size_t n_functions = json_array_size(functions);
    const json_t **order = allocate(n_functions * sizeof(const json_t *));
    double sum = 0;
    size_t n = 0;

    for (size_t i = 0; i < n_functions; i++) {
        order[i] = json_array_get(functions, i);
        sum += cpu_near_peak(order[i]);
    }
    qsort((void *)order, n_functions, sizeof(const json_t *), compare_near_peak);
    while (n < n_functions && n < MAX_CULPRITS &&
           100 * cpu_near_peak(order[n]) > MIN_CULPRIT_PERCENT * sum)
        n++;
    for (size_t i = 0; i < n; i++) {
        char *name = shortened(text_at(order[i], "name"), LONGEST_CULPRIT);
        const char *between = i + 1 < n ? ", " : " and ";

        memctl_text_add(text, "%s%s (%.0f%%)", i > 0 ? between : " The CPUs spent that time in ",
                        name, 100 * cpu_near_peak(order[i]) / sum);
        free(name);
    }
    memctl_text_add(text, "%s", n > 0 ? "." : "");
    free((void *)order);
}

static void add_traffic(struct memctl_text *text, const json_t *job)
{
    if (isnan(number_or_nan(job, "total_bandwidth")))
        return;
    memctl_text_add(text, "Memory moved %s", has_status(job, "partial") ? "at least " : "");
    add_scaled(text, number_at(job, "total_bytes"), "B");
    memctl_text_add(text, ", at ");
    add_scaled(text, number_at(job, "total_bandwidth"), "B/s");
    if (!isnan(number_or_nan(job, "peak_share")))
        memctl_text_add(text, " or %.0f%% of the peak", number_at(job, "peak_share"));
    memctl_text_add(text, ". ");
}

static void add_peak(struct memctl_text *text, const struct run *run, const json_t *report)
{
    const json_t *job = json_object_get(report, "job");
    const double share = number_or_nan(job, "near_peak_share");
    const char *what = run_has_excerpt(run) ? "this part of the run" : "the run";

    if (share > 0) {
        memctl_text_add(
            text,
            "Memory-bound for %s%.0f%% of %s, with a socket above %d%% of its peak bandwidth.",
            share < 1 ? "under " : "", fmax(1, share), what, NEAR_PEAK_PERCENT);
        add_culprits(text, json_object_get(report, "functions"));
    } else if (share == 0) {
        memctl_text_add(
            text, "Not bound by memory bandwidth: in %s, no socket rose above %d%% of its peak.",
            what, NEAR_PEAK_PERCENT);
    } else if (number_at(report, "peak_bandwidth") > 0) {
        add_traffic(text, job);
        memctl_text_add(text,
                        "A mean can hide phases near the peak, which 'papi_memctl record' shows.");
    } else {
        add_traffic(text, job);
        memctl_text_add(text, "To learn whether the run is memory-bound, run 'papi_memctl peak%s.",
                        run->path ? "' on an idle node, and record again"
                                  : " -o FILE' on an idle node, and give --peak FILE");
    }
}

/* ---- Imbalance ---- */

/* A slow node may move as many bytes as the others, in more time. */
static void add_bandwidth_range(struct memctl_text *text, const json_t *nodes)
{
    const json_t *node = NULL, *slowest = NULL, *fastest = NULL;

    FOR_EACH (node, nodes) {
        const double bandwidth =
            has_status(node, "partial") ? NAN : number_or_nan(node, "total_bandwidth");

        if (bandwidth < (slowest ? number_at(slowest, "total_bandwidth") : INFINITY))
            slowest = node;
        if (bandwidth > number_at(fastest, "total_bandwidth"))
            fastest = node;
    }
    if (100 * number_at(slowest, "total_bandwidth") >=
        (100 - 2 * MIN_IMBALANCE_PERCENT) * number_at(fastest, "total_bandwidth"))
        return;
    memctl_text_add(text, "Nodes are uneven: their bandwidth ranges from ");
    add_scaled(text, number_at(slowest, "total_bandwidth"), "B/s");
    memctl_text_add(text, " on %s to ", text_at(slowest, "name"));
    add_scaled(text, number_at(fastest, "total_bandwidth"), "B/s");
    memctl_text_add(text, " on %s.", text_at(fastest, "name"));
}

static void add_uneven_nodes(struct memctl_text *text, const struct run *run, const json_t *report)
{
    const json_t *job = json_object_get(report, "job");

    if (fmax(number_at(job, "node_imbalance"), number_at(job, "node_shortfall")) >
        MIN_IMBALANCE_PERCENT)
        memctl_text_add(text,
                        "Nodes are uneven: %s moved %.0f%% more than the mean, and %s %.0f%% less.",
                        text_at(job, "busiest_node"), number_at(job, "node_imbalance"),
                        text_at(job, "idlest_node"), number_at(job, "node_shortfall"));
    else if (!run->has_no_sum)
        add_bandwidth_range(text, json_object_get(report, "nodes"));
}

static void add_uneven_sockets(struct memctl_text *text, const struct run *run,
                               const json_t *report)
{
    const json_t *job = json_object_get(report, "job");

    if (number_at(job, "socket_imbalance") > MIN_IMBALANCE_PERCENT)
        memctl_text_add(text,
                        "Sockets are uneven: %s%s%sone moved %.0f%% more than their mean. If the "
                        "program should use "
                        "all of them, check its binding, and which threads first touch its memory.",
                        run->n_nodes > 1 ? "on " : "",
                        run->n_nodes > 1 ? text_at(job, "most_uneven_node") : "",
                        run->n_nodes > 1 ? ", " : "", number_at(job, "socket_imbalance"));
}

/* ---- Doubts ---- */

static void add_neighbours(struct memctl_text *text, const struct run *run, const json_t *report)
{
    const json_t *node = NULL, *worst = NULL;
    size_t n = 0;

    FOR_EACH (node, json_object_get(report, "nodes")) {
        if (!json_is_true(json_object_get(node, "crowded")) || has_status(node, "not counted"))
            continue;
        n++;
        if (number_at(node, "other_cpu_share") > number_at(worst, "other_cpu_share"))
            worst = node;
    }
    if (n == 0)
        return;
    memctl_text_add(
        text,
        "These bytes are not the command's alone: other programs used %.0f%% of the busy CPU time",
        number_at(worst, "other_cpu_share"));
    if (run->n_nodes > 1)
        memctl_text_add(text, " on %s", text_at(worst, "name"));
    if (n > 1)
        memctl_text_add(text, ", and over %d%% on %zu more node%s", MAX_OTHERS_PERCENT, n - 1,
                        plural(n - 1));
    memctl_text_add(text, ".");
}

static void add_gaps(struct memctl_text *text, const struct run *run, const json_t *report)
{
    const json_t *job = json_object_get(report, "job");

    if (!has_status(job, "partial") || run->has_only_regions)
        return;
    if (number_at(job, "counted_nodes") < number_at(job, "nodes"))
        memctl_text_add(text, "%.0f of %.0f nodes were counted. ", number_at(job, "counted_nodes"),
                        number_at(job, "nodes"));
    memctl_text_add(
        text,
        "Part of the run may be missing, so its bytes are lower bounds; the notes below say why.");
}

json_t *verdict_of(const struct run *run, const json_t *report)
{
    static void (*const topics[])(struct memctl_text *, const struct run *, const json_t *) = {
        add_peak, add_uneven_nodes, add_uneven_sockets, add_neighbours, add_gaps};
    json_t *sentences = json_array();

    if (!report_has_counts(report)) {
        add_once(sentences, "Nothing was counted.");
        return sentences;
    }
    for (size_t i = 0; i < MEMCTL_COUNT(topics); i++) {
        MEMCTL_TEXT(text, TEXT_SIZE);

        topics[i](&text, run, report);
        if (text.length > 0)
            json_array_append_new(sentences, text_value(text.data));
    }
    return sentences;
}
