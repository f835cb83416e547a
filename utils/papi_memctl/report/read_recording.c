/* SPDX-License-Identifier: BSD-3-Clause */
/* Reads a recording node by node, and finds out what it lacks. */
#include <glob.h>
#include <math.h>
#include <string.h>

#include "report/node_list.h"
#include "report/part_file.h"
#include "report/paths.h"
#include "report/readers.h"

enum {
    MAX_NODES = 1 << 20,
};

struct part_head {
    char *path;
    json_t *header;
    int64_t start;
};

struct recording {
    struct run *run;
    struct part_head *parts; /* those with a header */
    size_t n_parts;
    json_t *shared;       /* the first part's header */
    struct spans joined;  /* ranks, each as the range from its number to the next */
    struct spans lacking; /* those that left no regions */
    bool has_containers;  /* some hosts are one node */
    bool has_flops;
    bool has_lost_regions;
};

/* ---- Headers ---- */

/* Containers have host names of their own, but the kernel's boot id, and its counters. */
static int compare_nodes(const struct part_head *a, const struct part_head *b)
{
    const char *boot = text_at(a->header, "boot");
    const int order = strcmp(boot, text_at(b->header, "boot"));

    return order || *boot ? order : strcmp(text_at(a->header, "host"), text_at(b->header, "host"));
}

static int compare_starts(const void *a, const void *b)
{
    const struct part_head *first = a, *second = b;

    return (first->start > second->start) - (first->start < second->start);
}

static int compare_parts(const void *a, const void *b)
{
    const int order = compare_nodes(a, b);

    return order != 0 ? order : compare_starts(a, b);
}

/* A part is called HOST.RANK.rec. */
static void add_headless_node(struct run *run, const char *path)
{
    char *host = must(strdup(strrchr(path, '/') + 1));

    for (int i = 0; i < 2 && strrchr(host, '.'); i++)
        *strrchr(host, '.') = '\0';
    node_mark_cut_off(run, run_add_node(run, path, json_pack("{s:o}", "host", text_value(host))),
                      path, "is empty, or lacks a readable first line");
    free(host);
}

static int check_header(struct recording *recording, const char *path, json_t *header)
{
    if (number_at(header, "memctl_recording") != RECORDING_VERSION)
        return FAIL(EXIT_BAD_INPUT, "'%s' has version %g of the format, and this memctl reads %d",
                    path, number_at(header, "memctl_recording"), RECORDING_VERSION);
    if (!recording->shared)
        recording->shared = json_copy(header);
    if (strcmp(text_at(header, "run"), text_at(recording->shared, "run")) != 0)
        return FAIL(EXIT_BAD_INPUT, "'%s' is of the run '%s', and the files beside it of '%s'",
                    path, text_at(header, "run"), text_at(recording->shared, "run"));
    if (number_at(header, "job_ranks") > MAX_RANKS || number_at(header, "job_nodes") > MAX_NODES)
        return FAIL(EXIT_BAD_INPUT, "'%s' announces over %d ranks or %d nodes, the limit", path,
                    MAX_RANKS, MAX_NODES);
    /* A list of all nodes in each of them would take memory by the square. */
    json_object_del(header, "node_list");
    if (!*text_at(header, "controller"))
        return EXIT_YES;
    return peak_check_machine(&recording->run->peak, text_at(header, "controller"),
                              json_array_size(json_object_get(header, "sockets")));
}

static int take_header(struct recording *recording, const char *path)
{
    struct run *run = recording->run;
    json_t *header = part_header(path);
    const int64_t start = parse_time(text_at(header, "start"));
    const int status = header ? check_header(recording, path, header) : EXIT_YES;

    if (status != EXIT_YES || start == UNKNOWN) {
        add_headless_node(run, path);
        json_decref(header);
        return status;
    }
    recording->parts = grow(recording->parts, recording->n_parts, sizeof(*recording->parts));
    recording->parts[recording->n_parts++] = (struct part_head){must(strdup(path)), header, start};
    if (run->start == 0 || start < run->start)
        run->start = start;
    return EXIT_YES;
}

static void keep_parts(struct recording *recording, size_t n)
{
    while (recording->n_parts > n) {
        free(recording->parts[--recording->n_parts].path);
        json_decref(recording->parts[recording->n_parts].header);
    }
}

static bool has_earlier_proxy(const struct part_head *parts, const struct part_head *part)
{
    for (; parts < part; parts++)
        if (compare_nodes(parts, part) == 0 &&
            number_at(parts->header, "proxy") == number_at(part->header, "proxy"))
            return true;
    return false;
}

/*
 * A job that gets the port of an earlier mpiexec fills the gaps in that one's run.  It can start
 * only after the earlier has ended, while the nodes of one job run at the same time.
 */
