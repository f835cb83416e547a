/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * usage: faults_cycles SET_CYCLES INIT_CYCLES.  Neither kind leaks memory or a descriptor.
 * Run it with malloc's thread cache off, since what that holds counts as in use.
 */
#include <malloc.h>

#include "lab_sets.h"

enum {
    WARM_UP = 6 /* for what PAPI and libc allocate once */
};

static long long bytes_in_use(void)
{
    const struct mallinfo2 heap = mallinfo2();

    return (long long)heap.uordblks + (long long)heap.hblkhd;
}

static void cycle_set(long i)
{
    static const char *const names[] = {BYTES, "READS:once", "ROW_HITS:socket=local ELAPSED_NS"};

    finish(started(new_set(names[i % 3])));
}

/* Every other time, the shutdown finds the set still running. */
static void cycle_library(long i)
{
    init_papi();

    const int set = started(new_set(BYTES " READS:once"));

    if (i % 2)
        finish(set);
    PAPI_shutdown();
}

static long long growth(void (*cycle)(long), long n)
{
    for (long i = 0; i < WARM_UP; i++)
        cycle(i);

    const long long before = bytes_in_use();

    for (long i = 0; i < n; i++)
        cycle(i);
    return bytes_in_use() - before;
}

int main(int argc, char **argv)
{
    if (argc != 3)
        lab_abort("usage");

    const long n_sets = strtol(argv[1], NULL, 10);
    const long n_inits = strtol(argv[2], NULL, 10);
    const int descriptors = open_descriptors();

    init_papi();
    tap_is_int(growth(cycle_set, n_sets), 0, "%ld sets leak no memory", n_sets);
    tap_is_int(open_descriptors(), descriptors, "and no descriptor");
    PAPI_shutdown();
    tap_is_int(growth(cycle_library, n_inits), 0, "%ld initialisations leak no memory", n_inits);
    tap_is_int(open_descriptors(), descriptors, "and no descriptor");
    tap_is_int(running_counters(), 0, "no counter is left running");
    return tap_done();
}
