/* SPDX-License-Identifier: BSD-3-Clause */
#include "groups.h"

#include <stdlib.h>
#include <string.h>

static struct group *running; /* all that are not retired */

static bool is_on(const struct group *group, const struct memctl_box *box)
{
    return group->box.at.socket == box->at.socket && group->box.at.die == box->at.die &&
           group->box.at.channel == box->at.channel && strcmp(group->box.pmu, box->pmu) == 0;
}

/* ---- Closing ---- */

/* Closing disables the group, which matters since maps and clients may hold its events longer. */
static void retire(struct group *group)
{
    struct group **link = &running;

    while (*link != group)
        link = &(*link)->next;
    *link = group->next;
    memctl_perf_ops.close(group->perf, false);
    group->perf = NULL;
    for (uint32_t i = 0; group->map && i <= group->pass.n_counters; i++)
        event_map_remove(group->map, group->first_key + i);
}

static void discard(struct group *group)
{
    if (group->perf)
        retire(group);
    event_map_release(group->map);
    free(group);
}

void groups_release(struct counter_ref *ref)
{
    if (ref->group && --ref->group->n_uses == 0)
        discard(ref->group);
    ref->group = NULL;
}

/* A read() here could overlap a program's run on another CPU; see program.c. */
static bool stands_still(const struct group *group)
{
    struct memctl_reading first;
    struct memctl_reading second;

    if (!group->map)
        return memctl_perf_ops.read(group->perf, &first) != MEMCTL_OK ||
               memctl_perf_ops.read(group->perf, &second) != MEMCTL_OK ||
               second.enabled_ns == first.enabled_ns;

    struct program_row row = {.cpu = group->cpu, .clock = group_clock(group)};
    struct program program;
    bool is_counting = true;

    for (uint32_t i = 0; i < group->pass.n_counters; i++)
        row.events[i] = (struct event_key){group->map, group->first_key + i};
    row.n_counters = row.n_events = group->pass.n_counters;
    if (program_load(&row, 1, &program) == MEMCTL_OK) {
        program_check(&program, &row, 1, &is_counting);
        program_revoke(&program);
    }
    return !is_counting;
}

/* Where perf's times jitter, they may stand still until the next tick. */
static bool has_stopped(const struct group *group)
{
    if (!stands_still(group))
        return false;

    const uint64_t jitter = memctl_perf_jitter_ns();

    if (jitter > 0)
        memctl_sleep(jitter);
    return jitter == 0 || stands_still(group);
}

bool group_retire_if_stopped(struct group *group)
{
    if (group->perf && has_stopped(group))
        retire(group);
    return !group->perf;
}

/* A group that the kernel has moved to another CPU has lost time, and its programs cannot follow.
 */
static void retire_moved(const struct memctl_box *box, int cpu)
{
    for (struct group *group = running, *next = NULL; group; group = next) {
        next = group->next;
        if (is_on(group, box) && group->cpu != cpu)
            retire(group);
    }
}

/* ---- Finding counters that run already ---- */

static bool may_serve(const struct group *group, const struct taker *taker,
                      const struct wanted_group *wanted)
{
    return is_on(group, wanted->box) && (group->is_pinned || !wanted->is_pinned) &&
           (taker->map ? group->map != NULL : !group->map && group->uid == taker->uid);
}

/* Gives the group's counters to those references that have none.  Returns how many it gave. */
static size_t match(struct group *group, const struct memctl_pass *pass, struct counter_ref *refs)
{
    size_t n = 0;

    for (size_t position = 0; position < group->pass.n_counters; position++)
        for (size_t i = 0; i < pass->n_counters; i++)
            if (!refs[i].group &&
                memctl_same_words(pass->counters[i].words, group->pass.counters[position].words)) {
                refs[i] = (struct counter_ref){group, (uint8_t)position};
                n++;
                break;
            }
    return n;
}

static bool covers(struct group *group, const struct memctl_pass *pass)
{
    struct counter_ref refs[MEMCTL_BROKER_COUNTERS] = {{NULL, 0}};

    return match(group, pass, refs) == pass->n_counters;
}

