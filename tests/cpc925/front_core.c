/* SPDX-License-Identifier: BSD-3-Clause */
/* The scenarios without PAPI, for the sanitizers and for big-endian code. */
#include "front.h"
#include "tables.h"
#include "scratch.h"

struct front_set {
    struct memctl_set *set;
    size_t n;
    struct memctl_request *requests[MOST_EVENTS];
};

static struct memctl *core;

static enum outcome outcome_of(int status)
{
    static const int statuses[] = {[DONE] = MEMCTL_OK,
                                   [CONFLICT] = MEMCTL_CONFLICT,
                                   [LOST] = MEMCTL_LOST,
                                   [UNSUPPORTED] = MEMCTL_UNSUPPORTED,
                                   [INVALID] = MEMCTL_INVALID};
    enum outcome outcome = DONE;

    while (outcome < OTHER_FAILURE && statuses[outcome] != status)
        outcome++;
    return outcome;
}

static void must(int status)
{
    scratch_must(status == MEMCTL_OK, memctl_reason());
}

/* No fork handlers: the back end must notice a fork by itself. */
void front_open(void)
{
    front_close();
    scratch_write("sys/firmware/devicetree/base/u3@0,f8000000/name", "u3", 3);
    must(memctl_open_host(&(struct memctl_host){.root = scratch_top.text}, &core));
}

void front_close(void)
{
    memctl_close(core);
    core = NULL;
}

struct front_set *front_new(const char *names)
{
    struct front_set *set = calloc(1, sizeof(*set));
    char *copy = strdup(names);
    size_t slot = 0;

    must(
        memctl_set_create(core, (struct memctl_options){.attached_socket = MEMCTL_ANY}, &set->set));
    for (char *rest = copy; rest; set->n++) {
        must(memctl_request_create(core, strsep(&rest, " "), MEMCTL_FOR_COUNTING,
                                   &set->requests[set->n]));
        must(memctl_set_add(set->set, set->requests[set->n], &slot));
    }
    free(copy);
    return set;
}

void front_free(struct front_set *set)
{
    memctl_set_destroy(set->set);
    for (size_t i = 0; i < set->n; i++)
        free(set->requests[i]);
    free(set);
}

enum outcome front_start(struct front_set *set)
{
    return outcome_of(memctl_set_start(set->set));
}

enum outcome front_read(struct front_set *set, long long *values)
{
    const struct memctl_value *own = memctl_set_values(set->set);
    const int status = memctl_set_read(set->set);

    for (size_t i = 0; i < set->n && status == MEMCTL_OK; i++)
        values[i] = own[i].count;
    return outcome_of(status);
}

enum outcome front_reset(struct front_set *set)
{
    return outcome_of(memctl_set_reset(set->set));
}

enum outcome front_stop(struct front_set *set, long long *values)
{
    const enum outcome outcome = front_read(set, values);

    if (outcome == DONE)
        memctl_set_stop(set->set);
    return outcome;
}

bool front_give_up(struct front_set *set)
{
    memctl_set_stop(set->set);
    return memctl_set_values(set->set)[0].state == MEMCTL_VALUE_LOST;
}

const char *front_reason(void)
{
    return memctl_reason();
}
