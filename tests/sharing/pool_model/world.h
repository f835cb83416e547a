/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * A world of simulated processes over a simulated kernel.  The component's system calls and atomic
 * operations are steps, and at any step a seeded scheduler may run another process, stop this one,
 * or kill it.  ../rules.mk sends the system calls here.
 */
#ifndef TESTS_WORLD_H
#define TESTS_WORLD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    MAX_PROCESSES = 8,
    WORLD_BOXES = 2,
    WORLD_COUNTERS = 4, /* on a box */
};

/* ---- The scheduler ---- */

struct world_odds {
    size_t switches; /* each is 1 in this many steps; 0 for never */
    size_t stops;
    size_t kills;
};

struct world_tally {
    long steps, stops, kills;
};

/* The process that runs. */
extern size_t world_current;
extern struct world_tally world_tally;

/* Runs processes until each has returned, died or been stopped for good.  False if one is stuck. */
bool world_run(uint64_t seed, size_t n_processes, struct world_odds odds, void (*program)(void),
               void (*at_each_step)(void));

/* Lets the scheduler have its say. */
void world_step(void);

size_t world_random(size_t limit);

/* Returns whether a process has not ended, and has not been stopped for good. */
bool world_can_run(size_t process);

/* ---- The kernel ---- */

/* pidfd_getfd fails, as under Yama. */
extern bool kernel_forbids_copies;

/* A death ends a process's lifeline at once.  Its descriptors are closed a little later. */
void kernel_end_lifeline(size_t process);
void kernel_close_all(size_t process);

/* Each running counter rises by the low byte of its event's config, plus the next byte. */
void kernel_add_traffic(void);
uint64_t kernel_weight(uint64_t config);

/* Returns how many counters are counting, on all boxes. */
size_t kernel_running_counters(void);

size_t kernel_descriptors_of(size_t process);

/* Returns whether a process has a descriptor of this event on a box. */
bool kernel_has_event(size_t process, size_t box, uint64_t config);

/* Returns how often a group has been read, and how many events have been opened and copied. */
struct kernel_tally {
    long reads, opens, copies;
};

extern struct kernel_tally kernel_tally;

#endif
