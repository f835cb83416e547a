/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The facts that a controller's table can state.  Tables are const data; everything that acts on
 * them is in the component, which knows no controller by name.
 *
 * A controller has one or more types of box.  An encoding is three words, which are perf's config,
 * config1 and config2.  Word 0 is private to a counter; the others may carry registers that all
 * counters of a box share.  Lists end with a zeroed element.
 */
#ifndef MEMCTL_TABLE_H
#define MEMCTL_TABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Old GCC reports fields as missing when a designated initializer holds a compound literal. */
#if !defined(__clang__) && __GNUC__ < 12
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
#endif

enum {
    MEMCTL_WORDS = 3,
    MEMCTL_MAX_BOX_TYPES = 2,
    MEMCTL_MAX_COUNTERS = 8,  /* per box */
    MEMCTL_MAX_REGISTERS = 9, /* per box, with the unused index 0 */
    MEMCTL_MAX_SETTINGS = 5,
    MEMCTL_MAX_DEMANDS = 3, /* shared registers behind one selector */
    MEMCTL_MAX_ROUTES = 4,
    MEMCTL_MAX_SUMMANDS = 6,
    MEMCTL_MAX_CLOCKS = 2,
    MEMCTL_CHANNEL_ALIASES = 2, /* for reads and for writes */
};

#define MEMCTL_BITS(high, low) ((UINT64_MAX >> (63 - (high))) & (UINT64_MAX << (low)))
#define MEMCTL_BIT(bit) MEMCTL_BITS(bit, bit)

/* ---- Registers and fields.  Both are named by their index, which starts at 1. ---- */

struct memctl_field {
    const char *name;
    const char *description;
    uint64_t mask; /* within its register; may have gaps */
    uint8_t reg;   /* a shared register, or 0 for the counter's own control word */
    bool is_term;  /* the kernel has a format file of this name, so perf's syntax does too */
    uint8_t word;  /* without `reg`: which word has it, where all three are the counter's own */
};

struct memctl_setting {
    uint8_t field;
    uint64_t value;
};

struct memctl_register; /* see shared_registers.h */
struct memctl_routes;   /* likewise */

/* ---- What holds for an encoding because of its selector.  Every matching rule applies. ---- */

struct memctl_rule {
    struct memctl_setting when[MEMCTL_MAX_SETTINGS];
    uint8_t only;      /* variants that have this rule; 0 for all */
    uint8_t counters;  /* mask of the counters that may hold it */
    bool alone;        /* no other bit of the encoding may be set */
    uint32_t top_rate; /* replaces the box's */

    /* The rest is only for boxes with shared registers. */
    uint8_t registers[MEMCTL_MAX_DEMANDS]; /* the shared registers that it reads */
    uint8_t except[MEMCTL_MAX_ROUTES];     /* their fields that the kernel must not be given */
    bool unwritten; /* the kernel does not write them for this selector: it takes a carrier */
};

/* ---- Events ---- */

enum memctl_modifier_form {
    MEMCTL_FLAG,    /* NAME, NAME=0 or NAME=1 */
    MEMCTL_NUMBER,  /* NAME=N, up to what the field holds */
    MEMCTL_FILTER,  /* NAME is one bit of the field; naming any replaces the event's own value */
    MEMCTL_DIVISOR, /* NAME=2^N puts N in the field; counts are multiplied back */
};

struct memctl_modifier {
    const char *name;
    const char *description;
    enum memctl_modifier_form form;
    uint8_t field;
    uint64_t filter; /* MEMCTL_FILTER: its value in the field */
    uint8_t needs;   /* a field that must not be 0 when this one is set */
};

/* An event, or one of its sub-events, whose settings come on top of the event's. */
struct memctl_event {
    const char *name; /* a sub-event's may have several parts: "RAS:RDPRIO" */
    const char *description;
    struct memctl_setting settings[MEMCTL_MAX_SETTINGS];
    const struct memctl_event *subevents;
    const char *unit;       /* inherited by sub-events; "events" if none is given */
    const char *caveat;     /* why the encoding or the meaning is unconfirmed; inherited */
    const char *other_name; /* another tool's whole name for it */
    const char *substitute; /* an event to suggest when this one collides on a register */
    uint32_t refuses;       /* mask of the box's modifiers that do not apply; inherited */
    uint8_t only;           /* variants that have it; 0 for all */
    bool is_default;        /* the sub-event that the bare event name means */
};

/* A name in the kernel's events/ folder, for machines whose kernel is not at hand. */
struct memctl_alias {
    const char *name;
    const char *terms;
};

struct memctl_maker_list; /* see maker_list.h */

/* The kernel's aliases for one event, where the firmware gives each channel a code of its own. */
struct memctl_channel_alias {
    const char *pattern;  /* with '?' for the channel's digit */
    uint32_t bytes;       /* of a count, after the alias's scale has multiplied it */
    uint32_t usual_scale; /* for a planning target */
};

