/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * IBM CPC925 (Apple U3): a bank of six counters for memory, and one for the processor interface,
 * which Apple calls API.  Event and source numbers are those of Apple's Shark User Guide, and
 * filter masks those of its CHUD library.
 *
 * Word 0 is our own packing of these numbers and NOT a hardware layout, which nobody has published.
 * No bit of it reaches a register except through the owner's register map.
 */
#include "window.h"

/* clang-format off */

extern const struct memctl_window memctl_cpc925_window;

#define PRESCALER_FIELD                                                                            \
    {                                                                                              \
        .name = "div", .description = "prescaler, as a power of two", .mask = MEMCTL_BITS(30, 28), \
        .is_term = true                                                                            \
    }
#define PRESCALER_HELP "Prescaler of 1, 2, 4 ... 128; the value is multiplied back"

enum {
    SIX_COUNTERS = 0x3f
};

/* ---- The memory bank.  Its names are short so that one with every qualifier stays within 100. */

enum {
    MEM_EVENT = 1,
    MEM_ACCESS,
    MEM_PAGE,
    MEM_REQUESTER,
    MEM_PRESCALER,
    MEM_FIELDS
};

static const struct memctl_field mem_fields[MEM_FIELDS] = {
    [MEM_EVENT] = {.name = "event", .description = "event number", .mask = MEMCTL_BITS(7, 0),
     .is_term = true},
    [MEM_ACCESS] = {.name = "access", .description = "access filter", .mask = MEMCTL_BITS(9, 8),
     .is_term = true},
    [MEM_PAGE] = {.name = "page", .description = "page-state filter", .mask = MEMCTL_BITS(14, 12),
     .is_term = true},
    [MEM_REQUESTER] = {.name = "requester", .description = "requester filter",
     .mask = MEMCTL_BITS(24, 16), .is_term = true},
    [MEM_PRESCALER] = PRESCALER_FIELD,
};

#define FILTER(index, mask) .form = MEMCTL_FILTER, .field = (index), .filter = (mask)

/* Shark's two obsolete requesters, CV and NCV, have no published mask. */
static const struct memctl_modifier mem_modifiers[] = {
    {.name = "rd", .description = "Access filter: reads", FILTER(MEM_ACCESS, 0x1)},
    {.name = "wr", .description = "Access filter: writes", FILTER(MEM_ACCESS, 0x2)},
    {.name = "hit", .description = "Page filter: the wanted page was open", FILTER(MEM_PAGE, 0x1)},
    {.name = "miss", .description = "Page filter: another page was open", FILTER(MEM_PAGE, 0x2)},
    {.name = "empty", .description = "Page filter: no page was open (Apple: closed)",
     FILTER(MEM_PAGE, 0x4)},
    {.name = "cpu1", .description = "Requester filter: the first processor",
     FILTER(MEM_REQUESTER, 0x1)},
    {.name = "cpu2", .description = "Requester filter: the second processor",
     FILTER(MEM_REQUESTER, 0x2)},
    {.name = "cpu3", .description = "Requester filter: the third processor",
     FILTER(MEM_REQUESTER, 0x4)},
    {.name = "cpu4", .description = "Requester filter: the fourth processor",
     FILTER(MEM_REQUESTER, 0x8)},
    {.name = "pci", .description = "Requester filter: PCI", FILTER(MEM_REQUESTER, 0x10)},
    {.name = "ht", .description = "Requester filter: HyperTransport", FILTER(MEM_REQUESTER, 0x20)},
    {.name = "agp", .description = "Requester filter: AGP", FILTER(MEM_REQUESTER, 0x100)},
    {.name = "div", .description = PRESCALER_HELP, .form = MEMCTL_DIVISOR, .field = MEM_PRESCALER},
    {.name = NULL},
};

enum {
    EVERY_FILTER = 0xfff /* as a mask of mem_modifiers */
};

/* Even the clock gets open filters, since an access filter of "none" turns a counter off. */
#define UNFILTERED(number)                                                                         \
    .settings = {{MEM_EVENT, (number)}, {MEM_ACCESS, 0x3}, {MEM_PAGE, 0x7}, {MEM_REQUESTER, 0x13f}}

