/* SPDX-License-Identifier: BSD-3-Clause */
#include "common/series.h"

#include <math.h>

#include "common/message.h"

static struct series_point merged(struct series_point first, struct series_point second)
{
    return (struct series_point){second.end, first.bytes + second.bytes, first.read + second.read};
}

/* The sliver after a run's last whole interval would be drawn as a spike. */
static bool is_sliver(const struct series *series, struct series_point interval)
{
    const struct series_point *last = &series->points[series->n_points - 1];
    const size_t n_intervals =
        ((series->n_points - 1) << series->n_halvings) + series->intervals_in_last;
    const double usual = last->end / (double)n_intervals;

    return interval.end - last->end < usual / 4 && !isnan(interval.bytes + last->bytes);
}

void series_add(struct series *series, struct series_point interval)
{
    const size_t n = series->n_points;

    if (n > 0 && (series->intervals_in_last < (size_t)1 << series->n_halvings ||
                  is_sliver(series, interval))) {
        series->points[n - 1] = merged(series->points[n - 1], interval);
        series->intervals_in_last++;
        return;
    }
    if (n == series->max_points) {
        series->n_points /= 2;
        series->n_halvings++;
        for (size_t i = 0; i < series->n_points; i++)
            series->points[i] = merged(series->points[2 * i], series->points[2 * i + 1]);
    }
    if (series->n_halvings == 0)
        series->points = grow(series->points, n, sizeof(*series->points));
    series->points[series->n_points++] = interval;
    series->intervals_in_last = 1;
}

double series_start_of(const struct series *series, size_t point)
{
    return point > 0 ? series->points[point - 1].end : 0;
}

double series_rate_of(const struct series *series, size_t point)
{
    const double seconds = series->points[point].end - series_start_of(series, point);

    return seconds > 0 ? series->points[point].bytes / seconds : NAN;
}

double series_highest(const struct series *series)
{
    double highest = NAN;

    for (size_t i = 0; i < series->n_points; i++)
        highest = fmax(highest, series_rate_of(series, i));
    return highest;
}

double series_mean(const struct series *series, double from, double to, size_t *cursor)
{
    double bytes = 0;
    double seconds = 0;

    while (*cursor < series->n_points && series->points[*cursor].end <= from)
        ++*cursor;
    for (size_t i = *cursor; i < series->n_points && series_start_of(series, i) < to; i++) {
        const double shared =
            fmin(to, series->points[i].end) - fmax(from, series_start_of(series, i));
        const double rate = series_rate_of(series, i);

        if (!isnan(rate)) {
            bytes += rate * shared;
            seconds += shared;
        }
    }
    return seconds > 0 ? bytes / seconds : NAN;
}

void series_print(const struct series *series, FILE *script, const char *name, double offset)
{
    fprintf(script, "$%s << END\n", name);
    for (size_t i = 0; i < series->n_points; i++) {
        const double times[] = {series_start_of(series, i), series->points[i].end};
        const double rate = series_rate_of(series, i);
        const double read = series->points[i].read / (times[1] - times[0]);

        if (isnan(rate))
            fputc('\n', script);
        for (size_t end = 0; end < 2 && !isnan(rate); end++)
            fprintf(script, isnan(read) ? "%.6f %.6g\n" : "%.6f %.6g %.6g %.6g\n",
                    offset + times[end], rate, read, rate - read);
    }
    fputs("END\n", script);
}

void series_free(struct series *series)
{
    free(series->points);
    *series = (struct series){.max_points = series->max_points};
}
