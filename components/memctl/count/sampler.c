/* SPDX-License-Identifier: BSD-3-Clause */
#include "sampler.h"

#include <inttypes.h>
#include <stdlib.h>

#include "../base/clock.h"
#include "../base/trace.h"

enum {
    SLEW_DIVISOR = 10, /* the kernel slews its clock by a tenth at most */
    MAX_REPEATS = 4    /* of a reading that may be torn; one tear takes two or three */
};

/* Adds a use for each pass of each box.  While the uses have no room, it only counts. */
static void add_uses(struct memctl_uses *uses, const struct memctl_machine *machine,
                     const struct memctl_plan *plan, bool is_multiplexed, size_t *n_uses,
                     size_t *n_counters)
{
    for (size_t box = 0; box < machine->n_boxes; box++) {
        const struct memctl_box_plan *box_plan = plan->plan_of_box[box];
        const struct memctl_box_type *type = machine->kinds[machine->boxes[box].kind].type;
        const bool takes_turns =
            (is_multiplexed && !type->refuses_groups) || memctl_boxes_per_pmu(type) > 1;

        for (size_t i = 0; box_plan && i < box_plan->n_passes; i++) {
            const struct memctl_planned_pass *wanted = &box_plan->passes[i];

            *n_uses += 1;
            *n_counters += wanted->pass.n_counters;
            if (uses->at)
                memctl_uses_add(uses, &machine->boxes[box], &wanted->needs, &wanted->pass,
                                !takes_turns && box_plan->n_passes == 1);
        }
    }
}

int memctl_sampler_init(struct memctl_sampler *sampler, struct memctl_pool *pool,
                        const struct memctl_machine *machine, const struct memctl_plan *plan,
                        bool is_multiplexed)
{
    size_t n_uses = 0;
    size_t n_counters = 0;

    add_uses(&sampler->uses, machine, plan, is_multiplexed, &n_uses, &n_counters);
    sampler->tallies = calloc(n_uses + 1, sizeof(*sampler->tallies));
    if (memctl_uses_init(&sampler->uses, pool, n_uses, n_counters) != MEMCTL_OK ||
        !sampler->tallies)
        return MEMCTL_FAIL_NO_MEMORY();
    add_uses(&sampler->uses, machine, plan, is_multiplexed, &n_uses, &n_counters);
    return MEMCTL_OK;
}

void memctl_sampler_free(struct memctl_sampler *sampler)
{
    memctl_uses_free(&sampler->uses);
    free(sampler->tallies);
}

/* ---- One reading of all uses ---- */

static void trace_readings(const struct memctl_uses *uses)
{
    for (const struct memctl_use *use = uses->at; use < uses->at + uses->n; use++) {
        MEMCTL_TEXT(counts, 400);

        if (use->has_failed)
            continue;
        for (size_t i = 0; i < use->pass->n_counters; i++)
            memctl_text_list(&counts, "%" PRIu64, use->reading.counts[i]);
        memctl_trace_line("read %s of socket %d: enabled %" PRIu64 " ns, running %" PRIu64
                          " ns, counts %s",
                          use->box->pmu, use->box->at.socket, use->reading.enabled_ns,
                          use->reading.running_ns, counts.data);
    }
}

/* Perf's times follow either of two clocks, so a loss is measured against the slower one. */
static void follow_clocks(struct memctl_sampler *sampler)
{
    const uint64_t slewed = memctl_slewed_now();
    const uint64_t now = memctl_now();
    const uint64_t elapsed = now - sampler->sampled_at;
    const uint64_t slewed_elapsed = slewed - sampler->last_slewed_ns;
    const uint64_t behind = elapsed > slewed_elapsed ? elapsed - slewed_elapsed : 0;
    const uint64_t most = elapsed / SLEW_DIVISOR;

    sampler->slew_ns += behind < most ? behind : most;
    sampler->last_slewed_ns = slewed;
    sampler->sampled_at = now;
}

