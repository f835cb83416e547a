/* SPDX-License-Identifier: BSD-3-Clause */
/* Reads a file of a run's results, which may be a rank's or hold other JSON. */
#ifndef REPORT_INPUT_FILE_H
#define REPORT_INPUT_FILE_H

#include "report/rank_file.h"

/* The functions complain of a failure, and return an exit status. */
struct input_file {
    struct rank_file empty_rank; /* has the path, and the settings for each rank that is read */
    int (*take_rank)(void *context, const struct rank_file *rank);
    int (*take_other)(void *context, const json_t *object);
    void *context;
    bool is_cut_off; /* set if the file is empty or ends early, which is no failure */
};

/* Hands over each of the file's objects. */
int input_file_read(struct input_file *input);

#endif
