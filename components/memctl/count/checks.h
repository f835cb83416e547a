/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The checks that turn one use's readings into counts that can be trusted.  Counters can stop,
 * jump or wrap without the kernel reporting an error.  docs/faults.md states the tolerances.
 */
#ifndef MEMCTL_CHECKS_H
#define MEMCTL_CHECKS_H

#include "../pool/pool.h"

enum {
    /* Between any two readings a group may lose this much time, and this share of the interval. */
    MEMCTL_ALLOWANCE_NS = 2 * 1000 * 1000,
    MEMCTL_MAX_LOST_PERCENT = 1,

    /* A loss within these is the drift of the kernel's clocks, which are calibrated separately. */
    MEMCTL_DRIFT_NS = 20 * 1000,
    MEMCTL_DRIFT_DIVISOR = 1024,
};

/* A count may rise by this much more than its top rate allows. */
#define MEMCTL_JUMP_TOLERANCE (UINT64_C(1) << 31)

/* No driver loses the high bits of a rise in less than this. */
#define MEMCTL_LONG_INTERVAL_NS INT64_C(10000000000)

/*
 * The times between which a reading was taken.  A group's loss is measured to the earlier one and
 * from the later one, so a reader that was preempted does not look like a stopped counter.
 */
struct memctl_bracket {
    uint64_t before;
    uint64_t after;
};

/* What the checks remember of one use. */
struct memctl_checks {
    struct memctl_reading last;
    uint64_t last_ns;                      /* the end of the last reading's bracket */
    uint64_t counts[MEMCTL_MAX_COUNTERS];  /* since the first reading */
    uint64_t suspect[MEMCTL_MAX_COUNTERS]; /* the totals of a reading that may be torn */
    int64_t least_lag_ns; /* the least that the group's time has lagged by; see memctl_lag */
    int64_t excess_ns; /* how far it lags beyond that now: all its losses, less the allowed share */
    uint64_t gap_ns;   /* its loss in the last interval alone, if that is over the allowance */
};

/* Returns how far the group's time lags behind `clock_ns`, less the share that it may lose. */
static inline int64_t memctl_lag(const struct memctl_reading *reading, uint64_t clock_ns)
{
    return (int64_t)(clock_ns - clock_ns / 100 * MEMCTL_MAX_LOST_PERCENT - reading->enabled_ns);
}

/* Starts from the use's current reading. */
void memctl_checks_begin(struct memctl_checks *checks, const struct memctl_use *use,
                         struct memctl_bracket bracket);

/*
 * Takes in the use's current reading if it has kept time and is far from every limit, as nearly
 * all do.  Otherwise it returns false and changes nothing.
 */
static inline bool memctl_checks_fast_path(struct memctl_checks *checks,
                                           const struct memctl_use *use,
                                           struct memctl_bracket bracket)
{
    const struct memctl_reading *now = &use->reading;
    const int64_t elapsed = (int64_t)(now->enabled_ns - checks->last.enabled_ns);
    const int64_t lost = (int64_t)(bracket.before - checks->last_ns) - elapsed;
    const int64_t lag = memctl_lag(now, bracket.after);
    const size_t n = use->pass->n_counters;
    uint64_t rises = 0;
    bool may_be_full = false;

    for (size_t i = 0; i < n; i++) {
        rises |= now->counts[i] - checks->last.counts[i];
        may_be_full |= (uint32_t)now->counts[i] == UINT32_MAX;
    }
    if (rises >= MEMCTL_JUMP_TOLERANCE || may_be_full || elapsed <= 0 ||
        elapsed >= MEMCTL_LONG_INTERVAL_NS || lost > MEMCTL_DRIFT_NS ||
        memctl_lag(now, bracket.before) > checks->least_lag_ns)
        return false;
    for (size_t i = 0; i < n; i++) {
        checks->counts[i] += now->counts[i] - checks->last.counts[i];
        checks->last.counts[i] = now->counts[i];
    }
    if (lag < checks->least_lag_ns)
        checks->least_lag_ns = lag;
    checks->excess_ns = 0;
    checks->last.enabled_ns = now->enabled_ns;
    checks->last.running_ns = now->running_ns;
    checks->last_ns = bracket.after;
    return true;
}

/*
 * Returns whether the use's current reading may be torn, so that it must be repeated before it is
 * taken in.  `is_repeat` says that it is itself a repetition, which may confirm the one before.
 */
bool memctl_checks_may_be_torn(struct memctl_checks *checks, const struct memctl_use *use,
                               bool is_repeat);

/* Returns whether one of a group's counters has stopped at its top.  Only a new group counts on. */
bool memctl_is_saturated(const struct memctl_box_type *type, const struct memctl_reading *reading,
                         size_t n_counters);

/*
 * Takes in the use's current reading.  It fails if a count has jumped, or may have wrapped
 * unseen.  It sets `*is_doubtful` if only a second reading can show whether the group has stopped.
 */
int memctl_checks_take(struct memctl_checks *checks, const struct memctl_kind *kind,
                       const struct memctl_use *use, struct memctl_bracket bracket,
                       bool *is_doubtful);

/* Returns whether a second reading, which is the use's current one, shows that it has stopped. */
bool memctl_checks_has_stopped(const struct memctl_checks *checks, const struct memctl_use *use);

/* Fails if the group has lost more time than is allowed, or has paused to move to another CPU. */
int memctl_checks_judge_time(struct memctl_checks *checks, struct memctl_uses *uses,
                             struct memctl_use *use);

#endif
