/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Intel's desktop and laptop controllers.  Each event has a counter of its own that always runs,
 * and the encodings are the kernel's conventions.  It refuses any other.
 */
#include "table.h"

enum {
    EVENT = 1,
    UMASK,
    FIELDS
};

static const struct memctl_field fields[FIELDS] = {
    [EVENT] = {.name = "event",
               .description = "event code",
               .mask = MEMCTL_BITS(7, 0),
               .is_term = true},
    [UMASK] = {.name = "umask",
               .description = "which free-running counter",
               .mask = MEMCTL_BITS(15, 8),
               .is_term = true},
};

/* Per microsecond: 16 bytes at 12,800 MT/s, in lines of 64.  A request may be for less. */
enum {
    LINE_RATE = 12800 * 16 / 64,
    DDR4_LINE_RATE = LINE_RATE / 2,
    REQUEST_RATE = 8 * LINE_RATE
};

/* ---- Sandy Bridge to Rocket Lake: one PMU for all channels ---- */

#define CODE(code) .settings = {{EVENT, (code)}}

static const struct memctl_event events[] = {
    {.name = "DATA_READS",
     .description = "Reads of 64 bytes from DRAM",
     CODE(0x01),
     .unit = "commands"},
    {.name = "DATA_WRITES",
     .description = "Writes of 64 bytes to DRAM",
     CODE(0x02),
     .unit = "commands"},
    {.name = "GT_REQUESTS",
     .description = "Requests from the graphics unit",
     CODE(0x03),
     .unit = "requests"},
    {.name = "IA_REQUESTS",
     .description = "Requests from the cores",
     CODE(0x04),
     .unit = "requests"},
    {.name = "IO_REQUESTS", .description = "Requests from devices", CODE(0x05), .unit = "requests"},
    {.name = NULL},
};

static const struct memctl_rule rules[] = {
    {.when = {{EVENT, 0x01}}, .top_rate = DDR4_LINE_RATE},
    {.when = {{EVENT, 0x02}}, .top_rate = DDR4_LINE_RATE},
    {.only = 0},
};

static const struct memctl_box_type imc = {
    .name = "imc",
    .label = "memory controller",
    .pmu = "uncore_imc",
    .boxes = 1,
    .unnumbered = true,
    .counters = 0x1f,
    .top_rate = REQUEST_RATE,
    .wrap_ms = 2500, /* the counters have 32 bits, and the driver reads them only every 5 s */
    .allowed = {MEMCTL_BITS(7, 0)},
    .listed_only = true,
    .fields = fields,
    .n_fields = UMASK,
    .rules = rules,
    .events = events,
};

static const struct memctl_definition definitions[] = {
    {.name = "READS", .sum = {{1, "DATA_READS"}}},
    {.name = "WRITES", .sum = {{1, "DATA_WRITES"}}},
    MEMCTL_BYTES_PER_ACCESS(64),
    {.name = NULL},
};

/* clang-format off */
static const struct memctl_cpu_range cpus[] = {
    MEMCTL_INTEL(0x2a),                                         /* Sandy Bridge */
    MEMCTL_INTEL(0x3a),                                         /* Ivy Bridge */
    MEMCTL_INTEL(0x3c), MEMCTL_INTEL(0x45), MEMCTL_INTEL(0x46), /* Haswell */
    MEMCTL_INTEL(0x3d), MEMCTL_INTEL(0x47),                     /* Broadwell */
    MEMCTL_INTEL(0x4e), MEMCTL_INTEL(0x5e),                     /* Skylake */
    MEMCTL_INTEL(0x8e), MEMCTL_INTEL(0x9e),                     /* Kaby and Coffee Lake */
    MEMCTL_INTEL(0xa5), MEMCTL_INTEL(0xa6),                     /* Comet Lake */
    MEMCTL_INTEL(0x7d), MEMCTL_INTEL(0x7e), MEMCTL_INTEL(0x9d), /* Ice Lake */
    MEMCTL_INTEL(0xa7),                                         /* Rocket Lake */
    {.vendor = NULL},
};
/* clang-format on */

