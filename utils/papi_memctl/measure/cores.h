/* SPDX-License-Identifier: BSD-3-Clause */
/* The machine's cores, and their caches. */
#ifndef MEASURE_CORES_H
#define MEASURE_CORES_H

#include "memctl.h"

struct cpu_core {
    int cpu; /* the first of its CPUs that this process may use; or MEMCTL_ANY */
    int socket;
};

/* Returns the cores that are online.  The caller frees the array. */
struct cpu_core *cores_find(const struct memctl *core, size_t *n);

/* Returns the first CPU of a socket that this process may use, or MEMCTL_ANY. */
int cores_first_cpu(const struct cpu_core *cores, size_t n, int socket);

/* In bytes, as sysfs states them; 0 if it does not. */
struct caches {
    size_t largest;
    size_t total;
    bool has_level_3;
};

/* Returns the caches that some CPUs use.  One that several of them share counts once. */
struct caches caches_of(const int *cpus, size_t n);

#endif
