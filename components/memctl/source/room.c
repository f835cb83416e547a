/* SPDX-License-Identifier: BSD-3-Clause */
#include "room.h"

#include "broker/client.h"
#include "perf.h"

/*
 * A group that is not pinned gets only the counters that are free.  It is gone again at once,
 * before the kernel would rotate it in.
 */
int memctl_try_pass(const struct memctl_group_ops *ops, const struct memctl_machine *machine,
                    const struct memctl_box *box, const struct memctl_pass *pass, bool *has_run)
{
    struct memctl_reading reading = {.enabled_ns = 0};
    void *group = NULL;
    int status = ops->open(NULL, machine, box, pass, false, &group);

    if (status != MEMCTL_OK)
        return status;
    status = ops->enable(group);
    if (status == MEMCTL_OK)
        status = ops->disable(group);
    if (status == MEMCTL_OK)
        status = ops->read(group, &reading);
    ops->close(group, false);
    *has_run = reading.running_ns >= reading.enabled_ns - reading.enabled_ns / 100;
    return status;
}

/* The broker knows of groups that it could share.  One that speaks only version 1 shares none. */
static int try_pass(const struct memctl_source *source, const struct memctl_box *box,
                    const struct memctl_pass *pass, bool *has_run)
{
    if (source->ops->route(source) != MEMCTL_ACCESS_BROKER)
        return memctl_try_pass(&memctl_perf_ops, source->machine, box, pass, has_run);

    const int status = memctl_broker_try(source->machine, box, pass, has_run);

    return status == MEMCTL_UNSUPPORTED
               ? memctl_try_pass(&memctl_brokered_ops, source->machine, box, pass, has_run)
               : status;
}

int memctl_source_probe_room(const struct memctl_source *source, const struct memctl_box *box,
                             const struct memctl_request *request, enum memctl_room *room)
{
    const struct memctl_machine *machine = source->machine;
    const struct memctl_box_type *type = machine->kinds[box->kind].type;
    struct memctl_needs needs;
    struct memctl_pass pass;
    bool has_run = false;

    *room = MEMCTL_ROOM_ALL;
    memctl_request_needs(request, box->kind, &needs);
    if (needs.n == 0 || !memctl_fit(type, &needs, NULL, &pass))
        return MEMCTL_OK;

    const int status = try_pass(source, box, &pass, &has_run);

    if (status != MEMCTL_OK || !has_run) {
        *room = MEMCTL_ROOM_NONE;
        return status;
    }
    /*
     * Copies fill the box.  Where the event has a counter of its own, one driver refuses them and
     * another takes them but never runs them.
     */
    if (__builtin_popcount(memctl_need_counters(needs.at[0])) == 1)
        return MEMCTL_OK;
    while (pass.n_counters < (size_t)__builtin_popcount(type->counters))
        pass.counters[pass.n_counters++] = pass.counters[0];
    if (try_pass(source, box, &pass, &has_run) == MEMCTL_OK && !has_run)
        *room = MEMCTL_ROOM_SOME;
    return MEMCTL_OK;
}
