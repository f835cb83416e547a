/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Nehalem-EX and Westmere-EX.  A socket has two M-boxes, each behind a B-box (home agent).  An
 * M-box's six counters share seven sub-control registers and an address filter.
 * Further reading: Intel's Xeon 7500 uncore guide, document 323535, and Linux's uncore_nhmex.c.
 */
#include "mbox.h"

/* ---- The M-box's registers ---- */

enum {
    DSP = 1,
    ISS,
    MAP,
    THR,
    PGT,
    PLD,
    FVC,
    FILTER,
    MBOX_REGISTERS
};

#define LOW_HALF MEMCTL_BITS(31, 0)
#define WRAP_MODE MEMCTL_BIT(6)

/* The selector decides which register receives config1's low half. */
static const struct memctl_register mbox_registers[MBOX_REGISTERS] = {
    [DSP] = {.name = "DSP", .term = "dsp", .word = 1, .mask = LOW_HALF},
    [ISS] = {.name = "ISS",
             .term = "iss",
             .word = 1,
             .mask = LOW_HALF,
             .carrier = {MBOX_INC(SELECT_FRAME)}},
    [MAP] = {.name = "MAP", .term = "map", .word = 1, .mask = LOW_HALF},
    [THR] = {.name = "THR", .term = "thr", .word = 1, .mask = LOW_HALF},
    [PGT] = {.name = "PGT",
             .term = "pgt",
             .word = 1,
             .mask = LOW_HALF,
             .carrier = {MBOX_INC(SELECT_TRANSITION)}},
    [PLD] = {.name = "PLD", .term = "pld", .word = 1, .mask = MEMCTL_BITS(63, 32)},
    [FVC] = {.name = "FVC", .term = "fvc", .word = 1, .mask = LOW_HALF},
    [FILTER] = {.name = "FILTER",
                .word = 2,
                .mask = UINT64_MAX,
                .indivisible = true,
                .enable = MEMCTL_BIT(63)},
};

/* clang-format off */

/* A TERM is a field that the kernel has a format file for. */
#define FIELD(index, shared, text, bits, what) \
    [index] = {.name = (text), .description = (what), .mask = (bits), .reg = (shared)}
#define TERM(index, shared, text, bits, what) \
    [index] = {.name = (text), .description = (what), .mask = (bits), .reg = (shared), \
               .is_term = true}

/* The fields that some source uses; the registers have more.  An index is `wider` by 0 or 1 bit. */
#define MBOX_FIELDS(wider) \
    TERM(MBOX_INC_SEL, 0, "inc_sel", MEMCTL_BITS(13, 9), "event selector"), \
    TERM(MBOX_FLAG_MODE, 0, "flag_mode", MEMCTL_BIT(7), \
         "select by set_flag_sel instead of inc_sel"), \
    TERM(MBOX_SET_FLAG_SEL, 0, "set_flag_sel", MEMCTL_BITS(21, 19), "second event selector"), \
    TERM(MBOX_COUNT_MODE, 0, "count_mode", MEMCTL_BITS(3, 2), "counting mode; only 0 is known"), \
    TERM(MBOX_STORAGE_MODE, 0, "storage_mode", MEMCTL_BITS(5, 4), \
         "storage mode; only 0 is known"), \
    TERM(MBOX_WRAP_MODE, 0, "wrap_mode", WRAP_MODE, \
         "go on after an overflow; memctl always sets it"), \
    FIELD(DSP_QUEUE, DSP, "queue", MEMCTL_BITS(10, 7), "queue state"), \
    FIELD(ISS_FRAME, ISS, "frame", MEMCTL_BITS(3, 0), "frame type"), \
    FIELD(ISS_CYCLE_MODE, ISS, "cycle_mode", MEMCTL_BITS(6, 4), "scheduler mode for cycles"), \
    FIELD(ISS_COMMAND_MODE, ISS, "cmd_mode", MEMCTL_BITS(9, 7), "scheduler mode for commands"), \
    FIELD(MAP_COMMAND, MAP, "cmd", MEMCTL_BITS(8, 5) << (wider), "command"), \
    FIELD(THR_ANY_DIMM, THR, "any_dimm", MEMCTL_BIT(3), "any-DIMM"), \
    FIELD(THR_DIMM, THR, "dimm", MEMCTL_BITS(6, 4), "DIMM number"), \
    FIELD(THR_UP, THR, "up", MEMCTL_BITS(8, 7), "upward trip condition"), \
    FIELD(THR_DOWN, THR, "down", MEMCTL_BITS(10, 9), "downward trip condition"), \
    FIELD(PGT_TRANSITION, PGT, "transition", MEMCTL_BIT(0), "page transition"), \
    FIELD(PGT_STATE, PGT, "state", MEMCTL_BIT(6), "page state"), \
    FIELD(PLD_BY_MODE, PLD, "by_mode", MEMCTL_BIT(0), "one-scheduler-mode"), \
    FIELD(PLD_ONE_INDEX, PLD, "one_fvid", MEMCTL_BIT(7), "one-index retry"), \
    FIELD(PLD_COMMAND, PLD, "cmd", MEMCTL_BITS(12, 8), "DRAM command"), \
    FIELD(FVC_INDEX, FVC, "fvid", MEMCTL_BITS(4 + (wider), 0), "fill/victim index"), \
    FIELD(FVC_COMMAND, FVC, "bcmd", MEMCTL_BITS(7, 5) << (wider), "command"), \
    FIELD(FVC_RESPONSE, FVC, "resp", MEMCTL_BITS(10, 8) << (wider), "response"), \
    FIELD(FVC_SLOT0, FVC, "slot0", MEMCTL_BITS(13, 11) << (wider), "slot 0 event"), \
    FIELD(FVC_SLOT1, FVC, "slot1", MEMCTL_BITS(16, 14) << (wider), "slot 1 event"), \
    FIELD(FVC_SLOT2, FVC, "slot2", MEMCTL_BITS(19, 17) << (wider), "slot 2 event"), \
    FIELD(FVC_SLOT3, FVC, "slot3", MEMCTL_BITS(22, 20) << (wider), "slot 3 event"), \
    FIELD(FVC_INIT_ERROR, FVC, "pbox_init_err", MEMCTL_BIT(23) << (wider), \
          "link start-up error"), \
    TERM(FILTER_MATCH, FILTER, "filter_match", MEMCTL_BITS(33, 0), "address"), \
    TERM(FILTER_MASK, FILTER, "filter_mask", MEMCTL_BITS(61, 34), "address mask"), \
    TERM(FILTER_ENABLE, FILTER, "filter_cfg_en", MEMCTL_BIT(63), "enable")

