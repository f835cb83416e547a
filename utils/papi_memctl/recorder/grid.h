/* SPDX-License-Identifier: BSD-3-Clause */
/* The rows of one record: each quantity at each location, from counts or as a mean of runs. */
#ifndef RECORDER_GRID_H
#define RECORDER_GRID_H

#include "common/peak_file.h"
#include "measure/counting.h"

struct grid {
    const struct counting *counting;
    const struct peak *peak;
    struct row *rows; /* a location's are together, and the whole machine's are last */
    size_t n_rows;
    size_t n_quantities;
    struct row seconds;
    size_t n_runs; /* that were averaged; 0 for one stretch of time */
};

/* Loops over the locations, with a pointer to the first row of each. */
#define FOR_EACH_LOCATION(first, grid)                                                             \
    for (const struct row *(first) = (grid)->rows; (first) < (grid)->rows + (grid)->n_rows;        \
         (first) += (grid)->n_quantities)

/* Makes an empty grid for the locations of a split. */
struct grid grid_make(const struct counting *counting, const struct peak *peak, enum split split);

/* Fills the grid from counts. */
void grid_fill(struct grid *grid, const struct counts *counts);

/* Takes another run's grid into the means. */
void grid_average(struct grid *means, const struct grid *run);

/* Returns whether the location that begins with this row has anything to show. */
bool grid_shows(const struct grid *grid, const struct row *first);

/* Returns the standard deviation of a row's runs, or NAN if there is none. */
double grid_deviation(const struct grid *grid, const struct row *row);

#endif
