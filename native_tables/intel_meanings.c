/* SPDX-License-Identifier: BSD-3-Clause */
/* What the events in intel_events.c count.  Their names are without UNC_M_ or UNC_MCHBM_. */
#include "intel_imc.h"

#define FROM_NAME "Intel's list gives little more than its name"
#define SCOREBOARD "It tracks requests to near memory (NM, DRAM) and far memory (FM, Optane)"

/* clang-format off */

#define RANK(n) \
    {.name = "RD_CAS_RANK" #n, .unit = "commands", \
     .description = "Read commands to rank " #n ", by bank or bank group (BANKG)"}, \
    {.name = "WR_CAS_RANK" #n, .unit = "commands", \
     .description = "Write commands to rank " #n ", by bank or bank group (BANKG)"}

#define FULL(event, queue) \
    {.name = (event), .description = "Cycles with " queue " full", .unit = "cycles"}
#define DEPTH(event, queue) \
    {.name = (event), .description = "Depth of " queue ", added up every cycle", \
     .unit = "request-cycles"}

/* The events of the read queues (RPQ) or of the write queues (WPQ). */
#define QUEUE(stem, way) \
    {.name = stem "_INSERTS", .description = "Requests that entered the " way " queue", \
     .unit = "requests"}, \
    {.name = stem "_CYCLES_NE", .description = "Cycles with something in the " way " queue", \
     .unit = "cycles"}, \
    FULL(stem "_CYCLES_FULL", "the " way " queue"), \
    FULL(stem "_CYCLES_FULL_PCH0", "pseudo-channel 0's " way " queue"), \
    FULL(stem "_CYCLES_FULL_PCH1", "pseudo-channel 1's " way " queue"), \
    DEPTH(stem "_OCCUPANCY", "the " way " queue"), \
    DEPTH(stem "_OCCUPANCY_PCH0", "pseudo-channel 0's " way " queue"), \
    DEPTH(stem "_OCCUPANCY_PCH1", "pseudo-channel 1's " way " queue"), \
    DEPTH(stem "_OCCUPANCY_SCH0_PCH0", "the " way " queue of sub-channel 0, pseudo-channel 0"), \
    DEPTH(stem "_OCCUPANCY_SCH0_PCH1", "the " way " queue of sub-channel 0, pseudo-channel 1"), \
    DEPTH(stem "_OCCUPANCY_SCH1_PCH0", "the " way " queue of sub-channel 1, pseudo-channel 0"), \
    DEPTH(stem "_OCCUPANCY_SCH1_PCH1", "the " way " queue of sub-channel 1, pseudo-channel 1")

static const struct memctl_meaning events[] = {
    QUEUE("RPQ", "read"),
    QUEUE("WPQ", "write"),
    RANK(0), RANK(1), RANK(2), RANK(3), RANK(4), RANK(5), RANK(6), RANK(7),
    {.name = "ACT_COUNT", .unit = "commands", .description = "Commands that open a row"},
    {.name = "BYP_CMDS", .unit = "commands",
     .description = "Commands that took the scheduler's two-cycle bypass"},
    {.name = "CAS_COUNT", .unit = "commands",
     .description = "Column commands, which read or write data"},
    {.name = "CAS_COUNT_SCH0", .unit = "commands",
     .description = "Column commands of sub-channel 0"},
    {.name = "CAS_COUNT_SCH1", .unit = "commands",
     .description = "Column commands of sub-channel 1"},
    {.name = "CAS_ISSUED_REQ_LEN", .unit = "commands",
     .description = "Column commands, by whether they move 32 or 64 bytes"},
    {.name = "CLOCKTICKS", .unit = "cycles", .description = "DRAM clocks"},
    {.name = "CLOCKTICKS_F", .unit = "cycles",
     .description = "DRAM clocks; uses the fixed counter"},
    {.name = "CLOCKTICKS_P", .unit = "cycles",
     .description = "DRAM clocks; uses a general counter"},
    {.name = "DCLOCKTICKS", .unit = "cycles", .description = "DRAM clocks (DCLK)"},
    {.name = "DRAM_PRE_ALL", .unit = "commands",
     .description = "Commands that close the rows of all banks"},
    {.name = "DRAM_REFRESH", .unit = "commands", .description = "Refresh commands"},
    {.name = "ECC_CORRECTABLE_ERRORS",
     .description = "ECC corrections, one for each whatever its number of bits"},
    {.name = "HBM_PREALL", .unit = "commands",
     .description = "Commands that close the rows of all banks of a pseudo-channel"},
    {.name = "HBM_PRE_ALL", .unit = "commands",
     .description = "Commands that close the rows of all banks"},
    {.name = "HCLOCKTICKS", .unit = "cycles", .description = "The controller's clocks (HCLK)"},
    {.name = "MAJMODE2", .caveat = FROM_NAME,
     .description = "Cycles in (_CYC) and changes to (_ENTER) the modes that serve DRAM and "
                    "Optane"},
    {.name = "MAJOR_MODES", .unit = "cycles",
     .description = "Cycles that the scheduler spent in one mode"},
    {.name = "PARITY_ERRORS", .caveat = FROM_NAME, .description = "Parity errors"},
    {.name = "PCLS", .caveat = FROM_NAME,
     .description = "Partial cache line sparing, which repairs a faulty part of a line"},
    {.name = "PMM_CMD1", .unit = "commands",
     .description = "Commands to Optane modules, and the modules' grants (GNT)"},
    {.name = "PMM_CMD2",
     .description = "Opportunistic reads, replies without data, requests and errors of Optane "
                    "modules"},
    {.name = "PMM_MAJMODE1",
     .description = "Cycles in (_CYC), and changes of, the modes of the Optane scheduler"},
    {.name = "PMM_RPQ_CYCLES_FULL", .unit = "cycles",
     .description = "Cycles with the Optane read queue full"},
    {.name = "PMM_RPQ_CYCLES_NE", .unit = "cycles",
     .description = "Cycles with something in the Optane read queue"},
    {.name = "PMM_RPQ_INSERTS", .unit = "requests",
     .description = "Requests that entered the Optane read queue"},
    {.name = "PMM_RPQ_OCCUPANCY", .unit = "request-cycles",
     .description = "Depth of the Optane read queue, added up every cycle"},
    {.name = "PMM_WPQ_CYCLES_FULL", .unit = "cycles",
     .description = "Cycles with the Optane write queue full"},
    {.name = "PMM_WPQ_CYCLES_NE", .unit = "cycles",
     .description = "Cycles with something in the Optane write queue"},
    {.name = "PMM_WPQ_FLUSH", .caveat = FROM_NAME,
     .description = "Flushes of the Optane write queue"},
    {.name = "PMM_WPQ_FLUSH_CYC", .unit = "cycles", .caveat = FROM_NAME,
     .description = "Cycles spent flushing the Optane write queue"},
    {.name = "PMM_WPQ_INSERTS", .unit = "requests",
     .description = "Requests that entered the Optane write queue"},
    {.name = "PMM_WPQ_OCCUPANCY", .unit = "request-cycles",
     .description = "Depth of the Optane write queue, added up every cycle"},
    {.name = "PMM_WPQ_PCOMMIT", .caveat = FROM_NAME,
     .description = "Commits of the Optane write queue"},
    {.name = "PMM_WPQ_PCOMMIT_CYC", .unit = "cycles", .caveat = FROM_NAME,
     .description = "Cycles spent committing the Optane write queue"},
    {.name = "POWERDOWN_CYCLES", .unit = "cycles",
     .description = "Cycles with a rank of a sub-channel powered down"},
    {.name = "POWER_CHANNEL_DLLOFF", .unit = "cycles",
     .description = "Cycles with every rank in slow-exit power-down"},
    {.name = "POWER_CHANNEL_PPD", .unit = "cycles",
     .description = "Cycles with every rank in precharge power-down"},
    {.name = "POWER_CHANNEL_PPD_CYCLES", .unit = "cycles",
     .description = "Cycles in power-down with every row closed"},
    {.name = "POWER_CKE_CYCLES", .unit = "cycles",
     .description = "Cycles with a rank's clock enabled; do not combine :e and :i"},
    {.name = "POWER_CRITICAL_THROTTLE_CYCLES", .unit = "cycles",
     .description = "Cycles in which heat blocked all traffic"},
    {.name = "POWER_CRIT_THROTTLE_CYCLES", .unit = "cycles",
     .description = "Cycles in which a DIMM was critically throttled"},
    {.name = "POWER_PCU_THROTTLING", .caveat = FROM_NAME,
     .description = "Throttling by the power control unit"},
    {.name = "POWER_SELF_REFRESH", .unit = "cycles",
     .description = "Cycles in self-refresh, without the deep package sleep that stops this clock"},
    {.name = "POWER_THROTTLE_CYCLES", .unit = "cycles",
     .description = "Cycles in which a rank or a DIMM was throttled, for heat or for power"},
    {.name = "PREEMPTION", .description = "Reads that overtook an older request"},
    {.name = "PRE_COUNT", .unit = "commands", .description = "Commands that close a row"},
    {.name = "RDB_FULL", .unit = "cycles",
     .description = "Cycles with the read data buffer full, or filled to a sub-event's number of "
                    "entries"},
    {.name = "RDB_INSERTS", .unit = "requests",
     .description = "Entries put in the read data buffer"},
    {.name = "RDB_NE", .unit = "cycles",
     .description = "Cycles with something in the read data buffer"},
    {.name = "RDB_NOT_EMPTY", .unit = "cycles",
     .description = "Cycles with something in the read data buffer"},
    {.name = "RDB_OCCUPANCY", .unit = "request-cycles",
     .description = "Depth of the read data buffer, added up every cycle"},
    {.name = "RDB_OCCUPANCY_SCH0", .unit = "request-cycles",
     .description = "Depth of sub-channel 0's read data buffer, added up every cycle"},
    {.name = "RDB_OCCUPANCY_SCH1", .unit = "request-cycles",
     .description = "Depth of sub-channel 1's read data buffer, added up every cycle"},
    {.name = "RD_CAS_PRIO", .unit = "commands", .description = "Read commands, by their priority"},
    {.name = "SB_ACCESSES", .unit = "requests",
     .description = "Requests that the scoreboard accepted, rejected or completed (CMPS). "
                    SCOREBOARD},
    {.name = "SB_CANARY", .caveat = FROM_NAME,
     .description = "The scoreboard's watch for starved requests. " SCOREBOARD},
    {.name = "SB_CYCLES_FULL", .unit = "cycles",
     .description = "Cycles with the scoreboard full. " SCOREBOARD},
    {.name = "SB_CYCLES_NE", .unit = "cycles",
     .description = "Cycles with something in the scoreboard. " SCOREBOARD},
    {.name = "SB_INSERTS", .unit = "requests",
     .description = "Requests that entered the scoreboard. " SCOREBOARD},
    {.name = "SB_OCCUPANCY", .unit = "request-cycles",
     .description = "Entries in the scoreboard, added up every cycle. " SCOREBOARD},
    {.name = "SB_PREF_INSERTS", .unit = "requests",
     .description = "Prefetches that entered the scoreboard. " SCOREBOARD},
    {.name = "SB_PREF_OCCUPANCY", .unit = "request-cycles",
     .description = "Prefetches in the scoreboard, added up every cycle. " SCOREBOARD},
    {.name = "SB_REJECT", .unit = "requests",
     .description = "Requests that the scoreboard turned away, by the cause. " SCOREBOARD},
    {.name = "SB_STRV_ALLOC", .caveat = FROM_NAME,
     .description = "Starvation marks that the scoreboard set or cleared. " SCOREBOARD},
    {.name = "SB_STRV_DEALLOC", .caveat = FROM_NAME,
     .description = "Starvation marks that the scoreboard released. " SCOREBOARD},
    {.name = "SB_STRV_OCC", .unit = "request-cycles", .caveat = FROM_NAME,
     .description = "Starved requests in the scoreboard, added up every cycle. " SCOREBOARD},
    {.name = "SB_TAGGED", .caveat = FROM_NAME,
     .description = "Tagged requests in the scoreboard. " SCOREBOARD},
    {.name = "SELF_REFRESH",
     .description = "Entries into self-refresh by all ranks, or the cycles spent there"},
    {.name = "TAGCHK",
     .description = "Look-ups in the DRAM cache in front of Optane (memory mode)"},
    {.name = "VMSE_MXB_WR_OCCUPANCY", .unit = "request-cycles", .caveat = FROM_NAME,
     .description = "Depth of the memory buffer chip's write buffer, added up every cycle"},
    {.name = "VMSE_WR_PUSH", .unit = "commands", .caveat = FROM_NAME,
     .description = "Writes pushed over the link to the memory buffer chip"},
    {.name = "WMM_TO_RMM",
     .description = "Changes of the scheduler from favouring writes to favouring reads"},
    {.name = "WPQ_READ_HIT", .unit = "requests",
     .description = "Reads of a line that a queued write holds"},
    {.name = "WPQ_WRITE_HIT", .unit = "requests",
     .description = "Writes to a line that a queued write holds"},
    {.name = "WRONG_MM", .caveat = FROM_NAME,
     .description = "Times that the scheduler did not get the mode that was asked for"},
    {.name = NULL},
};

static const struct memctl_meaning masks[] = {
    {.name = "CAS_COUNT:ALL", .description = "Reads and writes together"},
    {.name = "CAS_COUNT:RD", .description = "All reads: ordinary ones and underfills"},
    {.name = "CAS_COUNT:WR", .description = "All writes"},
    {.name = "ALL", .description = "All of them"},
    {.name = "ANY", .description = "All of them"},
    {.name = "TOTAL", .description = "All of them"},
    {.name = "ALLBANKS", .description = "To any bank"},
    {.name = "RD", .description = "For reads"},
    {.name = "WR", .description = "For writes"},
    {.name = "UFILL",
     .description = "For the reads that fetch the rest of a line for a partial write"},
    {.name = "BYP", .description = "For requests that bypassed the queue"},
    {.name = "PCH0", .description = "On pseudo-channel 0"},
    {.name = "PCH1", .description = "On pseudo-channel 1"},
    {.name = "SCH0", .description = "On sub-channel 0"},
    {.name = "SCH1", .description = "On sub-channel 1"},
    {.name = "RD_REG", .description = "Ordinary reads"},
    {.name = "RD_UNDERFILL",
     .description = "Reads that fetch the rest of a line for a partial write"},
    {.name = "RD_PRE_REG", .description = "Ordinary reads that also close their row"},
    {.name = "RD_PRE_UNDERFILL", .description = "Underfill reads that also close their row"},
    {.name = "RD_RMM", .description = "Reads issued while the scheduler favours reads"},
    {.name = "RD_WMM", .description = "Reads issued while the scheduler favours writes"},
    {.name = "RD_ISOCH",
     .description = "Reads issued while the scheduler favours isochronous requests"},
    {.name = "WR_RMM", .description = "Writes issued while the scheduler favours reads"},
    {.name = "WR_WMM", .description = "Writes issued while the scheduler favours writes"},
    {.name = "WR_ISOCH",
     .description = "Writes issued while the scheduler favours isochronous requests"},
    {.name = "WR_NONPRE", .description = "Writes that leave their row open"},
    {.name = "WR_PRE", .description = "Writes that also close their row"},
    {.name = "PAGE_CLOSE", .description = "Because the row was idle until its timer ran out"},
    {.name = "PGT", .description = "Because the page table closed an idle row"},
    {.name = "DRAM_REFRESH:PANIC", .description = "Refreshes that could wait no longer"},
    {.name = "DRAM_REFRESH:HIGH", .description = "Refreshes of high priority"},
    {.name = "MAJOR_MODES:READ", .description = "Favouring reads"},
    {.name = "MAJOR_MODES:WRITE", .description = "Favouring writes"},
    {.name = "MAJOR_MODES:PARTIAL",
     .description = "Favouring the reads that partial writes wait for"},
    {.name = "MAJOR_MODES:ISOCH", .description = "Favouring isochronous requests"},
    {.name = "RD_PREEMPT_RD", .description = "The request overtaken was a read"},
    {.name = "RD_PREEMPT_WR", .description = "The request overtaken was a write"},
    {.name = "TAGCHK:HIT", .description = "Hits"},
    {.name = "MISS_CLEAN", .description = "Misses that replace a clean line"},
    {.name = "MISS_DIRTY", .description = "Misses that replace a changed line"},
    {.name = NULL},
};

/* clang-format on */

const struct memctl_maker_list memctl_intel_list = {
    .events = memctl_intel_events,
    .event_meanings = events,
    .mask_meanings = masks,
    .code_field = IMC_EVENT,
};
