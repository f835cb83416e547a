/* SPDX-License-Identifier: BSD-3-Clause */
#include "measure/memory_limit.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/sysfs.h"

size_t largest_cache_of(int cpu)
{
    size_t largest = 0;
    char kib[32];

    for (int i = 0;
         memctl_sysfs_read(kib, sizeof(kib), "/sys/devices/system/cpu/cpu%d/cache/index%d/size",
                           cpu, i) == MEMCTL_OK;
         i++) {
        const size_t size = strtoul(kib, NULL, 10) << 10;

        if (size > largest)
            largest = size;
    }
    return largest;
}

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

size_t memory_available(void)
{
    char line[MEMCTL_PATH_SIZE];
    const char *kib = find_in_file("/proc/meminfo", "MemAvailable:", line);
    size_t bytes = kib ? strtoul(kib, NULL, 10) << 10 : SIZE_MAX;

    bytes = within_cgroup(bytes, "0::", "/sys/fs/cgroup", "memory.max");
    return within_cgroup(bytes, ":memory:", "/sys/fs/cgroup/memory", "memory.limit_in_bytes");
}
