/* SPDX-License-Identifier: BSD-3-Clause */
/* stat --prometheus: it adds up the intervals that were counted, and never gives up on the others.
 */
#include <math.h>
#include <string.h>

#include "common/files.h"
#include "stat/measurement.h"
#include "stat/modes.h"
#include "stat/textfile.h"

struct exporter {
    const struct options *options;
    char *path;
    struct schedule schedule;
    struct measurement *run; /* NULL until counting has started */
    struct sample sums;
    struct textfile contents;
    char *said; /* the complaints of the last step */
};

static int try_to_start(struct exporter *exporter)
{
    struct measurement *run = measurement_create(exporter->options);
    int status = measurement_prepare(run);

    if (status == EXIT_YES)
        status = measurement_start(run);
    if (status != EXIT_YES) {
        measurement_destroy(run);
        return status;
    }
    exporter->run = run;
    exporter->contents.counts = &run->table;
    schedule_add_reads(&exporter->schedule, run->core, seconds_now());
    for (size_t i = 0; i < run->counting.slots.n; i++)
        exporter->sums.values[i].coverage = 1;
    table_fill(&run->table, &exporter->sums);
    return EXIT_YES;
}

/* An interval is added whole or not at all, so that every counter covers the same time. */
static void add_interval(struct exporter *exporter)
{
    struct measurement *run = exporter->run;
    const struct sample *interval = &run->intervals.last;
    const size_t n_events = run->counting.slots.n;
    struct textfile *contents = &exporter->contents;

    contents->is_counting = intervals_take(&run->intervals, false);
    contents->coverage = 1;
    for (size_t i = 0; i < n_events; i++) {
        contents->is_counting &= memctl_has_count(interval->values[i].state);
        contents->coverage = fmin(contents->coverage, interval->values[i].coverage);
    }
    if (run->intervals.fault[0])
        complain("not counted: %s", run->intervals.fault);
    if (!contents->is_counting)
        return;
    for (size_t i = 0; i < n_events; i++)
        exporter->sums.values[i].count += interval->values[i].count;
    exporter->sums.seconds += interval->seconds;
    table_fill(&run->table, &exporter->sums);
}

/* The steps return EXIT_BAD_INPUT for what trying again will not mend. */

static int begin(struct exporter *exporter)
{
    const int status = try_to_start(exporter);

    exporter->contents.coverage = 1;
    exporter->contents.is_counting = status == EXIT_YES;
    return status == EXIT_BAD_INPUT ? status
                                    : textfile_replace(&exporter->contents, exporter->path);
}

static int update(struct exporter *exporter)
{
    if (exporter->run)
        add_interval(exporter);
    else if (try_to_start(exporter) == EXIT_BAD_INPUT)
        return EXIT_BAD_INPUT;
    exporter->contents.n_faults += !exporter->contents.is_counting;
    /* A full disk may pass, and the file's timestamp shows that it is old meanwhile. */
    textfile_replace(&exporter->contents, exporter->path);
    return EXIT_YES;
}

/* The file outlives the program, so it must not say that its counters still rise. */
static int end(struct exporter *exporter)
{
    if (exporter->run)
        add_interval(exporter);
    exporter->contents.is_counting = false;
    return textfile_replace(&exporter->contents, exporter->path) == EXIT_YES ? EXIT_YES : EXIT_NO;
}

/* Takes a step, and logs its complaints unless the step before had the same. */
static int take_step(struct exporter *exporter, int (*step)(struct exporter *))
{
    char *said = NULL;
    size_t size = 0;
    FILE *stream = must(open_memstream(&said, &size));
    FILE *log = complain_to(stream);
    const int status = step(exporter);

    complain_to(log);
    fclose(stream);
    if (!exporter->said || strcmp(must(said), exporter->said) != 0) {
        fputs(must(said), log);
        fflush(log);
    }
    free(exporter->said);
    exporter->said = said;
    return status;
}

static int watch(struct exporter *exporter, struct child *child)
{
    enum task task = TASK_NONE;
    int status = EXIT_YES;

    while (status == EXIT_YES && task != TASK_END) {
        const enum wake wake =
            child_wait(child, schedule_due(&exporter->schedule) - seconds_now(), -1);

        if (wake == WAKE_SUSPEND)
            child_suspend(child);
        task = wake == WAKE_END ? TASK_END : schedule_next(&exporter->schedule, seconds_now());
        if (task == TASK_READ)
            intervals_refresh(&exporter->run->intervals);
        else if (task != TASK_NONE)
            status = take_step(exporter, task == TASK_END ? end : update);
    }
    return child_terminate(child) != EXIT_YES ? child->status : status;
}

int stat_prometheus(const struct options *options, struct child *child)
{
    struct exporter *exporter = allocate(sizeof(*exporter));
    int status = child_prepare(child, options->arguments);

    exporter->options = options;
    exporter->path = expand_path(options->output);
    exporter->schedule = schedule_make(options, options->interval_ms / 1e3, seconds_now());
    if (status == EXIT_YES)
        status = take_step(exporter, begin);
    if (status == EXIT_YES)
        status = child_release(child);
    if (status == EXIT_YES)
        status = watch(exporter, child);
    child_close(child);
    if (exporter->run)
        measurement_destroy(exporter->run);
    free(exporter->said);
    free(exporter->path);
    free(exporter);
    return status;
}
