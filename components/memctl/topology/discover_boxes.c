/* SPDX-License-Identifier: BSD-3-Clause */
/* From sysfs to boxes: one for each PMU and each die in its cpumask. */
#include <string.h>

#include "../base/clock.h"
#include "channels.h"
#include "discover.h"
#include "pmu_pattern.h"
#include "../base/sysfs.h"

enum {
    USUAL_ROTATION_MS = 4
};

/* A file that the kernel always has: going on without it would leave a box out of the sums. */
static int required(int status)
{
    return status == MEMCTL_ABSENT ? MEMCTL_INVALID : status;
}

/* MEMCTL_ABSENT if the CPU is offline. */
static int read_place(const char *root, int cpu, struct memctl_cpu *place)
{
    int status = memctl_sysfs_int(
        &place->socket, "%s" MEMCTL_CPU_FOLDER "/cpu%d/topology/physical_package_id", root, cpu);

    if (status != MEMCTL_OK)
        return status;
    /* Firmware that describes no sockets gives -1, and old kernels know no dies. */
    if (place->socket < 0)
        place->socket = 0;
    place->die = 0;
    status =
        memctl_sysfs_int(&place->die, "%s" MEMCTL_CPU_FOLDER "/cpu%d/topology/die_id", root, cpu);
    return status == MEMCTL_ABSENT ? MEMCTL_OK : status;
}

/* Only a CPU that is online has a topology. */
static int add_cpu(void *context, const char *name)
{
    struct memctl_machine *machine = context;
    const char *digits = memctl_after(name, "cpu");
    struct memctl_cpu place = {0, 0};
    int cpu = 0;

    if (!digits || !memctl_index(digits, &cpu) || cpu >= MEMCTL_MAX_CPUS)
        return MEMCTL_OK;
    machine->n_present++;

    const int status = read_place(machine->host.root, cpu, &place);

    if (status == MEMCTL_OK)
        return memctl_machine_add_cpu(machine, cpu, place);
    return status == MEMCTL_ABSENT ? MEMCTL_OK : status;
}

/* The file `online` will not do, since a container may list only its own CPUs there. */
static int discover_cpus(struct memctl_machine *machine)
{
    MEMCTL_TEXT(folder, MEMCTL_PATH_SIZE);

    memctl_text_add(&folder, "%s" MEMCTL_CPU_FOLDER, machine->host.root);
    return memctl_sysfs_each(folder.data, add_cpu, machine);
}

static void pmu_folder(const struct memctl_machine *machine, const struct memctl_box *box,
                       struct memctl_text *folder)
{
    memctl_text_add(folder, "%s" MEMCTL_PMU_FOLDER "/%s", machine->host.root, box->pmu);
}

/* A driver without a cpumask takes an event on any CPU, and moves it to its own. */
static int each_serving_cpu(const struct memctl_machine *machine, const struct memctl_box *box,
                            memctl_number_visit *visit, void *context)
{
    const char *root = machine->host.root;

    if (machine->kinds[box->kind].hides_cpu) {
        struct memctl_cpu place = {0, 0};
        int cpu = 0;

        while (cpu + 1 < (int)machine->n_cpus && read_place(root, cpu, &place) != MEMCTL_OK)
            cpu++;
        return visit(context, cpu);
    }
    return required(memctl_sysfs_list(MEMCTL_MAX_CPUS, visit, context,
                                      "%s" MEMCTL_PMU_FOLDER "/%s/cpumask", root, box->pmu));
}

struct scan {
    struct memctl_machine *machine;
    struct memctl_box box;
    size_t first_of_pmu; /* where the boxes of the PMU that is being read start */
};

bool memctl_box_serves(const struct memctl_machine *machine, const struct memctl_box *box,
                       struct memctl_cpu place)
{
    return place.socket == box->at.socket &&
           (place.die == box->at.die || !memctl_is_per_die(machine->kinds[box->kind].type));
}

static int add_box(void *context, int cpu)
{
    struct scan *scan = context;
    const struct memctl_box_type *type = scan->machine->kinds[scan->box.kind].type;

    scan->box.cpu = cpu;
    scan->box.at.socket = memctl_socket_of_cpu(scan->machine, cpu);
    if (scan->box.at.socket == MEMCTL_ANY)
        return MEMCTL_FAIL(MEMCTL_SYSTEM,
                           "CPU %d serves a memory controller but is not online; "
                           "try again when CPU hotplug has settled",
                           cpu);
    scan->box.at.die = memctl_is_per_die(type) ? scan->machine->cpus[cpu].die : MEMCTL_ANY;
    for (size_t i = scan->first_of_pmu; i < scan->machine->n_boxes; i++)
        if (memctl_box_serves(scan->machine, &scan->machine->boxes[i], scan->machine->cpus[cpu]))
            return MEMCTL_OK;

    const size_t n = memctl_boxes_per_pmu(type);
    int status = MEMCTL_OK;

    for (size_t i = 0; i < n && status == MEMCTL_OK; i++)
        status = memctl_machine_add_box(scan->machine, &scan->box);
    return status;
}

