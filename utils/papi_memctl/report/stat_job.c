/* SPDX-License-Identifier: BSD-3-Clause */
/* Checks that the nodes of stat's records are one job, and marks what that may lack. */
#include <math.h>

#include "report/readers.h"

static int check_fact(const struct run *run, const char *key, const char *what)
{
    const struct node *first = NULL;

    for (const struct node *node = run->nodes; node < run->nodes + run->n_nodes; node++) {
        json_t *fact = json_object_get(node->facts, key);

        if (!fact || json_is_null(fact))
            continue;
        first = first ? first : node;
        if (json_equal(fact, json_object_get(first->facts, key)))
            continue;

        char *own = json_dumps(fact, JSON_ENCODE_ANY);
        char *other = json_dumps(json_object_get(first->facts, key), JSON_ENCODE_ANY);

        complain("'%s' is of a different %s than '%s': %.200s, not %.200s; " MIXED_ADVICE,
                 node->file, what, first->file, own, other);
        free(own);
        free(other);
        return EXIT_BAD_INPUT;
    }
    return EXIT_YES;
}

/* All nodes of a job run at some one moment, so the last to start does so before the first ends. */
static int check_times(const struct run *run)
{
    const struct node *early = NULL, *late = NULL;

    for (const struct node *node = run->nodes; node < run->nodes + run->n_nodes; node++) {
        if (!*text_at(node->facts, "start") || !is_counted(&node->whole.total))
            continue;
        /* One that was cut off may have run on for any time. */
        if (json_object_get(node->facts, "seen_ranks") &&
            (!early || node->life.to < early->life.to))
            early = node;
        if (!late || node->life.from > late->life.from)
            late = node;
    }
    if (!early || !late || late->life.from <= early->life.to)
        return EXIT_YES;
    return FAIL(
        EXIT_BAD_INPUT,
        "'%s' and '%s' are of different jobs: the first, from %s, ended %.3g seconds before "
        "the second began; " MIXED_ADVICE,
        early->file, late->file, text_at(early->facts, "start"),
        (double)(late->life.from - early->life.to) / 1e9);
}

/* Containers have host names of their own, but the kernel's boot id, and its counters. */
static int check_kernels(const struct run *run)
{
    json_t *files = json_object();
    int status = EXIT_YES;

    for (size_t i = 0; i < run->n_nodes && status == EXIT_YES; i++) {
        const struct node *node = &run->nodes[i];
        const char *boot = text_at(node->facts, "boot");

        if (!*boot || !is_counted(&node->whole.total))
            continue;
        if (json_object_get(files, boot))
            status = FAIL(EXIT_BAD_INPUT,
                          "'%s' has the boot id of '%s', so both counted one node; use 'record'",
                          node->file, text_at(files, boot));
        put_text(files, boot, node->file);
    }
    json_decref(files);
    return status;
}

/*
 * Without a launcher's id, the nodes must have run one command at one time.  MPICH's id is a port,
 * which a later job can have, so its nodes must have run at one time too.
 */
static int check_job(struct run *run)
{
    size_t n_read = 0, n_with_job = 0, n_dated = 0;
    bool has_port = false;

    for (size_t i = 0; i < run->n_nodes; i++) {
        const char *job = text_at(run->nodes[i].facts, "job");

        n_read += json_object_get(run->nodes[i].facts, "last_start") != NULL;
        n_with_job += *job != '\0';
        has_port |= memctl_after(job, "mpich-") != NULL;
        n_dated += *text_at(run->nodes[i].facts, "start") != '\0';
    }
    run->has_no_sum = n_read > 1 && n_dated < n_read;
    if (run->has_no_sum)
        note(run, "#no sum",
             "Records without a host and a start are not added up; " MIXED_ADVICE ".");
    if (check_fact(run, "job", "job") != EXIT_YES || check_kernels(run) != EXIT_YES)
        return EXIT_BAD_INPUT;
    if (n_with_job < n_read && (check_fact(run, "controller", "machine") != EXIT_YES ||
                                check_fact(run, "command", "job") != EXIT_YES))
        return EXIT_BAD_INPUT;
    return n_with_job < n_read || has_port ? check_times(run) : EXIT_YES;
}

/* A node that left no file shows only in the launcher's number of ranks. */
static void check_ranks(struct run *run)
{
    double n_seen = 0, n_announced = 0;
    bool may_have_more = run->n_nodes > 1;

    for (struct node *node = run->nodes; node < run->nodes + run->n_nodes; node++) {
        const double n_expected = number_at(node->facts, "expected_ranks");
        MEMCTL_TEXT(reason, 128);

        memctl_text_add(&reason, "it covers only %.0f of its %.0f ranks",
                        number_at(node->facts, "seen_ranks"), n_expected);
        if (number_at(node->facts, "seen_ranks") < n_expected)
            node_mark_partial(node, reason.data);
        n_seen += number_at(node->facts, "seen_ranks");
        n_announced = fmax(n_announced, number_at(node->facts, "job_ranks"));
        may_have_more |= n_expected > 0 || *text_at(node->facts, "job");
    }
    if (n_seen < n_announced)
        note(run, "#ranks", "The records cover %.0f of the job's %.0f ranks.", n_seen, n_announced);
    else if (n_announced == 0 && may_have_more && !run->options->is_mixed && !run->has_no_sum)
        note(run, "#ranks",
             "The records do not say how large the job was, so a node may be missing. If none is, "
             "give --mixed.");
    else
        return;
    run->is_partial = true;
}

int stat_end(struct stat_reader *reader)
{
    struct run *run = reader->run;

    if (!run->options->is_mixed && check_job(run) != EXIT_YES)
        return EXIT_BAD_INPUT;
    for (size_t i = 0; i < run->n_nodes; i++) {
        const char *controller = text_at(run->nodes[i].facts, "controller");

        if (*controller &&
            peak_check_machine(&run->peak, controller, run->nodes[i].n_sockets) != EXIT_YES)
            return EXIT_BAD_INPUT;
    }
    check_ranks(run);
    return EXIT_YES;
}
