/* SPDX-License-Identifier: BSD-3-Clause */
/* Builds the BPF program that reads a lease's pinned counters.  It has no byte of a request. */
#ifndef MEMCTLD_PROGRAM_H
#define MEMCTLD_PROGRAM_H

#include "protocol/bpf.h"

/* What goes into one struct memctl_result.  The program leaves a row without counters alone. */
struct program_row {
    int cpu;
    size_t n_counters;
    int counters[MEMCTL_MAX_COUNTERS]; /* their descriptors */
    int leaders[MEMCTL_MAX_COUNTERS];  /* of their groups, which alone show an eviction */
    uint64_t clock_id;                 /* program_load sets it */
};

/*
 * The program reaches the counters through a map that only the broker has.  The kernel empties that
 * map when its descriptor is closed, so access ends with the lease, and with the broker.
 */
struct program {
    int fd; /* -1 if there is no program */
    int events;
    int results_fd; /* of a frozen map, which only the program can write */
    struct memctl_result *results;
    size_t n_rows;
};

#define NO_PROGRAM ((struct program){-1, -1, -1, NULL, 0})

/* Loads a program.  After a failure there is nothing to close. */
int program_load(struct program_row *rows, size_t n_rows, struct program *program);

/* Takes the counters from the program for all who have it, and closes it. */
void program_revoke(struct program *program);

/* Returns whether this process can load and run programs. */
bool program_is_possible(void);

#endif
