/* SPDX-License-Identifier: BSD-3-Clause */
/* papi_memctl report: summarise a recording, stat's records or PAPI's high-level output. */
#include "common/cli.h"
#include "report/html.h"
#include "report/print.h"

#define LATEST_SECONDS 1e9

static struct model_options asked;
static const char *page;

static int draw(const struct model *model, const struct picture *picture)
{
    const bool has_only_regions = json_object_get(json_object_get(model->json, "job"), "threads");

    return has_only_regions ? plot_regions(model, picture) : plot_nodes(model, picture);
}

static void print(const struct model *model, enum format format)
{
    const json_t *sentence = NULL;

    if (format == FORMAT_TEXT) {
        print_as_text(model);
        return;
    }
    FOR_EACH (sentence, json_object_get(model->json, "notes"))
        complain("%s", json_string_value(sentence));
    if (format == FORMAT_CSV)
        print_as_csv(model);
    else
        print_json(model->json);
}

static int run_report(const struct options *options)
{
    struct picture picture = {.path = NULL};
    struct model model = {.json = NULL};

    if (asked.to > 0 && asked.to <= asked.from)
        return FAIL(EXIT_BAD_INPUT, "--to must be later than --from");
    asked.peak = options->peak;
    asked.keeps_timelines = options->plot || page;

    int status = options->plot ? picture_open(&picture, options->plot) : EXIT_YES;

    if (status == EXIT_YES)
        status = model_build(&model, options->arguments, &asked);
    if (status == EXIT_YES) {
        if ((options->plot && draw(&model, &picture) != EXIT_YES) || !report_has_counts(model.json))
            status = EXIT_NO;
        if (page && html_write(page, &model) != EXIT_YES)
            status = EXIT_NO;
        print(&model, options->format);
    }
    picture_close(&picture);
    model_free(&model);
    return status;
}

static int take_time(const struct option_row *row, const char *value)
{
    const bool is_from = row->name[0] == 'f';
    char *end = NULL;
    const double seconds = strtod(value, &end);

    if (end == value || *end != '\0' ||
        !((is_from ? seconds >= 0 : seconds > 0) && seconds <= LATEST_SECONDS))
        return FAIL(EXIT_BAD_INPUT,
                    "--%s takes seconds from the run's start, such as 2.5, not '%s'", row->name,
                    value);
    *(is_from ? &asked.from : &asked.to) = seconds;
    return EXIT_YES;
}

static const struct option_row report_options[] = {
    {"from", 0, "S", "leave out the run's first S seconds", .take = take_time},
    {"to", 0, "S", "leave out what follows its first S seconds", .take = take_time},
    PEAK_OPTION,
    {"flops", 0, "EVENT", "the event that counts operations (default: PAPI_DP_OPS)",
     .text = &asked.flops},
    {"plot", 0, "FILE", "draw the nodes over time, or PAPI's loose regions, in a .png or .svg file",
     .text = &given.plot},
    {"html", 0, "FILE", "also write the report as one web page", .text = &page},
    {"mixed", 0, NULL, "take loose files for one whole job, though nothing shows that they are",
     .flag = &asked.is_mixed},
    CSV_OPTION,
    JSON_OPTION,
    {.name = NULL},
};

const struct subcommand report_subcommand = {
    .name = "report",
    .summary = "Say whether a run was memory-bound, and where",
    .options = report_options,
    .run = run_report,
    .takes_arguments = true,
    .usage = "Usage: papi_memctl report [OPTION]... [PATH]...\n"
             "Show a run's memory traffic by node, region and function. PATH is a recording, or a\n"
             "folder of them, whose newest is taken (default: " DEFAULT_RUNS
             "). Or the PATHs are loose\n"
             "files of 'stat --json' or PAPI's high-level API, folders of them, or - for standard "
             "input.\n",
    .examples = "  srun papi_memctl record -- ./app\n"
                "  papi_memctl report\n"
                "  papi_memctl report --from 30 --html run.html\n"
                "  papi_memctl report --peak peak.json run.*.json\n",
};