static struct memctl_bracket read_uses(struct memctl_sampler *sampler)
{
    follow_clocks(sampler);
    memctl_uses_read(&sampler->uses);
    sampler->read_ended_at = memctl_now();

    const uint64_t took = sampler->read_ended_at - sampler->sampled_at;
    const uint64_t before = sampler->sampled_at - sampler->slew_ns;

    if (took < sampler->shortest_read_ns)
        sampler->shortest_read_ns = took;
    if (atomic_load_explicit(&memctl_is_tracing, memory_order_relaxed))
        trace_readings(&sampler->uses);
    return (struct memctl_bracket){before, before + took};
}

static bool may_be_torn(struct memctl_sampler *sampler, bool is_repeat)
{
    bool is_any = false;

    for (size_t i = 0; i < sampler->uses.n; i++)
        if (!sampler->uses.at[i].has_failed)
            is_any |= memctl_checks_may_be_torn(&sampler->tallies[i].checks, &sampler->uses.at[i],
                                                is_repeat);
    return is_any;
}

/* If the bracket's reading may be torn, reads until two agree.  Returns the last's bracket. */
static struct memctl_bracket repeat_if_torn(struct memctl_sampler *sampler,
                                            struct memctl_bracket bracket)
{
    for (int n = 0; n < MAX_REPEATS && may_be_torn(sampler, n > 0); n++)
        bracket = read_uses(sampler);
    return bracket;
}

static const struct memctl_kind *kind_of(const struct memctl_uses *uses,
                                         const struct memctl_use *use)
{
    return &uses->machine->kinds[use->box->kind];
}

static int check_saturation(struct memctl_uses *uses, struct memctl_use *use)
{
    if (!memctl_is_saturated(kind_of(uses, use)->type, &use->reading, use->pass->n_counters))
        return MEMCTL_OK;
    memctl_use_abandon(uses, use);
    return MEMCTL_FAIL(MEMCTL_LOST, "a counter has saturated after days of use, which the driver "
                                    "prevents from Linux 6.16");
}

/* ---- Starting and stopping ---- */

void memctl_sampler_reset_coverage(struct memctl_sampler *sampler)
{
    sampler->is_all_exact = true;
    for (size_t i = 0; i < sampler->uses.n; i++) {
        struct memctl_tally *tally = &sampler->tallies[i];

        tally->reset_enabled_ns = tally->checks.last.enabled_ns;
        tally->reset_running_ns = tally->checks.last.running_ns;
        tally->missed_ns = 0;
        sampler->is_all_exact &= sampler->uses.at[i].is_pinned;
    }
}

void memctl_sampler_rewind(struct memctl_sampler *sampler)
{
    for (size_t i = 0; i < sampler->uses.n; i++) {
        struct memctl_tally *tally = &sampler->tallies[i];

        for (size_t j = 0; j < MEMCTL_MAX_COUNTERS; j++)
            tally->checks.counts[j] = 0;
        if (!sampler->uses.at[i].is_pinned)
            memctl_scaling_begin(&tally->scaling, &tally->checks);
    }
    memctl_sampler_reset_coverage(sampler);
}

/* Returns whether to read the baselines. */
static bool acquire(struct memctl_uses *uses, bool is_recovering)
{
    return memctl_uses_acquire(uses, is_recovering) == MEMCTL_OK || is_recovering;
}

static struct memctl_bracket read_baselines(struct memctl_sampler *sampler)
{
    struct memctl_uses *uses = &sampler->uses;
    const struct memctl_bracket bracket = repeat_if_torn(sampler, read_uses(sampler));

    for (struct memctl_use *use = uses->at; use < uses->at + uses->n; use++)
        if (!use->has_failed && check_saturation(uses, use) != MEMCTL_OK)
            memctl_use_fail(uses, use, MEMCTL_LOST);
    return bracket;
}

static void stop_watch(struct memctl_sampler *sampler)
{
    memctl_wrap_watch_stop(sampler->watch);
    sampler->watch = NULL;
}

