/* SPDX-License-Identifier: BSD-3-Clause */
#include "diff/comparison.h"

#include <math.h>
#include <string.h>

enum {
    MIN_CPU_PERCENT = 1, /* of a function that is shown */
};

const char *const side_names[N_SIDES] = {"before", "after"};

const struct measure measures[N_MEASURES] = {
    {"seconds", "seconds_change", "seconds_bound"},
    {"total_bytes", "total_bytes_change", "total_bytes_bound"},
    {"total_bandwidth", "total_bandwidth_change", NULL},
};

/* ---- Entries ---- */

static const json_t *side_of(const json_t *entry, size_t side)
{
    return json_object_get(entry, side_names[side]);
}

static json_t *cpu_seconds_of(const json_t *entry, size_t side)
{
    return json_object_get(side_of(entry, side), "cpu_seconds");
}

json_t *side_value(const json_t *entry, size_t side, size_t measure)
{
    json_t *value = measure == SECONDS && cpu_seconds_of(entry, side)
                        ? cpu_seconds_of(entry, side)
                        : json_object_get(side_of(entry, side), measures[measure].key);

    return json_is_number(value) ? value : NULL;
}

/* A function's own status concerns only its bytes.  A part of a run bounds no bandwidth. */
bool is_lower_bound(const json_t *comparison, const json_t *entry, size_t side, size_t measure)
{
    if (measure != BYTES && cpu_seconds_of(entry, side))
        entry = json_object_get(comparison, "job");
    return has_status(side_of(entry, side), "partial");
}

static void put_change(const json_t *comparison, json_t *entry, size_t measure)
{
    const json_t *before = side_value(entry, BEFORE, measure);
    const json_t *after = side_value(entry, AFTER, measure);
    const bool may_be_less = is_lower_bound(comparison, entry, BEFORE, measure);
    const bool may_be_more = is_lower_bound(comparison, entry, AFTER, measure);
    const char *bound = may_be_more ? "lower" : NULL;
    double change = NAN;

    if (may_be_less)
        bound = "upper";
    if (before && after && !(may_be_less && may_be_more) && (!bound || measures[measure].bound))
        change = 100 * (json_number_value(after) / json_number_value(before) - 1);
    put_number(entry, measures[measure].change, change);
    if (measures[measure].bound)
        put_text(entry, measures[measure].bound, isfinite(change) ? bound : NULL);
}

static void put_changes(const json_t *comparison, json_t *entry)
{
    for (size_t measure = 0; measure < N_MEASURES; measure++)
        put_change(comparison, entry, measure);
}

static json_t *new_entry(const char *name)
{
    return must(json_pack("{s:s,s:n,s:n}", "name", name, "before", "after"));
}

/* Pairs rows by name, in the order of the earlier report, and then of the later. */
static void put_entries(json_t *comparison, const json_t *const reports[N_SIDES], const char *key)
{
    json_t *entries = json_array(), *by_name = json_object();
    json_t *row = NULL, *entry = NULL;

    for (size_t side = 0; side < N_SIDES; side++)
        FOR_EACH (row, json_object_get(reports[side], key)) {
            const char *name = text_at(row, "name");

            if (!json_object_get(by_name, name)) {
                put(by_name, name, new_entry(name));
                json_array_append(entries, json_object_get(by_name, name));
            }
            put(json_object_get(by_name, name), side_names[side], json_incref(row));
        }
    FOR_EACH (entry, entries)
        put_changes(comparison, entry);
    put(comparison, key, entries);
    json_decref(by_name);
}

/* ---- Notes ---- */

static MEMCTL_PRINTF(2, 3) void add_note(json_t *notes, const char *format, ...)
{
    MEMCTL_TEXT(note, TEXT_SIZE);
    va_list arguments;

    va_start(arguments, format);
    memctl_text_vadd(&note, format, arguments);
    va_end(arguments);
    add_once(notes, note.data);
}

