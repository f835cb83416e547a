/* SPDX-License-Identifier: BSD-3-Clause */
/* Parses the names that give an encoding instead of an event. */
#include <inttypes.h>
#include <string.h>

#include "../base/bits.h"
#include "../events/decode.h"
#include "../topology/terms.h"
#include "parse_state.h"

int memctl_parse_words(struct memctl_parse_state *state, uint8_t kind, const uint64_t *words)
{
    const struct memctl_kind *facts = &state->catalog->machine->kinds[kind];
    const int status = memctl_encoding_check(facts, words);

    if (status != MEMCTL_OK)
        return status;
    state->kind = kind;
    state->entry = memctl_decode(state->catalog, kind, words, &state->encoding);
    if (state->entry)
        return MEMCTL_OK;
    if (facts->type->listed_only)
        return MEMCTL_FAIL(MEMCTL_NO_EVENT,
                           "config %#" PRIx64 " is no published event of the %s, and no other is "
                           "written to it; choose one from 'papi_memctl list'",
                           words[0], facts->type->label);
    state->encoding = memctl_raw_encoding(facts->type, words);
    return MEMCTL_OK;
}

int memctl_request_check_honoured(const struct memctl_machine *machine,
                                  const struct memctl_request *request)
{
    int status = MEMCTL_OK;

    for (size_t i = 0; i < request->n_summands && status == MEMCTL_OK; i++)
        status = memctl_encoding_check_formats(&machine->kinds[request->summands[i].need.kind],
                                               request->summands[i].need.encoding.words);
    if (status != MEMCTL_OK || request->entry)
        return status;

    const struct memctl_need *need = &request->summands[0].need;

    return memctl_encoding_check_honoured(machine->kinds[need->kind].type, need->encoding.words);
}

/* ---- RAW:box=NAME:config=N ---- */

/* Removes the qualifier, and returns its value: "" without one, NULL if it is not there. */
static const char *take(struct memctl_tokens *qualifiers, const char *name)
{
    for (size_t i = 0; i < qualifiers->n; i++)
        if (memctl_same(qualifiers->at[i].name, name)) {
            const char *value = qualifiers->at[i].value;

            qualifiers->at[i] = qualifiers->at[--qualifiers->n];
            return value ? value : "";
        }
    return NULL;
}

int memctl_parse_raw(struct memctl_parse_state *state, struct memctl_tokens *qualifiers)
{
    const struct memctl_catalog *catalog = state->catalog;
    const char *box = take(qualifiers, "box");
    uint64_t words[MEMCTL_WORDS] = {0};
    MEMCTL_TEXT(boxes, 128);

    for (size_t i = 0; i < MEMCTL_WORDS; i++) {
        const char *value = take(qualifiers, memctl_word_names[i]);

        if (value ? !memctl_number(value, &words[i]) : i == 0)
            return MEMCTL_FAIL(MEMCTL_BAD_QUALIFIER, "RAW needs :%s=N, with a 64-bit number",
                               memctl_word_names[i]);
    }
    for (size_t kind = 0; kind < catalog->machine->n_kinds; kind++) {
        if (box && memctl_same(box, catalog->machine->kinds[kind].type->name))
            return memctl_parse_words(state, (uint8_t)kind, words);
        memctl_text_list(&boxes, "%s", catalog->machine->kinds[kind].type->name);
    }
    return MEMCTL_FAIL(MEMCTL_BAD_QUALIFIER, "RAW needs :box=NAME; choose from %s", boxes.data);
}

/* ---- perf's terms ---- */

/* Gives the config of perf's rNNN or r0xNNN, which is hexadecimal. */
static bool is_raw_term(const char *name, uint64_t *config)
{
    MEMCTL_TEXT(number, 32);

    if (name[0] != 'r')
        return false;
    memctl_text_add(&number, "%s%s", memctl_after(name, "r0x") ? "" : "0x", name + 1);
    return !number.is_cut && memctl_number(number.data, config);
}

/* The parser of terms passes this on unchanged. */
struct outer {
    struct memctl_parse_state *state;
};

/* perf also takes an event's name, or a whole config, as a term. */
static bool words_of_event(const void *context, const char *name, uint64_t *words)
{
    struct memctl_parse_state *outer = ((const struct outer *)context)->state;
    const uint64_t channel_bits = outer->catalog->machine->kinds[outer->kind].type->channel_bits;
    struct memctl_parse_state state = *outer;

    if (!memctl_parse_look_up(&state, name))
        return is_raw_term(name, &words[0]);

    const uint64_t channel = (uint64_t)state.scope.at.channel;

    if (!state.entry || state.entry->portable || !state.entry->is_countable ||
        state.kind != outer->kind || (channel_bits && channel > memctl_field_max(channel_bits)))
        return false;
    memcpy(words, state.encoding.words, sizeof(state.encoding.words));
    words[0] |= memctl_deposit(channel, channel_bits);
    outer->scope.at.channel = state.scope.at.channel;
    return true;
}

/* Where the firmware gives each channel codes of its own, only an alias can say which is meant. */
static int parse_channel_alias(struct memctl_parse_state *state, const char *alias)
{
    const struct memctl_box_type *type = state->catalog->machine->kinds[state->kind].type;

    if (memctl_parse_look_up(state, alias) && state->scope.at.channel != MEMCTL_ANY)
        return MEMCTL_OK;
    return MEMCTL_FAIL(MEMCTL_NO_EVENT,
                       "the firmware chooses the codes of %.64s, so name one of its aliases %s and "
                       "%s, with the channel for the '?'",
                       state->pmu.name, type->channel_aliases[0].pattern,
                       type->channel_aliases[1].pattern);
}

/* Removes the blanks around each term and each '=', as perf does. */
static void remove_blanks(char *terms)
{
    char *to = terms;

    for (const char *from = terms; *from; from++) {
        const char *next = from + strspn(from, " \t");

        if (next == from || !(to == terms || strchr(",=", to[-1]) || strchr(",=", *next)))
            *to++ = *from;
    }
    *to = '\0';
}

/* Where the encoding chooses the channel, perf's syntax always names one. */
static void take_encoded_channel(struct memctl_parse_state *state, uint64_t *words)
{
    const uint64_t bits = state->catalog->machine->kinds[state->kind].type->channel_bits;

    if (bits)
        state->scope.at.channel = (int)memctl_extract(words[0], bits);
    words[0] &= ~bits;
}

int memctl_parse_terms(struct memctl_parse_state *state, char *terms)
{
    uint64_t words[MEMCTL_WORDS];

    remove_blanks(terms);
    if (state->catalog->machine->kinds[state->kind].type->channel_aliases)
        return parse_channel_alias(state, terms);

    const int status = memctl_terms_parse(&state->catalog->machine->kinds[state->kind], terms,
                                          words_of_event, &(struct outer){state}, words);

    if (status != MEMCTL_OK)
        return status;
    take_encoded_channel(state, words);
    return memctl_parse_words(state, state->kind, words);
}
