/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The file that node_exporter's textfile collector reads, in Prometheus's text format.  It has the
 * sum of the intervals that were counted.
 */
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/files.h"
#include "stat/sinks.h"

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

static struct {
    char *path;
    int fd; /* of the newest file, whose lock keeps other exporters away */
    struct counts sums;
    bool is_counting;
    double coverage; /* the least among the events, in the last interval */
    unsigned long n_faults;
} exporter = {.fd = -1};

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

static void print_series(FILE *file, const struct row *row)
{
    const struct quantity *quantity = row->quantity;
    const struct memctl_location at = row->at;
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
    fprintf(file, "%s %lld\n", n_labels ? "}" : "", row->count);
}

/* A sum beside its parts would be counted twice by a query.  A whole follows its parts. */
static void print_finest_locations(FILE *file, const struct grid *grid, size_t column)
{
    const struct memctl_location *printed = NULL;

    FOR_EACH_LOCATION (first, grid)
        if (has_number(first[column]) && grid_shows(grid, first) &&
            !(printed && memctl_location_within(*printed, first->at))) {
            printed = &first->at;
            print_series(file, &first[column]);
        }
}

static void print_counts(FILE *file, const struct grid *grid)
{
    const struct selection *selection = grid->counting->selection;

    for (const struct family *family = families; family < families + MEMCTL_COUNT(families);
         family++)
        for (size_t i = 0, n = 0; i < selection->n_quantities; i++) {
            if (family_of(&selection->quantities[i]) != family)
                continue;
            if (n++ == 0)
                print_heading(file, family->name, family->help);
            print_finest_locations(file, grid, i);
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

static void print_contents(FILE *file, struct recorder *recorder)
{
    print_scalar(file, "memctl_counting", "1 if the last interval was counted, else 0.",
                 exporter.is_counting);
    print_scalar(file, "memctl_counted_seconds_total", "The time that the counters cover.",
                 exporter.sums.seconds);
    print_scalar(file, "memctl_faults_total", "Intervals that were not counted.",
                 (double)exporter.n_faults);
    print_scalar(file, "memctl_coverage_ratio",
                 "The share of the last interval that was counted; the rest is estimated.",
                 exporter.is_counting ? exporter.coverage : 0);
    print_scalar(file, "memctl_last_update_timestamp_seconds", "When this file was written.",
                 (double)time(NULL));
    if (!recorder->is_counting)
        return;
    grid_fill(&recorder->grid, &exporter.sums);
    print_counts(file, &recorder->grid);
    print_machine(file, recorder->core);
}

/* ---- The file ---- */

/* The collector reads only names that end in .prom, which the temporary one does not. */
static bool replace(const char *path, const char *bytes, size_t size)
{
    if (!replace_file(path, bytes, size, 0644))
        return false;
    if (exporter.fd >= 0)
        close(exporter.fd);
    exporter.fd = open(path, O_WRONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    fcntl(exporter.fd, F_OFD_SETLK, &(struct flock){.l_type = F_WRLCK});
    return true;
}

static int write_file(struct recorder *recorder)
{
    const char *path = exporter.path;
    struct stat old;
    char *bytes = NULL;
    size_t size = 0;

    if (lstat(path, &old) == 0 && !S_ISREG(old.st_mode))
        return FAIL(EXIT_BAD_INPUT, "--prometheus replaces its file, and '%s' is not a plain one",
                    path);

    FILE *file = must(open_memstream(&bytes, &size));

    print_contents(file, recorder);
    fclose(file);

    const int status = replace(path, must(bytes), size)
                           ? EXIT_YES
                           : FAIL(EXIT_BAD_INPUT, "cannot write '%s': %s", path, strerror(errno));

    free(bytes);
    return status;
}

/* ---- The sink ---- */

static int open_exporter(struct recorder *recorder)
{
    struct flock writer = {.l_type = F_RDLCK};

    exporter.path = path_for_job(recorder->options->output);
    exporter.fd = open(exporter.path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    for (size_t i = 0; i < MEMCTL_MAX_EVENTS; i++)
        exporter.sums.values[i].coverage = 1;
    if (fcntl(exporter.fd, F_OFD_GETLK, &writer) == 0 && writer.l_type != F_UNLCK)
        return FAIL(EXIT_BAD_INPUT, "another stat is writing '%s'", exporter.path);
    return write_file(recorder);
}

static void begin(struct recorder *recorder)
{
    exporter.is_counting = recorder->is_counting;
    exporter.coverage = 1;
    write_file(recorder);
}

/* An interval is added whole or not at all, so that every counter covers the same time. */
static void add_interval(struct recorder *recorder)
{
    const struct counts *interval = &recorder->intervals.last;
    const size_t n_slices = recorder->is_counting ? recorder->counting.n_slices : 0;

    exporter.is_counting = recorder->is_counting;
    exporter.coverage = 1;
    for (size_t i = 0; i < n_slices; i++) {
        exporter.is_counting &= memctl_has_count(interval->values[i].state);
        exporter.coverage = fmin(exporter.coverage, interval->values[i].coverage);
    }
    for (size_t i = 0; i < n_slices && exporter.is_counting; i++)
        exporter.sums.values[i].count += interval->values[i].count;
    exporter.sums.seconds += exporter.is_counting ? interval->seconds : 0;
    exporter.n_faults += !exporter.is_counting && !recorder->intervals.is_last;
    /* A full disk may pass, and the file's timestamp shows that it is old meanwhile. */
    write_file(recorder);
}

/* The file outlives the program, so it must not say that its counters still rise. */
static int close_exporter(struct recorder *recorder)
{
    exporter.is_counting = false;

    const int status = write_file(recorder);

    free(exporter.path);
    return status;
}

const struct sink prometheus_sink = {open_exporter, begin, add_interval, .close = close_exporter};
