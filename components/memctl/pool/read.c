/* SPDX-License-Identifier: BSD-3-Clause */
/* Reading a set's uses, alone or in a crowd, and what follows when one fails. */
#include <errno.h>
#include <sched.h>
#include <stdlib.h>

#include "../base/clock.h"
#include "../base/trace.h"
#include "board.h"
#include "groups.h"

/* ---- Faults ---- */

void memctl_use_fail(struct memctl_uses *uses, struct memctl_use *use, int status)
{
    const int error = errno;
    MEMCTL_TEXT(where, 96);

    memctl_box_describe(uses->machine, use->box, &where);
    memctl_reason_set("on %s, %s", where.data, memctl_reason());
    MEMCTL_TRACE("%s fails: %s", use->box->pmu, memctl_reason());
    errno = error;
    use->has_failed = true;
    memctl_error_note(&uses->error, status);
}

/* A lease's program runs on one CPU, and cannot follow its groups to another. */
bool memctl_use_has_moved(struct memctl_uses *uses, const struct memctl_use *use)
{
    int cpu = use->cpu;

    for (size_t i = 0; i < uses->n_members; i++) {
        struct memctl_group *group = uses->members[i].group;
        const struct memctl_backend_ops *ops = group->backend->ops;

        if (uses->members[i].use != use || !ops->find_cpu)
            continue;
        cpu = ops->find_cpu(uses->machine, use->box, use->cpu);
        if (!ops->is_remote)
            atomic_store(&group->cpu, cpu);
        else if (cpu != use->cpu)
            memctl_group_condemn(group);
    }
    return cpu != use->cpu;
}

const char *memctl_use_abandon(struct memctl_uses *uses, const struct memctl_use *use)
{
    const char *cause = "the socket's CPUs went offline, or the program that opened them called "
                        "prctl(PR_TASK_PERF_EVENTS_DISABLE)";

    for (size_t i = 0; i < uses->n_members; i++) {
        struct memctl_group *group = uses->members[i].group;

        if (uses->members[i].use != use)
            continue;
        memctl_group_condemn(group);
        if (group->is_inherited)
            cause = "they belong to the parent process, which has finished with them";
        else if (group->backend->ops->is_remote)
            cause = "the CPU that reads them went offline";
    }
    return cause;
}

/* ---- Sweeps ---- */

static int compare_members(const void *a, const void *b)
{
    const struct memctl_member *first = a;
    const struct memctl_member *second = b;
    const uintptr_t batons[] = {(uintptr_t)first->group->board.baton,
                                (uintptr_t)second->group->board.baton};

    if (batons[0] != batons[1])
        return batons[0] < batons[1] ? -1 : 1;
    return (first->use > second->use) - (first->use < second->use);
}

static bool belongs_to(const struct memctl_sweep *sweep, const struct memctl_group *group)
{
    return group->board.baton == sweep->members->group->board.baton &&
           group->backend == sweep->members->group->backend;
}

static bool is_whole_use(const struct memctl_member *member)
{
    const struct memctl_use *use = member->use;

    for (size_t i = 0; i < use->pass->n_counters; i++)
        if (member->counters[i] != (int8_t)i)
            return false;
    return use->is_pinned;
}

void memctl_uses_arrange(struct memctl_uses *uses)
{
    struct memctl_sweep *sweep = NULL;

    qsort(uses->members, uses->n_members, sizeof(*uses->members), compare_members);
    uses->n_sweeps = 0;
    uses->must_gather = uses->has_head_starts = false;
    for (struct memctl_member *member = uses->members; member < uses->members + uses->n_members;
         member++) {
        if (!sweep || !belongs_to(sweep, member->group)) {
            sweep = &uses->sweeps[uses->n_sweeps++];
            sweep->members = member;
            sweep->n = 0;
        }
        sweep->n++;
        member->head_start_ns = 0;
        member->reading = is_whole_use(member) ? &member->use->reading : &member->apart;
        uses->must_gather |= member->reading == &member->apart;
    }
}

static bool is_wanted(const struct memctl_member *member)
{
    return !member->use->has_failed && !member->use->is_skipped;
}

/* A shortage in this process says nothing of the group's other users. */
static void fail_member(struct memctl_uses *uses, const struct memctl_member *member, int status)
{
    memctl_use_fail(uses, member->use, status);
    if (status == MEMCTL_SYSTEM)
        atomic_store(&member->group->is_broken, true);
    else
        memctl_group_condemn(member->group);
}

static void read_counters(struct memctl_uses *uses, const struct memctl_sweep *sweep)
{
    const struct memctl_backend_ops *ops = sweep->members->group->backend->ops;
    struct memctl_member *const end = sweep->members + sweep->n;

    if (ops->check_fds && !uses->has_checked_fds) {
        ops->check_fds(uses->members, uses->n_members);
        uses->has_checked_fds = true;
    }
    for (struct memctl_member *first = sweep->members; first < end; first++) {
        size_t n = 0;
        size_t n_read = 0;

        while (first + n < end && is_wanted(first + n))
            n++;

        const int status = n ? ops->read(first, n, &n_read) : MEMCTL_OK;

        first += status == MEMCTL_OK ? n : n_read;
        if (status != MEMCTL_OK)
            fail_member(uses, first, status);
    }
}