#define FILTERS_UNKNOWN "which filters apply is not published"

static const struct memctl_event mem_events[] = {
    {.name = "MEM_CLOCKS", .description = "DRAM clocks, at half the transfer rate", UNFILTERED(1),
     .unit = "cycles", .refuses = EVERY_FILTER},
    {.name = "MEM_TRANS",
     .description = "Memory transactions. Filters of one kind add up, and a kind that is not named "
                    "lets all pass", UNFILTERED(2), .unit = "transactions",
     .other_name = "MEM_TRANSACTIONS"},
    {.name = "MEM_BEATS",
     .description = "Beats of read and write requests, each of which moves 16 bytes", UNFILTERED(4),
     .unit = "beats"},
    {.name = "MEM_QLEN0", .description = "Cycles in which at least one queue has 0 entries",
     UNFILTERED(8), .unit = "cycles", .caveat = FILTERS_UNKNOWN},
    {.name = "MEM_QLEN2", .description = "Cycles in which at least one queue has 2 entries",
     UNFILTERED(16), .unit = "cycles", .caveat = FILTERS_UNKNOWN},
    {.name = NULL},
};

static const struct memctl_box_type mem = {
    .name = "mem",
    .label = "memory bank",
    .boxes = 1,
    .counters = SIX_COUNTERS,
    .top_rate = 400, /* the beats of DDR400 */
    .allowed = {0x713f73ff},
    .listed_only = true,
    .fields = mem_fields,
    .n_fields = MEM_FIELDS,
    .modifiers = mem_modifiers,
    .events = mem_events,
};

/* ---- The processor-interface bank ---- */

enum {
    API_EVENT = 1,
    API_SOURCE,
    API_PRESCALER,
    API_FIELDS
};

static const struct memctl_field api_fields[API_FIELDS] = {
    [API_EVENT] = {.name = "event", .description = "event number", .mask = MEMCTL_BITS(7, 0),
     .is_term = true},
    [API_SOURCE] = {.name = "source", .description = "source number", .mask = MEMCTL_BITS(19, 8),
     .is_term = true},
    [API_PRESCALER] = PRESCALER_FIELD,
};

static const struct memctl_modifier api_modifiers[] = {
    {.name = "div", .description = PRESCALER_HELP, .form = MEMCTL_DIVISOR, .field = API_PRESCALER},
    {.name = NULL},
};

#define SOURCE(number) .settings = {{API_SOURCE, (number)}}
#define RESERVED_SOURCE(number) SOURCE(number), .caveat = "CHUD marks this source as reserved"

