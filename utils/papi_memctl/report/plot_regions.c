/* SPDX-License-Identifier: BSD-3-Clause */
/* A bar for each region: its bandwidth on a mean node, split into reads and writes. */
#include <math.h>

#include "report/print.h"

enum {
    MAX_BARS = 16,
    LONGEST_NAME = 32,
};

struct bars {
    const json_t **regions; /* those with a bandwidth, the most bytes first */
    size_t n;
    double peak;
};

static int compare_bytes(const void *a, const void *b)
{
    const double first = number_at(*(const json_t *const *)a, "total_bytes");
    const double second = number_at(*(const json_t *const *)b, "total_bytes");

    return (first < second) - (first > second);
}

static double per_node(const json_t *region, const char *key)
{
    return number_at(region, key) / number_at(region, "counted_nodes");
}

static void print_script(FILE *script, const void *context)
{
    const struct bars *bars = context;
    const bool is_split = !isnan(number_or_nan(bars->regions[0], "read_bandwidth"));
    double highest = fmax(1, bars->peak);

    fputs("$bars << END\n", script);
    for (size_t i = 0; i < bars->n; i++) {
        const double total = per_node(bars->regions[i], "total_bandwidth");

        fprintf(script, "%zu %.6g %.6g\n", i, total, per_node(bars->regions[i], "read_bandwidth"));
        highest = fmax(highest, total);
    }
    fprintf(script, "END\n$peak << END\n%.6g -0.6\n%.6g %.1f\nEND\nset ytics (", bars->peak,
            bars->peak, (double)bars->n - 0.4);
    for (size_t i = 0; i < bars->n; i++) {
        /* A tick's label is a format, in which a percent sign is written twice. */
        char *name = shortened(text_at(bars->regions[i], "name"), LONGEST_NAME);
        MEMCTL_TEXT(label, TEXT_SIZE);

        for (const char *at = name; *at; at++)
            memctl_text_add(&label, "%c%s", *at, *at == '%' ? "%" : "");
        if (has_status(bars->regions[i], "partial"))
            memctl_text_add(&label, " (partial)");
        gnuplot_print_text(script, label.data, label.length);
        free(name);
        fprintf(script, " %zu%s", i, i + 1 < bars->n ? ", " : ")\n");
    }
    fprintf(
        script,
        "set xrange [0:%.6g]\nset yrange [%zu-0.4:-0.6]\n"
        "set xlabel 'DRAM bandwidth of a node'\n"
        "set format x '%%.1s %%cB/s'\n"
        "set style fill solid noborder\nunset grid\n"
        "plot $bars using 2:1:(0):2:($1-0.3):($1+0.3) with boxxyerror linecolor '%s' title '%s'",
        1.08 * highest, bars->n, is_split ? "#d55e00" : "#555555", is_split ? "write" : "total");
    if (is_split)
        fputs(", $bars using 3:1:(0):3:($1-0.3):($1+0.3) with boxxyerror linecolor '#0072b2' "
              "title 'read'",
              script);
    if (bars->peak > 0)
        fputs(", $peak with lines dashtype 2 linecolor '#555555' title 'peak'", script);
    fputc('\n', script);
}

int plot_regions(const struct model *model, const struct picture *picture)
{
    const json_t *regions = json_object_get(model->json, "regions");
    const double peak = number_at(model->json, "peak_bandwidth");
    const size_t n_regions = json_array_size(regions);
    struct bars bars = {.regions = allocate(n_regions * sizeof(const json_t *)), .peak = peak};
    const json_t *region = NULL;
    MEMCTL_TEXT(title, 128);

    FOR_EACH (region, regions)
        if (!isnan(number_or_nan(region, "total_bandwidth")))
            bars.regions[bars.n++] = region;
    qsort((void *)bars.regions, bars.n, sizeof(const json_t *), compare_bytes);
    if (bars.n > MAX_BARS)
        bars.n = MAX_BARS;
    memctl_text_add(&title, "%zu of %zu region%s, the most bytes first", bars.n, n_regions,
                    plural(n_regions));

    const int status =
        bars.n > 0
            ? picture_draw(picture, title.data, print_script, &bars)
            : FAIL(EXIT_NO, "there is nothing to draw in '%s': no region has its total bandwidth",
                   picture->path);

    free((void *)bars.regions);
    return status;
}
