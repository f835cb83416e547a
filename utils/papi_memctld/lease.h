/* SPDX-License-Identifier: BSD-3-Clause */
/* A lease is a connection's hold on some rows.  It ends with a hang-up, or soon after parking. */
#ifndef MEMCTLD_LEASE_H
#define MEMCTLD_LEASE_H

#include <sys/socket.h>

#include "rows.h"

enum {
    MAX_USER_COUNTERS = 4096 /* that were opened for one user's leases */
};

/* The broker's answer to a client.  Others own the descriptors. */
struct reply {
    struct memctl_broker_reply message;
    size_t n_rows;
    int fds[MEMCTL_BROKER_FDS];
    size_t n_fds;
};

struct lease {
    struct lease *next;
    int connection; /* the server's */
    struct ucred peer;
    struct rows rows; /* none once it is revoked */
    struct board *board;
    struct memctl_lease_page *page;
    size_t page_size;
    int page_fd; /* until the reply has been sent */
    uint32_t n_readings;
    uint64_t parked_at; /* by memctl_now, when the client last said so; or 0 */
};

struct leases {
    struct lease *first;
    struct memctl_pool *pool;
    bool has_bpf;
};

/* Grants a lease for the order, and fills in the reply.  After a failure it gives none. */
int lease_create(struct leases *leases, const struct order *order, int connection,
                 struct ucred peer, struct reply *reply, struct lease **result);

/* Closes the descriptors that only the reply needed. */
void lease_note_sent(struct lease *lease);

/* Acts on a client's message.  Returns false if it is none of the protocol's. */
bool lease_hear(struct lease *lease, char message);

/* Revokes and frees a lease, which may be NULL. */
void lease_destroy(struct leases *leases, struct lease *lease);

/* Revokes the leases that have been parked for too long.  Returns when the next is due. */
uint64_t leases_expire(const struct leases *leases, uint64_t now);

/* Revokes all leases; or with `only_idle`, those that are parked or whose clients have hung up. */
void leases_revoke(const struct leases *leases, bool only_idle);

/* Names a process that has a lease on a group, as the pool wants it. */
void leases_name_user(const void *leases, const struct memctl_group *group,
                      struct memctl_text *name);

#endif
