/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * usage: regions BOXES [exact]
 *
 * Regions that follow each other raise no false alarm and, with `exact`, lose nothing.  That needs
 * CLOCK=instructions: where the host holds the guest up between a read and its reset, the reset
 * rightly starts afresh.
 */
#include "lab_sets.h"

static void long_regions(int set, long long n_boxes)
{
    long long count = 0;
    int n_wrong = 0;

    MUST(PAPI_start(set));
    for (int i = 1; i <= 3; i++) {
        lab_ctl("traffic 1000 0");
        sleep_ms(500);
        n_wrong += PAPI_read(set, &count) != PAPI_OK || count != n_boxes * i * 1000;
    }
    if (!tap_is_int(n_wrong, 0, "regions of half a second are exact"))
        tap_note("%s", papi_memctl_last_error());
    MUST(PAPI_stop(set, &count));
}

/* Returns the reads that 2,000 regions, back to back, leave out. */
static long long lost_between_regions(int set)
{
    const long long before = lab_totals(LAB_ALL, LAB_ALL).reads;
    long long sum = 0;
    long long rest = 0;

    MUST(PAPI_start(set));
    lab_ctl("rate 10 0");
    for (int i = 0; i < 2000; i++)
        MUST(PAPI_accum(set, &sum));
    lab_ctl("reset");
    MUST(PAPI_stop(set, &rest));
    return lab_totals(LAB_ALL, LAB_ALL).reads - before - sum - rest;
}

int main(int argc, char **argv)
{
    if (argc != 2 && argc != 3)
        lab_abort("usage");
    init_papi();

    const int set = new_set("READS");

    long_regions(set, strtol(argv[1], NULL, 10));

    const long long lost = lost_between_regions(set);

    if (argc == 3)
        tap_is_int(lost, 0, "calls of PAPI_accum lose no read");
    else
        tap_ok(lost >= 0, "calls of PAPI_accum count no read twice");
    return tap_done();
}
