/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The nest PMUs of POWER9 and POWER10, on bare metal.  An event is a word in the chip's memory that
 * microcode keeps up to date, so any number fit.  Firmware chooses the words and their scales.
 */
#include "table.h"

enum {
    DIRECTION = 1,
    FIELDS
};

static const struct memctl_field fields[FIELDS] = {
    [DIRECTION] = {.name = "direction",
                   .description = "0 for reads, 1 for writes; the kernel's aliases have the codes",
                   .mask = MEMCTL_BIT(0)},
};

/* A word rises in steps, so the rate is one that no step can reach. */
#define NEST                                                                                       \
    .counters = 0xff, .top_rate = 255 * 6400, .allowed = {MEMCTL_BIT(0)}, .listed_only = true,     \
    .ignores_aliases = true, .fields = fields, .n_fields = FIELDS

#define STEPS                                                                                      \
    "Microcode updates these counters periodically, so the counts of short regions are "           \
    "unreliable."

/* clang-format off */

#define DEFINITIONS(read, write, why) { \
    {.name = "READ_BYTES", .sum = {{MEMCTL_KERNEL_SCALE, read}}, .caveat = (why)}, \
    {.name = "WRITE_BYTES", .sum = {{MEMCTL_KERNEL_SCALE, write}}, .caveat = (why)}, \
    {.name = NULL}, \
}

/* clang-format on */

/* ---- POWER9.  Its nest_mcs PMUs see the same traffic, so they are left out. ---- */

static const struct memctl_event mba_events[] = {
    {.name = "PM_MBA_READ_BYTES",
     .description = "Reads of 64 bytes, despite the name, before the kernel's scale",
     .settings = {{DIRECTION, 0}}},
    {.name = "PM_MBA_WRITE_BYTES",
     .description = "Writes of 64 bytes, despite the name, before the kernel's scale",
     .settings = {{DIRECTION, 1}}},
    {.name = NULL},
};

static const struct memctl_channel_alias mba_aliases[] = {
    {.pattern = "PM_MBA?_READ_BYTES", .bytes = 64, .usual_scale = 1},
    {.pattern = "PM_MBA?_WRITE_BYTES", .bytes = 64, .usual_scale = 1},
};

#define MBA_PMUS                                                                                   \
    "nest_mba0_imc", "nest_mba1_imc", "nest_mba2_imc", "nest_mba3_imc", "nest_mba4_imc",           \
        "nest_mba5_imc", "nest_mba6_imc", "nest_mba7_imc"

static const struct memctl_box_type mba = {
    .name = "mba",
    .label = "MBA channel",
    .pmu = "nest_mba*_imc",
    .boxes = 8,
    .target_pmus = (const char *const[]){MBA_PMUS},
    NEST,
    .events = mba_events,
    .channel_aliases = mba_aliases,
};

static const struct memctl_definition mba_definitions[] =
    DEFINITIONS("PM_MBA_READ_BYTES", "PM_MBA_WRITE_BYTES",
                "the bytes may be twice too high: LIKWID gives 64 to a count, but one AC922 showed "
                "about 30 for the CPUs' reads");

const struct memctl_controller memctl_power9 = {
    .name = "power9",
    .title = "IBM POWER9",
    .driver = "imc-pmu",
    .match = &(const struct memctl_pmu_match){.alias = NULL},
    .sockets = 2,
    .box_types = {&mba},
    .definitions = mba_definitions,
    .note = STEPS,
};

/* ---- POWER10 and POWER11.  Each PMU has two controllers. ---- */

static const struct memctl_event mc_events[] = {
    {.name = "PM_MCS_128B_RD_DATA_BLOCKS",
     .description = "Reads of 128 bytes, before the kernel's scale",
     .settings = {{DIRECTION, 0}}},
    {.name = "PM_MCS_64B_WR_DATA_BLOCKS",
     .description = "Writes of 64 bytes, before the kernel's scale",
     .settings = {{DIRECTION, 1}}},
    {.name = NULL},
};

static const struct memctl_channel_alias mc_aliases[] = {
    {.pattern = "PM_MCS_128B_RD_DATA_BLOCKS_MC?_CHAN01", .bytes = 128, .usual_scale = 4096},
    {.pattern = "PM_MCS_64B_WR_DATA_BLOCKS_MC?_CHAN01", .bytes = 64, .usual_scale = 4096},
};

static const struct memctl_box_type mc = {
    .name = "mc",
    .label = "memory controller",
    .pmu = "nest_mcs*_imc",
    .boxes = 4,
    .target_pmus = (const char *const[]){"nest_mcs01_imc", "nest_mcs01_imc", "nest_mcs23_imc",
                                         "nest_mcs23_imc"},
    NEST,
    .events = mc_events,
    .channel_aliases = mc_aliases,
};

static const struct memctl_definition mc_definitions[] =
    DEFINITIONS("PM_MCS_128B_RD_DATA_BLOCKS", "PM_MCS_64B_WR_DATA_BLOCKS",
                "that the scale multiplies the bytes is inferred from perf's metrics");

const struct memctl_controller memctl_power10 = {
    .name = "power10",
    .title = "IBM POWER10 or POWER11",
    .driver = "imc-pmu",
    .match = &(const struct memctl_pmu_match){.alias = NULL},
    .sockets = 2,
    .box_types = {&mc},
    .definitions = mc_definitions,
    .note = STEPS,
};
