/* SPDX-License-Identifier: BSD-3-Clause */
#include "peak/cores.h"

#include <errno.h>
#include <sched.h>
#include <string.h>

#include "base/sysfs.h"
#include "common/json.h"

#define CPU_FOLDER "/sys/devices/system/cpu/cpu%d/"

enum {
    MOST_CPUS = 8192, /* Linux's own limit */
    LIST_SIZE = 4096,
};

/* Adds a key to a set.  Returns whether it is new. */
static bool is_new(json_t *set, const char *key)
{
    if (json_object_get(set, key))
        return false;
    put(set, key, json_true());
    return true;
}

/* Returns the bytes of those caches of a CPU that are not in `seen` yet, and adds them to it. */
static size_t new_cache_bytes(json_t *seen, int cpu)
{
    char kib[32];
    char sharers[LIST_SIZE];
    size_t bytes = 0;

    for (int i = 0;
         memctl_sysfs_read(kib, sizeof(kib), CPU_FOLDER "cache/index%d/size", cpu, i) ==
             MEMCTL_OK &&
         memctl_sysfs_read(sharers, sizeof(sharers), CPU_FOLDER "cache/index%d/shared_cpu_list",
                           cpu, i) == MEMCTL_OK;
         i++) {
        MEMCTL_TEXT(key, LIST_SIZE + 16);

        memctl_text_add(&key, "%d of %s", i, sharers);
        if (is_new(seen, key.data))
            bytes += strtoul(kib, NULL, 10) << 10;
    }
    return bytes;
}

int cores_find(struct cores *cores)
{
    cpu_set_t allowed[MOST_CPUS / CPU_SETSIZE];

    *cores = (struct cores){.n = 0};
    if (sched_getaffinity(0, sizeof(allowed), allowed) != 0)
        return FAIL(EXIT_NO, "cannot tell which CPUs are allowed: %s", strerror(errno));

    json_t *online = json_object();
    json_t *taken = json_object();

    for (int cpu = 0; cpu < MOST_CPUS; cpu++) {
        char core[LIST_SIZE];

        if (memctl_sysfs_read(core, sizeof(core), CPU_FOLDER "topology/thread_siblings_list",
                              cpu) != MEMCTL_OK)
            continue;
        cores->n_online += is_new(online, core);
        if (CPU_ISSET_S((size_t)cpu, sizeof(allowed), allowed) && is_new(taken, core)) {
            cores->cpus = grow(cores->cpus, cores->n, sizeof(*cores->cpus));
            cores->cpus[cores->n++] = cpu;
            cores->cache_bytes += new_cache_bytes(taken, cpu);
        }
    }
    json_decref(taken);
    json_decref(online);
    return cores->n > 0 ? EXIT_YES : FAIL(EXIT_NO, "sysfs does not show this machine's cores");
}
