/* SPDX-License-Identifier: BSD-3-Clause */
/* The answers that memctl.h and tables.h give about a machine, a request and a plan. */
#include <stdlib.h>

#include "core.h"
#include "names/describe.h"

/* ---- The machine ---- */

struct memctl_info memctl_info(const struct memctl *core)
{
    const struct memctl_machine *machine = core->machine;

    return (struct memctl_info){
        .target = machine->controller->name,
        .title = machine->controller->title,
        .n_boxes = machine->n_boxes,
        .n_cpus = (int)machine->n_cpus,
        .n_counters = memctl_count_counters(machine->kinds[0].type),
        .read_gap_ns = memctl_machine_read_gap_ns(machine),
        .node_caveat = machine->node_caveat,
        .has_perf_driver = memctl_has_perf_driver(machine),
        .has_two_memories = memctl_machine_has_two_memories(machine),
        .is_hbm_cache = machine->is_hbm_cache,
        .has_offline_socket = machine->why_offline[0] != '\0',
    };
}

const char *memctl_note(const struct memctl *core, size_t index)
{
    return memctl_machine_note(core->machine, index);
}

int memctl_check_sum(const struct memctl *core, struct memctl_location at)
{
    return memctl_machine_check_sum(core->machine, at);
}

int memctl_check_nodes(const struct memctl *core)
{
    return memctl_machine_check_nodes(core->machine);
}

int memctl_socket_of(const struct memctl *core, int cpu, int *socket)
{
    return memctl_check_cpu(core->machine, cpu, socket);
}

const struct memctl_controller *memctl_controller_of(const struct memctl *core)
{
    return core->machine->controller;
}

const struct memctl_kind *memctl_kind_at(const struct memctl *core, size_t index)
{
    return index < core->machine->n_kinds ? &core->machine->kinds[index] : NULL;
}

const struct memctl_box *memctl_box_at(const struct memctl *core, size_t index)
{
    return index < core->machine->n_boxes ? &core->machine->boxes[index] : NULL;
}

const struct memctl_catalog *memctl_catalog_of(const struct memctl *core)
{
    return core->catalog;
}

const struct memctl_entry *memctl_entry_at(const struct memctl_catalog *catalog, size_t index)
{
    return index < catalog->n_entries ? &catalog->entries[index] : NULL;
}

/* ---- Requests ---- */

int memctl_request_create(const struct memctl *core, const char *name, enum memctl_purpose purpose,
                          struct memctl_request **request)
{
    int status = memctl_parse(core->catalog, name, request);

    if (status == MEMCTL_OK && purpose != MEMCTL_FOR_LISTING)
        status = memctl_request_check_countable(*request);
    if (status == MEMCTL_OK && purpose == MEMCTL_FOR_COUNTING)
        status = memctl_request_check_honoured(core->machine, *request);
    if (status != MEMCTL_OK) {
        free(*request);
        *request = NULL;
    }
    return status;
}

void memctl_request_destroy(struct memctl_request *request)
{
    free(request);
}

struct memctl_request_info memctl_request_info(const struct memctl_request *request)
{
    return (struct memctl_request_info){
        .name = request->name,
        .unit = memctl_request_unit(request),
        .caveat = request->entry ? request->entry->caveat : NULL,
        .at = request->scope.at,
        .group = request->scope.group,
        .is_local = request->scope.is_local,
        .is_once = request->scope.is_once,
        .is_time = memctl_request_is_time(request),
    };
}

void memctl_request_describe(const struct memctl *core, const struct memctl_request *request,
                             char *text, size_t size)
{
    struct memctl_text description = memctl_text_over(text, size);

    memctl_describe_request(core->catalog, request, &description);
}

bool memctl_request_counts_on(const struct memctl *core, const struct memctl_request *request,
                              size_t box)
{
    const struct memctl_box *own = &core->machine->boxes[box];

    return (request->kinds >> own->kind & 1) && memctl_location_within(own->at, request->scope.at);
}

const struct memctl_entry *memctl_request_entry(const struct memctl_request *request)
{
    return request->entry;
}

bool memctl_request_summand(const struct memctl_request *request, size_t index,
                            struct memctl_summand_info *summand)
{
    if (index >= request->n_summands)
        return false;

    const struct memctl_need_summand *own = &request->summands[index];

    *summand = (struct memctl_summand_info){own->weight, own->need.kind, own->need.encoding.words};
    return true;
}

/* ---- Passes and plans ---- */

bool memctl_request_fit(const struct memctl *core, const struct memctl_request *request,
                        uint8_t kind, struct memctl_pass *pass)
{
    struct memctl_needs needs;

    memctl_request_needs(request, kind, &needs);
    pass->n_counters = 0;
    return needs.n == 0 || memctl_fit(core->machine->kinds[kind].type, &needs, NULL, pass);
}

int64_t memctl_request_weight(const struct memctl_request *request, uint8_t kind,
                              const struct memctl_pass *pass, size_t counter)
{
    int64_t weight = 0;

    for (size_t i = 0; i < request->n_summands; i++)
        if (request->summands[i].need.kind == kind &&
            memctl_pass_find(pass, &request->summands[i].need) == (int)counter)
            weight += request->summands[i].weight;
    return weight;
}

int memctl_plan_create(const struct memctl *core, const struct memctl_request *const *requests,
                       size_t n, bool is_multiplexed, struct memctl_plan **plan,
                       struct memctl_conflict *conflict)
{
    const struct memctl_plan_input input = {requests, n, is_multiplexed, MEMCTL_ANY, MEMCTL_ANY};

    *plan = malloc(sizeof(**plan));

    const int status =
        *plan ? memctl_plan_make(core->machine, &input, *plan, conflict) : MEMCTL_FAIL_NO_MEMORY();

    if (status != MEMCTL_OK) {
        free(*plan);
        *plan = NULL;
    }
    return status;
}

void memctl_plan_destroy(struct memctl_plan *plan)
{
    if (plan)
        memctl_plan_free(plan);
    free(plan);
}

bool memctl_plan_is_optimal(const struct memctl_plan *plan)
{
    return plan->is_optimal;
}

const struct memctl_pass *memctl_plan_pass(const struct memctl_plan *plan, size_t box, size_t pass)
{
    const struct memctl_box_plan *own = plan->plan_of_box[box];

    return own && pass < own->n_passes ? &own->passes[pass].pass : NULL;
}

bool memctl_plan_counts(const struct memctl_plan *plan, size_t box, size_t pass, size_t position)
{
    const struct memctl_box_plan *own = plan->plan_of_box[box];

    for (size_t i = 0; own && i < own->n_placements; i++)
        if (own->placements[i].position == position)
            return own->placements[i].pass == pass;
    return false;
}
