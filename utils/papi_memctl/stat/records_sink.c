/* SPDX-License-Identifier: BSD-3-Clause */
/* stat's records for programs: a line of JSON for each, or a row of CSV for each of its values. */
#include "common/columns.h"
#include "common/files.h"
#include "stat/sinks.h"

static const char *const state_names[] = {
    [NOT_COUNTED] = "not counted",
    [UNDEFINED] = "undefined",
    [ESTIMATED] = "estimated",
    [COUNTED] = "counted",
};

/* Programs rely on the order, so a new column goes at the end. */
/* clang-format off */
static const struct column csv_columns[] = {
    {.key = "type"}, {.key = "time"}, {.key = "seconds"}, {.key = "socket"}, {.key = "channel"},
    {.key = "name"}, {.key = "value"}, {.key = "unit"}, {.key = "status"}, {.key = "share"},
    {.key = "command"}, {.key = "error", .is_quoted = true}, {.key = "host"}, {.key = "start"},
    {.key = "die"}, {.key = "node"}, {.key = "memory"}, {.key = "run"}, {.key = "stddev"},
    {.key = "notes"}, {.key = "other_cpu_share"}, {.key = "job"},
};
/* clang-format on */

const char *csv_separator = ",";
static bool has_heading;

/* ---- Values ---- */

static json_t *entry_of(const struct row *row, const char *name, const char *unit, bool is_count)
{
    json_t *number = !has_number(*row) ? json_null()
                     : is_count        ? json_integer(row->count)
                                       : real_value(row->number);
    json_t *entry =
        json_pack("{s:o, s:o, s:o, s:o, s:s, s:s, s:f}", "socket", index_value(row->at.socket),
                  "channel", index_value(row->at.channel), "name", text_value(name), "value",
                  number, "unit", unit, "status", state_names[row->state], "share", row->coverage);

    if (row->at.die != MEMCTL_ANY)
        put(entry, "die", json_integer(row->at.die));
    if (row->at.node != MEMCTL_ANY)
        put(entry, "node", json_integer(row->at.node));
    if (row->at.memory != MEMCTL_ANY)
        put_text(entry, "memory", memctl_memory_names[row->at.memory]);
    return entry;
}

static json_t *values_of(const struct grid *grid)
{
    json_t *values = json_array();

    FOR_EACH_LOCATION (first, grid)
        for (size_t i = 0, n = grid_shows(grid, first) ? grid->n_quantities : 0; i < n; i++) {
            const struct quantity *quantity = first[i].quantity;

            if (first[i].state == ABSENT)
                continue;

            json_t *entry = entry_of(&first[i], quantity->name, quantity->unit,
                                     !quantity->metric && grid->n_runs == 0);

            if (grid->n_runs > 0)
                put_number(entry, "stddev", grid_deviation(grid, &first[i]));
            json_array_append_new(values, entry);
        }
    return values;
}

/* Without a machine, the names are as the user gave them. */
static json_t *missing_values(const struct options *options)
{
    static char *const bytes[] = {"READ_BYTES", "WRITE_BYTES"};
    const struct names *names = options->events.n > 0 ? &options->events : &options->metrics;
    const struct row row = {.at = MEMCTL_EVERYWHERE, .state = NOT_COUNTED};
    json_t *values = json_array();

    for (size_t i = 0; i < (names->n > 0 ? names->n : MEMCTL_COUNT(bytes)); i++)
        json_array_append_new(values, entry_of(&row, names->n > 0 ? names->at[i] : bytes[i],
                                               names->n > 0 ? "" : "bytes", true));
    return values;
}

/* ---- Records ---- */

static void put_known(json_t *record, const char *key, long long number)
{
    if (number > 0)
        put(record, key, json_integer(number));
}

static json_t *record_of(const struct recorder *recorder, const char *type, double time,
                         double seconds)
{
    json_t *record = json_pack(
        "{s:s, s:f, s:f, s:o, s:o, s:s}", "type", type, "time", time, "seconds", seconds, "values",
        recorder->is_counting ? values_of(&recorder->grid) : missing_values(recorder->options),
        "host", text_value(host_name()), "start", recorder->start);

    put_known(record, "run", recorder->run);
    return record;
}

/* JSON takes one line for each record, so that it can be read while it is written. */
static void print_record(struct recorder *recorder, json_t *record)
{
    struct columns csv = {recorder->output.file, csv_separator, csv_columns,
                          .n = MEMCTL_COUNT(csv_columns)};
    const json_t *value = NULL;

    if (this_launch()->job[0])
        put_text(record, "job", this_launch()->job);
    if (recorder->options->format == FORMAT_JSON) {
        print_json_line(csv.file, json_incref(record));
    } else {
        if (!has_heading && !recorder->output.is_continued)
            columns_heading(&csv);
        has_heading = true;
        FOR_EACH (value, json_object_get(record, "values"))
            columns_row(&csv, value, record, NULL);
    }
    fflush(csv.file);
    json_decref(record);
}

static void print_interval(struct recorder *recorder)
{
    if (recorder->options->interval_ms && recorder->is_counting)
        print_record(recorder, record_of(recorder, "interval", recorder->seconds,
                                         recorder->grid.seconds.number));
}

static void put_ranks(json_t *record, const struct recorder *recorder)
{
    const struct launch *launch = this_launch();

    if (recorder->ranks) {
        put_known(record, "ranks", (long long)json_array_size(recorder->ranks));
        put_known(record, "expected_ranks", launch->node_ranks);
    }
    if (launcher_leaves_node(recorder->options->arguments))
        put(record, "lacks_nodes", json_true());
    if (!launch->launcher)
        return;
    put(record, "local_ranks",
        recorder->ranks ? json_incref(recorder->ranks) : json_pack("[i]", launch->local_rank));
    put_known(record, "job_ranks", recorder->ranks ? launch->job_ranks : 0);
    put_known(record, "job_nodes", launch->job_nodes);
}

static void print_totals(struct recorder *recorder)
{
    const struct grid *grid = &recorder->grid;
    const double seconds = recorder->is_counting ? grid->seconds.number : recorder->seconds;
    json_t *record = record_of(recorder, grid->n_runs > 0 ? "summary" : "total", seconds, seconds);

    put_text(record, "boot", boot_id());
    put_text(record, "controller", recorder->core ? memctl_info(recorder->core).title : NULL);
    put(record, "multiplexed",
        json_boolean(recorder->is_counting && recorder->counting.is_multiplexed));
    put(record, "unconfirmed", recorder_caveats(recorder));
    put(record, "notes", recorder_notes(recorder));
    put(record, "command", recorder_command(recorder));
    put(record, "exit_status",
        recorder->options->arguments[0] ? json_integer(recorder->status) : json_null());
    put_text(record, "error", recorder->error);
    put_number(record, "other_cpu_share", recorder_others_share(recorder));
    put_ranks(record, recorder);
    if (grid->n_runs > 0) {
        put_known(record, "runs", (long long)grid->n_runs);
        put_number(record, "seconds_stddev", grid_deviation(grid, &grid->seconds));
    }
    print_record(recorder, record);
}

const struct sink records_sink = {open_stat_output, begin_stat_output, print_interval,
                                  .totals = print_totals};
