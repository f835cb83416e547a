/* SPDX-License-Identifier: BSD-3-Clause */
/* The ways into a run.  Each complains of a failure, and returns an exit status. */
#ifndef REPORT_READERS_H
#define REPORT_READERS_H

#include "report/rank_reader.h"
#include "report/run.h"

/* Reads the folder of a recording. */
int read_recording(struct run *run, const char *folder);

/* Reads loose files and folders of them; `paths` ends with NULL. */
int read_loose(struct run *run, char *const *paths);

/* ---- The records of `stat --json` ---- */

struct stat_reader {
    struct run *run;
    json_t *index; /* the nodes' positions, by host */
    json_t *open;  /* likewise, of those whose totals have not come */
};

bool stat_recognise(const json_t *object);
int stat_take(struct stat_reader *reader, const char *file, const json_t *record);
void stat_end_file(struct stat_reader *reader, const char *file, bool is_cut_off);

/* Checks that the nodes are one job, and marks what it may lack. */
int stat_end(struct stat_reader *reader);

/* ---- PAPI's folders ---- */

struct folder_reader {
    struct run *run;
    struct folder *all;
    size_t n;
    json_t *index;      /* their positions, by their true paths */
    json_t *files;      /* by their numbers */
    struct spans ranks; /* those numbers, each as the range up to the next */
    size_t n_files;
    char *first_file, *first_cpu;
};

/* Takes a rank's file.  `rank` is NULL if it is empty or cut off. */
int folders_take(struct folder_reader *reader, const char *file, const struct rank_file *rank);

/* Checks that the folders are one job, and gives the run their regions; and nodes, if it has none.
 */
int folders_end(struct folder_reader *reader);

void folders_free(struct folder_reader *reader);

#endif
