/* SPDX-License-Identifier: BSD-3-Clause */
#include "encoding.h"

#include <inttypes.h>
#include <sys/utsname.h>

#include "../base/bits.h"

const char *const memctl_word_names[MEMCTL_WORDS] = {"config", "config1", "config2"};

uint64_t memctl_field_get(const struct memctl_box_type *type, const uint64_t *words, uint8_t field)
{
    const struct memctl_bit_range bits = memctl_field_bits(type, field);

    return memctl_extract(words[bits.word], bits.mask);
}

static void field_forget(const struct memctl_box_type *type, struct memctl_encoding *encoding,
                         uint8_t field)
{
    const struct memctl_bit_range bits = memctl_field_bits(type, field);

    encoding->words[bits.word] &= ~bits.mask;
    encoding->care[bits.word] &= ~bits.mask;
}

void memctl_field_set(const struct memctl_box_type *type, struct memctl_encoding *encoding,
                      uint8_t field, uint64_t value)
{
    const struct memctl_bit_range bits = memctl_field_bits(type, field);

    encoding->words[bits.word] &= ~bits.mask;
    encoding->words[bits.word] |= memctl_deposit(value, bits.mask);
    if (type->fields[field].reg != 0)
        encoding->care[bits.word] |= bits.mask;
}

void memctl_settings_apply(const struct memctl_box_type *type, struct memctl_encoding *encoding,
                           const struct memctl_setting *settings)
{
    for (size_t i = 0; i < MEMCTL_MAX_SETTINGS && settings[i].field; i++)
        memctl_field_set(type, encoding, settings[i].field, settings[i].value);
}

static bool settings_hold(const struct memctl_box_type *type, const uint64_t *words,
                          const struct memctl_setting *settings)
{
    for (size_t i = 0; i < MEMCTL_MAX_SETTINGS && settings[i].field; i++)
        if (memctl_field_get(type, words, settings[i].field) != settings[i].value)
            return false;
    return true;
}

bool memctl_same_words(const uint64_t *a, const uint64_t *b)
{
    return a[0] == b[0] && a[1] == b[1] && a[2] == b[2];
}

bool memctl_variant_has(const struct memctl_box_type *type, uint8_t only)
{
    return only == 0 || (only & type->variant) != 0;
}

const struct memctl_rule *memctl_rule_next(const struct memctl_box_type *type,
                                           const uint64_t *words,
                                           const struct memctl_rule *previous)
{
    const struct memctl_rule *rule = previous ? previous + 1 : type->rules;

    for (; rule && rule->when[0].field; rule++)
        if (memctl_variant_has(type, rule->only) && settings_hold(type, words, rule->when))
            return rule;
    return NULL;
}

int memctl_count_counters(const struct memctl_box_type *type)
{
    unsigned int counters = type->counters;

    for (const struct memctl_rule *rule = type->rules; rule && rule->when[0].field; rule++)
        if (memctl_variant_has(type, rule->only))
            counters |= rule->counters;
    return __builtin_popcount(counters);
}

int memctl_encoding_check_formats(const struct memctl_kind *kind, const uint64_t *words)
{
    const struct memctl_box_type *type = kind->type;
    const uint64_t last_channel = memctl_deposit(type->boxes - 1U, type->channel_bits);

    for (size_t i = 0; i < MEMCTL_WORDS; i++) {
        const uint64_t bits = words[i] | (i == 0 ? last_channel | type->always : 0);

        if (bits & kind->dropped[i]) {
            struct utsname system = {.release = ""};

            uname(&system);
            return MEMCTL_FAIL(MEMCTL_UNSUPPORTED,
                               "this kernel, Linux %s, would drop bits %#" PRIx64 " of the event's "
                               "%s, since its %s PMU has no format for them; use a newer kernel",
                               system.release, bits & kind->dropped[i], memctl_word_names[i],
                               kind->pmu);
        }
    }
    return MEMCTL_OK;
}

