/* SPDX-License-Identifier: BSD-3-Clause */
/* Counts the bytes that are read and written over one stretch of time after another. */
#ifndef MEASURE_METER_H
#define MEASURE_METER_H

#include "measure/counting.h"

struct meter {
    struct selection selection;
    struct counting counting;
    struct counts counts;
    bool has_only_total; /* the caller sets it to save counters; or the controller has no more */
    double rotation;     /* the seconds in which every pass gets one turn; 0 if none has to wait */
};

/* In bytes.  With `has_only_total`, all of it is in `read`. */
struct metered {
    double read, written, seconds;
    bool is_counted;
};

/* The functions that return bool return false on a failure, which memctl_reason() explains. */

/* Starts counting, and so begins the first stretch.  Call meter_close even after a failure. */
bool meter_open(struct meter *meter, const struct memctl *core, enum split split);

/* Each begins or ends a stretch. */
bool meter_begin(struct meter *meter);
bool meter_end(struct meter *meter);

/* Returns the last stretch's traffic on one of the split's locations, or on several. */
struct metered meter_at(const struct meter *meter, struct memctl_location at);

/* Stops counting.  A zeroed meter may be closed too. */
void meter_close(struct meter *meter);

#endif
