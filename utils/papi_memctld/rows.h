/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The counters behind one lease, and the way to read them.  Where the broker has BPF, it reads
 * pinned counters only by a program, since a read() on another CPU could overlap a client's run.
 */
#ifndef MEMCTLD_ROWS_H
#define MEMCTLD_ROWS_H

#include "pool/pool.h"
#include "program.h"
#include "request.h"

struct row {
    struct memctl_pass pass;
    size_t n_needs;
    uint8_t counters[MEMCTL_MAX_COUNTERS]; /* in the pass, by need */
};

struct rows {
    struct memctl_uses uses; /* one for each row; the program reads those that are skipped */
    struct row *at;
    struct program program;
    size_t n_opened; /* counters that did not run already */
};

/*
 * Gives zeroed rows running counters for the order, and fills in the reply's answers, or its
 * culprit and rival.  The rows must be released even after a failure.
 */
int rows_take(struct rows *rows, struct memctl_pool *pool, const struct order *order, bool has_bpf,
              struct memctl_broker_reply *reply);

/* Returns whether the program reads every row, so that the client can have it. */
bool rows_have_whole_program(const struct rows *rows);

/* Reads every row's counters. */
void rows_read(struct rows *rows);

/* Copies that reading out. */
void rows_copy(const struct rows *rows, struct memctl_result *results);

/* Revokes the program, lets the counters go, and leaves no rows. */
void rows_release(struct rows *rows);

#endif
