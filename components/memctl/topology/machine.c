/* SPDX-License-Identifier: BSD-3-Clause */
#include "machine.h"

#include <limits.h>
#include <string.h>

#include "../base/array.h"
#include "../base/bits.h"
#include "../base/clock.h"

static const char *bytes_caveat_of(const struct memctl_machine *machine)
{
    const struct memctl_bytes_caveat *each = machine->controller->bytes_caveats;

    for (; each && each->caveat; each++)
        if (!each->cpus || memctl_host_is_among(&machine->host, each->cpus))
            return each->caveat;
    return NULL;
}

void memctl_machine_set_controller(struct memctl_machine *machine,
                                   const struct memctl_controller *controller)
{
    machine->controller = controller;
    machine->bytes_caveat = bytes_caveat_of(machine);
    for (size_t i = 0; i < MEMCTL_MAX_BOX_TYPES && controller->box_types[i]; i++) {
        struct memctl_kind *kind = &machine->kinds[machine->n_kinds++];

        kind->type = controller->box_types[i];
        kind->pmu = kind->type->pmu;
        memcpy(kind->allowed, kind->type->allowed, sizeof(kind->allowed));
    }
}

int memctl_machine_add_box(struct memctl_machine *machine, const struct memctl_box *box)
{
    struct memctl_box *boxes = memctl_grow(machine->boxes, machine->n_boxes, sizeof(*boxes));

    if (!boxes)
        return MEMCTL_FAIL_NO_MEMORY();
    machine->boxes = boxes;
    boxes[machine->n_boxes++] = *box;
    return MEMCTL_OK;
}

void memctl_box_set_channel(const struct memctl_box_type *type, struct memctl_box *box, int channel)
{
    box->at.channel = channel;
    box->at.memory = (int)type->memory;
    box->base_config |= memctl_deposit((uint64_t)channel, type->channel_bits);
    box->is_spare = box->number >= 0 && box->number < 32 && type->spare_boxes >> box->number & 1;
}

int memctl_machine_add_cpu(struct memctl_machine *machine, int cpu, struct memctl_cpu place)
{
    while (machine->n_cpus <= (size_t)cpu) {
        struct memctl_cpu *cpus = memctl_grow(machine->cpus, machine->n_cpus, sizeof(*cpus));

        if (!cpus)
            return MEMCTL_FAIL_NO_MEMORY();
        machine->cpus = cpus;
        cpus[machine->n_cpus++] = (struct memctl_cpu){.socket = MEMCTL_ANY};
    }
    machine->cpus[cpu] = place;
    return MEMCTL_OK;
}

void memctl_machine_note_offline(struct memctl_machine *machine, const char *format, ...)
{
    struct memctl_text text = memctl_text_over(machine->why_offline, sizeof(machine->why_offline));
    va_list arguments;

    va_start(arguments, format);
    memctl_text_vadd(&text, format, arguments);
    va_end(arguments);
}

static void name_table_box(const struct memctl_box_type *type, struct memctl_box *box)
{
    struct memctl_text pmu = memctl_text_over(box->pmu, sizeof(box->pmu));

    if (type->target_pmus) {
        memctl_text_add(&pmu, "%s", type->target_pmus[box->number]);
        box->number = MEMCTL_ANY;
        return;
    }
    memctl_text_add(&pmu, "%s", type->pmu ? type->pmu : type->name);
    if (box->number != MEMCTL_ANY)
        memctl_text_add(&pmu, "_%d", box->number);
}

int memctl_machine_add_table_boxes(struct memctl_machine *machine)
{
    int status = MEMCTL_OK;

    for (size_t kind = 0; kind < machine->n_kinds; kind++) {
        const struct memctl_box_type *type = machine->kinds[kind].type;
        const int per_socket = type->boxes;
        /* A second kind of memory has its own nodes, after the sockets'. */
        const int first_node =
            type->memory == machine->kinds[0].type->memory ? 0 : machine->controller->sockets;

        for (int i = 0; i < per_socket * machine->controller->sockets && status == MEMCTL_OK; i++) {
            struct memctl_box box = {.kind = (uint8_t)kind, .cpu = MEMCTL_ANY};

            box.at = (struct memctl_location){.socket = i / per_socket};
            box.at.node = first_node + box.at.socket;
            box.number = type->numbered_across_sockets ? i : i % per_socket;
            if (type->unnumbered)
                box.number = MEMCTL_ANY;
            memctl_box_set_channel(type, &box, i % per_socket);
            name_table_box(type, &box);
            status = memctl_machine_add_box(machine, &box);
        }
    }
    return status;
}

void memctl_machine_clear(struct memctl_machine *machine)
{
    for (size_t i = 0; i < machine->n_kinds; i++) {
        free(machine->kinds[i].terms);
        free(machine->kinds[i].aliases);
    }
    free(machine->boxes);
    free(machine->cpus);
    free(machine->populated);
    *machine = (struct memctl_machine){.host = machine->host};
}

