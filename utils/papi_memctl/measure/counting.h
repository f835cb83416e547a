/* SPDX-License-Identifier: BSD-3-Clause */
/* Counts a selection with one of the core's sets, and turns the counts into rows. */
#ifndef MEASURE_COUNTING_H
#define MEASURE_COUNTING_H

#include "common/clocks.h"
#include "measure/locations.h"
#include "measure/machine.h"
#include "measure/selection.h"

/* One of the selection's requests, at one location. */
struct slice {
    size_t request;               /* an index into the selection's requests */
    struct memctl_location scope; /* to ask the set for */
    struct memctl_location at;    /* what all of its boxes have in common */
    size_t n_boxes;
    size_t n_spare; /* of those, the ones that seldom have a channel */
};

struct counting {
    const struct selection *selection;
    struct slice slices[MEMCTL_MAX_EVENTS];
    size_t n_slices;
    struct memctl_request *time;
    struct memctl_set *set; /* has the selection's requests, and then the time */
    bool is_multiplexed;    /* because the events did not fit at once */
    double rotation; /* the seconds in which every pass gets one turn; 0 if none has to wait */
};

/* What was counted in a stretch of time. */
struct counts {
    double seconds; /* NAN if nothing could be read */
    size_t n;       /* only so many values are touched, since that is memory traffic too */
    struct memctl_value values[MEMCTL_MAX_EVENTS]; /* by slice */
};

/* A sum or a metric has the lowest state among its inputs. */
enum state {
    ABSENT, /* the quantity does not cover that location */
    NOT_COUNTED,
    UNDEFINED, /* a ratio of nothing */
    ESTIMATED, /* scaled up from a share of the time */
    COUNTED,
};

/* An event or a metric, at some location.  Every output is made of these. */
struct row {
    const struct quantity *quantity;
    struct memctl_location at;
    enum state state;
    double number;
    long long count; /* the same, exactly, for an event */
    double coverage; /* of the time, in which it really counted */
    double squares;  /* in a mean of runs: the sum of their squared distances from it */
};

/* Returns whether a row's number means anything. */
static inline bool has_number(struct row row)
{
    return row.state >= ESTIMATED;
}

/* The functions that return bool return false on a failure, which memctl_reason() explains. */

/* Makes the set, and multiplexes it if need be.  Call counting_close even after a failure. */
bool counting_open(struct counting *counting, const struct selection *selection, enum split split);

/* Starts counting from 0. */
bool counting_start(struct counting *counting);

/* Gives the counts since the start or the reset.  After a failure, their states say which hold. */
bool counting_read(struct counting *counting, struct counts *counts);

/* Counts from 0 again, and reopens the boxes that have failed. */
bool counting_reset(struct counting *counting);

/* Stops counting, and lets go of the counters. */
void counting_stop(struct counting *counting);

/* Stops and frees the set.  A zeroed counting may be closed too. */
void counting_close(struct counting *counting);

/* Gives what was counted between two readings that have the same start. */
void counts_subtract(const struct counts *later, const struct counts *earlier,
                     struct counts *difference);

/* Adds up the slices within a location, and computes one of the selection's quantities. */
struct row counts_value(const struct counting *counting, const struct counts *counts,
                        const struct quantity *quantity, struct memctl_location location);

#endif
