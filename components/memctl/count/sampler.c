/* SPDX-License-Identifier: BSD-3-Clause */
#include "sampler.h"

#include <inttypes.h>
#include <stdlib.h>

#include "../base/clock.h"
#include "../base/trace.h"

enum {
    LARGEST_SLEW_SHARE = 10, /* the kernel slews its clock by a tenth at most */
    MAX_REPEATS = 4          /* of a reading that may be torn; one tear takes two or three */
};

/* While the lease has no array, this only counts. */
static void add_refs(struct memctl_lease *lease, const struct memctl_plan *plan,
                     bool is_multiplexed)
{
    const struct memctl_machine *machine = lease->source->machine;

    lease->n_refs = 0;
    for (size_t box = 0; box < machine->n_boxes; box++) {
        const struct memctl_box_plan *box_plan = plan->plan_of_box[box];
        const struct memctl_box_type *type = machine->kinds[machine->boxes[box].kind].type;
        const bool takes_turns =
            (is_multiplexed && !type->refuses_groups) || memctl_boxes_per_pmu(type) > 1;

        for (size_t i = 0; box_plan && i < box_plan->n_mux_groups; i++, lease->n_refs++)
            if (lease->refs)
                lease->refs[lease->n_refs] = (struct memctl_group_ref){
                    .box = &machine->boxes[box],
                    .wanted = &box_plan->mux_groups[i],
                    .is_pinned = !takes_turns && box_plan->n_mux_groups == 1,
                };
    }
}

int memctl_sampler_init(struct memctl_sampler *sampler, struct memctl_source *source,
                        const struct memctl_plan *plan, bool is_multiplexed)
{
    struct memctl_lease *lease = &sampler->lease;

    lease->source = source;
    add_refs(lease, plan, is_multiplexed);
    lease->refs = calloc(lease->n_refs + 1, sizeof(*lease->refs));
    sampler->accounts = calloc(lease->n_refs + 1, sizeof(*sampler->accounts));
    if (!lease->refs || !sampler->accounts)
        return MEMCTL_FAIL_NO_MEMORY();
    add_refs(lease, plan, is_multiplexed);
    return MEMCTL_OK;
}

void memctl_sampler_free(struct memctl_sampler *sampler)
{
    free(sampler->lease.refs);
    free(sampler->accounts);
}

/* ---- One reading of all groups ---- */

