/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * usage: mpiexec -n N sharing_rank FILE N BOXES
 *
 * One of N ranks that start, read and stop the same events on their own schedules.  They meet in
 * FILE, where a lock keeps a burst of traffic apart from the calls, though not the calls from each
 * other.  So each rank knows exactly what it must count.  Rank 0 prints the outcome.
 */
#include <stdatomic.h>
#include <sys/mman.h>

#include "lab_sets.h"
#include "seeded.h"

enum {
    ROUNDS = 2
};

static struct meeting {
    atomic_int n_arrived, n_started, n_done, n_exact, most_counters;
    pthread_rwlock_t lock;
    long long reads, writes; /* on each box, so far */
} * meeting;

static void await(const atomic_int *n, int n_ranks)
{
    while (*n < n_ranks)
        sleep_ms(5L * n_ranks);
}

static void meet(const char *path, int rank, int n_ranks)
{
    const int fd = open(path, O_RDWR | O_CREAT, 0600);
    pthread_rwlockattr_t attributes;

    MUST(ftruncate(fd, sizeof *meeting));
    meeting = mmap(NULL, sizeof *meeting, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    pthread_rwlockattr_init(&attributes);
    pthread_rwlockattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
    if (rank == 0)
        pthread_rwlock_init(&meeting->lock, &attributes);
    meeting->n_arrived++;
    await(&meeting->n_arrived, n_ranks);
}

static void burst(uint64_t *seed)
{
    const long long reads = 4 * (long long)seeded_below(seed, 1000);
    const long long writes = 4 * (long long)seeded_below(seed, 1000);

    pthread_rwlock_wrlock(&meeting->lock);
    lab_ctl("traffic %lld %lld", reads, writes);
    meeting->reads += reads;
    meeting->writes += writes;
    pthread_rwlock_unlock(&meeting->lock);
    sleep_ms((long)seeded_below(seed, 50));
}

static int start(int set, long long *values)
{
    values[0] = values[1] = 0;
    return PAPI_start(set);
}

/* Makes a call, and gives the traffic on one box up to it. */
static void call(int (*function)(int, long long *), int set, long long *values, long long *truth)
{
    pthread_rwlock_rdlock(&meeting->lock);
    MUST(function(set, values));
    truth[0] = meeting->reads;
    truth[1] = meeting->writes;
    pthread_rwlock_unlock(&meeting->lock);
}

/* In the first round, all ranks count at the same time. */
static bool counts_exactly(int set, int n_together, long long bytes, uint64_t *seed)
{
    long long values[2];
    long long first[2];
    long long now[2];
    bool is_exact = true;

    call(start, set, values, first);
    if (n_together > 0 && ++meeting->n_started == n_together)
        meeting->most_counters = running_counters();
    for (int i = 0; i < 2; i++) {
        burst(seed);
        if (i == 1)
            await(&meeting->n_started, n_together);
        call(i == 0 ? PAPI_read : PAPI_stop, set, values, now);
        is_exact &=
            values[0] == (now[0] - first[0]) * bytes && values[1] == (now[1] - first[1]) * bytes;
    }
    return is_exact;
}

int main(int argc, char **argv)
{
    const char *variable = getenv("MPI_LOCALRANKID");

    if (argc != 4 || !variable)
        lab_abort("usage");

    const int rank = (int)strtol(variable, NULL, 10);
    const int n_ranks = (int)strtol(argv[2], NULL, 10);
    uint64_t seed = (uint64_t)rank + 1;
    bool is_exact = true;

    init_papi();

    const int set = new_set(BYTES);

    meet(argv[1], rank, n_ranks);
    for (int round = 0; round < ROUNDS; round++) {
        is_exact &= counts_exactly(set, round == 0 ? n_ranks : 0,
                                   strtol(argv[3], NULL, 10) * LINE_BYTES, &seed);
        burst(&seed);
    }
    meeting->n_exact += is_exact;
    meeting->n_done++;
    await(&meeting->n_done, n_ranks);
    if (rank == 0)
        printf("%d exact, on %d counters, of which %d still run\n", meeting->n_exact,
               meeting->most_counters, running_counters());
    return EXIT_SUCCESS;
}
