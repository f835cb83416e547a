/* SPDX-License-Identifier: BSD-3-Clause */
/* Provokes each fault.  It must give an error, and the set must then recover and leak nothing. */
#include <errno.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include "provoked.h"

/* ---- prctl ---- */

static void the_program_disables_its_events(void)
{
    int set = started(new_set("READS WRITES"));
    long long values[2];

    sleep_ms(20);

    long began = now_us();

    MUST(PAPI_read(set, values));
    prctl(PR_TASK_PERF_EVENTS_DISABLE);
    outlast(began, 0);
    is_lost(set, "PR_TASK_PERF_EVENTS_DISABLE", "the counters were disabled a moment ago");
    recovers(set);

    began = now_us();
    set = started(new_set("READS WRITES"));
    prctl(PR_TASK_PERF_EVENTS_DISABLE);
    outlast(began, 50);
    prctl(PR_TASK_PERF_EVENTS_ENABLE);
    is_lost(set, "PR_TASK_PERF_EVENTS_DISABLE", "they were disabled for 50 ms, and run again");
    recovers(set);
}

static void *disable_one_channel(void *turns)
{
    const long began = now_us();
    const int set = started(new_set("READS:channel=0"));

    pthread_barrier_wait(turns);
    pthread_barrier_wait(turns);
    prctl(PR_TASK_PERF_EVENTS_DISABLE);
    outlast(began, 100);
    prctl(PR_TASK_PERF_EVENTS_ENABLE);
    MUST(PAPI_stop(set, NULL) == PAPI_ECLOST ? PAPI_reset(set) : PAPI_EMISC);
    finish(set);
    PAPI_unregister_thread();
    return NULL;
}

static void another_thread_disables_shared_counters(void)
{
    pthread_barrier_t turns;
    pthread_t thread;

    pthread_barrier_init(&turns, NULL, 2);
    MUST(pthread_create(&thread, NULL, disable_one_channel, &turns));
    pthread_barrier_wait(&turns);

    const int set = started(new_set("READS"));

    pthread_barrier_wait(&turns);
    pthread_join(thread, NULL);
    is_lost(set, "PR_TASK_PERF_EVENTS_DISABLE", "another thread disabled one shared box of four");
    recovers(set);
}

static void it_does_so_between_stop_and_start(void)
{
    const int set = started(new_set("READS WRITES"));
    long long values[2];

    MUST(PAPI_stop(set, NULL));
    prctl(PR_TASK_PERF_EVENTS_DISABLE);
    MUST(PAPI_start(set));
    lab_ctl("traffic 6 1");
    MUST(PAPI_stop(set, values));
    tap_ok(values[0] == 6 * BOXES && values[1] == BOXES,
           "a restart enables every counter that was disabled while the set was stopped");
    eventset_free(set);
}

/* ---- Other users ---- */

static void a_group_is_evicted(void)
{
    const struct rival older = open_rival(1, 1, COUNTERS);
    const int set = started(new_set("READS READS:socket=0 WRITES ELAPSED_NS"));
    long long values[4];
    double shares[4];

    enabled(older);
    is_lost(set, "channel 1 of socket 1, another process has pinned", "a group is evicted");
    MUST(PAPI_reset(set));
    lab_ctl("traffic 6 1");
    MUST(PAPI_read(set, values));
    MUST(papi_memctl_coverage(set, shares));
    tap_ok(values[0] == -1 && values[1] == 6 * CHANNELS && values[2] == -1 && values[3] > 0,
           "  the call after the reset, which may be a stop, has -1 for what it did not count");
    tap_ok(shares[0] == 0 && shares[1] == 1, "  and a coverage of 0");
    is_lost(set, "pinned", "  the next read fails again");
    MUST(PAPI_reset(set));
    tap_is_int(PAPI_reset(set), PAPI_OK, "  a second reset succeeds like the first");
    tap_is_int(close_rival(older), 6, "  the other user is left alone");
    recovers(set);
}

/* Returns a set that has been reset after one fault, and has had another. */
static int set_after_two_faults(void)
{
    const long began = now_us();
    const int set = started(new_set("READS"));
    long long value = 0;

    prctl(PR_TASK_PERF_EVENTS_DISABLE, 0UL, 0UL, 0UL, 0UL);
    outlast(began, 5);
    tap_is_int(PAPI_read(set, &value), PAPI_ECLOST, "the first of two faults");
    MUST(PAPI_reset(set));
    prctl(PR_TASK_PERF_EVENTS_DISABLE, 0UL, 0UL, 0UL, 0UL);
    outlast(began, 5);
    return set;
}