bool groups_cover(const struct wanted_group *wanted)
{
    for (struct group *group = running; group; group = group->next)
        if (group->map && group->is_pinned && is_on(group, wanted->box) &&
            covers(group, &wanted->pass))
            return true;
    return false;
}

/* Pinned counters all run all the time, so a program can take them from different groups. */
static void find(const struct taker *taker, const struct wanted_group *wanted,
                 struct counter_ref *refs)
{
    for (struct group *group = running; group; group = group->next)
        if (may_serve(group, taker, wanted) &&
            ((taker->map && wanted->is_pinned) || covers(group, &wanted->pass)))
            match(group, &wanted->pass, refs);
}

/* ---- Opening the others ---- */

/* What the running groups take of a box, in counters that any event may use. */
struct load {
    size_t pinned;
    size_t largest_rotating;
    const struct group *pinned_group; /* any one of each kind */
    const struct group *rotating_group;
};

static size_t count_general(const struct memctl_box_type *type, const struct memctl_pass *pass)
{
    size_t n = 0;

    for (size_t i = 0; i < pass->n_counters; i++) {
        struct memctl_encoding encoding = {{0}, {0}};

        memcpy(encoding.words, pass->counters[i].words, sizeof(encoding.words));
        n += (memctl_choice_make(type, &encoding).counters & type->counters) != 0;
    }
    return n;
}

static struct load load_of(const struct memctl_box_type *type, const struct memctl_box *box)
{
    struct load load = {0, 0, NULL, NULL};

    for (const struct group *group = running; group; group = group->next) {
        if (!is_on(group, box))
            continue;

        const size_t n = count_general(type, &group->pass);

        if (group->is_pinned) {
            load.pinned += n;
            load.pinned_group = group;
        } else if (n > load.largest_rotating) {
            load.largest_rotating = n;
            load.rotating_group = group;
        }
    }
    return load;
}

static enum memctl_verdict refuse_taken(const struct taker *taker, const struct memctl_box *box,
                                        const struct group *other)
{
    MEMCTL_TEXT(where, 96);
    const bool is_private = other->uid != taker->uid && (!taker->map || !other->map);

    memctl_box_describe(taker->machine, box, &where);
    memctl_set_reason("on %s, a%s set of uid %u leaves too few counters; %s", where.data,
                      other->is_pinned ? "" : " multiplexed", other->uid,
                      is_private ? "wait for it to stop, since users share counters only where the "
                                   "broker and both programs may use BPF (Linux 5.19 or later)"
                                 : "wait for it to stop, or give both the same events, which they "
                                   "then share");
    return MEMCTL_VERDICT_TAKEN;
}

/* The kernel would let pinned groups starve a multiplexed one without a word. */
static enum memctl_verdict check_room(const struct taker *taker, const struct wanted_group *wanted,
                                      const struct memctl_pass *pass)
{
    const struct memctl_box_type *type = taker->machine->kinds[wanted->box->kind].type;
    const struct load load = load_of(type, wanted->box);
    const struct group *other = wanted->is_pinned ? load.rotating_group : load.pinned_group;
    const size_t n = count_general(type, pass);
    size_t n_opened = pass->n_counters;

    if (other && n > 0 &&
        load.pinned + n + (wanted->is_pinned ? load.largest_rotating : 0) >
            (size_t)__builtin_popcount(type->counters))
        return refuse_taken(taker, wanted->box, other);
    for (const struct group *group = running; group; group = group->next)
        n_opened += group->uid == taker->uid ? group->pass.n_counters : 0;
    if (n_opened <= MAX_USER_COUNTERS)
        return MEMCTL_VERDICT_GRANTED;
    memctl_set_reason("it keeps at most %d counters open for one user; stop some sets",
                      MAX_USER_COUNTERS);
    return MEMCTL_VERDICT_REFUSED;
}

