/* SPDX-License-Identifier: BSD-3-Clause */
#include "report/run.h"

#include <math.h>
#include <string.h>
#include <time.h>

enum {
    SERIES_POINTS = 512,
    MAX_NAMED_RANGES = 16,
};

struct node *run_add_node(struct run *run, const char *file, json_t *facts)
{
    run->nodes = grow(run->nodes, run->n_nodes, sizeof(*run->nodes));
    run->nodes[run->n_nodes] = (struct node){
        .file = must(strdup(file)),
        .facts = facts,
        .peak = run->peak,
        .series = {.max_points = SERIES_POINTS},
    };
    return &run->nodes[run->n_nodes++];
}

void node_free(struct node *node)
{
    free(node->file);
    free(node->sockets);
    json_decref(node->facts);
    series_free(&node->series);
}

const char *node_name(const struct node *node)
{
    const char *host = text_at(node->facts, "host");

    return *host ? host : node->file;
}

/* ---- Intervals ---- */

bool run_has_excerpt(const struct run *run)
{
    return run->options->from > 0 || run->options->to > 0;
}

struct span node_excerpt(const struct run *run, const struct node *node)
{
    if (!run_has_excerpt(run))
        return (struct span){0, INT64_MAX};

    const int64_t zero = *text_at(node->facts, "start") ? run->start : 0;

    return (struct span){zero + llround(run->options->from * 1e9),
                         run->options->to > 0 ? zero + llround(run->options->to * 1e9) : INT64_MAX};
}

static struct tally *tally_of_socket(struct node *node, int id, size_t usual_place)
{
    if (usual_place < node->n_sockets && node->sockets[usual_place].id == id)
        return &node->sockets[usual_place].tally;
    for (size_t i = 0; i < node->n_sockets; i++)
        if (node->sockets[i].id == id)
            return &node->sockets[i].tally;
    node->sockets = grow(node->sockets, node->n_sockets, sizeof(*node->sockets));
    node->sockets[node->n_sockets] = (struct node_socket){.id = id};
    return &node->sockets[node->n_sockets++].tally;
}

static void sum_up(struct node *node, struct interval *interval)
{
    interval->whole.peak = node->peak.bandwidth;
    traffic_append(&node->whole.intervals, &interval->whole);
    for (size_t i = 0; i < interval->n_sockets; i++) {
        const int id = interval->socket_ids[i];

        interval->sockets[i].peak = peak_of_socket(&node->peak, id, interval->n_sockets);
        traffic_append(&tally_of_socket(node, id, i)->intervals, &interval->sockets[i]);
    }
}

static void extend(struct span *span, struct span later)
{
    *span = (struct span){span->to > 0 ? span->from : later.from, later.to};
}

static void draw(struct node *node, const struct interval *interval)
{
    const struct traffic *whole = &interval->whole;

    if (node->series.n_points == 0)
        node->series_start = interval->time.from;
    else if (node->stretch.to == 0 && interval->time.from > node->covered)
        series_add(&node->series,
                   (struct series_point){(double)(interval->time.from - node->series_start) / 1e9,
                                         NAN, NAN});
    series_add(&node->series,
               (struct series_point){(double)(interval->time.to - node->series_start) / 1e9,
                                     is_counted(whole) ? (double)whole->bytes[BYTES_IN_ALL] : NAN,
                                     (double)whole->bytes[BYTES_READ]});
}

static bool is_near(const struct traffic *traffic)
{
    return traffic->peak > 0 && 100 * traffic->bytes[BYTES_IN_ALL] >
                                    NEAR_PEAK_PERCENT * traffic->peak * traffic->seconds;
}

bool is_near_peak(const struct interval *interval)
{
    for (size_t i = 0; i < interval->n_sockets; i++)
        if (is_near(&interval->sockets[i]))
            return true;
    return interval->n_sockets == 0 && is_near(&interval->whole);
}

/* A machine's sum cannot show that none of several sockets was near its peak. */
static bool is_comparable(const struct node *node, const struct interval *interval)
{
    const struct traffic *whole = &interval->whole;

    return is_counted(whole) && whole->peak > 0 && !isnan(whole->bytes[BYTES_IN_ALL]) &&
           (interval->n_sockets > 0 ||
            json_array_size(json_object_get(node->peak.measured, "sockets")) == 1);
}

/* Two recorders on one node see the same traffic, so the later one is left out while both run. */
static bool is_covered(struct node *node, const struct interval *interval)
{
    if (interval->time.from >= node->covered)
        return false;
    if (interval->time.to > node->covered)
        node_mark_partial(node, "its records overlap");
    return true;
}

/* An interval is never split: it belongs to the excerpt if its middle does. */
bool node_add_interval(struct run *run, struct node *node, struct interval *interval)
{
    const struct span excerpt = node_excerpt(run, node);
    const struct span time = interval->time;
    const struct traffic *whole = &interval->whole;
    const int64_t middle = time.from + (time.to - time.from) / 2;

    if (is_covered(node, interval))
        return false;
    extend(&node->life, time);
    if (middle < excerpt.from || middle >= excerpt.to)
        return false;
    sum_up(node, interval);
    if (run->options->keeps_timelines)
        draw(node, interval);
    extend(&node->stretch, time);
    if (is_comparable(node, interval)) {
        node->timed_seconds += whole->seconds;
        node->near_seconds += is_near_peak(interval) ? whole->seconds : 0;
    }
    return true;
}

static void close_tally(struct tally *tally, bool keeps_intervals)
{
    if (keeps_intervals && (is_counted(&tally->intervals) || tally->intervals.is_partial))
        traffic_append(&tally->total, &tally->intervals);
    tally->intervals = (struct traffic){.n_nodes = 0};
}

