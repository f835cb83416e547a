/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * A client that speaks papi_memctld's protocol by hand, in a Sandy Bridge-EP guest whose CPUs 0 and
 * 2 read the sockets.  It starts as root, to be able to be two users.
 */
#ifndef TESTS_BY_HAND_H
#define TESTS_BY_HAND_H

#include <poll.h>
#include <sys/resource.h>

#include "base/clock.h"
#include "base/sysfs.h"
#include "broker_checks.h"
#include "protocol/link.h"
#include "tap.h"

enum {
    NOBODY = 65534,
    SOMEBODY = 1000,
    MOST_CONNECTIONS = 1024,
    CAS_READS = 0x304,
};

#define WHOLE memctl_broker_request_size(2)

struct held {
    int connection;
    struct memctl_broker_answer answer;
};

static struct sockaddr_un address;
static struct memctl_broker_request request;

static inline void become(uid_t uid)
{
    if (seteuid(0) != 0 || setegid(NOBODY) != 0 || seteuid(uid) != 0)
        lab_abort("seteuid");
}

/* Asks for the reads of channel 0 on both sockets. */
static inline void prepare(void)
{
    memset(&request, 0, sizeof(request));
    request.header = (struct memctl_broker_header){MEMCTL_BROKER_MAGIC, MEMCTL_BROKER_VERSION};
    request.action = MEMCTL_ACTION_LEASE;
    request.n_rows = 2;
    for (int socket = 0; socket < 2; socket++) {
        const long cpu = socket * sysconf(_SC_NPROCESSORS_CONF) / 2;
        int die = 0;

        memctl_sysfs_int(&die, "/sys/devices/system/cpu/cpu%ld/topology/die_id", cpu);
        request.rows[socket] =
            (struct memctl_broker_row){"uncore_imc_0", socket,       die,
                                       .is_pinned = 1, .n_needs = 1, .needs = {{{CAS_READS}, {0}}}};
    }
}

static inline int dial(void)
{
    const int fd = socket(AF_UNIX, SOCK_SEQPACKET, 0);

    if (connect(fd, (const struct sockaddr *)&address, sizeof(address)) != 0)
        lab_abort(address.sun_path);
    return fd;
}

static inline struct held ask(const void *bytes, size_t length)
{
    struct held held = {.connection = -1};

    if (memctl_broker_connect(address.sun_path, &held.connection) != 0 ||
        memctl_broker_exchange(held.connection, bytes, length, memctl_now() + 60 * MEMCTL_SECOND,
                               &held.answer) != 0)
        lab_abort(address.sun_path);
    return held;
}

static inline struct held lease(void)
{
    prepare();
    return ask(&request, WHOLE);
}

static inline int drop(struct held held)
{
    memctl_broker_discard(&held.answer);
    close(held.connection);
    return held.answer.reply.status;
}

static inline bool is_serving(void)
{
    return drop(lease()) == MEMCTL_OK;
}

static inline bool is_answered(int fd, int wait_ms)
{
    return poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, wait_ms) == 1;
}

static inline bool is_hung_up(const struct held *held)
{
    return poll(&(struct pollfd){.fd = held->connection}, 1, 60000) == 1;
}

struct scenario {
    const char *name;
    void (*run)(void);
};

/* Takes the arguments SOCKET SCENARIO.  The list ends with a scenario that has no name. */
static inline int run_scenario(int argc, char **argv, const struct scenario *scenarios)
{
    if (argc != 3)
        return EXIT_FAILURE;
    address = address_of(argv[1]);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){4096, 4096});
    become(NOBODY);
    for (; scenarios->name; scenarios++)
        if (strcmp(argv[2], scenarios->name) == 0)
            scenarios->run();
    return tap_done();
}

#endif