static enum memctl_verdict refuse_crowded(const struct taker *taker, const struct memctl_box *box)
{
    const struct load load = load_of(taker->machine->kinds[box->kind].type, box);
    MEMCTL_TEXT(where, 96);

    if (load.pinned_group)
        return refuse_taken(taker, box, load.pinned_group);
    memctl_box_describe(taker->machine, box, &where);
    memctl_set_reason("on %s, another process has pinned the counters without a lease from "
                      "papi_memctld, so they cannot be shared; wait for it to stop",
                      where.data);
    return MEMCTL_VERDICT_CONFLICT;
}

/* Only a read shows whether a pinned group got its counters.  No program has the group yet. */
static int start(struct group *group, struct event_map *map)
{
    struct memctl_reading reading;
    int status = memctl_perf_ops.enable(group->perf);

    if (status == MEMCTL_OK && group->is_pinned)
        status = memctl_perf_ops.read(group->perf, &reading);
    if (status != MEMCTL_OK || !map)
        return status;
    group->map = map;
    group->first_key = map->n_keys;
    map->n_users++;
    for (size_t i = 0; i < group->pass.n_counters && status == MEMCTL_OK; i++)
        status = event_map_add(map, group->perf->fds[i]);
    if (status == MEMCTL_OK && program_kind() == MEMCTL_PROGRAM_UNTIMED)
        return event_map_add_clock(map, group->cpu);
    map->n_keys++;
    return status;
}

static enum memctl_verdict open_group(const struct taker *taker, const struct wanted_group *wanted,
                                      struct group *group)
{
    enum memctl_verdict verdict = check_room(taker, wanted, &group->pass);

    if (verdict == MEMCTL_VERDICT_GRANTED)
        verdict = inventory_open(taker->machine, wanted->box, &group->pass, wanted->is_pinned,
                                 &group->perf);
    if (verdict != MEMCTL_VERDICT_GRANTED)
        return verdict;
    group->next = running;
    running = group;

    const int status = start(group, taker->map);

    if (status == MEMCTL_OK)
        return MEMCTL_VERDICT_GRANTED;
    retire(group);
    return status == MEMCTL_CONFLICT ? refuse_crowded(taker, wanted->box) : MEMCTL_VERDICT_FAILED;
}

static enum memctl_verdict open_missing(const struct taker *taker,
                                        const struct wanted_group *wanted, int cpu,
                                        struct counter_ref *refs)
{
    struct group draft = {
        .box = *wanted->box, .cpu = cpu, .is_pinned = wanted->is_pinned, .uid = taker->uid};

    for (size_t i = 0; i < wanted->pass.n_counters; i++)
        if (!refs[i].group)
            draft.pass.counters[draft.pass.n_counters++] = wanted->pass.counters[i];
    if (draft.pass.n_counters == 0)
        return MEMCTL_VERDICT_GRANTED;

    struct group *group = malloc(sizeof(*group));

    if (!group) {
        memctl_set_reason("out of memory");
        return MEMCTL_VERDICT_FAILED;
    }
    *group = draft;

    const enum memctl_verdict verdict = open_group(taker, wanted, group);

    if (verdict == MEMCTL_VERDICT_GRANTED)
        match(group, &wanted->pass, refs);
    else
        discard(group);
    return verdict;
}

enum memctl_verdict groups_take(const struct taker *taker, const struct wanted_group *wanted,
                                int cpu, struct counter_ref *refs)
{
    retire_moved(wanted->box, cpu);
    find(taker, wanted, refs);

    const enum memctl_verdict verdict = open_missing(taker, wanted, cpu, refs);

    for (size_t i = 0; i < wanted->pass.n_counters; i++)
        if (verdict == MEMCTL_VERDICT_GRANTED)
            refs[i].group->n_uses++;
        else
            refs[i].group = NULL;
    return verdict;
}

uint32_t groups_rotating_on(const struct memctl_box *box)
{
    uint32_t n = 0;

    for (const struct group *group = running; group; group = group->next)
        n += is_on(group, box) && !group->is_pinned;
    return n;
}
