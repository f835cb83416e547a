/* SPDX-License-Identifier: BSD-3-Clause */
#include "lease.h"

#include <stdlib.h>
#include <string.h>

/* The outcome of an attempt that met a group which had stopped, and closed it. */
#define TRY_AGAIN MEMCTL_VERDICT_BUSY

void lease_destroy(struct lease *lease)
{
    program_revoke(&lease->program);
    for (size_t i = 0; i < lease->n_groups; i++)
        for (size_t j = 0; j < MEMCTL_BROKER_COUNTERS; j++)
            groups_release(&lease->counters[i][j]);
    free(lease);
}

/* Boxes that had one CPU at discovery move together, so one look serves them all. */
static int find_cpu(const struct memctl_machine *machine, const struct order *order, size_t index,
                    struct memctl_v2_service *services)
{
    const struct memctl_box *box = order->groups[index].box;

    for (size_t i = 0; i < index; i++)
        if (order->groups[i].box->cpu == box->cpu && order->groups[i].box->kind == box->kind) {
            services[index].cpu = services[i].cpu;
            return MEMCTL_OK;
        }
    return memctl_discover_cpu_of(machine, box, &services[index].cpu);
}

/* The event maps that a lease's program needs: one for each request that opened its counters. */
struct maps {
    size_t n;
    const struct event_map *at[MAX_PROGRAM_EVENT_MAPS];
};

/* Adds one group's maps.  Returns whether there is still room for any other group's. */
static bool add_maps(struct maps *maps, const struct counter_ref *counters)
{
    for (size_t i = 0; i < MEMCTL_BROKER_COUNTERS && counters[i].group; i++) {
        size_t j = 0;

        while (j < maps->n && maps->at[j] != counters[i].group->map)
            j++;
        if (j == maps->n)
            maps->at[maps->n++] = counters[i].group->map;
    }
    return maps->n + MEMCTL_BROKER_COUNTERS <= MAX_PROGRAM_EVENT_MAPS;
}

/* It cuts the lease short where one program could read no more.  The client asks for the rest. */
static enum memctl_verdict take_groups(const struct taker *taker, const struct order *order,
                                       struct lease *lease, struct memctl_v2_reply *reply)
{
    struct maps maps = {.n = 0};

    for (reply->n_groups = 0; reply->n_groups < lease->n_groups; reply->n_groups++) {
        const size_t i = reply->n_groups;

        if (find_cpu(taker->machine, order, i, reply->groups) != MEMCTL_OK)
            return MEMCTL_VERDICT_FAILED;

        const enum memctl_verdict verdict =
            groups_take(taker, &order->groups[i], reply->groups[i].cpu, lease->counters[i]);

        if (verdict != MEMCTL_VERDICT_GRANTED)
            return verdict;
        if (!add_maps(&maps, lease->counters[i]))
            lease->n_groups = i + 1;
    }
    for (size_t i = 0; i < lease->n_groups; i++)
        reply->groups[i].n_rotating = groups_rotating_on(order->groups[i].box);
    return MEMCTL_VERDICT_GRANTED;
}

/* ---- By descriptors ---- */

static enum memctl_verdict offer_descriptors(const struct lease *lease, struct reply *reply)
{
    enum memctl_verdict verdict = MEMCTL_VERDICT_GRANTED;

    for (size_t i = 0; i < lease->n_groups; i++) {
        const struct counter_ref *counters = lease->counters[i];
        struct memctl_v2_service *service = &reply->message.groups[i];
        struct group *group = counters[0].group;

        if (group_retire_if_stopped(group)) {
            verdict = TRY_AGAIN;
            continue;
        }
        service->n_fds = (uint32_t)group->perf->n;
        for (size_t j = 0; j < group->perf->n; j++) {
            service->positions[j] = counters[j].position;
            reply->fds[reply->n_fds++] = group->perf->fds[j];
        }
    }
    return verdict;
}

/* ---- By a program ---- */

static struct event_key key_of(const struct group *group, uint8_t position)
{
    return (struct event_key){group->map, group->first_key + position};
}

static bool has_event(const struct program_row *row, struct event_key event)
{
    for (size_t i = 0; i < row->n_events; i++)
        if (row->events[i].map == event.map && row->events[i].key == event.key)
            return true;
    return false;
}