/* Fails every use with the current reason, unless the status is MEMCTL_OK. */
static void fail_all(struct memctl_uses *uses, int status)
{
    for (size_t i = 0; status != MEMCTL_OK && i < uses->n; i++)
        memctl_use_fail(uses, &uses->at[i], status);
}

/* The baselines come last and together, so that all boxes count over the same interval. */
int memctl_sampler_start(struct memctl_sampler *sampler, bool is_recovering)
{
    struct memctl_uses *uses = &sampler->uses;

    sampler->shortest_read_ns = UINT64_MAX;
    stop_watch(sampler);
    if (!acquire(uses, is_recovering))
        return uses->error.status;

    struct memctl_bracket bracket = read_baselines(sampler);

    /* A group that was shared or restarted may have been lost before this set came to it. */
    if (uses->error.status != MEMCTL_OK) {
        if (!acquire(uses, is_recovering))
            return uses->error.status;
        bracket = read_baselines(sampler);
    }
    fail_all(uses, memctl_wrap_watch_start(uses, &sampler->watch));
    for (size_t i = 0; i < uses->n; i++)
        memctl_checks_begin(&sampler->tallies[i].checks, &uses->at[i], bracket);
    memctl_sampler_rewind(sampler);
    return uses->error.status;
}

void memctl_sampler_stop(struct memctl_sampler *sampler, bool may_restart)
{
    stop_watch(sampler);
    memctl_uses_release(&sampler->uses, may_restart);
}

/* ---- Sampling ---- */

static struct memctl_mux_info mux_info(const struct memctl_uses *uses, const struct memctl_use *use)
{
    const struct memctl_kind *kind = kind_of(uses, use);

    return (struct memctl_mux_info){kind->rotation_ns,
                                    use->n_rotating * memctl_boxes_per_pmu(kind->type)};
}

static int check_slow_path(struct memctl_uses *uses, struct memctl_use *use,
                           struct memctl_tally *tally, struct memctl_bracket bracket,
                           bool *is_doubtful)
{
    if (check_saturation(uses, use) != MEMCTL_OK)
        return MEMCTL_LOST;
    /* The first reading without any time since the one before may just have come quickly. */
    if (tally->is_unusual && memctl_checks_has_stopped(&tally->checks, use))
        return MEMCTL_FAIL(MEMCTL_LOST, "the counters have stopped: %s",
                           memctl_use_abandon(uses, use));
    tally->is_unusual = true;
    return memctl_checks_take(&tally->checks, kind_of(uses, use), use, bracket, is_doubtful);
}

/* Reads all uses, and takes the readings in.  Returns whether any was not the usual kind. */
static bool take_readings(struct memctl_sampler *sampler, bool *is_doubtful)
{
    struct memctl_uses *uses = &sampler->uses;
    struct memctl_bracket bracket = read_uses(sampler);
    bool is_unusual = false;
    bool has_ruled_out_tears = false;

    for (size_t i = 0; i < uses->n; i++) {
        struct memctl_use *use = &uses->at[i];
        struct memctl_tally *tally = &sampler->tallies[i];

        if (use->has_failed)
            continue;
        is_unusual |= !use->is_pinned;
        if (memctl_checks_fast_path(&tally->checks, use, bracket))
            continue;
        if (!has_ruled_out_tears)
            bracket = repeat_if_torn(sampler, bracket);
        is_unusual = has_ruled_out_tears = true;
        if (!use->has_failed &&
            check_slow_path(uses, use, tally, bracket, is_doubtful) != MEMCTL_OK)
            memctl_use_fail(uses, use, MEMCTL_LOST);
    }
    return is_unusual;
}

static int judge(struct memctl_uses *uses, struct memctl_use *use, struct memctl_tally *tally)
{
    const int status =
        tally->is_unusual ? memctl_checks_judge_time(&tally->checks, uses, use) : MEMCTL_OK;

    tally->missed_ns += tally->checks.gap_ns;
    tally->checks.gap_ns = 0;
    if (status != MEMCTL_OK || use->is_pinned)
        return status;
    return memctl_scaling_take(&tally->scaling, &tally->checks, use->pass->n_counters,
                               mux_info(uses, use));
}

