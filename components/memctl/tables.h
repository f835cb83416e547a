/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Read-only views of what the core knows: the host, its boxes, the catalog of events, encodings and
 * plans.  Listings and papi_memctl's encode, decode, plan and doctor show them.  Counting needs
 * only memctl.h.  What a function returns a pointer to lasts as long as the core, or the plan.
 */
#ifndef MEMCTL_TABLES_H
#define MEMCTL_TABLES_H

#include "base/text.h"
#include "memctl.h"
#include "native_tables/table.h"

/* ---- The host ---- */

struct memctl_host {
    const char *root; /* put before every path; "" but in tests */
    char vendor[13];  /* "" on a CPU without CPUID */
    unsigned int family;
    unsigned int model;
    unsigned int stepping;
    bool is_virtual;

    /* As the processor was made, whatever the firmware has turned off; 0 where it does not say. */
    unsigned int cpus_per_core;
    unsigned int cpus_per_die;
    unsigned int cpus_per_socket;
};

/* Returns the host that this process runs on. */
struct memctl_host memctl_host_read(void);

/* Appends the CPU's vendor, family and model. */
void memctl_host_describe(const struct memctl_host *host, struct memctl_text *text);

/* Returns the usual table for this CPU, or NULL. */
const struct memctl_controller *memctl_host_controller(const struct memctl_host *host);

/* Opens the machine that `host` describes.  MEMCTL_DENIED if this process may not count there. */
int memctl_open_host(const struct memctl_host *host, struct memctl **core);

/* Opens a machine as sysfs shows it, which takes no permission.  Its sets do not start. */
int memctl_open_unprobed(const struct memctl_host *host, struct memctl **core);

/* Why a host has no memory controller to count on.  Every front end gives this one answer. */
enum memctl_cause {
    MEMCTL_CAUSE_VIRTUAL,     /* a hypervisor hides the controllers */
    MEMCTL_CAUSE_UNSUPPORTED, /* memctl has no table for the processor */
    MEMCTL_CAUSE_DRIVER,      /* it has one, but the kernel offers no PMU for it */
};

struct memctl_diagnosis {
    enum memctl_cause cause;
    char reason[MEMCTL_REASON_SIZE]; /* with the remedy */
    char fix[96];                    /* a command that may be all it takes; or "" */
};

/* Diagnoses a host on which discovery has found nothing. */
void memctl_diagnose(const struct memctl_host *host, struct memctl_diagnosis *diagnosis);

/*
 * Diagnoses a host whose firmware lists devices that lack their driver, and returns whether it
 * does. That may also hold where memctl counts, but by a table that tells less.
 */
bool memctl_diagnose_devices(const struct memctl_host *host, struct memctl_diagnosis *diagnosis);

/* ---- Boxes ---- */

enum {
    MEMCTL_NAME_SIZE = 64
};

/* A name in perf's syntax for some bits of an encoding. */
struct memctl_term {
    char name[MEMCTL_NAME_SIZE];
    uint8_t word;
    uint64_t mask;
};

/* A name in perf's syntax for a whole encoding. */
struct memctl_pmu_alias {
    char name[MEMCTL_NAME_SIZE];
    uint64_t words[MEMCTL_WORDS];
    uint32_t bytes; /* per count, if the kernel says */
};

/* A type of box as this machine has it: the table, completed by what the kernel says. */
struct memctl_kind {
    const struct memctl_box_type *type;
    const char *pmu; /* the type's `pmu` or `other_pmu`, whichever this kernel uses */
    uint64_t allowed[MEMCTL_WORDS];
    uint64_t dropped[MEMCTL_WORDS]; /* the bits that the kernel's format/ folder lacks */
    bool has_timer;                 /* the driver reads the counters before they can wrap */
    uint64_t rotation_ns;           /* how long the kernel lets one multiplexed pass run */
    bool hides_cpu; /* the driver does not say on which CPU it reads; a box has any one */
    struct memctl_term *terms;
    size_t n_terms;
    struct memctl_pmu_alias *aliases;
    size_t n_aliases;
};

struct memctl_box {
    uint8_t kind; /* its index, as for memctl_kind_at */
    struct memctl_location at;
    char pmu[MEMCTL_NAME_SIZE]; /* the kernel's name, such as "uncore_imc_2" */
    int number; /* the N of the kernel's PMU_N, or MEMCTL_ANY if its name has none */
    int cpu;    /* the one that the kernel reads it on */
    uint32_t perf_type;
    uint64_t base_config; /* set in every word 0, to choose the channel */
    uint64_t
        codes[MEMCTL_CHANNEL_ALIASES]; /* the kernel's word 0, by ours; see channel_aliases.h */
    bool is_spare; /* seldom a channel and then reads 0, so it is summed but not listed */
    bool
        is_unproven; /* others hid its die's clocks from the probe; changes under the pool's lock */
};

/* Returns the table that describes the machine. */
const struct memctl_controller *memctl_controller_of(const struct memctl *core);