static void close_tallies(struct node *node, bool keeps_intervals)
{
    close_tally(&node->whole, keeps_intervals);
    for (size_t i = 0; i < node->n_sockets; i++)
        close_tally(&node->sockets[i].tally, keeps_intervals);
}

static void take_totals(struct run *run, struct node *node, struct interval *totals)
{
    if (is_covered(node, totals))
        return;
    extend(&node->life, totals->time);
    if (run_has_excerpt(run))
        return;
    if (run->options->keeps_timelines && node->stretch.to == 0)
        draw(node, totals);
    if (is_counted(&totals->whole))
        close_tallies(node, false);
    sum_up(node, totals);
    node->stretch = totals->time;
}

void node_end_stretch(struct run *run, struct node *node, struct interval *totals)
{
    if (totals)
        take_totals(run, node, totals);
    if (is_counted(&node->whole.intervals) && *text_at(node->facts, "start"))
        spans_add(&run->times, node->stretch);
    close_tallies(node, true);
    node->covered = node->life.to;
    node->stretch = (struct span){0, 0};
}

void node_mark_partial(struct node *node, const char *reason)
{
    node->whole.total.is_partial = true;
    if (!*text_at(node->facts, "error"))
        put_text(node->facts, "error", reason);
}

void node_mark_cut_off(struct run *run, struct node *node, const char *path, const char *fault)
{
    MEMCTL_TEXT(reason, TEXT_SIZE);

    memctl_text_add(&reason, "its file %s", fault);
    node->is_noted |= !*text_at(node->facts, "error");
    node_mark_partial(node, reason.data);
    note(run, "#cut off", "'%s' %s.", path, fault);
}

/* ---- Notes ---- */

void note(struct run *run, const char *topic, const char *format, ...)
{
    json_t *known = json_object_get(run->notes, topic);
    MEMCTL_TEXT(sentence, TEXT_SIZE);
    va_list arguments;

    va_start(arguments, format);
    memctl_text_vadd(&sentence, format, arguments);
    va_end(arguments);
    if (!run->notes)
        run->notes = json_object();

    json_t *text = text_value(sentence.data);

    if (!known)
        put(run->notes, topic, json_pack("{s:O}", "sentence", text));
    else if (!json_equal(text, json_object_get(known, "sentence")))
        put(known, "others", json_real(number_at(known, "others") + 1));
    json_decref(text);
}

void note_ranks(struct run *run, struct spans *ranks, const char *what)
{
    const size_t n_ranks = (size_t)spans_join(ranks);
    MEMCTL_TEXT(list, TEXT_SIZE / 2);

    for (size_t i = 0; i < ranks->n && i < MAX_NAMED_RANGES; i++) {
        memctl_text_list(&list, "%lld", (long long)ranks->at[i].from);
        if (ranks->at[i].to > ranks->at[i].from + 1)
            memctl_text_add(&list, "-%lld", (long long)ranks->at[i].to - 1);
    }
    if (ranks->n > MAX_NAMED_RANGES)
        memctl_text_add(&list, " and more, %zu in all,", n_ranks);
    note(run, what, "Rank%s %s %s.", plural(n_ranks), list.data, what);
}

json_t *run_notes(const struct run *run)
{
    json_t *list = json_array();
    const char *topic = NULL;
    const json_t *entry = NULL;

    json_object_foreach (run->notes, topic, entry) {
        MEMCTL_TEXT(sentence, TEXT_SIZE);

        memctl_text_add(&sentence, "%s", text_at(entry, "sentence"));
        if (number_at(entry, "others") > 0)
            memctl_text_add(&sentence, " Likewise for %.0f more.", number_at(entry, "others"));
        json_array_append_new(list, text_value(sentence.data));
    }
    return list;
}

void node_note_facts(struct run *run, const struct node *node)
{
    const double status = number_at(node->facts, "exit_status");
    const char *error = text_at(node->facts, "error");
    const char *event = NULL;
    const json_t *text = NULL;
    struct traffic_name name;

    /* A node that could not count has a remedy to show, which the others must not hide. */
    if (*error && !node->is_noted)
        note(run, is_counted(&node->whole.total) ? "#error" : "#not counted", "On %s: %s.",
             node_name(node), error);
    if (status > 0)
        note(run, "#status", "The command exited with %.0f on %s.", status, node_name(node));
    json_object_foreach (json_object_get(node->facts, "unconfirmed"), event, text)
        if (json_is_string(text) && traffic_name_parse(event, &name))
            note(run, json_string_value(text), "Unconfirmed: %s", json_string_value(text));
    FOR_EACH (text, json_object_get(node->facts, "notes"))
        if (json_is_string(text))
            note(run, json_string_value(text), "%s", json_string_value(text));
}

/* ---- The rest ---- */

int64_t parse_time(const char *text)
{
    struct tm time = {0};
    char *rest = strptime(text, "%Y-%m-%dT%H:%M:%S", &time);
    const double fraction = rest && *rest == '.' ? strtod(rest, &rest) : 0;

    rest = rest ? strptime(rest, "%z", &time) : NULL;

    const long offset = time.tm_gmtoff;
    const int64_t seconds = timegm(&time) - offset;

    if (!rest || *rest != '\0' || seconds < 0 || seconds > MAX_NS / 1000000000 || !(fraction < 1))
        return UNKNOWN;
    return seconds * 1000000000 + llround(fraction * 1e9);
}

void run_free(struct run *run)
{
    for (size_t i = 0; i < run->n_nodes; i++)
        node_free(&run->nodes[i]);
    free(run->nodes);
    spans_free(&run->times);
    regions_free(&run->regions);
    attribution_free(&run->attribution);
    json_decref(run->notes);
}
