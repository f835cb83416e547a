/* SPDX-License-Identifier: BSD-3-Clause */
/* Exact counts on an M-box, unmultiplexed.  Runs in the guests nhmex and wsmex. */
#include <pthread.h>

#include "eventset.h"
#include "lab.h"
#include "tap.h"

/* What each of the four boxes sees.  The model's plain traffic finds its rows closed. */
enum {
    PLAIN_READS = 1000,
    W = 300,
    H = 50,
    FOUND_EMPTY = 30,
    C = 20,
    R = PLAIN_READS + H + FOUND_EMPTY + C,
    E = PLAIN_READS + W + FOUND_EMPTY,
    MOST_EVENTS = 12
};

struct expectation {
    const char *name;
    long long count;
};

static int start(const struct expectation *events)
{
    const int set = eventset_new();

    for (; events->name; events++)
        eventset_must(eventset_add(set, "%s", events->name), events->name);
    EVENTSET_MUST(PAPI_start(set));
    return set;
}

static void make_traffic(void)
{
    lab_ctl("traffic %d %d", PLAIN_READS, W);
    lab_ctl("rows %d %d %d", H, FOUND_EMPTY, C);
}

static void finish(int set, const struct expectation *events, const char *what)
{
    long long counts[MOST_EVENTS];

    EVENTSET_MUST(PAPI_stop(set, counts));
    for (size_t i = 0; events[i].name; i++)
        tap_is_int(counts[i], events[i].count, "%s: %s", what, events[i].name);
    eventset_free(set);
}

static void check(const char *what, const struct expectation *events)
{
    const int set = start(events);

    make_traffic();
    finish(set, events, what);
}

/* This set's registers must be merged with values that the kernel already holds. */
static void *count_beside(void *unused)
{
    const int reads = eventset_new();

    EVENTSET_MUST(eventset_add(reads, "READS"));
    tap_is_int(PAPI_start(reads), PAPI_ECNFLCT, "reads cannot start beside BBOX_CMDS:WRITES");
    tap_contains(papi_memctl_last_error(), "the FVC command field", "and the reason says why");
    eventset_free(reads);
    check("the second of two sets", (const struct expectation[]){{"MEM_ECC_ERR", 0},
                                                                 {"DRAM_CMD:CAS_RD_CLS", 4LL * R},
                                                                 {NULL, 0}});
    EVENTSET_MUST(PAPI_unregister_thread());
    return unused;
}

static void check_two_threads(void)
{
    static const struct expectation first[] = {
        {"BBOX_CMDS:WRITES", 4LL * W}, {"FRM_TYPE:SYNC", 0}, {NULL, 0}};
    const int set = start(first);
    pthread_t thread;

    if (pthread_create(&thread, NULL, count_beside, NULL) != 0 || pthread_join(thread, NULL) != 0)
        lab_abort("a second thread");
    finish(set, first, "the first of two sets");
}

static void check_refusal(void)
{
    static const struct expectation reads[] = {{"BBOX_CMDS:READS", 4LL * R}, {NULL, 0}};
    const int set = eventset_new();

    EVENTSET_MUST(eventset_add(set, "%s", reads[0].name));
    tap_is_int(eventset_add(set, "BBOX_CMDS:WRITES"), PAPI_ECNFLCT, "the kernel's aliases collide");
    tap_contains(papi_memctl_last_error(), "use WRITES instead", "and the reason has a way out");
    EVENTSET_MUST(PAPI_start(set));
    make_traffic();
    finish(set, reads, "after the refusal");
}

int main(void)
{
    eventset_init();
    EVENTSET_MUST(PAPI_thread_init(pthread_self));
    check("portable",
          (const struct expectation[]){{"READS", 4LL * R},
                                       {"WRITES", 4LL * W},
                                       {"READ_BYTES", 4LL * 64 * R},
                                       {"WRITE_BYTES", 4LL * 64 * W},
                                       {"TOTAL_BYTES", 4LL * 64 * (R + W)},
                                       {"ROW_HITS", 4LL * H},
                                       {"ROW_EMPTIES", 4LL * E},
                                       {"ROW_CONFLICTS", 4LL * C},
                                       {"TOTAL_BYTES:socket=1:channel=1", 64LL * (R + W)},
                                       {NULL, 0}});
    check("perf's syntax",
          (const struct expectation[]){{"uncore_mbox_0/inc_sel=0xa,pld=0x0500,iss=0x0/", 2LL * R},
                                       {"uncore_mbox/bbox_cmds_write/", 4LL * W},
                                       {"uncore_bbox_1/event=0xc,counter=1/", 2LL * W},
                                       {NULL, 0}});
    check("on different boxes",
          (const struct expectation[]){{"BBOX_CMDS:READS:channel=0", 2LL * R},
                                       {"BBOX_CMDS:WRITES:channel=1", 2LL * W},
                                       {"DRAM_CMD:RAS:socket=0", 2LL * (E + C)},
                                       {"DRAM_CMD:CAS_WR_CLS:socket=1", 2LL * W},
                                       {NULL, 0}});
    check_two_threads();
    check_refusal();
    PAPI_shutdown();
    return tap_done();
}
