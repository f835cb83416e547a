/* SPDX-License-Identifier: BSD-3-Clause */
/* Refuses a name that is no event, with a hint for whoever misspelled it. */
#include <string.h>

#include "../native_tables/spellings.h"
#include "parse_state.h"

/* ---- Reads and writes ---- */

enum {
    READS = 1,
    WRITES = 2
};

/* What a name is about.  WPQ_READ_HIT has WRITES first, and both in all. */
struct direction {
    unsigned int first;
    unsigned int all;
};

/* Returns the direction that the text at `at` names, or 0. */
static unsigned int direction_at(const char *name, const char *at)
{
    static const char *const of_reads[] = {"RD", "READ", "RPQ", "RMM", "LOAD"};
    const bool starts_word = at == name || memctl_is_separator(at[-1]);

    for (size_t i = 0; i < MEMCTL_COUNT(of_reads); i++)
        if (memctl_after(at, of_reads[i]))
            return READS;
    return memctl_after(at, starts_word ? "W" : "WR") || memctl_after(at, "STORE") ? WRITES : 0;
}

static struct direction direction_of(const char *name)
{
    struct direction direction = {0};

    for (const char *at = name; *at; at++) {
        direction.all |= direction_at(name, at);
        direction.first = direction.first ? direction.first : direction.all;
    }
    return direction;
}

/* Returns whether a hint is about what the text is about. */
static bool keeps_direction(struct direction text, struct direction hint)
{
    return text.all == 0 || (hint.first == text.first && (hint.all & ~text.all) == 0);
}

/* ---- The nearest name ---- */

/* Returns whether a hint has the text's digits, if that has any.  RANK0 is no help for RANK3. */
static bool keeps_digits(const char *text, const char *hint)
{
    static const char digits[] = "0123456789";

    if (!strpbrk(text, digits))
        return true;
    while ((text = strpbrk(text, digits)) && (hint = strpbrk(hint, digits)) && *text == *hint)
        text++, hint++;
    return !text && !strpbrk(hint, digits);
}

/* Returns how many slips of the finger a word may have.  Past that it is another word. */
static size_t most_slips(const char *word)
{
    const size_t slips = (strlen(word) + 3) / 4;

    return slips < 3 ? slips : 3;
}

static size_t distance_to(const struct memctl_catalog *catalog, const struct memctl_entry *entry,
                          const char *text)
{
    const bool has_prefix = memctl_upper(text[0]) == entry->name[0];

    return memctl_distance(text, has_prefix ? entry->name : memctl_short_name(catalog, entry));
}

/*
 * Returns the entry that is nearest to the text, within `reach` edits, or NULL.  A hint that
 * swapped reads and writes would give a plausible wrong count, so there is none if either could be
 * meant.
 */
static const struct memctl_entry *nearest(const struct memctl_catalog *catalog,
                                          const struct memctl_entry *entries, size_t n,
                                          const char *text, size_t reach)
{
    const struct direction wanted = direction_of(text);
    size_t least_for[(READS | WRITES) + 1] = {SIZE_MAX, SIZE_MAX, SIZE_MAX, SIZE_MAX};
    const struct memctl_entry *best = NULL;
    size_t least = reach + 1;

    for (const struct memctl_entry *entry = entries; entry < entries + n; entry++) {
        const struct direction direction = direction_of(entry->name);
        const bool may_be_meant =
            keeps_direction(wanted, direction) && keeps_digits(text, entry->name);
        const size_t distance = may_be_meant ? distance_to(catalog, entry, text) : SIZE_MAX;

        if (distance < least_for[direction.first])
            least_for[direction.first] = distance;
        if (distance < least) {
            least = distance;
            best = entry;
        }
    }

    const unsigned int direction = best ? direction_of(best->name).first : 0;

    /* Two swapped letters are two edits, so the other direction must be further off than that. */
    return direction && least_for[direction ^ (READS | WRITES)] <= least + 1 ? NULL : best;
}

/* ---- Refusals ---- */

static void list_subevents(const struct memctl_entry *event, struct memctl_text *list)
{
    for (size_t i = 1; i <= event->n_subevents; i++)
        memctl_text_list(list, "%s", event[i].name + strlen(event->name) + 1);
}

