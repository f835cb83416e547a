/* SPDX-License-Identifier: BSD-3-Clause */
/* Bits of registers that are set while groups need them, and then put back as they were found. */
#ifndef MEMCTL_MMIO_SAVED_REGS_H
#define MEMCTL_MMIO_SAVED_REGS_H

#include "device.h"

/* For one box: each counter's fields and enable, and the chip's enable. */
enum {
    MEMCTL_MAX_SAVED_REGS = MEMCTL_MAX_COUNTERS * MEMCTL_MAP_FIELDS + 1
};

struct memctl_reg_write {
    struct memctl_reg_field reg_field;
    uint32_t bits;
};

/* The fields that have been written, with their former bits.  Zeroed, it has none. */
struct memctl_saved_regs {
    size_t n;
    struct memctl_saved_reg {
        struct memctl_reg_field reg_field;
        uint32_t found;
        uint32_t n_users;
    } at[MEMCTL_MAX_BOX_TYPES * MEMCTL_MAX_SAVED_REGS];
};

/* Saves and writes the fields in order.  An enable that is already written is shared. */
void memctl_regs_save_and_write(struct memctl_saved_regs *saved_regs,
                                const struct memctl_device *device,
                                const struct memctl_reg_write *writes, size_t n);

/* Restores the fields in reverse order, except those that another group still needs. */
void memctl_regs_restore(struct memctl_saved_regs *saved_regs, const struct memctl_device *device,
                         const struct memctl_reg_write *writes, size_t n);

/* Returns the first write that its register does not show, or NULL. */
const struct memctl_reg_write *memctl_find_overwritten(const struct memctl_device *device,
                                                       const struct memctl_reg_write *writes,
                                                       size_t n);

#endif
