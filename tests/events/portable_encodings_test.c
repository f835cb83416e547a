/* SPDX-License-Identifier: BSD-3-Clause */
/* The portable events against tests/events/portable-encodings.txt, and their top rates. */
#include "names/request.h"
#include "tap.h"
#include "target.h"

#define FACTS "tests/events/portable-encodings.txt"

/* Fastest: the stock memory of the fastest model, in MT/s on one box's 8 bytes. */
static const struct {
    const char *name;
    uint32_t fastest;
} targets[] = {
    {"snbep", 1600},      {"ivbep", 1866},     {"hswep", 2133}, {"bdx", 2400},
    {"skx", 3200},        {"icx", 3200},       {"spr", 5600},   {"gnr", 8800 / 2},
    {"client", 2 * 3733}, {"client-fr", 8533}, {"zen4", 5200},  {"zen5", 6400},
};

static bool is_among(const char *target, char *names)
{
    while (names)
        if (strcmp(strsep(&names, ","), target) == 0)
            return true;
    return false;
}

/* Leaves the line in `line`, and returns its counters; NULL if there is none for the event. */
static char *find_fact(const char *target, const char *event, char *line, int size)
{
    FILE *file = fopen(FACTS, "r");
    char *counters = NULL;

    while (file && !counters && fgets(line, size, file)) {
        char *rest = NULL;
        char *names = strtok_r(line, " \n", &rest);

        if (names && is_among(target, names) && strcmp(strtok_r(NULL, " ", &rest), event) == 0)
            counters = rest;
    }
    if (file)
        fclose(file);
    return counters;
}

static bool has_summands(const struct memctl_request *request, char *counters, long factor)
{
    size_t n = 0;

    for (; strchr(counters, ':'); n++) {
        const long weight = strtol(counters, &counters, 10);
        const uint64_t config = strtoull(counters + 1, &counters, 16);

        if (n == request->n_summands || request->summands[n].weight != factor * weight ||
            !memctl_same_words(request->summands[n].need.choices[0].own,
                               (const uint64_t[MEMCTL_WORDS]){config}))
            return false;
    }
    return n == request->n_summands;
}

static void check_event(const struct memctl_catalog *catalog, const char *event, const char *fact,
                        long factor)
{
    const char *target = catalog->machine->controller->name;
    struct memctl_request *request = NULL;
    char line[256];
    char *counters = find_fact(target, fact, line, sizeof(line));
    const int status = memctl_parse(catalog, event, &request);

    if (counters)
        tap_ok(request && has_summands(request, counters, factor), "%s: %s", target, event);
    else
        tap_is_int(status, MEMCTL_NO_EVENT, "%s has no %s", target, event);
    free(request);
}

static uint32_t top_rate_of(const struct memctl_catalog *catalog, const char *event)
{
    struct memctl_request *request = NULL;
    const uint32_t rate = memctl_parse(catalog, event, &request) == MEMCTL_OK
                              ? request->summands[0].need.choices[0].top_rate
                              : 0;

    free(request);
    return rate;
}

/* A torn read adds 2^32, of which 2^31 is tolerated. */
static void check_rates(const struct memctl_catalog *catalog, uint32_t fastest)
{
    const uint32_t reads = top_rate_of(catalog, "READS");

    tap_ok(reads >= fastest / 8 && reads == top_rate_of(catalog, "WRITES"),
           "%s: the top rate admits the fastest memory", catalog->machine->controller->name);
    tap_ok(reads * 500000ULL < 1ULL << 31, "and shows a tear between reads half a second apart");
}

int main(void)
{
    static const char *const counts[] = {"READS", "WRITES", "ROW_HITS", "ROW_EMPTIES",
                                         "ROW_CONFLICTS"};
    struct memctl_catalog *catalog = NULL;

    for (size_t i = 0; i < MEMCTL_COUNT(targets); i++) {
        if (!tap_is_int(target_open(targets[i].name, &catalog), 0, "%s opens", targets[i].name) ||
            !catalog)
            continue;
        for (size_t j = 0; j < MEMCTL_COUNT(counts); j++)
            check_event(catalog, counts[j], counts[j], 1);
        check_event(catalog, "READ_BYTES", "READS", 64);
        check_event(catalog, "WRITE_BYTES", "WRITES", 64);
        check_rates(catalog, targets[i].fastest);
        target_close(catalog);
    }
    tap_ok(target_open("skx", &catalog) == MEMCTL_OK &&
               top_rate_of(catalog, "CAS_COUNT:RD:t=1:i") >= 1600,
           "inverted, it may count every clock");
    target_close(catalog);
    return tap_done();
}
