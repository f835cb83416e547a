/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The component against mock brokers that misbehave.  Runs without permission to count, with a
 * real broker at PAPI_MEMCTL_SOCKET, which serves the probe.
 */
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/mman.h>
#include <sys/time.h>

#include "protocol/protocol.h"
#include "broker_checks.h"
#include "eventset.h"
#include "tap.h"

#define MOCK_SOCKET "/tmp/mock.sock"
#define NONSENSE "is not one of papi_memctld's"

enum {
    REFUSAL = offsetof(struct memctl_broker_reply, rows),
    GRANT = REFUSAL + sizeof(struct memctl_row_answer),
    MOST_FDS = 250
};

enum manner {
    ANSWERS,
    ANSWERS_UNASKED,
    HANGS,
    HANGS_UP,
    DIES,
    BUSY_THEN_LEAVES /* the next connection goes to the real broker */
};

struct mock {
    const char *name;
    const char *reason; /* part of the one expected */
    size_t length;
    size_t n_fds;
    int status;
    int other_version;
    int other_magic;
    char filling;
    enum manner manner;
    uint32_t culprit;
};

static char real_socket[100];

static void send_reply(int fd, const struct mock *mock)
{
    struct memctl_broker_reply reply = {
        {MEMCTL_BROKER_MAGIC + mock->other_magic, MEMCTL_BROKER_VERSION + mock->other_version},
        mock->status,
        mock->culprit,
        .reason = "no \033[2J",
    };
    /* Every descriptor is 0, which is no shared memory. */
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(MOST_FDS * sizeof(int))] = {0};
    const struct cmsghdr rights = {CMSG_LEN(mock->n_fds * sizeof(int)), SOL_SOCKET, SCM_RIGHTS};
    struct iovec data = {&reply, mock->length};
    const struct msghdr message = {.msg_iov = &data,
                                   .msg_iovlen = 1,
                                   .msg_control = control,
                                   .msg_controllen = mock->n_fds ? rights.cmsg_len : 0};

    if (mock->filling)
        memset(reply.reason, mock->filling, sizeof(reply.reason));
    memcpy(control, &rights, sizeof(rights));
    sendmsg(fd, &message, MSG_NOSIGNAL);
}

static _Noreturn void play(int listener, const struct mock *mock)
{
    for (;;) {
        const int fd = mock->manner == HANGS ? pause() : accept(listener, NULL, NULL);
        char request[1024];

        if (mock->manner == ANSWERS || mock->manner == DIES)
            recv(fd, request, sizeof(request), 0);
        if (mock->manner == DIES)
            raise(SIGKILL);
        if (mock->manner == BUSY_THEN_LEAVES &&
            (unlink(MOCK_SOCKET) != 0 || symlink(real_socket, MOCK_SOCKET) != 0))
            lab_abort(MOCK_SOCKET);
        if (mock->manner != HANGS_UP)
            send_reply(fd, mock);
        close(fd);
    }
}

static pid_t start_mock(const struct mock *mock)
{
    const struct sockaddr_un address = address_of(MOCK_SOCKET);
    const int listener = socket(AF_UNIX, SOCK_SEQPACKET, 0);

    unlink(MOCK_SOCKET);
    if (bind(listener, (const struct sockaddr *)&address, sizeof(address)) != 0 ||
        listen(listener, 16) != 0)
        lab_abort(MOCK_SOCKET);

    const pid_t pid = fork();

    if (pid < 0)
        lab_abort("fork");
    if (pid == 0)
        play(listener, mock);
    close(listener);
    return pid;
}

static void end_mock(pid_t pid)
{
    kill(pid, SIGKILL);
    waitpid(pid, NULL, 0);
}

static void check_start(int set, const struct mock *mock)
{
    const pid_t pid = start_mock(mock);
    const int before = count_descriptors().open;

    tap_is_int(PAPI_start(set), PAPI_EPERM, "a start is refused if the broker %s", mock->name);
    tap_contains(papi_memctl_last_error(), mock->reason, "with the cause");
    tap_is_int(count_descriptors().open, before, "and leaks no descriptor");
    end_mock(pid);
}

