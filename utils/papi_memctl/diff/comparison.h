/* SPDX-License-Identifier: BSD-3-Clause */
/* Two reports side by side, as `diff --json` prints them, and the other forms made from that. */
#ifndef DIFF_COMPARISON_H
#define DIFF_COMPARISON_H

#include "common/gnuplot.h"
#include "common/json.h"

enum {
    BEFORE,
    AFTER,
    N_SIDES,
};

enum {
    SECONDS,
    BYTES,
    BANDWIDTH,
    N_MEASURES,
};

/* The keys of a measure in a side's row, and of its change and that change's bound in an entry. */
struct measure {
    const char *key, *change, *bound;
};

extern const char *const side_names[N_SIDES];
extern const struct measure measures[N_MEASURES];

/* Returns the comparison of two reports' JSON. */
json_t *compare_reports(const json_t *before, const json_t *after);

/* Returns a measure of one side of an entry, or NULL.  A function's seconds are its CPU time. */
json_t *side_value(const json_t *entry, size_t side, size_t measure);

/* Returns whether that is only a lower bound. */
bool is_lower_bound(const json_t *comparison, const json_t *entry, size_t side, size_t measure);

/* Returns the functions that take enough time on either side to be shown, as a new array. */
json_t *functions_to_show(const json_t *comparison);

void print_comparison(const json_t *comparison);
void print_comparison_csv(const json_t *comparison);

/* It complains of a failure, and returns an exit status. */
int plot_comparison(const struct picture *picture, const json_t *comparison);

#endif
