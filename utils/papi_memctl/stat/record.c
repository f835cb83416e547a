/* SPDX-License-Identifier: BSD-3-Clause */
#include "stat/record.h"

#include <math.h>
#include <string.h>

#include "common/files.h"
#include "stat/record_csv.h"
#include "stat/record_text.h"

static const char *const state_names[] = {
    [NOT_COUNTED] = "not counted",
    [UNDEFINED] = "undefined",
    [ESTIMATED] = "estimated",
    [COUNTED] = "counted",
};

char *command_line(char *const *command)
{
    size_t size = 1;

    for (size_t i = 0; command[i]; i++)
        size += strlen(command[i]) + 1;

    struct memctl_text line = memctl_text_over(allocate(size), size);

    for (size_t i = 0; command[i]; i++)
        memctl_text_add(&line, "%s%s", i > 0 ? " " : "", command[i]);
    return line.data;
}

void record_start(struct recorder *recorder)
{
    struct timespec now;
    struct tm utc;

    clock_gettime(CLOCK_REALTIME, &now);

    const size_t length =
        strftime(recorder->start, sizeof(recorder->start), "%FT%T", gmtime_r(&now.tv_sec, &utc));

    snprintf(recorder->start + length, sizeof(recorder->start) - length, ".%06ldZ",
             now.tv_nsec / 1000);
}

/* ---- Values ---- */

static json_t *real_value(double number)
{
    return isnan(number) ? json_null() : json_real(number);
}

static json_t *value_entry(struct memctl_location at, const char *name, const char *unit,
                           struct value value, bool is_count)
{
    json_t *number = is_count && has_number(value)
                         ? json_integer(value.count)
                         : real_value(has_number(value) ? value.number : NAN);
    json_t *entry =
        json_pack("{s:o, s:o, s:o, s:o, s:s, s:s, s:f}", "socket", index_value(at.socket),
                  "channel", index_value(at.channel), "name", text_value(name), "value", number,
                  "unit", unit, "status", state_names[value.state], "share", value.share);

    if (at.die != MEMCTL_ANY)
        put(entry, "die", json_integer(at.die));
    if (at.node != MEMCTL_ANY)
        put(entry, "node", json_integer(at.node));
    if (at.memory != MEMCTL_ANY)
        put_text(entry, "memory", memctl_memory_names[at.memory]);
    return entry;
}

static void add_row(json_t *values, const struct table *table, size_t location)
{
    const struct selection *selection = table->counting->selection;

    for (size_t i = 0; i < selection->n_quantities; i++) {
        const struct quantity *quantity = &selection->quantities[i];
        const struct cell *cell = table_cell(table, location, i);

        if (cell->value.state == ABSENT)
            continue;

        json_t *entry = value_entry(table->locations[location], quantity->name, quantity->unit,
                                    cell->value, !quantity->metric && table->n_runs == 0);

        if (table->n_runs > 0)
            put(entry, "stddev", real_value(table_deviation(table, cell)));
        json_array_append_new(values, entry);
    }
}

static json_t *values_of(const struct table *table)
{
    json_t *values = json_array();

    for (size_t i = 0; i < table->n_locations; i++)
        if (table_has_row(table, i))
            add_row(values, table, i);
    return values;
}

/* Without a machine, the names are as the user gave them. */
static json_t *missing_values(const struct options *options)
{
    static char *const bytes[] = {"READ_BYTES", "WRITE_BYTES"};
    const struct names *given = options->events.n > 0 ? &options->events : &options->metrics;
    json_t *values = json_array();

    for (size_t i = 0; i < (given->n > 0 ? given->n : MEMCTL_COUNT(bytes)); i++)
        json_array_append_new(values,
                              value_entry(MEMCTL_EVERYWHERE, given->n > 0 ? given->at[i] : bytes[i],
                                          given->n > 0 ? "" : "bytes",
                                          (struct value){.state = NOT_COUNTED}, true));
    return values;
}

