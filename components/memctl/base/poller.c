/* SPDX-License-Identifier: BSD-3-Clause */
#include "poller.h"

#include <errno.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <unistd.h>

#include "clock.h"

#define LOOK_AROUND_NS (100 * MEMCTL_MILLISECOND)

/* A forked child has none of its parent's pollers, so their number is that of one process. */
static atomic_uint n_pollers;
static _Atomic pid_t counted_in;

static struct timespec after(uint64_t ns)
{
    struct timespec time = {0, 0};

    clock_gettime(CLOCK_MONOTONIC, &time);
    ns += (uint64_t)time.tv_nsec;
    time.tv_sec += (time_t)(ns / MEMCTL_SECOND);
    time.tv_nsec = (long)(ns % MEMCTL_SECOND);
    return time;
}

/*
 * Returns whether the program's own threads have all ended.  A main thread that has ended is still
 * listed, but has no executable.  Neither call takes a descriptor from the program.
 */
static bool has_program_ended(void)
{
    struct stat tasks;
    char path[1];

    return readlink("/proc/self/exe", path, sizeof(path)) < 0 && errno == ENOENT &&
           stat("/proc/self/task", &tasks) == 0 && tasks.st_nlink == 2 + 1 + n_pollers;
}

static void *run(void *argument)
{
    struct memctl_poller *poller = argument;
    uint64_t looked_at = memctl_now();

    pthread_setname_np(pthread_self(), "memctl-poller");
    n_pollers++;
    pthread_mutex_lock(poller->lock);
    while (!poller->must_end) {
        const struct timespec next = after(poller->poll(poller->context));

        pthread_cond_timedwait(&poller->wake, poller->lock, &next);
        if (memctl_now() - looked_at >= LOOK_AROUND_NS) {
            poller->must_end |= has_program_ended();
            looked_at = memctl_now();
        }
    }
    pthread_mutex_unlock(poller->lock);
    n_pollers--;
    return NULL;
}

int memctl_poller_start(struct memctl_poller *poller, pthread_mutex_t *lock, memctl_poll *poll,
                        void *context)
{
    const pid_t pid = getpid();
    pthread_condattr_t attributes;

    if (atomic_exchange(&counted_in, pid) != pid)
        n_pollers = 0;
    *poller = (struct memctl_poller){.lock = lock, .poll = poll, .context = context};
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&poller->wake, &attributes);
    pthread_condattr_destroy(&attributes);

    const int error = pthread_create(&poller->thread, NULL, run, poller);

    if (error == 0)
        return MEMCTL_OK;
    pthread_cond_destroy(&poller->wake);
    return MEMCTL_FAIL_ERRNO(error, "cannot start the thread that follows the counters' wraps");
}

void memctl_poller_wake(struct memctl_poller *poller)
{
    pthread_cond_signal(&poller->wake);
}

void memctl_poller_stop(struct memctl_poller *poller)
{
    pthread_mutex_lock(poller->lock);
    poller->must_end = true;
    memctl_poller_wake(poller);
    pthread_mutex_unlock(poller->lock);
    /* As the last thread, it runs the program's exit handlers itself. */
    if (!pthread_equal(poller->thread, pthread_self()))
        pthread_join(poller->thread, NULL);
    pthread_cond_destroy(&poller->wake);
}
