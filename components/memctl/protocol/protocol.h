/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * What the component and papi_memctld say to each other over SOCK_SEQPACKET, in the host's byte
 * order.  A connection carries one request and its reply.  If that grants a lease, the lease lasts
 * as long as the connection, and the broker sends nothing more.  It never sends a perf descriptor.
 */
#ifndef MEMCTL_PROTOCOL_H
#define MEMCTL_PROTOCOL_H

#include <stdatomic.h>

#include "../tables.h"

#define MEMCTL_BROKER_SOCKET "/run/papi-memctl.sock"

enum {
    MEMCTL_BROKER_MAGIC = 0x4c54434d, /* "MCTL" on a little-endian host */
    MEMCTL_BROKER_VERSION = 3,
    MEMCTL_BROKER_NAME_SIZE = 48,
    MEMCTL_BROKER_REASON_SIZE = 500,
    MEMCTL_BROKER_ROWS = 128,
};

/* Every version starts each message with this, so that a mismatch can be named. */
struct memctl_broker_header {
    uint32_t magic;
    uint32_t version;
};

/* ---- The request ---- */

enum memctl_broker_action {
    MEMCTL_ACTION_LEASE = 1,
    MEMCTL_ACTION_PROBE = 2,     /* asks which boxes can count; its rows have no needs */
    MEMCTL_ACTION_FIND_ROOM = 3, /* asks whether its one row would fit now */
};

/* What one box is to count at one time.  Every unused byte is 0. */
struct memctl_broker_row {
    char pmu[MEMCTL_BROKER_NAME_SIZE]; /* compared with the broker's own names; never a path */
    int32_t socket;
    int32_t die;
    int32_t channel;
    uint8_t is_pinned;
    uint8_t n_needs;
    uint16_t routed; /* the mask of the needs that any of their routes can count */
    struct memctl_encoding needs[MEMCTL_MAX_COUNTERS];
};

/* It is sent only as far as its last row. */
struct memctl_broker_request {
    struct memctl_broker_header header;
    uint32_t action;
    uint32_t n_rows;
    struct memctl_broker_row rows[MEMCTL_BROKER_ROWS];
};

static inline size_t memctl_broker_request_size(size_t n_rows)
{
    return offsetof(struct memctl_broker_request, rows) + n_rows * sizeof(struct memctl_broker_row);
}

/* ---- The reply ---- */

struct memctl_row_answer {
    union {
        uint32_t can_count; /* in a probe: 1 if the box can */
        uint32_t room;      /* in a search for room: an enum memctl_room */
    };
    int32_t cpu;                       /* on which the kernel reads the row */
    uint32_t n_rotating;               /* the broker's groups that take turns on its box */
    uint32_t notice;                   /* its place on the user's board */
    uint64_t key;                      /* equal in two leases if their results for the row are */
    uint64_t ids[MEMCTL_MAX_COUNTERS]; /* the kernel's, of the counters, by need */
};

/* It has an answer for each row if its status is MEMCTL_OK, and otherwise none. */
struct memctl_broker_reply {
    struct memctl_broker_header header;
    int32_t status; /* an enum memctl_status; MEMCTL_BUSY means that the client should ask again */
    uint32_t culprit; /* the row at fault */
    uint32_t
        has_rival; /* other leases leave no room, so the client must not open counters either */
    char reason[MEMCTL_BROKER_REASON_SIZE];
    struct memctl_row_answer rows[MEMCTL_BROKER_ROWS];
};

static inline size_t memctl_broker_reply_size(size_t n_rows)
{
    return offsetof(struct memctl_broker_reply, rows) + n_rows * sizeof(struct memctl_row_answer);
}

/* A lease comes with these descriptors.  The last two come only if a program can read every row. */
enum {
    MEMCTL_FD_BOARD,   /* zeroed memory, the same for all of a user's leases */
    MEMCTL_FD_PAGE,    /* a struct memctl_lease_page */
    MEMCTL_FD_PROGRAM, /* see bpf.h */
    MEMCTL_FD_RESULTS,
    MEMCTL_BROKER_FDS,
};

enum {
    MEMCTL_BOARD_SIZE = 128 * 1024,
    MEMCTL_BOARD_NOTICES = 512,
};

/* ---- During a lease ---- */

/* Each message from the client is one of these bytes. */
enum {
    MEMCTL_MESSAGE_READ = 'R',   /* asks for a reading in the page */
    MEMCTL_MESSAGE_PARKED = 'P', /* says that the page's state has changed to that */
};

/* A row's totals, by need.  A count from -4095 to -1 is a negative errno. */
struct memctl_result {
    _Atomic uint64_t enabled_ns;
    _Atomic uint64_t running_ns;
    _Atomic uint64_t counts[MEMCTL_MAX_COUNTERS];
};

enum {
    MEMCTL_LARGEST_ERRNO = 4095
};

/* Returns the errno that stands in a count's place, or 0. */
static inline int memctl_count_error(uint64_t count)
{
    return count >= (uint64_t)-MEMCTL_LARGEST_ERRNO ? (int)-count : 0;
}

/* The client parks and unparks a lease, and the broker ends it, each by a compare-and-swap. */
enum memctl_lease_state {
    MEMCTL_LEASE_RUNNING,
    MEMCTL_LEASE_PARKED, /* the broker soon ends it, and at once if the counters are needed */
    MEMCTL_LEASE_ENDED,
};

/* Only this client and the broker have the page.  The broker reads nothing of it but the state. */
struct memctl_lease_page {
    _Atomic uint32_t state;
    _Atomic uint32_t begun;   /* the number of the last reading that the broker has begun, */
    _Atomic uint32_t written; /* begun to copy here, */
    _Atomic uint32_t done;    /* and finished.  This is a futex. */
    struct memctl_result results[];
};

static inline size_t memctl_page_size(size_t n_rows)
{
    return sizeof(struct memctl_lease_page) + n_rows * sizeof(struct memctl_result);
}

_Static_assert(sizeof(struct memctl_broker_request) == 16 + 128 * 448 &&
                   sizeof(struct memctl_broker_reply) == 520 + 128 * 88 &&
                   sizeof(struct memctl_lease_page) == 16 && sizeof(struct memctl_result) == 80,
               "32-bit and 64-bit programs agree on the layout, and a new one is a new version");

#endif
