/* SPDX-License-Identifier: BSD-3-Clause */
/* Values in bit fields.  A mask may have gaps: its bits hold the value's from the lowest up. */
#ifndef MEMCTL_BITS_H
#define MEMCTL_BITS_H

#include <stdint.h>

static inline uint64_t memctl_lowest_bit(uint64_t bits)
{
    return bits & (~bits + 1);
}

static inline uint64_t memctl_deposit(uint64_t value, uint64_t mask)
{
    uint64_t bits = 0;

    for (; mask && value; mask &= mask - 1, value >>= 1)
        if (value & 1)
            bits |= memctl_lowest_bit(mask);
    return bits;
}

static inline uint64_t memctl_extract(uint64_t bits, uint64_t mask)
{
    uint64_t value = 0;

    for (uint64_t place = 1; bits & mask; mask &= mask - 1, place <<= 1)
        if (bits & memctl_lowest_bit(mask))
            value |= place;
    return value;
}

/* The largest value that a field holds. */
static inline uint64_t memctl_field_max(uint64_t mask)
{
    return memctl_extract(mask, mask);
}

/* Returns a digest of an earlier digest and one more value. */
static inline uint64_t memctl_mix(uint64_t digest, uint64_t value)
{
    digest = (digest ^ value) * UINT64_C(0x9e3779b97f4a7c15);
    digest = (digest ^ digest >> 29) * UINT64_C(0xbf58476d1ce4e5b9);
    return (digest ^ digest >> 32) + 1;
}

#endif
