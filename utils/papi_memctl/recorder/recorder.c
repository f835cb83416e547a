/* SPDX-License-Identifier: BSD-3-Clause */
#include "recorder/recorder.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

enum {
    ROTATIONS_PER_INTERVAL = 3, /* of a multiplexed set's passes, at least */
};

/* ---- Preparing ---- */

static int select_quantities(struct recorder *recorder)
{
    const struct options *options = recorder->options;
    struct selection *selection = &recorder->selection;
    const bool is_default = options->events.n == 0 && options->metrics.n == 0;
    int status = is_default ? selection_add_bytes(selection)
                            : selection_add_all(selection, &options->events, &options->metrics);

    if (status == EXIT_YES && recorder->shows_rates && (is_default || options->plot))
        status = selection_add_metrics(selection, "bandwidth");
    /* A peak from the environment takes no counters that the user did not ask for. */
    if (status != EXIT_YES || (!options->peak && !selection_find(selection, "total_bandwidth")))
        return status;
    status = peak_read(&recorder->peak, options->peak);
    if (status == EXIT_YES)
        status = peak_check_machine(&recorder->peak, memctl_info(recorder->core).title,
                                    count_sockets(recorder->core));
    return status == EXIT_YES && recorder->peak.bandwidth > 0 ? selection_add_peak_share(selection)
                                                              : status;
}

static double interval_of(const struct recorder *recorder)
{
    if (recorder->options->interval_ms)
        return recorder->options->interval_ms / 1e3;
    return recorder->usual_interval > 0 ? fmax(recorder->usual_interval,
                                               ROTATIONS_PER_INTERVAL * recorder->counting.rotation)
                                        : INFINITY;
}

static int check_interval(const struct recorder *recorder)
{
    const double shortest = ROTATIONS_PER_INTERVAL * recorder->counting.rotation;

    if (interval_of(recorder) >= shortest - 1e-9)
        return EXIT_YES;
    return FAIL(EXIT_BAD_INPUT,
                "these events take turns on the counters, and -I %d is too short for every pass "
                "to run; use -I %.0f or more%s",
                recorder->options->interval_ms, ceil(shortest * 1e3 - 1e-6),
                recorder->counting.is_multiplexed ? ", or fewer events" : "");
}

int recorder_prepare(struct recorder *recorder)
{
    const struct options *options = recorder->options;
    int status = recorder->core ? EXIT_YES : machine_open_counting(&recorder->core);

    recorder->selection = (struct selection){
        .core = recorder->core, .ignores_once = recorder->ranks || recorder->keeps_trying};
    if (status == EXIT_YES)
        status = select_quantities(recorder);
    if (status != EXIT_YES)
        return status;
    if (options->split == SPLIT_NUMA_NODES && memctl_check_nodes(recorder->core) != MEMCTL_OK)
        return FAIL(EXIT_NO, "--per-node: %s", memctl_reason());
    recorder->shows_channels &=
        memctl_check_sum(recorder->core, MEMCTL_EVERYWHERE) == MEMCTL_OK &&
        recorder->selection.n_requests * memctl_info(recorder->core).n_boxes < MEMCTL_MAX_EVENTS;
    if (!counting_open(&recorder->counting, &recorder->selection,
                       recorder->shows_channels ? SPLIT_CHANNELS : options->split))
        return FAIL(EXIT_NO, "%s", memctl_reason());
    recorder->grid = grid_make(&recorder->counting, &recorder->peak, options->split);
    status = check_interval(recorder);
    recorder->is_prepared = status == EXIT_YES;
    return status;
}

static void undo_prepare(struct recorder *recorder)
{
    counting_close(&recorder->counting);
    free(recorder->grid.rows);
    selection_free(&recorder->selection);
    peak_free(&recorder->peak);
    memctl_close(recorder->core);
    recorder->grid.rows = NULL;
    recorder->selection = (struct selection){.core = NULL};
    recorder->core = NULL;
    recorder->is_prepared = false;
}

int recorder_open(struct recorder *recorder)
{
    int status = EXIT_YES;

    for (const struct sink **sink = recorder->sinks; *sink; sink++) {
        if (status == EXIT_YES && (*sink)->open)
            status = (*sink)->open(recorder);
        if (status != EXIT_YES)
            *sink = NULL;
    }
    return status;
}

