/* SPDX-License-Identifier: BSD-3-Clause */
#include "admission.h"

#include <string.h>

/* ---- Sharing ---- */

static bool is_partly_served(const struct memctl_use *use)
{
    for (size_t i = 0; i < use->pass->n_counters; i++)
        if (use->needs[i] && !(use->missing >> i & 1))
            return true;
    return false;
}

/* A use has one running time, so its counters are all pinned or all of one group. */
static bool needs_pinning(const struct memctl_use *use)
{
    return use->is_pinned || is_partly_served(use);
}

unsigned int memctl_counted_by(const struct memctl_group *group, const struct memctl_use *use)
{
    unsigned int counted = 0;

    for (size_t i = 0; i < use->pass->n_counters; i++)
        if (use->missing >> i & 1 && memctl_pass_find(&group->pass, use->needs[i]) >= 0)
            counted |= 1U << i;
    return counted;
}

struct memctl_group *memctl_choose_group(struct memctl_group *groups,
                                         const struct memctl_uses *uses,
                                         const struct memctl_use *use)
{
    struct memctl_group *pinned = NULL;
    unsigned int counted_by_pinned = 0;

    for (struct memctl_group *group = groups; group; group = group->next) {
        if (!memctl_group_is_live(group) || group->is_unreachable ||
            !memctl_group_suits(group, uses))
            continue;

        const unsigned int counted = memctl_counted_by(group, use);

        if (counted == use->missing && (group->is_pinned || !needs_pinning(use)))
            return group;
        if (counted && group->is_pinned) {
            pinned = group;
            counted_by_pinned |= counted;
        }
    }
    return needs_pinning(use) || counted_by_pinned == use->missing ? pinned : NULL;
}

/* ---- Fitting ---- */

/* The broker does not say which counters its groups have, but then the kernel decides. */
static bool is_in_the_way(const struct memctl_group *group)
{
    return memctl_group_is_live(group) && !(group->backend && group->backend->ops->is_remote);
}

/* Returns whether the kernel can ever run a multiplexed pass beside what is pinned. */
static bool gets_a_turn(const struct memctl_box_type *type, const struct memctl_pass *pass,
                        const struct memctl_occupancy *pinned)
{
    unsigned int usable = 0;

    for (size_t i = 0; i < pass->n_counters; i++) {
        struct memctl_encoding encoding = {{0}, {0}};

        memcpy(encoding.words, pass->counters[i].words, sizeof(encoding.words));

        const unsigned int own =
            memctl_choice_make(type, &encoding).counters & ~(0U + pinned->counters);

        if (!own)
            return false;
        usable |= own;
    }
    for (size_t i = 0; i < MEMCTL_MAX_REGISTERS; i++)
        if ((pass->value[i] ^ pinned->value[i]) & pass->written[i] & pinned->written[i])
            return false;
    return (size_t)__builtin_popcount(usable) >= pass->n_counters;
}

/* The kernel would let pinned groups starve a multiplexed one without a word. */
static const struct memctl_group *find_starved(const struct memctl_box_type *type,
                                               const struct memctl_group *groups,
                                               const struct memctl_pass *pass,
                                               struct memctl_occupancy pinned)
{
    memctl_occupy(&pinned, pass);
    for (const struct memctl_group *group = groups; group; group = group->next)
        if (is_in_the_way(group) && !group->is_pinned && !gets_a_turn(type, &group->pass, &pinned))
            return group;
    return NULL;
}

/* ---- Refusing ---- */

/* Of the pinned groups, it prefers one that counts something else. */
static const struct memctl_group *find_rival(const struct memctl_group *groups,
                                             const struct memctl_use *use)
{
    const struct memctl_group *rival = NULL;

    for (const struct memctl_group *group = groups; group; group = group->next) {
        size_t n_wanted = 0;

        if (!is_in_the_way(group) || !group->is_pinned)
            continue;
        if (group->is_unreachable && memctl_counted_by(group, use))
            return group;
        for (size_t i = 0; i < use->pass->n_counters; i++)
            n_wanted += use->needs[i] && memctl_pass_find(&group->pass, use->needs[i]) >= 0;
        if (!rival || n_wanted < group->pass.n_counters)
            rival = group;
    }
    return rival;
}

