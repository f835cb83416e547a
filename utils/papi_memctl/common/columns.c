/* SPDX-License-Identifier: BSD-3-Clause */
#include "common/columns.h"

#include <math.h>
#include <string.h>

#define PLAIN_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789 _.:=/%-"

enum {
    GAP = 2,
    NUMBER_SIZE = 64,
    WIDEST_FIT = 48, /* one long name must not push every row to the right */
};

/* ---- CSV ---- */

/* Quotes a cell as RFC 4180 does. */
static void print_quoted(FILE *file, const char *text)
{
    char *clean = clean_text(text, true);
    const char first = clean[strspn(clean, " ")];
    /* A spreadsheet would take such a cell for a formula. */
    const bool is_formula = first != '\0' && strchr("=+-@", first);

    fputs(is_formula ? "\"'" : "\"", file);
    for (const char *at = clean; *at; at++) {
        if (*at == '"')
            fputc('"', file);
        fputc(*at, file);
    }
    fputc('"', file);
    free(clean);
}

static void print_csv_cell(const struct columns *columns, const json_t *value)
{
    MEMCTL_TEXT(number, NUMBER_SIZE);
    char *joined = json_is_array(value) ? join_strings(value, " ") : NULL;

    if (json_is_integer(value))
        memctl_text_add(&number, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    else if (json_is_real(value))
        memctl_text_add(&number, "%.12g", json_real_value(value));

    const char *string = joined ? joined : json_string_value(value);
    const char *text = string ? string : number.data;
    const bool needs_quotes = string && *string &&
                              (joined || columns->at[columns->next].is_quoted ||
                               text[strspn(text, PLAIN_CHARACTERS)] || strchr(" =-", *text));

    if (columns->next > 0)
        fputs(columns->separator, columns->file);
    if (needs_quotes || strpbrk(text, columns->separator))
        print_quoted(columns->file, text);
    else
        fputs(text, columns->file);
    free(joined);
}

/* ---- Text ---- */

static char *format_cell(const struct column *column, const json_t *value, const json_t *row)
{
    const double number = json_number_value(value);
    MEMCTL_TEXT(cell, NUMBER_SIZE);

    if (json_is_string(value))
        return clean_text(json_string_value(value), true);
    if (!json_is_number(value))
        return must(strdup("-"));
    if (column->if_partial && has_status(row, "partial"))
        memctl_text_add(&cell, "%s", column->if_partial);
    if (column->has_sign && !signbit(number))
        memctl_text_add(&cell, "+");
    if (column->unit)
        add_scaled(&cell, number, column->unit);
    else if (json_is_integer(value) && column->decimals == 0)
        memctl_text_add(&cell, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    else
        memctl_text_add(&cell, "%.*f", column->decimals, number);
    memctl_text_add(&cell, "%s", column->suffix ? column->suffix : "");
    return must(strdup(cell.data));
}

char *column_cell(const struct column *column, const json_t *row)
{
    return format_cell(column, json_object_get(row, column->key), row);
}

const char *column_title(const struct column *column)
{
    return column->heading ? column->heading : column->key;
}

static void widen(struct column *column, const char *text)
{
    const int width = text_width(text);

    if (width > column->width && width <= WIDEST_FIT)
        column->width = width;
}

void columns_fit(struct column *at, size_t n, const json_t *rows)
{
    for (struct column *column = at; column < at + n; column++) {
        const json_t *row = NULL;
        bool has_value = false;

        widen(column, column_title(column));
        FOR_EACH (row, rows) {
            const json_t *value = json_object_get(row, column->key);
            char *cell = column_cell(column, row);

            has_value |= value && !json_is_null(value);
            widen(column, cell);
            free(cell);
        }
        column->is_hidden |= column->is_optional && !has_value;
    }
}

static void print_after_spaces(struct columns *columns, const char *text)
{
    if (*text == '\0')
        return;
    fprintf(columns->file, "%*s%s", columns->n_pending, "", text);
    columns->n_pending = 0;
}

/* A label that is too long gets a line of its own, which keeps its numbers under their headings. */
static void print_text_cell(struct columns *columns, const json_t *value, const json_t *row)
{
    const struct column *column = &columns->at[columns->next];

    if (column->is_hidden)
        return;

    char *cell = format_cell(column, value, row);
    const int room = column->width - text_width(cell);

    columns->n_pending += !column->is_left && room > 0 ? room : 0;
    print_after_spaces(columns, cell);
    if (column->is_left && room < 0 && columns->next == 0 && columns->n > 1) {
        fputc('\n', columns->file);
        columns->n_pending = column->width;
    }
    columns->n_pending += GAP + (column->is_left && room > 0 ? room : 0);
    free(cell);
}

/* ---- Rows ---- */

static void print_cell(struct columns *columns, const json_t *value, const json_t *row)
{
    if (columns->separator)
        print_csv_cell(columns, value);
    else
        print_text_cell(columns, value, row);
    columns->next++;
}

void columns_value(struct columns *columns, const json_t *value)
{
    print_cell(columns, value, NULL);
}

void columns_text(struct columns *columns, const char *text)
{
    json_t *value = text_value(text);

    columns_value(columns, value);
    json_decref(value);
}

void columns_number(struct columns *columns, double number)
{
    json_t *value = json_real(number); /* NULL for NaN */

    columns_value(columns, value);
    json_decref(value);
}

void columns_end_row(struct columns *columns, const char *remark)
{
    if (remark && !columns->separator) {
        char *clean = clean_text(remark, true);

        print_after_spaces(columns, clean);
        free(clean);
    }
    fputc('\n', columns->file);
    columns->next = 0;
    columns->n_pending = 0;
}

void columns_heading(struct columns *columns)
{
    for (size_t i = 0; i < columns->n; i++)
        if (columns->separator)
            fprintf(columns->file, "%s%s", i > 0 ? columns->separator : "", columns->at[i].key);
        else
            columns_text(columns, column_title(&columns->at[i]));
    columns_end_row(columns, NULL);
}

void columns_row(struct columns *columns, const json_t *row, const json_t *shared,
                 const char *remark)
{
    while (columns->next < columns->n) {
        const char *key = columns->at[columns->next].key;
        const json_t *own = json_object_get(row, key);

        print_cell(columns, own ? own : json_object_get(shared, key), row);
    }
    columns_end_row(columns, remark);
}
