/* SPDX-License-Identifier: BSD-3-Clause */
/* papi_memctl: measure, explain and plan with the memory controllers' counters. */
#include <errno.h>
#include <string.h>

#include "common/cli.h"
#include "common/json.h"

extern const struct subcommand record_subcommand, stat_subcommand, report_subcommand,
    diff_subcommand, peak_subcommand, doctor_subcommand, check_subcommand, list_subcommand,
    encode_subcommand, decode_subcommand, plan_subcommand;

static const struct subcommand *const subcommands[] = {
    &record_subcommand, &report_subcommand, &diff_subcommand,  &stat_subcommand,
    &peak_subcommand,   &doctor_subcommand, &check_subcommand, &list_subcommand,
    &encode_subcommand, &decode_subcommand, &plan_subcommand,  NULL,
};

static void print_usage(FILE *file)
{
    fputs("Usage: papi_memctl SUBCOMMAND [OPTION]... [ARGUMENT]...\n"
          "Count what the memory controllers do, with PAPI's memctl component.\n\n",
          file);
    for (size_t i = 0; subcommands[i]; i++)
        fprintf(file, "  %-8s %s\n", subcommands[i]->name, subcommands[i]->summary);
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

static int find_subcommand(const char *name, const struct subcommand **subcommand)
{
    const struct subcommand *nearest = &stat_subcommand;

    for (size_t i = 0; subcommands[i]; i++) {
        *subcommand = subcommands[i];
        if (strcmp(name, subcommands[i]->name) == 0)
            return EXIT_YES;
        if (memctl_distance(name, subcommands[i]->name) < memctl_distance(name, nearest->name))
            nearest = subcommands[i];
    }
    if (memctl_distance(name, nearest->name) <= 2)
        return FAIL(EXIT_BAD_INPUT, "there is no subcommand '%s'; did you mean '%s'?", name,
                    nearest->name);
    return FAIL(EXIT_BAD_INPUT, "there is no subcommand '%s'; see 'papi_memctl --help'", name);
}

static int print_help(const char *topic)
{
    const struct subcommand *subcommand = NULL;
    const int status = topic ? find_subcommand(topic, &subcommand) : EXIT_YES;

    if (!topic)
        print_usage(stdout);
    else if (status == EXIT_YES)
        subcommand_print_help(subcommand);
    return status;
}

static int run_subcommand(int argc, char **argv)
{
    const struct subcommand *subcommand = NULL;
    const int status = find_subcommand(argv[0], &subcommand);

    return status == EXIT_YES ? subcommand_run(subcommand, argc, argv) : status;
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
    return run_subcommand(argc - 1, argv + 1);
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