static void leave_out_later_job(struct recording *recording)
{
    struct part_head *parts = recording->parts;
    int64_t end = 0;

    if (recording->n_parts < 2 || number_at(recording->shared, "proxy") == 0 ||
        recording->run->options->is_mixed)
        return;
    qsort(parts, recording->n_parts, sizeof(*parts), compare_starts);
    for (size_t i = 1, n_read = 0; i < recording->n_parts; i++) {
        for (; n_read < i && end < parts[i].start; n_read++)
            end = parts[n_read].start + part_length(parts[n_read].path);
        if (end >= parts[i].start || has_earlier_proxy(parts, &parts[i]))
            continue;
        for (size_t later = i; later < recording->n_parts; later++)
            note(recording->run, "#later job",
                 "'%s' is left out: it began after the others had ended, so it may be of a later "
                 "mpiexec with the same port; " MIXED_ADVICE ".",
                 parts[later].path);
        keep_parts(recording, i);
    }
}

/* ---- Regions ---- */

static void note_regions(struct run *run, const struct node *node, const struct rank_reader *reader)
{
    if (reader->n_with_bytes < reader->n_files)
        note(run, "#no bytes", "PAPI dropped memctl's events on %s; PAPI_HL_VERBOSE=1 shows why.",
             node_name(node));
    if (reader->has_stranger)
        note(run, "#stranger",
             "Some calls of regions lie outside the recording of %s, and are left out. Start "
             "'record' "
             "with the launcher, not the launcher with 'record'.",
             node_name(node));
    if (reader->has_cut_call)
        note(run, "#cut call",
             "Calls that lie across --from or --to are left out of their regions.");
}

/* Returns a range of a node's times on the clock of its calls. */
static struct span on_clock(struct span time, const struct part_head *part)
{
    const int64_t clock = json_integer_value(json_object_get(part->header, "clock_ns")) & MAX_NS;

    return (struct span){time.from - part->start + clock,
                         time.to > MAX_NS ? INT64_MAX : time.to - part->start + clock};
}

/* The date can be set between two parts, so each end of the node's life goes by its own part. */
static void read_regions(struct recording *recording, const struct node *node,
                         const struct part_head *first, const struct part_head *last,
                         const struct part_sums *sums)
{
    struct run *run = recording->run;
    struct rank_reader reader = {
        .life = {on_clock(node->life, first).from, on_clock(node->life, last).to},
        .excerpt = on_clock(node_excerpt(run, node), first),
    };

    /* Such a node's ranks may well have counted beyond its last interval. */
    if (isnan(sums->own_seconds) || node->life.to == 0)
        reader.life =
            (struct span){on_clock((struct span){first->start, 0}, first).from, INT64_MAX};
    for (const struct recorded_rank *rank = sums->ranks; rank < sums->ranks + sums->n_ranks;
         rank++) {
        const struct span id = {rank->id, rank->id + 1};
        const bool was_killed = rank->status == UNKNOWN || rank->status > EXIT_KILLED;

        spans_add(&recording->joined, id);
        if ((rank->status != UNKNOWN && !rank->has_regions) ||
            !rank_reader_read(&reader, run, rank->id) || was_killed)
            spans_add(&recording->lacking, id);
        recording->has_lost_regions |= was_killed;
    }
    regions_settle(&reader.regions, &(struct traffic){.peak = node->peak.bandwidth}, false);
    regions_merge(&run->regions, &reader.regions, true);
    note_regions(run, node, &reader);
    recording->has_flops |= reader.has_flops;
    regions_free(&reader.regions);
}

/* ---- Nodes ---- */

static void put_sums(struct node *node, const struct part_sums *sums)
{
    int status = UNKNOWN;

    for (size_t i = 0; i < sums->n_ranks; i++)
        if (sums->ranks[i].status > status)
            status = sums->ranks[i].status;
    put_count(node->facts, "ranks", sums->n_ranks);
    put_count(node->facts, "exit_status", status == UNKNOWN ? NAN : (long double)status);
    put_number(node->facts, "other_cpu_share", others_share(sums->busy_seconds, sums->own_seconds));
    if ((double)sums->n_ranks < number_at(node->facts, "node_ranks"))
        node_mark_partial(node, "some of its ranks are missing");
}

static void note_container(struct recording *recording, const struct node *node, const char *host)
{
    if (strcmp(host, text_at(node->facts, "host")) == 0)
        return;
    recording->has_containers = true;
    note(recording->run, "#boot", "%s has the boot id of %s, so they are one node.", host,
         node_name(node));
}

