/* SPDX-License-Identifier: BSD-3-Clause */
#include "record/part.h"

#include <dirent.h>
#include <math.h>
#include <string.h>

#include "common/files.h"
#include "common/recording.h"
#include "record/broker.h"
#include "record/functions.h"

enum {
    MAX_COMMAND_BYTES = 4096,

    /* From here on the usual interval is a second, which keeps a day under 50 MB. */
    BYTES_IN_DETAIL = 6 * 1000 * 1000,
    MAX_FAULT_BYTES = 1000 * 1000,
};

static const char *run_folder;
static struct functions *functions;

char *rank_folder(const char *folder, int rank)
{
    return format_text("%s/" RANKS_FOLDER "/%d", folder, rank);
}

static long long nanoseconds(double seconds)
{
    return llround(seconds * 1e9);
}

/* A rank's number is taken once in a run, so the file is new. */
static int open_part(struct recorder *recorder)
{
    char *host = must(strdup(host_name()));

    for (char *slash = host; (slash = strchr(slash, '/'));)
        *slash = '_';

    const int status =
        output_open(&recorder->output,
                    format_text("%s/%s.%d" PART_SUFFIX, run_folder, host, this_launch()->rank),
                    recorder->child);

    free(host);
    return status;
}

/* ---- The header ---- */

static json_t *known(int number)
{
    return number > 0 ? json_integer(number) : json_null();
}

static json_t *shortened_command(const struct recorder *recorder)
{
    json_t *command = recorder_command(recorder);
    size_t n = 0;

    for (size_t bytes = 0;
         n < json_array_size(command) &&
         (bytes += json_string_length(json_array_get(command, n)) + 1) <= MAX_COMMAND_BYTES;)
        n++;
    if (n < json_array_size(command))
        json_array_set_new(command, n++, json_string("..."));
    while (json_array_size(command) > n)
        json_array_remove(command, json_array_size(command) - 1);
    return command;
}

static void put_run(json_t *header, const struct recorder *recorder)
{
    const struct launch *launch = this_launch();

    put_text(header, "run", basename(run_folder));
    put_text(header, "launcher", launch->launcher);
    put(header, "proxy", known(launch->proxy));
    put(header, "command", shortened_command(recorder));
    put_text(header, "host", host_name());
    put_text(header, "boot", boot_id());
    put_text(header, "start", recorder->start);
    put(header, "clock_ns", json_integer(nanoseconds(recorder->started_at)));
    put(header, "job_ranks", known(launch->job_ranks));
    put(header, "job_nodes", known(launch->job_nodes));
    put(header, "node_ranks", known(launch->node_ranks));
    put_text(header, "node_list", launch->node_list);
    put(header, "lacks_nodes", json_boolean(launcher_leaves_node(recorder->options->arguments)));
}

/* A peak that cannot be used is no reason to record nothing. */
static json_t *peak_of(const struct recorder *recorder, const json_t *sockets)
{
    const size_t n_sockets = json_array_size(sockets);
    const json_t *socket = NULL;
    json_t *peaks = json_array();
    struct peak peak;

    if (peak_read(&peak, NULL) != EXIT_YES ||
        peak_check_machine(&peak, memctl_info(recorder->core).title, n_sockets) != EXIT_YES) {
        peak_free(&peak);
        peak = (struct peak){.bandwidth = 0};
    }
    peak_recall(&peak, recorder->core);
    FOR_EACH (socket, sockets)
        json_array_append_new(
            peaks, json_pack("{s:O, s:f}", "socket", socket, "peak_bandwidth",
                             peak_of_socket(&peak, (int)json_integer_value(socket), n_sockets)));

    json_t *result = peak.bandwidth > 0 ? json_pack("{s:f, s:O}", "peak_bandwidth", peak.bandwidth,
                                                    "sockets", peaks)
                                        : json_null();

    json_decref(peaks);
    peak_free(&peak);
    return result;
}

