/* SPDX-License-Identifier: BSD-3-Clause */
/* stat's picture of bandwidth over time. */
#include <math.h>
#include <unistd.h>

#include "common/gnuplot.h"
#include "common/series.h"
#include "stat/sinks.h"

enum {
    MAX_POINTS = 2048
};

static char *path;
static struct picture picture;
static struct series series = {.max_points = MAX_POINTS};

static int open_plot(struct recorder *recorder)
{
    for (char *next = recorder->is_prepared ? path_for_job(recorder->options->plot) : NULL; next;) {
        free(path);
        path = next;

        const int status = picture_open(&picture, path);

        if (status != EXIT_YES)
            return status;
        next = lock_or_rename(picture.fd, path);
        if (next)
            close(picture.fd);
    }
    if (recorder->is_prepared)
        peak_recall(&recorder->peak, recorder->core);
    return EXIT_YES;
}

static double bytes_of(const struct recorder *recorder, const char *metric)
{
    const struct quantity *quantity = selection_find(&recorder->selection, metric);
    const struct counts *interval = &recorder->intervals.last;
    const struct row row =
        quantity ? counts_value(&recorder->counting, interval, quantity, MEMCTL_EVERYWHERE)
                 : (struct row){.state = ABSENT};

    return has_number(row) ? row.number * interval->seconds : NAN;
}

static void add_point(struct recorder *recorder)
{
    if (recorder->is_counting)
        series_add(&series,
                   (struct series_point){recorder->seconds, bytes_of(recorder, "total_bandwidth"),
                                         bytes_of(recorder, "read_bandwidth")});
}

static void print_script(FILE *script, const void *context)
{
    const struct recorder *recorder = context;
    const double peak = recorder->peak.bandwidth;

    series_print(&series, script, "rates", 0);
    fprintf(script, "set xrange [0:%.6f]\nset yrange [0:%.6g]\n",
            fmax(0.001, series_start_of(&series, series.n_points)),
            1.08 * fmax(fmax(1, peak), series_highest(&series)));
    fputs("set xlabel 'seconds'\n"
          "set ylabel 'DRAM bandwidth'\n"
          "set format y '%.1s %cB/s'\n"
          "plot $rates using 1:2 with lines title 'total' linewidth 1 linecolor '#555555'",
          script);
    if (selection_find(&recorder->selection, "read_bandwidth"))
        fputs(", '' using 1:3 with lines title 'read' linewidth 3.5 linecolor '#0072b2'"
              ", '' using 1:4 with lines title 'write' linewidth 1.5 linecolor '#d55e00'",
              script);
    if (peak > 0)
        fprintf(script, ", %.6e title 'peak' dashtype 2 linecolor '#000000'", peak);
    fputc('\n', script);
}

static int draw(struct recorder *recorder)
{
    json_t *words = recorder_command(recorder);
    char *command = join_strings(words, " ");
    const int status =
        series.n_points == 0
            ? EXIT_YES
            : picture_draw(&picture, *command ? command : memctl_info(recorder->core).title,
                           print_script, recorder);

    picture_close(&picture);
    series_free(&series);
    json_decref(words);
    free(command);
    free(path);
    return status;
}

const struct sink plot_sink = {open_plot, .interval = add_point, .close = draw};
