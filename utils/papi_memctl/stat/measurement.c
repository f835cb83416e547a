/* SPDX-License-Identifier: BSD-3-Clause */
#include "stat/measurement.h"

#include <math.h>
#include <unistd.h>

#include "common/files.h"

enum {
    PLOT_INTERVAL_MS = 100,
    ROTATIONS_PER_INTERVAL = 3, /* of a multiplexed set's passes, at least */
};

struct measurement *measurement_create(const struct options *options)
{
    struct measurement *run = allocate(sizeof(*run));

    run->options = run->recorder.options = options;
    run->output_path = expand_path(options->output);
    run->plot_path = expand_path(options->plot);
    return run;
}

void measurement_destroy(struct measurement *run)
{
    output_close(&run->recorder.output);
    counting_close(&run->counting);
    picture_close(&run->plot.picture);
    table_free(&run->table);
    selection_free(&run->selection);
    peak_free(&run->peak);
    memctl_close(run->core);
    free(run->output_path);
    free(run->plot_path);
    free(run);
}

/* ---- Preparing ---- */

static int select_quantities(struct measurement *run)
{
    const struct options *options = run->options;
    struct selection *selection = &run->selection;
    const bool is_default = options->events.n == 0 && options->metrics.n == 0;
    int status = is_default ? selection_add_bytes(selection)
                            : selection_add_all(selection, &options->events, &options->metrics);

    if (status != EXIT_YES || options->format == FORMAT_PROMETHEUS)
        return status;
    run->recorder.first_in_rows = is_default ? selection->n_quantities : 0;
    if (is_default || options->plot)
        status = selection_add_metrics(selection, "bandwidth");
    /* A peak from the environment takes no counters that the user did not ask for. */
    if (status != EXIT_YES || (!options->peak && !selection_find(selection, "total_bandwidth")))
        return status;
    status = peak_read(&run->peak, options->peak);
    if (status == EXIT_YES)
        status =
            peak_check_machine(&run->peak, memctl_info(run->core).title, count_sockets(run->core));
    return status == EXIT_YES && run->peak.bandwidth > 0 ? selection_add_peak_share(selection)
                                                         : status;
}

static int choose_interval(struct measurement *run)
{
    const struct options *options = run->options;
    const double shortest = ROTATIONS_PER_INTERVAL * run->counting.rotation;

    if (options->interval_ms == 0) {
        run->interval = options->plot ? fmax(PLOT_INTERVAL_MS / 1e3, shortest) : INFINITY;
        return EXIT_YES;
    }
    run->interval = options->interval_ms / 1e3;
    if (run->interval >= shortest - 1e-9)
        return EXIT_YES;
    return FAIL(EXIT_BAD_INPUT,
                "these events take turns on the counters, and -I %d is too short for every pass "
                "to run; use -I %.0f or more%s",
                options->interval_ms, ceil(shortest * 1e3 - 1e-6),
                run->counting.is_multiplexed ? ", or fewer events" : "");
}

static bool can_be_live(const struct measurement *run)
{
    const struct options *options = run->options;

    return options->interval_ms && options->format == FORMAT_TEXT && !options->output &&
           !options->is_once && live_is_possible(STDERR_FILENO) &&
           memctl_check_sum(run->core, MEMCTL_EVERYWHERE) == MEMCTL_OK &&
           run->selection.n_requests * memctl_info(run->core).n_boxes < MEMCTL_MAX_EVENTS;
}

int measurement_prepare(struct measurement *run)
{
    const struct options *options = run->options;
    int status = machine_open_counting(&run->core);

    run->selection = (struct selection){.core = run->core,
                                        .ignores_once = options->is_once ||
                                                        options->format == FORMAT_PROMETHEUS};
    if (status == EXIT_YES)
        status = select_quantities(run);
    if (status != EXIT_YES)
        return status;
    if (options->split == SPLIT_NODES && memctl_check_nodes(run->core) != MEMCTL_OK)
        return FAIL(EXIT_NO, "--per-node: %s", memctl_reason());
    run->is_live = can_be_live(run);
    if (!counting_open(&run->counting, &run->selection,
                       run->is_live ? SPLIT_CHANNELS : options->split))
        return FAIL(EXIT_NO, "%s", memctl_reason());
    run->table = table_make(&run->counting, &run->peak, options->split);
    return choose_interval(run);
}

