/* SPDX-License-Identifier: BSD-3-Clause */
#include "explain/encoding.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/bits.h"
#include "native_tables/shared_registers.h"

json_t *hex_value(uint64_t value)
{
    return json_sprintf("0x%" PRIx64, value);
}

/* ---- Fields ---- */

/* "7:0", or "35:32,7:0" for a mask with a gap. */
static void add_bits(struct memctl_text *text, uint64_t mask)
{
    while (mask) {
        const int high = 63 - __builtin_clzll(mask);
        int low = high;

        while (low > 0 && (mask >> (low - 1) & 1))
            low--;
        memctl_text_add(text, "%s%d", text->length ? "," : "", high);
        if (low < high)
            memctl_text_add(text, ":%d", low);
        mask &= ~MEMCTL_BITS(high, low);
    }
}

static bool reads_register(const struct memctl_box_type *type, const uint64_t *words, uint8_t reg)
{
    const struct memctl_rule *rule = NULL;

    while (reg != 0 && (rule = memctl_rule_next(type, words, rule)))
        if (memchr(rule->registers, reg, sizeof(rule->registers)))
            return true;
    return reg == 0;
}

static bool has_field(const struct memctl_box_type *type, const uint64_t *words, uint8_t field)
{
    const struct memctl_field *facts = &type->fields[field];

    return facts->name && facts->mask && reads_register(type, words, facts->reg);
}

/* Otherwise the words are memctl's own, and say nothing about the hardware's bits. */
static bool has_kernel_words(const struct memctl_box_type *type)
{
    return type->pmu && !type->channel_aliases;
}

static json_t *field_json(const struct memctl_box_type *type, const struct memctl_field *field,
                          const char *word_name, uint64_t value)
{
    json_t *result = json_pack("{s:s, s:o, s:s?}", "name", field->name, "value",
                               value > INT64_MAX ? hex_value(value) : json_integer((int64_t)value),
                               "description", field->description);
    MEMCTL_TEXT(bits, 256);

    if (has_kernel_words(type)) {
        add_bits(&bits, field->mask);
        put_text(result, "register", word_name);
        put_text(result, "bits", bits.data);
    }
    return result;
}

/* Explains the bits that no field of the table did, by the kernel's formats if it can. */
static void add_other_fields(const struct memctl_kind *kind, uint64_t *rest, json_t *fields)
{
    const struct memctl_box_type *type = kind->type;

    for (size_t i = 0; i < kind->n_terms && type->n_registers <= 1; i++) {
        const struct memctl_term *term = &kind->terms[i];
        const struct memctl_field field = {term->name, "a format of the kernel's",
                                           .mask = term->mask};

        if (rest[term->word] & term->mask)
            json_array_append_new(fields, field_json(type, &field, memctl_word_names[term->word],
                                                     memctl_extract(rest[term->word], term->mask)));
        rest[term->word] &= ~term->mask;
    }
    for (size_t i = 0; i < MEMCTL_WORDS; i++) {
        const struct memctl_field field = {
            "unexplained", "set, but in no known field that this selector reads", .mask = rest[i]};

        if (rest[i])
            json_array_append_new(fields, field_json(type, &field, memctl_word_names[i], rest[i]));
    }
}

static json_t *fields_json(const struct memctl_kind *kind, const uint64_t *words)
{
    const struct memctl_box_type *type = kind->type;
    uint64_t rest[MEMCTL_WORDS];
    json_t *fields = json_array();

    memcpy(rest, words, sizeof(rest));
    for (uint8_t i = 1; i < type->n_fields; i++) {
        const struct memctl_field *field = &type->fields[i];

        if (!has_field(type, words, i))
            continue;

        const struct memctl_bit_range place = memctl_field_bits(type, i);
        const char *word_name =
            field->reg ? type->registers[field->reg].name : memctl_word_names[field->word];

        json_array_append_new(fields,
                              field_json(type, field, word_name, memctl_field_get(type, words, i)));
        rest[place.word] &= ~place.mask;
    }
    add_other_fields(kind, rest, fields);
    return fields;
}

/* Every field, since without a driver there is no config word in which the others would be 0. */
static void add_published_numbers(const struct memctl_box_type *type, const uint64_t *words,
                                  struct memctl_text *text)
{
    const size_t start = text->length;

    for (uint8_t i = 1; i < type->n_fields; i++)
        if (has_field(type, words, i))
            memctl_text_add(text, "%s%s=%#" PRIx64, text->length > start ? "," : "",
                            type->fields[i].name, memctl_field_get(type, words, i));
}

void encoding_add_terms(const struct memctl *core, uint8_t kind, const uint64_t *words,
                        struct memctl_text *text)
{
    const struct memctl_box_type *type = memctl_kind_at(core, kind)->type;

    memctl_text_add(text, "%s/", type->pmu ? memctl_kind_at(core, kind)->pmu : type->name);
    if (type->channel_aliases)
        memctl_text_add(text, "%s", type->channel_aliases[words[0]].pattern);
    else if (type->pmu)
        memctl_terms_print(memctl_kind_at(core, kind), words, text);
    else
        add_published_numbers(type, words, text);
    memctl_text_add(text, "/");
}

