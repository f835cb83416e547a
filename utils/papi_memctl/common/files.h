/* SPDX-License-Identifier: BSD-3-Clause */
/* Files for results.  One is opened early, to find a bad path, and emptied late, so that a run that
 * never starts destroys nothing. */
#ifndef COMMON_FILES_H
#define COMMON_FILES_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

/* Returns this host's name. */
const char *host_name(void);

/*
 * Returns a path with %h, %p, %% and, if there is a job, %j replaced, which the caller frees; or
 * NULL for NULL.
 */
char *expand_path(const char *pattern, const char *job);

/* Makes the folders that lead to a path.  It returns false, with errno, if it cannot. */
bool make_folders_above(char *path, mode_t mode);

/* Opens or creates a file for writing, and keeps what it holds.  Returns a descriptor or -1. */
int open_for_later(const char *path);

/* Empties such a file.  It complains of a failure, and returns an exit status. */
int empty_file(int fd, const char *path);

/* Writes all of the bytes.  It returns false, with errno, if it cannot. */
bool write_all(int fd, const char *bytes, size_t size);

/*
 * Puts a new file in the path's place, so that a reader, a signal or a full disk never meets half
 * of it.  It returns false, with errno, if it cannot.
 */
bool replace_file(const char *path, const char *bytes, size_t size, mode_t mode);

/* Each complains of a failure, and returns an exit status.  The first one changes nothing. */
int check_can_save(const char *path);
int save_file(const char *path, const char *text);

#endif
