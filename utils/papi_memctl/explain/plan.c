/* SPDX-License-Identifier: BSD-3-Clause */
/* papi_memctl plan: how a set would be counted, or why it cannot be. */
#include <stdlib.h>
#include <string.h>

#include "base/bits.h"
#include "explain/encoding.h"
#include "explain/plan_text.h"
#include "measure/selection.h"
#include "native_tables/shared_registers.h"

struct planning {
    const struct memctl *core;
    size_t n_boxes;
    const struct memctl_request *const *requests;
    size_t n_requests;
    bool is_multiplexed;
    struct memctl_plan *plan;
};

static bool may_multiplex;

/* ---- One pass of the boxes that share it, of which `box` is the first ---- */

static json_t *events_on_counter(const struct planning *planning, size_t box, size_t nth,
                                 size_t counter)
{
    const struct memctl_pass *pass = memctl_plan_pass(planning->plan, box, nth);
    const uint8_t kind = memctl_box_at(planning->core, box)->kind;
    json_t *events = json_array();

    for (size_t i = 0; i < planning->n_requests; i++)
        if (memctl_plan_counts(planning->plan, box, nth, i) &&
            memctl_request_weight(planning->requests[i], kind, pass, counter) != 0)
            add_once(events, memctl_request_info(planning->requests[i]).name);
    return events;
}

static json_t *counters_json(const struct planning *planning, size_t box, size_t nth)
{
    const struct memctl_pass *pass = memctl_plan_pass(planning->plan, box, nth);
    const uint8_t kind = memctl_box_at(planning->core, box)->kind;
    json_t *counters = json_array();

    for (int index = 0; index < MEMCTL_MAX_COUNTERS; index++)
        for (size_t i = 0; i < pass->n_counters; i++) {
            if (pass->counters[i].index != index)
                continue;

            json_t *counter = encoding_json(planning->core, kind, pass->counters[i].words);

            json_object_del(counter, "fields");
            put(counter, "counter", json_integer(index));
            put(counter, "carrier", json_boolean(pass->counters[i].is_carrier));
            put(counter, "events", events_on_counter(planning, box, nth, i));
            json_array_append_new(counters, counter);
        }
    return counters;
}

static json_t *registers_json(const struct memctl_box_type *type, const struct memctl_pass *pass)
{
    json_t *registers = json_object();

    for (size_t i = 1; i < type->n_registers; i++)
        if (pass->written[i])
            put(registers, type->registers[i].name,
                hex_value(memctl_extract(pass->value[i], type->registers[i].mask)));
    return registers;
}

static json_t *box_json(const struct planning *planning, size_t box, size_t nth)
{
    const struct memctl_pass *pass = memctl_plan_pass(planning->plan, box, nth);
    const uint8_t kind = memctl_box_at(planning->core, box)->kind;
    const struct memctl_box_type *type = memctl_kind_at(planning->core, kind)->type;
    bool is_everywhere = true;
    json_t *locations = json_array();

    for (size_t i = 0; i < planning->n_boxes; i++) {
        const struct memctl_box *other = memctl_box_at(planning->core, i);
        const bool is_chosen = memctl_plan_pass(planning->plan, i, nth) == pass;

        is_everywhere &= is_chosen || other->kind != kind;
        if (is_chosen)
            json_array_append_new(locations, json_pack("{s:i, s:i}", "socket", other->at.socket,
                                                       "channel", other->at.channel));
    }
    return json_pack("{s:s, s:s, s:b, s:o, s:o, s:o}", "box", type->name, "label", type->label,
                     "everywhere", is_everywhere, "places", locations, "counters",
                     counters_json(planning, box, nth), "registers", registers_json(type, pass));
}

/* ---- Passes.  Boxes rotate independently; pass N is the Nth of each that has so many. ----
 */

static bool has_pass(const struct planning *planning, size_t nth)
{
    for (size_t box = 0; box < planning->n_boxes; box++)
        if (memctl_plan_pass(planning->plan, box, nth))
            return true;
    return nth == 0;
}

