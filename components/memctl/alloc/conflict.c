/* SPDX-License-Identifier: BSD-3-Clause */
#include "conflict.h"

#include <string.h>

/* Past this many subsets, one from which no event can be left out has to do. */
enum {
    SUBSET_BUDGET = 60000,
    LARGEST_SUBSET = MEMCTL_MAX_NEEDS + 1
};

struct subset {
    size_t n;
    size_t at[LARGEST_SUBSET];
};

struct search {
    const struct memctl_box_type *type;
    const struct memctl_event_needs *events;
    size_t n_events;
    size_t budget;
    struct subset subset;
};

static struct memctl_needs needs_of(const struct search *search, const struct subset *subset)
{
    struct memctl_needs needs = {.n = 0};

    for (size_t i = 0; i < subset->n; i++)
        memctl_needs_merge(&needs, &search->events[subset->at[i]].needs);
    return needs;
}

static bool fits(const struct search *search, const struct subset *subset)
{
    const struct memctl_needs needs = needs_of(search, subset);

    return memctl_fit(search->type, &needs, NULL, NULL);
}

static size_t drop_repeats(struct memctl_event_needs *events, size_t n)
{
    size_t kept = 0;

    for (size_t i = 0; i < n; i++) {
        size_t same = 0;

        while (same < kept && memctl_needs_compare(&events[same].needs, &events[i].needs) != 0)
            same++;
        if (same == kept)
            events[kept++] = events[i];
    }
    return kept;
}

/* Takes events that bring a new need until they no longer fit, then leaves out all it can. */
static struct subset irreducible_subset(const struct search *search)
{
    struct subset subset = {.n = 0};
    struct memctl_needs needs = {.n = 0};

    for (size_t i = 0; i < search->n_events && memctl_fit(search->type, &needs, NULL, NULL); i++) {
        const size_t before = needs.n;

        memctl_needs_merge(&needs, &search->events[i].needs);
        if (needs.n > before || needs.overflows)
            subset.at[subset.n++] = i;
    }
    for (size_t i = subset.n; i-- > 0;) {
        struct subset fewer = subset;

        memmove(&fewer.at[i], &fewer.at[i + 1], (--fewer.n - i) * sizeof(fewer.at[0]));
        if (!fits(search, &fewer))
            subset = fewer;
    }
    return subset;
}

static bool find_of_size(struct search *search, size_t first, size_t size)
{
    if (search->subset.n == size) {
        search->budget--;
        return !fits(search, &search->subset);
    }
    for (size_t i = first; i + size - search->subset.n <= search->n_events && search->budget; i++) {
        search->subset.at[search->subset.n++] = i;
        if (find_of_size(search, i + 1, size))
            return true;
        search->subset.n--;
    }
    return false;
}

void memctl_conflict_find(const struct memctl_box_type *type, struct memctl_event_needs *events,
                          size_t n, struct memctl_conflict *conflict)
{
    struct search search = {type, events, drop_repeats(events, n), SUBSET_BUDGET, {.n = 0}};
    struct subset best = irreducible_subset(&search);

    /* If no event at all can be left out, there is no other subset to find. */
    for (size_t size = 1; size < best.n && best.n < search.n_events; size++)
        if (find_of_size(&search, 0, size))
            best = search.subset;

    const struct memctl_needs needs = needs_of(&search, &best);
    struct memctl_text resource = memctl_text_over(conflict->resource, sizeof(conflict->resource));

    conflict->is_register = memctl_name_collision(type, &needs, NULL, &resource);
    conflict->n_events = best.n;
    for (size_t i = 0; i < best.n; i++)
        conflict->events[i] = events[best.at[i]].request;
}

static void suggest_substitute(const struct memctl_conflict *conflict, struct memctl_text *text)
{
    for (size_t i = 0; i < conflict->n_events && conflict->is_register; i++) {
        const struct memctl_entry *entry = conflict->events[i]->entry;

        if (entry && entry->substitute) {
            memctl_text_add(text, "use %s instead of %s, ", entry->substitute, entry->name);
            return;
        }
    }
}

static bool has_raw_event(const struct memctl_conflict *conflict)
{
    for (size_t i = 0; i < conflict->n_events; i++)
        if (!conflict->events[i]->entry)
            return true;
    return false;
}

int memctl_conflict_refuse(const struct memctl_machine *machine,
                           const struct memctl_conflict *conflict, bool is_multiplexed)
{
    MEMCTL_TEXT(names, 560);
    MEMCTL_TEXT(rest, 400);

    for (size_t i = 0; i + 1 < conflict->n_events; i++)
        memctl_text_list(&names, "%s", conflict->events[i]->name);
    memctl_text_add(&rest, " collide on %s of ", conflict->resource);
    memctl_box_describe(machine, conflict->box, &rest);
    if (conflict->is_register && has_raw_event(conflict))
        memctl_text_add(&rest, ", since a raw encoding claims its registers whole");
    memctl_text_add(&rest, "; ");
    suggest_substitute(conflict, &rest);
    if (machine->kinds[conflict->box->kind].type->refuses_groups)
        memctl_text_add(
            &rest, "remove one of them, since this driver's counters cannot take turns together");
    else if (is_multiplexed)
        memctl_text_add(&rest, "put one of them in another :group, or in none");
    else if (memctl_has_perf_driver(machine))
        memctl_text_add(&rest, "remove one of them, or multiplex the set (PAPI_set_multiplex)");
    else
        memctl_text_add(&rest, "remove one of them, and count it in another run");
    return MEMCTL_FAIL(MEMCTL_CONFLICT, "%s%s%s%s", names.data, names.length ? " and " : "",
                       conflict->events[conflict->n_events - 1]->name, rest.data);
}
