/* SPDX-License-Identifier: BSD-3-Clause */
/* When the recorder has to act: at the ends of intervals, before a counter can wrap, and at its
 * limits. */
#ifndef RECORDER_SCHEDULE_H
#define RECORDER_SCHEDULE_H

#include "memctl.h"

/* What ends a run before its command does.  Each is 0 for no limit. */
struct limits {
    int timeout_ms;
    int n_intervals;
};

/* Times are seconds by seconds_now().  INFINITY stands for never. */
struct schedule {
    double interval;
    double read_gap; /* the longest time between two reads */
    double interval_due;
    double read_due;
    double end_due;
    int intervals_left; /* 0 for no limit */
};

enum task {
    TASK_NONE,
    TASK_READ,
    TASK_INTERVAL,
    TASK_END,
};

/* Makes the schedule of a run that begins at `now`. */
struct schedule schedule_make(struct limits limits, double interval, double now);

/* Adds the reads that a machine needs between the intervals. */
void schedule_add_reads(struct schedule *schedule, const struct memctl *core, double now);

/* Returns the time of the next task. */
double schedule_due(const struct schedule *schedule);

/* Returns the task that is due, and plans its successor. */
enum task schedule_next(struct schedule *schedule, double now);

#endif
