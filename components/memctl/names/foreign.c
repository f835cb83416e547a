/* SPDX-License-Identifier: BSD-3-Clause */
/* Tells other components' names from ours by the tables alone, without looking at the machine. */
#include <string.h>

#include "../native_tables/maker_list.h"
#include "../native_tables/spellings.h"
#include "parse_state.h"

/* Returns whether `text` is the name, perhaps with qualifiers or with a sub-event. */
static bool starts_with(const char *text, const char *name, bool has_subevents)
{
    const char *rest = name ? memctl_after_name(text, name) : NULL;

    return rest && (*rest == '\0' || *rest == ':' || (has_subevents && memctl_is_separator(*rest)));
}

static bool names_event(const char *text, const char *prefix, const struct memctl_event *event)
{
    const char *short_name = prefix ? memctl_after(event->name, prefix) : NULL;

    for (const struct memctl_event *row = event->subevents; row && row->name; row++)
        if (starts_with(text, row->other_name, false))
            return true;
    return starts_with(text, event->name, event->subevents != NULL) ||
           starts_with(text, short_name, event->subevents != NULL) ||
           starts_with(text, event->other_name, false);
}

static bool names_alias_of(const char *text, const struct memctl_box_type *type)
{
    for (const struct memctl_alias *alias = type->aliases; alias && alias->name; alias++)
        if (starts_with(text, alias->name, false))
            return true;
    for (size_t i = 0; type->channel_aliases && i < MEMCTL_CHANNEL_ALIASES; i++)
        if (starts_with(text, type->channel_aliases[i].pattern, false))
            return true;
    return false;
}

static bool names_event_of(const char *text, const struct memctl_box_type *type)
{
    const struct memctl_listed_event *listed = type->maker_list ? type->maker_list->events : NULL;

    for (const struct memctl_event *event = type->events; event && event->name; event++)
        if (names_event(text, type->prefix, event))
            return true;
    for (; listed && listed->name[0]; listed++)
        if (memctl_variant_has(type, listed->only) &&
            starts_with(text, listed->name, listed->masks != NULL))
            return true;
    for (const struct memctl_routes *routes = type->routes; routes && routes->name; routes++)
        for (size_t i = 0; i < MEMCTL_MAX_ROUTES; i++)
            if (starts_with(text, routes->routes[i].spelling, true))
                return true;
    return names_alias_of(text, type) || (type->prefix && memctl_after(text, type->prefix));
}

/* Returns whether `text` starts like the name of a PMU, up to that name's first number. */
static bool names_pmu(const char *text, const char *pmu)
{
    const char *short_text = memctl_after(text, "uncore_");
    const char *short_pmu = pmu ? memctl_after(pmu, "uncore_") : NULL;
    MEMCTL_TEXT(stem, MEMCTL_NAME_SIZE);

    if (!pmu)
        return false;
    pmu = short_pmu ? short_pmu : pmu;
    memctl_text_add(&stem, "%.*s", (int)strspn(pmu, "abcdefghijklmnopqrstuvwxyz_"), pmu);
    return memctl_after(short_text ? short_text : text, stem.data) != NULL;
}

static bool is_known_to(const char *text, const struct memctl_controller *controller)
{
    const bool has_pmu = text[strcspn(text, ":/")] == '/';

    for (size_t i = 0; i < MEMCTL_MAX_BOX_TYPES && controller->box_types[i]; i++) {
        const struct memctl_box_type *type = controller->box_types[i];

        if (has_pmu ? names_pmu(text, type->pmu ? type->pmu : type->name) ||
                          names_pmu(text, type->other_pmu)
                    : names_event_of(text, type))
            return true;
    }
    /* Only its definitions name the events of a controller that takes them from the kernel. */
    for (const struct memctl_definition *each = controller->definitions; each->name; each++)
        for (size_t i = 0; i < MEMCTL_MAX_SUMMANDS; i++)
            if (starts_with(text, each->sum[i].event, false))
                return true;
    return false;
}

/* A misspelled portable event is ours too, so that its user gets the hint. */
static bool is_near_portable(const char *text)
{
    MEMCTL_TEXT(event, MEMCTL_MAX_NAME + 1);

    memctl_text_add(&event, "%.*s", (int)strcspn(text, ":="), text);
    for (const struct memctl_portable *each = memctl_portables; each->description; each++)
        if (memctl_distance(event.data, each->usual.name) <= strlen(each->usual.name) / 4)
            return true;
    return false;
}

bool memctl_name_is_foreign(const char *text)
{
    /* PAPI sends a name with libpfm4's PMU:: to us only if it came with our prefix. */
    if (strstr(text, "::") || starts_with(text, "RAW", false) || is_near_portable(text))
        return false;
    for (const struct memctl_spelling *each = memctl_spellings; each->name; each++)
        if (starts_with(text, each->name, false))
            return false;
    for (size_t i = 0; memctl_controllers[i]; i++)
        if (is_known_to(text, memctl_controllers[i]))
            return false;
    return true;
}

int memctl_refuse_foreign(const char *text)
{
    const int status = memctl_check_length(text);

    if (status != MEMCTL_OK)
        return status;
    if (memctl_is_cpu_event(text))
        return memctl_refuse_cpu_event(text);
    return MEMCTL_FAIL(MEMCTL_NO_EVENT,
                       "memctl has no event '%.100s'; 'papi_memctl list' shows them all", text);
}
