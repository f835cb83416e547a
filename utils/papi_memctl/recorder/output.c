/* SPDX-License-Identifier: BSD-3-Clause */
#include "recorder/output.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/files.h"
#include "common/text.h"
#include "recorder/launcher.h"

enum {
    TICK_MS = 100,
    TICKS_OF_GRACE = 10, /* for a slow reader to take the totals after a signal */
};

/* ---- Calls that block.  A timer interrupts them, since the other signals are blocked. ---- */

static void on_tick(int number)
{
    (void)number;
}

/*
 * The tick takes the place of any other signal of its number.  So it is SIGCHLD, which is never
 * passed on, and which child_poll does not need to see.
 */
static void set_ticking(bool is_on)
{
    static timer_t timer;
    static pid_t owner;
    const struct timespec period = {0, is_on ? TICK_MS * 1000000L : 0};
    const int error = errno;
    sigset_t tick;

    if (owner != getpid()) {
        struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGCHLD};

        sigaction(SIGCHLD, &(struct sigaction){.sa_handler = on_tick}, NULL);
        owner = timer_create(CLOCK_MONOTONIC, &event, &timer) == 0 ? getpid() : 0;
    }
    if (owner)
        timer_settime(timer, 0, &(struct itimerspec){period, period}, NULL);
    sigemptyset(&tick);
    sigaddset(&tick, SIGCHLD);
    sigprocmask(is_on ? SIG_UNBLOCK : SIG_BLOCK, &tick, NULL);
    errno = error;
}

/* Takes the signals after an interrupted call, and returns whether to try that again. */
static bool may_wait_on(struct child *child, int *n_ticks)
{
    child_poll(child);
    if (child->wants_suspend)
        child_suspend(child);
    *n_ticks += child->ending_signal && (child->has_ended || !child->is_released);
    errno = EINTR;
    return *n_ticks < TICKS_OF_GRACE;
}

static ssize_t write_bytes(void *context, const char *bytes, size_t size)
{
    struct output *output = context;
    int n_ticks = 0;

    set_ticking(true);
    for (size_t done = 0; done < size && !output->error;) {
        const ssize_t n = write(output->fd, bytes + done, size - done);
        const int error = n < 0 ? errno : 0;

        done += n > 0 ? (size_t)n : 0;
        /* The command shares the descriptor, and may have made it non-blocking. */
        if (error == EAGAIN)
            poll(&(struct pollfd){.fd = output->fd, .events = POLLOUT}, 1, TICK_MS);
        else if (error && error != EINTR)
            output->error = error;
        if (done < size && output->intervals)
            intervals_refresh(output->intervals);
        if (done < size && !output->error && !may_wait_on(output->child, &n_ticks))
            output->error = EINTR;
    }
    set_ticking(false);
    output->n_written += size;
    return output->error ? 0 : (ssize_t)size;
}

/* Opening a named pipe waits for its reader. */
static int open_file(const char *path, struct child *child)
{
    int n_ticks = 0;
    int fd = -1;

    set_ticking(true);
    while ((fd = open_for_later(path)) < 0 && errno == EINTR && may_wait_on(child, &n_ticks))
        continue;
    set_ticking(false);
    return fd;
}

/* ---- Files that others may want too ---- */

char *path_for_job(const char *pattern)
{
    return expand_path(pattern, this_launch()->short_job);
}

/* Through /dev/stdout, ranks share a file on purpose. */
char *lock_or_rename(int fd, const char *path)
{
    const char *dot = strrchr(basename(path), '.');
    const char *suffix = dot ? dot : "";
    struct stat file;

    if (fstat(fd, &file) != 0 || !S_ISREG(file.st_mode) || memctl_after(path, "/dev/std") ||
        memctl_after(path, "/dev/fd/") ||
        fcntl(fd, F_OFD_SETLK, &(struct flock){.l_type = F_WRLCK}) == 0 ||
        (errno != EAGAIN && errno != EACCES))
        return NULL;

    char *other = format_text("%.*s.%s-%d%s", (int)(strlen(path) - strlen(suffix)), path,
                              host_name(), (int)getpid(), suffix);

    complain("another stat is writing '%s', so this one writes '%s'; %%h and %%j in the name keep "
             "nodes and jobs apart",
             path, other);
    return other;
}

static bool names_job_at(int fd, off_t offset, const char *job)
{
    char text[TEXT_SIZE];
    const ssize_t length = pread(fd, text, sizeof(text), offset > 0 ? offset : 0);

    return length > 0 && memmem(text, (size_t)length, job, strlen(job));
}

/*
 * Text names the job before a record, and the other formats at its end.  A rank that cannot tell
 * its job takes any record for its own, and a job of one rank may repeat itself.
 */
static bool holds_own_job(const struct output *output)
{
    const struct launch *launch = this_launch();
    struct stat file;

    if (launch->job_ranks == 1 || fstat(output->fd, &file) != 0 || !S_ISREG(file.st_mode))
        return false;
    if (!launch->job[0])
        return file.st_size > 0 && (launch->job_ranks > 1 || launch->node_ranks > 1);

    const int fd = open(output->path, O_RDONLY | O_CLOEXEC);
    const bool holds =
        names_job_at(fd, 0, launch->job) || names_job_at(fd, file.st_size - TEXT_SIZE, launch->job);

    close(fd);
    return holds;
}

/* ---- Streams ---- */

static const char *describe(int error)
{
    return error == EINTR ? "a signal came while nothing was reading it" : strerror(error);
}

static int make_stream(struct output *output, struct child *child)
{
    output->child = child;
    output->file = must(fopencookie(output, "w", (cookie_io_functions_t){.write = write_bytes}));
    /* A record goes out in one piece, so that the command's output cannot cut into a line. */
    setvbuf(output->file, output->buffer, _IOFBF, sizeof(output->buffer));
    return EXIT_YES;
}

int output_adopt(struct output *output, int fd, struct child *child)
{
    output->fd = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (output->fd < 0 || (fcntl(fd, F_GETFL) & O_ACCMODE) == O_RDONLY)
        return FAIL(EXIT_BAD_INPUT, "descriptor %d is not open for writing", fd);
    return make_stream(output, child);
}

int output_open(struct output *output, char *path, struct child *child)
{
    while (path) {
        free(output->path);
        output->path = path;
        output->fd = open_file(path, child);
        if (output->fd < 0)
            return FAIL(errno == EINTR ? EXIT_NO : EXIT_BAD_INPUT, "cannot write '%s': %s", path,
                        describe(errno));
        path = lock_or_rename(output->fd, path);
        if (path)
            close(output->fd);
    }
    /* Where locks do not reach other nodes, their records at least do not overwrite each other. */
    fcntl(output->fd, F_SETFL, O_APPEND);
    return make_stream(output, child);
}

int output_begin(struct output *output)
{
    output->is_continued = output->path && holds_own_job(output);
    return output->path && !output->is_continued ? empty_file(output->fd, output->path) : EXIT_YES;
}

int output_flush(struct output *output)
{
    fflush(output->file);
    return output->error ? FAIL(EXIT_NO, "cannot write the report: %s", describe(output->error))
                         : EXIT_YES;
}

void output_close(struct output *output)
{
    free(output->path);
    output->path = NULL;
    if (!output->file)
        return;
    fclose(output->file);
    close(output->fd);
    output->file = NULL;
}
