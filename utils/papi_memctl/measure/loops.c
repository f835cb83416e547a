/* SPDX-License-Identifier: BSD-3-Clause */
#include "measure/loops.h"

/*
 * Volatile, so that the compiler neither drops a loop nor makes it a call of memset or memcpy,
 * whose stores may bypass the cache.
 */
typedef double pair __attribute__((vector_size(2 * sizeof(double))));
typedef volatile pair element;

static void load(const struct arrays *arrays)
{
    const element *a = arrays->at[0];

    for (const element *end = a + arrays->size / sizeof(*a); a < end; a++)
        (void)*a;
}

static void store(const struct arrays *arrays)
{
    element *a = arrays->at[0];

    /* Not zeros, which some CPUs do not write back over zeros. */
    for (const element *end = a + arrays->size / sizeof(*a); a < end; a++)
        *a = (pair){1, 2};
}

static void copy(const struct arrays *arrays)
{
    element *a = arrays->at[0];
    const element *b = arrays->at[1];

    for (const element *end = a + arrays->size / sizeof(*a); a < end; a++, b++)
        *a = *b;
}

static void triad(const struct arrays *arrays)
{
    element *a = arrays->at[0];
    const element *b = arrays->at[1];
    const element *c = arrays->at[2];

    for (const element *end = a + arrays->size / sizeof(*a); a < end; a++, b++, c++)
        *a = *b + 3 * *c;
}

static void update(const struct arrays *arrays)
{
    element *a = arrays->at[0];

    for (const element *end = a + arrays->size / sizeof(*a); a < end; a++)
        *a = -*a;
}

const struct loop load_loop = {"load", 1, 0, 0, load};
const struct loop store_loop = {"store", 0, 1, 1, store};
const struct loop copy_loop = {"copy", 1, 1, 1, copy};
const struct loop triad_loop = {"triad", 2, 1, 1, triad};
const struct loop update_loop = {"update", 1, 1, 0, update};
