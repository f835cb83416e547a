/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Parses a name in any of these shapes.  Each may end in qualifiers.
 *
 *   EVENT[:SUBEVENT...]         ours, with '.' or '_' for ':' as other tools write it
 *   PMU::EVENT[:SUBEVENT...]    libpfm4's
 *   PMU/TERMS/                  perf's
 *   PMU/EVENT[:SUBEVENT]        cAdvisor's
 *   EVENT:COUNTER               LIKWID's
 *   RAW:box=NAME:config=N       the canonical form of an encoding that is no event
 */
#include <string.h>

#include "parse_state.h"

struct name {
    struct memctl_text words; /* the tokens that are not qualifiers, joined again */
    struct memctl_tokens qualifiers;
    struct memctl_text translation; /* of a name of libpfm4's; the qualifiers point into it */
};

/* libpfm4 lets a qualifier be repeated with the same value. */
static int add_qualifier(const struct memctl_parse_state *state, struct memctl_tokens *qualifiers,
                         struct memctl_token token)
{
    if (qualifiers->n == MEMCTL_MAX_TOKENS)
        return MEMCTL_FAIL(MEMCTL_BAD_QUALIFIER, "there are over %d qualifiers", MEMCTL_MAX_TOKENS);
    for (size_t i = 0; i < qualifiers->n; i++) {
        const char *earlier = qualifiers->at[i].value;

        if (!memctl_same(qualifiers->at[i].name, token.name))
            continue;
        if (state->pmu.is_libpfm &&
            memctl_same(earlier ? earlier : "1", token.value ? token.value : "1"))
            return MEMCTL_OK;
        return MEMCTL_FAIL(MEMCTL_BAD_QUALIFIER, "':%.64s' is given twice", token.name);
    }
    qualifiers->at[qualifiers->n++] = token;
    return MEMCTL_OK;
}

/* Separates the event from its qualifiers.  As in libpfm4, those may come before a sub-event. */
static int split(struct memctl_parse_state *state, char *text, bool has_event, struct name *name)
{
    int status = MEMCTL_OK;

    while (text && status == MEMCTL_OK) {
        char *value = strsep(&text, ":");
        const char *token = strsep(&value, "=");
        const bool is_event = has_event && name->words.length == 0;

        if (*token == '\0')
            return is_event ? MEMCTL_FAIL(MEMCTL_NO_EVENT, "the event's name is missing")
                            : MEMCTL_FAIL(MEMCTL_BAD_QUALIFIER, "a name is missing after a ':'");
        if (is_event)
            memctl_text_add(&name->words, "%s%s%s", token, value ? "=" : "", value ? value : "");
        else if (!value && memctl_is_likwid_counter(token))
            status = memctl_parse_likwid_counter(state, token);
        else if (value || !has_event || memctl_same(name->words.data, "RAW") ||
                 memctl_is_qualifier(state->catalog->machine, token))
            status = add_qualifier(state, &name->qualifiers, (struct memctl_token){token, value});
        else
            memctl_text_add(&name->words, ":%s", token);
    }
    return status;
}

static int parse_event(struct memctl_parse_state *state, char *text, struct name *name)
{
    int status = split(state, text, true, name);

    if (status != MEMCTL_OK || memctl_parse_look_up(state, name->words.data))
        return status;
    if (memctl_same(name->words.data, "RAW"))
        return memctl_parse_raw(state, &name->qualifiers);
    status = memctl_parse_masks(state, name->words.data);
    return status == MEMCTL_NO_EVENT ? memctl_refuse_name(state->catalog, name->words.data)
                                     : status;
}

/* Parses the event after a PMU's name, which must be an event of that PMU. */
static int parse_event_of_pmu(struct memctl_parse_state *state, char *text, struct name *name)
{
    const uint8_t kind = state->kind;
    const int status = parse_event(state, text, name);

    if (status == MEMCTL_OK && state->kind != kind)
        return MEMCTL_FAIL(MEMCTL_NO_EVENT, "%.100s is no event of %.64s; name it without a PMU",
                           name->words.data, state->pmu.name);
    return status;
}

