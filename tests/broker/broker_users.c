/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Processes of several users count through papi_memctld at once.
 * usage: broker_users SCENARIO [served]; with "served", no user may call bpf.
 */
#include <glob.h>

#include "jobs.h"

#define OTHER "UNC_M_ACT_COUNT:ALL"

enum {
    CROWD = 64
};

static int usual; /* traits */

/* Reads and writes fill every counter of Granite Rapids. */
static void check_together(void)
{
    struct job agent = launch(0, BYTES, usual);
    struct job alice = launch(ALICE, "READ_BYTES", usual);
    struct job bob = launch(BOB, BYTES, usual);
    struct job other = launch(BOB, OTHER, usual);

    expect_ok(&alice, START, "a user counts reads");
    expect_ok(&agent, START, "root's agent then counts reads and writes");
    expect_ok(&bob, START, "and so does a second user");
    earn_time_to_lose();
    tap_ok(is_exact(&alice, READ) && is_exact(&agent, READ) && is_exact(&bob, READ),
           "all are exact");
    expect_failure(&other, START, PAPI_ECNFLCT, " of uid ", "other events do not fit");
    tap_is_int(call(&bob, RESET_DESCRIPTORS).code, 0, "a user has no descriptor to reset or stop");
    expect_ok(&bob, RESET, "a user resets a set");
    tap_ok(is_exact(&alice, STOP), "the first user stops, and is exact");
    kill(agent.pid, SIGSTOP);
    expect_ok(&alice, START, "and starts again, while the agent is stopped");
    tap_ok(is_exact(&bob, READ), "the second user is exact since the reset");
    end(&bob);
    kill(agent.pid, SIGCONT);
    tap_ok(is_exact(&agent, STOP), "the agent is exact after that user is killed");
    tap_ok(is_exact(&alice, STOP), "and so is the first user");
    expect_ok(&other, START, "other events have the counters as soon as the last has stopped");
}

static void check_mixed(void)
{
    struct job alice = launch(ALICE, BYTES, WITHOUT_BPF);
    struct job bob = launch(BOB, BYTES, 0);
    struct job carol = launch(CAROL, "READ_BYTES", WITHOUT_BPF);
    struct job rotating = launch(BOB, BYTES, MULTIPLEXED);
    struct job agent = launch(0, OTHER, 0);

    expect_ok(&alice, START, "a user who cannot run programs starts");
    expect_ok(&bob, START, "and so does one who can");
    expect_ok(&carol, START, "and a third");
    expect_ok(&rotating, START, "and a multiplexed set of the same events");
    tap_is_int(call(&alice, RESET_DESCRIPTORS).code, 0, "the first has no counter's descriptor");
    earn_time_to_lose();
    tap_ok(is_exact(&alice, STOP), "and is exact");
    end(&alice);
    tap_ok(is_exact(&bob, STOP) && is_exact(&carol, STOP) && is_exact(&rotating, STOP),
           "so are the others, after the first has gone");
    sleep_ms(200);
    expect_ok(&rotating, START, "a multiplexed set fills the counters");
    expect_failure(&agent, START, PAPI_ECNFLCT, "would starve a multiplexed one",
                   "and not even root starves it");
    tap_ok(is_exact(&rotating, STOP), "so it is exact");
}

/* All start at once, and a quarter are killed. */
static void check_crowd(uid_t first_uid, uid_t n_uids, int n_jobs, int traits)
{
    struct job jobs[CROWD];
    int n_started = 0;
    int n_exact = 0;

    for (int i = 0; i < n_jobs; i++)
        jobs[i] = launch(first_uid + (uid_t)i % n_uids, BYTES, traits | usual);
    for (int i = 0; i < n_jobs; i++)
        order(&jobs[i], START);
    for (int i = 0; i < n_jobs; i++) {
        n_started += await(&jobs[i]).code == PAPI_OK;
        jobs[i].at_start = i ? jobs[0].at_start : lab_totals(LAB_ALL, LAB_ALL);
    }
    tap_is_int(n_started, n_jobs, "%d processes of %u users start at once", n_jobs, n_uids);
    lab_ctl("traffic 4000 400");
    for (int i = 0; i < n_jobs; i++) {
        n_exact += i % 4 != 0 && is_exact(&jobs[i], STOP);
        end(&jobs[i]);
    }
    tap_is_int(n_exact, n_jobs - n_jobs / 4, "and those that are not killed are exact");
}

