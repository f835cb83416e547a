/* SPDX-License-Identifier: BSD-3-Clause */
/* 64 threads, each with its own set, on the same counters.  Also built for ThreadSanitizer. */
#include <stdatomic.h>

#include "lab_sets.h"
#include "seeded.h"

enum {
    THREADS = 64,
    TURNS = 12,
    RACES = 6,
    FORKS = 4
};

static pthread_barrier_t barrier;
static atomic_int n_wrong;
static atomic_int n_checked;
static atomic_int n_owners;

static void meet(void)
{
    pthread_barrier_wait(&barrier);
}

/* Every unit of traffic is 3 reads and 1 write on each channel. */
static void check(const long long *values, long long least, long long most)
{
    const long long unit = BOXES * LINE_BYTES;

    atomic_fetch_add_explicit(&n_checked, 1, memory_order_relaxed);
    if (values[0] >= 3 * least * unit && values[0] <= 3 * most * unit &&
        values[1] >= least * unit && values[1] <= most * unit)
        return;
    atomic_fetch_add_explicit(&n_wrong, 1, memory_order_relaxed);
    tap_note("%lld and %lld bytes for %lld to %lld units", values[0], values[1], least, most);
}

/* ---- One thread at a time, so that each interval's traffic is known exactly ---- */

static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
static long long injected;

static void take_turn(int set, unsigned int action, long long *since)
{
    long long values[2] = {0, 0};

    lab_ctl("traffic %u %u", 3 * action, action);
    injected += action;
    MUST(action % 4 == 0   ? PAPI_read(set, values)
         : action % 4 == 1 ? PAPI_accum(set, values)
         : action % 4 == 2 ? PAPI_stop(set, values)
                           : PAPI_reset(set));
    if (action % 4 == 3)
        MUST(PAPI_reset(set)); /* the first may have directly followed a read, and continued it */
    else
        check(values, injected - *since, injected - *since);
    if (action % 4 == 2)
        MUST(PAPI_start(set));
    if (action % 4 != 0)
        *since = injected;
}

static void take_turns(int set, uint64_t seed)
{
    long long since = 0;

    for (int i = 0; i < TURNS; i++) {
        pthread_mutex_lock(&turn);
        take_turn(set, (unsigned int)seeded_below(&seed, 1000), &since);
        pthread_mutex_unlock(&turn);
        sched_yield();
    }
}

/* ---- All at once.  Relaxed atomics order nothing, so they hide no race from the sanitizer. ----
 */

static atomic_llong begun;
static atomic_llong done;

static long long peek(atomic_llong *units)
{
    return atomic_load_explicit(units, memory_order_relaxed);
}

static void race(const char *names)
{
    const int set = new_set(names);
    long long values[2];
    const long long done_before = peek(&done);

    MUST(PAPI_start(set));

    const long long begun_before = peek(&begun);

    atomic_fetch_add_explicit(&begun, 1, memory_order_relaxed);
    lab_ctl("traffic 3 1");
    atomic_fetch_add_explicit(&done, 1, memory_order_relaxed);
    sched_yield();

    const long long least = peek(&done) - begun_before;

    MUST(PAPI_stop(set, values));
    check(values, least, peek(&begun) - done_before);
    eventset_free(set);
}

static void count_once(void)
{
    const int set = started(new_set("READ_BYTES:once WRITE_BYTES:once"));
    long long values[2];

    meet();
    meet();
    MUST(PAPI_stop(set, values));
    if (values[0] || values[1]) {
        atomic_fetch_add_explicit(&n_owners, 1, memory_order_relaxed);
        check(values, 5, 5);
    }
    eventset_free(set);
}

static void *work(void *seed)
{
    MUST(PAPI_register_thread());
    meet(); /* so that the first use of the component is contended */

    const int set = started(new_set(BYTES));

    meet();
    meet();
    take_turns(set, *(unsigned int *)seed);
    meet();
    finish(set);
    for (int i = 0; i < RACES; i++)
        race(BYTES);
    meet();
    meet();
    count_once();
    return NULL;
}

/* ---- The main thread ---- */

static void report(const char *name)
{
    const int checked = atomic_exchange(&n_checked, 0);

    tap_ok(atomic_exchange(&n_wrong, 0) == 0 && checked > 0, "%s (%d checks)", name, checked);
}

static void start_others_beside(void)
{
    const int many = new_set(FOUR_OTHERS);

    is_refusal(PAPI_start(many), PAPI_ECNFLCT, "with one of this process",
               "a set that does not fit beside them is refused at start");
    eventset_free(many);

    const int mixed = multiplexed_set(FOUR_OTHERS);

    is_refusal(PAPI_start(mixed), PAPI_ECNFLCT, "collides on the 4 counters",
               "so is a multiplexed one that would starve");
    eventset_free(mixed);

    earn_time_to_lose();

    const int few = started(new_set(TWO_OTHERS));

    tap_is_int(running_counters(), 4 * BOXES, "a set that fits takes the other two counters");
    lab_ctl("traffic 21 7");
    injected += 7;
    tap_is_int(finish(few), 21 * BOXES, "and counts");
}

/* Initialising again makes the child free the sets of threads that the fork caught in mid-call. */
static bool child_survives(void)
{
    const pid_t child = fork();

    if (child == 0) {
        alarm(300);
        init_papi();
        _exit(next_counter_descriptor(255) < 0 ? EXIT_SUCCESS : EXIT_FAILURE);
    }
    return exit_status(child) == EXIT_SUCCESS;
}

/* PAPI reads that table without a lock, so it must not move while the threads run. */
static void grow_papis_table_of_sets(void)
{
    int sets[2 * THREADS];

    for (int i = 0; i < 2 * THREADS; i++)
        sets[i] = eventset_new();
    for (int i = 0; i < 2 * THREADS; i++)
        MUST(PAPI_destroy_eventset(&sets[i]));
}

int main(int argc, char **argv)
{
    const bool forks = argc > 1 && strcmp(argv[1], "--fork") == 0;
    pthread_t threads[THREADS];
    unsigned int seeds[THREADS];

    init_papi();
    grow_papis_table_of_sets();
    pthread_barrier_init(&barrier, NULL, THREADS + 1);
    for (unsigned int i = 0; i < THREADS; i++) {
        seeds[i] = i;
        MUST(pthread_create(&threads[i], NULL, work, &seeds[i]));
    }
    meet();
    meet();
    tap_is_int(running_counters(), 2 * BOXES, "%d sets use two counters per channel", THREADS);
    start_others_beside();
    meet();
    meet();
    for (int i = 0; forks && i < FORKS; i++)
        tap_ok(child_survives(), "a child that is forked meanwhile can initialise PAPI");
    meet();
    report("each set has the traffic of its own interval, in turns and all at once");
    tap_is_int(running_counters(), 0, "the last stop frees the counters");
    meet();
    meet();
    lab_ctl("traffic 15 5");
    meet();
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    tap_is_int(n_owners, 1, "with :once, one thread counts");
    report("and it has all the traffic");
    return tap_done();
}
