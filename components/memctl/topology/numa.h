/* SPDX-License-Identifier: BSD-3-Clause */
/* The NUMA nodes as sysfs shows them, for the steps of discovery. */
#ifndef MEMCTL_NUMA_H
#define MEMCTL_NUMA_H

#include "machine.h"

#define MEMCTL_NODE_FOLDER "/sys/devices/system/node"

struct memctl_node {
    int number;
    int first_cpu;    /* online or not; MEMCTL_ANY for a node that is only memory */
    bool is_up;       /* has a CPU online */
    size_t n_offline; /* its CPUs, if it is not up */
    bool has_memory;
};

struct memctl_numa {
    struct memctl_node *nodes; /* by number; none if the kernel or a container shows none */
    size_t n;
    const struct memctl_node **node_of; /* by the machine's CPUs; NULL where it is not known */
    bool is_emulated;                   /* a CPU is in several nodes, as under numa=fake */
};

/* Reads the nodes of a machine that has its CPUs.  Free them even after a failure. */
int memctl_numa_read(const struct memctl_machine *machine, struct memctl_numa *numa);

/* Frees what they hold. */
void memctl_numa_free(struct memctl_numa *numa);

#endif
