/* SPDX-License-Identifier: BSD-3-Clause */
/* papi_memctl stat: its options, the sinks that they choose, and its runs. */
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "recorder/node.h"
#include "stat/sinks.h"

#define PLOT_INTERVAL_SECONDS 0.1
#define PROMETHEUS_INTERVAL_SECONDS 5.0

enum {
    MAX_RUNS = 1000000,
};

static struct limits limits;
static int n_runs; /* 0 without -r */
static int delay_ms;
static int log_fd = -1;
static bool is_once;

static int check_options(const struct options *options)
{
    const bool is_prometheus = options->format == FORMAT_PROMETHEUS;
    const struct {
        bool is_broken;
        const char *text;
    } rules[] = {
        {limits.n_intervals && !options->interval_ms, "--interval-count needs -I"},
        {options->output && log_fd >= 0, "give one of -o and --log-fd"},
        {n_runs && !options->arguments[0], "-r needs a command to repeat"},
        {n_runs && options->plot, "--plot draws one run; leave out -r"},
        {is_once && !options->arguments[0], "--once needs each rank's command"},
        {is_once && (n_runs || limits.timeout_ms || limits.n_intervals),
         "--once runs each rank's command once and to its end; leave out -r, --timeout and "
         "--interval-count"},
        {is_prometheus && (!options->output || strcmp(options->output, "-") == 0),
         "--prometheus needs -o FILE, with a name that ends in .prom"},
        {is_prometheus && (options->metrics.n > 0 || options->peak || options->plot),
         "--prometheus exports counters, and leaves rates and pictures to the queries; leave out "
         "-M, --peak and --plot"},
        {is_prometheus && (is_once || n_runs || delay_ms),
         "--prometheus watches one machine without a break; leave out --once, -r and -D"},
    };

    for (size_t i = 0; i < MEMCTL_COUNT(rules); i++)
        if (rules[i].is_broken)
            return FAIL(EXIT_BAD_INPUT, "%s", rules[i].text);
    return EXIT_YES;
}

/* The node's second rank speaks for all, since a script may wrap the first one alone. */
static void warn_of_other_ranks(const struct options *options)
{
    if (!is_once && options->output && strcmp(options->output, "-") != 0 &&
        !strstr(options->output, "%p") && this_launch()->local_rank == 1)
        complain("each rank counts the whole node; add --once for one record of each node");
}

/* ---- Sinks ---- */

int open_stat_output(struct recorder *recorder)
{
    const char *name = recorder->options->output;

    if (name && strcmp(name, "-") != 0)
        return output_open(&recorder->output, path_for_job(name), recorder->child);
    return output_adopt(&recorder->output,
                        name          ? STDOUT_FILENO
                        : log_fd >= 0 ? log_fd
                                      : STDERR_FILENO,
                        recorder->child);
}

/* A failure here shows again in the writes, and the command is running by now. */
void begin_stat_output(struct recorder *recorder)
{
    if (recorder->run <= 1)
        output_begin(&recorder->output);
}

static void choose_sinks(struct recorder *recorder, struct options *options)
{
    const struct sink **sink = recorder->sinks;

    if (options->format == FORMAT_PROMETHEUS) {
        options->split = options->split == SPLIT_NONE ? SPLIT_CHANNELS : options->split;
        recorder->usual_interval = PROMETHEUS_INTERVAL_SECONDS;
        recorder->keeps_trying = true;
        *sink = &prometheus_sink;
        return;
    }
    /* 'papi_memctl report' compares a job's sockets. */
    if (is_once && options->format == FORMAT_JSON && options->split == SPLIT_NONE)
        options->split = SPLIT_SOCKETS;
    recorder->shows_rates = true;
    recorder->shows_channels = options->interval_ms && options->format == FORMAT_TEXT &&
                               !options->output && log_fd < 0 && !is_once &&
                               bars_are_possible(STDERR_FILENO);
    *sink++ = options->format == FORMAT_TEXT ? &text_sink : &records_sink;
    if (recorder->shows_channels)
        *sink++ = &bars_sink;
    if (options->plot) {
        recorder->usual_interval = PLOT_INTERVAL_SECONDS;
        *sink = &plot_sink;
    }
}

