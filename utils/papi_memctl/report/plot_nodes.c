/* SPDX-License-Identifier: BSD-3-Clause */
/* A few nodes get a line each.  Many get their range and mean, and lines for the two extremes. */
#include <math.h>
#include <string.h>

#include "report/print.h"

enum {
    LONGEST_KEY = 28,
};

const char *const line_colours[N_LINE_COLOURS] = {"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                                  "#e69f00", "#56b4e9", "#000000", "#999999"};

struct chart {
    const struct model *model;
    const json_t *nodes;
    struct band band;
};

/* ---- The band ---- */

static void add_to_band(struct band *band, const struct timeline *timeline, size_t *counts)
{
    const double length = (band->to - band->from) / BAND_STEPS;
    size_t cursor = 0;

    for (size_t i = 0; i < BAND_STEPS; i++) {
        const double from = band->from + (double)i * length - timeline->offset;
        const double rate = series_mean(&timeline->series, from, from + length, &cursor);
        struct band_step *step = &band->steps[i];

        if (isnan(rate))
            continue;
        if (counts[i]++ == 0)
            *step = (struct band_step){rate, rate, rate};
        step->lowest = fmin(step->lowest, rate);
        step->highest = fmax(step->highest, rate);
        step->mean += (rate - step->mean) / (double)counts[i];
    }
}

void model_band(const struct model *model, struct band *band)
{
    const size_t n_nodes = json_array_size(json_object_get(model->json, "nodes"));
    size_t counts[BAND_STEPS] = {0};

    *band = (struct band){.from = 0};
    for (const struct timeline *line = model->timelines; line < model->timelines + n_nodes;
         line++) {
        const double highest = series_highest(&line->series);

        if (isnan(highest))
            continue;
        band->from = band->n_nodes++ == 0 ? line->offset : fmin(band->from, line->offset);
        band->to =
            fmax(band->to, line->offset + series_start_of(&line->series, line->series.n_points));
        band->highest = fmax(band->highest, highest);
    }
    for (size_t i = 0; i < BAND_STEPS; i++)
        band->steps[i] = (struct band_step){NAN, NAN, NAN};
    for (size_t i = 0; i < n_nodes; i++)
        add_to_band(band, &model->timelines[i], counts);
}

static void print_band(FILE *script, const struct band *band)
{
    fputs("$range << END\n", script);
    for (size_t at = 0; at < BAND_STEPS; at++)
        for (size_t end = 0; end < 2; end++)
            if (isnan(band->steps[at].mean))
                fputc('\n', script);
            else
                fprintf(script, "%.6f %.6g %.6g %.6g\n",
                        band->from + (double)(at + end) * (band->to - band->from) / BAND_STEPS,
                        band->steps[at].lowest, band->steps[at].highest, band->steps[at].mean);
    fputs("END\n", script);
}

/* ---- Lines ---- */

/* Later lines are thinner, so that those of nodes that agree all stay visible. */
static void print_line(FILE *script, const struct chart *chart, size_t line, size_t n_lines,
                       const char *role, size_t node)
{
    const json_t *row = json_array_get(chart->nodes, node);
    const char *remark = has_status(row, "partial") ? " (partial)" : "";

    if (isnan(series_highest(&chart->model->timelines[node].series))) {
        fputs(", NaN with lines linecolor '#ffffff'", script);
        remark = " (not counted)";
    } else {
        fprintf(script, ", $line%zu with lines linewidth %.1f linecolor '%s'", line,
                1.5 + 2.5 * (double)(n_lines - 1 - line) / (double)n_lines, line_colours[line]);
    }
    fprintf(script, " title '%s'.", role);
    gnuplot_print_text(script, text_at(row, "name"), LONGEST_KEY);
    fprintf(script, ".'%s'", remark);
}

/* Finds the nodes with the most and the fewest bytes.  Returns how many lines they make. */
static size_t find_extremes(const struct chart *chart, size_t *lines)
{
    const json_t *job = json_object_get(chart->model->json, "job");
    const json_t *node = NULL;

    FOR_EACH (node, chart->nodes)
        for (size_t i = 0; i < 2; i++)
            if (strcmp(text_at(node, "name"),
                       text_at(job, i == 0 ? "busiest_node" : "idlest_node")) == 0)
                lines[i] = node_at;
    return *text_at(job, "busiest_node") ? 2 : 0;
}

/* ---- The picture ---- */

static void print_script(FILE *script, const void *context)
{
    static const char *const extremes[] = {"most: ", "least: "};
    const struct chart *chart = context;
    const struct band *band = &chart->band;
    const double peak = number_at(chart->model->json, "peak_bandwidth");
    const size_t n_nodes = json_array_size(chart->nodes);
    const bool is_many = n_nodes > N_LINE_COLOURS;
    size_t lines[N_LINE_COLOURS] = {0};
    const size_t n_lines = is_many ? find_extremes(chart, lines) : n_nodes;

    for (size_t i = 0; i < n_lines; i++) {
        const struct timeline *timeline = &chart->model->timelines[is_many ? lines[i] : i];
        MEMCTL_TEXT(name, 32);

        memctl_text_add(&name, "line%zu", i);
        series_print(&timeline->series, script, name.data, timeline->offset);
    }
    if (is_many)
        print_band(script, band);
    fprintf(script,
            "set xrange [%.6f:%.6f]\nset yrange [0:%.6g]\n"
            "set xlabel 'seconds from the first start'\n"
            "set ylabel 'DRAM bandwidth of a node'\n"
            "set format y '%%.1s %%cB/s'\n"
            "set key Left reverse\n"
            "plot NaN notitle",
            band->from, fmax(band->to, band->from + 1e-3),
            1.08 * fmax(1, fmax(band->highest, peak)));
    if (is_many)
        fprintf(
            script,
            ", $range using 1:2:3 with filledcurves linecolor '#d9d9d9' title 'range of %zu nodes'"
            ", $range using 1:4 with lines linewidth 4 linecolor '#555555' title 'mean'",
            band->n_nodes);
    for (size_t i = 0; i < n_lines; i++)
        print_line(script, chart, i, n_lines, is_many ? extremes[i > 0] : "",
                   is_many ? lines[i] : i);
    if (is_many && band->n_nodes < n_nodes)
        fprintf(script, ", NaN with lines linecolor '#ffffff' title '%zu not counted'",
                n_nodes - band->n_nodes);
    if (peak > 0)
        fprintf(script, ", %.6e with lines dashtype 2 linecolor '#555555' title 'peak'", peak);
    fputc('\n', script);
}

int plot_nodes(const struct model *model, const struct picture *picture)
{
    struct chart chart = {.model = model, .nodes = json_object_get(model->json, "nodes")};

    model_band(model, &chart.band);
    if (chart.band.n_nodes == 0)
        return FAIL(EXIT_NO, "there is nothing to draw in '%s': no node has its total bandwidth",
                    picture->path);

    char *title =
        join_strings(json_object_get(json_object_get(model->json, "run"), "command"), " ");
    const int status = picture_draw(picture, title, print_script, &chart);

    free(title);
    return status;
}
