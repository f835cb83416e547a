/* SPDX-License-Identifier: BSD-3-Clause */
/* Processes of several users, each with one set.  Their parent, who is root, says when to call. */
#ifndef TESTS_JOBS_H
#define TESTS_JOBS_H

#include <errno.h>
#include <linux/filter.h>
#include <linux/perf_event.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <stddef.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "broker_checks.h"
#include "lab_sets.h"
#include "tap.h"

enum {
    NOGROUP = 65534,
    ALICE = 1001,
    BOB = 1002,
    CAROL = 1003,
};

enum trait {
    MULTIPLEXED = 1,
    WITHOUT_BPF = 2,  /* as before Linux 5.19 */
    WITHOUT_LOANS = 4 /* as under Yama */
};

enum call {
    START,
    READ,
    RESET,
    STOP,
    SETTLE,
    DISABLE,
    RESET_DESCRIPTORS
};

struct result {
    int code;
    long long values[8];
    char reason[600];
};

struct job {
    pid_t pid;
    int line;
    const char *events;
    struct lab_totals at_start;
};

/* ---- A child ---- */

static inline void forbid(unsigned int call)
{
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ, call, 0, 1),
        BPF_STMT(BPF_RET, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW),
    };

    if (prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, rules}) != 0)
        lab_abort("seccomp");
}

/* Returns how many of the process's descriptors were counters. */
static inline int reset_descriptors(void)
{
    int n = 0;

    for (int fd = 0; fd < 1024; fd++)
        n += ioctl(fd, PERF_EVENT_IOC_RESET, PERF_IOC_FLAG_GROUP) == 0 &&
             ioctl(fd, PERF_EVENT_IOC_DISABLE, PERF_IOC_FLAG_GROUP) == 0;
    return n;
}

static inline int perform(int set, enum call call, long long *values)
{
    switch (call) {
    case START:
        return PAPI_start(set);
    case READ:
        return PAPI_read(set, values);
    case RESET:
        return PAPI_reset(set);
    case STOP:
        return PAPI_stop(set, values);
    case SETTLE:
        return settle(set);
    case DISABLE:
        return prctl(PR_TASK_PERF_EVENTS_DISABLE);
    default:
        return reset_descriptors();
    }
}

static inline _Noreturn void obey(int line, uid_t uid, const char *events, int traits)
{
    enum call call = START;

    if (traits & WITHOUT_BPF)
        forbid(SYS_bpf);
    if (traits & WITHOUT_LOANS)
        forbid(SYS_pidfd_getfd);
    if (setgid(NOGROUP) != 0 || setuid(uid) != 0 || prctl(PR_SET_DUMPABLE, 1) != 0)
        lab_abort("setuid");
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    eventset_init();

    const int set = traits & MULTIPLEXED ? multiplexed_set(events) : new_set(events);

    while (recv(line, &call, sizeof(call), 0) > 0) {
        struct result result = {.code = 0};

        result.code = perform(set, call, result.values);
        snprintf(result.reason, sizeof(result.reason), "%s", papi_memctl_last_error());
        send(line, &result, sizeof(result), 0);
    }
    _exit(EXIT_SUCCESS);
}

/* ---- The parent ---- */

static inline struct job launch(uid_t uid, const char *events, int traits)
{
    int ends[2];

    fflush(stdout);
    if (socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends) != 0)
        lab_abort("socketpair");

    const pid_t pid = fork();

    if (pid < 0)
        lab_abort("fork");
    if (pid == 0)
        obey(ends[1], uid, events, traits);
    close(ends[1]);
    return (struct job){.pid = pid, .line = ends[0], .events = events};
}

static inline void end(const struct job *job)
{
    kill(job->pid, SIGKILL);
    waitpid(job->pid, NULL, 0);
    close(job->line);
}

static inline void order(const struct job *job, enum call call)
{
    send(job->line, &call, sizeof(call), MSG_NOSIGNAL);
}

static inline struct result await(const struct job *job)
{
    struct result result = {.code = PAPI_EBUG, .reason = "the process has died"};

    recv(job->line, &result, sizeof(result), 0);
    return result;
}

/* Each call is followed by another amount of traffic, so that no two intervals have the same. */
static inline struct result call(struct job *job, enum call call)
{
    static int n_calls;

    order(job, call);

    const struct result result = await(job);

    if (call == START || call == RESET)
        job->at_start = lab_totals(LAB_ALL, LAB_ALL);
    if (call != READ && call != STOP)
        lab_ctl("traffic %d %d", 1000 + 8 * n_calls, 300 + 4 * n_calls);
    n_calls++;
    return result;
}

static inline void expect_ok(struct job *job, enum call what, const char *name)
{
    const struct result result = call(job, what);

    if (!tap_is_int(result.code, PAPI_OK, "%s", name))
        tap_note("%s", result.reason);
}

static inline void expect_failure(struct job *job, enum call what, int code, const char *reason,
                                  const char *name)
{
    const struct result result = call(job, what);

    tap_is_int(result.code, code, "%s", name);
    tap_contains(result.reason, reason, "with the cause");
}

/* The set's first event is READ_BYTES. */
static inline bool is_exact(struct job *job, enum call what)
{
    const struct result result = call(job, what);
    const struct lab_totals now = lab_totals(LAB_ALL, LAB_ALL);
    const long long reads = 64 * (now.reads - job->at_start.reads);
    const bool has_writes = strncmp(job->events, BYTES, strlen(BYTES)) == 0;
    const long long writes =
        has_writes ? 64 * (now.writes - job->at_start.writes) : result.values[1];

    lab_ctl("traffic 12 20");
    if (result.code == PAPI_OK && result.values[0] == reads && result.values[1] == writes &&
        reads > 0)
        return true;
    tap_note("%lld and %lld for %lld and %lld: %s", result.values[0], result.values[1], reads,
             writes, result.reason);
    return false;
}

static inline void set_online(int cpu, const char *state)
{
    char name[64];

    snprintf(name, sizeof(name), "/sys/devices/system/cpu/cpu%d/online", cpu);

    const int fd = open(name, O_WRONLY);

    if (write(fd, state, 1) != 1 || close(fd) != 0)
        lab_abort(name);
}

#endif
