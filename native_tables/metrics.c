/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Sandy Bridge-EP's formulas are those of its uncore guide, as pmu-tools quotes them, and of
 * Intel's event descriptions.  Skylake-SP's are in the event lists of Linux's perf, which also give
 * the queues' formulas for Ice Lake and Sapphire Rapids.  Granite Rapids has the same events.  Ivy
 * Bridge-EP to Broadwell-EP have no listed event for a queue's depth.
 */
#include "metrics.h"

#include <stddef.h>

#define BANDWIDTH(bytes)                                                                           \
    .unit = "B/s", .scale = 1e9, .above = {{.sum = {bytes}}}, .below = {{.sum = {"ELAPSED_NS"}}}

#define ROW_RATIO(accesses)                                                                        \
    .unit = "%", .scale = 100, .above = {{.sum = {accesses}}},                                     \
    .below = {{.sum = {"ROW_HITS", "ROW_EMPTIES", "ROW_CONFLICTS"}}}

/* clang-format off */

/* The three metrics of a queue, from its depth, its busy cycles and its requests. */
#define QUEUE_METRICS(way, wait, which, why, occupancy, busy, inserts, ...) \
    {.name = way "_queue_depth", .family = "queues", .unit = "requests", .scale = 1, \
     .description = "Mean depth of a " way " queue while it is not empty" which, \
     .above = {{.sum = {occupancy}}}, .below = {{.sum = {busy}}}, .controllers = {__VA_ARGS__}}, \
    {.name = way "_queue_cycles", .family = "queues", .unit = "cycles", .scale = 1, \
     .description = wait which, \
     .above = {{.sum = {occupancy}}}, .below = {{.sum = {inserts}}}, \
     .controllers = {__VA_ARGS__}}, \
    {.name = way "_queue_time", .family = "queues", .unit = "ns", .scale = 1, \
     .description = "The same as " way "_queue_cycles, as a time" which, \
     .above = {{.sum = {occupancy}}, {.sum = {"ELAPSED_NS"}}}, \
     .below = {{.sum = {inserts}}, {.sum = {"UNC_M_CLOCKTICKS"}, .is_mean = true}}, \
     .controllers = {__VA_ARGS__}, \
     .caveat = (why)}

/* The arguments end the events' names.  `busy` takes the place of _CYCLES_NE. */
#define QUEUES(which, why, occupancy, busy, inserts, ...) \
    QUEUE_METRICS("read", "Mean wait of a read for its DRAM command; not a load's latency", which, \
                  why, "UNC_M_RPQ_OCCUPANCY" occupancy, "UNC_M_RPQ" busy, "UNC_M_RPQ_INSERTS" inserts, \
                  __VA_ARGS__), \
    QUEUE_METRICS("write", "Mean stay of a write in its queue, which no writer waits for", which, \
                  why, "UNC_M_WPQ_OCCUPANCY" occupancy, "UNC_M_WPQ" busy, "UNC_M_WPQ_INSERTS" inserts, \
                  __VA_ARGS__)

/* clang-format on */

/* All the queues of a channel and its clock would need more than its four counters. */
#define FIRST_QUEUE " (each channel's first queue)"

/* perf's metric for the latency shows that the DRAM clock drives Skylake-SP's queues. */
#define EVERY_CHANNEL "it assumes that the clock of an empty channel runs too"
#define DRAM_CLOCK "it assumes that the DRAM clock drives the queue, and runs on every channel"

#define CLOCK_SHARE(cycles)                                                                        \
    .unit = "%", .scale = 100, .above = {{.sum = {cycles}}},                                       \
    .below = {{.sum = {"UNC_M_CLOCKTICKS"}}}

