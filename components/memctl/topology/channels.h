/* SPDX-License-Identifier: BSD-3-Clause */
/* The numbers by which :channel=N names a socket's boxes. */
#ifndef MEMCTL_CHANNELS_H
#define MEMCTL_CHANNELS_H

#include "machine.h"

/*
 * Sorts the boxes of one kind, and numbers their channels.  Where the kernel's numbers allow it, a
 * channel keeps its number whichever other boxes are missing.
 */
void memctl_number_channels(struct memctl_machine *machine, struct memctl_box *boxes, size_t n);

#endif
