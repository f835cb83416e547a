/* SPDX-License-Identifier: BSD-3-Clause */
/* Whether a command had its node to itself. */
#ifndef COMMON_OTHERS_H
#define COMMON_OTHERS_H

enum {
    MAX_OTHERS_PERCENT = 5 /* of the node's busy time, for a command that was alone */
};

/*
 * Returns the percentage of a node's busy CPU seconds that were not the command's own, or NaN.
 * /proc/stat counts in ticks of 10 ms, so a few of those are taken for nothing.
 */
static inline double others_share(double busy, double own)
{
    return busy - own < 0.05 ? 0 : 100 * (busy - own) / busy;
}

#endif
