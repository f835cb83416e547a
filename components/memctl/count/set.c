/* SPDX-License-Identifier: BSD-3-Clause */
/* An event set: its events and options, and starting, reading and stopping them together. */
#include <errno.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

#include "../core.h"
#include "boundary.h"
#include "once.h"
#include "sums.h"

/* A plan at work. */
struct measurement {
    struct memctl_plan plan;
    struct memctl_sampler sampler;
    struct memctl_sums sums;
};

struct memctl_set {
    const struct memctl *core;
    struct memctl_options options;

    /* By position. */
    const struct memctl_request *requests[MEMCTL_MAX_EVENTS]; /* NULL in a free position */
    const struct memctl_request *counted[MEMCTL_MAX_EVENTS]; /* what the measurement was made for */
    struct memctl_value values[MEMCTL_MAX_EVENTS];
    size_t n_positions;

    struct measurement *measurement; /* kept from one start to the next while nothing changes */
    struct memctl_boundary boundary;
    int local_socket;
    struct memctl_once_owner once;
    bool is_running;
    bool has_subtotals; /* the values are from the measurement's last read */
};

int memctl_set_create(const struct memctl *core, struct memctl_options options,
                      struct memctl_set **set)
{
    *set = calloc(1, sizeof(**set));
    if (!*set)
        return MEMCTL_FAIL_NO_MEMORY();
    (*set)->core = core;
    (*set)->options = options;
    return MEMCTL_OK;
}

static void drop_measurement(struct memctl_set *set)
{
    struct measurement *measurement = set->measurement;

    if (!measurement)
        return;
    memctl_sampler_free(&measurement->sampler);
    memctl_sums_free(&measurement->sums);
    memctl_plan_free(&measurement->plan);
    free(measurement);
    set->measurement = NULL;
    set->has_subtotals = false;
}

/* Stops a set that may not have been read, so its groups are not kept for a restart. */
static void abort_set(struct memctl_set *set)
{
    if (set->is_running)
        memctl_sampler_stop(&set->measurement->sampler, false);
    drop_measurement(set);
    memctl_once_release(&set->once);
    set->is_running = false;
}

void memctl_set_destroy(struct memctl_set *set)
{
    if (!set)
        return;
    abort_set(set);
    if (set->core->pool)
        memctl_pool_trim(set->core->pool);
    free(set);
}

/* ---- Events and options ---- */

static struct memctl_plan_input input_of(const struct memctl_set *set,
                                         struct memctl_options options)
{
    return (struct memctl_plan_input){set->requests, set->n_positions, options.is_multiplexed,
                                      options.attached_socket, MEMCTL_ANY};
}

static void clear_position(struct memctl_set *set, size_t position)
{
    set->requests[position] = NULL;
    while (set->n_positions > 0 && !set->requests[set->n_positions - 1])
        set->n_positions--;
}

int memctl_set_add(struct memctl_set *set, const struct memctl_request *request, size_t *position)
{
    int status = memctl_request_check_countable(request);

    if (status == MEMCTL_OK)
        status = memctl_request_check_honoured(set->core->machine, request);
    for (*position = 0; *position < set->n_positions && set->requests[*position];)
        ++*position;
    if (status == MEMCTL_OK && *position == MEMCTL_MAX_EVENTS)
        status = MEMCTL_FAIL(MEMCTL_TOO_MANY, "a set holds at most %d events; use a second set",
                             MEMCTL_MAX_EVENTS);
    if (status != MEMCTL_OK)
        return status;
    set->requests[*position] = request;
    if (*position == set->n_positions)
        set->n_positions++;
    status = memctl_set_configure(set, set->options);
    if (status != MEMCTL_OK)
        clear_position(set, *position);
    return status;
}

void memctl_set_remove(struct memctl_set *set, size_t position)
{
    if (!set->requests[position])
        return;
    abort_set(set);
    clear_position(set, position);
}

int memctl_set_configure(struct memctl_set *set, struct memctl_options options)
{
    const struct memctl_plan_input input = input_of(set, options);
    const int status = set->is_running
                           ? MEMCTL_FAIL(MEMCTL_BUSY, "the set is running; stop it first")
                           : memctl_plan_check(set->core->machine, &input);

    if (status == MEMCTL_OK) {
        set->options = options;
        drop_measurement(set);
    }
    return status;
}

size_t memctl_set_n_positions(const struct memctl_set *set)
{
    return set->n_positions;
}

int memctl_set_rotation(const struct memctl_set *set, uint64_t *ns)
{
    const struct memctl_kind *kind = &set->core->machine->kinds[0];
    const struct memctl_plan_input input = input_of(set, set->options);
    struct memctl_plan plan;
    const int status = memctl_plan_make(set->core->machine, &input, &plan, NULL);

    if (status != MEMCTL_OK)
        return status;

    const size_t n_passes = plan.most_passes * memctl_boxes_per_pmu(kind->type);

    *ns = n_passes > 1 ? n_passes * kind->rotation_ns : 0;
    memctl_plan_free(&plan);
    return MEMCTL_OK;
}

/* ---- Starting: what depends on the caller, and on the moment ---- */

