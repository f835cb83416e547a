/* SPDX-License-Identifier: BSD-3-Clause */
#include "server.h"

#include <errno.h>
#include <linux/sockios.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/clock.h"
#include "listener.h"
#include "quota.h"

#define SILENCE_NS (2 * MEMCTL_SECOND)
#define TICK_NS (10 * MEMCTL_MILLISECOND)

enum {
    ACCEPTS_PER_ROUND = 64,
    MESSAGES_PER_ROUND = 2, /* of one user, so that no flood holds the other users up */
    LONE_USER_SHARE = 8,    /* one who is alone is also heard on this share of the connections */
    /* The kernel also holds descriptors that were sent and not yet received to this limit. */
    DESCRIPTORS = 32768,
};

enum stage {
    WAITING, /* until its user's rate allows it */
    ASKING,
    LEASING,
    DRAINING, /* it has not read its reply, whose descriptors count against the broker */
};

struct connection {
    struct connection *next;
    int fd;
    struct ucred peer;
    struct account *account;
    enum stage stage;
    uint64_t due; /* by memctl_now, when its stage ends */
    struct lease *lease;
};

struct server {
    struct service *service;
    struct quota quota;
    int epoll;
    int listener;
    bool is_private; /* only the broker's own user is served */
    struct connection *connections;
    uint64_t round;
    uint64_t due; /* nothing ends before this */
};

size_t server_raise_limit(void)
{
    struct rlimit limit = {0, 0};

    getrlimit(RLIMIT_NOFILE, &limit);
    if (limit.rlim_cur < DESCRIPTORS &&
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){DESCRIPTORS, DESCRIPTORS}) != 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
    getrlimit(RLIMIT_NOFILE, &limit);
    return limit.rlim_cur < DESCRIPTORS ? limit.rlim_cur : DESCRIPTORS;
}

/* A quarter of the descriptors are left for counters.  A lease with a program takes three. */
static size_t connections_within(size_t n_descriptors, bool has_bpf)
{
    const size_t n = n_descriptors / 4 * 3 / (has_bpf ? 3 : 1);

    return n < MAX_CONNECTIONS ? n : MAX_CONNECTIONS;
}

/* ---- Replies ---- */

static bool transmit(int fd, struct reply *reply)
{
    const bool is_grant = reply->message.status == MEMCTL_OK;
    const size_t size = is_grant ? reply->n_fds * sizeof(int) : 0;
    const struct cmsghdr rights = {
        .cmsg_len = CMSG_LEN(size), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(reply->fds))] = {0};
    struct iovec data = {&reply->message, memctl_broker_reply_size(is_grant ? reply->n_rows : 0)};
    const struct msghdr message = {.msg_iov = &data,
                                   .msg_iovlen = 1,
                                   .msg_control = control,
                                   .msg_controllen = size ? CMSG_SPACE(size) : 0};

    memcpy(control, &rights, sizeof(rights));
    memcpy(control + CMSG_LEN(0), reply->fds, size);
    return sendmsg(fd, &message, MSG_NOSIGNAL) >= 0;
}

/* Sends a status, with the current reason.  A client that has left only loses its answer. */
static bool answer(const struct connection *connection, int status, struct reply *reply)
{
    struct memctl_broker_reply *message = &reply->message;
    const bool is_grant = status == MEMCTL_OK;

    message->header = (struct memctl_broker_header){MEMCTL_BROKER_MAGIC, MEMCTL_BROKER_VERSION};
    message->status = status;
    memset(message->reason, 0, sizeof(message->reason));

    struct memctl_text reason = memctl_text_over(message->reason, sizeof(message->reason));

    if (!is_grant)
        memctl_text_add(&reason, "%s", memctl_reason());
    else if (connection->lease)
        memctl_text_add(&reason, "a lease on %zu groups", reply->n_rows);
    if (reason.length && connection->account &&
        quota_may_log(connection->account, is_grant, memctl_now()))
        fprintf(stderr, "uid %u pid %d: %s: %s\n", connection->peer.uid, connection->peer.pid,
                is_grant ? "granted" : "refused", reason.data);
    if (transmit(connection->fd, reply))
        return true;
    message->status = MEMCTL_BUSY;
    if (errno == ETOOMANYREFS)
        transmit(connection->fd, reply);
    return false;
}

