/* SPDX-License-Identifier: BSD-3-Clause */
#include "common/columns.h"
#include "diff/comparison.h"

/* ---- Text ---- */

static const struct column formats[N_MEASURES] = {
    {.key = "value", .decimals = 3, .if_partial = ">="},
    {.key = "value", .unit = "B", .if_partial = ">="},
    {.key = "value", .unit = "B/s"},
};

static void add_cell(struct memctl_text *text, const struct column *format, json_t *value,
                     bool is_partial)
{
    json_t *row = json_pack("{s:O?,s:s}", "value", value, "status", is_partial ? "partial" : "");
    char *cell = column_cell(format, row);

    memctl_text_add(text, "%s", cell);
    free(cell);
    json_decref(row);
}

static void put_cells(json_t *row, const json_t *comparison, const json_t *entry, size_t measure)
{
    const struct measure *keys = &measures[measure];
    const bool may_be_more = is_lower_bound(comparison, entry, AFTER, measure);
    const struct column percent = {
        .key = "value", .suffix = "%", .has_sign = true, .if_partial = may_be_more ? ">=" : "<="};
    MEMCTL_TEXT(values, 128);
    MEMCTL_TEXT(change, 128);

    for (size_t side = 0; side < N_SIDES; side++) {
        memctl_text_add(&values, "%s", side == AFTER ? " -> " : "");
        add_cell(&values, &formats[measure], side_value(entry, side, measure),
                 is_lower_bound(comparison, entry, side, measure));
    }
    add_cell(&change, &percent, json_object_get(entry, keys->change),
             may_be_more || is_lower_bound(comparison, entry, BEFORE, measure));
    put_text(row, keys->key, values.data);
    put_text(row, keys->change, change.data);
}

/* Names come last, since those of C++ are long. */
static void print_table(const json_t *comparison, const json_t *entries, const char *seconds,
                        const char *kind)
{
    struct column at[] = {
        {.key = measures[SECONDS].key, .heading = seconds},
        {.key = measures[SECONDS].change, .heading = "change"},
        {.key = measures[BYTES].key, .heading = "bytes"},
        {.key = measures[BYTES].change, .heading = "change"},
        {.key = measures[BANDWIDTH].key, .heading = "bandwidth"},
        {.key = measures[BANDWIDTH].change, .heading = "change"},
        {.key = "name", .heading = kind, .is_left = true},
    };
    struct columns columns = {.file = stdout, .at = at, .n = MEMCTL_COUNT(at)};
    const json_t *entry = NULL;
    json_t *rows = json_array(), *row = NULL;

    FOR_EACH (entry, entries) {
        row = json_pack("{s:s}", "name", text_at(entry, "name"));
        for (size_t measure = 0; measure < N_MEASURES; measure++)
            put_cells(row, comparison, entry, measure);
        json_array_append_new(rows, row);
    }
    if (json_array_size(rows) > 0) {
        putchar('\n');
        columns_fit(at, columns.n, rows);
        columns_heading(&columns);
    }
    FOR_EACH (row, rows)
        columns_row(&columns, row, NULL, NULL);
    json_decref(rows);
}

static void print_run(const json_t *comparison, size_t side)
{
    const json_t *run = json_object_get(comparison, side_names[side]);
    char *command = join_strings(json_object_get(run, "command"), " ");
    MEMCTL_TEXT(line, TEXT_SIZE);

    memctl_text_add(&line, "%-7s %s  %s", side_names[side], text_at(run, "path"), command);

    char *clean = clean_text(line.data, true);

    puts(clean);
    free(clean);
    free(command);
}

void print_comparison(const json_t *comparison)
{
    json_t *job = json_pack("[O]", json_object_get(comparison, "job"));
    json_t *functions = functions_to_show(comparison);
    const json_t *notes = json_object_get(comparison, "notes");

    print_run(comparison, BEFORE);
    print_run(comparison, AFTER);
    print_table(comparison, job, "seconds", "");
    print_table(comparison, json_object_get(comparison, "regions"), "seconds", "region");
    print_table(comparison, functions, "CPU seconds", "function");
    if (json_array_size(notes) > 0)
        putchar('\n');
    print_sentences(notes);
    json_decref(functions);
    json_decref(job);
}

/* ---- CSV ---- */

static const struct column csv_columns[] = {
    {.key = "type"},
    {.key = "name"},
    {.key = "status_before"},
    {.key = "status_after"},
    {.key = "seconds_before"},
    {.key = "seconds_after"},
    {.key = "seconds_change"},
    {.key = "seconds_bound"},
    {.key = "total_bytes_before"},
    {.key = "total_bytes_after"},
    {.key = "total_bytes_change"},
    {.key = "total_bytes_bound"},
    {.key = "total_bandwidth_before"},
    {.key = "total_bandwidth_after"},
    {.key = "total_bandwidth_change"},
};

static void print_csv_row(struct columns *columns, const char *type, const json_t *entry)
{
    columns_text(columns, type);
    columns_value(columns, json_object_get(entry, "name"));
    for (size_t side = 0; side < N_SIDES; side++)
        columns_value(columns, json_object_get(json_object_get(entry, side_names[side]), "status"));
    for (size_t measure = 0; measure < N_MEASURES; measure++) {
        for (size_t side = 0; side < N_SIDES; side++)
            columns_value(columns, side_value(entry, side, measure));
        columns_value(columns, json_object_get(entry, measures[measure].change));
        if (measures[measure].bound)
            columns_value(columns, json_object_get(entry, measures[measure].bound));
    }
    columns_end_row(columns, NULL);
}

void print_comparison_csv(const json_t *comparison)
{
    struct columns columns = {
        .file = stdout, .separator = ",", .at = csv_columns, .n = MEMCTL_COUNT(csv_columns)};
    const json_t *entry = NULL, *note = NULL;

    columns_heading(&columns);
    print_csv_row(&columns, "job", json_object_get(comparison, "job"));
    FOR_EACH (entry, json_object_get(comparison, "regions"))
        print_csv_row(&columns, "region", entry);
    FOR_EACH (entry, json_object_get(comparison, "functions"))
        print_csv_row(&columns, "function", entry);
    FOR_EACH (note, json_object_get(comparison, "notes"))
        complain("%s", json_string_value(note));
}
