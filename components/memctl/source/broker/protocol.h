/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * What the component and papi_memctld say to each other over SOCK_SEQPACKET, in the host's byte
 * order.  Every request and reply starts with a header that names its version.
 *
 * In version 1 a connection carries one request, for one group's descriptors, which the client then
 * keeps.  In version 2 the broker keeps the groups and shares them out, and the connection is the
 * client's lease on them: it can be paused and resumed, and it ends with a hang-up.
 */
#ifndef MEMCTL_BROKER_PROTOCOL_H
#define MEMCTL_BROKER_PROTOCOL_H

#include <stddef.h>
#include <stdint.h>

#define MEMCTL_BROKER_SOCKET "/run/papi-memctl.sock"

enum {
    MEMCTL_BROKER_MAGIC = 0x4c54434d, /* "MCTL" on a little-endian host */
    MEMCTL_BROKER_V1 = 1,
    MEMCTL_BROKER_V2 = 2,
    MEMCTL_BROKER_NAME_SIZE = 48,
    MEMCTL_BROKER_COUNTERS = 8,
    MEMCTL_BROKER_WORDS = 3,
    MEMCTL_BROKER_REASON_SIZE = 500,
    MEMCTL_BROKER_GROUPS = 128,
    MEMCTL_BROKER_FDS = 240, /* in one reply; the kernel allows 253 */
};

struct memctl_broker_header {
    uint32_t magic;
    uint32_t version;
};

/* Names a box, and the size of a group on it.  In all requests, every unused byte is 0. */
struct memctl_broker_box {
    char pmu[MEMCTL_BROKER_NAME_SIZE]; /* compared with the broker's own names; never a path */
    int32_t socket;
    int32_t die;
    int32_t channel;
    uint16_t is_pinned;
    uint16_t n_counters;
};

enum memctl_verdict {
    MEMCTL_VERDICT_GRANTED = 0,
    MEMCTL_VERDICT_BUSY = 1,    /* nothing was done; ask again */
    MEMCTL_VERDICT_REFUSED = 2, /* by the broker */
    MEMCTL_VERDICT_ABSENT = 3,  /* the kernel rejects the leader, as where a socket lacks the box */
    MEMCTL_VERDICT_CONFLICT = 4, /* the kernel rejects the counters together, or has no room */
    MEMCTL_VERDICT_FAILED = 5,
    MEMCTL_VERDICT_TAKEN = 6, /* version 2: the broker's other clients leave no room */
};

/* ---- Version 1 ---- */

struct memctl_v1_request {
    struct memctl_broker_header header;
    struct memctl_broker_box box;
    struct {
        uint64_t config;
        uint64_t config1;
    } counters[MEMCTL_BROKER_COUNTERS];
};

/* A grant carries a descriptor for each counter of a disabled group, the leader first. */
struct memctl_v1_reply {
    struct memctl_broker_header header;
    uint32_t verdict;
    char reason[MEMCTL_BROKER_REASON_SIZE];
};

/* ---- Version 2 ---- */

enum memctl_broker_action {
    MEMCTL_ACTION_LEASE = 1, /* by a program if the broker can, or else by descriptors */
    MEMCTL_ACTION_LEASE_DESCRIPTORS = 2, /* for a client that cannot run programs */
    MEMCTL_ACTION_PROBE = 3,             /* says whether one group can be opened */
    MEMCTL_ACTION_TRY = 4,               /* says whether one group finds room now */
};

struct memctl_v2_group {
    struct memctl_broker_box box;
    uint64_t counters[MEMCTL_BROKER_COUNTERS][MEMCTL_BROKER_WORDS];
};

/* It is sent only as far as its last group. */
struct memctl_v2_request {
    struct memctl_broker_header header;
    uint32_t action;
    uint32_t n_groups;
    struct memctl_v2_group groups[MEMCTL_BROKER_GROUPS];
};

/* Returns the length of a request with this many groups. */
static inline size_t memctl_v2_request_size(size_t n_groups)
{
    return offsetof(struct memctl_v2_request, groups) + n_groups * sizeof(struct memctl_v2_group);
}

/* Some kernels let a program read a counter but not its times, so it can serve only pinned groups.
 */
enum memctl_program_kind {
    MEMCTL_PROGRAM_NONE = 0,
    MEMCTL_PROGRAM_TIMED = 1,
    MEMCTL_PROGRAM_UNTIMED = 2, /* a group's first `enabled_ns` is its CPU's clock */
};

/* How one of the requested groups is served. */
struct memctl_v2_service {
    int32_t cpu;         /* on which the kernel reads it */
    uint32_t n_rotating; /* the broker's groups that take turns on its box */
    uint32_t n_fds;      /* of the group that covers it, the leader first; 0 with a program */
    uint8_t positions[MEMCTL_BROKER_COUNTERS]; /* of its counters among those descriptors */
};

/*
 * A lease by program carries two descriptors: the program, and its results (see bpf.h).  The reply
 * to MEMCTL_LEASE_RESUME carries the program again, or nothing if the lease has none.
 */
struct memctl_v2_reply {
    struct memctl_v1_reply common;
    uint32_t program;  /* its kind */
    uint32_t n_groups; /* served, from the first on; in a refusal, those before the one at fault */
    struct memctl_v2_service groups[MEMCTL_BROKER_GROUPS];
};

/* After a lease has been granted, each message from the client is one of these bytes. */
enum {
    MEMCTL_LEASE_PAUSE =
        'P', /* it is not answered; the broker soon hangs up unless it is resumed */
    MEMCTL_LEASE_RESUME = 'R',
};

_Static_assert(sizeof(struct memctl_v1_request) == 200 && sizeof(struct memctl_v1_reply) == 512 &&
                   sizeof(struct memctl_v2_request) == 16 + 128 * 256 &&
                   sizeof(struct memctl_v2_reply) == 520 + 128 * 20,
               "32-bit and 64-bit programs agree on the layout, and a new one is a new version");

#endif