/* ---- Records ---- */

static json_t *record_of(const struct recorder *recorder, const char *type, double time,
                         double seconds, json_t *values)
{
    json_t *record =
        json_pack("{s:s, s:f, s:f, s:o, s:o, s:s}", "type", type, "time", time, "seconds", seconds,
                  "values", values, "host", text_value(host_name()), "start", recorder->start);

    if (recorder->run > 0)
        put(record, "run", json_integer(recorder->run));
    return record;
}

static void put_ending(json_t *record, const struct recorder *recorder, const struct memctl *core,
                       const struct counting *counting, const struct ending *ending)
{
    char *const *words = recorder->options->arguments;
    json_t *command = json_array();

    for (size_t i = 0; words[i]; i++)
        json_array_append_new(command, text_value(words[i]));
    put_text(record, "controller", core ? memctl_info(core).title : NULL);
    put(record, "multiplexed", json_boolean(counting && counting->is_multiplexed));
    put(record, "unconfirmed",
        counting ? caveats_of(counting->selection, recorder->options->split) : json_object());
    put(record, "notes", machine_notes(core));
    put(record, "command", command);
    put(record, "exit_status", words[0] ? json_integer(ending->status) : json_null());
    put_text(record, "error", ending->error);
    if (ending->n_ranks > 0)
        put(record, "ranks", json_integer(ending->n_ranks));
    if (ending->n_expected > 0)
        put(record, "expected_ranks", json_integer(ending->n_expected));
}

/* JSON takes one line for each record, so that it can be read while it is written. */
static void print_record(struct recorder *recorder, json_t *record)
{
    if (recorder->options->format == FORMAT_CSV) {
        print_csv(recorder, record);
    } else {
        json_dumpf(record, recorder->output.file, JSON_COMPACT | JSON_REAL_PRECISION(12));
        fputc('\n', recorder->output.file);
    }
    json_decref(record);
}

void record_interval(struct recorder *recorder, double time, const struct table *table)
{
    if (recorder->options->format == FORMAT_TEXT)
        text_interval(recorder, time, table);
    else
        print_record(recorder, record_of(recorder, "interval", time, table->seconds.value.number,
                                         values_of(table)));
    fflush(recorder->output.file);
}

void record_totals(struct recorder *recorder, const struct table *table,
                   const struct ending *ending)
{
    const double seconds = table->seconds.value.number;

    if (recorder->options->format == FORMAT_TEXT) {
        if (recorder->run == 0)
            text_totals(recorder, table, ending);
        return;
    }

    json_t *record = record_of(recorder, table->n_runs > 0 ? "summary" : "total", seconds, seconds,
                               values_of(table));

    put_ending(record, recorder, table->counting->selection->core, table->counting, ending);
    if (table->n_runs > 0) {
        put(record, "runs", json_integer((json_int_t)table->n_runs));
        put(record, "seconds_stddev", real_value(table_deviation(table, &table->seconds)));
    }
    print_record(recorder, record);
}

void record_failure(struct recorder *recorder, const struct memctl *core, double seconds,
                    const struct ending *ending)
{
    if (recorder->options->format == FORMAT_TEXT) {
        text_failure(recorder, ending);
        return;
    }

    json_t *record =
        record_of(recorder, "total", seconds, seconds, missing_values(recorder->options));

    put_ending(record, recorder, core, NULL, ending);
    print_record(recorder, record);
}

json_t *caveats_of(const struct selection *selection, enum split split)
{
    const char *of_nodes = memctl_info(selection->core).node_caveat;
    json_t *caveats = json_object();

    for (size_t i = 0; i < selection->n_quantities; i++)
        if (selection->quantities[i].caveat)
            put_text(caveats, selection->quantities[i].name, selection->quantities[i].caveat);
    if (split == SPLIT_NODES && of_nodes)
        put_text(caveats, "--per-node", of_nodes);
    return caveats;
}