const struct memctl_controller memctl_intel_client = {
    .name = "client",
    .title = "Intel Core up to Rocket Lake",
    .driver = "intel-uncore",
    .cpus = cpus,
    .sockets = 1,
    .box_types = {&imc},
    .definitions = definitions,
};

/*
 * ---- Since Tiger Lake: one PMU for each of two controllers ----
 * Alder Lake adds programmable uncore_imc_N PMUs.  They see the same traffic, so they are left out.
 */

#define COUNTER(umask) .settings = {{EVENT, 0xff}, {UMASK, (umask)}}, .unit = "commands"

static const struct memctl_event free_running_events[] = {
    {.name = "DATA_READ", .description = "Reads from DRAM", COUNTER(0x20)},
    {.name = "DATA_WRITE", .description = "Writes to DRAM", COUNTER(0x30)},
    {.name = "DATA_TOTAL",
     .description = "Requests to the controller, each of which the kernel takes for 64 bytes",
     COUNTER(0x10)},
    {.name = NULL},
};

static const struct memctl_rule free_running_rules[] = {
    {.when = {{UMASK, 0x20}}, .top_rate = LINE_RATE},
    {.when = {{UMASK, 0x30}}, .top_rate = LINE_RATE},
    {.only = 0},
};

static const struct memctl_box_type free_running_imc = {
    .name = "imc",
    .label = "memory controller",
    .pmu = "uncore_imc_free_running",
    .boxes = 2,
    .counters = 0x07,
    .top_rate = REQUEST_RATE,
    .allowed = {MEMCTL_BITS(15, 0)},
    .listed_only = true,
    .fields = fields,
    .n_fields = FIELDS,
    .rules = free_running_rules,
    .events = free_running_events,
};

static const struct memctl_definition free_running_definitions[] = {
    {.name = "READS", .sum = {{1, "DATA_READ"}}},
    {.name = "WRITES", .sum = {{1, "DATA_WRITE"}}},
    MEMCTL_BYTES_PER_ACCESS(64),
    {.name = NULL},
};

/* clang-format off */
#define NOVA_LAKE(model) \
    {.vendor = "GenuineIntel", .family = 18, .first_model = (model), .last_model = (model)}
#define SINCE_METEOR_LAKE \
    MEMCTL_INTEL(0xaa), MEMCTL_INTEL(0xac),                     /* Meteor Lake */ \
    MEMCTL_INTEL(0xb5), MEMCTL_INTEL(0xc5), MEMCTL_INTEL(0xc6), /* Arrow Lake */ \
    MEMCTL_INTEL(0xbd),                                         /* Lunar Lake */ \
    MEMCTL_INTEL(0xcc),                                         /* Panther Lake */ \
    MEMCTL_INTEL(0xd5),                                         /* Wildcat Lake */ \
    NOVA_LAKE(0x01), NOVA_LAKE(0x03)

static const struct memctl_cpu_range free_running_cpus[] = {
    MEMCTL_INTEL(0x8c), MEMCTL_INTEL(0x8d),                     /* Tiger Lake */
    MEMCTL_INTEL(0x97), MEMCTL_INTEL(0x9a), MEMCTL_INTEL(0xbe), /* Alder Lake */
    MEMCTL_INTEL(0xb7), MEMCTL_INTEL(0xba), MEMCTL_INTEL(0xbf), /* Raptor Lake */
    SINCE_METEOR_LAKE,
    {.vendor = NULL},
};
/* clang-format on */

static const struct memctl_bytes_caveat free_running_caveats[] = {
    {.cpus = MEMCTL_CPUS(SINCE_METEOR_LAKE),
     .caveat = "Intel's lists say that a count here is 32 or 64 bytes"},
    {.caveat = NULL},
};

const struct memctl_controller memctl_intel_client_fr = {
    .name = "client-fr",
    .title = "Intel Core since Tiger Lake",
    .driver = "intel-uncore",
    .cpus = free_running_cpus,
    .sockets = 1,
    .box_types = {&free_running_imc},
    .definitions = free_running_definitions,
    .bytes_caveats = free_running_caveats,
};
