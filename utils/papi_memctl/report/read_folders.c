/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Reads loose folders of PAPI's high-level API.  Their files name no host, job or time of day, so
 * only their numbers and dates show that they are one job, and little that they are several nodes.
 */
#include <errno.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>

#include "report/paths.h"
#include "report/readers.h"
#include "tables.h"

#define USE_RECORD "'papi_memctl record' gives exact bytes."
#define DATE_SLACK_SECONDS 1.0 /* some file systems keep no fractions */

enum {
    /* Without a launcher, PAPI numbers a file at random, below a million. */
    MIN_RANDOM_NUMBER = 1000,
};

struct folder {
    char *path; /* as the user gave it */
    char *node; /* the true path of the folder that holds papi_hl_output, or else its own */
    struct rank_reader ranks;
    double written; /* the date of its last file, in seconds */
    bool is_cut_off;
};

/* ---- Files ---- */

static struct folder *folder_at(struct folder_reader *reader, const char *path, char *own)
{
    char *last = strrchr(own, '/');

    if (last > own && is_output_folder(last + 1))
        *last = '\0';

    json_t *key = text_value(own);
    const json_t *position = json_object_get(reader->index, json_string_value(key));
    const size_t at = position ? (size_t)json_integer_value(position) : reader->n++;

    if (!position) {
        put(reader->index, json_string_value(key), json_integer((json_int_t)at));
        reader->all = grow(reader->all, at, sizeof(*reader->all));
        reader->all[at] = (struct folder){.path = must(strdup(path)), .node = must(strdup(own))};
    }
    json_decref(key);
    return &reader->all[at];
}

static struct folder *folder_of(struct folder_reader *reader, const char *file)
{
    const size_t length = (size_t)(basename(file) - file);
    char *path = length > 0 ? must(strndup(file, length - (length > 1))) : must(strdup("."));
    char *own = realpath(path, NULL);
    struct folder *folder = own ? folder_at(reader, path, own) : NULL;
    struct stat about;

    if (!folder)
        complain("cannot read '%s': %s", path, strerror(errno));
    else if (stat(file, &about) == 0)
        folder->written = fmax(folder->written,
                               (double)about.st_mtim.tv_sec + (double)about.st_mtim.tv_nsec / 1e9);
    free(own);
    free(path);
    return folder;
}

static int take_number(struct folder_reader *reader, const char *file)
{
    char digits[8];
    int rank = 0;

    if (sscanf(basename(file), "rank_%7[0-9]", digits) != 1 || !memctl_index(digits, &rank))
        return EXIT_YES;
    if (json_object_get(reader->files, digits) && !reader->run->options->is_mixed)
        return FAIL(
            EXIT_BAD_INPUT,
            "'%s' and '%s' are of different runs, since both are rank %d; report each alone",
            text_at(reader->files, digits), file, rank);
    put_text(reader->files, digits, file);
    spans_add(&reader->ranks, (struct span){rank, rank + 1});
    return EXIT_YES;
}

static int check_machine(struct folder_reader *reader, const char *file, const char *cpu)
{
    if (!reader->first_file) {
        reader->first_file = must(strdup(file));
        reader->first_cpu = must(strdup(cpu));
    }
    if (reader->run->options->is_mixed || strcmp(cpu, reader->first_cpu) == 0)
        return EXIT_YES;
    return FAIL(EXIT_BAD_INPUT,
                "'%s' is of a different machine than '%s': %s, not %s; " MIXED_ADVICE, file,
                reader->first_file, cpu, reader->first_cpu);
}

int folders_take(struct folder_reader *reader, const char *file, const struct rank_file *rank)
{
    struct folder *folder = folder_of(reader, file);

    if (!folder || take_number(reader, file) != EXIT_YES)
        return EXIT_BAD_INPUT;
    reader->n_files++;
    if (!rank) {
        note(reader->run, "#cut off", "'%s' is empty or cut off.", file);
        folder->is_cut_off = true;
        return EXIT_YES;
    }
    if (check_machine(reader, file, text_at(rank->head, "cpu_info")) != EXIT_YES)
        return EXIT_BAD_INPUT;
    rank_reader_take(&folder->ranks, rank);
    return EXIT_YES;
}

