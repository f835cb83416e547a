/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The back end by which one user's processes share perf groups, with no daemon, thread or signal.
 * Whoever opens a group publishes it in the registry, and others copy it from any of its users.
 * Nobody resets it, and only its last user disables it.  Nothing here waits for another process.
 *
 * A new user posts its holding and then changes the slot.  One that leaves withdraws its holding,
 * looks for others and then changes the slot.  So of two that race, one always notices the other.
 */
#include <errno.h>
#include <stdlib.h>
#include <sys/auxv.h>

#include "../../base/clock.h"
#include "../../base/trace.h"
#include "../perf/perf.h"
#include "copy.h"
#include "history.h"

/* The kernel has closed a dead process's descriptors well within this time. */
#define CLOSING_NS (500 * MEMCTL_MILLISECOND)

struct state {
    struct memctl_history history;
    struct memctl_registry registry;
    struct memctl_error no_registry; /* why it is detached */
    size_t n_published;              /* groups of this process that have a holding */

    /* These describe the box that was listed last. */
    struct memctl_slot listed;
    struct memctl_group others[MEMCTL_SLOTS_PER_BOX];
    uint64_t unreachable[MEMCTL_SLOTS_PER_BOX]; /* the ids of groups that cannot be copied */
};

struct handle {
    struct memctl_perf_group perf;
    struct memctl_slot slot;
    bool is_published;
    atomic_bool is_condemned; /* PR_TASK_PERF_EVENTS_ENABLE may have started it again since */
};

static struct state *state_of(const struct memctl_group *group)
{
    return group->backend->state;
}

static bool is_joinable(const struct memctl_slot *slot)
{
    return memctl_slot_state(slot) == MEMCTL_SLOT_STARTING ||
           memctl_slot_state(slot) == MEMCTL_SLOT_RUNNING;
}

/* Looks at the slot anew, and returns whether others may still join this group in it. */
static bool is_on_offer(struct memctl_slot *slot, uint64_t id)
{
    memctl_slot_look(slot);
    return is_joinable(slot) && memctl_slot_id(slot) == id;
}

static bool has_other_user(const struct memctl_slot *slot, uint64_t id, int *pid)
{
    struct memctl_holding holding;

    for (size_t process = 0; memctl_holding_next(slot, id, &process, &holding); process++)
        if (holding.is_user && memctl_holding_is_alive(&holding, pid))
            return true;
    return false;
}

/* Frees the slot of a group that has been disabled, unless somebody else has done so. */
static void free_slot(struct memctl_slot *slot, uint64_t id)
{
    do
        memctl_slot_look(slot);
    while (memctl_slot_state(slot) == MEMCTL_SLOT_STOPPING && memctl_slot_id(slot) == id &&
           !memctl_slot_change(slot, MEMCTL_SLOT_FREE));
}

/* ---- Listing ---- */

/*
 * Ends a group whose users have died, or whose last user got SIGSTOP before it could disable it.
 * The change of the slot keeps that user from restarting the group later.
 */
static void finish_stop(struct memctl_slot slot, const struct memctl_group *group)
{
    if (!memctl_slot_change(&slot, MEMCTL_SLOT_STOPPING))
        return;
    memctl_disable_listed(&slot, group);
    atomic_store(memctl_slot_vacated_at(&slot), memctl_now());
    free_slot(&slot, group->ids[0]);
}

/* Adds a slot's group to the list.  Returns false if the box must be looked at again. */
static bool list_slot(struct state *state, const struct memctl_slot *slot,
                      struct memctl_group **first)
{
    struct memctl_group *other = &state->others[slot->index];

    if (memctl_slot_state(slot) == MEMCTL_SLOT_FREE)
        return true;
    if (!memctl_slot_describe(slot, other))
        return false;
    if (memctl_holding_is_for(slot, other->ids[0]))
        return true;
    if (!is_joinable(slot) || !has_other_user(slot, other->ids[0], &other->pid)) {
        finish_stop(*slot, other);
        return false;
    }
    other->is_unreachable = state->unreachable[slot->index] == other->ids[0];
    other->next = *first;
    *first = other;
    return true;
}

static struct memctl_group *list(struct memctl_backend *backend, const struct memctl_box *box,
                                 struct memctl_group *own)
{
    struct state *state = backend->state;
    struct memctl_slot *slot = &state->listed;
    struct memctl_group *first = own;

    *slot = (struct memctl_slot){&state->registry, (size_t)(box - backend->machine->boxes), 0, 0};
    while (state->registry.memory && slot->index < MEMCTL_SLOTS_PER_BOX) {
        if (slot->index == 0) {
            memctl_slot_look(slot);
            first = own;
        }
        state->others[slot->index].box = box;
        slot->index = list_slot(state, slot, &first) ? slot->index + 1 : 0;
    }
    return first;
}

/* ---- Becoming a user, and leaving ---- */

