/* SPDX-License-Identifier: BSD-3-Clause */
#include "report/node_list.h"

#include <string.h>

#include "common/message.h"

#define DIGITS "0123456789"

enum {
    HOST_SIZE = 256,
    MAX_DIGITS = 9,
};

struct expansion {
    struct names *hosts;
    size_t most;
    char host[HOST_SIZE];
};

static const char *expand(struct expansion *expansion, size_t length, const char *rest);

/* Takes one number of a range.  Returns how many digits it has, or 0 if it is none. */
static int take_bound(const char **at, long *bound)
{
    const size_t n_digits = strspn(*at, DIGITS);

    *bound = strtol(*at, NULL, 10);
    *at += n_digits;
    return n_digits <= MAX_DIGITS ? (int)n_digits : 0;
}

/* `at` is the opening bracket.  A range's first number gives the width of all. */
static const char *expand_ranges(struct expansion *expansion, size_t length, const char *at)
{
    const char *closing = strchr(at, ']');
    const char *end = NULL;

    while (closing && at < closing) {
        long first = 0, last = 0;

        at++;

        const int width = take_bound(&at, &first);

        last = first;
        if (*at == '-' && (at++, take_bound(&at, &last) == 0))
            return NULL;
        if (width == 0 || last < first || !strchr(",]", *at))
            return NULL;
        for (long i = first; i <= last; i++) {
            const int n = snprintf(expansion->host + length, HOST_SIZE - length, "%0*ld", width, i);

            end = expand(expansion, length + (size_t)n, closing + 1);
            if (!end)
                return NULL;
        }
    }
    return end;
}

/* Completes the `length` bytes of a host in every way.  Returns the end of the item, or NULL. */
static const char *expand(struct expansion *expansion, size_t length, const char *rest)
{
    const size_t n_plain = strcspn(rest, "[,");

    if (length + n_plain + MAX_DIGITS >= HOST_SIZE || expansion->hosts->n == expansion->most)
        return NULL;
    memcpy(expansion->host + length, rest, n_plain);
    if (rest[n_plain] == '[')
        return expand_ranges(expansion, length + n_plain, rest + n_plain);
    names_add(expansion->hosts, expansion->host, length + n_plain);
    return rest + n_plain;
}

bool node_list_expand(const char *list, size_t most, struct names *hosts)
{
    struct expansion expansion = {.hosts = hosts, .most = most};

    while (list && *list)
        list = expand(&expansion, 0, list + (*list == ','));
    return list != NULL;
}
