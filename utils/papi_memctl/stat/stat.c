/* SPDX-License-Identifier: BSD-3-Clause */
/* papi_memctl stat: its options, and the mode that they choose. */
#include <limits.h>
#include <string.h>

#include "stat/modes.h"
#include "stat/output.h"

enum {
    PROMETHEUS_INTERVAL_MS = 5000,
    MOST_RUNS = 1000000,
};

static int check_options(const struct options *options)
{
    const bool is_prometheus = options->format == FORMAT_PROMETHEUS;
    const struct {
        bool is_broken;
        const char *text;
    } rules[] = {
        {options->n_intervals && !options->interval_ms, "--interval-count needs -I"},
        {options->n_runs && !options->arguments[0], "-r needs a command to repeat"},
        {options->n_runs && options->plot, "--plot draws one run; leave out -r"},
        {options->is_once && !options->arguments[0], "--once needs each rank's command"},
        {options->is_once && (options->n_runs || options->timeout_ms || options->n_intervals),
         "--once runs each rank's command once and to its end; leave out -r, --timeout and "
         "--interval-count"},
        {is_prometheus && (!options->output || strcmp(options->output, "-") == 0),
         "--prometheus needs -o FILE, with a name that ends in .prom"},
        {is_prometheus && (options->metrics.n > 0 || options->peak || options->plot),
         "--prometheus exports counters, and leaves rates and pictures to the queries; leave out "
         "-M, --peak and --plot"},
        {is_prometheus && (options->is_once || options->n_runs),
         "--prometheus watches one machine without a break; leave out --once and -r"},
    };

    for (size_t i = 0; i < MEMCTL_COUNT(rules); i++)
        if (rules[i].is_broken)
            return FAIL(EXIT_BAD_INPUT, "%s", rules[i].text);
    return EXIT_YES;
}

/* The node's second rank speaks for all, since a script may wrap the first one alone. */
static void warn_of_other_ranks(const struct options *options)
{
    int rank = 0;

    if (!options->is_once && options->output && strcmp(options->output, "-") != 0 &&
        !strstr(options->output, "%p") && memctl_local_rank(&rank) == MEMCTL_OK && rank == 1)
        complain("each rank counts the whole node, and ranks with the same -o overwrite each "
                 "other; add --once for one record of each node");
}

static int run_mode(struct options options, struct child *child)
{
    if (options.format == FORMAT_PROMETHEUS) {
        options.split = options.split == SPLIT_NONE ? SPLIT_CHANNELS : options.split;
        options.interval_ms = options.interval_ms ? options.interval_ms : PROMETHEUS_INTERVAL_MS;
        return stat_prometheus(&options, child);
    }
    /* 'papi_memctl report' compares a job's sockets. */
    if (options.is_once && options.format == FORMAT_JSON && options.split == SPLIT_NONE)
        options.split = SPLIT_SOCKETS;
    return options.is_once ? stat_once(&options, child) : stat_runs(&options, child);
}

static int run_stat(const struct options *options)
{
    static struct child child;
    static struct output messages;
    int status = check_options(options);

    if (status == EXIT_YES)
        status = child_take_over_signals();
    if (status != EXIT_YES)
        return status;
    if (output_open(&messages, NULL, &child) == EXIT_YES)
        complain_to(messages.file);
    warn_of_other_ranks(options);
    status = run_mode(*options, &child);
    complain_to(stderr);
    output_close(&messages);
    child_share_fate(&child);
    return status;
}

static int take_separator(const struct option_row *row, const char *value)
{
    given.separator = strcmp(value, "\\t") == 0 ? "\t" : value;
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
    {"per-node", 0, NULL, "show each NUMA node", .split = SPLIT_NODES},
    {"per-channel", 0, NULL, "show each channel and each socket; perf's --no-merge",
     .split = SPLIT_CHANNELS},
    PEAK_OPTION,
    {"interval", 'I', "MS", "report every MS milliseconds too; on a terminal, with live bars",
     .number = &given.interval_ms, .most = MILLISECONDS_IN_A_DAY, .unit = "milliseconds"},
    {"interval-count", 0, "N", "end after N intervals", .number = &given.n_intervals,
     .most = INT_MAX, .unit = "intervals"},
    {"timeout", 0, "MS", "end after MS milliseconds, and terminate the command",
     .number = &given.timeout_ms, .most = INT_MAX, .unit = "milliseconds"},
    {"repeat", 'r', "N", "run the command N times, and show the mean and its spread",
     .number = &given.n_runs, .most = MOST_RUNS, .unit = "runs"},
    {"once", 0, NULL, "under an MPI launcher: one report for each node, over all its ranks",
     .flag = &given.is_once},
    {"output", 'o', "FILE",
     "write the report to FILE; - is standard output, %h the host's name, %p the process id and %% "
     "a percent sign",
     .text = &given.output},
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

const struct command stat_command = {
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