static void describe_machine(struct memctl_text *text, const json_t *report)
{
    const json_t *run = json_object_get(report, "run"), *nodes = json_object_get(report, "nodes");
    const size_t n_nodes = json_array_size(nodes);
    const size_t n_sockets = json_array_size(json_object_get(json_array_get(nodes, 0), "sockets"));

    memctl_text_list(text, "%zu node%s", n_nodes, plural(n_nodes));
    if (n_sockets > 0)
        memctl_text_add(text, " of %zu socket%s", n_sockets, plural(n_sockets));
    if (*text_at(run, "cpu"))
        memctl_text_list(text, "%s", text_at(run, "cpu"));
    if (*text_at(run, "controller"))
        memctl_text_list(text, "%s", text_at(run, "controller"));
}

static void note_machines(json_t *notes, const json_t *const reports[N_SIDES])
{
    MEMCTL_TEXT(before, TEXT_SIZE / 4);
    MEMCTL_TEXT(after, TEXT_SIZE / 4);

    describe_machine(&before, reports[BEFORE]);
    describe_machine(&after, reports[AFTER]);
    if (strcmp(before.data, after.data) != 0)
        add_note(notes, "The machines differ. Before: %s. After: %s.", before.data, after.data);
}

static bool has_note(const json_t *report, const json_t *wanted)
{
    const json_t *note = NULL;

    FOR_EACH (note, json_object_get(report, "notes"))
        if (json_equal(note, wanted))
            return true;
    return false;
}

static void note_side(json_t *notes, const json_t *const reports[N_SIDES], size_t side)
{
    const char *label = side == BEFORE ? "Before" : "After";
    const json_t *job = json_object_get(reports[side], "job"), *node = NULL, *note = NULL;

    if (has_status(job, "partial"))
        add_note(notes, "%s: a part of the run is missing, so its totals are only lower bounds.",
                 label);
    FOR_EACH (node, json_object_get(reports[side], "nodes"))
        if (json_is_true(json_object_get(node, "crowded")))
            add_note(notes, "%s: other programs ran, so the bytes are not the command's alone.",
                     label);
    if (json_is_true(json_object_get(job, "estimated")))
        add_note(notes, "%s: the bytes are estimates.", label);
    FOR_EACH (note, json_object_get(reports[side], "notes"))
        add_note(notes, "%s: %s", has_note(reports[AFTER - side], note) ? "Both" : label,
                 json_string_value(note));
}

json_t *compare_reports(const json_t *before, const json_t *after)
{
    const json_t *const reports[N_SIDES] = {before, after};
    json_t *comparison = json_object(), *job = new_entry("job"), *notes = json_array();

    note_machines(notes, reports);
    for (size_t side = 0; side < N_SIDES; side++) {
        put(comparison, side_names[side], json_incref(json_object_get(reports[side], "run")));
        put(job, side_names[side], json_incref(json_object_get(reports[side], "job")));
        note_side(notes, reports, side);
    }
    put(comparison, "job", job);
    put_changes(comparison, job);
    put_entries(comparison, reports, "regions");
    put_entries(comparison, reports, "functions");
    put(comparison, "notes", notes);
    return comparison;
}

/* ---- What people see ---- */

static bool is_leading(const json_t *entry, const double least[N_SIDES])
{
    for (size_t side = 0; side < N_SIDES; side++)
        if (side_value(entry, side, SECONDS) &&
            json_number_value(side_value(entry, side, SECONDS)) >= least[side])
            return true;
    return false;
}

json_t *functions_to_show(const json_t *comparison)
{
    const json_t *functions = json_object_get(comparison, "functions");
    json_t *leading = json_array(), *entry = NULL;
    double least[N_SIDES] = {0, 0};

    FOR_EACH (entry, functions)
        for (size_t side = 0; side < N_SIDES; side++)
            least[side] +=
                json_number_value(side_value(entry, side, SECONDS)) * MIN_CPU_PERCENT / 100;
    FOR_EACH (entry, functions)
        if (is_leading(entry, least))
            json_array_append(leading, entry);
    /* The rows that only gather bytes have no time, and come last. */
    FOR_EACH (entry, functions)
        if (!side_value(entry, BEFORE, SECONDS) && !side_value(entry, AFTER, SECONDS))
            json_array_append(leading, entry);
    return leading;
}
