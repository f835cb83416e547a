/* SPDX-License-Identifier: BSD-3-Clause */
#include "measure/meter.h"

bool meter_open(struct meter *meter, const struct memctl *core, enum split split)
{
    meter->selection = (struct selection){.core = core};

    const int status = meter->has_only_total ? selection_add_event(&meter->selection, "TOTAL_BYTES")
                                             : selection_add_bytes(&meter->selection);

    if (status != EXIT_YES || !counting_open(&meter->counting, &meter->selection, split))
        return false;
    meter->has_only_total = meter->selection.n_quantities == 1;
    meter->rotation = meter->counting.rotation;
    return counting_start(&meter->counting);
}

bool meter_begin(struct meter *meter)
{
    return counting_reset(&meter->counting);
}

bool meter_end(struct meter *meter)
{
    return counting_read(&meter->counting, &meter->counts);
}

struct metered meter_at(const struct meter *meter, struct memctl_location at)
{
    struct metered traffic = {.seconds = meter->counts.seconds, .is_counted = true};

    for (size_t i = 0; i < meter->selection.n_quantities; i++) {
        const struct row value =
            counts_value(&meter->counting, &meter->counts, &meter->selection.quantities[i], at);

        *(i == 0 ? &traffic.read : &traffic.written) = value.number;
        traffic.is_counted &= has_number(value);
    }
    return traffic;
}

void meter_close(struct meter *meter)
{
    counting_close(&meter->counting);
    selection_free(&meter->selection);
}
