/* SPDX-License-Identifier: BSD-3-Clause */
/* What the parts of the map's reader share.  Faults go to the keyfile. */
#ifndef MEMCTL_MMIO_MAP_READER_H
#define MEMCTL_MMIO_MAP_READER_H

#include "keyfile.h"
#include "map.h"

enum memctl_stanza_role {
    MEMCTL_STANZA_COUNT,
    MEMCTL_STANZA_FIELD,
    MEMCTL_STANZA_ENABLE,
};

/* A run of keys, NAME.offset, NAME.mask and for an enable NAME.value, that places one thing. */
struct memctl_map_stanza {
    char name[MEMCTL_KEY_SIZE];
    enum memctl_stanza_role role;
    size_t n_counters;
    struct memctl_reg_field *reg_fields;
    uint32_t value;
    unsigned int offset_line;
    unsigned int mask_line;
};

struct memctl_map_reader {
    struct memctl_keyfile *file;
    const struct memctl_window *window;
    struct memctl_map *map;
    size_t n_stanzas;
    struct memctl_map_stanza stanzas[1 + MEMCTL_MAX_BOX_TYPES * (MEMCTL_MAP_FIELDS + 1)];
};

/* Reads and checks the fields of a stanza, and returns its value. */
uint32_t memctl_map_read_stanza(struct memctl_map_reader *reader,
                                const struct memctl_map_stanza *wanted);

/* Returns the largest value that all of the fields hold. */
uint32_t memctl_reg_fields_max(const struct memctl_reg_field *reg_fields, size_t n);

/* Reads the codes of a field whose keys start with `name`. */
void memctl_map_read_codes(struct memctl_keyfile *file, const struct memctl_box_type *type,
                           uint8_t index, const char *name, struct memctl_map_field *field);

#endif
