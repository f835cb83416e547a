/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * In a Haswell-EP guest, memctl and PAPI's perf_event_uncore count on one channel at once.  It is
 * done again after a PAPI_shutdown, in the other order.
 */
#include "eventset.h"
#include "lab.h"
#include "tap.h"

static int our_set(void)
{
    const int set = eventset_new();

    EVENTSET_MUST(eventset_add(set, "READS:socket=0:channel=1"));
    EVENTSET_MUST(eventset_add(set, "UNC_M_WPQ_CYCLES_NE:socket=0:channel=1"));
    return set;
}

static int their_set(void)
{
    const int set = eventset_new();

    EVENTSET_MUST(PAPI_add_named_event(set, "hswep_unc_imc1::UNC_M_CAS_COUNT:WR:cpu=0"));
    return set;
}

static void count_together(int ours, int theirs, const char *when)
{
    long long our_values[2];
    long long their_value = 0;

    EVENTSET_MUST(PAPI_start(theirs));
    EVENTSET_MUST(PAPI_start(ours));
    lab_ctl("traffic 1009 307 0 1");
    EVENTSET_MUST(PAPI_stop(ours, our_values));
    EVENTSET_MUST(PAPI_stop(theirs, &their_value));
    tap_is_int(our_values[0], 1009, "%s: memctl counts the reads", when);
    tap_is_int(our_values[1], 3LL * 307, "and a native event");
    tap_is_int(their_value, 307, "perf_event_uncore counts the writes");
    eventset_free(ours);
    eventset_free(theirs);
}

int main(void)
{
    eventset_init();

    const int ours = our_set();

    count_together(ours, their_set(), "memctl first");
    PAPI_shutdown();
    eventset_init();

    const int theirs = their_set();

    count_together(our_set(), theirs, "after a shutdown, memctl second");
    PAPI_shutdown();
    return tap_done();
}
