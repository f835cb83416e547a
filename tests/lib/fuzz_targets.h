/* SPDX-License-Identifier: BSD-3-Clause */
/* What fuzz targets share. */
#ifndef TESTS_FUZZ_TARGETS_H
#define TESTS_FUZZ_TARGETS_H

#include <stdio.h>
#include <stdlib.h>

#include "events/catalog.h"
#include "target.h"

static inline void fuzz_require_no(const char *flaw)
{
    if (!flaw)
        return;
    fprintf(stderr, "%s (%s)\n", flaw, memctl_reason());
    abort();
}

/* One of the planning targets, for any number. */
static inline const struct memctl_catalog *fuzz_target(size_t number)
{
    static struct memctl_catalog *catalogs[64];
    static size_t n;

    if (n == 0)
        for (size_t i = 0; memctl_controllers[i] && n < MEMCTL_COUNT(catalogs); i++)
            if (memctl_controllers[i]->name &&
                target_open(memctl_controllers[i]->name, &catalogs[n++]) != 0)
                fuzz_require_no("a target does not open");
    if (n == 0)
        abort();
    return catalogs[number % n];
}

#endif
