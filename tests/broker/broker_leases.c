/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * What a client can and cannot do with a lease from papi_memctld.
 * usage: broker_leases SOCKET lease|program|flood
 */
#include <errno.h>
#include <linux/bpf.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "base/futex.h"
#include "by_hand.h"
#include "protocol/bpf.h"

/* ---- What a lease allows ---- */

static void *map(int fd, size_t size, int protection)
{
    void *memory = mmap(NULL, size, protection, MAP_SHARED, fd, 0);

    if (memory == MAP_FAILED)
        lab_abort("mmap");
    return memory;
}

static struct memctl_lease_page *page_of(const struct held *held)
{
    return map(held->answer.fds[MEMCTL_FD_PAGE], memctl_page_size(2), PROT_READ | PROT_WRITE);
}

/* Returns socket 1's count, as the broker reads it. */
static uint64_t served_count(const struct held *held, struct memctl_lease_page *page)
{
    const uint32_t before = page->done;

    send(held->connection, "R", 1, MSG_NOSIGNAL);
    while (page->done == before)
        memctl_futex_wait(&page->done, before, MEMCTL_MILLISECOND);
    return page->results[1].counts[0];
}

static ino_t board_of(const struct held *held)
{
    struct stat status;

    return fstat(held->answer.fds[MEMCTL_FD_BOARD], &status) == 0 ? status.st_ino : 0;
}

static void check_messages(void)
{
    static const char *const wrong[] = {"x", "PR"};
    struct held held = lease();
    struct memctl_lease_page *page = page_of(&held);

    page->state = MEMCTL_LEASE_PARKED;
    send(held.connection, "P", 1, 0);
    tap_ok(is_hung_up(&held) && page->state == MEMCTL_LEASE_ENDED,
           "a lease that stays paused is ended");
    for (size_t i = 0; i < sizeof(wrong) / sizeof(wrong[0]); i++) {
        held = lease();
        send(held.connection, wrong[i], strlen(wrong[i]), 0);
        tap_ok(is_hung_up(&held), "and so is a running one that says '%s'", wrong[i]);
    }
}

static void check_lease(void)
{
    const struct held held = lease();
    const struct held second = lease();
    struct memctl_lease_page *page = page_of(&held);
    struct memctl_lease_page *seconds_page = page_of(&second);
    uint64_t id = 0;
    int n_counters = 0;

    for (size_t i = 0; i < held.answer.n_fds; i++)
        n_counters += ioctl(held.answer.fds[i], PERF_EVENT_IOC_ID, &id) == 0;
    tap_ok(held.answer.n_fds >= 2 && n_counters == 0, "a lease comes with no counter's descriptor");
    tap_ok(ftruncate(held.answer.fds[MEMCTL_FD_PAGE], 0) != 0 &&
               ftruncate(held.answer.fds[MEMCTL_FD_BOARD], 0) != 0,
           "its client cannot shrink the memory that others have mapped");
    become(SOMEBODY);

    const struct held foreign = lease();

    become(NOBODY);
    tap_ok(board_of(&held) == board_of(&second) && board_of(&held) != board_of(&foreign),
           "one user's leases have one board, and another user's have another");

    const uint64_t before = served_count(&held, page);

    shutdown(held.connection, SHUT_WR);
    tap_ok(is_hung_up(&held), "the broker follows a hang-up");
    lab_ctl("traffic 777 0");
    tap_is_int((long long)(served_count(&second, seconds_page) - before), 777,
               "another lease on the same counters goes on");
    tap_ok(page->results[1].counts[0] == before, "and the first sees nothing of that");
    check_messages();
}

static int error_of_bpf(int command, union bpf_attr attributes)
{
    return memctl_bpf(command, &attributes, sizeof(attributes)) < 0 ? errno : 0;
}

/* A union's initialiser leaves the bytes beyond its member open, and the kernel wants them 0. */
#define BPF(command, ...) (memset(&a, 0, sizeof(a)), __VA_ARGS__, error_of_bpf(command, a))

