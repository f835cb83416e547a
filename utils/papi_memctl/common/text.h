/* SPDX-License-Identifier: BSD-3-Clause */
/* Text for people: safe to show, wrapped, and with scaled numbers. */
#ifndef COMMON_TEXT_H
#define COMMON_TEXT_H

#include "common/message.h"

/*
 * Returns a copy in valid UTF-8, which the caller frees.  If it is for one line, control characters
 * become spaces.
 */
char *clean_text(const char *text, bool is_one_line);

/* Returns a copy that is clean for one line, and ends in "..." if it had over `most` characters. */
char *shortened(const char *text, size_t most);

/* Returns what printf would print, which the caller frees. */
char *format_text(const char *format, ...) MEMCTL_PRINTF(1, 2) __attribute__((returns_nonnull));

/* Returns the columns that a terminal gives to a line of clean text. */
int text_width(const char *text);

/* Returns the columns of the terminal behind a descriptor, or else a width that suits a file. */
int width_of(int fd);

/* Does what print_wrapped does, for a stream that has no descriptor to ask for its width. */
void print_wrapped_to(FILE *file, int width, int column, int indent, const char *raw);

/* Continues a line that has reached `column` with any text, breaks it between words, and ends it.
 */
void print_wrapped(FILE *file, int column, int indent, const char *text);

/* Appends a number with three digits and a decimal prefix: "1.23 GB" for the unit "B". */
void add_scaled(struct memctl_text *text, double value, const char *unit);

/* Returns the ending of an English noun for `n` things. */
const char *plural(size_t n);

#endif
