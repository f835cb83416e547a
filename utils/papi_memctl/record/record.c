/* SPDX-License-Identifier: BSD-3-Clause */
/* papi_memctl record in one rank: it finds the run's folder, and sets PAPI up to write there. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/files.h"
#include "common/recording.h"
#include "record/broker.h"
#include "record/part.h"

#define USUAL_INTERVAL_SECONDS 0.1
#define SLOWEST_LAUNCH_SECONDS 300.0

enum {
    LONGEST_INTERVAL_MS = 1000 /* and so the most that a kill can lose */
};

static char *own_folder;

/* ---- The run's folder ---- */

/*
 * A later mpiexec can have the same port, but starts its proxies long after the earlier one's last
 * rank has come.  Both dates are the file server's, whose clock need not be this node's.
 */
static bool is_of_earlier_job(const char *parent, const char *folder)
{
    char *path = format_text("%s/" RANKS_FOLDER, folder);
    struct stat ranks, now;
    const bool is_earlier =
        this_launch()->proxy && stat(path, &ranks) == 0 &&
        utimensat(AT_FDCWD, parent, NULL, 0) == 0 && stat(parent, &now) == 0 &&
        difftime(now.st_mtime, ranks.st_mtime) > proxy_age() + SLOWEST_LAUNCH_SECONDS;

    free(path);
    return is_earlier;
}

/* Returns 0 or an errno, which is EEXIST if the run has no place for this rank. */
static int claim_place(const char *parent, const char *folder)
{
    char *own = rank_folder(folder, this_launch()->rank);
    int error = EEXIST;

    if (!is_of_earlier_job(parent, folder))
        error = make_folders_above(own, 0777) && mkdir(own, 0777) == 0 ? 0 : errno;
    free(own);
    return error;
}

/*
 * A rank takes its number in the first run of this name that lacks it, since mkdir is atomic on
 * shared file systems too.  So a job's second record is a second run, without a word between nodes.
 * Returns the run's folder, or NULL with errno.
 */
static char *claim_rank(const char *parent, const char *name)
{
    for (int n = 1;; n++) {
        char *folder =
            n > 1 ? format_text("%s/%s-%d", parent, name, n) : format_text("%s/%s", parent, name);
        const int error = claim_place(parent, folder);

        if (error == 0)
            return folder;
        free(folder);
        errno = error;
        if (error != EEXIST)
            return NULL;
    }
}

/* Returns the run's folder as an absolute path, or complains and returns NULL. */
static char *find_run(const char *parent)
{
    const struct launch *launch = this_launch();
    char date[32];

    strftime(date, sizeof(date), "%Y%m%d-%H%M%S", localtime(&(time_t){time(NULL)}));

    /* Ranks that cannot tell their job must not meet by chance. */
    char *name = launch->job[0]     ? format_text("%s", launch->job)
                 : launch->launcher ? format_text("%s-rank%d-%d", date, launch->rank, (int)getpid())
                                    : format_text("%s", date);
    char *folder = claim_rank(parent, name);
    char *absolute = folder ? realpath(folder, NULL) : NULL;

    if (!absolute)
        complain("cannot record in '%s': %s; the command runs without a recording", parent,
                 strerror(errno));
    else if (launch->rank == 0 || !launch->job[0])
        complain("recording in %s", folder);
    if (absolute && launch->launcher && !launch->job[0] && launch->rank == 0)
        complain("this launcher does not name its job, so each rank makes a run of its own");
    free(folder);
    free(name);
    return absolute;
}

/* ---- The command's environment ---- */

/* PAPI gives an event the type of the one before it, so the last of these is a delta. */
static void ask_for_regions(const struct node_settings *settings)
{
    static const char both[] =
        "memctl:::READ_BYTES:origin=instant,memctl:::READ_BYTES:absolute=instant,"
        "memctl:::WRITE_BYTES:absolute=instant,memctl:::ELAPSED_NS:absolute=instant,"
        "memctl:::READ_BYTES=delta,memctl:::WRITE_BYTES=delta,memctl:::ELAPSED_NS=delta";
    static const char total[] =
        "memctl:::TOTAL_BYTES:origin=instant,memctl:::TOTAL_BYTES:absolute=instant,"
        "memctl:::ELAPSED_NS:absolute=instant,memctl:::TOTAL_BYTES=delta,memctl:::ELAPSED_NS=delta";
    const char *asked = getenv("PAPI_EVENTS");
    char *events = format_text("%s%s%s", settings->has_only_total ? total : both,
                               asked && *asked ? "," : "", asked ? asked : "");

    if (settings->is_counting)
        setenv("PAPI_EVENTS", events, 1);
    if (settings->broker[0])
        setenv("PAPI_MEMCTL_SOCKET", settings->broker, 1);
    setenv("PAPI_OUTPUT_DIRECTORY", own_folder, 1);
    setenv("PAPI_MEMCTL_RECORDING", own_folder, 1);
    free(events);
}

static int run_record(const struct options *given_options)
{
    static struct child child;
    static struct recorder recorder = {.child = &child, .usual_interval = USUAL_INTERVAL_SECONDS};
    struct options options = *given_options;

    if (!options.arguments[0])
        return FAIL(EXIT_BAD_INPUT, "record needs a command, as in 'papi_memctl record -- ./app'");
    if (child_take_over_signals() != EXIT_YES)
        return EXIT_NO;

    char *folder = find_run(options.output ? options.output : DEFAULT_RUNS);
    const struct node_plan plan = {&recorder, folder ? hash_text(1, folder) | 1 : 0,
                                   .set_up = open_machine_for_ranks, .tear_down = broker_stop,
                                   .apply = ask_for_regions};

    if (launcher_note(options.arguments[0]))
        complain("%s", launcher_note(options.arguments[0]));
    options.split = SPLIT_SOCKETS;
    recorder.options = &options;
    recorder.sinks[0] = part_sink(folder);
    own_folder = folder ? rank_folder(folder, this_launch()->rank) : NULL;

    const int status = rank_run(&plan);

    free(own_folder);
    free(folder);
    child_share_fate(&child);
    return status;
}

static const struct option_row record_options[] = {
    {"output", 'o', "DIR", "make the run's folder inside DIR (default: " DEFAULT_RUNS ")",
     .text = &given.output},
    {"interval", 'I', "MS",
     "read the counters every MS milliseconds (default: 100, and 1000 in the rest of a long run)",
     .number = &given.interval_ms, .most = LONGEST_INTERVAL_MS, .unit = "milliseconds"},
    {.name = NULL},
};

const struct subcommand record_subcommand = {
    .name = "record",
    .summary = "Record a run, alone or under a launcher, for 'report'",
    .options = record_options,
    .run = run_record,
    .takes_arguments = true,
    .runs_a_command = true,
    .usage =
        "Usage: papi_memctl record [OPTION]... [--] COMMAND [ARGUMENT]...\n"
        "Run COMMAND, and record in a new folder each node's memory traffic over time, the\n"
        "functions that ran, and the regions of PAPI's high-level API. The command always runs,\n"
        "and its input, output, signals and exit status pass through.\n",
    .examples = "  papi_memctl record -- ./program\n"
                "  srun papi_memctl record -- ./program\n"
                "  mpiexec -n 256 papi_memctl record -o runs -I 20 -- ./program\n",
};
