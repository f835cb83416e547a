/* SPDX-License-Identifier: BSD-3-Clause */
/* Counts a selection with one of the core's sets. */
#ifndef MEASURE_COUNTING_H
#define MEASURE_COUNTING_H

#include "measure/machine.h"
#include "measure/sample.h"
#include "measure/slots.h"

struct counting {
    const struct selection *selection;
    struct slots slots;
    struct memctl_request *time;
    struct memctl_set *set; /* has the selection's requests, and then the time */
    bool is_multiplexed;    /* because the events did not fit at once */
    double rotation; /* the seconds in which every pass gets one turn; 0 if none has to wait */
};

/* The functions that return bool return false on a failure, which memctl_reason() explains. */

/* Makes the set, and multiplexes it if need be.  Call counting_close even after a failure. */
bool counting_open(struct counting *counting, const struct selection *selection, enum split split);

/* Starts counting from 0. */
bool counting_start(struct counting *counting);

/* Gives the counts since the start or the reset.  After a failure, their states say which hold. */
bool counting_read(struct counting *counting, struct sample *sample);

/* Counts from 0 again, and reopens the boxes that have failed. */
bool counting_reset(struct counting *counting);

/* Stops counting, and lets go of the counters. */
void counting_stop(struct counting *counting);

/* Stops and frees the set.  A zeroed counting may be closed too. */
void counting_close(struct counting *counting);

#endif