static bool take_notices(const struct memctl_sweep *sweep)
{
    for (size_t i = 0; i < sweep->n; i++)
        if (is_wanted(&sweep->members[i]) &&
            !memctl_notice_take(&sweep->members[i], sweep->arrived_at))
            return false;
    return true;
}

/* Only successes are posted, so after a failure each reader gets its own error. */
static void read_together(struct memctl_uses *uses, struct memctl_sweep *sweep)
{
    const struct memctl_group *first = sweep->members->group;
    struct memctl_baton *baton = first->board.baton;
    const uint64_t ticket_if_alone = sweep->last_tick + 2;
    struct memctl_wait wait = {.seen = 0};

    if (sweep->had_company || sweep->arrived_at + 1 != ticket_if_alone)
        memctl_relax();
    sweep->last_tick = sweep->arrived_at;
    sweep->had_company = true;
    do {
        memctl_baton_look(baton, &wait);
        if (take_notices(sweep))
            return;
    } while (!memctl_baton_take(baton, &wait, !first->is_read_by_peer));
    sweep->last_tick = memctl_baton_tick(baton);
    sweep->had_company = sweep->last_tick != ticket_if_alone;
    read_counters(uses, sweep);
    for (size_t i = 0; sweep->had_company && i < sweep->n; i++)
        if (is_wanted(&sweep->members[i]))
            memctl_notice_post(&sweep->members[i], sweep->last_tick);
    memctl_baton_return(baton, &wait);
}

/* ---- The whole ---- */

static size_t count_rotating(const struct memctl_pool *pool, const struct memctl_group *group)
{
    const size_t own = atomic_load(&memctl_groups_of(pool, group->box)->n_rotating);
    const size_t known = own > group->n_rotating ? own : group->n_rotating;

    return known > 0 ? known : 1;
}

/* A use has the least of its groups' times, so that what one of them loses shows. */
static void gather(struct memctl_uses *uses)
{
    const struct memctl_member *const end = uses->members + uses->n_members;

    for (const struct memctl_member *member = uses->members; member < end; member++)
        if (member->reading == &member->apart)
            member->use->reading.enabled_ns = member->use->reading.running_ns = UINT64_MAX;
    for (const struct memctl_member *member = uses->members; member < end; member++) {
        struct memctl_use *use = member->use;
        const uint64_t enabled_ns = member->reading->enabled_ns - member->head_start_ns;
        const uint64_t running_ns = member->reading->running_ns - member->head_start_ns;

        if (enabled_ns < use->reading.enabled_ns)
            use->reading.enabled_ns = enabled_ns;
        if (running_ns < use->reading.running_ns)
            use->reading.running_ns = running_ns;
        for (size_t i = 0; i < use->pass->n_counters; i++)
            if (member->counters[i] >= 0)
                use->reading.counts[i] = member->reading->counts[member->counters[i]];
        if (!use->is_pinned)
            use->n_rotating = count_rotating(uses->pool, member->group);
    }
}

/*
 * An older group could otherwise stand still for as long as it is older.  The time that the read
 * took is left out, so that a hold-up in this read does not look like a loss in later ones.
 */
static void note_head_starts(struct memctl_uses *uses, uint64_t read_ns)
{
    for (size_t i = 0; i < uses->n_members; i++) {
        struct memctl_member *member = &uses->members[i];
        const uint64_t ahead = member->reading->enabled_ns - member->use->reading.enabled_ns;

        member->head_start_ns = ahead > read_ns ? ahead - read_ns : 0;
    }
    uses->has_head_starts = true;
}

/* The caller's socket comes first.  So a crowd reads all sockets at once, each from within. */
void memctl_uses_read(struct memctl_uses *uses)
{
    const size_t n = uses->n_sweeps;
    const int socket = n > 1 ? memctl_socket_of_cpu(uses->machine, sched_getcpu()) : MEMCTL_ANY;
    const bool is_first = uses->must_gather && !uses->has_head_starts;
    const uint64_t began_at = is_first ? memctl_now() : 0;
    size_t own = 0;

    uses->has_checked_fds = false;
    for (size_t i = n; i-- > 0;) {
        const struct memctl_group *first = uses->sweeps[i].members->group;

        uses->sweeps[i].arrived_at = memctl_baton_tick(first->board.baton);
        if (first->box->at.socket == socket)
            own = i;
    }
    for (size_t i = 0; i < n; i++)
        read_together(uses, &uses->sweeps[own + i < n ? own + i : own + i - n]);
    if (uses->must_gather)
        gather(uses);
    if (is_first)
        note_head_starts(uses, memctl_now() - began_at);
}