/* The boxes have four counters, and each of these events takes one. */
static void check_unwanted(void)
{
    struct job alice = launch(ALICE, "UNC_M_ACT_COUNT:ALL UNC_M_PRE_COUNT:ALL " BYTES, usual);
    struct job agent = launch(0, BYTES, usual);
    struct job bob = launch(BOB, "UNC_M_PRE_COUNT:RD UNC_M_PRE_COUNT:WR", usual);
    char holder[64];

    expect_ok(&alice, START, "a user counts four events");
    expect_ok(&agent, START, "the agent counts two of them");
    snprintf(holder, sizeof holder, "process %d of uid %d", alice.pid, ALICE);
    expect_failure(&bob, START, PAPI_ECNFLCT, holder, "two others do not fit");
    end(&alice);
    expect_ok(&bob, START, "until the first user's job has ended");
    tap_ok(is_exact(&agent, STOP), "and the agent is exact");
}

static void check_hotplug(void)
{
    struct job alice = launch(ALICE, BYTES, usual);
    struct job bob = launch(BOB, BYTES, usual);

    expect_ok(&alice, START, "a user starts");
    MUST(call(&alice, SETTLE).code);
    set_online(2, "0");
    expect_failure(&alice, READ, PAPI_ECLOST, "went offline", "a read fails once its CPU has gone");
    expect_ok(&bob, START, "another user starts");
    expect_ok(&alice, RESET, "the first resets");
    tap_ok(is_exact(&alice, READ) && is_exact(&bob, READ), "and both are exact");
    MUST(call(&bob, SETTLE).code);
    set_online(2, "1");
    set_online(3, "0");
    set_online(3, "1");
    expect_failure(&bob, READ, PAPI_ECLOST, "went offline",
                   "a read fails if its CPU has gone and come back");
    expect_ok(&bob, RESET, "a reset follows");
    tap_ok(is_exact(&bob, STOP), "and mends the set");
}

/* Opens a disabled, pinned group that fills the first channel.  Returns its leader. */
static int open_older_group(void)
{
    glob_t found; /* Linux 6.1 calls it uncore_type_6_0 */
    const bool exists =
        glob("/sys/bus/event_source/devices/uncore_*[c6]_0/type", 0, NULL, &found) == 0;
    FILE *file = exists ? fopen(found.gl_pathv[0], "r") : NULL;
    char type[32] = "";
    int leader = -1;

    if (!file || !fgets(type, sizeof(type), file) || fclose(file) != 0)
        lab_abort("the first channel's type");
    globfree(&found);
    for (int i = 0; i < 4; i++) {
        struct perf_event_attr attr = {.type = (unsigned int)strtoul(type, NULL, 10),
                                       .size = sizeof(attr),
                                       .config = 0x01,
                                       .disabled = i == 0,
                                       .pinned = i == 0};
        const int fd = (int)syscall(SYS_perf_event_open, &attr, -1, 0, leader, 0);

        if (fd < 0)
            lab_abort("perf_event_open");
        leader = i == 0 ? fd : leader;
    }
    return leader;
}

