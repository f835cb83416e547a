/* SPDX-License-Identifier: BSD-3-Clause */
/* An ordinary set's estimates on AMD's fabric, against what the lab's model did at a steady rate.
 */
#include "eventset.h"
#include "lab.h"
#include "tap.h"

enum {
    LINE = 64,
    MAX_EVENTS = 4
};

struct event {
    const char *name;
    int socket;
    int channel;
    long long per_read;
    long long per_write;
};

static void take_truth(const struct event *events, long long *truth)
{
    for (size_t i = 0; events[i].name; i++) {
        const struct lab_totals totals = lab_totals(events[i].socket, events[i].channel);

        truth[i] = events[i].per_read * totals.reads + events[i].per_write * totals.writes;
    }
}

/* The set starts and stops between two looks at the model, which bound the true value. */
static void check_set(unsigned int seconds, const struct event *events)
{
    const int set = eventset_new();
    long long truth[4][MAX_EVENTS];
    long long values[MAX_EVENTS];
    double coverage[MAX_EVENTS];

    for (size_t i = 0; events[i].name; i++)
        EVENTSET_MUST(eventset_add(set, "%s", events[i].name));
    take_truth(events, truth[0]);
    EVENTSET_MUST(PAPI_start(set));
    take_truth(events, truth[1]);
    sleep(seconds);
    take_truth(events, truth[2]);
    EVENTSET_MUST(PAPI_stop(set, values));
    take_truth(events, truth[3]);
    EVENTSET_MUST(papi_memctl_coverage(set, coverage));
    for (size_t i = 0; events[i].name; i++) {
        const double least = (double)(truth[2][i] - truth[1][i]);
        const double most = (double)(truth[3][i] - truth[0][i]);

        tap_ok(least > 0 && (double)values[i] > 0.95 * least && (double)values[i] < 1.05 * most,
               "%s is within 5%%", events[i].name);
        tap_ok(coverage[i] > 0 && coverage[i] < 0.9, "and its coverage shows an estimate");
        tap_note("%lld for %.0f to %.0f, with coverage %.3f", values[i], least, most, coverage[i]);
    }
    eventset_free(set);
}

int main(void)
{
    eventset_init();
    check_set(
        2, (const struct event[]){{"TOTAL_BYTES", LAB_ALL, LAB_ALL, LINE, LINE}, {.name = NULL}});
    /* One channel runs an eighth of the time, so a stall of the host weighs eight times as much. */
    check_set(5, (const struct event[]){{"READ_BYTES", LAB_ALL, LAB_ALL, LINE, 0},
                                        {"WRITES", LAB_ALL, LAB_ALL, 0, 1},
                                        {"TOTAL_BYTES:socket=1", 1, LAB_ALL, LINE, LINE},
                                        {"READS:socket=0:channel=7", 0, 7, 1, 0},
                                        {.name = NULL}});
    PAPI_shutdown();
    return tap_done();
}
