/* SPDX-License-Identifier: BSD-3-Clause */
#include "copy.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "../../base/descriptor.h"
#include "../../base/sysfs.h"
#include "../../base/trace.h"
#include "../perf/perf.h"

/* Headers from before Linux 5.6 lack these.  They are the same on x86, Arm and POWER. */
#ifndef SYS_pidfd_open
#define SYS_pidfd_open 434
#endif
#ifndef SYS_pidfd_getfd
#define SYS_pidfd_getfd 438
#endif

enum {
    YAMA_NOT_EVEN_ROOT = 3
};

static int open_process(int pid)
{
    return (int)syscall(SYS_pidfd_open, pid, 0);
}

static int copy_fd(int process, int fd)
{
    return (int)syscall(SYS_pidfd_getfd, process, fd, 0);
}

/*
 * The holding names a copy before it exists, under the number that it will get.  Otherwise a
 * process that is stopped just then could be the only one to keep a counter, and nobody could find
 * it.  Returns 0 or an errno.
 */
static int copy_counter(const struct memctl_slot *slot, const struct memctl_group *group,
                        size_t counter, int process, int theirs, int next_fd)
{
    int *fds = ((struct memctl_perf_group *)group->handle)->fds;

    fds[counter] = next_fd;
    memctl_holding_post(slot, group->ids[0], fds, false);

    const int copy = copy_fd(process, theirs);

    fds[counter] = -1;
    if (copy < 0)
        return errno;
    if (!memctl_perf_is_event(copy, group->ids[counter])) {
        close(copy);
        return EBADF; /* the other process has reused the number */
    }

    const int moved = fcntl(copy, F_DUPFD_CLOEXEC, MEMCTL_LOWEST_FD);

    fds[counter] = moved >= 0 ? moved : copy;
    memctl_holding_post(slot, group->ids[0], fds, false);
    if (moved >= 0)
        close(copy);
    return 0;
}

/* Copies those that the handle lacks and the other process has.  Returns 0 or an errno. */
static int copy_from(const struct memctl_slot *slot, const struct memctl_group *group, int pid,
                     const int *theirs)
{
    const struct memctl_perf_group *perf = group->handle;
    const int process = open_process(pid);
    const int next_fd = process >= 0 ? fcntl(process, F_DUPFD_CLOEXEC, 0) : -1;
    int error = next_fd >= 0 ? 0 : errno;

    if (next_fd >= 0)
        close(next_fd);
    for (size_t i = 0; next_fd >= 0 && i < group->pass.n_counters; i++) {
        const int own =
            perf->fds[i] < 0 ? copy_counter(slot, group, i, process, theirs[i], next_fd) : 0;

        error = error ? error : own;
    }
    if (process >= 0)
        close(process);
    return error;
}

static int copy_from_any(const struct memctl_slot *slot, const struct memctl_group *group,
                         bool only_users)
{
    struct memctl_holding holding;
    int status = MEMCTL_ABSENT;
    int pid = 0;

    for (size_t i = 0; memctl_holding_next(slot, group->ids[0], &i, &holding); i++) {
        if ((only_users && !holding.is_user) || !memctl_holding_is_alive(&holding, &pid))
            continue;

        const int error = pid ? copy_from(slot, group, pid, holding.fds) : EPERM;

        if (error == 0)
            return MEMCTL_OK;
        if (error == EMFILE || error == ENFILE || error == ENOMEM)
            return MEMCTL_FAIL_ERRNO(error, "cannot borrow another process's counters");
        errno = error;
        MEMCTL_TRACE("cannot borrow from process %d: %m", pid);
        if (error != ESRCH && error != EBADF)
            status = MEMCTL_DENIED;
    }
    return status;
}

int memctl_copy_group(const struct memctl_slot *slot, const struct memctl_group *group)
{
    return copy_from_any(slot, group, true);
}

void memctl_disable_listed(const struct memctl_slot *slot, const struct memctl_group *listed)
{
    struct memctl_perf_group perf = {.is_closed = false};
    struct memctl_group group = {.pass = listed->pass, .handle = &perf};

    for (size_t i = 0; i < MEMCTL_MAX_COUNTERS; i++) {
        perf.fds[i] = -1;
        group.ids[i] = listed->ids[i];
    }
    copy_from_any(slot, &group, false);
    memctl_perf_stop(&group);
    memctl_perf_close_fds(&group);
    memctl_holding_remove(slot, group.ids[0]);
}

/* Returns the errno of copying one of this process's own descriptors, or 0. */
static int try_copying(void)
{
    const int process = open_process(getpid());
    const int copy = process >= 0 ? copy_fd(process, process) : -1;
    const int error = copy >= 0 ? 0 : errno;

    if (copy >= 0)
        close(copy);
    if (process >= 0)
        close(process);
    return error;
}

int memctl_check_copying(const struct memctl_host *host)
{
    const int error = try_copying();
    int scope = 0;

    memctl_sysfs_int(&scope, "%s/proc/sys/kernel/yama/ptrace_scope", host->root);
    if (error == ENOSYS)
        return MEMCTL_FAIL(MEMCTL_DENIED,
                           "the kernel has no pidfd_getfd, which came with Linux 5.6");
    if (error == EPERM)
        return MEMCTL_FAIL(MEMCTL_DENIED, "a container or a security policy forbids pidfd_getfd");
    if (scope >= (geteuid() == 0 ? YAMA_NOT_EVEN_ROOT : 1))
        return MEMCTL_FAIL(MEMCTL_DENIED, "kernel.yama.ptrace_scope is %d", scope);
    if (geteuid() != 0 && prctl(PR_GET_DUMPABLE, 0UL, 0UL, 0UL, 0UL) != 1)
        return MEMCTL_FAIL(MEMCTL_DENIED,
                           "the program is not dumpable, as one with capabilities is not");
    return MEMCTL_OK;
}
