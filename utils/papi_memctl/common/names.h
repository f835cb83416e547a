/* SPDX-License-Identifier: BSD-3-Clause */
/* Lists of the names of events and metrics, as the command line gives them. */
#ifndef COMMON_NAMES_H
#define COMMON_NAMES_H

#include <stddef.h>

/* The list owns its strings. */
struct names {
    char **at;
    size_t n;
};

/* Appends a copy of the first `length` bytes of a name. */
void names_add(struct names *names, const char *name, size_t length);

/* Appends each item of a list as perf writes it, where commas between slashes do not separate. */
void names_add_list(struct names *names, const char *list);

/* Returns the name of an event without "memctl:::", if it has that. */
const char *without_component(const char *name);

/* Frees the strings, and leaves the list empty. */
void names_free(struct names *names);

#endif
