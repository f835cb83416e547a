/* SPDX-License-Identifier: BSD-3-Clause */
/* Finds recordings and loose files. */
#ifndef REPORT_PATHS_H
#define REPORT_PATHS_H

#include <glob.h>
#include <stdbool.h>

#include "common/recording.h"

#define PART_PATTERN "*" PART_SUFFIX

/* PAPI keeps an earlier run's folder beside the new one, with the date after its name. */
#define EARLIER_RUN_PATTERN "papi_hl_output-[0-9]*-[0-9]*"

/* Finds what matches a pattern inside a folder, whose own name is no pattern.  Call globfree. */
void find_files(const char *folder, const char *pattern, glob_t *found);

bool is_recording(const char *path);

/* Returns whether a folder's name is one that PAPI gives to its output. */
bool is_output_folder(const char *name);

/* Takes a file.  It complains of a failure, and returns an exit status. */
typedef int file_taker(void *context, const char *path);

/* Gives it each file that is named, or that a folder holds.  Returns an exit status. */
int paths_walk(char *const *paths, file_taker *take, void *context);

#endif
