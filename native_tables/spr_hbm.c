/* SPDX-License-Identifier: BSD-3-Clause */
/* Xeon Max: Sapphire Rapids with HBM.  It has the same model number, so only the PMUs show it. */
#include "intel_imc.h"

#define HALF_LINE                                                                                  \
    "PCM takes a column command of the HBM for 32 bytes, and LIKWID for 64 on half the channels"

static const struct memctl_event cas_count[] = {
    {.name = "RD", .description = "All reads", MASK(0xcf)},
    {.name = "WR", .description = "All writes", MASK(0xf0)},
    {.name = NULL},
};

static const struct memctl_event act_count[] = {
    {.name = "ALL", .description = "For any reason", MASK(0xff), .is_default = true},
    {.name = NULL},
};

/* Intel lists the two parts, RD and WR, which would take two counters. */
static const struct memctl_event pre_count[] = {
    {IMC_PAGE_MISS, MASK(0x33)},
    {.name = NULL},
};

static const struct memctl_event events[] = {
    {.name = "UNC_MCHBM_CAS_COUNT",
     .description = "Column commands of the HBM",
     CODE(0x05),
     .subevents = cas_count,
     .unit = "commands"},
    {.name = "UNC_MCHBM_ACT_COUNT",
     .description = "Commands that open a row of the HBM",
     CODE(0x02),
     .subevents = act_count,
     .unit = "commands"},
    {.name = "UNC_MCHBM_PRE_COUNT",
     .description = "Commands that close a row of the HBM",
     CODE(0x03),
     .subevents = pre_count,
     .unit = "commands"},
    {.name = "UNC_MCHBM_CLOCKTICKS",
     .description = "The HBM's clocks (DCLK)",
     .settings = {{IMC_EVENT, 0x01}, {IMC_UMASK, 0x01}},
     .unit = "cycles"},
    {.name = NULL},
};

/* Per microsecond: 16 bytes at 6,400 MT/s, twice the stock rate, in commands of 32. */
static const struct memctl_rule rules[] = {
    IMC_CAS_RULE(0x05, 6400 * 16 / 32),
    {.only = 0},
};

static const struct memctl_box_type hbm = {
    .name = "hbm",
    .label = "HBM channel",
    .pmu = "uncore_hbm",
    .other_pmu = "uncore_type_14",
    .prefix = "UNC_MCHBM_",
    .variant = IMC_HBM,
    .memory = MEMCTL_HBM,
    .boxes = 32,
    .counters = IMC_GENERAL_COUNTERS,
    .top_rate = IMC_ANY_RATE,
    .mask_field = IMC_UMASK,
    .allowed = {IMC_ALLOWED},
    .clocks = {0x0101},
    .n_clocks = 1,
    .fields = memctl_imc_fields,
    .n_fields = IMC_FIELDS,
    .rules = rules,
    .modifiers = memctl_imc_modifiers,
    .events = events,
    .maker_list = &memctl_intel_list,
};

static const struct memctl_definition definitions[] = {
    {.name = "READS", .sum = {{1, "UNC_M_CAS_COUNT:RD"}, {1, "UNC_MCHBM_CAS_COUNT:RD"}}},
    {.name = "WRITES", .sum = {{1, "UNC_M_CAS_COUNT:WR"}, {1, "UNC_MCHBM_CAS_COUNT:WR"}}},
    {.name = "READ_BYTES",
     .sum = {{64, "UNC_M_CAS_COUNT:RD"}, {32, "UNC_MCHBM_CAS_COUNT:RD"}},
     .caveat = HALF_LINE},
    {.name = "WRITE_BYTES",
     .sum = {{64, "UNC_M_CAS_COUNT:WR"}, {32, "UNC_MCHBM_CAS_COUNT:WR"}},
     .caveat = HALF_LINE},
    {.name = "ROW_HITS",
     .sum = {{1, "READS"}, {1, "WRITES"}, {-1, "UNC_M_ACT_COUNT"}, {-1, "UNC_MCHBM_ACT_COUNT"}}},
    {.name = "ROW_EMPTIES",
     .sum = {{1, "UNC_M_ACT_COUNT"},
             {1, "UNC_MCHBM_ACT_COUNT"},
             {-1, "UNC_M_PRE_COUNT:PAGE_MISS"},
             {-1, "UNC_MCHBM_PRE_COUNT:PAGE_MISS"}}},
    {.name = "ROW_CONFLICTS",
     .sum = {{1, "UNC_M_PRE_COUNT:PAGE_MISS"}, {1, "UNC_MCHBM_PRE_COUNT:PAGE_MISS"}}},
    {.name = NULL},
};

static const struct memctl_definition definitions_without_ddr[] = {
    {.name = "READS", .sum = {{1, "UNC_MCHBM_CAS_COUNT:RD"}}},
    {.name = "WRITES", .sum = {{1, "UNC_MCHBM_CAS_COUNT:WR"}}},
    {.name = "READ_BYTES", .sum = {{32, "READS"}}, .caveat = HALF_LINE},
    {.name = "WRITE_BYTES", .sum = {{32, "WRITES"}}, .caveat = HALF_LINE},
    {.name = "ROW_HITS", .sum = {{1, "READS"}, {1, "WRITES"}, {-1, "UNC_MCHBM_ACT_COUNT"}}},
    {.name = "ROW_EMPTIES",
     .sum = {{1, "UNC_MCHBM_ACT_COUNT"}, {-1, "UNC_MCHBM_PRE_COUNT:PAGE_MISS"}}},
    {.name = "ROW_CONFLICTS", .sum = {{1, "UNC_MCHBM_PRE_COUNT:PAGE_MISS"}}},
    {.name = NULL},
};

static const struct memctl_cpu_range cpus[] = {MEMCTL_INTEL(0x8f), {.vendor = NULL}};

const struct memctl_controller memctl_spr_hbm = {
    .name = "spr-hbm",
    .title = "Xeon Max",
    .driver = "intel-uncore",
    .cpus = cpus,
    .is_variant = true,
    .sockets = 2,
    .box_types = {&memctl_spr_imc, &hbm},
    .definitions = definitions,
    .hbm_gib = 64,
};

const struct memctl_controller memctl_spr_hbm_only = {
    .title = "Xeon Max without DDR",
    .driver = "intel-uncore",
    .cpus = cpus,
    .is_variant = true,
    .box_types = {&hbm},
    .definitions = definitions_without_ddr,
};
