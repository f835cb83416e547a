/* SPDX-License-Identifier: BSD-3-Clause */
/* The codes that a map gives for a field's choices, which are named as in the table. */
#include <inttypes.h>

#include "../../base/bits.h"
#include "map_reader.h"

struct codebook {
    struct memctl_keyfile *file;
    const char *name;
    struct memctl_map_field *field;
    uint32_t largest;
    bool is_as_listed;  /* choices without a code of their own have the table's number */
    bool is_combinable; /* their codes will be ORed */
    unsigned int as_listed_line;
};

static void check_distinct(const struct codebook *book, const struct memctl_key_answer *answer,
                           uint64_t code)
{
    const struct memctl_map_field *field = book->field;
    bool is_apart = code != 0;

    for (size_t i = 0; i < field->n_codes; i++) {
        if (field->codes[i].code == code)
            memctl_keyfile_refuse(book->file, answer->line,
                                  "'%s' has the code 0x%" PRIx64 ", and so has another choice of "
                                  "that field",
                                  answer->key, code);
        is_apart &= (field->codes[i].code & code) == 0;
    }
    if (book->is_combinable && !is_apart)
        memctl_keyfile_refuse(book->file, answer->line,
                              "'%s' needs bits of its own, since filters are combined by OR",
                              answer->key);
}

static void add_code(const struct codebook *book, struct memctl_key_answer answer, uint64_t listed)
{
    struct memctl_map_field *field = book->field;
    uint64_t code = listed;

    if (answer.value || !book->is_as_listed) {
        if (!memctl_keyfile_numbers(book->file, &answer, book->largest, &code, 1))
            return;
    } else {
        answer.line = book->as_listed_line;
    }
    if (code > book->largest)
        memctl_keyfile_refuse(book->file, answer.line,
                              "'%s' is listed as 0x%" PRIx64 ", which '%s.mask' is too narrow for",
                              answer.key, code, book->name);
    check_distinct(book, &answer, code);
    if (field->n_codes < MEMCTL_MAP_CODES)
        field->codes[field->n_codes++] = (struct memctl_map_code){listed, (uint32_t)code};
    else
        memctl_keyfile_refuse(book->file, answer.line, "'%s' has too many choices", book->name);
}

static struct memctl_key_answer ask(const struct codebook *book, const char *choice)
{
    return memctl_keyfile_ask(book->file, "%s.%s", book->name, choice);
}

/* Events may share their sub-events. */
static bool has_code(const struct memctl_map_field *field, uint64_t listed)
{
    for (size_t i = 0; i < field->n_codes; i++)
        if (field->codes[i].listed == listed)
            return true;
    return false;
}

static void read_events(const struct codebook *book, const struct memctl_event *event,
                        uint8_t index)
{
    for (; event && event->name; event++) {
        const struct memctl_setting *first = &event->settings[0];

        if (first->field == index && !has_code(book->field, first->value))
            add_code(book, ask(book, event->name), first->value);
        read_events(book, event->subevents, index);
    }
}

static void read_divisors(const struct codebook *book, uint64_t largest_power)
{
    for (uint64_t power = 0; power <= largest_power; power++)
        add_code(book,
                 memctl_keyfile_ask(book->file, "%s.%" PRIu64, book->name, UINT64_C(1) << power),
                 power);
}

/* "any" is for hardware whose open filter is not the OR of the others. */
static void read_filters(struct codebook *book, const struct memctl_modifier *modifiers,
                         uint8_t index)
{
    const struct memctl_key_answer any = ask(book, "any");
    uint64_t all = 0;

    for (const struct memctl_modifier *each = modifiers; each->name; each++)
        all |= each->field == index ? each->filter : 0;
    book->is_combinable = !any.value || __builtin_popcountll(all) > 2;
    for (const struct memctl_modifier *each = modifiers; each->name; each++)
        if (each->field == index)
            add_code(book, ask(book, each->name), each->filter);
    book->is_combinable = false;
    if (any.value)
        add_code(book, any, all);
}

void memctl_map_read_codes(struct memctl_keyfile *file, const struct memctl_box_type *type,
                           uint8_t index, const char *name, struct memctl_map_field *field)
{
    const struct memctl_key_answer codes = memctl_keyfile_ask(file, "%s.codes", name);
    const struct memctl_modifier *modifier = type->modifiers;
    struct codebook book = {
        .file = file,
        .name = name,
        .field = field,
        .largest = memctl_reg_fields_max(field->reg_fields, MEMCTL_MAX_COUNTERS),
        .is_as_listed = codes.value != NULL,
        .as_listed_line = codes.line,
    };

    if (codes.value && !memctl_same(codes.value, "listed"))
        memctl_keyfile_refuse(file, codes.line, "'%s' must be 'listed' or blank", codes.key);
    while (modifier && modifier->name && modifier->field != index)
        modifier++;
    if (!modifier || !modifier->name)
        read_events(&book, type->events, index);
    else if (modifier->form == MEMCTL_DIVISOR)
        read_divisors(&book, memctl_field_max(type->fields[index].mask));
    else
        read_filters(&book, type->modifiers, index);
}

uint32_t memctl_map_code(const struct memctl_map_field *field, uint64_t listed)
{
    uint32_t filters = 0;

    for (const struct memctl_map_code *at = field->codes; at < field->codes + field->n_codes;
         at++) {
        if (at->listed == listed)
            return at->code;
        if ((at->listed & ~listed) == 0)
            filters |= at->code;
    }
    return filters;
}
