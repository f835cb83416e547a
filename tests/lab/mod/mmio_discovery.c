// SPDX-License-Identifier: BSD-3-Clause OR GPL-2.0-only
/* The PCI functions and discovery tables by which the driver finds the window. */
#include <linux/pci.h>

#include "imc_mmio.h"
#include "pci_bus.h"
#include "trap.h"

enum function {
    HOST,
    UBOX,
    MEMORY,
    DISCOVERY,
    FUNCTIONS
};

enum offset {
    HOST_MCHBAR = 0x48,
    UBOX_NODE_ID = 0xc0,
    UBOX_NODE_MAP = 0xd4,
    MEMORY_BASE = 0xd0,         /* in units of 8 MiB */
    MEMORY_CONTROLLER_0 = 0xd8, /* four of these, in pages from the base */
    DVSEC = 0x100,
    DVSEC_ID = 0x23,
    DVSEC_ENTRY_TYPE = 0x108,
};

#define ENTRY_TYPE_PMON 1
#define UNIT_TYPE_IMC 6
#define UNIT_TYPE_HBM 14
#define ACCESS_MMIO BIT_ULL(62)
#define GLOBAL_CONTROL_MSR 0x2ff0
#define ENTRY_WORDS 4

static u64 tables[MAX_BUSES][1 + MAX_BOXES][ENTRY_WORDS];

static u64 die_base(int die)
{
    return WINDOW_BASE + (u64)die * DIE_SPAN;
}

/* Discovery tables: a global entry, then one for each box. That of an absent box is all zero. */

static void fill_entry(const struct channel *channel)
{
    const struct mmio_layout *layout = machine->mmio;
    const struct mmio_box *box = layout->box;
    u64 *entry = tables[channel->die][1 + channel->box];

    entry[0] =
        box->general_counters | box->control_0 << 8 | 48 << 16 | box->counter_0 << 24 | ACCESS_MMIO;
    entry[1] = die_base(channel->die) + box->first +
               channel->box / layout->channels_per_controller * layout->controller_stride +
               channel->box % layout->channels_per_controller * box->stride;
    entry[2] = is_hbm(channel) ? UNIT_TYPE_HBM | (channel->box - machine->first_hbm) << 16
                               : UNIT_TYPE_IMC | channel->box << 16;
}

static void fill_tables(void)
{
    for (int die = 0; die < die_count; die++) {
        tables[die][0][0] = ENTRY_WORDS << 8 | machine->boxes << 16;
        tables[die][0][1] = GLOBAL_CONTROL_MSR;
    }
    for_each_channel(channel) {
        fill_entry(channel);
    }
}

void *discovery_table_at(u32 offset)
{
    return offset % DIE_SPAN == TABLE_OFFSET && offset / DIE_SPAN < die_count
               ? tables[offset / DIE_SPAN]
               : NULL;
}

bool is_discovery_table(const void *address)
{
    return (unsigned long)address - (unsigned long)tables < sizeof(tables);
}

/* Configuration space */

static u16 device_at(int die, unsigned int devfn)
{
    const struct mmio_layout *layout = machine->mmio;
    const u16 devices[FUNCTIONS] = {layout->host_device, layout->ubox_device, layout->memory_device,
                                    layout->discovery_device};

    return devfn < FUNCTIONS ? devices[devfn] : 0;
}

static u32 half(u64 value, int offset)
{
    return offset % 8 ? upper_32_bits(value) : lower_32_bits(value);
}

static u32 read_discovery(int die, int offset)
{
    const u64 bar = (die_base(die) + TABLE_OFFSET) | PCI_BASE_ADDRESS_MEM_TYPE_64;

    if (offset == PCI_BASE_ADDRESS_0 || offset == PCI_BASE_ADDRESS_1)
        return half(bar, offset);
    if (offset == DVSEC)
        return DVSEC_ID | 1 << 16;
    return offset == DVSEC_ENTRY_TYPE ? ENTRY_TYPE_PMON : 0;
}

static u32 config_read(int die, unsigned int function, int offset)
{
    const u32 controller = (u32)(offset - MEMORY_CONTROLLER_0) / 4;

    if (function == HOST && (offset & ~4) == HOST_MCHBAR)
        return half(die_base(die) | 1, offset);
    if (function == UBOX && offset == UBOX_NODE_ID)
        return die;
    if (function == UBOX && offset == UBOX_NODE_MAP)
        return IDENTITY_NODE_MAP;
    if (function == MEMORY && offset == MEMORY_BASE)
        return die_base(die) / SZ_8M;
    if (function == MEMORY && controller < 4)
        return controller * machine->mmio->controller_stride / SZ_4K;
    return function == DISCOVERY ? read_discovery(die, offset) : 0;
}

int discovery_attach(void)
{
    static const struct bus_ops ops = {device_at, config_read};
    const int error = buses_attach(&ops);

    if (!error && machine->mmio->discovery_device)
        fill_tables();
    return error;
}
