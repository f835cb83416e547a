/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * What the holder of a lease can and cannot do, in a Sandy Bridge-EP guest whose CPUs 0 and 2 read
 * the sockets.  It starts as root, and becomes nobody.  With "strict" the broker has
 * --no-descriptors. usage: broker_leases SOCKET [strict]
 */
#include <errno.h>
#include <linux/bpf.h>
#include <poll.h>
#include <sys/mman.h>

#include "broker_checks.h"
#include "base/clock.h"
#include "base/sysfs.h"
#include "source/broker/bpf.h"
#include "source/broker/client.h"
#include "tap.h"

enum {
    NOBODY = 65534,
    CAS_READS = 0x304
};

struct held {
    int connection;
    struct memctl_broker_answer answer;
};

static const char *path;
static struct memctl_v2_request request;

/* Asks for the reads of channel 0 on both sockets. */
static void prepare(enum memctl_broker_action action)
{
    request =
        (struct memctl_v2_request){{MEMCTL_BROKER_MAGIC, MEMCTL_BROKER_V2}, action, .n_groups = 2};
    for (int socket = 0; socket < 2; socket++) {
        int die = 0;

        memctl_sysfs_int(&die, "/sys/devices/system/cpu/cpu%d/topology/die_id", 2 * socket);
        request.groups[socket] = (struct memctl_v2_group){
            {"uncore_imc_0", socket, die, .is_pinned = 1, .n_counters = 1}, {{CAS_READS}}};
    }
}

static int exchange(struct held *held, const void *bytes, size_t length)
{
    return memctl_broker_exchange(held->connection, bytes, length,
                                  memctl_now() + 60 * MEMCTL_SECOND, &held->answer);
}

static struct held ask(const void *bytes, size_t length)
{
    struct held held = {.connection = -1};

    if (memctl_broker_connect(path, &held.connection) != 0 || exchange(&held, bytes, length) != 0)
        lab_abort(path);
    return held;
}

static struct held lease(void)
{
    prepare(MEMCTL_ACTION_LEASE);
    return ask(&request, memctl_v2_request_size(2));
}

static bool is_hung_up(const struct held *held)
{
    return poll(&(struct pollfd){.fd = held->connection}, 1, 60000) == 1;
}

static void expect_refusal(const char *name, const void *bytes, size_t length, const char *reason)
{
    const struct held held = ask(bytes, length);

    tap_ok(held.answer.reply.common.verdict == MEMCTL_VERDICT_REFUSED && held.answer.n_fds == 0,
           "%s is refused", name);
    tap_contains(held.answer.reply.common.reason, reason, "with the cause");
    close(held.connection);
}

