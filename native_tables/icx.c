/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Ice Lake-SP and -D.  The kernel numbers three channels for each of four controllers, used or not.
 * Ice Lake-SP seldom uses the third, and older kernels number only two for each.
 * The uncore_imc_free_running PMUs see the same traffic, so they are no part of this table.
 */
#include "intel_imc.h"

#define ICE_LAKE_D MEMCTL_INTEL(108)

static const struct memctl_event cas_count[] = {
    {.name = "RD", .description = "All reads", MASK(0x0f)},
    {.name = "WR", .description = "All writes", MASK(0x30)},
    {.name = NULL},
};

static const struct memctl_event act_count[] = {
    {.name = "ALL", .description = "For any reason", MASK(0x0b), .is_default = true},
    {.name = NULL},
};

static const struct memctl_event pre_count[] = {
    {IMC_PAGE_MISS, MASK(0x0c)},
    {.name = NULL},
};

static const struct memctl_event events[] = {
    {IMC_CAS_COUNT, CODE(0x04), .subevents = cas_count},
    {IMC_ACT_COUNT, CODE(0x01), .subevents = act_count},
    {IMC_PRE_COUNT, CODE(0x02), .subevents = pre_count},
    {.name = "UNC_M_CLOCKTICKS", .description = "DRAM clocks", CODE(0x00), .unit = "cycles"},
    {.name = "UNC_M_HCLOCKTICKS",
     .description = "Half the DRAM clocks; uses the fixed counter",
     CODE(IMC_FIXED_EVENT),
     .unit = "cycles"},
    {.name = NULL},
};

static const struct memctl_alias aliases[] = {
    {.name = "clockticks", .terms = "event=0x00,umask=0x00"},
    {.name = "cas_count_read", .terms = "event=0x04,umask=0x0f"},
    {.name = "cas_count_write", .terms = "event=0x04,umask=0x30"},
    {.name = NULL},
};

static const struct memctl_box_type imc = {
    IMC_BOX,
    IMC_CLOCKS(0x00),
    .libpfm = "icx_unc_imc",
    .variant = IMC_ICX,
    .boxes = 12,
    .spare_boxes = 0x924,
    .uses_spares = MEMCTL_CPUS(ICE_LAKE_D),
    .spare_note =
        "This kernel counts two channels of each controller, so the sums lack a third "
        "one if it is in use, as on Ice Lake-D; a newer kernel has twelve uncore_imc PMUs.",
    .top_rate = IMC_ANY_RATE,
    .allowed = {IMC_ALLOWED},
    .fields = memctl_imc_fields,
    .rules = memctl_imc_rules,
    .modifiers = memctl_imc_modifiers,
    .events = events,
    .maker_list = &memctl_intel_list,
    .aliases = aliases,
};

const struct memctl_controller memctl_icx = {
    .name = "icx",
    .title = "Ice Lake-SP",
    .driver = "intel-uncore",
    .cpus = MEMCTL_CPUS(MEMCTL_INTEL(106), ICE_LAKE_D),
    .sockets = 2,
    .box_types = {&imc},
    .definitions = memctl_imc_definitions,
};
