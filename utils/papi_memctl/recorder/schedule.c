/* SPDX-License-Identifier: BSD-3-Clause */
#include "recorder/schedule.h"

#include <math.h>

struct schedule schedule_make(struct limits limits, double interval, double now)
{
    return (struct schedule){
        .interval = interval,
        .read_gap = INFINITY,
        .interval_due = now + interval,
        .read_due = INFINITY,
        .end_due = limits.timeout_ms ? now + limits.timeout_ms / 1e3 : INFINITY,
        .intervals_left = limits.n_intervals,
    };
}

/* Half of what the machine allows leaves room for a late wake on a busy node. */
void schedule_add_reads(struct schedule *schedule, const struct memctl *core, double now)
{
    const uint64_t gap_ns = memctl_info(core).read_gap_ns;

    schedule->read_gap = gap_ns > 0 ? (double)gap_ns / 2e9 : INFINITY;
    schedule->read_due = now + schedule->read_gap;
}

double schedule_due(const struct schedule *schedule)
{
    return fmin(schedule->end_due, fmin(schedule->interval_due, schedule->read_due));
}

enum task schedule_next(struct schedule *schedule, double now)
{
    if (now < schedule_due(schedule))
        return TASK_NONE;
    schedule->read_due = now + schedule->read_gap;
    if (now >= schedule->end_due)
        return TASK_END;
    if (now < schedule->interval_due)
        return TASK_READ;
    /* Intervals keep to their rhythm, and skip what has gone by or nearly so. */
    schedule->interval_due +=
        schedule->interval * ceil((now - schedule->interval_due) / schedule->interval + 0.7);
    return schedule->intervals_left > 0 && --schedule->intervals_left == 0 ? TASK_END
                                                                           : TASK_INTERVAL;
}
