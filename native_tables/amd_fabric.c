/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * AMD's data fabric, for EPYC without amd_umc PMUs.  A socket has one PMU, and the upper bits of an
 * event's code choose the memory channel.  The channels take turns on the fabric's counters.
 */
#include "table.h"

enum {
    EVENT = 1,
    UMASK,
    FIELDS
};

const char memctl_estimating_brand[] = "AMD";

#define CODE(code) .settings = {{EVENT, (code)}}
#define MASK(mask) .settings = {{UMASK, (mask)}}

/* clang-format off */

#define FABRIC_FIELDS(event, umask) { \
    [EVENT] = {.name = "event", .mask = (event), .is_term = true, \
               .description = "event code, plus 0x40 times the channel"}, \
    [UMASK] = {.name = "umask", .mask = (umask), .is_term = true, \
               .description = "sub-event mask"}, \
}

/* No event of a channel can happen more often than the fabric's clock ticks. */
#define FABRIC_BOX \
    .name = "df", .label = "DRAM channel", .pmu = "amd_df", .prefix = "DF_", .unnumbered = true, \
    .counters = 0x0f, .top_rate = 6400, .rise_bits = 48, .read_gap_ms = 3600 * 1000, \
    .timer = MEMCTL_AMD_TIMER, .mask_field = UMASK, .n_fields = FIELDS

/* clang-format on */

/* ---- Zen 2 and Zen 3: eight channels on four counters ---- */

#define ONE_SPLIT "only DCPerf tells reads from writes, and only on Zen 3"

static const struct memctl_field zen2_fields[FIELDS] =
    FABRIC_FIELDS(MEMCTL_BITS(7, 0) | MEMCTL_BITS(35, 32), MEMCTL_BITS(15, 8));

static const struct memctl_event requests[] = {
    {.name = "ALL", .description = "Reads and writes together", MASK(0x38), .is_default = true},
    {.name = "READS",
     .description = "Reads, with those that were cancelled",
     MASK(0x30),
     .caveat = ONE_SPLIT},
    {.name = "CANCELLED",
     .description = "Reads that were cancelled",
     MASK(0x02),
     .caveat = ONE_SPLIT},
    {.name = "WRITES", .description = "Writes", MASK(0x08), .caveat = ONE_SPLIT},
    {.name = NULL},
};

static const struct memctl_event zen2_events[] = {
    {.name = "DF_DRAM_REQUESTS",
     .description = "Requests to a DRAM channel, each for 64 bytes",
     CODE(0x07),
     .subevents = requests,
     .unit = "requests"},
    {.name = NULL},
};

static const struct memctl_box_type zen2_channel = {
    FABRIC_BOX,
    .boxes = 8,
    .channel_bits = MEMCTL_BITS(7, 6) | MEMCTL_BITS(35, 32),
    .allowed = {MEMCTL_BITS(5, 0) | MEMCTL_BITS(15, 8)},
    .fields = zen2_fields,
    .events = zen2_events,
};

static const struct memctl_definition zen2_definitions[] = {
    {.name = "READS",
     .sum = {{1, "DF_DRAM_REQUESTS:READS"}, {-1, "DF_DRAM_REQUESTS:CANCELLED"}},
     .caveat = ONE_SPLIT},
    {.name = "WRITES", .sum = {{1, "DF_DRAM_REQUESTS:WRITES"}}, .caveat = ONE_SPLIT},
    MEMCTL_BYTES_PER_ACCESS(64),
    {.name = "TOTAL_BYTES", .sum = {{64, "DF_DRAM_REQUESTS:ALL"}}},
    {.name = NULL},
};

#define EIGHT_CHANNELS                                                                             \
    .driver = "amd-uncore", .sockets = 2, .box_types = {&zen2_channel},                            \
    .definitions = zen2_definitions,                                                               \
    .sub_numa_caveat = "the sources vouch for the sum only with one NUMA node to a socket (NPS1)", \
    .note = "Sums are estimated, since a socket's eight channels take turns on four counters."

static const struct memctl_bytes_caveat zen2_caveats[] = {
    {.caveat = "only perf's list has the codes of channels 2 to 7"},
    {.caveat = NULL},
};

const struct memctl_controller memctl_zen2 = {
    .name = "zen2",
    .title = "AMD Rome",
    .cpus = MEMCTL_CPUS(MEMCTL_AMD(0x17, 0x30, 0x3f)),
    .bytes_caveats = zen2_caveats,
    EIGHT_CHANNELS,
};

