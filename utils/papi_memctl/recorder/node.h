/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * One recorder for all of a job's ranks on a node.  The first rank starts it as a process apart, so
 * that each rank can exit when its command does, as launchers expect.
 *
 * A rank sends three messages, and waits for the answer to each.  The first answer comes once the
 * node is counting, and has the node's settings.  The last rank's last answer comes after the sinks
 * are closed, since the launcher may then kill what is left of the job.
 */
#ifndef RECORDER_NODE_H
#define RECORDER_NODE_H

#include "recorder/recorder.h"

struct rank_message {
    enum {
        RANK_JOINS,
        RANK_BEGINS,
        RANK_ENDS
    } kind;
    int rank;
    int local_rank;
    pid_t sender; /* by which the recorder sees whether they share a PID namespace */
    pid_t command;
    int status;
    double cpu_seconds;
};

/* What the recorder tells its ranks. */
struct node_settings {
    bool is_counting;
    bool has_only_total; /* TOTAL_BYTES, and no READ_BYTES */
    char broker[108];    /* the socket of the job's own broker, or "" */
};

struct node_plan {
    struct recorder *recorder;
    uint64_t key; /* a user's ranks with one key and one host name share a recorder; 0 for none */
    bool awaits_late_ranks; /* for a while, so that they need no record of their own */

    /* These may be NULL.  The first two run in the recorder, and the last in each rank. */
    void (*set_up)(struct recorder *recorder,
                   struct node_settings *settings); /* opens the machine */
    void (*tear_down)(void);
    void (*apply)(const struct node_settings *settings);
};

/* Runs this rank's command, whatever happens to the recorder, and returns its exit status. */
int rank_run(const struct node_plan *plan);

/* Records from the first rank's start to the last one's end. */
void serve_ranks(const struct node_plan *plan, int listener);

/* Returns the pid at the other end, 0 if it is in another namespace, or -1 for another user. */
pid_t peer_of(int connection);

#endif
