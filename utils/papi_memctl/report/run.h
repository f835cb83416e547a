/* SPDX-License-Identifier: BSD-3-Clause */
/* What the readers of recordings and of loose files gather, and from which the model is made. */
#ifndef REPORT_RUN_H
#define REPORT_RUN_H

#include "common/others.h"
#include "common/peak_file.h"
#include "report/attribution.h"
#include "report/model.h"
#include "report/regions.h"

#define MIXED_ADVICE "if they are one job, give --mixed"

/* The latest date, in 2116, and the longest time.  Their sum does not overflow. */
#define MAX_NS (INT64_MAX / 2)

enum {
    NEAR_PEAK_PERCENT = 80,
    MAX_SOCKETS = 1024,
};

/* Times are nanoseconds since 1970, or from the node's start if its records give no date. */
struct interval {
    struct span time;
    struct traffic whole;
    size_t n_sockets; /* 0 if only the whole is known */
    const int *socket_ids;
    struct traffic *sockets;
};

/* Intervals are summed apart, since the totals of `stat` replace them when they come. */
struct tally {
    struct traffic total;
    struct traffic intervals;
};

/* A node is counted in one or more stretches, since a rank can start after the others have ended.
 */
struct node {
    char *file;
    json_t *facts;    /* host, start, command, controller, error and so on, as in stat's totals */
    struct peak peak; /* borrowed */
    struct tally whole;
    struct node_socket {
        int id;
        struct tally tally;
    } * sockets;
    size_t n_sockets;
    struct region outermost; /* if the node is a folder of PAPI's files */

    struct span life;                   /* over all stretches; empty before the first interval */
    struct span stretch;                /* what the open one has reported */
    int64_t covered;                    /* the end of the closed ones */
    double timed_seconds, near_seconds; /* of intervals with a peak, and of those near it */
    int64_t series_start;
    struct series series;
    bool is_noted; /* its error is that it was cut off, which a note says */
};

struct run {
    const struct model_options *options;
    struct peak peak; /* that the user gave */
    const char *path; /* of a recording */
    int64_t start; /* the earliest of the nodes'; it must be known in advance for --from and --to */
    struct node *nodes;
    size_t n_nodes;
    size_t n_unnamed_nodes; /* that are missing, and have no row */
    struct spans times;     /* in which nodes were counted */
    struct regions regions;
    struct attribution attribution;
    bool is_partial;       /* the job lacks something that no node shows */
    bool has_no_sum;       /* nothing shows that the nodes are one job */
    bool has_only_regions; /* the nodes are folders of PAPI's files */
    json_t *notes;
};

/* Adds a node, which takes over the facts.  Earlier pointers to nodes become invalid. */
struct node *run_add_node(struct run *run, const char *file, json_t *facts);

void node_free(struct node *node);

/* Returns the node's host, or else its file. */
const char *node_name(const struct node *node);

/* Returns whether --from or --to was given. */
bool run_has_excerpt(const struct run *run);

/* Returns what they select of a node, on the clock of its intervals. */
struct span node_excerpt(const struct run *run, const struct node *node);

/* Adds an interval to the open stretch, and sets its peaks.  Returns whether it is reported. */
bool node_add_interval(struct run *run, struct node *node, struct interval *interval);

/* Returns whether a socket was near its peak in such an interval. */
bool is_near_peak(const struct interval *interval);

/* Closes the stretch.  Its totals may be NULL, and then its intervals stand for them. */
void node_end_stretch(struct run *run, struct node *node, struct interval *totals);

/* Makes a node's bytes a lower bound.  The first reason is shown in its row, unless it has an
 * error. */
void node_mark_partial(struct node *node, const char *reason);

/* Does so for a file that was not read to its end, and notes it.  `fault` is as "is empty". */
void node_mark_cut_off(struct run *run, struct node *node, const char *path, const char *fault);

/* Notes what the facts say about the command's status, and about what the bytes leave out. */
void node_note_facts(struct run *run, const struct node *node);

/* Adds a sentence to the notes, unless they have one on the topic; they count other ones. */
void note(struct run *run, const char *topic, const char *format, ...) MEMCTL_PRINTF(3, 4);

/* Notes something of ranks, which are given as ranges: "Ranks 2, 5-7 " and then `what`. */
void note_ranks(struct run *run, struct spans *ranks, const char *what);

/* Returns the notes as a new array. */
json_t *run_notes(const struct run *run);

/* Returns an ISO 8601 time with a zone as nanoseconds since 1970, or UNKNOWN. */
int64_t parse_time(const char *text);

/* Frees all but the peak. */
void run_free(struct run *run);

#endif
