/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * A set's calls are interrupted by signal handlers, raced by threads, and cut off by their end.
 * With PAPI_MEMCTL_SOCKET set, a broker reads for it.
 */
#include <signal.h>
#include <stdatomic.h>
#include <sys/socket.h>
#include <sys/time.h>

#include "lab_sets.h"

#define TRUTH (1000 * BOXES)

static int set;
static bool is_served;
static atomic_long n_right, n_refused, n_wrong;
static atomic_bool is_over;
static bool (*is_plausible)(long long count);

static bool is_truth(long long count)
{
    return count == TRUTH;
}

/* Each region has one burst, which arrives box by box. */
static bool is_part_of_truth(long long count)
{
    return count >= 0 && count <= TRUTH && count % 1000 == 0;
}

static void read_and_judge(void)
{
    long long count = -1;
    const int code = PAPI_read(set, &count);

    if (code == PAPI_EISRUN && *papi_memctl_last_error())
        n_refused++;
    else if (code == PAPI_OK && is_plausible(count))
        n_right++;
    else
        n_wrong++;
}

static void on_signal(int number)
{
    (void)number;
    read_and_judge();
}

/* ---- A signal in the middle of memctl's system calls ---- */

static volatile bool interrupts;

static void interrupt(void)
{
    static volatile bool is_in_handler;

    if (!interrupts || is_in_handler)
        return;
    is_in_handler = true;
    raise(SIGALRM);
    is_in_handler = false;
}

/* These take the place of the C library's. */
ssize_t read(int fd, void *buf, size_t nbytes)
{
    const ssize_t length = syscall(SYS_read, fd, buf, nbytes);

    interrupt();
    return length;
}

ssize_t send(int fd, const void *buf, size_t n, int flags)
{
    const ssize_t length = sendto(fd, buf, n, flags, NULL, 0);

    interrupt();
    return length;
}

int close(int fd)
{
    interrupt();
    return (int)syscall(SYS_close, fd);
}

static void begin(bool (*judge)(long long))
{
    n_right = n_refused = n_wrong = 0;
    is_plausible = judge;
    set = new_set("READS");
}

/* A broker keeps a stopped set's counters for a moment, in case that starts again. */
static int counters_left(void)
{
    for (int i = 0; is_served && i < 1000 && running_counters() > 0; i++)
        sleep_ms(10);
    return running_counters();
}

static bool counts_a_region(void)
{
    long long values[3] = {0, 0, 0};

    MUST(PAPI_start(set));
    lab_ctl("traffic 1000 0");
    MUST(PAPI_read(set, &values[0]));
    MUST(PAPI_accum(set, &values[1]));
    lab_ctl("traffic 1000 0");
    MUST(PAPI_stop(set, &values[2]));
    return values[0] == TRUTH && values[1] == TRUTH && values[2] == TRUTH;
}

static void every_call_is_interrupted(void)
{
    begin(is_part_of_truth);
    interrupts = true;

    bool is_exact = counts_a_region();

    is_exact &= counts_a_region(); /* which restarts the groups */
    interrupts = false;
    tap_ok(is_exact && n_wrong == 0 && n_refused >= (is_served ? 8 : 8 * BOXES) && n_right > 0,
           "a handler reads inside every call: %ld right, %ld refused, %ld wrong", (long)n_right,
           (long)n_refused, (long)n_wrong);
    eventset_free(set);
}

/* ---- Timers ---- */

static void set_timer(long microseconds)
{
    const struct itimerval timer = {{0, microseconds}, {0, microseconds}};

    MUST(setitimer(ITIMER_REAL, &timer, NULL));
}

static void a_timer_reads_beside_the_program(void)
{
    begin(is_truth);
    MUST(PAPI_start(set));
    lab_ctl("traffic 1000 0");
    set_timer(1000);
    while (n_refused < 100 && n_wrong == 0)
        read_and_judge();
    set_timer(0);
    tap_ok(n_wrong == 0 && finish(set) == TRUTH, "a 1 kHz timer reads beside the program");
}