int measurement_open_plot(struct measurement *run)
{
    const int status = run->plot_path ? plot_open(&run->plot, run->plot_path) : EXIT_YES;

    run->plot.has_only_total = !selection_find(&run->selection, "read_bandwidth");
    return status;
}

int measurement_open_output(struct measurement *run, struct child *child)
{
    const int status = output_open(&run->recorder.output, run->output_path, child);

    if (status == EXIT_YES && run->is_live)
        run->live = live_make(&run->recorder.output, &run->counting, &run->peak);
    return status;
}

/* ---- Measuring ---- */

int measurement_start(struct measurement *run)
{
    if (!intervals_start(&run->intervals, &run->counting))
        return FAIL(EXIT_NO, "cannot start counting: %s", memctl_reason());
    record_start(&run->recorder);
    run->recorder.output.intervals = &run->intervals;
    run->schedule = schedule_make(run->options, run->interval, run->intervals.started_at);
    schedule_add_reads(&run->schedule, run->core, run->intervals.started_at);
    return EXIT_YES;
}

static double bytes_of(const struct measurement *run, const char *metric)
{
    const struct value value =
        sample_value(&run->counting, &run->intervals.last, selection_find(&run->selection, metric),
                     MEMCTL_EVERYWHERE);

    return has_number(value) ? value.number * run->intervals.last.seconds : NAN;
}

static void add_point(struct measurement *run)
{
    const bool has_only_total = run->plot.has_only_total;

    plot_add(&run->plot, (struct plot_point){
                             run->intervals.time,
                             bytes_of(run, has_only_total ? "total_bandwidth" : "read_bandwidth"),
                             has_only_total ? 0 : bytes_of(run, "write_bandwidth"),
                         });
}

static void take_interval(struct measurement *run, bool is_last)
{
    const struct options *options = run->options;
    const struct sample *interval = &run->intervals.last;
    const bool had_error = run->intervals.error[0];

    if (!intervals_take(&run->intervals, is_last))
        return;
    if (!had_error && run->intervals.error[0] &&
        (options->output || (options->format == FORMAT_TEXT && !is_last)))
        complain("not counted: %s", run->intervals.error);
    if (options->interval_ms) {
        table_fill(&run->table, interval);
        record_interval(&run->recorder, run->intervals.time, &run->table);
    }
    if (run->is_live && !is_last)
        live_draw(&run->live, interval);
    /* The sliver after the last whole interval would be drawn as a spike. */
    if (options->plot && !(is_last && run->plot.n_points && interval->seconds < run->interval / 4))
        add_point(run);
}

double measurement_pause(const struct measurement *run)
{
    return schedule_due(&run->schedule) - seconds_now();
}

bool measurement_advance(struct measurement *run)
{
    const enum task task = schedule_next(&run->schedule, seconds_now());

    if (task == TASK_READ)
        intervals_refresh(&run->intervals);
    else if (task == TASK_INTERVAL)
        take_interval(run, false);
    return task != TASK_END;
}

/* ---- Ending ---- */

void measurement_take_totals(struct measurement *run)
{
    take_interval(run, true);
    live_hide(&run->live);
    table_fill(&run->table, &run->intervals.totals);
}

const char *measurement_error(const struct measurement *run)
{
    const struct slots *slots = &run->counting.slots;

    if (run->intervals.error[0])
        return run->intervals.error;
    for (size_t i = 1; i < slots->n && !run->selection.ignores_once; i++)
        if (memctl_request_info(run->selection.requests[slots->at[i].request]).is_once &&
            run->intervals.totals.values[i].coverage == 0)
            return "events with ':once' count only in the node's first rank, and the launcher's "
                   "variables say that this is another";
    return NULL;
}

int measurement_finish(struct measurement *run)
{
    int status = output_flush(&run->recorder.output);
    char *command = command_line(run->options->arguments);

    if (run->plot.n_points > 0 &&
        plot_draw(&run->plot, *command ? command : memctl_info(run->core).title) != EXIT_YES)
        status = EXIT_NO;
    free(command);
    return status;
}
