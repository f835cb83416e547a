/* SPDX-License-Identifier: BSD-3-Clause */
#include "measure/intervals.h"

#include <string.h>

bool intervals_start(struct intervals *intervals, struct counting *counting)
{
    *intervals = (struct intervals){.counting = counting};

    const bool has_started = counting_start(counting);

    intervals->started_at = seconds_now();
    return has_started;
}

static bool has_state(const struct intervals *intervals, enum memctl_state state)
{
    for (size_t i = 0; i < intervals->counting->slots.n; i++)
        if (intervals->now.values[i].state == state)
            return true;
    return false;
}

static void note_fault(struct intervals *intervals)
{
    const char *reason = has_state(intervals, MEMCTL_VALUE_LOST)
                             ? memctl_reason()
                             : "the run was too short for every multiplexed pass to count; "
                               "measure a longer one, or fewer events";

    snprintf(intervals->fault, sizeof(intervals->fault), "%s", reason);
    if (!intervals->error[0])
        memcpy(intervals->error, intervals->fault, sizeof(intervals->error));
}

/* The boxes that did not fail keep their counts of this interval. */
static void recover(struct intervals *intervals)
{
    const double time = seconds_now() - intervals->started_at;

    note_fault(intervals);
    if (!memctl_has_count(intervals->now.values[0].state))
        sample_lose(&intervals->last, time - intervals->time);
    intervals->time = time;
    intervals->before = (struct sample){.seconds = 0};
    counting_reset(intervals->counting);
    intervals->reset_time = seconds_now() - intervals->started_at;
}

/* In under two rotations, an estimate is mostly the rate of earlier intervals. */
static void drop_short_estimates(struct intervals *intervals)
{
    if (intervals->before.seconds == 0 ||
        intervals->last.seconds >= 2 * intervals->counting->rotation)
        return;
    for (size_t i = 0; i < intervals->counting->slots.n; i++)
        if (intervals->last.values[i].state == MEMCTL_VALUE_ESTIMATED)
            intervals->last.values[i] = (struct memctl_value){.state = MEMCTL_VALUE_PENDING};
}

bool intervals_take(struct intervals *intervals, bool is_last)
{
    const bool is_whole = counting_read(intervals->counting, &intervals->now);

    if (!is_whole && !is_last && !has_state(intervals, MEMCTL_VALUE_LOST))
        return false;
    sample_subtract(&intervals->now, &intervals->before, &intervals->last);
    drop_short_estimates(intervals);
    if (is_whole) {
        intervals->fault[0] = '\0';
        intervals->time = intervals->reset_time + intervals->now.seconds;
        intervals->totals = intervals->before = intervals->now;
    } else {
        recover(intervals);
    }
    if (intervals->error[0])
        sample_lose(&intervals->totals, intervals->time);
    return true;
}

/* A fault stays with the set, so the end of the interval finds it. */
void intervals_refresh(struct intervals *intervals)
{
    counting_read(intervals->counting, &intervals->now);
}
