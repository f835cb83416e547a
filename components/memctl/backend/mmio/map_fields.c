/* SPDX-License-Identifier: BSD-3-Clause */
/* The places that a map names, and the checks that keep writes away from everything else. */
#include <inttypes.h>

#include "../../base/bits.h"
#include "map_reader.h"

enum {
    REGISTER_BYTES = 4,
    NARROWEST_COUNT = 16 /* bits */
};

uint32_t memctl_reg_fields_max(const struct memctl_reg_field *reg_fields, size_t n)
{
    uint32_t least = UINT32_MAX;

    for (size_t i = 0; i < n; i++)
        if (reg_fields[i].mask && memctl_field_max(reg_fields[i].mask) < least)
            least = (uint32_t)memctl_field_max(reg_fields[i].mask);
    return least;
}

static void check_reserved(const struct memctl_map_reader *reader,
                           const struct memctl_map_stanza *stanza,
                           struct memctl_reg_field reg_field)
{
    for (const struct memctl_reserved *range = reader->window->reserved; range->title; range++) {
        if (reg_field.offset < range->first || reg_field.offset > range->last)
            continue;
        if (stanza->role != MEMCTL_STANZA_ENABLE || !range->enable_bits ||
            reg_field.offset != range->first)
            memctl_keyfile_refuse(reader->file, stanza->offset_line,
                                  "'%s.offset' has 0x%" PRIx32 ", which is known to belong to %s",
                                  stanza->name, reg_field.offset, range->title);
        else if (reg_field.mask & ~range->enable_bits)
            memctl_keyfile_refuse(reader->file, stanza->mask_line,
                                  "'%s.mask' has 0x%" PRIx32 ", but only 0x%" PRIx32 " may be "
                                  "written in %s",
                                  stanza->name, reg_field.mask, range->enable_bits, range->title);
    }
}

static void check_reg_field(const struct memctl_map_reader *reader,
                            const struct memctl_map_stanza *stanza,
                            struct memctl_reg_field reg_field)
{
    const bool has_gaps =
        ((reg_field.mask + memctl_lowest_bit(reg_field.mask)) & reg_field.mask) != 0;

    if (reg_field.offset >= reader->window->size)
        memctl_keyfile_refuse(reader->file, stanza->offset_line,
                              "'%s.offset' has 0x%" PRIx32 ", which is outside the window of "
                              "0x%" PRIx32 " bytes; give offsets from the base, not addresses",
                              stanza->name, reg_field.offset, reader->window->size);
    if (reg_field.offset % REGISTER_BYTES != 0)
        memctl_keyfile_refuse(reader->file, stanza->offset_line,
                              "'%s.offset' has 0x%" PRIx32 ", which is not aligned to %d bytes",
                              stanza->name, reg_field.offset, REGISTER_BYTES);
    check_reserved(reader, stanza, reg_field);
    if (reg_field.mask == 0)
        memctl_keyfile_refuse(reader->file, stanza->mask_line, "'%s.mask' has no bit set",
                              stanza->name);
    if (stanza->role == MEMCTL_STANZA_COUNT &&
        (has_gaps || __builtin_popcount(reg_field.mask) < NARROWEST_COUNT))
        memctl_keyfile_refuse(reader->file, stanza->mask_line,
                              "'%s.mask' has 0x%" PRIx32 ", but a count needs at least %d bits "
                              "in a row",
                              stanza->name, reg_field.mask, NARROWEST_COUNT);
}

static bool collide(const struct memctl_map_stanza *a, struct memctl_reg_field at_a,
                    const struct memctl_map_stanza *b, struct memctl_reg_field at_b)
{
    if (at_a.offset != at_b.offset || !at_b.mask)
        return false;
    /* Writing a field would also write back a stale count. */
    if ((a->role == MEMCTL_STANZA_COUNT) != (b->role == MEMCTL_STANZA_COUNT))
        return true;
    if (a->role == MEMCTL_STANZA_ENABLE && b->role == MEMCTL_STANZA_ENABLE &&
        at_a.mask == at_b.mask)
        return a->value != b->value;
    return (at_a.mask & at_b.mask) != 0;
}

