/* SPDX-License-Identifier: BSD-3-Clause */
/* papi_memctl peak: the bandwidth that all cores can sustain, as the controllers count it. */
#include <errno.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "common/files.h"
#include "measure/locations.h"
#include "measure/memory_limit.h"
#include "peak/results.h"
#include "peak/team.h"

#define WARM_UP_SECONDS 0.2
#define LOOP_SECONDS 1.0
#define DOUBTFUL_ERROR 0.25 /* of the counts, against a loop's arithmetic */

enum {
    MIB = 1 << 20,
    CACHES_PER_ARRAY = 8, /* all cores' arrays of one kind, against all of their caches */
    LEAST_CACHES_PER_ARRAY = 4,
    ASSUMED_CACHE = 8 * MIB, /* of each core */
};

struct peak_run {
    const struct options *options;
    bool is_text;
    char *path; /* of -o FILE, or NULL */
    int output; /* its descriptor, or -1 */
    struct selection selection;
    struct counting counting;
    struct sample before, after, difference;
    struct cores cores;
    struct team team;
    json_t *results;
};

static int size_mib;

/* Keeps a reason why the peak may be wrong, to be shown at the end. */
static void warn(struct peak_run *run, const struct memctl_text *warning)
{
    json_array_append_new(json_object_get(run->results, "warnings"), text_value(warning->data));
}

/* ---- Preparing ---- */

static int place_cores(struct peak_run *run)
{
    const struct memctl *core = run->selection.core;
    const struct cores *cores = &run->cores;
    size_t n = 0;
    struct memctl_location *sockets = locations_of(core, SPLIT_SOCKETS, &n);
    int status = EXIT_YES;
    MEMCTL_TEXT(warning, TEXT_SIZE);

    for (size_t i = 0; i + 1 < n && status == EXIT_YES; i++) {
        int n_cores = 0;

        for (size_t j = 0; j < cores->n; j++)
            n_cores += socket_of_cpu(core, cores->cpus[j]) == sockets[i].socket;
        json_array_append_new(
            json_object_get(run->results, "sockets"),
            json_pack("{s:i, s:i}", "socket", sockets[i].socket, "cores", n_cores));
        if (n_cores == 0)
            status =
                FAIL(EXIT_NO,
                     "this process may use no CPU of socket %d; give it the whole node, unbound",
                     sockets[i].socket);
    }
    free(sockets);
    put(run->results, "cores", json_integer((json_int_t)cores->n));
    memctl_text_add(&warning, "only %zu of %zu cores were allowed, so the peak may be too low",
                    cores->n, cores->n_online);
    if (cores->n < cores->n_online)
        warn(run, &warning);
    return status;
}

static int choose_size(const struct peak_run *run, size_t *size)
{
    const size_t stated = run->cores.cache_bytes / run->cores.n;
    const size_t most = memory_available() / 2 / N_ARRAYS / run->cores.n;
    const uint64_t asked = (uint64_t)size_mib * MIB;

    if (asked > most)
        return FAIL(EXIT_BAD_INPUT,
                    "the arrays would take over half of the free memory; use --size %zu or less",
                    most / MIB);
    *size = asked ? (size_t)asked
                  : (size_t)fmin((double)(stated ? stated : ASSUMED_CACHE) * CACHES_PER_ARRAY,
                                 (double)most);
    *size -= *size % TEAM_CHUNK;
    if (*size == 0 || *size / LEAST_CACHES_PER_ARRAY < stated)
        return FAIL(asked ? EXIT_BAD_INPUT : EXIT_NO,
                    "arrays of %zu KiB would stay in a core's %zu KiB of cache; %s", *size >> 10,
                    stated >> 10, asked ? "choose a larger --size" : "free some memory");
    put(run->results, "array_bytes", json_integer((json_int_t)*size));
    return EXIT_YES;
}

static int open_output(struct peak_run *run)
{
    const char *path = run->path;

    if (!path || strcmp(path, "-") == 0)
        return EXIT_YES;
    run->output = open_for_later(path);
    return run->output >= 0 ? EXIT_YES
                            : FAIL(EXIT_BAD_INPUT, "cannot write '%s': %s", path, strerror(errno));
}

static void note_caveats(const struct peak_run *run)
{
    for (size_t i = 0; i < run->selection.n_quantities; i++) {
        const char *caveat = run->selection.quantities[i].caveat;
        MEMCTL_TEXT(note, TEXT_SIZE);

        if (!caveat)
            continue;
        memctl_text_add(&note, "Unconfirmed: %s", caveat);
        add_once(json_object_get(run->results, "notes"), note.data);
    }
}

static int prepare(struct peak_run *run)
{
    size_t size = 0;
    int status = selection_add_bytes(&run->selection);
    MEMCTL_TEXT(warning, TEXT_SIZE);

    if (status == EXIT_YES)
        status = cores_find(&run->cores);
    if (status == EXIT_YES)
        status = place_cores(run);
    if (status == EXIT_YES)
        status = choose_size(run, &size);
    if (status != EXIT_YES)
        return status;
    note_caveats(run);
    if (!counting_open(&run->counting, &run->selection, SPLIT_SOCKETS) ||
        !counting_start(&run->counting))
        return FAIL(EXIT_NO, "cannot count: %s", memctl_reason());
    if (open_output(run) != EXIT_YES)
        return EXIT_BAD_INPUT;
    if (run->is_text)
        results_print_start(run->results);
    status = team_start(&run->team, &run->cores, size);
    memctl_text_add(&warning, "the arrays of %zu cores may not be in their own node's memory",
                    run->team.n_far);
    if (run->team.n_far > 0)
        warn(run, &warning);
    return status;
}