static int parse_colon_form(struct memctl_parse_state *state, char *text, struct name *name)
{
    char *pmu_end = strstr(text, "::");

    if (!pmu_end)
        return parse_event(state, text, name);
    *pmu_end = '\0';

    const int status = memctl_parse_pmu(state, text, true);

    if (status != MEMCTL_OK)
        return status;
    memctl_libpfm_translate(pmu_end + 2, &name->translation);
    return parse_event_of_pmu(state, name->translation.data, name);
}

static int parse_slash_form(struct memctl_parse_state *state, char *text, struct name *name)
{
    char *pmu = strsep(&text, "/");
    char *terms = strsep(&text, "/");
    int status = memctl_parse_pmu(state, pmu, false);

    if (status != MEMCTL_OK)
        return status;
    if (!text && strcspn(terms, ",=") >= strcspn(terms, ":"))
        return parse_event_of_pmu(state, terms, name);
    if (!text)
        return MEMCTL_FAIL(MEMCTL_NO_EVENT, "perf's syntax is PMU/TERMS/, and the last '/' is "
                                            "missing; where a tool splits lists at commas, use the "
                                            "name that 'papi_memctl decode' prints");
    status = memctl_parse_terms(state, terms);
    if (status != MEMCTL_OK || *text == '\0')
        return status;
    if (*text != ':')
        return MEMCTL_FAIL(MEMCTL_BAD_QUALIFIER,
                           "'%.64s' follows the last '/'; only :qualifiers may", text);
    return split(state, text + 1, false, name);
}

/* A PMU belongs to one kind of memory, whereas a portable event covers both. */
static int keep_to_memory_of_pmu(struct memctl_parse_state *state)
{
    const struct memctl_machine *machine = state->catalog->machine;
    const int memory = (int)machine->kinds[state->kind].type->memory;

    if (!state->entry || !state->entry->portable || !memctl_machine_has_two_memories(machine))
        return MEMCTL_OK;
    if (state->scope.at.memory != MEMCTL_ANY && state->scope.at.memory != memory)
        return MEMCTL_FAIL(MEMCTL_BAD_QUALIFIER,
                           "the PMU belongs to the other memory; leave out the PMU or ':memory'");
    state->scope.at.memory = memory;
    return MEMCTL_OK;
}

int memctl_check_length(const char *text)
{
    if (strnlen(text, MEMCTL_MAX_INPUT + 1) <= MEMCTL_MAX_INPUT)
        return MEMCTL_OK;
    return MEMCTL_FAIL(MEMCTL_INVALID, "an event's name may have at most %d bytes",
                       MEMCTL_MAX_INPUT);
}

int memctl_parse_name(struct memctl_parse_state *state, const char *text)
{
    MEMCTL_TEXT(copy, MEMCTL_MAX_INPUT + 1);
    char words[MEMCTL_MAX_INPUT + 1];
    char translation[2 * MEMCTL_MAX_INPUT];
    struct name name = {.words = memctl_text_over(words, sizeof(words)),
                        .translation = memctl_text_over(translation, sizeof(translation))};
    int status = memctl_check_length(text);

    if (status != MEMCTL_OK)
        return status;
    memctl_text_add(&copy, "%s", text);
    state->scope = (struct memctl_scope){.at = MEMCTL_EVERYWHERE, .group = MEMCTL_ANY};
    status = text[strcspn(text, ":/")] == '/' ? parse_slash_form(state, copy.data, &name)
                                              : parse_colon_form(state, copy.data, &name);
    if (status == MEMCTL_NO_EVENT && memctl_is_cpu_event(text))
        status = memctl_refuse_cpu_event(text);
    if (status == MEMCTL_OK)
        status = memctl_parse_choose_box(state, &name.qualifiers);
    if (status == MEMCTL_OK)
        status = memctl_parse_qualifiers(state, &name.qualifiers);
    if (status == MEMCTL_OK && state->pmu.name)
        status = keep_to_memory_of_pmu(state);
    state->pmu.name = NULL; /* it may point into the copy */
    return status;
}
