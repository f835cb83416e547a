/* SPDX-License-Identifier: BSD-3-Clause */
/* Rates and ratios of events, which papi_memctl computes.  PAPI itself offers only sums. */
#ifndef MEMCTL_METRICS_H
#define MEMCTL_METRICS_H

#include <stdbool.h>

enum {
    MEMCTL_MAX_FACTORS = 2,
    MEMCTL_MAX_ADDENDS = 3,
    MEMCTL_MAX_METRIC_CONTROLLERS = 4,
};

struct memctl_factor {
    const char *sum[MEMCTL_MAX_ADDENDS]; /* events */
    bool is_mean;                        /* divided by the number of boxes behind it */
};

/* scale x (product of `above`) / (product of `below`), where all its events exist and fit. */
struct memctl_metric {
    const char *name;
    const char *family; /* names several metrics at once */
    const char *description;
    const char *unit;
    double scale;
    struct memctl_factor above[MEMCTL_MAX_FACTORS];
    struct memctl_factor below[MEMCTL_MAX_FACTORS];
    /* Those for which a source gives the formula; none if it follows from portable events. */
    const char *controllers[MEMCTL_MAX_METRIC_CONTROLLERS];
    const char *caveat;
};

/* Ends with a zeroed element. */
extern const struct memctl_metric memctl_metrics[];

/* perf's name for a metric.  Where perf's is an amount and no rate, memctl has it as an event. */
struct memctl_metric_spelling {
    const char *name;
    const char *metric;
    const char *event;
};

/* Ends with a zeroed element. */
extern const struct memctl_metric_spelling memctl_metric_spellings[];

#endif
