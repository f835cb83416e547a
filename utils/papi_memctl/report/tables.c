/* SPDX-License-Identifier: BSD-3-Clause */
/* The tables of a report, as text and as CSV. */
#include <math.h>
#include <string.h>

#include "report/print.h"

enum {
    MAX_FUNCTIONS = 15,
    MIN_FUNCTION_PERCENT = 1, /* of the CPU time */
    LONGEST_FUNCTION = 44,
    LONGEST_ERROR = 48,
};

/* clang-format off */
#define NAME(title) {"name", title, .is_left = true}
#define COUNT(key) {key, .is_optional = true}
#define DECIMAL(key, title, n) {key, title, .is_optional = true, .decimals = (n)}
#define PERCENT(key, title) {key, title, .is_optional = true, .suffix = "%"}
#define BYTES(key, title) {key, title, .is_optional = true, .unit = "B", .if_partial = ">="}
#define ALL_BYTES BYTES("read_bytes", "read"), BYTES("write_bytes", "written"), BYTES("total_bytes", "total")
#define BANDWIDTH {"total_bandwidth", "bandwidth", .is_optional = true, .unit = "B/s"}

static const struct column node_columns[] = {
    NAME("node"), DECIMAL("seconds", NULL, 3), ALL_BYTES, BANDWIDTH,
    PERCENT("peak_share", "of peak"), PERCENT("near_peak_share", "near peak"),
    PERCENT("socket_imbalance", "socket imbalance"),
};

static const struct column region_columns[] = {
    NAME("region"), COUNT("threads"), COUNT("calls"), DECIMAL("seconds", NULL, 3), ALL_BYTES, BANDWIDTH,
    PERCENT("peak_share", "of peak"), DECIMAL("gflops_per_second", "GFLOP/s", 3),
    {"flops_per_byte", "FLOP/B", .is_optional = true, .decimals = 3, .if_partial = "<="},
};

static const struct column function_columns[] = {
    NAME("function"), DECIMAL("cpu_seconds", "CPU seconds", 2), BANDWIDTH,
    PERCENT("near_peak_share", "near peak"), ALL_BYTES,
};

/* Programs rely on the order, so a new column goes at the end. */
#define TEXT(name) {.key = (name), .is_quoted = true}
#define PLAIN(name) {.key = (name)}

static const struct column csv_columns[] = {
    PLAIN("type"), TEXT("name"), PLAIN("socket"), TEXT("status"), PLAIN("seconds"),
    PLAIN("read_bytes"), PLAIN("write_bytes"), PLAIN("total_bytes"),
    PLAIN("read_bandwidth"), PLAIN("write_bandwidth"), PLAIN("total_bandwidth"),
    PLAIN("peak_share"), PLAIN("node_imbalance"), PLAIN("socket_imbalance"),
    PLAIN("nodes"), PLAIN("counted_nodes"), PLAIN("threads"), PLAIN("calls"), PLAIN("all_calls"),
    PLAIN("longest_seconds"), PLAIN("coverage"), PLAIN("flops"), PLAIN("gflops_per_second"),
    PLAIN("flops_per_byte"), TEXT("start"), TEXT("file"), TEXT("error"),
    PLAIN("near_peak_share"), PLAIN("other_cpu_share"), PLAIN("cpu_seconds"),
};
/* clang-format on */

/* ---- For people ---- */

/* A remark has room only for the start of an error.  The notes have all of it. */
static json_t *shown_row(json_t *own)
{
    json_t *row = json_copy(own);
    char *error = shortened(text_at(row, "error"), LONGEST_ERROR);
    MEMCTL_TEXT(remark, TEXT_SIZE);

    if (has_status(row, "not counted"))
        memctl_text_add(&remark, "not counted%s", *error ? ": " : "");
    else if (json_is_true(json_object_get(row, "estimated")))
        memctl_text_add(&remark, "estimated%s", *error ? "; " : "");
    memctl_text_add(&remark, "%s", error);
    free(error);
    if (remark.length > 0)
        put_text(row, "remark", remark.data);
    if (!isnan(number_or_nan(row, "write_bytes") + number_or_nan(row, "read_bytes")))
        json_object_del(row, "total_bytes");
    return row;
}

/* Returns how many functions get a row.  A few samples without bytes are mostly noise. */
static size_t count_leading(const json_t *functions)
{
    const json_t *function = NULL;
    double all_seconds = 0;
    size_t n = 0;

    FOR_EACH (function, functions)
        all_seconds += number_at(function, "cpu_seconds");
    FOR_EACH (function, functions) {
        const double seconds = number_at(function, "cpu_seconds");

        if (function_at < MAX_FUNCTIONS && seconds > 0 &&
            (100 * seconds >= MIN_FUNCTION_PERCENT * all_seconds ||
             number_at(function, "total_bytes") > 0))
            n = function_at + 1;
    }
    return n;
}