static void post_holding(const struct memctl_group *group, bool is_user)
{
    const struct handle *handle = group->handle;

    memctl_holding_post(&handle->slot, group->ids[0], handle->perf.fds, is_user);
}

/* A set-uid program, or one with capabilities, shows its counts to no other process. */
static void note_published(struct memctl_group *group)
{
    struct handle *handle = group->handle;

    handle->is_published = true;
    state_of(group)->n_published++;
    if (!getauxval(AT_SECURE))
        group->board = memctl_slot_board(&handle->slot, group->box->at.socket, group->ids[0]);
}

/* Offers a disabled group, unless the box has changed since it was listed.  It may stay private. */
static int publish(struct memctl_group *group)
{
    struct handle *handle = group->handle;

    handle->slot = state_of(group)->listed;
    if (!handle->slot.registry->memory || !memctl_slot_reserve(&handle->slot, group))
        return MEMCTL_OK;
    post_holding(group, true);

    const bool is_first = memctl_slot_change(&handle->slot, MEMCTL_SLOT_STARTING);

    memctl_slot_unreserve(&handle->slot);
    if (is_first)
        note_published(group);
    else
        memctl_holding_remove(&handle->slot, group->ids[0]);
    return is_first ? MEMCTL_OK : MEMCTL_CHANGED;
}

/* Moves the group's slot to another state, if it is still on offer.  Returns whether it was. */
static bool set_state(const struct memctl_group *group, enum memctl_slot_state state)
{
    const struct handle *handle = group->handle;
    struct memctl_slot slot = handle->slot;

    while (handle->is_published && is_on_offer(&slot, group->ids[0]))
        if (memctl_slot_change(&slot, state))
            return true;
    return false;
}

static int join(struct memctl_group *group)
{
    struct state *state = state_of(group);
    struct handle *handle = group->handle;
    struct memctl_slot *slot = &handle->slot;

    *slot = state->listed;
    for (slot->index = 0; !is_joinable(slot) || state->others[slot->index].ids[0] != group->ids[0];)
        slot->index++;

    const int status = memctl_copy_group(slot, group);

    if (status == MEMCTL_OK) {
        post_holding(group, true);
        while (!handle->is_published && is_on_offer(slot, group->ids[0]))
            if (memctl_slot_change(slot, memctl_slot_state(slot)))
                note_published(group);
    }
    if (handle->is_published)
        return MEMCTL_OK;
    memctl_perf_close_fds(group);
    memctl_holding_remove(slot, group->ids[0]);
    if (status == MEMCTL_DENIED)
        state->unreachable[slot->index] = group->ids[0];
    if (status == MEMCTL_ABSENT)
        finish_stop(*slot, group);
    return status == MEMCTL_SYSTEM ? status : MEMCTL_CHANGED;
}

/* Ends this process's use.  Returns whether it was the last user, and so must disable the group. */
static bool withdraw(const struct memctl_group *group)
{
    struct handle *handle = group->handle;
    int pid = 0;

    if (!handle->is_published)
        return true;
    /* If the slot has passed to another group, this process may be a user of that one. */
    if (!memctl_holding_is_for(&handle->slot, group->ids[0]))
        return false;
    post_holding(group, false);
    while (is_on_offer(&handle->slot, group->ids[0]) &&
           !has_other_user(&handle->slot, group->ids[0], &pid))
        if (memctl_slot_change(&handle->slot, MEMCTL_SLOT_STOPPING))
            return true;
    return false;
}

static void unpublish(const struct memctl_group *group)
{
    struct handle *handle = group->handle;

    if (!handle->is_published)
        return;
    memctl_holding_remove(&handle->slot, group->ids[0]);
    handle->is_published = false;
    state_of(group)->n_published--;
}

/* ---- The back end ---- */

/* In this order, whoever keeps the counters busy can be found. */
static void close_group(struct memctl_group *group)
{
    struct handle *handle = group->handle;

    if (!group->is_inherited && group->parked_at == 0 &&
        (withdraw(group) || memctl_slot_state(&handle->slot) == MEMCTL_SLOT_STOPPING ||
         atomic_load(&handle->is_condemned))) {
        memctl_perf_stop(group);
        if (handle->is_published)
            free_slot(&handle->slot, group->ids[0]);
    }
    memctl_perf_close_fds(group);
    if (!group->is_inherited)
        unpublish(group);
    free(handle);
}

static int explain_conflict(const struct memctl_group *group)
{
    const struct state *state = state_of(group);

    if (!state->registry.memory)
        return MEMCTL_FAIL(MEMCTL_CONFLICT,
                           "%s.  If that is this user's, its counters cannot be borrowed because "
                           "%s; " MEMCTL_SHARING_REMEDY,
                           memctl_reason(), state->no_registry.reason);
    memctl_reason_set(
        "%s, or if it uses memctl, run papi_memctld, through which all can share them",
        memctl_reason());
    return memctl_now() - atomic_load(memctl_slot_vacated_at(&state->listed)) < CLOSING_NS
               ? MEMCTL_TRANSIENT
               : MEMCTL_CONFLICT;
}

