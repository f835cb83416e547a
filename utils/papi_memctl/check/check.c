/* SPDX-License-Identifier: BSD-3-Clause */
/* papi_memctl check: count loops whose traffic is known, on each socket, and compare. */
#include <math.h>
#include <unistd.h>

#include "base/clock.h"
#include "check/findings.h"
#include "measure/array_size.h"
#include "measure/locations.h"
#include "measure/machine.h"
#include "measure/meter.h"
#include "measure/team.h"

#define FLOOR_SECONDS 0.5
#define PAUSE_SECONDS 0.05
#define LOOP_SECONDS 0.2
#define MIN_OWN_SHARE 0.05 /* of its loops' traffic; even interleaving leaves a socket more */
#define MIN_SHARE 0.1      /* of all traffic, for a socket's balance to mean something */

enum {
    /* A cache may keep its own size of an array from one traversal to the next. */
    CACHES_PER_ARRAY = 64,
    /* Where the events take turns, each count spans so many rotations at least. */
    ROTATIONS_PER_PAUSE = 4,
    ROTATIONS_PER_LOOP = 100,
    USUAL_TOLERANCE = 2,
    TOLERANCE_OF_ESTIMATES = 5,
};

struct check {
    const struct memctl *core;
    bool is_text;
    struct meter meter;
    struct memctl_location *locations; /* each socket after its channels, and the machine last */
    size_t n_locations;
    struct place {
        int cpu;           /* of a socket, that runs its loops; or MEMCTL_ANY */
        bool is_misplaced; /* a socket whose own traffic was counted elsewhere */
    } * places;            /* by location */
    double *bytes_at;      /* by location, in all loops */
    size_t size;
    struct findings findings;
    json_t *result;
    struct columns columns;
};

static const struct loop *const loops[] = {&load_loop, &store_loop, &copy_loop, &triad_loop};

static int size_mib;
static int tolerance_percent;

/* ---- Measuring ---- */

/* Gives the rate in bytes per second. */
static bool measure_idle(struct meter *meter, double seconds, struct metered *rate)
{
    if (!meter_begin(meter))
        return false;
    memctl_sleep((uint64_t)(fmax(seconds, ROTATIONS_PER_PAUSE * meter->rotation) * 1e9));
    if (!meter_end(meter))
        return false;
    *rate = meter_at(meter, MEMCTL_EVERYWHERE);
    rate->read /= rate->seconds;
    rate->written /= rate->seconds;
    return true;
}

/* The traversal before the count leaves the cache as the last will, so write-backs even out. */
static bool measure_loop(struct check *check, struct team *team, const struct loop *loop,
                         struct observation *observation)
{
    struct meter *meter = &check->meter;
    const double seconds = fmax(LOOP_SECONDS, ROTATIONS_PER_LOOP * meter->rotation);
    struct metered idle[2];

    if (!measure_idle(meter, PAUSE_SECONDS, &idle[0]))
        return false;
    team_run(team, loop, 0);
    if (!meter_begin(meter))
        return false;

    const double traversed = team_run(team, loop, seconds).traversed;

    if (!meter_end(meter))
        return false;

    const struct metered traffic = meter_at(meter, MEMCTL_EVERYWHERE);

