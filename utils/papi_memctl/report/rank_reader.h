/* SPDX-License-Identifier: BSD-3-Clause */
/* Gathers the regions of one node from its ranks' files. */
#ifndef REPORT_RANK_READER_H
#define REPORT_RANK_READER_H

#include "report/rank_file.h"
#include "report/run.h"

/* For recorded files, the caller sets the first two members.  The rest starts as zeros. */
struct rank_reader {
    struct span life;    /* of the node's recording, on the clock of the calls' stamps */
    struct span excerpt; /* what is reported, likewise */

    struct regions regions;
    size_t n_threads;
    size_t n_files;
    size_t n_with_bytes; /* of those files */
    size_t n_with_once;
    size_t n_owners; /* in which a thread counted :once events */
    bool has_flops;
    bool has_stranger; /* a call lay outside the node's life */
    bool has_cut_call; /* or across an end of the excerpt */
};

/* Adds a file's calls to the regions. */
void rank_reader_take(struct rank_reader *reader, const struct rank_file *file);

/* Does so for a rank of a recording.  Returns whether that has files, and all were whole. */
bool rank_reader_read(struct rank_reader *reader, struct run *run, int rank);

#endif
