/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Boxes whose codes the firmware chooses, so that each channel has aliases of its own.  The word 0
 * of an encoding is then an index into the type's `channel_aliases`, and into a box's `codes`.
 */
#ifndef MEMCTL_CHANNEL_ALIASES_H
#define MEMCTL_CHANNEL_ALIASES_H

#include "machine.h"

/* Replaces the box of each PMU by one for each channel whose aliases it has, with their codes. */
int memctl_discover_channel_aliases(struct memctl_machine *machine);

/* Gives the events the bytes of the usual scale, unless the kernel has stated its own. */
int memctl_channel_aliases_from_table(struct memctl_kind *kind);

#endif