static const struct memctl_event sources[] = {
    {.name = "SYNC", .description = "Synchronization queue", SOURCE(0x00)},
    {.name = "COMMAND_SLOT", .description = "Command slot", SOURCE(0x01)},
    {.name = "SNOOP_SLOTS", .description = "Snoop slots", SOURCE(0x02)},
    {.name = "INTERVENTION", .description = "Intervention queue", SOURCE(0x03)},
    {.name = "MEM_WT_RQ", .description = "Queue of write requests to memory", SOURCE(0x04)},
    {.name = "MEM_RD_RQ", .description = "Queue of read requests to memory", SOURCE(0x05)},
    {.name = "PCI_WT_RQ", .description = "Queue of write requests to PCI", SOURCE(0x06)},
    {.name = "PCI_RD_RQ", .description = "Queue of read requests to PCI", SOURCE(0x07)},
    {.name = "HT_WT_RQ", .description = "Queue of write requests to HyperTransport", SOURCE(0x08)},
    {.name = "HT_RD_RQ", .description = "Queue of read requests to HyperTransport", SOURCE(0x09)},
    {.name = "VSP_RQ", .description = "Queue of requests to VSP", RESERVED_SOURCE(0x0a)},
    {.name = "REG_RQ", .description = "Queue of requests to the registers", SOURCE(0x0b)},
    {.name = "MEM_RESPONSE", .description = "Response queue of memory", SOURCE(0x0c)},
    {.name = "PCI_RESPONSE", .description = "Response queue of PCI", SOURCE(0x0d)},
    {.name = "HT_RESPONSE", .description = "Response queue of HyperTransport", SOURCE(0x0e)},
    {.name = "VSP_RESPONSE", .description = "Response queue of VSP", RESERVED_SOURCE(0x0f)},
    {.name = "REG_RESPONSE", .description = "Response queue of the registers", SOURCE(0x10)},
    {.name = "PCI_COH_RD_RQ", .description = "Queue of coherent read requests of PCI",
     SOURCE(0x11)},
    {.name = "PCI_COH_WT_RQ", .description = "Queue of coherent write requests of PCI",
     SOURCE(0x12)},
    {.name = "HT_COH_RD_RQ", .description = "Queue of coherent read requests of HyperTransport",
     SOURCE(0x13)},
    {.name = "HT_COH_WT_RQ", .description = "Queue of coherent write requests of HyperTransport",
     SOURCE(0x14)},
    {.name = "VSP_COH_RD_RQ", .description = "Queue of coherent read requests of VSP",
     RESERVED_SOURCE(0x15)},
    {.name = "API0_MEM_RD_RQ", .description = "Queue of read requests to memory from interface 0",
     SOURCE(0x16)},
    {.name = "API1_MEM_RD_RQ", .description = "Queue of read requests to memory from interface 1",
     SOURCE(0x17)},
    {.name = "API0_MEM_WT_RQ", .description = "Queue of write requests to memory from interface 0",
     SOURCE(0x18)},
    {.name = "API1_MEM_WT_RQ", .description = "Queue of write requests to memory from interface 1",
     SOURCE(0x19)},
    {.name = "API0_MEM_MI_RQ", .description = "Queue of MI requests to memory from interface 0",
     SOURCE(0x1a)},
    {.name = "API1_MEM_MI_RQ", .description = "Queue of MI requests to memory from interface 1",
     SOURCE(0x1b)},
    {.name = "MEM_WT_DATA", .description = "Queue of write data of memory", SOURCE(0x20)},
    {.name = "PCI_WT_DATA", .description = "Queue of write data of PCI", SOURCE(0x30)},
    {.name = "HT_WT_DATA", .description = "Queue of write data of HyperTransport", SOURCE(0x40)},
    {.name = "VSP_WT_DATA", .description = "Queue of write data of VSP", RESERVED_SOURCE(0x50)},
    {.name = "REG_WT_DATA", .description = "Queue of write data of the registers", SOURCE(0x60)},
    {.name = "MEM_RD_DATA", .description = "Queue of read data of memory", SOURCE(0x70)},
    {.name = "PCI_RD_DATA", .description = "Queue of read data of PCI", SOURCE(0x80)},
    {.name = "HT_RD_DATA", .description = "Queue of read data of HyperTransport", SOURCE(0x90)},
    {.name = "VSP_RD_DATA", .description = "Queue of read data of VSP", RESERVED_SOURCE(0xa0)},
    {.name = "REG_RD_DATA", .description = "Queue of read data of the registers", SOURCE(0xb0)},
    {.name = "WRITE_BUFFER", .description = "Write data buffer", SOURCE(0x100)},
    {.name = "WRITE_BUFFER_API0_WR", .description = "Write data buffer: writes of interface 0",
     SOURCE(0x110)},
    {.name = "WRITE_BUFFER_API1_WR", .description = "Write data buffer: writes of interface 1",
     SOURCE(0x120)},
    {.name = "WRITE_BUFFER_API0_MI", .description = "Write data buffer: MI of interface 0",
     SOURCE(0x130)},
    {.name = "WRITE_BUFFER_API1_MI", .description = "Write data buffer: MI of interface 1",
     SOURCE(0x140)},
    {.name = "TAG_API0", .description = "Master tag: processor interface 0", SOURCE(0x200)},
    {.name = "TAG_API1", .description = "Master tag: processor interface 1", SOURCE(0x300)},
    {.name = "TAG_API0_API1", .description = "Master tag: both processor interfaces",
     SOURCE(0x400)},
    {.name = "TAG_VSP", .description = "Master tag: VSP", RESERVED_SOURCE(0x800)},
    {.name = "TAG_PCI", .description = "Master tag: PCI", SOURCE(0x900)},
    {.name = "TAG_HT", .description = "Master tag: HyperTransport", SOURCE(0xa00)},
    {.name = "TAG_VSP_PCI_HT", .description = "Master tag: VSP, PCI and HyperTransport",
     RESERVED_SOURCE(0xc00)},
    {.name = "TAG_ALL", .description = "Master tag: all", SOURCE(0xe00)},
    {.name = NULL},
};