static void a_timer_reads_during_starts_and_stops(void)
{
    int n_inexact = 0;

    begin(is_part_of_truth);
    set_timer(1000);
    while (n_refused < 100 && n_wrong == 0)
        n_inexact += !counts_a_region();
    set_timer(0);
    tap_ok(n_wrong == 0 && n_inexact == 0, "and while it starts and stops");
    eventset_free(set);
}

/* ---- Threads ---- */

static void *keep_reading(void *unused)
{
    while (!is_over)
        read_and_judge();
    return unused;
}

static void two_threads_read_one_set(void)
{
    pthread_t thread;
    long long count = 0;
    int n_inexact = 0;

    begin(is_part_of_truth);
    MUST(pthread_create(&thread, NULL, keep_reading, NULL));
    for (int i = 0; i < 20 || n_right < 200; i++) {
        MUST(PAPI_start(set));
        lab_ctl("traffic 1000 0");
        for (int j = 0; j < 5; j++)
            n_inexact += PAPI_read(set, &count) == PAPI_OK && count != TRUTH;
        MUST(PAPI_stop(set, &count));
        n_inexact += count != TRUTH;
    }
    is_over = true;
    pthread_join(thread, NULL);
    tap_ok(n_wrong == 0 && n_inexact == 0, "a second thread reads a set while the first uses it");
    eventset_free(set);
}

static void in_thread(void *(*work)(void *))
{
    pthread_t thread;

    MUST(pthread_create(&thread, NULL, work, NULL));
    MUST(pthread_join(thread, NULL));
}

static void *start_while_cancelled(void *unused)
{
    MUST(PAPI_register_thread());
    set = new_set("READS");
    pthread_cancel(pthread_self());
    PAPI_start(set);
    pthread_testcancel();
    return unused;
}

static void *start_once(void *unused)
{
    MUST(PAPI_register_thread());
    set = started(new_set("READS:once"));
    return unused;
}

static void *start_once_and_unregister(void *unused)
{
    start_once(unused);
    MUST(PAPI_unregister_thread());
    tap_is_int(counters_left(), 0, "a thread that unregisters gives up its counters");
    return unused;
}

static long long count_once(void)
{
    const int later = started(new_set("READS:once"));

    lab_ctl("traffic 1000 0");
    return finish(later);
}

static void threads_end(void)
{
    long long count = 0;

    in_thread(start_while_cancelled);
    lab_ctl("traffic 1000 0");
    tap_is_int(finish(set), TRUTH,
               "a start with a cancellation pending is whole, for another thread");

    in_thread(start_once_and_unregister);
    tap_is_int(count_once(), TRUTH, "  and its :once events");

    in_thread(start_once);
    tap_is_int(count_once(), TRUTH, "so does a thread that ends");
    is_refusal(PAPI_read(set, &count), PAPI_ECLOST, "taken over",
               "  whose set then counts nothing twice");
    MUST(PAPI_reset(set));
    finish(set);
}

/* ---- PAPI takes a set that was started twice for both running and stopped ---- */

static void a_set_is_started_twice(void)
{
    set = started(started(attached_set(0, "READS WRITES")));

    PAPI_option_t option = {.cpu = {set, CPUS_PER_SOCKET}};
    long long values[2];

    is_refusal(PAPI_set_opt(PAPI_CPU_ATTACH, &option), PAPI_EISRUN, "running",
               "a set that was started twice cannot be attached again");
    lab_ctl("traffic 1000 0");
    tap_ok(PAPI_read(set, values) == PAPI_OK && values[0] == 1000 * CHANNELS, "  and counts on");
    MUST(PAPI_remove_named_event(set, "memctl:::WRITES"));
    is_refusal(PAPI_read(set, values), PAPI_ECLOST, "not counting", "  until it loses an event");
    tap_is_int(counters_left(), 0, "  which stops it");
}

int main(void)
{
    is_served = getenv("PAPI_MEMCTL_SOCKET") != NULL;
    init_papi();
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_RESTART}, NULL);
    every_call_is_interrupted();
    a_timer_reads_beside_the_program();
    a_timer_reads_during_starts_and_stops();
    two_threads_read_one_set();
    threads_end();
    a_set_is_started_twice();
    return tap_done();
}