static void read_node(struct recording *recording, const struct part_head *first,
                      const struct part_head *last)
{
    struct run *run = recording->run;
    struct node *node = run_add_node(run, first->path, json_incref(first->header));
    json_t *peak = json_object_get(first->header, "peak");
    struct part_sums sums = {.n_ranks = 0};
    bool overlaps = false;

    if (run->peak.bandwidth == 0 && number_at(peak, "peak_bandwidth") >= 1)
        node->peak =
            (struct peak){.bandwidth = number_at(peak, "peak_bandwidth"), .measured = peak};
    for (const struct part_head *part = first; part <= last; part++) {
        overlaps |= part->start < node->covered;
        part_read(run, node, part->path, part->header, &sums);
        note_container(recording, node, text_at(part->header, "host"));
    }
    /* Each recorder saw the other's ranks as strangers, and sampled only its own. */
    sums.busy_seconds = overlaps ? NAN : sums.busy_seconds;
    put_sums(node, &sums);
    attribution_end_node(&run->attribution, sums.has_sampler && !sums.lacks_samples && !overlaps);
    read_regions(recording, node, first, last, &sums);
    free(sums.ranks);
}

static void read_nodes(struct recording *recording)
{
    struct part_head *parts = recording->parts;

    if (recording->n_parts > 1)
        qsort(parts, recording->n_parts, sizeof(*parts), compare_parts);
    for (size_t first = 0, i = 0; i < recording->n_parts; i++)
        if (i + 1 == recording->n_parts || compare_nodes(&parts[i], &parts[i + 1]) != 0) {
            read_node(recording, &parts[first], &parts[i]);
            first = i + 1;
        }
}

/* ---- What is missing ---- */

/* Slurm's name for a node need not be its host name, so names are used only if they come out even.
 */
static void add_missing_nodes(struct recording *recording)
{
    struct run *run = recording->run;
    const size_t n_nodes = (size_t)fmax(0, number_at(recording->shared, "job_nodes"));
    struct names hosts = {.n = 0};
    json_t *absent = json_object();

    if (n_nodes > run->n_nodes &&
        node_list_expand(text_at(recording->shared, "node_list"), n_nodes, &hosts))
        for (size_t i = 0; i < hosts.n; i++) {
            *strchrnul(hosts.at[i], '.') = '\0';
            put(absent, hosts.at[i], json_true());
        }
    for (size_t i = 0; i < run->n_nodes && hosts.n > 0; i++) {
        char *host =
            must(strndup(node_name(&run->nodes[i]), strcspn(node_name(&run->nodes[i]), ".")));

        json_object_del(absent, host);
        free(host);
    }
    if (json_object_size(absent) + run->n_nodes == n_nodes)
        for (void *at = json_object_iter(absent); at; at = json_object_iter_next(absent, at))
            node_mark_partial(
                run_add_node(run, run->path, json_pack("{s:s}", "host", json_object_iter_key(at))),
                "it left no file");
    run->n_unnamed_nodes = n_nodes > run->n_nodes ? n_nodes - run->n_nodes : 0;
    json_decref(absent);
    names_free(&hosts);
}

static void check_ranks(struct recording *recording)
{
    struct run *run = recording->run;
    struct spans missing =
        spans_gaps(&recording->joined, (int64_t)fmax(1, number_at(recording->shared, "job_ranks")));

    if (missing.n > 0)
        note_ranks(run, &missing, "never joined the recording");
    if (run->regions.n > 0 && recording->lacking.n > 0)
        note_ranks(run, &recording->lacking, "left no regions, or only some");
    if (run->regions.n == 0 && recording->has_lost_regions)
        note(run, "#killed",
             "If the program has regions, they were lost: PAPI writes them only at a normal exit.");
    run->is_partial |= missing.n > 0 || run->n_unnamed_nodes > 0 ||
                       json_is_true(json_object_get(recording->shared, "lacks_nodes"));
    for (size_t i = 0; i < run->n_nodes; i++)
        if (run->nodes[i].life.to == 0 || run->is_partial || recording->lacking.n > 0) {
            regions_mark_partial(&run->regions);
            break;
        }
    spans_free(&missing);
}

int read_recording(struct run *run, const char *folder)
{
    struct recording recording = {.run = run};
    int status = EXIT_YES;
    glob_t files;

    run->path = folder;
    find_files(folder, PART_PATTERN, &files);
    if (files.gl_pathc == 0)
        status =
            FAIL(EXIT_NO, "'%s' has no node's file: no recorder has begun, or could write there",
                 folder);
    for (size_t i = 0; i < files.gl_pathc && status == EXIT_YES; i++)
        status = take_header(&recording, files.gl_pathv[i]);
    globfree(&files);
    if (status == EXIT_YES) {
        leave_out_later_job(&recording);
        read_nodes(&recording);
        /* The launcher may have taken containers for nodes.  The ranks show what is missing. */
        if (!recording.has_containers)
            add_missing_nodes(&recording);
        check_ranks(&recording);
    }
    if (status == EXIT_YES && run->options->flops && !recording.has_flops)
        status = FAIL(EXIT_BAD_INPUT, "'%s' has no count of '%s'; add it to PAPI_EVENTS", folder,
                      run->options->flops);
    keep_parts(&recording, 0);
    free(recording.parts);
    json_decref(recording.shared);
    spans_free(&recording.joined);
    spans_free(&recording.lacking);
    return status;
}
