/* SPDX-License-Identifier: BSD-3-Clause */
#include "stat/textfile.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/files.h"

/* The last family takes every other event. */
static const struct family {
    const char *event;
    const char *name;
    const char *help;
} families[] = {
    {.event = "READ_BYTES", .name = "memctl_read_bytes_total", .help = "Bytes read from memory."},
    {.event = "WRITE_BYTES",
     .name = "memctl_write_bytes_total",
     .help = "Bytes written to memory."},
    {.event = "TOTAL_BYTES",
     .name = "memctl_transferred_bytes_total",
     .help = "Bytes read from and written to memory."},
    {.event = NULL, .name = "memctl_events_total", .help = "Counts of memory-controller events."},
};

/* ---- The format ---- */

static void print_heading(FILE *file, const char *name, const char *help)
{
    fprintf(file, "# HELP %s %s\n# TYPE %s %s\n", name, help, name,
            strstr(name, "_total") ? "counter" : "gauge");
}

static void print_scalar(FILE *file, const char *name, const char *help, double value)
{
    print_heading(file, name, help);
    fprintf(file, "%s %.15g\n", name, value);
}

/* `n_labels` counts the series' labels so far. */
static void print_label(FILE *file, int *n_labels, const char *name, const char *value)
{
    char *clean = clean_text(value, true);

    fprintf(file, "%c%s=\"", (*n_labels)++ ? ',' : '{', name);
    for (const char *at = clean; *at; at++)
        fprintf(file, "%s%c", *at == '"' || *at == '\\' ? "\\" : "", *at);
    fputc('"', file);
    free(clean);
}

static void print_index(FILE *file, int *n_labels, const char *name, int index)
{
    if (index != MEMCTL_ANY)
        fprintf(file, "%c%s=\"%d\"", (*n_labels)++ ? ',' : '{', name, index);
}

/* ---- Counters ---- */

static const struct family *family_of(const struct quantity *quantity)
{
    const struct family *family = families;

    while (family->event && (quantity->is_labelled || strcmp(family->event, quantity->name) != 0))
        family++;
    return family;
}

static void print_series(FILE *file, const struct quantity *quantity, struct memctl_location at,
                         long long count)
{
    int n_labels = 0;

    fputs(family_of(quantity)->name, file);
    if (!family_of(quantity)->event)
        print_label(file, &n_labels, "event", quantity->name);
    print_index(file, &n_labels, "node", at.node);
    print_index(file, &n_labels, "socket", at.socket);
    print_index(file, &n_labels, "die", at.die);
    if (at.memory != MEMCTL_ANY)
        print_label(file, &n_labels, "memory", memctl_memory_names[at.memory]);
    print_index(file, &n_labels, "channel", at.channel);
    fprintf(file, "%s %lld\n", n_labels ? "}" : "", count);
}

/* A sum beside its parts would be counted twice by a query.  A whole follows its parts. */
static void print_smallest_parts(FILE *file, const struct table *table, size_t column)
{
    const struct memctl_location *printed = NULL;

    for (size_t i = 0; i < table->n_locations; i++) {
        const struct value value = table_cell(table, i, column)->value;

        if (!has_number(value) || !table_has_row(table, i) ||
            (printed && memctl_location_within(*printed, table->locations[i])))
            continue;
        printed = &table->locations[i];
        print_series(file, &table->counting->selection->quantities[column], *printed, value.count);
    }
}

static void print_counts(FILE *file, const struct table *table)
{
    const struct selection *selection = table->counting->selection;

    for (const struct family *family = families; family < families + MEMCTL_COUNT(families);
         family++)
        for (size_t i = 0, n = 0; i < selection->n_quantities; i++) {
            if (family_of(&selection->quantities[i]) != family)
                continue;
            if (n++ == 0)
                print_heading(file, family->name, family->help);
            print_smallest_parts(file, table, i);
        }
}

static void print_machine(FILE *file, const struct memctl *core)
{
    int n_labels = 0;

    print_heading(file, "memctl_info", "The memory controller, and memctl's version.");
    fputs("memctl_info", file);
    print_label(file, &n_labels, "controller", memctl_info(core).title);
    print_label(file, &n_labels, "version", MEMCTL_VERSION);
    fputs("} 1\n", file);
    for (size_t i = 0; memctl_note(core, i); i++) {
        if (i == 0)
            print_heading(file, "memctl_note_info", "What the counters leave out, or estimate.");
        n_labels = 0;
        fputs("memctl_note_info", file);
        print_label(file, &n_labels, "note", memctl_note(core, i));
        fputs("} 1\n", file);
    }
}

static void print_contents(FILE *file, const struct textfile *contents)
{
    print_scalar(file, "memctl_counting", "1 if the last interval was counted, else 0.",
                 contents->is_counting);
    print_scalar(file, "memctl_counted_seconds_total", "The time that the counters cover.",
                 contents->counts ? contents->counts->seconds.value.number : 0);
    print_scalar(file, "memctl_faults_total", "Intervals that were not counted.",
                 (double)contents->n_faults);
    print_scalar(file, "memctl_coverage_ratio",
                 "The share of the last interval that was counted; the rest is estimated.",
                 contents->is_counting ? contents->coverage : 0);
    print_scalar(file, "memctl_last_update_timestamp_seconds", "When this file was written.",
                 (double)time(NULL));
    if (!contents->counts)
        return;
    print_counts(file, contents->counts);
    print_machine(file, contents->counts->counting->selection->core);
}

/* ---- The file ---- */

/* The collector reads only names that end in .prom, which the temporary one does not. */
int textfile_replace(const struct textfile *contents, const char *path)
{
    struct stat old;
    char *bytes = NULL;
    size_t size = 0;

    if (lstat(path, &old) == 0 && !S_ISREG(old.st_mode))
        return FAIL(EXIT_BAD_INPUT, "--prometheus replaces its file, and '%s' is not a plain one",
                    path);

    FILE *file = must(open_memstream(&bytes, &size));

    print_contents(file, contents);
    fclose(file);

    const int status = replace_file(path, must(bytes), size, 0644)
                           ? EXIT_YES
                           : FAIL(EXIT_BAD_INPUT, "cannot write '%s': %s", path, strerror(errno));

    free(bytes);
    return status;
}
