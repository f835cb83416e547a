/* SPDX-License-Identifier: BSD-3-Clause */
/* The rows of one record: each quantity at each location, from a sample or as a mean of runs. */
#ifndef RECORDER_TABLE_H
#define RECORDER_TABLE_H

#include "common/peak_file.h"
#include "measure/counting.h"

struct table {
    const struct counting *counting;
    const struct peak *peak;
    struct row *rows; /* a location's are together, and the whole machine's are last */
    size_t n_rows;
    size_t n_quantities;
    struct row seconds;
    size_t n_runs; /* that were averaged; 0 for a sample */
};

/* Loops over the locations, with a pointer to the first row of each. */
#define FOR_EACH_LOCATION(first, table)                                                            \
    for (const struct row *(first) = (table)->rows; (first) < (table)->rows + (table)->n_rows;     \
         (first) += (table)->n_quantities)

/* Makes an empty table for the locations of a split. */
struct table table_make(const struct counting *counting, const struct peak *peak, enum split split);

/* Fills the table from a sample. */
void table_fill(struct table *table, const struct sample *sample);

/* Takes another run's table into the means. */
void table_average(struct table *means, const struct table *run);

/* Returns whether the location that begins with this row has anything to show. */
bool table_shows(const struct table *table, const struct row *first);

/* Returns the standard deviation of a row's runs, or NAN if there is none. */
double table_deviation(const struct table *table, const struct row *row);

#endif
