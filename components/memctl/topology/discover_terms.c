/* SPDX-License-Identifier: BSD-3-Clause */
/* What this kernel's driver can do: a PMU's format/ and events/ folders, and its timer. */
#include <stdlib.h>
#include <string.h>

#include "terms.h"
#include "discover.h"
#include "../base/sysfs.h"

enum {
    CONTENT_SIZE = 256
};

struct scan {
    struct memctl_kind *kind;
    const char *folder;
};

/* A file that is missing, or that a later kernel words in a new way, only costs its name. */
static int unless_unusable(int status)
{
    return status == MEMCTL_NO_MEMORY || status == MEMCTL_SYSTEM ? status : MEMCTL_OK;
}

static int add_format(void *context, const char *name)
{
    const struct scan *scan = context;
    char content[CONTENT_SIZE];
    uint8_t word = 0;
    uint64_t mask = 0;
    int status = memctl_sysfs_read(content, sizeof(content), "%s/format/%s", scan->folder, name);

    if (status == MEMCTL_OK)
        status = memctl_parse_format(content, &word, &mask);
    if (status == MEMCTL_OK)
        status = memctl_term_add(scan->kind, name, word, mask);
    return unless_unusable(status);
}

static int read_bytes(const struct scan *scan, const char *name, uint32_t *bytes)
{
    char scale[CONTENT_SIZE];
    char unit[CONTENT_SIZE];
    int status = memctl_sysfs_read(scale, sizeof(scale), "%s/events/%s.scale", scan->folder, name);

    if (status == MEMCTL_OK)
        status = memctl_sysfs_read(unit, sizeof(unit), "%s/events/%s.unit", scan->folder, name);
    *bytes = status == MEMCTL_OK ? memctl_parse_scale(scale, unit) : 0;
    return unless_unusable(status);
}

static int add_alias(void *context, const char *name)
{
    const struct scan *scan = context;
    char content[CONTENT_SIZE];
    uint32_t bytes = 0;

    if (strchr(name, '.'))
        return MEMCTL_OK;

    int status = memctl_sysfs_read(content, sizeof(content), "%s/events/%s", scan->folder, name);

    if (status == MEMCTL_OK)
        status = read_bytes(scan, name, &bytes);
    if (status == MEMCTL_OK)
        status = memctl_alias_add(scan->kind, name, content, bytes);
    return unless_unusable(status);
}

static int scan_folder(struct scan *scan, const char *name, memctl_name_visit *visit)
{
    MEMCTL_TEXT(path, MEMCTL_PATH_SIZE);

    memctl_text_add(&path, "%s/%s", scan->folder, name);
    return memctl_sysfs_each(path.data, visit, scan);
}

static int compare_aliases(const void *left, const void *right)
{
    return strcmp(((const struct memctl_pmu_alias *)left)->name,
                  ((const struct memctl_pmu_alias *)right)->name);
}

/* A driver that is older than the box silently drops the bits that it has no format for. */
static void obey_formats(struct memctl_kind *kind)
{
    const bool is_unknown_to_table = kind->type->allowed[0] == 0;
    uint64_t formats[MEMCTL_WORDS] = {0};

    for (size_t i = 0; i < kind->n_terms; i++)
        formats[kind->terms[i].word] |= kind->terms[i].mask;
    for (size_t i = 0; i < MEMCTL_WORDS && kind->n_terms > 0; i++)
        if (is_unknown_to_table)
            kind->allowed[i] |= formats[i];
        else
            kind->dropped[i] = ~formats[i];
}

static int find_timer(struct memctl_kind *kind, const char *root)
{
    int period_ms = 0;

    if (!kind->type->timer)
        return MEMCTL_OK;

    const int status = memctl_sysfs_int(&period_ms, "%s/sys/module/%s", root, kind->type->timer);

    kind->has_timer = status == MEMCTL_OK && (uint32_t)period_ms <= kind->type->read_gap_ms;
    return unless_unusable(status);
}

int memctl_discover_terms(struct memctl_kind *kind, const char *root, const char *pmu_folder)
{
    struct scan scan = {kind, pmu_folder};
    int status = find_timer(kind, root);

    if (status == MEMCTL_OK)
        status = scan_folder(&scan, "format", add_format);
    if (status != MEMCTL_OK)
        return status;
    obey_formats(kind);
    if (!kind->type->ignores_aliases)
        status = scan_folder(&scan, "events", add_alias);
    /* Their order decides the listing, and which of two equal aliases gives the name. */
    if (kind->n_aliases > 0)
        qsort(kind->aliases, kind->n_aliases, sizeof(*kind->aliases), compare_aliases);
    return status;
}
