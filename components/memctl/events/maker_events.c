/* SPDX-License-Identifier: BSD-3-Clause */
/* Turns a maker's list of events into entries of the catalog. */
#include <string.h>

#include "../native_tables/maker_list.h"
#include "catalog.h"

/* Returns the meaning with this name, or the list's empty last element. */
static const struct memctl_meaning *meaning_of(const struct memctl_meaning *meanings,
                                               const char *name)
{
    while (meanings->name && strcmp(meanings->name, name) != 0)
        meanings++;
    return meanings;
}

/* Returns what a mask means, or else its value, or NULL without memory. */
static const char *describe_mask(struct memctl_catalog *catalog,
                                 const struct memctl_meaning *meanings,
                                 const struct memctl_listed_event *event,
                                 const struct memctl_listed_mask *mask)
{
    MEMCTL_TEXT(name, MEMCTL_MAX_NAME + 1);
    MEMCTL_TEXT(value, 32);

    memctl_text_add(&name, "%s:%s", event->name, mask->name);

    const char *description = meaning_of(meanings, name.data)->description;

    if (!description)
        description = meaning_of(meanings, mask->name)->description;
    if (description)
        return description;
    memctl_text_add(&value, "Unit mask 0x%x", mask->value);
    return memctl_catalog_keep_text(catalog, value.data, value.length);
}

static int add_mask(struct memctl_catalog *catalog, const struct memctl_entry *parent,
                    const struct memctl_listed_event *event, const struct memctl_listed_mask *mask)
{
    const struct memctl_box_type *type = catalog->machine->kinds[parent->kind].type;
    struct memctl_entry entry = {
        .description = describe_mask(catalog, type->maker_list->mask_meanings, event, mask),
        .is_subevent = true,
        .is_countable = true,
        .kind = parent->kind,
        .encoding = parent->encoding,
    };
    struct memctl_text name = memctl_text_over(entry.name, sizeof(entry.name));

    if (!entry.description)
        return MEMCTL_FAIL_NO_MEMORY();
    memctl_text_add(&name, "%s:%s", parent->name, mask->name);
    memctl_field_set(type, &entry.encoding, type->mask_field, mask->value);
    return memctl_catalog_add(catalog, &entry, mask->is_default);
}

static int add_event(struct memctl_catalog *catalog, uint8_t kind,
                     const struct memctl_listed_event *event)
{
    const struct memctl_box_type *type = catalog->machine->kinds[kind].type;
    const struct memctl_meaning *meaning =
        meaning_of(type->maker_list->event_meanings, event->name);
    struct memctl_entry entry = {
        .description = meaning->description,
        .unit = meaning->unit,
        .caveat = meaning->caveat,
        .is_countable = event->masks == NULL,
        .kind = kind,
    };
    struct memctl_text name = memctl_text_over(entry.name, sizeof(entry.name));

    memctl_text_add(&name, "%s%s", type->prefix, event->name);
    memctl_field_set(type, &entry.encoding, type->maker_list->code_field, event->code);
    memctl_field_set(type, &entry.encoding, type->mask_field, event->mask);

    int status = memctl_catalog_add(catalog, &entry, false);

    for (size_t i = 0; event->masks && event->masks[i].name[0] && status == MEMCTL_OK; i++)
        status = add_mask(catalog, &entry, event, &event->masks[i]);
    return status;
}

/* A planning target has no CPU, and stands for every stepping. */
static bool is_on_stepping(const struct memctl_machine *machine,
                           const struct memctl_listed_event *event)
{
    return !machine->host.vendor[0] || machine->host.stepping >= event->first_stepping;
}

int memctl_catalog_add_maker_events(struct memctl_catalog *catalog, uint8_t kind)
{
    const struct memctl_box_type *type = catalog->machine->kinds[kind].type;
    const struct memctl_listed_event *event = type->maker_list ? type->maker_list->events : NULL;
    int status = MEMCTL_OK;

    for (; event && event->name[0] && status == MEMCTL_OK; event++)
        if (memctl_variant_has(type, event->only) && is_on_stepping(catalog->machine, event))
            status = add_event(catalog, kind, event);
    return status;
}
