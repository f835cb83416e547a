/* SPDX-License-Identifier: BSD-3-Clause */
/* Builds the BPF program that reads a lease's counters.  No byte of a request goes into it. */
#ifndef MEMCTLD_PROGRAM_H
#define MEMCTLD_PROGRAM_H

#include "source/broker/bpf.h"

/* Programs reach perf events through a map, which keeps them alive even after the broker's death.
 */
struct event_map {
    int fd;
    uint32_t n_keys; /* that have been given out */
    size_t n_users;
};

enum {
    MAX_PROGRAM_EVENT_MAPS = 62 /* the kernel allows 64 maps, and two are the program's own */
};

struct event_key {
    const struct event_map *map;
    uint32_t key;
};

/* What goes into one memctl_bpf_result.  Events after the counters are read only for errors. */
struct program_row {
    int cpu;
    size_t n_counters;
    size_t n_events;
    struct event_key events[2 * MEMCTL_BROKER_COUNTERS];
    struct event_key clock; /* for a program without times */
};

struct program {
    int fd;
    int results; /* a frozen map, which only the program can write */
    int gate;    /* a map that only the broker has; once it is set, the program reads nothing */
};

/* Returns a map with room for this many events and with one user, or NULL and the reason. */
struct event_map *event_map_create(size_t n_events);

/* Puts an event under the map's next key. */
int event_map_add(struct event_map *map, int event);

/* Puts a CPU's clock under the map's next key.  It stops for good if that CPU goes offline. */
int event_map_add_clock(struct event_map *map, int cpu);

/* Takes an event out, so that no program can read it. */
void event_map_remove(const struct event_map *map, uint32_t key);

/* Takes one user from the map, which may be NULL, and frees it after the last. */
void event_map_release(struct event_map *map);

/* Loads a program.  After a failure there is nothing to close. */
int program_load(const struct program_row *rows, size_t n_rows, struct program *program);

/* Runs the program twice, and says for each row whether its counters are sound and running. */
int program_check(const struct program *program, const struct program_row *rows, size_t n_rows,
                  bool *is_counting);

/* Disables the program for all who hold it, and closes it. */
void program_revoke(struct program *program);

/* Finds out which kind of program this process can load and run, and uses that kind from now on. */
enum memctl_program_kind program_detect(void);

/* Returns that kind. */
enum memctl_program_kind program_kind(void);

#endif
