/* SPDX-License-Identifier: BSD-3-Clause */
#include "measure/counting.h"

static int fill_set(struct counting *counting, enum split split)
{
    const struct selection *selection = counting->selection;
    const struct memctl_options options = {.is_multiplexed = counting->is_multiplexed,
                                           .attached_socket = MEMCTL_ANY,
                                           .keeps_parts = split != SPLIT_NONE,
                                           .ignores_once = selection->ignores_once};
    int status = memctl_set_create(selection->core, options, &counting->set);
    size_t slot = 0;

    for (size_t i = 0; i < selection->n_requests && status == MEMCTL_OK; i++)
        status = memctl_set_add(counting->set, selection->requests[i], &slot);
    return status == MEMCTL_OK ? memctl_set_add(counting->set, counting->time, &slot) : status;
}

bool counting_open(struct counting *counting, const struct selection *selection, enum split split)
{
    uint64_t rotation_ns = 0;

    *counting = (struct counting){.selection = selection};
    if (!slots_make(&counting->slots, selection, split) ||
        memctl_request_create(selection->core, "ELAPSED_NS", MEMCTL_FOR_COUNTING,
                              &counting->time) != MEMCTL_OK)
        return false;

    int status = fill_set(counting, split);

    if (status == MEMCTL_CONFLICT && memctl_info(selection->core).has_perf_driver) {
        memctl_set_destroy(counting->set);
        counting->is_multiplexed = true;
        status = fill_set(counting, split);
    }
    if (status == MEMCTL_OK)
        status = memctl_set_rotation(counting->set, &rotation_ns);
    counting->rotation = (double)rotation_ns / 1e9;
    return status == MEMCTL_OK;
}

bool counting_start(struct counting *counting)
{
    return memctl_set_start(counting->set) == MEMCTL_OK;
}

bool counting_read(struct counting *counting, struct sample *sample)
{
    const struct memctl_value *values = NULL;
    const int status = memctl_set_read(counting->set, &values);

    sample->values[0] = values[counting->selection->n_requests];
    for (size_t i = 1; i < counting->slots.n; i++)
        sample->values[i] = memctl_set_value_at(counting->set, counting->slots.at[i].request,
                                                counting->slots.at[i].part);
    sample->seconds = (double)sample->values[0].count / 1e9;
    return status == MEMCTL_OK;
}

bool counting_reset(struct counting *counting)
{
    return memctl_set_reset(counting->set) == MEMCTL_OK;
}

void counting_stop(struct counting *counting)
{
    memctl_set_stop(counting->set);
}

void counting_close(struct counting *counting)
{
    memctl_set_destroy(counting->set);
    counting->set = NULL;
    memctl_request_destroy(counting->time);
    counting->time = NULL;
}
