/* SPDX-License-Identifier: BSD-3-Clause */
#include "measure/array_size.h"

#include <math.h>
#include <string.h>

#include "base/sysfs.h"
#include "common/message.h"
#include "measure/loops.h"

enum {
    MIB = 1 << 20,
    MIN_CACHES_PER_ARRAY = 4,
};

/* What follows `label` in the first line that has it, or NULL.  `line` holds the result. */
static char *find_in_file(const char *path, const char *label, char line[MEMCTL_PATH_SIZE])
{
    FILE *file = fopen(path, "re");
    char *found = NULL;

    while (file && !found && fgets(line, MEMCTL_PATH_SIZE, file))
        found = strstr(line, label);
    if (file)
        fclose(file);
    if (!found)
        return NULL;
    found[strcspn(found, "\n")] = '\0';
    return found + strlen(label);
}

/* Lowers `bytes` to the limits of this process's control group, and of those around it. */
static size_t within_cgroup(size_t bytes, const char *label, const char *mount, const char *file)
{
    char line[MEMCTL_PATH_SIZE];
    char *group = find_in_file("/proc/self/cgroup", label, line);
    char text[32];
    uint64_t limit = 0;

    while (group) {
        char *slash = strrchr(group, '/');

        if (memctl_sysfs_read(text, sizeof(text), "%s%s/%s", mount, group, file) == MEMCTL_OK &&
            memctl_number(text, &limit) && limit < bytes)
            bytes = (size_t)limit;
        if (!slash)
            break;
        *slash = '\0';
    }
    return bytes;
}

static size_t memory_available(void)
{
    char line[MEMCTL_PATH_SIZE];
    const char *kib = find_in_file("/proc/meminfo", "MemAvailable:", line);
    size_t bytes = kib ? strtoul(kib, NULL, 10) << 10 : SIZE_MAX;

    bytes = within_cgroup(bytes, "0::", "/sys/fs/cgroup", "memory.max");
    return within_cgroup(bytes, ":memory:", "/sys/fs/cgroup/memory", "memory.limit_in_bytes");
}

size_t array_size_within_memory(double wanted, size_t n_threads)
{
    const size_t most = memory_available() / 2 / N_ARRAYS / n_threads;

    return (size_t)fmin(wanted, (double)most) / ARRAY_GRAIN * ARRAY_GRAIN;
}

int array_size_choose(int asked_mib, double wanted, size_t n_threads, size_t cache, size_t *size)
{
    const double asked = (double)asked_mib * MIB;
    const size_t own_cache = cache / n_threads;

    *size = array_size_within_memory(asked_mib ? asked : wanted / (double)n_threads, n_threads);
    if ((double)*size < asked)
        return FAIL(EXIT_BAD_INPUT,
                    "the arrays would take over half of the free memory; use --size %zu or less",
                    *size / MIB);
    if (*size == 0 || *size / MIN_CACHES_PER_ARRAY < own_cache)
        return FAIL(asked_mib ? EXIT_BAD_INPUT : EXIT_NO,
                    "arrays of %zu KiB would stay in a thread's %zu KiB of cache; %s", *size >> 10,
                    own_cache >> 10, asked_mib ? "choose a larger --size" : "free some memory");
    return EXIT_YES;
}
