/* SPDX-License-Identifier: BSD-3-Clause */
#include "need.h"

#include <string.h>

static uint64_t bits_written(const struct memctl_box_type *type, const struct memctl_rule *rule,
                             uint8_t reg)
{
    uint64_t bits = rule->unwritten ? 0 : type->registers[reg].mask;

    for (size_t i = 0; i < MEMCTL_MAX_ROUTES && rule->except[i]; i++)
        if (type->fields[rule->except[i]].reg == reg)
            bits &= ~memctl_field_bits(type, rule->except[i]).mask;
    return bits;
}

static void add_demand(const struct memctl_box_type *type, const struct memctl_encoding *encoding,
                       const struct memctl_rule *rule, uint8_t reg, struct memctl_choice *choice)
{
    const struct memctl_register *shared = &type->registers[reg];
    const uint64_t written = bits_written(type, rule, reg);
    const uint64_t read = rule->unwritten ? shared->mask : written;
    const uint64_t care = shared->indivisible ? read : read & encoding->care[shared->word];

    choice->demands[choice->n_demands++] = (struct memctl_demand){
        .reg = reg,
        .value = encoding->words[shared->word] & care,
        .care = care,
        .written = written,
    };
    choice->own[shared->word] &= ~shared->mask;
}

struct memctl_choice memctl_choice_make(const struct memctl_box_type *type,
                                        const struct memctl_encoding *encoding)
{
    struct memctl_choice choice = {.counters = type->counters, .top_rate = type->top_rate};
    const struct memctl_rule *rule = NULL;

    memcpy(choice.own, encoding->words, sizeof(choice.own));
    choice.own[0] |= type->always;
    while ((rule = memctl_rule_next(type, encoding->words, rule))) {
        if (rule->counters)
            choice.counters = rule->counters;
        if (rule->top_rate)
            choice.top_rate = rule->top_rate;
        for (size_t i = 0; i < MEMCTL_MAX_DEMANDS && rule->registers[i]; i++)
            if (choice.n_demands < MEMCTL_MAX_DEMANDS)
                add_demand(type, encoding, rule, rule->registers[i], &choice);
    }
    return choice;
}

/*
 * Marks the routes as interchangeable, which spares the allocator trying each.  They are if every
 * event may take any, and none of them is tied to other counters.
 */
static void mark_interchangeable(const struct memctl_box_type *type, size_t own,
                                 struct memctl_need *need)
{
    if (!need->routes || !need->routes->same_event || need->routes->least_value != 0)
        return;
    for (size_t i = 0; i < need->n_choices; i++)
        if (need->choices[i].counters != need->choices[0].counters)
            return;
    for (size_t i = 0; i < need->n_choices; i++) {
        const uint8_t field = need->routes->routes[(own + i) % need->n_choices].field;

        need->choices[i].route_reg = type->fields[field].reg;
        need->choices[i].route_mask = memctl_field_bits(type, field).mask;
    }
}

void memctl_need_make(const struct memctl_machine *machine, uint8_t kind,
                      const struct memctl_encoding *encoding, bool is_raw, struct memctl_need *need)
{
    const struct memctl_box_type *type = machine->kinds[kind].type;
    struct memctl_route_choices choices = memctl_route_choices_of(type, encoding);

    if (is_raw && choices.routes && !choices.routes->same_event)
        choices = (struct memctl_route_choices){.n = 1, .encodings = {*encoding}};
    *need = (struct memctl_need){
        .kind = kind,
        .encoding = *encoding,
        .key = choices.encodings[0],
        .routes = choices.routes,
        .n_choices = choices.n,
    };
    for (size_t i = 0; i < choices.n; i++)
        need->choices[i] =
            memctl_choice_make(type, &choices.encodings[(choices.own + i) % choices.n]);
    mark_interchangeable(type, choices.own, need);
}

uint8_t memctl_need_counters(const struct memctl_need *need)
{
    uint8_t counters = 0;

    for (size_t i = 0; i < need->n_choices; i++)
        counters |= need->choices[i].counters;
    return counters;
}

static bool are_one_counter(const struct memctl_choice *a, const struct memctl_choice *b)
{
    if (!memctl_same_words(a->own, b->own))
        return false;
    for (size_t i = 0; i < a->n_demands; i++) /* the same selector has the same demands */
        if ((a->demands[i].value ^ b->demands[i].value) & a->demands[i].care & b->demands[i].care)
            return false;
    return true;
}

bool memctl_need_may_share(const struct memctl_need *a, const struct memctl_need *b)
{
    for (size_t i = 0; i < a->n_choices; i++)
        for (size_t j = 0; j < b->n_choices; j++)
            if (are_one_counter(&a->choices[i], &b->choices[j]))
                return true;
    return false;
}

static int compare_unequal(uint64_t a, uint64_t b)
{
    return a < b ? -1 : 1;
}

int memctl_need_compare(const struct memctl_need *a, const struct memctl_need *b)
{
    if (a->kind != b->kind)
        return compare_unequal(a->kind, b->kind);
    if (a->n_choices != b->n_choices)
        return compare_unequal(a->n_choices, b->n_choices);
    for (size_t i = 0; i < MEMCTL_WORDS; i++) {
        if (a->key.words[i] != b->key.words[i])
            return compare_unequal(a->key.words[i], b->key.words[i]);
        if (a->key.care[i] != b->key.care[i])
            return compare_unequal(a->key.care[i], b->key.care[i]);
    }
    return 0;
}

void memctl_needs_add(struct memctl_needs *needs, const struct memctl_need *need)
{
    size_t at = 0;

    for (; at < needs->n; at++) {
        const int comparison = memctl_need_compare(need, needs->at[at]);

        /* Equal needs may have been asked for on different routes: the lower selector wins. */
        if (comparison == 0 && need->encoding.words[0] < needs->at[at]->encoding.words[0])
            needs->at[at] = need;
        if (comparison == 0)
            return;
        if (comparison < 0)
            break;
    }
    if (needs->n == MEMCTL_MAX_NEEDS) {
        needs->overflows = true;
        return;
    }
    for (size_t i = needs->n++; i > at; i--)
        needs->at[i] = needs->at[i - 1];
    needs->at[at] = need;
}

void memctl_needs_merge(struct memctl_needs *needs, const struct memctl_needs *more)
{
    needs->overflows |= more->overflows;
    for (size_t i = 0; i < more->n && !needs->overflows; i++)
        memctl_needs_add(needs, more->at[i]);
}

int memctl_needs_compare(const struct memctl_needs *a, const struct memctl_needs *b)
{
    if (a->n != b->n)
        return compare_unequal(a->n, b->n);
    if (a->overflows != b->overflows)
        return compare_unequal(a->overflows, b->overflows);
    for (size_t i = 0; i < a->n; i++) {
        const int comparison = memctl_need_compare(a->at[i], b->at[i]);

        if (comparison != 0)
            return comparison;
    }
    return 0;
}
