/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * cost calls|times [EVENT...]: what counting these events costs with memctl, with PAPI's
 * perf_event_uncore on the same counters, and with bare system calls.  Without events: what memctl
 * adds to PAPI_library_init.  "times" prints the calls too.
 */
#include <err.h>
#include <sched.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "contender.h"
#include "eventset.h"
#include "usage.h"

enum {
    N_CONTENDERS = 3,
    MOST_ROUNDS = 61,
    REPEATS = 7
};
enum measure {
    FIRST_START,
    READ,
    READ_AND_RESET,
    START_AND_STOP,
    N_MEASURES
};

static const struct contender *const contenders[N_CONTENDERS] = {
    &uncore_contender, &floor_contender, &memctl_contender};
static const char *const measure_names[N_MEASURES] = {"build and first start", "read",
                                                      "read + reset", "start + stop in a loop"};
static struct job job;
static const struct contender *subject;
static size_t n_rounds = MOST_ROUNDS;

static void plan_job(void)
{
    static struct memctl_request *requests[MEMCTL_MAX_EVENTS];
    const struct memctl_plan_input input = {(const struct memctl_request *const *)requests,
                                            job.n_names, false, MEMCTL_ANY, MEMCTL_ANY};
    struct memctl *core = NULL;
    int status = memctl_open(&core);

    if (status != MEMCTL_OK)
        errx(EXIT_FAILURE, "%s", memctl_reason());

    const struct memctl_machine *machine = core->machine;

    for (size_t i = 0; i < job.n_names && status == MEMCTL_OK; i++)
        status = memctl_parse(core->catalog, job.names[i], &requests[i]);
    if (status != MEMCTL_OK || memctl_plan_make(machine, &input, &job.plan, NULL) != MEMCTL_OK)
        errx(EXIT_FAILURE, "%s", memctl_reason());
    job.machine = machine;
    job.catalog = core->catalog;
    for (size_t box = 0; box < machine->n_boxes; box++)
        if (job.plan.plan_of_box[box]) {
            job.n_boxes++;
            job.n_counters += job.plan.plan_of_box[box]->passes->pass.n_counters;
        }
    printf("%s: %zu counters on %zu boxes\n", machine->controller->title, job.n_counters,
           job.n_boxes);
}

/* Takes a running set, and leaves it running. */
static void perform(enum measure measure)
{
    if (measure == READ) {
        subject->read();
    } else if (measure == READ_AND_RESET) {
        subject->read_and_reset();
    } else {
        subject->stop();
        subject->start();
    }
}

/* ---- System calls and memory ---- */

/* The first time may differ from those that follow. */
static struct usage usage_of(enum measure measure)
{
    perform(measure);

    const struct usage before = usage_now();

    perform(measure);
    return usage_since(before);
}

/* PAPI's own arrays come with the binding, and have room for the most events that a set can hold.
 */
static long bytes_of_empty_set(void)
{
    const struct usage before = usage_now();
    const int set = eventset_new();

    EVENTSET_MUST(PAPI_assign_eventset_component(set, PAPI_get_component_index(subject->name)));

    const long bytes = usage_since(before).heap_bytes;

    eventset_free(set);
    return bytes;
}

static void print_memory(void)
{
    const long papi_bytes = subject == &floor_contender ? 0 : bytes_of_empty_set();
    const struct usage before = usage_now();

    subject->build(&job);
    subject->start();
    printf(" %10ld %10ld\n", usage_since(before).heap_bytes - papi_bytes, papi_bytes);
    subject->stop();
    subject->destroy();
}

static void print_calls(void)
{
    eventset_init();

    const struct usage before = usage_now();

    if (!subject->build(&job))
        return;
    subject->start();

    const long opens = usage_since(before).opens;
    const struct usage read = usage_of(READ);

    printf("  %-18s %6ld %6ld %7ld %10ld", subject->name, opens, read.calls, read.allocations,
           usage_of(READ_AND_RESET).calls);
    printf(" %10ld", usage_of(START_AND_STOP).calls);
    subject->stop();
    subject->destroy();
    print_memory();
}

static void compare_calls(void)
{
    printf("  %-18s %6s %6s %7s %10s %10s %10s %10s\n", "system calls", "opens", "read", "mallocs",
           "read+reset", "start+stop", "own bytes", "PAPI bytes");
    for (size_t i = 0; i < N_CONTENDERS; i++) {
        subject = contenders[i];
        usage_trace(print_calls);
    }
}

/* ---- Times ---- */

static int compare_doubles(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double *samples, size_t n)
{
    qsort(samples, n, sizeof(*samples), compare_doubles);
    return samples[n / 2];
}

