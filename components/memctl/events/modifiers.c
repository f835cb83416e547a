/* SPDX-License-Identifier: BSD-3-Clause */
#include "modifiers.h"

#include <inttypes.h>

#include "../base/bits.h"

const struct memctl_modifier *memctl_modifier_next(const struct memctl_box_type *type,
                                                   const struct memctl_entry *entry,
                                                   const struct memctl_modifier *previous)
{
    const struct memctl_modifier *modifier = previous ? previous + 1 : type->modifiers;

    for (; modifier && modifier->name; modifier++)
        if (!(entry->refuses >> (modifier - type->modifiers) & 1))
            return modifier;
    return NULL;
}

static int parse_number(const struct memctl_modifier *modifier, const char *text, uint64_t largest,
                        uint64_t *value)
{
    if (text && memctl_number(text, value) && *value <= largest)
        return MEMCTL_OK;
    return MEMCTL_FAIL(MEMCTL_BAD_QUALIFIER, "':%s=%.64s' needs a number from 0 to %" PRIu64,
                       modifier->name, text ? text : "", largest);
}

static int parse_divisor(const struct memctl_modifier *modifier, const char *text,
                         uint64_t largest_power, uint64_t *power)
{
    uint64_t divisor = 0;

    if (text && memctl_number(text, &divisor))
        for (*power = 0; *power <= largest_power; ++*power)
            if (divisor == UINT64_C(1) << *power)
                return MEMCTL_OK;
    return MEMCTL_FAIL(MEMCTL_BAD_QUALIFIER, "':%s=%.64s' needs a power of two from 1 to %" PRIu64,
                       modifier->name, text ? text : "", UINT64_C(1) << largest_power);
}

int memctl_modifier_apply(const struct memctl_box_type *type,
                          const struct memctl_modifier *modifier, const char *value,
                          struct memctl_encoding *encoding, uint64_t *replaced)
{
    const uint64_t largest = memctl_field_max(type->fields[modifier->field].mask);
    const uint64_t field_bit = UINT64_C(1) << modifier->field;
    uint64_t number = 1;
    int status = MEMCTL_OK;

    if (modifier->form == MEMCTL_FILTER) {
        if (value)
            return MEMCTL_FAIL(MEMCTL_BAD_QUALIFIER, "':%s' takes no value", modifier->name);
        number = modifier->filter;
        if (*replaced & field_bit)
            number |= memctl_field_get(type, encoding->words, modifier->field);
    } else if (modifier->form == MEMCTL_DIVISOR) {
        status = parse_divisor(modifier, value, largest, &number);
    } else if (value || modifier->form == MEMCTL_NUMBER) {
        status = parse_number(modifier, value, largest, &number);
    }
    if (status == MEMCTL_OK)
        memctl_field_set(type, encoding, modifier->field, number);
    *replaced |= field_bit;
    return status;
}

static uint64_t all_filters(const struct memctl_box_type *type, const struct memctl_entry *entry,
                            uint8_t field)
{
    const struct memctl_modifier *modifier = NULL;
    uint64_t filters = 0;

    while ((modifier = memctl_modifier_next(type, entry, modifier)))
        if (modifier->field == field)
            filters |= modifier->filter;
    return filters;
}

static bool is_changed(const struct memctl_box_type *type, const struct memctl_entry *entry,
                       const uint64_t *words, uint8_t field)
{
    return memctl_field_get(type, words, field) !=
           memctl_field_get(type, entry->encoding.words, field);
}

const struct memctl_modifier *memctl_modifier_unmet(const struct memctl_box_type *type,
                                                    const struct memctl_entry *entry,
                                                    const uint64_t *words)
{
    const struct memctl_modifier *modifier = NULL;

    while ((modifier = memctl_modifier_next(type, entry, modifier))) {
        const uint64_t value = memctl_field_get(type, words, modifier->field);

        if (!is_changed(type, entry, words, modifier->field))
            continue;
        if (value != 0 && modifier->needs && memctl_field_get(type, words, modifier->needs) == 0)
            return modifier;
        if (modifier->form == MEMCTL_FILTER &&
            (value == 0 || (value & ~all_filters(type, entry, modifier->field))))
            return modifier;
    }
    return NULL;
}

void memctl_modifiers_print(const struct memctl_box_type *type, const struct memctl_entry *entry,
                            const uint64_t *words, struct memctl_text *text)
{
    const struct memctl_modifier *modifier = NULL;

    while ((modifier = memctl_modifier_next(type, entry, modifier))) {
        const uint64_t value = memctl_field_get(type, words, modifier->field);

        if (!is_changed(type, entry, words, modifier->field) ||
            (modifier->form == MEMCTL_FILTER && !(value & modifier->filter)))
            continue;
        memctl_text_add(text, ":%s", modifier->name);
        if (modifier->form == MEMCTL_DIVISOR)
            memctl_text_add(text, "=%" PRIu64, UINT64_C(1) << value);
        else if (modifier->form == MEMCTL_NUMBER || value == 0)
            memctl_text_add(text, "=%" PRIu64, value);
    }
}

int64_t memctl_prescale(const struct memctl_box_type *type, const uint64_t *words)
{
    for (const struct memctl_modifier *each = type->modifiers; each && each->name; each++)
        if (each->form == MEMCTL_DIVISOR)
            return INT64_C(1) << memctl_field_get(type, words, each->field);
    return 1;
}
