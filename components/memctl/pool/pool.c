/* SPDX-License-Identifier: BSD-3-Clause */
/* The pool as a whole: its back ends, its end, and what it can say without counting. */
#include <stdlib.h>
#include <string.h>

#include "../topology/discover.h"
#include "admission.h"

static int add_backend(struct memctl_pool *pool, const struct memctl_backend_ops *ops)
{
    void *state = calloc(1, ops->state_size + 1);

    if (!state)
        return MEMCTL_FAIL_NO_MEMORY();
    pool->backends[pool->n_backends++] = (struct memctl_backend){ops, pool->machine, state};
    return MEMCTL_OK;
}

static void drop_backend(struct memctl_pool *pool)
{
    struct memctl_backend *backend = &pool->backends[--pool->n_backends];

    if (backend->ops->end)
        backend->ops->end(backend, false);
    free(backend->state);
}

static struct memctl_pool *new_pool(const struct memctl_machine *machine,
                                    struct memctl_pool_options options)
{
    struct memctl_pool *pool = calloc(1, sizeof(*pool));

    if (pool) {
        pool->machine = machine;
        pool->options = options;
        pthread_mutex_init(&pool->lock.mutex, NULL);
    }
    return pool;
}

static int finish(struct memctl_pool *pool, int status, struct memctl_pool **result)
{
    if (status == MEMCTL_OK) {
        pool->boxes = calloc(pool->machine->n_boxes + 1, sizeof(*pool->boxes));
        status = pool->boxes ? MEMCTL_OK : MEMCTL_FAIL_NO_MEMORY();
    }
    if (status == MEMCTL_OK)
        *result = pool;
    else
        memctl_pool_destroy(pool);
    return status;
}

int memctl_pool_create(const struct memctl_machine *machine,
                       const struct memctl_backend_ops *const *backends,
                       struct memctl_pool_options options, struct memctl_pool **result)
{
    struct memctl_pool *pool = new_pool(machine, options);
    int status = pool ? MEMCTL_OK : MEMCTL_FAIL_NO_MEMORY();

    for (size_t i = 0; backends[i] && status == MEMCTL_OK; i++)
        status = add_backend(pool, backends[i]);
    return finish(pool, status, result);
}

/* ---- Opening this machine ---- */

static int discover_without_driver(struct memctl_pool *pool, struct memctl_machine *machine)
{
    int status = MEMCTL_ABSENT;

    for (size_t i = 0; memctl_backends[i] && status == MEMCTL_ABSENT; i++) {
        if (!memctl_backends[i]->discover)
            continue;
        status = add_backend(pool, memctl_backends[i]);
        if (status == MEMCTL_OK)
            status = memctl_backends[i]->discover(pool->backends, machine);
        if (status == MEMCTL_ABSENT)
            drop_backend(pool);
    }
    return status;
}

/* The last back end needs nobody's help, so it is tried first. */
static int probe(struct memctl_pool *pool, struct memctl_machine *machine)
{
    struct memctl_error denial = {.status = MEMCTL_OK};
    int status = MEMCTL_DENIED;

    for (size_t i = pool->n_backends; i-- > 0 && status == MEMCTL_DENIED;) {
        if (!pool->backends[i].ops->probe)
            continue;
        status = pool->backends[i].ops->probe(&pool->backends[i], machine);
        if (status == MEMCTL_DENIED && denial.status != MEMCTL_OK)
            memctl_reason_set("%s; the broker is another way, but %s", denial.reason,
                              memctl_reason());
        memctl_error_note(&denial, status);
    }
    return status;
}

/* Perf is tried last, since its reason for finding nothing is the one that helps most users. */
int memctl_pool_open(struct memctl_machine *machine, struct memctl_pool **result)
{
    struct memctl_pool *pool = new_pool(machine, (struct memctl_pool_options){.context = NULL});
    int status = pool ? discover_without_driver(pool, machine) : MEMCTL_FAIL_NO_MEMORY();

    if (status != MEMCTL_ABSENT)
        return finish(pool, status, result);
    status = memctl_discover(machine);
    for (size_t i = 0; memctl_backends[i] && status == MEMCTL_OK; i++)
        if (!memctl_backends[i]->discover)
            status = add_backend(pool, memctl_backends[i]);
    return finish(pool, status == MEMCTL_OK ? probe(pool, machine) : status, result);
}

/* ---- Ends and forks ---- */

