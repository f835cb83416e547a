/* SPDX-License-Identifier: BSD-3-Clause */
/* stat's records for people: a table for intervals and for locations, and a list for the totals. */
#include <math.h>
#include <string.h>

#include "common/columns.h"
#include "common/files.h"
#include "stat/sinks.h"

enum {
    CELL_SIZE = 64,
    MIN_COLUMN = 11,
    MIN_MULTIPLEXED_COLUMN = MIN_COLUMN + 6,
    ROWS_PER_HEADING = 24,
    SECONDS_COLUMNS = 9,
    LOCATION_COLUMNS = 19,
};

static bool is_in(const struct quantity *quantity, const char *unit)
{
    return strcmp(quantity->unit, unit) == 0;
}

void add_brief_value(struct memctl_text *text, const struct row *row)
{
    const struct quantity *quantity = row->quantity;

    if (row->state == ABSENT)
        memctl_text_add(text, "-");
    else if (row->state < ESTIMATED)
        memctl_text_add(text, row->state == UNDEFINED ? "undefined" : "not counted");
    else if (is_in(quantity, "bytes") || is_in(quantity, "B/s"))
        add_scaled(text, row->number, quantity->metric ? "B/s" : "B");
    else if (quantity->metric && (is_in(quantity, "%") || is_in(quantity, "ns")))
        memctl_text_add(text, "%.2f %s", row->number, quantity->unit);
    else if (quantity->metric)
        memctl_text_add(text, "%.2f", row->number);
    else
        memctl_text_add(text, "%lld", row->count);
}

/* ---- Tables ---- */

/* By default, intervals show the rates and leave the bytes to the totals. */
static struct column *columns_of(const struct recorder *recorder, bool is_interval)
{
    const struct grid *grid = &recorder->grid;
    const bool is_default = recorder->options->events.n == 0 && recorder->options->metrics.n == 0;
    struct column *columns = allocate((2 + grid->n_quantities) * sizeof(*columns));

    columns[0] = (struct column){"seconds", .width = SECONDS_COLUMNS, .decimals = 3,
                                 .is_hidden = !is_interval};
    columns[1] = (struct column){"", .width = LOCATION_COLUMNS, .is_left = true,
                                 .is_hidden = grid->n_rows == grid->n_quantities};
    for (size_t i = 0; i < grid->n_quantities; i++) {
        const struct quantity *quantity = grid->rows[i].quantity;

        columns[2 + i] = (struct column){
            quantity->name,
            .width = grid->counting->rotation > 0 ? MIN_MULTIPLEXED_COLUMN : MIN_COLUMN,
            .is_hidden = is_interval && is_default && !quantity->metric};
    }
    FOR_EACH_LOCATION (first, grid) {
        MEMCTL_TEXT(label, CELL_SIZE);

        location_describe(first->at, &label);
        if ((int)label.length > columns[1].width)
            columns[1].width = (int)label.length;
    }
    columns_fit(columns, 2 + grid->n_quantities, NULL);
    return columns;
}

static void print_location(struct columns *columns, double time, const struct row *first)
{
    MEMCTL_TEXT(label, CELL_SIZE);

    location_describe(first->at, &label);
    columns_number(columns, time);
    columns_text(columns, label.data);
    for (const struct row *row = first; columns->next < columns->n; row++) {
        MEMCTL_TEXT(cell, CELL_SIZE);

        add_brief_value(&cell, row);
        if (row->state == ESTIMATED)
            memctl_text_add(&cell, " (%.0f%%)", 100 * row->coverage);
        columns_text(columns, cell.data);
    }
    columns_end_row(columns, NULL);
}

static void print_table(const struct recorder *recorder, bool is_interval)
{
    static size_t lines_since_heading;
    const struct grid *grid = &recorder->grid;
    struct column *at = columns_of(recorder, is_interval);
    struct columns columns = {recorder->output.file, NULL, at, .n = 2 + grid->n_quantities};

    if (!is_interval || lines_since_heading == 0 || lines_since_heading >= ROWS_PER_HEADING) {
        columns.n_pending = !is_interval;
        columns_heading(&columns);
        lines_since_heading = 0;
    }
    FOR_EACH_LOCATION (first, grid)
        if (grid_shows(grid, first)) {
            columns.n_pending = !is_interval;
            print_location(&columns, recorder->seconds, first);
            lines_since_heading++;
        }
    free(at);
}

static void print_interval(struct recorder *recorder)
{
    if (recorder->options->interval_ms && recorder->is_counting)
        print_table(recorder, true);
    fflush(recorder->output.file);
}

/* ---- Totals ---- */

/* As in perf, the spread is the standard error of the mean. */
static void add_spread(struct memctl_text *text, const struct grid *grid, const struct row *row)
{
    const double error = grid_deviation(grid, row) / sqrt((double)grid->n_runs);

    if (!isnan(error))
        memctl_text_add(text, "  ( +- %.2f%% )", error > 0 ? 100 * error / row->number : 0);
}

