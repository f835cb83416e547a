/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * papi_memctld against clients that speak its protocol by hand, in a Sandy Bridge-EP guest whose
 * CPUs 0 and 2 read the sockets.  It starts as root, to be able to be two users.
 * usage: broker_requests SOCKET refusals|limits|lease|program|flood
 */
#include <errno.h>
#include <linux/bpf.h>
#include <linux/perf_event.h>
#include <poll.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "base/futex.h"
#include "base/sysfs.h"
#include "broker_checks.h"
#include "protocol/bpf.h"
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

static void become(uid_t uid)
{
    if (seteuid(0) != 0 || setegid(NOBODY) != 0 || seteuid(uid) != 0)
        lab_abort("seteuid");
}

/* Asks for the reads of channel 0 on both sockets. */
static void prepare(void)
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

static int dial(void)
{
    const int fd = socket(AF_UNIX, SOCK_SEQPACKET, 0);

    if (connect(fd, (const struct sockaddr *)&address, sizeof(address)) != 0)
        lab_abort(address.sun_path);
    return fd;
}

static struct held ask(const void *bytes, size_t length)
{
    struct held held = {.connection = -1};

    if (memctl_broker_connect(address.sun_path, &held.connection) != 0 ||
        memctl_broker_exchange(held.connection, bytes, length, memctl_now() + 60 * MEMCTL_SECOND,
                               &held.answer) != 0)
        lab_abort(address.sun_path);
    return held;
}

static struct held lease(void)
{
    prepare();
    return ask(&request, WHOLE);
}

static int drop(struct held held)
{
    memctl_broker_discard(&held.answer);
    close(held.connection);
    return held.answer.reply.status;
}

static bool is_serving(void)
{
    return drop(lease()) == MEMCTL_OK;
}

static bool is_answered(int fd, int wait_ms)
{
    return poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, wait_ms) == 1;
}

static bool is_hung_up(const struct held *held)
{
    return poll(&(struct pollfd){.fd = held->connection}, 1, 60000) == 1;
}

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

/* ---- What a lease allows ---- */

static void *map(int fd, size_t size, int protection)
{
    void *memory = mmap(NULL, size, protection, MAP_SHARED, fd, 0);

    if (memory == MAP_FAILED)
        lab_abort("mmap");
    return memory;
}

static struct memctl_lease_page *page_of(const struct held *held)
{
    return map(held->answer.fds[MEMCTL_FD_PAGE], memctl_page_size(2), PROT_READ | PROT_WRITE);
}

/* Returns socket 1's count, as the broker reads it. */
static uint64_t served_count(const struct held *held, struct memctl_lease_page *page)
{
    const uint32_t before = page->done;

    send(held->connection, "R", 1, MSG_NOSIGNAL);
    while (page->done == before)
        memctl_futex_wait(&page->done, before, MEMCTL_MILLISECOND);
    return page->results[1].counts[0];
}

static ino_t board_of(const struct held *held)
{
    struct stat status;

    return fstat(held->answer.fds[MEMCTL_FD_BOARD], &status) == 0 ? status.st_ino : 0;
}

static void check_messages(void)
{
    static const char *const wrong[] = {"x", "PR"};
    struct held held = lease();
    struct memctl_lease_page *page = page_of(&held);

    page->state = MEMCTL_LEASE_PAUSED;
    send(held.connection, "P", 1, 0);
    tap_ok(is_hung_up(&held) && page->state == MEMCTL_LEASE_ENDED,
           "a lease that stays paused is ended");
    for (size_t i = 0; i < sizeof(wrong) / sizeof(wrong[0]); i++) {
        held = lease();
        send(held.connection, wrong[i], strlen(wrong[i]), 0);
        tap_ok(is_hung_up(&held), "and so is a running one that says '%s'", wrong[i]);
    }
}

static void check_lease(void)
{
    const struct held held = lease();
    const struct held second = lease();
    struct memctl_lease_page *page = page_of(&held);
    struct memctl_lease_page *seconds_page = page_of(&second);
    uint64_t id = 0;
    int n_counters = 0;

    for (size_t i = 0; i < held.answer.n_fds; i++)
        n_counters += ioctl(held.answer.fds[i], PERF_EVENT_IOC_ID, &id) == 0;
    tap_ok(held.answer.n_fds >= 2 && n_counters == 0, "a lease comes with no counter's descriptor");
    tap_ok(ftruncate(held.answer.fds[MEMCTL_FD_PAGE], 0) != 0 &&
               ftruncate(held.answer.fds[MEMCTL_FD_BOARD], 0) != 0,
           "its client cannot shrink the memory that others have mapped");
    become(SOMEBODY);

    const struct held foreign = lease();

    become(NOBODY);
    tap_ok(board_of(&held) == board_of(&second) && board_of(&held) != board_of(&foreign),
           "one user's leases have one board, and another user's have another");

    const uint64_t before = served_count(&held, page);

    shutdown(held.connection, SHUT_WR);
    tap_ok(is_hung_up(&held), "the broker follows a hang-up");
    lab_ctl("traffic 777 0");
    tap_is_int((long long)(served_count(&second, seconds_page) - before), 777,
               "another lease on the same counters goes on");
    tap_ok(page->results[1].counts[0] == before, "and the first sees nothing of that");
    check_messages();
}