#define PER_SOURCE(number)                                                                         \
    .settings = {{API_EVENT, (number)}}, .subevents = sources, .caveat = "only its name is known"

static const struct memctl_event api_events[] = {
    {.name = "API_CYCLES", .description = "Cycles of the processor interface", PER_SOURCE(0x00),
     .unit = "cycles"},
    {.name = "API_TRANS", .description = "Transactions of one processor-interface source",
     PER_SOURCE(0x01), .unit = "transactions"},
    {.name = "API_ACCUMULATE",
     .description = "Accumulated requests of one processor-interface source", PER_SOURCE(0x02)},
    {.name = "API_RESERVATIONS",
     .description = "Queue reservations of one processor-interface source", PER_SOURCE(0x03)},
    {.name = "API_BYTES",
     .description = "Sizes of the transactions of one processor-interface source", PER_SOURCE(0x04),
     .unit = "bytes"},
    {.name = "API_RETRIES", .description = "Retries of one processor-interface source",
     PER_SOURCE(0x05)},
    {.name = NULL},
};

/*
 * No rates are published, so these are assumed, on the high side: a cycle for each transfer of the
 * fastest G5's 1.35 GHz bus, and 32 queue entries or bytes in a cycle.  A map can raise them.
 */
enum {
    ONE_PER_CYCLE = 1350,
    MANY_PER_CYCLE = 32 * ONE_PER_CYCLE
};

static const struct memctl_rule api_rules[] = {
    {.when = {{API_EVENT, 0x02}}, .top_rate = MANY_PER_CYCLE},
    {.when = {{API_EVENT, 0x03}}, .top_rate = MANY_PER_CYCLE},
    {.when = {{API_EVENT, 0x04}}, .top_rate = MANY_PER_CYCLE},
    {.only = 0},
};

static const struct memctl_box_type api = {
    .name = "api",
    .label = "processor-interface bank",
    .boxes = 1,
    .counters = SIX_COUNTERS,
    .top_rate = ONE_PER_CYCLE,
    .allowed = {0x700fffff},
    .listed_only = true,
    .fields = api_fields,
    .n_fields = API_FIELDS,
    .rules = api_rules,
    .modifiers = api_modifiers,
    .events = api_events,
};

/* ---- The controller ---- */

static const struct memctl_definition definitions[] = {
    {.name = "READS", .sum = {{1, "MEM_TRANS:rd"}}},
    {.name = "WRITES", .sum = {{1, "MEM_TRANS:wr"}}},
    {.name = "READ_BYTES", .sum = {{16, "MEM_BEATS:rd"}}},
    {.name = "WRITE_BYTES", .sum = {{16, "MEM_BEATS:wr"}}},
    {.name = "ROW_HITS", .sum = {{1, "MEM_TRANS:hit"}}},
    {.name = "ROW_EMPTIES", .sum = {{1, "MEM_TRANS:empty"}}},
    {.name = "ROW_CONFLICTS", .sum = {{1, "MEM_TRANS:miss"}}},
    {.name = NULL},
};

const struct memctl_controller memctl_cpc925 = {
    .name = "cpc925",
    .title = "IBM CPC925",
    .window = &memctl_cpc925_window,
    .sockets = 1,
    .box_types = {&mem, &api},
    .definitions = definitions,
};
