/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * For a CPU that no table fits: the pairs of aliases by which the kernel's drivers name DRAM reads
 * and writes.  Formats, encodings and bytes per count all come from sysfs.
 */
#include "table.h"

/* Nothing is known of the box, so its rate is one that no event can reach. */
#define BOX .name = "imc", .label = "memory controller", .top_rate = 255 * 6400

/* Every known programmable channel has four counters, and no PMU over five free-running ones. */
static const struct memctl_box_type programmable = {BOX, .pmu = "uncore_imc", .counters = 0x0f,
                                                    .clock_alias = "clockticks"};
static const struct memctl_box_type client = {BOX, .pmu = "uncore_imc", .counters = 0x1f,
                                              .wrap_ms = 2500};
static const struct memctl_box_type free_running = {BOX, .pmu = "uncore_imc_free_running",
                                                    .counters = 0x1f};

/* Kernels have had aliases that cover half a channel, and scales that Intel's lists contradict. */
static const struct memctl_bytes_caveat caveats[] = {
    {.caveat = "only the kernel's aliases say what is counted on this CPU"},
    {.caveat = NULL},
};

/* clang-format off */

#define CONTROLLER(box, ...) { \
    .title = "unlisted CPU", \
    .driver = "intel-uncore", \
    .by_aliases = true, \
    .bytes_caveats = caveats, \
    .box_types = {&(box)}, \
    .definitions = (const struct memctl_definition[]){__VA_ARGS__, {.name = NULL}}, \
}

#define TRAFFIC(count, bytes, alias) \
    {.name = (count), .sum = {{1, alias}}}, \
    {.name = (bytes), .sum = {{MEMCTL_KERNEL_SCALE, alias}}}

#define SPLIT_TRAFFIC(count, bytes, alias) \
    {.name = (count), .sum = {{1, alias "_sch0"}, {1, alias "_sch1"}}}, \
    {.name = (bytes), \
     .sum = {{MEMCTL_KERNEL_SCALE, alias "_sch0"}, {MEMCTL_KERNEL_SCALE, alias "_sch1"}}}

#define BY_ALIASES(box, form, read, write) \
    CONTROLLER(box, form("READS", "READ_BYTES", read), form("WRITES", "WRITE_BYTES", write))

const struct memctl_controller memctl_by_cas_count =
    BY_ALIASES(programmable, TRAFFIC, "cas_count_read", "cas_count_write");
const struct memctl_controller memctl_by_sub_channels =
    BY_ALIASES(programmable, SPLIT_TRAFFIC, "cas_count_read", "cas_count_write");
const struct memctl_controller memctl_by_data_reads =
    BY_ALIASES(client, TRAFFIC, "data_reads", "data_writes");
const struct memctl_controller memctl_by_data_read =
    BY_ALIASES(free_running, TRAFFIC, "data_read", "data_write");
const struct memctl_controller memctl_by_read =
    BY_ALIASES(free_running, TRAFFIC, "read", "write");

/* clang-format on */
