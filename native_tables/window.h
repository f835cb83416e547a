/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The facts about a controller that has no kernel driver: how to recognise it, and which parts of
 * its register window must be left alone.  Where its counters are is for a register map to say.
 *
 * A map's keys are made of the table's names: BOX.FIELD.CHOICE, where a choice is a modifier of
 * that field, or an event or sub-event whose first setting it is.  Maps are kept by users, so those
 * names must never change.
 */
#ifndef MEMCTL_WINDOW_H
#define MEMCTL_WINDOW_H

#include "table.h"

#define MEMCTL_TREE_FOLDER "/sys/firmware/devicetree"

struct memctl_version_range {
    uint32_t first;
    uint32_t last;
};

struct memctl_chip {
    const char *title;
    const struct memctl_sign *signs; /* in the device tree; any one gives the chip away */
    const struct memctl_version_range *versions;
};

/* Offsets that are known to have another use. */
struct memctl_reserved {
    const char *title;
    uint32_t first;
    uint32_t last;
    uint32_t enable_bits; /* the exception: bits that a map may name as an enable */
};

struct memctl_window {
    struct memctl_chip chip;
    const struct memctl_chip *relatives; /* look-alikes that the table does not fit; tried first */

    uint64_t base; /* physical */
    uint32_t size;
    uint32_t version_offset;
    const struct memctl_reserved *reserved;

    const char *variable; /* of the environment, which names the map */
    const char *advice;   /* for whoever has no map */
};

#endif
