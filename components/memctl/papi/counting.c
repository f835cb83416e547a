/* SPDX-License-Identifier: BSD-3-Clause */
/* Starting, reading and stopping PAPI's sets.  PAPI may start one that has no events left. */
#include <limits.h>

#include "../papi_memctl.h"
#include "front.h"
#include "threads.h"

/* What PAPI's arrays hold for an event that has no count. */
#define NOT_COUNTED (-1LL)

/* No count has this value, so it shows that PAPI has not written to an array. */
#define UNWRITTEN LLONG_MIN

static struct memctl_eventset *eventset_of(const hwd_control_state_t *state)
{
    return ((const struct memctl_control *)state)->eventset;
}

/* Makes a call on the set under its guard, and returns a PAPI code. */
static int guarded(struct memctl_eventset *eventset, int (*enter)(struct memctl_guard *),
                   int (*call)(struct memctl_eventset *))
{
    int status = eventset ? enter(&eventset->guard) : MEMCTL_OK;

    if (eventset && status == MEMCTL_OK) {
        status = call(eventset);
        memctl_guard_leave(&eventset->guard);
    }
    return status == MEMCTL_OK ? PAPI_OK : memctl_front_result(status);
}

/* ---- Starting and stopping ---- */

/* PAPI notes the set in the starting thread, unless the set is attached to a CPU. */
static void find_papi_set(struct memctl_control *control)
{
    const ThreadInfo_t *thread = _papi_hwi_lookup_thread(0);
    const EventSetInfo_t *set =
        thread ? thread->running_eventset[_memctl_vector.cmp_info.CmpIdx] : NULL;

    if (set && set->ctl_state == (hwd_control_state_t *)control)
        control->papi_set = set;
}

static int start_set(struct memctl_eventset *eventset)
{
    const int status = memctl_set_start(eventset->set);

    eventset->is_running = status == MEMCTL_OK;
    eventset->last_read_failed = eventset->next_read_must_succeed = eventset->gave_no_count = false;
    return status;
}

int memctl_front_start(hwd_context_t *context, hwd_control_state_t *state)
{
    struct memctl_control *control = (struct memctl_control *)state;

    (void)context;
    find_papi_set(control);
    /* With PAPI_OVERFLOW_FORCE_SW, PAPI does not ask the component; the handler would never run. */
    if (control->papi_set && (control->papi_set->state & PAPI_OVERFLOWING))
        return memctl_front_refuse_overflow();
    if (control->papi_set && control->eventset)
        control->eventset->papi_counts = control->papi_set->sw_stop;
    return guarded(eventset_of(state), memctl_guard_enter_to_change, start_set);
}

static int stop_set(struct memctl_eventset *eventset)
{
    memctl_set_stop(eventset->set);
    eventset->is_running = false;
    return MEMCTL_OK;
}

int memctl_front_stop(hwd_context_t *context, hwd_control_state_t *state)
{
    (void)context;
    return guarded(eventset_of(state), memctl_guard_enter_to_change, stop_set);
}

/* ---- Reading ---- */

/* PAPI calls a set running a little before our start, and a little after our stop. */
static int refuse_stopped(void)
{
    return MEMCTL_FAIL(MEMCTL_BUSY, "the set is being started or stopped; repeat the call later");
}

static int advise_reset(const struct memctl_set *set, int status)
{
    for (size_t i = 0; i < memctl_set_n_positions(set) && memctl_set_is_counting(set); i++)
        if (memctl_set_values(set)[i].state == MEMCTL_VALUE_LOST)
            return MEMCTL_FAIL(status, "%s; the count is lost, and PAPI_reset starts it afresh",
                               memctl_reason());
    return status;
}

/*
 * PAPI cannot stop a set whose read fails.  So after a failed read, a reset succeeds, and so does
 * the next read, with NOT_COUNTED where need be.
 */
