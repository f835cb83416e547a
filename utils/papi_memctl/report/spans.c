/* SPDX-License-Identifier: BSD-3-Clause */
#include "report/spans.h"

#include "common/message.h"

void spans_add(struct spans *spans, struct span span)
{
    spans->at = grow(spans->at, spans->n, sizeof(*spans->at));
    spans->at[spans->n++] = span;
}

static int compare_starts(const void *a, const void *b)
{
    const struct span *first = a, *second = b;

    return (first->from > second->from) - (first->from < second->from);
}

int64_t spans_join(struct spans *spans)
{
    struct span *at = spans->at;
    int64_t length = 0;
    size_t last = 0;

    if (spans->n == 0)
        return 0;
    qsort(at, spans->n, sizeof(*at), compare_starts);
    for (size_t i = 1; i < spans->n; i++)
        if (at[i].from > at[last].to)
            at[++last] = at[i];
        else if (at[i].to > at[last].to)
            at[last].to = at[i].to;
    spans->n = last + 1;
    for (size_t i = 0; i < spans->n; i++)
        length += at[i].to - at[i].from;
    return length;
}

struct spans spans_gaps(struct spans *spans, int64_t end)
{
    struct spans gaps = {.n = 0};

    spans_join(spans);
    for (size_t i = 0; i <= spans->n; i++) {
        const struct span gap = {i > 0 ? spans->at[i - 1].to : 0,
                                 i < spans->n && spans->at[i].from < end ? spans->at[i].from : end};

        if (gap.from < gap.to)
            spans_add(&gaps, gap);
    }
    return gaps;
}

void spans_free(struct spans *spans)
{
    free(spans->at);
    *spans = (struct spans){.n = 0};
}
