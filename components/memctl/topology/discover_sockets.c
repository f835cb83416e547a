/* SPDX-License-Identifier: BSD-3-Clause */
/* Finding the sockets that a sum over the machine must cover. */
#include "../base/array.h"
#include "discover.h"
#include "../base/sysfs.h"

enum {
    LIST_SIZE = 4097,
    OTHER_SOCKET_DISTANCE = 20, /* the kernel's REMOTE_DISTANCE; nodes of one socket are nearer */
};

/* `distances` has one number for each node. */
static bool is_beside_online_node(const struct memctl_numa *numa, char *distances)
{
    for (size_t i = 0; i < numa->n; i++) {
        const long distance = strtol(distances, &distances, 10);

        if (numa->nodes[i].is_up && distance > 0 && distance < OTHER_SOCKET_DISTANCE)
            return true;
    }
    return false;
}

/* The CPUs of an offline socket have no topology and are in no cpumask, but still have a node. */
static int check_offline_node(struct memctl_machine *machine, const struct memctl_numa *numa,
                              const struct memctl_node *node)
{
    char distances[LIST_SIZE];
    const int status =
        memctl_sysfs_read(distances, sizeof(distances), "%s" MEMCTL_NODE_FOLDER "/node%d/distance",
                          machine->host.root, node->number);

    if (status == MEMCTL_OK && !is_beside_online_node(numa, distances))
        memctl_machine_note_unreachable(machine, "CPU %d and the rest of NUMA node %d are offline",
                                        node->first_cpu, node->number);
    return status == MEMCTL_ABSENT ? MEMCTL_OK : status;
}

static int add_memory(struct memctl_machine *machine, struct memctl_cpu place, int node)
{
    const struct memctl_location at = {place.socket, place.die, node, MEMCTL_ANY, MEMCTL_ANY};

    for (size_t i = 0; i < machine->n_memories; i++)
        if (memctl_location_within(machine->memories[i], at))
            return MEMCTL_OK;

    struct memctl_location *all = memctl_grow(machine->memories, machine->n_memories, sizeof(*all));

    if (!all)
        return MEMCTL_FAIL_NO_MEMORY();
    machine->memories = all;
    all[machine->n_memories++] = at;
    return MEMCTL_OK;
}

/* A die is taken to have memory unless its nodes say otherwise. */
int memctl_discover_sockets(struct memctl_machine *machine, const struct memctl_numa *numa)
{
    int status = MEMCTL_OK;

    for (size_t i = 0; i < numa->n && status == MEMCTL_OK; i++)
        if (!numa->nodes[i].is_up && numa->nodes[i].first_cpu != MEMCTL_ANY)
            status = check_offline_node(machine, numa, &numa->nodes[i]);
    for (size_t cpu = 0; cpu < machine->n_cpus && status == MEMCTL_OK; cpu++) {
        const struct memctl_node *node = numa->node_of[cpu];

        if (machine->cpus[cpu].socket != MEMCTL_ANY && (!node || node->has_memory))
            status = add_memory(machine, machine->cpus[cpu], node ? node->number : MEMCTL_ANY);
    }
    return status;
}
