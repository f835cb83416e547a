/* SPDX-License-Identifier: BSD-3-Clause */
/* Prints every table and all CSV.  A row is a JSON object, or is given cell by cell. */
#ifndef COMMON_COLUMNS_H
#define COMMON_COLUMNS_H

#include "common/json.h"

struct column {
    const char *key;     /* of its value in a row, and its heading in CSV */
    const char *heading; /* in text; the key if this is NULL */
    bool is_quoted;      /* CSV quotes its strings even where that is not needed */

    /* The rest is for text alone. */
    int width; /* a longer cell pushes the next ones right */
    bool is_left;
    bool is_optional; /* columns_fit hides it if no row has a value */
    bool is_hidden;
    const char *unit;       /* a number gets a decimal prefix and this unit; or if it is NULL, */
    int decimals;           /* these decimals */
    const char *suffix;     /* and this suffix, which may be NULL */
    bool has_sign;          /* a positive number gets a plus */
    const char *if_partial; /* goes before a number whose row has the status "partial", as ">=" */
};

/* The caller fills in the first four members, and the others start as zero. */
struct columns {
    FILE *file;
    const char *separator; /* between the cells of CSV; NULL for text */
    const struct column *at;
    size_t n;
    size_t next;   /* the column of the next cell */
    int n_pending; /* spaces that are printed only if something follows them */
};

/* Widens columns to hold their headings and an array of rows, and hides the empty optional ones. */
void columns_fit(struct column *at, size_t n, const json_t *rows);

/* Prints the line of headings. */
void columns_heading(struct columns *columns);

/*
 * Prints the next cell, which may be a number, a string, an array of strings, or else unknown.  In
 * text, `remark` may follow the row's last cell; it may be NULL, and CSV leaves it out.
 */
void columns_value(struct columns *columns, const json_t *value);
void columns_text(struct columns *columns, const char *text);
void columns_number(struct columns *columns, double number);
void columns_end_row(struct columns *columns, const char *remark);

/* Prints a whole row.  What it lacks is taken from `shared`, which may be NULL. */
void columns_row(struct columns *columns, const json_t *row, const json_t *shared,
                 const char *remark);

/* Returns a column's heading in text. */
const char *column_title(const struct column *column);

/* Returns a row's cell as text shows it, without padding.  The caller frees it. */
char *column_cell(const struct column *column, const json_t *row);

#endif
