/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * What an M-box can count, by brute force over tests/lib/mbox-events.tsv.  It shares no code and
 * no table with the component, whose allocator it judges.  Programs run from the checkout's top.
 */
#ifndef TESTS_MBOX_MODEL_H
#define TESTS_MBOX_MODEL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* clang-format off */
enum { MODEL_DSP, MODEL_ISS, MODEL_MAP, MODEL_THR, MODEL_PGT, MODEL_PLD, MODEL_FVC, MODEL_FILTER,
       MODEL_REGISTERS, MODEL_NO_REGISTER = MODEL_REGISTERS };
/* clang-format on */

enum {
    MODEL_COUNTERS = 6,
    MODEL_SLOTS = 4,
    MODEL_WRAP = 0x40,
    MODEL_MOST_ROWS = 256,
    MODEL_LARGEST_SET = 10,
    MODEL_NAME_SIZE = 104
};

extern const char *const model_register_names[MODEL_REGISTERS];

/* One way to have a counter count something. */
struct model_way {
    uint64_t config;
    uint64_t value[MODEL_REGISTERS];
    uint64_t mask[MODEL_REGISTERS];
    unsigned int claims; /* mask of the registers that Linux writes for it */
    unsigned int low;    /* the register in config1's low half */
};

struct model_row {
    char name[MODEL_NAME_SIZE];
    char status[16];
    uint64_t config1;
    uint64_t config1_mask;
    struct model_way way;
};

struct model_event {
    char name[MODEL_NAME_SIZE];
    size_t n_ways;
    struct model_way ways[MODEL_SLOTS];
};

struct model {
    const char *target;
    size_t n_rows;
    struct model_row rows[MODEL_MOST_ROWS];
    size_t n_events; /* an FVC event once, without a slot */
    struct model_event events[MODEL_MOST_ROWS];
    uint64_t slots[MODEL_SLOTS]; /* their bits in FVC */
    uint64_t random;
};

/* A programmed box.  Controls are without the enable bit. */
struct model_box {
    size_t n_counters;
    uint64_t controls[MODEL_COUNTERS];
    uint64_t value[MODEL_REGISTERS];
    uint64_t known[MODEL_REGISTERS]; /* the other bits are stale */
};

struct model_set {
    size_t n;
    struct model_event events[MODEL_LARGEST_SET];
};

/* `target` is "nhmex" or "wsmex".  Aborts if the file is unusable. */
void model_load(struct model *model, const char *target, uint64_t seed);

/* ---- Verdicts.  `members` is a mask of the set's events; `beside` may be NULL. ---- */

bool model_fits(const struct model_set *set, unsigned int members, const struct model_box *beside);
size_t model_smallest_conflict(const struct model_set *set);

/* Events with the same number in `groups`, unless it is 0, stay together.  0 if they cannot. */
size_t model_fewest_passes(const struct model_set *set, const unsigned int *groups);

/* Whether that counter of the box counts the event, and will go on after an overflow. */
bool model_counts(const struct model_box *box, size_t counter, const struct model_event *event);

/*
 * Adds a counter as Linux would.  False if Linux would refuse it, move it to another slot, or be
 * given another slot's bits.
 */
bool model_program(const struct model *model, struct model_box *box, const uint64_t words[3]);

/* ---- Seeded choices (mbox_random.c) ---- */

size_t model_random(struct model *model, size_t below);

enum model_mix {
    MODEL_LISTED,
    MODEL_WITH_RAW,
    MODEL_WITH_FILTERS /* raw encodings, some with the address filter */
};

/* Drawn so that sets often fit, and often collide in each of the possible ways. */
void model_random_set(struct model *model, size_t n, enum model_mix mix, struct model_set *set);

/* The value of MBOX_SETS, or else the usual number. */
size_t model_number_of_sets(size_t usual);

#endif
