/* SPDX-License-Identifier: BSD-3-Clause */
#include "boundary.h"

/* What PAPI and a tool do between a read and its reset takes less than this. */
#define CALLER_NS (5 * MEMCTL_MICROSECOND)

/* A switch away from a thread and back, and the cold caches after it, cost it less than this. */
#define SWITCH_NS (50 * MEMCTL_MICROSECOND)

enum {
    FIRMEST_HABIT = 8
};

/*
 * The kernel counts sched_yield as a preemption, and a barrier may wait that way.  So only a set
 * that has the habit is excused for one.  Other sets also save the two system calls.
 */
void memctl_boundary_note_read(struct memctl_boundary *boundary, uint64_t read_ended_at)
{
    boundary->usage.thread = NULL;
    boundary->read_ended_at = read_ended_at;
    if (boundary->habit <= 0)
        return;
    boundary->usage = memctl_thread_usage();
    boundary->read_ended_at = memctl_now();
}

/* Returns whether this thread has neither worked nor slept since the read. */
static bool was_held_up(const struct memctl_thread_usage *then, uint64_t allowance)
{
    const struct memctl_thread_usage now = memctl_thread_usage();
    const bool was_preempted = now.n_preemptions != then->n_preemptions;

    return now.thread == then->thread && now.n_sleeps == then->n_sleeps &&
           now.cpu_ns - then->cpu_ns <= allowance + (was_preempted ? allowance + SWITCH_NS : 0);
}

bool memctl_boundary_take_reset(struct memctl_boundary *boundary, uint64_t read_ns)
{
    const uint64_t allowance = 2 * read_ns + CALLER_NS;

    if (boundary->read_ended_at == 0)
        return false;

    const bool is_prompt = memctl_now() - boundary->read_ended_at <= allowance;

    boundary->read_ended_at = 0;
    if (is_prompt ? boundary->habit < FIRMEST_HABIT : boundary->habit > -FIRMEST_HABIT)
        boundary->habit += is_prompt ? 1 : -2;
    return is_prompt || (boundary->usage.thread && was_held_up(&boundary->usage, allowance));
}
