/* SPDX-License-Identifier: BSD-3-Clause */
#include "host.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

#include "signs.h"
#include "../base/sysfs.h"

/* ---- The state of a driver ---- */

enum listing {
    LISTED,
    NOT_LISTED,
    NO_LIST
};

/* The kernel takes '-' and '_' in a module's name for the same. */
static void use_underscores(char *name)
{
    while ((name = strchr(name, '-')))
        *name = '_';
}

/* Looks a module up in one of the running kernel's lists, whose lines start with its path. */
static enum listing look_up_module(const char *root, const char *list, const char *module)
{
    MEMCTL_TEXT(path, MEMCTL_PATH_SIZE);
    MEMCTL_TEXT(wanted, MEMCTL_PATH_SIZE);
    struct utsname system = {.release = ""};
    enum listing listing = NOT_LISTED;
    char *line = NULL;
    size_t size = 0;

    uname(&system);
    memctl_text_add(&path, "%s/lib/modules/%s/%s", root, system.release, list);
    memctl_text_add(&wanted, "/%s.ko", module);

    FILE *file = fopen(path.data, "re");

    if (!file)
        return NO_LIST;
    while (listing == NOT_LISTED && getline(&line, &size, file) > 0) {
        use_underscores(line);
        if (strstr(line, wanted.data))
            listing = LISTED;
    }
    free(line);
    (void)fclose(file);
    return listing;
}

static const struct memctl_driver *driver_of(const struct memctl_controller *controller)
{
    const struct memctl_driver *driver = memctl_drivers;

    while (driver->module && strcmp(driver->module, controller->driver) != 0)
        driver++;
    return driver;
}

static bool is_running(const struct memctl_host *host, const struct memctl_driver *driver,
                       const char *module)
{
    const struct memctl_sign pmu = {.folder = MEMCTL_PMU_FOLDER, .entry = driver->pmus};

    return memctl_host_shows(host, &pmu) ||
           memctl_sysfs_exists("%s/sys/module/%s", host->root, module) ||
           look_up_module(host->root, "modules.builtin", module) == LISTED;
}

/* Ends a reason with how to get a driver that is not running. */
static void advise_on_driver(const struct memctl_driver *driver, enum listing listing,
                             struct memctl_text *reason, struct memctl_text *fix)
{
    if (listing == NOT_LISTED) {
        memctl_text_add(reason,
                        "install the package that has the module %s, or use a kernel that "
                        "is built with %s",
                        driver->module, driver->option);
        return;
    }
    memctl_text_add(fix, "sudo modprobe %s", driver->module);
    memctl_text_add(reason, "run '%s'", fix->data);
    if (listing == NO_LIST)
        memctl_text_add(reason, ", which takes a kernel that is built with %s", driver->option);
    /* A module that does not know the CPU refuses to load, and leaves no trace. */
    if (driver->pmus)
        memctl_text_add(reason, "; if that finds no such device, the kernel is too old");
}

static void blame_driver(const struct memctl_host *host, const struct memctl_controller *controller,
                         struct memctl_text *reason, struct memctl_text *fix)
{
    const struct memctl_driver *driver = driver_of(controller);
    const char *pmu = controller->box_types[0]->pmu;
    MEMCTL_TEXT(module, MEMCTL_PATH_SIZE);

    memctl_text_add(&module, "%s", driver->module);
    use_underscores(module.data);
    if (is_running(host, driver, module.data)) {
        memctl_text_add(reason,
                        "the driver %s is loaded, but offers no %s PMU for this %s: the kernel is "
                        "too old for it, or the firmware hides the devices; use a newer kernel, "
                        "or check the firmware's settings",
                        driver->module, pmu, controller->title);
        return;
    }

    const enum listing listing = look_up_module(host->root, "modules.dep", module.data);

    memctl_text_add(reason,
                    "the kernel has no driver %sfor this %s's memory controllers (no %s "
                    "PMU); ",
                    listing == NOT_LISTED ? "" : "loaded ", controller->title, pmu);
    advise_on_driver(driver, listing, reason, fix);
}

bool memctl_diagnose_devices(const struct memctl_host *host, struct memctl_diagnosis *diagnosis)
{
    const struct memctl_driver *driver = memctl_missing_driver(host);
    struct memctl_text reason = memctl_text_over(diagnosis->reason, sizeof(diagnosis->reason));
    struct memctl_text fix = memctl_text_over(diagnosis->fix, sizeof(diagnosis->fix));
    MEMCTL_TEXT(module, MEMCTL_PATH_SIZE);

    if (!driver)
        return false;
    diagnosis->cause = MEMCTL_CAUSE_DRIVER;
    memctl_text_add(&module, "%s", driver->module);
    use_underscores(module.data);
    memctl_text_add(&reason, "the firmware lists %s, for which no driver is running; ",
                    driver->device_title);
    if (memctl_sysfs_exists("%s/sys/module/%s", host->root, module.data))
        memctl_text_add(&reason,
                        "%s is loaded, so see dmesg, and check that the kernel is built with %s",
                        driver->module, driver->option);
    else
        advise_on_driver(driver, look_up_module(host->root, "modules.dep", module.data), &reason,
                         &fix);
    return true;
}

/* ---- Processors without a table ---- */

/* Gives the reason of the list's first refusal that fits the host.  Returns false if none does. */
static bool refuse_by_name(const struct memctl_host *host, const struct memctl_refusal *refusal,
                           struct memctl_text *reason)
{
    MEMCTL_TEXT(cpu, 96);

    while (refusal->title && !memctl_host_is_among(host, refusal->cpus) &&
           !memctl_host_shows(host, &refusal->sign))
        refusal++;
    if (!refusal->title)
        return false;
    memctl_host_describe(host, &cpu);
    memctl_text_add(reason, "memctl does not support %s (%s), because %s", refusal->title, cpu.data,
                    refusal->reason);
    return true;
}

static void blame_memctl(const struct memctl_host *host, struct memctl_text *reason)
{
    MEMCTL_TEXT(cpu, 96);

    if (refuse_by_name(host, memctl_bare_platforms, reason))
        return;
    memctl_host_describe(host, &cpu);
    memctl_text_add(reason,
                    "unknown CPU (%s): memctl does not support it yet, and the kernel offers no "
                    "DRAM read and write aliases with a byte scale; ask for it with the output of "
                    "'papi_memctl doctor --json' attached, or add a table as README.components "
                    "shows",
                    cpu.data);
}

void memctl_diagnose(const struct memctl_host *host, struct memctl_diagnosis *diagnosis)
{
    const struct memctl_controller *known = memctl_host_controller(host);
    struct memctl_text reason = memctl_text_over(diagnosis->reason, sizeof(diagnosis->reason));
    struct memctl_text fix = memctl_text_over(diagnosis->fix, sizeof(diagnosis->fix));

    if (host->is_virtual) {
        diagnosis->cause = MEMCTL_CAUSE_VIRTUAL;
        memctl_text_add(&reason, "this is a virtual machine, and its hypervisor hides the memory "
                                 "controllers; run on bare metal, or set PAPI_MEMCTL_TARGET to "
                                 "plan without counting");
    } else if (known) {
        diagnosis->cause = MEMCTL_CAUSE_DRIVER;
        blame_driver(host, known, &reason, &fix);
    } else {
        diagnosis->cause = MEMCTL_CAUSE_UNSUPPORTED;
        if (!refuse_by_name(host, memctl_refusals, &reason) &&
            !memctl_diagnose_devices(host, diagnosis))
            blame_memctl(host, &reason);
    }
}
