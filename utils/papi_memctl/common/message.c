/* SPDX-License-Identifier: BSD-3-Clause */
#include "common/message.h"

#include "common/text.h"

static FILE *other_stream;
static char first[TEXT_SIZE];
static bool has_first;

void complain(const char *format, ...)
{
    MEMCTL_TEXT(message, TEXT_SIZE);
    va_list arguments;

    va_start(arguments, format);
    memctl_text_vadd(&message, format, arguments);
    va_end(arguments);

    char *line = clean_text(message.data, true);
    FILE *stream = other_stream ? other_stream : stderr;

    fprintf(stream, "papi_memctl: %s\n", line);
    fflush(stream);
    if (!has_first)
        snprintf(first, sizeof(first), "%s", line);
    has_first = true;
    free(line);
}

FILE *complain_to(FILE *stream)
{
    FILE *before = other_stream ? other_stream : stderr;

    other_stream = stream;
    return before;
}

const char *take_first_complaint(void)
{
    if (!has_first)
        first[0] = '\0';
    has_first = false;
    return first;
}

void *must(void *allocation)
{
    if (!allocation) {
        fputs("papi_memctl: out of memory\n", stderr);
        exit(EXIT_NO);
    }
    return allocation;
}

void *allocate(size_t size)
{
    return must(calloc(1, size ? size : 1));
}

void *grow(void *array, size_t length, size_t element_size)
{
    return must(memctl_grow(array, length, element_size));
}