void memctl_pool_destroy(struct memctl_pool *pool)
{
    if (!pool)
        return;
    for (size_t i = 0; pool->boxes && i < pool->machine->n_boxes; i++)
        for (struct memctl_group *group = NULL; (group = pool->boxes[i].first);) {
            pool->boxes[i].first = group->next;
            memctl_group_close(group);
        }
    while (pool->n_backends > 0)
        drop_backend(pool);
    pthread_mutex_destroy(&pool->lock.mutex);
    free(pool->boxes);
    free(pool);
}

void memctl_pool_trim(struct memctl_pool *pool)
{
    memctl_lock(&pool->lock);
    for (size_t i = 0; i < pool->machine->n_boxes; i++)
        memctl_groups_trim(pool, &pool->machine->boxes[i], false);
    memctl_unlock(&pool->lock);
}

/* A child is no user of its parent's groups: it neither keeps them running nor reads for others. */
static void inherit(struct memctl_pool *pool)
{
    for (size_t i = 0; i < pool->machine->n_boxes; i++)
        for (struct memctl_group *group = pool->boxes[i].first; group; group = group->next) {
            group->is_inherited = true;
            group->board = (struct memctl_board){pool->batons, &group->own_notice, 0};
            atomic_store(&group->own_notice.ticket, 0);
        }
    for (size_t i = 0; i < MEMCTL_BATONS; i++)
        atomic_store(&pool->batons[i].word, 0);
    for (size_t i = 0; i < pool->n_backends; i++)
        if (pool->backends[i].ops->end)
            pool->backends[i].ops->end(&pool->backends[i], true);
}

void memctl_pool_at_fork(struct memctl_pool *pool, enum memctl_fork_stage stage)
{
    if (stage == MEMCTL_FORK_BEFORE) {
        memctl_lock(&pool->lock);
        return;
    }
    if (stage == MEMCTL_FORK_IN_CHILD)
        inherit(pool);
    memctl_unlock(&pool->lock);
}

/* ---- Questions ---- */

static int examine(struct memctl_backend *backend)
{
    return backend->ops->examine ? backend->ops->examine(backend) : MEMCTL_OK;
}

enum memctl_access memctl_pool_access(struct memctl_pool *pool)
{
    struct memctl_backend *backend = pool->backends;

    while (backend->ops->is_remote && examine(backend) != MEMCTL_OK)
        backend++;
    return backend->ops->access;
}

bool memctl_uses_could_lease(const struct memctl_uses *uses)
{
    for (size_t i = 0; i < uses->n_members; i++)
        if (!uses->members[i].group->backend->ops->is_remote)
            return memctl_pool_access(uses->pool) == MEMCTL_ACCESS_BROKER;
    return false;
}

int memctl_pool_check_borrowing(struct memctl_pool *pool)
{
    for (size_t i = 0; i < pool->n_backends; i++)
        if (pool->backends[i].ops->list)
            return examine(&pool->backends[i]);
    return MEMCTL_FAIL(MEMCTL_UNSUPPORTED, "this build of memctl cannot borrow on this machine");
}

static bool is_running_already(struct memctl_pool *pool, const struct memctl_box *box,
                               const struct memctl_needs *needs)
{
    size_t n_counted = 0;

    memctl_lock(&pool->lock);
    for (size_t i = 0; i < needs->n; i++) {
        const struct memctl_group *group = memctl_groups_of(pool, box)->first;

        while (group && !(memctl_group_is_live(group) && group->is_pinned &&
                          memctl_pass_find(&group->pass, needs->at[i]) >= 0))
            group = group->next;
        n_counted += group != NULL;
    }
    memctl_unlock(&pool->lock);
    return n_counted == needs->n;
}

int memctl_pool_find_room(struct memctl_pool *pool, const struct memctl_box *box,
                          const struct memctl_needs *needs, enum memctl_room *room)
{
    int status = MEMCTL_DECLINED;

    *room = MEMCTL_ROOM_ALL;
    if (needs->n == 0 || !memctl_fit(pool->machine->kinds[box->kind].type, needs, NULL, NULL))
        return MEMCTL_OK;
    if (is_running_already(pool, box, needs)) {
        *room = MEMCTL_ROOM_SOME;
        return MEMCTL_OK;
    }
    for (size_t i = 0; i < pool->n_backends && status == MEMCTL_DECLINED; i++)
        if (pool->backends[i].ops->find_room)
            status = pool->backends[i].ops->find_room(&pool->backends[i], box, needs, room);
    return status == MEMCTL_DECLINED ? MEMCTL_OK : status;
}