/* The kernel gives the counters to the pinned group that was opened first. */
static void check_evicted(void)
{
    struct job alice = launch(ALICE, BYTES, usual);
    struct job bob = launch(BOB, "READ_BYTES", usual);
    const int rival = open_older_group();

    expect_ok(&alice, START, "a user starts");
    ioctl(rival, PERF_EVENT_IOC_ENABLE, 0);
    expect_failure(&bob, START, PAPI_ECNFLCT, "another process has pinned",
                   "nobody joins counters that an older group has taken");
    ioctl(rival, PERF_EVENT_IOC_DISABLE, 0);
    expect_failure(&alice, READ, PAPI_ECLOST, "count is lost", "and the user's count is lost");
    expect_ok(&alice, RESET, "a reset takes them back");
    tap_ok(is_exact(&alice, READ), "and is exact");
    ioctl(rival, PERF_EVENT_IOC_ENABLE, 0);
    ioctl(rival, PERF_EVENT_IOC_DISABLE, 0);
    expect_failure(&alice, READ, PAPI_ECLOST, "has pinned", "even a short eviction is noticed");
}

static pid_t pid_of_broker(void)
{
    const char *path = getenv("PAPI_MEMCTL_SOCKET");
    const struct sockaddr_un address = address_of(path ? path : "");
    const int line = socket(AF_UNIX, SOCK_SEQPACKET, 0);
    struct ucred broker;
    socklen_t size = sizeof(broker);

    if (connect(line, (const struct sockaddr *)&address, sizeof(address)) != 0 ||
        getsockopt(line, SOL_SOCKET, SO_PEERCRED, &broker, &size) != 0)
        lab_abort("the broker's process");
    close(line);
    return broker.pid;
}

/* Root may count without the broker, and the user may not. */
static void check_end(int signal)
{
    struct job agent = launch(0, BYTES, usual);
    struct job alice = launch(ALICE, BYTES, usual);
    const pid_t broker = pid_of_broker();

    expect_ok(&agent, START, "root's agent starts");
    expect_ok(&alice, START, "and so does a user");
    kill(broker, signal);
    for (int i = 0; i < 6000 && running_counters() > 0; i++)
        sleep_ms(10);
    tap_is_int(running_counters(), 0, "the counters stop with the broker");
    expect_failure(&alice, READ, PAPI_ECLOST, "papi_memctld has ended", "the user's access ends");
    expect_failure(&agent, READ, PAPI_ECLOST, "papi_memctld has ended", "and so does the agent's");
    set_online(2, "0");
    set_online(2, "1");
    expect_ok(&agent, RESET, "a CPU goes offline and returns, and the agent resets");
    tap_ok(is_exact(&agent, STOP), "and counts on counters of its own");
    expect_ok(&alice, RESET, "the user resets");
    tap_is_int(call(&alice, READ).values[0], -1, "and has no count");
    expect_failure(&alice, READ, PAPI_ECLOST, "not listening", "while no broker listens");
    tap_is_int(system(getenv("RESTART")), 0, "another broker starts"); /* NOLINT(cert-env33-c) */
    expect_ok(&alice, RESET, "the user resets again");
    tap_ok(is_exact(&alice, STOP), "and is exact");
}

static bool is_agent_counting(void)
{
    FILE *file = fopen("/tmp/agent.prom", "r");
    char line[256];
    bool is_counting = false;

    while (file && fgets(line, sizeof line, file))
        is_counting |= strcmp(line, "memctl_counting 1\n") == 0;
    return file && fclose(file) == 0 && is_counting;
}

/* Root's `stat --prometheus -I 500` runs, and its events fill every counter. */
static void check_restart(void)
{
    struct job alice = launch(ALICE, BYTES, usual);

    kill(pid_of_broker(), SIGKILL);
    sleep_ms(2000);
    tap_ok(is_agent_counting() && running_counters() > 0, "the agent counts without its broker");
    tap_is_int(system(getenv("RESTART")), 0, "another broker starts"); /* NOLINT(cert-env33-c) */
    sleep_ms(1000);
    expect_ok(&alice, START, "within two of the agent's intervals, a user starts");
    sleep_ms(1000);
    tap_ok(is_exact(&alice, STOP) && is_agent_counting(), "and both count");
}

