/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * usage: multiplex nhmex|wsmex|snbep steady|check|short|survey, in that guest
 *
 *   steady   multiplexed counts, against the model's true traffic, under CLOCK=instructions
 *   check    bursts, and events that must count together
 *   short    a region in which only one pass runs; slow the kernel's rotation first
 *   survey   a table of the error by the length of the region, for docs/conflicts.md
 */
#include <math.h>

#include "eventset.h"
#include "lab.h"
#include "samples.h"
#include "seeded.h"
#include "tap.h"

enum {
    MOST_EVENTS = 9,
    SURVEY_RUNS = 15
};

#define TOLERANCE 0.05

/* What the model has an event count, and the :group that it gets, if any. */
struct event {
    const char *name;
    int per_read, per_write;
    int group;
};

struct machine {
    const char *name;
    int n_passes;
    const char *too_much[3]; /* for one group */
    struct event events[MOST_EVENTS];
};

static const struct machine machines[] = {
    {"nhmex",
     3,
     {"BBOX_CMDS:READS", "BBOX_CMDS:WRITES"},
     {{"BBOX_CMDS:READS", 1, 0, 1},
      {"BBOX_CMDS:WRITES", 0, 1, 2},
      {"DRAM_CMD:CAS_RD_CLS", 1, 0, 1},
      {"DRAM_CMD:CAS_WR_CLS", 0, 1, 2},
      {"DRAM_CMD:RAS", 1, 1, 3},
      {"CYCLES", 4, 4, 3}}},
    {"wsmex",
     2,
     {"DRAM_CMD:RAS", "DRAM_CMD:PRE", "DRAM_CMD:RFR"},
     {{"BBOX_CMDS:READS", 1, 0, 1},
      {"BBOX_CMDS:WRITES", 0, 1, 2},
      {"DRAM_CMD:CAS_RD_CLS", 1, 0, 1},
      {"DRAM_CMD:CAS_WR_CLS", 0, 1, 2},
      {"DRAM_CMD:RAS", 1, 1, 0},
      {"ROW_EMPTIES", 1, 1, 0},
      {"PGT_PAGE_EV2:AUTO_CLS", 3, 3, 0}}},
    {"snbep",
     2,
     {"ROW_HITS", "RPQ_INSERTS", "WPQ_INSERTS"},
     {{"READS", 1, 0, 1},
      {"WRITES", 0, 1, 2},
      {"RPQ_INSERTS", 1, 0, 1},
      {"WPQ_INSERTS", 0, 1, 2},
      {"RPQ_CYCLES_NE", 2, 0, 1},
      {"WPQ_CYCLES_NE", 0, 3, 2},
      {"RPQ_OCCUPANCY", 6, 0, 1},
      {"WPQ_OCCUPANCY", 0, 15, 2}}},
};

static const struct event *events;
static size_t n_events;

static int new_multiplexed_set(void)
{
    const int set = eventset_new();

    EVENTSET_MUST(PAPI_assign_eventset_component(set, PAPI_get_component_index("memctl")));
    EVENTSET_MUST(PAPI_set_multiplex(set));
    return set;
}

static int set_of_all(bool has_groups)
{
    const int set = new_multiplexed_set();

    for (const struct event *event = events; event < events + n_events; event++)
        EVENTSET_MUST(has_groups && event->group
                          ? eventset_add(set, "%s:group=%d", event->name, event->group)
                          : eventset_add(set, "%s", event->name));
    return set;
}

/* Stops a set even if not every pass has run; returns whether all had. */
static bool stop(int set, long long *counts)
{
    if (PAPI_stop(set, counts) == PAPI_OK)
        return true;
    EVENTSET_MUST(PAPI_reset(set));
    EVENTSET_MUST(PAPI_stop(set, counts));
    return false;
}

/* ---- A steady rate ---- */

static double truth(const struct event *event, struct lab_totals from, struct lab_totals to)
{
    return (double)(event->per_read * (to.reads - from.reads) +
                    event->per_write * (to.writes - from.writes));
}

/*
 * The worst event's relative error, or infinity if there are no counts.  The truth lies between the
 * traffic just inside the region and that just outside it.
 */
