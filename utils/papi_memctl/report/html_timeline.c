/* SPDX-License-Identifier: BSD-3-Clause */
/* A few nodes get a line each, and many their range and mean.  Above run the leading functions. */
#include "report/html_timeline.h"

#include <math.h>
#include <string.h>

#include "report/html_text.h"

/* The picture's own coordinates. */
enum {
    WIDTH = 1000,
    HEIGHT = 340,
    LEFT = 80,
    RIGHT = 975,
    TOP = 36,
    BOTTOM = 295,
    STRIP_HEIGHT = 22,
    NARROWEST_LABEL = 36,
    MAX_TICKS = 8,
};

#define DARK "#444444"
#define PALE "#d9d9d9"

/* These are paler than the lines' colours. */
static const char *const function_colours[] = {"#99ddff", "#eedd88", "#7fd6be", "#ffaabb",
                                               "#c9b8f0", "#f5b08f", "#cdda6b"};

struct chart {
    FILE *page;
    const struct model *model;
    const json_t *nodes;
    struct band band;
    double peak, ceiling;
    const char *leaders[MEMCTL_COUNT(function_colours)]; /* the longest first; NULL at the end */
};

static double x_of(const struct chart *chart, double seconds)
{
    return LEFT +
           (RIGHT - LEFT) * (seconds - chart->band.from) / (chart->band.to - chart->band.from);
}

static double y_of(const struct chart *chart, double rate)
{
    return BOTTOM - (BOTTOM - TOP) * rate / chart->ceiling;
}

/* ---- Axes ---- */

/* Returns 1, 2 or 5 times a power of ten. */
static double tick_step(double range)
{
    const double least = range / MAX_TICKS, power = pow(10, floor(log10(least)));

    if (least <= 2 * power)
        return 2 * power;
    return least <= 5 * power ? 5 * power : 10 * power;
}

static void print_axes(const struct chart *chart)
{
    const double rate_step = tick_step(chart->ceiling);
    const double time_step = tick_step(chart->band.to - chart->band.from);
    const double first_time = ceil(chart->band.from / time_step) * time_step + 0.0;

    for (int i = 0; i * rate_step <= chart->ceiling; i++) {
        const double y = y_of(chart, i * rate_step);
        MEMCTL_TEXT(label, 32);

        add_scaled(&label, i * rate_step, "B/s");
        fprintf(chart->page,
                "<path d='M%d %.1fH%d' stroke='%s'/>"
                "<text x='%d' y='%.1f' text-anchor='end'>%s</text>\n",
                LEFT, y, RIGHT, i == 0 ? DARK : "#e8e8e8", LEFT - 8, y + 4, label.data);
    }
    for (int i = 0; i <= MAX_TICKS && first_time + i * time_step <= chart->band.to; i++) {
        const double seconds = first_time + i * time_step, x = x_of(chart, seconds);

        fprintf(chart->page,
                "<path d='M%.1f %dv5' stroke='" DARK "'/>"
                "<text x='%.1f' y='%d' text-anchor='middle'>%.10g</text>\n",
                x, BOTTOM, x, BOTTOM + 20, seconds);
    }
    fprintf(chart->page, "<text x='%d' y='%d' text-anchor='middle'>seconds from the start</text>\n",
            (LEFT + RIGHT) / 2, HEIGHT - 4);
}

static void print_peak(const struct chart *chart)
{
    MEMCTL_TEXT(label, 32);

    add_scaled(&label, chart->peak, "B/s");
    fprintf(chart->page,
            "<path d='M%d %.1fH%d' stroke='" DARK "' stroke-dasharray='6 4'/>"
            "<text x='%d' y='%.1f' text-anchor='end'>peak, %s</text>\n",
            LEFT, y_of(chart, chart->peak), RIGHT, RIGHT, y_of(chart, chart->peak) - 5, label.data);
}

/* ---- Bandwidth ---- */

