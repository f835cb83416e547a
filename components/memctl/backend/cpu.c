/* SPDX-License-Identifier: BSD-3-Clause */
/* The kernel reads a box on one CPU, and chooses another when that one goes offline. */
#include "../base/sysfs.h"
#include "../topology/discover.h"
#include "backend.h"

static int note_if_listed(void *wanted, int cpu)
{
    return cpu == *(const int *)wanted ? MEMCTL_CONFLICT : MEMCTL_OK; /* which ends the walk */
}

int memctl_serving_cpu(const struct memctl_machine *machine, const struct memctl_box *box,
                       int known)
{
    char list[1024];
    int cpu = known;

    if (memctl_sysfs_read(list, sizeof(list), "%s" MEMCTL_PMU_FOLDER "/%s/cpumask",
                          machine->host.root, box->pmu) == MEMCTL_OK &&
        memctl_parse_list(list, MEMCTL_MAX_CPUS, note_if_listed, &cpu) == MEMCTL_CONFLICT)
        return known;
    return memctl_discover_cpu_of(machine, box, &cpu) == MEMCTL_OK ? cpu : MEMCTL_ANY;
}
