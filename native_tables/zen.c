/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * AMD Zen 4 to Zen 6: one unified memory controller (UMC) for each channel in use.  Neither
 * libpfm4 nor the kernel names their events.
 */
#include "table.h"

enum {
    EVENT = 1,
    DIRECTION,
    FIELDS
};

static const struct memctl_field fields[FIELDS] = {
    [EVENT] = {.name = "event",
               .description = "event code",
               .mask = MEMCTL_BITS(7, 0),
               .is_term = true},
    [DIRECTION] = {.name = "rdwrmask",
                   .description = "1 for reads only, 2 for writes only",
                   .mask = MEMCTL_BITS(9, 8),
                   .is_term = true},
};

static const struct memctl_event directions[] = {
    {.name = "RD", .description = "For reads", .settings = {{DIRECTION, 1}}},
    {.name = "WR", .description = "For writes", .settings = {{DIRECTION, 2}}},
    {.name = "ALL",
     .description = "For reads and writes together",
     .settings = {{DIRECTION, 0}},
     .is_default = true},
    {.name = NULL},
};

#define DIRECTED(code) .settings = {{EVENT, (code)}}, .subevents = directions

static const struct memctl_event events[] = {
    {.name = "UMC_CAS_CMD",
     .description = "Column commands, each of which moves 64 bytes of DDR5",
     DIRECTED(0x0a),
     .unit = "commands"},
    {.name = "UMC_ACT_CMD",
     .description = "Commands that open a row",
     DIRECTED(0x05),
     .unit = "commands"},
    {.name = "UMC_PCHG_CMD",
     .description = "Commands that close a row",
     DIRECTED(0x06),
     .unit = "commands"},
    {.name = "UMC_DATA_SLOT_CLKS",
     .description = "Clocks in which the data bus was busy",
     DIRECTED(0x14),
     .unit = "cycles"},
    {.name = "UMC_MEM_CLK",
     .description = "DRAM clocks",
     .settings = {{EVENT, 0x00}},
     .unit = "cycles"},
    {.name = NULL},
};

/* Per microsecond, at 12,800 MT/s on 8 bytes: room for overclocked memory. */
enum {
    CAS_RATE = 12800 / 8,
    DATA_SLOT_RATE = 12800, /* it can count twice in a clock */
    ANY_RATE = 6400         /* each other event is a clock, or happens at most once in a clock */
};

static const struct memctl_rule rules[] = {
    {.when = {{EVENT, 0x0a}}, .top_rate = CAS_RATE},
    {.when = {{EVENT, 0x14}}, .top_rate = DATA_SLOT_RATE},
    {.only = 0},
};

/* Half the 47 bits that the driver keeps of a rise last 90 minutes at the highest rate. */
#define UMC_BOX                                                                                    \
    .name = "umc", .label = "UMC channel", .pmu = "amd_umc", .prefix = "UMC_", .counters = 0x0f,   \
    .top_rate = ANY_RATE, .rise_bits = 47, .read_gap_ms = 3600 * 1000, .saturates = true,          \
    .timer = MEMCTL_AMD_TIMER, .numbered_across_sockets = true, .allowed = {MEMCTL_BITS(9, 0)},    \
    .fields = fields, .n_fields = FIELDS, .rules = rules, .events = events

static const struct memctl_box_type umc = {UMC_BOX, .boxes = 12};
/* Up to Linux 7.2, the driver reads a socket's number of counters from six bits; 64 need seven. */
static const struct memctl_box_type zen6_umc = {UMC_BOX, .boxes = 16, .may_lack_counters = true};
static const struct memctl_box_type hbm_umc = {UMC_BOX, .memory = MEMCTL_HBM};

/* AMD's list does not say which precharges are conflicts, so only the hits can be told. */
static const struct memctl_definition definitions[] = {
    {.name = "READS", .sum = {{1, "UMC_CAS_CMD:RD"}}},
    {.name = "WRITES", .sum = {{1, "UMC_CAS_CMD:WR"}}},
    MEMCTL_BYTES_PER_ACCESS(64),
    {.name = "ROW_HITS", .sum = {{1, "READS"}, {1, "WRITES"}, {-1, "UMC_ACT_CMD"}}},
    {.name = NULL},
};

#define ZEN .driver = "amd-uncore", .sockets = 2, .definitions = definitions

#define LPDDR5 "no source gives the bytes of a column command on LPDDR5, which this CPU may use"
#define UNKNOWN_MEMORY "no source gives the bytes of a column command on this CPU's memory"

static const struct memctl_bytes_caveat caveats[] = {
    {.cpus = MEMCTL_CPUS(MEMCTL_AMD(0x19, 0x70, 0x7f), MEMCTL_AMD(0x1a, 0x20, 0x2f),
                         MEMCTL_AMD(0x1a, 0x60, 0x7f)),
     .caveat = LPDDR5},
    {.cpus = MEMCTL_CPUS(MEMCTL_AMD(0x19, 0x80, 0x9f), MEMCTL_AMD(0x1a, 0xd0, 0xd7)),
     .caveat = UNKNOWN_MEMORY},
    {.caveat = NULL},
};

const struct memctl_controller memctl_zen4 = {
    .name = "zen4",
    .title = "AMD Zen 4",
    .cpus = MEMCTL_CPUS(MEMCTL_AMD(0x19, 0x10, 0x1f), MEMCTL_AMD(0x19, 0x60, 0x8f),
                        MEMCTL_AMD(0x19, 0xa0, 0xaf)),
    .box_types = {&umc},
    .bytes_caveats = caveats,
    ZEN,
};

const struct memctl_controller memctl_mi300a = {
    .title = "AMD MI300A",
    .cpus = MEMCTL_CPUS(MEMCTL_AMD(0x19, 0x90, 0x9f)),
    .box_types = {&hbm_umc},
    .bytes_caveats = caveats,
    ZEN,
};

const struct memctl_controller memctl_zen5 = {
    .name = "zen5",
    .title = "AMD Zen 5",
    .cpus = MEMCTL_CPUS(MEMCTL_AMD(0x1a, 0x00, 0x2f), MEMCTL_AMD(0x1a, 0x40, 0x4f),
                        MEMCTL_AMD(0x1a, 0x60, 0x7f), MEMCTL_AMD(0x1a, 0xd0, 0xd7)),
    .box_types = {&umc},
    .bytes_caveats = caveats,
    ZEN,
};

const struct memctl_controller memctl_zen6 = {
    .name = "zen6",
    .title = "AMD Zen 6",
    .cpus = MEMCTL_CPUS(MEMCTL_AMD(0x1a, 0x50, 0x5f), MEMCTL_AMD(0x1a, 0x80, 0xaf),
                        MEMCTL_AMD(0x1a, 0xc0, 0xcf), MEMCTL_AMD(0x1a, 0xd8, 0xef)),
    .box_types = {&zen6_umc},
    ZEN,
};
