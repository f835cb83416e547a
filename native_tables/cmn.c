/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Arm's CMN mesh, as in Graviton.  The driver adds up what all home nodes ask of the memory
 * controllers, so there are no channels, and reads cannot be told from writes.  It offers a type of
 * node's aliases only if the mesh has such nodes, and before Linux 6.5 it has no identifier.
 */
#include "table.h"

enum {
    NODE_TYPE = 1,
    EVENT,
    FIELDS
};

static const struct memctl_field fields[FIELDS] = {
    [NODE_TYPE] = {.name = "type",
                   .description = "type of node",
                   .mask = MEMCTL_BITS(15, 0),
                   .is_term = true},
    [EVENT] = {.name = "eventid",
               .description = "event code",
               .mask = MEMCTL_BITS(26, 16),
               .is_term = true},
};

/* Per microsecond: a request from each of 256 home nodes in each clock of 4 GHz. */
enum {
    REQUEST_RATE = 256 * 4000
};

/* clang-format off */

#define MESH(list) { \
    .name = "cmn", \
    .label = "mesh PMU", \
    .pmu = "arm_cmn", \
    .boxes = 1, \
    .counters = 0x0f, \
    .top_rate = REQUEST_RATE, \
    .numbered_across_sockets = true, \
    .allowed = {MEMCTL_BITS(26, 0)}, \
    .listed_only = true, \
    .ignores_aliases = true, \
    .fields = fields, \
    .n_fields = FIELDS, \
    .events = (list), \
}

#define EVENTS(node_type, requests, retries) { \
    {.name = (requests), \
     .description = "Requests of the home nodes to the memory controllers, retries included", \
     .settings = {{NODE_TYPE, node_type}, {EVENT, 0xd}}, .unit = "requests"}, \
    {.name = (retries), \
     .description = "Requests that a memory controller told a home node to send again", \
     .settings = {{NODE_TYPE, node_type}, {EVENT, 0xc}}, .unit = "requests"}, \
    {.name = NULL}, \
}

#define TOTAL(requests, retries, why) { \
    {.name = "TOTAL_BYTES", .sum = {{64, requests}, {-64, retries}}, .caveat = (why)}, \
    {.name = NULL}, \
}

/* clang-format on */

static const struct memctl_event hnf_events[] = EVENTS(0x005, "HNF_MC_REQS", "HNF_MC_RETRIES");
static const struct memctl_box_type hnf = MESH(hnf_events);
static const struct memctl_definition hnf_definitions[] =
    TOTAL("HNF_MC_REQS", "HNF_MC_RETRIES", NULL);

const struct memctl_controller memctl_cmn = {
    .name = "cmn",
    .title = "Arm CMN with HN-F nodes",
    .driver = "arm-cmn",
    .match = &(const struct memctl_pmu_match){.alias = "hnf_mc_reqs",
                                              .absent_alias = "hns_mc_reqs_local_all"},
    .sockets = 2,
    .box_types = {&hnf},
    .definitions = hnf_definitions,
};

static const struct memctl_event hns_events[] =
    EVENTS(0x200, "HNS_MC_REQS_LOCAL_ALL", "HNS_MC_RETRIES_LOCAL");
static const struct memctl_box_type hns = MESH(hns_events);
static const struct memctl_definition hns_definitions[] = TOTAL(
    "HNS_MC_REQS_LOCAL_ALL", "HNS_MC_RETRIES_LOCAL",
    "only AWS gives the 64 bytes, and it warns of too high a count across Graviton 4's sockets");

const struct memctl_controller memctl_cmn_hns = {
    .name = "cmn-hns",
    .title = "Arm CMN with HN-S nodes",
    .driver = "arm-cmn",
    .match = &(const struct memctl_pmu_match){.alias = "hns_mc_reqs_local_all",
                                              .absent_alias = "hnf_mc_reqs"},
    .sockets = 2,
    .box_types = {&hns},
    .definitions = hns_definitions,
};
