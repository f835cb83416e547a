/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * usage: model [SEEDS [FIRST]]
 *
 * Processes start, read and stop sets at random while they are stopped and killed at any step.  The
 * model is arithmetic: it knows how much traffic there was during each call, and who has a counter.
 */
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "backend/perf/perf.h"
#include "base/clock.h"
#include "core.h"
#include "tap.h"
#include "world.h"

extern const struct memctl_backend_ops memctl_borrow_backend;

enum {
    N_EVENTS = 6,
    SETS_PER_PROCESS = 2,
    CYCLES = 8,
};

static const struct {
    const char *name;
    uint64_t config;
} events[N_EVENTS] = {
    {"UNC_M_CAS_COUNT:RD", 0x304}, {"UNC_M_CAS_COUNT:WR", 0xc04}, {"UNC_M_RPQ_INSERTS", 0x10},
    {"UNC_M_WPQ_INSERTS", 0x20},   {"UNC_M_RPQ_CYCLES_NE", 0x11}, {"UNC_M_WPQ_CYCLES_NE", 0x21},
};

/* The first four events fill a box, so processes that keep to those can always share. */
static const struct scenario {
    const char *name;
    size_t n_events;
    bool forbids_copies;
} scenarios[] = {
    {"processes whose events fit together", 4, false},
    {"processes whose events collide", N_EVENTS, false},
    {"processes that may not borrow", N_EVENTS, true},
};

static struct totals {
    long starts, refusals, values;
    struct world_tally world;
    struct kernel_tally kernel;
} * totals;

static const struct scenario *scenario;
static uint64_t seed;
static struct memctl *target;
static struct memctl_request *requests[N_EVENTS];
static int64_t traffic;

static struct process {
    bool is_busy;     /* from the beginning of a start to the end of the stop */
    unsigned wanted;  /* the mask of the events of a start that is under way; or 0 */
    bool was_crowded; /* at some step of that start, a box had too few counters */
} processes[MAX_PROCESSES];

static _Noreturn void disprove(const char *what)
{
    tap_note("seed %llu, process %zu: %s (%s)", (unsigned long long)seed, world_current, what,
             memctl_reason());
    _exit(EXIT_FAILURE);
}

/* ---- The model ---- */

static unsigned events_held(size_t box)
{
    unsigned held = 0;

    for (size_t i = 0; i < MAX_PROCESSES; i++)
        for (size_t j = 0; j < N_EVENTS && processes[i].is_busy; j++)
            held |= kernel_has_event(i, box, events[j].config) ? 1U << j : 0;
    return held;
}

/* The descriptors change only in a system call, and then another step follows. */
static void watch_for_crowding(void)
{
    static long seen;
    static unsigned held[WORLD_BOXES];

    if (scenario->n_events <= WORLD_COUNTERS)
        return;
    if (seen != kernel_tally.opens + kernel_tally.copies || world_tally.steps % 64 == 0)
        for (size_t box = 0; box < WORLD_BOXES; box++)
            held[box] = events_held(box);
    seen = kernel_tally.opens + kernel_tally.copies;
    for (struct process *process = processes; process < processes + MAX_PROCESSES; process++)
        for (size_t box = 0; box < WORLD_BOXES && process->wanted; box++)
            process->was_crowded |=
                __builtin_popcount(held[box] | process->wanted) > WORLD_COUNTERS;
}

static void add_traffic(void)
{
    kernel_add_traffic();
    traffic++;
}

/* ---- A process ---- */

struct set {
    struct memctl_set *set;
    unsigned events;
};

static struct set make_set(const struct memctl *core)
{
    struct set set = {NULL, 0};
    size_t slot = 0;

    while (set.events == 0 || __builtin_popcount(set.events) > WORLD_COUNTERS)
        set.events = (unsigned)world_random(1U << scenario->n_events);
    memctl_set_create(core, (struct memctl_options){.attached_socket = MEMCTL_ANY}, &set.set);
    for (size_t i = 0; i < N_EVENTS; i++)
        if (set.events >> i & 1 && memctl_set_add(set.set, requests[i], &slot) != MEMCTL_OK)
            disprove("an event is refused");
    return set;
}

static bool start(const struct set *set)
{
    struct process *self = &processes[world_current];

    *self = (struct process){true, set->events, false};
    watch_for_crowding();

    const int status = memctl_set_start(set->set);

    self->wanted = 0;
    self->is_busy = status == MEMCTL_OK;
    totals->starts += status == MEMCTL_OK;
    totals->refusals += status != MEMCTL_OK;
    if (status != MEMCTL_OK &&
        (status != MEMCTL_CONFLICT || !(self->was_crowded || scenario->forbids_copies)))
        disprove("a start is refused, though the counters would do");
    return status == MEMCTL_OK;
}

