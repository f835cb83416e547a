/* SPDX-License-Identifier: BSD-3-Clause */
#include "chip.h"

#include <inttypes.h>

#include "../../base/sysfs.h"
#include "../../topology/signs.h"

static bool shows_chip(const struct memctl_host *host, const struct memctl_chip *chip)
{
    for (const struct memctl_sign *sign = chip->signs; sign->folder; sign++)
        if (memctl_host_shows(host, sign))
            return true;
    return false;
}

static int refuse_relative(const struct memctl_window *window, const struct memctl_chip *relative,
                           const char *witness)
{
    return MEMCTL_FAIL(MEMCTL_UNSUPPORTED,
                       "the %s shows an %s, which is not supported: its events and registers "
                       "differ from those of the %s",
                       witness, relative->title, window->chip.title);
}

int memctl_chip_find(const struct memctl_window *window, const struct memctl_host *host)
{
    if (!memctl_sysfs_exists("%s" MEMCTL_TREE_FOLDER, host->root))
        return MEMCTL_ABSENT;
    for (const struct memctl_chip *other = window->relatives; other && other->title; other++)
        if (shows_chip(host, other))
            return refuse_relative(window, other, "device tree");
    return shows_chip(host, &window->chip) ? MEMCTL_OK : MEMCTL_ABSENT;
}

static bool has_version(const struct memctl_chip *chip, uint32_t version)
{
    for (const struct memctl_version_range *range = chip->versions; range->last; range++)
        if (version >= range->first && version <= range->last)
            return true;
    return false;
}

int memctl_chip_check_version(const struct memctl_window *window, uint32_t version)
{
    if (has_version(&window->chip, version))
        return MEMCTL_OK;
    for (const struct memctl_chip *other = window->relatives; other && other->title; other++)
        if (has_version(other, version))
            return refuse_relative(window, other, "version register");
    return MEMCTL_FAIL(MEMCTL_INVALID,
                       "the version register reads 0x%" PRIx32 ", which no %s does; check the "
                       "device and the base",
                       version, window->chip.title);
}
