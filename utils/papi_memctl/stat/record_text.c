/* SPDX-License-Identifier: BSD-3-Clause */
#include "stat/record_text.h"

#include <math.h>
#include <string.h>

#include "common/files.h"

enum {
    CELL_SIZE = 64,
    LEAST_COLUMN = 11,
    LEAST_MULTIPLEXED_COLUMN = LEAST_COLUMN + 6,
    ROWS_PER_HEADING = 24,
    LOCATION_COLUMNS = 19,
};

static bool is_in(const struct quantity *quantity, const char *unit)
{
    return strcmp(quantity->unit, unit) == 0;
}

void add_brief_value(struct memctl_text *text, const struct quantity *quantity, struct value value)
{
    if (value.state == ABSENT)
        memctl_text_add(text, "-");
    else if (value.state < ESTIMATED)
        memctl_text_add(text, value.state == UNDEFINED ? "undefined" : "not counted");
    else if (is_in(quantity, "bytes") || is_in(quantity, "B/s"))
        add_scaled(text, value.number, quantity->metric ? "B/s" : "B");
    else if (quantity->metric && (is_in(quantity, "%") || is_in(quantity, "ns")))
        memctl_text_add(text, "%.2f %s", value.number, quantity->unit);
    else if (quantity->metric)
        memctl_text_add(text, "%.2f", value.number);
    else
        memctl_text_add(text, "%lld", value.count);
}

/* ---- Tables ---- */

static int column_width(const struct table *table, const struct quantity *quantity)
{
    const int least = table->counting->rotation > 0 ? LEAST_MULTIPLEXED_COLUMN : LEAST_COLUMN;
    const int length = (int)strlen(quantity->name);

    return length > least ? length : least;
}

/* The last location is the whole machine, and the longest name is among the others. */
static void print_label(FILE *file, const struct table *table, const char *label)
{
    int width = LOCATION_COLUMNS;

    for (size_t i = 0; i + 1 < table->n_locations; i++) {
        MEMCTL_TEXT(other, CELL_SIZE);

        location_describe(table->locations[i], &other);
        if ((int)other.length > width)
            width = (int)other.length;
    }
    if (table->n_locations > 1)
        fprintf(file, " %-*s", width, label);
}

static void print_heading(FILE *file, const struct table *table, size_t first)
{
    const struct selection *selection = table->counting->selection;

    print_label(file, table, "");
    for (size_t i = first; i < selection->n_quantities; i++)
        fprintf(file, "  %*s", column_width(table, &selection->quantities[i]),
                selection->quantities[i].name);
    fputc('\n', file);
}

static void print_row(FILE *file, const struct table *table, size_t first, size_t location)
{
    const struct selection *selection = table->counting->selection;
    MEMCTL_TEXT(label, CELL_SIZE);

    location_describe(table->locations[location], &label);
    print_label(file, table, label.data);
    for (size_t i = first; i < selection->n_quantities; i++) {
        const struct quantity *quantity = &selection->quantities[i];
        const struct value value = table_cell(table, location, i)->value;
        MEMCTL_TEXT(cell, CELL_SIZE);

        add_brief_value(&cell, quantity, value);
        if (value.state == ESTIMATED)
            memctl_text_add(&cell, " (%.0f%%)", 100 * value.share);
        fprintf(file, "  %*s", column_width(table, quantity), cell.data);
    }
    fputc('\n', file);
}

void text_interval(struct recorder *recorder, double time, const struct table *table)
{
    FILE *file = recorder->output.file;

    if (recorder->rows_printed == 0 || recorder->rows_printed >= ROWS_PER_HEADING) {
        fprintf(file, "%9s ", "seconds");
        print_heading(file, table, recorder->first_in_rows);
        recorder->rows_printed = 0;
    }
    for (size_t i = 0; i < table->n_locations; i++) {
        if (!table_has_row(table, i))
            continue;
        fprintf(file, "%9.3f ", time);
        print_row(file, table, recorder->first_in_rows, i);
        recorder->rows_printed++;
    }
}

/* ---- Totals ---- */

/* As in perf, the spread is the standard error of the mean. */
static void add_spread(struct memctl_text *text, const struct table *table, const struct cell *cell)
{
    const double error = table_deviation(table, cell) / sqrt((double)table->n_runs);

    if (!isnan(error))
        memctl_text_add(text, "  ( +- %.2f%% )", error > 0 ? 100 * error / cell->value.number : 0);
}

