/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * A register map: where a controller's counters and their fields are, as the machine's owner states
 * it.  Users keep these files, so every later release must read version 1 as this one does.
 */
#ifndef MEMCTL_MMIO_MAP_H
#define MEMCTL_MMIO_MAP_H

#include "../../base/sysfs.h"
#include "../../native_tables/window.h"

enum {
    MEMCTL_MAP_FIELDS = 8, /* per box, with the unused index 0 */
    MEMCTL_MAP_CODES = 64  /* per field */
};

/* Some bits of a register.  Without a mask, there is no such thing. */
struct memctl_reg_field {
    uint32_t offset;
    uint32_t mask;
};

struct memctl_map_enable {
    struct memctl_reg_field reg_fields[MEMCTL_MAX_COUNTERS]; /* counters may share one */
    uint32_t value;
};

struct memctl_map_field {
    struct memctl_reg_field reg_fields[MEMCTL_MAX_COUNTERS];
    size_t n_codes;
    struct memctl_map_code {
        uint64_t listed; /* the field's value in an encoding */
        uint32_t code;   /* and in the register */
    } codes[MEMCTL_MAP_CODES];
};

struct memctl_map_box {
    struct memctl_reg_field counts[MEMCTL_MAX_COUNTERS];
    struct memctl_map_enable enable;
    struct memctl_map_field fields[MEMCTL_MAP_FIELDS]; /* by the table's index */
    uint32_t top_rate;                                 /* counts where it is above the table's */
};

struct memctl_map {
    char device[MEMCTL_PATH_SIZE];
    char device_line[MEMCTL_PATH_SIZE]; /* "FILE:LINE" of the device, for messages */
    uint64_t base;
    uint32_t extent; /* bytes from the base that hold every register */
    struct memctl_map_enable enable;
    struct memctl_map_box boxes[MEMCTL_MAX_BOX_TYPES];
};

/* Reads a map from a file, and checks all that can be checked without touching the device. */
int memctl_map_load(struct memctl_map *map, const struct memctl_controller *controller,
                    const char *path);

/* Does the same with text that is in memory. */
int memctl_map_parse(struct memctl_map *map, const struct memctl_controller *controller,
                     const char *path, const char *data, size_t size);

/* Returns what the register takes for a value of a listed event's encoding. */
uint32_t memctl_map_code(const struct memctl_map_field *field, uint64_t listed);

#endif