static int choose_local_socket(struct memctl_set *set)
{
    int socket = MEMCTL_ANY;
    int status = MEMCTL_OK;

    for (size_t i = 0; i < set->n_positions && socket == MEMCTL_ANY && status == MEMCTL_OK; i++)
        if (set->requests[i] && set->requests[i]->scope.is_local)
            status = memctl_check_cpu(set->core->machine, sched_getcpu(), &socket);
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

    for (size_t i = 0; i < set->n_positions; i++) {
        counted[i] = set->requests[i];
        has_once |= counted[i] && counted[i]->scope.is_once && !set->options.ignores_once;
    }

    const int status = has_once ? memctl_once_claim(&set->once, &input, counted) : MEMCTL_OK;

    for (size_t i = 0; i < set->n_positions && status == MEMCTL_OK; i++)
        if (set->counted[i] != counted[i]) {
            drop_measurement(set);
            set->counted[i] = counted[i];
        }
    return status;
}

static int create_measurement(struct memctl_set *set)
{
    const struct memctl_machine *machine = set->core->machine;
    struct measurement *measurement = calloc(1, sizeof(*measurement));
    struct memctl_plan_input input = input_of(set, set->options);

    if (!measurement)
        return MEMCTL_FAIL_NO_MEMORY();
    set->measurement = measurement;
    input.requests = set->counted;
    input.local_socket = set->local_socket;

    int status = memctl_plan_make(machine, &input, &measurement->plan, NULL);

    if (status == MEMCTL_OK)
        status = memctl_sampler_init(&measurement->sampler, set->core->pool, machine,
                                     &measurement->plan, input.is_multiplexed);
    if (status == MEMCTL_OK)
        status = memctl_sums_init(&measurement->sums, machine, &input, &measurement->plan,
                                  set->options.keeps_subtotals);
    return status;
}

static int prepare_measurement(struct memctl_set *set)
{
    const struct memctl_machine *machine = set->core->machine;

    if (!set->core->pool)
        return MEMCTL_FAIL(MEMCTL_UNSUPPORTED,
                           "PAPI_MEMCTL_TARGET=%s plans for a machine that this is not; unset it "
                           "to count",
                           machine->controller->name);

    int status = choose_local_socket(set);

    if (status == MEMCTL_OK)
        status = choose_counted(set);
    return status != MEMCTL_OK || set->measurement ? status : create_measurement(set);
}

int memctl_set_start(struct memctl_set *set)
{
    if (set->is_running)
        abort_set(set);

    int status = prepare_measurement(set);

    memset(set->values, 0, set->n_positions * sizeof(set->values[0]));
    set->has_subtotals = false;
    set->boundary.read_ended_at = 0;
    set->is_running = status == MEMCTL_OK;
    if (status == MEMCTL_OK)
        status = memctl_sampler_start(&set->measurement->sampler, false);
    if (status == MEMCTL_OK)
        memctl_sums_rewind(&set->measurement->sums, &set->measurement->sampler);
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
        memctl_sampler_stop(&set->measurement->sampler, true);
    memctl_once_release(&set->once);
    set->is_running = false;
}

/* ---- Reading ---- */

bool memctl_set_is_counting(const struct memctl_set *set)
{
    return set->is_running && !atomic_load_explicit(&set->once.is_superseded, memory_order_relaxed);
}

bool memctl_set_could_lease(const struct memctl_set *set)
{
    return set->is_running && memctl_uses_could_lease(&set->measurement->sampler.uses);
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

/* Whatever its cause, a fault in a running set means that counts are lost. */
static int report_fault(const struct memctl_sampler *sampler)
{
    return memctl_error_raise(&sampler->uses.error) == MEMCTL_OK ? MEMCTL_OK : MEMCTL_LOST;
}

static int read_values(struct memctl_set *set)
{
    struct memctl_sampler *sampler = &set->measurement->sampler;

    memctl_sampler_sample(sampler, true);
    if (memctl_sums_compute(&set->measurement->sums, sampler, set->values)) {
        memctl_boundary_note_read(&set->boundary, sampler->read_ended_at);
        return MEMCTL_OK;
    }
    set->boundary.read_ended_at = 0;
    if (report_fault(sampler) != MEMCTL_OK)
        return MEMCTL_LOST;
    return MEMCTL_FAIL(MEMCTL_LOST,
                       "not every pass of this multiplexed set has run yet; measure a longer "
                       "region and read again, or call PAPI_reset and then PAPI_stop to give up");
}

int memctl_set_read(struct memctl_set *set)
{
    const int status = check_counting(set);

    set->has_subtotals = status == MEMCTL_OK;
    if (status == MEMCTL_OK)
        return read_values(set);
    for (size_t i = 0; i < set->n_positions; i++)
        set->values[i] = (struct memctl_value){.state = MEMCTL_VALUE_LOST};
    return status;
}

static int reset(struct memctl_set *set, bool may_reopen)
{
    const int status = check_counting(set);

    if (status != MEMCTL_OK)
        return status;

    struct memctl_sampler *sampler = &set->measurement->sampler;

    if (memctl_boundary_take_reset(&set->boundary, sampler->shortest_read_ns)) {
        memctl_sampler_reset_coverage(sampler);
        memctl_sums_continue(&set->measurement->sums, sampler);
        return MEMCTL_OK;
    }
    memctl_sampler_sample(sampler, false);
    if (sampler->uses.error.status == MEMCTL_OK)
        memctl_sampler_rewind(sampler);
    else if (may_reopen)
        memctl_sampler_start(sampler, true);
    else
        return report_fault(sampler);
    memctl_sums_rewind(&set->measurement->sums, sampler);
    return report_fault(sampler);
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

struct memctl_value memctl_set_value_at(const struct memctl_set *set, size_t position,
                                        struct memctl_location at)
{
    if (!set->has_subtotals || memctl_location_within(MEMCTL_EVERYWHERE, at))
        return set->values[position];
    return memctl_sums_value_at(&set->measurement->sums, position, at);
}