static const struct memctl_bytes_caveat zen3_caveats[] = {
    {.cpus = MEMCTL_CPUS(MEMCTL_AMD(0x19, 0x30, 0x3f)),
     .caveat = "only LIKWID gives Trento the events of Milan"},
    {.caveat = NULL},
};

const struct memctl_controller memctl_zen3 = {
    .name = "zen3",
    .title = "AMD Milan",
    .cpus = MEMCTL_CPUS(MEMCTL_AMD(0x19, 0x00, 0x0f), MEMCTL_AMD(0x19, 0x30, 0x3f)),
    .bytes_caveats = zen3_caveats,
    EIGHT_CHANNELS,
};

/* ---- Zen 4 and Zen 5: twelve channels on sixteen counters ---- */

#define WIDE_UMASK (MEMCTL_BITS(15, 8) | MEMCTL_BITS(27, 24))

static const struct memctl_field zen4_fields[FIELDS] =
    FABRIC_FIELDS(MEMCTL_BITS(7, 0) | MEMCTL_BITS(37, 32), WIDE_UMASK);

enum {
    ZEN4 = 0x01,
    ZEN5 = 0x02
};

#define INFERRED "the mask for both sockets' requests together is published for Zen 5 only"
#define ANY_SOCKET(mask)                                                                           \
    .name = "ALL", .description = "For any socket", MASK(mask), .is_default = true

static const struct memctl_event read_beats[] = {
    {ANY_SOCKET(0xffe), .only = ZEN4, .caveat = INFERRED},
    {ANY_SOCKET(0xffe), .only = ZEN5},
    {.name = "LOCAL", .description = "For this socket", MASK(0x7fe)},
    {.name = "REMOTE", .description = "For another socket", MASK(0xbfe)},
    {.name = NULL},
};

static const struct memctl_event write_beats[] = {
    {ANY_SOCKET(0xfff), .only = ZEN4, .caveat = INFERRED},
    {ANY_SOCKET(0xfff), .only = ZEN5},
    {.name = "LOCAL", .description = "For this socket", MASK(0x7ff)},
    {.name = "REMOTE", .description = "For another socket", MASK(0xbff)},
    {.name = NULL},
};

static const struct memctl_event zen4_events[] = {
    {.name = "DF_READ_BEATS",
     .description = "Transfers of 64 bytes from a DRAM channel",
     CODE(0x1f),
     .subevents = read_beats,
     .unit = "transfers"},
    {.name = "DF_WRITE_BEATS",
     .description = "Transfers of 64 bytes to a DRAM channel",
     CODE(0x1f),
     .subevents = write_beats,
     .unit = "transfers"},
    {.name = NULL},
};

/* clang-format off */

#define TWELVE_CHANNELS(generation, why) \
    .driver = "amd-uncore", .is_variant = true, .sockets = 2, \
    .box_types = {&(const struct memctl_box_type){ \
        FABRIC_BOX, .variant = (generation), .boxes = 12, \
        .channel_bits = MEMCTL_BITS(7, 6) | MEMCTL_BITS(37, 32), \
        .allowed = {MEMCTL_BITS(5, 0) | WIDE_UMASK}, \
        .fields = zen4_fields, .events = zen4_events}}, \
    .definitions = (const struct memctl_definition[]){ \
        {.name = "READS", .sum = {{1, "DF_READ_BEATS:ALL"}}, .caveat = (why)}, \
        {.name = "WRITES", .sum = {{1, "DF_WRITE_BEATS:ALL"}}, .caveat = (why)}, \
        MEMCTL_BYTES_PER_ACCESS(64), \
        {.name = NULL}}, \
    .note = "The kernel is too old for amd_umc, or finds none, so amd_df is used instead; reads " \
            "and writes together take turns on its counters, and are estimated."

/* clang-format on */

const struct memctl_controller memctl_zen4_df = {
    .name = "zen4-df",
    .title = "AMD Zen 4 fabric",
    .cpus = MEMCTL_CPUS(MEMCTL_AMD(0x19, 0x10, 0x1f), MEMCTL_AMD(0x19, 0xa0, 0xaf)),
    TWELVE_CHANNELS(ZEN4, INFERRED),
};

const struct memctl_controller memctl_zen5_df = {
    .name = "zen5-df",
    .title = "AMD Zen 5 fabric",
    .cpus = MEMCTL_CPUS(MEMCTL_AMD(0x1a, 0x00, 0x1f)),
    TWELVE_CHANNELS(ZEN5, NULL),
};
