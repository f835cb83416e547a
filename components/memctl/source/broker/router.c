/* SPDX-License-Identifier: BSD-3-Clause */
#include "router.h"

#include <stdlib.h>
#include <unistd.h>

#include "../../base/clock.h"
#include "../../base/trace.h"
#include "../../topology/discover.h"
#include "../../base/sysfs.h"
#include "../group_cache.h"
#include "client.h"
#include "grants.h"

/* A process that can count by itself asks a broker that did not serve it again after this long. */
#define ABSENT_PAUSE_NS (100 * MEMCTL_MILLISECOND)
#define HUNG_PAUSE_NS (60 * MEMCTL_SECOND)

struct router {
    struct memctl_source source;
    struct memctl_grants grants;
    struct memctl_source *cache; /* of groups that it opens, or that an older broker hands over */
    bool needs_broker;
    atomic_size_t n_cache_users; /* leases */
    _Atomic uint64_t ask_after;  /* by memctl_now */
    atomic_bool was_unserved;    /* at the last request, so the trace has said why */
};

static struct router *router_of(const struct memctl_lease *lease)
{
    return (struct router *)lease->source;
}

/* A lease's state points to what serves it: the cache, the grants, or nothing yet. */
static bool uses_cache(const struct memctl_lease *lease)
{
    return lease->state == router_of(lease)->cache;
}

/* The cache finds itself through the lease, so it is the lease's source during its own calls. */
static struct router *enter_cache(struct memctl_lease *lease)
{
    struct router *router = router_of(lease);

    lease->source = router->cache;
    return router;
}

static void leave_cache(struct memctl_lease *lease, struct router *router)
{
    lease->source = &router->source;
}

static void call_cache(struct memctl_lease *lease, void (*call)(struct memctl_lease *lease))
{
    struct router *router = enter_cache(lease);

    call(lease);
    leave_cache(lease, router);
}

/* ---- Choosing ---- */

/* A set stays with the process's running groups, which the broker's would collide with. */
static bool should_ask(struct router *router)
{
    return atomic_load(&router->n_cache_users) == 0 &&
           (router->needs_broker || memctl_now() >= atomic_load(&router->ask_after));
}

/* Where the broker's other clients leave no room, counters of its own could only harm them. */
static bool may_do_without(const struct router *router, int status, enum memctl_verdict verdict)
{
    return status == MEMCTL_UNSUPPORTED ||
           (!router->needs_broker && verdict != MEMCTL_VERDICT_TAKEN);
}

/* Returns whether the broker has the last word, be that a grant or a refusal. */
static bool ask_broker(struct router *router, struct memctl_lease *lease)
{
    enum memctl_verdict verdict = MEMCTL_VERDICT_BUSY;
    MEMCTL_TEXT(earlier_reason, MEMCTL_REASON_SIZE);

    memctl_text_add(&earlier_reason, "%s", memctl_reason());
    memctl_grants_acquire(&router->grants, lease, &verdict);
    if (lease->fault.status == MEMCTL_OK || !may_do_without(router, lease->fault.status, verdict)) {
        if (lease->fault.status != MEMCTL_OK)
            MEMCTL_TRACE("the lease fails: %s", lease->fault.reason);
        atomic_store(&router->was_unserved, false);
        return true;
    }
    if (!atomic_exchange(&router->was_unserved, true))
        MEMCTL_TRACE("no broker serves a lease, so the counters are opened %s (%s)",
                     router->needs_broker ? "group by group" : "directly", lease->fault.reason);
    memctl_grants_release(&router->grants, lease, false);
    if (verdict == MEMCTL_VERDICT_BUSY)
        atomic_store(&router->ask_after,
                     memctl_now() + (memctl_broker_is_hung() ? HUNG_PAUSE_NS : ABSENT_PAUSE_NS));
    lease->fault.status = MEMCTL_OK;
    memctl_set_reason("%s", earlier_reason.data);
    return false;
}

static void acquire(struct memctl_lease *lease)
{
    struct router *router = router_of(lease);
    enum memctl_verdict verdict = MEMCTL_VERDICT_BUSY;

    if (lease->state == &router->grants) {
        memctl_grants_acquire(&router->grants, lease, &verdict);
        return;
    }
    if (!lease->state && should_ask(router) && ask_broker(router, lease)) {
        lease->state = &router->grants;
        return;
    }
    if (!lease->state) {
        memctl_grants_trim(&router->grants);
        atomic_fetch_add(&router->n_cache_users, 1);
        lease->state = router->cache;
    }
    call_cache(lease, router->cache->ops->acquire);
}

