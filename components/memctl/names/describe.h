/* SPDX-License-Identifier: BSD-3-Clause */
/* These functions write what listings say about events and their qualifiers. */
#ifndef MEMCTL_DESCRIBE_H
#define MEMCTL_DESCRIBE_H

#include "request.h"

/* Appends the description of the request's entry, or of a raw encoding. */
void memctl_describe_request(const struct memctl_catalog *catalog,
                             const struct memctl_request *request, struct memctl_text *text);

#endif