static void check_program(void)
{
    static const struct memctl_result forged[2];
    static const uint64_t no_password[MEMCTL_BPF_PASSWORD_ARGUMENT + 1];
    const struct held held = lease();

    if (!tap_is_int((long long)held.answer.n_fds, MEMCTL_BROKER_FDS, "a lease has a program"))
        return;

    const int program = held.answer.fds[MEMCTL_FD_PROGRAM];
    const int results = held.answer.fds[MEMCTL_FD_RESULTS];
    struct memctl_result *rows = map(results, sizeof(forged), PROT_READ);
    const uint32_t key = 0;
    const uint64_t before = rows->enabled_ns;
    union bpf_attr a;

    tap_is_int(BPF(BPF_MAP_UPDATE_ELEM, a.map_fd = (uint32_t)results, a.key = (uintptr_t)&key,
                   a.value = (uintptr_t)forged),
               EPERM, "the client cannot write to the results");
    tap_ok(mmap(NULL, 1, PROT_WRITE, MAP_SHARED, results, 0) == MAP_FAILED &&
               mprotect(rows, 1, PROT_WRITE) != 0,
           "nor map them for writing");
    tap_is_int(BPF(BPF_MAP_GET_FD_BY_ID, a.map_id = 1), EPERM, "nor get a map by its id");
    tap_is_int(BPF(BPF_RAW_TRACEPOINT_OPEN, a.raw_tracepoint.name = (uintptr_t) "sched_switch",
                   a.raw_tracepoint.prog_fd = (uint32_t)program),
               EINVAL, "nor attach the program to sched_switch");
    tap_is_int(BPF(BPF_PROG_TEST_RUN, a.test.prog_fd = (uint32_t)program, a.test.flags = 1,
                   a.test.ctx_in = (uintptr_t)no_password,
                   a.test.ctx_size_in = sizeof(no_password)),
               0, "it can run the program with a tracepoint's kind of arguments");
    tap_is_int(memctl_bpf_run(program, 1), 0, "or on another CPU of the socket");
    tap_ok(rows->enabled_ns == before, "but neither reads a counter");
    tap_ok(memctl_bpf_run(program, 0) == 0 && rows->enabled_ns > before, "as a proper run does");

    const struct held other = lease();

    shutdown(held.connection, SHUT_WR);
    tap_ok(is_hung_up(&held) && memctl_bpf_run(program, 0) == 0 &&
               memctl_count_error(rows->counts[0]) == ENOENT,
           "after a hang-up the program reads nothing, though the counters run on");
    drop(other);
}

/* ---- Floods ---- */

static _Noreturn void flood(const struct held *held, size_t n)
{
    for (;;)
        for (size_t i = 0; i < n; i++)
            send(held[i].connection, "R", 1, MSG_NOSIGNAL);
}

/* It counts the readings that the flooder gets during each of another user's, which is no time. */
static void check_flood(void)
{
    enum {
        FLOODERS = 128,
        READS = 50
    };
    static struct held flooders[FLOODERS];
    struct memctl_lease_page *pages[FLOODERS];
    long n_flooded = 0;

    for (size_t i = 0; i < FLOODERS; i++) {
        flooders[i] = lease();
        pages[i] = page_of(&flooders[i]);
    }
    become(SOMEBODY);

    const struct held held = lease();
    struct memctl_lease_page *page = page_of(&held);
    const pid_t child = fork();

    if (child == 0)
        flood(flooders, FLOODERS);
    for (size_t i = 0; i < FLOODERS; i++)
        while (pages[i]->done < 3)
            usleep(1000);
    tap_ok(waitpid(child, NULL, WNOHANG) == 0, "each of %d flooding connections is served",
           FLOODERS);
    for (size_t i = 0; i < FLOODERS; i++)
        n_flooded -= pages[i]->done;
    for (int i = 0; i < READS; i++)
        served_count(&held, page);
    for (size_t i = 0; i < FLOODERS; i++)
        n_flooded += pages[i]->done;
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);
    tap_ok(n_flooded <= 6L * READS, "another user's read waits for few of theirs (%.1f)",
           (double)n_flooded / READS);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"lease", check_lease}, {"program", check_program}, {"flood", check_flood}, {NULL, NULL}};

    return run_scenario(argc, argv, scenarios);
}
