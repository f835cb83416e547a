/* SPDX-License-Identifier: BSD-3-Clause */
/* libpfm4's ways to write a qualifier, and the qualifiers that it takes on behalf of perf_event. */
#include <stdlib.h>
#include <string.h>

#include "parse_state.h"

/* ---- Syntax ---- */

/* A flag's value may be a letter, and a number is read as C reads it. */
static void add_value(const char *value, struct memctl_text *text)
{
    char *end = NULL;
    const unsigned long long number = strtoull(value, &end, 0);

    if (*value && !value[1] && strchr("YTNF", memctl_upper(*value)))
        memctl_text_add(text, "=%d", strchr("YT", memctl_upper(*value)) != NULL);
    else if (*value == '0' && *end == '\0')
        memctl_text_add(text, "=%llu", number);
    else
        memctl_text_add(text, "=%s", value);
}

void memctl_libpfm_translate(char *theirs, struct memctl_text *ours)
{
    while (theirs) {
        char *value = strsep(&theirs, ":.");

        memctl_text_add(ours, "%s", strsep(&value, "="));
        if (value)
            add_value(value, ours);
        if (theirs)
            memctl_text_add(ours, ":");
    }
}

/* ---- perf_event's attributes ---- */

enum {
    USER = 1 << 0,
    KERNEL = 1 << 1,
    HYPERVISOR = 1 << 2,
    GUEST = 1 << 3,
    HOST = 1 << 4
};

/* The first two have no effect, since memctl decides by itself when to pin and to share. */
static const struct attribute {
    const char *name;
    unsigned int mode; /* of the CPU, to which it confines the count */
    bool samples;
} attributes[] = {
    {.name = "pinned"},
    {.name = "excl"},
    {.name = "u", .mode = USER},
    {.name = "k", .mode = KERNEL},
    {.name = "h", .mode = HYPERVISOR},
    {.name = "mg", .mode = GUEST},
    {.name = "mh", .mode = HOST},
    {.name = "period", .samples = true},
    {.name = "freq", .samples = true},
};

static const struct attribute *attribute_named(const char *name)
{
    for (size_t i = 0; i < MEMCTL_COUNT(attributes); i++)
        if (memctl_same(name, attributes[i].name))
            return &attributes[i];
    return NULL;
}

bool memctl_is_perf_attribute(const char *name)
{
    return attribute_named(name) != NULL;
}

/* Naming one mode of a pair leaves out the other, and so does turning one off. */
static int check_modes(unsigned int on, unsigned int off)
{
    const unsigned int wanted = (on & (USER | KERNEL | HYPERVISOR) ? USER | KERNEL : 0U) |
                                (on & (GUEST | HOST) ? GUEST | HOST : 0U);

    if (!off && (on & wanted) == wanted)
        return MEMCTL_OK;
    return MEMCTL_FAIL(MEMCTL_BAD_QUALIFIER,
                       "a memory controller cannot tell the CPU's modes apart, and counts the "
                       "traffic of all; leave out :u, :k, :h, :mg and :mh");
}

int memctl_check_perf_attributes(const struct memctl_tokens *qualifiers)
{
    unsigned int modes[2] = {0, 0}; /* those that are turned off, and on */

    for (const struct memctl_token *token = qualifiers->at; token < qualifiers->at + qualifiers->n;
         token++) {
        const struct attribute *attribute = attribute_named(token->name);
        int value = 1;

        if (!attribute)
            continue;
        if (attribute->samples)
            return MEMCTL_FAIL(MEMCTL_BAD_QUALIFIER,
                               "a memory controller cannot sample; leave out ':%s'", token->name);
        if (token->value && (!memctl_index(token->value, &value) || value > 1))
            return MEMCTL_FAIL(MEMCTL_BAD_QUALIFIER, "':%s=%.64s' needs 0 or 1", token->name,
                               token->value);
        modes[value] |= attribute->mode;
    }
    return check_modes(modes[1], modes[0]);
}
