/* SPDX-License-Identifier: BSD-3-Clause */
/* What each user may take of the broker: connections, requests and lines of the log.  No I/O. */
#ifndef MEMCTLD_QUOTA_H
#define MEMCTLD_QUOTA_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

enum {
    MAX_CONNECTIONS = 4096,
    MAX_USER_CONNECTIONS = 1024,
    DEFAULT_RATE = 10000,
    REFUSALS_LOGGED_AT_ONCE = 20,
};

/* Each allowance is kept as the time, in nanoseconds, at which it will be whole again. */
struct account {
    uid_t uid;
    size_t n_connections;
    uint64_t requests_until;
    uint64_t grants_logged_until;
    uint64_t refusals_logged_until;
    uint64_t round; /* of the server's loop, in which it has sent `n_messages` */
    size_t n_messages;
};

struct quota {
    uint64_t rate;          /* requests per second and user; that many may also come at once */
    size_t max_connections; /* at most MAX_CONNECTIONS */
    size_t n_connections;
    size_t n_accounts;
    struct account accounts[MAX_CONNECTIONS];
};

/* Returns a user's account, which is valid while it has a connection; or NULL if none is free. */
struct account *quota_account(struct quota *quota, uid_t uid, uint64_t now);

/* Counts a connection, and says in `due` when it may be served.  Returns false at a limit. */
bool quota_enter(struct quota *quota, struct account *account, uint64_t now, uint64_t *due);

/* Counts a connection's end. */
void quota_leave(struct quota *quota, struct account *account);

/* Counts a message, unless the user has sent `most` in this round of the server's loop. */
bool quota_may_speak(struct account *account, uint64_t round, size_t most);

/* Returns whether to log: once a second for a user's grants, and for refusals after a few. */
bool quota_may_log(struct account *account, bool is_grant, uint64_t now);

#endif
