/* SPDX-License-Identifier: BSD-3-Clause */
/* The broker's answer to a client, and the descriptors that go with it. */
#ifndef MEMCTLD_REPLY_H
#define MEMCTLD_REPLY_H

#include "source/broker/client.h"

struct reply {
    struct memctl_v2_reply message; /* of which version 1 sends only `common` */
    size_t n_fds;
    int fds[MEMCTL_BROKER_FDS]; /* others own them */
};

/*
 * Sends a verdict with the current reason, without waiting.  Returns whether it went.  If too many
 * descriptors are on their way already, the client is told to ask again.
 */
bool reply_send(int fd, uint32_t version, enum memctl_verdict verdict, struct reply *reply);

/* Returns whether the client has read all replies, or has gone. */
bool reply_was_read(int fd);

#endif