static double error_over(int set, double length_ms, size_t *n_reads)
{
    long long counts[MOST_EVENTS];
    const struct lab_totals before = lab_totals(LAB_ALL, LAB_ALL);

    EVENTSET_MUST(PAPI_start(set));

    const struct lab_totals first = lab_totals(LAB_ALL, LAB_ALL);
    double worst = 0;

    if (!n_reads)
        usleep((useconds_t)(length_ms * 1000));
    for (const double end = samples_now_ms(CLOCK_MONOTONIC) + length_ms;
         n_reads && samples_now_ms(CLOCK_MONOTONIC) < end;)
        *n_reads += PAPI_read(set, counts) == PAPI_OK;

    const struct lab_totals last = lab_totals(LAB_ALL, LAB_ALL);

    if (!stop(set, counts))
        return INFINITY;

    const struct lab_totals after = lab_totals(LAB_ALL, LAB_ALL);

    for (size_t i = 0; i < n_events; i++) {
        worst = fmax(worst, 1 - (double)counts[i] / truth(&events[i], first, last));
        worst = fmax(worst, (double)counts[i] / truth(&events[i], before, after) - 1);
    }
    return worst;
}

static void check_steady(int set, bool is_reading)
{
    size_t n_reads = 0;

    lab_ctl("rate 10 3");

    const double error = error_over(set, 200, is_reading ? &n_reads : NULL);

    lab_ctl("reset");
    tap_ok(error <= TOLERANCE && is_reading == (n_reads > 0),
           "a steady rate, with %zu reads on the way, is within 5%%: %.2f%%", n_reads, 100 * error);
}

static void check_coverage(int set, int n_passes)
{
    double shares[MOST_EVENTS];
    bool is_even = true;

    EVENTSET_MUST(papi_memctl_coverage(set, shares));
    for (size_t i = 0; i < n_events; i++)
        is_even &= fabs(shares[i] * n_passes - 1) < 0.5;
    if (tap_ok(is_even, "each event counted for about 1/%d of the time", n_passes))
        return;
    for (size_t i = 0; i < n_events; i++)
        tap_note("%s: %.3f", events[i].name, shares[i]);
}

/* ---- Bursts ---- */

static void burst(uint64_t *seed)
{
    if (seeded_below(seed, 4) == 0)
        lab_ctl("traffic %zu %zu", seeded_below(seed, 1000000), seeded_below(seed, 1000000));
    usleep((useconds_t)seeded_below(seed, 3000));
}

static void check_bursts(int set)
{
    long long counts[MOST_EVENTS];
    long long previous[MOST_EVENTS] = {0};
    uint64_t seed = 1;
    size_t n_reads = 0;
    size_t n_wrong = 0;

    EVENTSET_MUST(PAPI_start(set));
    for (int i = 0; i < 400; i++) {
        burst(&seed);
        if (PAPI_read(set, counts) != PAPI_OK) {
            n_wrong += n_reads > 0; /* only until every pass has run */
            continue;
        }
        n_reads++;
        for (size_t j = 0; j < n_events; j++)
            n_wrong += counts[j] < previous[j];
        memcpy(previous, counts, sizeof previous);
    }
    EVENTSET_MUST(PAPI_stop(set, counts));
    for (size_t j = 0; j < n_events; j++)
        n_wrong += counts[j] <= 0;
    tap_is_int((long long)n_wrong, 0, "under bursts, no count falls in %zu reads", n_reads);
}

/* Events of one group count multiples of the same traffic, and see the same bursts. */
static void check_groups(void)
{
    const int set = set_of_all(true);
    long long counts[MOST_EVENTS];
    uint64_t seed = 2;

    EVENTSET_MUST(PAPI_start(set));
    for (int i = 0; i < 200; i++)
        burst(&seed);
    EVENTSET_MUST(PAPI_stop(set, counts));
    for (size_t i = 0; i < n_events; i++) {
        size_t first = 0;

        while (events[first].group != events[i].group)
            first++;
        if (first == i || events[i].group == 0)
            continue;

        const double factor = (double)(events[i].per_read + events[i].per_write) /
                              (events[first].per_read + events[first].per_write);

        tap_ok(counts[i] > 0 && fabs((double)counts[i] / (double)counts[first] / factor - 1) < 1e-5,
               "under bursts, %s stays %g times %s of its group", events[i].name, factor,
               events[first].name);
    }
    eventset_free(set);
}

