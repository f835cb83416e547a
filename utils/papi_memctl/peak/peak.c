/* SPDX-License-Identifier: BSD-3-Clause */
/* papi_memctl peak: the bandwidth that all cores can sustain, as the controllers count it. */
#include <string.h>

#include "common/files.h"
#include "common/peak_file.h"
#include "measure/array_size.h"
#include "measure/locations.h"
#include "measure/machine.h"
#include "measure/team.h"
#include "peak/results.h"

#define WARM_UP_SECONDS 0.2
#define LOOP_SECONDS 1.0
#define DOUBTFUL_ERROR 0.25 /* of the counts, against a loop's arithmetic */
#define MIN_CPU_SHARE 0.9

enum {
    CACHES_PER_ARRAY = 8 /* all cores' arrays of one kind, against all of their caches */
};

struct peak_run {
    const struct memctl *core;
    bool is_text;
    char *path; /* of -o FILE; NULL for none, or for standard output */
    int *cpus;  /* one of each core that is allowed */
    size_t n_cpus;
    struct meter meter;
    struct team team;
    json_t *results;
    bool is_doubtful; /* the results may be far from the peak */
};

static const struct loop *const loops[] = {&load_loop, &copy_loop, &triad_loop, &update_loop};

static int size_mib;

/* Keeps a reason why the peak may be wrong, to be shown at the end. */
static void warn(struct peak_run *run, json_t *warning)
{
    json_array_append_new(json_object_get(run->results, "warnings"), warning);
}

static void doubt(struct peak_run *run, json_t *warning)
{
    warn(run, warning);
    run->is_doubtful = true;
}

/* ---- Preparing ---- */

static int add_socket(struct peak_run *run, const struct cpu_core *cores, size_t n_cores,
                      int socket)
{
    int n_online = 0;
    int n_allowed = 0;

    for (size_t i = 0; i < n_cores; i++) {
        n_online += cores[i].socket == socket;
        n_allowed += cores[i].socket == socket && cores[i].cpu != MEMCTL_ANY;
    }
    json_array_append_new(json_object_get(run->results, "sockets"),
                          json_pack("{s:i, s:i}", "socket", socket, "cores", n_allowed));
    if (n_allowed == 0)
        return FAIL(EXIT_NO,
                    "this process may use no CPU of socket %d; give it the whole node, unbound",
                    socket);
    if (!peak_has_enough_cores(n_allowed, n_online))
        return FAIL(EXIT_NO,
                    "this process may use only %d of the %d cores of socket %d, which would not "
                    "reach the peak; give it the whole node, unbound",
                    n_allowed, n_online, socket);
    return EXIT_YES;
}

static int choose_cpus(struct peak_run *run)
{
    size_t n_cores = 0;
    size_t n = 0;
    struct cpu_core *cores = cores_find(run->core, &n_cores);
    struct memctl_location *sockets = locations_of(run->core, SPLIT_SOCKETS, &n);
    int status = EXIT_YES;

    for (size_t i = 0; i + 1 < n && status == EXIT_YES; i++)
        status = add_socket(run, cores, n_cores, sockets[i].socket);
    run->cpus = allocate(n_cores * sizeof(*run->cpus));
    for (size_t i = 0; i < n_cores; i++)
        if (cores[i].cpu != MEMCTL_ANY)
            run->cpus[run->n_cpus++] = cores[i].cpu;
    put(run->results, "cores", json_integer((json_int_t)run->n_cpus));
    if (run->n_cpus < n_cores)
        warn(run, json_sprintf(PEAK_FEW_CORES, (int)run->n_cpus, (int)n_cores));
    free(sockets);
    free(cores);
    return status;
}

static int choose_size(struct peak_run *run)
{
    const struct caches caches = caches_of(run->cpus, run->n_cpus);
    const size_t n_sockets = json_array_size(json_object_get(run->results, "sockets"));
    const double all = (double)(caches.total + n_sockets * hidden_cache(caches));
    const int status = array_size_choose(size_mib, CACHES_PER_ARRAY * all, run->n_cpus,
                                         caches.total, &run->team.size);

    put(run->results, "array_bytes", json_integer((json_int_t)run->team.size));
    return status;
}

static void note_caveats(const struct peak_run *run)
{
    for (size_t i = 0; i < run->meter.selection.n_quantities; i++) {
        const char *caveat = run->meter.selection.quantities[i].caveat;
        MEMCTL_TEXT(note, TEXT_SIZE);

        if (!caveat)
            continue;
        memctl_text_add(&note, "Unconfirmed: %s", caveat);
        add_once(json_object_get(run->results, "notes"), note.data);
    }
}

static int start_team(struct peak_run *run)
{
    size_t n_far = 0;

    if (!team_start(&run->team, run->cpus, run->n_cpus))
        return FAIL(EXIT_NO, "%s", memctl_reason());
    for (size_t i = 0; i < run->n_cpus; i++)
        n_far += team_placement(&run->team, i) == ARRAYS_REMOTE;
    if (n_far > 0)
        doubt(run, json_sprintf("the arrays of %zu cores are not in their own NUMA node", n_far));
    return EXIT_YES;
}

static int prepare(struct peak_run *run)
{
    int status = choose_cpus(run);

    if (status == EXIT_YES)
        status = choose_size(run);
    if (status == EXIT_YES && run->path)
        status = check_can_save(run->path);
    if (status != EXIT_YES)
        return status;
    if (!meter_open(&run->meter, run->core, SPLIT_SOCKETS))
        return FAIL(EXIT_NO, "cannot count: %s", memctl_reason());
    note_caveats(run);
    if (run->is_text)
        results_print_start(run->results);
    return start_team(run);
}