static void check_stopped_broker(void)
{
    struct job alice = launch(ALICE, BYTES, WITHOUT_BPF);
    const pid_t broker = pid_of_broker();

    expect_ok(&alice, START, "a user without BPF starts");
    kill(broker, SIGSTOP);
    order(&alice, READ);
    sleep_ms(500);
    kill(broker, SIGCONT);
    tap_is_int(await(&alice).code, PAPI_OK, "a read waits for a broker that is stopped a while");
    kill(broker, SIGSTOP);
    expect_failure(&alice, READ, PAPI_ECLOST, "has not answered for 10 s", "but not for ever");
    kill(broker, SIGCONT);
    expect_ok(&alice, RESET, "a reset follows");
    tap_ok(is_exact(&alice, STOP), "and mends the set");
}

/* Holds the broker's connections for as long as it likes, as a reader of /proc does briefly. */
static int copy_connections(void)
{
    const int process = (int)syscall(SYS_pidfd_open, pid_of_broker(), 0);
    socklen_t size = sizeof(struct ucred);
    int n = 0;

    for (int fd = 0; fd < 128; fd++) {
        const int copy = (int)syscall(SYS_pidfd_getfd, process, fd, 0);
        struct ucred peer;

        if (getsockopt(copy, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.uid == ALICE)
            n++;
        else
            close(copy);
    }
    close(process);
    return n;
}

static void check_inspected(void)
{
    struct job alice = launch(ALICE, BYTES, usual);
    struct job bob = launch(BOB, BYTES, usual);

    expect_ok(&alice, START, "a user starts");
    tap_is_int(copy_connections(), 1, "a tool holds the broker's end of her connection");
    end(&alice);
    expect_ok(&bob, START, "the broker outlives her hang-up");
    tap_ok(is_exact(&bob, STOP), "and another user is exact");
}

static void check_three(void)
{
    struct job jobs[] = {launch(ALICE, BYTES, usual), launch(BOB, BYTES, usual),
                         launch(CAROL, BYTES, usual)};

    for (int i = 0; i < 3; i++)
        expect_ok(&jobs[i], START, "a user starts");
    earn_time_to_lose();
    for (int i = 0; i < 3; i++)
        tap_ok(is_exact(&jobs[i], STOP), "and is exact");
}

/* The broker is Alice's own, and she may count without it. */
static void check_own(void)
{
    struct job bob = launch(BOB, BYTES, usual);

    /* A broker without BPF interrupts a CPU for each counter, which takes long in the lab. */
    check_crowd(ALICE, 1, CROWD / 8, WITHOUT_LOANS);

    struct job alice = launch(ALICE, BYTES, WITHOUT_LOANS | usual);

    expect_ok(&alice, START, "its owner starts");
    expect_failure(&bob, START, PAPI_ECNFLCT, "another process has pinned",
                   "and another user of her group is not served");
}

static void check_many_users(void)
{
    check_crowd(2000, CROWD, CROWD, 0);
}

static void check_killed(void)
{
    check_end(SIGKILL);
}

static void check_terminated(void)
{
    check_end(SIGTERM);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } scenarios[] = {
        {"together", check_together},
        {"mixed", check_mixed},
        {"crowd", check_many_users},
        {"unwanted", check_unwanted},
        {"hotplug", check_hotplug},
        {"evicted", check_evicted},
        {"killed", check_killed},
        {"terminated", check_terminated},
        {"stopped", check_stopped_broker},
        {"inspected", check_inspected},
        {"three", check_three},
        {"own", check_own},
        {"restart", check_restart},
    };

    usual = argc > 2 ? WITHOUT_BPF : 0;
    for (size_t i = 0; argc > 1 && i < sizeof scenarios / sizeof scenarios[0]; i++)
        if (strcmp(argv[1], scenarios[i].name) == 0)
            scenarios[i].run();
    return tap_done();
}
