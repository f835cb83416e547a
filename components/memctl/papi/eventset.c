/* SPDX-License-Identifier: BSD-3-Clause */
#include "eventset.h"

#include <stdlib.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct memctl_eventset *eventsets;

int memctl_eventset_create(const struct memctl *core, struct memctl_options options,
                           const void *thread_context, struct memctl_eventset **result)
{
    struct memctl_eventset *eventset = calloc(1, sizeof(*eventset));
    const int status =
        eventset ? memctl_set_create(core, options, &eventset->set) : MEMCTL_FAIL_NO_MEMORY();

    if (status != MEMCTL_OK) {
        free(eventset);
        return status;
    }
    memctl_guard_init(&eventset->guard);
    eventset->thread_context = thread_context;
    pthread_mutex_lock(&lock);
    eventset->next = eventsets;
    eventset->link = &eventsets;
    if (eventsets)
        eventsets->link = &eventset->next;
    eventsets = *result = eventset;
    pthread_mutex_unlock(&lock);
    return MEMCTL_OK;
}

static void unlink_eventset(const struct memctl_eventset *eventset)
{
    *eventset->link = eventset->next;
    if (eventset->next)
        eventset->next->link = eventset->link;
}

/* A set that a fork left half changed cannot be freed.  Its groups close with the core. */
static void free_eventset(struct memctl_eventset *eventset)
{
    if (memctl_guard_enter_to_change(&eventset->guard) == MEMCTL_OK) {
        memctl_set_destroy(eventset->set);
        memctl_guard_leave(&eventset->guard);
    }
    free(eventset);
}

void memctl_eventset_destroy(struct memctl_eventset *eventset)
{
    if (!eventset)
        return;
    pthread_mutex_lock(&lock);
    unlink_eventset(eventset);
    pthread_mutex_unlock(&lock);
    free_eventset(eventset);
}

static struct memctl_eventset *take_next(const void *thread_context)
{
    pthread_mutex_lock(&lock);

    struct memctl_eventset *eventset = eventsets;

    while (eventset && thread_context && eventset->thread_context != thread_context)
        eventset = eventset->next;
    if (eventset)
        unlink_eventset(eventset);
    pthread_mutex_unlock(&lock);
    return eventset;
}

void memctl_eventsets_destroy(const void *thread_context)
{
    for (struct memctl_eventset *eventset = NULL; (eventset = take_next(thread_context));)
        free_eventset(eventset);
}

void memctl_eventsets_at_fork(enum memctl_fork_stage stage)
{
    if (stage == MEMCTL_FORK_BEFORE) {
        pthread_mutex_lock(&lock);
        return;
    }
    for (struct memctl_eventset *eventset = eventsets; eventset && stage == MEMCTL_FORK_IN_CHILD;
         eventset = eventset->next)
        memctl_guard_after_fork(&eventset->guard);
    pthread_mutex_unlock(&lock);
}
