/* SPDX-License-Identifier: BSD-3-Clause */
/* Which code each living process has at which address. */
#ifndef RECORD_MAPPINGS_H
#define RECORD_MAPPINGS_H

#include "record/symbols.h"

/* It starts as zeros. */
struct mappings {
    void *processes; /* a tree of <search.h> */
    struct symbol_cache cache;
};

/* Takes note of an mmap, exec, fork or exit. */
void mappings_follow(struct mappings *mappings, const struct activity *activity);

/* Returns the function at a process's address, or NULL if no code is known there. */
struct symbol *mappings_find(struct mappings *mappings, pid_t pid, uint64_t address);

void mappings_free(struct mappings *mappings);

#endif
