/* SPDX-License-Identifier: BSD-3-Clause */
/* What stands behind the opaque core.  Front ends do not see it. */
#ifndef MEMCTL_CORE_H
#define MEMCTL_CORE_H

#include "alloc/plan.h"
#include "pool/pool.h"

struct memctl {
    struct memctl_machine *machine; /* its boxes */
    struct memctl_catalog *catalog; /* its events */
    struct memctl_pool *pool;       /* its counters; NULL if it only plans */
};

#endif