/* Each returns one, or NULL after the last.  Boxes are in the order of kind, socket and channel. */
const struct memctl_kind *memctl_kind_at(const struct memctl *core, size_t index);
const struct memctl_box *memctl_box_at(const struct memctl *core, size_t index);

/* Returns how many counters a box has, general and dedicated ones together. */
int memctl_count_counters(const struct memctl_box_type *type);

/* Returns how many boxes of this type take turns on the counters of one PMU. */
static inline size_t memctl_boxes_per_pmu(const struct memctl_box_type *type)
{
    return type->channel_bits ? type->boxes : 1;
}

/* Returns whether a table's name for PMUs is a shell pattern, and not one that _N may follow. */
bool memctl_pmu_is_pattern(const char *table_name);

/* Appends the name of the kernel's alias for an event on one channel. */
void memctl_channel_alias_name(const struct memctl_box_type *type, size_t event, int channel,
                               struct memctl_text *name);

/* ---- Encodings ---- */

/* An encoding lacks the box type's `always` bits, which the allocator adds. */
struct memctl_encoding {
    uint64_t words[MEMCTL_WORDS];
    uint64_t care[MEMCTL_WORDS]; /* the bits of shared registers that the count depends on */
};

/* These are perf's names for the words: "config", "config1" and "config2". */
extern const char *const memctl_word_names[MEMCTL_WORDS];

/* Returns the value of a field in the words. */
uint64_t memctl_field_get(const struct memctl_box_type *type, const uint64_t *words, uint8_t field);

/* Where a field or a register lies in an encoding. */
struct memctl_bit_range {
    uint8_t word;
    uint64_t mask;
};

/* Returns where a field lies. */
struct memctl_bit_range memctl_field_bits(const struct memctl_box_type *type, uint8_t field);

/* Returns the next rule that applies to the words, or NULL.  Pass NULL to get the first. */
const struct memctl_rule *memctl_rule_next(const struct memctl_box_type *type,
                                           const uint64_t *words,
                                           const struct memctl_rule *previous);

/* Appends terms that perf accepts, and that give exactly these words. */
void memctl_terms_print(const struct memctl_kind *kind, const uint64_t *words,
                        struct memctl_text *text);

/* Gives the words for a bare name that is neither term nor alias; false if it knows none. */
typedef bool memctl_term_fallback(const void *context, const char *name, uint64_t *words);

/* Cuts `terms` up.  `fallback` may be NULL. */
int memctl_terms_parse(const struct memctl_kind *kind, char *terms, memctl_term_fallback *fallback,
                       const void *context, uint64_t *words);

/* ---- The catalog of events ---- */

struct memctl_catalog;

/* An entry is an event, or one of the sub-events that follow it.  Portable events come first. */
struct memctl_entry {
    char name[MEMCTL_MAX_NAME + 1]; /* whole: "UNC_M_CAS_COUNT:RD" */
    const char *description;        /* a sub-event's continues its event's */
    const char *unit;
    const char *caveat;
    const char *other_name;
    const char *substitute;
    bool is_subevent;
    size_t n_subevents;
    bool is_countable; /* false for an event that needs a sub-event named */

    /* Only portable events have these. */
    const struct memctl_portable *portable;
    const struct memctl_definition *definition;

    /* Only native events have these. */
    uint8_t kind;
    struct memctl_encoding encoding;
    uint32_t refuses; /* mask of the box type's modifiers */
};

/* Returns the machine's catalog. */
const struct memctl_catalog *memctl_catalog_of(const struct memctl *core);

/* Returns one of the entries, or NULL after the last. */
const struct memctl_entry *memctl_entry_at(const struct memctl_catalog *catalog, size_t index);

/* Returns the event that an entry is or belongs to. */
const struct memctl_entry *memctl_entry_event(const struct memctl_entry *entry);

/* Returns the event after the one that an entry is or belongs to, or NULL at the end. */
const struct memctl_entry *memctl_entry_next_event(const struct memctl_catalog *catalog,
                                                   const struct memctl_entry *entry);

/* Returns the next modifier that a native event takes, or NULL.  Pass NULL to get the first. */
const struct memctl_modifier *memctl_modifier_next(const struct memctl_box_type *type,
                                                   const struct memctl_entry *entry,
                                                   const struct memctl_modifier *previous);

/* Appends an entry's meaning, its definition or its other names, and what is unconfirmed. */
void memctl_describe_entry(const struct memctl_catalog *catalog, const struct memctl_entry *entry,
                           struct memctl_text *text);

/* Appends a portable event's definition, such as "64 x READS". */
void memctl_describe_definition(const struct memctl_catalog *catalog,
                                const struct memctl_definition *definition,
                                struct memctl_text *text);

/*
 * Gives the whole canonical name of an event with its qualifier number `index`, and that one's help
 * unless `help` is NULL.  Sub-events come first, and then an example of each scope and modifier.
 * Returns false past the last.
 */