static void trace_readings(const struct memctl_lease *lease)
{
    for (const struct memctl_group_ref *ref = lease->refs; ref < lease->refs + lease->n_refs;
         ref++) {
        MEMCTL_TEXT(counts, 400);

        if (ref->has_failed)
            continue;
        for (size_t i = 0; i < ref->pass->n_counters; i++)
            memctl_text_list(&counts, "%" PRIu64, ref->reading.counts[i]);
        memctl_trace_line("read %s of socket %d: enabled %" PRIu64 " ns, running %" PRIu64
                          " ns, counts %s",
                          ref->box->pmu, ref->box->at.socket, ref->reading.enabled_ns,
                          ref->reading.running_ns, counts.data);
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
    const uint64_t most = elapsed / LARGEST_SLEW_SHARE;

    sampler->slew_ns += behind < most ? behind : most;
    sampler->last_slewed_ns = slewed;
    sampler->sampled_at = now;
}

static struct memctl_window_ns read_groups(struct memctl_sampler *sampler)
{
    follow_clocks(sampler);
    sampler->lease.source->ops->read(&sampler->lease);
    sampler->read_ended_at = memctl_now();

    const uint64_t took = sampler->read_ended_at - sampler->sampled_at;
    const uint64_t before = sampler->sampled_at - sampler->slew_ns;

    if (took < sampler->shortest_read_ns)
        sampler->shortest_read_ns = took;
    if (atomic_load_explicit(&memctl_is_tracing, memory_order_relaxed))
        trace_readings(&sampler->lease);
    return (struct memctl_window_ns){before, before + took};
}

static bool may_be_torn(struct memctl_sampler *sampler, bool is_repeat)
{
    bool is_any = false;

    for (size_t i = 0; i < sampler->lease.n_refs; i++)
        if (!sampler->lease.refs[i].has_failed)
            is_any |= memctl_checks_may_be_torn(&sampler->accounts[i].checks,
                                                &sampler->lease.refs[i], is_repeat);
    return is_any;
}

/* If the reading in this window may be torn, reads until two agree.  Returns the last's window. */
static struct memctl_window_ns confirm(struct memctl_sampler *sampler,
                                       struct memctl_window_ns window)
{
    for (int n = 0; n < MAX_REPEATS && may_be_torn(sampler, n > 0); n++)
        window = read_groups(sampler);
    return window;
}

static const struct memctl_kind *kind_of(const struct memctl_lease *lease,
                                         const struct memctl_group_ref *ref)
{
    return &lease->source->machine->kinds[ref->box->kind];
}

static int check_saturation(struct memctl_lease *lease, struct memctl_group_ref *ref)
{
    if (!memctl_is_saturated(kind_of(lease, ref)->type, &ref->reading, ref->pass->n_counters))
        return MEMCTL_OK;
    lease->source->ops->abandon(lease, ref);
    return MEMCTL_FAIL(MEMCTL_LOST, "a counter has saturated after days of use, which the driver "
                                    "prevents from Linux 6.16");
}

/* ---- Starting and stopping ---- */

void memctl_sampler_reset_coverage(struct memctl_sampler *sampler)
{
    for (size_t i = 0; i < sampler->lease.n_refs; i++) {
        struct memctl_account *account = &sampler->accounts[i];

        account->reset_enabled_ns = account->checks.last.enabled_ns;
        account->reset_running_ns = account->checks.last.running_ns;
        account->missed_ns = 0;
    }
}

void memctl_sampler_rewind(struct memctl_sampler *sampler)
{
    for (size_t i = 0; i < sampler->lease.n_refs; i++) {
        struct memctl_account *account = &sampler->accounts[i];

        for (size_t j = 0; j < MEMCTL_MAX_COUNTERS; j++)
            account->checks.counts[j] = 0;
        if (!sampler->lease.refs[i].is_pinned)
            memctl_scaling_begin(&account->scaling, &account->checks);
    }
    memctl_sampler_reset_coverage(sampler);
}

/* Returns whether to read the baselines. */
static bool acquire(struct memctl_lease *lease)
{
    lease->fault.status = MEMCTL_OK;
    lease->source->ops->acquire(lease);
    return lease->fault.status == MEMCTL_OK || lease->is_recovering;
}

static struct memctl_window_ns read_baselines(struct memctl_sampler *sampler)
{
    struct memctl_lease *lease = &sampler->lease;
    const struct memctl_window_ns window = confirm(sampler, read_groups(sampler));

    for (struct memctl_group_ref *ref = lease->refs; ref < lease->refs + lease->n_refs; ref++)
        if (!ref->has_failed && check_saturation(lease, ref) != MEMCTL_OK)
            memctl_lease_fail_read(lease, ref, MEMCTL_LOST);
    return window;
}

static void stop_watch(struct memctl_sampler *sampler)
{
    memctl_wrap_watch_stop(sampler->watch);
    sampler->watch = NULL;
}

/* Fails every group with the current reason, unless the status is MEMCTL_OK. */
static void fail_all(struct memctl_lease *lease, int status)
{
    for (size_t i = 0; status != MEMCTL_OK && i < lease->n_refs; i++)
        memctl_lease_fail(lease, &lease->refs[i], status);
}

/* The baselines come last and together, so that all boxes count over the same interval. */
int memctl_sampler_start(struct memctl_sampler *sampler, bool is_recovering)
{
    struct memctl_lease *lease = &sampler->lease;

    lease->is_recovering = is_recovering;
    sampler->shortest_read_ns = UINT64_MAX;
    stop_watch(sampler);
    if (!acquire(lease))
        return lease->fault.status;

    struct memctl_window_ns window = read_baselines(sampler);

    /* A group that was shared or restarted may have been lost before this set came to it. */
    if (lease->fault.status != MEMCTL_OK) {
        if (!acquire(lease))
            return lease->fault.status;
        window = read_baselines(sampler);
    }
    fail_all(lease, memctl_wrap_watch_start(lease, &sampler->watch));
    for (size_t i = 0; i < lease->n_refs; i++)
        memctl_checks_begin(&sampler->accounts[i].checks, &lease->refs[i], window);
    memctl_sampler_rewind(sampler);
    return lease->fault.status;
}

void memctl_sampler_stop(struct memctl_sampler *sampler, bool may_restart)
{
    stop_watch(sampler);
    sampler->lease.source->ops->release(&sampler->lease, may_restart);
}

/* ---- Sampling ---- */

static struct memctl_mux_info mux_info(const struct memctl_lease *lease,
                                       const struct memctl_group_ref *ref)
{
    const struct memctl_kind *kind = kind_of(lease, ref);

    return (struct memctl_mux_info){kind->rotation_ns,
                                    ref->n_rotating * memctl_boxes_per_pmu(kind->type)};
}

static int take_with_care(struct memctl_lease *lease, struct memctl_group_ref *ref,
                          struct memctl_account *account, struct memctl_window_ns window,
                          bool *is_doubtful)
{
    if (check_saturation(lease, ref) != MEMCTL_OK)
        return MEMCTL_LOST;
    /* The first reading without any time since the one before may just have come quickly. */
    if (account->is_unusual && memctl_checks_has_stopped(&account->checks, ref))
        return MEMCTL_FAIL(MEMCTL_LOST, "the counters have stopped: %s",
                           lease->source->ops->abandon(lease, ref));
    account->is_unusual = true;
    return memctl_checks_take(&account->checks, kind_of(lease, ref), ref, window, is_doubtful);
}

/* Reads all groups, and takes the readings in.  Returns whether any was not the usual kind. */
static bool sweep(struct memctl_sampler *sampler, bool *is_doubtful)
{
    struct memctl_lease *lease = &sampler->lease;
    struct memctl_window_ns window = read_groups(sampler);
    bool is_unusual = false;
    bool is_confirmed = false;

    for (size_t i = 0; i < lease->n_refs; i++) {
        struct memctl_group_ref *ref = &lease->refs[i];
        struct memctl_account *account = &sampler->accounts[i];

        if (ref->has_failed)
            continue;
        is_unusual |= !ref->is_pinned;
        if (memctl_checks_take_usual(&account->checks, ref, window))
            continue;
        if (!is_confirmed)
            window = confirm(sampler, window);
        is_unusual = is_confirmed = true;
        if (!ref->has_failed &&
            take_with_care(lease, ref, account, window, is_doubtful) != MEMCTL_OK)
            memctl_lease_fail_read(lease, ref, MEMCTL_LOST);
    }
    return is_unusual;
}

static int judge(struct memctl_lease *lease, struct memctl_group_ref *ref,
                 struct memctl_account *account)
{
    const int status =
        account->is_unusual ? memctl_checks_judge_time(&account->checks, lease, ref) : MEMCTL_OK;

    account->missed_ns += account->checks.gap_ns;
    account->checks.gap_ns = 0;
    if (status != MEMCTL_OK || ref->is_pinned)
        return status;
    return memctl_scaling_take(&account->scaling, &account->checks, ref->pass->n_counters,
                               mux_info(lease, ref));
}

/* Times that jitter catch up at a tick, which may be late.  Returns whether it waited for that. */
static bool await_tick(const struct memctl_sampler *sampler)
{
    int64_t excess = 0;

    for (size_t i = 0; i < sampler->lease.n_refs; i++)
        if (!sampler->lease.refs[i].has_failed && sampler->accounts[i].checks.excess_ns > excess)
            excess = sampler->accounts[i].checks.excess_ns;

    const uint64_t jitter = excess > MEMCTL_ALLOWANCE_NS ? memctl_perf_jitter_ns() : 0;

    if (jitter == 0 || (uint64_t)excess <= MEMCTL_ALLOWANCE_NS + jitter)
        return false;
    memctl_sleep(jitter);
    return true;
}

/* Returns how long to wait for a group whose turn is overdue, or 0 if none is. */
static uint64_t sample_once(struct memctl_sampler *sampler)
{
    struct memctl_lease *lease = &sampler->lease;
    bool is_doubtful = false;
    uint64_t wait_ns = 0;

    if (!sweep(sampler, &is_doubtful))
        return 0;
    if (await_tick(sampler) || is_doubtful)
        sweep(sampler, &is_doubtful);
    if (await_tick(sampler))
        sweep(sampler, &is_doubtful);
    for (size_t i = 0; i < lease->n_refs; i++) {
        struct memctl_group_ref *ref = &lease->refs[i];
        struct memctl_account *account = &sampler->accounts[i];

        if (!ref->has_failed && judge(lease, ref, account) != MEMCTL_OK)
            memctl_lease_fail_read(lease, ref, MEMCTL_LOST);
        account->is_unusual = false;
        if (!ref->has_failed && memctl_scaling_is_overdue(&account->scaling))
            wait_ns = mux_info(lease, ref).turn_ns;
    }
    return wait_ns;
}

void memctl_sampler_sample(struct memctl_sampler *sampler, bool may_wait)
{
    for (uint64_t wait_ns = sample_once(sampler); wait_ns > 0 && may_wait;
         wait_ns = sample_once(sampler))
        memctl_sleep(wait_ns);
    if (sampler->watch)
        fail_all(&sampler->lease, memctl_wrap_watch_check(sampler->watch));
}

/* ---- Results ---- */

struct memctl_value memctl_sampler_value(const struct memctl_sampler *sampler, size_t ref,
                                         size_t counter)
{
    const struct memctl_account *account = &sampler->accounts[ref];
    const struct memctl_reading *last = &account->checks.last;
    const uint64_t elapsed = last->enabled_ns - account->reset_enabled_ns + account->missed_ns;
    const uint64_t running = last->running_ns - account->reset_running_ns;
    const double coverage = running >= elapsed ? 1 : (double)running / (double)elapsed;

    if (sampler->lease.refs[ref].has_failed)
        return (struct memctl_value){.state = MEMCTL_VALUE_LOST};
    if (sampler->lease.refs[ref].is_pinned)
        return (struct memctl_value){(int64_t)account->checks.counts[counter], MEMCTL_VALUE_COUNTED,
                                     coverage};
    if (!account->scaling.has_run)
        return (struct memctl_value){.state = MEMCTL_VALUE_PENDING};

    const uint64_t estimate = memctl_scaling_estimate(&account->scaling, &account->checks, counter);
    const bool is_exact = coverage >= 1 && estimate == account->checks.counts[counter];

    return (struct memctl_value){
        (int64_t)estimate, is_exact ? MEMCTL_VALUE_COUNTED : MEMCTL_VALUE_ESTIMATED, coverage};
}