/* Continues a path with a level line.  A rate of NaN leaves a gap. */
static void add_level(const struct chart *chart, bool *is_drawing, double from, double to,
                      double rate)
{
    if (!isnan(rate))
        fprintf(chart->page, "%c%.1f %.1fH%.1f", *is_drawing ? 'L' : 'M', x_of(chart, from),
                y_of(chart, rate), x_of(chart, to));
    *is_drawing = !isnan(rate);
}

static void print_line(const struct chart *chart, size_t node, size_t colour, bool is_written)
{
    const struct timeline *timeline = &chart->model->timelines[node];
    const struct series *series = &timeline->series;
    bool is_drawing = false;

    fprintf(chart->page, "<path class='line' stroke='%s' d='", line_colours[colour]);
    for (size_t i = 0; i < series->n_points; i++) {
        const struct series_point *point = &series->points[i];
        const double start = series_start_of(series, i);

        add_level(chart, &is_drawing, timeline->offset + start, timeline->offset + point->end,
                  is_written ? (point->bytes - point->read) / (point->end - start)
                             : series_rate_of(series, i));
    }
    fputs("'/>\n", chart->page);
}

static void print_band(const struct chart *chart)
{
    const struct band *band = &chart->band;
    const double length = (band->to - band->from) / BAND_STEPS;
    bool is_drawing = false;

    fputs("<path fill='" PALE "' d='", chart->page);
    for (int i = 0; i < BAND_STEPS; i++)
        if (!isnan(band->steps[i].mean))
            fprintf(chart->page, "M%.1f %.1fV%.1fH%.1fV%.1fz", x_of(chart, band->from + i * length),
                    y_of(chart, band->steps[i].lowest), y_of(chart, band->steps[i].highest),
                    x_of(chart, band->from + (i + 1) * length), y_of(chart, band->steps[i].lowest));
    fprintf(chart->page, "'/>\n<path class='line' stroke='%s' d='", line_colours[0]);
    for (int i = 0; i < BAND_STEPS; i++)
        add_level(chart, &is_drawing, band->from + i * length, band->from + (i + 1) * length,
                  band->steps[i].mean);
    fputs("'/>\n", chart->page);
}

static bool has_many_nodes(const struct chart *chart)
{
    return json_array_size(chart->nodes) > N_LINE_COLOURS;
}

/* A single node has room for its writes too. */
static bool shows_writes(const struct chart *chart)
{
    return json_array_size(chart->nodes) == 1 &&
           json_is_number(json_object_get(json_array_get(chart->nodes, 0), "write_bytes"));
}

static void print_bandwidth(const struct chart *chart)
{
    if (shows_writes(chart))
        print_line(chart, 0, 1, true);
    if (has_many_nodes(chart))
        print_band(chart);
    else
        for (size_t node = 0; node < json_array_size(chart->nodes); node++)
            print_line(chart, node, node, false);
}

/* ---- Functions ---- */

static const char *colour_of(const struct chart *chart, const char *function)
{
    for (size_t i = 0; i < MEMCTL_COUNT(chart->leaders) && chart->leaders[i]; i++)
        if (strcmp(chart->leaders[i], function) == 0)
            return function_colours[i];
    return NULL;
}

static double seconds_in_lead(const struct model *model, const char *function)
{
    double seconds = 0;

    for (size_t i = 0; i < model->n_phases; i++)
        if (strcmp(model->phases[i].function, function) == 0)
            seconds += model->phases[i].to - model->phases[i].from;
    return seconds;
}

static void choose_leaders(struct chart *chart)
{
    for (size_t rank = 0; rank < MEMCTL_COUNT(chart->leaders); rank++) {
        const char *best = NULL;

        for (size_t i = 0; i < chart->model->n_phases; i++) {
            const char *function = chart->model->phases[i].function;

            if (!colour_of(chart, function) && (!best || seconds_in_lead(chart->model, function) >
                                                             seconds_in_lead(chart->model, best)))
                best = function;
        }
        chart->leaders[rank] = best;
    }
}