static void print_total(FILE *file, const struct table *table, size_t column, int name_width)
{
    const struct quantity *quantity = &table->counting->selection->quantities[column];
    const struct cell *cell = table_cell(table, table->n_locations - 1, column);
    const char *unit = quantity->unit;
    MEMCTL_TEXT(number, CELL_SIZE);
    MEMCTL_TEXT(remark, TEXT_SIZE);

    add_brief_value(&number, quantity, cell->value);
    if (has_number(cell->value) && is_in(quantity, "bytes")) {
        memctl_text_add(&remark, "  # %s", number.data);
        number = memctl_text_over(number.data, number.size);
        memctl_text_add(&number, "%lld", cell->value.count);
    } else if (has_number(cell->value) && strchr(number.data, ' ')) {
        char *space = strchr(number.data, ' ');

        *space = '\0';
        unit = space + 1;
    }
    add_spread(&remark, table, cell);
    if (cell->value.state == ESTIMATED)
        memctl_text_add(&remark, "  (%.1f%% of the time)", 100 * cell->value.share);
    fprintf(file, "%19s %-14s %-*s%s\n", number.data, unit, remark.length ? name_width : 0,
            quantity->name, remark.data);
}

static void print_title(const struct recorder *recorder, const struct table *table, int n_ranks)
{
    const struct memctl *core = table->counting->selection->core;
    FILE *file = recorder->output.file;
    char *line = command_line(recorder->options->arguments);
    char *command = clean_text(line, true);
    char *host = clean_text(host_name(), true);
    MEMCTL_TEXT(boxes, 256);

    machine_describe_boxes(core, &boxes);
    fprintf(file, "\n Memory controllers of this %s (%s)", memctl_info(core).title, boxes.data);
    if (recorder->options->arguments[0])
        fprintf(file, ",\n for all processes, while '%s' ran", command);
    if (n_ranks > 0)
        fprintf(file, " in %d rank%s on %s", n_ranks, plural((size_t)n_ranks), host);
    if (table->n_runs > 0)
        fprintf(file, " (mean of %zu run%s)", table->n_runs, plural(table->n_runs));
    fputs(":\n\n", file);
    free(host);
    free(command);
    free(line);
}

static void print_note(const struct recorder *recorder, const char *label, const char *text)
{
    MEMCTL_TEXT(note, TEXT_SIZE);

    memctl_text_add(&note, "%s: %s", label, text);
    if (note.data[note.length - 1] != '.')
        memctl_text_add(&note, ".");

    char *clean = clean_text(note.data, true);

    print_wrapped_to(recorder->output.file, width_of(recorder->output.fd), 0, 1, clean);
    free(clean);
}

/* Quantities that are unconfirmed for one reason share a note. */
static void print_caveats(const struct recorder *recorder, const struct selection *selection)
{
    json_t *caveats = caveats_of(selection, recorder->options->split);
    json_t *names_by_caveat = json_object();
    const char *key = NULL;
    const json_t *value = NULL;

    json_object_foreach (caveats, key, value) {
        if (!json_object_get(names_by_caveat, json_string_value(value)))
            put(names_by_caveat, json_string_value(value), json_array());
        add_once(json_object_get(names_by_caveat, json_string_value(value)), key);
    }
    json_object_foreach (names_by_caveat, key, value) {
        MEMCTL_TEXT(label, TEXT_SIZE / 2);

        memctl_text_add(&label, "Unconfirmed in ");
        add_joined(&label, value, ", ");
        print_note(recorder, label.data, key);
    }
    json_decref(names_by_caveat);
    json_decref(caveats);
}

static void print_notes(const struct recorder *recorder, const struct counting *counting,
                        const char *error)
{
    json_t *notes = machine_notes(counting->selection->core);
    const json_t *note = NULL;

    if (counting->is_multiplexed && !error)
        print_note(recorder, "Multiplexed",
                   "the events did not fit at once, so each is scaled up from the share of the "
                   "time in which it counted; 'papi_memctl plan' shows the passes");
    FOR_EACH (note, notes)
        print_note(recorder, "Note", json_string_value(note));
    print_caveats(recorder, counting->selection);
    if (error)
        print_note(recorder, "Not counted", error);
    json_decref(notes);
}

void text_totals(const struct recorder *recorder, const struct table *table,
                 const struct ending *ending)
{
    const struct selection *selection = table->counting->selection;
    FILE *file = recorder->output.file;
    int name_width = 0;
    MEMCTL_TEXT(spread, CELL_SIZE);

    print_title(recorder, table, ending->n_ranks);
    if (table->n_locations > 1) {
        print_heading(file, table, 0);
        for (size_t i = 0; i < table->n_locations; i++)
            if (table_has_row(table, i))
                print_row(file, table, 0, i);
        fputc('\n', file);
    }
    for (size_t i = 0; i < selection->n_quantities; i++)
        if ((int)strlen(selection->quantities[i].name) > name_width)
            name_width = (int)strlen(selection->quantities[i].name);
    for (size_t i = 0; i < selection->n_quantities; i++)
        print_total(file, table, i, name_width);
    add_spread(&spread, table, &table->seconds);
    fprintf(file, "\n%19.6f seconds elapsed%s\n\n", table->seconds.value.number, spread.data);
    print_notes(recorder, table->counting, ending->error);
}

void text_failure(const struct recorder *recorder, const struct ending *ending)
{
    MEMCTL_TEXT(label, TEXT_SIZE);

    memctl_text_add(&label, "Not counted on %s", host_name());
    print_note(recorder, label.data, ending->error);
}
