/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The rules by which a use gets counters on a box: it shares what runs there, and the rest must fit
 * beside that.  They hold for every back end.  `groups` is a list of all that are known on the box.
 */
#ifndef MEMCTL_ADMISSION_H
#define MEMCTL_ADMISSION_H

#include "groups.h"

/* Returns the mask of the use's missing counters that a group counts. */
unsigned int memctl_counted_by(const struct memctl_group *group, const struct memctl_use *use);

/* Returns a running group that the use should join, or NULL. */
struct memctl_group *memctl_choose_group(struct memctl_group *groups,
                                         const struct memctl_uses *uses,
                                         const struct memctl_use *use);

/*
 * Fills in a draft, which has only its back end, as a group for the use's missing counters.  Or it
 * refuses that, and says who is in the way.
 */
int memctl_admit(struct memctl_uses *uses, const struct memctl_use *use,
                 const struct memctl_group *groups, struct memctl_group *draft);

#endif
