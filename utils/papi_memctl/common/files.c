/* SPDX-License-Identifier: BSD-3-Clause */
#include "common/files.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "common/message.h"

const char *host_name(void)
{
    static struct utsname system;

    if (!system.nodename[0])
        uname(&system);
    return system.nodename;
}

char *expand_path(const char *pattern, const char *job)
{
    char *path = NULL;
    size_t size = 0;

    if (!pattern)
        return NULL;

    FILE *stream = must(open_memstream(&path, &size));

    for (const char *at = pattern; *at; at++) {
        if (*at != '%' || at[1] == '\0' || !strchr(job ? "hjp%" : "hp%", at[1]))
            fputc(*at, stream);
        else if (*++at == 'p')
            fprintf(stream, "%d", (int)getpid());
        else if (job && *at == 'j')
            fputs(job, stream);
        else
            fputs(*at == 'h' ? host_name() : "%", stream);
    }
    fclose(stream);
    return must(path);
}

bool make_folders_above(char *path, mode_t mode)
{
    bool is_made = true;

    for (char *slash = path; is_made && (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        is_made = access(path, F_OK) == 0 || mkdir(path, mode) == 0 || errno == EEXIST;
    }
    return is_made;
}

int open_for_later(const char *path)
{
    return open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
}

int empty_file(int fd, const char *path)
{
    if (ftruncate(fd, 0) == 0 || errno == EINVAL) /* a pipe or a device */
        return EXIT_YES;
    return FAIL(EXIT_NO, "cannot write '%s': %s", path, strerror(errno));
}

bool write_all(int fd, const char *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        const ssize_t n = write(fd, bytes + done, size - done);

        if (n < 0)
            return false;
        done += (size_t)n;
    }
    return true;
}

bool replace_file(const char *path, const char *bytes, size_t size, mode_t mode)
{
    char *temporary = allocate(strlen(path) + sizeof(".XXXXXX"));
    sigset_t all;
    sigset_t before;

    /* A signal must not leave the temporary file behind. */
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    stpcpy(stpcpy(temporary, path), ".XXXXXX");

    const int fd = mkostemp(temporary, O_CLOEXEC);
    const bool is_written = fd >= 0 && fchmod(fd, mode) == 0 && write_all(fd, bytes, size);
    const bool is_replaced =
        fd >= 0 && close(fd) == 0 && is_written && rename(temporary, path) == 0;
    const int error = errno;

    if (fd >= 0 && !is_replaced)
        unlink(temporary);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    free(temporary);
    errno = error;
    return is_replaced;
}
