/* SPDX-License-Identifier: BSD-3-Clause */
/* For tests of the allocator: a list of names, parsed and planned for a machine. */
#ifndef TESTS_PLANNING_H
#define TESTS_PLANNING_H

#include <stdlib.h>

#include "alloc/plan.h"
#include "tap.h"
#include "target.h"

struct planning {
    const struct memctl_catalog *catalog;
    size_t n;
    struct memctl_request *requests[MEMCTL_MAX_EVENTS];
    struct memctl_plan plan;
    struct memctl_conflict conflict;
};

static inline _Noreturn void planning_bail_out(const char *what)
{
    printf("Bail out! %s: %s\n", what, memctl_reason());
    exit(EXIT_FAILURE);
}

static inline struct memctl_catalog *planning_target(const char *target)
{
    struct memctl_catalog *catalog = NULL;

    if (target_open(target, &catalog) != MEMCTL_OK)
        planning_bail_out(target);
    return catalog;
}

static inline void planning_add(struct planning *planning, const char *name)
{
    if (planning->n == MEMCTL_MAX_EVENTS ||
        memctl_parse(planning->catalog, name, &planning->requests[planning->n++]) != MEMCTL_OK)
        planning_bail_out(name);
}

static inline int planning_run(struct planning *planning, bool is_multiplexed)
{
    const struct memctl_plan_input input = {
        .requests = (const struct memctl_request *const *)planning->requests,
        .n = planning->n,
        .is_multiplexed = is_multiplexed,
        .attached_socket = MEMCTL_ANY,
        .local_socket = MEMCTL_ANY,
    };

    memctl_plan_free(&planning->plan);
    return memctl_plan_make(planning->catalog->machine, &input, &planning->plan,
                            &planning->conflict);
}

static inline void planning_clear(struct planning *planning)
{
    memctl_plan_free(&planning->plan);
    while (planning->n > 0)
        free(planning->requests[--planning->n]);
}

/* Starts anew with these names, which are separated by spaces. */
static inline int planning_of(struct planning *planning, const char *names, bool is_multiplexed)
{
    char copy[2048];
    char *rest = NULL;

    planning_clear(planning);
    snprintf(copy, sizeof copy, "%s", names);
    for (char *name = strtok_r(copy, " ", &rest); name; name = strtok_r(NULL, " ", &rest))
        planning_add(planning, name);
    return planning_run(planning, is_multiplexed);
}

#endif
