/* SPDX-License-Identifier: BSD-3-Clause */
#include "plan.h"

#include <stdlib.h>

#include "../base/trace.h"
#include "packing.h"

/* Steps of the search for the fewest passes, for all boxes together.  A step is one trial fit. */
enum {
    PACKING_BUDGET = 200000
};

struct planner {
    const struct memctl_machine *machine;
    const struct memctl_plan_input *input;
    struct memctl_plan *plan;
    struct memctl_conflict *conflict;
    bool verdict_only;
    size_t budget;

    /* These describe the box being planned.  Each array has room for all of the input's events. */
    const struct memctl_box *box;
    const struct memctl_box_type *type;
    size_t n_events;
    struct memctl_event_needs *events;
    size_t n_items;
    struct memctl_needs *items;
    size_t *item_of; /* by event */
    size_t *pass_of; /* by item */
};

/* ---- Which events a box counts ---- */

/* Returns the request's location, with the socket that only the set knows. */
static struct memctl_location location_of(const struct memctl_plan_input *input,
                                          const struct memctl_request *request)
{
    struct memctl_location at = request->scope.at;

    if (request->scope.is_local)
        at.socket = input->local_socket;
    else if (at.socket == MEMCTL_ANY && at.node == MEMCTL_ANY)
        at.socket = input->attached_socket;
    return at;
}

static bool counts_on(const struct memctl_plan_input *input, size_t position,
                      const struct memctl_box *box)
{
    const struct memctl_request *request = input->requests[position];

    return request && (request->kinds >> box->kind & 1) &&
           memctl_location_within(box->at, location_of(input, request));
}

/* Checks a socket that only the set knows.  The parser has checked those that names state. */
static int check_location(const struct planner *planner, const struct memctl_request *request)
{
    const struct memctl_location at = location_of(planner->input, request);
    const int status = at.socket == request->scope.at.socket
                           ? MEMCTL_OK
                           : memctl_check_location(planner->machine, request->kinds, at);

    if (status != MEMCTL_OK || request->n_summands == 0 ||
        (request->scope.is_local && at.socket == MEMCTL_ANY))
        return status;
    return memctl_machine_check_sum(planner->machine, at);
}

static int check_locations(const struct planner *planner)
{
    for (size_t i = 0; i < planner->input->n; i++) {
        const struct memctl_request *request = planner->input->requests[i];
        const int status = request ? check_location(planner, request) : MEMCTL_OK;

        if (status != MEMCTL_OK)
            return MEMCTL_FAIL(status, "%s: %s", request->name, memctl_reason());
    }
    return MEMCTL_OK;
}

static bool has_same_events(const struct planner *planner, const struct memctl_box_plan *box_plan)
{
    if (box_plan->kind != planner->box->kind || box_plan->n_placements != planner->n_events)
        return false;
    for (size_t i = 0; i < box_plan->n_placements; i++)
        if (box_plan->placements[i].position != planner->events[i].position)
            return false;
    return true;
}

/* ---- Items: the events that must stay in one pass ---- */

/* The counters of a pass have one time between them, so they can only rotate as a group. */
static bool may_rotate(const struct planner *planner)
{
    return planner->input->is_multiplexed && !planner->type->refuses_groups;
}

static bool stay_together(const struct planner *planner, size_t a, size_t b)
{
    const int group = planner->events[a].request->scope.group;

    return !may_rotate(planner) || a == b ||
           (group != MEMCTL_ANY && group == planner->events[b].request->scope.group);
}

static void make_items(struct planner *planner)
{
    planner->n_items = 0;
    for (size_t i = 0; i < planner->n_events; i++) {
        struct memctl_event_needs *event = &planner->events[i];
        const bool is_alone = may_rotate(planner) && event->request->scope.group == MEMCTL_ANY;
        size_t first = is_alone ? i : 0;

        memctl_request_needs(event->request, planner->box->kind, &event->needs);
        while (!stay_together(planner, first, i))
            first++;
        if (first == i) {
            planner->item_of[i] = planner->n_items;
            planner->items[planner->n_items++] = event->needs;
        } else {
            planner->item_of[i] = planner->item_of[first];
            memctl_needs_merge(&planner->items[planner->item_of[i]], &event->needs);
        }
    }
}

/* Merges items that have equal needs, so that events such as READS and READ_BYTES agree. */
static void merge_equal_items(struct planner *planner)
{
    struct memctl_needs *items = planner->items;
    size_t *new_index = planner->pass_of; /* not in use yet */
    size_t n = 0;

    for (size_t i = 0; i < planner->n_items; i++) {
        size_t same = 0;

        while (same < n && memctl_needs_compare(&items[same], &items[i]) != 0)
            same++;
        if (same == n)
            items[n++] = items[i];
        new_index[i] = same;
    }
    planner->n_items = n;
    for (size_t i = 0; i < planner->n_events; i++)
        planner->item_of[i] = new_index[planner->item_of[i]];
}

static int refuse_item(const struct planner *planner, size_t item)
{
    size_t n = 0;

    for (size_t i = 0; i < planner->n_events; i++)
        if (planner->item_of[i] == item)
            planner->events[n++] = planner->events[i];
    memctl_conflict_find(planner->type, planner->events, n, planner->conflict);
    planner->conflict->box = planner->box;
    return memctl_conflict_refuse(planner->machine, planner->conflict,
                                  planner->input->is_multiplexed);
}

/* ---- Box plans ---- */

