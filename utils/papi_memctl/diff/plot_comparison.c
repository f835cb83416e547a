/* SPDX-License-Identifier: BSD-3-Clause */
/* A pair of bars for the job and for the leading regions and functions, in time and in bytes. */
#include <math.h>

#include "diff/comparison.h"

enum {
    MAX_ROWS = 12,
    LONGEST_NAME = 32,
};

struct chart {
    const json_t *comparison;
    json_t *entries;
    size_t first_function;
};

static double longer_side(const json_t *entry, size_t measure)
{
    return fmax(json_number_value(side_value(entry, BEFORE, measure)),
                json_number_value(side_value(entry, AFTER, measure)));
}

/* Moves the entries with the most time to the chart, until that has `n`. */
static void take_longest(struct chart *chart, json_t *entries, size_t n)
{
    while (json_array_size(chart->entries) < n && json_array_size(entries) > 0) {
        const json_t *entry = NULL;
        size_t best = 0;

        FOR_EACH (entry, entries)
            if (longer_side(entry, SECONDS) > longer_side(json_array_get(entries, best), SECONDS))
                best = entry_at;
        json_array_append(chart->entries, json_array_get(entries, best));
        json_array_remove(entries, best);
    }
    json_decref(entries);
}

/* CPU time would dwarf the job's time, so functions have a scale of their own. */
static bool is_cpu_time(const struct chart *chart, size_t row, size_t measure)
{
    return measure == SECONDS && row >= chart->first_function;
}

static double full_length(const struct chart *chart, size_t row, size_t measure)
{
    const json_t *entry = NULL;
    double longest = 1e-9;

    FOR_EACH (entry, chart->entries)
        if (is_cpu_time(chart, entry_at, measure) == is_cpu_time(chart, row, measure))
            longest = fmax(longest, longer_side(entry, measure));
    return longest;
}

static void print_bar(FILE *script, const struct chart *chart, size_t row, size_t side,
                      size_t measure)
{
    const json_t *entry = json_array_get(chart->entries, row);
    const json_t *value = side_value(entry, side, measure);
    MEMCTL_TEXT(label, 64);

    if (value && is_lower_bound(chart->comparison, entry, side, measure))
        memctl_text_add(&label, ">=");
    if (value && measure == BYTES)
        add_scaled(&label, json_number_value(value), "B");
    else if (value)
        memctl_text_add(&label, "%.2f s%s", json_number_value(value),
                        is_cpu_time(chart, row, measure) ? " of CPU" : "");
    fprintf(script, "%.2f %.6g \"%s\"\n", (double)row + (side == BEFORE ? -0.2 : 0.2),
            json_number_value(value) / full_length(chart, row, measure), label.data);
}

static void print_panel(FILE *script, const struct chart *chart, size_t measure)
{
    for (size_t side = 0; side < N_SIDES; side++) {
        fprintf(script, "$%s << END\n", side_names[side]);
        for (size_t row = 0; row < json_array_size(chart->entries); row++)
            print_bar(script, chart, row, side, measure);
        fputs("END\n", script);
    }
    fputs("plot ", script);
    for (size_t side = 0; side < N_SIDES; side++)
        fprintf(script,
                "$%s using 2:1:(0):2:($1-0.19):($1+0.19) with boxxyerror linecolor '%s' title '%s',"
                " '' using 2:1:3 with labels left offset 0.5,0 font ',8' notitle%s",
                side_names[side], side == BEFORE ? "#999999" : "#0072b2", side_names[side],
                side == BEFORE ? ", " : "\n");
}

static void print_script(FILE *script, const void *context)
{
    const struct chart *chart = context;
    const json_t *entry = NULL;

    FOR_EACH (entry, chart->entries) {
        fprintf(script, "set label %zu ", entry_at + 1);
        gnuplot_print_text(script, text_at(entry, "name"), LONGEST_NAME);
        fprintf(script, " at graph -0.03, first %zu right noenhanced\n", entry_at);
    }
    fprintf(script,
            "set yrange [%zu-0.4:-0.6]\nset xrange [0:1.6]\nunset tics\nset border 2\nunset key\n"
            "set style fill solid noborder\n"
            "set multiplot layout 1,2 margins 0.3,0.99,0.08,0.9 spacing 0.02\n"
            "set xlabel 'time'\n",
            json_array_size(chart->entries));
    print_panel(script, chart, SECONDS);
    fputs("unset label\nunset title\nset key at graph 1, screen 0.97 horizontal\n"
          "set xlabel 'bytes'\n",
          script);
    print_panel(script, chart, BYTES);
    fputs("unset multiplot\n", script);
}

int plot_comparison(const struct picture *picture, const json_t *comparison)
{
    struct chart chart = {comparison, json_pack("[O]", json_object_get(comparison, "job")), 0};
    json_t *functions = functions_to_show(comparison);

    take_longest(&chart, json_copy(json_object_get(comparison, "regions")),
                 json_array_size(functions) > 0 ? MAX_ROWS / 2 : MAX_ROWS);
    chart.first_function = json_array_size(chart.entries);
    take_longest(&chart, functions, MAX_ROWS);

    const int status = picture_draw(picture, "Before and after", print_script, &chart);

    json_decref(chart.entries);
    return status;
}
