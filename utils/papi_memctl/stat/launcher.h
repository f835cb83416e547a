/* SPDX-License-Identifier: BSD-3-Clause */
/* What an MPI launcher's variables say about this process and its job. */
#ifndef STAT_LAUNCHER_H
#define STAT_LAUNCHER_H

#include "common/message.h"

struct launch {
    int rank;         /* on this node; MEMCTL_ANY without a launcher */
    int n_ranks;      /* on this node; 0 if the launcher does not say */
    int link;         /* the descriptor of this rank's connection to the launcher, or -1 */
    bool leads_nodes; /* this is rank 0 of a job that has ranks on other nodes too */
    uint64_t job;     /* the same in all of a job's ranks on this node */
};

/* Reads the variables.  Jobs that are given different labels count as different. */
struct launch launch_read(const char *label);

#endif
