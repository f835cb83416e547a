/* SPDX-License-Identifier: BSD-3-Clause */
/* memctl, and PAPI's perf_event_uncore with one event for each counter. */
#include "contender.h"
#include "events/decode.h"
#include "eventset.h"

static int memctl_set;
static int uncore_set;
static long long values[MAX_COUNTERS];

static bool build_memctl(const struct job *job)
{
    memctl_set = eventset_new();
    for (size_t i = 0; i < job->n_names; i++)
        EVENTSET_MUST(eventset_add(memctl_set, "%s", job->names[i]));
    return true;
}

static bool add_counter(const struct job *job, const struct memctl_box *box,
                        const struct memctl_counter *counter)
{
    const char *pmu = job->machine->kinds[box->kind].type->libpfm;
    struct memctl_encoding encoding;
    const struct memctl_entry *entry =
        memctl_decode(job->catalog, box->kind, counter->words, &encoding);
    MEMCTL_TEXT(name, 256);

    if (!pmu || !entry)
        return false;
    memctl_text_add(&name, "%s%d::%s:cpu=%d", pmu, box->number, entry->name, box->cpu);
    return PAPI_add_named_event(uncore_set, name.data) == PAPI_OK;
}

static bool build_uncore(const struct job *job)
{
    uncore_set = eventset_new();
    for (size_t box = 0; box < job->machine->n_boxes; box++) {
        const struct memctl_box_plan *box_plan = job->plan.plan_of_box[box];

        for (size_t i = 0; box_plan && i < box_plan->passes->pass.n_counters; i++)
            if (!add_counter(job, &job->machine->boxes[box], &box_plan->passes->pass.counters[i])) {
                eventset_free(uncore_set);
                return false;
            }
    }
    return true;
}

#define CONTENDER(who, title)                                                                      \
    static void start_##who(void)                                                                  \
    {                                                                                              \
        EVENTSET_MUST(PAPI_start(who##_set));                                                      \
    }                                                                                              \
    static void read_##who(void)                                                                   \
    {                                                                                              \
        EVENTSET_MUST(PAPI_read(who##_set, values));                                               \
    }                                                                                              \
    static void read_and_reset_##who(void)                                                         \
    {                                                                                              \
        EVENTSET_MUST(PAPI_read(who##_set, values));                                               \
        EVENTSET_MUST(PAPI_reset(who##_set));                                                      \
    }                                                                                              \
    static void stop_##who(void)                                                                   \
    {                                                                                              \
        EVENTSET_MUST(PAPI_stop(who##_set, values));                                               \
    }                                                                                              \
    static void destroy_##who(void)                                                                \
    {                                                                                              \
        eventset_free(who##_set);                                                                  \
    }                                                                                              \
    const struct contender who##_contender = {title,        build_##who,          start_##who,     \
                                              read_##who,   read_and_reset_##who, stop_##who,      \
                                              destroy_##who}

CONTENDER(memctl, "memctl");
CONTENDER(uncore, "perf_event_uncore");
