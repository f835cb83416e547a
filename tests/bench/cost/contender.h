/* SPDX-License-Identifier: BSD-3-Clause */
/* Three ways to count the same counters, behind one interface. */
#ifndef BENCH_CONTENDER_H
#define BENCH_CONTENDER_H

#include "core.h"

/* The events, and the counters that memctl plans for them. */
struct job {
    char *const *names;
    size_t n_names;
    const struct memctl_machine *machine;
    const struct memctl_catalog *catalog;
    struct memctl_plan plan;
    size_t n_counters;
    size_t n_boxes;
};

/* Any failure but that of `build` ends the program. */
struct contender {
    const char *name;
    bool (*build)(const struct job *job); /* false if it cannot count these counters */
    void (*start)(void);
    void (*read)(void);
    void (*read_and_reset)(void);
    void (*stop)(void);
    void (*destroy)(void);
};

extern const struct contender memctl_contender;
extern const struct contender uncore_contender;
extern const struct contender floor_contender;

enum {
    MAX_COUNTERS = 1024
};

#endif
