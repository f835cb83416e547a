/* SPDX-License-Identifier: BSD-3-Clause */
/* papi_memctl check: count loops whose traffic is known, on each socket, and compare. */
#include <errno.h>
#include <math.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "measure/memory_limit.h"
#include "check/report.h"
#include "measure/counting.h"
#include "measure/loops.h"

#define FLOOR_SECONDS 0.5
#define PAUSE_SECONDS 0.05
#define TRIAL_SECONDS 0.2
#define LEAST_OWN_SHARE 0.05 /* of its loops' traffic; even interleaving leaves a socket more */
#define LEAST_SHARE 0.1      /* of all traffic, for a socket's balance to mean something */

enum {
    MIB = 1 << 20,
    /* A cache may keep its own size of an array from one pass to the next. */
    CACHES_PER_ARRAY = 64,
    LEAST_CACHES_PER_ARRAY = 4,
    ASSUMED_CACHE = 8 * MIB,
    /* Where the events take turns, each count spans so many rotations at least. */
    ROTATIONS_PER_PAUSE = 4,
    ROTATIONS_PER_TRIAL = 100,
    USUAL_TOLERANCE = 2,
    TOLERANCE_OF_ESTIMATES = 5,
};

struct traffic {
    double read, written, seconds;
};

struct check {
    const struct options *options;
    struct selection selection; /* bytes read and bytes written, or only their total */
    struct counting counting;
    struct sample sample;
    struct memctl_location *locations;
    size_t n_locations;
    double *bytes_at;   /* by location, in all trials */
    bool *is_misplaced; /* by place: a socket whose own traffic was counted elsewhere */
    size_t size;
    int tolerance; /* in percent */
    enum verdict verdict;
    json_t *report;
};

static int size_mib;
static int tolerance_percent;

/* ---- Measuring ---- */

static bool has_only_total(const struct check *check)
{
    return check->selection.n_quantities == 1;
}

static struct traffic traffic_at(const struct check *check, struct memctl_location location)
{
    double bytes[2] = {0, 0};

    for (size_t i = 0; i < check->selection.n_quantities && i < MEMCTL_COUNT(bytes); i++)
        bytes[i] = sample_value(&check->counting, &check->sample, &check->selection.quantities[i],
                                location)
                       .number;
    return (struct traffic){bytes[0], bytes[1], check->sample.seconds};
}

static bool begin(struct check *check)
{
    return counting_reset(&check->counting);
}

static bool end(struct check *check, struct traffic *traffic)
{
    if (!counting_read(&check->counting, &check->sample))
        return false;
    *traffic = traffic_at(check, MEMCTL_EVERYWHERE);
    return true;
}

/* Gives the rate in bytes per second. */
static bool measure_idle(struct check *check, double seconds, struct traffic *rate)
{
    if (!begin(check))
        return false;
    usleep((useconds_t)(fmax(seconds, ROTATIONS_PER_PAUSE * check->counting.rotation) * 1e6));
    if (!end(check, rate))
        return false;
    *rate = (struct traffic){rate->read / rate->seconds, rate->written / rate->seconds, 1};
    return true;
}

/* The pass before the count leaves the cache as the last pass will, so write-backs even out. */
static bool measure_loop(struct check *check, const struct loop *loop, const struct arrays *arrays,
                         struct trial *trial)
{
    struct traffic idle[2];
    struct traffic traffic;
    const double seconds = fmax(TRIAL_SECONDS, ROTATIONS_PER_TRIAL * check->counting.rotation);
    double passed = 0;

    if (!measure_idle(check, PAUSE_SECONDS, &idle[0]))
        return false;
    loop->pass(arrays);
    if (!begin(check))
        return false;
    for (const double start = seconds_now(); passed == 0 || seconds_now() < start + seconds;) {
        loop->pass(arrays);
        passed += (double)arrays->size;
    }
    if (!end(check, &traffic))
        return false;
    for (size_t i = 0; i < check->n_locations; i++) {
        const struct traffic there = traffic_at(check, check->locations[i]);

        check->bytes_at[i] += there.read + there.written;
    }
    if (!measure_idle(check, PAUSE_SECONDS, &idle[1]))
        return false;
    *trial = (struct trial){
        .has_only_total = has_only_total(check),
        .loaded = passed * loop->n_loaded,
        .stored = passed * loop->n_stored,
        .read = traffic.read - fmin(idle[0].read, idle[1].read) * traffic.seconds,
        .written = traffic.written - fmin(idle[0].written, idle[1].written) * traffic.seconds,
        .background =
            fmax(idle[0].read + idle[0].written, idle[1].read + idle[1].written) * traffic.seconds,
    };
    return true;
}

/* ---- The steps.  Each returns an exit status, which is about counting, not the verdict. ---- */

static int refuse_count(void)
{
    return FAIL(EXIT_NO, "cannot count: %s", memctl_reason());
}

static bool is_text(const struct check *check)
{
    return check->options->format == FORMAT_TEXT;
}

