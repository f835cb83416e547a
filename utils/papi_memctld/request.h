/* SPDX-License-Identifier: BSD-3-Clause */
/* The only code that parses what a client sent.  It does no I/O. */
#ifndef MEMCTLD_REQUEST_H
#define MEMCTLD_REQUEST_H

#include "source/broker/client.h"

/* A group that may be opened. */
struct wanted_group {
    const struct memctl_box *box; /* one of the machine's */
    struct memctl_pass pass;
    bool is_pinned;
};

/* A request that may be granted. */
struct order {
    uint32_t version;                 /* of the reply; set even if the request is refused */
    enum memctl_broker_action action; /* in version 2 */
    size_t n_groups;                  /* in a refusal, those before the one at fault */
    struct wanted_group groups[MEMCTL_BROKER_GROUPS];
};

/* Checks a request against the machine's tables.  It sets the reason unless it returns MEMCTL_OK.
 */
int request_parse(const struct memctl_machine *machine, const void *bytes, size_t length,
                  struct order *order);

#endif