/* ---- Measuring ---- */

/* A store reads its line first on most CPUs, so its bytes may count once or twice. */
static void compare_with_arithmetic(struct peak_run *run, const struct loop *loop, double traversed,
                                    double counted)
{
    const double least = traversed * (loop->n_loaded + loop->n_stored);
    const double most = least + traversed * loop->n_allocated;

    if (counted < least * (1 - DOUBTFUL_ERROR) || counted > most * (1 + DOUBTFUL_ERROR))
        doubt(run, json_sprintf("the controllers counted %.3g times the bytes that %s loaded and "
                                "stored; see 'papi_memctl check'",
                                counted / least, loop->name));
}

/* The run before the count leaves the caches as the counted one will, so write-backs even out. */
static int measure_loop(struct peak_run *run, const struct loop *loop)
{
    if (!run->is_text)
        complain("running %s on %zu core%s", loop->name, run->n_cpus, plural(run->n_cpus));
    team_run(&run->team, loop, WARM_UP_SECONDS);
    if (!meter_begin(&run->meter))
        return FAIL(EXIT_NO, "cannot count: %s", memctl_reason());

    const struct effort effort = team_run(&run->team, loop, LOOP_SECONDS);

    if (!meter_end(&run->meter))
        return FAIL(EXIT_NO, "cannot count: %s", memctl_reason());
    if (effort.cpu_share < MIN_CPU_SHARE)
        return FAIL(EXIT_NO,
                    "the loops had their CPUs for only %.0f%% of the time, which would not reach "
                    "the peak; use an idle node, without a CPU quota",
                    100 * effort.cpu_share);

    const json_t *row = results_add(run->results, &run->meter, loop, effort.traversed);

    compare_with_arithmetic(run, loop, effort.traversed, number_at(row, "total_bytes"));
    if (run->is_text)
        results_print_loop(row);
    return EXIT_YES;
}

/* 'record' takes the remembered peak without a word, so that must be beyond doubt. */
static int remember(const struct peak_run *run)
{
    if (run->is_doubtful)
        return FAIL(EXIT_NO, "so this may not be the peak, and is not remembered; to use it "
                             "anyway, save it with -o FILE and set PAPI_MEMCTL_PEAK=FILE");

    char *path = peak_remember(run->results, run->core);

    if (path && run->is_text)
        printf("\nRemembered for 'papi_memctl record' on this kind of machine, in\n%s\n", path);
    free(path);
    fflush(stdout);
    return EXIT_YES;
}

static int conclude(const struct peak_run *run)
{
    const json_t *warning = NULL;

    if (number_at(run->results, "peak_bandwidth") < 1)
        return FAIL(EXIT_NO,
                    "the controllers counted none of the loops' traffic; see 'papi_memctl check'");
    if (run->is_text || !run->path)
        print_result(json_incref(run->results), !run->is_text, results_print_end);
    fflush(stdout);
    FOR_EACH (warning, json_object_get(run->results, "warnings"))
        complain("%s", json_string_value(warning));

    const int status = remember(run);

    return run->path && peak_save(run->results, run->path) != EXIT_YES ? EXIT_NO : status;
}

static json_t *start_results(const struct memctl *core)
{
    json_t *results = host_json(core);

    put_text(results, "type", "peak");
    put(results, "peak_bandwidth", json_real(0));
    put(results, "sockets", json_array());
    put(results, "loops", json_array());
    put(results, "warnings", json_array());
    put(results, "notes", machine_notes(core));
    return results;
}

static int measure_machine(const struct memctl *core, const struct options *options)
{
    const bool is_to_stdout = options->output && strcmp(options->output, "-") == 0;
    struct peak_run run = {
        .core = core,
        .is_text = options->format == FORMAT_TEXT && !is_to_stdout,
        .path = is_to_stdout ? NULL : expand_path(options->output, NULL),
        .team = {.chunk = ARRAY_GRAIN, .overrides_policy = true},
        .results = start_results(core),
    };
    int status = prepare(&run);

    for (size_t i = 0; i < MEMCTL_COUNT(loops) && status == EXIT_YES; i++)
        status = measure_loop(&run, loops[i]);
    team_end(&run.team);
    if (status == EXIT_YES)
        status = conclude(&run);
    meter_close(&run.meter);
    json_decref(run.results);
    free(run.cpus);
    free(run.path);
    return status;
}

static int run_peak(const struct options *options)
{
    return machine_run_counting(options, measure_machine);
}

static const struct option_row peak_options[] = {
    JSON_OPTION,
    {"output", 'o', "FILE",
     "save the JSON in FILE too, for --peak; %h is the host's name, as for stat",
     .text = &given.output},
    {"size", 0, "MIB", "of each core's three arrays (default: 8 times its share of cache)",
     .number = &size_mib, .most = LARGEST_ARRAY_MIB, .unit = "MiB"},
    {.name = NULL},
};

const struct subcommand peak_subcommand = {
    .name = "peak",
    .summary = "Measure the bandwidth that all cores can sustain",
    .options = peak_options,
    .run = run_peak,
    .usage =
        "Usage: papi_memctl peak [--json] [-o FILE] [--size MIB]\n"
        "Run load, copy, triad and update loops on all cores at once, each on its own NUMA\n"
        "node, and show the bandwidth that the controllers count, for each socket and in all.\n"
        "The highest is the peak. It is remembered for this kind of machine, and 'record' stores\n"
        "it with each run. It takes the whole of an idle node.\n",
    .examples = "  papi_memctl peak\n"
                "  papi_memctl peak -o peak.json\n"
                "  papi_memctl report --peak peak.json run.*.json\n",
};
