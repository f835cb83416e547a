/* SPDX-License-Identifier: BSD-3-Clause */
/* Each of PAPI's calls on a set, in a Sandy Bridge-EP guest with 8 channels. */
#include <time.h>

#include "eventset.h"
#include "lab.h"
#include "tap.h"

static const long long BOXES = 8;

static void check_read_accum_reset(void)
{
    const int set = eventset_new();
    long long values[2];
    long long sums[2] = {5, 0};

    EVENTSET_MUST(eventset_add(set, "READS"));
    EVENTSET_MUST(eventset_add(set, "WRITE_BYTES"));
    EVENTSET_MUST(PAPI_start(set));
    EVENTSET_MUST(PAPI_read(set, values));
    tap_ok(values[0] == 0 && values[1] == 0, "a set starts at 0");
    lab_ctl("traffic 100 7");
    EVENTSET_MUST(PAPI_read(set, values));
    lab_ctl("traffic 100 7");
    EVENTSET_MUST(PAPI_read(set, values));
    tap_is_int(values[0], 200 * BOXES, "reads are cumulative");
    EVENTSET_MUST(PAPI_accum(set, sums));
    lab_ctl("traffic 30 1");
    EVENTSET_MUST(PAPI_accum(set, sums));
    tap_is_int(sums[0], 5 + 230 * BOXES, "accum adds each interval once");
    tap_is_int(sums[1], 15 * BOXES * 64, "for every event");
    lab_ctl("traffic 1000 1000");
    EVENTSET_MUST(PAPI_reset(set));
    lab_ctl("traffic 9 0");
    EVENTSET_MUST(PAPI_stop(set, values));
    tap_is_int(values[0], 9 * BOXES, "reset drops what no read had seen");
    lab_ctl("traffic 1000 1000");
    EVENTSET_MUST(PAPI_read(set, values));
    tap_is_int(values[0], 9 * BOXES, "a stopped set keeps its last values");
    eventset_free(set);
}

static void check_sharing_and_conflict(void)
{
    static const char *const events[] = {"ROW_HITS",   "ROW_EMPTIES", "ROW_CONFLICTS",   "READS",
                                         "READ_BYTES", "TOTAL_BYTES", "UNC_M_CLOCKTICKS"};
    const long long each[] = {500, 60, 7, 567, 567LL * 64, 567LL * 64, 567LL * 4};
    const int set = eventset_new();
    long long values[7];

    for (int i = 0; i < 7; i++)
        tap_is_int(eventset_add(set, "%s", events[i]), PAPI_OK, "%s fits", events[i]);
    tap_is_int(eventset_add(set, "UNC_M_RPQ_INSERTS"), PAPI_ECNFLCT,
               "a fifth general need does not");
    tap_contains(papi_memctl_last_error(), "UNC_M_RPQ_INSERTS collide on the 4 counters",
                 "and the reason names the resource");
    tap_is_int(eventset_add(set, "UNC_M_RPQ_INSERTS:channel=2:socket=1"), PAPI_ECNFLCT,
               "nor on one channel");
    tap_contains(papi_memctl_last_error(), "iMC channel 2 of socket 1", "which the reason names");
    tap_is_int(PAPI_num_events(set), 7, "the set is as it was");
    EVENTSET_MUST(PAPI_start(set));
    lab_ctl("rows 500 60 7");
    EVENTSET_MUST(PAPI_stop(set, values));
    for (int i = 0; i < 7; i++)
        tap_is_int(values[i], each[i] * BOXES, "%s still counts", events[i]);
    eventset_free(set);
}

static long long now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC_RAW, &time);
    return time.tv_sec * 1000000000LL + time.tv_nsec;
}

static void check_elapsed(void)
{
    const int set = eventset_new();
    long long elapsed = 0;

    EVENTSET_MUST(eventset_add(set, "ELAPSED_NS"));

    const long long before = now();

    EVENTSET_MUST(PAPI_start(set));
    usleep(50000);
    EVENTSET_MUST(PAPI_stop(set, &elapsed));
    tap_ok(elapsed >= 49000000 && elapsed <= now() - before, "ELAPSED_NS alone is the time");
    eventset_free(set);
}

static void check_attach(void)
{
    const int set = eventset_new();
    PAPI_option_t option = {.cpu = {.eventset = set, .cpu_num = 3}};
    long long values[2];

    EVENTSET_MUST(eventset_add(set, "READS"));
    EVENTSET_MUST(PAPI_set_opt(PAPI_CPU_ATTACH, &option));
    EVENTSET_MUST(eventset_add(set, "READS:socket=0"));
    EVENTSET_MUST(PAPI_start(set));
    lab_ctl("traffic 10 0 0 -1");
    lab_ctl("traffic 300 0 1 -1");
    EVENTSET_MUST(PAPI_stop(set, values));
    tap_is_int(values[0], 1200, "CPU attach chooses the socket of unqualified events");
    tap_is_int(values[1], 40, "and leaves the others");
    eventset_free(set);
}

static void check_shutdown(void)
{
    for (int round = 1; round <= 3; round++) {
        const int set = eventset_new();
        long long value = 0;

        EVENTSET_MUST(eventset_add(set, "TOTAL_BYTES"));
        EVENTSET_MUST(PAPI_start(set));
        lab_ctl("traffic %d 1", round);
        EVENTSET_MUST(PAPI_read(set, &value));
        tap_is_int(value, BOXES * 64 * (round + 1), "life %d, ended while its set runs", round);
        PAPI_shutdown();
        eventset_init();
    }
}

int main(void)
{
    eventset_init();
    check_read_accum_reset();
    check_sharing_and_conflict();
    check_elapsed();
    check_attach();
    check_shutdown();
    PAPI_shutdown();
    return tap_done();
}