/* ---- Boxes ---- */

#define MEMCTL_AMD_TIMER "amd_uncore/parameters/update_interval"

enum memctl_memory {
    MEMCTL_DDR,
    MEMCTL_HBM,
    MEMCTL_MEMORIES
};

struct memctl_box_type {
    const char *name;  /* in RAW names: "imc" */
    const char *label; /* in messages: "iMC channel" */
    const char *pmu;   /* the kernel's name without _N, or a shell pattern; NULL without a driver */
    const char *libpfm; /* libpfm4's name without its number, if that is not the kernel's */
    const char *prefix; /* of the events' names, which other tools leave out */
    uint8_t variant;    /* this type's bit in the `only` masks of tables that it shares */
    uint8_t boxes;      /* per socket of a planning target, numbered from 0 without gaps */
    uint8_t counters;   /* mask of the counters that hold any event that no rule confines */
    uint32_t top_rate;  /* counts per microsecond that no counter can exceed */
    uint8_t rise_bits; /* the driver keeps only so many signed bits of a rise between reads; or 0 */
    uint8_t mask_field;           /* the field that libpfm4's EVENT:0xN sets */
    bool unnumbered;              /* the kernel's name has no _N, since there is one box */
    bool numbered_across_sockets; /* each PMU_N is one box of one socket */

    const char *other_pmu;     /* `pmu` under a kernel that is too old to know the box by name */
    const char *other_libpfm;  /* `libpfm` on a second CPU that has this box */
    bool masks_combine;        /* a mask's bits are flags, so sub-events can be named together */
    enum memctl_memory memory; /* what its channels lead to */
    uint32_t spare_boxes;      /* mask of the PMUs that are seldom channels, if all `boxes` exist */
    const struct memctl_cpu_range *uses_spares; /* the CPUs on which they are usual channels */
    const char *spare_note;                     /* a sentence for a kernel that lacks them */
    /* The bits of word 0 that choose one of `boxes` channels, which share the PMU's counters. */
    uint64_t channel_bits;
    uint32_t read_gap_ms; /* no counter wraps between reads this far apart; 0 for no limit */
    uint32_t wrap_ms;     /* the same where no wrap can be detected, so that a thread must read */
    const char *timer; /* a parameter that the driver has only if a timer reads: its period in ms */
    bool saturates;    /* a counter stops at 2^48 - 1, unless the driver rewinds it in time */

    uint64_t allowed[MEMCTL_WORDS]; /* bits that an encoding may set; none: the kernel's formats */
    uint64_t always;                /* bits of word 0 that are set in every encoding */
    bool listed_only;               /* encodings that match no event are refused */

    /*
     * A box whose registers the driver could not map opens well, and reads 0.  These values of
     * word 0 tell a live one, since they count without traffic.  A fixed counter's comes first.
     */
    uint64_t clocks[MEMCTL_MAX_CLOCKS];
    uint8_t n_clocks;
    const char *clock_alias; /* in their place, the kernel's name for one, if it has that alias */

    bool may_lack_counters; /* some drivers find none where a socket has all its `boxes` */
    bool ignores_aliases;   /* the kernel's aliases count more than memory, or differ by box */
    bool refuses_groups; /* its driver takes each counter alone, so they cannot rotate together */

    /* These go with a pattern in `pmu`. */
    const char *const
        *target_pmus;        /* a planning target's: of one socket, or of all if numbered so */
    uint64_t socket_in_name; /* the socket's bits in the hexadecimal number that ends the name */
    bool cpu_shows_die;      /* the PMUs of a die, and no others, have the same CPU in `cpumask` */
    const struct memctl_channel_alias *channel_aliases; /* in the order of `events` */

    const struct memctl_field *fields; /* by index */
    size_t n_fields;
    const struct memctl_rule *rules;
    const struct memctl_modifier *modifiers;
    const struct memctl_event *events; /* the first is known to be good, and is the probe */
    const struct memctl_alias *aliases;
    const struct memctl_maker_list *maker_list; /* further events, or NULL */

    /* These are only for boxes with shared registers. */
    const struct memctl_register *registers; /* by index */
    size_t n_registers;
    const struct memctl_routes *routes;
};

/* ---- Portable events ---- */

/* As a weight: the bytes per count that the kernel's alias of that name states. */
#define MEMCTL_KERNEL_SCALE INT32_MAX

struct memctl_summand {
    int32_t weight;
    const char *event; /* a native event, or a portable one that is listed earlier */
};

struct memctl_definition {
    const char *name;
    struct memctl_summand sum[MEMCTL_MAX_SUMMANDS];
    const char *caveat;
};

