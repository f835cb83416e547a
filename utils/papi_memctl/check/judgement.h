/* SPDX-License-Identifier: BSD-3-Clause */
/* Whether measured traffic agrees with what a loop must have caused. */
#ifndef CHECK_JUDGEMENT_H
#define CHECK_JUDGEMENT_H

#include <stdbool.h>
#include <stddef.h>

enum verdict {
    PASSED,
    TOO_BUSY,
    FAILED,
};

/* All in bytes. */
struct observation {
    double loaded, stored; /* by the loop */
    double read, written;  /* by the controllers, less what the idle machine does in that time */
    double background;     /* the most that the idle machine was seen to do in that time */
    bool has_only_total;   /* `read` is the sum of both directions, and `written` is 0 */
};

struct judgement {
    enum verdict verdict;
    double expected_read;
    double read_error, write_error; /* 0.01 is 1% too much */
    double allocated;               /* the share of stores that read their line first */
};

/* Compares what was counted with what the loop must have caused. */
struct judgement judge_observation(const struct observation *observation, double tolerance);

/* Judges two tries at one loop, of which the first did not pass. */
enum verdict judge_repeat(const struct judgement *first, const struct judgement *second,
                          double tolerance);

enum balance {
    EVEN,
    IDLE, /* as a channel without memory is */
    UNEVEN,
};

/* Returns how one of a socket's `n` channels compares with the others. */
enum balance judge_channel(const double *bytes, size_t n, size_t channel);

#endif
