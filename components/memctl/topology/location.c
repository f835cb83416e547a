/* SPDX-License-Identifier: BSD-3-Clause */
#include "location.h"

const char *const memctl_memory_names[MEMCTL_MEMORIES] = {
    [MEMCTL_DDR] = "ddr",
    [MEMCTL_HBM] = "hbm",
};

static bool agrees(int inner, int outer)
{
    return outer == MEMCTL_ANY || inner == outer;
}

bool memctl_location_within(struct memctl_location inner, struct memctl_location outer)
{
    return agrees(inner.socket, outer.socket) && agrees(inner.die, outer.die) &&
           agrees(inner.node, outer.node) && agrees(inner.channel, outer.channel) &&
           agrees(inner.memory, outer.memory);
}

void memctl_location_print(struct memctl_location location, struct memctl_text *text)
{
    if (location.socket != MEMCTL_ANY)
        memctl_text_add(text, ":socket=%d", location.socket);
    if (location.node != MEMCTL_ANY)
        memctl_text_add(text, ":node=%d", location.node);
    if (location.memory != MEMCTL_ANY)
        memctl_text_add(text, ":memory=%s", memctl_memory_names[location.memory]);
    if (location.channel != MEMCTL_ANY)
        memctl_text_add(text, ":channel=%d", location.channel);
}
