/* SPDX-License-Identifier: BSD-3-Clause */
/* papi_memctl diff: what changed from one run to another. */
#include <string.h>

#include "common/cli.h"
#include "diff/comparison.h"
#include "report/model.h"

/* Appends the two paths to compare, the earlier last but one. */
static int choose_runs(char *const *arguments, struct names *runs)
{
    if (arguments[0] && arguments[1] && arguments[2])
        return FAIL(EXIT_BAD_INPUT, "diff compares two runs, but '%s' is a third", arguments[2]);
    if (arguments[0] && arguments[1]) {
        for (size_t side = 0; side < N_SIDES; side++)
            names_add(runs, arguments[side], strlen(arguments[side]));
        return EXIT_YES;
    }

    const char *folder = arguments[0] ? arguments[0] : DEFAULT_RUNS;

    list_runs(folder, runs);
    if (runs->n < N_SIDES)
        return FAIL(EXIT_BAD_INPUT,
                    "diff needs two runs, and '%s' has %zu; make them with 'papi_memctl record', "
                    "or name both",
                    folder, runs->n);
    return EXIT_YES;
}

static int read_side(struct model *model, char *path)
{
    const int status = model_build(model, (char *[]){path, NULL}, &(struct model_options){0});
    json_t *run = json_object_get(model->json, "run");

    if (status != EXIT_YES)
        return status;
    if (!*text_at(run, "path"))
        put_text(run, "path", path);
    if (has_status(json_object_get(model->json, "job"), "not counted"))
        return FAIL(EXIT_NO, "'%s' has no total to compare; 'papi_memctl report' says why", path);
    return EXIT_YES;
}

static int show(const struct options *options, json_t *comparison)
{
    struct picture picture = {.path = NULL};
    int status = options->plot ? picture_open(&picture, options->plot) : EXIT_YES;

    if (status == EXIT_YES) {
        print_result(json_incref(comparison), options->format == FORMAT_JSON,
                     options->format == FORMAT_CSV ? print_comparison_csv : print_comparison);
        status = options->plot ? plot_comparison(&picture, comparison) : EXIT_YES;
    }
    picture_close(&picture);
    json_decref(comparison);
    return status;
}

static int run_diff(const struct options *options)
{
    struct model models[N_SIDES] = {{0}};
    struct names runs = {0};
    int status = choose_runs(options->arguments, &runs);

    for (size_t side = 0; side < N_SIDES && status == EXIT_YES; side++)
        status = read_side(&models[side], runs.at[runs.n - N_SIDES + side]);
    if (status == EXIT_YES)
        status = show(options, compare_reports(models[BEFORE].json, models[AFTER].json));
    for (size_t side = 0; side < N_SIDES; side++)
        model_free(&models[side]);
    names_free(&runs);
    return status;
}

static const struct option_row diff_options[] = {
    {"plot", 0, "FILE", "draw the times and bytes in a .png or .svg file", .text = &given.plot},
    CSV_OPTION,
    JSON_OPTION,
    {.name = NULL},
};

const struct subcommand diff_subcommand = {
    .name = "diff",
    .summary = "Compare two runs",
    .options = diff_options,
    .run = run_diff,
    .takes_arguments = true,
    .usage = "Usage: papi_memctl diff [OPTION]... [BEFORE AFTER | DIR]\n"
             "Show the change in time, bytes and bandwidth of the job, its regions and its\n"
             "functions. BEFORE and AFTER are paths that 'report' takes. Without them, compare\n"
             "the last two runs in DIR (default: " DEFAULT_RUNS ").\n",
    .examples = "  papi_memctl record -- ./app\n"
                "  papi_memctl record -- ./app --blocked\n"
                "  papi_memctl diff\n",
};
