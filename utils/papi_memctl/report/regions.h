/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Adds up the calls of regions.  Every thread sees its whole node, so a node's bytes are never the
 * sum of its threads'.  A recorded call is a range of its counters' running total, and the node's
 * bytes are the union of those ranges.  Of calls that say less, the largest sum is a lower bound.
 */
#ifndef REPORT_REGIONS_H
#define REPORT_REGIONS_H

#include "report/spans.h"
#include "report/traffic.h"

enum {
    AXIS_TIME = N_DIRECTIONS, /* in nanoseconds; the other axes are the directions */
    N_AXES,
    UNKNOWN = -1,
};

/* One call of a region by one thread. */
struct call {
    const char *region;
    size_t thread; /* a number that no other thread has; a thread's calls come together */
    bool is_outermost;
    bool is_recursive; /* it lies within another call of the same region */
    bool is_missed;    /* its bytes are lost, or cannot be used */
    bool is_stamped;   /* it has `end`, and its origin names the counters or is 0 for an estimate */
    int64_t origin;    /* without stamps, equal in calls that cannot overlap */
    int64_t rise[N_AXES]; /* or UNKNOWN */
    int64_t end[N_AXES];
    long double flops; /* NaN if they were not counted */
};

struct region {
    char *name;
    struct traffic traffic;
    size_t n_nodes; /* that ran it */
    size_t n_threads;
    size_t most_calls; /* of a thread */
    size_t all_calls;
    double longest_seconds; /* of a thread */
    long double flops;

    /* Until it is settled: */
    struct origin *origins;
    size_t n_origins;
    size_t thread, thread_calls; /* of the last call */
    double thread_seconds;
};

/* The regions of a node or of a job.  It starts as zeros. */
struct regions {
    json_t *index; /* their positions, by name */
    struct region *all;
    size_t n;
    struct region outermost; /* of all calls that lie in no other */
};

void regions_add_call(struct regions *node, const struct call *call);

/*
 * Works out the traffic after a node's last call.  Of `marks`, the peak and the two flags hold for
 * every region.  If origins are nodes, they add up.
 */
void regions_settle(struct regions *node, const struct traffic *marks, bool are_origins_nodes);

/* Adds a settled node to a job.  Unless it is known to be another, the larger bytes stay. */
void regions_merge(struct regions *job, const struct regions *node, bool is_another_node);

/* Makes every region a lower bound. */
void regions_mark_partial(struct regions *regions);

/* Puts a settled region's figures in a row. */
void region_put(json_t *row, const struct region *region);

void regions_free(struct regions *regions);

#endif
