/* SPDX-License-Identifier: BSD-3-Clause */
/* Loops whose memory traffic is known. */
#ifndef MEASURE_LOOPS_H
#define MEASURE_LOOPS_H

#include <stddef.h>

enum {
    N_ARRAYS = 3
};

struct arrays {
    void *at[N_ARRAYS];
    size_t size; /* of each, in bytes */
};

struct loop {
    const char *name;
    int n_loaded;    /* the arrays that one traversal reads */
    int n_stored;    /* the arrays that it writes, whole */
    int n_allocated; /* of those, the ones that it has not read, so that the cache may fetch them */
    void (*traverse)(const struct arrays *arrays);
};

extern const struct loop load_loop, store_loop, copy_loop, triad_loop, update_loop;

#endif
