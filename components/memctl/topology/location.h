/* SPDX-License-Identifier: BSD-3-Clause */
/* Writing a location as a name's qualifiers. */
#ifndef MEMCTL_LOCATION_H
#define MEMCTL_LOCATION_H

#include "../tables.h"

/* Appends the qualifiers that choose the location, such as ":socket=1:channel=2". */
void memctl_location_print(struct memctl_location location, struct memctl_text *text);

#endif