/* The inner picture cuts off a name that is longer than its phase. */
static void print_phase(const struct chart *chart, const struct phase *phase)
{
    const char *colour = colour_of(chart, phase->function);
    const double x = x_of(chart, phase->from), width = x_of(chart, phase->to) - x;

    if (colour)
        fprintf(chart->page,
                "<rect x='%.1f' y='%d' width='%.1f' height='%d' fill='%s' opacity='0.16'/>", x,
                STRIP_HEIGHT, width, BOTTOM - STRIP_HEIGHT, colour);
    fprintf(chart->page,
            "<svg x='%.1f' width='%.1f' height='%d'><rect width='100%%' height='100%%' fill='%s'/>",
            x, width, STRIP_HEIGHT, colour ? colour : PALE);
    html_print(chart->page, "<title>", phase->function, "</title>");
    if (width >= NARROWEST_LABEL)
        html_print(chart->page, "<text x='4' y='15'>", phase->function, "</text>");
    fputs("</svg>\n", chart->page);
}

/* ---- The figure ---- */

static void print_key(const struct chart *chart, const char *shape, const char *colour,
                      const char *label)
{
    fprintf(chart->page, "<span><i class='%s' style='background:%s'></i>", shape, colour);
    html_print(chart->page, "", label, "</span>\n");
}

static void print_legend(const struct chart *chart)
{
    const json_t *node = NULL;
    MEMCTL_TEXT(range, 64);

    memctl_text_add(&range, "range of %zu nodes", chart->band.n_nodes);
    fputs("<p class='legend'>", chart->page);
    if (has_many_nodes(chart)) {
        print_key(chart, "thin", line_colours[0], "mean");
        print_key(chart, "box", PALE, range.data);
    } else if (shows_writes(chart)) {
        print_key(chart, "thin", line_colours[0], "read and written");
        print_key(chart, "thin", line_colours[1], "written");
    } else {
        FOR_EACH (node, chart->nodes)
            if (!isnan(series_highest(&chart->model->timelines[node_at].series)))
                print_key(chart, "thin", line_colours[node_at], text_at(node, "name"));
    }
    fputs("</p>\n", chart->page);
    if (!chart->leaders[0])
        return;
    fprintf(chart->page, "<p class='legend'><span>Most CPU time%s:</span>\n",
            json_array_size(chart->nodes) > 1 ? " on the first node" : "");
    for (size_t i = 0; i < MEMCTL_COUNT(chart->leaders) && chart->leaders[i]; i++)
        print_key(chart, "box", function_colours[i], chart->leaders[i]);
    fputs("</p>\n", chart->page);
}

void html_print_timeline(FILE *page, const struct model *model)
{
    struct chart chart = {
        .page = page,
        .model = model,
        .nodes = json_object_get(model->json, "nodes"),
        .peak = number_at(model->json, "peak_bandwidth"),
    };

    model_band(model, &chart.band);
    if (chart.band.n_nodes == 0 || chart.band.to <= chart.band.from)
        return;
    chart.ceiling = 1.08 * fmax(MAX_TICKS, fmax(chart.band.highest, chart.peak));
    choose_leaders(&chart);
    fprintf(page,
            "<h2>DRAM bandwidth of a node</h2>\n"
            "<svg class='timeline' viewBox='0 0 %d %d' role='img' aria-label='Bandwidth over "
            "time'>\n",
            WIDTH, HEIGHT);
    for (size_t i = 0; i < model->n_phases; i++)
        print_phase(&chart, &model->phases[i]);
    print_axes(&chart);
    print_bandwidth(&chart);
    if (chart.peak > 0)
        print_peak(&chart);
    fputs("</svg>\n", page);
    print_legend(&chart);
}
