/* SPDX-License-Identifier: BSD-3-Clause */
/* The events that mean the same on every controller.  One that is not defined is absent. */
#include "table.h"

const struct memctl_portable memctl_portables[] = {
    {
        .usual = {.name = "READS"},
        .description = "DRAM read transactions",
        .unit = "transactions",
    },
    {
        .usual = {.name = "WRITES"},
        .description = "DRAM write transactions",
        .unit = "transactions",
    },
    {
        .usual = {.name = "READ_BYTES"},
        .description = "Bytes read from DRAM",
        .unit = "bytes",
    },
    {
        .usual = {.name = "WRITE_BYTES"},
        .description = "Bytes written to DRAM",
        .unit = "bytes",
    },
    {
        .usual = {.name = "TOTAL_BYTES", .sum = {{1, "READ_BYTES"}, {1, "WRITE_BYTES"}}},
        .description = "Bytes read from and written to DRAM",
        .unit = "bytes",
    },
    {
        .usual = {.name = "ROW_HITS"},
        .description = "DRAM accesses that found their row open",
        .unit = "accesses",
    },
    {
        .usual = {.name = "ROW_EMPTIES"},
        .description = "DRAM accesses that found no row open",
        .unit = "accesses",
    },
    {
        .usual = {.name = "ROW_CONFLICTS"},
        .description = "DRAM accesses that found another row open",
        .unit = "accesses",
    },
    {
        .usual = {.name = "ELAPSED_NS"},
        .description = "Time over which the set counted, taken with the counts; needs no counter",
        .unit = "ns",
        .is_time = true,
    },
    {.description = NULL},
};