void memctl_machine_free(struct memctl_machine *machine)
{
    if (machine)
        memctl_machine_clear(machine);
    free(machine);
}

bool memctl_has_perf_driver(const struct memctl_machine *machine)
{
    return machine->kinds[0].type->pmu != NULL;
}

int memctl_socket_of_cpu(const struct memctl_machine *machine, int cpu)
{
    return cpu >= 0 && (size_t)cpu < machine->n_cpus ? machine->cpus[cpu].socket : MEMCTL_ANY;
}

bool memctl_is_first_of_socket(const struct memctl_machine *machine, size_t cpu)
{
    for (size_t earlier = 0; earlier < cpu; earlier++)
        if (machine->cpus[earlier].socket == machine->cpus[cpu].socket)
            return false;
    return machine->cpus[cpu].socket != MEMCTL_ANY;
}

/* The numbers may have gaps. */
int memctl_dies_below(const struct memctl_machine *machine, int socket, int die)
{
    for (int n = 0;; n++) {
        const struct memctl_cpu *next = NULL;

        for (const struct memctl_cpu *cpu = machine->cpus; cpu < machine->cpus + machine->n_cpus;
             cpu++)
            if (cpu->socket == socket && cpu->die < die && (!next || cpu->die > next->die))
                next = cpu;
        if (!next)
            return n;
        die = next->die;
    }
}

static bool box_is(const struct memctl_box *box, int kind, struct memctl_location at)
{
    return (kind == MEMCTL_ANY || box->kind == kind) && memctl_location_within(box->at, at);
}

bool memctl_machine_has_at(const struct memctl_machine *machine, int kind,
                           struct memctl_location at)
{
    for (size_t i = 0; i < machine->n_boxes; i++)
        if (box_is(&machine->boxes[i], kind, at))
            return true;
    return false;
}

bool memctl_machine_has(const struct memctl_machine *machine, int kind, int socket, int channel)
{
    return memctl_machine_has_at(machine, kind, memctl_location_of(socket, channel));
}

unsigned int memctl_machine_kinds_of(const struct memctl_machine *machine, int memory)
{
    unsigned int kinds = 0;

    for (size_t kind = 0; kind < machine->n_kinds; kind++)
        if ((int)machine->kinds[kind].type->memory == memory)
            kinds |= 1U << kind;
    return kinds;
}

bool memctl_machine_has_two_memories(const struct memctl_machine *machine)
{
    return memctl_machine_kinds_of(machine, MEMCTL_DDR) &&
           memctl_machine_kinds_of(machine, MEMCTL_HBM);
}

uint64_t memctl_machine_read_gap_ns(const struct memctl_machine *machine)
{
    uint64_t shortest = 0;

    for (size_t kind = 0; kind < machine->n_kinds; kind++) {
        const uint64_t gap = machine->kinds[kind].type->read_gap_ms * MEMCTL_MILLISECOND;

        if (gap > 0 && (shortest == 0 || gap < shortest))
            shortest = gap;
    }
    return shortest;
}

static int socket_of(const struct memctl_box *box)
{
    return box->at.socket;
}

static int node_of(const struct memctl_box *box)
{
    return box->at.node;
}

static int channel_of(const struct memctl_box *box)
{
    return box->at.channel;
}

/* Lists the distinct numbers of some boxes, in order. */
static void list_numbers(const struct memctl_machine *machine, int kind, int socket,
                         int (*number_of)(const struct memctl_box *box), struct memctl_text *list)
{
    for (int last = -1;;) {
        int next = INT_MAX;

        for (size_t i = 0; i < machine->n_boxes; i++) {
            const struct memctl_box *box = &machine->boxes[i];
            const int number = number_of(box);

            if (box_is(box, kind, memctl_location_of(socket, MEMCTL_ANY)) && !box->is_spare &&
                number > last && number < next)
                next = number;
        }
        if (next == INT_MAX)
            return;
        memctl_text_list(list, "%d", next);
        last = next;
    }
}

void memctl_list_sockets(const struct memctl_machine *machine, struct memctl_text *list)
{
    list_numbers(machine, MEMCTL_ANY, MEMCTL_ANY, socket_of, list);
}

void memctl_list_nodes(const struct memctl_machine *machine, int kind, int socket,
                       struct memctl_text *list)
{
    list_numbers(machine, kind, socket, node_of, list);
}

void memctl_list_channels(const struct memctl_machine *machine, int kind, int socket,
                          struct memctl_text *list)
{
    list_numbers(machine, kind, socket, channel_of, list);
}

void memctl_box_describe(const struct memctl_machine *machine, const struct memctl_box *box,
                         struct memctl_text *text)
{
    memctl_text_add(text, "%s %d of socket %d", machine->kinds[box->kind].type->label,
                    box->at.channel, box->at.socket);
}