static void describe(const struct memctl_map_stanza *stanza, size_t counter,
                     struct memctl_text *text)
{
    memctl_text_add(text, "'%s'", stanza->name);
    if (stanza->n_counters > 1)
        memctl_text_add(text, " of counter %zu", counter + 1);
}

/* Against everything that was placed before it. */
static void check_overlaps(const struct memctl_map_reader *reader,
                           const struct memctl_map_stanza *stanza, size_t counter)
{
    const struct memctl_reg_field reg_field = stanza->reg_fields[counter];

    for (const struct memctl_map_stanza *other = reader->stanzas; other <= stanza; other++)
        for (size_t i = 0; i < (other == stanza ? counter : other->n_counters); i++) {
            if (!collide(stanza, reg_field, other, other->reg_fields[i]))
                continue;

            MEMCTL_TEXT(both, 256);

            describe(stanza, counter, &both);
            memctl_text_add(&both, " overlaps ");
            describe(other, i, &both);
            memctl_keyfile_refuse(reader->file, stanza->mask_line,
                                  "%s (line %u) in the register at 0x%" PRIx32, both.data,
                                  other->mask_line, reg_field.offset);
            return;
        }
}

/* A chip may do without an enable, which the map must then say. */
static bool is_none(struct memctl_keyfile *file, const struct memctl_map_stanza *stanza,
                    const struct memctl_key_answer *offset, const struct memctl_key_answer *mask)
{
    const struct memctl_key_answer value = memctl_keyfile_ask(file, "%s.value", stanza->name);

    if (!offset->value || !memctl_same(offset->value, "none"))
        return false;
    if (mask->value || value.value)
        memctl_keyfile_refuse(file, mask->value ? mask->line : value.line,
                              "'%s' is none, so leave its mask and value blank", offset->key);
    return true;
}

static void read_value(struct memctl_keyfile *file, struct memctl_map_stanza *stanza)
{
    const struct memctl_key_answer answer = memctl_keyfile_ask(file, "%s.value", stanza->name);
    uint64_t value = 0;

    if (memctl_keyfile_numbers(file, &answer,
                               memctl_reg_fields_max(stanza->reg_fields, stanza->n_counters),
                               &value, 1))
        stanza->value = (uint32_t)value;
}

static bool read_places(struct memctl_keyfile *file, struct memctl_map_stanza *stanza)
{
    const struct memctl_key_answer offset = memctl_keyfile_ask(file, "%s.offset", stanza->name);
    const struct memctl_key_answer mask = memctl_keyfile_ask(file, "%s.mask", stanza->name);
    uint64_t offsets[MEMCTL_MAX_COUNTERS] = {0};
    uint64_t masks[MEMCTL_MAX_COUNTERS] = {0};

    stanza->offset_line = offset.line;
    stanza->mask_line = mask.line;
    if (stanza->role == MEMCTL_STANZA_ENABLE && is_none(file, stanza, &offset, &mask))
        return false;
    if (!memctl_keyfile_numbers(file, &offset, UINT32_MAX, offsets, stanza->n_counters) ||
        !memctl_keyfile_numbers(file, &mask, UINT32_MAX, masks, stanza->n_counters))
        return false;
    for (size_t i = 0; i < stanza->n_counters; i++)
        stanza->reg_fields[i] = (struct memctl_reg_field){(uint32_t)offsets[i], (uint32_t)masks[i]};
    return true;
}

uint32_t memctl_map_read_stanza(struct memctl_map_reader *reader,
                                const struct memctl_map_stanza *wanted)
{
    struct memctl_map_stanza *stanza = &reader->stanzas[reader->n_stanzas++];

    *stanza = *wanted;
    if (!read_places(reader->file, stanza))
        return 0;
    if (stanza->role == MEMCTL_STANZA_ENABLE)
        read_value(reader->file, stanza);
    for (size_t i = 0; i < stanza->n_counters; i++) {
        const struct memctl_reg_field reg_field = stanza->reg_fields[i];

        check_reg_field(reader, stanza, reg_field);
        check_overlaps(reader, stanza, i);
        if (reg_field.offset >= reader->map->extent)
            reader->map->extent = reg_field.offset + REGISTER_BYTES;
    }
    return stanza->value;
}