static void print_total(FILE *file, const struct grid *grid, const struct row *row, int name_width)
{
    const struct quantity *quantity = row->quantity;
    const char *unit = quantity->unit;
    MEMCTL_TEXT(number, CELL_SIZE);
    MEMCTL_TEXT(remark, TEXT_SIZE);

    add_brief_value(&number, row);
    if (has_number(*row) && is_in(quantity, "bytes")) {
        memctl_text_add(&remark, "  # %s", number.data);
        number = memctl_text_over(number.data, number.size);
        memctl_text_add(&number, "%lld", row->count);
    } else if (has_number(*row) && strchr(number.data, ' ')) {
        char *space = strchr(number.data, ' ');

        *space = '\0';
        unit = space + 1;
    }
    add_spread(&remark, grid, row);
    if (row->state == ESTIMATED)
        memctl_text_add(&remark, "  (%.1f%% of the time)", 100 * row->coverage);
    fprintf(file, "%19s %-14s %-*s%s\n", number.data, unit, remark.length ? name_width : 0,
            quantity->name, remark.data);
}

static void print_title(const struct recorder *recorder)
{
    const struct grid *grid = &recorder->grid;
    const struct memctl *core = recorder->core;
    const size_t n_ranks = json_array_size(recorder->ranks);
    FILE *file = recorder->output.file;
    json_t *words = recorder_command(recorder);
    char *line = join_strings(words, " ");
    char *command = clean_text(line, true);
    char *host = clean_text(host_name(), true);
    MEMCTL_TEXT(boxes, 256);

    machine_describe_boxes(core, &boxes);
    fprintf(file, "\n Memory controllers of this %s (%s)", memctl_info(core).title, boxes.data);
    if (recorder->options->arguments[0])
        fprintf(file, ",\n for all processes, while '%s' ran", command);
    if (n_ranks > 0)
        fprintf(file, " in %zu rank%s on %s", n_ranks, plural(n_ranks), host);
    if (grid->n_runs > 0)
        fprintf(file, " (mean of %zu run%s)", grid->n_runs, plural(grid->n_runs));
    fputs(":\n\n", file);
    free(host);
    free(command);
    free(line);
    json_decref(words);
}

static void print_note(const struct recorder *recorder, const char *label, const char *text)
{
    MEMCTL_TEXT(note, TEXT_SIZE);

    memctl_text_add(&note, "%s: %s", label, text);
    if (note.data[note.length - 1] != '.')
        memctl_text_add(&note, ".");
    print_wrapped_to(recorder->output.file, width_of(recorder->output.fd), 0, 1, note.data);
}

/* Quantities that are unconfirmed for one reason share a note. */
static void print_caveats(const struct recorder *recorder)
{
    json_t *caveats = recorder_caveats(recorder);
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

static void print_notes(const struct recorder *recorder)
{
    const double others = recorder_others_share(recorder);
    json_t *notes = recorder_notes(recorder);
    const json_t *note = NULL;
    MEMCTL_TEXT(company, 128);

    memctl_text_add(&company,
                    "other processes used %.0f%% of the node's busy CPU time, so these bytes are "
                    "not the command's alone",
                    others);
    if (others > MAX_OTHERS_PERCENT)
        print_note(recorder, "Not alone", company.data);
    if (recorder->counting.is_multiplexed && !recorder->error)
        print_note(recorder, "Multiplexed",
                   "the events did not fit at once, so each is scaled up from the share of the "
                   "time in which it counted; 'papi_memctl plan' shows the passes");
    FOR_EACH (note, notes)
        print_note(recorder, "Note", json_string_value(note));
    print_caveats(recorder);
    if (recorder->error)
        print_note(recorder, "Not counted", recorder->error);
    json_decref(notes);
}

static void print_counted(const struct recorder *recorder)
{
    const struct grid *grid = &recorder->grid;
    const struct row *whole = grid->rows + grid->n_rows - grid->n_quantities;
    FILE *file = recorder->output.file;
    int name_width = 0;
    MEMCTL_TEXT(spread, CELL_SIZE);

    print_title(recorder);
    if (whole > grid->rows) {
        print_table(recorder, false);
        fputc('\n', file);
    }
    for (size_t i = 0; i < grid->n_quantities; i++)
        if ((int)strlen(whole[i].quantity->name) > name_width)
            name_width = (int)strlen(whole[i].quantity->name);
    for (size_t i = 0; i < grid->n_quantities; i++)
        print_total(file, grid, &whole[i], name_width);
    add_spread(&spread, grid, &grid->seconds);
    fprintf(file, "\n%19.6f seconds elapsed%s\n\n", grid->seconds.number, spread.data);
    print_notes(recorder);
}

/* Of several runs, only the means are shown. */
static void print_totals(struct recorder *recorder)
{
    MEMCTL_TEXT(label, TEXT_SIZE);

    memctl_text_add(&label, "Not counted on %s", host_name());
    if (!recorder->is_counting)
        print_note(recorder, label.data, recorder->error);
    else if (recorder->run == 0)
        print_counted(recorder);
    fflush(recorder->output.file);
}

/* The job's name keeps its other ranks from emptying the file. */
static void begin(struct recorder *recorder)
{
    begin_stat_output(recorder);
    if (recorder->output.path && this_launch()->job[0] && recorder->run <= 1)
        fprintf(recorder->output.file, " Job: %s\n", this_launch()->job);
    fflush(recorder->output.file);
}

const struct sink text_sink = {open_stat_output, begin, print_interval, .totals = print_totals};