static void check_overfull_group(const struct machine *machine)
{
    const int set = new_multiplexed_set();
    size_t last = machine->too_much[2] ? 2 : 1;

    for (size_t i = 0; i < last; i++)
        EVENTSET_MUST(eventset_add(set, "%s:group=1", machine->too_much[i]));
    tap_is_int(eventset_add(set, "%s:group=1", machine->too_much[last]), PAPI_ECNFLCT,
               "a group that cannot fit is refused");
    tap_contains(papi_memctl_last_error(), "another :group", "with the remedy");
    tap_is_int(eventset_add(set, "%s:group=2", machine->too_much[last]), PAPI_OK, "which works");
    eventset_free(set);
}

/* ---- The four uses ---- */

static int steady(const struct machine *machine, int set)
{
    check_steady(set, false);
    check_coverage(set, machine->n_passes);
    check_steady(set, true);
    return tap_done();
}

static int check(const struct machine *machine, int set)
{
    check_bursts(set);
    check_groups();
    check_overfull_group(machine);
    return tap_done();
}

static int check_short(int set)
{
    long long counts[MOST_EVENTS];
    double shares[MOST_EVENTS];
    size_t n_missing = 0;
    size_t n_counted = 0;

    lab_ctl("rate 10 3");
    EVENTSET_MUST(PAPI_start(set));
    usleep(10000);
    tap_is_int(PAPI_read(set, counts), PAPI_ECLOST, "a read before every pass has run fails");
    tap_contains(papi_memctl_last_error(), "longer region", "and says what to do");
    tap_is_int(PAPI_stop(set, counts), PAPI_ECLOST, "so does a stop");
    tap_is_int(PAPI_reset(set), PAPI_OK, "a reset succeeds");
    usleep(10000);
    tap_is_int(PAPI_stop(set, counts), PAPI_OK, "and then the stop");
    lab_ctl("reset");
    EVENTSET_MUST(papi_memctl_coverage(set, shares));
    for (size_t i = 0; i < n_events; i++) {
        n_missing += counts[i] == -1 && shares[i] <= 0;
        n_counted += counts[i] > 0 && shares[i] > 0;
    }
    tap_ok(n_missing > 0 && n_missing + n_counted == n_events,
           "the %zu events that never ran are -1, with no coverage; none is 0", n_missing);
    return tap_done();
}

static void survey_length(int set, double length_ms, size_t *n_reads)
{
    double errors[SURVEY_RUNS];
    size_t n = 0;

    for (int run = 0; run < SURVEY_RUNS; run++) {
        errors[n] = error_over(set, length_ms, n_reads);
        n += isinf(errors[n]) ? 0 : 1;
    }
    printf(" %9zu", SURVEY_RUNS - n);
    if (n == 0) {
        printf(" %8s %8s", "-", "-");
        return;
    }
    printf(" %7.1f%%", 100 * samples_median(errors, n));
    printf(" %7.1f%%", 100 * errors[n - 1]);
}

static int survey(const struct machine *machine, int set)
{
    static const double lengths_ms[] = {2, 5, 10, 20, 50, 100, 200, 500};
    size_t n_reads = 0;

    printf("%s, %d passes: the worst event's error in %d runs, read at the end | all the time\n",
           machine->name, machine->n_passes, SURVEY_RUNS);
    puts("region ms  no count   median    worst  no count   median    worst");
    lab_ctl("rate 10 3");
    for (size_t i = 0; i < sizeof lengths_ms / sizeof lengths_ms[0]; i++) {
        printf("%9.0f", lengths_ms[i]);
        survey_length(set, lengths_ms[i], NULL);
        survey_length(set, lengths_ms[i], &n_reads);
        putchar('\n');
    }
    lab_ctl("reset");
    return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
    const struct machine *end = machines + sizeof machines / sizeof machines[0];
    const struct machine *machine = machines;

    while (argc == 3 && machine < end && strcmp(machine->name, argv[1]) != 0)
        machine++;
    if (argc != 3 || machine == end)
        return EXIT_FAILURE;
    for (events = machine->events; events[n_events].name;)
        n_events++;
    eventset_init();
    EVENTSET_MUST(PAPI_multiplex_init());

    const int set = set_of_all(false);

    if (strcmp(argv[2], "survey") == 0)
        return survey(machine, set);
    if (strcmp(argv[2], "steady") == 0)
        return steady(machine, set);
    return strcmp(argv[2], "short") == 0 ? check_short(set) : check(machine, set);
}
