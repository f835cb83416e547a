/* SPDX-License-Identifier: BSD-3-Clause */
#include "recorder/child.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/clocks.h"

/* A shell's statuses. */
enum {
    CANNOT_EXECUTE = 126,
    NOT_FOUND = 127,
};

enum {
    WITNESS_WAIT_NS = 2 * 1000 * 1000, /* for a sender that signals one process after another */
    WITNESS_PATIENCE_MS = 5000,
};

/* What this program was started with, and changes for itself alone. */
static struct {
    sigset_t mask;
    sighandler_t on_child;
    struct rlimit descriptors;
} inherited;

static int signals = -1;

static sigset_t set_of(int number)
{
    sigset_t set;

    sigemptyset(&set);
    sigaddset(&set, number);
    return set;
}

int child_take_over_signals(void)
{
    sigset_t set;

    /* While SIGCHLD is ignored, no status is kept. */
    inherited.on_child = signal(SIGCHLD, SIG_DFL);
    getrlimit(RLIMIT_NOFILE, &inherited.descriptors);
    sigfillset(&set);
    sigdelset(&set, SIGTTIN);
    sigdelset(&set, SIGTTOU);
    sigprocmask(SIG_BLOCK, &set, &inherited.mask);
    signals = signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
    return signals >= 0 ? EXIT_YES : FAIL(EXIT_NO, "cannot wait for signals: %s", strerror(errno));
}

/*
 * ---- The witness.  A terminal and most launchers signal the process group, which has the command
 * in it, while Slurm and kill(1) signal this process alone.  A signal does not say which it is, so
 * an idle member of the group tells whether it got one too, and from whom. ----
 */

static _Noreturn void be_witness(int link)
{
    int number = 0;

    prctl(PR_SET_NAME, "memctl-witness"); /* so that killall passes it by */
    while (read(link, &number, sizeof(number)) == sizeof(number)) {
        const sigset_t set = set_of(number);
        siginfo_t info;

        if (sigtimedwait(&set, &info, &(struct timespec){0, WITNESS_WAIT_NS}) != number)
            info.si_pid = -1;
        send(link, &info.si_pid, sizeof(info.si_pid), MSG_NOSIGNAL);
    }
    _exit(EXIT_YES);
}

static void start_witness(struct child *child)
{
    int ends[2];

    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return;

    const pid_t pid = fork();

    close(ends[pid == 0 ? 0 : 1]);
    if (pid == 0) {
        close(child->link);
        be_witness(ends[1]);
    }
    if (pid < 0)
        close(ends[0]);
    child->witness = pid > 0 ? pid : 0;
    child->witness_link = ends[0];
}

static void end_witness(struct child *child)
{
    if (!child->witness)
        return;
    close(child->witness_link);
    kill(child->witness, SIGKILL);
    waitpid(child->witness, NULL, 0);
    child->witness = 0;
}

/* Returns the pid of the signal's sender, or -1 if the witness did not get it. */
static pid_t ask_witness(struct child *child, int number)
{
    struct pollfd answer = {.fd = child->witness_link, .events = POLLIN};
    pid_t sender = -1;

    if (child->witness && (send(answer.fd, &number, sizeof(number), MSG_NOSIGNAL) < 0 ||
                           TEMP_FAILURE_RETRY(poll(&answer, 1, WITNESS_PATIENCE_MS)) != 1 ||
                           read(answer.fd, &sender, sizeof(sender)) != sizeof(sender)))
        end_witness(child);
    return sender;
}

static bool command_has_got(struct child *child, int number, pid_t sender)
{
    const sigset_t set = set_of(number);

    if (ask_witness(child, number) != sender)
        return false;
    /* In the witness, a repetition may have merged with the signal that it has just reported. */
    while (number < SIGRTMIN && sigtimedwait(&set, NULL, &(struct timespec){0, 0}) == number)
        ask_witness(child, number);
    return getpgid(child->pid) == getpgrp();
}

/* ---- Starting ---- */

static _Noreturn void become_command(char *const *command, int link, bool is_rank)
{
    char go = 0;

    if (is_rank)
        prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (read(link, &go, 1) == 1) {
        signal(SIGCHLD, inherited.on_child);
        setrlimit(RLIMIT_NOFILE, &inherited.descriptors);
        sigprocmask(SIG_SETMASK, &inherited.mask, NULL);
        execvp(command[0], command);

        const int error = errno;

        send(link, &error, sizeof(error), MSG_NOSIGNAL);
    }
    _exit(NOT_FOUND);
}

