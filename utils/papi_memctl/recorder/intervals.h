/* SPDX-License-Identifier: BSD-3-Clause */
/* Cuts a running count into intervals, and goes on counting after a fault. */
#ifndef RECORDER_INTERVALS_H
#define RECORDER_INTERVALS_H

#include "measure/counting.h"

struct intervals {
    struct counting *counting;
    double time;                    /* the seconds from the start to the end of the last interval */
    struct counts last;             /* the last interval */
    struct counts totals;           /* since the start; a fault anywhere loses them all */
    char error[MEMCTL_REASON_SIZE]; /* why the totals are lost, or "" */
    char fault[MEMCTL_REASON_SIZE]; /* why some of the last interval is lost, or "" */
    bool is_last;                   /* no interval may follow */
    bool keeps_estimates; /* of intervals too short to mean much alone, so that all add up */

    double started_at;
    double reset_time;
    struct counts before, now; /* since the last reset */
};

/* Starts counting.  It returns false, with memctl_reason(), if that fails. */
bool intervals_start(struct intervals *intervals, struct counting *counting);

/* Forgets what was counted so far.  With an error, the totals are lost for that reason. */
void intervals_restart(struct intervals *intervals, const char *error);

/*
 * Ends an interval.  Unless it is the last, it returns false and lets the interval grow while a
 * multiplexed pass has not had its first turn.
 */
bool intervals_take(struct intervals *intervals, bool is_last);

/* Reads the counters within an interval, so that none wraps unseen. */
void intervals_refresh(struct intervals *intervals);

#endif