static void turn_away(const struct connection *connection, const char *why)
{
    static struct reply reply;

    answer(connection, MEMCTL_FAIL(MEMCTL_BUSY, "%s", why), &reply);
}

/* ---- A connection's stages ---- */

static void set_due(struct server *server, struct connection *connection, uint64_t due)
{
    connection->due = due;
    server->due = due < server->due ? due : server->due;
}

static void close_connection(struct server *server, struct connection *connection)
{
    struct connection **link = &server->connections;

    while (*link != connection)
        link = &(*link)->next;
    *link = connection->next;
    close(connection->fd);
    quota_leave(&server->quota, connection->account);
    free(connection);
}

/* Closing would leave the connection in the epoll set while a tool such as lsof looks at it. */
static void end(struct server *server, struct connection *connection)
{
    const bool had_fds = connection->stage >= LEASING;
    int unread = 0;

    epoll_ctl(server->epoll, EPOLL_CTL_DEL, connection->fd, NULL);
    lease_destroy(&server->service->leases, connection->lease);
    connection->lease = NULL;
    connection->stage = DRAINING;
    if (had_fds && ioctl(connection->fd, SIOCOUTQ, &unread) == 0 && unread > 0)
        set_due(server, connection, memctl_now() + 10 * TICK_NS);
    else
        close_connection(server, connection);
}

static void listen_to(struct server *server, struct connection *connection, uint64_t now)
{
    struct epoll_event event = {.events = EPOLLIN, .data.ptr = connection};

    connection->stage = ASKING;
    set_due(server, connection, now + SILENCE_NS);
    if (epoll_ctl(server->epoll, EPOLL_CTL_ADD, connection->fd, &event) != 0)
        end(server, connection);
}

/* Without a buffer for them, the kernel drops any descriptors that the client sends. */
static bool hear_request(struct server *server, struct connection *connection, bool has_hung_up)
{
    static char bytes[sizeof(struct memctl_broker_request) + 1]; /* one more, to see a longer one */
    static struct reply reply;
    const ssize_t length = recv(connection->fd, bytes, sizeof(bytes), 0);

    if (length < 0 || (length == 0 && has_hung_up))
        return length < 0 && errno == EAGAIN;

    const int status = service_handle(server->service, connection->fd, connection->peer, bytes,
                                      (size_t)length, &reply, &connection->lease);

    if (!answer(connection, status, &reply) || !connection->lease)
        return false;
    lease_note_sent(connection->lease);
    connection->stage = LEASING;
    connection->due = UINT64_MAX;
    return true;
}

static bool hear_lessee(struct server *server, struct connection *connection)
{
    char message[2];
    const ssize_t length = recv(connection->fd, message, sizeof(message), 0);

    if (length != 1 || !lease_hear(connection->lease, message[0]))
        return length < 0 && errno == EAGAIN;
    if (message[0] == MEMCTL_MESSAGE_PARKED && server->due > memctl_now() + TICK_NS)
        server->due = memctl_now() + TICK_NS;
    return true;
}

/* A hang-up ends a lease at once, whatever is still in the queue. */
static void attend(struct server *server, struct connection *connection, uint32_t events)
{
    const bool has_hung_up = events & EPOLLHUP;
    const size_t n = connection->account->n_connections;
    const size_t more = n == server->quota.n_connections ? n / LONE_USER_SHARE : 0;

    if (!quota_may_speak(connection->account, server->round, MESSAGES_PER_ROUND + more))
        return;
    if (connection->stage == ASKING ? !hear_request(server, connection, has_hung_up)
                                    : has_hung_up || !hear_lessee(server, connection))
        end(server, connection);
}

/* The broker itself may have been held up, so it looks for a request before it gives up. */
static void end_stage(struct server *server, struct connection *connection, uint64_t now)
{
    char byte = 0;

    if (connection->stage == WAITING) {
        listen_to(server, connection, now);
    } else if (connection->stage == ASKING && recv(connection->fd, &byte, 1, MSG_PEEK) > 0) {
        set_due(server, connection, now + SILENCE_NS);
    } else {
        if (connection->stage == ASKING)
            turn_away(connection, "no request came");
        end(server, connection);
    }
}

