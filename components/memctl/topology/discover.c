/* SPDX-License-Identifier: BSD-3-Clause */
/* Choosing the table for this host, or saying why none fits. */
#include "discover.h"

#include "../base/trace.h"
#include "pmu_pattern.h"
#include "terms.h"

static bool has_scaled_aliases(const struct memctl_machine *machine)
{
    const struct memctl_definition *definition = machine->controller->definitions;

    for (; definition->name; definition++)
        for (size_t i = 0; i < MEMCTL_MAX_SUMMANDS && definition->sum[i].event; i++)
            if (memctl_summand_weight(machine, &definition->sum[i]) == 0)
                return false;
    return true;
}

static int discover_surroundings(struct memctl_machine *machine)
{
    struct memctl_numa numa;
    int status = memctl_numa_read(machine, &numa);

    if (status == MEMCTL_OK)
        status = memctl_discover_sockets(machine, &numa);
    if (status == MEMCTL_OK) {
        memctl_discover_memories(machine, &numa);
        memctl_discover_nodes(machine, &numa);
    }
    memctl_numa_free(&numa);
    return status;
}

/* MEMCTL_ABSENT, without a reason, unless the kernel has every type of box in the table. */
static int try_controller(struct memctl_machine *machine,
                          const struct memctl_controller *controller)
{
    memctl_machine_clear(machine);
    memctl_machine_set_controller(machine, controller);
    for (size_t kind = 0; kind < machine->n_kinds; kind++) {
        const int status = memctl_discover_boxes(machine, (uint8_t)kind);

        if (status != MEMCTL_OK)
            return status;
        if (!memctl_machine_has(machine, (int)kind, MEMCTL_ANY, MEMCTL_ANY))
            return MEMCTL_ABSENT;
    }
    if (controller->by_aliases && !has_scaled_aliases(machine))
        return MEMCTL_ABSENT;

    int status = controller->match ? memctl_match_pmus(machine) : MEMCTL_OK;

    if (status == MEMCTL_OK)
        status = discover_surroundings(machine);
    return status == MEMCTL_OK && controller->match ? memctl_check_pmu_places(machine) : status;
}

static void trace_outcome(const struct memctl_machine *machine, int status)
{
    MEMCTL_TRACE("tried the table for %s: %s", machine->controller->title,
                 status == MEMCTL_OK       ? "it fits"
                 : status == MEMCTL_ABSENT ? "the kernel lacks its PMUs"
                                           : memctl_reason());
    for (size_t i = 0; i < machine->n_boxes && status == MEMCTL_OK; i++) {
        const struct memctl_box *box = &machine->boxes[i];

        MEMCTL_TRACE("found %s: socket %d, die %d, node %d, channel %d, read on CPU %d", box->pmu,
                     box->at.socket, box->at.die, box->at.node, box->at.channel, box->cpu);
    }
}

int memctl_discover(struct memctl_machine *machine)
{
    const struct memctl_host host = machine->host;

    for (size_t i = 0; memctl_controllers[i]; i++) {
        const struct memctl_controller *controller = memctl_controllers[i];

        /* A known CPU also ends up with the aliases if its kernel has only other PMUs. */
        if (!controller->by_aliases && !controller->match &&
            !memctl_host_is_among(&host, controller->cpus))
            continue;

        const int status = try_controller(machine, controller);

        trace_outcome(machine, status);
        if (status != MEMCTL_ABSENT)
            return status;
    }
    memctl_machine_clear(machine);

    struct memctl_diagnosis diagnosis;

    memctl_diagnose(&host, &diagnosis);
    return MEMCTL_FAIL(MEMCTL_ABSENT, "%s", diagnosis.reason);
}