int recorder_close(struct recorder *recorder)
{
    int status = recorder->output.file ? output_flush(&recorder->output) : EXIT_YES;

    for (const struct sink **sink = recorder->sinks; *sink; sink++)
        if ((*sink)->close && (*sink)->close(recorder) != EXIT_YES)
            status = EXIT_NO;
    output_close(&recorder->output);
    undo_prepare(recorder);
    json_decref(recorder->ranks);
    free(recorder->last_said);
    return status;
}

/* ---- CPU time.  Interrupts are left out, since they may be the command's own messages. ---- */

static double node_busy_seconds(void)
{
    FILE *file = fopen("/proc/stat", "re");
    char line[256] = "";
    char *at = line + strlen("cpu");
    double ticks = file && fgets(line, sizeof(line), file) ? 0 : NAN;

    for (int i = 0; i < 3; i++) /* user, nice and system */
        ticks += strtod(at, &at);
    if (file)
        fclose(file);
    return ticks / (double)sysconf(_SC_CLK_TCK);
}

static void add_cpu_time(struct recorder *recorder)
{
    const double busy = node_busy_seconds();
    const double own = seconds_by(CLOCK_PROCESS_CPUTIME_ID);

    recorder->busy_seconds += busy - recorder->busy_before;
    recorder->own_seconds += own - recorder->own_before;
    recorder->busy_before = busy;
    recorder->own_before = own;
}

double recorder_others_share(const struct recorder *recorder)
{
    return others_share(recorder->busy_seconds, recorder->own_seconds);
}

/* ---- Measuring ---- */

static void note_start(struct recorder *recorder)
{
    struct timespec now;
    struct tm utc;

    recorder->started_at = recorder->is_counting ? recorder->intervals.started_at : seconds_now();
    clock_gettime(CLOCK_REALTIME, &now);

    const size_t length =
        strftime(recorder->start, sizeof(recorder->start), "%FT%T", gmtime_r(&now.tv_sec, &utc));

    snprintf(recorder->start + length, sizeof(recorder->start) - length, ".%06ldZ",
             now.tv_nsec / 1000);
    recorder->schedule =
        schedule_make(recorder->limits, interval_of(recorder), recorder->started_at);
    if (recorder->is_counting)
        schedule_add_reads(&recorder->schedule, recorder->core, recorder->started_at);
}

static int start_counting(struct recorder *recorder)
{
    recorder->is_counting =
        recorder->is_prepared && intervals_start(&recorder->intervals, &recorder->counting);
    recorder->output.intervals = recorder->is_counting ? &recorder->intervals : NULL;
    if (recorder->is_prepared && !recorder->is_counting)
        complain("cannot start counting: %s", memctl_reason());
    return recorder->is_counting ? EXIT_YES : EXIT_NO;
}

int recorder_start(struct recorder *recorder)
{
    const char *command = recorder->options->arguments[0];

    add_cpu_time(recorder);
    recorder->busy_seconds = 0;
    recorder->own_seconds = command && !launcher_delegates(command) ? 0 : NAN;
    if (recorder->is_prepared)
        take_first_complaint();

    const int status = start_counting(recorder);

    if (status != EXIT_YES)
        snprintf(recorder->intervals.error, sizeof(recorder->intervals.error), "%s",
                 take_first_complaint());
    note_start(recorder);
    recorder->is_delayed = recorder->delay_ms > 0;
    recorder->error = recorder->is_counting ? NULL : recorder->intervals.error;
    return status;
}

static void try_again(struct recorder *recorder)
{
    undo_prepare(recorder);
    recorder_prepare(recorder);
    if (start_counting(recorder) != EXIT_YES)
        return;
    recorder->error = NULL;
    schedule_add_reads(&recorder->schedule, recorder->core, seconds_now());
}

static void take_interval(struct recorder *recorder, bool is_last)
{
    const struct options *options = recorder->options;
    struct intervals *intervals = &recorder->intervals;

    if (recorder->is_counting && !intervals_take(intervals, is_last))
        return;
    recorder->seconds =
        recorder->is_counting ? intervals->time : seconds_now() - recorder->started_at;
    /* Records on standard error say so themselves, but for the intervals in text. */
    if (intervals->fault[0] &&
        (recorder->output.path || options->output || (options->format == FORMAT_TEXT && !is_last)))
        complain("not counted: %s", intervals->fault);
    if (recorder->is_counting)
        grid_fill(&recorder->grid, &intervals->last);
    TELL_SINKS(recorder, interval, recorder);
    if (!recorder->keeps_trying || is_last)
        return;
    /* An agent with counters of its own would keep them from the users of a broker that is back. */
    if (recorder->is_counting && memctl_set_could_lease(recorder->counting.set)) {
        counting_stop(&recorder->counting);
        start_counting(recorder);
    }
    if (!recorder->is_counting)
        try_again(recorder);
}

