/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Finding the CPC925, and what is known of its registers, from Linux, SLOF and Apple's platform
 * driver.  None of them has the counters' offsets.
 */
#include "window.h"

#define NODE(name) .folder = MEMCTL_TREE_FOLDER "/base", .entry = (name)
#define COMPATIBLE(value) NODE("*"), .file = "compatible", .content = (value)
#define ROOT(property, value)                                                                      \
    .folder = MEMCTL_TREE_FOLDER, .entry = "base", .file = (property), .content = (value)

static const struct memctl_sign u3_signs[] = {
    {NODE("u3")}, /* Power Mac G5 */
    {NODE("u3@*")},
    {COMPATIBLE("u3")}, /* Maple's host bridge */
    {COMPATIBLE("u3-dart")},
    {COMPATIBLE("u3-agp")},
    {ROOT("compatible", "IBM,JS20")}, /* SLOF has no node for the bridge */
    {ROOT("model", "IBM,8842-*")},    /* a JS20 with IBM's firmware */
    {ROOT("compatible", "Momentum,Maple")},
    {ROOT("compatible", "Momentum,Apache")},
    {.folder = NULL},
};

/* The CPC925 proper is 0x34 and up.  Apple publishes one event list for it and the older U3. */
static const struct memctl_version_range u3_versions[] = {{0x30, 0x3f}, {0xb3, 0xb3}, {0, 0}};

/* Not "u4-i2c", which SLOF also says of a JS20. */
static const struct memctl_sign u4_signs[] = {
    {NODE("u4")},
    {NODE("u4@*")},
    {COMPATIBLE("u4-dart")},
    {COMPATIBLE("u4-pcie")},
    {ROOT("model", "IBM,8844-*")}, /* JS21 */
    {.folder = NULL},
};

static const struct memctl_version_range u4_versions[] = {{0x40, 0x4f}, {0, 0}};

static const struct memctl_chip relatives[] = {
    {"IBM CPC945 (Apple U4)", u4_signs, u4_versions},
    {.title = NULL},
};

#define RANGE(from, to) .first = (from), .last = (to)

/* Certainly incomplete.  Known registers are 16 bytes apart, so each is given all 16. */
static const struct memctl_reserved reserved[] = {
    {"the version register", RANGE(0x0, 0xf)},
    {"the Toggle register, which also runs the interrupt controller", RANGE(0xe0, 0xef),
     .enable_bits = 0x1},
    {"clock, power and PLL control (only the older UniNorth has counters there)",
     RANGE(0xf00, 0xfff)},
    {"the I2C controller", RANGE(0x1000, 0x1fff)},
    {"the memory bus configuration", RANGE(0x2190, 0x219f)},
    {"the memory banks' modes and boundaries", RANGE(0x21c0, 0x22bf)},
    {"scrubbing and ECC", RANGE(0x2400, 0x247f)},
    {"memory mode control (this MMCR is no monitor register)", RANGE(0x2500, 0x250f)},
    {"the processor interface's PHY configuration", RANGE(0x23030, 0x2303f)},
    {"the processor interface's exception status and mask", RANGE(0x30060, 0x3007f)},
    {"the DART (the IOMMU)", RANGE(0x33000, 0x39fff)},
    {"HyperTransport link and bridge control", RANGE(0x70100, 0x7030f)},
    {"the MPIC (the interrupt controller)", RANGE(0x40000, 0x7ffff)},
    {.title = NULL},
};

const struct memctl_window memctl_cpc925_window = {
    .chip = {"IBM CPC925 (Apple U3)", u3_signs, u3_versions},
    .relatives = relatives,
    .base = 0xf8000000,
    .size = 0x1000000,
    .version_offset = 0,
    .reserved = reserved,
    .variable = "PAPI_MEMCTL_CPC925_MAP",
    .advice = "the offsets and bit positions of its counters are not published, and docs/cpc925.md "
              "says how to write them into the template docs/cpc925.map.in; meanwhile the "
              "processor's PM_DATA_FROM_MEM, in PAPI's perf_event component, counts loads served "
              "from memory",
};
