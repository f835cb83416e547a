/* SPDX-License-Identifier: BSD-3-Clause */
/* papi_memctl: measure, explain and plan with the memory controllers' counters. */
#include <errno.h>
#include <string.h>

#include "common/cli.h"
#include "common/json.h"

extern const struct command record_command, stat_command, report_command, diff_command,
    peak_command, doctor_command, check_command, list_command, encode_command, decode_command,
    plan_command;

static const struct command *const commands[] = {
    &record_command, &report_command, &diff_command,  &stat_command,
    &peak_command,   &doctor_command, &check_command, &list_command,
    &encode_command, &decode_command, &plan_command,  NULL,
};

static void print_usage(FILE *file)
{
    fputs("Usage: papi_memctl SUBCOMMAND [OPTION]... [ARGUMENT]...\n"
          "Count what the memory controllers do, with PAPI's memctl component.\n\n",
          file);
    for (size_t i = 0; commands[i]; i++)
        fprintf(file, "  %-8s %s\n", commands[i]->name, commands[i]->summary);
    fputs("\nExamples:\n"
          "  papi_memctl record -- ./program     record a run, also under srun or mpiexec\n"
          "  papi_memctl report                  what the last run did to the memory\n"
          "  papi_memctl stat -- ./program       bytes and bandwidth while it runs\n"
          "  papi_memctl stat -I 500             watch the whole machine until Ctrl-C\n"
          "  papi_memctl doctor                  why can I not count?\n"
          "  papi_memctl list --target spr       the events of a machine that you are not on\n"
          "\nExit status: 0 for success, 1 for a negative answer, 2 for bad input.\n"
          "See 'papi_memctl SUBCOMMAND --help', 'papi_memctl --version' and 'man papi_memctl'.\n",
          file);
}

static int find_command(const char *name, const struct command **command)
{
    const struct command *nearest = &stat_command;

    for (size_t i = 0; commands[i]; i++) {
        *command = commands[i];
        if (strcmp(name, commands[i]->name) == 0)
            return EXIT_YES;
        if (memctl_distance(name, commands[i]->name) < memctl_distance(name, nearest->name))
            nearest = commands[i];
    }
    if (memctl_distance(name, nearest->name) <= 2)
        return FAIL(EXIT_BAD_INPUT, "there is no subcommand '%s'; did you mean '%s'?", name,
                    nearest->name);
    return FAIL(EXIT_BAD_INPUT, "there is no subcommand '%s'; see 'papi_memctl --help'", name);
}

static int print_help(const char *topic)
{
    const struct command *command = NULL;
    const int status = topic ? find_command(topic, &command) : EXIT_YES;

    if (!topic)
        print_usage(stdout);
    else if (status == EXIT_YES)
        command_print_help(command);
    return status;
}

static int run_command(int argc, char **argv)
{
    const struct command *command = NULL;
    const int status = find_command(argv[0], &command);

    return status == EXIT_YES ? command_run(command, argc, argv) : status;
}

static int run(int argc, char **argv)
{
    if (argc < 2) {
        print_usage(stderr);
        return EXIT_BAD_INPUT;
    }
    if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0 ||
        strcmp(argv[1], "help") == 0)
        return print_help(argv[2]);
    if (strcmp(argv[1], "--version") == 0 || strcmp(argv[1], "version") == 0) {
        puts("papi_memctl " MEMCTL_VERSION);
        return EXIT_YES;
    }
    return run_command(argc - 1, argv + 1);
}

/* The locale stays "C", so that numbers are written alike everywhere. */
int main(int argc, char **argv)
{
    json_set_alloc_funcs(allocate, free);

    const int status = run(argc, argv);

    if (fflush(stdout) != 0 || ferror(stdout))
        return FAIL(status ? status : EXIT_NO, "cannot write the output: %s", strerror(errno));
    return status;
}
