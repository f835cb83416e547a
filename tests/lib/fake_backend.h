/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * A back end and a clock that a test moves by hand, so that each fault rule can be checked exactly.
 * It takes the place of base/clock.c, so one file of a program includes it.
 */
#ifndef TESTS_FAKE_BACKEND_H
#define TESTS_FAKE_BACKEND_H

#include "base/clock.h"
#include "core.h"
#include "tap.h"

#define US MEMCTL_MICROSECOND
#define MS MEMCTL_MILLISECOND
#define SECONDS MEMCTL_SECOND

enum {
    FAKE_GROUPS = 64
};

/* One group, in the order in which the set first acquired them. */
struct fake_group {
    const struct memctl_box *box;
    struct memctl_pass pass;
    bool is_pinned;
    struct memctl_reading reading;
    uint64_t rates[MEMCTL_MAX_COUNTERS]; /* per microsecond */
    bool is_stopped;                     /* its times and counts stand still */
    bool is_starved;                     /* it gets no turn */
    bool has_moved;
    int read_status;
    int acquire_status;
    bool was_abandoned;
};

static struct fake {
    struct memctl *core;
    struct memctl_set *set;
    struct memctl_request *requests[16];
    size_t n_requests;
    size_t n_groups;
    struct memctl_baton baton; /* one for all, so that they are read in one sweep */
    struct fake_group groups[FAKE_GROUPS];

    uint64_t now;
    uint64_t slewed_now;
    uint64_t speed_ppm; /* of the slewed clock, and of the groups' times, against the true one */
    uint64_t jitter_ns;
    uint64_t turn_ns;
    size_t turn;
    uint64_t turn_used_ns;
    bool is_stalled; /* nothing rotates */
    uint64_t read_ns;
    uint64_t hold_up_ns; /* the reader is preempted for this long after its next read */
    uint64_t off_cpu_ns; /* of all that has passed */
    long n_sleeps;
    long n_preemptions;
    void (*after_read)(void);
    int n_reads;
} fake;

/* ---- Time ---- */

static size_t fake_rivals(const struct fake_group *group, size_t *position)
{
    size_t n = 0;

    for (const struct fake_group *other = fake.groups; other < fake.groups + fake.n_groups;
         other++) {
        if (other == group)
            *position = n;
        n += other->box == group->box;
    }
    return n;
}

static void fake_run_groups(uint64_t ns, uint64_t own_ns)
{
    for (size_t i = 0; i < fake.n_groups; i++) {
        struct fake_group *group = &fake.groups[i];
        size_t position = 0;
        const size_t n = fake_rivals(group, &position);

        if (group->is_stopped)
            continue;
        group->reading.enabled_ns += own_ns;
        if (group->is_starved || n == 0 || fake.turn % n != position)
            continue;
        group->reading.running_ns += own_ns;
        for (size_t j = 0; j < MEMCTL_MAX_COUNTERS; j++)
            group->reading.counts[j] += group->rates[j] * (ns / US);
    }
}

/* Lets some whole microseconds pass. */
static void fake_pass(uint64_t ns)
{
    const bool rotates = fake.n_groups > 0 && !fake.groups[0].is_pinned && !fake.is_stalled;

    while (ns > 0) {
        const uint64_t left = fake.turn_ns - fake.turn_used_ns;
        const uint64_t step = rotates && left < ns ? left : ns;
        const uint64_t own = step / US * fake.speed_ppm / 1000;

        fake_run_groups(step, own);
        fake.now += step;
        fake.slewed_now += own;
        fake.turn_used_ns += rotates ? step : 0;
        fake.turn += fake.turn_used_ns / fake.turn_ns;
        fake.turn_used_ns %= fake.turn_ns;
        ns -= step;
    }
}

uint64_t memctl_now(void)
{
    return fake.now;
}

uint64_t memctl_slewed_now(void)
{
    return fake.slewed_now;
}

uint64_t memctl_perf_jitter_ns(void)
{
    return fake.jitter_ns;
}

struct memctl_thread_usage memctl_thread_usage(void)
{
    return (struct memctl_thread_usage){&fake, fake.now - fake.off_cpu_ns, fake.n_sleeps,
                                        fake.n_preemptions};
}

void memctl_sleep(uint64_t ns)
{
    fake_pass(ns);
}

/* ---- The back end ---- */

static int fake_acquire(struct memctl_group **groups, size_t n, size_t *culprit)
{
    struct memctl_group *group = groups[0];
    struct fake_group *own = fake.groups;

    (void)n;
    *culprit = 0;
    while (own < fake.groups + fake.n_groups &&
           (own->box != group->box ||
            !memctl_same_words(own->pass.counters[0].words, group->pass.counters[0].words)))
        own++;
    if (own == fake.groups + fake.n_groups)
        fake.n_groups++;
    else
        own->is_stopped = own->has_moved = false;
    own->box = group->box;
    own->pass = group->pass;
    own->is_pinned = group->is_pinned;
    group->handle = own;
    group->board.baton = &fake.baton;
    return own->acquire_status == MEMCTL_OK ? MEMCTL_OK
                                            : MEMCTL_FAIL(own->acquire_status, "no group");
}

