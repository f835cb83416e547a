/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Granite Rapids, Sierra Forest, Clearwater Forest and Grand Ridge.  A channel has two
 * sub-channels, each with its own column commands.  Older kernels' cas_count_read covers only one.
 */
#include "intel_imc.h"

static const struct memctl_event cas_count[] = {
    {.name = "RD", .description = "All reads", MASK(0xcf)},
    {.name = "WR", .description = "All writes", MASK(0xf0)},
    {.name = "ALL", .description = "Reads and writes together", MASK(0xff), .is_default = true},
    {.name = NULL},
};

static const struct memctl_event act_count[] = {
    {.name = "ALL", .description = "For any reason", MASK(0xf7), .is_default = true},
    {.name = NULL},
};

#define AS_ON_SPR "Intel says only of Sapphire Rapids that PRE_COUNT:RD and :WR are row conflicts"

/* Intel lists the two parts, RD and WR, which would take two counters. */
static const struct memctl_event pre_count[] = {
    {IMC_PAGE_MISS, MASK(0xf3), .caveat = AS_ON_SPR},
    {.name = NULL},
};

static const struct memctl_event events[] = {
    {.name = "UNC_M_CAS_COUNT_SCH0",
     .description = "Column commands of sub-channel 0, each of which moves 64 bytes",
     CODE(0x05),
     .subevents = cas_count,
     .unit = "commands"},
    {.name = "UNC_M_CAS_COUNT_SCH1",
     .description = "Column commands of sub-channel 1, each of which moves 64 bytes",
     CODE(0x06),
     .subevents = cas_count,
     .unit = "commands"},
    {IMC_ACT_COUNT, CODE(0x02), .subevents = act_count},
    {IMC_PRE_COUNT, CODE(0x03), .subevents = pre_count},
    {.name = "UNC_M_CLOCKTICKS",
     .description = "DRAM clocks (DCLK)",
     .settings = {{IMC_EVENT, 0x01}, {IMC_UMASK, 0x01}},
     .unit = "cycles"},
    {.name = "UNC_M_HCLOCKTICKS",
     .description = "The controller's clocks (HCLK)",
     CODE(0x01),
     .unit = "cycles"},
    {.name = NULL},
};

static const struct memctl_rule rules[] = {
    IMC_FIXED_RULE,
    IMC_CAS_RULE(0x05, IMC_DDR5_CAS_RATE / 2),
    IMC_CAS_RULE(0x06, IMC_DDR5_CAS_RATE / 2),
    {.only = 0},
};

static const struct memctl_alias aliases[] = {
    {.name = "clockticks", .terms = "event=0x01,umask=0x00"},
    {.name = "cas_count_read_sch0", .terms = "event=0x05,umask=0xcf"},
    {.name = "cas_count_read_sch1", .terms = "event=0x06,umask=0xcf"},
    {.name = "cas_count_write_sch0", .terms = "event=0x05,umask=0xf0"},
    {.name = "cas_count_write_sch1", .terms = "event=0x06,umask=0xf0"},
    {.name = NULL},
};

/* READS and WRITES take all four counters, so the hits cannot be made from them. */
static const struct memctl_definition definitions[] = {
    {.name = "READS", .sum = {{1, "UNC_M_CAS_COUNT_SCH0:RD"}, {1, "UNC_M_CAS_COUNT_SCH1:RD"}}},
    {.name = "WRITES", .sum = {{1, "UNC_M_CAS_COUNT_SCH0:WR"}, {1, "UNC_M_CAS_COUNT_SCH1:WR"}}},
    MEMCTL_BYTES_PER_ACCESS(64),
    {.name = "ROW_HITS",
     .sum = {{1, "UNC_M_CAS_COUNT_SCH0:ALL"},
             {1, "UNC_M_CAS_COUNT_SCH1:ALL"},
             {-1, "UNC_M_ACT_COUNT"}}},
    {.name = "ROW_EMPTIES",
     .sum = {{1, "UNC_M_ACT_COUNT"}, {-1, "UNC_M_PRE_COUNT:PAGE_MISS"}},
     .caveat = AS_ON_SPR},
    {.name = "ROW_CONFLICTS", .sum = {{1, "UNC_M_PRE_COUNT:PAGE_MISS"}}, .caveat = AS_ON_SPR},
    {.name = NULL},
};

static const struct memctl_box_type imc = {
    IMC_BOX,
    IMC_CLOCKS(0x01),
    .other_pmu = "uncore_type_6",
    .libpfm = "gnr_unc_imc",
    .variant = IMC_GNR,
    .boxes = 12,
    .top_rate = IMC_ANY_RATE,
    .allowed = {IMC_ALLOWED},
    .fields = memctl_imc_wide_fields,
    .rules = rules,
    .modifiers = memctl_imc_modifiers,
    .events = events,
    .maker_list = &memctl_intel_list,
    .aliases = aliases,
};

const struct memctl_controller memctl_gnr = {
    .name = "gnr",
    .title = "Granite Rapids or Sierra Forest",
    .driver = "intel-uncore",
    .cpus = MEMCTL_CPUS(MEMCTL_INTEL(173), MEMCTL_INTEL(174), MEMCTL_INTEL(175), MEMCTL_INTEL(182),
                        MEMCTL_INTEL(221)),
    .sockets = 2,
    .box_types = {&imc},
    .definitions = definitions,
};
