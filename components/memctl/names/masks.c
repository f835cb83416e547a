/* SPDX-License-Identifier: BSD-3-Clause */
/* Parses the unit masks that are no listed sub-event: EVENT:0xN, and EVENT:MASK:MASK. */
#include <string.h>

#include "../base/bits.h"
#include "parse_state.h"

static uint64_t mask_of(const struct memctl_box_type *type, const struct memctl_entry *entry)
{
    return memctl_field_get(type, entry->encoding.words, type->mask_field);
}

/* Returns whether the event's masks are flags.  If one of them is 0, they are numbers instead. */
static bool has_flags(const struct memctl_box_type *type, const struct memctl_entry *event)
{
    for (size_t i = 1; i <= event->n_subevents; i++)
        if (mask_of(type, &event[i]) == 0)
            return false;
    return type->masks_combine;
}

/* Adds the masks of the sub-events that `names` has between its colons. */
static int add_named(const struct memctl_parse_state *first, char *names, uint64_t *mask)
{
    const struct memctl_box_type *type = first->catalog->machine->kinds[first->kind].type;
    const struct memctl_entry *event = memctl_entry_event(first->entry);
    const struct memctl_entry *only = first->entry->is_subevent ? first->entry : NULL;
    bool are_several = false;

    while (names) {
        struct memctl_parse_state next = {.catalog = first->catalog};
        MEMCTL_TEXT(name, MEMCTL_MAX_INPUT + 1);

        memctl_text_add(&name, "%s:%s", event->name, strsep(&names, ":"));
        if (!memctl_parse_look_up(&next, name.data) || !next.entry ||
            memctl_entry_event(next.entry) != event)
            return MEMCTL_NO_EVENT;
        are_several |= only && only != next.entry;
        only = next.entry;
        *mask |= mask_of(type, next.entry);
    }
    if (!are_several || has_flags(type, event))
        return MEMCTL_OK;
    return MEMCTL_FAIL(MEMCTL_BAD_QUALIFIER,
                       "one counter is not known to count several sub-events of %s; add each as an "
                       "event of its own",
                       event->name);
}

int memctl_parse_masks(struct memctl_parse_state *state, const char *name)
{
    struct memctl_parse_state first = {.catalog = state->catalog, .pmu = state->pmu};
    MEMCTL_TEXT(copy, MEMCTL_MAX_INPUT + 1);
    char *masks = copy.data;
    uint64_t mask = 0;

    memctl_text_add(&copy, "%s", name);
    first.scope.at = state->scope.at;
    if (!memctl_parse_look_up(&first, strsep(&masks, ":")) || !masks || !first.entry ||
        first.entry->portable || first.scope.at.channel != state->scope.at.channel)
        return MEMCTL_NO_EVENT;

    const struct memctl_box_type *type = state->catalog->machine->kinds[first.kind].type;
    const bool is_number = !first.entry->is_subevent && memctl_number(masks, &mask);

    if (!type->mask_field || mask > memctl_field_max(type->fields[type->mask_field].mask))
        return MEMCTL_NO_EVENT;

    const int status = is_number ? MEMCTL_OK : add_named(&first, masks, &mask);

    if (status != MEMCTL_OK)
        return status;
    /* The masks replace an event's default sub-event, but add to a mask that it has built in. */
    if (first.entry->n_subevents == 0)
        mask |= mask_of(type, first.entry);
    memctl_field_set(type, &first.encoding, type->mask_field, mask);
    return memctl_parse_words(state, first.kind, first.encoding.words);
}
