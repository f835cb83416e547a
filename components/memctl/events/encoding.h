/* SPDX-License-Identifier: BSD-3-Clause */
/* These functions read, write and check the fields of an encoding, as a table states them. */
#ifndef MEMCTL_ENCODING_H
#define MEMCTL_ENCODING_H

#include "../topology/terms.h"

/* Sets a field, and notes that the count depends on it if it lies in a shared register. */
void memctl_field_set(const struct memctl_box_type *type, struct memctl_encoding *encoding,
                      uint8_t field, uint64_t value);

/* Sets the fields that `settings`, an array of MEMCTL_MAX_SETTINGS elements, names. */
void memctl_settings_apply(const struct memctl_box_type *type, struct memctl_encoding *encoding,
                           const struct memctl_setting *settings);

/* Returns whether two encodings have equal words. */
bool memctl_same_words(const uint64_t *a, const uint64_t *b);

/* Returns whether a row with this `only` mask exists on this type of box. */
bool memctl_variant_has(const struct memctl_box_type *type, uint8_t only);

/* Refuses bits that the running kernel's formats cannot express, on any channel. */
int memctl_encoding_check_formats(const struct memctl_kind *kind, const uint64_t *words);

/* Refuses those, and bits that the box does not have or that the selector does not allow. */
int memctl_encoding_check(const struct memctl_kind *kind, const uint64_t *words);

/* Refuses bits of shared registers that the kernel would not write for this selector. */
int memctl_encoding_check_honoured(const struct memctl_box_type *type, const uint64_t *words);

/* This holds one event on each of its routes, in the table's order. */
struct memctl_route_choices {
    const struct memctl_routes *routes; /* NULL if the event has none */
    size_t n;
    size_t own; /* the index of the encoding that was given */
    struct memctl_encoding encodings[MEMCTL_MAX_ROUTES];
};

/* Returns the encoding on each of its routes, or just the encoding if it has none. */
struct memctl_route_choices memctl_route_choices_of(const struct memctl_box_type *type,
                                                    const struct memctl_encoding *encoding);

#endif
