/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Finding counters for a start and for a recovery alike.  A use joins the process's running groups,
 * and then other processes'.  What it still misses is admitted, and then unparked or acquired.
 */
#include <stdlib.h>
#include <string.h>

#include "../base/clock.h"
#include "../base/trace.h"
#include "admission.h"

/* After a transient conflict, a start tries again after twice as long each time. */
#define FIRST_PAUSE_NS MEMCTL_MILLISECOND
#define LONGEST_PAUSE_NS (256 * MEMCTL_MILLISECOND)

/* One back end's attempt to serve a set's uses. */
struct search {
    struct memctl_uses *uses;
    struct memctl_pool *pool;
    struct memctl_backend *backend;
    bool is_recovering;

    /* The groups that the back end is asked for next, and whom they are for. */
    size_t n;
    struct memctl_group *groups[MEMCTL_MAX_BATCH];
    struct memctl_use *wanting[MEMCTL_MAX_BATCH];
};

static bool is_wanting(const struct memctl_use *use)
{
    return use->missing && !use->has_failed;
}

/* Boxes that had one CPU at discovery move together, so one look serves them all. */
static int find_cpu(const struct search *search, const struct memctl_box *box)
{
    const struct memctl_uses *uses = search->uses;
    const struct memctl_use *last = uses->n_members ? uses->members[uses->n_members - 1].use : NULL;

    if (!search->backend->ops->find_cpu)
        return MEMCTL_ANY;
    if (last && last->box->cpu == box->cpu && last->box->kind == box->kind &&
        uses->members[uses->n_members - 1].group->n_uses == 1 && !search->is_recovering)
        return last->cpu;
    return search->backend->ops->find_cpu(uses->machine, box, box->cpu);
}

/* While the lock was free, another thread may have got the same group, and one serves both. */
static void adopt(struct search *search, struct memctl_use *use, struct memctl_group *group)
{
    struct memctl_group *older =
        memctl_choose_group(memctl_groups_of(search->pool, use->box)->first, search->uses, use);

    if (older && memctl_counted_by(older, use) == use->missing) {
        memctl_use_join(search->uses, use, older);
        memctl_group_close(group);
        return;
    }
    /* A CPU's hotplug would switch a parked group on, which could then evict the broker's. */
    if (search->backend->ops->is_remote)
        memctl_groups_trim(search->pool, group->box, false);
    if (atomic_load(&group->cpu) == MEMCTL_ANY)
        atomic_store(&group->cpu, find_cpu(search, group->box));
    memctl_group_link(search->pool, group);
    memctl_use_join(search->uses, use, group);
}

/* ---- One use ---- */

static bool is_same_pass(const struct memctl_pass *a, const struct memctl_pass *b)
{
    if (a->n_counters != b->n_counters)
        return false;
    for (size_t i = 0; i < a->n_counters; i++)
        if (!memctl_same_words(a->counters[i].words, b->counters[i].words) ||
            a->counters[i].index != b->counters[i].index)
            return false;
    return true;
}

/* Returns MEMCTL_DECLINED if there is no such group that can restart. */
static int unpark(struct search *search, struct memctl_use *use, const struct memctl_group *draft)
{
    struct memctl_group *group = memctl_groups_of(search->pool, use->box)->first;

    while (group &&
           (group->parked_at == 0 || group->backend != search->backend ||
            !memctl_group_suits(group, search->uses) || group->is_pinned != draft->is_pinned ||
            !is_same_pass(&group->pass, &draft->pass)))
        group = group->next;
    if (!group)
        return MEMCTL_DECLINED;
    if (!search->backend->ops->is_remote)
        memctl_group_keep_private(search->pool, group);

    const int status = search->backend->ops->unpark(group);

    if (status == MEMCTL_OK) {
        group->parked_at = 0;
        memctl_use_join(search->uses, use, group);
    } else if (status != MEMCTL_CHANGED) {
        memctl_group_unlink(search->pool, group);
        memctl_group_close(group);
    }
    return MEMCTL_OK;
}

static int add_to_batch(struct search *search, struct memctl_use *use,
                        const struct memctl_group *draft)
{
    struct memctl_group *group = calloc(1, sizeof(*group));

    if (!group)
        return MEMCTL_FAIL_NO_MEMORY();
    group->backend = search->backend;
    group->box = draft->box;
    group->pass = draft->pass;
    group->needs = draft->needs;
    group->is_pinned = draft->is_pinned;
    group->digest = search->uses->digest;
    memcpy(group->ids, draft->ids, sizeof(group->ids));
    atomic_init(&group->cpu, MEMCTL_ANY);
    memctl_group_keep_private(search->pool, group);
    search->groups[search->n] = group;
    search->wanting[search->n++] = use;
    return MEMCTL_OK;
}