/* ---- Whether they are one job ---- */

/* Returns whether the files' numbers are a launcher's ranks: low, or else close together. */
static bool are_ranks(struct folder_reader *reader)
{
    struct spans *ranks = &reader->ranks;
    const int64_t n_ranks = spans_join(ranks);

    if (n_ranks == 0)
        return false;

    const int64_t end = ranks->at[ranks->n - 1].to;

    return end <= MIN_RANDOM_NUMBER || (n_ranks > 1 && end - ranks->at[0].from <= 2 * n_ranks);
}

static size_t count_earlier_runs(const struct folder *folder)
{
    glob_t runs;

    find_files(folder->node, EARLIER_RUN_PATTERN, &runs);

    const size_t n = runs.gl_pathc;

    globfree(&runs);
    return n;
}

/* Returns a date at which the folder's node was in the run, no later than its regions began. */
static double began(const struct folder *folder)
{
    return folder->written - folder->ranks.regions.outermost.longest_seconds;
}

/* A node that was left out of the last run keeps its folder, and PAPI renames only the others'. */
static int check_folders(const struct folder_reader *reader)
{
    const struct folder *early = reader->all, *late = reader->all;
    const size_t n_earlier = count_earlier_runs(reader->all);

    for (const struct folder *folder = reader->all + 1; folder < reader->all + reader->n;
         folder++) {
        if (count_earlier_runs(folder) != n_earlier)
            return FAIL(EXIT_BAD_INPUT,
                        "'%s' and '%s' may be of different runs, since their nodes have not had "
                        "equally many; " MIXED_ADVICE,
                        reader->all->path, folder->path);
        early = folder->written < early->written ? folder : early;
        late = began(folder) > began(late) ? folder : late;
    }
    if (began(late) - early->written <= DATE_SLACK_SECONDS)
        return EXIT_YES;
    return FAIL(EXIT_BAD_INPUT,
                "'%s' and '%s' may be of different runs, since the first was written %.0f seconds "
                "earlier; " MIXED_ADVICE,
                early->path, late->path, late->written - early->written);
}

static int check_job(struct folder_reader *reader)
{
    if (reader->n_files > 1 &&
        (!are_ranks(reader) || json_object_size(reader->files) < reader->n_files))
        return FAIL(EXIT_BAD_INPUT,
                    "'%s' and the other files may be of different runs, since no launcher numbered "
                    "them as ranks; name one file, or " MIXED_ADVICE,
                    reader->first_file);
    return reader->n > 1 ? check_folders(reader) : EXIT_YES;
}

static int check_events(const struct folder_reader *reader)
{
    const char *flops = reader->run->options->flops;
    bool has_bytes = false, has_flops = false;

    for (const struct folder *folder = reader->all; folder < reader->all + reader->n; folder++) {
        if (folder->ranks.n_with_once > 0 && folder->ranks.n_with_once < folder->ranks.n_with_bytes)
            return FAIL(EXIT_BAD_INPUT, "'%s' holds different jobs: only some files have ':once'",
                        folder->path);
        has_bytes |= folder->ranks.n_with_bytes > 0;
        has_flops |= folder->ranks.has_flops;
    }
    if (!reader->first_file)
        return FAIL(EXIT_BAD_INPUT, "every file in '%s' is empty or cut off", reader->all->path);
    if (!has_bytes)
        return FAIL(EXIT_BAD_INPUT,
                    "'%s' has no bytes of memctl's; run the program with 'papi_memctl record'",
                    reader->first_file);
    if (flops && !has_flops)
        return FAIL(EXIT_BAD_INPUT, "'%s' has no count of '%s'; add it to PAPI_EVENTS",
                    reader->first_file, flops);
    return EXIT_YES;
}

/* ---- Results ---- */