/* Text grows line by line; beside JSON, a terminal is told what is going on. */
static void show_progress(const struct check *check, int socket, const char *step)
{
    if (is_text(check))
        check_print_step(socket, step);
    else if (isatty(STDERR_FILENO))
        complain("running %s on socket %d", step, socket);
}

static int check_loop(struct check *check, int socket, const struct loop *loop,
                      const struct arrays *arrays)
{
    const double tolerance = check->tolerance / 100.0;
    struct trial trial;

    show_progress(check, socket, loop->name);
    if (!measure_loop(check, loop, arrays, &trial))
        return refuse_count();

    const struct judgement first = judge_trial(&trial, tolerance);
    struct judgement last = first;

    if (first.verdict != PASSED) {
        if (!measure_loop(check, loop, arrays, &trial))
            return refuse_count();
        last = judge_trial(&trial, tolerance);
        last.verdict = judge_repeat(&first, &last, tolerance);
    }

    json_t *row = check_row(socket, loop->name, &trial, &last);

    json_array_append_new(json_object_get(check->report, "kernels"), row);
    if (is_text(check))
        check_print_row(row);
    if (last.verdict > check->verdict)
        check->verdict = last.verdict;
    return EXIT_YES;
}

static int check_socket(struct check *check, size_t socket_at, int cpu)
{
    const double *own = &check->bytes_at[socket_at];
    const double *all = &check->bytes_at[check->n_locations - 1];
    const double own_before = *own;
    const double all_before = *all;
    struct arrays arrays;
    cpu_set_t only;
    int status = EXIT_YES;

    CPU_ZERO(&only);
    CPU_SET((size_t)cpu, &only);
    if (sched_setaffinity(0, sizeof(only), &only) != 0)
        return FAIL(EXIT_NO, "cannot run on CPU %d: %s", cpu, strerror(errno));
    if (!arrays_make(&arrays, check->size))
        return FAIL(EXIT_NO, "cannot allocate the arrays: %s; choose a smaller --size",
                    strerror(errno));
    for (size_t i = 0; i < N_LOOPS && status == EXIT_YES; i++)
        status = check_loop(check, check->locations[socket_at].socket, &loops[i], &arrays);
    check->is_misplaced[socket_at] =
        arrays_are_local(&arrays) && *own - own_before < LEAST_OWN_SHARE * (*all - all_before);
    arrays_free(&arrays);
    return status;
}

static int allowed_cpu_of(const struct memctl *core, const cpu_set_t *allowed, int socket)
{
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
        if (CPU_ISSET((size_t)cpu, allowed) && socket_of_cpu(core, cpu) == socket)
            return cpu;
    return MEMCTL_ANY;
}

/* A socket's channels are the `n` locations before it. */
static void check_balance(struct check *check, size_t socket_at, size_t n, bool has_run)
{
    const double *bytes = &check->bytes_at[socket_at - n];
    /* Pages may be on another socket than the thread, as when a policy interleaves them. */
    const bool has_traffic = has_run || check->bytes_at[socket_at] >
                                            LEAST_SHARE * check->bytes_at[check->n_locations - 1];
    json_t *channels = json_array();

    for (size_t i = 0; i < n && has_traffic; i++) {
        const struct memctl_location at = check->locations[socket_at - n + i];
        const enum balance balance = judge_channel(bytes, n, i);

        if (bytes[i] > 0 || !location_is_spare(check->selection.core, at))
            json_array_append_new(
                channels,
                check_channel(at, bytes[i] / fmax(1, check->bytes_at[socket_at]), balance));
        if (balance == UNEVEN && check->verdict == PASSED)
            check->verdict = FAILED;
    }
    if (check->is_misplaced[socket_at] && check->verdict == PASSED)
        check->verdict = FAILED;
    json_array_append_new(
        json_object_get(check->report, "sockets"),
        json_pack("{s:i, s:b, s:b, s:o}", "socket", check->locations[socket_at].socket, "checked",
                  has_traffic, "misplaced", check->is_misplaced[socket_at], "channels", channels));
}

static int check_sockets(struct check *check)
{
    const struct memctl *core = check->selection.core;
    const struct memctl_location *locations = check->locations;
    cpu_set_t allowed;
    int status = EXIT_YES;

    if (sched_getaffinity(0, sizeof(allowed), &allowed) != 0)
        return FAIL(EXIT_NO, "cannot tell which CPUs are allowed: %s", strerror(errno));
    for (size_t i = 0; i + 1 < check->n_locations && status == EXIT_YES; i++) {
        const int cpu = allowed_cpu_of(core, &allowed, locations[i].socket);

        if (locations[i].channel == MEMCTL_ANY && cpu != MEMCTL_ANY)
            status = check_socket(check, i, cpu);
    }
    if (status == EXIT_YES && json_array_size(json_object_get(check->report, "kernels")) == 0)
        return FAIL(EXIT_NO, "no CPU that this process may use is on a socket with a controller");
    for (size_t i = 0, first = 0; i + 1 < check->n_locations; i++)
        if (locations[i].channel == MEMCTL_ANY) {
            check_balance(check, i, i - first,
                          allowed_cpu_of(core, &allowed, locations[i].socket) != MEMCTL_ANY);
            first = i + 1;
        }
    return status;
}

