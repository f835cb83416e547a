/* SPDX-License-Identifier: BSD-3-Clause */
/* A union of ranges, of time or of a counter's running total. */
#ifndef REPORT_SPANS_H
#define REPORT_SPANS_H

#include <stddef.h>
#include <stdint.h>

struct spans {
    struct span {
        int64_t from, to; /* neither is negative */
    } * at;
    size_t n;
};

void spans_add(struct spans *spans, struct span span);

/* Sorts the spans, and joins those that touch.  Returns their length. */
int64_t spans_join(struct spans *spans);

/* Joins them likewise, and returns what they leave out from 0 to `end`. */
struct spans spans_gaps(struct spans *spans, int64_t end);

void spans_free(struct spans *spans);

#endif
