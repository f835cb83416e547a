/* SPDX-License-Identifier: BSD-3-Clause */
#include "checks.h"

#include <inttypes.h>

#include "../base/clock.h"

void memctl_checks_begin(struct memctl_checks *checks, const struct memctl_use *use,
                         struct memctl_bracket bracket)
{
    *checks = (struct memctl_checks){
        .last = use->reading,
        .last_ns = bracket.after,
        .least_lag_ns = memctl_lag(&use->reading, bracket.after),
    };
}

/* ---- Counts ---- */

/*
 * A carry between the two halves of a read makes it TEAR too high.  At the next read, by whoever,
 * the driver takes the fall for a wrap, so its total is too high by COUNTER_SPAN from then on.
 */
#define TEAR (UINT64_C(1) << 32)
#define COUNTER_SPAN (UINT64_C(1) << 48)

bool memctl_checks_may_be_torn(struct memctl_checks *checks, const struct memctl_use *use,
                               bool is_repeat)
{
    bool may_be_torn = false;

    for (size_t i = 0; i < use->pass->n_counters; i++) {
        const uint64_t total = use->reading.counts[i];
        const uint64_t rise = total - (is_repeat ? checks->suspect : checks->last.counts)[i];

        may_be_torn |= rise % COUNTER_SPAN >= TEAR;
        /* No counter goes round between a reading and its repetition. */
        if (is_repeat)
            checks->last.counts[i] += (rise + COUNTER_SPAN / 2) / COUNTER_SPAN * COUNTER_SPAN;
        checks->suspect[i] = total;
    }
    return may_be_torn;
}

/* The driver starts a counter at 0 and restores it after a pause, so the total is its value. */
bool memctl_is_saturated(const struct memctl_box_type *type, const struct memctl_reading *reading,
                         size_t n_counters)
{
    for (size_t i = 0; type->saturates && i < n_counters; i++)
        if (reading->counts[i] % COUNTER_SPAN == COUNTER_SPAN - 1)
            return true;
    return false;
}

/*
 * A driver that keeps only the low bits of each rise reports the true rise modulo `span`.  Once
 * half of that is within reach, the rise is known only if no second multiple is.
 */
static int unwrap(uint64_t span, uint32_t top_rate, uint64_t microseconds, uint64_t *rise)
{
    const uint64_t most = microseconds * top_rate;

    if (most < span / 2)
        return MEMCTL_OK;
    *rise &= span - 1;
    if (*rise + span > most)
        return MEMCTL_OK;
    return MEMCTL_FAIL(MEMCTL_LOST,
                       "a counter may have wrapped unseen in the %" PRIu64 " s since the last "
                       "read, because the driver has no timer; read the set at least every "
                       "%" PRIu64 " s",
                       microseconds / 1000000, span / top_rate / 1000000);
}

static int take_counts(struct memctl_checks *checks, const struct memctl_kind *kind,
                       const struct memctl_use *use)
{
    const uint64_t microseconds = (use->reading.enabled_ns - checks->last.enabled_ns) / 1000;
    /* The driver reads a counter whenever it rotates it out. */
    const bool was_rotated = use->reading.running_ns - checks->last.running_ns <
                             (use->reading.enabled_ns - checks->last.enabled_ns) / 100 * 99;
    const uint8_t rise_bits = kind->has_timer || was_rotated ? 0 : kind->type->rise_bits;

    for (size_t i = 0; i < use->pass->n_counters; i++) {
        const uint32_t top_rate = use->pass->counters[i].top_rate;
        const uint64_t most = MEMCTL_JUMP_TOLERANCE + microseconds * top_rate;
        uint64_t rise = use->reading.counts[i] - checks->last.counts[i];

        if (rise_bits &&
            unwrap(UINT64_C(1) << rise_bits, top_rate, microseconds, &rise) != MEMCTL_OK)
            return MEMCTL_LOST;
        /* Another reader's reads were torn, and only one rise is within reach. */
        if (rise % COUNTER_SPAN <= most && rise % COUNTER_SPAN + COUNTER_SPAN > most)
            rise %= COUNTER_SPAN;
        if (rise > most)
            return MEMCTL_FAIL(MEMCTL_LOST,
                               "a count jumped by %" PRId64 " in %" PRIu64 " microseconds, more "
                               "than the hardware can do",
                               (int64_t)rise, microseconds);
        checks->counts[i] += rise;
    }
    return MEMCTL_OK;
}

/* ---- Time ---- */

/* Returns whether the group has lost any time since the last reading. */
static bool take_time(struct memctl_checks *checks, const struct memctl_reading *now,
                      struct memctl_bracket bracket)
{
    const int64_t elapsed = (int64_t)(now->enabled_ns - checks->last.enabled_ns);
    const int64_t lost =
        (int64_t)(bracket.before - checks->last_ns) - elapsed - elapsed / MEMCTL_DRIFT_DIVISOR;
    const int64_t lag = memctl_lag(now, bracket.after);

    checks->excess_ns = memctl_lag(now, bracket.before) - checks->least_lag_ns;
    if (lag < checks->least_lag_ns)
        checks->least_lag_ns = lag;
    if (lost > MEMCTL_ALLOWANCE_NS)
        checks->gap_ns += (uint64_t)lost;
    checks->last_ns = bracket.after;
    return elapsed <= 0 || lost > MEMCTL_DRIFT_NS;
}

int memctl_checks_take(struct memctl_checks *checks, const struct memctl_kind *kind,
                       const struct memctl_use *use, struct memctl_bracket bracket,
                       bool *is_doubtful)
{
    const int status = take_counts(checks, kind, use);

    *is_doubtful |= take_time(checks, &use->reading, bracket);
    checks->last = use->reading;
    return status;
}

/* A clock that jitters may itself stand still for a while. */
bool memctl_checks_has_stopped(const struct memctl_checks *checks, const struct memctl_use *use)
{
    if (use->reading.enabled_ns > checks->last.enabled_ns)
        return false;

    const int64_t jitter = (int64_t)memctl_perf_jitter_ns();

    return jitter == 0 || checks->excess_ns > MEMCTL_ALLOWANCE_NS + jitter;
}

int memctl_checks_judge_time(struct memctl_checks *checks, struct memctl_uses *uses,
                             struct memctl_use *use)
{
    if (checks->excess_ns <= MEMCTL_ALLOWANCE_NS && checks->gap_ns == 0)
        return MEMCTL_OK;

    const bool has_moved = checks->gap_ns > 0 && memctl_use_has_moved(uses, use);
    const int64_t allowance = MEMCTL_ALLOWANCE_NS + (int64_t)memctl_perf_jitter_ns();

    if (checks->excess_ns <= allowance && !has_moved) {
        if ((int64_t)checks->gap_ns <= allowance)
            checks->gap_ns = 0;
        return MEMCTL_OK;
    }
    return MEMCTL_FAIL(MEMCTL_LOST, "the counters stood still for %" PRIu64 " ms: %s",
                       (checks->gap_ns ? checks->gap_ns : (uint64_t)checks->excess_ns) /
                           MEMCTL_MILLISECOND,
                       has_moved ? "a CPU went offline, and the kernel moved them to another"
                                 : "a CPU went offline, a program called "
                                   "prctl(PR_TASK_PERF_EVENTS_DISABLE), or others keep restarting "
                                   "counters there");
}