/* ---- Measuring ---- */

/* A store reads its line first on most CPUs, so its bytes may count once or twice. */
static void compare_with_arithmetic(struct peak_run *run, const json_t *row)
{
    const double counted = number_at(row, "total_bytes");
    const double least = number_at(row, "loaded_bytes") + number_at(row, "stored_bytes");
    const double most = least + number_at(row, "stored_bytes");
    MEMCTL_TEXT(warning, TEXT_SIZE);

    memctl_text_add(&warning,
                    "the controllers counted %.3g times the bytes that %s loaded and stored; see "
                    "'papi_memctl check'",
                    counted / least, text_at(row, "name"));
    if (counted < least * (1 - DOUBTFUL_ERROR) || counted > most * (1 + DOUBTFUL_ERROR))
        warn(run, &warning);
}

/* The run before the count leaves the caches as the counted one will, so write-backs even out. */
static int measure_loop(struct peak_run *run, const struct loop *loop)
{
    if (run->is_text)
        printf("%-6s", loop->name);
    else
        complain("running %s on %zu core%s", loop->name, run->cores.n, plural(run->cores.n));
    fflush(stdout);
    team_run(&run->team, loop, WARM_UP_SECONDS);

    const bool has_begun = counting_read(&run->counting, &run->before);
    const double passed = has_begun ? team_run(&run->team, loop, LOOP_SECONDS) : 0;

    if (!has_begun || !counting_read(&run->counting, &run->after))
        return FAIL(EXIT_NO, "cannot count: %s", memctl_reason());
    sample_subtract(&run->after, &run->before, &run->difference);

    const json_t *row = results_add(run->results, &run->counting, &run->difference, loop, passed);

    compare_with_arithmetic(run, row);
    if (run->is_text)
        results_print_loop(row);
    return EXIT_YES;
}

static int save(const struct peak_run *run)
{
    const char *path = run->path;

    if (empty_file(run->output, path) != EXIT_YES)
        return EXIT_NO;
    if (json_dumpfd(run->results, run->output, JSON_INDENT(2) | JSON_REAL_PRECISION(12)) != 0 ||
        !write_all(run->output, "\n", 1))
        return FAIL(EXIT_NO, "cannot write '%s': %s", path, strerror(errno));
    return EXIT_YES;
}

static int conclude(const struct peak_run *run)
{
    const json_t *warning = NULL;

    if (number_at(run->results, "peak_bandwidth") < 1)
        return FAIL(EXIT_NO,
                    "the controllers counted none of the loops' traffic; see 'papi_memctl check'");
    if (run->is_text || run->output < 0)
        print_report(json_incref(run->results), !run->is_text, results_print_end);
    fflush(stdout);
    FOR_EACH (warning, json_object_get(run->results, "warnings"))
        complain("%s", json_string_value(warning));
    return run->output >= 0 ? save(run) : EXIT_YES;
}

static json_t *start_results(const struct memctl *core)
{
    json_t *results = machine_host_report(core);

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
    struct peak_run *run = allocate(sizeof(*run));

    run->options = options;
    run->is_text =
        options->format == FORMAT_TEXT && !(options->output && strcmp(options->output, "-") == 0);
    run->path = expand_path(options->output);
    run->output = -1;
    run->selection.core = core;
    run->results = start_results(core);

    int status = prepare(run);

    /* Load, copy and triad are the loops that load something. */
    for (size_t i = 0; i < N_LOOPS && status == EXIT_YES; i++)
        if (loops[i].n_loaded > 0)
            status = measure_loop(run, &loops[i]);
    if (status == EXIT_YES)
        status = conclude(run);
    if (run->output >= 0)
        close(run->output);
    team_end(&run->team);
    counting_close(&run->counting);
    selection_free(&run->selection);
    json_decref(run->results);
    free(run->cores.cpus);
    free(run->path);
    free(run);
    return status;
}

static int run_peak(const struct options *options)
{
    return machine_run_counting(options, measure_machine);
}

static const struct option_row peak_options[] = {
    JSON_OPTION,
    {"output", 'o', "FILE", "save the JSON in FILE; %h is the host's name, as for stat",
     .text = &given.output},
    {"size", 0, "MIB", "of each core's three arrays (default: 8 times its share of cache)",
     .number = &size_mib, .most = 1 << 20, .unit = "MiB"},
    {.name = NULL},
};

const struct command peak_command = {
    .name = "peak",
    .summary = "Measure the bandwidth that all cores can sustain",
    .options = peak_options,
    .run = run_peak,
    .usage =
        "Usage: papi_memctl peak [--json] [-o FILE] [--size MIB]\n"
        "Run load, copy and triad loops on all cores at once, each on its own node's memory, and\n"
        "show the bandwidth that the controllers count, for each socket and in all. The highest\n"
        "is the peak, of which 'stat --peak FILE' and 'report --peak FILE' show shares.\n",
    .examples = "  papi_memctl peak -o peak.json\n"
                "  papi_memctl report --peak peak.json run.*.json\n",
};
