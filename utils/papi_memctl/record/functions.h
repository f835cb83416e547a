/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Samples commands with all their threads and children, and writes to a recording how often each
 * function ran in each interval: the lines p, u, f, s and a of docs/recording.md.
 */
#ifndef RECORD_FUNCTIONS_H
#define RECORD_FUNCTIONS_H

#include <stdio.h>
#include <sys/types.h>

struct functions;

/* Call it after the part's header.  Later intervals may be as long as a second, if this is less. */
struct functions *functions_create(FILE *part, int interval_ms);

/* Samples a process from its next exec on, or writes why not.  0 stands for an unknown pid. */
void functions_attach(struct functions *functions, pid_t pid);

/* Writes what ran since the last call.  Call it right after reading and writing an interval. */
void functions_interval(struct functions *functions);

void functions_destroy(struct functions *functions);

#endif
