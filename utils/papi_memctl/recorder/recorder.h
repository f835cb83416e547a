/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The one measuring loop of stat and record: it waits, reads the counters, fills a grid, and gives
 * that to each sink.  A process has one recorder, so a sink keeps its state in its own file.
 */
#ifndef RECORDER_RECORDER_H
#define RECORDER_RECORDER_H

#include "common/others.h"
#include "recorder/launcher.h"
#include "recorder/output.h"
#include "recorder/schedule.h"
#include "recorder/grid.h"

enum {
    MAX_SINKS = 3,
};

struct recorder;

/* Any member may be NULL.  Those that return int complain of a failure, and give an exit status. */
struct sink {
    int (*open)(struct recorder *);      /* destroys nothing, since the command may not run */
    void (*begin)(struct recorder *);    /* a run has begun, even if it cannot be counted */
    void (*interval)(struct recorder *); /* the grid has the last interval */
    void (*pause)(struct recorder *);    /* this program is about to stop, or to print totals */
    void (*totals)(struct recorder *);   /* the grid has the run's totals, or the runs' means */
    int (*close)(struct recorder *);

    /* A rank's command is about to run as the process `pid`, which is 0 if that is unknown. */
    void (*rank_began)(struct recorder *, int rank, pid_t pid);
    void (*rank_ended)(struct recorder *, int rank, int status);
};

struct recorder {
    /* The caller sets these, and the rest starts as zero. */
    const struct options *options;
    struct child *child;
    const struct sink *sinks[MAX_SINKS + 1];
    double usual_interval; /* in seconds, without -I; or 0 for none */
    int delay_ms;          /* from the command's start to the count's */
    struct limits limits;
    bool shows_rates;    /* the default has bandwidth beside the bytes */
    bool shows_channels; /* a sink would like each channel, whatever the grid's split is */
    bool keeps_trying;   /* counting that cannot start is tried again at each interval */

    struct memctl *core; /* NULL if the machine cannot count */
    struct peak peak;
    struct selection selection;
    struct counting counting;
    bool is_prepared;
    bool is_counting;
    bool is_delayed; /* the run has yet to wait for `delay_ms` */
    struct intervals intervals;
    struct schedule schedule;
    struct grid grid;
    struct output output; /* for a sink to open */
    char *last_said;      /* the complaints of the last interval */

    char start[32];    /* when the run began, in ISO 8601 */
    double started_at; /* the same, by seconds_now() */
    double seconds;    /* from then to the last interval's end */
    int run;           /* its number, with -r; or 0 */
    int status;        /* the first of the commands' that is not 0 */
    const char *error; /* why some of the totals are missing, or NULL */
    json_t *ranks;     /* the local numbers of those that have ended; NULL without ranks */

    double busy_seconds; /* of all the node's CPUs */
    double own_seconds;  /* of the commands and this program; NAN if they are unknown */
    double busy_before;
    double own_before;
};

/* Waits for at most so many seconds, and returns whether the run goes on. */
typedef bool recorder_wait(void *context, double seconds);

/* The functions that return int complain of a failure, and return an exit status. */

/* Opens the machine, unless the caller has, and makes the set that the options ask for. */
int recorder_prepare(struct recorder *recorder);

/* Opens the sinks, up to the first that fails. */
int recorder_open(struct recorder *recorder);

/* Starts a run's clocks, and its count if the recorder is prepared. */
int recorder_start(struct recorder *recorder);

/* Takes intervals until the wait or the options end the run, and leaves its totals in the grid. */
void recorder_watch(struct recorder *recorder, recorder_wait *wait, void *context);

/* Calls one of the members of each sink that has it, as in TELL_SINKS(recorder, begin, recorder).
 */
#define TELL_SINKS(recorder, member, ...)                                                          \
    for (const struct sink *const *sink = (recorder)->sinks; *sink; sink++)                        \
    (*sink)->member ? (*sink)->member(__VA_ARGS__) : (void)0

/* Closes the sinks and frees everything, whatever has failed. */
int recorder_close(struct recorder *recorder);

/* Returns the percentage of the node's busy time that was not the command's, or NAN. */
double recorder_others_share(const struct recorder *recorder);

/* Returns the sentences on what the sums cover. */
json_t *recorder_notes(const struct recorder *recorder);

/* Returns what is unconfirmed, by the name of a quantity or an option. */
json_t *recorder_caveats(const struct recorder *recorder);

/* Returns the words of the command. */
json_t *recorder_command(const struct recorder *recorder);

#endif
