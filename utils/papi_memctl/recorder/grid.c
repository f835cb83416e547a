/* SPDX-License-Identifier: BSD-3-Clause */
#include "recorder/grid.h"

#include <math.h>

struct grid grid_make(const struct counting *counting, const struct peak *peak, enum split split)
{
    const struct selection *selection = counting->selection;
    struct grid grid = {counting, peak, .n_quantities = selection->n_quantities};
    struct memctl_location *locations = locations_of(selection->core, split, &grid.n_rows);

    grid.n_rows *= grid.n_quantities;
    grid.rows = allocate(grid.n_rows * sizeof(*grid.rows));
    for (size_t i = 0; i < grid.n_rows; i++) {
        grid.rows[i].quantity = &selection->quantities[i % grid.n_quantities];
        grid.rows[i].at = locations[i / grid.n_quantities];
    }
    free(locations);
    return grid;
}

/* A peak is known for the machine and for each socket, and for no smaller part. */
static void divide_by_peak(const struct grid *grid, struct row *row)
{
    const struct memctl_location at = row->at;

    if (at.die != MEMCTL_ANY || at.node != MEMCTL_ANY || at.channel != MEMCTL_ANY)
        row->state = ABSENT;
    else if (at.socket == MEMCTL_ANY)
        row->number *= 100 / grid->peak->bandwidth;
    else
        row->number *= 100 / peak_of_socket(grid->peak, at.socket,
                                            count_sockets(grid->counting->selection->core));
}

void grid_fill(struct grid *grid, const struct counts *counts)
{
    grid->seconds = (struct row){.state = COUNTED, .number = counts->seconds};
    for (struct row *row = grid->rows; row < grid->rows + grid->n_rows; row++) {
        *row = counts_value(grid->counting, counts, row->quantity, row->at);
        if (row->quantity->is_share_of_peak)
            divide_by_peak(grid, row);
    }
}

/* This is Welford's method, which keeps its precision when the spread is small. */
static void average(struct row *mean, const struct row *next, size_t n_runs)
{
    const double distance = next->number - mean->number;

    if (n_runs == 1 || next->state < mean->state)
        mean->state = next->state;
    mean->number += distance / (double)n_runs;
    mean->count = n_runs == 1 ? next->count : llround(mean->number);
    mean->coverage += (next->coverage - mean->coverage) / (double)n_runs;
    mean->squares += distance * (next->number - mean->number);
}

void grid_average(struct grid *means, const struct grid *run)
{
    average(&means->seconds, &run->seconds, ++means->n_runs);
    for (size_t i = 0; i < means->n_rows; i++)
        average(&means->rows[i], &run->rows[i], means->n_runs);
}

bool grid_shows(const struct grid *grid, const struct row *first)
{
    const bool is_spare = location_is_spare(grid->counting->selection->core, first->at);

    for (const struct row *row = first; row < first + grid->n_quantities; row++)
        if (is_spare ? has_number(*row) && row->number > 0 : row->state != ABSENT)
            return true;
    return false;
}

double grid_deviation(const struct grid *grid, const struct row *row)
{
    if (grid->n_runs < 2 || !has_number(*row))
        return NAN;
    return sqrt(row->squares / (double)(grid->n_runs - 1));
}
