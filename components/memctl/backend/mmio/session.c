/* SPDX-License-Identifier: BSD-3-Clause */
#include "session.h"

#include <signal.h>
#include <unistd.h>

#include "../../base/clock.h"

/* The more often the counters are polled, the more of the safe time is left for a delay. */
#define LONGEST_PERIOD_NS (100 * MEMCTL_MILLISECOND)
#define SHORTEST_PERIOD_NS MEMCTL_MILLISECOND
enum {
    POLLS_PER_SAFE_TIME = 8
};

/* The sessions that have a poller.  The lock is held to start or stop a group in any session. */
static pthread_mutex_t open_sessions_lock = PTHREAD_MUTEX_INITIALIZER;
static struct memctl_session *open_sessions;

/* Takes a lock with all signals blocked, so that no handler can wait for its own thread. */
static void lock_masked(pthread_mutex_t *lock, sigset_t *former)
{
    sigset_t all;

    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, former);
    pthread_mutex_lock(lock);
}

static void unlock_masked(pthread_mutex_t *lock, const sigset_t *former)
{
    pthread_mutex_unlock(lock);
    pthread_sigmask(SIG_SETMASK, former, NULL);
}

/* Takes a session off the list, and unmaps its window.  A forked child has no poller to end. */
static void close_session(struct memctl_session *session)
{
    struct memctl_session **link = &open_sessions;

    while (*link && *link != session)
        link = &(*link)->next;
    if (!*link)
        return;
    *link = session->next;
    if (session->pid == getpid())
        memctl_poller_stop(&session->poller);
    memctl_device_close(&session->device);
}

void memctl_session_init(struct memctl_session *session, const struct memctl_window *window,
                         const struct memctl_map *map)
{
    *session = (struct memctl_session){.window = window, .map = map, .pid = getpid()};
    pthread_mutex_init(&session->lock, NULL);
}

void memctl_session_end(struct memctl_session *session)
{
    sigset_t mask;

    lock_masked(&open_sessions_lock, &mask);
    close_session(session);
    unlock_masked(&open_sessions_lock, &mask);
    /* The parent's poller may have held the lock at the fork. */
    if (session->pid == getpid())
        pthread_mutex_destroy(&session->lock);
}

/* ---- With the session's lock.  A group has its registers exactly while it is counting. ---- */

static void restore_registers(const struct memctl_mmio_group *group)
{
    struct memctl_session *session = group->session;

    memctl_regs_restore(&session->saved_regs, &session->device, group->writes, group->n_writes);
}

static void halt(struct memctl_mmio_group *group, enum memctl_mmio_state state)
{
    if (group->state == MEMCTL_MMIO_COUNTING)
        restore_registers(group);
    group->state = state;
}

static void sample(struct memctl_mmio_group *group)
{
    if (group->state != MEMCTL_MMIO_COUNTING)
        return;
    memctl_mmio_group_sample(group, &group->session->device);
    if (group->state != MEMCTL_MMIO_COUNTING)
        restore_registers(group);
}

static uint64_t sample_all(void *context)
{
    const struct memctl_session *session = context;
    uint64_t period = LONGEST_PERIOD_NS;

    for (struct memctl_mmio_group *group = session->groups; group; group = group->next) {
        sample(group);
        if (group->state == MEMCTL_MMIO_COUNTING && group->safe_ns / POLLS_PER_SAFE_TIME < period)
            period = group->safe_ns / POLLS_PER_SAFE_TIME;
    }
    return period > SHORTEST_PERIOD_NS ? period : SHORTEST_PERIOD_NS;
}

/* The pool plans around every sound group, so one that is in the way has been given up. */
static void make_room(const struct memctl_mmio_group *group)
{
    for (struct memctl_mmio_group *other = group->session->groups; other; other = other->next)
        if (other->state == MEMCTL_MMIO_COUNTING && other->kind == group->kind &&
            (other->counters & group->counters))
            halt(other, MEMCTL_MMIO_REPLACED);
}

static int program(struct memctl_mmio_group *group)
{
    struct memctl_session *session = group->session;

    /* A shared enable that was disturbed is written anew only when all its users have noticed. */
    sample_all(session);
    make_room(group);
    memctl_regs_save_and_write(&session->saved_regs, &session->device, group->writes,
                               group->n_writes);
    memctl_mmio_group_begin(group, &session->device);
    if (group->state != MEMCTL_MMIO_COUNTING)
        restore_registers(group);
    group->next = session->groups;
    session->groups = group;
    memctl_poller_wake(&session->poller);
    return memctl_mmio_group_status(group);
}

/* ---- With the lock of the open sessions ---- */

static int open_session(struct memctl_session *session)
{
    int status = memctl_device_open(&session->device, session->window, session->map);

    if (status == MEMCTL_OK)
        status = memctl_device_lock(&session->device, session->map);
    if (status == MEMCTL_OK)
        status = memctl_poller_start(&session->poller, &session->lock, sample_all, session);
    if (status != MEMCTL_OK) {
        memctl_device_close(&session->device);
        return status;
    }
    session->next = open_sessions;
    open_sessions = session;
    return MEMCTL_OK;
}

static void stop(struct memctl_mmio_group *group)
{
    struct memctl_session *session = group->session;
    struct memctl_mmio_group **link = &session->groups;

    while (*link && *link != group)
        link = &(*link)->next;
    if (!*link)
        return;
    pthread_mutex_lock(&session->lock);
    halt(group, MEMCTL_MMIO_STOPPED);
    *link = group->next;
    pthread_mutex_unlock(&session->lock);
    if (!session->groups)
        close_session(session);
}

static int start(struct memctl_mmio_group *group)
{
    struct memctl_session *session = group->session;
    int status = session->device.registers ? MEMCTL_OK : open_session(session);

    if (status != MEMCTL_OK)
        return status;
    pthread_mutex_lock(&session->lock);
    status = program(group);
    pthread_mutex_unlock(&session->lock);
    if (status != MEMCTL_OK)
        stop(group);
    return status;
}

static void halt_all(struct memctl_session *session)
{
    pthread_mutex_lock(&session->lock);
    for (struct memctl_mmio_group *group = session->groups; group; group = group->next)
        halt(group, MEMCTL_MMIO_UNLOADED);
    pthread_mutex_unlock(&session->lock);
}

/* ---- Without a lock ---- */

/* Ends the pollers before dlclose unmaps their code.  At exit it follows other destructors. */
__attribute__((destructor(101))) static void close_all_sessions(void)
{
    sigset_t mask;

    lock_masked(&open_sessions_lock, &mask);
    while (open_sessions) {
        if (open_sessions->pid == getpid())
            halt_all(open_sessions);
        close_session(open_sessions);
    }
    unlock_masked(&open_sessions_lock, &mask);
}

int memctl_session_start(struct memctl_mmio_group *group)
{
    sigset_t mask;

    lock_masked(&open_sessions_lock, &mask);

    const int status = start(group);

    unlock_masked(&open_sessions_lock, &mask);
    return status;
}

void memctl_session_stop(struct memctl_mmio_group *group)
{
    sigset_t mask;

    lock_masked(&open_sessions_lock, &mask);
    stop(group);
    unlock_masked(&open_sessions_lock, &mask);
}

int memctl_session_read(struct memctl_mmio_group *group, struct memctl_reading *reading)
{
    sigset_t mask;

    lock_masked(&group->session->lock, &mask);
    sample(group);
    *reading = group->reading;

    const int status = memctl_mmio_group_status(group);

    unlock_masked(&group->session->lock, &mask);
    return status;
}
