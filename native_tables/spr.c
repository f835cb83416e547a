/* SPDX-License-Identifier: BSD-3-Clause */
/* Sapphire and Emerald Rapids.  Their uncore_imc_free_running PMUs count cycles, not traffic. */
#include "intel_imc.h"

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
    {IMC_CAS_COUNT, CODE(0x05), .subevents = cas_count},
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
    IMC_CAS_RULE(0x05, IMC_DDR5_CAS_RATE),
    {.only = 0},
};

/* Linux 6.1 has none of them. */
static const struct memctl_alias aliases[] = {
    {.name = "clockticks", .terms = "event=0x01,umask=0x00"},
    {.name = "cas_count_read", .terms = "event=0x05,umask=0xcf"},
    {.name = "cas_count_write", .terms = "event=0x05,umask=0xf0"},
    {.name = NULL},
};

const struct memctl_box_type memctl_spr_imc = {
    IMC_BOX,
    IMC_CLOCKS(0x01),
    .other_pmu = "uncore_type_6",
    .libpfm = "spr_unc_imc",
    .variant = IMC_SPR,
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

static const struct memctl_cpu_range cpus[] = {
    {.vendor = "GenuineIntel", .family = 6, .first_model = 143, .last_model = 143},
    {.vendor = "GenuineIntel", .family = 6, .first_model = 207, .last_model = 207},
    {.vendor = NULL},
};

const struct memctl_controller memctl_spr = {
    .name = "spr",
    .title = "Sapphire Rapids",
    .driver = "intel-uncore",
    .cpus = cpus,
    .sockets = 2,
    .box_types = {&memctl_spr_imc},
    .definitions = memctl_imc_definitions,
};
