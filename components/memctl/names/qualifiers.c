/* SPDX-License-Identifier: BSD-3-Clause */
/* Qualifiers: where an event counts and for whom, and the hardware's modifiers. */
#include "../events/modifiers.h"
#include "parse_state.h"

static const struct memctl_box_type *type_of(const struct memctl_parse_state *state)
{
    return state->catalog->machine->kinds[state->kind].type;
}

/* ---- Scope ---- */

static int parse_index(const struct memctl_token *token, const char *what, int *value)
{
    if (token->value && memctl_index(token->value, value))
        return MEMCTL_OK;
    return MEMCTL_FAIL(MEMCTL_BAD_QUALIFIER, "':%s=%.64s' needs %s", token->name,
                       token->value ? token->value : "", what);
}

/* A PMU's number or another qualifier may have chosen already. */
static int choose_socket(struct memctl_scope *scope, int socket, bool is_local)
{
    if (scope->is_local || (scope->at.socket != MEMCTL_ANY && scope->at.socket != socket))
        return MEMCTL_FAIL(MEMCTL_BAD_QUALIFIER,
                           "the name chooses two sockets; give one :socket or one :cpu");
    scope->at.socket = socket;
    scope->is_local = is_local;
    return MEMCTL_OK;
}

static int take_socket(struct memctl_parse_state *state, const struct memctl_token *token)
{
    MEMCTL_TEXT(choices, 256);
    int socket = MEMCTL_ANY;

    if (token->value && memctl_same(token->value, "local"))
        return choose_socket(&state->scope, MEMCTL_ANY, true);
    if (token->value && memctl_index(token->value, &socket))
        return choose_socket(&state->scope, socket, false);
    memctl_list_sockets(state->catalog->machine, &choices);
    memctl_text_add(&choices, " or local");
    return parse_index(token, choices.data, &socket);
}

static int take_cpu(struct memctl_parse_state *state, const struct memctl_token *token)
{
    int cpu = 0;
    int socket = MEMCTL_ANY;
    int status = parse_index(token, "a CPU's number", &cpu);

    if (status == MEMCTL_OK)
        status = memctl_check_cpu(state->catalog->machine, cpu, &socket);
    /* PAPI demands a CPU with each of libpfm4's names, even if the PMU is on one socket only. */
    if (status != MEMCTL_OK || (state->pmu.is_libpfm && state->pmu.number != MEMCTL_ANY &&
                                type_of(state)->numbered_across_sockets))
        return status;
    return choose_socket(&state->scope, socket, false);
}

static int take_channel(struct memctl_parse_state *state, const struct memctl_token *token)
{
    if (state->scope.at.channel != MEMCTL_ANY)
        return MEMCTL_FAIL(MEMCTL_BAD_QUALIFIER,
                           "the name already chooses channel %d; leave out ':channel'",
                           state->scope.at.channel);
    return parse_index(token, "a channel's number", &state->scope.at.channel);
}

static int take_node(struct memctl_parse_state *state, const struct memctl_token *token)
{
    const int status = parse_index(token, "a NUMA node's number", &state->scope.at.node);

    return status == MEMCTL_OK ? memctl_machine_check_nodes(state->catalog->machine) : status;
}

static int take_memory(struct memctl_parse_state *state, const struct memctl_token *token)
{
    for (int memory = 0; memory < MEMCTL_MEMORIES && token->value; memory++)
        if (memctl_same(token->value, memctl_memory_names[memory])) {
            state->scope.at.memory = memory;
            return MEMCTL_OK;
        }
    return MEMCTL_FAIL(MEMCTL_BAD_QUALIFIER, "':memory=%.64s' needs ddr or hbm",
                       token->value ? token->value : "");
}

static int take_group(struct memctl_parse_state *state, const struct memctl_token *token)
{
    return parse_index(token, "a number from 0 to 2147483647", &state->scope.group);
}

static int take_once(struct memctl_parse_state *state, const struct memctl_token *token)
{
    state->scope.is_once = true;
    return token->value ? MEMCTL_FAIL(MEMCTL_BAD_QUALIFIER, "':once' takes no value") : MEMCTL_OK;
}

static int take_aspect(struct memctl_parse_state *state, const struct memctl_token *token)
{
    const enum memctl_aspect aspect =
        memctl_same(token->name, "absolute") ? MEMCTL_ABSOLUTE : MEMCTL_ORIGIN;

    if (token->value || (state->scope.aspect != MEMCTL_RISE && state->scope.aspect != aspect))
        return MEMCTL_FAIL(MEMCTL_BAD_QUALIFIER, "give ':absolute' or ':origin', with no value");
    state->scope.aspect = aspect;
    return MEMCTL_OK;
}

static const struct scope_qualifier {
    const char *name;
    int (*take)(struct memctl_parse_state *state, const struct memctl_token *token);
} scope_qualifiers[] = {
    {"socket", take_socket}, {"cpu", take_cpu},         {"channel", take_channel},
    {"group", take_group},   {"once", take_once},       {"node", take_node},
    {"memory", take_memory}, {"absolute", take_aspect}, {"origin", take_aspect},
};

