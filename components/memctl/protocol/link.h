/* SPDX-License-Identifier: BSD-3-Clause */
/* The system calls of an exchange with papi_memctld, without the meaning of what is said. */
#ifndef MEMCTL_LINK_H
#define MEMCTL_LINK_H

#include "protocol.h"

/* What came back, unchecked. */
struct memctl_broker_answer {
    struct memctl_broker_reply reply;
    size_t length; /* as sent, which may be more than `reply` holds */
    int fds[MEMCTL_BROKER_FDS];
    size_t n_fds;
    bool lost_fds; /* more were sent than could be received */
};

/* Connects without waiting.  Returns 0 or an errno, which is EAGAIN if the queue is full. */
int memctl_broker_connect(const char *path, int *fd);

/*
 * Sends a request, and waits for the answer.  Returns 0, and then the caller owns the answer's
 * descriptors; or an errno: ECONNRESET after a hang-up, ETIMEDOUT at `deadline` by memctl_now.
 */
int memctl_broker_exchange(int fd, const void *request, size_t length, uint64_t deadline,
                           struct memctl_broker_answer *answer);

/* Closes the answer's descriptors. */
void memctl_broker_discard(struct memctl_broker_answer *answer);

#endif
