/* SPDX-License-Identifier: BSD-3-Clause */
/* Reads one part of a recording, as docs/recording.md describes it. */
#ifndef REPORT_PART_FILE_H
#define REPORT_PART_FILE_H

#include "report/run.h"

enum {
    MAX_RANKS = 1 << 24
};

struct recorded_rank {
    int id;
    int status; /* a shell's; UNKNOWN if the rank was not seen to end */
    bool has_regions;
};

/* What the parts of one node say beside their intervals.  It starts as zeros. */
struct part_sums {
    struct recorded_rank *ranks;
    size_t n_ranks;
    double busy_seconds, own_seconds; /* of CPU time; NaN if they are not known */
    bool has_sampler;
    bool lacks_samples;
};

/* Returns a part's first line, or NULL if that is missing, cut off or damaged. */
json_t *part_header(const char *path);

/* Returns the last time that a part mentions, in nanoseconds from its start. */
int64_t part_length(const char *path);

/* Adds a part with that header to its node.  A fault in it only makes the node a lower bound. */
void part_read(struct run *run, struct node *node, const char *path, const json_t *header,
               struct part_sums *sums);

#endif