/* clang-format on */

static const struct memctl_field nehalem_fields[MBOX_NEHALEM_FIELDS] = {MBOX_FIELDS(0)};

static const struct memctl_field westmere_fields[MBOX_WESTMERE_FIELDS] = {
    MBOX_FIELDS(1),
    FIELD(ISS_BEAT, ISS, "beat", MEMCTL_BIT(10), "mode change or frame beat"),
    FIELD(PGT_EMPTY, PGT, "empty", MEMCTL_BIT(11), "automatic close or empty page"),
    FIELD(PLD_MISC, PLD, "misc", MEMCTL_BITS(18, 16), "DRAM_MISC kind"),
    FIELD(PLD_SECOND_COMMAND, PLD, "cmd2", MEMCTL_BITS(23, 19), "second DRAM command"),
};

/*
 * No source gives the boxes' clocks, so the bound is the memory link's 6.4 GT/s.  An event that may
 * add up a queue's depth is allowed one entry for every fill/victim index.
 */
enum {
    ONE_PER_TRANSFER = 6400,
    FULL_QUEUE_PER_TRANSFER = 64 * ONE_PER_TRANSFER
};

static const struct memctl_rule mbox_rules[] = {
    {.when = {MBOX_INC(SELECT_QUEUE_FILL)}, .registers = {DSP}},
    {.when = {MBOX_INC(SELECT_TRIP_UP)}, .registers = {THR}},
    {.when = {MBOX_INC(SELECT_TRIP_DOWN)}, .registers = {THR}},
    {.when = {MBOX_INC(SELECT_FRAME)}, .registers = {ISS}},
    {.when = {MBOX_INC(SELECT_COMMAND)}, .registers = {ISS, PLD, FILTER}},
    {.when = {MBOX_INC(SELECT_MISC)}, .registers = {PLD, FILTER}},
    {.when = {MBOX_INC(SELECT_TRANSITION)}, .registers = {PGT}},
    {.when = {MBOX_FLAG(FLAG_QUEUE_FILL)}, .registers = {DSP}},
    {.when = {MBOX_FLAG(FLAG_SCHEDULER_MODE)}, .registers = {ISS}},
    {.when = {MBOX_FLAG(FLAG_PAGE_STATE)}, .registers = {PGT}},
    {.when = {MBOX_FLAG(FLAG_RESIDENCY)}, .registers = {MAP}, .top_rate = FULL_QUEUE_PER_TRANSFER},
    {.when = {MBOX_INC(0x1c)}, .top_rate = FULL_QUEUE_PER_TRANSFER},
    {.when = {MBOX_INC(0x1d)}, .top_rate = FULL_QUEUE_PER_TRANSFER},

    /* On Westmere-EX, another slot's bits corrupt an event that the kernel moves to slot 3. */
    {.when = {MBOX_INC(SELECT_SLOT0)},
     .registers = {FVC},
     .except = {FVC_SLOT1, FVC_SLOT2, FVC_SLOT3}},
    {.when = {MBOX_INC(SELECT_SLOT1)},
     .registers = {FVC},
     .except = {FVC_SLOT0, FVC_SLOT2, FVC_SLOT3}},
    {.when = {MBOX_INC(SELECT_SLOT2)},
     .registers = {FVC},
     .except = {FVC_SLOT0, FVC_SLOT1, FVC_SLOT3}},
    {.when = {MBOX_INC(SELECT_SLOT3)},
     .registers = {FVC},
     .except = {FVC_SLOT0, FVC_SLOT1, FVC_SLOT2}},

    /* The kernel does not know that Westmere-EX gave these two selectors a bit each. */
    {.when = {MBOX_INC(SELECT_SCHEDULER)},
     .only = MBOX_WESTMERE,
     .registers = {ISS},
     .unwritten = true},
    {.when = {MBOX_INC(SELECT_EMPTY)},
     .only = MBOX_WESTMERE,
     .registers = {PGT},
     .unwritten = true},
    {.only = 0},
};