/* The baseline was taken while the traffic went from `before` to `after`. */
static void check_read(const struct set *set, int64_t before, int64_t after)
{
    const struct memctl_value *values = memctl_set_values(set->set);

    add_traffic();

    const int64_t least = traffic - after;

    if (memctl_set_read(set->set) != MEMCTL_OK)
        disprove("a running set has a fault");
    for (size_t i = 0; i < N_EVENTS; i++) {
        const int64_t weight = WORLD_BOXES * (int64_t)kernel_weight(events[i].config);

        if (!(set->events >> i & 1))
            continue;
        if (values->count < least * weight || values->count > (traffic - before) * weight)
            disprove("a count is wrong");
        totals->values++;
        values++;
    }
}

static void check_idle(void)
{
    for (size_t i = 0; i < MAX_PROCESSES; i++)
        if (processes[i].is_busy && (world_can_run(i) || kernel_descriptors_of(i) > 0))
            return;
    if (kernel_running_counters() > 0)
        disprove("counters run on after the last stop");
}

static void count(const struct set *set)
{
    const int64_t before = traffic;

    if (!start(set))
        return;

    const int64_t after = traffic;

    for (size_t n = 1 + world_random(6); n > 0; n--)
        check_read(set, before, after);
    memctl_set_stop(set->set);
    processes[world_current].is_busy = false;
    check_idle();
}

static void run_process(void)
{
    static const struct memctl_backend_ops *const backends[] = {&memctl_borrow_backend, NULL};
    struct memctl core = *target;
    struct set sets[SETS_PER_PROCESS];

    if (memctl_pool_create(core.machine, backends, (struct memctl_pool_options){.context = NULL},
                           &core.pool) != MEMCTL_OK)
        disprove("there is no pool");
    for (size_t i = 0; i < SETS_PER_PROCESS; i++)
        sets[i] = make_set(&core);
    for (int i = 0; i < CYCLES; i++) {
        count(&sets[world_random(4) == 0]);
        if (world_random(2))
            memctl_sleep(world_random(4000) * MEMCTL_MICROSECOND);
    }
    for (size_t i = 0; i < SETS_PER_PROCESS; i++)
        memctl_set_destroy(sets[i].set);
    memctl_pool_destroy(core.pool);
    if (kernel_descriptors_of(world_current) > 0)
        disprove("a descriptor has leaked");
}

/* ---- Seeds ---- */

static _Noreturn void run_seed(void)
{
    static const size_t switches[] = {3, 30, 300};
    const struct world_odds odds = {switches[seed % 3], 700, seed / 3 % 2 ? 6000 : 0};

    kernel_forbids_copies = scenario->forbids_copies;
    if (!world_run(seed, 2 + seed / 6 % 4, odds, run_process, watch_for_crowding))
        disprove("a process is stuck");
    check_idle();
    totals->world.steps += world_tally.steps;
    totals->world.stops += world_tally.stops;
    totals->world.kills += world_tally.kills;
    totals->kernel.copies += kernel_tally.copies;
    _exit(EXIT_SUCCESS);
}

static void run_scenario(uint64_t first, uint64_t n_seeds)
{
    int n_wrong = 0;

    *totals = (struct totals){.starts = 0};
    for (seed = first; seed < first + n_seeds && n_wrong < 5; seed++) {
        int status = -1;

        if (fork() == 0)
            run_seed();
        wait(&status);
        n_wrong += status != 0;
    }
    tap_is_int(n_wrong, 0, "%s: %ld starts, %ld refusals and %ld values are as the model has them",
               scenario->name, totals->starts, totals->refusals, totals->values);
    tap_ok(totals->world.stops > 0 && totals->world.kills > 0 &&
               (totals->kernel.copies > 0) != scenario->forbids_copies &&
               (totals->refusals > 0) == (scenario->n_events > WORLD_COUNTERS),
           "  among %ld stops and %ld deaths in %ld steps", totals->world.stops,
           totals->world.kills, totals->world.steps);
}

/* The machine is Sandy Bridge-EP with two channels. */
static void open_machine(void)
{
    if (memctl_open_target("snbep", &target) != MEMCTL_OK)
        disprove("there is no target");

    struct memctl_machine *machine = target->catalog->machine;

    machine->n_boxes = WORLD_BOXES;
    for (size_t i = 0; i < WORLD_BOXES; i++)
        machine->boxes[i].perf_type = (uint32_t)i;
    for (size_t i = 0; i < N_EVENTS; i++) {
        char name[MEMCTL_MAX_NAME];

        snprintf(name, sizeof name, "%s:socket=0", events[i].name);
        if (memctl_request_create(target, name, MEMCTL_FOR_COUNTING, &requests[i]) != MEMCTL_OK)
            disprove("a name is refused");
    }
}

int main(int argc, char **argv)
{
    const uint64_t usual = getenv("TEST_ALL") ? 6000 : 300;

    totals = mmap(NULL, sizeof *totals, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    open_machine();
    for (scenario = scenarios; scenario < scenarios + MEMCTL_COUNT(scenarios); scenario++)
        run_scenario(argc > 2 ? strtoull(argv[2], NULL, 10) : 0,
                     argc > 1 ? strtoull(argv[1], NULL, 10) : usual);
    return tap_done();
}
