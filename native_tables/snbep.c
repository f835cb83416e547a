/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Sandy Bridge-EP: four iMC channels per socket, each with four general counters and a fixed one.
 * Further reading: Intel's Xeon E5-2600 uncore guide, document 327043.
 */
#include "intel_imc.h"

static const struct memctl_event cas_count[] = {
    {.name = "RD", .description = "All reads: ordinary ones and underfills", MASK(0x03)},
    {.name = "RD_REG", .description = "Ordinary reads", MASK(0x01)},
    {.name = "RD_UNDERFILL",
     .description = "Reads that fetch the rest of a line for a partial write",
     MASK(0x02)},
    {.name = "WR", .description = "All writes, in either major mode", MASK(0x0c)},
    {.name = "WR_WMM",
     .description = "Writes issued while the scheduler favours writes",
     MASK(0x04)},
    {.name = "WR_RMM",
     .description = "Writes issued while the scheduler favours reads",
     MASK(0x08)},
    {.name = "ALL", .description = "Reads and writes together", MASK(0x0f), .is_default = true},
    {.name = NULL},
};

static const struct memctl_event pre_count[] = {
    {IMC_PAGE_MISS, MASK(0x01)},
    {.name = "PAGE_CLOSE",
     .description = "Because the row was idle until its timer ran out",
     MASK(0x02)},
    {.name = NULL},
};

static const struct memctl_event dram_refresh[] = {
    {.name = "PANIC", .description = "Refreshes that could wait no longer", MASK(0x02)},
    {.name = "HIGH", .description = "Refreshes of high priority", MASK(0x04)},
    {.name = NULL},
};

static const struct memctl_event major_modes[] = {
    {.name = "READ", .description = "Favouring reads", MASK(0x01)},
    {.name = "WRITE", .description = "Favouring writes", MASK(0x02)},
    {.name = "PARTIAL",
     .description = "Favouring the reads that partial writes wait for",
     MASK(0x04)},
    {.name = "ISOCH", .description = "Favouring isochronous requests", MASK(0x08)},
    {.name = NULL},
};

static const struct memctl_event preemption[] = {
    {.name = "RD_PREEMPT_RD", .description = "The request overtaken was a read", MASK(0x01)},
    {.name = "RD_PREEMPT_WR", .description = "The request overtaken was a write", MASK(0x02)},
    {.name = NULL},
};

static const struct memctl_event ranks[] = {
    {.name = "RANK0", .description = "Rank 0", MASK(0x01)},
    {.name = "RANK1", .description = "Rank 1", MASK(0x02)},
    {.name = "RANK2", .description = "Rank 2", MASK(0x04)},
    {.name = "RANK3", .description = "Rank 3", MASK(0x08)},
    {.name = "RANK4", .description = "Rank 4", MASK(0x10)},
    {.name = "RANK5", .description = "Rank 5", MASK(0x20)},
    {.name = "RANK6", .description = "Rank 6", MASK(0x40)},
    {.name = "RANK7", .description = "Rank 7", MASK(0x80)},
    {.name = NULL},
};

