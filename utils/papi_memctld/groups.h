/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The groups that the broker keeps running, and shares among leases.  Those that are read through
 * programs serve every user.  Those whose descriptors are passed on serve only one, because the
 * holder of a descriptor can reset its group.
 */
#ifndef MEMCTLD_GROUPS_H
#define MEMCTLD_GROUPS_H

#include <sys/types.h>

#include "inventory.h"
#include "program.h"
#include "request.h"

enum {
    MAX_USER_COUNTERS = 4096 /* that are open at one user's request */
};

struct group {
    struct group *next;
    struct memctl_box box; /* a copy, since the machine may be discovered again */
    int cpu;
    bool is_pinned;
    struct memctl_pass pass;
    uid_t uid; /* at whose request it was opened */
    size_t n_uses;
    struct memctl_perf_group *perf; /* NULL once it is retired */
    struct event_map *map;          /* NULL if its descriptors are passed on */
    uint32_t first_key;             /* in the map, where its clock follows its counters */
};

/* Returns the key of a group's clock. */
static inline struct event_key group_clock(const struct group *group)
{
    return (struct event_key){group->map, group->first_key + (uint32_t)group->pass.n_counters};
}

/* One counter of a group. */
struct counter_ref {
    struct group *group;
    uint8_t position;
};

/* Who wants groups, and how they will be read. */
struct taker {
    const struct memctl_machine *machine;
    uid_t uid;
    struct event_map *map; /* for the groups that must be opened; NULL for descriptors */
};

/*
 * Gives a running counter for each of a wanted group's, on the CPU that serves its box now.  They
 * are all of one group unless they are pinned and read through a program.  Unless the verdict is a
 * grant it sets the reason, and gives none.
 */
enum memctl_verdict groups_take(const struct taker *taker, const struct wanted_group *wanted,
                                int cpu, struct counter_ref *refs);

/* Lets a counter go, if the reference has one.  A group is closed with its last. */
void groups_release(struct counter_ref *ref);

/* Closes a group that no longer counts, and returns true; or returns false if it still does. */
bool group_retire_if_stopped(struct group *group);

/* Returns whether a running group could serve the wanted one through a program. */
bool groups_cover(const struct wanted_group *wanted);

/* Returns how many groups take turns on a box. */
uint32_t groups_rotating_on(const struct memctl_box *box);

#endif
