/* SPDX-License-Identifier: BSD-3-Clause */
/* Results are built as JSON, and their text is made from that, so that the two agree. */
#ifndef COMMON_JSON_H
#define COMMON_JSON_H

#include <jansson.h>

#include "common/text.h"

#define JSON_DIGITS JSON_REAL_PRECISION(12)
#define JSON_INDENTED (JSON_INDENT(2) | JSON_DIGITS)

/* Loops over an array.  Inside the loop, ELEMENT_at is the element's index. */
#define FOR_EACH(element, array)                                                                   \
    for (size_t element##_at = 0; ((element) = json_array_get(array, element##_at)); element##_at++)

/* Returns a JSON string for any bytes, or JSON's null for NULL. */
json_t *text_value(const char *text);

/* Sets a key of an object, which takes over the value. */
void put(json_t *object, const char *key, json_t *value);

/* Sets a key of an object to text_value(text). */
void put_text(json_t *object, const char *key, const char *text);

/* Returns a JSON number, or null for one that is not finite. */
json_t *real_value(double number);

/* Sets a key to real_value(number). */
void put_number(json_t *row, const char *key, double number);

/* Sets a key to a count: an integer where one can hold it. */
void put_count(json_t *row, const char *key, long double count);

/* Appends a string to an array, unless it is there already. */
void add_once(json_t *array, const char *text);

/* Returns the string at a key, or "" if there is none. */
const char *text_at(const json_t *object, const char *key);

/* Returns the number at a key, or 0 if there is none. */
double number_at(const json_t *object, const char *key);

/* Returns the number at a key, or NaN if there is none. */
double number_or_nan(const json_t *row, const char *key);

/* Returns whether a row's "status" is this one. */
bool has_status(const json_t *row, const char *status);

/* Appends an array's strings to a text, with a separator between them. */
void add_joined(struct memctl_text *text, const json_t *strings, const char *separator);

/* Returns an array's strings with a separator between them, whatever their length.  Free it. */
char *join_strings(const json_t *strings, const char *separator);

/* Prints a value on standard output, indented. */
void print_json(const json_t *value);

/* Ends a line with a value, and frees that. */
void print_json_line(FILE *file, json_t *value);

/* Prints each string of an array on standard output, as a paragraph. */
void print_sentences(const json_t *sentences);

/* Prints a result on standard output, as JSON or else through `print`, and frees it. */
void print_result(json_t *result, bool is_json, void (*print)(const json_t *result));

#endif