static void a_fault_follows_the_reset(void)
{
    int set = set_after_two_faults();
    long long value = 0;

    is_refusal(PAPI_accum(set, &value), PAPI_ECLOST, "added -1", "an accum of a lost count fails");
    recovers(set);

    set = set_after_two_faults();
    tap_ok(PAPI_read(set, &value) == PAPI_OK && value == -1, "a read in its place gives -1");
    recovers(set);
}

static void a_reset_meets_the_fault_first(void)
{
    const struct rival older = open_rival(0, 0, COUNTERS);
    const int set = started(new_set("READS"));

    enabled(older);
    is_refusal(PAPI_reset(set), PAPI_ECLOST, "pinned", "a reset that cannot count afresh says so");
    is_lost(set, "pinned", "  and so does the next read");
    close_rival(older);
    recovers(set);
}

/* Without a fault, a read fails only until each pass has run. */
static void await_every_pass(int set, long long *values)
{
    for (int i = 0; i < 1000 && PAPI_read(set, values) != PAPI_OK; i++)
        sleep_ms(10);
    MUST(PAPI_read(set, values));
}

static void a_pass_starves(int n_pinned, long ms_before)
{
    const int set = started(multiplexed_set(TWO_PASSES));
    long long values[8];

    lab_ctl("rate 10 3");
    await_every_pass(set, values);
    sleep_ms(ms_before);

    const struct rival rival = enabled(open_rival(0, 3, n_pinned));

    sleep_ms(800);
    is_lost(set, "has not run for 20 rotations", "a pass starves");
    close_rival(rival);
    MUST(PAPI_reset(set));
    sleep_ms(50);
    await_every_pass(set, values);
    tap_ok(finish(set) > 0, "  after PAPI_reset the set counts again");
    lab_ctl("reset");
}

static void a_pass_never_runs(void)
{
    const struct rival rival = enabled(open_rival(0, 3, COUNTERS));
    const int set = started(multiplexed_set(TWO_PASSES));
    long long values[8];

    tap_is_int(PAPI_stop(set, values), PAPI_ECLOST, "a set whose passes never ran cannot stop");
    MUST(PAPI_reset(set));
    tap_is_int(finish(set), -1, "  except after a reset, with -1");
    close_rival(rival);
}

/* ---- Torn reads, and jumps ---- */

#define JUMP "0x10000000000"

static void a_read_is_torn(void)
{
    const int set = started(new_set("READS"));

    lab_ctl("traffic 6 1");
    lab_ctl("tear 1 2 0");
    tap_is_int(finish(set), 6 * BOXES, "a torn read is repaired");
}

static void a_counter_jumps(void)
{
    const int set = started(new_set("READS WRITES"));

    lab_ctl("add 1 2 0 " JUMP);
    is_lost(set, "jumped", "a counter jumps");
    recovers(set);
}

/* A queue's occupancy can rise by 2^32 within 200 ms.  The model's rises by 6 for each read. */
static void a_tear_is_within_the_top_rate(void)
{
    const int set = started(new_set("UNC_M_RPQ_OCCUPANCY"));
    long long value = 0;

    sleep_ms(200);
    lab_ctl("traffic 1000000000 0");
    MUST(PAPI_read(set, &value));
    tap_is_int(value, 6000000000 * BOXES, "a true rise of over 2^32 is counted");
    sleep_ms(200);
    lab_ctl("tear 1 2 0");
    tap_is_int(finish(set), value, "a tear that the hardware could have counted is repaired too");
}

static void a_shared_counter_is_torn(void)
{
    const int first = started(attached_set(0, "READS"));
    const int second = started(attached_set(1, "READS"));
    long long value = -1;

    lab_ctl("tear 0 1 0");
    MUST(PAPI_read(first, &value));
    tap_is_int(value, 0, "a torn read of a shared counter is repaired");
    lab_ctl("traffic 6 1");
    tap_is_int(running_counters(), CHANNELS, "  the sets go on sharing");
    tap_is_int(finish(first) + finish(second), 12 * CHANNELS, "  and both are exact");
}

/* ---- Descriptors ---- */

static int counter_descriptor(int ordinal)
{
    int fd = next_counter_descriptor(-1);

    while (ordinal-- > 0)
        fd = next_counter_descriptor(fd);
    return fd;
}

