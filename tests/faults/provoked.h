/* SPDX-License-Identifier: BSD-3-Clause */
/* What every fault has in common: it gives an error, and the set then recovers. */
#ifndef TESTS_PROVOKED_H
#define TESTS_PROVOKED_H

#include "lab_sets.h"

enum {
    UNTOUCHED = 12345
};

static inline void is_lost(int set, const char *reason, const char *fault)
{
    long long values[8] = {UNTOUCHED};

    is_refusal(PAPI_read(set, values), PAPI_ECLOST, reason, fault);
    tap_ok(PAPI_read(set, values) == PAPI_ECLOST && PAPI_accum(set, values) == PAPI_ECLOST &&
               PAPI_stop(set, values) == PAPI_ECLOST && values[0] == UNTOUCHED &&
               strstr(papi_memctl_last_error(), reason),
           "  read, accum and stop keep failing, and give no number");
}

/* The set's first event is READS. */
static inline void recovers(int set)
{
    lab_ctl("reset");
    MUST(PAPI_reset(set));
    lab_ctl("traffic 6 1");
    tap_is_int(finish(set), 6 * BOXES, "  after PAPI_reset the set counts again");
}

#endif
