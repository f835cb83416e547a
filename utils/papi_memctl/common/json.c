/* SPDX-License-Identifier: BSD-3-Clause */
#include "common/json.h"

#include <math.h>
#include <string.h>

json_t *text_value(const char *text)
{
    if (!text)
        return json_null();

    json_t *value = json_string(text);

    if (!value) {
        char *clean = clean_text(text, false);

        value = json_string(clean);
        free(clean);
    }
    return value;
}

void put(json_t *object, const char *key, json_t *value)
{
    json_object_set_new(object, key, value);
}

void put_text(json_t *object, const char *key, const char *text)
{
    put(object, key, text_value(text));
}

json_t *real_value(double number)
{
    return isfinite(number) ? json_real(number) : json_null();
}

void put_number(json_t *row, const char *key, double number)
{
    put(row, key, real_value(number));
}

void put_count(json_t *row, const char *key, long double count)
{
    if (fabsl(count) < (long double)INT64_MAX)
        put(row, key, json_integer(llroundl(count)));
    else
        put_number(row, key, (double)count);
}

double number_or_nan(const json_t *row, const char *key)
{
    const json_t *value = json_object_get(row, key);

    return json_is_number(value) ? json_number_value(value) : NAN;
}

bool has_status(const json_t *row, const char *status)
{
    return strcmp(text_at(row, "status"), status) == 0;
}

void add_once(json_t *array, const char *text)
{
    const json_t *element = NULL;

    FOR_EACH (element, array)
        if (strcmp(json_string_value(element), text) == 0)
            return;
    json_array_append_new(array, text_value(text));
}

const char *text_at(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));

    return text ? text : "";
}

double number_at(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

void add_joined(struct memctl_text *text, const json_t *strings, const char *separator)
{
    const json_t *string = NULL;

    FOR_EACH (string, strings)
        if (json_is_string(string))
            memctl_text_add(text, "%s%s", string_at > 0 ? separator : "",
                            json_string_value(string));
}

char *join_strings(const json_t *strings, const char *separator)
{
    const json_t *string = NULL;
    size_t size = 1;

    FOR_EACH (string, strings)
        size += json_string_length(string) + strlen(separator);

    struct memctl_text text = memctl_text_over(allocate(size), size);

    add_joined(&text, strings, separator);
    return text.data;
}

void print_json(const json_t *value)
{
    json_dumpf(value, stdout, JSON_INDENTED);
    putchar('\n');
}

void print_json_line(FILE *file, json_t *value)
{
    json_dumpf(value, file, JSON_COMPACT | JSON_ENCODE_ANY | JSON_DIGITS);
    fputc('\n', file);
    json_decref(value);
}

void print_sentences(const json_t *sentences)
{
    const json_t *sentence = NULL;

    FOR_EACH (sentence, sentences)
        print_wrapped(stdout, 0, 0, json_string_value(sentence));
}

void print_result(json_t *result, bool is_json, void (*print)(const json_t *result))
{
    (is_json ? print_json : print)(result);
    json_decref(result);
}
