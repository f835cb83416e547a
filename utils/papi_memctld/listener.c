/* SPDX-License-Identifier: BSD-3-Clause */
#include "listener.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/error.h"
#include "protocol/protocol.h"
#include "tables.h"

/* See sd_listen_fds(3). */
enum {
    FIRST_PASSED_FD = 3
};

static int number_in(const char *variable)
{
    const char *text = getenv(variable);
    int number = 0;

    return text && memctl_index(text, &number) ? number : -1;
}

bool listener_is_passed(void)
{
    return number_in("LISTEN_PID") == getpid();
}

static bool has_option(int fd, int option, int wanted)
{
    int value = 0;
    socklen_t size = sizeof(value);

    return getsockopt(fd, SOL_SOCKET, option, &value, &size) == 0 && value == wanted;
}

int listener_adopt(int *fd)
{
    *fd = FIRST_PASSED_FD;
    if (number_in("LISTEN_FDS") != 1 || !has_option(*fd, SO_DOMAIN, AF_UNIX) ||
        !has_option(*fd, SO_TYPE, SOCK_SEQPACKET) || !has_option(*fd, SO_ACCEPTCONN, 1))
        return MEMCTL_FAIL(MEMCTL_INVALID, "the socket unit must have Accept=no and exactly one "
                                           "ListenSequentialPacket=PATH");
    return fcntl(*fd, F_SETFL, O_NONBLOCK) == 0
               ? MEMCTL_OK
               : MEMCTL_FAIL_ERRNO(errno, "cannot use the socket that was passed");
}

bool listener_is_abstract(int fd)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    socklen_t size = sizeof(address);

    return getsockname(fd, (struct sockaddr *)&address, &size) != 0 || !address.sun_path[0];
}

static int new_socket(void)
{
    return socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
}

/* What a broker that was killed leaves behind: a socket on which nobody listens. */
static bool is_stale(const struct sockaddr_un *address)
{
    struct stat file;

    if (lstat(address->sun_path, &file) != 0 || !S_ISSOCK(file.st_mode))
        return false;

    const int fd = new_socket();
    const bool is_refused = connect(fd, (const struct sockaddr *)address, sizeof(*address)) != 0 &&
                            errno == ECONNREFUSED;

    close(fd);
    return is_refused;
}

/* Nobody can connect before `listen`, by when the group is right. */
static int listen_at(int fd, const struct sockaddr_un *address, gid_t gid, mode_t mode)
{
    const char *path = address->sun_path;

    if (is_stale(address))
        unlink(path);
    umask(0777 & ~mode);
    if (bind(fd, (const struct sockaddr *)address, sizeof(*address)) != 0)
        return MEMCTL_FAIL_ERRNO(errno, "cannot listen at %s", path);
    if (lchown(path, (uid_t)-1, gid) == 0 && listen(fd, SOMAXCONN) == 0)
        return MEMCTL_OK;

    const int error = errno;

    unlink(path);
    return MEMCTL_FAIL_ERRNO(error, "cannot offer %s to group %u", path, gid);
}

int listener_create(const char *path, const char *group, bool is_private, int *fd)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    const struct group *entry = getgrnam(group ? group : MEMCTL_BROKER_GROUP);
    const size_t length = strlen(path);

    if (group && !entry)
        return MEMCTL_FAIL(MEMCTL_INVALID, "there is no group '%s'", group);
    if (length == 0 || length >= sizeof(address.sun_path))
        return MEMCTL_FAIL(MEMCTL_INVALID, "a socket's path has 1 to %zu bytes",
                           sizeof(address.sun_path) - 1);
    memcpy(address.sun_path, path, length + 1);
    *fd = new_socket();
    if (*fd < 0)
        return MEMCTL_FAIL_ERRNO(errno, "cannot make a socket");
    if (is_private && !group)
        return listen_at(*fd, &address, getegid(), 0600);
    return listen_at(*fd, &address, entry ? entry->gr_gid : getegid(), 0660);
}
