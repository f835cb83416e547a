/* SPDX-License-Identifier: BSD-3-Clause */
/* Finds an event by any of its spellings. */
#include <string.h>

#include "../native_tables/spellings.h"
#include "../topology/terms.h"
#include "parse_state.h"

bool memctl_is_separator(char c)
{
    return c == ':' || c == '.' || c == '_';
}

/* Returns what follows the decimal number that the text starts with, or NULL. */
static const char *after_number(const char *text, int *number)
{
    const size_t n_digits = strspn(text, "0123456789");
    MEMCTL_TEXT(digits, 16);

    memctl_text_add(&digits, "%.*s", (int)n_digits, text);
    return !digits.is_cut && memctl_index(digits.data, number) ? text + n_digits : NULL;
}

const char *memctl_after_spelling(const char *text, const char *name, int *number)
{
    int unwanted = 0;

    *number = MEMCTL_ANY;
    for (; *name && text; name++)
        if (*name == '?' || *name == '#')
            text = after_number(text, *name == '?' ? number : &unwanted);
        else if (*name == ':' ? memctl_is_separator(*text)
                              : memctl_upper(*text) == memctl_upper(*name))
            text++;
        else
            return NULL;
    return text;
}

const char *memctl_after_name(const char *text, const char *name)
{
    int unwanted = 0;

    return memctl_after_spelling(text, name, &unwanted);
}

bool memctl_is_cpu_event(const char *text)
{
    for (const char *const *name = memctl_cpu_events; *name; name++) {
        const char *rest = memctl_after(text, *name);

        if (rest && (*rest == '\0' || *rest == ':' || strchr("_:/-", rest[-1])))
            return true;
    }
    return false;
}

static bool spells(const char *text, const char *name)
{
    const char *rest = name ? memctl_after_name(text, name) : NULL;

    return rest && *rest == '\0';
}

const char *memctl_short_name(const struct memctl_catalog *catalog,
                              const struct memctl_entry *entry)
{
    const char *prefix = catalog->machine->kinds[entry->kind].type->prefix;
    const char *rest = prefix && !entry->portable ? memctl_after(entry->name, prefix) : NULL;

    return rest ? rest : entry->name;
}

static const struct memctl_entry *find(const struct memctl_catalog *catalog, const char *text)
{
    const struct memctl_entry *end = catalog->entries + catalog->n_entries;

    for (const struct memctl_entry *entry = catalog->entries; entry < end; entry++)
        if (memctl_same(text, entry->name))
            return entry;
    for (const struct memctl_entry *entry = catalog->entries; entry < end; entry++)
        if (spells(text, entry->name) || spells(text, memctl_short_name(catalog, entry)) ||
            spells(text, entry->other_name))
            return entry;
    return NULL;
}

/* Finds ROUTE:EVENT, for an event that can take that route.  The allocator still chooses. */
static const struct memctl_entry *find_on_route(const struct memctl_catalog *catalog,
                                                const struct memctl_box_type *type,
                                                const char *text)
{
    for (const struct memctl_routes *routes = type->routes; routes && routes->name; routes++)
        for (size_t i = 0; i < MEMCTL_MAX_ROUTES && routes->routes[i].spelling; i++) {
            const char *rest = memctl_after(text, routes->routes[i].spelling);
            const struct memctl_entry *entry =
                rest && memctl_is_separator(*rest) ? find(catalog, rest + 1) : NULL;

            if (entry && !entry->portable && catalog->machine->kinds[entry->kind].type == type &&
                memctl_route_choices_of(type, &entry->encoding).routes == routes)
                return entry;
        }
    return NULL;
}

/* Finds `event` if the text is its spelling, and then takes the channel that the text has. */
static const struct memctl_entry *find_as(struct memctl_parse_state *state, const char *text,
                                          const char *spelling, const char *event)
{
    int channel = MEMCTL_ANY;
    const char *rest = memctl_after_spelling(text, spelling, &channel);
    const struct memctl_entry *entry = rest && !*rest ? find(state->catalog, event) : NULL;

    if (entry && channel != MEMCTL_ANY)
        state->scope.at.channel = channel;
    return entry;
}

static const struct memctl_entry *find_by_spelling(struct memctl_parse_state *state,
                                                   const char *text)
{
    const struct memctl_box_type *type = state->catalog->machine->kinds[0].type;
    const struct memctl_entry *entry = NULL;

    for (size_t i = 0; type->channel_aliases && i < MEMCTL_CHANNEL_ALIASES && !entry; i++)
        entry = find_as(state, text, type->channel_aliases[i].pattern, type->events[i].name);
    for (const struct memctl_spelling *each = memctl_spellings; each->name && !entry; each++)
        if (each->event && (state->pmu.is_libpfm || !each->needs_libpfm_pmu))
            entry = find_as(state, text, each->name, each->event);
    return entry;
}

bool memctl_parse_look_up(struct memctl_parse_state *state, const char *name)
{
    const struct memctl_catalog *catalog = state->catalog;
    const struct memctl_entry *entry = find(catalog, name);

    for (size_t kind = 0; kind < catalog->machine->n_kinds && !entry; kind++) {
        const struct memctl_pmu_alias *alias =
            memctl_alias_find(&catalog->machine->kinds[kind], name);

        /* Many PMUs have an alias "cycles", but whoever names no PMU means the CPU's. */
        if (alias && (state->pmu.name || !memctl_is_cpu_event(name)))
            return memctl_parse_words(state, (uint8_t)kind, alias->words) == MEMCTL_OK;
        entry = find_on_route(catalog, catalog->machine->kinds[kind].type, name);
    }
    if (!entry)
        entry = find_by_spelling(state, name);
    if (!entry)
        return false;
    state->entry = entry;
    state->kind = entry->kind;
    state->encoding = entry->encoding;
    return true;
}