static double time_of(enum measure measure)
{
    double samples[REPEATS];

    for (size_t i = 0; i < REPEATS; i++) {
        const uint64_t before = memctl_now();

        perform(measure);
        samples[i] = (double)(memctl_now() - before);
    }
    return median(samples, REPEATS);
}

static bool time_round(double times[N_MEASURES])
{
    const uint64_t before = memctl_now();

    if (!subject->build(&job))
        return false;
    subject->start();
    times[FIRST_START] = (double)(memctl_now() - before);
    for (enum measure measure = READ; measure < N_MEASURES; measure++)
        times[measure] = time_of(measure);
    subject->stop();
    subject->destroy();
    return true;
}

/* A ratio is the median of the rounds' own ratios, so that a change of pace cancels out. */
static double median_of(double times[MOST_ROUNDS][N_CONTENDERS][N_MEASURES], enum measure measure,
                        size_t who, size_t over)
{
    double samples[MOST_ROUNDS];

    for (size_t round = 0; round < n_rounds; round++)
        samples[round] =
            times[round][who][measure] / (over < N_CONTENDERS ? times[round][over][measure] : 1000);
    return median(samples, n_rounds);
}

static void compare_times(void)
{
    enum {
        UNCORE,
        FLOOR,
        MEMCTL,
        MICROSECOND
    };
    static double times[MOST_ROUNDS][N_CONTENDERS][N_MEASURES];
    bool has_uncore = true;

    eventset_init();
    for (size_t round = 0; round < n_rounds; round++)
        for (size_t i = has_uncore ? 0 : 1; i < N_CONTENDERS; i++) {
            subject = contenders[i];
            has_uncore &= time_round(times[round][i]);
        }
    printf("  %-24s %10s %13s %14s %13s\n", "median times", "memctl, us", "memctl/floor",
           "memctl/uncore", "floor/uncore");
    for (enum measure measure = 0; measure < N_MEASURES; measure++) {
        printf("  %-24s %10.1f %13.2f", measure_names[measure],
               median_of(times, measure, MEMCTL, MICROSECOND),
               median_of(times, measure, MEMCTL, FLOOR));
        if (has_uncore)
            printf(" %14.2f %13.2f", median_of(times, measure, MEMCTL, UNCORE),
                   median_of(times, measure, FLOOR, UNCORE));
        printf("\n");
    }
}

/* ---- PAPI_library_init, in a fresh process each time ---- */

static void print_init_calls(void)
{
    if (!subject)
        EVENTSET_MUST(PAPI_disable_component_by_name("memctl"));

    const struct usage before = usage_now();

    eventset_init();
    printf("  system calls %s memctl: %ld\n", subject ? "with" : "without",
           usage_since(before).calls);
}

static void time_init(bool has_memctl, double *result)
{
    if (fork() == 0) {
        if (!has_memctl)
            EVENTSET_MUST(PAPI_disable_component_by_name("memctl"));

        const uint64_t before = memctl_now();

        eventset_init();
        *result = (double)(memctl_now() - before) / 1000;
        _exit(EXIT_SUCCESS);
    }
    wait(NULL);
}

static void compare_init(bool with_times)
{
    enum {
        N = 101
    };
    double *times =
        mmap(NULL, sizeof(double[2][N]), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

    printf("PAPI_library_init\n");
    usage_trace(print_init_calls);
    subject = &memctl_contender;
    usage_trace(print_init_calls);
    if (!with_times || times == MAP_FAILED)
        return;
    for (size_t i = 0; i < N; i++) {
        time_init(false, &times[i]);
        time_init(true, &times[N + i]);
    }
    printf("  median without memctl: %.0f us; with it: %.0f us\n", median(times, N),
           median(times + N, N));
}

/* A reader that moves between sockets would blur the times. */
static void stay_on_this_cpu(void)
{
    cpu_set_t cpus;

    CPU_ZERO(&cpus);
    CPU_SET((size_t)sched_getcpu(), &cpus);
    sched_setaffinity(0, sizeof(cpus), &cpus);
}

int main(int argc, char **argv)
{
    const bool with_times = argc > 1 && strcmp(argv[1], "times") == 0;

    if (argc < 2 || argc > MEMCTL_MAX_EVENTS || (!with_times && strcmp(argv[1], "calls") != 0))
        errx(2, "usage: cost calls|times [EVENT...]");
    if (access("/proc/mcsim", F_OK) == 0) /* the lab's clock counts instructions */
        n_rounds = 5;
    stay_on_this_cpu();
    if (argc == 2) {
        compare_init(with_times);
        return EXIT_SUCCESS;
    }
    job.names = argv + 2;
    job.n_names = (size_t)argc - 2;
    plan_job();
    compare_calls();
    if (with_times)
        compare_times();
    return EXIT_SUCCESS;
}
