/* SPDX-License-Identifier: BSD-3-Clause */
#include "measure/machine.h"

#include <sys/resource.h>

#include "tables.h"

/* A CPU that has a table keeps its events when a hypervisor or a missing driver hides the PMUs. */
static int refuse_host(const struct memctl_host *host, const char *reason)
{
    const struct memctl_controller *own = memctl_host_controller(host);
    MEMCTL_TEXT(targets, 512);

    for (size_t i = 0; memctl_controllers[i]; i++)
        if (memctl_controllers[i]->name)
            memctl_text_list(&targets, "%s", memctl_controllers[i]->name);
    complain("%s", reason);
    complain("with --target NAME this needs no hardware; the targets are %s", targets.data);
    if (own && own->name)
        complain("this CPU's is %s", own->name);
    return EXIT_NO;
}

static int open_tables(const char *target, struct memctl **core)
{
    const struct memctl_host host = memctl_host_read();
    const int status = target ? memctl_open_target(target, core) : memctl_open(core);
    MEMCTL_TEXT(reason, MEMCTL_REASON_SIZE);

    if (status == MEMCTL_OK)
        return EXIT_YES;
    memctl_text_add(&reason, "%s", memctl_reason());
    if (status == MEMCTL_INVALID)
        return FAIL(EXIT_BAD_INPUT, "%s", reason.data);
    if (!target && memctl_open_unprobed(&host, core) == MEMCTL_OK)
        return EXIT_YES;
    return refuse_host(&host, reason.data);
}

int machine_run(const struct options *options, machine_work *work)
{
    struct memctl *core = NULL;
    int status = open_tables(options->target, &core);

    if (status == EXIT_YES)
        status = work(core, options);
    memctl_close(core);
    return status;
}

/* Each counter of each box takes a descriptor, and a large machine has more than the usual 1024. */
static void raise_descriptor_limit(void)
{
    struct rlimit limit;

    if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
}

int machine_open_counting(struct memctl **core)
{
    const char *target = getenv("PAPI_MEMCTL_TARGET");

    raise_descriptor_limit();
    if (target && *target)
        memctl_reason_set("PAPI_MEMCTL_TARGET is set, which is for planning; unset it to count");
    else if (memctl_open(core) == MEMCTL_OK)
        return EXIT_YES;
    complain("cannot count here: %s", memctl_reason());
    return FAIL(EXIT_NO, "'papi_memctl doctor' looks closer");
}

int machine_run_counting(const struct options *options, machine_work *work)
{
    struct memctl *core = NULL;
    int status = machine_open_counting(&core);

    if (status == EXIT_YES)
        status = work(core, options);
    memctl_close(core);
    return status;
}
