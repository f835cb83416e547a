/* SPDX-License-Identifier: BSD-3-Clause */
/* What the memory channels of Intel's servers have in common since Sandy Bridge-EP. */
#ifndef MEMCTL_INTEL_IMC_H
#define MEMCTL_INTEL_IMC_H

#include "maker_list.h"

enum {
    IMC_EVENT = 1,
    IMC_UMASK,
    IMC_EDGE,
    IMC_INVERT,
    IMC_THRESHOLD,
    IMC_FIELDS
};

enum {
    IMC_GENERAL_COUNTERS = 0x0f,
    IMC_FIXED_COUNTER = 0x10,
    IMC_FIXED_EVENT = 0xff, /* the kernel's convention, not an event code */
};

/* A box type's variant chooses its part of memctl_intel_list. */
enum {
    IMC_IVBEP = 0x01,
    IMC_HSWEP = 0x02,
    IMC_BDX = 0x04,
    IMC_SKX = 0x08,
    IMC_ICX = 0x10,
    IMC_SPR = 0x20,
    IMC_GNR = 0x40,
    IMC_HBM = 0x80, /* Xeon Max's HBM channels, whose prefix is UNC_MCHBM_ */
};

/*
 * Counts per microsecond, with room for overclocked memory.  A channel moves 8 bytes per transfer
 * and 64 per column command, and a counter adds at most 255 per clock.
 */
enum {
    IMC_DDR4_CAS_RATE = 6400 / 8,
    IMC_DDR5_CAS_RATE = 12800 / 8,
    IMC_ANY_RATE = 255 * 6400,
};

/*
 * The bits that reach a channel's control register.  Since Sapphire Rapids the kernel's `umask`
 * also has bits 32 to 55, but the driver writes only the low 32.
 */
#define IMC_ALLOWED UINT64_C(0xff84ffff)

#define CODE(code) .settings = {{IMC_EVENT, (code)}}
#define MASK(mask) .settings = {{IMC_UMASK, (mask)}}

/* clang-format off */

#define IMC_BOX \
    .name = "imc", .label = "iMC channel", .pmu = "uncore_imc", .prefix = "UNC_M_", \
    .counters = IMC_GENERAL_COUNTERS, .mask_field = IMC_UMASK, .n_fields = IMC_FIELDS

#define IMC_CLOCKS(code) .clocks = {IMC_FIXED_EVENT, (code)}, .n_clocks = 2

#define IMC_CAS_COUNT \
    .name = "UNC_M_CAS_COUNT", .description = "Column commands, each of which moves 64 bytes", \
    .unit = "commands"
#define IMC_ACT_COUNT \
    .name = "UNC_M_ACT_COUNT", .description = "Commands that open a row", .unit = "commands"
#define IMC_PRE_COUNT \
    .name = "UNC_M_PRE_COUNT", .description = "Commands that close a row", .unit = "commands"
#define IMC_PAGE_MISS .name = "PAGE_MISS", .description = "Because an access wanted another row"

#define IMC_FIXED_RULE \
    {.when = {{IMC_EVENT, IMC_FIXED_EVENT}}, .counters = IMC_FIXED_COUNTER, .alone = true}

/* Inverted, the event counts the cycles between commands, which are more. */
#define IMC_CAS_RULE(code, rate) \
    {.when = {{IMC_EVENT, (code)}, {IMC_INVERT, 0}}, .top_rate = (rate)}

#define IMC_EDGE_MODIFIER \
    {.name = "e", .form = MEMCTL_FLAG, .field = IMC_EDGE, .needs = IMC_THRESHOLD, \
     .description = "Count how often the threshold comparison becomes true; needs :t"}
#define IMC_THRESHOLD_MODIFIER \
    {.name = "t", .form = MEMCTL_NUMBER, .field = IMC_THRESHOLD, \
     .description = "Count the cycles in which the event rises by at least this much, 1 to 255"}

/* clang-format on */

extern const struct memctl_field memctl_imc_fields[IMC_FIELDS];
/* Since Sapphire Rapids, the kernel's `umask` is wider. */
extern const struct memctl_field memctl_imc_wide_fields[IMC_FIELDS];
extern const struct memctl_modifier memctl_imc_modifiers[];

/* Every event that Intel lists since Ivy Bridge-EP. */
extern const struct memctl_maker_list memctl_intel_list;
extern const struct memctl_listed_event memctl_intel_events[];

/* These rules hold from Ivy Bridge-EP to Ice Lake. */
extern const struct memctl_rule memctl_imc_rules[];

/* Each is named after the first controller that has it; Skylake-SP is the last. */
extern const struct memctl_event memctl_ivbep_events[];
extern const struct memctl_alias memctl_snbep_aliases[];
extern const struct memctl_alias memctl_hswep_aliases[];

/* Xeon Max has these channels too. */
extern const struct memctl_box_type memctl_spr_imc;

/* Traffic from UNC_M_CAS_COUNT, and rows from UNC_M_ACT_COUNT and UNC_M_PRE_COUNT:PAGE_MISS. */
extern const struct memctl_definition memctl_imc_definitions[];

#endif
