/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * NVIDIA's Grace and Vera.  Their memory controllers have no PMU, so each socket's traffic is
 * counted in its fabric.  Vera can have the name of Grace's PMU, and then Grace's events read 0.
 */
#include "table.h"

enum {
    EVENT = 1,
    TO_DRAM,
    FIELDS
};

static const struct memctl_field fields[FIELDS] = {
    [EVENT] = {.name = "event",
               .description = "event code",
               .mask = MEMCTL_BITS(32, 0),
               .is_term = true},
    [TO_DRAM] = {.name = "dst_loc_cmem",
                 .description = "only accesses to this socket's DRAM",
                 .mask = MEMCTL_BIT(8),
                 .is_term = true,
                 .word = 1},
};

/* Bytes per microsecond: over three times what Vera's memory can move. */
enum {
    BYTE_RATE = 4000000
};

/* NVIDIA does not publish the number of counters.  Grace is said to have eight. */
#define FABRIC                                                                                     \
    .label = "fabric", .boxes = 1, .counters = 0xff, .top_rate = BYTE_RATE,                        \
    .numbered_across_sockets = true, .listed_only = true, .ignores_aliases = true,                 \
    .fields = fields

/* ---- Grace ---- */

enum {
    OUTSTANDING = 0x1a7
};

static const struct memctl_event grace_events[] = {
    {.name = "CMEM_RD_DATA",
     .description = "Transfers of 32 bytes that CPUs read from this socket's DRAM",
     .settings = {{EVENT, 0x1a5}},
     .unit = "transfers"},
    {.name = "CMEM_RD_ACCESS",
     .description = "Requests of CPUs to read this socket's DRAM",
     .settings = {{EVENT, 0x1a6}},
     .unit = "requests"},
    {.name = "CMEM_WR_TOTAL_BYTES",
     .description = "Bytes that CPUs wrote to this socket's DRAM",
     .settings = {{EVENT, 0x1db}},
     .unit = "bytes"},
    {.name = "CMEM_RD_OUTSTANDING",
     .description = "Reads of this socket's DRAM that CPUs are waiting for, added up every cycle",
     .settings = {{EVENT, OUTSTANDING}},
     .unit = "request-cycles"},
    {.name = "CMEM_WB_ACCESS",
     .description = "Requests of CPUs to write a line back to this socket's DRAM",
     .settings = {{EVENT, 0x1ac}},
     .unit = "requests"},
    {.name = "CMEM_WB_DATA",
     .description = "Transfers of the data of those write-backs",
     .settings = {{EVENT, 0x1ab}},
     .unit = "transfers"},
    {.name = "CMEM_WR_ACCESS",
     .description = "Other requests of CPUs to write this socket's DRAM",
     .settings = {{EVENT, 0x1ca}},
     .unit = "requests"},
    {.name = "CMEM_WR_DATA",
     .description = "Transfers of the data of those other writes",
     .settings = {{EVENT, 0x1b1}},
     .unit = "transfers"},
    {.name = "SCF_CYCLES",
     .description = "Clocks of the fabric",
     .settings = {{EVENT, MEMCTL_BIT(32)}},
     .unit = "cycles"},
    {.name = NULL},
};

static const struct memctl_alias grace_aliases[] = {
    {.name = "cycles", .terms = "event=0x100000000"},
    {.name = NULL},
};

/* Per microsecond: 65,536 reads in flight, which is 900 for each core, at 4 GHz. */
static const struct memctl_rule grace_rules[] = {
    {.when = {{EVENT, OUTSTANDING}}, .top_rate = 65536 * 4000},
    {.only = 0},
};

static const struct memctl_box_type scf = {
    .name = "scf",
    .pmu = "nvidia_scf_pmu",
    FABRIC,
    .n_fields = TO_DRAM,
    .allowed = {MEMCTL_BITS(32, 0)},
    .rules = grace_rules,
    .events = grace_events,
    .aliases = grace_aliases,
};

static const struct memctl_definition grace_definitions[] = {
    {.name = "READ_BYTES", .sum = {{32, "CMEM_RD_DATA"}}},
    {.name = "WRITE_BYTES", .sum = {{1, "CMEM_WR_TOTAL_BYTES"}}},
    {.name = NULL},
};

const struct memctl_controller memctl_grace = {
    .name = "grace",
    .title = "NVIDIA Grace",
    .driver = "arm_cspmu_module",
    .match = &(const struct memctl_pmu_match){.identifier = "2cf0036b"},
    .sockets = 2,
    .box_types = {&scf},
    .definitions = grace_definitions,
    .note = "Grace counts CPU traffic only: that of a GPU, and most of PCIe's, is left out.",
};

/* ---- Vera ---- */

static const struct memctl_event destinations[] = {
    {.name = "DRAM", .description = "Only this socket's DRAM", .settings = {{TO_DRAM, 1}}},
    {.name = "ANY",
     .description = "Also the memory of other sockets, GPUs and CXL devices",
     .settings = {{TO_DRAM, 0}},
     .is_default = true},
    {.name = NULL},
};

static const struct memctl_event vera_events[] = {
    {.name = "MEM_BYTES_RD",
     .description = "Bytes read from memory",
     .settings = {{EVENT, 0x123}},
     .subevents = destinations,
     .unit = "bytes"},
    {.name = "MEM_BYTES_WR",
     .description = "Bytes written to memory",
     .settings = {{EVENT, 0x124}},
     .subevents = destinations,
     .unit = "bytes"},
    {.name = NULL},
};

static const struct memctl_box_type ucf = {
    .name = "ucf",
    .pmu = "nvidia_ucf_pmu",
    FABRIC,
    .n_fields = FIELDS,
    .allowed = {MEMCTL_BITS(32, 0), MEMCTL_BIT(8)},
    .events = vera_events,
};

static const struct memctl_definition vera_definitions[] = {
    {.name = "READ_BYTES", .sum = {{1, "MEM_BYTES_RD:DRAM"}}},
    {.name = "WRITE_BYTES", .sum = {{1, "MEM_BYTES_WR:DRAM"}}},
    {.name = NULL},
};

const struct memctl_controller memctl_vera = {
    .name = "vera",
    .title = "NVIDIA Vera",
    .driver = "arm_cspmu_module",
    .match = &(const struct memctl_pmu_match){.identifier = "2cf2036b"},
    .sockets = 2,
    .box_types = {&ucf},
    .definitions = vera_definitions,
};
