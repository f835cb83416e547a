/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * usage: crowd threads|processes READERS   what a round of reads after a barrier costs, in counts
 *        crowd chaos READERS               processes read freely, and are stopped and killed
 *        crowd held-up READERS             threads on one CPU read and reset in a loop
 *
 * It runs as root in the lab, after count_registers of tests/lib/broker.sh.  Reader N runs on CPU
 * N.
 */
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>

#include "lab_sets.h"
#include "seeded.h"

enum {
    MOST = 64,
    ROUNDS = 10,
    DISTURBANCES = 200,
};

static struct shared {
    atomic_long n_arrived, n_started, n_wrong;
    atomic_long begun, done; /* injections */
    atomic_long reads[MOST];
    atomic_bool is_over;
    long long unit; /* the bytes of one injection */
    long long sums[MOST];
} * shared;

static int n_readers;
static int n_cpus;
static int control;
static void (*work)(int rank, int set);

/* ---- The kernel's work ---- */

struct tally {
    long long registers;
    long long interrupts; /* of CPU 0, by other CPUs */
};

static struct tally tally_now(void)
{
    FILE *profile = fopen("/sys/kernel/tracing/kprobe_profile", "r");
    FILE *interrupts = fopen("/proc/interrupts", "r");
    struct tally tally = {0, 0};
    char line[2048];

    if (!profile || !interrupts || !fgets(line, sizeof line, profile))
        lab_abort("the kernel's counts");
    tally.registers = lab_field(line, "registers");
    while (fgets(line, sizeof line, interrupts))
        if (strstr(line, "CAL:") || strstr(line, "RES:"))
            tally.interrupts += lab_field(line, ":");
    fclose(profile);
    fclose(interrupts);
    return tally;
}

/* ---- Readers ---- */

static void barrier(long *passed)
{
    *passed += n_readers;
    shared->n_arrived++;
    while (shared->n_arrived < *passed)
        __builtin_ia32_pause();
}

/* Returns how many injections have ended. */
static long inject(void)
{
    shared->begun++;
    if (write(control, "traffic 1 0", 11) != 11)
        lab_abort("/proc/mcsim/ctl");
    return ++shared->done;
}

/* A value must hold every injection that ended before the call, and none that began after it. */
static void check_read(int set, long least)
{
    long long values[2];

    MUST(PAPI_read(set, values));
    shared->n_wrong += values[0] < least * shared->unit || values[0] > shared->begun * shared->unit;
}

static void read_in_rounds(int rank, int set)
{
    struct tally before = {0, 0};
    long passed = 0;

    for (int round = -1; round < ROUNDS; round++) {
        if (rank == 0)
            inject();
        if (rank == 0 && round == 0)
            before = tally_now();
        barrier(&passed);
        check_read(set, round + 2);
        barrier(&passed);
    }
    if (rank == 0) {
        const struct tally after = tally_now();

        printf("registers %.1f interrupts %.1f wrong %ld\n",
               (double)(after.registers - before.registers) / ROUNDS,
               (double)(after.interrupts - before.interrupts) / ROUNDS, (long)shared->n_wrong);
    }
    barrier(&passed);
}

static void read_freely(int rank, int set)
{
    while (!shared->is_over) {
        check_read(set, inject());
        shared->reads[rank]++;
    }
}

static void read_and_reset(int rank, int set)
{
    long long values[2];

    for (bool is_last = false; !is_last;) {
        is_last = shared->is_over;
        MUST(PAPI_read(set, values));
        MUST(PAPI_reset(set));
        shared->sums[rank] += values[0];
        shared->reads[rank]++;
    }
}

static void *run_reader(void *argument)
{
    const int rank = (int)((atomic_long *)argument - shared->reads);
    cpu_set_t only;

    CPU_ZERO(&only);
    CPU_SET(rank % n_cpus, &only);
    MUST(sched_setaffinity(0, sizeof only, &only));
    MUST(PAPI_register_thread());

    const int set = started(new_set(BYTES));

    shared->n_started++;
    while (shared->n_started <= n_readers)
        sleep_ms(20);
    work(rank, set);
    finish(set);
    return NULL;
}

/* ---- Their parent ---- */

