/* SPDX-License-Identifier: BSD-3-Clause */
/* papi_memctl report: summarise stat's records and the output of PAPI's high-level API. */
#include <math.h>
#include <string.h>

#include "common/cli.h"
#include "common/json_file.h"
#include "report/job.h"
#include "report/notes.h"
#include "report/paths.h"
#include "report/plots.h"
#include "report/print.h"
#include "report/regions.h"
#include "report/same_job.h"
#include "report/slim.h"

struct summary {
    const struct options *options;
    struct peak peak;
    struct picture picture;
    struct records records;
    struct folders folders;
    struct slimmer slimmer;
    json_t *notes;

    const char *file;     /* that is being read */
    size_t ranks_in_file; /* so far */
};

/* ---- Reading ---- */

static int take_object(void *context, const json_t *object)
{
    struct summary *summary = context;
    const char *file = summary->file;

    if (records_recognise(object))
        return records_take(&summary->records, file, object);
    if (strcmp(text_at(object, "type"), "peak") == 0)
        return FAIL(EXIT_BAD_INPUT, "'%s' is a peak, not a run; give it with --peak", file);
    if (!rank_file_recognise(object))
        return FAIL(
            EXIT_BAD_INPUT,
            "'%s' is JSON of another tool: it is not from 'papi_memctl stat --json', nor from "
            "the high-level API of PAPI 7",
            file);
    /* PAPI appends to a rank's file, if there is one. */
    if (summary->ranks_in_file++ > 0)
        return FAIL(EXIT_BAD_INPUT, "'%s' holds two runs of the same rank", file);
    return folders_take(&summary->folders, file, object);
}

static char *rewrite_line(void *context, const char *line)
{
    struct summary *summary = context;
    char *slim = slim_line(&summary->slimmer, line);

    return slim ? slim : rank_file_mend_line(line);
}

static int take_file(void *context, const char *path)
{
    struct summary *summary = context;
    const struct json_reader reader = {
        .take = take_object, .rewrite = rewrite_line, .context = summary};

    summary->file = path;
    summary->ranks_in_file = 0;

    const int status = json_file_read(path, &reader);
    const int end_status = records_end_file(&summary->records, status == EXIT_YES);

    slim_forget(&summary->slimmer);
    return status == EXIT_YES ? end_status : status;
}

static int check_inputs(struct summary *summary)
{
    const struct records *records = &summary->records;

    if (records->n_nodes == 0 && summary->folders.n == 0)
        return FAIL(EXIT_BAD_INPUT, "'%s' has no record of a run", summary->options->arguments[0]);
    if (summary->options->flops && summary->folders.n == 0)
        return FAIL(EXIT_BAD_INPUT, "--flops needs the output of PAPI's high-level API");
    if (!summary->options->is_mixed && same_job_check(records, summary->notes) != EXIT_YES)
        return EXIT_BAD_INPUT;
    for (size_t i = 0; i < records->n_nodes; i++) {
        const char *controller = text_at(records->nodes[i].total, "controller");

        if (*controller &&
            peak_check_machine(&summary->peak, controller, records->nodes[i].n_sockets) != EXIT_YES)
            return EXIT_BAD_INPUT;
    }
    return summary->folders.n > 0 ? folders_end(&summary->folders) : EXIT_YES;
}

/* ---- Writing ---- */

static json_t *build_report(struct summary *summary)
{
    const double peak = summary->peak.bandwidth;
    json_t *report = json_object();

    if (summary->records.n_nodes > 0)
        job_put(report, &summary->records, &summary->peak, summary->notes);
    else
        regions_put_nodes(report, &summary->folders, peak);
    regions_put(report, &summary->folders, peak);
    put_number(report, "peak_bandwidth", peak > 0 ? peak : NAN);
    put(report, "notes", notes_list(summary->notes));
    return report;
}

static int draw(const struct summary *summary, const json_t *report)
{
    const double peak = summary->peak.bandwidth;

    if (summary->records.n_nodes > 0)
        return plot_nodes(&summary->picture, &summary->records, peak);
    return plot_regions(&summary->picture, json_object_get(report, "regions"), peak);
}

/* One lost call leaves the job without a sum, though its other regions have theirs. */
static bool has_counts(const json_t *report)
{
    const json_t *region = NULL;

    FOR_EACH (region, json_object_get(report, "regions"))
        if (number_at(region, "counted_nodes") > 0)
            return true;
    return number_at(json_object_get(report, "job"), "counted_nodes") > 0;
}

static int write_report(struct summary *summary)
{
    const enum format format = summary->options->format;
    json_t *report = build_report(summary);
    const json_t *sentence = NULL;
    int status = has_counts(report) ? EXIT_YES : EXIT_NO;

    if (summary->options->plot && draw(summary, report) != EXIT_YES)
        status = EXIT_NO;
    if (format != FORMAT_TEXT)
        FOR_EACH (sentence, json_object_get(report, "notes"))
            complain("%s", json_string_value(sentence));
    print_report(report, format == FORMAT_JSON, format == FORMAT_CSV ? print_rows : print_tables);
    return status;
}

static int run_report(const struct options *options)
{
    if (!options->arguments[0])
        return FAIL(EXIT_BAD_INPUT,
                    "report needs files of 'stat --json', or a papi_hl_output folder");

    json_t *notes = json_object();
    struct summary summary = {
        .options = options,
        .records = {.keeps_series = options->plot != NULL},
        .folders = {.flops = options->flops, .is_mixed = options->is_mixed, .notes = notes},
        .slimmer = {.keeps_bandwidth = options->plot != NULL},
        .notes = notes,
    };
    int status = peak_read(&summary.peak, options->peak);

    if (status == EXIT_YES && options->plot)
        status = picture_open(&summary.picture, options->plot);
    if (status == EXIT_YES)
        status = paths_walk(options->arguments, take_file, &summary);
    if (status == EXIT_YES)
        status = check_inputs(&summary);
    if (status == EXIT_YES)
        status = write_report(&summary);
    picture_close(&summary.picture);
    folders_free(&summary.folders);
    records_free(&summary.records);
    peak_free(&summary.peak);
    json_decref(notes);
    return status;
}

static const struct option_row report_options[] = {
    PEAK_OPTION,
    {"flops", 0, "EVENT", "the event that counts operations (default: PAPI_DP_OPS)",
     .text = &given.flops},
    {"plot", 0, "FILE", "draw the nodes over time, or the regions, in a .png or .svg file",
     .text = &given.plot},
    {"mixed", 0, NULL, "accept files of different programs, times or machines",
     .flag = &given.is_mixed},
    CSV_OPTION,
    JSON_OPTION,
    {.name = NULL},
};

const struct command report_command = {
    .name = "report",
    .summary = "Summarise a job's nodes, or a program's regions",
    .options = report_options,
    .run = run_report,
    .takes_arguments = true,
    .usage =
        "Usage: papi_memctl report [OPTION]... PATH...\n"
        "Show the bytes and bandwidth of each node and of the job, from the files of\n"
        "'stat --json'; or of each region, from the output of PAPI's high-level API. A PATH is a\n"
        "file, a folder to search for *.json, or - for standard input.\n",
    .examples = "  mpiexec -n 256 papi_memctl stat --once --json -o run.%h.json -- ./app\n"
                "  papi_memctl report --peak peak.json run.*.json\n"
                "  PAPI_EVENTS=memctl:::READ_BYTES,memctl:::WRITE_BYTES,PAPI_DP_OPS ./app\n"
                "  papi_memctl report papi_hl_output\n",
};
