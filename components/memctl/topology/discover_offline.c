/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Finding a socket or a die whose CPUs are all offline.  Such CPUs have no topology and are in no
 * cpumask, so the question is whether the dies that are online have room for them.
 */
#include <limits.h>

#include "../base/sysfs.h"
#include "discover.h"

/* The NUMA nodes whose CPUs are all offline. */
struct offline_nodes {
    const struct memctl_node *first; /* that has memory; or NULL */
    size_t cpus_with_memory;
    size_t cpus_without_memory;
};

static struct offline_nodes find_offline_nodes(const struct memctl_numa *numa)
{
    struct offline_nodes found = {.first = NULL};

    for (const struct memctl_node *node = numa->nodes; node < numa->nodes + numa->n; node++) {
        if (node->is_up || node->first_cpu == MEMCTL_ANY)
            continue;
        if (node->has_memory && !found.first)
            found.first = node;
        *(node->has_memory ? &found.cpus_with_memory : &found.cpus_without_memory) +=
            node->n_offline;
    }
    return found;
}

/* Counts the dies that are online, or the sockets where a box serves a whole one. */
static size_t count_places(const struct memctl_machine *machine, bool are_dies)
{
    size_t n = 0;

    for (size_t cpu = 0; cpu < machine->n_cpus; cpu++) {
        const int socket = machine->cpus[cpu].socket;

        if (memctl_is_first_of_socket(machine, cpu))
            n += are_dies ? (size_t)memctl_dies_below(machine, socket, INT_MAX) : 1;
    }
    return n;
}

static int keep_first(void *context, int cpu)
{
    int *first = context;

    if (*first == MEMCTL_ANY)
        *first = cpu;
    return MEMCTL_OK;
}

/* Counts the cores that have a CPU online.  A CPU whose siblings are not shown counts as one. */
static int count_cores(const struct memctl_machine *machine, size_t *n_cores)
{
    for (int cpu = 0; cpu < (int)machine->n_cpus; cpu++) {
        int first = MEMCTL_ANY;

        if (machine->cpus[cpu].socket == MEMCTL_ANY)
            continue;

        const int status = memctl_sysfs_list(
            MEMCTL_MAX_CPUS, keep_first, &first,
            "%s" MEMCTL_CPU_FOLDER "/cpu%d/topology/thread_siblings_list", machine->host.root, cpu);

        if (status != MEMCTL_OK && status != MEMCTL_ABSENT)
            return status;
        *n_cores += first == cpu || first == MEMCTL_ANY;
    }
    return MEMCTL_OK;
}

/*
 * An offline node may be a part of a die that is online, as under Cluster-on-Die.  That is so if
 * the machine has as many cores as those dies, and they lack enough of them.  CPUID also counts the
 * threads that the firmware has turned off, so each core has just one unless more CPUs show it.
 */
static int check_offline_nodes(struct memctl_machine *machine, const struct offline_nodes *nodes,
                               size_t room, size_t n_online)
{
    const size_t all_cores = machine->host.cpus_per_core ? room / machine->host.cpus_per_core : 0;
    size_t n_cores = 0;
    const int status = count_cores(machine, &n_cores);

    if (status != MEMCTL_OK)
        return status;

    const size_t n_on_online_nodes =
        machine->n_present - nodes->cpus_with_memory - nodes->cpus_without_memory;
    const bool has_threads = n_online > n_cores || n_on_online_nodes > all_cores;
    const bool fits =
        machine->n_present == all_cores || (has_threads && machine->n_present == room);

    if (n_cores >= all_cores || !fits ||
        nodes->cpus_with_memory > (all_cores - n_cores) * (machine->n_present / all_cores))
        memctl_machine_note_offline(machine, "CPU %d and the rest of NUMA node %d are offline",
                                    nodes->first->first_cpu, nodes->first->number);
    return MEMCTL_OK;
}

int memctl_discover_offline(struct memctl_machine *machine, const struct memctl_numa *numa)
{
    size_t n_online = 0;

    for (size_t cpu = 0; cpu < machine->n_cpus; cpu++)
        n_online += machine->cpus[cpu].socket != MEMCTL_ANY;
    if (n_online == machine->n_present || machine->why_offline[0] != '\0')
        return MEMCTL_OK;

    const bool are_dies = memctl_is_per_die(machine->kinds[0].type);
    const size_t size = are_dies ? machine->host.cpus_per_die : machine->host.cpus_per_socket;
    const size_t room = size * count_places(machine, are_dies);
    const struct offline_nodes nodes = find_offline_nodes(numa);

    if (nodes.first)
        return check_offline_nodes(machine, &nodes, room, n_online);
    /* The half allows for dies of unequal size. */
    if (size > 0 && machine->n_present > room + size / 2 + nodes.cpus_without_memory)
        memctl_machine_note_offline(machine, "all CPUs of a %s are offline",
                                    size < machine->host.cpus_per_socket ? "die" : "socket");
    return MEMCTL_OK;
}
