/* SPDX-License-Identifier: BSD-3-Clause */
#include "once.h"

#include <pthread.h>
#include <stdlib.h>

#include "../base/rank.h"

struct claim {
    struct claim *next;
    const struct memctl_request *request;
    int attached_socket;
    struct memctl_once_owner *owner;
    pthread_t thread;
    bool is_orphan; /* its thread has ended, so the next set may take the event over */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct claim *claims;
static bool parent_counts;

/* Its destructor notices a thread's end.  It exists only while there are claims, for dlclose. */
static pthread_key_t thread_key;

/* Gives this process's rank on its node, by the launcher's variables; MEMCTL_ANY if none is set. */
static int local_rank(int *rank)
{
    const char *variable = memctl_local_rank_variable();
    const char *value = variable ? getenv(variable) : NULL;

    *rank = MEMCTL_ANY;
    if (!value || memctl_index(value, rank))
        return MEMCTL_OK;
    return MEMCTL_FAIL(MEMCTL_INVALID,
                       "the node's first rank is unknown, because %s is '%.64s'; unset it, or set "
                       "it to this process's rank on the node",
                       variable, value);
}

static void orphan_claims(void *unused)
{
    (void)unused;
    pthread_mutex_lock(&lock);
    for (struct claim *claim = claims; claim; claim = claim->next)
        claim->is_orphan |= pthread_equal(claim->thread, pthread_self()) != 0;
    pthread_mutex_unlock(&lock);
}

__attribute__((destructor)) static void forget_threads(void)
{
    if (claims)
        pthread_key_delete(thread_key);
}

/* Returns whether another set counts the event.  One whose thread has ended gives way. */
static bool is_taken(const struct claim *wanted)
{
    for (struct claim *claim = claims; claim; claim = claim->next) {
        if (claim->request != wanted->request ||
            claim->attached_socket != wanted->attached_socket || claim->owner == wanted->owner)
            continue;
        if (!claim->is_orphan)
            return true;
        atomic_store(&claim->owner->is_superseded, true);
    }
    return false;
}

static int take(const struct claim *wanted)
{
    struct claim *claim = malloc(sizeof(*claim));

    if (!claim || (!claims && pthread_key_create(&thread_key, orphan_claims) != 0)) {
        free(claim);
        return MEMCTL_FAIL_NO_MEMORY();
    }
    *claim = *wanted;
    claim->next = claims;
    claims = claim;
    claim->owner->has_claims = true;
    return pthread_setspecific(thread_key, &claims) == 0 ? MEMCTL_OK : MEMCTL_FAIL_NO_MEMORY();
}

int memctl_once_claim(struct memctl_once_owner *owner, const struct memctl_plan_input *input,
                      const struct memctl_request **counted)
{
    int rank = 0;
    int status = local_rank(&rank);

    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < input->n && status == MEMCTL_OK; i++) {
        const struct memctl_request *request = input->requests[i];

        if (!request || !request->scope.is_once)
            continue;

        /* Sets that are attached to different sockets count different things by one name. */
        const struct claim wanted = {
            .request = request,
            .attached_socket =
                request->scope.at.socket == MEMCTL_ANY && request->scope.at.node == MEMCTL_ANY
                    ? input->attached_socket
                    : MEMCTL_ANY,
            .owner = owner,
            .thread = pthread_self(),
        };

        if (rank > 0 || parent_counts || is_taken(&wanted))
            counted[i] = NULL;
        else
            status = take(&wanted);
    }
    pthread_mutex_unlock(&lock);
    return status;
}

void memctl_once_release(struct memctl_once_owner *owner)
{
    if (!owner->has_claims)
        return;
    pthread_mutex_lock(&lock);
    for (struct claim **link = &claims; *link;) {
        struct claim *claim = *link;

        if (claim->owner == owner) {
            *link = claim->next;
            free(claim);
        } else {
            link = &claim->next;
        }
    }
    if (!claims)
        pthread_key_delete(thread_key);
    owner->has_claims = false;
    atomic_store(&owner->is_superseded, false);
    pthread_mutex_unlock(&lock);
}

void memctl_once_at_fork(enum memctl_fork_stage stage)
{
    if (stage == MEMCTL_FORK_BEFORE) {
        pthread_mutex_lock(&lock);
        return;
    }
    parent_counts |= stage == MEMCTL_FORK_IN_CHILD && claims;
    pthread_mutex_unlock(&lock);
}
