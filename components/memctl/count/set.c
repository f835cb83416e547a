/* SPDX-License-Identifier: BSD-3-Clause */
/* An event set: its events and options, and starting, reading and stopping them together. */
#include <errno.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

#include "../core.h"
#include "measurement.h"
#include "once.h"

struct memctl_set {
    struct memctl_source *source;
    struct memctl_options options;

    /* By slot. */
    const struct memctl_request *requests[MEMCTL_MAX_EVENTS]; /* NULL in a free slot */
    const struct memctl_request *counted[MEMCTL_MAX_EVENTS]; /* what the measurement was made for */
    struct memctl_value values[MEMCTL_MAX_EVENTS];
    size_t n_slots;

    struct memctl_measurement
        *measurement; /* kept from one start to the next while nothing changes */
    int local_socket;
    struct memctl_once_owner once;
    bool is_running;
    bool has_parts; /* the values are from the measurement's last read */
};

int memctl_set_create(const struct memctl *core, struct memctl_options options,
                      struct memctl_set **set)
{
    *set = calloc(1, sizeof(**set));
    if (!*set)
        return MEMCTL_FAIL_NO_MEMORY();
    (*set)->source = core->source;
    (*set)->options = options;
    return MEMCTL_OK;
}

static void drop_measurement(struct memctl_set *set)
{
    memctl_measurement_destroy(set->measurement);
    set->measurement = NULL;
    set->has_parts = false;
}

/* Stops a set that may not have been read, so its groups are not kept for a restart. */
static void abort_set(struct memctl_set *set)
{
    drop_measurement(set);
    memctl_once_release(&set->once);
    set->is_running = false;
}

void memctl_set_destroy(struct memctl_set *set)
{
    if (!set)
        return;
    abort_set(set);
    if (set->source->ops)
        set->source->ops->trim(set->source);
    free(set);
}

/* ---- Events and options ---- */

static struct memctl_plan_input input_of(const struct memctl_set *set,
                                         struct memctl_options options)
{
    return (struct memctl_plan_input){set->requests, set->n_slots, options.is_multiplexed,
                                      options.attached_socket, MEMCTL_ANY};
}

static void clear_slot(struct memctl_set *set, size_t slot)
{
    set->requests[slot] = NULL;
    while (set->n_slots > 0 && !set->requests[set->n_slots - 1])
        set->n_slots--;
}

int memctl_set_add(struct memctl_set *set, const struct memctl_request *request, size_t *slot)
{
    int status = memctl_request_check_countable(request);

    if (status == MEMCTL_OK)
        status = memctl_request_check_honoured(set->source->machine, request);
    for (*slot = 0; *slot < set->n_slots && set->requests[*slot];)
        ++*slot;
    if (status == MEMCTL_OK && *slot == MEMCTL_MAX_EVENTS)
        status = MEMCTL_FAIL(MEMCTL_TOO_MANY, "a set holds at most %d events; use a second set",
                             MEMCTL_MAX_EVENTS);
    if (status != MEMCTL_OK)
        return status;
    set->requests[*slot] = request;
    if (*slot == set->n_slots)
        set->n_slots++;
    status = memctl_set_configure(set, set->options);
    if (status != MEMCTL_OK)
        clear_slot(set, *slot);
    return status;
}

void memctl_set_remove(struct memctl_set *set, size_t slot)
{
    if (!set->requests[slot])
        return;
    abort_set(set);
    clear_slot(set, slot);
}

int memctl_set_configure(struct memctl_set *set, struct memctl_options options)
{
    const struct memctl_plan_input input = input_of(set, options);
    const int status = set->is_running
                           ? MEMCTL_FAIL(MEMCTL_BUSY, "the set is running; stop it first")
                           : memctl_plan_check(set->source->machine, &input);

    if (status == MEMCTL_OK) {
        set->options = options;
        drop_measurement(set);
    }
    return status;
}

size_t memctl_set_slots(const struct memctl_set *set)
{
    return set->n_slots;
}

int memctl_set_rotation(const struct memctl_set *set, uint64_t *ns)
{
    const struct memctl_kind *kind = &set->source->machine->kinds[0];
    const struct memctl_plan_input input = input_of(set, set->options);
    struct memctl_plan plan;
    const int status = memctl_plan_make(set->source->machine, &input, &plan, NULL);

    if (status != MEMCTL_OK)
        return status;

    const size_t n_passes = plan.most_mux_groups * memctl_boxes_per_pmu(kind->type);

    *ns = n_passes > 1 ? n_passes * kind->rotation_ns : 0;
    memctl_plan_free(&plan);
    return MEMCTL_OK;
}

/* ---- Starting: what depends on the caller, and on the moment ---- */

