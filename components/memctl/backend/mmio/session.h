/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * A process's use of a window.  From its first group's start to its last one's stop it has the
 * mapping, the lock against other processes and the poller; at other times, none of them.
 */
#ifndef MEMCTL_MMIO_SESSION_H
#define MEMCTL_MMIO_SESSION_H

#include "group.h"
#include "../../base/poller.h"

struct memctl_session {
    const struct memctl_window *window;
    const struct memctl_map *map;
    pid_t pid;
    struct memctl_device device;
    struct memctl_poller poller;
    struct memctl_session *next; /* among those that have a poller */

    pthread_mutex_t lock;
    struct memctl_mmio_group *groups; /* all that are not stopped */
    struct memctl_saved_regs saved_regs;
};

/* Prepares a session, without touching the device. */
void memctl_session_init(struct memctl_session *session, const struct memctl_window *window,
                         const struct memctl_map *map);

/* Ends a session whose groups have stopped, or drops a forked child's copy of its parent's. */
void memctl_session_end(struct memctl_session *session);

/* Programs the counters of one of this process's groups. */
int memctl_session_start(struct memctl_mmio_group *group);

/* Stops the group, if it was started, and restores its registers. */
void memctl_session_stop(struct memctl_mmio_group *group);

/* Reads the group's totals.  A signal handler may call it, whatever it has interrupted. */
int memctl_session_read(struct memctl_mmio_group *group, struct memctl_reading *reading);

#endif
