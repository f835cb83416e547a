/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * usage: sharing_processes BOXES [every|some|yama]
 *
 * One user's processes share counters, whatever happens to any of them.  With a second argument, a
 * process is also stopped and killed at every system call of a start and a stop, or at some; or
 * Yama is expected to forbid borrowing.
 */
#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>

#include "lab_sets.h"

static long long n_boxes;

/* ---- Workers: processes that keep one set, and do with it what they are told ---- */

struct worker {
    pid_t pid;
    int orders;
    int answers;
};

struct answer {
    int code;
    long long count;
    char reason[400];
};

enum order {
    START = 'a',
    READ,
    STOP,
    TRACED_CYCLE, /* a start and a stop, between two signals */
    DISABLE,
    ENABLE,
    RESET,
    CLOSE_ALL,
};

static int obey(int set, char order, long long *values)
{
    if (order == START)
        return PAPI_start(set);
    if (order == READ)
        return PAPI_read(set, values);
    if (order == STOP)
        return PAPI_stop(set, values);
    if (order == DISABLE)
        return prctl(PR_TASK_PERF_EVENTS_DISABLE);
    if (order == ENABLE)
        return prctl(PR_TASK_PERF_EVENTS_ENABLE);
    if (order == RESET)
        return PAPI_reset(set);
    if (order == CLOSE_ALL)
        return close_range(MEMCTL_FDS, ~0U, 0);
    MUST((int)ptrace(PTRACE_TRACEME, 0, NULL, NULL));
    raise(SIGSTOP);

    int code = PAPI_start(set);

    code = code == PAPI_OK ? PAPI_stop(set, values) : code;
    raise(SIGURG);
    return code;
}

/* This process never starts a set, so its children can use the PAPI that they inherit. */
static struct worker hire_prepared(const char *names, bool is_multiplexed, void (*prepare)(void))
{
    int orders[2];
    int answers[2];

    MUST(pipe(orders) | pipe(answers));

    const pid_t pid = fork();

    if (pid == 0) {
        const int set = is_multiplexed ? multiplexed_set(names) : new_set(names);

        if (prepare)
            prepare();
        for (char order = 0; read(orders[0], &order, 1) == 1;) {
            long long values[8] = {0};
            struct answer answer = {.code = obey(set, order, values)};

            answer.count = values[0];
            snprintf(answer.reason, sizeof answer.reason, "%s", papi_memctl_last_error());
            MUST(write(answers[1], &answer, sizeof answer) > 0 ? PAPI_OK : PAPI_ESYS);
        }
        _exit(EXIT_SUCCESS);
    }
    close(orders[0]);
    close(answers[1]);
    return (struct worker){pid, orders[1], answers[0]};
}

static struct worker hire(const char *names)
{
    return hire_prepared(names, false, NULL);
}

static void give(struct worker worker, char order)
{
    MUST(write(worker.orders, &order, 1) == 1 ? PAPI_OK : PAPI_ESYS);
}

static struct answer hear(struct worker worker)
{
    struct answer answer = {.code = PAPI_EMISC};

    MUST(read(worker.answers, &answer, sizeof answer) > 0 ? PAPI_OK : PAPI_ESYS);
    return answer;
}

static struct answer ask(struct worker worker, char order)
{
    give(worker, order);
    return hear(worker);
}

/* Returns the first event's count, or PAPI's code. */
static long long result(struct worker worker, char order)
{
    const struct answer answer = ask(worker, order);

    if (answer.code != PAPI_OK)
        tap_note("%s", answer.reason);
    return answer.code == PAPI_OK ? answer.count : answer.code;
}

static struct worker at_work(struct worker worker)
{
    MUST((int)result(worker, START));
    return worker;
}

static void dismiss(struct worker worker)
{
    kill(worker.pid, SIGKILL);
    exit_status(worker.pid);
    close(worker.orders);
    close(worker.answers);
}

static void is_refused(struct worker worker, const char *reason, const char *what)
{
    const struct answer answer = ask(worker, START);

    if (!tap_ok(answer.code == PAPI_ECNFLCT && strstr(answer.reason, reason), "%s", what))
        tap_note("got %d, '%s'", answer.code, answer.reason);
    dismiss(worker);
}

/* ---- Sharing ---- */

/* The set that they share fills every box, so that a second group is always a conflict. */
static const char *full;
static const char *others; /* they do not fit beside reads and writes */

