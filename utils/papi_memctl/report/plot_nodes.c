/* SPDX-License-Identifier: BSD-3-Clause */
/* A few nodes get a line each.  Many get their range and mean, and lines for the two extremes. */
#include <math.h>

#include "report/plots.h"

enum {
    N_STEPS = 400, /* of the time axis, for the range and the mean */
    LONGEST_KEY = 28,
};

/* Okabe and Ito's colours, which colour-blind readers can tell apart. */
static const char *const colours[] = {"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                      "#e69f00", "#56b4e9", "#000000", "#999999"};

struct step {
    double lowest, highest, sum;
    size_t n;
};

struct chart {
    const struct records *records;
    double peak;
    double origin; /* the earliest start; NaN if no node has one */
    double seconds;
    double highest;
    size_t n_drawn;
};

/* Returns when a node starts on the axis.  One whose record does not say starts at 0. */
static double offset_of(const struct chart *chart, const struct node *node)
{
    return isnan(node->start) ? 0 : node->start - chart->origin;
}

static void measure(struct chart *chart)
{
    const struct records *records = chart->records;

    for (size_t i = 0; i < records->n_nodes; i++)
        if (!isnan(series_highest(&records->nodes[i].series)))
            chart->origin = fmin(chart->origin, records->nodes[i].start);
    for (size_t i = 0; i < records->n_nodes; i++) {
        const struct node *node = &records->nodes[i];
        const double highest = series_highest(&node->series);

        if (isnan(highest))
            continue;
        chart->n_drawn++;
        chart->highest = fmax(chart->highest, highest);
        chart->seconds = fmax(chart->seconds, offset_of(chart, node) + node->traffic.seconds);
    }
}

/* ---- A node's line ---- */

/* Later lines are thinner, so that those of nodes that agree all stay visible. */
static void print_node_line(FILE *script, size_t line, size_t n_lines, const char *role,
                            const struct node *node)
{
    const char *remark = node->traffic.status == TRAFFIC_NOT_COUNTED ? " (gaps)" : "";

    if (isnan(series_highest(&node->series))) {
        fputs(", NaN with lines linecolor '#ffffff'", script);
        remark = " (not counted)";
    } else {
        fprintf(script, ", $line%zu with lines linewidth %.1f linecolor '%s'", line,
                1.5 + 2.5 * (double)(n_lines - 1 - line) / (double)n_lines, colours[line]);
    }
    fprintf(script, " title '%s'.", role);
    gnuplot_print_text(script, node_label(node), LONGEST_KEY);
    fprintf(script, ".'%s'", remark);
}

/* ---- Many nodes ---- */

static void print_range_data(FILE *script, const struct chart *chart)
{
    struct step *steps = allocate(N_STEPS * sizeof(*steps));
    const double length = chart->seconds / N_STEPS;

    for (size_t i = 0; i < chart->records->n_nodes; i++) {
        const struct node *node = &chart->records->nodes[i];
        size_t cursor = 0;

        for (size_t at = 0; at < N_STEPS; at++) {
            const double from = (double)at * length - offset_of(chart, node);
            const double rate = series_mean(&node->series, from, from + length, &cursor);
            struct step *step = &steps[at];

            if (!isnan(rate))
                *step = (struct step){.lowest = step->n > 0 ? fmin(step->lowest, rate) : rate,
                                      .highest = fmax(step->highest, rate),
                                      .sum = step->sum + rate,
                                      .n = step->n + 1};
        }
    }
    fputs("$range << END\n", script);
    for (size_t at = 0; at < N_STEPS; at++)
        for (size_t end = 0; end < 2; end++)
            if (steps[at].n > 0)
                fprintf(script, "%.6f %.6g %.6g %.6g\n", (double)(at + end) * length,
                        steps[at].lowest, steps[at].highest, steps[at].sum / (double)steps[at].n);
            else
                fputc('\n', script);
    fputs("END\n", script);
    free(steps);
}

/* Finds the nodes with the most and the fewest bytes.  Returns how many lines they make. */
static size_t find_extremes(const struct records *records, const struct node **lines)
{
    lines[0] = lines[1] = NULL;
    for (size_t i = 0; i < records->n_nodes; i++) {
        const struct node *node = &records->nodes[i];
        const long double bytes = node->traffic.bytes[BYTES_IN_ALL];

        if (!isnan(bytes) && (!lines[0] || bytes > lines[0]->traffic.bytes[BYTES_IN_ALL]))
            lines[0] = node;
        if (!isnan(bytes) && (!lines[1] || bytes <= lines[1]->traffic.bytes[BYTES_IN_ALL]))
            lines[1] = node;
    }
    return lines[0] && lines[1] ? 2 : 0;
}

/* ---- The picture ---- */

static void print_script(FILE *script, const void *context)
{
    static const char *const extremes[] = {"most: ", "least: "};
    const struct chart *chart = context;
    const struct records *records = chart->records;
    const struct node *lines[MEMCTL_COUNT(colours)];
    const bool is_many = records->n_nodes > MEMCTL_COUNT(colours);
    const size_t n_lines = is_many ? find_extremes(records, lines) : records->n_nodes;

    for (size_t i = 0; i < n_lines; i++) {
        MEMCTL_TEXT(name, 32);

        memctl_text_add(&name, "line%zu", i);
        lines[i] = is_many ? lines[i] : &records->nodes[i];
        series_print(&lines[i]->series, script, name.data, offset_of(chart, lines[i]));
    }
    if (is_many)
        print_range_data(script, chart);
    fprintf(script,
            "set xrange [0:%.6f]\nset yrange [0:%.6g]\n"
            "set xlabel 'seconds from the first start'\n"
            "set ylabel 'DRAM bandwidth of a node'\n"
            "set format y '%%.1s %%cB/s'\n"
            "set key Left reverse\n"
            "plot NaN notitle",
            chart->seconds, 1.08 * fmax(chart->highest, chart->peak));
    if (is_many)
        fprintf(
            script,
            ", $range using 1:2:3 with filledcurves linecolor '#d9d9d9' title 'range of %zu nodes'"
            ", $range using 1:4 with lines linewidth 4 linecolor '#555555' title 'mean'",
            chart->n_drawn);
    for (size_t i = 0; i < n_lines; i++)
        print_node_line(script, i, n_lines, is_many ? extremes[i > 0] : "", lines[i]);
    if (is_many && chart->n_drawn < records->n_nodes)
        fprintf(script, ", NaN with lines linecolor '#ffffff' title '%zu not counted'",
                records->n_nodes - chart->n_drawn);
    if (chart->peak > 0)
        fprintf(script, ", %.6e with lines dashtype 2 linecolor '#555555' title 'peak'",
                chart->peak);
    fputc('\n', script);
}

int plot_nodes(const struct picture *picture, const struct records *records, double peak)
{
    struct chart chart = {
        .records = records, .peak = peak, .origin = NAN, .seconds = 1e-3, .highest = 1};
    const json_t *word = NULL;
    MEMCTL_TEXT(title, TEXT_SIZE);

    measure(&chart);
    if (chart.n_drawn == 0)
        return FAIL(EXIT_NO, "there is nothing to draw in '%s': no node has its total bandwidth",
                    picture->path);
    FOR_EACH (word, json_object_get(records->nodes[0].total, "command"))
        if (json_is_string(word))
            memctl_text_add(&title, "%s%s", word_at > 0 ? " " : "", json_string_value(word));
    return picture_draw(picture, title.data, print_script, &chart);
}
