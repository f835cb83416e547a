/* SPDX-License-Identifier: BSD-3-Clause */
#include "recorder/table.h"

#include <math.h>

struct table table_make(const struct counting *counting, const struct peak *peak, enum split split)
{
    const struct selection *selection = counting->selection;
    struct table table = {counting, peak, .n_quantities = selection->n_quantities};
    struct memctl_location *locations = locations_of(selection->core, split, &table.n_rows);

    table.n_rows *= table.n_quantities;
    table.rows = allocate(table.n_rows * sizeof(*table.rows));
    for (size_t i = 0; i < table.n_rows; i++) {
        table.rows[i].quantity = &selection->quantities[i % table.n_quantities];
        table.rows[i].at = locations[i / table.n_quantities];
    }
    free(locations);
    return table;
}

/* A peak is known for the machine and for each socket, and for no smaller part. */
static void divide_by_peak(const struct table *table, struct row *row)
{
    const struct memctl_location at = row->at;

    if (at.die != MEMCTL_ANY || at.node != MEMCTL_ANY || at.channel != MEMCTL_ANY)
        row->state = ABSENT;
    else if (at.socket == MEMCTL_ANY)
        row->number *= 100 / table->peak->bandwidth;
    else
        row->number *= 100 / peak_of_socket(table->peak, at.socket,
                                            count_sockets(table->counting->selection->core));
}

void table_fill(struct table *table, const struct sample *sample)
{
    table->seconds = (struct row){.state = COUNTED, .number = sample->seconds};
    for (struct row *row = table->rows; row < table->rows + table->n_rows; row++) {
        *row = sample_value(table->counting, sample, row->quantity, row->at);
        if (row->quantity->is_share_of_peak)
            divide_by_peak(table, row);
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
    mean->share += (next->share - mean->share) / (double)n_runs;
    mean->squares += distance * (next->number - mean->number);
}

void table_average(struct table *means, const struct table *run)
{
    average(&means->seconds, &run->seconds, ++means->n_runs);
    for (size_t i = 0; i < means->n_rows; i++)
        average(&means->rows[i], &run->rows[i], means->n_runs);
}

bool table_shows(const struct table *table, const struct row *first)
{
    const bool is_spare = location_is_spare(table->counting->selection->core, first->at);

    for (const struct row *row = first; row < first + table->n_quantities; row++)
        if (is_spare ? has_number(*row) && row->number > 0 : row->state != ABSENT)
            return true;
    return false;
}

double table_deviation(const struct table *table, const struct row *row)
{
    if (table->n_runs < 2 || !has_number(*row))
        return NAN;
    return sqrt(row->squares / (double)(table->n_runs - 1));
}
