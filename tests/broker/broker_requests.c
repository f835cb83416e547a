/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The requests that papi_memctld refuses.
 * usage: broker_requests SOCKET refusals|limits
 */
#include "by_hand.h"

/* ---- Refusals ---- */

static void expect(const char *name, const void *bytes, size_t length, const char *reason)
{
    const struct held held = ask(bytes, length);

    if (!tap_ok(held.answer.n_fds == 0 && drop(held) != MEMCTL_OK &&
                    strstr(held.answer.reply.reason, reason) && is_serving(),
                "%s gets no lease, and the broker goes on", name))
        tap_note("status %d: %s", held.answer.reply.status, held.answer.reply.reason);
}

#define REFUSED_WITH(change, reason)                                                               \
    (prepare(), request.change, expect(#change, &request, WHOLE, reason))

static void check_name(const char *name, const char *reason)
{
    prepare();
    memset(request.rows->pmu, 0, sizeof(request.rows->pmu));
    memcpy(request.rows->pmu, name, strnlen(name, sizeof(request.rows->pmu)));
    request.rows->needs->words[0] = 0;
    expect(*name ? name : "an empty name", &request, WHOLE, reason);
}

static void check_other_pmus(void)
{
    static const char *const names[] = {"software", "tracepoint", "breakpoint", "uncore_cbox_0",
                                        "uncore_pcu"};
    char path[128];

    for (size_t i = 0; i < sizeof(names) / sizeof(names[0]); i++) {
        snprintf(path, sizeof(path), "/sys/bus/event_source/devices/%s", names[i]);
        tap_is_int(access(path, F_OK), 0, "the kernel has the PMU %s", names[i]);
        check_name(names[i], "knows no memory controller");
    }
    check_name("uncore_imc_0/../software", "malformed");
    check_name("uncore_imc_0\nuid 0 pid 1: granted", "malformed");
    check_name("uncore_imc_00000000000000000000000000000000000000000000", "malformed");
    check_name("", "malformed");
}

static void check_fields(void)
{
    REFUSED_WITH(header.magic = 0, "not a request");
    REFUSED_WITH(header.version = 2, "version 2, not 3");
    REFUSED_WITH(action = 0, "unknown action");
    REFUSED_WITH(action = MEMCTL_ACTION_PROBE, "0 to 0 events");
    REFUSED_WITH(action = MEMCTL_ACTION_FIND_ROOM, "1 to 1 rows");
    REFUSED_WITH(n_rows = 0, "1 to 128 rows");
    REFUSED_WITH(n_rows = 129, "1 to 128 rows");
    REFUSED_WITH(n_rows = 1, "longer than");
    REFUSED_WITH(n_rows = 3, "shorter than");
    REFUSED_WITH(rows[1].pmu[40] = 'x', "malformed");
    REFUSED_WITH(rows[1].socket = 2, "knows no memory controller");
    REFUSED_WITH(rows[1].socket = -1, "knows no memory controller");
    REFUSED_WITH(rows[0].die = 1, "knows no memory controller");
    REFUSED_WITH(rows[1].channel = 1, "knows no memory controller");
    REFUSED_WITH(rows[1].is_pinned = 2, "unknown flag");
    REFUSED_WITH(rows[1].routed = 2, "unknown flag");
    REFUSED_WITH(rows[1].n_needs = 0, "1 to 8 events");
    REFUSED_WITH(rows[1].n_needs = 9, "1 to 8 events");
    REFUSED_WITH(rows[1].needs[7].care[2] = 1, "unused events");
    REFUSED_WITH(rows[1].needs[0].words[0] = 0x100304, "sets bits 0x100000"); /* an interrupt */
    REFUSED_WITH(rows[1].needs[0].words[0] = 0x100000304, "sets bits 0x100000000");
    REFUSED_WITH(rows[1].needs[0].words[0] = 0x10ff, "dedicated counter");
    REFUSED_WITH(rows[1].needs[0].words[1] = 1, "config1 sets bits 0x1");
    REFUSED_WITH(rows[1].needs[0].words[2] = 1, "config2 sets bits 0x1");
}

static void check_passed_descriptor(void)
{
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))] = {0};
    const struct cmsghdr rights = {CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS};
    struct iovec data = {control, 1};
    const struct msghdr message = {.msg_iov = &data,
                                   .msg_iovlen = 1,
                                   .msg_control = control,
                                   .msg_controllen = sizeof(control)};
    const int fd = dial();
    int ends[2];

    if (pipe2(ends, O_NONBLOCK) != 0)
        lab_abort("pipe");
    memcpy(control, &rights, sizeof(rights));
    memcpy(control + CMSG_LEN(0), &ends[1], sizeof(int));
    sendmsg(fd, &message, MSG_NOSIGNAL);
    close(ends[1]);
    tap_ok(is_answered(fd, 60000) && read(ends[0], control, 1) == 0,
           "the broker keeps no descriptor that a client sends");
    close(fd);
}