/* The definitions of READ_BYTES and WRITE_BYTES where every access moves this many bytes. */
/* clang-format off */
#define MEMCTL_BYTES_PER_ACCESS(bytes) \
    {.name = "READ_BYTES", .sum = {{(bytes), "READS"}}}, \
    {.name = "WRITE_BYTES", .sum = {{(bytes), "WRITES"}}}
/* clang-format on */

struct memctl_portable {
    struct memctl_definition usual; /* holds unless the controller has its own */
    const char *description;
    const char *unit;
    bool is_time;
};

/* ---- Controllers ---- */

struct memctl_cpu_range {
    const char *vendor; /* as CPUID spells it */
    uint16_t family;
    uint16_t first_model;
    uint16_t last_model;
};

/* clang-format off */
#define MEMCTL_INTEL(model) \
    {.vendor = "GenuineIntel", .family = 6, .first_model = (model), .last_model = (model)}
#define MEMCTL_AMD(number, first, last) \
    {.vendor = "AuthenticAMD", .family = (number), .first_model = (first), .last_model = (last)}
#define MEMCTL_CPUS(...) (const struct memctl_cpu_range[]){__VA_ARGS__, {.vendor = NULL}}
/* clang-format on */

/* CPUs on which the bytes of a count are unconfirmed, though the table's events are not. */
struct memctl_bytes_caveat {
    const struct memctl_cpu_range *cpus; /* NULL for all of the table's, and for its target */
    const char *caveat;
};

/* What each of a table's PMUs must show, where the CPU does not tell the controller. */
struct memctl_pmu_match {
    const char *identifier;   /* a shell pattern for the whole of that file; or NULL */
    const char *alias;        /* one that it has; or NULL */
    const char *absent_alias; /* one that it lacks; or NULL */
};

struct memctl_window; /* how to find and map a controller that has no kernel driver */

struct memctl_controller {
    const char *name; /* for PAPI_MEMCTL_TARGET; NULL if it cannot be a target */
    const char *title;
    const char *driver;                  /* the kernel module behind its PMUs */
    const struct memctl_cpu_range *cpus; /* NULL with `match`, `by_aliases` or `window` */
    const struct memctl_pmu_match *match;
    bool by_aliases; /* fits any CPU whose kernel has the aliases that `definitions` names */
    bool is_variant; /* another table has its CPUs too, and only the PMUs tell them apart */
    const struct memctl_window *window;
    uint8_t sockets; /* of a planning target */
    const struct memctl_box_type *box_types[MEMCTL_MAX_BOX_TYPES];
    const struct memctl_definition *definitions;
    const struct memctl_bytes_caveat *bytes_caveats;
    const char *sub_numa_caveat; /* why the bytes are unconfirmed if a socket has several nodes */
    const char *note;            /* a sentence on what the sums cover, if not all traffic exactly */
    uint16_t hbm_gib;            /* in a socket that has both kinds of memory */
};

/* An entry of a folder in sysfs.  `entry` and `content` are shell patterns. */
struct memctl_sign {
    const char *folder;
    const char *entry;
    const char *file;    /* one that the entry has; or NULL */
    const char *content; /* of that file, or one of the strings in it; or NULL */
};

/* A processor that memctl knows, by its CPUID or by a sign, and does not count on. */
struct memctl_refusal {
    const char *title;
    const struct memctl_cpu_range *cpus;
    struct memctl_sign sign;
    const char *reason;
};

/* A memory beside DDR that the kernel shows, so that a sum without it can say so. */
struct memctl_other_memory {
    const char *title;
    struct memctl_sign sign;
    bool is_hbm; /* it is counted if the machine's table has boxes for HBM */
};

/* A kernel driver, as `memctl_controller.driver` names it. */
struct memctl_driver {
    const char *module;
    const char *option; /* that builds it */
    const char *pmus; /* a shell pattern for its PMUs, of which any shows that it runs; or else: */
    const char *device; /* a shell pattern for the platform devices that firmware lists for it */
    const char *device_title;
};

/* Which of a socket's NUMA nodes each channel serves, when the socket has `n_nodes` of them. */
struct memctl_sub_numa {
    const struct memctl_cpu_range *cpus;
    uint8_t n_nodes;
    const char *pattern; /* a digit for each PMU number from 0 on, repeating */
    const char *caveat;
};

/* In the order in which they are tried. */
extern const struct memctl_controller *const memctl_controllers[];
extern const struct memctl_portable memctl_portables[];
extern const struct memctl_refusal memctl_refusals[];
extern const struct memctl_refusal memctl_bare_platforms[]; /* if no driver is missing either */
extern const struct memctl_driver memctl_drivers[];
extern const struct memctl_other_memory memctl_other_memories[];
extern const struct memctl_sub_numa memctl_sub_numas[];

/* Only a CPU with this word in its brand string can estimate a set that is not multiplexed. */
extern const char memctl_estimating_brand[];

#define MEMCTL_COUNT(array) (sizeof(array) / sizeof((array)[0]))

#endif