static int error_of_bpf(int command, union bpf_attr attributes)
{
    return memctl_bpf(command, &attributes, sizeof(attributes)) < 0 ? errno : 0;
}

/* A union's initialiser leaves the bytes beyond its member open, and the kernel wants them 0. */
#define BPF(command, ...) (memset(&a, 0, sizeof(a)), __VA_ARGS__, error_of_bpf(command, a))

static void check_program(void)
{
    static const struct memctl_result forged[2];
    static const uint64_t no_password[MEMCTL_BPF_PASSWORD_ARGUMENT + 1];
    const struct held held = lease();

    if (!tap_is_int((long long)held.answer.n_fds, MEMCTL_BROKER_FDS, "a lease has a program"))
        return;

    const int program = held.answer.fds[MEMCTL_FD_PROGRAM];
    const int results = held.answer.fds[MEMCTL_FD_RESULTS];
    struct memctl_result *rows = map(results, sizeof(forged), PROT_READ);
    const uint32_t key = 0;
    const uint64_t before = rows->enabled_ns;
    union bpf_attr a;

    tap_is_int(BPF(BPF_MAP_UPDATE_ELEM, a.map_fd = (uint32_t)results, a.key = (uintptr_t)&key,
                   a.value = (uintptr_t)forged),
               EPERM, "the client cannot write to the results");
    tap_ok(mmap(NULL, 1, PROT_WRITE, MAP_SHARED, results, 0) == MAP_FAILED &&
               mprotect(rows, 1, PROT_WRITE) != 0,
           "nor map them for writing");
    tap_is_int(BPF(BPF_MAP_GET_FD_BY_ID, a.map_id = 1), EPERM, "nor get a map by its id");
    tap_is_int(BPF(BPF_RAW_TRACEPOINT_OPEN, a.raw_tracepoint.name = (uintptr_t) "sched_switch",
                   a.raw_tracepoint.prog_fd = (uint32_t)program),
               EINVAL, "nor attach the program to sched_switch");
    tap_is_int(BPF(BPF_PROG_TEST_RUN, a.test.prog_fd = (uint32_t)program, a.test.flags = 1,
                   a.test.ctx_in = (uintptr_t)no_password,
                   a.test.ctx_size_in = sizeof(no_password)),
               0, "it can run the program with a tracepoint's kind of arguments");
    tap_is_int(memctl_bpf_run(program, 1), 0, "or on another CPU of the socket");
    tap_ok(rows->enabled_ns == before, "but neither reads a counter");
    tap_ok(memctl_bpf_run(program, 0) == 0 && rows->enabled_ns > before, "as a proper run does");

    const struct held other = lease();

    shutdown(held.connection, SHUT_WR);
    tap_ok(is_hung_up(&held) && memctl_bpf_run(program, 0) == 0 &&
               memctl_count_error(rows->counts[0]) == ENOENT,
           "after a hang-up the program reads nothing, though the counters run on");
    drop(other);
}

/* ---- Floods ---- */

static _Noreturn void flood(const struct held *held, size_t n)
{
    for (;;)
        for (size_t i = 0; i < n; i++)
            send(held[i].connection, "R", 1, MSG_NOSIGNAL);
}

/* It counts the readings that the flooder gets during each of another user's, which is no time. */
static void check_flood(void)
{
    enum {
        FLOODERS = 128,
        READS = 50
    };
    static struct held flooders[FLOODERS];
    struct memctl_lease_page *pages[FLOODERS];
    long n_flooded = 0;

    for (size_t i = 0; i < FLOODERS; i++) {
        flooders[i] = lease();
        pages[i] = page_of(&flooders[i]);
    }
    become(SOMEBODY);

    const struct held held = lease();
    struct memctl_lease_page *page = page_of(&held);
    const pid_t child = fork();

    if (child == 0)
        flood(flooders, FLOODERS);
    for (size_t i = 0; i < FLOODERS; i++)
        while (pages[i]->done < 3)
            usleep(1000);
    tap_ok(waitpid(child, NULL, WNOHANG) == 0, "each of %d flooding connections is served",
           FLOODERS);
    for (size_t i = 0; i < FLOODERS; i++)
        n_flooded -= pages[i]->done;
    for (int i = 0; i < READS; i++)
        served_count(&held, page);
    for (size_t i = 0; i < FLOODERS; i++)
        n_flooded += pages[i]->done;
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);
    tap_ok(n_flooded <= 6L * READS, "another user's read waits for few of theirs (%.1f)",
           (double)n_flooded / READS);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } checks[] = {{"refusals", check_refusals},
                  {"limits", check_limits},
                  {"lease", check_lease},
                  {"program", check_program},
                  {"flood", check_flood}};

    if (argc != 3)
        return EXIT_FAILURE;
    address = address_of(argv[1]);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){4096, 4096});
    become(NOBODY);
    for (size_t i = 0; i < sizeof(checks) / sizeof(checks[0]); i++)
        if (strcmp(argv[2], checks[i].name) == 0)
            checks[i].run();
    return tap_done();
}