    for (size_t i = 0; i < check->n_locations; i++) {
        const struct metered there = meter_at(meter, check->locations[i]);

        check->bytes_at[i] += there.read + there.written;
    }
    if (!measure_idle(meter, PAUSE_SECONDS, &idle[1]))
        return false;
    *observation = (struct observation){
        .has_only_total = meter->has_only_total,
        .loaded = traversed * loop->n_loaded,
        .stored = traversed * loop->n_stored,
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

/* Text grows line by line; beside JSON, a terminal is told what is going on. */
static void show_progress(struct check *check, int socket, const char *step)
{
    if (check->is_text)
        check_print_step(&check->columns, socket, step);
    else if (isatty(STDERR_FILENO))
        complain("running %s on socket %d", step, socket);
}

static int check_loop(struct check *check, int socket, struct team *team, const struct loop *loop)
{
    const double tolerance = tolerance_percent / 100.0;
    struct observation observation;

    show_progress(check, socket, loop->name);
    if (!measure_loop(check, team, loop, &observation))
        return refuse_count();

    const struct judgement first = judge_observation(&observation, tolerance);
    struct judgement last = first;

    if (first.verdict != PASSED) {
        if (!measure_loop(check, team, loop, &observation))
            return refuse_count();
        last = judge_observation(&observation, tolerance);
        last.verdict = judge_repeat(&first, &last, tolerance);
    }

    json_t *row = check_row(socket, loop->name, &observation, &last);

    json_array_append_new(json_object_get(check->result, "kernels"), row);
    if (check->is_text)
        check_print_row(&check->columns, row, last.verdict);
    if (last.verdict > check->findings.loops)
        check->findings.loops = last.verdict;
    return EXIT_YES;
}

static int check_socket(struct check *check, size_t socket_at)
{
    const double *own = &check->bytes_at[socket_at];
    const double *all = &check->bytes_at[check->n_locations - 1];
    const double own_before = *own;
    const double all_before = *all;
    struct place *place = &check->places[socket_at];
    struct team team = {.size = check->size, .chunk = check->size};
    int status =
        team_start(&team, &place->cpu, 1) ? EXIT_YES : FAIL(EXIT_NO, "%s", memctl_reason());

    for (size_t i = 0; i < MEMCTL_COUNT(loops) && status == EXIT_YES; i++)
        status = check_loop(check, check->locations[socket_at].socket, &team, loops[i]);
    place->is_misplaced = team_placement(&team, 0) == ARRAYS_LOCAL &&
                          *own - own_before < MIN_OWN_SHARE * (*all - all_before);
    team_end(&team);
    return status;
}

/* A socket's channels are the `n` locations before it. */
static void check_balance(struct check *check, size_t socket_at, size_t n)
{
    const struct place *place = &check->places[socket_at];
    const double *bytes = &check->bytes_at[socket_at - n];
    /* Pages may be on another socket than the thread, as when a policy interleaves them. */
    const bool has_traffic =
        place->cpu != MEMCTL_ANY ||
        check->bytes_at[socket_at] > MIN_SHARE * check->bytes_at[check->n_locations - 1];
    const int socket = check->locations[socket_at].socket;
    json_t *channels = json_array();
    MEMCTL_TEXT(list, TEXT_SIZE);

    for (size_t i = 0; i < n && has_traffic; i++) {
        const struct memctl_location at = check->locations[socket_at - n + i];
        const enum balance balance = judge_channel(bytes, n, i);
        const double share = bytes[i] / fmax(1, check->bytes_at[socket_at]);

        if (bytes[i] == 0 && location_is_spare(check->core, at))
            continue;
        json_array_append_new(channels, check_channel(at, share, balance));
        check_add_channel(&list, at, share, balance);
        check->findings.has_idle_channel |= balance == IDLE;
        check->findings.has_uneven_channel |= balance == UNEVEN;
    }
    check->findings.has_misplaced_socket |= place->is_misplaced;
    json_array_append_new(json_object_get(check->result, "sockets"),
                          json_pack("{s:i, s:b, s:b, s:o}", "socket", socket, "checked",
                                    has_traffic, "misplaced", place->is_misplaced, "channels",
                                    channels));
    if (check->is_text)
        check_print_channels(socket, has_traffic ? list.data : NULL);
}

static int check_sockets(struct check *check)
{
    int status = EXIT_YES;

    for (size_t i = 0; i < check->n_locations && status == EXIT_YES; i++)
        if (check->places[i].cpu != MEMCTL_ANY)
            status = check_socket(check, i);
    if (status != EXIT_YES)
        return status;
    if (check->is_text)
        putchar('\n');
    for (size_t i = 0, first = 0; i + 1 < check->n_locations; i++)
        if (check->locations[i].channel == MEMCTL_ANY) {
            check_balance(check, i, i - first);
            first = i + 1;
        }
    return EXIT_YES;
}

/* Chooses each socket's CPU, and the size that suits the first one's caches. */
static int prepare(struct check *check)
{
    size_t n_cores = 0;
    struct cpu_core *cores = cores_find(check->core, &n_cores);
    int first = MEMCTL_ANY;

    for (size_t i = 0; i < check->n_locations; i++) {
        const struct memctl_location at = check->locations[i];

        check->places[i].cpu =
            at.channel == MEMCTL_ANY ? cores_first_cpu(cores, n_cores, at.socket) : MEMCTL_ANY;
        first = first == MEMCTL_ANY ? check->places[i].cpu : first;
    }
    free(cores);
    if (first == MEMCTL_ANY)
        return FAIL(EXIT_NO, "no CPU that this process may use is on a socket with a controller");

    const struct caches caches = caches_of(&first, 1);
    const double wanted =
        CACHES_PER_ARRAY * fmax((double)caches.largest, (double)hidden_cache(caches));
    const int status = array_size_choose(size_mib, wanted, 1, caches.largest, &check->size);

    put(check->result, "cache_bytes",
        caches.largest ? json_integer((json_int_t)caches.largest) : json_null());
    put(check->result, "array_bytes", json_integer((json_int_t)check->size));
    return status;
}

static int run_steps(struct check *check)
{
    struct meter *meter = &check->meter;
    struct metered floor;

    if (!meter_open(meter, check->core, SPLIT_CHANNELS))
        return refuse_count();
    if (tolerance_percent == 0)
        tolerance_percent = meter->rotation > 0 ? TOLERANCE_OF_ESTIMATES : USUAL_TOLERANCE;
    put(check->result, "events", check_events(&meter->selection));
    put(check->result, "tolerance_percent", json_integer(tolerance_percent));
    if (check->is_text)
        check_print_start(check->result);
    if (!measure_idle(meter, FLOOR_SECONDS, &floor))
        return refuse_count();
    put(check->result, "idle",
        meter->has_only_total ? json_pack("{s:f}", "total_bandwidth", floor.read)
                              : json_pack("{s:f, s:f}", "read_bandwidth", floor.read,
                                          "write_bandwidth", floor.written));
    put(check->result, "kernels", json_array());
    put(check->result, "sockets", json_array());
    if (check->is_text)
        check->columns = check_print_floor(check->result);

    const int status = check_sockets(check);

    if (status != EXIT_YES)
        return status;

    const enum verdict verdict = check_verdict_of(&check->findings);

    put_text(check->result, "verdict", check_verdict_name(verdict));
    if (check->is_text)
        check_print_end(check->result, &check->findings);
    else
        print_json(check->result);
    return verdict == PASSED ? EXIT_YES : EXIT_NO;
}

static int check_machine(const struct memctl *core, const struct options *options)
{
    if (memctl_info(core).is_hbm_cache)
        return FAIL(EXIT_NO, "the HBM is a cache here, so no known share of the loops' traffic "
                             "reaches the DDR; check the machine in flat mode");

    struct check check = {
        .core = core, .is_text = options->format == FORMAT_TEXT, .result = host_json(core)};

    check.locations = locations_of(core, SPLIT_CHANNELS, &check.n_locations);
    check.places = allocate(check.n_locations * sizeof(*check.places));
    check.bytes_at = allocate(check.n_locations * sizeof(*check.bytes_at));
    put(check.result, "notes", machine_notes(core));

    int status = prepare(&check);

    if (status == EXIT_YES)
        status = run_steps(&check);
    meter_close(&check.meter);
    json_decref(check.result);
    free(check.bytes_at);
    free(check.places);
    free(check.locations);
    return status;
}

static int run(const struct options *options)
{
    return machine_run_counting(options, check_machine);
}

static const struct option_row check_options[] = {
    JSON_OPTION,
    {"size", 0, "MIB", "of each of three arrays (default: 64 times the largest cache)",
     .number = &size_mib, .most = LARGEST_ARRAY_MIB, .unit = "MiB"},
    {"tolerance", 0, "PCT", "the error that still passes (default: 2; for estimates, 5)",
     .number = &tolerance_percent, .most = 50, .unit = "percent"},
    {.name = NULL},
};

const struct subcommand check_subcommand = {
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
