/* SPDX-License-Identifier: BSD-3-Clause */
#include "channel_aliases.h"

#include <stdlib.h>
#include <string.h>

#include "channels.h"
#include "../base/sysfs.h"
#include "terms.h"

enum {
    DIGITS = 10,
    CONTENT_SIZE = 256
};

void memctl_channel_alias_name(const struct memctl_box_type *type, size_t event, int channel,
                               struct memctl_text *name)
{
    const char *pattern = type->channel_aliases[event].pattern;
    const char *digit = strchr(pattern, '?');

    memctl_text_add(name, "%.*s%d%s", (int)(digit - pattern), pattern, channel, digit + 1);
}

/* Adds an alias of the event's own name, where MEMCTL_KERNEL_SCALE finds the bytes of a count. */
static int add_bytes(struct memctl_kind *kind, size_t event, uint32_t bytes)
{
    MEMCTL_TEXT(terms, MEMCTL_NAME_SIZE);

    memctl_text_add(&terms, "config=%zu", event);
    return memctl_alias_add(kind, kind->type->events[event].name, terms.data, bytes);
}

int memctl_channel_aliases_from_table(struct memctl_kind *kind)
{
    const struct memctl_channel_alias *aliases = kind->type->channel_aliases;
    int status = MEMCTL_OK;

    for (size_t i = 0; aliases && i < MEMCTL_CHANNEL_ALIASES && status == MEMCTL_OK; i++)
        status = add_bytes(kind, i, aliases[i].bytes * aliases[i].usual_scale);
    return status;
}

/* As in perf, an alias without a scale has one of 1. */
static int read_scale(struct memctl_kind *kind, size_t event, const char *path)
{
    const uint32_t unit = kind->type->channel_aliases[event].bytes;
    char content[CONTENT_SIZE] = "1";
    uint64_t scale = 0;
    int status = memctl_sysfs_read(content, sizeof(content), "%s.scale", path);

    if (status != MEMCTL_OK && status != MEMCTL_ABSENT)
        return status;
    if (!memctl_number(content, &scale) || scale == 0 || scale > INT32_MAX / unit ||
        memctl_sysfs_exists("%s.unit", path))
        return MEMCTL_FAIL(MEMCTL_UNSUPPORTED,
                           "the scale of %s, '%s', is not a whole number without a unit, so the "
                           "bytes of a count are unknown; please report this",
                           path, content);
    status = add_bytes(kind, event, (uint32_t)scale * unit);
    if (status == MEMCTL_OK &&
        memctl_alias_find(kind, kind->type->events[event].name)->bytes != scale * unit)
        return MEMCTL_FAIL(MEMCTL_UNSUPPORTED,
                           "the scale of %s differs from the other channels'; please report this",
                           path);
    return status;
}

static void alias_path(const struct memctl_machine *machine, const struct memctl_box *box,
                       size_t event, struct memctl_text *path)
{
    memctl_text_add(path, "%s" MEMCTL_PMU_FOLDER "/%s/events/", machine->host.root, box->pmu);
    memctl_channel_alias_name(machine->kinds[0].type, event, box->number, path);
}

static int read_code(struct memctl_machine *machine, struct memctl_box *box, size_t event)
{
    MEMCTL_TEXT(path, MEMCTL_PATH_SIZE);
    char terms[CONTENT_SIZE];
    uint64_t words[MEMCTL_WORDS] = {0};

    alias_path(machine, box, event, &path);

    int status = memctl_sysfs_read(terms, sizeof(terms), "%s", path.data);

    if (status == MEMCTL_OK)
        status = memctl_terms_parse(&machine->kinds[0], terms, NULL, NULL, words);
    box->codes[event] = words[0];
    return status == MEMCTL_OK ? read_scale(&machine->kinds[0], event, path.data) : status;
}

/* A channel that has only some of its aliases would be missing from some of the sums. */
static int add_channel(struct memctl_machine *machine, struct memctl_box box, int channel)
{
    size_t n_found = 0;

    box.number = channel;
    for (size_t event = 0; event < MEMCTL_CHANNEL_ALIASES; event++) {
        const int status = read_code(machine, &box, event);

        if (status != MEMCTL_OK && status != MEMCTL_ABSENT)
            return status;
        n_found += status == MEMCTL_OK;
    }
    if (n_found > 0 && n_found < MEMCTL_CHANNEL_ALIASES)
        return MEMCTL_FAIL(MEMCTL_UNSUPPORTED,
                           "%s has an alias for only one direction of channel %d; please report "
                           "this",
                           box.pmu, channel);
    return n_found > 0 ? memctl_machine_add_box(machine, &box) : MEMCTL_OK;
}

int memctl_discover_channel_aliases(struct memctl_machine *machine)
{
    struct memctl_box *pmus = machine->boxes;
    const size_t n_pmus = machine->n_boxes;
    int status = MEMCTL_OK;

    machine->boxes = NULL;
    machine->n_boxes = 0;
    for (size_t i = 0; i < n_pmus; i++)
        for (int channel = 0; channel < DIGITS && status == MEMCTL_OK; channel++)
            status = add_channel(machine, pmus[i], channel);
    free(pmus);
    if (status != MEMCTL_OK)
        return status;
    if (machine->n_boxes == 0)
        return MEMCTL_ABSENT;
    memctl_number_channels(machine, machine->boxes, machine->n_boxes);
    return MEMCTL_OK;
}