const struct memctl_metric memctl_metrics[] = {
    {.name = "read_bandwidth",
     .family = "bandwidth",
     .description = "Bytes read from DRAM per second",
     BANDWIDTH("READ_BYTES")},
    {.name = "write_bandwidth",
     .family = "bandwidth",
     .description = "Bytes written to DRAM per second",
     BANDWIDTH("WRITE_BYTES")},
    {.name = "total_bandwidth",
     .family = "bandwidth",
     .description = "Bytes read and written per second",
     BANDWIDTH("TOTAL_BYTES")},

    {.name = "row_hit_ratio",
     .family = "rows",
     .description = "Share of accesses that found their row open",
     ROW_RATIO("ROW_HITS")},
    {.name = "row_empty_ratio",
     .family = "rows",
     .description = "Share of accesses that found no row open",
     ROW_RATIO("ROW_EMPTIES")},
    {.name = "row_conflict_ratio",
     .family = "rows",
     .description = "Share of accesses that found another row open",
     ROW_RATIO("ROW_CONFLICTS")},

    QUEUES("", DRAM_CLOCK, "", "_CYCLES_NE", "", "snbep"),
    QUEUES("", EVERY_CHANNEL, "", "_CYCLES_NE", "", "skx"),
    QUEUES(FIRST_QUEUE, DRAM_CLOCK, "_PCH0", "_CYCLES_NE:PCH0", ":PCH0", "icx"),
    /* These have no event for a queue that is not empty, so a threshold of 1 makes one. */
    QUEUES(FIRST_QUEUE, DRAM_CLOCK, "_PCH0", "_OCCUPANCY_PCH0:t=1", ":PCH0", "spr", "spr-hbm"),
    QUEUES(FIRST_QUEUE, DRAM_CLOCK, "_SCH0_PCH0", "_OCCUPANCY_SCH0_PCH0:t=1", ":SCH0_PCH0", "gnr"),

    {.name = "power_down_share",
     .family = "power",
     .description = "Share of DRAM clocks with every rank in precharge power-down",
     CLOCK_SHARE("UNC_M_POWER_CHANNEL_PPD"),
     .controllers = {"snbep", "skx"}},
    {.name = "dll_off_share",
     .family = "power",
     .description = "Share of DRAM clocks with every rank in slow-exit power-down",
     CLOCK_SHARE("UNC_M_POWER_CHANNEL_DLLOFF"),
     .controllers = {"snbep"}},
    {.name = "self_refresh_share",
     .family = "power",
     .description = "Share of DRAM clocks in self-refresh, without package sleep",
     CLOCK_SHARE("UNC_M_POWER_SELF_REFRESH"),
     .controllers = {"snbep", "skx"}},
    {.name = "throttled_share",
     .family = "power",
     .description = "Share of DRAM clocks in which heat blocked all traffic",
     CLOCK_SHARE("UNC_M_POWER_CRITICAL_THROTTLE_CYCLES"),
     .controllers = {"snbep"}},
    {.name = NULL},
};

const struct memctl_metric_spelling memctl_metric_spellings[] = {
    {.name = "memory_bandwidth_read", .metric = "read_bandwidth"},
    {.name = "memory_bandwidth_write", .metric = "write_bandwidth"},
    {.name = "memory_bandwidth_total", .metric = "total_bandwidth"},
    {.name = "DRAM_BW_Use", .metric = "total_bandwidth"},
    {.name = "tma_info_dram_bw_use", .metric = "total_bandwidth"},
    {.name = "tma_info_system_dram_bw_use", .metric = "total_bandwidth"},
    {.name = "umc_mem_read_bandwidth", .metric = "read_bandwidth"},
    {.name = "umc_mem_write_bandwidth", .metric = "write_bandwidth"},
    {.name = "umc_mem_bandwidth", .metric = "total_bandwidth"},
    {.name = "dram_read_bandwidth_for_local_or_remote_socket", .metric = "read_bandwidth"},
    {.name = "dram_write_bandwidth_for_local_or_remote_socket", .metric = "write_bandwidth"},
    {.name = "nps1_die_to_dram", .event = "TOTAL_BYTES"},
    {.name = NULL},
};
