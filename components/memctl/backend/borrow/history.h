/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The kernel gives contested counters to the pinned group that it opened first.  So a parked group
 * restarts only if nobody else has opened an event since, which the id of a new one shows.
 */
#ifndef MEMCTL_HISTORY_H
#define MEMCTL_HISTORY_H

#include "../backend.h"

/* The kernel numbers all events in the order of opening. */
struct memctl_history {
    uint64_t last_id;    /* of an event that this process has opened */
    uint64_t alone_from; /* nobody else has opened an event between this one and the last */
    bool is_current;     /* it has been brought up to date for this start */
};

/* Notes the id of an event that this process has just opened. */
void memctl_history_note(struct memctl_history *history, uint64_t id);

/* Returns whether a parked group can be enabled without evicting anybody. */
bool memctl_history_may_restart(struct memctl_history *history, const struct memctl_group *group);

#endif
