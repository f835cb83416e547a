/* SPDX-License-Identifier: BSD-3-Clause */
/* A need is one thing to count on a box, with every way in which the hardware can count it. */
#ifndef MEMCTL_NEED_H
#define MEMCTL_NEED_H

#include "encoding.h"

/* A demand is what a counter asks of a shared register.  Its bits lie as in the encoding. */
struct memctl_demand {
    uint8_t reg;
    uint64_t value;
    uint64_t care;    /* the bits of `value` that the count depends on */
    uint64_t written; /* the bits that the kernel writes, and reserves, for this counter */
};

/* A choice is one way to count a need. */
struct memctl_choice {
    uint64_t own[MEMCTL_WORDS]; /* the encoding without its shared registers */
    struct memctl_demand demands[MEMCTL_MAX_DEMANDS];
    uint8_t n_demands;
    uint8_t counters;  /* mask of those that may hold it */
    uint32_t top_rate; /* counts per microsecond */

    /* These give its field, if it is on one of several routes that are alike in every way. */
    uint8_t route_reg;
    uint64_t route_mask;
};

struct memctl_need {
    uint8_t kind;
    struct memctl_encoding encoding; /* as it was asked for */
    struct memctl_encoding key;      /* the same for all equal needs */
    const struct memctl_routes *routes;
    size_t n_choices;
    struct memctl_choice choices[MEMCTL_MAX_ROUTES]; /* the one that was asked for first */
};

/* Returns the counters and the shared registers that the table's rules give an encoding. */
struct memctl_choice memctl_choice_make(const struct memctl_box_type *type,
                                        const struct memctl_encoding *encoding);

/* Fills in a need.  A raw encoding gets only the routes on which it is the same event. */
void memctl_need_make(const struct memctl_machine *machine, uint8_t kind,
                      const struct memctl_encoding *encoding, bool is_raw,
                      struct memctl_need *need);

/* Returns the mask of the counters that may hold any of its choices. */
uint8_t memctl_need_counters(const struct memctl_need *need);

/* Returns whether one counter could count both needs. */
bool memctl_need_may_share(const struct memctl_need *a, const struct memctl_need *b);

/* Compares needs as qsort wants it.  Those with fewer choices come first. */
int memctl_need_compare(const struct memctl_need *a, const struct memctl_need *b);

/* A set of needs is kept sorted, so that no result depends on the order of adding. */
struct memctl_needs {
    size_t n;
    bool overflows; /* there are more, which no box can count at once */
    const struct memctl_need *at[MEMCTL_MAX_NEEDS];
};

/* Adds a need, unless the set has an equal one. */
void memctl_needs_add(struct memctl_needs *needs, const struct memctl_need *need);

/* Adds each need of another set. */
void memctl_needs_merge(struct memctl_needs *needs, const struct memctl_needs *more);

/* Compares sets as qsort wants it. */
int memctl_needs_compare(const struct memctl_needs *a, const struct memctl_needs *b);

#endif