#define REFUSED_WITH(change, reason)                                                               \
    (prepare(MEMCTL_ACTION_LEASE), request.change,                                                 \
     expect_refusal(#change, &request, memctl_v2_request_size(2), reason))

static void check_refusals(void)
{
    REFUSED_WITH(action = 0, "unknown action");
    REFUSED_WITH(action = MEMCTL_ACTION_PROBE, "1 to 1 groups");
    REFUSED_WITH(n_groups = 0, "1 to 128 groups");
    REFUSED_WITH(n_groups = 129, "1 to 128 groups");
    REFUSED_WITH(n_groups = 1, "longer than");
    REFUSED_WITH(n_groups = 3, "shorter than");
    REFUSED_WITH(groups[1].box.pmu[0] = 'x', "knows no memory controller");
    REFUSED_WITH(groups[1].counters[0][0] = 0x100304, "sets bits 0x100000");
    REFUSED_WITH(groups[1].counters[0][2] = 1, "config2 sets bits 0x1");
    REFUSED_WITH(groups[1].counters[7][2] = 1, "unused counters");
}

static int error_of_bpf(int command, union bpf_attr attributes)
{
    return memctl_bpf(command, &attributes, sizeof(attributes)) < 0 ? errno : 0;
}

/* A union's initialiser leaves the bytes beyond its member open, and the kernel wants them 0. */
#define BPF(command, ...) (memset(&a, 0, sizeof(a)), __VA_ARGS__, error_of_bpf(command, a))

static void check_powers(int program, int results)
{
    static const struct memctl_bpf_result forged[2];
    static const uint64_t no_password[MEMCTL_BPF_PASSWORD_ARGUMENT + 1];
    const struct memctl_bpf_result *page = memctl_bpf_map(results, 2);
    const uint32_t key = 0;
    union bpf_attr a;

    tap_is_int(BPF(BPF_MAP_UPDATE_ELEM, a.map_fd = (uint32_t)results, a.key = (uintptr_t)&key,
                   a.value = (uintptr_t)forged),
               EPERM, "the holder cannot write to the results");
    tap_ok(mmap(NULL, 1, PROT_WRITE, MAP_SHARED, results, 0) == MAP_FAILED &&
               mprotect((void *)page, 1, PROT_WRITE) != 0,
           "nor map them for writing");
    tap_is_int(BPF(BPF_MAP_GET_FD_BY_ID, a.map_id = 1), EPERM, "nor get a map by its id");
    tap_is_int(BPF(BPF_RAW_TRACEPOINT_OPEN, a.raw_tracepoint.name = (uintptr_t) "sched_switch",
                   a.raw_tracepoint.prog_fd = (uint32_t)program),
               EINVAL, "nor attach the program to sched_switch");

    const uint64_t before = page[0].counters[0].enabled_ns;

    tap_is_int(BPF(BPF_PROG_TEST_RUN, a.test.prog_fd = (uint32_t)program, a.test.flags = 1,
                   a.test.ctx_in = (uintptr_t)no_password,
                   a.test.ctx_size_in = sizeof(no_password)),
               0, "it can run the program with a tracepoint's kind of arguments");
    tap_is_int(memctl_bpf_run(program, 1), 0, "or on another CPU of the socket");
    tap_ok(page[0].counters[0].enabled_ns == before, "but neither reads a counter");
    tap_ok(memctl_bpf_run(program, 0) == 0 && page[0].counters[0].enabled_ns > before,
           "as a proper run does");
}

static void check_end(struct held *held)
{
    const struct held other = lease();
    const struct memctl_bpf_result *page = memctl_bpf_map(other.answer.fds[1], 2);

    memctl_bpf_run(other.answer.fds[0], 2);

    const uint64_t before = page[1].counters[0].count;

    shutdown(held->connection, SHUT_WR);
    tap_ok(is_hung_up(held), "the broker follows a hang-up");
    tap_is_int(memctl_bpf_run(held->answer.fds[0], 0), ENOENT, "and the program is revoked");
    lab_ctl("traffic 777 0");
    memctl_bpf_run(other.answer.fds[0], 2);
    tap_is_int((long long)(page[1].counters[0].count - before), 777,
               "while another lease on the same counters goes on");
}

static void check_messages(void)
{
    static const char *const wrong[] = {"R", "x", "PR"};
    struct held held = lease();

    send(held.connection, "P", 1, 0);
    tap_ok(is_hung_up(&held) && memctl_bpf_run(held.answer.fds[0], 0) == ENOENT,
           "a lease that stays paused is ended");
    for (size_t i = 0; i < sizeof(wrong) / sizeof(wrong[0]); i++) {
        held = lease();
        send(held.connection, wrong[i], strlen(wrong[i]), 0);
        tap_ok(is_hung_up(&held), "and so is a running one that says '%s'", wrong[i]);
    }
}

/* Asks for `n` multiplexed groups, each with an event of its own from `first` on. */
static struct held lease_distinct(uint32_t first, uint32_t n)
{
    prepare(MEMCTL_ACTION_LEASE);
    request.n_groups = n;
    for (uint32_t i = 0; i < n; i++)
        request.groups[i] = (struct memctl_v2_group){
            {"uncore_imc_2", .channel = 2, .n_counters = 1}, {{0x04 | (first + i) << 8}}};
    return ask(&request, memctl_v2_request_size(n));
}

/* The kernel lets a program use 64 maps, and each of these leases brings one. */
static void check_many_openers(void)
{
    int connections[70];
    const uint32_t n = sizeof(connections) / sizeof(connections[0]);
    uint32_t n_served = 0;

    for (uint32_t i = 0; i < n; i++) {
        struct held held = lease_distinct(i, 1);

        connections[i] = held.connection;
        memctl_broker_discard(&held.answer);
    }
    for (int i = 0; i < 3 && n_served < n; i++) {
        struct held held = lease_distinct(n_served, n - n_served);

        if (held.answer.reply.common.verdict == MEMCTL_VERDICT_GRANTED)
            n_served += held.answer.reply.n_groups;
        else
            tap_note("%s", held.answer.reply.common.reason);
        memctl_broker_discard(&held.answer);
        close(held.connection);
    }
    tap_is_int(n_served, n, "a client shares the groups that %u others have opened", n);
    for (uint32_t i = 0; i < n; i++)
        close(connections[i]);
}

static void check_counter_limit(void)
{
    struct held held = {.connection = -1};
    int n_granted = -1;

    /* Each group has another threshold or unit mask, so none can be shared. */
    for (uint64_t code = 0; n_granted < 40 && !held.answer.reply.common.verdict; n_granted++) {
        prepare(MEMCTL_ACTION_LEASE_DESCRIPTORS);
        request.n_groups = 30;
        for (size_t i = 0; i < request.n_groups; i++, code++) {
            const uint64_t config = 0x04 | (code & 0xff) << 8 | (code >> 8) << 24;

            request.groups[i] =
                (struct memctl_v2_group){{"uncore_imc_1", .channel = 1, .n_counters = 4},
                                         {{config}, {config}, {config}, {config}}};
        }
        held = ask(&request, memctl_v2_request_size(request.n_groups));
        memctl_broker_discard(&held.answer);
    }
    tap_is_int(n_granted, 4096 / 120, "a user gets leases of 120 counters up to the limit");
    tap_contains(held.answer.reply.common.reason, "at most 4096 counters", "and is then told why");
}

static void check_strict(void)
{
    const struct memctl_v1_request old = {{MEMCTL_BROKER_MAGIC, MEMCTL_BROKER_V1},
                                          {"uncore_imc_0", .n_counters = 1},
                                          {{CAS_READS, 0}}};

    REFUSED_WITH(action = MEMCTL_ACTION_LEASE_DESCRIPTORS, "--no-descriptors");
    expect_refusal("version 1", &old, sizeof(old), "--no-descriptors");
}

int main(int argc, char **argv)
{
    if (argc < 2 || setgid(NOBODY) != 0 || setuid(NOBODY) != 0)
        return EXIT_FAILURE;
    path = argv[1];
    if (argc > 2) {
        check_strict();
        return tap_done();
    }
    check_refusals();

    struct held held = lease();

    if (!tap_ok(held.answer.reply.program && held.answer.n_fds == 2,
                "a lease has a program and its results, and no counter's descriptor"))
        return tap_done();
    check_powers(held.answer.fds[0], held.answer.fds[1]);
    check_end(&held);
    check_messages();
    check_many_openers();
    check_counter_limit();
    return tap_done();
}