static void descriptors_are_closed(void)
{
    int set = started(new_set("READS WRITES"));

    close(counter_descriptor(0));
    is_lost(set, "closed", "the descriptor of a group's leader is closed");
    recovers(set);

    set = started(new_set("READS WRITES"));
    MUST(close_range(MEMCTL_FDS, ~0U, 0));
    is_lost(set, "closed", "all of memctl's descriptors are closed");
    recovers(set);

    set = started(new_set("READS WRITES"));
    close(counter_descriptor(1));
    is_lost(set, "closed", "the descriptor of a group's second counter is closed");
    recovers(set);
}

static void a_descriptor_is_replaced(int replacement, const char *fault)
{
    const int set = started(new_set("READS WRITES"));
    const int fd = dup2(replacement, counter_descriptor(0));

    is_lost(set, "closed", fault);
    recovers(set);
    tap_is_int(close(fd), 0, "  and the program's descriptor is still open");
}

static void descriptors_are_replaced(void)
{
    const int zero = open("/dev/zero", O_RDONLY);
    const int null = open("/dev/null", O_RDONLY);

    a_descriptor_is_replaced(zero, "a descriptor's number now belongs to a file");
    a_descriptor_is_replaced(null, "or to an empty one");
    close(zero);
    close(null);

    const int set = started(new_set("READS WRITES"));
    const int fd = dup2(counter_descriptor(2), counter_descriptor(0));

    is_lost(set, "closed", "or to another group of the same shape");
    recovers(set);
    tap_is_int(close(fd), 0, "  and the program's descriptor is still open");
}

static void a_stopped_group_loses_a_descriptor(int ordinal, bool is_reused)
{
    const int set = started(new_set("READS WRITES"));
    const int fd = counter_descriptor(ordinal);
    int ends[2];
    char byte = 0;

    MUST(pipe2(ends, O_NONBLOCK));
    MUST(write(ends[1], "x", 1) == 1 ? PAPI_OK : PAPI_ESYS);
    MUST(PAPI_stop(set, NULL));
    MUST((is_reused ? dup2(ends[0], fd) : close(fd)) < 0 ? PAPI_ESYS : PAPI_OK);
    MUST(PAPI_start(set));
    lab_ctl("traffic 6 1");
    tap_is_int(finish(set), 6 * BOXES, "a set restarts after its %s descriptor was %s",
               ordinal ? "second" : "first", is_reused ? "reused" : "closed");
    if (is_reused)
        tap_ok(read(fd, &byte, 1) == 1 && close(fd) == 0, "  and leaves the new file alone");
    close(ends[0]);
    close(ends[1]);
}

static void descriptors_run_out(void)
{
    const int set = new_set("READS WRITES");
    struct rlimit usual;
    int n_refused = 0;
    int n_clean = 0;

    getrlimit(RLIMIT_NOFILE, &usual);
    for (struct rlimit limit = {0, usual.rlim_max}; limit.rlim_cur < 64; limit.rlim_cur++) {
        setrlimit(RLIMIT_NOFILE, &limit);

        const int code = PAPI_start(set);
        const int error = errno;

        setrlimit(RLIMIT_NOFILE, &usual);
        if (code == PAPI_OK)
            break;
        n_refused++;
        n_clean += code == PAPI_ESYS && error == EMFILE && running_counters() == 0 &&
                   strstr(papi_memctl_last_error(), "ulimit -n");
    }
    tap_ok(n_refused >= 2 * BOXES && n_clean == n_refused,
           "each of %d limits on descriptors gives a clean refusal", n_refused);
    recovers(set);
}

static void papi_shuts_down_after_a_fault(void)
{
    const int set = started(new_set("READS"));

    lab_ctl("add 0 0 0 " JUMP);
    is_lost(set, "jumped", "a set is left with a fault");
    PAPI_shutdown();
}

int main(void)
{
    const int descriptors = open_descriptors();

    init_papi();
    the_program_disables_its_events();
    another_thread_disables_shared_counters();
    it_does_so_between_stop_and_start();
    a_group_is_evicted();
    a_reset_meets_the_fault_first();
    a_fault_follows_the_reset();
    a_pass_starves(COUNTERS, 0);
    a_pass_starves(1, 300);
    a_pass_never_runs();
    a_read_is_torn();
    a_counter_jumps();
    a_tear_is_within_the_top_rate();
    a_shared_counter_is_torn();
    descriptors_are_closed();
    descriptors_are_replaced();
    for (int i = 0; i < 4; i++)
        a_stopped_group_loses_a_descriptor(i % 2, i >= 2);
    descriptors_run_out();
    papi_shuts_down_after_a_fault();
    tap_is_int(running_counters(), 0, "no counter is left running");
    tap_is_int(open_descriptors(), descriptors, "and no descriptor open");
    return tap_done();
}
