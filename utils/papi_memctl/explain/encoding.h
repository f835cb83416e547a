/* SPDX-License-Identifier: BSD-3-Clause */
/* Encodings as people and perf read them. */
#ifndef EXPLAIN_ENCODING_H
#define EXPLAIN_ENCODING_H

#include "measure/locations.h"
#include "measure/machine.h"
#include "measure/selection.h"
#include "tables.h"

/* Returns a JSON string such as "0x1a00". */
json_t *hex_value(uint64_t value);

/*
 * Returns an object with the box, the encoding, its words where the kernel has a driver, and
 * "fields": every field of the control word and of the shared registers that the selector reads.
 */
json_t *encoding_json(const struct memctl *core, uint8_t kind, const uint64_t *words);

/* Appends perf's terms; or for a controller without a perf driver, its fields and their numbers. */
void encoding_add_terms(const struct memctl *core, uint8_t kind, const uint64_t *words,
                        struct memctl_text *text);

/*
 * Appends to `list` the arguments of 'perf stat -e' that count a pass on the chosen boxes, which
 * are of one kind.  `is_chosen` has an element for each box of the machine.
 */
void encoding_add_perf(const struct memctl *core, const bool *is_chosen,
                       const struct memctl_pass *pass, json_t *list);

#endif
