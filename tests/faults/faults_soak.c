/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * usage: faults_soak SECONDS.  No check raises a false alarm while every CPU is busy, other sets
 * come and go, and the process is stopped and continued.  Socket 0 is pinned, socket 1 multiplexed.
 */
#include <signal.h>
#include <stdatomic.h>
#include <sys/prctl.h>

#include "lab_sets.h"
#include "seeded.h"

enum {
    RATE = 10,
    BUSY_PROCESSES = 4
};

struct reader {
    const char *names;
    bool is_multiplexed;
    int longest_pause_ms;
    int reads_per_start; /* 0: it is started once */
    pthread_t thread;
    long n_reads;
    long n_alarms;
    long n_decreases;
    double error; /* of its last interval, as a share of the true traffic */
};

static atomic_bool is_over;

static int set_for(const struct reader *reader)
{
    const int set = attached_set(reader->is_multiplexed ? CPUS_PER_SOCKET : 0, "");

    if (reader->is_multiplexed)
        MUST(PAPI_set_multiplex(set));
    MUST(add_events(set, reader->names));
    return set;
}

static void read_once(struct reader *reader, int set, long long *count)
{
    long long values[8];
    const int code = PAPI_read(set, values);

    if (code == PAPI_OK) {
        reader->n_reads++;
        reader->n_decreases += values[0] < *count;
        *count = values[0];
    } else {
        tap_note("%s: %s", reader->names, papi_memctl_last_error());
        reader->n_alarms++;
        MUST(PAPI_reset(set));
        *count = 0;
    }
}

static double true_reads(const struct reader *reader)
{
    return reader->reads_per_start ? 1 : (double)lab_totals(reader->is_multiplexed, LAB_ALL).reads;
}

/* The truth lies between the traffic just inside the interval and that just outside it. */
static void count_an_interval(struct reader *reader, int set, uint64_t *seed)
{
    const double before = true_reads(reader);
    long long counts[8] = {0};

    MUST(PAPI_start(set));

    const double first = true_reads(reader);

    for (int i = 0; reader->reads_per_start ? i < reader->reads_per_start : !is_over; i++) {
        sleep_ms((long)seeded_below(seed, (size_t)reader->longest_pause_ms + 1));
        read_once(reader, set, &counts[0]);
    }

    const double last = true_reads(reader);

    if (PAPI_stop(set, counts) != PAPI_OK) {
        tap_note("%s, at the stop: %s", reader->names, papi_memctl_last_error());
        reader->n_alarms++;
        MUST(PAPI_reset(set));
        MUST(PAPI_stop(set, NULL));
    }

    const double lack = 1 - (double)counts[0] / (last - first);
    const double excess = (double)counts[0] / (true_reads(reader) - before) - 1;

    reader->error = lack > excess ? lack : excess;
}

static void *keep_reading(void *argument)
{
    struct reader *reader = argument;
    uint64_t seed = (uint64_t)reader->longest_pause_ms;

    MUST(PAPI_register_thread());

    const int set = set_for(reader);

    while (!is_over)
        count_an_interval(reader, set, &seed);
    eventset_free(set);
    return NULL;
}

static pid_t spawn(void (*step)(void))
{
    const pid_t child = fork();

    if (child < 0)
        lab_abort("fork");
    if (child > 0)
        return child;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    for (;;)
        step();
}

static void spin(void)
{
    for (volatile int i = 0; i < 1000000; i++)
        continue;
}

static void stop_and_continue_parent(void)
{
    sigset_t end;

    sigemptyset(&end);
    sigaddset(&end, SIGTERM);
    sleep_ms(2000);
    sigprocmask(SIG_BLOCK, &end, NULL); /* or the parent could stay stopped for ever */
    kill(getppid(), SIGSTOP);
    sleep_ms(1000);
    kill(getppid(), SIGCONT);
    sigprocmask(SIG_UNBLOCK, &end, NULL);
}

static void report(const struct reader *reader)
{
    tap_ok(reader->n_reads > 0 && reader->n_alarms == 0 && reader->n_decreases == 0,
           "%s set, pauses of up to %d ms: %ld reads, %ld alarms, %ld decreases",
           reader->is_multiplexed ? "a multiplexed" : "a pinned", reader->longest_pause_ms,
           reader->n_reads, reader->n_alarms, reader->n_decreases);
    /* Rotating boxes are frozen now and then, and the emulator is slow at that. */
    if (!reader->reads_per_start)
        tap_ok(reader->error < (reader->is_multiplexed ? 0.1 : 0.02),
               "  its count is off by %.2f%% at most", 100 * reader->error);
}

int main(int argc, char **argv)
{
    struct reader readers[] = {
        {.names = "READS WRITES", .longest_pause_ms = 5},
        {.names = "READS WRITES", .longest_pause_ms = 1500},
        {.names = "READS", .longest_pause_ms = 20, .reads_per_start = 3},
        {.names = TWO_OTHERS, .longest_pause_ms = 150, .reads_per_start = 1},
        {.names = TWO_PASSES, .is_multiplexed = true, .longest_pause_ms = 10},
        {.names = TWO_PASSES, .is_multiplexed = true, .longest_pause_ms = 1500},
    };
    const size_t n_readers = sizeof readers / sizeof readers[0];
    const long seconds = argc == 2 ? strtol(argv[1], NULL, 10) : 0;
    pid_t children[BUSY_PROCESSES + 1];

    if (seconds <= 0)
        lab_abort("usage");
    init_papi();
    MUST(PAPI_multiplex_init());
    lab_ctl("rate %d 3", RATE);

    /* This makes the group that the other pinned sets share, whichever thread comes first. */
    const int keeper = started(attached_set(0, "READS WRITES"));

    for (size_t i = 0; i < n_readers; i++)
        MUST(pthread_create(&readers[i].thread, NULL, keep_reading, &readers[i]));
    for (int i = 0; i <= BUSY_PROCESSES; i++)
        children[i] = spawn(i < BUSY_PROCESSES ? spin : stop_and_continue_parent);
    sleep_ms(1000 * seconds);
    for (int i = 0; i <= BUSY_PROCESSES; i++) {
        kill(children[i], SIGTERM);
        exit_status(children[i]);
    }
    is_over = true;
    for (size_t i = 0; i < n_readers; i++) {
        pthread_join(readers[i].thread, NULL);
        report(&readers[i]);
    }
    if (!tap_is_int(PAPI_stop(keeper, NULL), PAPI_OK, "a set that is never read stops"))
        tap_note("%s", papi_memctl_last_error());
    lab_ctl("reset");
    return tap_done();
}