static int read_set(struct memctl_eventset *eventset)
{
    const struct memctl_value *values = memctl_set_values(eventset->set);

    if (!eventset->is_running)
        return refuse_stopped();

    int status = memctl_set_read(eventset->set);

    if (status != MEMCTL_OK)
        memctl_front_code(advise_reset(eventset->set, status));
    eventset->gave_no_count = status != MEMCTL_OK && eventset->next_read_must_succeed;
    if (eventset->gave_no_count && eventset->papi_counts)
        eventset->papi_counts[0] = UNWRITTEN;
    if (eventset->next_read_must_succeed)
        status = MEMCTL_OK;
    eventset->next_read_must_succeed = false;
    eventset->last_read_failed = status != MEMCTL_OK;
    /* After a failure they stay, since PAPI may still be copying them for an interrupted read. */
    for (size_t i = 0, n = memctl_set_n_positions(eventset->set); i < n && status == MEMCTL_OK; i++)
        __atomic_store_n(&eventset->counts[i],
                         memctl_has_count(values[i].state) ? values[i].count : NOT_COUNTED,
                         __ATOMIC_RELAXED);
    return status;
}

int memctl_front_read(hwd_context_t *context, hwd_control_state_t *state, long long **values,
                      int flags)
{
    struct memctl_eventset *eventset = eventset_of(state);

    (void)context, (void)flags;
    if (eventset)
        *values = eventset->counts;
    return guarded(eventset, memctl_guard_enter_to_read, read_set);
}

/*
 * PAPI_accum reads, adds, and returns what its reset does.  So the reset fails if NOT_COUNTED was
 * added, and the set is then as after a failed read.
 */
static bool has_added_no_count(struct memctl_eventset *eventset)
{
    const bool gave_no_count = eventset->gave_no_count;

    eventset->gave_no_count = false;
    return gave_no_count && (!eventset->papi_counts || eventset->papi_counts[0] != UNWRITTEN);
}

static int reset_set(struct memctl_eventset *eventset)
{
    if (!eventset->is_running)
        return refuse_stopped();
    if (has_added_no_count(eventset)) {
        eventset->last_read_failed = true;
        return MEMCTL_FAIL(MEMCTL_LOST,
                           "PAPI_accum has added -1 for the events that were not counted "
                           "since the reset; discard the sums, and call PAPI_reset");
    }

    const int status = memctl_guard_is_nested() ? memctl_set_reset_if_sound(eventset->set)
                                                : memctl_set_reset(eventset->set);

    eventset->next_read_must_succeed |= eventset->last_read_failed;
    eventset->last_read_failed = false;
    return eventset->next_read_must_succeed ? MEMCTL_OK : status;
}

int memctl_front_reset(hwd_context_t *context, hwd_control_state_t *state)
{
    (void)context;
    return guarded(eventset_of(state), memctl_guard_enter_to_read, reset_set);
}

MEMCTL_EXPORT int papi_memctl_coverage(int eventset, double *share)
{
    const EventSetInfo_t *set = PAPI_is_initialized() ? _papi_hwi_lookup_EventSet(eventset) : NULL;

    if (!set) {
        memctl_front_code(MEMCTL_FAIL(MEMCTL_INVALID, "%d is not an event set", eventset));
        return PAPI_ENOEVST;
    }
    if (!share || !set->ctl_state || set->CmpIdx != _memctl_vector.cmp_info.CmpIdx)
        return memctl_front_result(MEMCTL_FAIL(
            MEMCTL_INVALID, "coverage needs a set of memctl events, and an array to fill"));

    struct memctl_eventset *own = eventset_of(set->ctl_state);
    const int status = own ? memctl_guard_enter_to_read(&own->guard) : MEMCTL_OK;

    if (status != MEMCTL_OK)
        return memctl_front_result(status);
    for (int i = 0; i < set->NumberOfEvents; i++) {
        const int position = set->EventInfoArray[i].pos[0];

        share[i] = own && position >= 0 ? memctl_set_values(own->set)[position].coverage : 0;
    }
    if (own)
        memctl_guard_leave(&own->guard);
    return PAPI_OK;
}
