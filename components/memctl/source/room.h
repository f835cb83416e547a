/* SPDX-License-Identifier: BSD-3-Clause */
/* Looking for other users of a box's counters, without taking the counters from them. */
#ifndef MEMCTL_ROOM_H
#define MEMCTL_ROOM_H

#include "group_ops.h"

/* Finds out whether a pass runs on a box now, on counters that nobody else wants. */
int memctl_try_pass(const struct memctl_group_ops *ops, const struct memctl_machine *machine,
                    const struct memctl_box *box, const struct memctl_pass *pass, bool *has_run);

/* Finds out whether an event fits on a box now.  The machine must have a kernel driver. */
int memctl_source_probe_room(const struct memctl_source *source, const struct memctl_box *box,
                             const struct memctl_request *request, enum memctl_room *room);

#endif
