/* SPDX-License-Identifier: BSD-3-Clause */
/* Who uses which group, and what becomes of a group when its last user has gone. */
#include "groups.h"

#include <stdlib.h>

#include "../base/bits.h"
#include "../base/clock.h"

/* A group that is parked for longer may have missed a CPU's hotplug, or outlived its lease. */
#define LONGEST_PARK_NS (100 * MEMCTL_MILLISECOND)

/* ---- Groups ---- */

void memctl_group_keep_private(struct memctl_pool *pool, struct memctl_group *group)
{
    group->board = (struct memctl_board){
        .baton = &pool->batons[(unsigned int)group->box->at.socket % MEMCTL_BATONS],
        .notice = &group->own_notice,
    };
}

void memctl_group_link(struct memctl_pool *pool, struct memctl_group *group)
{
    struct memctl_box_groups *groups = memctl_groups_of(pool, group->box);

    group->next = groups->first;
    groups->first = group;
}

void memctl_group_unlink(struct memctl_pool *pool, const struct memctl_group *group)
{
    struct memctl_group **link = &memctl_groups_of(pool, group->box)->first;

    while (*link != group)
        link = &(*link)->next;
    *link = group->next;
}

void memctl_group_close(struct memctl_group *group)
{
    group->backend->ops->close(group);
    free(group);
}

void memctl_group_condemn(struct memctl_group *group)
{
    if (!atomic_exchange(&group->is_broken, true) && !group->is_inherited &&
        group->backend->ops->condemn)
        group->backend->ops->condemn(group);
}

void memctl_groups_trim(struct memctl_pool *pool, const struct memctl_box *box, bool only_old)
{
    struct memctl_group *next = NULL;

    for (struct memctl_group *group = memctl_groups_of(pool, box)->first; group; group = next) {
        next = group->next;
        if (group->parked_at == 0 ||
            (only_old && !group->is_inherited && memctl_now() - group->parked_at < LONGEST_PARK_NS))
            continue;
        memctl_group_unlink(pool, group);
        memctl_group_close(group);
    }
}

static void release(struct memctl_pool *pool, struct memctl_group *group, bool may_restart)
{
    const struct memctl_backend_ops *ops = group->backend->ops;

    if (--group->n_uses > 0)
        return;
    if (!group->is_pinned)
        atomic_fetch_sub(&memctl_groups_of(pool, group->box)->n_rotating, 1);
    if (may_restart && memctl_group_is_live(group) && ops->park && ops->park(group)) {
        group->parked_at = memctl_now();
        return;
    }
    memctl_group_unlink(pool, group);
    memctl_group_close(group);
}

/* ---- Uses ---- */

int memctl_uses_init(struct memctl_uses *uses, struct memctl_pool *pool, size_t n_uses,
                     size_t n_counters)
{
    uses->pool = pool;
    uses->machine = pool->machine;
    uses->at = calloc(n_uses + 1, sizeof(*uses->at));
    uses->members = calloc(n_counters + 1, sizeof(*uses->members));
    uses->sweeps = calloc(n_counters + 1, sizeof(*uses->sweeps));
    return uses->at && uses->members && uses->sweeps ? MEMCTL_OK : MEMCTL_FAIL_NO_MEMORY();
}

static void miss_everything(struct memctl_use *use)
{
    use->has_failed = false;
    use->missing = 0;
    for (size_t i = 0; i < use->pass->n_counters; i++)
        use->missing |= use->needs[i] ? 1U << i : 0;
}

/* Needs that have one counter in this pass count the same, so any one can stand for them. */
void memctl_uses_add(struct memctl_uses *uses, const struct memctl_box *box,
                     const struct memctl_needs *needs, const struct memctl_pass *pass,
                     bool is_pinned)
{
    struct memctl_use *use = &uses->at[uses->n++];

    *use = (struct memctl_use){.box = box, .pass = pass, .is_pinned = is_pinned};
    for (size_t i = needs->n; i-- > 0;)
        use->needs[memctl_pass_find(pass, needs->at[i])] = needs->at[i];
    miss_everything(use);
    uses->digest = memctl_mix(uses->digest, (uintptr_t)box + is_pinned);
    for (size_t i = 0; i < pass->n_counters; i++)
        for (size_t j = 0; j < MEMCTL_COUNT(pass->counters[i].words); j++)
            uses->digest = memctl_mix(uses->digest, pass->counters[i].words[j]);
}

int memctl_uses_copy(struct memctl_uses *uses, const struct memctl_uses *others)
{
    const int status =
        memctl_uses_init(uses, others->pool, others->n, others->n * MEMCTL_MAX_COUNTERS);

    uses->digest = others->digest;
    for (; uses->n < others->n && status == MEMCTL_OK; uses->n++) {
        uses->at[uses->n] = others->at[uses->n];
        miss_everything(&uses->at[uses->n]);
    }
    return status;
}

void memctl_uses_free(struct memctl_uses *uses)
{
    free(uses->at);
    free(uses->members);
    free(uses->sweeps);
}

void memctl_use_join(struct memctl_uses *uses, struct memctl_use *use, struct memctl_group *group)
{
    struct memctl_member *member = &uses->members[uses->n_members++];

    member->group = group;
    member->use = use;
    for (size_t i = 0; i < use->pass->n_counters; i++) {
        const int counter =
            use->missing >> i & 1 ? memctl_pass_find(&group->pass, use->needs[i]) : -1;

        member->counters[i] = (int8_t)counter;
        if (counter < 0)
            continue;
        use->missing &= ~(1U << i);
        use->ids[i] = group->ids[counter];
    }
    use->cpu = atomic_load(&group->cpu);
    if (group->n_uses++ == 0 && !group->is_pinned)
        atomic_fetch_add(&memctl_groups_of(uses->pool, group->box)->n_rotating, 1);
}

void memctl_uses_leave(struct memctl_uses *uses, bool only_failed, bool may_restart)
{
    size_t kept = 0;

    for (size_t i = 0; i < uses->n_members; i++) {
        const struct memctl_member *member = &uses->members[i];

        if (only_failed && !member->use->has_failed)
            uses->members[kept++] = *member;
        else
            release(uses->pool, member->group, may_restart && !member->use->has_failed);
    }
    uses->n_members = kept;
    uses->n_sweeps = 0;
    for (struct memctl_use *use = uses->at; use < uses->at + uses->n; use++)
        if (!only_failed || use->has_failed)
            miss_everything(use);
}

void memctl_uses_release(struct memctl_uses *uses, bool may_restart)
{
    memctl_lock(&uses->pool->lock);
    memctl_uses_leave(uses, false, may_restart);
    memctl_unlock(&uses->pool->lock);
}