static void each_has_its_own_interval(void)
{
    const struct worker first = at_work(hire(full));

    lab_ctl("traffic 100 0");

    const struct worker second = at_work(hire(full));

    lab_ctl("traffic 20 0");

    const struct worker fewer = at_work(hire("WRITES"));

    tap_is_int(running_counters(), COUNTERS * n_boxes, "three processes use one group on each box");
    tap_is_int(result(first, STOP), 120 * n_boxes, "the first has the traffic of its interval");
    lab_ctl("traffic 4 8");
    dismiss(first);
    lab_ctl("traffic 4 8");
    tap_is_int(result(second, STOP), 28 * n_boxes, "so has the second, which outlives the opener");
    tap_is_int(result(fewer, STOP), 16 * n_boxes, "and so has one with fewer events");
    tap_is_int(running_counters(), 0, "the last stop frees the counters");
    at_work(second);
    at_work(fewer);
    MUST((int)result(fewer, STOP));
    dismiss(second);
    tap_is_int(running_counters(), 0, "and so does the last user's death");
    dismiss(fewer);
}

static void other_events_fit_or_are_refused(void)
{
    const struct worker reads = at_work(hire("READS"));
    const struct worker writes = hire("WRITES");
    const struct worker greedy = hire(others);

    MUST((int)result(reads, STOP));
    at_work(greedy);
    MUST((int)result(greedy, STOP));
    at_work(reads);
    at_work(writes);
    earn_time_to_lose();
    lab_ctl("traffic 8 4");
    is_refused(greedy, "or give both the same events", "a set that does not fit is refused");
    tap_ok(result(reads, STOP) == 8 * n_boxes && result(writes, STOP) == 4 * n_boxes,
           "its quick restart evicts neither of two that count beside each other");
    dismiss(reads);
    dismiss(writes);
}

/* Returns the sum of the ids of the worker's perf events. */
static uint64_t sum_of_ids(struct worker worker)
{
    const int process = (int)syscall(SYS_pidfd_open, worker.pid, 0);
    uint64_t sum = 0;

    for (int fd = MEMCTL_FDS; fd < 2 * MEMCTL_FDS; fd++) {
        const int copy = (int)syscall(SYS_pidfd_getfd, process, fd, 0);
        uint64_t id = 0;

        sum += ioctl(copy, PERF_EVENT_IOC_ID, &id) == 0 ? id : 0;
        close(copy);
    }
    close(process);
    return sum;
}

static void multiplexed_sets_share(void)
{
    const struct worker first = at_work(hire_prepared(TWO_PASSES, true, NULL));
    const struct worker second = at_work(hire_prepared(TWO_PASSES, true, NULL));

    tap_ok(sum_of_ids(first) > 0 && sum_of_ids(first) == sum_of_ids(second),
           "a second multiplexed set has copies of the first one's descriptors");
    dismiss(first);
    lab_ctl("rate 10 3");
    sleep_ms(100);
    tap_ok(result(second, STOP) > 0, "  and counts with them");
    lab_ctl("reset");
    dismiss(second);
}

static void the_opener_disables_its_events(void)
{
    const long began = now_us();
    const struct worker opener = at_work(hire(full));
    const struct worker borrower = at_work(hire(full));

    MUST((int)result(opener, DISABLE));
    outlast(began, 1);
    tap_contains(ask(borrower, READ).reason, "that opened them called prctl",
                 "a borrower notices that the opener has disabled the group");

    const struct worker newcomer = at_work(hire(full));

    lab_ctl("traffic 8 0");
    tap_is_int(result(newcomer, STOP), 8 * n_boxes, "  and keeps a newcomer from joining it");
    dismiss(opener);
    dismiss(borrower);
    dismiss(newcomer);
}

static void an_idle_user_does_not_block_a_recovery(void)
{
    const long began = now_us();
    const struct worker opener = at_work(hire(full));
    const struct worker idle = at_work(hire(full));

    MUST((int)result(opener, DISABLE));
    outlast(began, 1);
    tap_is_int(ask(opener, READ).code, PAPI_ECLOST, "a shared group has a fault");
    MUST((int)result(opener, ENABLE));
    MUST((int)result(opener, RESET));
    lab_ctl("traffic 8 0");
    tap_is_int(result(opener, STOP), 8 * n_boxes, "  one user recovers while another is idle");
    tap_is_int(ask(idle, READ).code, PAPI_ECLOST, "  which then gets the fault too");
    dismiss(opener);
    dismiss(idle);
}

static void a_program_closes_all_descriptors(void)
{
    const struct worker peer = at_work(hire(full));
    const struct worker closer = at_work(hire(full));

    MUST((int)result(closer, STOP));
    MUST((int)result(closer, CLOSE_ALL));
    at_work(closer);
    MUST((int)result(peer, STOP));
    lab_ctl("traffic 8 0");
    tap_is_int(result(closer, STOP), 8 * n_boxes,
               "a program that closed all descriptors shares again");
    dismiss(peer);
    dismiss(closer);
}

/* ---- Where borrowing is not allowed ---- */

static void forbid_dumps(void)
{
    MUST(prctl(PR_SET_DUMPABLE, 0));
}

