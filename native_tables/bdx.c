/* SPDX-License-Identifier: BSD-3-Clause */
/* Broadwell-EP, -EX and -DE: up to eight channels per socket. */
#include "intel_imc.h"

static const struct memctl_box_type imc = {
    IMC_BOX,
    .libpfm = "bdx_unc_imc",
    .masks_combine = true,
    .variant = IMC_BDX,
    .boxes = 8,
    .top_rate = IMC_ANY_RATE,
    .allowed = {IMC_ALLOWED},
    .fields = memctl_imc_fields,
    .rules = memctl_imc_rules,
    .modifiers = memctl_imc_modifiers,
    .events = memctl_ivbep_events,
    .maker_list = &memctl_intel_list,
    .aliases = memctl_hswep_aliases,
};

const struct memctl_controller memctl_bdx = {
    .name = "bdx",
    .title = "Broadwell-EP",
    .driver = "intel-uncore",
    .cpus = MEMCTL_CPUS(MEMCTL_INTEL(79), MEMCTL_INTEL(86)),
    .sockets = 2,
    .box_types = {&imc},
    .definitions = memctl_imc_definitions,
};
