/* SPDX-License-Identifier: BSD-3-Clause */
/* Bandwidth over time for a plot, in memory that does not depend on the number of intervals. */
#ifndef COMMON_SERIES_H
#define COMMON_SERIES_H

#include <stdio.h>

/* A point lasts from the end of the one before, and the first from 0. */
struct series_point {
    double end;   /* in seconds */
    double bytes; /* read and written; NaN if they were not counted */
    double read;  /* a part of those; NaN if the directions are not known */
};

/* A series starts as zeros but for its limit.  When the points run out, neighbours merge. */
struct series {
    size_t max_points; /* an even number */
    struct series_point *points;
    size_t n_points;
    size_t n_halvings;        /* a full point holds 2 to this power of intervals */
    size_t intervals_in_last; /* point */
};

/* Appends the next interval. */
void series_add(struct series *series, struct series_point interval);

/* Returns when a point begins; for n_points, when the series ends. */
double series_start_of(const struct series *series, size_t point);

/* Returns a point's bytes per second, or NaN. */
double series_rate_of(const struct series *series, size_t point);

/* Returns the highest of those rates, or NaN if nothing was counted. */
double series_highest(const struct series *series);

/*
 * Returns the mean bytes per second over as much of a stretch as was counted, or NaN if none was.
 * `cursor` starts as 0, and spares the search if each stretch follows the last.
 */
double series_mean(const struct series *series, double from, double to, size_t *cursor);

/*
 * Prints the gnuplot data block $NAME, whose columns are the time plus `offset`, and the total,
 * read and written bytes per second.  Each point is a level line; one that was not counted is a
 * gap.
 */
void series_print(const struct series *series, FILE *script, const char *name, double offset);

/* Frees the points. */
void series_free(struct series *series);

#endif