static int add_pmu(void *context, const char *name)
{
    struct scan *scan = context;
    struct memctl_machine *machine = scan->machine;
    struct memctl_kind *kind = &machine->kinds[scan->box.kind];
    MEMCTL_TEXT(folder, MEMCTL_PATH_SIZE);
    int type = 0;

    if (!memctl_pmu_is_of(kind->pmu, name, &scan->box.number))
        return MEMCTL_OK;

    struct memctl_text pmu = memctl_text_over(scan->box.pmu, sizeof(scan->box.pmu));
    int status = machine->n_cpus == 0 ? discover_cpus(machine) : MEMCTL_OK;

    memctl_text_add(&pmu, "%s", name);
    pmu_folder(machine, &scan->box, &folder);
    if (status == MEMCTL_OK)
        status = required(memctl_sysfs_int(&type, "%s/type", folder.data));
    scan->box.perf_type = (uint32_t)type;
    scan->first_of_pmu = machine->n_boxes;
    kind->hides_cpu = kind->type->socket_in_name && !memctl_sysfs_exists("%s/cpumask", folder.data);
    if (status == MEMCTL_OK)
        status = each_serving_cpu(machine, &scan->box, add_box, scan);
    if (status == MEMCTL_OK && machine->n_boxes == scan->first_of_pmu)
        memctl_machine_note_offline(machine, "no CPU that can read %s is online", name);
    return status;
}

static int read_kind(struct memctl_machine *machine, const struct memctl_box *box)
{
    struct memctl_kind *kind = &machine->kinds[box->kind];
    MEMCTL_TEXT(folder, MEMCTL_PATH_SIZE);
    int interval_ms = 0;

    pmu_folder(machine, box, &folder);

    const int status = memctl_sysfs_int(&interval_ms, "%s/perf_event_mux_interval_ms", folder.data);

    if (status != MEMCTL_OK && status != MEMCTL_ABSENT)
        return status;
    kind->rotation_ns =
        (uint64_t)(interval_ms > 0 ? interval_ms : USUAL_ROTATION_MS) * MEMCTL_MILLISECOND;
    return memctl_discover_terms(kind, machine->host.root, folder.data);
}

int memctl_discover_boxes(struct memctl_machine *machine, uint8_t kind)
{
    struct scan scan = {machine, {.kind = kind, .at = MEMCTL_EVERYWHERE}, 0};
    const size_t first = machine->n_boxes;
    MEMCTL_TEXT(folder, MEMCTL_PATH_SIZE);

    memctl_text_add(&folder, "%s" MEMCTL_PMU_FOLDER, machine->host.root);

    int status = memctl_sysfs_each(folder.data, add_pmu, &scan);

    if (status == MEMCTL_OK && machine->n_boxes == first && machine->kinds[kind].type->other_pmu) {
        machine->kinds[kind].pmu = machine->kinds[kind].type->other_pmu;
        status = memctl_sysfs_each(folder.data, add_pmu, &scan);
    }
    if (status != MEMCTL_OK || machine->n_boxes == first)
        return status;
    memctl_number_channels(machine, machine->boxes + first, machine->n_boxes - first);
    return read_kind(machine, &machine->boxes[first]);
}

struct search {
    const struct memctl_machine *machine;
    const struct memctl_box *box;
    int cpu;
};

/* Asks sysfs, since the CPU may have been offline when the machine was opened. */
static int note_if_beside_box(void *context, int cpu)
{
    struct search *search = context;
    struct memctl_cpu place = {0, 0};
    const int status = read_place(search->machine->host.root, cpu, &place);

    if (status == MEMCTL_OK && (search->machine->kinds[search->box->kind].type->socket_in_name ||
                                memctl_box_serves(search->machine, search->box, place)))
        search->cpu = cpu;
    return status == MEMCTL_ABSENT ? MEMCTL_OK : status;
}

int memctl_discover_cpu_of(const struct memctl_machine *machine, const struct memctl_box *box,
                           int *cpu)
{
    struct search search = {machine, box, MEMCTL_ANY};
    const int status = each_serving_cpu(machine, box, note_if_beside_box, &search);

    if (status != MEMCTL_OK)
        return status;
    if (search.cpu == MEMCTL_ANY)
        return MEMCTL_FAIL(MEMCTL_LOST,
                           "socket %d has no CPU online to read its memory controllers; bring one "
                           "back, or choose another socket with :socket=N",
                           box->at.socket);
    *cpu = search.cpu;
    return MEMCTL_OK;
}
