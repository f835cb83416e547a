/* SPDX-License-Identifier: BSD-3-Clause */
#include "terms.h"

#include <inttypes.h>
#include <string.h>

#include "../base/array.h"
#include "../base/bits.h"
#include "channel_aliases.h"

enum {
    MAX_TERMS_GIVEN = 32,
    TERMS_SIZE = 256
};

static const struct memctl_term whole_words[MEMCTL_WORDS] = {
    {"config", 0, UINT64_MAX},
    {"config1", 1, UINT64_MAX},
    {"config2", 2, UINT64_MAX},
};

const struct memctl_term *memctl_term_find(const struct memctl_kind *kind, const char *name)
{
    for (size_t i = 0; i < kind->n_terms; i++)
        if (memctl_same(kind->terms[i].name, name))
            return &kind->terms[i];
    for (size_t i = 0; i < MEMCTL_WORDS; i++)
        if (memctl_same(whole_words[i].name, name))
            return &whole_words[i];
    return NULL;
}

const struct memctl_pmu_alias *memctl_alias_find(const struct memctl_kind *kind, const char *name)
{
    for (size_t i = 0; i < kind->n_aliases; i++)
        if (memctl_same(kind->aliases[i].name, name))
            return &kind->aliases[i];
    return NULL;
}

static int copy_name(char copy[MEMCTL_NAME_SIZE], const char *name)
{
    const size_t size = strlen(name) + 1;

    if (size > MEMCTL_NAME_SIZE)
        return MEMCTL_FAIL(MEMCTL_INVALID, "the name '%.64s...' is too long", name);
    memcpy(copy, name, size);
    return MEMCTL_OK;
}

int memctl_term_add(struct memctl_kind *kind, const char *name, uint8_t word, uint64_t mask)
{
    struct memctl_term term = {.word = word, .mask = mask};
    const int status = copy_name(term.name, name);

    if (status != MEMCTL_OK || memctl_term_find(kind, name))
        return status;

    struct memctl_term *terms = memctl_grow(kind->terms, kind->n_terms, sizeof(*terms));

    if (!terms)
        return MEMCTL_FAIL_NO_MEMORY();
    kind->terms = terms;
    terms[kind->n_terms++] = term;
    return MEMCTL_OK;
}

int memctl_alias_add(struct memctl_kind *kind, const char *name, const char *terms, uint32_t bytes)
{
    struct memctl_pmu_alias alias = {.bytes = bytes};
    MEMCTL_TEXT(copy, TERMS_SIZE);
    int status = copy_name(alias.name, name);

    memctl_text_add(&copy, "%s", terms);
    if (status == MEMCTL_OK)
        status = memctl_terms_parse(kind, copy.data, NULL, NULL, alias.words);
    if (status != MEMCTL_OK || memctl_alias_find(kind, name))
        return status;

    struct memctl_pmu_alias *all = memctl_grow(kind->aliases, kind->n_aliases, sizeof(*all));

    if (!all)
        return MEMCTL_FAIL_NO_MEMORY();
    kind->aliases = all;
    all[kind->n_aliases++] = alias;
    return MEMCTL_OK;
}

struct memctl_bit_range memctl_field_bits(const struct memctl_box_type *type, uint8_t field)
{
    const struct memctl_field *facts = &type->fields[field];

    if (facts->reg == 0)
        return (struct memctl_bit_range){facts->word, facts->mask};

    const struct memctl_register *reg = &type->registers[facts->reg];

    return (struct memctl_bit_range){reg->word, memctl_deposit(facts->mask, reg->mask)};
}

int memctl_terms_from_table(struct memctl_kind *kind)
{
    const struct memctl_box_type *type = kind->type;
    int status = memctl_channel_aliases_from_table(kind);

    for (uint8_t i = 1; i < type->n_fields && status == MEMCTL_OK; i++)
        if (type->fields[i].is_term) {
            const struct memctl_bit_range place = memctl_field_bits(type, i);

            status = memctl_term_add(kind, type->fields[i].name, place.word, place.mask);
        }
    for (size_t i = 1; i < type->n_registers && status == MEMCTL_OK; i++)
        if (type->registers[i].term)
            status = memctl_term_add(kind, type->registers[i].term, type->registers[i].word,
                                     type->registers[i].mask);
    for (const struct memctl_alias *alias = type->aliases; alias && alias->name; alias++)
        if (status == MEMCTL_OK)
            status = memctl_alias_add(kind, alias->name, alias->terms, 0);
    return status;
}

