/* SPDX-License-Identifier: BSD-3-Clause */
#include "link.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "../base/clock.h"

void memctl_locate_broker(const struct memctl_host *host, struct memctl_text *path)
{
    const char *chosen = secure_getenv("PAPI_MEMCTL_SOCKET");

    if (chosen && *chosen)
        memctl_text_add(path, "%s", chosen);
    else
        memctl_text_add(path, "%s" MEMCTL_BROKER_SOCKET, host->root);
}

/* Anybody can take an abstract name that is free, so only the user's own broker is believed. */
static bool is_own(int fd)
{
    struct ucred peer;
    socklen_t size = sizeof(peer);

    if (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0)
        return false;
    errno = EACCES;
    return peer.uid == geteuid();
}

/* The socket does not block, so no signal can interrupt this.  An @ begins an abstract name. */
int memctl_broker_connect(const char *path, int *fd)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    const size_t length = strlen(path);

    if (length >= sizeof(address.sun_path))
        return ENAMETOOLONG;
    memcpy(address.sun_path, path, length + 1);
    if (*path == '@')
        address.sun_path[0] = '\0';
    *fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (*fd < 0)
        return errno;
    if (connect(*fd, (const struct sockaddr *)&address,
                (socklen_t)(offsetof(struct sockaddr_un, sun_path) + length)) == 0 &&
        (*path != '@' || is_own(*fd)))
        return 0;

    const int error = errno;

    close(*fd);
    return error;
}

static void take_fds(struct msghdr *message, struct memctl_broker_answer *answer)
{
    const struct cmsghdr *rights = CMSG_FIRSTHDR(message);

    answer->lost_fds = (message->msg_flags & MSG_CTRUNC) != 0;
    if (rights && rights->cmsg_level == SOL_SOCKET && rights->cmsg_type == SCM_RIGHTS) {
        answer->n_fds = (rights->cmsg_len - CMSG_LEN(0)) / sizeof(int);
        memcpy(answer->fds, CMSG_DATA(rights), answer->n_fds * sizeof(int));
    }
}

static int receive_once(int fd, struct memctl_broker_answer *answer)
{
    _Alignas(struct cmsghdr) char control[CMSG_LEN(sizeof(answer->fds))];
    struct iovec data = {&answer->reply, sizeof(answer->reply)};
    struct msghdr message = {.msg_iov = &data,
                             .msg_iovlen = 1,
                             .msg_control = control,
                             .msg_controllen = sizeof(control)};
    const ssize_t length = recvmsg(fd, &message, MSG_CMSG_CLOEXEC | MSG_TRUNC);

    if (length < 0)
        return errno;
    take_fds(&message, answer);
    answer->length = (size_t)length;
    if (length > 0)
        return 0;
    memctl_broker_discard(answer); /* an empty message can carry descriptors too */
    return ECONNRESET;
}

/*
 * A hang-up can show twice ahead of the reply: as the end of the file, if both come during the
 * call, and as an error, if the peer closed without reading.
 */
static int receive(int fd, struct memctl_broker_answer *answer)
{
    int error = ECONNRESET;

    for (int look = 0; look < 3 && error == ECONNRESET; look++)
        error = receive_once(fd, answer);
    return error;
}

/* Looks before it gives up, since this process may have been stopped for longer than the wait. */
static int await_reply(int fd, uint64_t deadline, struct memctl_broker_answer *answer)
{
    for (;;) {
        const uint64_t now = memctl_now();
        const int error = receive(fd, answer);
        struct pollfd wanted = {.fd = fd, .events = POLLIN};

        if (error != EAGAIN && error != EINTR)
            return error;
        if (now >= deadline)
            return ETIMEDOUT;
        if (poll(&wanted, 1, (int)((deadline - now) / MEMCTL_MILLISECOND) + 1) < 0 &&
            errno != EINTR)
            return errno;
    }
}

int memctl_broker_exchange(int fd, const void *request, size_t length, uint64_t deadline,
                           struct memctl_broker_answer *answer)
{
    answer->length = answer->n_fds = 0;
    /* A broker that has hung up already may have said why. */
    if (send(fd, request, length, MSG_NOSIGNAL) < 0 && errno != EPIPE && errno != ECONNRESET)
        return errno;
    return await_reply(fd, deadline, answer);
}

void memctl_broker_discard(struct memctl_broker_answer *answer)
{
    while (answer->n_fds > 0)
        close(answer->fds[--answer->n_fds]);
}
