/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Counting through PAPI in a guest, by whichever route the process has.
 * usage: broker_counts exact|life|multiplex|reads|once|row|crowd|start EVENT
 *        broker_counts latecomer COMMAND
 */
#include <errno.h>
#include <pthread.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include "broker_checks.h"
#include "eventset.h"
#include "tap.h"

static int set_of(const char *name)
{
    const int set = eventset_new();

    EVENTSET_MUST(eventset_add(set, "%s", name));
    return set;
}

/* Every channel gets its own amount, so that a box given twice or left out shows. */
static long long inject(int socket, int channel)
{
    const long long before = lab_totals(socket, channel).reads;

    for (int s = 0; s < 2; s++)
        for (int b = 0; b < 2; b++)
            lab_ctl("traffic %d %d %d %d", 1000 << (2 * s + b), 30 << (2 * s + b), s, b);
    lab_ctl("traffic 7 3");
    return lab_totals(socket, channel).reads - before;
}

/* Starts and stops a set of one event that counts reads; returns what is wrong with its count. */
static long long miscount(int set, int socket, int channel)
{
    long long value = 0;

    EVENTSET_MUST(PAPI_start(set));

    const long long reads = inject(socket, channel);

    EVENTSET_MUST(PAPI_stop(set, &value));
    return value - reads;
}

static void check_exact(void)
{
    const int set = set_of("READS");
    const long long before = lab_totals(LAB_ALL, LAB_ALL).writes;
    long long values[2];

    EVENTSET_MUST(eventset_add(set, "WRITE_BYTES"));
    EVENTSET_MUST(PAPI_start(set));

    const long long reads = inject(LAB_ALL, LAB_ALL);

    EVENTSET_MUST(PAPI_stop(set, values));
    tap_is_int(values[0], reads, "READS");
    tap_is_int(values[1], 64 * (lab_totals(LAB_ALL, LAB_ALL).writes - before), "WRITE_BYTES");
    tap_is_int(miscount(set_of("READS:socket=1:channel=1"), 1, 1), 0, "one channel");
}

static void *count_beside(void *error)
{
    *(long long *)error = miscount(set_of("READS"), LAB_ALL, LAB_ALL);
    return NULL;
}

static void check_sharing(int set)
{
    long long error = -1;
    pthread_t thread;

    EVENTSET_MUST(PAPI_start(set));
    unsetenv("PAPI_MEMCTL_SOCKET");
    pthread_create(&thread, NULL, count_beside, &error);
    pthread_join(thread, NULL);
    tap_is_int(error, 0, "another thread shares the running groups, and needs no broker for it");
    EVENTSET_MUST(PAPI_stop(set, &error));
}

static void check_descriptor_limit(int set)
{
    struct rlimit usual;
    const int before = count_descriptors().open;
    const int lowest = dup(0);

    close(lowest);
    getrlimit(RLIMIT_NOFILE, &usual);
    /* The socket takes one, and the shared memory two. */
    for (int room = 0; room < 3; room++) {
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){(rlim_t)(lowest + room), usual.rlim_max});

        const int code = PAPI_start(set);
        const int error = errno;

        setrlimit(RLIMIT_NOFILE, &usual);
        tap_ok(code == PAPI_ESYS && error == EMFILE, "room for %d descriptors is an error", room);
        tap_contains(papi_memctl_last_error(), "ulimit -n", "with its remedy");
    }
    tap_is_int(count_descriptors().open, before, "and none is left open");
}

