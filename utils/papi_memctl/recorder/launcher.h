/* SPDX-License-Identifier: BSD-3-Clause */
/* What an MPI launcher says about this process and its job.  A job is one launch: in Slurm, a step.
 */
#ifndef RECORDER_LAUNCHER_H
#define RECORDER_LAUNCHER_H

#include "common/message.h"

/* A number of ranks or nodes is 0 if the launcher does not say. */
struct launch {
    const char *launcher; /* NULL if there is none */
    char job[64];         /* the same on all nodes, and in no other job; "" if that is not known */
    char short_job[64];   /* Slurm's number, or else something that tells this job from others */
    uint64_t on_node;     /* the same in all of the job's ranks on this node */
    int proxy;            /* the pid of MPICH's on this node, if a later job can have this name */
    int rank;
    int local_rank;
    int job_ranks;
    int job_nodes;
    int node_ranks;
    const char *node_list; /* or NULL */
    int link;              /* the descriptor of this rank's connection to the launcher, or -1 */
};

/* Reads the launcher's variables, once. */
const struct launch *this_launch(void);

/* Returns the seconds since that launch's proxy started, or INFINITY if that is unknown. */
double proxy_age(void);

/* Returns what tells this node's running kernel from all others, or "". */
const char *boot_id(void);

/* Returns a sentence if the command is itself a launcher, or else NULL. */
const char *launcher_note(const char *command);

/* Returns whether the command has its work done by processes that are not its descendants. */
bool launcher_delegates(const char *command);

/* Returns whether the command is a launcher that has other nodes to start ranks on. */
bool launcher_leaves_node(char *const *command);

/* Returns a hash with the text mixed into it. */
uint64_t hash_text(uint64_t hash, const char *text);

#endif