/* A lasting fault is logged once: what the start or the last interval said is not said again. */
static void take_interval_quietly(struct recorder *recorder, bool is_last)
{
    char *said = NULL;
    size_t size = 0;
    FILE *stream = must(open_memstream(&said, &size));
    FILE *log = complain_to(stream);

    take_first_complaint();
    take_interval(recorder, is_last);
    complain_to(log);
    fclose(stream);
    must(said);
    if (recorder->last_said
            ? strcmp(said, recorder->last_said) != 0
            : !recorder->error || strcmp(take_first_complaint(), recorder->error) != 0) {
        fputs(said, log);
        fflush(log);
    }
    free(recorder->last_said);
    recorder->last_said = said;
}

/* Returns whether the run goes on after the delay. */
static bool await_delay(struct recorder *recorder, recorder_wait *wait, void *context)
{
    const double end = recorder->started_at + recorder->delay_ms / 1e3;
    bool goes_on = true;

    while (goes_on && seconds_now() < end)
        goes_on = wait(context, end - seconds_now());
    if (recorder->is_counting)
        intervals_restart(&recorder->intervals,
                          goes_on ? NULL : "the run ended within the delay of -D");
    recorder->is_delayed = false;
    note_start(recorder);
    return goes_on;
}

static const char *error_of(const struct recorder *recorder)
{
    const struct counting *counting = &recorder->counting;

    if (recorder->intervals.error[0])
        return recorder->intervals.error;
    for (size_t i = 0; i < counting->n_slices && !recorder->selection.ignores_once; i++)
        if (memctl_request_info(recorder->selection.requests[counting->slices[i].request])
                .is_once &&
            recorder->intervals.totals.values[i].coverage == 0)
            return "events with ':once' count only in the node's first rank, and the launcher's "
                   "variables say that this is another";
    return NULL;
}

void recorder_watch(struct recorder *recorder, recorder_wait *wait, void *context)
{
    struct schedule *schedule = &recorder->schedule;
    enum task task =
        recorder->is_delayed && !await_delay(recorder, wait, context) ? TASK_END : TASK_NONE;

    while (task != TASK_END && wait(context, schedule_due(schedule) - seconds_now())) {
        task = schedule_next(schedule, seconds_now());
        if (task == TASK_READ)
            intervals_refresh(&recorder->intervals);
        else if (task == TASK_INTERVAL)
            take_interval_quietly(recorder, false);
    }
    take_interval_quietly(recorder, true);
    add_cpu_time(recorder);
    TELL_SINKS(recorder, pause, recorder);
    if (recorder->is_counting) {
        grid_fill(&recorder->grid, &recorder->intervals.totals);
        recorder->error = error_of(recorder);
    }
}

/* ---- What several sinks say ---- */

json_t *recorder_notes(const struct recorder *recorder)
{
    const char *of_launcher = launcher_note(recorder->options->arguments[0]);
    json_t *notes = machine_notes(recorder->core);

    if (of_launcher)
        add_once(notes, of_launcher);
    return notes;
}

json_t *recorder_caveats(const struct recorder *recorder)
{
    const struct selection *selection = &recorder->selection;
    json_t *caveats = json_object();

    for (size_t i = 0; i < selection->n_quantities && recorder->is_counting; i++)
        if (selection->quantities[i].caveat)
            put_text(caveats, selection->quantities[i].name, selection->quantities[i].caveat);
    if (recorder->is_counting && recorder->options->split == SPLIT_NUMA_NODES &&
        memctl_info(recorder->core).node_caveat)
        put_text(caveats, "--per-node", memctl_info(recorder->core).node_caveat);
    return caveats;
}

json_t *recorder_command(const struct recorder *recorder)
{
    json_t *command = json_array();

    for (char **word = recorder->options->arguments; *word; word++)
        json_array_append_new(command, text_value(*word));
    return command;
}
