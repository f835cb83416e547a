/* SPDX-License-Identifier: BSD-3-Clause */
/* What a machine's sums cover, and which sums it must refuse. */
#include <limits.h>

#include "discover.h"

/* The probe may drop boxes after discovery, so this looks at those that are left. */
static bool is_served(const struct memctl_machine *machine, size_t kind, struct memctl_location die)
{
    const struct memctl_cpu place = {die.socket, die.die};

    for (size_t i = 0; i < machine->n_boxes; i++)
        if (machine->boxes[i].kind == kind && memctl_box_serves(machine, &machine->boxes[i], place))
            return true;
    return false;
}

static int check_populated(const struct memctl_machine *machine, struct memctl_location die)
{
    for (size_t kind = 0; kind < machine->n_kinds; kind++) {
        const struct memctl_box_type *type = machine->kinds[kind].type;

        if (!is_served(machine, kind, die))
            return MEMCTL_FAIL(
                MEMCTL_UNSUPPORTED,
                "a sum would leave out %ssocket %d, which has memory but no %s that %s, check that "
                "the firmware does not hide the devices, or choose another socket with :socket=N",
                memctl_machine_has(machine, (int)kind, die.socket, MEMCTL_ANY) ? "a die of " : "",
                die.socket, type->label,
                type->n_clocks > 0 || type->clock_alias
                    ? "opens and whose clock runs; see in 'sudo dmesg' whether the "
                      "driver failed to map the registers"
                    : "the kernel can count; boot with all CPUs online");
    }
    return MEMCTL_OK;
}

bool memctl_box_is_needed(const struct memctl_machine *machine, const struct memctl_box *box)
{
    if (machine->is_hbm_only && box->at.memory != MEMCTL_HBM)
        return false;
    for (const struct memctl_location *at = machine->populated;
         at < machine->populated + machine->n_populated; at++)
        if (memctl_box_serves(machine, box, (struct memctl_cpu){at->socket, at->die}))
            return true;
    return false;
}

/* Returns whether what is offline may lie within the location. */
static bool may_be_offline(const struct memctl_machine *machine, struct memctl_location at)
{
    const unsigned int size = machine->host.cpus_per_die;

    if (at.socket == MEMCTL_ANY)
        return true;
    return at.die == MEMCTL_ANY && size > 0 &&
           (unsigned int)memctl_dies_below(machine, at.socket, INT_MAX) <
               (machine->host.cpus_per_socket + size / 2) / size;
}

int memctl_machine_check_sum(const struct memctl_machine *machine, struct memctl_location at)
{
    const struct memctl_location area = {at.socket, at.die, at.node, MEMCTL_ANY, MEMCTL_ANY};
    int status = MEMCTL_OK;

    if (at.socket != MEMCTL_ANY && at.channel != MEMCTL_ANY)
        return MEMCTL_OK;
    if (machine->why_offline[0] != '\0' && may_be_offline(machine, at))
        return MEMCTL_FAIL(MEMCTL_UNSUPPORTED,
                           "a sum would leave out some memory, since %s; bring one of those CPUs "
                           "online and run the program again, or choose another socket with "
                           ":socket=N",
                           machine->why_offline);
    for (size_t i = 0; i < machine->n_populated && status == MEMCTL_OK; i++)
        if (memctl_location_within(machine->populated[i], area))
            status = check_populated(machine, machine->populated[i]);
    return status;
}

int memctl_machine_check_nodes(const struct memctl_machine *machine)
{
    if (!machine->why_no_nodes)
        return MEMCTL_OK;
    return MEMCTL_FAIL(MEMCTL_BAD_QUALIFIER,
                       "memctl cannot count by NUMA node, since %s; count by socket instead",
                       machine->why_no_nodes);
}

const char *memctl_machine_note(const struct memctl_machine *machine, size_t index)
{
    const char *const notes[] = {
        machine->controller->note,
        machine->is_hbm_cache ? "The HBM, or a part of it, is a cache here, so only the DDR is "
                                "counted; :memory=hbm counts the HBM instead."
                              : NULL,
        machine->has_other_cache
            ? "The firmware shows a memory-side cache. Where that is the DRAM, as in Optane's "
              "Memory Mode, the sums include its fills and evictions, and lack the memory behind "
              "it."
            : NULL,
        machine->spare_note,
        machine->uncounted[0] != '\0' ? machine->uncounted : NULL,
    };

    for (size_t i = 0; i < MEMCTL_COUNT(notes); i++)
        if (notes[i] && index-- == 0)
            return notes[i];
    return NULL;
}