int child_prepare(struct child *child, char *const *command)
{
    int ends[2];

    if (!command[0])
        return EXIT_YES;
    *child = (struct child){.name = command[0], .link = -1, .is_rank = child->is_rank};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return FAIL(EXIT_NO, "cannot start '%s': %s", child->name, strerror(errno));

    const pid_t pid = fork();
    const int error = errno;

    close(ends[pid == 0 ? 0 : 1]);
    if (pid == 0)
        become_command(command, ends[1], child->is_rank);
    child->link = ends[0];
    if (pid < 0)
        return FAIL(EXIT_NO, "cannot start '%s': %s", child->name, strerror(error));
    child->pid = pid;
    start_witness(child);
    return EXIT_YES;
}

int child_release(struct child *child)
{
    int error = 0;

    child->is_released = true;
    if (!child->name || send(child->link, "", 1, MSG_NOSIGNAL) != 1 ||
        read(child->link, &error, sizeof(error)) != sizeof(error))
        return EXIT_YES;
    return FAIL(error == ENOENT ? NOT_FOUND : CANNOT_EXECUTE, "cannot run '%s': %s", child->name,
                strerror(error));
}

/* ---- Waiting ---- */

static void reap(struct child *child)
{
    struct rusage used;
    int status = 0;

    if (!child->pid || wait4(child->pid, &status, WNOHANG, &used) != child->pid)
        return;
    timeradd(&used.ru_utime, &used.ru_stime, &used.ru_utime);
    child->cpu_seconds = (double)used.ru_utime.tv_sec + (double)used.ru_utime.tv_usec / 1e6;
    child->pid = 0;
    child->has_ended = true;
    child->fatal_signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    child->status = WIFSIGNALED(status) ? EXIT_KILLED + WTERMSIG(status) : WEXITSTATUS(status);
}

static bool asks_to_end(const struct child *child, int number)
{
    struct sigaction action;

    /* Scripts start background jobs with SIGINT ignored, and still end perf stat with it. */
    if (number == SIGINT || number == SIGTERM)
        return true;
    if (sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN)
        return false;
    if (child->pid)
        return number == SIGHUP || number == SIGQUIT;
    return number != SIGCONT && number != SIGURG && number != SIGWINCH && number != SIGTSTP;
}

static void take_signal(struct child *child, int number, pid_t sender)
{
    child->wants_suspend |= number == SIGTSTP;
    if (asks_to_end(child, number)) {
        child->ending_signal = number;
        child->has_ended |= !child->pid;
    }
    if (child->pid && !command_has_got(child, number, sender))
        kill(child->pid, number);
}

/* This program's own writes raise SIGPIPE and SIGXFSZ, and report their errors themselves. */
void child_poll(struct child *child)
{
    struct signalfd_siginfo info;

    while (read(signals, &info, sizeof(info)) == sizeof(info))
        if (info.ssi_signo != SIGCHLD && (pid_t)info.ssi_pid != getpid())
            take_signal(child, (int)info.ssi_signo, (pid_t)info.ssi_pid);
    reap(child);
}

enum wake child_wait(struct child *child, double seconds, int fd)
{
    const double deadline = seconds_now() + seconds;
    struct pollfd awaited[] = {{.fd = fd, .events = POLLIN}, {.fd = signals, .events = POLLIN}};

    for (;;) {
        child_poll(child);

        const double left = deadline - seconds_now();

        if (child->has_ended)
            return WAKE_END;
        if (child->wants_suspend)
            return WAKE_SUSPEND;
        if (awaited[0].revents)
            return WAKE_INPUT;
        if (left <= 0)
            return WAKE_TIME;
        poll_seconds(awaited, MEMCTL_COUNT(awaited), left);
    }
}

static void deliver(int number)
{
    const sigset_t set = set_of(number);

    raise(number);
    sigprocmask(SIG_UNBLOCK, &set, NULL);
    sigprocmask(SIG_BLOCK, &set, NULL);
}

void child_suspend(struct child *child)
{
    child->wants_suspend = false;
    deliver(SIGTSTP);
}

/* ---- Ending ---- */

int child_finish(struct child *child)
{
    while (child->pid)
        if (child_wait(child, INFINITY, -1) == WAKE_SUSPEND)
            child_suspend(child);
    return child->status;
}

int child_terminate(struct child *child)
{
    if (!child->pid)
        return child->status;
    kill(child->pid, SIGTERM);
    return child_finish(child) == EXIT_KILLED + SIGTERM ? EXIT_YES : child->status;
}

void child_close(struct child *child)
{
    end_witness(child);
    if (child->name && child->link >= 0)
        close(child->link);
    child->link = -1;
    if (child->pid)
        waitpid(child->pid, NULL, 0);
    child->pid = 0;
}

void child_share_fate(const struct child *child)
{
    if (child->fatal_signal != SIGINT && !(child->fatal_signal && child->is_rank))
        return;
    prctl(PR_SET_DUMPABLE, 0UL); /* or its core would replace the command's */
    deliver(child->fatal_signal);
}
