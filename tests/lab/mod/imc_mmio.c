// SPDX-License-Identifier: BSD-3-Clause OR GPL-2.0-only
/* The registers in the window. A channel's counters are its box's five, then the free-running. */
#include <linux/seq_file.h>

#include "imc_mmio.h"
#include "trap.h"

#define BOX_COUNTERS 5
#define CONTROL_ENABLE BIT(22)

static bool frozen[MAX_DIES][MAX_BOXES];

static int first_free(void)
{
    return machine->mmio->box ? BOX_COUNTERS : 0;
}

static bool is_fixed(int counter)
{
    return counter == machine->mmio->box->general_counters;
}

static bool mmio_is_running(const struct channel *channel, int counter)
{
    const u64 control = channel->counter[counter].control;

    if (counter >= first_free())
        return true;
    if (frozen[channel->die][channel->box])
        return false;
    return machine->mmio->box->has_enable_bit || is_fixed(counter) ? control & CONTROL_ENABLE
                                                                   : control != 0;
}

static u64 mmio_count(const struct channel *channel, int counter, const struct flow *flow)
{
    const struct mmio_layout *layout = machine->mmio;

    if (counter >= first_free())
        return rules_count(layout->free_rules, layout->free_rules[counter - first_free()].value,
                           flow);
    if (is_fixed(counter))
        return rules_count(time_rules, 0, flow);
    return rules_count(is_hbm(channel) ? hbm_rules : layout->rules,
                       channel->counter[counter].control, flow);
}

static void mmio_show(struct seq_file *file, const struct channel *channel)
{
    seq_printf(file, " FROZEN=%d", frozen[channel->die][channel->box]);
    counters_show(file, channel);
}

/* The first channel of the controller at this offset, which becomes one within the controller. */
static struct channel *controller_at(u32 *offset)
{
    const struct mmio_layout *layout = machine->mmio;
    const int die = *offset / DIE_SPAN;
    const int box =
        *offset % DIE_SPAN / layout->controller_stride * layout->channels_per_controller;

    *offset %= layout->controller_stride;
    return die < die_count && box < machine->boxes ? &channels[die][box] : NULL;
}

/* Likewise for the box in a controller. An absent channel reads as 0 and ignores writes. */
static struct channel *box_at(struct channel *controller, u32 *offset)
{
    const struct mmio_box *box = machine->mmio->box;
    u32 n;

    if (!box || *offset < box->first)
        return NULL;
    n = (*offset - box->first) / box->stride;
    *offset = (*offset - box->first) % box->stride;
    return n < machine->mmio->channels_per_controller && controller[n].present ? &controller[n]
                                                                               : NULL;
}

static int counter_at(u32 offset, u32 first, u32 fixed, u32 size)
{
    const int general = machine->mmio->box->general_counters;

    if (fixed && offset == fixed)
        return general;
    return offset - first < general * size ? (offset - first) / size : -1;
}

static u64 read_free(struct channel *controller, int counter)
{
    u64 sum = 0;

    for (int n = 0; n < machine->mmio->channels_per_controller; n++)
        if (controller[n].present) {
            channel_catch_up(&controller[n]);
            sum += counter_read(&controller[n].counter[counter]);
        }
    return sum & COUNTER_MASK;
}

static u64 read_register(u32 offset)
{
    const struct mmio_box *box = machine->mmio->box;
    struct channel *channel = controller_at(&offset);
    int n;

    if (!channel)
        return 0;
    for (n = 0; first_free() + n < machine->counters; n++)
        if (offset == machine->mmio->free_offsets[n])
            return read_free(channel, first_free() + n);
    channel = box_at(channel, &offset);
    if (!channel)
        return 0;
    channel_catch_up(channel);
    n = counter_at(offset, box->counter_0, box->fixed_counter, 8);
    if (n >= 0)
        return counter_read(&channel->counter[n]);
    n = counter_at(offset, box->control_0, box->fixed_control, 4);
    if (n >= 0)
        return channel->counter[n].control;
    return offset == box->box_control && frozen[channel->die][channel->box] ? box->freeze : 0;
}

static void write_box_control(struct channel *channel, u32 value)
{
    const struct mmio_box *box = machine->mmio->box;

    frozen[channel->die][channel->box] = value & box->freeze;
    for (int n = 0; n < BOX_COUNTERS; n++) {
        if (value & box->reset_controls)
            channel->counter[n].control = 0;
        if (value & box->reset_counters)
            channel->counter[n].value = 0;
    }
}

static void write_register(u32 offset, u32 value)
{
    const struct mmio_box *box = machine->mmio->box;
    struct channel *channel = controller_at(&offset);
    int n;

    channel = channel ? box_at(channel, &offset) : NULL;
    if (!channel)
        return;
    channel_catch_up(channel);
    n = counter_at(offset, box->control_0, box->fixed_control, 4);
    if (n >= 0) {
        channel->counter[n].control = value;
        log_write(channel->die, channel->box, offset, "CTL", n, value);
    } else if (offset == box->box_control) {
        write_box_control(channel, value);
        log_write(channel->die, channel->box, offset, "BOX_CTL", -1, value);
    }
}

static u64 window_read(u32 offset, int size)
{
    unsigned long flags;
    u64 value;

    raw_spin_lock_irqsave(&model_lock, flags);
    value = read_register(offset);
    raw_spin_unlock_irqrestore(&model_lock, flags);
    return size == 8 ? value : lower_32_bits(value);
}

static void window_write(u32 offset, u32 value)
{
    unsigned long flags;

    raw_spin_lock_irqsave(&model_lock, flags);
    write_register(offset, value);
    raw_spin_unlock_irqrestore(&model_lock, flags);
}

/* A box is mapped from its start. Free-running counters are mapped from the controller's. */
static bool can_map(u32 offset)
{
    struct channel *controller = controller_at(&offset);
    const struct channel *box = controller ? box_at(controller, &offset) : NULL;

    return !controller || !(box ?: controller)->is_unmappable;
}

static const struct window_ops window_ops = {window_read, window_write, can_map, discovery_table_at,
                                             is_discovery_table};

static int mmio_attach(void)
{
    return trap_attach(&window_ops) ?: discovery_attach();
}

const struct front imc_mmio_front = {mmio_attach, mmio_is_running, mmio_count, mmio_show};