static int make_passes(struct planner *planner, struct memctl_box_plan *box_plan)
{
    struct memctl_packing packing = {planner->pass_of, 1, true};

    merge_equal_items(planner);
    planner->pass_of[0] = 0;
    if (planner->n_items > 1) {
        const int status = memctl_pack(planner->type, planner->items, planner->n_items,
                                       &planner->budget, &packing);

        if (status != MEMCTL_OK)
            return status;
    }
    box_plan->passes = calloc(packing.n_passes, sizeof(*box_plan->passes));
    if (!box_plan->passes)
        return MEMCTL_FAIL_NO_MEMORY();
    box_plan->n_passes = packing.n_passes;
    for (size_t i = 0; i < planner->n_events; i++) {
        box_plan->placements[i].pass = planner->pass_of[planner->item_of[i]];
        memctl_needs_merge(&box_plan->passes[box_plan->placements[i].pass].needs,
                           &planner->events[i].needs);
    }
    for (size_t i = 0; i < box_plan->n_passes; i++)
        memctl_fit(planner->type, &box_plan->passes[i].needs, NULL, &box_plan->passes[i].pass);
    if (box_plan->n_passes > planner->plan->most_passes)
        planner->plan->most_passes = box_plan->n_passes;
    planner->plan->is_optimal &= packing.is_optimal;
    return MEMCTL_OK;
}

static int add_box_plan(struct planner *planner)
{
    struct memctl_box_plan *box_plan = calloc(1, sizeof(*box_plan));

    if (!box_plan)
        return MEMCTL_FAIL_NO_MEMORY();
    box_plan->next = planner->plan->box_plans;
    planner->plan->box_plans = box_plan;
    box_plan->kind = planner->box->kind;
    box_plan->placements = calloc(planner->n_events, sizeof(*box_plan->placements));
    if (!box_plan->placements)
        return MEMCTL_FAIL_NO_MEMORY();
    for (; box_plan->n_placements < planner->n_events; box_plan->n_placements++)
        box_plan->placements[box_plan->n_placements].position =
            planner->events[box_plan->n_placements].position;

    make_items(planner);
    for (size_t i = 0; i < planner->n_items; i++)
        if (!memctl_fit(planner->type, &planner->items[i], NULL, NULL))
            return refuse_item(planner, i);
    return planner->verdict_only ? MEMCTL_OK : make_passes(planner, box_plan);
}

static int plan_box(struct planner *planner, size_t index)
{
    const struct memctl_box_plan *box_plan = planner->plan->box_plans;
    int status = MEMCTL_OK;

    planner->box = &planner->machine->boxes[index];
    planner->type = planner->machine->kinds[planner->box->kind].type;
    planner->n_events = 0;
    for (size_t i = 0; i < planner->input->n; i++)
        if (counts_on(planner->input, i, planner->box)) {
            planner->events[planner->n_events].request = planner->input->requests[i];
            planner->events[planner->n_events++].position = i;
        }
    if (planner->n_events == 0)
        return MEMCTL_OK;
    while (box_plan && !has_same_events(planner, box_plan))
        box_plan = box_plan->next;
    if (!box_plan) {
        status = add_box_plan(planner);
        box_plan = planner->plan->box_plans;
    }
    planner->plan->plan_of_box[index] = box_plan;
    return status;
}

static void trace_plan(const struct planner *planner)
{
    size_t n_boxes = 0;

    for (size_t i = 0; i < planner->machine->n_boxes; i++)
        n_boxes += planner->plan->plan_of_box[i] ? 1 : 0;
    memctl_trace_line("planned a set: events %zu, boxes %zu, most passes on a box %zu%s",
                      planner->input->n, n_boxes, planner->plan->most_passes,
                      planner->plan->is_optimal ? "" : "; fewer may be possible");
}

static int run(struct planner *planner)
{
    const size_t room = planner->input->n + 1;
    const size_t n_boxes = planner->machine->n_boxes;
    int status = check_locations(planner);

    *planner->plan = (struct memctl_plan){
        .plan_of_box = calloc(n_boxes, sizeof(const struct memctl_box_plan *)),
        .is_optimal = true,
    };
    planner->events = malloc(room * sizeof(*planner->events));
    planner->items = malloc(room * sizeof(*planner->items));
    planner->item_of = malloc(2 * room * sizeof(*planner->item_of));
    if (planner->plan->plan_of_box && planner->events && planner->items && planner->item_of)
        planner->pass_of = planner->item_of + room;
    else
        status = MEMCTL_FAIL_NO_MEMORY();
    for (size_t i = 0; i < n_boxes && status == MEMCTL_OK; i++)
        status = plan_box(planner, i);
    free(planner->events);
    free(planner->items);
    free(planner->item_of);
    if (status != MEMCTL_OK)
        MEMCTL_TRACE("no plan: %s", memctl_reason());
    else if (!planner->verdict_only && atomic_load(&memctl_is_tracing))
        trace_plan(planner);
    if (status != MEMCTL_OK || planner->verdict_only)
        memctl_plan_free(planner->plan);
    return status;
}

int memctl_plan_make(const struct memctl_machine *machine, const struct memctl_plan_input *input,
                     struct memctl_plan *plan, struct memctl_conflict *conflict)
{
    struct memctl_conflict unasked;

    return run(&(struct planner){machine, input, plan, conflict ? conflict : &unasked,
                                 .budget = PACKING_BUDGET});
}

int memctl_plan_check(const struct memctl_machine *machine, const struct memctl_plan_input *input)
{
    struct memctl_plan plan;
    struct memctl_conflict conflict;

    return run(&(struct planner){machine, input, &plan, &conflict, .verdict_only = true});
}

void memctl_plan_free(struct memctl_plan *plan)
{
    while (plan->box_plans) {
        struct memctl_box_plan *box_plan = plan->box_plans;

        plan->box_plans = box_plan->next;
        free(box_plan->placements);
        free(box_plan->passes);
        free(box_plan);
    }
    free((void *)plan->plan_of_box);
    *plan = (struct memctl_plan){.box_plans = NULL};
}