static void attend_timers(struct server *server, uint64_t now)
{
    server->due = leases_expire(&server->service->leases, now);
    for (struct connection *at = server->connections, *next = NULL; at; at = next) {
        next = at->next;
        if (at->due <= now)
            end_stage(server, at, now);
        else
            set_due(server, at, at->due);
    }
}

/* ---- New connections ---- */

static void admit(struct server *server, int fd)
{
    struct connection draft = {server->connections, fd, .stage = WAITING};
    struct connection *connection = malloc(sizeof(*connection));
    socklen_t size = sizeof(draft.peer);
    const uint64_t now = memctl_now();

    if (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &draft.peer, &size) != 0 ||
        (server->is_private && draft.peer.uid != geteuid())) {
        close(fd);
        free(connection);
        return;
    }
    draft.account = quota_account(&server->quota, draft.peer.uid, now);
    if (!connection || !draft.account ||
        !quota_enter(&server->quota, draft.account, now, &draft.due)) {
        turn_away(&draft, "too many connections");
        close(fd);
        free(connection);
        return;
    }
    *connection = draft;
    server->connections = connection;
    if (connection->due <= now)
        listen_to(server, connection, now);
    else
        set_due(server, connection, connection->due);
}

static void accept_clients(struct server *server)
{
    for (int i = 0; i < ACCEPTS_PER_ROUND; i++) {
        const int fd = accept4(server->listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);

        if (fd < 0) {
            if (errno != EAGAIN) /* the machine is short of something: do not spin */
                memctl_sleep(TICK_NS);
            return;
        }
        admit(server, fd);
    }
}

/* ---- The loop ---- */

static int milliseconds_until(uint64_t due, uint64_t now)
{
    if (due == UINT64_MAX)
        return -1;
    return due <= now ? 0 : (int)((due - now + MEMCTL_MILLISECOND - 1) / MEMCTL_MILLISECOND);
}

/* Each round starts at another event, so that none of a user's connections starves. */
static int serve(struct server *server)
{
    static struct epoll_event events[MAX_CONNECTIONS + 2];

    for (;; server->round++) {
        const uint64_t now = server->due == UINT64_MAX ? 0 : memctl_now();

        if (now >= server->due)
            attend_timers(server, now);

        const int n = epoll_wait(server->epoll, events, MEMCTL_COUNT(events),
                                 milliseconds_until(server->due, now));

        if (n < 0 && errno != EINTR)
            return MEMCTL_FAIL_ERRNO(errno, "cannot wait for clients");
        for (uint64_t i = 0; (int)i < n; i++) {
            const struct epoll_event *event = &events[(server->round + i) % (uint64_t)n];

            if (!event->data.ptr)
                return MEMCTL_OK;
            if (event->data.ptr == server)
                accept_clients(server);
            else
                attend(server, event->data.ptr, event->events);
        }
    }
}

int server_run(int listener, int stop_fd, struct service *service, uint64_t rate)
{
    static struct server server;
    struct epoll_event client = {.events = EPOLLIN, .data.ptr = &server};
    struct epoll_event stop = {.events = EPOLLIN, .data.ptr = NULL};

    server.service = service;
    server.listener = listener;
    server.is_private = listener_is_abstract(listener);
    server.due = UINT64_MAX;
    server.quota.rate = rate;
    server.quota.max_connections =
        connections_within(server_raise_limit(), service->leases.has_bpf);
    server.epoll = epoll_create1(EPOLL_CLOEXEC);
    if (server.epoll < 0 || epoll_ctl(server.epoll, EPOLL_CTL_ADD, listener, &client) != 0 ||
        epoll_ctl(server.epoll, EPOLL_CTL_ADD, stop_fd, &stop) != 0)
        return MEMCTL_FAIL_ERRNO(errno, "cannot wait for clients");

    const int status = serve(&server);

    while (server.connections) {
        lease_destroy(&service->leases, server.connections->lease);
        close_connection(&server, server.connections);
    }
    return status;
}
