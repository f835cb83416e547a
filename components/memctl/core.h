/* SPDX-License-Identifier: BSD-3-Clause */
/* What stands behind the opaque core.  Front ends do not see it. */
#ifndef MEMCTL_CORE_H
#define MEMCTL_CORE_H

#include "source/source.h"

struct memctl {
    const struct memctl_machine *machine; /* its boxes */
    struct memctl_catalog *catalog;       /* its events */
    struct memctl_source *source;         /* its counts */
    struct memctl_source planner;         /* the source of a machine that does not count */
};

#endif
