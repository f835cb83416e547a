/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * A maker's whole list of events, in a compact form for controllers that have hundreds.  A box
 * type's own `events` come first, and win where both have a name.
 */
#ifndef MEMCTL_MAKER_LIST_H
#define MEMCTL_MAKER_LIST_H

#include "table.h"

/* Names are arrays, so that loading the library relocates few pointers.  "" ends a list. */
struct memctl_listed_mask {
    char name[22];
    uint8_t value;
    bool is_default; /* the bare event's name means this mask */
};

struct memctl_listed_event {
    char name[37]; /* without the box type's prefix */
    uint8_t code;
    uint8_t mask;           /* of an event without `masks` */
    uint8_t only;           /* the variants that have it */
    uint8_t first_stepping; /* of the CPU, where earlier ones of the same model lack it */
    const struct memctl_listed_mask *masks;
};

/* What a name means.  A NULL name ends a list. */
struct memctl_meaning {
    const char *name;
    const char *description;
    const char *unit;
    const char *caveat; /* why the meaning is unconfirmed */
};

struct memctl_maker_list {
    const struct memctl_listed_event *events;
    const struct memctl_meaning *event_meanings; /* one for each event */
    const struct memctl_meaning *mask_meanings;  /* named EVENT:MASK, or MASK for any event */
    uint8_t code_field;                          /* the masks go in the box type's mask_field */
};

#endif
