/* SPDX-License-Identifier: BSD-3-Clause */
/* Reads the file that PAPI's high-level API writes for one process.  PAPI 7.0 to 7.2 write alike.
 */
#ifndef REPORT_RANK_FILE_H
#define REPORT_RANK_FILE_H

#include "common/json_file.h"
#include "report/regions.h"

enum {
    MAX_RANK_FILE_MIB = 256,
};

/* Takes the files of one node.  The caller sets the first members, and zeroes the rest. */
struct rank_reader {
    const char *flops;  /* the event that the user named, or NULL */
    bool is_recorded;   /* the stamps of `record` are used, and these two ranges of their clock: */
    struct span life;   /* of the node's recording */
    struct span window; /* what is reported */

    struct regions regions;
    size_t n_threads;
    size_t n_files;
    size_t n_with_bytes; /* of those files */
    size_t n_with_once;
    size_t n_owners; /* in which a thread counted :once events */
    bool has_flops;
    bool has_stranger; /* a call lay outside the node's life */
    bool has_cut_call; /* or across an end of the window */
};

/* Does what json_file_read does, and escapes the names of regions in PAPI's own files. */
int read_objects(const char *path, const struct json_reader *reader);

/* Returns whether an object is the high-level API's. */
bool rank_file_recognise(const json_t *object);

/* Adds an object's calls to the regions.  It complains of a failure, and returns an exit status. */
int rank_file_take(struct rank_reader *reader, const char *file, const json_t *object);

#endif
