/* SPDX-License-Identifier: BSD-3-Clause */
#include "inventory.h"

#include <stdlib.h>

#include "backend/perf/perf.h"
#include "base/sysfs.h"
#include "topology/discover.h"

int inventory_take(struct memctl_machine **machine)
{
    *machine = calloc(1, sizeof(**machine));
    if (!*machine)
        return MEMCTL_FAIL_NO_MEMORY();
    (*machine)->host = memctl_host_read();

    const int status = memctl_discover(*machine);

    return status == MEMCTL_OK ? memctl_perf_probe(NULL, *machine) : status;
}

static bool has_box(const struct memctl_machine *machine, const struct memctl_box *box)
{
    for (size_t i = 0; i < machine->n_boxes; i++) {
        const struct memctl_box *own = &machine->boxes[i];

        if (own->perf_type == box->perf_type && own->at.socket == box->at.socket &&
            own->at.die == box->at.die && own->at.channel == box->at.channel)
            return true;
    }
    return false;
}

bool inventory_has_grown(const struct memctl_machine *earlier, const struct memctl_machine *later)
{
    for (size_t i = 0; i < later->n_boxes; i++)
        if (!later->boxes[i].is_unproven && !has_box(earlier, &later->boxes[i]))
            return true;
    return false;
}

int inventory_check_type(const struct memctl_box *box)
{
    int type = 0;

    if (memctl_sysfs_int(&type, MEMCTL_PMU_FOLDER "/%s/type", box->pmu) == MEMCTL_OK &&
        (uint32_t)type == box->perf_type)
        return MEMCTL_OK;
    return MEMCTL_FAIL(MEMCTL_SYSTEM, "the driver of %s was unloaded or reloaded; try again",
                       box->pmu);
}
