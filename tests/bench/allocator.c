/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * What the allocator costs, on Westmere-EX, whose table has the most choices.  Times are this
 * thread's CPU time, and each is also given as a share of its target.
 */
#include <papi.h>

#include "planning.h"
#include "samples.h"

#define TARGET "wsmex"
#define ADD_TARGET_US 50.0
#define PLAN_TARGET_US 1e6

enum {
    ADDS = 2000,
    PLANS = 50
};

static double now_us(void)
{
    return 1e3 * samples_now_ms(CLOCK_THREAD_CPUTIME_ID);
}

/* ---- An add, through PAPI and by name ---- */

static void require(int result, int expected, const char *what)
{
    if (result == expected)
        return;
    fprintf(stderr, "%s: %s\n", what, PAPI_strerror(result));
    exit(EXIT_FAILURE);
}

static void time_add(const char *what, const char *const six[6], const char *seventh, int expected)
{
    static double times[ADDS];
    int set = PAPI_NULL;

    require(PAPI_create_eventset(&set), PAPI_OK, "a new set");
    for (size_t i = 0; i < 6; i++)
        require(PAPI_add_named_event(set, six[i]), PAPI_OK, six[i]);
    for (size_t i = 0; i < ADDS; i++) {
        const double start = now_us();
        const int result = PAPI_add_named_event(set, seventh);

        times[i] = now_us() - start;
        require(result, expected, seventh);
        if (result == PAPI_OK)
            require(PAPI_remove_named_event(set, seventh), PAPI_OK, seventh);
    }

    const double time = samples_median(times, ADDS);

    printf("%-34s %9.1f %9.2f\n", what, time, time / ADD_TARGET_US);
}

static void time_adds(void)
{
    static const char *const roomy[] = {
        "memctl:::READS",       "memctl:::WRITES",       "memctl:::BBOX_RSP:ACK",
        "memctl:::ROW_EMPTIES", "memctl:::DRAM_CMD:RAS", "memctl:::READ_BYTES",
    };
    static const char *const full[] = {
        "memctl:::READS",       "memctl:::BBOX_RSP:ACK", "memctl:::MEM_ECC_ERR",
        "memctl:::SMI_CRC_ERR", "memctl:::DRAM_CMD:RAS", "memctl:::DRAM_CMD:PRE",
    };

    setenv("PAPI_MEMCTL_TARGET", TARGET, 1);
    require(PAPI_library_init(PAPI_VER_CURRENT), PAPI_VER_CURRENT, "PAPI_library_init");
    printf("%-34s %9s %9s\n", "Add to a six-event set", "median us", "/ 50 us");
    time_add("accepted", roomy, "memctl:::DRAM_CMD:PRE", PAPI_OK);
    time_add("refused, on a field", full, "memctl:::BBOX_CMDS:WRITES", PAPI_ECNFLCT);
    time_add("refused, on the slots", full, "memctl:::FAST_RESET", PAPI_ECNFLCT);
    time_add("refused, on the counters", full, "memctl:::CYCLES", PAPI_ECNFLCT);
    PAPI_shutdown();
}

/* ---- Plans ---- */

static bool is_taken(const struct planning *planning, const struct memctl_entry *entry, int socket)
{
    for (size_t i = 0; i < planning->n; i++)
        if (planning->requests[i]->entry == entry &&
            planning->requests[i]->scope.at.socket == socket)
            return true;
    return false;
}

/* Distinct names.  The table has under 200 events, so a large set has them by socket too. */
static void draw_events(struct planning *planning, size_t n, unsigned short seed[3])
{
    const struct memctl_catalog *catalog = planning->catalog;

    planning_clear(planning);
    while (planning->n < n) {
        const struct memctl_entry *entry =
            &catalog->entries[(size_t)nrand48(seed) % catalog->n_entries];
        const int socket = n > 128 ? (int)(nrand48(seed) % 3) - 1 : MEMCTL_ANY;
        char name[2 * MEMCTL_MAX_NAME];

        if (entry->n_subevents > 0 || is_taken(planning, entry, socket))
            continue;
        snprintf(name, sizeof name, socket == MEMCTL_ANY ? "%s" : "%s:socket=%d", entry->name,
                 socket);
        planning_add(planning, name);
    }
}

static void time_plans(struct planning *planning, size_t n)
{
    unsigned short seed[3] = {1, 2, 3};
    double times[PLANS];
    size_t n_passes = 0;
    size_t n_optimal = 0;

    for (size_t i = 0; i < PLANS; i++) {
        draw_events(planning, n, seed);

        const double start = now_us();

        if (planning_run(planning, true) != MEMCTL_OK)
            planning_bail_out("a plan");
        times[i] = now_us() - start;
        n_passes += planning->plan.most_passes;
        n_optimal += planning->plan.is_optimal;
    }

    const double middle = samples_median(times, PLANS);

    printf("%6zu %10.2f %10.2f %10.4f %8.1f %5zu/%d\n", n, middle / 1e3, times[PLANS - 1] / 1e3,
           times[PLANS - 1] / PLAN_TARGET_US, (double)n_passes / PLANS, n_optimal, PLANS);
}

int main(void)
{
    static struct planning planning;
    struct memctl_catalog *catalog = planning_target(TARGET);

    time_adds();
    planning.catalog = catalog;
    printf("\nPlan for a multiplexed set of random events\n%6s %10s %10s %10s %8s %8s\n", "events",
           "median ms", "worst ms", "worst / 1s", "passes", "optimal");
    for (size_t n = 8; n <= MEMCTL_MAX_EVENTS; n *= 2)
        time_plans(&planning, n);
    planning_clear(&planning);
    target_close(catalog);
    return EXIT_SUCCESS;
}
