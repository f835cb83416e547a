/* SPDX-License-Identifier: BSD-3-Clause */
/* How large a team's arrays must be to overflow the caches, and may be to fit in memory. */
#ifndef MEASURE_ARRAY_SIZE_H
#define MEASURE_ARRAY_SIZE_H

#include "measure/cores.h"

enum {
    ARRAY_GRAIN = 64 << 10, /* every size is a multiple of this */
    LARGEST_ARRAY_MIB = 1 << 20,
};

/*
 * Returns the bytes that a socket may cache beyond what sysfs states.  Arm's meshes have a system
 * cache, of 32 MiB on Altra and 64 MiB on AmpereOne, and the firmware often lists no level 3.
 */
static inline size_t hidden_cache(struct caches caches)
{
    return caches.has_level_3 ? 0 : (size_t)64 << 20;
}

/*
 * Returns `wanted`, or less if the arrays of so many threads would take over half of the free
 * memory, or of the job's or container's limit.
 */
size_t array_size_within_memory(double wanted, size_t n_threads);

/*
 * Gives the size that --size asks for, or if that is 0 a thread's share of `wanted`, within memory.
 * It refuses one that would stay in its share of `cache`, and returns an exit status.
 */
int array_size_choose(int asked_mib, double wanted, size_t n_threads, size_t cache, size_t *size);

#endif
