/* SPDX-License-Identifier: BSD-3-Clause */
/* The calls in the file that PAPI's high-level API writes for one process, in PAPI 7.0 to 7.2. */
#ifndef REPORT_RANK_FILE_H
#define REPORT_RANK_FILE_H

#include "report/regions.h"

enum {
    MAX_NESTING = 64 /* PAPI itself stops at 10 */
};

/* The events of a file that a report uses, or NULL.  The names point into the file's head. */
struct events {
    const char *rise[N_AXES];
    const char *end[N_AXES];
    const char *origin;
    const char *flops;
    const char *unfit; /* bytes that are of no use */
    bool has_bytes;
    bool is_once;
};

/* The caller sets the first three members, and zeroes the rest. */
struct rank_file {
    const char *path;
    const char *flops; /* the event that the user named, or NULL */
    bool is_recorded;  /* the stamps of `record` are used */

    json_t *head; /* the file's object, which may lack the threads' contents */
    struct events events;
    struct call *calls; /* their threads count from 1 */
    size_t n_calls;
    size_t n_threads;

    json_t *names; /* of the regions, each by itself */
    struct open_call {
        int64_t id;
        const char *region;
    } open[MAX_NESTING]; /* the last call, and those around it */
    size_t n_open;
};

/* Returns whether an object is the high-level API's. */
bool rank_file_recognise(const json_t *object);

/* These fill a file, in order.  Those that return int complain, and give an exit status. */
int rank_file_begin(struct rank_file *file, json_t *head);
void rank_file_add_thread(struct rank_file *file);
int rank_file_add_call(struct rank_file *file, const char *key, const json_t *entry);

void rank_file_free(struct rank_file *file);

#endif
