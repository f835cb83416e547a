/* SPDX-License-Identifier: BSD-3-Clause */
/* The boxes that the broker itself has found and tried.  It opens counters on no others. */
#ifndef MEMCTLD_INVENTORY_H
#define MEMCTLD_INVENTORY_H

#include "topology/machine.h"

/* Discovers this host and probes its boxes.  The caller frees the machine, even after a failure. */
int inventory_take(struct memctl_machine **machine);

/* Returns whether a later inventory has a box that an earlier lacks, or has with another type. */
bool inventory_has_grown(const struct memctl_machine *earlier, const struct memctl_machine *later);

/* Fails if a box's type number has passed to another PMU, as it can when drivers are reloaded. */
int inventory_check_type(const struct memctl_box *box);

#endif