/* In a child, which makes its first use of memctl. */
static void check_probe(const struct mock *mock)
{
    const pid_t pid = start_mock(mock);
    char *reason =
        mmap(NULL, PAPI_HUGE_STR_LEN, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    const pid_t child = fork();

    if (child == 0) {
        PAPI_shutdown();
        eventset_init();
        if (eventset_add(eventset_new(), "READS") != PAPI_OK)
            snprintf(reason, PAPI_HUGE_STR_LEN, "%s", papi_memctl_last_error());
        _exit(0);
    }
    waitpid(child, NULL, 0);
    tap_contains(reason, "no permission to count: perf_event_paranoid is",
                 "memctl is off for want of permission if the broker %s", mock->name);
    tap_contains(reason, mock->reason, "and the reason tells of the broker");
    munmap(reason, PAPI_HUGE_STR_LEN);
    end_mock(pid);
}

static void check_busy(int set)
{
    const struct mock busy = {
        .length = REFUSAL, .n_fds = 1, .status = MEMCTL_BUSY, .manner = BUSY_THEN_LEAVES};
    const pid_t pid = start_mock(&busy);
    const int before = count_descriptors().open;

    tap_is_int(PAPI_start(set), PAPI_OK, "a busy broker is asked again");
    tap_is_int(count_descriptors().open, before + 2, "and only the lease and its program are kept");
    EVENTSET_MUST(PAPI_stop(set, NULL));
    end_mock(pid);
}

static atomic_bool has_start_returned;

static void *start_and_wait(void *unused)
{
    const int set = eventset_new();

    if (eventset_add(set, "WRITES") == PAPI_OK)
        PAPI_start(set);
    has_start_returned = true;
    return unused;
}

/* The broker is this thread, which takes the other thread's request and gives no answer. */
static int hold_up(pthread_t *starter)
{
    const struct sockaddr_un address = address_of(MOCK_SOCKET);
    const int listener = socket(AF_UNIX, SOCK_SEQPACKET, 0);

    unlink(MOCK_SOCKET);
    if (bind(listener, (const struct sockaddr *)&address, sizeof(address)) != 0 ||
        listen(listener, 1) != 0 || pthread_create(starter, NULL, start_and_wait, NULL) != 0)
        lab_abort(MOCK_SOCKET);

    const int fd = accept(listener, NULL, NULL);

    close(listener);
    return fd;
}

static void check_first_use_and_fork(void)
{
    if (fork() == 0) {
        pthread_t starter;

        PAPI_shutdown();
        eventset_init();
        EVENTSET_MUST(PAPI_thread_init(pthread_self));
        hold_up(&starter);
        if (fork() == 0)
            _exit(0);
        usleep(100000);
        _exit(!child_succeeds() || has_start_returned);
    }
    tap_ok(child_succeeds(),
           "a fork does not wait for another thread's first use of a hung broker");
}

static void check_others_go_on(int set)
{
    pthread_t starter;

    setenv("PAPI_MEMCTL_SOCKET", real_socket, 1);
    EVENTSET_MUST(PAPI_start(set));
    setenv("PAPI_MEMCTL_SOCKET", MOCK_SOCKET, 1);

    const int fd = hold_up(&starter);

    if (fork() == 0)
        _exit(0);
    tap_ok(child_succeeds(), "while one thread's start waits for a broker, another forks");
    tap_is_int(PAPI_stop(set, NULL), PAPI_OK, "and stops its set");
    usleep(100000);
    tap_ok(!has_start_returned, "without waiting for that start");
    close(fd);
    pthread_join(starter, NULL);
}

static void ignore(int signal)
{
    (void)signal;
}

/* Signals must neither end the wait nor renew it. */
static void check_hung(int set)
{
    const struct mock hung = {"hangs", "timed out after 10 s", .manner = HANGS};
    const struct itimerval often = {{0, 200000}, {0, 200000}};
    const double start = seconds_now();

    sigaction(SIGALRM, &(struct sigaction){.sa_handler = ignore}, NULL);
    setitimer(ITIMER_REAL, &often, NULL);
    check_start(set, &hung);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 0}, {0, 0}}, NULL);
    tap_ok(seconds_now() - start >= 10, "the wait lasts through signals");
    tap_ok(seconds_now() - start < 7 * 10, "and is not repeated for each of seven boxes");
    sleep(2); /* for so long, the component takes the broker to be hung still */
    setenv("PAPI_MEMCTL_SOCKET", real_socket, 1);
    tap_is_int(PAPI_start(set), PAPI_OK, "a broker that is back is used again");
}

int main(void)
{
    static const struct mock mocks[] = {
        {"is of the last release", "speaks protocol version 2, and this library version 3", 3080,
         .other_version = -1},
        {"dies", "hung up without an answer", .manner = DIES},
        {"hangs up at once", "hung up without an answer", .manner = HANGS_UP},
        {"sends a descriptor and no bytes", "hung up without an answer", 0, .n_fds = 1},
        {"refuses unasked", "refuses: no ?[2J", REFUSAL, .status = MEMCTL_DENIED,
         .manner = ANSWERS_UNASKED},
        {"fails, and sends descriptors", "itself failed", REFUSAL, 3, .status = MEMCTL_SYSTEM},
        {"is some other program", NONSENSE, GRANT, 1, .other_magic = 1},
        {"cuts its reply short", NONSENSE, REFUSAL - 1, .status = MEMCTL_DENIED},
        {"says too much", NONSENSE, REFUSAL + 1, .status = MEMCTL_DENIED},
        {"does not end its reason", NONSENSE, REFUSAL, 0, MEMCTL_DENIED, .filling = 'x'},
        {"has an unknown status", "refuses", REFUSAL, 1, .status = 99},
        {"blames a row that was not wanted", NONSENSE, REFUSAL, 0, MEMCTL_DENIED, .culprit = 1},
        {"grants nothing", NONSENSE, GRANT, .n_fds = 0},
        {"grants what is no shared memory", NONSENSE, GRANT, .n_fds = 2},
        {"grants more than a reply holds", NONSENSE, GRANT, .n_fds = MOST_FDS},
        {"grants more rows than were wanted", NONSENSE, 2 * GRANT - REFUSAL, .n_fds = 2},
    };
    const char *real = getenv("PAPI_MEMCTL_SOCKET");

    snprintf(real_socket, sizeof(real_socket), "%s", real ? real : "");
    signal(SIGPIPE, SIG_DFL);
    eventset_init();
    EVENTSET_MUST(PAPI_thread_init(pthread_self));

    const int one = eventset_new();
    const int all = eventset_new();

    EVENTSET_MUST(eventset_add(one, "READS:socket=0:channel=0"));
    EVENTSET_MUST(eventset_add(all, "WRITES"));
    setenv("PAPI_MEMCTL_SOCKET", MOCK_SOCKET, 1);
    for (size_t i = 0; i < sizeof(mocks) / sizeof(mocks[0]); i++)
        check_start(one, &mocks[i]);
    check_probe(&mocks[0]);
    check_probe(&mocks[1]);
    check_first_use_and_fork();
    check_busy(one);
    check_others_go_on(one);
    eventset_free(one);
    check_hung(all);
    return tap_done();
}