static int start(struct memctl_group *group)
{
    const struct handle *handle = group->handle;

    if (handle->is_published && memctl_slot_state(&handle->slot) == MEMCTL_SLOT_RUNNING)
        return MEMCTL_OK;

    const int status = memctl_perf_start(group);

    if (status == MEMCTL_OK)
        set_state(group, MEMCTL_SLOT_RUNNING);
    return status == MEMCTL_CONFLICT ? explain_conflict(group) : status;
}

static int open_new(struct memctl_group *group)
{
    int status = memctl_perf_prove(group);

    if (status == MEMCTL_CONFLICT)
        return explain_conflict(group);
    if (status == MEMCTL_OK)
        status = memctl_perf_open_group(group);
    for (size_t i = 0; i < group->pass.n_counters && status == MEMCTL_OK; i++)
        memctl_history_note(&state_of(group)->history, group->ids[i]);
    return status;
}

static int acquire(struct memctl_group **groups, size_t n, size_t *culprit)
{
    struct memctl_group *group = groups[0];
    const bool is_listed = group->ids[0] != 0;
    int status = memctl_perf_add_handle(group, sizeof(struct handle));

    (void)n;
    *culprit = 0;
    if (status != MEMCTL_OK)
        return status;
    status = is_listed ? join(group) : open_new(group);
    if (status == MEMCTL_OK && is_listed)
        MEMCTL_TRACE("joined another process's group on %s of socket %d", group->box->pmu,
                     group->box->at.socket);
    else if (status == MEMCTL_OK)
        status = publish(group);
    if (status == MEMCTL_OK)
        status = start(group);
    if (status != MEMCTL_OK)
        close_group(group);
    return status;
}

/* A process that is not the last keeps nothing, or the counters would outlive the last. */
static bool park(struct memctl_group *group)
{
    struct handle *handle = group->handle;

    if (!withdraw(group) || memctl_perf_pause(group) != MEMCTL_OK ||
        (handle->is_published && !memctl_slot_change(&handle->slot, MEMCTL_SLOT_FREE)))
        return false;
    unpublish(group);
    return true;
}

static int unpark(struct memctl_group *group)
{
    int status = memctl_history_may_restart(&state_of(group)->history, group) ? publish(group)
                                                                              : MEMCTL_CONFLICT;

    if (status != MEMCTL_OK)
        return status;
    group->parked_at = 0;
    status = memctl_perf_enable(group);
    if (status == MEMCTL_OK)
        set_state(group, MEMCTL_SLOT_RUNNING);
    return status;
}

static void condemn(struct memctl_group *group)
{
    struct handle *handle = group->handle;
    struct memctl_slot slot = handle->slot;
    const bool was_on_offer = set_state(group, MEMCTL_SLOT_STOPPING);

    atomic_store(&handle->is_condemned, true);
    memctl_perf_stop(group);
    if (was_on_offer)
        free_slot(&slot, group->ids[0]);
}

/* Without a registry each process opens its own groups, which is no failure. */
static int begin(struct memctl_backend *backend)
{
    struct state *state = backend->state;

    if (state->n_published == 0 && !memctl_registry_is_current(&state->registry)) {
        memctl_registry_detach(&state->registry);
        state->no_registry.status = MEMCTL_OK;
        memctl_error_note(&state->no_registry,
                          memctl_registry_attach(&state->registry, backend->machine));
        if (!state->registry.memory)
            MEMCTL_TRACE("groups are not shared: %s", memctl_reason());
    }
    state->history.is_current = false;
    return MEMCTL_OK;
}

static int examine(struct memctl_backend *backend)
{
    struct memctl_registry registry = {.memory = NULL};
    int status = memctl_check_copying(&backend->machine->host);

    if (status == MEMCTL_OK)
        status = memctl_registry_attach(&registry, backend->machine);
    memctl_registry_detach(&registry);
    return status;
}

static void end(struct memctl_backend *backend, bool is_child)
{
    struct state *state = backend->state;

    (void)is_child;
    memctl_registry_detach(&state->registry);
    state->n_published = 0;
}

const struct memctl_backend_ops memctl_borrow_backend = {
    .access = MEMCTL_ACCESS_DIRECT,
    .state_size = sizeof(struct state),
    .begin = begin,
    .list = list,
    .acquire = acquire,
    .check_fds = memctl_perf_check_fds,
    .read = memctl_perf_read,
    .park = park,
    .unpark = unpark,
    .condemn = condemn,
    .close = close_group,
    .find_cpu = memctl_serving_cpu,
    .examine = examine,
    .end = end,
};
