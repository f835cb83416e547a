/* SPDX-License-Identifier: BSD-3-Clause */
#include "common/names.h"

#include <string.h>

#include "common/message.h"

void names_add(struct names *names, const char *name, size_t length)
{
    names->at = grow((void *)names->at, names->n, sizeof(*names->at));
    names->at[names->n++] = must(strndup(name, length));
}

/*
 * Returns the slash that closes perf's terms, or NULL.  Only a few modifiers or memctl's qualifiers
 * follow that, which tells it from the single slash of a later name such as "uncore_imc_0/READS".
 */
static const char *end_of_terms(const char *opening)
{
    const char *slash = strchr(opening + 1, '/');

    return slash && strchr(",:}", slash[1 + strspn(slash + 1, "ukhpPGHSDIWeb")]) ? slash : NULL;
}

void names_add_list(struct names *names, const char *list)
{
    for (const char *at = list;; at++) {
        const char *closing = *at == '/' ? end_of_terms(at) : NULL;

        if (closing)
            at = closing;
        if (*at == '\0' || *at == ',') {
            names_add(names, list, (size_t)(at - list));
            list = at + 1;
        }
        if (*at == '\0')
            return;
    }
}

const char *without_component(const char *name)
{
    const char *rest = memctl_after(name, "memctl:::");

    return rest ? rest : name;
}

void names_free(struct names *names)
{
    while (names->n > 0)
        free(names->at[--names->n]);
    free((void *)names->at);
    names->at = NULL;
}