static int choose_size(struct check *check)
{
    const size_t stated = largest_cache_of(sched_getcpu());
    const size_t cache = stated ? stated : ASSUMED_CACHE;
    const size_t most = memory_available() / 2 / N_ARRAYS;
    const uint64_t asked = (uint64_t)size_mib * MIB;

    if (asked > most)
        return FAIL(EXIT_BAD_INPUT,
                    "the arrays would take over half of the free memory; use --size %zu or less",
                    most / MIB);
    check->size =
        asked ? (size_t)asked : (size_t)fmin((double)cache * CACHES_PER_ARRAY, (double)most);
    check->size -= check->size % (size_t)getpagesize();
    if (check->size / LEAST_CACHES_PER_ARRAY < stated)
        return FAIL(asked ? EXIT_BAD_INPUT : EXIT_NO,
                    "arrays of %zu MiB would stay in a cache of %zu KiB; %s", check->size / MIB,
                    stated >> 10, asked ? "choose a larger --size" : "free some memory");
    put(check->report, "cache_bytes", stated ? json_integer((json_int_t)stated) : json_null());
    put(check->report, "array_bytes", json_integer((json_int_t)check->size));
    return EXIT_YES;
}

static int run_steps(struct check *check)
{
    struct traffic floor;

    if (!counting_open(&check->counting, &check->selection, SPLIT_CHANNELS) ||
        !counting_start(&check->counting))
        return refuse_count();
    check->tolerance = tolerance_percent;
    if (check->tolerance == 0)
        check->tolerance = check->counting.rotation > 0 ? TOLERANCE_OF_ESTIMATES : USUAL_TOLERANCE;
    put(check->report, "tolerance_percent", json_integer(check->tolerance));
    if (is_text(check))
        check_print_start(check->report);
    if (!measure_idle(check, FLOOR_SECONDS, &floor))
        return refuse_count();
    put(check->report, "idle",
        has_only_total(check) ? json_pack("{s:f}", "total_bandwidth", floor.read)
                              : json_pack("{s:f, s:f}", "read_bandwidth", floor.read,
                                          "write_bandwidth", floor.written));
    put(check->report, "kernels", json_array());
    put(check->report, "sockets", json_array());
    if (is_text(check))
        check_print_floor(check->report);

    const int status = check_sockets(check);

    if (status != EXIT_YES)
        return status;
    put_text(check->report, "verdict", check_verdict_name(check->verdict));
    print_report(json_incref(check->report), !is_text(check), check_print_end);
    return check->verdict == PASSED ? EXIT_YES : EXIT_NO;
}

static int check_machine(const struct memctl *core, const struct options *options)
{
    if (memctl_info(core).is_hbm_cache)
        return FAIL(EXIT_NO, "the HBM is a cache here, so no known share of the loops' traffic "
                             "reaches the DDR; check the machine in flat mode");

    struct check *check = allocate(sizeof(*check));

    check->options = options;
    check->selection.core = core;
    check->locations = locations_of(core, SPLIT_CHANNELS, &check->n_locations);
    check->bytes_at = allocate(check->n_locations * sizeof(*check->bytes_at));
    check->is_misplaced = allocate(check->n_locations * sizeof(*check->is_misplaced));
    check->report = machine_host_report(core);
    put(check->report, "notes", machine_notes(core));

    int status = selection_add_bytes(&check->selection);

    if (status == EXIT_YES)
        status = choose_size(check);
    if (status == EXIT_YES) {
        put(check->report, "events", check_events(&check->selection));
        status = run_steps(check);
        counting_close(&check->counting);
    }
    json_decref(check->report);
    selection_free(&check->selection);
    free(check->bytes_at);
    free(check->is_misplaced);
    free(check->locations);
    free(check);
    return status;
}

static int run(const struct options *options)
{
    return machine_run_counting(options, check_machine);
}

static const struct option_row check_options[] = {
    JSON_OPTION,
    {"size", 0, "MIB", "of each of three arrays (default: 64 times the largest cache)",
     .number = &size_mib, .most = 1 << 20, .unit = "MiB"},
    {"tolerance", 0, "PCT", "the error that still passes (default: 2; for estimates, 5)",
     .number = &tolerance_percent, .most = 50, .unit = "percent"},
    {.name = NULL},
};

const struct command check_command = {
    .name = "check",
    .summary = "Verify the counts against loops whose traffic is known",
    .options = check_options,
    .run = run,
    .usage = "Usage: papi_memctl check [--json] [--size MIB] [--tolerance PERCENT]\n"
             "Measure the idle machine, run load, store, copy and triad loops on each socket, and\n"
             "compare the counted bytes with the expected ones, and the channels with each other.\n"
             "It passes (status 0), fails, or finds the machine too busy to tell (status 1).\n",
    .examples = "  papi_memctl check\n"
                "  papi_memctl check --json >check.json\n",
};
