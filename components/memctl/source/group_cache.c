/* SPDX-License-Identifier: BSD-3-Clause */
#include "group_cache.h"

#include <errno.h>
#include <stdlib.h>

#include "../base/clock.h"
#include "../base/trace.h"
#include "../topology/discover.h"
#include "../base/sysfs.h"
#include "group.h"
#include "shared/obstacle.h"

/* A start tries again after twice as long each time, while a dead process's groups are closing. */
#define LONGEST_PAUSE_NS (256 * MEMCTL_MILLISECOND)

static struct memctl_group_cache *cache_of(struct memctl_source *source)
{
    return (struct memctl_group_cache *)source;
}

/* ---- The CPU that reads a group ---- */

static int note_if_listed(void *wanted, int cpu)
{
    return cpu == *(const int *)wanted ? MEMCTL_CONFLICT : MEMCTL_OK; /* which ends the walk */
}

/* Returns the CPU that serves the box now, or MEMCTL_ANY.  It is quick if that is still `known`. */
static int serving_cpu(const struct memctl_machine *machine, const struct memctl_box *box,
                       int known)
{
    char list[1024];
    int cpu = known;

    if (box->cpu == MEMCTL_ANY)
        return MEMCTL_ANY;
    if (memctl_sysfs_read(list, sizeof(list), "%s" MEMCTL_PMU_FOLDER "/%s/cpumask",
                          machine->host.root, box->pmu) == MEMCTL_OK &&
        memctl_parse_list(list, MEMCTL_MAX_CPUS, note_if_listed, &cpu) == MEMCTL_CONFLICT)
        return known;
    return memctl_discover_cpu_of(machine, box, &cpu) == MEMCTL_OK ? cpu : MEMCTL_ANY;
}

/* Boxes that had one CPU at discovery move together, so one look serves them all. */
static void note_cpu(const struct memctl_lease *lease, struct memctl_group_ref *ref)
{
    struct memctl_group *group = ref->group;

    ref->cpu = atomic_load(&group->cpu);
    if (ref->cpu != MEMCTL_ANY)
        return;
    if (ref > lease->refs && ref[-1].group && ref[-1].box->cpu == ref->box->cpu &&
        !lease->is_recovering)
        ref->cpu = ref[-1].cpu;
    else
        ref->cpu = serving_cpu(lease->source->machine, ref->box, ref->box->cpu);
    atomic_store(&group->cpu, ref->cpu);
}

static bool has_moved(struct memctl_lease *lease, struct memctl_group_ref *ref)
{
    struct memctl_group *group = ref->group;
    const int cpu = serving_cpu(lease->source->machine, ref->box, ref->cpu);

    atomic_store(&group->cpu, cpu);
    return cpu != ref->cpu;
}

/* ---- Reading ---- */

/* A descriptor that this program has closed says nothing of other processes' copies. */
static void note_failure(struct memctl_group_cache *cache, struct memctl_group *group, int status)
{
    const struct memctl_perf_group *perf = cache->ops->is_perf ? group->handle : NULL;

    if (status == MEMCTL_SYSTEM || (perf && atomic_load(&perf->is_closed)))
        atomic_store(&group->is_broken, true);
    else
        memctl_group_condemn(cache, group);
}

static int read_one(struct memctl_group_cache *cache, struct memctl_group_ref *ref)
{
    struct memctl_group *group = ref->group;
    const int status = cache->ops->read(group->handle, &ref->reading);

    if (status != MEMCTL_OK)
        note_failure(cache, group, status);
    return status;
}

static void read_all(struct memctl_lease *lease)
{
    struct memctl_group_cache *cache = cache_of(lease->source);

    for (struct memctl_group_ref *ref = lease->refs; ref < lease->refs + lease->n_refs; ref++) {
        const int status = ref->has_failed ? MEMCTL_OK : read_one(cache, ref);

        if (status != MEMCTL_OK)
            memctl_lease_fail_read(lease, ref, status);
        if (!ref->is_pinned)
            ref->n_rotating = atomic_load(&memctl_groups_of(cache, ref->box)->n_rotating);
    }
}

