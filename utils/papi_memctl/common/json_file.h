/* SPDX-License-Identifier: BSD-3-Clause */
/* Reads a file of JSON objects, one at a time, so that its length does not matter. */
#ifndef COMMON_JSON_FILE_H
#define COMMON_JSON_FILE_H

#include "common/json.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

struct json_reader {
    /* Takes the next object.  It complains of a failure, and returns an exit status. */
    int (*take)(void *context, const json_t *object);
    void *context;
    bool *is_cut_off; /* if given, a file that is empty or ends early sets it, and is no failure */
};

/*
 * Gives the reader each object of a file in UTF-8, or of standard input for "-".  The objects may
 * have any layout, and may be wrapped in an array.  It complains, and returns an exit status.
 */
int json_file_read(const char *path, const struct json_reader *reader);

#endif