/* Times that jitter catch up at a tick, which may be late.  Returns whether it waited for that. */
static bool await_tick(const struct memctl_sampler *sampler)
{
    int64_t excess = 0;

    for (size_t i = 0; i < sampler->uses.n; i++)
        if (!sampler->uses.at[i].has_failed && sampler->tallies[i].checks.excess_ns > excess)
            excess = sampler->tallies[i].checks.excess_ns;

    const uint64_t jitter = excess > MEMCTL_ALLOWANCE_NS ? memctl_perf_jitter_ns() : 0;

    if (jitter == 0 || (uint64_t)excess <= MEMCTL_ALLOWANCE_NS + jitter)
        return false;
    memctl_sleep(jitter);
    return true;
}

/* Returns how long to wait for a group whose turn is overdue, or 0 if none is. */
static uint64_t sample_once(struct memctl_sampler *sampler)
{
    struct memctl_uses *uses = &sampler->uses;
    bool is_doubtful = false;
    uint64_t wait_ns = 0;

    if (!take_readings(sampler, &is_doubtful))
        return 0;
    if (await_tick(sampler) || is_doubtful)
        take_readings(sampler, &is_doubtful);
    /* Groups stop together, and none that has stopped should be left for a newcomer to join. */
    if (await_tick(sampler) || uses->error.status != MEMCTL_OK)
        take_readings(sampler, &is_doubtful);
    for (size_t i = 0; i < uses->n; i++) {
        struct memctl_use *use = &uses->at[i];
        struct memctl_tally *tally = &sampler->tallies[i];

        if (!use->has_failed && judge(uses, use, tally) != MEMCTL_OK)
            memctl_use_fail(uses, use, MEMCTL_LOST);
        tally->is_unusual = false;
        sampler->is_all_exact &= tally->missed_ns == 0;
        if (!use->has_failed && memctl_scaling_is_overdue(&tally->scaling))
            wait_ns = mux_info(uses, use).turn_ns;
    }
    return wait_ns;
}

void memctl_sampler_sample(struct memctl_sampler *sampler, bool may_wait)
{
    for (uint64_t wait_ns = sample_once(sampler); wait_ns > 0 && may_wait;
         wait_ns = sample_once(sampler))
        memctl_sleep(wait_ns);
    if (sampler->watch)
        fail_all(&sampler->uses, memctl_wrap_watch_check(sampler->watch));
}

/* ---- Results ---- */

struct memctl_value memctl_sampler_value(const struct memctl_sampler *sampler, size_t use,
                                         size_t counter)
{
    const struct memctl_tally *tally = &sampler->tallies[use];
    const struct memctl_reading *last = &tally->checks.last;
    const uint64_t elapsed = last->enabled_ns - tally->reset_enabled_ns + tally->missed_ns;
    const uint64_t running = last->running_ns - tally->reset_running_ns;
    const double coverage = running >= elapsed ? 1 : (double)running / (double)elapsed;

    if (sampler->uses.at[use].has_failed)
        return (struct memctl_value){.state = MEMCTL_VALUE_LOST};
    if (sampler->uses.at[use].is_pinned)
        return (struct memctl_value){(int64_t)tally->checks.counts[counter], MEMCTL_VALUE_COUNTED,
                                     coverage};
    if (!tally->scaling.has_run)
        return (struct memctl_value){.state = MEMCTL_VALUE_PENDING};

    const uint64_t estimate = memctl_scaling_estimate(&tally->scaling, &tally->checks, counter);
    const bool is_exact = coverage >= 1 && estimate == tally->checks.counts[counter];

    return (struct memctl_value){
        (int64_t)estimate, is_exact ? MEMCTL_VALUE_COUNTED : MEMCTL_VALUE_ESTIMATED, coverage};
}