/* The numbers of the connection and the program come to mean another file. */
static void check_closed_descriptors(int set)
{
    long long value = 0;
    int n_reused = 0;
    int n_kept = 0;
    int reused[256];

    EVENTSET_MUST(PAPI_start(set));
    for (int fd = 256; fd < 512; fd++)
        if (fcntl(fd, F_GETFD) >= 0)
            reused[n_reused++] = dup2(STDIN_FILENO, fd);
    tap_is_int(PAPI_read(set, &value), PAPI_ECLOST,
               "a read fails after its descriptors are closed");
    tap_contains(papi_memctl_last_error(), "has closed", "and says so");
    tap_is_int(PAPI_reset(set), PAPI_OK, "a reset takes a new lease");

    const long long reads = inject(LAB_ALL, LAB_ALL);

    EVENTSET_MUST(PAPI_stop(set, &value));
    tap_is_int(value, reads, "which counts exactly");
    for (int i = 0; i < n_reused; i++)
        n_kept += close(reused[i]) == 0;
    tap_ok(n_kept == n_reused && n_kept >= 2, "and the program's own files stay open");
}

static void check_fork(int set)
{
    long long value = 0;

    EVENTSET_MUST(PAPI_start(set));

    long long reads = inject(LAB_ALL, LAB_ALL);

    if (fork() == 0)
        _exit(PAPI_stop(set, &value) != PAPI_OK || value != reads ||
              miscount(set, LAB_ALL, LAB_ALL) != 0);
    tap_ok(child_succeeds(), "a forked child reads its parent's set, and then counts by itself");
    reads = 2 * reads + inject(LAB_ALL, LAB_ALL);
    EVENTSET_MUST(PAPI_stop(set, &value));
    tap_is_int(value, reads, "and leaves the parent's count alone");
}

static void check_disabling(int set)
{
    long long value = 0;

    EVENTSET_MUST(PAPI_start(set));
    prctl(PR_TASK_PERF_EVENTS_DISABLE);

    const long long reads = inject(LAB_ALL, LAB_ALL);

    EVENTSET_MUST(PAPI_stop(set, &value));
    tap_is_int(value, reads, "PR_TASK_PERF_EVENTS_DISABLE does not reach the broker's counters");
}

/* On a machine with seven channels. */
static void check_life(void)
{
    const struct descriptors before = count_descriptors();
    const int pair = set_of("READS");
    const int set = set_of("READS");
    int wrong = 0;

    tap_is_int(count_descriptors().open, before.open, "the probe keeps no descriptor");
    EVENTSET_MUST(eventset_add(pair, "WRITES"));
    check_descriptor_limit(pair);
    EVENTSET_MUST(PAPI_start(set));
    tap_is_int(count_descriptors().open, before.open + 2, "a set has a connection and a program");
    tap_is_int(count_descriptors().inheritable, before.inheritable, "all close on exec");
    EVENTSET_MUST(PAPI_stop(set, NULL));
    for (int i = 0; i < 5; i++) {
        usleep(120000);
        wrong += miscount(set, LAB_ALL, LAB_ALL) != 0;
    }
    tap_is_int(wrong, 0, "a start after a pause counts exactly");
    check_disabling(set);
    check_closed_descriptors(set);
    check_fork(set);
    check_sharing(set);
    PAPI_shutdown();
    tap_is_int(count_descriptors().open, before.open, "shutdown closes everything");
}

static void check_multiplex(void)
{
    static const char *const events[] = {"READS",
                                         "WRITES",
                                         "UNC_M_RPQ_INSERTS",
                                         "UNC_M_RPQ_CYCLES_NE",
                                         "UNC_M_RPQ_OCCUPANCY",
                                         "UNC_M_WPQ_OCCUPANCY"};
    static const double per_read[] = {1, 0.5, 1, 2, 6, 7.5};
    const int set = set_of(events[0]);
    long long values[7];
    double share[7];

    EVENTSET_MUST(PAPI_multiplex_init());
    EVENTSET_MUST(PAPI_set_multiplex(set));
    for (int i = 1; i < 6; i++)
        EVENTSET_MUST(eventset_add(set, "%s", events[i]));
    EVENTSET_MUST(eventset_add(set, "ELAPSED_NS"));
    lab_ctl("rate 10 5");
    EVENTSET_MUST(PAPI_start(set));
    usleep(1000000);
    EVENTSET_MUST(PAPI_stop(set, values));
    lab_ctl("reset");
    EVENTSET_MUST(papi_memctl_coverage(set, share));
    for (int i = 0; i < 6; i++) {
        const double ratio = (double)values[i] / (7 * 10 * per_read[i] * (double)values[6] / 1000);

        if (!tap_ok(ratio > 0.7 && ratio < 1.3 && share[i] < 0.95, "%s takes turns", events[i]))
            tap_note("%.3f of the traffic, counted %.3f of the time", ratio, share[i]);
    }
}

