/* SPDX-License-Identifier: BSD-3-Clause */
/* Parses a subcommand's options, and prints its help, by its table. */
#include <getopt.h>
#include <string.h>

#include "common/cli.h"
#include "common/text.h"

enum {
    FIRST_ROW = 256, /* getopt's value for the long name in a table's first row */
    HELP_COLUMN = 21,
    HELP_WIDTH = 90,
};

struct options given;

/* ---- Taking one option ---- */

static int take_number(const struct option_row *row, const char *value)
{
    const char letter[] = {row->letter, '\0'};

    if (memctl_index(value, row->number) && *row->number >= 1 && *row->number <= row->most)
        return EXIT_YES;
    return FAIL(EXIT_BAD_INPUT, "%s%s takes a whole number of %s from 1 to %d, not '%s'",
                row->letter ? "-" : "--", row->letter ? letter : row->name, row->unit, row->most,
                value);
}

/* Refuses a second format or a second split, and names both. */
static int refuse_rival(const struct subcommand *subcommand, const struct option_row *row)
{
    const struct option_row *rival = subcommand->options;

    while (row->format ? rival->format != given.format : rival->split != given.split)
        rival++;
    return FAIL(EXIT_BAD_INPUT, "give one of --%s and --%s", rival->name, row->name);
}

static int take(const struct subcommand *subcommand, const struct option_row *row,
                const char *value)
{
    if ((row->format && given.format && row->format != given.format) ||
        (row->split && given.split && row->split != given.split))
        return refuse_rival(subcommand, row);
    if (row->format)
        given.format = row->format;
    if (row->split)
        given.split = row->split;
    if (row->flag)
        *row->flag = true;
    if (row->text)
        *row->text = value;
    if (row->list)
        names_add_list(row->list, value);
    if (row->number)
        return take_number(row, value);
    return row->take ? row->take(row, value) : EXIT_YES;
}

/* ---- The command line ---- */

/* Returns getopt_long's table, which the caller frees, and appends its letters. */
static struct option *translate(const struct subcommand *subcommand, struct memctl_text *letters)
{
    size_t n = 0;

    while (subcommand->options[n].name)
        n++;

    struct option *long_options = allocate((n + 2) * sizeof(*long_options));

    memctl_text_add(letters, subcommand->runs_a_command ? "+:h" : ":h");
    for (size_t i = 0; i < n; i++) {
        const struct option_row *row = &subcommand->options[i];

        long_options[i] = (struct option){row->name, row->value ? required_argument : no_argument,
                                          NULL, row->letter ? row->letter : FIRST_ROW + (int)i};
        if (row->letter)
            memctl_text_add(letters, "%c%s", row->letter, row->value ? ":" : "");
    }
    long_options[n] = (struct option){"help", no_argument, NULL, 'h'};
    return long_options;
}

static const struct option_row *row_of(const struct subcommand *subcommand, int option)
{
    const struct option_row *row = subcommand->options;

    if (option >= FIRST_ROW)
        return &row[option - FIRST_ROW];
    while (row->letter != option)
        row++;
    return row;
}

static int refuse(const struct subcommand *subcommand, int option, const char *word)
{
    const char letter[] = {'-', (char)optopt, '\0'};
    const bool is_long = strncmp(word, "--", 2) == 0;
    MEMCTL_TEXT(meanings, TEXT_SIZE);

    if (option == ':')
        return FAIL(EXIT_BAD_INPUT, "%s needs a value; see 'papi_memctl %s --help'", word,
                    subcommand->name);
    for (const struct option_row *row = subcommand->options; row->name && is_long && !optopt; row++)
        if (strncmp(row->name, word + 2, strcspn(word + 2, "=")) == 0)
            memctl_text_list(&meanings, "--%s", row->name);
    if (meanings.length > 0)
        return FAIL(EXIT_BAD_INPUT, "'%s' could be any of %s", word, meanings.data);
    return FAIL(EXIT_BAD_INPUT, "%s has no option '%s'; see 'papi_memctl %s --help'",
                subcommand->name, optopt > 0 && optopt < FIRST_ROW && optopt != 'h' ? letter : word,
                subcommand->name);
}

static int parse(const struct subcommand *subcommand, int argc, char **argv, bool *wants_help)
{
    MEMCTL_TEXT(letters, 128);
    struct option *long_options = translate(subcommand, &letters);
    int status = EXIT_YES;
    int option = 0;

    while (status == EXIT_YES &&
           (option = getopt_long(argc, argv, letters.data, long_options, NULL)) > 0)
        if (option == '?' || option == ':')
            status = refuse(subcommand, option, argv[optind - 1]);
        else if (option == 'h')
            *wants_help = true;
        else
            status = take(subcommand, row_of(subcommand, option), optarg);
    free(long_options);
    given.arguments = argv + optind;
    if (status == EXIT_YES && given.arguments[0] && !subcommand->takes_arguments)
        return FAIL(EXIT_BAD_INPUT,
                    "%s takes no argument such as '%s'; see 'papi_memctl %s --help'",
                    subcommand->name, given.arguments[0], subcommand->name);
    return status;
}

int subcommand_run(const struct subcommand *subcommand, int argc, char **argv)
{
    bool wants_help = false;
    int status = parse(subcommand, argc, argv, &wants_help);

    if (status == EXIT_YES && wants_help)
        subcommand_print_help(subcommand);
    else if (status == EXIT_YES)
        status = subcommand->run(&given);
    for (const struct option_row *row = subcommand->options; row->name; row++)
        if (row->list)
            names_free(row->list);
    return status;
}

void subcommand_print_help(const struct subcommand *subcommand)
{
    printf("%s\n", subcommand->usage);
    for (const struct option_row *row = subcommand->options; row->name; row++) {
        if (!row->help)
            continue;

        int column = row->letter ? printf("  -%c, ", row->letter) : printf("  ");

        column +=
            printf("--%s%s%s", row->name, row->value ? " " : "", row->value ? row->value : "");
        if (column >= HELP_COLUMN) {
            putchar('\n');
            column = 0;
        }
        print_wrapped_to(stdout, HELP_WIDTH, column, HELP_COLUMN, row->help);
    }
    printf("\nExamples:\n%s", subcommand->examples);
}
