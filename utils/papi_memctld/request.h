/* SPDX-License-Identifier: BSD-3-Clause */
/* The only code that parses a client's request.  It does no I/O. */
#ifndef MEMCTLD_REQUEST_H
#define MEMCTLD_REQUEST_H

#include "alloc/pass.h"
#include "protocol/protocol.h"

/* A row that may be granted. */
struct order_row {
    const struct memctl_box *box; /* one of the machine's; in a probe, NULL if it has no such box */
    bool is_pinned;
    struct memctl_needs needs; /* in the request's order */
    struct memctl_pass pass;   /* in which an idle box counts them */
    struct memctl_need storage[MEMCTL_MAX_COUNTERS];
};

/* A request that may be granted. */
struct order {
    enum memctl_broker_action action;
    size_t n_rows; /* in a refusal, those before the one at fault */
    struct order_row rows[MEMCTL_BROKER_ROWS];
};

/* Checks a request against the machine's tables. */
int request_parse(const struct memctl_machine *machine, const void *bytes, size_t length,
                  struct order *order);

#endif
