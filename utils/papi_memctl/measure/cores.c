/* SPDX-License-Identifier: BSD-3-Clause */
#include "measure/cores.h"

#include <sched.h>

#include "base/sysfs.h"
#include "common/json.h"

#define CPU_FOLDER "/sys/devices/system/cpu/cpu%d/"

enum {
    LIST_SIZE = 4096,
};

struct cpu_core *cores_find(const struct memctl *core, size_t *n)
{
    cpu_set_t allowed[MAX_CPUS / CPU_SETSIZE] = {0};
    json_t *indices = json_object(); /* by the list of a core's CPUs */
    struct cpu_core *cores = NULL;

    *n = 0;
    sched_getaffinity(0, sizeof(allowed), allowed);
    for (int cpu = 0, n_cpus = memctl_info(core).n_cpus; cpu < n_cpus; cpu++) {
        char siblings[LIST_SIZE];
        int socket = MEMCTL_ANY;

        if (memctl_socket_of(core, cpu, &socket) != MEMCTL_OK)
            continue;
        if (memctl_sysfs_read(siblings, sizeof(siblings),
                              CPU_FOLDER "topology/thread_siblings_list", cpu) != MEMCTL_OK)
            snprintf(siblings, sizeof(siblings), "%d", cpu);
        if (!json_object_get(indices, siblings)) {
            put(indices, siblings, json_integer((json_int_t)*n));
            cores = grow(cores, *n, sizeof(*cores));
            cores[(*n)++] = (struct cpu_core){MEMCTL_ANY, socket};
        }

        struct cpu_core *own = &cores[(size_t)number_at(indices, siblings)];

        if (own->cpu == MEMCTL_ANY && CPU_ISSET_S((size_t)cpu, sizeof(allowed), allowed))
            own->cpu = cpu;
    }
    json_decref(indices);
    return cores;
}

int cores_first_cpu(const struct cpu_core *cores, size_t n, int socket)
{
    for (size_t i = 0; i < n; i++)
        if (cores[i].socket == socket && cores[i].cpu != MEMCTL_ANY)
            return cores[i].cpu;
    return MEMCTL_ANY;
}

/* Adds one of a CPU's caches, unless it is among those `seen`.  Returns false after the last. */
static bool add_cache(struct caches *caches, json_t *seen, int cpu, int index)
{
    char kib[32];
    char sharers[LIST_SIZE] = "";
    int level = 0;
    MEMCTL_TEXT(key, LIST_SIZE + 16);

    if (memctl_sysfs_read(kib, sizeof(kib), CPU_FOLDER "cache/index%d/size", cpu, index) !=
        MEMCTL_OK)
        return false;
    memctl_sysfs_read(sharers, sizeof(sharers), CPU_FOLDER "cache/index%d/shared_cpu_list", cpu,
                      index);
    memctl_sysfs_int(&level, CPU_FOLDER "cache/index%d/level", cpu, index);
    memctl_text_add(&key, "%d of %s", index, sharers);

    const size_t size = strtoul(kib, NULL, 10) << 10;

    caches->largest = size > caches->largest ? size : caches->largest;
    caches->total += json_object_get(seen, key.data) ? 0 : size;
    caches->has_level_3 |= level >= 3 && size > 0;
    put(seen, key.data, json_true());
    return true;
}

struct caches caches_of(const int *cpus, size_t n)
{
    struct caches caches = {.largest = 0};
    json_t *seen = json_object();

    for (size_t i = 0; i < n; i++)
        for (int index = 0; add_cache(&caches, seen, cpus[i], index);)
            index++;
    json_decref(seen);
    return caches;
}
