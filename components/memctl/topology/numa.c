/* SPDX-License-Identifier: BSD-3-Clause */
#include "numa.h"

#include "../base/array.h"
#include "../base/sysfs.h"

enum {
    MAX_NODES = 1024
};

struct scan {
    const struct memctl_machine *machine;
    struct memctl_numa *numa;
    struct memctl_node *node; /* the one being read */
};

static int add_node(void *context, int number)
{
    struct memctl_numa *numa = ((struct scan *)context)->numa;
    struct memctl_node *nodes = memctl_grow(numa->nodes, numa->n, sizeof(*nodes));

    if (!nodes)
        return MEMCTL_FAIL_NO_MEMORY();
    numa->nodes = nodes;
    nodes[numa->n++] = (struct memctl_node){.number = number, .first_cpu = MEMCTL_ANY};
    return MEMCTL_OK;
}

static int note_memory(void *context, int number)
{
    const struct memctl_numa *numa = ((struct scan *)context)->numa;

    for (size_t i = 0; i < numa->n; i++)
        numa->nodes[i].has_memory |= numa->nodes[i].number == number;
    return MEMCTL_OK;
}

static int note_cpu(void *context, int cpu)
{
    const struct scan *scan = context;

    if (scan->node->first_cpu == MEMCTL_ANY || cpu < scan->node->first_cpu)
        scan->node->first_cpu = cpu;
    if (memctl_socket_of_cpu(scan->machine, cpu) == MEMCTL_ANY)
        return MEMCTL_OK;
    scan->node->is_up = true;
    if (scan->numa->node_of[cpu] && scan->numa->node_of[cpu] != scan->node)
        scan->numa->is_emulated = true;
    scan->numa->node_of[cpu] = scan->node;
    return MEMCTL_OK;
}

static int note_cpu_link(void *context, const char *name)
{
    const struct scan *scan = context;
    const char *digits = memctl_after(name, "cpu");
    int cpu = 0;

    if (!digits || !memctl_index(digits, &cpu))
        return MEMCTL_OK;
    scan->node->n_offline++;
    return note_cpu(context, cpu);
}

static int each_in_list(struct scan *scan, const char *file, int limit, memctl_number_visit *visit)
{
    return memctl_sysfs_list(limit, visit, scan, "%s" MEMCTL_NODE_FOLDER "/%s",
                             scan->machine->host.root, file);
}

/* Old kernels have only the second file. */
static int read_has_memory(struct scan *scan)
{
    const int status = each_in_list(scan, "has_memory", MAX_NODES, note_memory);

    return status == MEMCTL_ABSENT ? each_in_list(scan, "has_normal_memory", MAX_NODES, note_memory)
                                   : status;
}

/* An offline CPU is not in the node's list, but the node's folder still has a link to it. */
static int read_cpus(struct scan *scan)
{
    MEMCTL_TEXT(file, MEMCTL_NAME_SIZE);
    MEMCTL_TEXT(folder, MEMCTL_PATH_SIZE);

    memctl_text_add(&file, "node%d/cpulist", scan->node->number);
    memctl_text_add(&folder, "%s" MEMCTL_NODE_FOLDER "/node%d", scan->machine->host.root,
                    scan->node->number);

    const int status = each_in_list(scan, file.data, MEMCTL_MAX_CPUS, note_cpu);

    if (status != MEMCTL_OK || scan->node->is_up)
        return status;
    return memctl_sysfs_each(folder.data, note_cpu_link, scan);
}

int memctl_numa_read(const struct memctl_machine *machine, struct memctl_numa *numa)
{
    struct scan scan = {machine, numa, NULL};

    *numa = (struct memctl_numa){
        .node_of = calloc(machine->n_cpus + 1, sizeof(const struct memctl_node *)),
    };
    if (!numa->node_of)
        return MEMCTL_FAIL_NO_MEMORY();

    int status = each_in_list(&scan, "online", MAX_NODES, add_node);

    if (status == MEMCTL_OK)
        status = read_has_memory(&scan);
    for (size_t i = 0; i < numa->n && status == MEMCTL_OK; i++) {
        scan.node = &numa->nodes[i];
        status = read_cpus(&scan);
    }
    if (status != MEMCTL_ABSENT)
        return status;
    /* The kernel has no NUMA, or a container hides some of it. */
    numa->n = 0;
    for (size_t cpu = 0; cpu < machine->n_cpus; cpu++)
        numa->node_of[cpu] = NULL;
    return MEMCTL_OK;
}

void memctl_numa_free(struct memctl_numa *numa)
{
    free(numa->nodes);
    free((void *)numa->node_of);
}
