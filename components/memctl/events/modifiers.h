/* SPDX-License-Identifier: BSD-3-Clause */
/* These functions put modifiers such as ":t=2" into an encoding, and print them from one. */
#ifndef MEMCTL_MODIFIERS_H
#define MEMCTL_MODIFIERS_H

#include "catalog.h"

/*
 * Sets the modifier's field from `value`, which is NULL if the name came without "=".  `replaced`
 * collects the fields that modifiers have set, and starts at 0 for each event.
 */
int memctl_modifier_apply(const struct memctl_box_type *type,
                          const struct memctl_modifier *modifier, const char *value,
                          struct memctl_encoding *encoding, uint64_t *replaced);

/* Returns a modifier that lacks another that it needs, or whose value has no name; or NULL. */
const struct memctl_modifier *memctl_modifier_unmet(const struct memctl_box_type *type,
                                                    const struct memctl_entry *entry,
                                                    const uint64_t *words);

/* Prints the modifiers by which the words differ from the entry's, in their canonical form. */
void memctl_modifiers_print(const struct memctl_box_type *type, const struct memctl_entry *entry,
                            const uint64_t *words, struct memctl_text *text);

/* Returns how many occurrences one count stands for. */
int64_t memctl_prescale(const struct memctl_box_type *type, const uint64_t *words);

#endif
