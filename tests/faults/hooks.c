/* SPDX-License-Identifier: BSD-3-Clause */
/* rules.mk turns memctl's calls of NAME into calls of hooked_NAME. */
#include "hooks.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

struct hooks hooks;

static bool fails(const char *name)
{
    if (hooks.countdown == 0 || --hooks.countdown > 0)
        return false;
    hooks.failed = name;
    errno = ENOMEM;
    return true;
}

void *hooked_malloc(size_t size)
{
    return fails(__func__) ? NULL : malloc(size);
}

void *hooked_calloc(size_t n, size_t size)
{
    return fails(__func__) ? NULL : calloc(n, size);
}

void *hooked_realloc(void *old, size_t size)
{
    return fails(__func__) ? NULL : realloc(old, size);
}

char *hooked_strndup(const char *text, size_t length)
{
    return fails(__func__) ? NULL : strndup(text, length);
}

int hooked_open(const char *path, int flags)
{
    return fails(__func__) ? -1 : open(path, flags);
}

DIR *hooked_opendir(const char *path)
{
    return fails(__func__) ? NULL : opendir(path);
}

ssize_t hooked_read(int fd, void *buffer, size_t size)
{
    return fails(__func__) ? -1 : read(fd, buffer, size);
}

/* On x86-64, which the lab is, variadic arguments arrive like fixed ones. */
int hooked_ioctl(int fd, unsigned long request, void *argument)
{
    return fails(__func__) ? -1 : ioctl(fd, request, argument);
}

int hooked_fcntl(int fd, int command, long argument)
{
    return fails(__func__) ? -1 : fcntl(fd, command, argument);
}

long hooked_syscall(long number, long a, long b, long c, long d, long e)
{
    return fails(__func__) ? -1 : syscall(number, a, b, c, d, e);
}

/* Linux frees the descriptor even when close reports an error. */
int hooked_close(int fd)
{
    const int result = close(fd);

    return fails(__func__) ? -1 : result;
}
