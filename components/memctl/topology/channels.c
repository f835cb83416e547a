/* SPDX-License-Identifier: BSD-3-Clause */
#include "channels.h"

#include <stdlib.h>

#include "pmu_pattern.h"

static int compare_ints(int a, int b)
{
    return (a > b) - (a < b);
}

static int compare_boxes(const void *left, const void *right)
{
    const struct memctl_box *a = left;
    const struct memctl_box *b = right;

    if (a->at.socket != b->at.socket)
        return compare_ints(a->at.socket, b->at.socket);
    if (a->number != b->number)
        return compare_ints(a->number, b->number);

    const int by_name = memctl_pmu_compare(a->pmu, b->pmu);

    return by_name != 0 ? by_name : compare_ints(a->at.die, b->at.die);
}

/* Returns how many PMUs of the whole machine have a number below `number`. */
static int pmus_below(const struct memctl_box *boxes, size_t n, int number)
{
    int below = 0;

    for (size_t i = 0; i < n; i++) {
        size_t first = 0;

        while (boxes[first].number != boxes[i].number)
            first++;
        below += first == i && boxes[i].number < number;
    }
    return below;
}

static void number_by_position(const struct memctl_box_type *type, struct memctl_box *boxes,
                               size_t n)
{
    for (size_t i = 0; i < n; i++) {
        const bool follows = i > 0 && boxes[i - 1].at.socket == boxes[i].at.socket;

        memctl_box_set_channel(type, &boxes[i], follows ? boxes[i - 1].at.channel + 1 : 0);
    }
}

/* With several dies to a socket, each PMU takes a run of numbers, one for each die. */
static void number_by_pmu(const struct memctl_machine *machine, struct memctl_box *boxes, size_t n)
{
    const struct memctl_box_type *type = machine->kinds[boxes->kind].type;
    int n_dies = 1;

    for (struct memctl_box *box = boxes; box < boxes + n; box++) {
        box->at.channel = memctl_dies_below(machine, box->at.socket, box->at.die);
        if (box->at.channel >= n_dies)
            n_dies = box->at.channel + 1;
    }
    for (struct memctl_box *box = boxes; box < boxes + n; box++) {
        const int first = n_dies == 1 ? box->number : n_dies * pmus_below(boxes, n, box->number);

        memctl_box_set_channel(type, box, first + box->at.channel);
    }
}

/* A kernel with fewer PMUs than the table has none to spare, and gives channels their numbers. */
static void confirm_spares(struct memctl_machine *machine, struct memctl_box *boxes, size_t n)
{
    const struct memctl_box_type *type = machine->kinds[boxes->kind].type;
    bool has_all = false;

    for (size_t i = 0; i < n; i++)
        has_all |= boxes[i].number == type->boxes - 1;
    if (!has_all && type->spare_boxes)
        machine->spare_note = type->spare_note;
    if (has_all && !memctl_host_is_among(&machine->host, type->uses_spares))
        return;
    for (size_t i = 0; i < n; i++)
        boxes[i].is_spare = false;
}

void memctl_number_channels(struct memctl_machine *machine, struct memctl_box *boxes, size_t n)
{
    const struct memctl_box_type *type = machine->kinds[boxes->kind].type;
    bool by_position = type->numbered_across_sockets;

    qsort(boxes, n, sizeof(*boxes), compare_boxes);
    for (size_t i = 0; i < n; i++)
        by_position |= boxes[i].number == MEMCTL_ANY;
    if (by_position)
        number_by_position(type, boxes, n);
    else
        number_by_pmu(machine, boxes, n);
    confirm_spares(machine, boxes, n);
}