static const struct memctl_routes mbox_routes[] = {
    {
        .name = "the four FVC slots",
        .same_event = true,
        .routes =
            {{.field = FVC_SLOT0, .settings = {MBOX_INC(SELECT_SLOT0)}, .spelling = "FVC_EV0"},
             {.field = FVC_SLOT1, .settings = {MBOX_INC(SELECT_SLOT1)}, .spelling = "FVC_EV1"},
             {.field = FVC_SLOT2, .settings = {MBOX_INC(SELECT_SLOT2)}, .spelling = "FVC_EV2"},
             {.field = FVC_SLOT3, .settings = {MBOX_INC(SELECT_SLOT3)}, .spelling = "FVC_EV3"}},
    },
    {
        .name = "the two DRAM command matchers (PLD register)",
        .only = MBOX_WESTMERE,
        .least_value = 1, /* what code 0 counts is in doubt */
        .routes =
            {{.field = PLD_COMMAND, .settings = {MBOX_INC(SELECT_COMMAND), {PLD_BY_MODE, 0}}},
             {.field = PLD_SECOND_COMMAND,
              .settings = {MBOX_INC(SELECT_MISC), {PLD_MISC, MISC_MATCH}, {PLD_ONE_INDEX, 0}}}},
    },
    {.name = NULL},
};

static const struct memctl_alias nehalem_aliases[] = {
    {.name = "bbox_cmds_read", .terms = "inc_sel=0xd,fvc=0x2800"},
    {.name = "bbox_cmds_write", .terms = "inc_sel=0xd,fvc=0x2820"},
    {.name = NULL},
};

static const struct memctl_alias westmere_aliases[] = {
    {.name = "bbox_cmds_read", .terms = "inc_sel=0xd,fvc=0x5000"},
    {.name = "bbox_cmds_write", .terms = "inc_sel=0xd,fvc=0x5040"},
    {.name = NULL},
};

/* sysfs gives filter_mask 28 bits, but the kernel writes 27: config2's bit 61 would be lost. */
#define MBOX_TYPE(cpu, its_fields, its_aliases)                                                    \
    {                                                                                              \
        .name = "mbox", .label = "M-box", .pmu = "uncore_mbox", .variant = (cpu), .boxes = 2,      \
        .counters = 0x3f, .top_rate = ONE_PER_TRANSFER,                                            \
        .allowed = {0x383efc, UINT64_MAX, MEMCTL_BIT(63) | MEMCTL_BITS(60, 0)},                    \
        .always = WRAP_MODE, .fields = (its_fields), .n_fields = MEMCTL_COUNT(its_fields),         \
        .registers = mbox_registers, .n_registers = MBOX_REGISTERS, .rules = mbox_rules,           \
        .routes = mbox_routes, .events = memctl_mbox_events, .aliases = (its_aliases),             \
    }

static const struct memctl_box_type nehalem_mbox =
    MBOX_TYPE(MBOX_NEHALEM, nehalem_fields, nehalem_aliases);
static const struct memctl_box_type westmere_mbox =
    MBOX_TYPE(MBOX_WESTMERE, westmere_fields, westmere_aliases);

/* ---- The B-box, for the writes that an M-box cannot count beside its reads ---- */

enum {
    BBOX_EVENT = 1,
    BBOX_COUNTER,
    BBOX_FIELDS
};