bool memctl_describe_qualifier(const struct memctl_catalog *catalog,
                               const struct memctl_entry *event, size_t index,
                               struct memctl_text *name, struct memctl_text *help);

/* Returns the entry that a request names, or NULL for a raw encoding. */
const struct memctl_entry *memctl_request_entry(const struct memctl_request *request);

/* One summand of the weighted sum that a request is. */
struct memctl_summand_info {
    int64_t weight;
    uint8_t kind;
    const uint64_t *words; /* as in an encoding; they last as long as the request */
};

/* Gives one of a request's summands, or returns false after the last. */
bool memctl_request_summand(const struct memctl_request *request, size_t index,
                            struct memctl_summand_info *summand);

/* ---- Passes and plans.  A pass is what one box counts at one time. ---- */

enum {
    MEMCTL_MAX_NEEDS = 2 * MEMCTL_MAX_COUNTERS, /* that differ, of which no box counts more */
    MEMCTL_RESOURCE_SIZE = 160,
};

struct memctl_counter {
    uint64_t words[MEMCTL_WORDS]; /* what is opened, with the merged registers */
    uint64_t own[MEMCTL_WORDS];   /* the same without the shared registers */
    uint32_t top_rate;
    uint8_t index;   /* of a hardware counter that may hold it; the kernel may pick another */
    bool is_carrier; /* there only to have a register written */
};

/* What a box is programmed with.  Registers are placed as they travel in an encoding. */
struct memctl_pass {
    size_t n_counters;
    struct memctl_counter counters[MEMCTL_MAX_COUNTERS];
    uint64_t value[MEMCTL_MAX_REGISTERS];
    uint64_t written[MEMCTL_MAX_REGISTERS];
};

/* Returns whether an idle box of a kind can count the request, and if so gives the pass. */
bool memctl_request_fit(const struct memctl *core, const struct memctl_request *request,
                        uint8_t kind, struct memctl_pass *pass);

/* Returns the weight of one of a pass's counters in the request's sum, or 0. */
int64_t memctl_request_weight(const struct memctl_request *request, uint8_t kind,
                              const struct memctl_pass *pass, size_t counter);

/* Events that cannot be counted together, and the counters or register that they collide on. */
struct memctl_conflict {
    size_t n_events;
    const struct memctl_request *events[MEMCTL_MAX_NEEDS + 1]; /* in the input's order */
    const struct memctl_box *box;                              /* the first on which they collide */
    char resource[MEMCTL_RESOURCE_SIZE];
    bool is_register;
};

struct memctl_plan;

/*
 * Plans for some requests, which must outlive the plan, as a set of them would.  With
 * MEMCTL_CONFLICT it fills in the conflict.
 */
int memctl_plan_create(const struct memctl *core, const struct memctl_request *const *requests,
                       size_t n, bool is_multiplexed, struct memctl_plan **plan,
                       struct memctl_conflict *conflict);

/* Frees a plan, which may be NULL. */
void memctl_plan_destroy(struct memctl_plan *plan);

/* Returns false if the search for the fewest passes ran out of steps. */
bool memctl_plan_is_optimal(const struct memctl_plan *plan);

/* Returns one of a box's passes, or NULL after the last.  Boxes that count alike share them. */
const struct memctl_pass *memctl_plan_pass(const struct memctl_plan *plan, size_t box, size_t pass);

/* Returns whether that pass counts the request at this position among those that were given. */
bool memctl_plan_counts(const struct memctl_plan *plan, size_t box, size_t pass, size_t position);

/* ---- How counts are obtained ---- */

enum memctl_access {
    MEMCTL_ACCESS_NONE, /* the core only plans */
    MEMCTL_ACCESS_DIRECT,
    MEMCTL_ACCESS_BROKER,
    MEMCTL_ACCESS_REGISTERS,
};

/* Returns the way in which a set that started now would get its counts. */
enum memctl_access memctl_access(const struct memctl *core);

/* The members of this group may use the broker. */
#define MEMCTL_BROKER_GROUP "papi-memctl"

/* Appends the path at which the broker is expected. */
void memctl_locate_broker(const struct memctl_host *host, struct memctl_text *path);

/*
 * Returns whether this process can see why one user's processes cannot borrow each other's
 * counters, and if so appends the cause and the remedy.
 */
bool memctl_find_obstacle(const struct memctl *core, struct memctl_text *cause,
                          struct memctl_text *remedy);

/* What other users of the counters leave of a box. */
enum memctl_room {
    MEMCTL_ROOM_ALL,  /* nobody else counts on the box */
    MEMCTL_ROOM_SOME, /* the event fits beside what they count */
    MEMCTL_ROOM_NONE,
};

/* Finds out whether an event fits on a box now, without taking the counters from anybody. */
int memctl_find_room(const struct memctl *core, size_t box, const struct memctl_request *request,
                     enum memctl_room *room);

#endif
