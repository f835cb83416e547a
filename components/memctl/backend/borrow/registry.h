/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The registry is the shared memory in which one user's processes find each other's groups.  It has
 * no lock, so a process that is stopped or killed anywhere blocks nobody.  It is a System V
 * segment, because a file that somebody truncates would kill the programs that have mapped it.
 *
 * Each box has some slots, and a slot describes one running group.  One word holds the states of
 * all of a box's slots, so whoever changes one knows that the others are as it saw them.  Each
 * process that has a slot's group keeps a holding there, which says where its descriptors are.
 */
#ifndef MEMCTL_REGISTRY_H
#define MEMCTL_REGISTRY_H

#include <sys/types.h>

#include "../backend.h"

enum {
    MEMCTL_MAX_PROCESSES = 1024,
    MEMCTL_SLOTS_PER_BOX = 16,
};

enum memctl_slot_state {
    MEMCTL_SLOT_FREE,
    MEMCTL_SLOT_STARTING, /* whoever joins the group enables it, in case its opener is stopped */
    MEMCTL_SLOT_RUNNING,
    MEMCTL_SLOT_STOPPING, /* nobody may join it, and anybody may disable it */
};

/* Zeroed, a registry is detached. */
struct memctl_registry {
    struct memctl_registry_memory *memory;
    size_t n_boxes;
    uid_t uid; /* the effective one when it was attached */
    int key;
    int id;
    size_t process; /* this one's number */
    int lifeline;   /* this process's; see memctl_holding_is_alive */
    void *lifeline_address;
};

/* A slot, and what its box's word held at one moment. */
struct memctl_slot {
    struct memctl_registry *registry;
    size_t box;
    size_t index;
    uint64_t seen;
};

/* What a process says of the group in one slot. */
struct memctl_holding {
    bool is_user; /* it counts with the group, which must then keep running */
    int lifeline;
    int fds[MEMCTL_MAX_COUNTERS];
};

/* Opens or creates this user's registry for the machine, and takes a number in it. */
int memctl_registry_attach(struct memctl_registry *registry, const struct memctl_machine *machine);

/* Returns whether a process that attached now would get this registry, and not a new one. */
bool memctl_registry_is_current(const struct memctl_registry *registry);

/* Lets a registry go, if it is attached.  In a forked child this does not affect the parent. */
void memctl_registry_detach(struct memctl_registry *registry);

/* ---- Slots ---- */

/* Looks at the slot's box anew. */
void memctl_slot_look(struct memctl_slot *slot);

/* Returns the state that the slot had when it was last looked at. */
enum memctl_slot_state memctl_slot_state(const struct memctl_slot *slot);

/* Returns the id of the leader of the slot's group.  It means nothing if the slot is free. */
uint64_t memctl_slot_id(const struct memctl_slot *slot);

/* Gives the slot a state, unless its box has changed since it was looked at.  That is a change. */
bool memctl_slot_change(struct memctl_slot *slot, enum memctl_slot_state state);

/* Copies the pass, the ids and the pinning of the slot's group.  Returns false if it has gone. */
bool memctl_slot_describe(const struct memctl_slot *slot, struct memctl_group *group);

/*
 * Reserves a slot that was free, describes the group in it, and sets the slot's index.  It returns
 * false if there is none.  memctl_slot_unreserve must follow the attempt to change its state.
 */
bool memctl_slot_reserve(struct memctl_slot *slot, const struct memctl_group *group);
void memctl_slot_unreserve(const struct memctl_slot *slot);

/* Returns where the readings of the slot's group, whose box is on this socket, are shared. */
struct memctl_board memctl_slot_board(const struct memctl_slot *slot, int socket, uint64_t id);

/* Returns where a box keeps the time at which a group was last found to have lost its users. */
_Atomic uint64_t *memctl_slot_vacated_at(const struct memctl_slot *slot);

/* ---- Holdings ---- */

/* Replaces this process's holding in a slot.  `fds` has a descriptor, or -1, for any counter. */
void memctl_holding_post(const struct memctl_slot *slot, uint64_t id, const int *fds, bool is_user);

/* Returns whether this process's holding in a slot is for the group with this id. */
bool memctl_holding_is_for(const struct memctl_slot *slot, uint64_t id);

/* Removes this process's holding in a slot, if that is for the group with this id. */
void memctl_holding_remove(const struct memctl_slot *slot, uint64_t id);

/* Finds the next holding for a group, among the other processes from `*process` on. */
bool memctl_holding_next(const struct memctl_slot *slot, uint64_t id, size_t *process,
                         struct memctl_holding *holding);

/* Returns whether a holding's process lives.  Its pid is 0 if it is in another pid namespace. */
bool memctl_holding_is_alive(const struct memctl_holding *holding, int *pid);

#endif