/* The counters are read in the middle of the time that a read takes. */
static int fake_read(struct memctl_member *members, size_t n, size_t *n_read)
{
    int status = MEMCTL_OK;

    fake_pass(fake.read_ns / 2);
    for (*n_read = 0; *n_read < n && status == MEMCTL_OK; *n_read += status == MEMCTL_OK) {
        const struct fake_group *own = members[*n_read].group->handle;

        *members[*n_read].reading = own->reading;
        status = own->read_status;
    }
    fake.n_reads++;
    fake_pass(fake.read_ns / 2 + fake.hold_up_ns);
    fake.hold_up_ns = 0;
    if (fake.after_read)
        fake.after_read();
    return status == MEMCTL_OK ? MEMCTL_OK : MEMCTL_FAIL(status, "no reading");
}

static int fake_find_cpu(const struct memctl_machine *machine, const struct memctl_box *box,
                         int known)
{
    (void)machine;
    for (size_t i = 0; i < fake.n_groups; i++)
        if (fake.groups[i].box == box && fake.groups[i].has_moved)
            return known + 1;
    return known;
}

static void fake_condemn(struct memctl_group *group)
{
    ((struct fake_group *)group->handle)->was_abandoned = true;
}

static void fake_close_group(struct memctl_group *group)
{
    (void)group;
}

/* ---- A set on it ---- */

static void fake_must(int status)
{
    if (status == MEMCTL_OK)
        return;
    printf("Bail out! %s\n", memctl_reason());
    exit(EXIT_FAILURE);
}

static void fake_close(void)
{
    memctl_set_destroy(fake.set);
    while (fake.n_requests > 0)
        free(fake.requests[--fake.n_requests]);
    memctl_close(fake.core);
    fake =
        (struct fake){.now = SECONDS, .speed_ppm = 1000000, .turn_ns = 4 * MS, .read_ns = 20 * US};
}

static void fake_set_turn(uint64_t turn_ns)
{
    fake.core->catalog->machine->kinds[0].rotation_ns = fake.turn_ns = turn_ns;
}

/* Starts anew with a running set of these names, which are separated by spaces. */
static void fake_start(const char *target, const char *names, bool is_multiplexed)
{
    static const struct memctl_backend_ops ops = {
        .acquire = fake_acquire,
        .read = fake_read,
        .condemn = fake_condemn,
        .close = fake_close_group,
        .find_cpu = fake_find_cpu,
    };
    static const struct memctl_backend_ops *const backends[] = {&ops, NULL};
    char copy[512];
    size_t position = 0;

    fake_close();
    fake_must(memctl_open_target(target, &fake.core));
    fake_set_turn(fake.turn_ns);
    fake_must(memctl_pool_create(fake.core->machine, backends,
                                 (struct memctl_pool_options){.context = NULL}, &fake.core->pool));
    fake_must(memctl_set_create(
        fake.core,
        (struct memctl_options){.is_multiplexed = is_multiplexed, .attached_socket = MEMCTL_ANY},
        &fake.set));
    snprintf(copy, sizeof copy, "%s", names);
    for (char *rest = copy; rest; fake.n_requests++) {
        fake_must(
            memctl_parse(fake.core->catalog, strsep(&rest, " "), &fake.requests[fake.n_requests]));
        fake_must(memctl_set_add(fake.set, fake.requests[fake.n_requests], &position));
    }
    fake_must(memctl_set_start(fake.set));
}

/* Gives every counter of every group this rate. */
static inline void fake_rate(uint64_t rate)
{
    for (size_t i = 0; i < FAKE_GROUPS; i++)
        for (size_t j = 0; j < MEMCTL_MAX_COUNTERS; j++)
            fake.groups[i].rates[j] = rate;
}

/* Reads the set, and returns its first count, or -1 if the read fails. */
static inline long long fake_count(void)
{
    const struct memctl_value *values = memctl_set_values(fake.set);

    return memctl_set_read(fake.set) == MEMCTL_OK ? values[0].count : -1;
}

static inline struct memctl_value fake_value(size_t position)
{
    return memctl_set_values(fake.set)[position];
}

/* Checks that a read fails for this reason, and gives no count. */
static inline void fake_is_lost(const char *reason, const char *what)
{
    const long long count = fake_count();

    if (!tap_ok(count == -1 && fake_value(0).state == MEMCTL_VALUE_LOST &&
                    fake_value(0).count == 0 && strstr(memctl_reason(), reason),
                "%s", what))
        tap_note("got %lld, '%s'", count, memctl_reason());
}

#endif
