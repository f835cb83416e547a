/* SPDX-License-Identifier: BSD-3-Clause */
#include "chip.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "../../base/sysfs.h"

#define TREE_FOLDER "/sys/firmware/devicetree/base"

/* Not a failure, but it ends a walk like one. */
enum {
    FOUND = 1
};

struct search {
    const char *tree;
    const struct memctl_marker *markers;
};

static bool matches(const char *text, const char *pattern)
{
    const size_t length = strcspn(pattern, "*");

    return strncmp(text, pattern, length) == 0 && (pattern[length] == '*' || text[length] == '\0');
}

/* A property is a list of strings, each with its terminator. */
static bool has_value(const char *tree, const char *node, const struct memctl_marker *marker)
{
    MEMCTL_TEXT(path, MEMCTL_PATH_SIZE);
    char strings[1024] = "";

    memctl_text_add(&path, "%s/%s/%s", tree, node, marker->property);

    FILE *file = fopen(path.data, "re");

    if (!file)
        return false;

    const size_t length = fread(strings, 1, sizeof(strings) - 1, file);

    fclose(file);
    for (const char *string = strings; string < strings + length; string += strlen(string) + 1)
        if (matches(string, marker->value))
            return true;
    return false;
}

static bool is_named(const char *node, const char *name)
{
    const size_t length = strcspn(node, "@");

    if (strcmp(name, "*") == 0)
        return strcmp(node, "/") != 0;
    return strlen(name) == length && strncmp(node, name, length) == 0;
}

static int visit_node(void *context, const char *node)
{
    const struct search *search = context;

    for (const struct memctl_marker *marker = search->markers; marker->node; marker++)
        if (is_named(node, marker->node) &&
            (!marker->property || has_value(search->tree, node, marker)))
            return FOUND;
    return MEMCTL_OK;
}

static bool is_in_tree(const char *tree, const struct memctl_chip *chip)
{
    struct search search = {tree, chip->markers};

    return visit_node(&search, "/") == FOUND ||
           memctl_sysfs_each(tree, visit_node, &search) == FOUND;
}

static int refuse_relative(const struct memctl_window *window, const struct memctl_chip *relative,
                           const char *witness)
{
    return MEMCTL_FAIL(MEMCTL_UNSUPPORTED,
                       "the %s shows an %s, which is not supported: its events and registers "
                       "differ from those of the %s",
                       witness, relative->title, window->chip.title);
}

int memctl_chip_find(const struct memctl_window *window, const char *root)
{
    MEMCTL_TEXT(tree, MEMCTL_PATH_SIZE);

    memctl_text_add(&tree, "%s" TREE_FOLDER, root);
    if (access(tree.data, F_OK) != 0)
        return MEMCTL_ABSENT;
    for (const struct memctl_chip *other = window->relatives; other && other->title; other++)
        if (is_in_tree(tree.data, other))
            return refuse_relative(window, other, "device tree");
    return is_in_tree(tree.data, &window->chip) ? MEMCTL_OK : MEMCTL_ABSENT;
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
