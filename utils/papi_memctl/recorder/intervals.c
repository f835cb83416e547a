/* SPDX-License-Identifier: BSD-3-Clause */
#include "recorder/intervals.h"

#include <math.h>
#include <string.h>

bool intervals_start(struct intervals *intervals, struct counting *counting)
{
    if (!counting_start(counting))
        return false;
    *intervals = (struct intervals){.counting = counting, .started_at = seconds_now()};
    return true;
}

void intervals_restart(struct intervals *intervals, const char *error)
{
    struct counting *counting = intervals->counting;

    /* A reset that follows a read continues from it, however long ago the one before was. */
    counting_read(counting, &intervals->now);
    counting_reset(counting);
    *intervals = (struct intervals){.counting = counting, .started_at = seconds_now()};
    snprintf(intervals->error, sizeof(intervals->error), "%s", error ? error : "");
}

static void counts_copy(struct counts *to, const struct counts *from)
{
    memcpy(to, from, offsetof(struct counts, values) + from->n * sizeof(*from->values));
}

static void counts_lose(struct counts *counts, double seconds)
{
    counts->seconds = seconds;
    for (size_t i = 0; i < MEMCTL_MAX_EVENTS; i++)
        counts->values[i] = (struct memctl_value){.state = MEMCTL_VALUE_LOST};
}

static bool has_state(const struct intervals *intervals, enum memctl_state state)
{
    for (size_t i = 0; i < intervals->counting->n_slices; i++)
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
    if (isnan(intervals->now.seconds))
        counts_lose(&intervals->last, time - intervals->time);
    intervals->time = time;
    intervals->before = (struct counts){.seconds = 0};
    counting_reset(intervals->counting);
    intervals->reset_time = seconds_now() - intervals->started_at;
}

/* In under two rotations, an estimate is mostly the rate of earlier intervals. */
static void drop_short_estimates(struct intervals *intervals)
{
    if (intervals->before.seconds == 0 ||
        intervals->last.seconds >= 2 * intervals->counting->rotation)
        return;
    for (size_t i = 0; i < intervals->counting->n_slices; i++)
        if (intervals->last.values[i].state == MEMCTL_VALUE_ESTIMATED && intervals->keeps_estimates)
            intervals->last.values[i].coverage = 1;
        else if (intervals->last.values[i].state == MEMCTL_VALUE_ESTIMATED)
            intervals->last.values[i] = (struct memctl_value){.state = MEMCTL_VALUE_PENDING};
}

bool intervals_take(struct intervals *intervals, bool is_last)
{
    const bool is_whole = counting_read(intervals->counting, &intervals->now);

    if (!is_whole && !is_last && !has_state(intervals, MEMCTL_VALUE_LOST))
        return false;
    intervals->is_last = is_last;
    counts_subtract(&intervals->now, &intervals->before, &intervals->last);
    drop_short_estimates(intervals);
    if (is_whole) {
        intervals->fault[0] = '\0';
        intervals->time = intervals->reset_time + intervals->now.seconds;
        counts_copy(&intervals->totals, &intervals->now);
        counts_copy(&intervals->before, &intervals->now);
    } else {
        recover(intervals);
    }
    if (intervals->error[0])
        counts_lose(&intervals->totals, intervals->time);
    return true;
}

/* A fault stays with the set, so the end of the interval finds it. */
void intervals_refresh(struct intervals *intervals)
{
    counting_read(intervals->counting, &intervals->now);
}