/* The functions with the least time make one row, so that the bytes still add up. */
static json_t *leading_functions(const json_t *functions, size_t longest)
{
    static const char *const summed[] = {"cpu_seconds", "read_bytes", "write_bytes", "total_bytes"};
    json_t *rows = json_array(), *rest = json_object();
    json_t *function = NULL;
    const size_t n_leading = count_leading(functions);
    size_t n_rest = 0;

    FOR_EACH (function, functions) {
        if (function_at < n_leading || isnan(number_or_nan(function, "cpu_seconds"))) {
            char *name = shortened(text_at(function, "name"), longest);
            json_t *row = json_copy(function);

            put_text(row, "name", name);
            json_array_append_new(rows, row);
            free(name);
            continue;
        }
        for (size_t i = 0; i < MEMCTL_COUNT(summed); i++)
            put_number(rest, summed[i],
                       number_at(rest, summed[i]) + number_or_nan(function, summed[i]));
        if (n_rest++ == 0 || has_status(function, "partial")) {
            json_object_set(rest, "status", json_object_get(function, "status"));
            json_object_set(rest, "estimated", json_object_get(function, "estimated"));
        }
    }
    put(rest, "name", json_sprintf("[%zu more]", n_rest));
    if (n_rest > 0)
        json_array_insert(rows, n_leading, rest);
    json_decref(rest);
    return rows;
}

static size_t make_table(struct model_table *table, const struct column *columns, size_t n_columns,
                         const json_t *rows)
{
    json_t *row = NULL;

    if (json_array_size(rows) == 0)
        return 0;
    *table = (struct model_table){.n_columns = n_columns, .rows = json_array()};
    memcpy(table->columns, columns, n_columns * sizeof(*columns));
    FOR_EACH (row, rows)
        json_array_append_new(table->rows, shown_row(row));
    columns_fit(table->columns, n_columns, table->rows);
    return 1;
}

size_t model_tables(const struct model *model, size_t longest_function,
                    struct model_table tables[MAX_TABLES])
{
    json_t *job = json_object_get(model->json, "job");
    json_t *nodes = json_copy(json_object_get(model->json, "nodes"));
    json_t *functions =
        leading_functions(json_object_get(model->json, "functions"), longest_function);
    size_t n = 0;

    /* The one folder of PAPI's files says nothing that its regions do not. */
    if (json_array_size(nodes) == 1 && json_object_get(job, "threads"))
        json_array_clear(nodes);
    else
        json_array_append(nodes, job);
    n += make_table(&tables[n], node_columns, MEMCTL_COUNT(node_columns), nodes);
    n += make_table(&tables[n], region_columns, MEMCTL_COUNT(region_columns),
                    json_object_get(model->json, "regions"));
    n += make_table(&tables[n], function_columns, MEMCTL_COUNT(function_columns), functions);
    json_decref(functions);
    json_decref(nodes);
    return n;
}

void print_as_text(const struct model *model)
{
    const json_t *notes = json_object_get(model->json, "notes");
    struct model_table tables[MAX_TABLES];
    const size_t n_tables = model_tables(model, LONGEST_FUNCTION, tables);

    print_sentences(json_object_get(model->json, "verdict"));
    for (size_t i = 0; i < n_tables; i++) {
        struct columns text = {.file = stdout, .at = tables[i].columns, .n = tables[i].n_columns};
        const json_t *row = NULL;

        putchar('\n');
        columns_heading(&text);
        FOR_EACH (row, tables[i].rows)
            columns_row(&text, row, NULL, text_at(row, "remark"));
        json_decref(tables[i].rows);
    }
    if (json_array_size(notes) > 0)
        putchar('\n');
    print_sentences(notes);
}

/* ---- CSV ---- */

static void print_csv_row(struct columns *csv, const char *type, const char *name,
                          const json_t *row)
{
    columns_text(csv, type);
    columns_text(csv, name);
    columns_row(csv, row, NULL, NULL);
}

void print_as_csv(const struct model *model)
{
    struct columns csv = {
        .file = stdout, .separator = ",", .at = csv_columns, .n = MEMCTL_COUNT(csv_columns)};
    const json_t *row = NULL, *socket = NULL;

    columns_heading(&csv);
    FOR_EACH (row, json_object_get(model->json, "nodes")) {
        print_csv_row(&csv, "node", text_at(row, "name"), row);
        FOR_EACH (socket, json_object_get(row, "sockets"))
            print_csv_row(&csv, "socket", text_at(row, "name"), socket);
    }
    print_csv_row(&csv, "job", "", json_object_get(model->json, "job"));
    FOR_EACH (row, json_object_get(model->json, "regions"))
        print_csv_row(&csv, "region", text_at(row, "name"), row);
    FOR_EACH (row, json_object_get(model->json, "functions"))
        print_csv_row(&csv, "function", text_at(row, "name"), row);
}
