/* SPDX-License-Identifier: BSD-3-Clause */
/* Finding the sockets that a sum over the machine must cover. */
#include "../base/array.h"
#include "discover.h"

static int add_populated(struct memctl_machine *machine, struct memctl_cpu place, int node)
{
    const struct memctl_location at = {place.socket, place.die, node, MEMCTL_ANY, MEMCTL_ANY};

    for (size_t i = 0; i < machine->n_populated; i++)
        if (memctl_location_within(machine->populated[i], at))
            return MEMCTL_OK;

    struct memctl_location *all =
        memctl_grow(machine->populated, machine->n_populated, sizeof(*all));

    if (!all)
        return MEMCTL_FAIL_NO_MEMORY();
    machine->populated = all;
    all[machine->n_populated++] = at;
    return MEMCTL_OK;
}

/* A die is taken to have memory unless its nodes say otherwise. */
int memctl_discover_sockets(struct memctl_machine *machine, const struct memctl_numa *numa)
{
    int status = memctl_discover_offline(machine, numa);

    for (size_t cpu = 0; cpu < machine->n_cpus && status == MEMCTL_OK; cpu++) {
        const struct memctl_node *node = numa->node_of[cpu];

        if (machine->cpus[cpu].socket != MEMCTL_ANY && (!node || node->has_memory))
            status = add_populated(machine, machine->cpus[cpu], node ? node->number : MEMCTL_ANY);
    }
    return status;
}