/* ---- Runs ---- */

/* What the runs so far have given. */
struct runs {
    struct grid means;
    char start[sizeof(((struct recorder *)NULL)->start)];
    char error[MEMCTL_REASON_SIZE]; /* the first */
    int command_status;             /* the first that is not 0 */
    int exit_status;                /* likewise, unless stat itself ended the command */
    double busy_seconds;
    double own_seconds;
};

static bool await_child(void *context, double seconds)
{
    struct recorder *recorder = context;
    struct child *child = recorder->child;
    const enum wake wake =
        child->name || !recorder->output.error ? child_wait(child, seconds, -1) : WAKE_END;

    if (wake == WAKE_SUSPEND) {
        TELL_SINKS(recorder, pause, recorder);
        child_suspend(child);
    }
    return wake != WAKE_END;
}

static int begin_run(struct recorder *recorder)
{
    const struct options *options = recorder->options;
    const int status = child_prepare(recorder->child, options->arguments);

    if (status != EXIT_YES)
        return status;
    if (recorder_start(recorder) != EXIT_YES && !recorder->keeps_trying)
        return EXIT_NO;
    if (!options->arguments[0] && !options->interval_ms && !limits.timeout_ms &&
        !recorder->keeps_trying && isatty(STDERR_FILENO) &&
        (options->output || options->format == FORMAT_TEXT))
        complain("counting until Ctrl-C");
    return child_release(recorder->child);
}

static void end_run(struct recorder *recorder, struct runs *runs)
{
    struct child *child = recorder->child;

    if (recorder->is_counting)
        counting_stop(&recorder->counting);
    recorder->output.intervals = NULL;

    const int status = child_terminate(child);

    recorder->status = child->status;
    recorder->own_seconds += child->cpu_seconds;
    TELL_SINKS(recorder, totals, recorder);
    if (runs->exit_status == 0)
        runs->exit_status = child->name                                  ? status
                            : recorder->error && !recorder->keeps_trying ? EXIT_NO
                                                                         : EXIT_YES;
}

static void add_run(struct runs *runs, const struct recorder *recorder)
{
    if (runs->means.n_runs == 0) {
        runs->means = grid_make(&recorder->counting, &recorder->peak, recorder->options->split);
        memcpy(runs->start, recorder->start, sizeof(runs->start));
    }
    /* A run that a signal cut short would lower the mean of the whole ones. */
    if (!recorder->child->ending_signal || runs->means.n_runs == 0)
        grid_average(&runs->means, &recorder->grid);
    if (recorder->error && !runs->error[0])
        snprintf(runs->error, sizeof(runs->error), "%s", recorder->error);
    if (runs->command_status == 0)
        runs->command_status = recorder->status;
    runs->busy_seconds += recorder->busy_seconds;
    runs->own_seconds += recorder->own_seconds;
}

static void summarise(struct recorder *recorder, const struct runs *runs)
{
    free(recorder->grid.rows);
    recorder->grid = runs->means;
    recorder->is_counting = true;
    recorder->run = 0;
    memcpy(recorder->start, runs->start, sizeof(runs->start));
    recorder->status = runs->command_status;
    recorder->error = runs->error[0] ? runs->error : NULL;
    recorder->busy_seconds = runs->busy_seconds;
    recorder->own_seconds = runs->own_seconds;
    TELL_SINKS(recorder, totals, recorder);
    recorder->error = NULL;
}

