/* SPDX-License-Identifier: BSD-3-Clause */
#include "error.h"

#include <errno.h>
#include <string.h>

static _Thread_local char reason[MEMCTL_REASON_SIZE];

/* Reasons quote what users typed; a terminal must not act on it. */
static void keep(const struct memctl_text *text)
{
    for (size_t i = 0; i <= text->length; i++) {
        const char c = text->data[i];
        const bool is_control = (c > '\0' && c < ' ') || c == '\x7f';

        reason[i] = (char)(is_control ? '?' : c);
    }
}

void memctl_reason_set(const char *format, ...)
{
    MEMCTL_TEXT(text, MEMCTL_REASON_SIZE);
    va_list arguments;

    va_start(arguments, format);
    memctl_text_vadd(&text, format, arguments);
    va_end(arguments);
    keep(&text);
}

void memctl_reason_set_errno(int error, const char *format, ...)
{
    MEMCTL_TEXT(text, MEMCTL_REASON_SIZE);
    va_list arguments;

    va_start(arguments, format);
    memctl_text_vadd(&text, format, arguments);
    va_end(arguments);
    errno = error;
    memctl_text_add(&text, ": %m");
    if (error == EMFILE)
        memctl_text_add(&text, "; each counter takes a descriptor, so raise 'ulimit -n'");
    keep(&text);
    errno = error; /* PAPI_ESYS tells the caller to look here */
}

const char *memctl_reason(void)
{
    return reason;
}

void memctl_error_note(struct memctl_error *error, int status)
{
    if (error->status != MEMCTL_OK || status == MEMCTL_OK)
        return;
    error->status = status;
    error->errnum = errno;
    memcpy(error->reason, reason, sizeof(reason));
}

int memctl_error_raise(const struct memctl_error *error)
{
    if (error->status != MEMCTL_OK) {
        memcpy(reason, error->reason, sizeof(reason));
        errno = error->errnum;
    }
    return error->status;
}
