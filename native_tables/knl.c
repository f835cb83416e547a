/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Knights Landing and Knights Mill: six DDR channels, and eight of MCDRAM, which is their HBM.  The
 * PMUs whose names have "uclk" are other boxes, where the same codes count other things.
 */
#include "intel_imc.h"

static const struct memctl_event cas_count[] = {
    {.name = "RD", .description = "All reads", MASK(0x01)},
    {.name = "WR", .description = "All writes", MASK(0x02)},
    {.name = "ALL", .description = "Reads and writes together", MASK(0x03)},
    {.name = NULL},
};

static const struct memctl_event ddr_events[] = {
    {.name = "UNC_M_CAS_COUNT",
     .description = "Column commands, each of which moves 64 bytes",
     CODE(0x03),
     .subevents = cas_count,
     .unit = "commands"},
    {.name = "UNC_M_D_CLOCKTICKS", .description = "DRAM clocks", CODE(0x00), .unit = "cycles"},
    {.name = NULL},
};

#define INSERTS(code) .settings = {{IMC_EVENT, (code)}, {IMC_UMASK, 0x01}}, .unit = "requests"

static const struct memctl_event mcdram_events[] = {
    {.name = "UNC_E_RPQ_INSERTS",
     .description = "Reads of 64 bytes from the MCDRAM",
     INSERTS(0x01)},
    {.name = "UNC_E_WPQ_INSERTS", .description = "Writes of 64 bytes to the MCDRAM", INSERTS(0x02)},
    {.name = "UNC_E_E_CLOCKTICKS",
     .description = "The MCDRAM controller's clocks",
     CODE(0x00),
     .unit = "cycles"},
    {.name = NULL},
};

static const struct memctl_rule ddr_rules[] = {
    IMC_FIXED_RULE,
    IMC_CAS_RULE(0x03, IMC_DDR4_CAS_RATE),
    {.only = 0},
};

/* Per microsecond: twice what a channel of 7,200 MT/s on 8 bytes can do. */
static const struct memctl_rule mcdram_rules[] = {
    IMC_FIXED_RULE,
    IMC_CAS_RULE(0x01, 2 * 7200 / 8),
    IMC_CAS_RULE(0x02, 2 * 7200 / 8),
    {.only = 0},
};

#define KNL_BOX                                                                                    \
    .counters = IMC_GENERAL_COUNTERS, .top_rate = IMC_ANY_RATE, .mask_field = IMC_UMASK,           \
    .allowed = {IMC_ALLOWED}, .fields = memctl_imc_fields, .n_fields = IMC_FIELDS,                 \
    .modifiers = memctl_imc_modifiers

static const struct memctl_box_type ddr = {
    .name = "imc",
    .label = "iMC channel",
    .pmu = "uncore_imc",
    .libpfm = "knl_unc_imc",
    .other_libpfm = "knm_unc_imc",
    .masks_combine = true,
    .prefix = "UNC_M_",
    .boxes = 6,
    .rules = ddr_rules,
    .events = ddr_events,
    KNL_BOX,
};

static const struct memctl_box_type mcdram = {
    .name = "edc",
    .label = "MCDRAM channel",
    .pmu = "uncore_edc_eclk",
    .libpfm = "knl_unc_edc_eclk",
    .other_libpfm = "knm_unc_edc_eclk",
    .prefix = "UNC_E_",
    .memory = MEMCTL_HBM,
    .boxes = 8,
    .rules = mcdram_rules,
    .events = mcdram_events,
    KNL_BOX,
};

static const struct memctl_definition definitions[] = {
    {.name = "READS", .sum = {{1, "UNC_M_CAS_COUNT:RD"}, {1, "UNC_E_RPQ_INSERTS"}}},
    {.name = "WRITES", .sum = {{1, "UNC_M_CAS_COUNT:WR"}, {1, "UNC_E_WPQ_INSERTS"}}},
    MEMCTL_BYTES_PER_ACCESS(64),
    {.name = NULL},
};

static const struct memctl_definition definitions_without_ddr[] = {
    {.name = "READS", .sum = {{1, "UNC_E_RPQ_INSERTS"}}},
    {.name = "WRITES", .sum = {{1, "UNC_E_WPQ_INSERTS"}}},
    MEMCTL_BYTES_PER_ACCESS(64),
    {.name = NULL},
};

static const struct memctl_cpu_range cpus[] = {
    MEMCTL_INTEL(0x57), MEMCTL_INTEL(0x85), {.vendor = NULL}};

const struct memctl_controller memctl_knl = {
    .name = "knl",
    .title = "Knights Landing",
    .driver = "intel-uncore",
    .cpus = cpus,
    .sockets = 1,
    .box_types = {&ddr, &mcdram},
    .definitions = definitions,
    .hbm_gib = 16,
};

const struct memctl_controller memctl_knl_hbm_only = {
    .title = "Knights Landing without DDR",
    .driver = "intel-uncore",
    .cpus = cpus,
    .is_variant = true,
    .box_types = {&mcdram},
    .definitions = definitions_without_ddr,
};
