/* SPDX-License-Identifier: BSD-3-Clause */
/* Lists of hosts in Slurm's notation, such as "n[01-04,7],gpu3". */
#ifndef REPORT_NODE_LIST_H
#define REPORT_NODE_LIST_H

#include <stdbool.h>

#include "common/names.h"

/* Appends the hosts.  Returns false if the list is malformed, or has more than `most`. */
bool node_list_expand(const char *list, size_t most, struct names *hosts);

#endif