int64_t memctl_summand_weight(const struct memctl_machine *machine,
                              const struct memctl_summand *summand)
{
    if (summand->weight != MEMCTL_KERNEL_SCALE)
        return summand->weight;

    const struct memctl_pmu_alias *alias = memctl_alias_find(&machine->kinds[0], summand->event);

    return alias ? alias->bytes : 0;
}

/* ---- Parsing ---- */

struct parse {
    const struct memctl_kind *kind;
    memctl_term_fallback *fallback;
    const void *context;
    const struct memctl_term *given[MAX_TERMS_GIVEN];
    size_t n_given;
    const char *event; /* the alias or event name, if one was given */
    uint64_t event_words[MEMCTL_WORDS];
    uint64_t term_words[MEMCTL_WORDS];
};

static int refuse_unknown(const struct memctl_kind *kind, const char *name)
{
    MEMCTL_TEXT(names, 700);

    for (size_t i = 0; i < kind->n_terms; i++)
        memctl_text_list(&names, "%s=", kind->terms[i].name);
    for (size_t i = 0; i < kind->n_aliases; i++)
        memctl_text_list(&names, "%s", kind->aliases[i].name);
    return MEMCTL_FAIL(MEMCTL_BAD_QUALIFIER, "the %s has no term '%.64s'; choose from %s",
                       kind->type->label, name, names.data);
}

static int take_term(struct parse *parse, const struct memctl_term *term, const char *value_text)
{
    const uint64_t largest = memctl_field_max(term->mask);
    uint64_t value = 1;

    if (value_text && (!memctl_number(value_text, &value) || value > largest))
        return MEMCTL_FAIL(MEMCTL_BAD_QUALIFIER, "%s=%.64s is not a number from 0 to %#" PRIx64,
                           term->name, value_text, largest);
    for (size_t i = 0; i < parse->n_given; i++)
        if (parse->given[i] == term)
            return MEMCTL_FAIL(MEMCTL_BAD_QUALIFIER, "the term '%s' is given twice", term->name);
    if (parse->n_given == MAX_TERMS_GIVEN)
        return MEMCTL_FAIL(MEMCTL_BAD_QUALIFIER, "there are over %d terms", MAX_TERMS_GIVEN);
    parse->given[parse->n_given++] = term;
    /* Like perf, OR the terms that name the same bits, and later the alias's too. */
    parse->term_words[term->word] |= memctl_deposit(value, term->mask);
    return MEMCTL_OK;
}

static int take_event(struct parse *parse, const char *name)
{
    const struct memctl_pmu_alias *alias = memctl_alias_find(parse->kind, name);

    if (alias)
        memcpy(parse->event_words, alias->words, sizeof(parse->event_words));
    else if (!parse->fallback || !parse->fallback(parse->context, name, parse->event_words))
        return refuse_unknown(parse->kind, name);
    if (parse->event)
        return MEMCTL_FAIL(MEMCTL_BAD_QUALIFIER, "'%.64s' and '%.64s' are two events; add each",
                           parse->event, name);
    parse->event = name;
    return MEMCTL_OK;
}

static int take_item(struct parse *parse, char *item)
{
    char *value = item;
    const char *name = strsep(&value, "=");
    const struct memctl_term *term = memctl_term_find(parse->kind, name);

    if (term)
        return take_term(parse, term, value);
    if (value && memctl_same(name, "name")) /* perf's label for its own report */
        return MEMCTL_OK;
    return value ? refuse_unknown(parse->kind, name) : take_event(parse, name);
}

int memctl_terms_parse(const struct memctl_kind *kind, char *terms, memctl_term_fallback *fallback,
                       const void *context, uint64_t *words)
{
    struct parse parse = {.kind = kind, .fallback = fallback, .context = context};

    while (terms) {
        const int status = take_item(&parse, strsep(&terms, ","));

        if (status != MEMCTL_OK)
            return status;
    }
    if (!parse.event && parse.n_given == 0)
        return MEMCTL_FAIL(MEMCTL_BAD_QUALIFIER, "no term selects an event");
    for (size_t i = 0; i < MEMCTL_WORDS; i++)
        words[i] = parse.event_words[i] | parse.term_words[i];
    return MEMCTL_OK;
}
