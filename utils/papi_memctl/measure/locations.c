/* SPDX-License-Identifier: BSD-3-Clause */
#include "measure/locations.h"

#include "tables.h"

/* As an unsigned number, MEMCTL_ANY is the highest, so a whole comes after its parts. */
static int compare_locations(const void *left, const void *right)
{
    const struct memctl_location *a = left;
    const struct memctl_location *b = right;
    const int pairs[][2] = {{a->node, b->node},
                            {a->socket, b->socket},
                            {a->die, b->die},
                            {a->memory, b->memory},
                            {a->channel, b->channel}};

    for (size_t i = 0; i < MEMCTL_COUNT(pairs); i++)
        if (pairs[i][0] != pairs[i][1])
            return (unsigned int)pairs[i][0] > (unsigned int)pairs[i][1] ? 1 : -1;
    return 0;
}

static void add_location(struct memctl_location *locations, size_t *n, struct memctl_location at)
{
    for (size_t i = 0; i < *n; i++)
        if (compare_locations(&locations[i], &at) == 0)
            return;
    locations[(*n)++] = at;
}

struct memctl_location location_of_box(const struct memctl *core, size_t box, enum split split)
{
    const struct memctl_location own = memctl_box_at(core, box)->at;
    struct memctl_location at = MEMCTL_EVERYWHERE;

    if (split == SPLIT_NUMA_NODES)
        at.node = own.node;
    else if (split != SPLIT_NONE)
        at.socket = own.socket;
    if (split == SPLIT_DIES)
        at.die = own.die;
    if (split == SPLIT_CHANNELS)
        at.channel = own.channel;
    if (split == SPLIT_CHANNELS && memctl_info(core).has_two_memories)
        at.memory = own.memory;
    return at;
}

struct memctl_location *locations_of(const struct memctl *core, enum split split, size_t *n)
{
    const size_t n_boxes = memctl_info(core).n_boxes;
    struct memctl_location *locations = allocate((2 * n_boxes + 1) * sizeof(*locations));

    *n = 0;
    add_location(locations, n, MEMCTL_EVERYWHERE);
    for (size_t i = 0; i < n_boxes; i++) {
        add_location(locations, n, location_of_box(core, i, split));
        if (split == SPLIT_CHANNELS)
            add_location(locations, n, location_of_box(core, i, SPLIT_SOCKETS));
    }
    qsort(locations, *n, sizeof(*locations), compare_locations);
    return locations;
}

void location_describe(struct memctl_location location, struct memctl_text *text)
{
    if (location.node != MEMCTL_ANY)
        memctl_text_add(text, "node %d", location.node);
    else if (location.socket != MEMCTL_ANY)
        memctl_text_add(text, "socket %d", location.socket);
    else
        memctl_text_add(text, "all");
    if (location.die != MEMCTL_ANY)
        memctl_text_add(text, " die %d", location.die);
    if (location.memory != MEMCTL_ANY)
        memctl_text_add(text, " %s", memctl_memory_names[location.memory]);
    if (location.channel != MEMCTL_ANY)
        memctl_text_add(text, " channel %d", location.channel);
}

size_t count_sockets(const struct memctl *core)
{
    size_t n = 0;

    free(locations_of(core, SPLIT_SOCKETS, &n));
    return n - 1;
}

bool location_is_spare(const struct memctl *core, struct memctl_location location)
{
    for (size_t i = 0; i < memctl_info(core).n_boxes; i++)
        if (!memctl_box_at(core, i)->is_spare &&
            memctl_location_within(memctl_box_at(core, i)->at, location))
            return false;
    return true;
}
