/* SPDX-License-Identifier: BSD-3-Clause */
/* The mapped window: big-endian 32-bit registers, and the lock that keeps other processes out. */
#ifndef MEMCTL_MMIO_DEVICE_H
#define MEMCTL_MMIO_DEVICE_H

#include "../../base/descriptor.h"
#include "map.h"

struct memctl_device {
    void *registers; /* NULL while closed */
    size_t size;
    struct memctl_descriptor file;
};

/* Maps the window and checks the version register.  Nothing is written. */
int memctl_device_open(struct memctl_device *device, const struct memctl_window *window,
                       const struct memctl_map *map);

/* Locks other processes out until the device is closed.  MEMCTL_CONFLICT if one has the lock. */
int memctl_device_lock(const struct memctl_device *device, const struct memctl_map *map);

/* Unmaps the window without writing to it.  A forked child leaves its parent's lock alone. */
void memctl_device_close(struct memctl_device *device);

/* Returns a register, in the host's byte order. */
uint32_t memctl_device_read(const struct memctl_device *device, uint32_t offset);

/* Writes `bits`, which lie within the field's mask, and returns the field's former bits. */
uint32_t memctl_device_exchange(const struct memctl_device *device,
                                struct memctl_reg_field reg_field, uint32_t bits);

#endif