/* For strace: ten reads between two calls that nothing else makes. */
static void check_reads(void)
{
    const int set = set_of("READS");
    long long value = 0;

    EVENTSET_MUST(PAPI_start(set));

    const long long reads = inject(LAB_ALL, LAB_ALL);

    getppid();
    for (int i = 0; i < 10; i++)
        EVENTSET_MUST(PAPI_read(set, &value));
    getppid();
    tap_is_int(value, reads, "READS");
}

static void check_once(void)
{
    tap_is_int(miscount(set_of("READS:socket=0:channel=0"), 0, 0), 0, "the first channel");
}

static void check_row(void)
{
    int exact = 0;

    for (int i = 0; i < 100; i++) {
        if (fork() == 0)
            _exit(miscount(set_of("READS:socket=0:channel=0"), 0, 0) != 0);
        exact += child_succeeds();
    }
    tap_is_int(exact, 100, "100 processes in a row count exactly");
}

static void check_crowd(void)
{
    int gate[2];
    int served = 0;

    if (pipe(gate) != 0)
        lab_abort("pipe");
    for (int i = 0; i < 200; i++)
        if (fork() == 0) {
            char nothing = 0;

            close(gate[1]);
            setpriority(PRIO_PROCESS, 0, 19); /* on a real node they would have a CPU each */
            _exit(read(gate[0], &nothing, 1) != 0 || set_of("READS") < 0);
        }
    close(gate[1]);
    for (int i = 0; i < 200; i++)
        served += child_succeeds();
    tap_is_int(served, 200, "200 processes probe at once");
}

/* Runs the command, which starts the broker, after the first use. */
static void check_latecomer(const char *command)
{
    const int set = eventset_new();

    tap_ok(eventset_add(set, "READS") != PAPI_OK, "without a broker the first use fails");
    tap_contains(papi_memctl_last_error(), "papi_memctld is not listening", "with the cause");
    tap_is_int(system(command), 0, "the broker starts"); /* NOLINT(cert-env33-c) */
    tap_is_int(eventset_add(set, "READS"), PAPI_OK, "and the next use asks again");
    tap_is_int(miscount(set, LAB_ALL, LAB_ALL), 0, "and counts exactly");
}

static int report_start(const char *name)
{
    const int set = eventset_new();
    const int added = eventset_add(set, "%s", name);
    const int code = added == PAPI_OK ? PAPI_start(set) : added;

    printf("%s\n", code == PAPI_OK ? "counting" : papi_memctl_last_error());
    return code == PAPI_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } checks[] = {{"exact", check_exact}, {"life", check_life}, {"multiplex", check_multiplex},
                  {"reads", check_reads}, {"once", check_once}, {"row", check_row},
                  {"crowd", check_crowd}};

    eventset_init();
    EVENTSET_MUST(PAPI_thread_init(pthread_self));
    if (argc == 3 && strcmp(argv[1], "start") == 0)
        return report_start(argv[2]);
    if (argc == 3 && strcmp(argv[1], "latecomer") == 0)
        check_latecomer(argv[2]);
    for (size_t i = 0; argc == 2 && i < sizeof(checks) / sizeof(checks[0]); i++)
        if (strcmp(argv[1], checks[i].name) == 0)
            checks[i].run();
    return tap_done();
}
