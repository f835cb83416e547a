/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * What can be said of sampled functions without a guess.  An interval's bytes are never split: they
 * go to the function that ran alone in it, or else to one row for several at once.
 */
#ifndef REPORT_ATTRIBUTION_H
#define REPORT_ATTRIBUTION_H

#include "report/model.h"
#include "report/spans.h"
#include "report/traffic.h"

/* These rows come first.  None is a function, so none ever runs alone. */
enum {
    ROW_SEVERAL,
    ROW_NO_SAMPLES,
    ROW_UNNAMED, /* lost samples, and those that did not fit in the recording */
    N_FIXED_ROWS,
};

/* A function's samples in one interval. */
struct hits {
    size_t function;
    int64_t samples;
};

struct sampled_interval {
    struct span time;
    struct traffic traffic;
    bool is_near_peak;
    bool has_alternation; /* a thread changed its function more than once */
    double period;        /* the CPU seconds of one sample */
    struct hits *hits;
    size_t n_hits;
};

/* The bytes of intervals in which one function ran alone, and its CPU time in them. */
struct credit {
    size_t function;
    struct traffic traffic;
    double cpu_seconds;
};

/* The functions of a job.  It starts as zeros, and takes its nodes one after the other. */
struct attribution {
    json_t *index; /* their positions, by name */
    struct function *all;
    size_t n;
    double sampled_seconds, alternating_seconds;
    bool is_partial; /* some node's samples may lack a thread */

    struct credit streak; /* the last intervals, if one function was alone in them */
    int64_t streak_samples;
    struct credit *credits; /* of the node that is being read */
    size_t n_credits;

    struct leader *leaders; /* of the intervals of the first node that has samples */
    size_t n_leaders;
    bool has_all_leaders;
};

/* Returns the position of a function, and adds it if it is new. */
size_t attribution_find(struct attribution *attribution, const char *name);

void attribution_add_interval(struct attribution *attribution,
                              const struct sampled_interval *interval);

/* Ends a node.  Unless all of its threads were sampled, no function is known to have been alone. */
void attribution_end_node(struct attribution *attribution, bool is_fully_sampled);

/* Returns the rows, with the most CPU time first.  Their bytes add up to the job's. */
json_t *attribution_rows(const struct attribution *attribution, const struct traffic *job);

/* Gives a model its phases.  `zero` is the time at which its axis has 0. */
void attribution_put_phases(const struct attribution *attribution, int64_t zero,
                            struct model *model);

void attribution_free(struct attribution *attribution);

#endif
