/* SPDX-License-Identifier: BSD-3-Clause */
#include "signs.h"

#include <fnmatch.h>
#include <string.h>

#include "../base/sysfs.h"

#define DEVICE_FOLDER "/sys/bus/platform/devices"

struct search {
    const char *folder;
    const struct memctl_sign *sign;
    bool is_found;
};

/* A property of the device tree is a list of strings, each with its terminator. */
static bool has_file(const struct search *search, const char *entry)
{
    const struct memctl_sign *sign = search->sign;
    char content[1024] = "";

    if (!sign->content)
        return memctl_sysfs_exists("%s/%s/%s", search->folder, entry, sign->file);
    if (memctl_sysfs_read(content, sizeof(content) - 1, "%s/%s/%s", search->folder, entry,
                          sign->file) != MEMCTL_OK)
        return false;
    for (const char *string = content; *string; string += strlen(string) + 1)
        if (fnmatch(sign->content, string, 0) == 0)
            return true;
    return false;
}

static int look_at_entry(void *context, const char *name)
{
    struct search *search = context;

    if (fnmatch(search->sign->entry, name, 0) == 0 &&
        (!search->sign->file || has_file(search, name)))
        search->is_found = true;
    return MEMCTL_OK;
}

bool memctl_host_shows(const struct memctl_host *host, const struct memctl_sign *sign)
{
    MEMCTL_TEXT(folder, MEMCTL_PATH_SIZE);
    struct search search = {.folder = folder.data, .sign = sign};

    if (!sign->folder)
        return false;
    memctl_text_add(&folder, "%s%s", host->root, sign->folder);
    return memctl_sysfs_each(folder.data, look_at_entry, &search) == MEMCTL_OK && search.is_found;
}

const struct memctl_driver *memctl_missing_driver(const struct memctl_host *host)
{
    for (const struct memctl_driver *driver = memctl_drivers; driver->module; driver++) {
        const struct memctl_sign listed = {.folder = DEVICE_FOLDER, .entry = driver->device};
        const struct memctl_sign taken = {DEVICE_FOLDER, driver->device, .file = "driver"};

        if (driver->device && memctl_host_shows(host, &listed) && !memctl_host_shows(host, &taken))
            return driver;
    }
    return NULL;
}