static const char *abandon(struct memctl_lease *lease, struct memctl_group_ref *ref)
{
    struct memctl_group *group = ref->group;

    memctl_group_condemn(cache_of(lease->source), group);
    if (group->is_inherited)
        return "they belong to the parent process, which has finished with them";
    return "the socket's CPUs went offline, or the program that opened them called "
           "prctl(PR_TASK_PERF_EVENTS_DISABLE)";
}

/* ---- Acquiring and releasing ---- */

static void explain_conflict(const struct memctl_machine *machine,
                             const struct memctl_neighbours *neighbours, struct memctl_text *text)
{
    if (neighbours->is_refused) {
        memctl_text_add(text, "another process of this user has the counters, and they cannot be "
                              "borrowed because ");
        if (!memctl_sharing_obstacle(machine, text))
            memctl_text_add(text, "it is in another container or namespace, or is not dumpable");
        memctl_text_add(text, "; " MEMCTL_SHARING_REMEDY);
    } else if (neighbours->pinned.counters) {
        memctl_text_add(text, "another process of this user has pinned the counters for other "
                              "events; give all the same events, which they then share");
    } else {
        memctl_text_add(text, "another process has pinned the counters; wait for it to stop, or if "
                              "it uses memctl, run papi_memctld, through which all can share them");
    }
}

/*
 * Only a read shows whether a new pinned group got its counters.  It comes at once, so that a start
 * that must fail takes no further box from a process that is starting at the same time.
 */
static int check_untried(struct memctl_group_cache *cache, struct memctl_group_ref *ref,
                         const struct memctl_neighbours *neighbours)
{
    const int status = read_one(cache, ref);

    if (status == MEMCTL_OK)
        return MEMCTL_OK;

    const int error = errno;
    MEMCTL_TEXT(reason, MEMCTL_REASON_SIZE);

    memctl_text_add(&reason, "on ");
    memctl_box_describe(cache->source.machine, ref->box, &reason);
    memctl_text_add(&reason, ", ");
    if (status == MEMCTL_CONFLICT)
        explain_conflict(cache->source.machine, neighbours, &reason);
    else
        memctl_text_add(&reason, "%s; start the set again", memctl_reason());
    memctl_lock(&cache->lock);
    memctl_group_release(cache, ref, false);
    memctl_unlock(&cache->lock);
    errno = error;
    return MEMCTL_FAIL(status, "%s", reason.data);
}

/* Sets `*may_pass` if a failure may be down to another process that is coming or going. */
static int try_once(struct memctl_group_cache *cache, struct memctl_group_ref *ref, bool is_first,
                    bool *may_pass)
{
    const size_t box = (size_t)(ref->box - cache->source.machine->boxes);
    struct memctl_search search;

    memctl_lock(&cache->lock);

    int status = memctl_group_acquire(cache, ref, &search);
    const bool is_shared = cache->registry.file != NULL;

    memctl_unlock(&cache->lock);
    *may_pass = false;
    if (status != MEMCTL_OK || !search.is_untried || !ref->is_pinned)
        return status;
    status = check_untried(cache, ref, &search.neighbours);
    *may_pass = status == MEMCTL_CONFLICT && is_shared &&
                (is_first || memctl_share_is_closing(&cache->registry, box));
    return status;
}

static int acquire_one(struct memctl_lease *lease, struct memctl_group_ref *ref)
{
    struct memctl_group_cache *cache = cache_of(lease->source);
    bool may_pass = false;
    int status = try_once(cache, ref, true, &may_pass);

    for (uint64_t ns = MEMCTL_MILLISECOND; may_pass && ns <= LONGEST_PAUSE_NS; ns *= 2) {
        memctl_sleep(ns);
        status = try_once(cache, ref, false, &may_pass);
    }
    if (status == MEMCTL_OK)
        note_cpu(lease, ref);
    return status;
}

/* Without a registry each process opens its own groups, which is no failure of the caller's. */
static void attach_registry(struct memctl_group_cache *cache)
{
    MEMCTL_TEXT(earlier_reason, MEMCTL_REASON_SIZE);

    memctl_text_add(&earlier_reason, "%s", memctl_reason());
    if (memctl_registry_attach(&cache->registry, cache->source.machine) != MEMCTL_OK)
        MEMCTL_TRACE("groups are not shared: %s", memctl_reason());
    memctl_set_reason("%s", earlier_reason.data);
}

