/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Where a counter can wrap between two ticks of its driver's timer, a thread reads a running set's
 * groups more often.  Each read makes the driver add the counter's rise to its 64-bit total.
 */
#ifndef MEMCTL_WRAP_WATCH_H
#define MEMCTL_WRAP_WATCH_H

#include "../pool/pool.h"

struct memctl_wrap_watch;

/* Shares the groups of `uses`, and starts the thread.  It gives NULL if no box needs one. */
int memctl_wrap_watch_start(const struct memctl_uses *uses, struct memctl_wrap_watch **result);

/* Notes that the groups have just been read.  It fails if they have ever gone unread too long. */
int memctl_wrap_watch_check(struct memctl_wrap_watch *watch);

/* Ends the thread, and frees a watch that is not NULL. */
void memctl_wrap_watch_stop(struct memctl_wrap_watch *watch);

#endif