static int measure(struct recorder *recorder)
{
    struct runs runs = {.exit_status = 0};
    int status = EXIT_YES;

    for (int i = 0;
         status == EXIT_YES && (i == 0 || (i < n_runs && !recorder->child->ending_signal)); i++) {
        recorder->run = n_runs > 0 ? i + 1 : 0;
        status = begin_run(recorder);
        if (status == EXIT_YES) {
            TELL_SINKS(recorder, begin, recorder);
            recorder_watch(recorder, await_child, recorder);
            end_run(recorder, &runs);
        }
        if (status == EXIT_YES && n_runs > 0)
            add_run(&runs, recorder);
        child_close(recorder->child);
        child_poll(recorder->child);
    }
    if (runs.means.n_runs > 0)
        summarise(recorder, &runs);
    return status != EXIT_YES ? status : runs.exit_status;
}

static int run_alone(struct recorder *recorder)
{
    int status = recorder_prepare(recorder);

    if (status == EXIT_YES || (status == EXIT_NO && recorder->keeps_trying))
        status = recorder_open(recorder);
    else
        recorder->sinks[0] = NULL;
    if (status == EXIT_YES)
        status = measure(recorder);

    const int own_status = recorder_close(recorder);

    return status != EXIT_YES ? status : own_status;
}

/* Ranks with different -o take part in different measurements. */
static int run_as_rank(struct recorder *recorder)
{
    const char *label = recorder->options->output;

    return rank_run(&(struct node_plan){recorder,
                                        hash_text(this_launch()->on_node, label ? label : "") | 1,
                                        .awaits_late_ranks = true});
}

static int run_stat(const struct options *given_options)
{
    static struct child child;
    static struct output messages;
    static struct options options;
    static struct recorder recorder = {&options, .child = &child};
    int status = check_options(given_options);

    if (status == EXIT_YES)
        status = child_take_over_signals();
    if (status != EXIT_YES)
        return status;
    if (output_adopt(&messages, STDERR_FILENO, &child) == EXIT_YES)
        complain_to(messages.file);
    options = *given_options;
    recorder.limits = limits;
    recorder.delay_ms = delay_ms;
    warn_of_other_ranks(&options);
    choose_sinks(&recorder, &options);
    status = is_once ? run_as_rank(&recorder) : run_alone(&recorder);
    complain_to(stderr);
    output_close(&messages);
    child_share_fate(&child);
    return status;
}

/* ---- Options ---- */

static int take_log_fd(const struct option_row *row, const char *value)
{
    return memctl_index(value, &log_fd) && fcntl(log_fd, F_GETFD) >= 0
               ? EXIT_YES
               : FAIL(EXIT_BAD_INPUT, "--%s takes the number of an open descriptor, not '%s'",
                      row->name, value);
}

static int take_delay(const struct option_row *row, const char *value)
{
    return memctl_index(value, &delay_ms)
               ? EXIT_YES
               : FAIL(EXIT_BAD_INPUT, "-%c takes a whole number of milliseconds, not '%s'",
                      row->letter, value);
}

static int take_separator(const struct option_row *row, const char *value)
{
    csv_separator = strcmp(value, "\\t") == 0 ? "\t" : value;
    if (*value == '\0' || strpbrk(value, "\"\r\n"))
        return FAIL(EXIT_BAD_INPUT,
                    "-%c takes a separator such as ',', without quotation marks or line breaks",
                    row->letter);
    return EXIT_YES;
}

static int refuse_filter(const struct option_row *row, const char *value)
{
    (void)value;
    return FAIL(EXIT_BAD_INPUT,
                "-%c cannot work: a memory controller cannot tell processes or CPUs apart; %s",
                row->letter,
                row->letter == 'C' ? "use --per-socket or --per-node to see the memory near a CPU"
                                   : "leave it out to count the whole machine");
}

