/* SPDX-License-Identifier: BSD-3-Clause */
#include "common/files.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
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

/* ---- A result that is written whole ---- */

static int refuse_path(int status, const char *path)
{
    return FAIL(status, "cannot write '%s': %s", path, strerror(errno));
}

/* Returns the file that a symbolic link leads to, or else the path.  The caller frees it. */
static char *follow(const char *path)
{
    char *target = realpath(path, NULL);

    return target ? target : must(strdup(path));
}

int check_can_save(const char *path)
{
    struct stat old;
    char *target = follow(path);
    const bool exists = stat(path, &old) == 0;
    bool may_write = exists ? access(path, W_OK) == 0 : errno == ENOENT;

    if (exists && S_ISDIR(old.st_mode)) {
        errno = EISDIR;
        may_write = false;
    } else if (may_write && (!exists || S_ISREG(old.st_mode))) {
        may_write = access(dirname(target), W_OK) == 0;
    }

    const int status = may_write ? EXIT_YES : refuse_path(EXIT_BAD_INPUT, path);

    free(target);
    return status;
}

/* A file is replaced at one stroke.  A pipe or a device cannot be, and holds nothing to lose. */
static bool write_text(const char *path, const char *text)
{
    struct stat old;
    const bool exists = stat(path, &old) == 0;
    const mode_t mask = umask(0);

    umask(mask);
    if (exists && !S_ISREG(old.st_mode)) {
        FILE *stream = fopen(path, "we");
        const bool is_put = stream && fputs(text, stream) >= 0;

        return stream && fclose(stream) == 0 && is_put;
    }

    char *target = follow(path);
    const bool is_written =
        replace_file(target, text, strlen(text), exists ? old.st_mode & 0777 : 0666 & ~mask);

    free(target);
    return is_written;
}

int save_file(const char *path, const char *text)
{
    return write_text(path, text) ? EXIT_YES : refuse_path(EXIT_NO, path);
}
