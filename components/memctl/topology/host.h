/* SPDX-License-Identifier: BSD-3-Clause */
/* What discovery starts from: the CPU's identity and where the kernel's files are. */
#ifndef MEMCTL_HOST_H
#define MEMCTL_HOST_H

#include "../tables.h"

/* Returns whether the list, which may be NULL, has this CPU. */
bool memctl_host_is_among(const struct memctl_host *host, const struct memctl_cpu_range *cpus);

#endif
