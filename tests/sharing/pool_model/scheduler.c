/* SPDX-License-Identifier: BSD-3-Clause */
/* Processes are coroutines, and the clock moves a microsecond with each step. */
#include <errno.h>
#include <stdlib.h>
#include <ucontext.h>

#include "base/clock.h"
#include "seeded.h"
#include "world.h"

enum {
    STACK_SIZE = 256 * 1024,
    MOST_STEPS = 3000000
};

#define NEVER UINT64_MAX

static struct process {
    ucontext_t context;
    uint64_t wakes_at;  /* NEVER once it has ended, or is stopped for good */
    uint64_t closes_at; /* its descriptors, after its death; or 0 */
} processes[MAX_PROCESSES];

size_t world_current;
struct world_tally world_tally;

static ucontext_t scheduler;
static uint64_t now = MEMCTL_SECOND;
static uint64_t random_state;
static struct world_odds chances;
static size_t n_all;
static bool is_running;
static void (*watch)(void);

size_t world_random(size_t limit)
{
    return seeded_below(&random_state, limit);
}

bool world_can_run(size_t process)
{
    return processes[process].wakes_at != NEVER;
}

static void yield_until(uint64_t time)
{
    const int error = errno;

    processes[world_current].wakes_at = time;
    swapcontext(&processes[world_current].context, &scheduler);
    errno = error;
}

static bool happens(size_t odds)
{
    return odds > 0 && world_random(odds) == 0;
}

/* Process 0 is never killed or stopped for good, so that somebody sees what the others leave. */
void world_step(void)
{
    if (!is_running)
        return;
    now += MEMCTL_MICROSECOND;
    world_tally.steps++;
    watch();
    if (world_current > 0 && happens(chances.kills)) {
        world_tally.kills++;
        kernel_end_lifeline(world_current);
        processes[world_current].closes_at = now + (1 + world_random(3000)) * MEMCTL_MICROSECOND;
        yield_until(NEVER);
    } else if (happens(chances.stops)) {
        world_tally.stops++;
        yield_until(world_current > 0 && happens(8)
                        ? NEVER
                        : now + world_random(8000) * MEMCTL_MICROSECOND);
    } else if (happens(chances.switches) || world_tally.steps > MOST_STEPS) {
        yield_until(now);
    }
}

/* Returns when something is next due, after it has closed the descriptors that are. */
static uint64_t attend(void)
{
    uint64_t next = NEVER;

    for (size_t i = 0; i < n_all; i++) {
        if (processes[i].closes_at && processes[i].closes_at <= now) {
            kernel_close_all(i);
            processes[i].closes_at = 0;
        }
        if (processes[i].closes_at && processes[i].closes_at < next)
            next = processes[i].closes_at;
        if (processes[i].wakes_at < next)
            next = processes[i].wakes_at;
    }
    return next;
}

static void (*each_program)(void);

static void run_program(void)
{
    each_program();
    kernel_end_lifeline(world_current);
    yield_until(NEVER);
}

bool world_run(uint64_t seed, size_t n_processes, struct world_odds odds, void (*program)(void),
               void (*at_each_step)(void))
{
    static char stacks[MAX_PROCESSES][STACK_SIZE];

    random_state = seed;
    chances = odds;
    n_all = n_processes;
    each_program = program;
    watch = at_each_step;
    for (size_t i = 0; i < n_all; i++) {
        getcontext(&processes[i].context);
        processes[i].context.uc_stack = (stack_t){.ss_sp = stacks[i], .ss_size = STACK_SIZE};
        makecontext(&processes[i].context, run_program, 0);
    }
    is_running = true;
    for (uint64_t next = 0; (next = attend()) != NEVER && world_tally.steps <= MOST_STEPS;) {
        now = next > now ? next : now;
        world_current = world_random(n_all);
        if (processes[world_current].wakes_at <= now)
            swapcontext(&scheduler, &processes[world_current].context);
    }
    is_running = false;
    return world_tally.steps <= MOST_STEPS;
}

/* ---- These take the place of base/clock.c ---- */

uint64_t memctl_now(void)
{
    return now;
}

uint64_t memctl_slewed_now(void)
{
    return now;
}

uint64_t memctl_perf_jitter_ns(void)
{
    return 0;
}

struct memctl_thread_usage memctl_thread_usage(void)
{
    return (struct memctl_thread_usage){.thread = NULL};
}

void memctl_sleep(uint64_t ns)
{
    yield_until(now + ns);
}