int memctl_encoding_check(const struct memctl_kind *kind, const uint64_t *words)
{
    const struct memctl_box_type *type = kind->type;
    const struct memctl_rule *rule = NULL;

    for (size_t i = 0; i < MEMCTL_WORDS; i++)
        if (words[i] & ~kind->allowed[i])
            return MEMCTL_FAIL(MEMCTL_BAD_QUALIFIER,
                               "%s sets bits %#" PRIx64 " that the %s does not have; its valid "
                               "bits are %#" PRIx64,
                               memctl_word_names[i], words[i] & ~kind->allowed[i], type->label,
                               kind->allowed[i]);
    while ((rule = memctl_rule_next(type, words, rule))) {
        struct memctl_encoding bare = {{0}, {0}};

        memctl_settings_apply(type, &bare, rule->when);
        if (rule->alone && !memctl_same_words(bare.words, words))
            return MEMCTL_FAIL(MEMCTL_BAD_QUALIFIER,
                               "config %#" PRIx64 " selects a dedicated counter of the %s, which "
                               "takes no other term",
                               bare.words[0], type->label);
    }
    return memctl_encoding_check_formats(kind, words);
}

int memctl_encoding_check_honoured(const struct memctl_box_type *type, const uint64_t *words)
{
    uint64_t honoured_bits[MEMCTL_WORDS] = {UINT64_MAX};
    const struct memctl_rule *rule = NULL;

    while ((rule = memctl_rule_next(type, words, rule)))
        for (size_t i = 0; i < MEMCTL_MAX_DEMANDS && rule->registers[i]; i++) {
            const struct memctl_register *shared = &type->registers[rule->registers[i]];

            if ((words[shared->word] & shared->enable) == shared->enable)
                honoured_bits[shared->word] |= shared->mask;
        }
    for (size_t i = 0; i < MEMCTL_WORDS && type->n_registers > 1; i++)
        if (words[i] & ~honoured_bits[i])
            return MEMCTL_FAIL(MEMCTL_BAD_QUALIFIER,
                               "the kernel would ignore bits %#" PRIx64 " of %s, since this "
                               "selector does not read them or they are not enabled; 'papi_memctl "
                               "decode' shows what it reads",
                               words[i] & ~honoured_bits[i], memctl_word_names[i]);
    return MEMCTL_OK;
}

static bool is_on_route(const struct memctl_box_type *type, const struct memctl_encoding *encoding,
                        const struct memctl_routes *routes, const struct memctl_route *route)
{
    const struct memctl_bit_range bits = memctl_field_bits(type, route->field);

    return settings_hold(type, encoding->words, route->settings) &&
           (encoding->care[bits.word] & bits.mask) == bits.mask &&
           memctl_field_get(type, encoding->words, route->field) >= routes->least_value;
}

static struct memctl_route_choices spread(const struct memctl_box_type *type,
                                          const struct memctl_encoding *encoding,
                                          const struct memctl_routes *routes, size_t own)
{
    const struct memctl_route *from = &routes->routes[own];
    const uint64_t value = memctl_field_get(type, encoding->words, from->field);
    struct memctl_route_choices choices = {.routes = routes, .own = own};
    struct memctl_encoding rest = *encoding;

    field_forget(type, &rest, from->field);
    for (size_t i = 0; i < MEMCTL_MAX_SETTINGS && from->settings[i].field; i++)
        field_forget(type, &rest, from->settings[i].field);
    for (; choices.n < MEMCTL_MAX_ROUTES && routes->routes[choices.n].field; choices.n++) {
        struct memctl_encoding *moved = &choices.encodings[choices.n];

        *moved = rest;
        memctl_settings_apply(type, moved, routes->routes[choices.n].settings);
        memctl_field_set(type, moved, routes->routes[choices.n].field, value);
    }
    return choices;
}

struct memctl_route_choices memctl_route_choices_of(const struct memctl_box_type *type,
                                                    const struct memctl_encoding *encoding)
{
    for (const struct memctl_routes *routes = type->routes; routes && routes->name; routes++)
        for (size_t i = 0; i < MEMCTL_MAX_ROUTES && routes->routes[i].field; i++)
            if (memctl_variant_has(type, routes->only) &&
                is_on_route(type, encoding, routes, &routes->routes[i]))
                return spread(type, encoding, routes, i);
    return (struct memctl_route_choices){.n = 1, .encodings = {*encoding}};
}