static void a_holder_cannot_be_reached(void (*prepare)(void), const char *reason)
{
    const struct worker holder = at_work(hire_prepared("READS", false, prepare));
    const struct worker beside = at_work(hire("READS"));

    lab_ctl("traffic 8 0");
    tap_is_int(result(beside, STOP), 8 * n_boxes, "a process that cannot borrow opens its own");
    is_refused(hire(full), reason, "  and a conflict names cause and remedy");
    dismiss(holder);
    dismiss(beside);
}

/* ---- A process is stopped or killed on its way ---- */

/* Lets the worker make so many system calls.  Returns false if it finished before. */
static bool freeze_after(struct worker worker, int n_calls)
{
    int status = 0;

    give(worker, TRACED_CYCLE);
    waitpid(worker.pid, &status, 0);
    for (int i = 0; i < 2 * n_calls && WSTOPSIG(status) != SIGURG; i++) {
        ptrace(PTRACE_SYSCALL, worker.pid, NULL, NULL);
        waitpid(worker.pid, &status, 0);
    }
    return WSTOPSIG(status) != SIGURG;
}

enum role {
    OPENER,
    RESTARTER,
    BORROWER, /* whose lender dies while it is frozen */
    ROLES
};

/* The newcomer starts while the victim is frozen, and counts while that goes on or dies. */
static bool survives(enum role role, bool is_killed, int n_calls, const char *names, bool *is_over)
{
    const struct worker victim = hire(names);
    const struct worker newcomer = hire(names);
    const struct worker lender = role == BORROWER ? at_work(hire(names)) : victim;

    if (role == RESTARTER)
        MUST((int)result(at_work(victim), STOP));
    *is_over = !freeze_after(victim, n_calls);
    if (role == BORROWER)
        dismiss(lender);
    if (is_killed)
        kill(victim.pid, SIGKILL);

    bool is_right = result(newcomer, START) == PAPI_OK;

    lab_ctl("traffic 4 0");
    if (!is_killed) {
        ptrace(PTRACE_DETACH, victim.pid, NULL, NULL);

        const struct answer answer = hear(victim);

        is_right &= answer.code == PAPI_OK && (answer.count == 0 || answer.count == 4);
    }
    lab_ctl("traffic 8 0");
    is_right &= result(newcomer, STOP) == 12;
    if (is_killed)
        dismiss(victim); /* which waits until it has died */
    is_right &= running_counters() == 0;
    if (!is_killed)
        dismiss(victim);
    dismiss(newcomer);
    if (!is_right)
        tap_note("it went wrong after %d calls", n_calls);
    return is_right;
}

static void freeze_everywhere(enum role role, bool is_killed, int stride)
{
    static const char *const roles[ROLES] = {"an opener", "one that restarts", "a borrower"};
    char names[256] = "";
    int n_points = 0;
    int n_wrong = 0;

    for (const char *at = full; *at; at += strspn(at, " ")) {
        const int length = (int)strcspn(at, " ");

        snprintf(names + strlen(names), sizeof names - strlen(names), "%.*s:socket=0:channel=0 ",
                 length, at);
        at += length;
    }
    for (bool is_over = false; !is_over; n_points++)
        n_wrong += !survives(role, is_killed, n_points * stride, names, &is_over);
    tap_ok(n_wrong == 0 && n_points * stride > 4, "%s is %s at each of %d points, and harms nobody",
           roles[role], is_killed ? "killed" : "stopped", n_points);
}

int main(int argc, char **argv)
{
    int code = 0;

    if (argc < 2)
        lab_abort("usage");
    n_boxes = strtol(argv[1], NULL, 10);
    init_papi();
    MUST(PAPI_event_name_to_code("memctl:::READS", &code));

    /* Reads and writes take all four counters of a box that has two sub-channels. */
    const int trial = empty_set();
    const bool has_room = add_events(trial, "READS WRITES " TWO_OTHERS) == PAPI_OK;

    full = has_room ? "READS WRITES " TWO_OTHERS : "READS WRITES";
    others = has_room ? FOUR_OTHERS : "UNC_M_ACT_COUNT:ALL";
    if (argc > 2 && strcmp(argv[2], "yama") == 0) {
        a_holder_cannot_be_reached(NULL, "kernel.yama.ptrace_scope is 1; run the job under");
        return tap_done();
    }
    each_has_its_own_interval();
    other_events_fit_or_are_refused();
    if (has_room)
        multiplexed_sets_share();
    the_opener_disables_its_events();
    an_idle_user_does_not_block_a_recovery();
    a_program_closes_all_descriptors();
    a_holder_cannot_be_reached(forbid_dumps, "not dumpable; run the job under");
    for (int i = 0; i < 2 * ROLES && argc > 2; i++)
        freeze_everywhere((enum role)(i / 2), i % 2,
                          strcmp(argv[2], "every") == 0 || i % 2 == 0 ? 1 : 4);
    return tap_done();
}
