/* SPDX-License-Identifier: BSD-3-Clause */
/* A set's counts over a stretch of time, and the events and metrics that they give. */
#ifndef MEASURE_SAMPLE_H
#define MEASURE_SAMPLE_H

#include "base/clock.h"
#include "measure/selection.h"

struct counting;

struct sample {
    double seconds;
    struct memctl_value values[MEMCTL_MAX_EVENTS]; /* by slot */
};

/* A sum or a metric has the lowest state among its inputs. */
enum state {
    ABSENT, /* the quantity does not cover that part of the machine */
    NOT_COUNTED,
    UNDEFINED, /* a ratio of nothing */
    ESTIMATED, /* scaled up from a share of the time */
    COUNTED,
};

/* An event or a metric, on some part of the machine. */
struct value {
    enum state state;
    double number;
    long long count; /* the same, exactly, for an event */
    double share;    /* of the time, in which it really counted */
};

/* Returns whether a value's number means anything. */
static inline bool has_number(struct value value)
{
    return value.state >= ESTIMATED;
}

/* Returns the time by the clock that samples are timed with. */
static inline double seconds_now(void)
{
    return (double)memctl_now() / 1e9;
}

/* Makes a sample in which nothing was counted. */
void sample_lose(struct sample *sample, double seconds);

/* Gives what was counted between two samples that have the same start. */
void sample_subtract(const struct sample *later, const struct sample *earlier,
                     struct sample *difference);

/* Adds up the slots within a location, and computes one of the selection's quantities. */
struct value sample_value(const struct counting *counting, const struct sample *sample,
                          const struct quantity *quantity, struct memctl_location location);

#endif
