/* SPDX-License-Identifier: BSD-3-Clause */
/* Turns a pass into register writes, and extends its narrow counters to 64 bits. */
#ifndef MEMCTL_MMIO_GROUP_H
#define MEMCTL_MMIO_GROUP_H

#include <sys/types.h>

#include "../backend.h"
#include "saved_regs.h"

enum memctl_mmio_state {
    MEMCTL_MMIO_STOPPED,
    MEMCTL_MMIO_COUNTING,
    /* Its totals are unsound, and it has given its registers back: */
    MEMCTL_MMIO_LATE,      /* a counter may have wrapped unseen */
    MEMCTL_MMIO_DISTURBED, /* a register does not hold what was written */
    MEMCTL_MMIO_REPLACED,  /* it was given up, and a newer group has its counters */
    MEMCTL_MMIO_UNLOADED,  /* the process is exiting, or the library is being unloaded */
};

struct memctl_mmio_group {
    /* Constant. */
    struct memctl_session *session;
    pid_t pid;
    uint8_t kind;
    uint8_t counters; /* as a mask */
    size_t n_counts;
    struct memctl_reg_field counts[MEMCTL_MAX_COUNTERS];
    size_t n_writes;
    struct memctl_reg_write writes[MEMCTL_MAX_SAVED_REGS];
    uint64_t safe_ns; /* no counter can go all the way round in this time */

    /* Under the session's lock. */
    struct memctl_mmio_group *next;
    enum memctl_mmio_state state;
    uint32_t raw[MEMCTL_MAX_COUNTERS];
    uint64_t sampled_at; /* just before `raw` was read */
    uint64_t epoch;      /* the clock at an enabled time of 0 */
    struct memctl_reading reading;
    uint64_t late_ns;
    uint32_t disturbed_offset;
};

/* Fills in the constant part of a zeroed group, from `kind` on. */
void memctl_mmio_group_plan(struct memctl_mmio_group *group, const struct memctl_map *map,
                            const struct memctl_box_type *type, uint8_t kind,
                            const struct memctl_pass *pass);

/* Notes the counters' first values.  The state becomes MEMCTL_MMIO_COUNTING, or a fault. */
void memctl_mmio_group_begin(struct memctl_mmio_group *group, const struct memctl_device *device);

/* Adds the counters' rises to the totals and checks the registers, which may set a fault. */
void memctl_mmio_group_sample(struct memctl_mmio_group *group, const struct memctl_device *device);

/* Returns MEMCTL_LOST with the reason, if the state is a fault. */
int memctl_mmio_group_status(const struct memctl_mmio_group *group);

#endif
