/* SPDX-License-Identifier: BSD-3-Clause */
/* Puts the layers together. */
#include <stdlib.h>

#include "base/trace.h"
#include "core.h"
#include "count/once.h"
#include "names/request.h"
#include "topology/discover.h"

static int fill_core(struct memctl *core, const struct memctl_host *host, const char *target,
                     bool counts)
{
    struct memctl_machine *machine = calloc(1, sizeof(*machine));

    if (!machine)
        return MEMCTL_FAIL_NO_MEMORY();
    machine->host = *host;
    core->machine = machine;

    const int status = target   ? memctl_machine_from_target(machine, target)
                       : counts ? memctl_pool_open(machine, &core->pool)
                                : memctl_discover(machine);

    return status == MEMCTL_OK ? memctl_catalog_create(machine, &core->catalog) : status;
}

static int open_core(const struct memctl_host *host, const char *target, bool counts,
                     struct memctl **result)
{
    struct memctl *core = calloc(1, sizeof(*core));

    *result = NULL;
    if (!core)
        return MEMCTL_FAIL_NO_MEMORY();
    memctl_trace_configure();

    const int status = fill_core(core, host, target, counts);

    if (status != MEMCTL_OK) {
        memctl_close(core);
        return status;
    }
    *result = core;
    return MEMCTL_OK;
}

int memctl_open_target(const char *name, struct memctl **core)
{
    return open_core(&(struct memctl_host){.root = ""}, name, false, core);
}

int memctl_open_host(const struct memctl_host *host, struct memctl **core)
{
    return open_core(host, NULL, true, core);
}

int memctl_open_unprobed(const struct memctl_host *host, struct memctl **core)
{
    return open_core(host, NULL, false, core);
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
    memctl_pool_destroy(core->pool);
    memctl_catalog_destroy(core->catalog);
    memctl_machine_free(core->machine);
    free(core);
}

void memctl_at_fork(struct memctl *core, enum memctl_fork_stage stage)
{
    memctl_once_at_fork(stage);
    if (core && core->pool)
        memctl_pool_at_fork(core->pool, stage);
}

/* ---- How counts are obtained ---- */

enum memctl_access memctl_access(const struct memctl *core)
{
    return core->pool ? memctl_pool_access(core->pool) : MEMCTL_ACCESS_NONE;
}

bool memctl_find_obstacle(const struct memctl *core, struct memctl_text *cause,
                          struct memctl_text *remedy)
{
    if (!core->pool || memctl_pool_check_borrowing(core->pool) == MEMCTL_OK)
        return false;
    memctl_text_add(cause, "%s", memctl_reason());
    memctl_text_add(remedy, MEMCTL_SHARING_REMEDY);
    return true;
}

int memctl_find_room(const struct memctl *core, size_t box, const struct memctl_request *request,
                     enum memctl_room *room)
{
    struct memctl_needs needs;

    memctl_request_needs(request, core->machine->boxes[box].kind, &needs);
    return memctl_pool_find_room(core->pool, &core->machine->boxes[box], &needs, room);
}
