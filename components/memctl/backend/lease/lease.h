/* SPDX-License-Identifier: BSD-3-Clause */
/* This process's end of a lease from papi_memctld.  Each row is one of the pool's groups. */
#ifndef MEMCTL_LEASE_H
#define MEMCTL_LEASE_H

#include "../../base/descriptor.h"
#include "client.h"

/* One user's processes share their readings here.  Served reads have the last baton. */
struct memctl_user_board {
    struct memctl_baton batons[MEMCTL_BATONS + 1];
    struct memctl_notice notices[MEMCTL_BOARD_NOTICES];
};

/* A group's handle. */
struct memctl_leased_row {
    struct memctl_lease *lease;
    size_t n_needs;
    uint8_t counters[MEMCTL_MAX_COUNTERS]; /* in the group's pass, by need */
};

struct memctl_lease {
    struct memctl_descriptor connection;
    struct memctl_user_board *board;
    struct memctl_lease_page *page;
    int program; /* -1 if the broker reads for this process */
    uint32_t program_id;
    struct memctl_result *results; /* the program's */
    atomic_int failure;            /* the errno after which the broker is not asked again */

    /* These change under the pool's lock. */
    size_t n_groups;  /* that have not been closed */
    size_t n_running; /* nor parked */

    size_t n_rows;
    struct memctl_leased_row rows[];
};

/* This is as in struct memctl_backend_ops. */
int memctl_lease_read(struct memctl_member *members, size_t n, size_t *n_read);

#endif