/* Returns whether a rank may have left no file.  Nothing would show it of the highest. */
static bool may_lack_ranks(struct folder_reader *reader)
{
    if (!are_ranks(reader))
        return false;

    struct spans missing = spans_gaps(&reader->ranks, reader->ranks.at[reader->ranks.n - 1].to);
    const bool has_gaps = missing.n > 0;

    if (has_gaps)
        note_ranks(reader->run, &missing, "left no file here");
    spans_free(&missing);
    return has_gaps || !reader->run->options->is_mixed;
}

static void add_node(struct run *run, const struct folder *folder, bool is_one_of_many)
{
    json_t *facts =
        json_pack("{s:o, s:I}", "host", text_value(is_one_of_many ? basename(folder->node) : NULL),
                  "ranks", (json_int_t)folder->ranks.n_files);
    struct node *node = run_add_node(run, folder->path, facts);

    node->outermost = folder->ranks.regions.outermost;
    node->whole.total = node->outermost.traffic;
}

/*
 * Each rank that owns :once events is a node, but only if another rank gave way.  Under a launcher
 * that memctl does not know, all ranks own them.
 */
static bool are_owners_nodes(const struct rank_reader *ranks)
{
    return ranks->n_owners > 0 && ranks->n_owners < ranks->n_with_once;
}

/* Returns whether no two folders can have counted the same bytes. */
static bool are_nodes(const struct folder_reader *reader)
{
    bool have_owners = true;

    for (size_t i = 0; i < reader->n; i++)
        have_owners &= are_owners_nodes(&reader->all[i].ranks);
    return have_owners || reader->n == 1 || reader->run->options->is_mixed;
}

static void settle(struct folder_reader *reader, struct folder *folder, struct traffic marks,
                   bool is_node)
{
    struct rank_reader *ranks = &folder->ranks;

    regions_settle(&ranks->regions, &marks, are_owners_nodes(ranks));
    regions_merge(&reader->run->regions, &ranks->regions, is_node);
    if (ranks->n_with_bytes < ranks->n_files)
        note(reader->run, "#no bytes",
             "PAPI dropped memctl's events in '%s'; PAPI_HL_VERBOSE=1 shows why.", folder->path);
    if (reader->run->has_only_regions)
        add_node(reader->run, folder, reader->n > 1);
}

int folders_end(struct folder_reader *reader)
{
    struct run *run = reader->run;

    if (run_has_excerpt(run))
        return FAIL(EXIT_BAD_INPUT, "'%s' has no times for --from and --to; use 'record'",
                    reader->all->path);
    if (check_events(reader) != EXIT_YES ||
        (!run->options->is_mixed && check_job(reader) != EXIT_YES))
        return EXIT_BAD_INPUT;

    /* The files name the CPU's brand, but not its controller. */
    struct traffic marks = {.peak = run->peak.bandwidth,
                            .is_partial = may_lack_ranks(reader),
                            .is_estimated = strstr(reader->first_cpu, memctl_estimating_brand)};

    const bool adds_up = are_nodes(reader);

    run->has_only_regions = run->n_nodes == 0;
    for (size_t i = 0; i < reader->n; i++)
        marks.is_partial |= reader->all[i].is_cut_off;
    for (size_t i = 0; i < reader->n; i++)
        settle(reader, &reader->all[i], marks, adds_up);
    if (run->regions.outermost.traffic.is_partial)
        note(run, "#loose",
             "PAPI's own files do not say when a call ran, on which node, or whether a rank is "
             "missing. " USE_RECORD);
    if (!adds_up)
        note(run, "#folders",
             "The folders may be of one node, so a sum is only that of the largest. If each is a "
             "node, give --mixed.");
    if (marks.is_estimated)
        note(run, "#estimated",
             "Some of %s's counts are estimates, and PAPI's own files do not say which; a "
             "recording does.",
             memctl_estimating_brand);
    return EXIT_YES;
}

void folders_free(struct folder_reader *reader)
{
    for (size_t i = 0; i < reader->n; i++) {
        regions_free(&reader->all[i].ranks.regions);
        free(reader->all[i].path);
        free(reader->all[i].node);
    }
    free(reader->all);
    free(reader->first_file);
    free(reader->first_cpu);
    spans_free(&reader->ranks);
    json_decref(reader->index);
    json_decref(reader->files);
}
