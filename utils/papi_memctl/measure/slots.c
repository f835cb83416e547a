/* SPDX-License-Identifier: BSD-3-Clause */
#include "measure/slots.h"

static int common(int a, int b)
{
    return a == b ? a : MEMCTL_ANY;
}

static struct slot slot_at(const struct selection *selection, size_t request,
                           struct memctl_location part)
{
    struct slot slot = {.request = request, .part = part};

    for (size_t i = 0, n = memctl_info(selection->core).n_boxes; i < n; i++) {
        const struct memctl_box_info box = memctl_box_info(selection->core, i);

        if (!memctl_request_counts_on(selection->core, selection->requests[request], i) ||
            !memctl_location_within(box.at, part))
            continue;
        slot.n_spare += box.is_spare;
        if (slot.n_boxes++ == 0)
            slot.at = box.at;
        slot.at = (struct memctl_location){
            common(slot.at.socket, box.at.socket), common(slot.at.die, box.at.die),
            common(slot.at.node, box.at.node), common(slot.at.channel, box.at.channel),
            common(slot.at.memory, box.at.memory)};
    }
    return slot;
}

static bool is_covered(const struct slots *slots, size_t request, struct memctl_location part)
{
    for (size_t i = slots->n - 1; i > 0 && slots->at[i].request == request; i--)
        if (memctl_location_within(slots->at[i].at, part))
            return true;
    return false;
}

bool slots_make(struct slots *slots, const struct selection *selection, enum split split)
{
    const struct memctl *core = selection->core;

    slots->at[0] = (struct slot){.part = MEMCTL_EVERYWHERE};
    slots->n = 1;
    for (size_t i = 0; i < selection->n_requests; i++)
        for (size_t box = 0, n = memctl_info(core).n_boxes; box < n; box++) {
            /* Only the start tells which socket is the local one. */
            const struct memctl_location part = location_of_box(
                core, box,
                memctl_request_info(selection->requests[i]).is_local ? SPLIT_NONE : split);

            if (!memctl_request_counts_on(core, selection->requests[i], box) ||
                is_covered(slots, i, part))
                continue;
            if (slots->n == MEMCTL_MAX_EVENTS) {
                memctl_set_reason("that takes more than the %d events that a set holds; ask for "
                                  "fewer, or split them less",
                                  MEMCTL_MAX_EVENTS);
                return false;
            }
            slots->at[slots->n++] = slot_at(selection, i, part);
        }
    return true;
}
