/* SPDX-License-Identifier: BSD-3-Clause */
/* Puts the layers together. */
#include <stdlib.h>

#include "base/trace.h"
#include "core.h"
#include "count/once.h"
#include "source/broker/client.h"
#include "source/broker/router.h"
#include "source/group_cache.h"
#include "source/mmio/mmio.h"
#include "source/perf.h"
#include "source/room.h"
#include "source/shared/obstacle.h"
#include "topology/discover.h"

/* Each of these fills in a machine that has only its `host`, and gives its source if it has one. */
typedef int finder(struct memctl_machine *machine, struct memctl_source **source);

/* Perf is tried last, since its reason for finding nothing is the one that helps most users. */
static int find_counters(struct memctl_machine *machine, struct memctl_source **source)
{
    void *state = NULL;
    bool uses_broker = false;
    int status = memctl_mmio_detect(machine, &state);

    if (status == MEMCTL_OK)
        return memctl_group_cache_create(machine, &memctl_mmio_ops, state, source);
    if (status == MEMCTL_ABSENT)
        status = memctl_discover(machine);
    if (status == MEMCTL_OK)
        status = memctl_perf_probe(machine, &uses_broker);
    return status == MEMCTL_OK ? memctl_router_create(machine, uses_broker, source) : status;
}

static int find_boxes(struct memctl_machine *machine, struct memctl_source **source)
{
    (void)source;
    return memctl_discover(machine);
}

static int fill_core(struct memctl *core, const struct memctl_host *host, const char *target,
                     finder *find)
{
    struct memctl_machine *machine = calloc(1, sizeof(*machine));

    if (!machine)
        return MEMCTL_FAIL_NO_MEMORY();
    machine->host = *host;
    core->machine = core->planner.machine = machine;

    const int status =
        target ? memctl_machine_from_target(machine, target) : find(machine, &core->source);

    return status == MEMCTL_OK ? memctl_catalog_create(machine, &core->catalog) : status;
}

static int open_core(const struct memctl_host *host, const char *target, finder *find,
                     struct memctl **result)
{
    struct memctl *core = calloc(1, sizeof(*core));

    *result = NULL;
    if (!core)
        return MEMCTL_FAIL_NO_MEMORY();
    core->source = &core->planner;
    memctl_trace_configure();

    const int status = fill_core(core, host, target, find);

    if (status != MEMCTL_OK) {
        memctl_close(core);
        return status;
    }
    *result = core;
    return MEMCTL_OK;
}

int memctl_open_target(const char *name, struct memctl **core)
{
    return open_core(&(struct memctl_host){.root = ""}, name, find_counters, core);
}

int memctl_open_host(const struct memctl_host *host, struct memctl **core)
{
    return open_core(host, NULL, find_counters, core);
}

int memctl_open_unprobed(const struct memctl_host *host, struct memctl **core)
{
    return open_core(host, NULL, find_boxes, core);
}

int memctl_open(struct memctl **core)
{
    const char *target = getenv("PAPI_MEMCTL_TARGET");

    if (target && *target) {
        const int status = memctl_open_target(target, core);

        return status == MEMCTL_INVALID
                   ? MEMCTL_FAIL(status, "PAPI_MEMCTL_TARGET: %s", memctl_reason())
                   : status;
    }

    const struct memctl_host host = memctl_host_read();

    return memctl_open_host(&host, core);
}

void memctl_close(struct memctl *core)
{
    if (!core)
        return;
    if (core->source->ops)
        core->source->ops->destroy(core->source);
    if (core->catalog)
        memctl_catalog_close(core->catalog);
    else
        memctl_machine_free((struct memctl_machine *)core->machine);
    free(core);
}

void memctl_at_fork(struct memctl *core, enum memctl_fork_stage stage)
{
    memctl_once_at_fork(stage);
    if (core && core->source->ops)
        core->source->ops->at_fork(core->source, stage);
}

/* ---- How counts are obtained ---- */

enum memctl_access memctl_access(const struct memctl *core)
{
    return core->source->ops ? core->source->ops->route(core->source) : MEMCTL_ACCESS_NONE;
}

void memctl_locate_broker(const struct memctl_host *host, struct memctl_text *path)
{
    memctl_broker_path(host, path);
}

bool memctl_find_obstacle(const struct memctl *core, struct memctl_text *cause,
                          struct memctl_text *remedy)
{
    if (!memctl_sharing_obstacle(core->machine, cause))
        return false;
    memctl_text_add(remedy, MEMCTL_SHARING_REMEDY);
    return true;
}

int memctl_probe_room(const struct memctl *core, size_t box, const struct memctl_request *request,
                      enum memctl_room *room)
{
    return memctl_source_probe_room(core->source, &core->machine->boxes[box], request, room);
}
