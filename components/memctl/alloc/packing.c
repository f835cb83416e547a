/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * First fit, with the hardest items first, usually meets the lower bound.  If it does not, items
 * are moved about to save passes, and branch and bound then finds or rules out anything better.
 */
#include "packing.h"

#include <stdlib.h>

#include "local_search.h"

/* A large search seldom ends, so it gets only a third of the steps; other boxes need some too. */
enum {
    SEARCH_DIVISOR = 3
};

struct search {
    const struct memctl_box_type *type;
    struct memctl_items items;
    size_t *pass_of; /* in the order of `items` */
    struct memctl_needs *passes;
    size_t fewest_possible;
    size_t budget;
    bool was_cut_short;
    struct memctl_packing *best;
};

static void keep(const struct search *search, size_t n_passes)
{
    search->best->n_passes = n_passes;
    for (size_t i = 0; i < search->items.n; i++)
        search->best->pass_of[search->items.at[i].index] = search->pass_of[i];
}

/* Puts each item in the first pass that has room, keeps that packing, and empties the passes. */
static void fit_first(const struct search *search)
{
    size_t n_passes = 0;

    for (size_t i = 0; i < search->items.n; i++) {
        size_t pass = 0;

        while (!memctl_try_add(search->type, &search->passes[pass], search->items.at[i].needs))
            pass++;
        search->pass_of[i] = pass;
        n_passes += pass == n_passes ? 1 : 0;
    }
    keep(search, n_passes);
    while (n_passes > 0)
        search->passes[--n_passes].n = 0;
}

static bool take_step(struct search *search)
{
    if (search->best->n_passes <= search->fewest_possible)
        return false;
    search->was_cut_short = search->budget == 0;
    search->budget -= search->was_cut_short ? 0 : 1;
    return !search->was_cut_short;
}

static void descend(struct search *search, size_t depth, size_t n_passes)
{
    if (depth == search->items.n) {
        keep(search, n_passes);
        return;
    }
    /* Pass `n_passes` is a new one, which is still empty. */
    for (size_t index = 0; index <= n_passes; index++) {
        struct memctl_needs *pass = &search->passes[index];
        const struct memctl_needs before = *pass;
        const size_t n_after = index < n_passes ? n_passes : n_passes + 1;

        if (n_after >= search->best->n_passes || !take_step(search))
            return;
        if (!memctl_try_add(search->type, pass, search->items.at[depth].needs))
            continue;

        const bool is_free = pass->n == before.n;

        search->pass_of[depth] = index;
        descend(search, depth + 1, n_after);
        *pass = before;
        if (is_free) /* no other pass can be better for it */
            return;
    }
}

static int improve(struct search *search, size_t *budget)
{
    const int status = memctl_local_search(search->type, &search->items, search->fewest_possible,
                                           budget, search->best);

    if (status != MEMCTL_OK)
        return status;
    search->budget = *budget / SEARCH_DIVISOR;
    *budget -= search->budget;
    descend(search, 0, 0);
    *budget += search->budget;
    search->best->is_optimal = !search->was_cut_short;
    return MEMCTL_OK;
}

int memctl_pack(const struct memctl_box_type *type, const struct memctl_needs *needs, size_t n,
                size_t *budget, struct memctl_packing *packing)
{
    struct search search = {
        .type = type,
        .pass_of = calloc(n, sizeof(size_t)),
        .passes = calloc(n + 1, sizeof(struct memctl_needs)),
        .best = packing,
    };
    int status = search.pass_of && search.passes ? memctl_items_make(type, needs, n, &search.items)
                                                 : MEMCTL_FAIL_NO_MEMORY();

    if (status == MEMCTL_OK)
        status = memctl_items_bound(&search.items, &search.fewest_possible);
    if (status == MEMCTL_OK) {
        fit_first(&search);
        status = improve(&search, budget);
    }
    memctl_items_free(&search.items);
    free(search.pass_of);
    free(search.passes);
    return status;
}
