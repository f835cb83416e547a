/* SPDX-License-Identifier: BSD-3-Clause */
/* Groups of perf descriptors, for the controllers that have a kernel driver. */
#ifndef MEMCTL_PERF_H
#define MEMCTL_PERF_H

#include "../backend.h"

/* What a read() gives for a pass of one counter. */
struct memctl_perf_single {
    uint64_t count;
    uint64_t enabled_ns;
    uint64_t running_ns;
    uint64_t id;
};

/* A group's handle starts with this. */
struct memctl_perf_group {
    int fds[MEMCTL_MAX_COUNTERS]; /* the leader first; -1 where there is none */
    atomic_bool is_closed;        /* by the program: its numbers are not to be read again */
};

extern const struct memctl_backend_ops memctl_perf_backend;

/*
 * Opens a pass as one disabled group, with a descriptor for each counter, the leader first.  On
 * failure none stays open: MEMCTL_DENIED without permission, MEMCTL_ABSENT if the kernel rejects
 * the leader, as it does for a box that this socket lacks.
 */
int memctl_perf_open(const struct memctl_machine *machine, const struct memctl_box *box,
                     const struct memctl_pass *pass, bool is_pinned, int *fds);

/* ---- The steps of the back end, from which borrow/ builds its own ---- */

/* Gives the group a zeroed handle of this size, without descriptors. */
int memctl_perf_add_handle(struct memctl_group *group, size_t size);

/*
 * Comes before a new group is opened, and finishes the probe of a die that is unproven.  Joining a
 * group needs no proof, since its opener had one.  MEMCTL_CONFLICT if the clocks are still hidden.
 */
int memctl_perf_prove(const struct memctl_group *group);

/* Opens the group's counters, disabled.  After a failure the handle must still be closed. */
int memctl_perf_open_group(struct memctl_group *group);

/* Returns whether a descriptor is that of the event with this id. */
bool memctl_perf_is_event(int fd, uint64_t id);

int memctl_perf_enable(const struct memctl_group *group);

/* Enables a new group.  MEMCTL_CONFLICT if it is pinned, and has got no counters. */
int memctl_perf_start(struct memctl_group *group);

/* Disables a group that has just been read, and so still has its descriptors. */
int memctl_perf_pause(const struct memctl_group *group);

/* Disables a group through those of its descriptors that the program has left alone. */
void memctl_perf_stop(const struct memctl_group *group);

/* Closes the descriptors that are still the group's.  It keeps errno. */
void memctl_perf_close_fds(const struct memctl_group *group);

/* These are as in struct memctl_backend_ops. */
int memctl_perf_read(struct memctl_member *members, size_t n, size_t *n_read);
void memctl_perf_check_fds(const struct memctl_member *members, size_t n);
int memctl_perf_probe(struct memctl_backend *backend, struct memctl_machine *machine);

#endif
