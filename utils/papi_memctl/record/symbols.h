/* SPDX-License-Identifier: BSD-3-Clause */
/* The functions of programs and libraries, read once with libdw and shared between processes. */
#ifndef RECORD_SYMBOLS_H
#define RECORD_SYMBOLS_H

#include "record/timers.h"

#define NO_FUNCTION UINT32_MAX

struct symbol {
    uint64_t offset, size; /* in the file */
    char *name;            /* mangled */
    uint32_t function;     /* its id in the recording, or NO_FUNCTION until it has a sample */
};

struct symbols;

/* The symbols of files that are in use, and some that were.  It starts as zeros. */
struct symbol_cache {
    struct symbols **at;
    size_t n;
};

/* Returns those of a file that a process has mapped.  There are none if that cannot be read. */
struct symbols *symbols_acquire(struct symbol_cache *cache, pid_t pid,
                                const struct mapped_code *code);

/* Gives them back.  It accepts NULL. */
void symbols_release(struct symbols *symbols);

/* Returns the function at an offset, or else one that stands for the file, such as [libc.so.6]. */
struct symbol *symbols_at(struct symbols *symbols, uint64_t offset);

/* Frees those that are not in use. */
void symbol_cache_trim(struct symbol_cache *cache);

/* Returns a name as the source spells it.  The caller frees it. */
char *demangled(const char *name);

#endif