/* While one process is stopped or dead, each of the others must get on. */
static void disturb(const pid_t *pids)
{
    uint64_t seed = 1;
    int n_alive = n_readers;
    int n_stalls = 0;

    for (int i = 0; i < DISTURBANCES; i++) {
        const bool kills = i % (DISTURBANCES / (n_readers - 2)) == DISTURBANCES / n_readers;
        const int victim = kills ? --n_alive : (int)seeded_below(&seed, (size_t)n_alive);

        usleep((useconds_t)seeded_below(&seed, 300));
        kill(pids[victim], kills ? SIGKILL : SIGSTOP);
        waitpid(pids[victim], NULL, WUNTRACED);
        for (int rank = 0; rank < n_alive; rank++) {
            const long seen = shared->reads[rank];
            int n_looks = 0;

            while (rank != victim && shared->reads[rank] < seen + 2 && ++n_looks < 10000)
                usleep(100);
            n_stalls += n_looks == 10000;
        }
        if (!kills)
            kill(pids[victim], SIGCONT);
    }
    shared->is_over = true;
    for (int rank = 0; rank < n_alive; rank++)
        shared->n_wrong += exit_status(pids[rank]) != 0;
    tap_is_int(n_stalls, 0, "nobody stalls while readers are stopped %d times, and %d are killed",
               DISTURBANCES - (n_readers - n_alive), n_readers - n_alive);
    tap_is_int(shared->n_wrong, 0, "and none of %ld values is wrong", (long)shared->done);
}

static void judge_held_up(const pthread_t *threads)
{
    const long long before = lab_totals(LAB_ALL, LAB_ALL).reads;
    long long least = INT64_MAX;
    long long most = 0;

    lab_ctl("rate 10 0");
    sleep_ms(1500);
    lab_ctl("reset");
    shared->is_over = true;

    const double all = (double)(LINE_BYTES * (lab_totals(LAB_ALL, LAB_ALL).reads - before));

    for (int i = 0; i < n_readers; i++) {
        pthread_join(threads[i], NULL);
        least = shared->sums[i] < least ? shared->sums[i] : least;
        most = shared->sums[i] > most ? shared->sums[i] : most;
    }
    tap_ok((double)least > 0.999 * all && (double)most <= all,
           "the worst of %d threads on one CPU loses %.3f%% of the traffic", n_readers,
           100 - 100 * (double)least / all);
}

/* The model counts an injection on every channel. */
static long long unit_of_injection(void)
{
    const long long before = lab_totals(LAB_ALL, LAB_ALL).reads;

    lab_ctl("traffic 1 0");
    return LINE_BYTES * (lab_totals(LAB_ALL, LAB_ALL).reads - before);
}

int main(int argc, char **argv)
{
    const char *mode = argc == 3 ? argv[1] : "";
    const bool is_held_up = strcmp(mode, "held-up") == 0;
    const bool has_threads = is_held_up || strcmp(mode, "threads") == 0;
    static pthread_t threads[MOST];
    static pid_t pids[MOST];

    n_readers = argc == 3 ? (int)strtol(argv[2], NULL, 10) : 0;
    n_cpus = is_held_up ? 1 : (int)sysconf(_SC_NPROCESSORS_ONLN);
    work = is_held_up ? read_and_reset : strcmp(mode, "chaos") == 0 ? read_freely : read_in_rounds;
    shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    control = open("/proc/mcsim/ctl", O_WRONLY);
    if (n_readers < (work == read_freely ? 4 : 1) || n_readers > MOST)
        lab_abort("usage");
    shared->unit = unit_of_injection();
    init_papi();
    for (int i = 0; i < n_readers; i++)
        if (has_threads) {
            pthread_create(&threads[i], NULL, run_reader, &shared->reads[i]);
        } else if ((pids[i] = fork()) == 0) {
            run_reader(&shared->reads[i]);
            _exit(EXIT_SUCCESS);
        }
    while (shared->n_started < n_readers)
        sleep_ms(20);
    shared->n_started++;
    if (work != read_in_rounds) {
        if (is_held_up)
            judge_held_up(threads);
        else
            disturb(pids);
        return tap_done();
    }
    for (int i = 0; i < n_readers; i++)
        shared->n_wrong += has_threads ? pthread_join(threads[i], NULL) : exit_status(pids[i]);
    return shared->n_wrong != 0;
}
