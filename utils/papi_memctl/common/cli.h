/* SPDX-License-Identifier: BSD-3-Clause */
/* The subcommands, and what the command line tells them. */
#ifndef CLI_H
#define CLI_H

#include "common/message.h"
#include "common/names.h"

enum format {
    FORMAT_TEXT,
    FORMAT_CSV,
    FORMAT_JSON,
    FORMAT_PROMETHEUS,
};

enum split {
    SPLIT_NONE,
    SPLIT_SOCKETS,
    SPLIT_DIES,
    SPLIT_NUMA_NODES,
    SPLIT_CHANNELS,
};

/* What the options that several subcommands have in common say.  It is all zero by default. */
struct options {
    char **arguments; /* what follows the options; ends with NULL */
    enum format format;
    enum split split;
    const char *target;
    struct names events;
    struct names metrics;
    int interval_ms;
    const char *output;
    const char *plot;
    const char *peak;
};

/* The command line's.  An option that one subcommand has alone sets a variable in its own file. */
extern struct options given;

/* A row of a subcommand's table of options, which ends with a zeroed one. */
struct option_row {
    const char *name;
    char letter;       /* or 0 */
    const char *value; /* what the help calls its value; NULL if it takes none */
    const char *help;  /* NULL for an option that the help leaves out */

    /* It does what these members say.  Without any of them, it is accepted and ignored. */
    bool *flag;
    const char **text;
    struct names *list; /* gets the items between the commas */
    int *number;        /* from 1 to `most` of `unit` */
    int most;
    const char *unit;
    enum format format;                                           /* excludes the other formats */
    enum split split;                                             /* likewise */
    int (*take)(const struct option_row *row, const char *value); /* returns an exit status */
};

/* clang-format off */
#define TARGET_OPTION \
    {"target", 0, "NAME", "a machine that you are not on; see 'list --targets'", .text = &given.target}
#define JSON_OPTION {"json", 'j', NULL, "print JSON", .format = FORMAT_JSON}
#define CSV_OPTION {"csv", 0, NULL, "print CSV", .format = FORMAT_CSV}
#define PEAK_OPTION \
    {"peak", 0, "FILE", "show shares of the peak that 'peak -o FILE' measured, or of a number of " \
     "GB/s for the machine (default: $PAPI_MEMCTL_PEAK)", .text = &given.peak}
/* clang-format on */

enum {
    MILLISECONDS_IN_A_DAY = 24 * 60 * 60 * 1000
};

struct subcommand {
    const char *name;
    const char *summary;
    const char *usage; /* the help's lines before the options */
    const struct option_row *options;
    const char *examples;
    int (*run)(const struct options *options);
    bool takes_arguments;
    bool runs_a_command; /* options end at the first argument */
};

/* Parses what follows the program's name, and runs the subcommand.  Returns an exit status. */
int subcommand_run(const struct subcommand *subcommand, int argc, char **argv);

/* Prints a subcommand's help on standard output. */
void subcommand_print_help(const struct subcommand *subcommand);

#endif
