/* SPDX-License-Identifier: BSD-3-Clause */
#include "catalog.h"

#include <string.h>

#include "../base/array.h"
#include "decode.h"
#include "../topology/terms.h"

const struct memctl_entry *memctl_entry_event(const struct memctl_entry *entry)
{
    while (entry->is_subevent)
        entry--;
    return entry;
}

const struct memctl_entry *memctl_entry_next_event(const struct memctl_catalog *catalog,
                                                   const struct memctl_entry *entry)
{
    const struct memctl_entry *event = memctl_entry_event(entry);
    const struct memctl_entry *next = event + 1 + event->n_subevents;

    return next < catalog->entries + catalog->n_entries ? next : NULL;
}

/* Appends the kernel's name for an event, in the characters of a canonical name. */
static void spell(struct memctl_text *name, const char *foreign)
{
    const size_t start = name->length;

    memctl_text_add(name, "%s", foreign);
    for (char *at = name->data + start; *at; at++) {
        const char c = memctl_upper(*at);

        *at = (char)((c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') ? c : '_');
    }
}

static bool has_dedicated_counter(const struct memctl_box_type *type, const uint64_t *words)
{
    const struct memctl_rule *rule = NULL;

    while ((rule = memctl_rule_next(type, words, rule)))
        if (rule->alone)
            return true;
    return false;
}

static int insert(struct memctl_catalog *catalog, size_t at, const struct memctl_entry *entry)
{
    struct memctl_entry *entries =
        memctl_grow(catalog->entries, catalog->n_entries, sizeof(*entries));

    if (!entries)
        return MEMCTL_FAIL_NO_MEMORY();
    catalog->entries = entries;
    memmove(entries + at + 1, entries + at, (catalog->n_entries++ - at) * sizeof(*entries));
    entries[at] = *entry;
    if (!entries[at].unit)
        entries[at].unit = "events";
    if (has_dedicated_counter(catalog->machine->kinds[entry->kind].type, entry->encoding.words))
        entries[at].refuses = UINT32_MAX;
    return MEMCTL_OK;
}

/* The index of the event that `name` is or starts with; n_entries if there is none. */
static size_t find_event(const struct memctl_catalog *catalog, const char *name)
{
    size_t at = 0;

    for (; at < catalog->n_entries; at += 1 + catalog->entries[at].n_subevents) {
        const char *rest = memctl_after(name, catalog->entries[at].name);

        if (rest && (*rest == '\0' || *rest == ':'))
            break;
    }
    return at;
}

static int add_subevent(struct memctl_catalog *catalog, size_t event_at,
                        const struct memctl_entry *entry, bool is_default)
{
    struct memctl_entry *event = &catalog->entries[event_at];
    struct memctl_entry subevent = *entry;

    if (is_default && !event->is_countable) {
        event->is_countable = true;
        event->encoding = entry->encoding;
    }
    for (size_t i = 1; i <= event->n_subevents; i++)
        if (memctl_same(event[i].name, entry->name))
            return MEMCTL_OK;
    subevent.unit = entry->unit ? entry->unit : event->unit;
    subevent.caveat = entry->caveat ? entry->caveat : event->caveat;
    subevent.refuses |= event->refuses;

    const int status = insert(catalog, event_at + 1 + event->n_subevents, &subevent);

    if (status == MEMCTL_OK)
        catalog->entries[event_at].n_subevents++;
    return status;
}

int memctl_catalog_add(struct memctl_catalog *catalog, const struct memctl_entry *entry,
                       bool is_default)
{
    const size_t at = find_event(catalog, entry->name);

    if (at == catalog->n_entries)
        return entry->is_subevent ? MEMCTL_OK : insert(catalog, at, entry);
    return entry->is_subevent ? add_subevent(catalog, at, entry, is_default) : MEMCTL_OK;
}

const char *memctl_catalog_keep_text(struct memctl_catalog *catalog, const char *text,
                                     size_t length)
{
    char **texts = memctl_grow((void *)catalog->texts, catalog->n_texts, sizeof(*texts));

    if (!texts)
        return NULL;
    catalog->texts = texts;
    texts[catalog->n_texts] = strndup(text, length);
    return texts[catalog->n_texts++];
}

/* ---- Portable events ---- */

static const struct memctl_definition *definition_of(const struct memctl_controller *controller,
                                                     const struct memctl_portable *portable)
{
    for (const struct memctl_definition *own = controller->definitions; own->name; own++)
        if (strcmp(own->name, portable->usual.name) == 0)
            return own;
    return portable->usual.sum[0].event || portable->is_time ? &portable->usual : NULL;
}

/* A sum is as unconfirmed as the portable events in it, which are listed before it. */
static const char *caveat_of(const struct memctl_catalog *catalog, const struct memctl_entry *entry)
{
    const struct memctl_summand *sum = entry->definition->sum;
    const char *caveat = entry->definition->caveat;

    for (size_t i = 0; i < MEMCTL_MAX_SUMMANDS && sum[i].event && !caveat; i++) {
        const size_t at = find_event(catalog, sum[i].event);

        caveat = at < catalog->n_entries ? catalog->entries[at].caveat : NULL;
    }
    return caveat || strcmp(entry->unit, "bytes") != 0 ? caveat : catalog->machine->bytes_caveat;
}

static int add_portable(struct memctl_catalog *catalog, const struct memctl_portable *portable)
{
    struct memctl_entry entry = {
        .description = portable->description,
        .unit = portable->unit,
        .is_countable = true,
        .portable = portable,
        .definition = definition_of(catalog->machine->controller, portable),
        .refuses = UINT32_MAX,
    };
    struct memctl_text name = memctl_text_over(entry.name, sizeof(entry.name));

    if (!entry.definition)
        return MEMCTL_OK;
    memctl_text_add(&name, "%s", portable->usual.name);
    entry.caveat = caveat_of(catalog, &entry);
    return memctl_catalog_add(catalog, &entry, false);
}

/* ---- The table's events ---- */

/* `event` is NULL for an event, and for a sub-event is the event that it belongs to. */
static int add_row(struct memctl_catalog *catalog, uint8_t kind, const struct memctl_event *event,
                   const struct memctl_event *row)
{
    const struct memctl_box_type *type = catalog->machine->kinds[kind].type;
    struct memctl_entry entry = {
        .description = row->description,
        .unit = row->unit,
        .caveat = row->caveat,
        .other_name = row->other_name,
        .substitute = row->substitute,
        .is_subevent = event != NULL,
        .is_countable = row->subevents == NULL,
        .kind = kind,
        .refuses = row->refuses,
    };
    struct memctl_text name = memctl_text_over(entry.name, sizeof(entry.name));

    if (!memctl_variant_has(type, row->only))
        return MEMCTL_OK;
    if (event) {
        memctl_text_add(&name, "%s:", event->name);
        memctl_settings_apply(type, &entry.encoding, event->settings);
    }
    memctl_text_add(&name, "%s", row->name);
    memctl_settings_apply(type, &entry.encoding, row->settings);
    return memctl_catalog_add(catalog, &entry, row->is_default);
}

static int add_table_events(struct memctl_catalog *catalog, uint8_t kind)
{
    const struct memctl_box_type *type = catalog->machine->kinds[kind].type;
    int status = MEMCTL_OK;

    for (const struct memctl_event *event = type->events; event && event->name; event++) {
        if (status != MEMCTL_OK || !memctl_variant_has(type, event->only))
            continue;
        status = add_row(catalog, kind, NULL, event);
        for (const struct memctl_event *row = event->subevents; row && row->name; row++)
            if (status == MEMCTL_OK)
                status = add_row(catalog, kind, event, row);
    }
    return status;
}

/* ---- The kernel's aliases, where they are not just other names ---- */

static int add_alias(struct memctl_catalog *catalog, uint8_t kind,
                     const struct memctl_pmu_alias *alias)
{
    struct memctl_entry entry = {
        .description = "The kernel's alias of this name; memctl has no description of it",
        .is_countable = true,
        .kind = kind,
    };
    struct memctl_text name = memctl_text_over(entry.name, sizeof(entry.name));
    struct memctl_encoding known;

    spell(&name, alias->name);
    if (memctl_encoding_check(&catalog->machine->kinds[kind], alias->words) != MEMCTL_OK ||
        memctl_decode(catalog, kind, alias->words, &known))
        return MEMCTL_OK;
    entry.encoding = memctl_raw_encoding(catalog->machine->kinds[kind].type, alias->words);
    return memctl_catalog_add(catalog, &entry, false);
}

static int add_native_events(struct memctl_catalog *catalog, uint8_t kind)
{
    int status = add_table_events(catalog, kind);

    if (status == MEMCTL_OK)
        status = memctl_catalog_add_maker_events(catalog, kind);
    for (size_t i = 0; i < catalog->machine->kinds[kind].n_aliases && status == MEMCTL_OK; i++)
        status = add_alias(catalog, kind, &catalog->machine->kinds[kind].aliases[i]);
    return status;
}

static int build(struct memctl_catalog *catalog)
{
    int status = MEMCTL_OK;

    for (size_t i = 0; i < catalog->machine->n_kinds && status == MEMCTL_OK; i++)
        status = memctl_terms_from_table(&catalog->machine->kinds[i]);
    for (size_t i = 0; memctl_portables[i].description && status == MEMCTL_OK; i++)
        status = add_portable(catalog, &memctl_portables[i]);
    for (size_t kind = 0; kind < catalog->machine->n_kinds && status == MEMCTL_OK; kind++)
        status = add_native_events(catalog, (uint8_t)kind);
    return status;
}

/* ---- Creating and destroying ---- */

int memctl_catalog_create(struct memctl_machine *machine, struct memctl_catalog **result)
{
    struct memctl_catalog *catalog = calloc(1, sizeof(*catalog));

    *result = NULL;
    if (!catalog)
        return MEMCTL_FAIL_NO_MEMORY();
    catalog->machine = machine;

    const int status = build(catalog);

    if (status == MEMCTL_OK)
        *result = catalog;
    else
        memctl_catalog_destroy(catalog);
    return status;
}

void memctl_catalog_destroy(struct memctl_catalog *catalog)
{
    if (!catalog)
        return;
    for (size_t i = 0; i < catalog->n_texts; i++)
        free(catalog->texts[i]);
    free((void *)catalog->texts);
    free(catalog->entries);
    free(catalog);
}