json_t *encoding_json(const struct memctl *core, uint8_t kind, const uint64_t *words)
{
    const struct memctl_box_type *type = memctl_kind_at(core, kind)->type;
    json_t *result = json_pack("{s:s}", "box", type->name);
    MEMCTL_TEXT(terms, TEXT_SIZE);

    encoding_add_terms(core, kind, words, &terms);
    put_text(result, "encoding", terms.data);
    for (size_t i = 0; i < MEMCTL_WORDS && has_kernel_words(type); i++)
        put(result, memctl_word_names[i], hex_value(words[i]));
    put(result, "fields", fields_json(memctl_kind_at(core, kind), words));
    return result;
}

/* ---- Perf's syntax for a pass ---- */

/* Whether some counter reads a register that the kernel writes only for another. */
static bool needs_group(const struct memctl_box_type *type, const struct memctl_pass *pass)
{
    for (size_t i = 0; i < pass->n_counters; i++) {
        const struct memctl_rule *rule = NULL;

        while ((rule = memctl_rule_next(type, pass->counters[i].words, rule)))
            if (rule->unwritten)
                return true;
    }
    return false;
}

static json_t *pmus_of(const struct memctl *core, uint8_t kind, const bool *is_chosen)
{
    json_t *pmus = json_array();

    for (size_t i = 0; i < memctl_info(core).n_boxes; i++)
        if (memctl_box_at(core, i)->kind == kind && (!is_chosen || is_chosen[i]))
            add_once(pmus, memctl_box_at(core, i)->pmu);
    return pmus;
}

static json_t *perf_on_pmu(const struct memctl_kind *kind, const char *pmu,
                           const struct memctl_pass *pass, bool is_group)
{
    MEMCTL_TEXT(text, TEXT_SIZE);

    for (size_t i = 0; i < pass->n_counters; i++) {
        memctl_text_add(&text, "%s%s/", i > 0 ? "," : "", pmu);
        memctl_terms_print(kind, pass->counters[i].words, &text);
        memctl_text_add(&text, "%s/", pass->counters[i].is_carrier ? ",name=carrier" : "");
    }
    return json_sprintf(is_group ? "{%s}" : "%s", text.data);
}

/* Where the encoding chooses the channel, perf needs each channel's events spelled out. */
static void add_each_channel(const struct memctl *core, const bool *is_chosen,
                             const struct memctl_pass *pass, json_t *list)
{
    for (size_t i = 0; memctl_box_at(core, i); i++) {
        const struct memctl_box *box = memctl_box_at(core, i);
        struct memctl_pass own = *pass;

        if (!is_chosen[i])
            continue;
        for (size_t j = 0; j < own.n_counters; j++)
            own.counters[j].words[0] |= box->base_config;

        json_t *events = perf_on_pmu(memctl_kind_at(core, box->kind), box->pmu, &own, false);

        add_once(list, json_string_value(events));
        json_decref(events);
    }
}

/* Where the firmware chooses the codes, perf needs each channel's aliases. */
static void add_each_alias(const struct memctl *core, const bool *is_chosen,
                           const struct memctl_pass *pass, json_t *list)
{
    for (size_t i = 0; memctl_box_at(core, i); i++)
        for (size_t j = 0; j < pass->n_counters && is_chosen[i]; j++) {
            const struct memctl_box *box = memctl_box_at(core, i);
            MEMCTL_TEXT(event, TEXT_SIZE);

            memctl_text_add(&event, "%s/", box->pmu);
            memctl_channel_alias_name(memctl_kind_at(core, box->kind)->type,
                                      pass->counters[j].words[0], box->at.channel, &event);
            memctl_text_add(&event, "/");
            add_once(list, event.data);
        }
}

void encoding_add_perf(const struct memctl *core, const bool *is_chosen,
                       const struct memctl_pass *pass, json_t *list)
{
    size_t first = 0;

    while (!is_chosen[first])
        first++;

    const uint8_t index = memctl_box_at(core, first)->kind;
    const struct memctl_kind *kind = memctl_kind_at(core, index);

    if (kind->type->channel_aliases) {
        add_each_alias(core, is_chosen, pass, list);
        return;
    }
    if (kind->type->channel_bits) {
        add_each_channel(core, is_chosen, pass, list);
        return;
    }

    const bool is_group = needs_group(kind->type, pass);
    json_t *all = pmus_of(core, index, NULL);
    json_t *chosen = pmus_of(core, index, is_chosen);
    const json_t *pmu = NULL;

    /* A name without its number means every PMU.  Perf 6.1 takes no group of those, and no pattern.
     */
    if (!is_group && !memctl_pmu_is_pattern(kind->pmu) &&
        json_array_size(chosen) == json_array_size(all)) {
        json_array_clear(chosen);
        add_once(chosen, kind->pmu);
    }
    FOR_EACH (pmu, chosen)
        json_array_append_new(list, perf_on_pmu(kind, json_string_value(pmu), pass, is_group));
    json_decref(all);
    json_decref(chosen);
}
