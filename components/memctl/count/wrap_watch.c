/* SPDX-License-Identifier: BSD-3-Clause */
#include "wrap_watch.h"

#include <inttypes.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "../base/clock.h"
#include "../base/poller.h"

enum {
    READS_PER_WRAP = 5
};

struct memctl_wrap_watch {
    uint64_t wrap_ns;
    _Atomic uint64_t read_at; /* by either thread */
    atomic_bool has_missed;

    pid_t pid; /* of the process that has the thread; 0 without one */
    struct memctl_poller poller;
    pthread_mutex_t lock;

    struct memctl_uses uses; /* the thread's own, so the set never waits for it */
};

/* Whoever sees the new time also sees the miss. */
static void note_read(struct memctl_wrap_watch *watch)
{
    const uint64_t last = atomic_load(&watch->read_at);
    const uint64_t now = memctl_now();

    if (now > last + watch->wrap_ns)
        atomic_store(&watch->has_missed, true);
    atomic_store(&watch->read_at, now);
}

static uint64_t poll_groups(void *context)
{
    struct memctl_wrap_watch *watch = context;
    const uint64_t period = watch->wrap_ns / READS_PER_WRAP;
    const uint64_t due = atomic_load(&watch->read_at) + period;
    const uint64_t now = memctl_now();

    if (now < due)
        return due - now;
    memctl_uses_read(&watch->uses);
    if (watch->uses.error.status == MEMCTL_OK)
        note_read(watch);
    return period;
}

/* The thread must get none of the program's signals. */
static int start_thread(struct memctl_wrap_watch *watch)
{
    sigset_t all;
    sigset_t former;

    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &former);

    const int status = memctl_poller_start(&watch->poller, &watch->lock, poll_groups, watch);

    pthread_sigmask(SIG_SETMASK, &former, NULL);
    watch->pid = status == MEMCTL_OK ? getpid() : 0;
    return status;
}

int memctl_wrap_watch_start(const struct memctl_uses *uses, struct memctl_wrap_watch **result)
{
    const uint32_t wrap_ms = uses->machine->kinds[0].type->wrap_ms;

    *result = NULL;
    if (wrap_ms == 0 || uses->n == 0)
        return MEMCTL_OK;

    struct memctl_wrap_watch *watch = calloc(1, sizeof(*watch));

    if (!watch)
        return MEMCTL_FAIL_NO_MEMORY();
    *result = watch;
    watch->wrap_ns = wrap_ms * MEMCTL_MILLISECOND;
    atomic_init(&watch->read_at, memctl_now());
    pthread_mutex_init(&watch->lock, NULL);

    int status = memctl_uses_copy(&watch->uses, uses);

    if (status == MEMCTL_OK) {
        memctl_uses_acquire(&watch->uses, false);
        status = memctl_error_raise(&watch->uses.error);
    }
    return status == MEMCTL_OK ? start_thread(watch) : status;
}

int memctl_wrap_watch_check(struct memctl_wrap_watch *watch)
{
    note_read(watch);
    if (!atomic_load(&watch->has_missed))
        return MEMCTL_OK;
    return MEMCTL_FAIL(MEMCTL_LOST,
                       "a counter may have wrapped unseen, because this process was stopped, or "
                       "for another reason did not read it, for over %" PRIu64 " ms",
                       watch->wrap_ns / MEMCTL_MILLISECOND);
}

void memctl_wrap_watch_stop(struct memctl_wrap_watch *watch)
{
    if (!watch)
        return;
    if (watch->pid == getpid())
        memctl_poller_stop(&watch->poller);
    memctl_uses_release(&watch->uses, true);
    memctl_uses_free(&watch->uses);
    free(watch);
}