static const struct memctl_event events[] = {
    {IMC_CAS_COUNT, CODE(0x04), .subevents = cas_count},
    {.name = "UNC_M_CLOCKTICKS",
     .description = "DRAM clocks, at half the transfer rate; uses the fixed counter",
     CODE(IMC_FIXED_EVENT),
     .unit = "cycles",
     .other_name = "DRAM_CLOCKTICKS",
     .refuses = UINT32_MAX},
    {IMC_ACT_COUNT, CODE(0x01)},
    {IMC_PRE_COUNT, CODE(0x02), .subevents = pre_count},
    {.name = "UNC_M_DRAM_REFRESH",
     .description = "Refresh commands",
     CODE(0x05),
     .subevents = dram_refresh,
     .unit = "commands"},
    {.name = "UNC_M_DRAM_PRE_ALL",
     .description = "Commands that close the rows of all banks",
     CODE(0x06),
     .unit = "commands"},
    {.name = "UNC_M_MAJOR_MODES",
     .description = "Cycles that the scheduler spent in one mode",
     CODE(0x07),
     .subevents = major_modes,
     .unit = "cycles"},
    {.name = "UNC_M_PREEMPTION",
     .description = "Reads that overtook an older request",
     CODE(0x08),
     .subevents = preemption},
    {.name = "UNC_M_ECC_CORRECTABLE_ERRORS",
     .description = "ECC corrections, one for each whatever its number of bits",
     CODE(0x09)},
    {.name = "UNC_M_RPQ_INSERTS",
     .description = "Requests that entered the read queue",
     CODE(0x10),
     .unit = "requests"},
    {.name = "UNC_M_RPQ_CYCLES_NE",
     .description = "Cycles with something in the read queue",
     CODE(0x11),
     .unit = "cycles"},
    {.name = "UNC_M_RPQ_CYCLES_FULL",
     .description = "Cycles with the read queue full",
     CODE(0x12),
     .unit = "cycles"},
    {.name = "UNC_M_RPQ_OCCUPANCY",
     .description = "Depth of the read queue, added up every cycle",
     CODE(0x80),
     .unit = "request-cycles"},
    {.name = "UNC_M_WPQ_INSERTS",
     .description = "Requests that entered the write queue",
     CODE(0x20),
     .unit = "requests"},
    {.name = "UNC_M_WPQ_CYCLES_NE",
     .description = "Cycles with something in the write queue",
     CODE(0x21),
     .unit = "cycles"},
    {.name = "UNC_M_WPQ_CYCLES_FULL",
     .description = "Cycles with the write queue full",
     CODE(0x22),
     .unit = "cycles"},
    {.name = "UNC_M_WPQ_OCCUPANCY",
     .description = "Depth of the write queue, added up every cycle",
     CODE(0x81),
     .unit = "request-cycles"},
    {.name = "UNC_M_WPQ_READ_HIT",
     .description = "Reads of a line that a queued write holds",
     CODE(0x23),
     .unit = "requests"},
    {.name = "UNC_M_WPQ_WRITE_HIT",
     .description = "Writes to a line that a queued write holds",
     CODE(0x24),
     .unit = "requests"},
    {.name = "UNC_M_POWER_THROTTLE_CYCLES",
     .description = "Cycles in which a rank was throttled",
     CODE(0x41),
     .subevents = ranks,
     .unit = "cycles"},
    {.name = "UNC_M_POWER_SELF_REFRESH",
     .description = "Cycles in self-refresh, without the deep package sleep that stops this clock",
     CODE(0x43),
     .unit = "cycles"},
    {.name = "UNC_M_POWER_CKE_CYCLES",
     .description = "Cycles with a rank's clock enabled; do not combine :e and :i",
     CODE(0x83),
     .subevents = ranks,
     .unit = "cycles"},
    {.name = "UNC_M_POWER_CHANNEL_DLLOFF",
     .description = "Cycles with every rank in slow-exit power-down",
     CODE(0x84),
     .unit = "cycles"},
    {.name = "UNC_M_POWER_CHANNEL_PPD",
     .description = "Cycles with every rank in precharge power-down",
     CODE(0x85),
     .unit = "cycles"},
    {.name = "UNC_M_POWER_CRITICAL_THROTTLE_CYCLES",
     .description = "Cycles in which heat blocked all traffic",
     CODE(0x86),
     .unit = "cycles"},
    {.name = NULL},
};

/* For DDR3-3200, which only overclocking reaches.  Only a queue's depth adds over 1 per cycle. */
enum {
    ONE_PER_CLOCK = 1600,
    ONE_PER_BURST = ONE_PER_CLOCK / 4,
    FULL_QUEUE_PER_CLOCK = 32 * ONE_PER_CLOCK
};

static const struct memctl_rule rules[] = {
    IMC_FIXED_RULE,
    IMC_CAS_RULE(0x04, ONE_PER_BURST),
    {.when = {{IMC_EVENT, 0x80}}, .top_rate = FULL_QUEUE_PER_CLOCK},
    {.when = {{IMC_EVENT, 0x81}}, .top_rate = FULL_QUEUE_PER_CLOCK},
    {.only = 0},
};

static const struct memctl_box_type imc = {
    IMC_BOX,
    .libpfm = "snbep_unc_imc",
    .masks_combine = true,
    .boxes = 4,
    .top_rate = ONE_PER_CLOCK,
    .allowed = {IMC_ALLOWED},
    .fields = memctl_imc_fields,
    .rules = rules,
    .modifiers = memctl_imc_modifiers,
    .events = events,
    .aliases = memctl_snbep_aliases,
};

const struct memctl_controller memctl_snbep = {
    .name = "snbep",
    .title = "Sandy Bridge-EP",
    .driver = "intel-uncore",
    .cpus = MEMCTL_CPUS(MEMCTL_INTEL(45)),
    .sockets = 2,
    .box_types = {&imc},
    .definitions = memctl_imc_definitions,
};
