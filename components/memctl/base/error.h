/* SPDX-License-Identifier: BSD-3-Clause */
/* Failing with one of memctl.h's statuses, and the sentence that memctl_reason() then returns. */
#ifndef MEMCTL_ERROR_H
#define MEMCTL_ERROR_H

#include "../memctl.h"
#include "text.h"

/* Each sets the reason, one sentence with the remedy, which may quote the previous one. */
void memctl_reason_set(const char *format, ...) MEMCTL_PRINTF(1, 2);
void memctl_reason_set_errno(int error, const char *format, ...) MEMCTL_PRINTF(2, 3);

/* A failure that is kept beyond the call that met it. */
struct memctl_error {
    int status; /* MEMCTL_OK if there is none */
    int errnum;
    char reason[MEMCTL_REASON_SIZE];
};

/* Keeps a failure's status with the current reason and errno, unless one is kept already. */
void memctl_error_note(struct memctl_error *error, int status);

/* Returns the status that was kept, and makes its reason and errno the current ones. */
int memctl_error_raise(const struct memctl_error *error);

/* Macros, so that static analysis sees which status comes back. */
#define MEMCTL_FAIL(status, ...) (memctl_reason_set(__VA_ARGS__), (int)(status))
#define MEMCTL_FAIL_ERRNO(error, ...) (memctl_reason_set_errno(error, __VA_ARGS__), MEMCTL_SYSTEM)
#define MEMCTL_FAIL_NO_MEMORY() MEMCTL_FAIL(MEMCTL_NO_MEMORY, "out of memory")

#endif