static bool counts_in_pass(const struct planning *planning, size_t position, size_t nth)
{
    for (size_t box = 0; box < planning->n_boxes; box++)
        if (memctl_plan_counts(planning->plan, box, nth, position))
            return true;
    return nth == 0 && memctl_request_info(planning->requests[position]).is_time;
}

/* Returns whether a box has a pass with this index, and is the first of those that share it. */
static bool is_first_with_pass(const struct memctl_plan *plan, size_t box, size_t nth)
{
    const struct memctl_pass *pass = memctl_plan_pass(plan, box, nth);
    size_t first = 0;

    while (memctl_plan_pass(plan, first, nth) != pass)
        first++;
    return pass && first == box;
}

/* Returns the argument of 'perf stat -e' for one socket or for all, or null. */
static json_t *perf_events(const struct planning *planning, size_t nth, int socket)
{
    const struct memctl *core = planning->core;
    bool *is_chosen = allocate(planning->n_boxes * sizeof(*is_chosen));
    json_t *list = json_array();

    for (size_t first = 0; first < planning->n_boxes; first++) {
        const struct memctl_pass *pass = memctl_plan_pass(planning->plan, first, nth);
        bool has_any = false;

        if (!is_first_with_pass(planning->plan, first, nth))
            continue;
        for (size_t i = 0; i < planning->n_boxes; i++) {
            is_chosen[i] = memctl_plan_pass(planning->plan, i, nth) == pass &&
                           (socket == MEMCTL_ANY || memctl_box_at(core, i)->at.socket == socket);
            has_any |= is_chosen[i];
        }
        if (has_any && memctl_info(core).has_perf_driver)
            encoding_add_perf(core, is_chosen, pass, list);
    }

    char *text = join_strings(list, ",");
    json_t *events = *text ? json_string(text) : json_null();

    free(text);
    free(is_chosen);
    json_decref(list);
    return events;
}

/* perf's events cannot name a socket, so a set that does takes a command for each. */
static void put_perf(const struct planning *planning, size_t nth, json_t *pass)
{
    json_t *by_socket = json_array();
    bool names_a_socket = false;
    int last_socket = 0;

    for (size_t i = 0; i < planning->n_requests; i++)
        names_a_socket |= memctl_request_info(planning->requests[i]).at.socket != MEMCTL_ANY;
    for (size_t i = 0; i < planning->n_boxes; i++)
        if (memctl_box_at(planning->core, i)->at.socket > last_socket)
            last_socket = memctl_box_at(planning->core, i)->at.socket;
    for (int socket = 0; socket <= last_socket && names_a_socket; socket++)
        json_array_append_new(by_socket, perf_events(planning, nth, socket));
    put(pass, "perf", names_a_socket ? json_null() : perf_events(planning, nth, MEMCTL_ANY));
    put(pass, "perf_by_socket", by_socket);
}

static json_t *pass_json(const struct planning *planning, size_t nth)
{
    json_t *events = json_array();
    json_t *boxes = json_array();

    for (size_t i = 0; i < planning->n_requests; i++)
        if (counts_in_pass(planning, i, nth))
            add_once(events, memctl_request_info(planning->requests[i]).name);
    for (size_t i = 0; i < planning->n_boxes; i++)
        if (is_first_with_pass(planning->plan, i, nth))
            json_array_append_new(boxes, box_json(planning, i, nth));

    json_t *pass = json_pack("{s:o, s:o}", "events", events, "boxes", boxes);

    put_perf(planning, nth, pass);
    return pass;
}

static json_t *conflict_json(const struct memctl *core, const struct memctl_conflict *conflict)
{
    const struct memctl_box *box = conflict->box;
    json_t *events = json_array();

    for (size_t i = 0; i < conflict->n_events; i++)
        add_once(events, memctl_request_info(conflict->events[i]).name);
    return json_pack(
        "{s:o, s:s, s:o, s:s}", "events", events, "resource", conflict->resource, "box",
        json_sprintf("%s %d of socket %d", memctl_kind_at(core, box->kind)->type->label,
                     box->at.channel, box->at.socket),
        "reason", memctl_reason());
}

