/* SPDX-License-Identifier: BSD-3-Clause */
/* Where results go: streams that a signal can still end while they block. */
#ifndef RECORDER_OUTPUT_H
#define RECORDER_OUTPUT_H

#include <stdio.h>

#include "recorder/intervals.h"
#include "recorder/child.h"

struct output {
    FILE *file; /* NULL while it is not open */
    int fd;
    char *path;        /* NULL for a descriptor that was inherited */
    bool is_continued; /* the file has records of the same job, which stay */
    struct child *child;
    struct intervals *intervals; /* are refreshed while a write blocks; or NULL */
    int error;                   /* the errno of the write that failed, or 0 */
    size_t n_written;
    char buffer[1 << 16];
};

/* The functions that return int complain of a failure, and return an exit status. */

/* Writes to a copy of a descriptor. */
int output_adopt(struct output *output, int fd, struct child *child);

/*
 * Opens a file, and keeps what it holds.  The output takes over the path, and frees it.  If another
 * writer has that file, this one says so and takes another name.
 */
int output_open(struct output *output, char *path, struct child *child);

/*
 * Empties the file, once it is certain that there will be something to replace its contents; but
 * not of the records that other ranks of this job have left.
 */
int output_begin(struct output *output);

/* Writes what is buffered, and checks that all writes have succeeded. */
int output_flush(struct output *output);

/* Closes an output, which may be zeroed. */
void output_close(struct output *output);

/* Returns a path with %h, %j, %p and %% replaced, which the caller frees. */
char *path_for_job(const char *pattern);

/* Locks a file against other writers.  If one has it, returns a free name, which the caller frees.
 */
char *lock_or_rename(int fd, const char *path);

#endif