enum {
    MATCH = 1,
    MASK,
    BBOX_REGISTERS
};

static const struct memctl_field bbox_fields[BBOX_FIELDS] = {
    TERM(BBOX_EVENT, 0, "event", MEMCTL_BITS(5, 1), "event code"),
    TERM(BBOX_COUNTER, 0, "counter", MEMCTL_BITS(7, 6),
         "the counter, each of which has its own event codes"),
};

static const struct memctl_register bbox_registers[BBOX_REGISTERS] = {
    [MATCH] =
        {.name = "MATCH", .term = "match", .word = 1, .mask = UINT64_MAX, .indivisible = true},
    [MASK] = {.name = "MASK", .term = "mask", .word = 2, .mask = UINT64_MAX, .indivisible = true},
};

/* clang-format off */
#define ON_COUNTER(n) {.when = {{BBOX_COUNTER, (n)}}, .counters = 1U << (n)}
#define MATCHES(n, code) \
    {.when = {{BBOX_COUNTER, (n)}, {BBOX_EVENT, (code)}}, .registers = {MATCH, MASK}}

static const struct memctl_rule bbox_rules[] = {
    ON_COUNTER(0), ON_COUNTER(1), ON_COUNTER(2), ON_COUNTER(3),
    MATCHES(0, 0), MATCHES(0, 1), MATCHES(0, 2), MATCHES(0, 3),
    MATCHES(1, 0), MATCHES(1, 1), MATCHES(1, 2), MATCHES(1, 3),
    MATCHES(1, 4), MATCHES(1, 5), MATCHES(1, 6),
    MATCHES(2, 4),
    {.only = 0},
};
/* clang-format on */

static const struct memctl_event bbox_events[] = {
    {.name = "IMT_INSERTS_WR",
     .description = "Writes that entered the home agent's table of requests in flight; on B-box "
                    "counter 1 only",
     .settings = {{BBOX_EVENT, 0xc}, {BBOX_COUNTER, 1}},
     .unit = "requests"},
    {.name = NULL},
};

static const struct memctl_box_type bbox = {
    .name = "bbox",
    .label = "B-box",
    .pmu = "uncore_bbox",
    .boxes = 2,
    .counters = 0x0f,
    .top_rate = FULL_QUEUE_PER_TRANSFER,
    .allowed = {MEMCTL_BITS(7, 1), UINT64_MAX, UINT64_MAX},
    .fields = bbox_fields,
    .n_fields = BBOX_FIELDS,
    .registers = bbox_registers,
    .n_registers = BBOX_REGISTERS,
    .rules = bbox_rules,
    .events = bbox_events,
};

/* ---- The two controllers ---- */

#define APPROXIMATE "writes are counted at the home agent, which Intel's PCM calls an approximation"

/* clang-format off */
#define SHARED_DEFINITIONS \
    {.name = "READS", .sum = {{1, "BBOX_CMDS:READS"}}}, \
    {.name = "WRITES", .sum = {{1, "IMT_INSERTS_WR"}}, .caveat = APPROXIMATE}, \
    MEMCTL_BYTES_PER_ACCESS(64), \
    {.name = "ROW_HITS", .sum = {{1, "PAGE_HIT"}}}, \
    {.name = "ROW_CONFLICTS", .sum = {{1, "PAGE_MISS"}}, .caveat = MBOX_FROM_NAME}
/* clang-format on */

static const struct memctl_definition nehalem_definitions[] = {
    SHARED_DEFINITIONS,
    {.name = "ROW_EMPTIES", .sum = {{1, "PAGE_EMPTY"}}},
    {.name = NULL},
};

static const struct memctl_definition westmere_definitions[] = {
    SHARED_DEFINITIONS,
    {.name = "ROW_EMPTIES", .sum = {{1, "PGT_PAGE_EV2:PAGE_EMPTY"}}, .caveat = MBOX_FROM_NAME},
    {.name = NULL},
};

const struct memctl_controller memctl_nhmex = {
    .name = "nhmex",
    .title = "Nehalem-EX",
    .driver = "intel-uncore",
    .cpus = MEMCTL_CPUS(MEMCTL_INTEL(46)),
    .sockets = 2,
    .box_types = {&nehalem_mbox, &bbox},
    .definitions = nehalem_definitions,
};

const struct memctl_controller memctl_wsmex = {
    .name = "wsmex",
    .title = "Westmere-EX",
    .driver = "intel-uncore",
    .cpus = MEMCTL_CPUS(MEMCTL_INTEL(47)),
    .sockets = 2,
    .box_types = {&westmere_mbox, &bbox},
    .definitions = westmere_definitions,
};
