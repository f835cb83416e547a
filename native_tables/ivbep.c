/* SPDX-License-Identifier: BSD-3-Clause */
/* Ivy Bridge-EP and -EX: up to eight channels per socket. */
#include "intel_imc.h"

/* The kernel has a format for the invert bit, but drops the bit without a word. */
static const struct memctl_modifier modifiers[] = {
    IMC_EDGE_MODIFIER, IMC_THRESHOLD_MODIFIER, {.name = NULL}};

static const struct memctl_box_type imc = {
    IMC_BOX,
    .libpfm = "ivbep_unc_imc",
    .masks_combine = true,
    .variant = IMC_IVBEP,
    .boxes = 8,
    .top_rate = IMC_ANY_RATE,
    .allowed = {IMC_ALLOWED & ~MEMCTL_BIT(23)},
    .fields = memctl_imc_fields,
    .rules = memctl_imc_rules,
    .modifiers = modifiers,
    .events = memctl_ivbep_events,
    .maker_list = &memctl_intel_list,
    .aliases = memctl_snbep_aliases,
};

const struct memctl_controller memctl_ivbep = {
    .name = "ivbep",
    .title = "Ivy Bridge-EP",
    .driver = "intel-uncore",
    .cpus = MEMCTL_CPUS(MEMCTL_INTEL(62)),
    .sockets = 2,
    .box_types = {&imc},
    .definitions = memctl_imc_definitions,
};
