/* SPDX-License-Identifier: BSD-3-Clause */
/* The catalog lists each event of a machine once, from the tables and the kernel's aliases. */
#ifndef MEMCTL_CATALOG_H
#define MEMCTL_CATALOG_H

#include "encoding.h"

/* A catalog never changes, so threads share it freely. */
struct memctl_catalog {
    struct memctl_machine *machine;
    struct memctl_entry *entries;
    size_t n_entries;
    char **texts; /* strings that entries point to, other than the tables' */
    size_t n_texts;
};

/* Gives a machine its tables' terms, and lists its events.  It must outlive the catalog. */
int memctl_catalog_create(struct memctl_machine *machine, struct memctl_catalog **result);

/* Frees the catalog, which may be NULL. */
void memctl_catalog_destroy(struct memctl_catalog *catalog);

/* Returns a copy of the text that lasts as long as the catalog, or NULL without memory. */
const char *memctl_catalog_keep_text(struct memctl_catalog *catalog, const char *text,
                                     size_t length);

/*
 * Adds a native event, or a sub-event of the event whose name starts its own; a name that is
 * already there keeps its entry.  `is_default` lets the bare event mean this sub-event.
 */
int memctl_catalog_add(struct memctl_catalog *catalog, const struct memctl_entry *entry,
                       bool is_default);

/* Adds the events of the box type's maker_list, if it has one. */
int memctl_catalog_add_maker_events(struct memctl_catalog *catalog, uint8_t kind);

#endif
