/* SPDX-License-Identifier: BSD-3-Clause */
/* Finding each box's NUMA node.  No driver says, and channels are never shared out evenly. */
#include <string.h>

#include "discover.h"
#include "../base/sysfs.h"

enum {
    MAX_NEAR_NODES = 32
};

/* The nodes of the CPUs that a box serves, by number. */
struct near_nodes {
    size_t n;
    const struct memctl_node *at[MAX_NEAR_NODES];
};

static bool is_near(const struct memctl_machine *machine, const struct memctl_numa *numa,
                    const struct memctl_box *box, const struct memctl_node *node)
{
    for (size_t cpu = 0; cpu < machine->n_cpus; cpu++)
        if (numa->node_of[cpu] == node && memctl_box_serves(machine, box, machine->cpus[cpu]))
            return true;
    return false;
}

static struct near_nodes near_nodes_of(const struct memctl_machine *machine,
                                       const struct memctl_numa *numa, const struct memctl_box *box)
{
    struct near_nodes near = {.n = 0};

    for (size_t i = 0; i < numa->n && near.n < MAX_NEAR_NODES; i++)
        if (is_near(machine, numa, box, &numa->nodes[i]))
            near.at[near.n++] = &numa->nodes[i];
    return near;
}

/* The numbers of PMUs that the kernel cannot name may not be those that the pattern is for. */
static int node_by_pattern(struct memctl_machine *machine, const struct memctl_box *box,
                           const struct near_nodes *near)
{
    const struct memctl_kind *kind = &machine->kinds[box->kind];

    if (box->at.memory != MEMCTL_DDR || box->number == MEMCTL_ANY || kind->pmu != kind->type->pmu)
        return MEMCTL_ANY;
    for (const struct memctl_sub_numa *mode = memctl_sub_numas; mode->pattern; mode++)
        if (mode->n_nodes == near->n && memctl_host_is_among(&machine->host, mode->cpus)) {
            const char digit = mode->pattern[(size_t)box->number % strlen(mode->pattern)];

            machine->node_caveat = mode->caveat;
            return near->at[digit - '0']->number;
        }
    return MEMCTL_ANY;
}

/* Where a box's CPU is on its die, the node is that CPU's if the socket has one for each die. */
static int node_by_die(const struct memctl_machine *machine, const struct memctl_numa *numa,
                       const struct memctl_box *box, const struct near_nodes *near)
{
    for (size_t i = 0; i < near->n; i++) {
        bool has_box = false;

        for (size_t j = 0; j < machine->n_boxes; j++)
            has_box |= numa->node_of[machine->boxes[j].cpu] == near->at[i];
        if (!has_box)
            return MEMCTL_ANY;
    }
    return numa->node_of[box->cpu] ? numa->node_of[box->cpu]->number : MEMCTL_ANY;
}

/* Returns the one node without CPUs that the firmware puts beside `home`, or `home` if none is. */
static int node_of_flat_hbm(const struct memctl_machine *machine, const struct memctl_numa *numa,
                            int home)
{
    size_t n_with_cpus = 0;
    size_t n_beside = 0;
    int beside = MEMCTL_ANY;

    for (size_t i = 0; i < numa->n; i++)
        n_with_cpus += numa->nodes[i].first_cpu != MEMCTL_ANY;
    if (n_with_cpus == numa->n)
        return home;
    for (const struct memctl_node *node = numa->nodes; node < numa->nodes + numa->n; node++)
        if (node->first_cpu == MEMCTL_ANY &&
            (n_with_cpus == 1 ||
             memctl_sysfs_exists("%s" MEMCTL_NODE_FOLDER "/node%d/access0/initiators/node%d",
                                 machine->host.root, node->number, home))) {
            beside = node->number;
            n_beside++;
        }
    return n_beside == 1 ? beside : MEMCTL_ANY;
}

/* Returns the reason if the box's node is unknown, and otherwise NULL. */
static const char *place_box(struct memctl_machine *machine, const struct memctl_numa *numa,
                             struct memctl_box *box, const struct near_nodes *near)
{
    if (near->n == 0)
        return "the kernel puts no NUMA node beside some of the channels";
    if (near->n > 1) {
        box->at.node = machine->kinds[box->kind].type->cpu_shows_die
                           ? node_by_die(machine, numa, box, near)
                           : node_by_pattern(machine, box, near);
        if (!machine->bytes_caveat)
            machine->bytes_caveat = machine->controller->sub_numa_caveat;
        return box->at.node != MEMCTL_ANY ? NULL
                                          : "a socket is divided into NUMA nodes here, and no "
                                            "source says which channels belong to which";
    }
    box->at.node = near->at[0]->number;
    if (box->at.memory == MEMCTL_HBM && memctl_machine_has_two_memories(machine) &&
        !machine->is_hbm_cache)
        box->at.node = node_of_flat_hbm(machine, numa, box->at.node);
    return box->at.node != MEMCTL_ANY ? NULL
                                      : "the firmware does not say which NUMA node is the HBM";
}

static const char *place_boxes(struct memctl_machine *machine, const struct memctl_numa *numa)
{
    struct near_nodes near = {.n = 0};
    const char *reason = NULL;

    if (numa->n == 0)
        return "the kernel shows no NUMA nodes";
    if (numa->is_emulated)
        return "the NUMA nodes are emulated, so they do not follow the channels";
    for (size_t i = 0; i < numa->n; i++)
        if (!numa->nodes[i].is_up && numa->nodes[i].first_cpu != MEMCTL_ANY)
            return "all CPUs of a NUMA node are offline, so its channels cannot be told";
    if (machine->why_offline[0] != '\0')
        return "all CPUs of a socket or a die are offline, so its channels cannot be told";
    for (size_t i = 0; i < machine->n_boxes && !reason; i++) {
        struct memctl_box *box = &machine->boxes[i];

        if (i == 0 || box->kind != box[-1].kind || box->at.socket != box[-1].at.socket ||
            box->at.die != box[-1].at.die)
            near = near_nodes_of(machine, numa, box);
        reason = place_box(machine, numa, box, &near);
    }
    return reason;
}

void memctl_discover_nodes(struct memctl_machine *machine, const struct memctl_numa *numa)
{
    machine->why_no_nodes = place_boxes(machine, numa);
    if (!machine->why_no_nodes)
        return;
    machine->node_caveat = NULL;
    for (size_t i = 0; i < machine->n_boxes; i++)
        machine->boxes[i].at.node = MEMCTL_ANY;
}