static void name_user(const struct memctl_pool *pool, const struct memctl_group *group,
                      struct memctl_text *name)
{
    if (pool->options.name_user)
        pool->options.name_user(pool->options.context, group, name);
    else if (group->backend)
        memctl_text_add(name, "this process");
    else if (group->pid)
        memctl_text_add(name, "this user's process %d", group->pid);
    else
        memctl_text_add(name, "another process of this user");
}

static int refuse(struct memctl_uses *uses, const struct memctl_use *use,
                  const struct memctl_group *rival, const char *what)
{
    MEMCTL_TEXT(where, 96);
    MEMCTL_TEXT(who, 96);

    uses->has_rival = true;
    memctl_box_describe(uses->machine, use->box, &where);
    name_user(uses->pool, rival, &who);
    if (rival->is_unreachable && memctl_counted_by(rival, use))
        return MEMCTL_FAIL(MEMCTL_CONFLICT,
                           "on %s, %s has the counters, and they cannot be borrowed because %s; "
                           "%s",
                           where.data, who.data,
                           memctl_pool_check_borrowing(uses->pool) != MEMCTL_OK
                               ? memctl_reason()
                               : "it is in another container or namespace, or is not dumpable",
                           MEMCTL_SHARING_REMEDY);
    return MEMCTL_FAIL(
        MEMCTL_CONFLICT,
        "on %s, this set %s with one of %s; wait for that to stop, or give both the same "
        "events, which they then share",
        where.data, what, who.data);
}

static int refuse_collision(struct memctl_uses *uses, const struct memctl_use *use,
                            const struct memctl_group *groups, const struct memctl_needs *needs,
                            const struct memctl_occupancy *pinned)
{
    const struct memctl_group *rival = find_rival(groups, use);
    MEMCTL_TEXT(what, 256);

    if (!rival)
        return MEMCTL_FAIL(MEMCTL_CONFLICT, "the events do not fit on one box");
    memctl_text_add(&what, "collides on ");
    memctl_name_collision(uses->machine->kinds[use->box->kind].type, needs, pinned, &what);
    return refuse(uses, use, rival, what.data);
}

/* ---- The whole ---- */

/* Counters that need no shared register can run apart. */
static void keep_first_counter(struct memctl_pass *pass)
{
    for (size_t i = 0; i < MEMCTL_MAX_REGISTERS; i++)
        if (pass->written[i])
            return;
    pass->n_counters = 1;
}

int memctl_admit(struct memctl_uses *uses, const struct memctl_use *use,
                 const struct memctl_group *groups, struct memctl_group *draft)
{
    const struct memctl_box_type *type = uses->machine->kinds[use->box->kind].type;
    struct memctl_occupancy pinned = {.counters = 0};

    draft->box = use->box;
    draft->is_pinned = needs_pinning(use);
    for (size_t i = 0; i < use->pass->n_counters; i++)
        if (use->missing >> i & 1)
            draft->needs.at[draft->needs.n++] = use->needs[i];
    for (const struct memctl_group *group = groups; group; group = group->next)
        if (is_in_the_way(group) && group->is_pinned)
            memctl_occupy(&pinned, &group->pass);
    if (!pinned.counters && !is_partly_served(use))
        draft->pass = *use->pass;
    else if (!memctl_fit(type, &draft->needs, &pinned, &draft->pass))
        return refuse_collision(uses, use, groups, &draft->needs, &pinned);
    if (!draft->is_pinned)
        return MEMCTL_OK;

    const struct memctl_group *starved = find_starved(type, groups, &draft->pass, pinned);

    if (starved)
        return refuse(uses, use, starved, "would starve a multiplexed one, and so collides");
    /* The broker is asked for the whole pass, and splits it in its own pool. */
    if (uses->pool->options.splits_groups ||
        (type->refuses_groups && !draft->backend->ops->is_remote))
        keep_first_counter(&draft->pass);
    return MEMCTL_OK;
}
