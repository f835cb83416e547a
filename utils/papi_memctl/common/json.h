/* SPDX-License-Identifier: BSD-3-Clause */
/* Reports are built as JSON, and their text is made from that, so that the two agree. */
#ifndef COMMON_JSON_H
#define COMMON_JSON_H

#include <jansson.h>

#include "common/text.h"

/* Loops over an array.  Inside the loop, ELEMENT_at is the element's index. */
#define FOR_EACH(element, array)                                                                   \
    for (size_t element##_at = 0; ((element) = json_array_get(array, element##_at)); element##_at++)

/* Returns a JSON string for any bytes, or JSON's null for NULL. */
json_t *text_value(const char *text);

/* Sets a key of an object, which takes over the value. */
void put(json_t *object, const char *key, json_t *value);

/* Sets a key of an object to text_value(text). */
void put_text(json_t *object, const char *key, const char *text);

/* Appends a string to an array, unless it is there already. */
void add_once(json_t *array, const char *text);

/* Returns the string at a key, or "" if there is none. */
const char *text_at(const json_t *object, const char *key);

/* Returns the number at a key, or 0 if there is none. */
double number_at(const json_t *object, const char *key);

/* Appends an array's strings to a text, with a separator between them. */
void add_joined(struct memctl_text *text, const json_t *strings, const char *separator);

/* Returns an array's strings with a separator between them, whatever their length.  Free it. */
char *join_strings(const json_t *strings, const char *separator);

/* Prints a report on standard output, as JSON or else through `print`, and frees it. */
void print_report(json_t *report, bool is_json, void (*print)(const json_t *report));

#endif
