/* SPDX-License-Identifier: BSD-3-Clause */
/* Turns a parsed name into a request, with its needs and its canonical name. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "../events/modifiers.h"
#include "parse_state.h"

enum {
    MAX_NEED_SUMMANDS = MEMCTL_MAX_COUNTERS
};

struct sum {
    size_t n_summands;
    struct memctl_need_summand summands[MAX_NEED_SUMMANDS];
};

static int add_native(struct sum *sum, const struct memctl_parse_state *state, int64_t weight)
{
    const struct memctl_box_type *type = state->catalog->machine->kinds[state->kind].type;
    struct memctl_need_summand summand = {.weight = weight *
                                                    memctl_prescale(type, state->encoding.words)};

    memctl_need_make(state->catalog->machine, state->kind, &state->encoding, !state->entry,
                     &summand.need);
    for (size_t i = 0; i < sum->n_summands; i++)
        if (memctl_need_compare(&sum->summands[i].need, &summand.need) == 0) {
            sum->summands[i].weight += summand.weight;
            return MEMCTL_OK;
        }
    if (sum->n_summands == MAX_NEED_SUMMANDS)
        return MEMCTL_FAIL(MEMCTL_TOO_MANY, "a table defines an event by over %d others",
                           MAX_NEED_SUMMANDS);
    sum->summands[sum->n_summands++] = summand;
    return MEMCTL_OK;
}

static int add_event(struct sum *sum, const struct memctl_parse_state *state, int64_t weight)
{
    if (!state->entry || !state->entry->portable)
        return add_native(sum, state, weight);

    const struct memctl_summand *summands = state->entry->definition->sum;
    int status = MEMCTL_OK;

    for (size_t i = 0; i < MEMCTL_MAX_SUMMANDS && summands[i].event && status == MEMCTL_OK; i++) {
        struct memctl_parse_state summand = {.catalog = state->catalog};

        status = memctl_parse_name(&summand, summands[i].event);
        if (status == MEMCTL_OK)
            status =
                add_event(sum, &summand,
                          weight * memctl_summand_weight(state->catalog->machine, &summands[i]));
    }
    return status;
}

static void name_raw(const struct memctl_parse_state *state, struct memctl_text *name)
{
    const struct memctl_kind *kind = &state->catalog->machine->kinds[state->kind];
    const uint64_t *words = state->encoding.words;

    memctl_text_add(name, "RAW:box=%s", kind->type->name);
    for (size_t i = 0; i < MEMCTL_WORDS; i++)
        if (i == 0 || words[i] != 0 || (i == 1 && kind->allowed[i] != 0))
            memctl_text_add(name, ":%s=0x%" PRIx64, memctl_word_names[i], words[i]);
}

static void name_scope(const struct memctl_scope *scope, struct memctl_text *name)
{
    if (scope->is_local)
        memctl_text_add(name, ":socket=local");
    memctl_location_print(scope->at, name);
    if (scope->group != MEMCTL_ANY)
        memctl_text_add(name, ":group=%d", scope->group);
    if (scope->is_once)
        memctl_text_add(name, ":once");
    if (scope->aspect != MEMCTL_RISE)
        memctl_text_add(name, scope->aspect == MEMCTL_ABSOLUTE ? ":absolute" : ":origin");
}

static int name_request(const struct memctl_parse_state *state, struct memctl_request *request)
{
    struct memctl_text name = memctl_text_over(request->name, sizeof(request->name));

    if (state->entry) {
        memctl_text_add(&name, "%s", state->entry->name);
        memctl_modifiers_print(state->catalog->machine->kinds[state->kind].type, state->entry,
                               state->encoding.words, &name);
    } else {
        name_raw(state, &name);
    }
    name_scope(&state->scope, &name);
    if (name.is_cut)
        return MEMCTL_FAIL(MEMCTL_BAD_QUALIFIER,
                           "the canonical name would be over %d characters, which PAPI's tools "
                           "cannot hold; leave out a qualifier",
                           MEMCTL_MAX_NAME);
    return MEMCTL_OK;
}

/* Gives the kinds of box that the scope leaves of those that the event is about. */
static int choose_kinds(const struct memctl_parse_state *state, const struct sum *sum,
                        unsigned int *kinds)
{
    const struct memctl_machine *machine = state->catalog->machine;
    const bool is_time = sum->n_summands == 0 && state->entry && state->entry->portable;

    *kinds = sum->n_summands == 0 ? 1U << state->kind : 0;
    if (is_time)
        *kinds |= memctl_machine_kinds_of(machine, MEMCTL_HBM);
    for (size_t i = 0; i < sum->n_summands; i++)
        *kinds |= 1U << sum->summands[i].need.kind;

    const int status = memctl_choose_memory(machine, state->scope.at, kinds);

    return status == MEMCTL_OK ? memctl_check_location(machine, *kinds, state->scope.at) : status;
}

static int make_request(const struct memctl_parse_state *state, const struct sum *sum,
                        struct memctl_request **result)
{
    struct memctl_request *request =
        calloc(1, sizeof(*request) + sum->n_summands * sizeof(sum->summands[0]));
    unsigned int kinds = 0;

    if (!request)
        return MEMCTL_FAIL_NO_MEMORY();
    request->entry = state->entry;
    request->scope = state->scope;

    int status = choose_kinds(state, sum, &kinds);

    for (size_t i = 0; i < sum->n_summands; i++)
        if (kinds >> sum->summands[i].need.kind & 1) {
            request->summands[request->n_summands++] = sum->summands[i];
            request->kinds = kinds;
        }
    if (status == MEMCTL_OK)
        status = name_request(state, request);
    if (status == MEMCTL_OK)
        *result = request;
    else
        free(request);
    return status;
}

int memctl_parse(const struct memctl_catalog *catalog, const char *text,
                 struct memctl_request **request)
{
    struct memctl_parse_state state = {.catalog = catalog};
    struct sum sum;
    int status = memctl_parse_name(&state, text);

    *request = NULL;
    sum.n_summands = 0;
    if (status == MEMCTL_OK && (!state.entry || state.entry->is_countable))
        status = add_event(&sum, &state, 1);
    return status == MEMCTL_OK ? make_request(&state, &sum, request) : status;
}

bool memctl_request_is_time(const struct memctl_request *request)
{
    return request->entry && request->entry->portable && request->entry->portable->is_time;
}

const char *memctl_request_unit(const struct memctl_request *request)
{
    return request->entry ? request->entry->unit : "events";
}

void memctl_request_needs(const struct memctl_request *request, uint8_t kind,
                          struct memctl_needs *needs)
{
    needs->n = 0;
    needs->overflows = false;
    for (size_t i = 0; i < request->n_summands; i++)
        if (request->summands[i].need.kind == kind)
            memctl_needs_add(needs, &request->summands[i].need);
}
