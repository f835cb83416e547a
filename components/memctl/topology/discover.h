/* SPDX-License-Identifier: BSD-3-Clause */
/* Finding the memory controllers that the kernel offers as perf PMUs.  Nothing here opens one. */
#ifndef MEMCTL_DISCOVER_H
#define MEMCTL_DISCOVER_H

#include "numa.h"

#define MEMCTL_CPU_FOLDER "/sys/devices/system/cpu"

/*
 * Fills in the controller, CPUs and boxes of a machine that has only its `host`.  Sysfs also shows
 * boxes that one socket lacks.  MEMCTL_ABSENT, with the cause and its remedy, if there are none.
 */
int memctl_discover(struct memctl_machine *machine);

/* Its steps. */
int memctl_discover_boxes(struct memctl_machine *machine, uint8_t kind);
int memctl_discover_terms(struct memctl_kind *kind, const char *root, const char *pmu_folder);

/* Finds the sockets that have memory, and notes one whose CPUs are all offline. */
int memctl_discover_sockets(struct memctl_machine *machine, const struct memctl_numa *numa);

/* Notes a socket or a die that has memory, and whose CPUs are all offline. */
int memctl_discover_offline(struct memctl_machine *machine, const struct memctl_numa *numa);

/* Finds out whether the HBM is a cache, and which memory no box counts. */
void memctl_discover_memories(struct memctl_machine *machine, const struct memctl_numa *numa);

/* Gives every box its NUMA node, or else gives the machine the reason why none has one. */
void memctl_discover_nodes(struct memctl_machine *machine, const struct memctl_numa *numa);

/* Returns whether the box's PMU, opened on a CPU in this place, is that box. */
bool memctl_box_serves(const struct memctl_machine *machine, const struct memctl_box *box,
                       struct memctl_cpu place);

/* The CPU that serves a box now, which changes when the earlier one goes offline. */
int memctl_discover_cpu_of(const struct memctl_machine *machine, const struct memctl_box *box,
                           int *cpu);

#endif