static void put_counters(json_t *header, const struct recorder *recorder)
{
    const struct grid *grid = &recorder->grid;
    json_t *sockets = json_array();
    json_t *events = json_array();

    for (size_t i = 0; i < grid->n_rows && recorder->is_counting; i++) {
        const struct row *row = &grid->rows[i];

        add_once(events, row->quantity->name);
        if (i % grid->n_quantities == 0 && row->at.socket != MEMCTL_ANY)
            json_array_append_new(sockets, json_integer(row->at.socket));
    }
    put(header, "sockets", sockets);
    put(header, "events", events);
    put(header, "interval_ns", json_integer(nanoseconds(recorder->schedule.interval)));
    put(header, "peak", recorder->is_counting ? peak_of(recorder, sockets) : json_null());
    put(header, "notes", recorder_notes(recorder));
    put(header, "unconfirmed", recorder_caveats(recorder));
    put_text(header, "error", recorder->error);
}

static void print_header(struct recorder *recorder)
{
    json_t *header = json_pack("{s:i}", "memctl_recording", RECORDING_VERSION);
    json_t *machine = host_json(recorder->core);

    put_run(header, recorder);
    json_object_update(header, machine);
    json_decref(machine);
    put_counters(header, recorder);
    print_json_line(recorder->output.file, header);
    recorder->intervals.keeps_estimates = true;
    if (recorder->is_counting)
        functions =
            functions_create(recorder->output.file, (int)lround(1e3 * recorder->schedule.interval));
    fflush(recorder->output.file);
}

/* ---- The lines ---- */

static void print_interval(struct recorder *recorder)
{
    static size_t fault_bytes;
    const struct grid *grid = &recorder->grid;
    FILE *file = recorder->output.file;

    if (!recorder->is_counting)
        return;
    fprintf(file, "i %lld", nanoseconds(recorder->seconds));
    for (const struct row *row = grid->rows; row->at.socket != MEMCTL_ANY; row++)
        if (has_number(*row))
            fprintf(file, " %s%lld", row->state == ESTIMATED ? "~" : "", row->count);
        else
            fputs(row->state == ABSENT ? " 0" : " -", file);
    fputc('\n', file);
    functions_interval(functions);
    if (recorder->intervals.fault[0] && fault_bytes < MAX_FAULT_BYTES) {
        fault_bytes += strlen(recorder->intervals.fault);
        fputs("w ", file);
        print_json_line(file, text_value(recorder->intervals.fault));
    }
    fflush(file);
    if (!recorder->options->interval_ms && recorder->output.n_written > BYTES_IN_DETAIL)
        recorder->schedule.interval = fmax(1, recorder->schedule.interval);
}

static long long time_now(const struct recorder *recorder)
{
    return nanoseconds(seconds_now() - recorder->started_at);
}

static void print_join(struct recorder *recorder, int rank, pid_t pid)
{
    fprintf(recorder->output.file, "j %lld %d\n", time_now(recorder), rank);
    if (functions)
        functions_attach(functions, pid);
    fflush(recorder->output.file);
}

static bool has_regions(int rank)
{
    char *path = rank_folder(run_folder, rank);
    DIR *folder = opendir(path);
    int n_entries = 0;

    while (folder && readdir(folder))
        n_entries++;
    if (folder)
        closedir(folder);
    free(path);
    return n_entries > 2; /* . and .. */
}

static void print_exit(struct recorder *recorder, int rank, int status)
{
    fprintf(recorder->output.file, "x %lld %d %d %d\n", time_now(recorder), rank, status,
            has_regions(rank));
    fflush(recorder->output.file);
}

static void print_end(struct recorder *recorder)
{
    const double own = recorder->own_seconds + broker_cpu_seconds();

    fprintf(recorder->output.file, "e %lld %lld ", nanoseconds(recorder->seconds),
            nanoseconds(fmax(0, recorder->busy_seconds)));
    if (isnan(own + recorder->busy_seconds))
        fputs("-\n", recorder->output.file);
    else
        fprintf(recorder->output.file, "%lld\n", nanoseconds(own));
}

static int close_part(struct recorder *recorder)
{
    (void)recorder;
    if (functions)
        functions_destroy(functions);
    return EXIT_YES;
}

const struct sink *part_sink(const char *folder)
{
    static const struct sink sink = {open_part,
                                     print_header,
                                     print_interval,
                                     .totals = print_end,
                                     .close = close_part,
                                     .rank_began = print_join,
                                     .rank_ended = print_exit};

    run_folder = folder;
    return &sink;
}
