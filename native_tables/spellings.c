/* SPDX-License-Identifier: BSD-3-Clause */
#include "spellings.h"

#include <stddef.h>

const struct memctl_spelling memctl_spellings[] = {
    {.name = "duration_time", .event = "ELAPSED_NS"},

    /* perf lists these metrics of Intel's servers as events, with their first event's code. */
    {.name = "LLC_MISSES:MEM_READ", .event = "UNC_M_CAS_COUNT:RD"},
    {.name = "LLC_MISSES:MEM_WRITE", .event = "UNC_M_CAS_COUNT:WR"},
    {.name = "UNC_M_PMM_BANDWIDTH:READ", .event = "UNC_M_PMM_RPQ_INSERTS"},
    {.name = "UNC_M_PMM_BANDWIDTH:WRITE", .event = "UNC_M_PMM_WPQ_INSERTS"},
    {.name = "UNC_M_PMM_BANDWIDTH:TOTAL",
     .formula = "UNC_M_PMM_RPQ_INSERTS + UNC_M_PMM_WPQ_INSERTS"},
    {.name = "UNC_M_PMM_READ_LATENCY",
     .formula = "UNC_M_PMM_RPQ_OCCUPANCY.ALL / UNC_M_PMM_RPQ_INSERTS / UNC_M_CLOCKTICKS"},

    /* These are perf's names on Intel's clients. */
    {.name = "UNC_M_CAS_COUNT:RD", .event = "DATA_READ"},
    {.name = "UNC_M_CAS_COUNT:WR", .event = "DATA_WRITE"},
    {.name = "UNC_MC?_RDCAS_COUNT_FREERUN", .event = "DATA_READ"},
    {.name = "UNC_MC?_WRCAS_COUNT_FREERUN", .event = "DATA_WRITE"},
    {.name = "UNC_MC?_TOTAL_REQCOUNT_FREERUN", .event = "DATA_TOTAL"},

    /* These are perf's names in AMD's fabric: of Zen 2 and 3, of Zen 4, and of Zen 5. */
    {.name = "dram_channel_data_controller_?", .event = "DF_DRAM_REQUESTS:ALL"},
    {.name = "local_processor_read_data_beats_cs?", .event = "DF_READ_BEATS:LOCAL"},
    {.name = "local_processor_write_data_beats_cs?", .event = "DF_WRITE_BEATS:LOCAL"},
    {.name = "remote_processor_read_data_beats_cs?", .event = "DF_READ_BEATS:REMOTE"},
    {.name = "remote_processor_write_data_beats_cs?", .event = "DF_WRITE_BEATS:REMOTE"},
    {.name = "local_socket_read_data_beats_dram_?", .event = "DF_READ_BEATS:LOCAL"},
    {.name = "local_socket_write_data_beats_dram_?", .event = "DF_WRITE_BEATS:LOCAL"},
    {.name = "remote_socket_read_data_beats_dram_?", .event = "DF_READ_BEATS:REMOTE"},
    {.name = "remote_socket_write_data_beats_dram_?", .event = "DF_WRITE_BEATS:REMOTE"},
    {.name = "local_or_remote_socket_read_data_beats_dram_?", .event = "DF_READ_BEATS:ALL"},
    {.name = "local_or_remote_socket_write_data_beats_dram_?", .event = "DF_WRITE_BEATS:ALL"},

    /* These are LIKWID's. */
    {.name = "DRAM_READS", .event = "DATA_READS"},
    {.name = "DRAM_WRITES", .event = "DATA_WRITES"},
    {.name = "DRAM_READS", .event = "DATA_READ"},
    {.name = "DRAM_WRITES", .event = "DATA_WRITE"},
    {.name = "DRAM_CHANNEL_?", .event = "DF_DRAM_REQUESTS:ALL"},
    {.name = "DRAM_READS_LOCAL_CHANNEL_?", .event = "DF_READ_BEATS:LOCAL"},
    {.name = "DRAM_WRITES_LOCAL_CHANNEL_?", .event = "DF_WRITE_BEATS:LOCAL"},
    {.name = "DRAM_READS_REMOTE_CHANNEL_?", .event = "DF_READ_BEATS:REMOTE"},
    {.name = "DRAM_WRITES_REMOTE_CHANNEL_?", .event = "DF_WRITE_BEATS:REMOTE"},

    /* libpfm4 shortens the first, and takes the last for an event of Ice Lake's channels. */
    {.name = "UNC_M_WMM_TO_RMM:LOW_THRES", .event = "UNC_M_WMM_TO_RMM:LOW_THRESH"},
    {.name = "WMM_TO_RMM:LOW_THRES", .event = "UNC_M_WMM_TO_RMM:LOW_THRESH"},
    {.name = "UNC_M_CLOCKTICKS_FREERUN", .event = "UNC_M_CLOCKTICKS", .needs_libpfm_pmu = true},
    {.name = NULL},
};

const char *const memctl_likwid_counters[] = {
    "MBOX?C#", "MBOX?FIX", "UMC?C#", "DFC#", "SCF#", NULL,
};

/* clang-format off */
const char *const memctl_cpu_events[] = {
    "PAPI_", "perf::", "PERF_COUNT_", "cpu/", "cpu_core/", "cpu_atom/", "cpu-", "CPU_CYCLES",
    "cycles", "ref-cycles", "bus-cycles", "stalled-cycles-", "instructions", "branches", "branch-",
    "cache-", "L1-", "LLC-", "dTLB-", "iTLB-", "node-", "task-clock", "page-faults",
    "context-switches", NULL,
};
/* clang-format on */
