/* SPDX-License-Identifier: BSD-3-Clause */
#include "saved_regs.h"

/* Returns the field's entry, or one past the last if it has none. */
static struct memctl_saved_reg *find(struct memctl_saved_regs *saved_regs,
                                     struct memctl_reg_field reg_field)
{
    struct memctl_saved_reg *saved = saved_regs->at;

    while (saved < saved_regs->at + saved_regs->n &&
           (saved->reg_field.offset != reg_field.offset || saved->reg_field.mask != reg_field.mask))
        saved++;
    return saved;
}

void memctl_regs_save_and_write(struct memctl_saved_regs *saved_regs,
                                const struct memctl_device *device,
                                const struct memctl_reg_write *writes, size_t n)
{
    for (const struct memctl_reg_write *write = writes; write < writes + n; write++) {
        struct memctl_saved_reg *saved = find(saved_regs, write->reg_field);

        if (saved == saved_regs->at + saved_regs->n)
            saved_regs->at[saved_regs->n++] = (struct memctl_saved_reg){
                write->reg_field, memctl_device_exchange(device, write->reg_field, write->bits), 0};
        saved->n_users++;
    }
}

void memctl_regs_restore(struct memctl_saved_regs *saved_regs, const struct memctl_device *device,
                         const struct memctl_reg_write *writes, size_t n)
{
    while (n-- > 0) {
        struct memctl_saved_reg *saved = find(saved_regs, writes[n].reg_field);

        if (--saved->n_users > 0)
            continue;
        memctl_device_exchange(device, saved->reg_field, saved->found);
        *saved = saved_regs->at[--saved_regs->n];
    }
}

const struct memctl_reg_write *memctl_find_overwritten(const struct memctl_device *device,
                                                       const struct memctl_reg_write *writes,
                                                       size_t n)
{
    uint32_t value = 0;

    for (size_t i = 0; i < n; i++) {
        if (i == 0 || writes[i].reg_field.offset != writes[i - 1].reg_field.offset)
            value = memctl_device_read(device, writes[i].reg_field.offset);
        if ((value & writes[i].reg_field.mask) != writes[i].bits)
            return &writes[i];
    }
    return NULL;
}