static void check_refusals(void)
{
    static char large[100000];

    check_other_pmus();
    check_fields();
    prepare();
    memcpy(large, &request, WHOLE);
    expect("an empty message", large, 0, "not a request");
    expect("half a header", large, 4, "not a request");
    expect("one byte too few", large, WHOLE - 1, "shorter than 912");
    expect("one byte too many", large, WHOLE + 1, "longer than 912");
    expect("100 kB", large, sizeof(large), "longer than 912");
    check_passed_descriptor();
    for (prepare(); request.rows->n_needs < 5; request.rows->n_needs++)
        request.rows->needs[request.rows->n_needs].words[0] = 0x10 + request.rows->n_needs;
    expect("a fifth general counter", &request, WHOLE, "together");
    prepare();
    request.rows[1].pmu[11] = '3', request.rows[1].channel = 3;
    expect("a channel that socket 1 lacks", &request, WHOLE, "knows no memory controller");

    const int fd = dial();

    send(fd, large, WHOLE, MSG_NOSIGNAL);
    close(fd);
    tap_ok(is_serving(), "a client may leave before its answer");
}

/* ---- Limits ---- */

static void check_silent_client(void)
{
    const int silent = dial();
    struct memctl_broker_reply reply;

    tap_ok(is_serving() && !is_answered(silent, 0), "others are served while a client is silent");
    tap_ok(recv(silent, &reply, sizeof(reply), 0) > 0 && reply.status == MEMCTL_BUSY &&
               strstr(reply.reason, "no request came"),
           "and that one is sent away");
    close(silent);
}

/* Each row has another threshold or unit mask, so none can be shared. */
static void check_counter_limit(void)
{
    static int connections[40];
    struct held held = {.connection = -1};
    int n_granted = -1;

    for (uint64_t code = 0; n_granted < 39 && held.answer.reply.status == MEMCTL_OK;) {
        prepare();
        for (request.n_rows = 0; request.n_rows < 30; request.n_rows++) {
            struct memctl_broker_row *row = &request.rows[request.n_rows];

            *row = (struct memctl_broker_row){"uncore_imc_1", .channel = 1, .n_needs = 4};
            for (size_t i = 0; i < 4; i++, code++)
                row->needs[i].words[0] = 0x04 | (code & 0xff) << 8 | (code >> 8) << 24;
        }
        held = ask(&request, memctl_broker_request_size(request.n_rows));
        memctl_broker_discard(&held.answer);
        connections[++n_granted] = held.connection;
    }
    tap_is_int(n_granted, 4096 / 120, "a user gets leases of 120 counters up to the limit");
    tap_contains(held.answer.reply.reason, "at most 4096 counters", "and is then told why");
    while (n_granted >= 0)
        close(connections[n_granted--]);
}

static void check_limits(void)
{
    static int unread[MOST_CONNECTIONS];
    int answered = 0;

    check_silent_client();
    prepare();
    request.n_rows = 1;
    for (int i = 0; i < MOST_CONNECTIONS; i++) {
        unread[i] = dial();
        send(unread[i], &request, memctl_broker_request_size(1), MSG_NOSIGNAL);
        answered += is_answered(unread[i], 60000) && shutdown(unread[i], SHUT_RDWR) == 0;
    }
    tap_is_int(answered, MOST_CONNECTIONS, "a user leaves 1,024 answers unread");
    tap_is_int(drop(lease()), MEMCTL_BUSY, "and gets no more");
    become(SOMEBODY);
    tap_ok(is_serving(), "while another user does");
    check_counter_limit();
    become(NOBODY);
    close(unread[0]);
    usleep(300000);
    tap_ok(is_serving(), "closing one makes room");
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"refusals", check_refusals}, {"limits", check_limits}, {NULL, NULL}};

    return run_scenario(argc, argv, scenarios);
}