int memctl_request_check_countable(const struct memctl_request *request)
{
    MEMCTL_TEXT(subevents, 800);

    if (!request->entry || request->entry->is_countable)
        return MEMCTL_OK;
    list_subevents(request->entry, &subevents);
    return MEMCTL_FAIL(MEMCTL_BAD_QUALIFIER, "%s needs a sub-event; choose from %s",
                       request->entry->name, subevents.data);
}

static int refuse_subevent(const struct memctl_catalog *catalog, const struct memctl_entry *event,
                           const char *subevent)
{
    MEMCTL_TEXT(name, MEMCTL_MAX_INPUT);
    MEMCTL_TEXT(hint, MEMCTL_MAX_NAME + 32);
    MEMCTL_TEXT(subevents, 640);

    memctl_text_add(&name, "%s:%s", event->name, subevent);

    const struct memctl_entry *near =
        nearest(catalog, event + 1, event->n_subevents, name.data, most_slips(subevent));

    if (near)
        memctl_text_add(&hint, " (the nearest is %s)", near->name);
    list_subevents(event, &subevents);
    return MEMCTL_FAIL(MEMCTL_BAD_QUALIFIER, "%s has no sub-event '%.64s'%s; choose one of %s",
                       event->name, subevent, hint.data, subevents.data);
}

static bool is_portable(const char *name)
{
    for (const struct memctl_portable *each = memctl_portables; each->description; each++)
        if (memctl_same(each->usual.name, name))
            return true;
    return false;
}

/* The name is spelled rightly, so the nearest other one would be no help. */
static int refuse_portable(const struct memctl_catalog *catalog, const char *name)
{
    MEMCTL_TEXT(others, 256);

    for (size_t i = 0; i < catalog->n_entries && catalog->entries[i].portable; i++)
        memctl_text_list(&others, "%s", catalog->entries[i].name);
    return MEMCTL_FAIL(MEMCTL_NO_EVENT,
                       "%s has no event '%s', since none of its counters is known to give that; "
                       "its portable events are %s",
                       catalog->machine->controller->title, name, others.data);
}

/* Returns the formula if perf lists a metric of several events under this name, or else NULL. */
static const char *formula_of(const char *name)
{
    for (const struct memctl_spelling *each = memctl_spellings; each->name; each++) {
        const char *rest = each->formula ? memctl_after_name(name, each->name) : NULL;

        if (rest && *rest == '\0')
            return each->formula;
    }
    return NULL;
}

int memctl_refuse_cpu_event(const char *name)
{
    return MEMCTL_FAIL(MEMCTL_NO_EVENT,
                       "'%.100s' is an event of the CPU, and memctl has only those of memory "
                       "controllers; count it with perf, or in a PAPI event set of its own",
                       name);
}

static int refuse_event(const struct memctl_catalog *catalog, const char *name)
{
    const struct memctl_entry *near =
        nearest(catalog, catalog->entries, catalog->n_entries, name, most_slips(name));
    const char *formula = formula_of(name);
    MEMCTL_TEXT(hint, MEMCTL_MAX_NAME + 32);

    if (is_portable(name))
        return refuse_portable(catalog, name);
    if (formula)
        return MEMCTL_FAIL(MEMCTL_NO_EVENT,
                           "'%s' is a metric of perf, %s, and no event; count each of its terms",
                           name, formula);
    if (near)
        memctl_text_add(&hint, "the nearest is %s, and ", near->name);
    return MEMCTL_FAIL(MEMCTL_NO_EVENT,
                       "%s has no event '%.100s'; %s'papi_memctl list' shows them all",
                       catalog->machine->controller->title, name, hint.data);
}

int memctl_refuse_name(const struct memctl_catalog *catalog, const char *name)
{
    MEMCTL_TEXT(start, MEMCTL_MAX_NAME + 1);
    struct memctl_parse_state known = {.catalog = catalog};

    /* The longest start of the name that is an event shows what went wrong after it. */
    memctl_text_add(&start, "%s", name);
    for (size_t end = start.length; end-- > 1;) {
        if (name[end] != ':' && name[end] != '.')
            continue;
        start.data[end] = '\0';
        if (!memctl_parse_look_up(&known, start.data))
            continue;
        if (known.entry && known.entry->n_subevents > 0)
            return refuse_subevent(catalog, known.entry, name + end + 1);
        return memctl_refuse_qualifier(&known, name + end + 1);
    }
    return refuse_event(catalog, name);
}