static int choose_local_socket(struct memctl_set *set)
{
    int socket = MEMCTL_ANY;
    int status = MEMCTL_OK;

    for (size_t i = 0; i < set->n_slots && socket == MEMCTL_ANY && status == MEMCTL_OK; i++)
        if (set->requests[i] && set->requests[i]->scope.is_local)
            status = memctl_check_cpu(set->source->machine, sched_getcpu(), &socket);
    if (status != MEMCTL_OK)
        return MEMCTL_FAIL(status, "':socket=local' is unknown, because this thread's CPU was "
                                   "offline when memctl first looked; use :socket=N");
    if (socket != set->local_socket)
        drop_measurement(set);
    set->local_socket = socket;
    return MEMCTL_OK;
}

static int choose_counted(struct memctl_set *set)
{
    const struct memctl_request *counted[MEMCTL_MAX_EVENTS];
    const struct memctl_plan_input input = input_of(set, set->options);
    bool has_once = false;

    for (size_t i = 0; i < set->n_slots; i++) {
        counted[i] = set->requests[i];
        has_once |= counted[i] && counted[i]->scope.is_once && !set->options.ignores_once;
    }

    const int status = has_once ? memctl_once_claim(&set->once, &input, counted) : MEMCTL_OK;

    for (size_t i = 0; i < set->n_slots && status == MEMCTL_OK; i++)
        if (set->counted[i] != counted[i]) {
            drop_measurement(set);
            set->counted[i] = counted[i];
        }
    return status;
}

static int prepare_measurement(struct memctl_set *set)
{
    const struct memctl_machine *machine = set->source->machine;

    if (!set->source->ops)
        return MEMCTL_FAIL(MEMCTL_UNSUPPORTED,
                           "PAPI_MEMCTL_TARGET=%s plans for a machine that this is not; unset it "
                           "to count",
                           machine->controller->name);

    int status = choose_local_socket(set);

    if (status == MEMCTL_OK)
        status = choose_counted(set);
    if (status != MEMCTL_OK || set->measurement)
        return status;

    struct memctl_plan_input input = input_of(set, set->options);

    input.requests = set->counted;
    input.local_socket = set->local_socket;
    return memctl_measurement_create(set->source, &input, set->options.keeps_parts,
                                     &set->measurement);
}

int memctl_set_start(struct memctl_set *set)
{
    if (set->is_running)
        abort_set(set);

    int status = prepare_measurement(set);

    if (status == MEMCTL_OK)
        status = memctl_measurement_start(set->measurement);
    memset(set->values, 0, set->n_slots * sizeof(set->values[0]));
    set->has_parts = false;
    set->is_running = status == MEMCTL_OK;
    if (status != MEMCTL_OK) {
        const int error = errno;

        abort_set(set);
        errno = error;
    }
    return status;
}

void memctl_set_stop(struct memctl_set *set)
{
    if (set->is_running)
        memctl_measurement_stop(set->measurement);
    memctl_once_release(&set->once);
    set->is_running = false;
}

/* ---- Reading ---- */

bool memctl_set_is_counting(const struct memctl_set *set)
{
    return set->is_running && !atomic_load_explicit(&set->once.is_superseded, memory_order_relaxed);
}

static int check_counting(const struct memctl_set *set)
{
    if (!set->is_running)
        return MEMCTL_FAIL(MEMCTL_LOST, "the set is not counting; stop it, and start it again");
    if (!memctl_set_is_counting(set))
        return MEMCTL_FAIL(MEMCTL_LOST,
                           "the thread that started this set has ended, and another set has taken "
                           "over its ':once' events; stop a set before its thread ends");
    return MEMCTL_OK;
}

int memctl_set_read(struct memctl_set *set, const struct memctl_value **values)
{
    const int status = check_counting(set);

    *values = set->values;
    set->has_parts = status == MEMCTL_OK;
    if (status == MEMCTL_OK)
        return memctl_measurement_read(set->measurement, set->values);
    for (size_t i = 0; i < set->n_slots; i++)
        set->values[i] = (struct memctl_value){.state = MEMCTL_VALUE_LOST};
    return status;
}

static int reset(struct memctl_set *set, bool may_reopen)
{
    const int status = check_counting(set);

    return status == MEMCTL_OK ? memctl_measurement_reset(set->measurement, may_reopen) : status;
}

int memctl_set_reset(struct memctl_set *set)
{
    return reset(set, true);
}

int memctl_set_reset_if_sound(struct memctl_set *set)
{
    return reset(set, false);
}

const struct memctl_value *memctl_set_values(const struct memctl_set *set)
{
    return set->values;
}

struct memctl_value memctl_set_value_at(const struct memctl_set *set, size_t slot,
                                        struct memctl_location at)
{
    if (!set->has_parts || memctl_location_within(MEMCTL_EVERYWHERE, at))
        return set->values[slot];
    return memctl_measurement_value_at(set->measurement, slot, at);
}