/* Only a group's leader shows that the group has been evicted, so each leader is read too. */
static void fill_row(const struct counter_ref *counters, struct program_row *row)
{
    *row = (struct program_row){.cpu = counters[0].group->cpu,
                                .clock = group_clock(counters[0].group)};
    for (size_t i = 0; i < MEMCTL_BROKER_COUNTERS && counters[i].group; i++)
        row->events[row->n_events++] = key_of(counters[i].group, counters[i].position);
    row->n_counters = row->n_events;
    for (size_t i = 0; i < row->n_counters; i++)
        if (!has_event(row, key_of(counters[i].group, 0)))
            row->events[row->n_events++] = key_of(counters[i].group, 0);
}

static enum memctl_verdict offer_program(struct lease *lease, struct reply *reply)
{
    static struct program_row rows[MEMCTL_BROKER_GROUPS];
    bool is_counting[MEMCTL_BROKER_GROUPS];
    enum memctl_verdict verdict = MEMCTL_VERDICT_GRANTED;

    for (size_t i = 0; i < lease->n_groups; i++)
        fill_row(lease->counters[i], &rows[i]);
    if (program_load(rows, lease->n_groups, &lease->program) != MEMCTL_OK ||
        program_check(&lease->program, rows, lease->n_groups, is_counting) != MEMCTL_OK)
        return MEMCTL_VERDICT_FAILED;
    for (size_t i = 0; i < lease->n_groups; i++)
        for (size_t j = 0; j < rows[i].n_counters && !is_counting[i]; j++)
            if (group_retire_if_stopped(lease->counters[i][j].group))
                verdict = TRY_AGAIN;
    /* A program has no use for `positions`, so the counters' origin travels there. */
    for (size_t i = 0; i < lease->n_groups && verdict == MEMCTL_VERDICT_GRANTED; i++) {
        const struct counter_ref *first = lease->counters[i];

        memcpy(reply->message.groups[i].positions, &first->group->perf->ids[first->position],
               sizeof(uint64_t));
    }
    reply->message.program = program_kind();
    reply->fds[reply->n_fds++] = lease->program.fd;
    reply->fds[reply->n_fds++] = lease->program.results;
    return verdict;
}

/* ---- The whole ---- */

static enum memctl_verdict fill(struct taker taker, const struct order *order, bool has_program,
                                struct reply *reply, struct lease *lease)
{
    *reply = (struct reply){.n_fds = 0};
    taker.map =
        has_program ? event_map_create(lease->n_groups * (MEMCTL_BROKER_COUNTERS + 1)) : NULL;
    if (has_program && !taker.map)
        return MEMCTL_VERDICT_FAILED;

    const enum memctl_verdict verdict = take_groups(&taker, order, lease, &reply->message);

    event_map_release(taker.map);
    if (verdict != MEMCTL_VERDICT_GRANTED)
        return verdict;
    return has_program ? offer_program(lease, reply) : offer_descriptors(lease, reply);
}

static enum memctl_verdict attempt(struct taker taker, const struct order *order, bool has_program,
                                   struct reply *reply, struct lease **result)
{
    const size_t most =
        has_program ? MEMCTL_BROKER_GROUPS : MEMCTL_BROKER_FDS / MEMCTL_BROKER_COUNTERS;
    const size_t n_groups = order->n_groups < most ? order->n_groups : most;
    struct lease *lease = calloc(1, sizeof(*lease) + n_groups * sizeof(lease->counters[0]));

    if (!lease) {
        memctl_set_reason("out of memory");
        return MEMCTL_VERDICT_FAILED;
    }
    lease->program = (struct program){-1, -1, -1};
    lease->n_groups = n_groups;

    const enum memctl_verdict verdict = fill(taker, order, has_program, reply, lease);

    if (verdict == MEMCTL_VERDICT_GRANTED) {
        memctl_set_reason("a lease on %zu groups, read by %s", lease->n_groups,
                          has_program ? "a program" : "their descriptors");
        *result = lease;
    } else {
        reply->n_fds = 0;
        lease_destroy(lease);
    }
    return verdict;
}

enum memctl_verdict lease_create(const struct memctl_machine *machine, const struct order *order,
                                 uid_t uid, bool has_program, struct reply *reply,
                                 struct lease **lease)
{
    const struct taker taker = {machine, uid, NULL};
    enum memctl_verdict verdict = attempt(taker, order, has_program, reply, lease);

    if (verdict == TRY_AGAIN)
        verdict = attempt(taker, order, has_program, reply, lease);
    if (verdict != TRY_AGAIN)
        return verdict;
    memctl_set_reason("the counters stop as soon as they are opened; try again");
    return MEMCTL_VERDICT_FAILED;
}
