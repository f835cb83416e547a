/* SPDX-License-Identifier: BSD-3-Clause */
#include "descriptor.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

int memctl_move_aside(int fd)
{
    if (fd < 0 || fd >= MEMCTL_LOWEST_FD)
        return fd;

    int moved = fcntl(fd, F_DUPFD_CLOEXEC, MEMCTL_LOWEST_FD);

    /* Under a low limit, it must still not take the place of a closed standard stream. */
    if (moved < 0 && fd <= STDERR_FILENO)
        moved = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (moved < 0)
        return fd;
    close(fd);
    return moved;
}

bool memctl_descriptor_keep(struct memctl_descriptor *kept, int fd)
{
    struct stat status;

    if (fstat(fd, &status) != 0) {
        close(fd);
        return false;
    }
    *kept = (struct memctl_descriptor){fd, status.st_dev, status.st_ino};
    return true;
}

bool memctl_descriptor_is_ours(const struct memctl_descriptor *kept)
{
    struct stat status;

    return fstat(kept->fd, &status) == 0 && status.st_dev == kept->device &&
           status.st_ino == kept->inode;
}
