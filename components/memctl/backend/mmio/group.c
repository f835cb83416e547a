/* SPDX-License-Identifier: BSD-3-Clause */
#include "group.h"

#include <inttypes.h>

#include "../../base/bits.h"
#include "../../base/clock.h"
#include "../../events/modifiers.h"

/* ---- Planning ---- */

static void add_write(struct memctl_mmio_group *group, struct memctl_reg_field reg_field,
                      uint32_t code)
{
    if (reg_field.mask)
        group->writes[group->n_writes++] =
            (struct memctl_reg_write){reg_field, (uint32_t)memctl_deposit(code, reg_field.mask)};
}

/* A sixteenth is kept in hand, for clocks that run fast. */
static uint64_t safe_time(struct memctl_reg_field count, int64_t prescale, uint32_t top_rate)
{
    const uint64_t wrap_ns =
        (memctl_field_max(count.mask) + 1) * (uint64_t)prescale * 1000 / top_rate;

    return wrap_ns - wrap_ns / 16;
}

static void plan_counter(struct memctl_mmio_group *group, const struct memctl_map_box *box,
                         const struct memctl_box_type *type, const struct memctl_counter *counter)
{
    const struct memctl_reg_field count = box->counts[counter->index];
    const uint64_t safe_ns =
        safe_time(count, memctl_prescale(type, counter->words),
                  box->top_rate > counter->top_rate ? box->top_rate : counter->top_rate);

    group->counters |= (uint8_t)(1U << counter->index);
    group->counts[group->n_counts++] = count;
    if (safe_ns < group->safe_ns)
        group->safe_ns = safe_ns;
    for (size_t i = 1; i < type->n_fields; i++)
        add_write(
            group, box->fields[i].reg_fields[counter->index],
            memctl_map_code(&box->fields[i], memctl_field_get(type, counter->words, (uint8_t)i)));
    add_write(group, box->enable.reg_fields[counter->index], box->enable.value);
}

void memctl_mmio_group_plan(struct memctl_mmio_group *group, const struct memctl_map *map,
                            const struct memctl_box_type *type, uint8_t kind,
                            const struct memctl_pass *pass)
{
    group->kind = kind;
    group->safe_ns = UINT64_MAX;
    for (size_t i = 0; i < pass->n_counters; i++)
        plan_counter(group, &map->boxes[kind], type, &pass->counters[i]);
    add_write(group, map->enable.reg_fields[0], map->enable.value);
}

/* ---- Counting ---- */

static uint32_t read_count(const struct memctl_device *device, struct memctl_reg_field count)
{
    return memctl_device_read(device, count.offset) & count.mask;
}

/* Counts mean nothing unless the registers still select them. */
static void check_registers(struct memctl_mmio_group *group, const struct memctl_device *device)
{
    const struct memctl_reg_write *overwritten =
        memctl_find_overwritten(device, group->writes, group->n_writes);

    if (overwritten) {
        group->state = MEMCTL_MMIO_DISTURBED;
        group->disturbed_offset = overwritten->reg_field.offset;
    }
}

void memctl_mmio_group_begin(struct memctl_mmio_group *group, const struct memctl_device *device)
{
    group->state = MEMCTL_MMIO_COUNTING;
    group->sampled_at = memctl_now();
    group->epoch = group->sampled_at - group->reading.enabled_ns;
    for (size_t i = 0; i < group->n_counts; i++)
        group->raw[i] = read_count(device, group->counts[i]);
    check_registers(group, device);
}

void memctl_mmio_group_sample(struct memctl_mmio_group *group, const struct memctl_device *device)
{
    struct memctl_reading *reading = &group->reading;
    const uint64_t before = memctl_now();

    for (size_t i = 0; i < group->n_counts; i++) {
        const uint32_t mask = group->counts[i].mask;
        const uint32_t raw = read_count(device, group->counts[i]);

        reading->counts[i] += ((raw - group->raw[i]) & mask) >> __builtin_ctz(mask);
        group->raw[i] = raw;
    }

    /* From before the earlier reads to after these, since a thread can be held up anywhere. */
    const uint64_t gap = memctl_now() - group->sampled_at;
    const uint64_t enabled_ns = before - group->epoch;

    if (gap >= group->safe_ns) {
        group->state = MEMCTL_MMIO_LATE;
        group->late_ns = gap;
    }
    check_registers(group, device);
    group->sampled_at = before;
    /* Time must be seen to pass, even between two ticks of a slow timebase. */
    reading->enabled_ns = enabled_ns > reading->enabled_ns ? enabled_ns : reading->enabled_ns + 1;
    reading->running_ns = reading->enabled_ns;
}

int memctl_mmio_group_status(const struct memctl_mmio_group *group)
{
    if (group->state == MEMCTL_MMIO_LATE)
        return MEMCTL_FAIL(MEMCTL_LOST,
                           "the process was held up for %" PRIu64 " ms, and a counter may wrap "
                           "unseen in %" PRIu64 " ms (a prescaler lengthens that)",
                           group->late_ns / MEMCTL_MILLISECOND,
                           group->safe_ns / MEMCTL_MILLISECOND);
    if (group->state == MEMCTL_MMIO_DISTURBED)
        return MEMCTL_FAIL(MEMCTL_LOST,
                           "the register at 0x%" PRIx32 " does not hold what was written to it: "
                           "something else has changed it, or the map is wrong",
                           group->disturbed_offset);
    if (group->state == MEMCTL_MMIO_REPLACED)
        return MEMCTL_FAIL(MEMCTL_LOST, "after a fault, another set has taken over the counters");
    if (group->state == MEMCTL_MMIO_UNLOADED)
        return MEMCTL_FAIL(MEMCTL_LOST, "the process is exiting, and has given up the counters");
    return MEMCTL_OK;
}
