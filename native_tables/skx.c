/* SPDX-License-Identifier: BSD-3-Clause */
/* Skylake-SP, Cascade Lake and Cooper Lake: up to six channels per die. */
#include "intel_imc.h"

static const struct memctl_box_type imc = {
    IMC_BOX,
    .libpfm = "skx_unc_imc",
    .masks_combine = true,
    .variant = IMC_SKX,
    .boxes = 6,
    .top_rate = IMC_ANY_RATE,
    .allowed = {IMC_ALLOWED},
    .fields = memctl_imc_fields,
    .rules = memctl_imc_rules,
    .modifiers = memctl_imc_modifiers,
    .events = memctl_ivbep_events,
    .maker_list = &memctl_intel_list,
    .aliases = memctl_hswep_aliases,
};

const struct memctl_controller memctl_skx = {
    .name = "skx",
    .title = "Skylake-SP",
    .driver = "intel-uncore",
    .cpus = MEMCTL_CPUS(MEMCTL_INTEL(85)),
    .sockets = 2,
    .box_types = {&imc},
    .definitions = memctl_imc_definitions,
};
