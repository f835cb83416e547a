/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Makes requests of papi_memctld, and turns its answers into statuses and reasons.  A broker that
 * is absent, hung, unwilling or of another version gives MEMCTL_DENIED.
 */
#ifndef MEMCTL_CLIENT_H
#define MEMCTL_CLIENT_H

#include "../../protocol/link.h"
#include "../backend.h"

enum {
    MEMCTL_BROKER_PATIENCE_S = 10
};

/* The back end's state. */
struct memctl_client {
    bool needs_broker;           /* the process may not open counters itself */
    _Atomic uint64_t hung_until; /* by memctl_now; so long, a broker that hung is not asked */
};

/* One request and its answer.  Without an answer, the reply has no culprit and no rival. */
struct memctl_call {
    struct memctl_broker_request request;
    struct memctl_broker_answer answer;
    int connection; /* or -1 */
};

/* Returns a call without rows, or NULL. */
struct memctl_call *memctl_call_new(enum memctl_broker_action action);

/* Adds a row to the request.  `needs` may be NULL. */
void memctl_call_add_row(struct memctl_call *call, const struct memctl_box *box,
                         const struct memctl_needs *needs, bool is_pinned);

/* Sends the request, and returns the status of the answer. */
int memctl_call_make(struct memctl_backend *backend, struct memctl_call *call);

/* Refuses a lease whose descriptors are not all there, or not what they should be. */
int memctl_call_refuse_fds(const struct memctl_backend *backend, const struct memctl_call *call);

/* Closes the connection and descriptors that are left, and frees the call.  It keeps errno. */
void memctl_call_end(struct memctl_call *call);

/* These are as in struct memctl_backend_ops. */
int memctl_client_probe(struct memctl_backend *backend, struct memctl_machine *machine);
int memctl_client_begin(struct memctl_backend *backend);
int memctl_client_examine(struct memctl_backend *backend);
int memctl_client_find_room(struct memctl_backend *backend, const struct memctl_box *box,
                            const struct memctl_needs *needs, enum memctl_room *room);

#endif