static const struct option_row stat_options[] = {
    {"event", 'e', "LIST", "events, between commas; see 'papi_memctl list'", .list = &given.events},
    {"metric", 'M', "LIST", "metrics or their families; see 'papi_memctl list metrics'",
     .list = &given.metrics},
    {"per-socket", 0, NULL, "show each socket", .split = SPLIT_SOCKETS},
    {"per-die", 0, NULL, "show each die", .split = SPLIT_DIES},
    {"per-node", 0, NULL, "show each NUMA node", .split = SPLIT_NUMA_NODES},
    {"per-channel", 0, NULL, "show each channel and each socket; perf's --no-merge",
     .split = SPLIT_CHANNELS},
    PEAK_OPTION,
    {"interval", 'I', "MS", "report every MS milliseconds too; on a terminal, with live bars",
     .number = &given.interval_ms, .most = MILLISECONDS_IN_A_DAY, .unit = "milliseconds"},
    {"interval-count", 0, "N", "end after N intervals", .number = &limits.n_intervals,
     .most = INT_MAX, .unit = "intervals"},
    {"timeout", 0, "MS", "end after MS milliseconds, and terminate the command",
     .number = &limits.timeout_ms, .most = INT_MAX, .unit = "milliseconds"},
    {"delay", 'D', "MS", "start to count MS milliseconds after the command", .take = take_delay},
    {"repeat", 'r', "N", "run the command N times, and show the mean and its spread",
     .number = &n_runs, .most = MAX_RUNS, .unit = "runs"},
    {"once", 0, NULL, "under an MPI launcher: one report for each node, over all its ranks",
     .flag = &is_once},
    {"output", 'o', "FILE",
     "write the report to FILE; - is standard output, %h the host's name, %j the job, %p the "
     "process id and %% a percent sign",
     .text = &given.output},
    {"log-fd", 0, "N", "write the report to the descriptor N", .take = take_log_fd},
    {"json", 'j', NULL, "print JSON: a line for each interval, and one for the totals",
     .format = FORMAT_JSON},
    CSV_OPTION,
    {"field-separator", 'x', "SEP", "print CSV with this separator", .format = FORMAT_CSV,
     .take = take_separator},
    {"prometheus", 0, NULL, "keep the FILE of -o up to date for node_exporter",
     .format = FORMAT_PROMETHEUS},
    {"plot", 0, "FILE", "draw bandwidth over time in a .png or .svg file, with gnuplot",
     .text = &given.plot},

    /* These are perf stat's.  A second name for a letter acts as the first row with that letter. */
    {"interval-print", 'I', "MS", .help = NULL},
    {"metrics", 'M', "LIST", .help = NULL},
    {"no-merge", .split = SPLIT_CHANNELS},
    {"no-aggr", 'A', .split = SPLIT_CHANNELS},
    {"all-cpus", 'a', .help = NULL},
    {"pid", 'p', "PID", .take = refuse_filter},
    {"tid", 't', "TID", .take = refuse_filter},
    {"cgroup", 'G', "NAME", .take = refuse_filter},
    {"cpu", 'C', "LIST", .take = refuse_filter},
    {.name = NULL},
};

const struct subcommand stat_subcommand = {
    .name = "stat",
    .summary = "Measure memory traffic while a command runs, or until Ctrl-C",
    .options = stat_options,
    .run = run_stat,
    .takes_arguments = true,
    .runs_a_command = true,
    .usage =
        "Usage: papi_memctl stat [OPTION]... [[--] COMMAND [ARGUMENT]...]\n"
        "Count what the memory controllers do, for all processes, while COMMAND runs or until\n"
        "Ctrl-C. By default: bytes and bandwidth, read and write. The report goes to standard\n"
        "error; the command's input, output and exit status pass through. Events that do not\n"
        "fit at once are multiplexed.\n",
    .examples = "  papi_memctl stat -- ./program\n"
                "  papi_memctl stat -I 500\n"
                "  papi_memctl stat -M rows --per-socket -r 5 -- ./program\n"
                "  papi_memctl stat -e READS,WRITES -I 100 --csv -o counts.csv -- ./program\n"
                "  papi_memctl stat --plot bandwidth.png -- ./program\n"
                "  mpiexec -n 256 papi_memctl stat --once --json -o run.%h.json -- ./program\n",
};
