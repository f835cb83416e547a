/* SPDX-License-Identifier: BSD-3-Clause */
/* A planning target's catalog, for tests of the layers below the core. */
#ifndef TESTS_TARGET_H
#define TESTS_TARGET_H

#include <stdlib.h>

#include "core.h"

/* Keeps the catalog and its machine, and lets the rest of the core go. */
static inline int target_open(const char *name, struct memctl_catalog **catalog)
{
    struct memctl *core = NULL;
    const int status = memctl_open_target(name, &core);

    *catalog = status == MEMCTL_OK ? core->catalog : NULL;
    free(core);
    return status;
}

static inline void target_close(struct memctl_catalog *catalog)
{
    if (catalog)
        memctl_machine_free(catalog->machine);
    memctl_catalog_destroy(catalog);
}

#endif
