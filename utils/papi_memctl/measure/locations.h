/* SPDX-License-Identifier: BSD-3-Clause */
/* The locations that results are shown for. */
#ifndef MEASURE_LOCATIONS_H
#define MEASURE_LOCATIONS_H

#include "common/cli.h"

/*
 * Returns the locations that a split shows, in order, and the whole machine last.  With
 * SPLIT_CHANNELS, each socket follows its channels.  The caller frees the array.
 */
struct memctl_location *locations_of(const struct memctl *core, enum split split, size_t *n);

/* Returns the location that holds a box, at the finest level of a split. */
struct memctl_location location_of_box(const struct memctl *core, size_t box, enum split split);

/* Appends a name for people, such as "socket 0 channel 2", or "all" for the whole machine. */
void location_describe(struct memctl_location location, struct memctl_text *text);

/* Returns the number of sockets that have boxes. */
size_t count_sockets(const struct memctl *core);

/* Returns whether a location is a channel that the kernel offers, but that may not exist. */
bool location_is_spare(const struct memctl *core, struct memctl_location location);

#endif