/* Serves a use from the pool's groups, or else puts the next that it needs in the batch. */
static int serve(struct search *search, struct memctl_use *use)
{
    const struct memctl_backend_ops *ops = search->backend->ops;

    while (use->missing) {
        struct memctl_group *groups = memctl_groups_of(search->pool, use->box)->first;
        struct memctl_group *chosen = memctl_choose_group(groups, search->uses, use);

        if (!chosen && ops->list) {
            groups = ops->list(search->backend, use->box, groups);
            chosen = memctl_choose_group(groups, search->uses, use);
        }
        if (chosen && !chosen->backend)
            return add_to_batch(search, use, chosen);
        if (chosen) {
            memctl_use_join(search->uses, use, chosen);
            continue;
        }

        struct memctl_group draft = {.backend = search->backend};
        const int status = memctl_admit(search->uses, use, ops->is_remote ? NULL : groups, &draft);

        if (status != MEMCTL_OK)
            return status;
        if (unpark(search, use, &draft) == MEMCTL_DECLINED)
            return add_to_batch(search, use, &draft);
    }
    return MEMCTL_OK;
}

/* ---- All uses ---- */

static int ask_backend(struct search *search, struct memctl_use **culprit)
{
    const struct memctl_backend_ops *ops = search->backend->ops;
    size_t index = 0;

    if (ops->is_remote)
        memctl_unlock(&search->pool->lock);

    const int status = ops->acquire(search->groups, search->n, &index);

    if (ops->is_remote)
        memctl_lock(&search->pool->lock);
    *culprit = search->wanting[index];
    return status;
}

/*
 * Serves uses from `first` on, as far as one call of the back end goes.  A local one is asked box
 * by box, so that a start that must fail takes no further box from a process that is starting too.
 */
static int advance(struct search *search, struct memctl_use *first, struct memctl_use **culprit)
{
    const size_t most = search->backend->ops->is_remote ? MEMCTL_MAX_BATCH : 1;
    struct memctl_use *const end = search->uses->at + search->uses->n;
    int status = MEMCTL_OK;

    search->n = 0;
    for (struct memctl_use *use = first; use < end && search->n < most && status == MEMCTL_OK;
         use++)
        if (is_wanting(use))
            status = serve(search, *culprit = use);
    if (status == MEMCTL_OK && search->n > 0)
        status = ask_backend(search, culprit);
    for (size_t i = 0; i < search->n; i++)
        if (status == MEMCTL_OK)
            adopt(search, search->wanting[i], search->groups[i]);
        else
            free(search->groups[i]);
    return status;
}

static void pause_unlocked(struct memctl_pool *pool, uint64_t ns)
{
    memctl_unlock(&pool->lock);
    memctl_sleep(ns);
    memctl_lock(&pool->lock);
}

/* Another process may have pinned a counter for a moment, to see whether the box is alive. */
static bool is_worth_a_pause(const struct search *search, int status, uint64_t pause_ns)
{
    if (status == MEMCTL_TRANSIENT)
        return pause_ns <= LONGEST_PAUSE_NS;
    return status == MEMCTL_CONFLICT && pause_ns == FIRST_PAUSE_NS && !search->uses->has_rival &&
           !search->backend->ops->is_remote;
}

/* Returns false if the back end leaves the rest to the next. */
static bool search_backend(struct search *search)
{
    struct memctl_uses *uses = search->uses;
    uint64_t pause_ns = FIRST_PAUSE_NS;

    for (struct memctl_use *use = uses->at, *culprit = NULL; use < uses->at + uses->n;) {
        if (!is_wanting(use)) {
            use++;
            continue;
        }

        const int status = advance(search, use, &culprit);

        if (status == MEMCTL_DECLINED)
            return false;
        if (is_worth_a_pause(search, status, pause_ns)) {
            pause_unlocked(search->pool, pause_ns);
            pause_ns *= 2;
        } else if (status != MEMCTL_OK && status != MEMCTL_CHANGED) {
            MEMCTL_TRACE("%s of socket %d fails: %s", culprit->box->pmu, culprit->box->at.socket,
                         memctl_reason());
            culprit->has_failed = true;
            memctl_error_note(&uses->error, status == MEMCTL_TRANSIENT ? MEMCTL_CONFLICT : status);
            if (!search->is_recovering)
                break;
        }
    }
    return true;
}

/* Sound groups are kept, or another process could take their counters in between. */
int memctl_uses_acquire(struct memctl_uses *uses, bool is_recovering)
{
    struct memctl_pool *pool = uses->pool;
    struct search search;
    bool is_done = uses->n == 0;

    search.uses = uses;
    search.pool = pool;
    search.is_recovering = is_recovering;
    uses->error.status = MEMCTL_OK;
    uses->has_rival = false;
    memctl_lock(&pool->lock);
    memctl_uses_leave(uses, true, false);
    for (size_t i = 0; i < uses->n; i++)
        memctl_groups_trim(pool, uses->at[i].box, true);
    for (size_t i = 0; i < pool->n_backends && !is_done; i++) {
        search.backend = &pool->backends[i];
        if (!search.backend->ops->begin || search.backend->ops->begin(search.backend) == MEMCTL_OK)
            is_done = search_backend(&search);
    }
    memctl_unlock(&pool->lock);
    memctl_uses_arrange(uses);
    return uses->error.status;
}
