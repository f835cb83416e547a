/* SPDX-License-Identifier: BSD-3-Clause */
/* Finding out what the machine has beside DDR, and how it uses that. */
#include <stdlib.h>
#include <string.h>

#include "discover.h"
#include "signs.h"
#include "../base/sysfs.h"

enum {
    MEMINFO_SIZE = 4097,
    KIB_IN_GIB = 1 << 20
};

static bool is_only_memory(const struct memctl_node *node)
{
    return node->first_cpu == MEMCTL_ANY && node->has_memory;
}

static bool any_node_has(const char *root, const struct memctl_numa *numa, const char *name)
{
    for (size_t i = 0; i < numa->n; i++)
        if (memctl_sysfs_exists("%s" MEMCTL_NODE_FOLDER "/node%d/%s", root, numa->nodes[i].number,
                                name))
            return true;
    return false;
}

/* Returns 0 if the size is not shown. */
static uint64_t kib_of(const char *root, const struct memctl_node *node)
{
    static const char label[] = "MemTotal:";
    char meminfo[MEMINFO_SIZE];
    const int status = memctl_sysfs_read(
        meminfo, sizeof(meminfo), "%s" MEMCTL_NODE_FOLDER "/node%d/meminfo", root, node->number);
    const char *total = status == MEMCTL_OK ? strstr(meminfo, label) : NULL;

    return total ? strtoull(total + strlen(label), NULL, 10) : 0;
}

static uint64_t count_sockets(const struct memctl_machine *machine)
{
    uint64_t n = 0;

    for (size_t i = 0; i < machine->n_boxes && machine->boxes[i].kind == 0; i++)
        n += i == 0 || machine->boxes[i].at.socket != machine->boxes[i - 1].at.socket;
    return n;
}

/*
 * Firmware with a table of memory attributes says whether there is a cache.  Without one, the sizes
 * tell: beside DDR, HBM that is memory makes nodes without CPUs, and the rest of it is a cache.
 */
static bool is_hbm_cache(const struct memctl_machine *machine, const struct memctl_numa *numa)
{
    const char *root = machine->host.root;
    const uint64_t hbm_kib = count_sockets(machine) * machine->controller->hbm_gib * KIB_IN_GIB;
    uint64_t all_kib = 0;
    uint64_t apart_kib = 0;

    if (any_node_has(root, numa, "memory_side_cache"))
        return true;
    if (any_node_has(root, numa, "access0/initiators/read_bandwidth"))
        return false;
    for (size_t i = 0; i < numa->n; i++) {
        const uint64_t kib = kib_of(root, &numa->nodes[i]);

        all_kib += kib;
        apart_kib += is_only_memory(&numa->nodes[i]) ? kib : 0;
    }
    return all_kib > hbm_kib && apart_kib < hbm_kib - hbm_kib / 8;
}

static bool has_node_without_cpus(const struct memctl_numa *numa)
{
    for (size_t i = 0; i < numa->n; i++)
        if (is_only_memory(&numa->nodes[i]))
            return true;
    return false;
}

/* Any other memory looks like a node without CPUs, so that is named only if nothing else is. */
static void list_uncounted(const struct memctl_machine *machine, const struct memctl_numa *numa,
                           struct memctl_text *list)
{
    const bool counts_hbm = memctl_machine_kinds_of(machine, MEMCTL_HBM) != 0;
    MEMCTL_TEXT(nodes, 64);
    size_t n_nodes = 0;

    for (const struct memctl_other_memory *each = memctl_other_memories; each->title; each++)
        if (!(each->is_hbm && counts_hbm) && memctl_host_shows(&machine->host, &each->sign))
            memctl_text_list(list, "%s", each->title);
    if (list->length > 0 || (memctl_machine_has_two_memories(machine) && !machine->is_hbm_cache))
        return;
    for (size_t i = 0; i < numa->n; i++)
        if (is_only_memory(&numa->nodes[i])) {
            memctl_text_list(&nodes, "%d", numa->nodes[i].number);
            n_nodes++;
        }
    if (n_nodes > 0)
        memctl_text_add(list, "memory without CPUs (HBM, CXL or a GPU's) in NUMA node%s %s",
                        n_nodes > 1 ? "s" : "", nodes.data);
}

void memctl_discover_memories(struct memctl_machine *machine, const struct memctl_numa *numa)
{
    struct memctl_text sentence = memctl_text_over(machine->uncounted, sizeof(machine->uncounted));
    MEMCTL_TEXT(list, 160);

    if (memctl_machine_has_two_memories(machine)) {
        machine->is_hbm_cache = is_hbm_cache(machine, numa);
        machine->is_hbm_only = !machine->is_hbm_cache && !has_node_without_cpus(numa);
    } else {
        machine->has_other_cache = any_node_has(machine->host.root, numa, "memory_side_cache");
    }
    list_uncounted(machine, numa, &list);
    if (list.length > 0)
        memctl_text_add(&sentence, "Not counted: this machine's %s.", list.data);
}
