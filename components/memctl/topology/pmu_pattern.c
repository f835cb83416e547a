/* SPDX-License-Identifier: BSD-3-Clause */
#include "pmu_pattern.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "../base/bits.h"
#include "channel_aliases.h"
#include "channels.h"
#include "../base/sysfs.h"

/* ---- Names ---- */

bool memctl_pmu_is_pattern(const char *table_name)
{
    return table_name && strchr(table_name, '*');
}

bool memctl_pmu_is_of(const char *table_name, const char *name, int *number)
{
    const char *rest = memctl_after(name, table_name);

    *number = MEMCTL_ANY;
    if (memctl_pmu_is_pattern(table_name))
        return fnmatch(table_name, name, 0) == 0;
    return rest && (*rest == '\0' || (*rest == '_' && memctl_index(rest + 1, number)));
}

/* The numbers have no leading zeros, so the longer name has the larger one. */
int memctl_pmu_compare(const char *a, const char *b)
{
    if (strlen(a) != strlen(b))
        return strlen(a) < strlen(b) ? -1 : 1;
    return strcmp(a, b);
}

/* ---- Places ---- */

/* The name counts sockets from 0, in the order of their CPUs.  Firmware may number them freely. */
static int socket_in_name(const struct memctl_machine *machine, const struct memctl_box *box)
{
    const uint64_t address = strtoull(strrchr(box->pmu, '_') + 1, NULL, 16);
    uint64_t ordinal = memctl_extract(address, machine->kinds[box->kind].type->socket_in_name);

    if (memctl_socket_of_cpu(machine, 0) == MEMCTL_ANY)
        return MEMCTL_ANY;
    for (size_t cpu = 0; cpu < machine->n_cpus; cpu++)
        if (memctl_is_first_of_socket(machine, cpu) && ordinal-- == 0)
            return machine->cpus[cpu].socket;
    return MEMCTL_ANY;
}

static int take_sockets_from_names(struct memctl_machine *machine)
{
    for (struct memctl_box *box = machine->boxes; box < machine->boxes + machine->n_boxes; box++) {
        box->at.socket = socket_in_name(machine, box);
        if (box->at.socket == MEMCTL_ANY)
            return MEMCTL_FAIL(MEMCTL_UNSUPPORTED,
                               "memctl cannot tell the socket of %s, since CPU 0 or a whole socket "
                               "is offline; bring the CPUs online",
                               box->pmu);
    }
    memctl_number_channels(machine, machine->boxes, machine->n_boxes);
    return MEMCTL_OK;
}

/* The boxes are in the order of their names, so those of a die follow each other. */
static void take_dies_from_cpus(struct memctl_machine *machine)
{
    for (size_t i = 0; i < machine->n_boxes; i++) {
        struct memctl_box *box = &machine->boxes[i];

        if (i == 0 || box[-1].at.socket != box->at.socket)
            box->at.die = 0;
        else
            box->at.die = box[-1].at.die + (box[-1].cpu != box->cpu);
    }
}

static bool has_bare_socket(const struct memctl_machine *machine)
{
    for (size_t i = 0; i < machine->n_populated; i++)
        if (!memctl_machine_has(machine, MEMCTL_ANY, machine->populated[i].socket, MEMCTL_ANY))
            return true;
    return machine->why_offline[0] != '\0';
}

/*
 * Some drivers take any CPU for a PMU if the firmware gives it no node, or if its own are offline.
 * Its socket then seems to have no box, and another to have too many.
 */
int memctl_check_pmu_places(const struct memctl_machine *machine)
{
    const struct memctl_box_type *type = machine->kinds[0].type;

    if (type->cpu_shows_die && machine->why_offline[0] != '\0')
        return MEMCTL_FAIL(MEMCTL_UNSUPPORTED,
                           "a socket's sum would leave a die out, since %s; bring one of its CPUs "
                           "online",
                           machine->why_offline);
    for (size_t i = 0; i < machine->n_boxes; i++)
        if (machine->boxes[i].at.channel >= type->boxes && has_bare_socket(machine))
            return MEMCTL_FAIL(MEMCTL_UNSUPPORTED,
                               "the kernel does not say which socket %s belongs to: it is read on "
                               "socket %d while another socket has no %s; bring all CPUs online, "
                               "or use firmware that gives the device a NUMA node",
                               machine->boxes[i].pmu, machine->boxes[i].at.socket, type->label);
    return MEMCTL_OK;
}

/* ---- Files ---- */

static int match_pmu(const struct memctl_pmu_match *match, const char *folder)
{
    char identifier[MEMCTL_NAME_SIZE];

    if ((match->alias && !memctl_sysfs_exists("%s/events/%s", folder, match->alias)) ||
        (match->absent_alias && memctl_sysfs_exists("%s/events/%s", folder, match->absent_alias)))
        return MEMCTL_ABSENT;
    if (!match->identifier)
        return MEMCTL_OK;

    const int status = memctl_sysfs_read(identifier, sizeof(identifier), "%s/identifier", folder);

    if (status != MEMCTL_OK)
        return status;
    return fnmatch(match->identifier, identifier, 0) == 0 ? MEMCTL_OK : MEMCTL_ABSENT;
}

int memctl_match_pmus(struct memctl_machine *machine)
{
    const struct memctl_box_type *type = machine->kinds[0].type;
    int status = MEMCTL_OK;

    for (size_t i = 0; i < machine->n_boxes && status == MEMCTL_OK; i++) {
        MEMCTL_TEXT(folder, MEMCTL_PATH_SIZE);

        memctl_text_add(&folder, "%s" MEMCTL_PMU_FOLDER "/%s", machine->host.root,
                        machine->boxes[i].pmu);
        status = match_pmu(machine->controller->match, folder.data);
    }
    if (status == MEMCTL_OK && type->socket_in_name)
        status = take_sockets_from_names(machine);
    if (status == MEMCTL_OK && type->cpu_shows_die)
        take_dies_from_cpus(machine);
    if (status == MEMCTL_OK && type->channel_aliases)
        status = memctl_discover_channel_aliases(machine);
    return status;
}
