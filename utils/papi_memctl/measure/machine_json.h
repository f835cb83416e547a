/* SPDX-License-Identifier: BSD-3-Clause */
/* What results say about the machine. */
#ifndef MEASURE_MACHINE_JSON_H
#define MEASURE_MACHINE_JSON_H

#include "common/json.h"

/* Returns the number of a socket, a channel or the like, or null for MEMCTL_ANY. */
json_t *index_value(int index);

/* Returns the start of a result, which names the controller. */
json_t *machine_json(const struct memctl *core);

/* Returns the same with what a bug report needs to know of this host.  The core may be NULL. */
json_t *host_json(const struct memctl *core);

/* Returns an array of sentences on what the sums cover.  The core may be NULL. */
json_t *machine_notes(const struct memctl *core);

/* Appends a summary such as "2 sockets, 8 iMC channels". */
void machine_describe_boxes(const struct memctl *core, struct memctl_text *text);

#endif