static const struct scope_qualifier *scope_qualifier_named(const char *name)
{
    for (size_t i = 0; i < MEMCTL_COUNT(scope_qualifiers); i++)
        if (memctl_same(name, scope_qualifiers[i].name))
            return &scope_qualifiers[i];
    return NULL;
}

/* ---- Modifiers ---- */

static const struct memctl_modifier *next_modifier(const struct memctl_parse_state *state,
                                                   const struct memctl_modifier *previous)
{
    /* A raw encoding takes them all, and is decoded again afterwards. */
    static const struct memctl_entry raw = {.refuses = 0};

    return memctl_modifier_next(type_of(state), state->entry ? state->entry : &raw, previous);
}

bool memctl_is_qualifier(const struct memctl_machine *machine, const char *name)
{
    for (size_t kind = 0; kind < machine->n_kinds; kind++) {
        const struct memctl_modifier *modifier = machine->kinds[kind].type->modifiers;

        for (; modifier && modifier->name; modifier++)
            if (memctl_same(name, modifier->name))
                return true;
    }
    return scope_qualifier_named(name) || memctl_is_perf_attribute(name);
}

int memctl_refuse_qualifier(const struct memctl_parse_state *state, const char *name)
{
    const struct memctl_modifier *modifier = NULL;
    MEMCTL_TEXT(choices, 512);

    while ((modifier = next_modifier(state, modifier)))
        memctl_text_list(&choices, "%s", modifier->name);
    for (size_t i = 0; i < MEMCTL_COUNT(scope_qualifiers); i++)
        memctl_text_list(&choices, "%s", scope_qualifiers[i].name);
    return MEMCTL_FAIL(MEMCTL_BAD_QUALIFIER, "%s takes no ':%.64s'; choose from %s",
                       state->entry ? state->entry->name : "RAW", name, choices.data);
}

/* Returns whether the token turns off a modifier of the box, which suits any native event. */
static bool turns_off(const struct memctl_parse_state *state, const struct memctl_token *token)
{
    const struct memctl_box_type *type = type_of(state);
    uint64_t value = 1;

    if (!token->value || !memctl_number(token->value, &value) || value != 0 ||
        (state->entry && state->entry->portable))
        return false;
    for (const struct memctl_modifier *each = type->modifiers; each && each->name; each++)
        if (memctl_same(token->name, each->name))
            return (each->form == MEMCTL_FLAG || each->form == MEMCTL_NUMBER) &&
                   memctl_field_get(type, state->encoding.words, each->field) == 0;
    return false;
}

static int take_modifier(struct memctl_parse_state *state, const struct memctl_token *token,
                         uint64_t *replaced)
{
    const struct memctl_modifier *modifier = NULL;

    while ((modifier = next_modifier(state, modifier)))
        if (memctl_same(token->name, modifier->name))
            return memctl_modifier_apply(type_of(state), modifier, token->value, &state->encoding,
                                         replaced);
    if (turns_off(state, token) || memctl_is_perf_attribute(token->name))
        return MEMCTL_OK;
    return memctl_refuse_qualifier(state, token->name);
}

static int check_modifiers(struct memctl_parse_state *state)
{
    const struct memctl_encoding encoding = state->encoding;

    if (!state->entry)
        return memctl_parse_words(state, state->kind, encoding.words);

    const struct memctl_modifier *unmet =
        memctl_modifier_unmet(type_of(state), state->entry, encoding.words);
    const struct memctl_modifier *needed = type_of(state)->modifiers;

    if (!unmet)
        return MEMCTL_OK;
    /* libpfm4 encodes such a name, and an encoding is counted as given. */
    if (state->pmu.is_libpfm)
        return memctl_parse_words(state, state->kind, encoding.words);
    while (needed[1].name && needed->field != unmet->needs)
        needed++;
    return MEMCTL_FAIL(MEMCTL_BAD_QUALIFIER, "':%s' has no meaning without ':%s=N', N at least 1",
                       unmet->name, needed->name);
}

int memctl_parse_qualifiers(struct memctl_parse_state *state,
                            const struct memctl_tokens *qualifiers)
{
    uint64_t replaced = 0;
    int status = memctl_check_perf_attributes(qualifiers);

    for (size_t i = 0; i < qualifiers->n && status == MEMCTL_OK; i++) {
        const struct memctl_token *token = &qualifiers->at[i];
        const struct scope_qualifier *qualifier = scope_qualifier_named(token->name);

        status = qualifier ? qualifier->take(state, token) : take_modifier(state, token, &replaced);
    }
    if (status != MEMCTL_OK)
        return status;
    if (state->scope.is_once && state->scope.is_local)
        return MEMCTL_FAIL(MEMCTL_BAD_QUALIFIER,
                           "':once' with ':socket=local' would count only the first rank's socket; "
                           "use one of the two");
    return replaced ? check_modifiers(state) : MEMCTL_OK;
}
