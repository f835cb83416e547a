/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * A text file of "key = value" lines, with comments from '#' on.  It keeps its first fault, so
 * whoever reads it can go on to the end and check once.
 */
#ifndef MEMCTL_MMIO_KEYFILE_H
#define MEMCTL_MMIO_KEYFILE_H

#include "../../base/error.h"

enum {
    MEMCTL_KEYFILE_LIMIT = 64 * 1024,
    MEMCTL_KEY_SIZE = 96
};

struct memctl_keyline {
    const char *key;
    const char *value;
    bool is_known;
    unsigned int number;
};

struct memctl_keyfile {
    const char *path;
    char *text;
    struct memctl_keyline *lines;
    size_t n_lines;
    unsigned int last_number;
    int status;
};

/* What a file says of one key.  Keys are compared without regard to case. */
struct memctl_key_answer {
    char key[MEMCTL_KEY_SIZE];
    const char *value; /* NULL if it is blank or absent */
    unsigned int line; /* the file's last if it is absent */
    bool is_absent;
};

/* Reads a file.  Call memctl_keyfile_free even if it fails; `path` must last until then. */
int memctl_keyfile_load(struct memctl_keyfile *file, const char *path);

/* Does the same with text that is in memory. */
int memctl_keyfile_parse(struct memctl_keyfile *file, const char *path, const char *data,
                         size_t size);

/* Frees the file's text and lines. */
void memctl_keyfile_free(struct memctl_keyfile *file);

/* Sets the status, and a reason that starts "PATH:LINE: ", unless there was a fault before. */
void memctl_keyfile_refuse(struct memctl_keyfile *file, unsigned int line, const char *format, ...)
    MEMCTL_PRINTF(3, 4);

/* Looks up the key that the format spells, and marks it as known. */
struct memctl_key_answer memctl_keyfile_ask(struct memctl_keyfile *file, const char *format, ...)
    MEMCTL_PRINTF(2, 3);

/* Refuses a key that nobody has asked for.  That outranks other faults, which a typo may cause. */
void memctl_keyfile_refuse_unknown(struct memctl_keyfile *file);

/* Returns false, with a fault, if the answer has no value. */
bool memctl_keyfile_require(struct memctl_keyfile *file, const struct memctl_key_answer *answer);

/* Parses `n` numbers, parted by spaces or commas.  A single number stands for all of them. */
bool memctl_keyfile_numbers(struct memctl_keyfile *file, const struct memctl_key_answer *answer,
                            uint64_t largest, uint64_t *numbers, size_t n);

#endif
