/* SPDX-License-Identifier: BSD-3-Clause */
/* Register maps.  One that is accepted may name no bit that is known to have another use. */
#include "backend/mmio/map.h"
#include "fuzz_targets.h"

extern const struct memctl_controller memctl_cpc925;

static struct memctl_map map;

static void check_reg_fields(const struct memctl_reg_field *reg_fields, bool is_enable)
{
    const struct memctl_window *window = memctl_cpc925.window;

    for (const struct memctl_reg_field *at = reg_fields;
         at < reg_fields + MEMCTL_MAX_COUNTERS && at->mask; at++) {
        if (at->offset % 4 != 0 || at->offset >= map.extent || map.extent > window->size)
            fuzz_require_no("a register is unaligned or outside the mapping");
        for (const struct memctl_reserved *range = window->reserved; range->title; range++)
            if (at->offset >= range->first && at->offset <= range->last &&
                (at->mask & ~(is_enable ? range->enable_bits : 0)))
                fuzz_require_no("a register has another use");
    }
}

static void check_field(const struct memctl_map_field *field)
{
    check_reg_fields(field->reg_fields, false);
    for (size_t i = 0; i < 6; i++)
        for (size_t code = 0; code < field->n_codes; code++)
            if ((uint64_t)field->codes[code].code >> __builtin_popcount(field->reg_fields[i].mask))
                fuzz_require_no("a code does not fit its field");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (memctl_map_parse(&map, &memctl_cpc925, "F", (const char *)data, size) != MEMCTL_OK) {
        if (memctl_reason()[0] != 'F')
            fuzz_require_no("a refusal does not name the file");
        return 0;
    }
    check_reg_fields(map.enable.reg_fields, true);
    for (const struct memctl_map_box *box = map.boxes; box < map.boxes + 2; box++) {
        check_reg_fields(box->counts, false);
        check_reg_fields(box->enable.reg_fields, true);
        for (size_t i = 1; i < MEMCTL_MAP_FIELDS; i++)
            check_field(&box->fields[i]);
    }
    return 0;
}
