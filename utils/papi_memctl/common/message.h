/* SPDX-License-Identifier: BSD-3-Clause */
/* Failing: exit statuses, messages, and allocation that cannot fail unnoticed. */
#ifndef COMMON_MESSAGE_H
#define COMMON_MESSAGE_H

#include <stdio.h>
#include <stdlib.h>

#include "base/array.h"
#include "base/error.h"
#include "native_tables/table.h"

enum {
    EXIT_YES = 0,
    EXIT_NO = 1, /* does not fit, check failed, cannot count here */
    EXIT_BAD_INPUT = 2,
    EXIT_KILLED = 128, /* plus the signal's number, as a shell gives it */
};

enum {
    TEXT_SIZE = 2048, /* holds any message or description */
    MAX_CPUS = 8192,  /* Linux's own limit; a cpu_set_t holds only 1,024 */
};

/* Prints one line on standard error, after the program's name. */
void complain(const char *format, ...) MEMCTL_PRINTF(1, 2);

/* Complains, and has the value `status`. */
#define FAIL(status, ...) (complain(__VA_ARGS__), (status))

/* Sends later complaints to another stream, and returns the one that had them. */
FILE *complain_to(FILE *stream);

/* Returns the text of the first complaint since the last call, or "".  The next one replaces it. */
const char *take_first_complaint(void);

/* Returns its argument, or ends the program with "out of memory" if that is NULL. */
void *must(void *allocation) __attribute__((returns_nonnull));

/* Returns zeroed memory, or ends the program. */
void *allocate(size_t size) __attribute__((returns_nonnull));

/* Makes room for one more element in an array that started as NULL, or ends the program. */
void *grow(void *array, size_t length, size_t element_size) __attribute__((returns_nonnull));

#endif