/* Makes the plan, or else puts its conflict into the result. */
static int make_plan(struct planning *planning, json_t *result)
{
    struct memctl_conflict conflict;
    const int status = memctl_plan_create(planning->core, planning->requests, planning->n_requests,
                                          planning->is_multiplexed, &planning->plan, &conflict);

    if (status == MEMCTL_CONFLICT)
        put(result, "conflict", conflict_json(planning->core, &conflict));
    return status;
}

/* Tries one pass, then several.  Returns the status of the last try. */
static int fill_result(struct planning *planning, json_t *result)
{
    json_t *passes = json_array();
    int status = make_plan(planning, result);

    put(result, "fits", json_boolean(status == MEMCTL_OK));
    if (status == MEMCTL_CONFLICT) {
        planning->is_multiplexed = true;
        status = make_plan(planning, result);
    }
    put(result, "optimal", json_boolean(planning->plan && memctl_plan_is_optimal(planning->plan)));
    put(result, "can_multiplex", json_boolean(memctl_info(planning->core).has_perf_driver));
    put(result, "channels_share_counters",
        json_boolean(memctl_boxes_per_pmu(memctl_kind_at(planning->core, 0)->type) > 1));
    put(result, "passes", passes);
    for (size_t nth = 0; planning->plan && has_pass(planning, nth); nth++)
        json_array_append_new(passes, pass_json(planning, nth));
    memctl_plan_destroy(planning->plan);
    return status;
}

/* ---- The command ---- */

static int plan_selection(const struct selection *selection, const struct options *options)
{
    const struct memctl_info info = memctl_info(selection->core);
    struct planning planning = {
        .core = selection->core,
        .n_boxes = info.n_boxes,
        .requests = (const struct memctl_request *const *)selection->requests,
        .n_requests = selection->n_requests,
    };
    json_t *result = machine_json(selection->core);
    const int status = fill_result(&planning, result);
    const bool may_rotate = may_multiplex && info.has_perf_driver;

    if (status != MEMCTL_OK && status != MEMCTL_CONFLICT) {
        json_decref(result);
        return FAIL(EXIT_BAD_INPUT, "%s", memctl_reason());
    }
    print_result(result, options->format == FORMAT_JSON, plan_print);
    return status == MEMCTL_OK && (may_rotate || !planning.is_multiplexed) ? EXIT_YES : EXIT_NO;
}

static int plan(const struct memctl *core, const struct options *options)
{
    struct selection selection = {.core = core};
    struct names events = {NULL, 0};

    for (size_t i = 0; i < options->events.n; i++)
        names_add(&events, options->events.at[i], strlen(options->events.at[i]));
    for (char **argument = options->arguments; *argument; argument++)
        names_add_list(&events, *argument);

    int status = selection_add_all(&selection, &events, &options->metrics);

    if (status == EXIT_YES)
        status = plan_selection(&selection, options);
    selection_free(&selection);
    names_free(&events);
    return status;
}

static int run(const struct options *options)
{
    if (!options->arguments[0] && options->events.n == 0 && options->metrics.n == 0)
        return FAIL(EXIT_BAD_INPUT, "plan needs events; see 'papi_memctl plan --help'");
    return machine_run(options, plan);
}

static const struct option_row plan_options[] = {
    TARGET_OPTION,
    JSON_OPTION,
    {"multiplex", 0, NULL, "exit with 0 if the set can be multiplexed", .flag = &may_multiplex},
    {"event", 'e', "LIST", "events, as for stat", .list = &given.events},
    {"metric", 'M', "LIST", "the inputs of these metrics, as stat would count them",
     .list = &given.metrics},
    {.name = NULL},
};

const struct subcommand plan_subcommand = {
    .name = "plan",
    .summary = "Show how a set of events is counted, or which of them collide",
    .options = plan_options,
    .run = run,
    .takes_arguments = true,
    .usage =
        "Usage: papi_memctl plan [--target NAME] [--json] [--multiplex] [-M METRIC]... "
        "EVENT...\n"
        "Show the counters and the merged registers that a set of events takes. If one pass\n"
        "is not enough, name the events that collide, show the fewest passes, and exit with 1.\n",
    .examples = "  papi_memctl plan --target spr TOTAL_BYTES ROW_HITS ROW_CONFLICTS\n"
                "  papi_memctl plan --target spr --multiplex -M bandwidth,queues\n",
};