/* ---- Passing the other calls on ---- */

static void read_all(struct memctl_lease *lease)
{
    if (uses_cache(lease))
        call_cache(lease, router_of(lease)->cache->ops->read);
    else
        memctl_grants_read(lease);
}

static void release(struct memctl_lease *lease, bool may_restart)
{
    if (uses_cache(lease)) {
        struct router *router = enter_cache(lease);

        router->cache->ops->release(lease, may_restart);
        leave_cache(lease, router);
        atomic_fetch_sub(&router->n_cache_users, 1);
    } else {
        memctl_grants_release(&router_of(lease)->grants, lease, may_restart);
    }
    lease->state = NULL;
}

static bool has_moved(struct memctl_lease *lease, struct memctl_group_ref *ref)
{
    if (uses_cache(lease)) {
        struct router *router = enter_cache(lease);
        const bool result = router->cache->ops->has_moved(lease, ref);

        leave_cache(lease, router);
        return result;
    }

    int cpu = MEMCTL_ANY;

    if (memctl_discover_cpu_of(lease->source->machine, ref->box, &cpu) == MEMCTL_OK &&
        cpu == ref->cpu)
        return false;
    atomic_store(&((struct memctl_granted_group *)ref->group)->grant->is_broken, true);
    return true;
}

static const char *abandon(struct memctl_lease *lease, struct memctl_group_ref *ref)
{
    if (uses_cache(lease)) {
        struct router *router = enter_cache(lease);
        const char *cause = router->cache->ops->abandon(lease, ref);

        leave_cache(lease, router);
        return cause;
    }

    struct memctl_grant *grant = ((struct memctl_granted_group *)ref->group)->grant;

    atomic_store(&grant->is_broken, true);
    return grant->is_inherited
               ? "they belong to the parent process, which has finished with them"
               : "the socket's CPUs went offline, or the connection to papi_memctld was closed";
}

static void trim(struct memctl_source *source)
{
    struct router *router = (struct router *)source;

    memctl_grants_trim(&router->grants);
    router->cache->ops->trim(router->cache);
}

static void at_fork(struct memctl_source *source, enum memctl_fork_stage stage)
{
    struct router *router = (struct router *)source;

    memctl_grants_at_fork(&router->grants, stage);
    router->cache->ops->at_fork(router->cache, stage);
}

static enum memctl_access route(const struct memctl_source *source)
{
    const struct router *router = (const struct router *)source;
    MEMCTL_TEXT(path, MEMCTL_PATH_SIZE);
    int connection = -1;

    if (router->needs_broker)
        return MEMCTL_ACCESS_BROKER;
    memctl_broker_path(&source->machine->host, &path);
    if (memctl_broker_connect(path.data, &connection) != 0)
        return MEMCTL_ACCESS_DIRECT;
    close(connection);
    return MEMCTL_ACCESS_BROKER;
}

static void destroy(struct memctl_source *source)
{
    struct router *router = (struct router *)source;

    memctl_grants_trim(&router->grants);
    router->cache->ops->destroy(router->cache);
    pthread_mutex_destroy(&router->grants.lock.mutex);
    free(router);
}

int memctl_router_create(const struct memctl_machine *machine, bool needs_broker,
                         struct memctl_source **source)
{
    static const struct memctl_source_ops ops = {
        .acquire = acquire,
        .read = read_all,
        .release = release,
        .has_moved = has_moved,
        .abandon = abandon,
        .trim = trim,
        .at_fork = at_fork,
        .route = route,
        .destroy = destroy,
    };
    struct router *router = calloc(1, sizeof(*router));

    if (!router)
        return MEMCTL_FAIL_NO_MEMORY();

    const int status = memctl_group_cache_create(
        machine, needs_broker ? &memctl_brokered_ops : &memctl_perf_ops, NULL, &router->cache);

    if (status != MEMCTL_OK) {
        free(router);
        return status;
    }
    router->source = (struct memctl_source){&ops, machine};
    router->grants.machine = machine;
    router->needs_broker = needs_broker;
    pthread_mutex_init(&router->grants.lock.mutex, NULL);
    *source = &router->source;
    return MEMCTL_OK;
}
