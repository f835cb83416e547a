/* SPDX-License-Identifier: BSD-3-Clause */
/* The events and options of PAPI's sets, on top of the core's. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "front.h"
#include "threads.h"

int memctl_front_init_control(hwd_control_state_t *state)
{
    struct memctl_control *control = (struct memctl_control *)state;

    control->options.attached_socket = MEMCTL_ANY;
    return memctl_front_open(&control->core);
}

/* ---- Adding and removing ---- */

/*
 * When PAPI removes an event it moves the last one into the hole without its ni_papi_code, and it
 * does not look at the positions again.  So an event keeps its position for life, and its code is
 * restored from a copy in ni_bits, which PAPI does move.
 */
static void drop_removed(struct memctl_set *set, NativeInfo_t *events, int n)
{
    bool is_kept[MEMCTL_MAX_EVENTS] = {false};

    for (NativeInfo_t *event = events; event < events + n; event++)
        if (event->ni_position >= 0) {
            is_kept[event->ni_position] = true;
            memcpy(&event->ni_papi_code, event->ni_bits, sizeof(event->ni_papi_code));
        }
    for (size_t position = 0; position < memctl_set_n_positions(set); position++)
        if (!is_kept[position])
            memctl_set_remove(set, position);
}

static int add_event(struct memctl_set *set, NativeInfo_t *event)
{
    const struct memctl_request *request = memctl_front_request((unsigned int)event->ni_event);
    size_t position = 0;
    const int status =
        request ? memctl_set_add(set, request, &position)
                : MEMCTL_FAIL(MEMCTL_NO_EVENT, "the event's code is from before the last "
                                               "PAPI_library_init; look its name up again");

    if (status == MEMCTL_OK) {
        event->ni_position = (int)position;
        memcpy(event->ni_bits, &event->ni_papi_code, sizeof(event->ni_papi_code));
    }
    return status;
}

static int update_set(struct memctl_eventset *eventset, NativeInfo_t *events, int n)
{
    int status = memctl_guard_enter_to_change(&eventset->guard);

    if (status != MEMCTL_OK)
        return status;
    drop_removed(eventset->set, events, n);
    for (int i = 0; i < n && status == MEMCTL_OK; i++)
        if (events[i].ni_position < 0)
            status = add_event(eventset->set, &events[i]);
    memctl_guard_leave(&eventset->guard);
    return status;
}

/* After a refusal PAPI calls again with the old list, which must then change nothing. */
int memctl_front_update(hwd_control_state_t *state, NativeInfo_t *events, int n,
                        hwd_context_t *context)
{
    struct memctl_control *control = (struct memctl_control *)state;
    int status = MEMCTL_OK;

    if (n == 0) { /* also all that we hear of a set that is destroyed while it runs */
        memctl_eventset_destroy(control->eventset);
        control->eventset = NULL;
        return PAPI_OK;
    }

    const int result = control->core ? PAPI_OK : memctl_front_open(&control->core);

    if (result != PAPI_OK)
        return result;
    if (!control->eventset)
        status = memctl_eventset_create(control->core, control->options,
                                        control->thread_context ? control->thread_context : context,
                                        &control->eventset);
    return memctl_front_result(status == MEMCTL_OK ? update_set(control->eventset, events, n)
                                                   : status);
}

/* ---- Options ---- */

static int configure(struct memctl_control *control, struct memctl_options options)
{
    struct memctl_eventset *eventset = control->eventset;
    int status = eventset ? memctl_guard_enter_to_change(&eventset->guard) : MEMCTL_OK;

    if (eventset && status == MEMCTL_OK) {
        status = memctl_set_configure(eventset->set, options);
        memctl_guard_leave(&eventset->guard);
    }
    if (status == MEMCTL_OK)
        control->options = options;
    return status;
}

static int multiplex(struct memctl_control *control)
{
    const struct memctl_info info = memctl_info(control->core);
    struct memctl_options options = control->options;

    if (!info.has_perf_driver)
        return MEMCTL_FAIL(MEMCTL_UNSUPPORTED,
                           "%s has no kernel driver to multiplex its counters; count the events "
                           "in several runs",
                           info.title);
    options.is_multiplexed = true;
    return configure(control, options);
}

static int attach(struct memctl_control *control, unsigned int cpu)
{
    struct memctl_options options = control->options;
    const int status = memctl_socket_of(control->core, cpu > INT_MAX ? INT_MAX : (int)cpu,
                                        &options.attached_socket);

    return status == MEMCTL_OK ? configure(control, options) : status;
}

int memctl_front_ctl(hwd_context_t *context, int code, _papi_int_option_t *option)
{
    (void)context;
    /* A controller sees every privilege level and every process, whatever is asked for. */
    if (code == PAPI_DOMAIN || code == PAPI_GRANUL)
        return PAPI_OK;
    if (code != PAPI_MULTIPLEX && code != PAPI_CPU_ATTACH)
        return memctl_front_result(MEMCTL_FAIL(
            MEMCTL_UNSUPPORTED, "a memory controller counts for a whole socket, and has no such "
                                "option; only multiplexing and CPU attach apply"));

    const EventSetInfo_t *set = code == PAPI_MULTIPLEX ? option->multiplex.ESI : option->cpu.ESI;
    struct memctl_control *control = (struct memctl_control *)set->ctl_state;
    const int result = memctl_front_open(&control->core);

    if (result != PAPI_OK)
        return result;
    control->papi_set = set;
    /* From now on, PAPI may pass a CPU's context instead. */
    control->thread_context = set->master->context[set->CmpIdx];
    return memctl_front_result(code == PAPI_MULTIPLEX ? multiplex(control)
                                                      : attach(control, option->cpu.cpu_num));
}