/* Sound groups are kept, or another process could take their counters in between. */
static void acquire(struct memctl_lease *lease)
{
    struct memctl_group_cache *cache = cache_of(lease->source);
    struct memctl_group_ref *const end = lease->refs + lease->n_refs;

    memctl_lock(&cache->lock);
    if (cache->ops->is_perf && !cache->registry.file && lease->n_refs > 0)
        attach_registry(cache);
    else if (lease->n_refs > 0 && !memctl_groups_can_restart(cache, lease->refs->box))
        memctl_registry_relock(&cache->registry, cache->source.machine);
    for (struct memctl_group_ref *ref = lease->refs; ref < end; ref++) {
        if (ref->has_failed)
            memctl_group_release(cache, ref, false);
        ref->has_failed = false;
    }
    memctl_unlock(&cache->lock);
    for (struct memctl_group_ref *ref = lease->refs; ref < end; ref++) {
        const int status = ref->group ? MEMCTL_OK : acquire_one(lease, ref);

        if (status == MEMCTL_OK)
            continue;
        memctl_lease_fail(lease, ref, status);
        if (!lease->is_recovering)
            break;
    }
}

static void release(struct memctl_lease *lease, bool may_restart)
{
    struct memctl_group_cache *cache = cache_of(lease->source);

    memctl_lock(&cache->lock);
    for (struct memctl_group_ref *ref = lease->refs; ref < lease->refs + lease->n_refs; ref++)
        memctl_group_release(cache, ref, may_restart && !ref->has_failed);
    memctl_unlock(&cache->lock);
}

/* ---- The cache as a whole ---- */

static void trim(struct memctl_source *source)
{
    struct memctl_group_cache *cache = cache_of(source);

    memctl_lock(&cache->lock);
    for (size_t box = 0; box < source->machine->n_boxes; box++)
        memctl_groups_trim(cache, &source->machine->boxes[box], 0);
    memctl_unlock(&cache->lock);
}

/* A child is no user of its parent's groups, so it never keeps them running. */
static void inherit(struct memctl_group_cache *cache)
{
    for (size_t box = 0; box < cache->source.machine->n_boxes; box++)
        for (struct memctl_group *group = cache->boxes[box].first; group; group = group->next) {
            group->is_inherited = true;
            group->share.is_advertised = false;
        }
    memctl_registry_detach(&cache->registry);
}

static void at_fork(struct memctl_source *source, enum memctl_fork_stage stage)
{
    struct memctl_group_cache *cache = cache_of(source);

    if (stage == MEMCTL_FORK_BEFORE) {
        memctl_lock(&cache->lock);
        return;
    }
    if (stage == MEMCTL_FORK_IN_CHILD)
        inherit(cache);
    memctl_unlock(&cache->lock);
}

static enum memctl_access route(const struct memctl_source *source)
{
    return ((const struct memctl_group_cache *)source)->ops->route;
}

static void destroy(struct memctl_source *source)
{
    struct memctl_group_cache *cache = cache_of(source);

    for (size_t box = 0; box < source->machine->n_boxes; box++)
        while (cache->boxes[box].first)
            memctl_group_discard(cache, cache->boxes[box].first);
    memctl_registry_detach(&cache->registry);
    if (cache->ops->destroy)
        cache->ops->destroy(cache->state);
    pthread_mutex_destroy(&cache->lock.mutex);
    free(cache);
}

int memctl_group_cache_create(const struct memctl_machine *machine,
                              const struct memctl_group_ops *ops, void *state,
                              struct memctl_source **source)
{
    static const struct memctl_source_ops source_ops = {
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
    struct memctl_group_cache *cache =
        calloc(1, sizeof(*cache) + machine->n_boxes * sizeof(cache->boxes[0]));

    if (!cache) {
        if (ops->destroy)
            ops->destroy(state);
        return MEMCTL_FAIL_NO_MEMORY();
    }
    cache->source = (struct memctl_source){&source_ops, machine};
    cache->ops = ops;
    cache->state = state;
    pthread_mutex_init(&cache->lock.mutex, NULL);
    *source = &cache->source;
    return MEMCTL_OK;
}
