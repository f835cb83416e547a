/* SPDX-License-Identifier: BSD-3-Clause */
/* The metrics of native_tables/metrics.c, on one machine. */
#ifndef MEASURE_METRIC_H
#define MEASURE_METRIC_H

#include "base/text.h"
#include "memctl.h"
#include "native_tables/metrics.h"

enum {
    MAX_METRIC_INPUTS = 2 * MEMCTL_MAX_FACTORS * MEMCTL_MAX_ADDENDS
};

/* Gives the names of a metric's distinct events, and returns how many there are. */
size_t metric_inputs(const struct memctl_metric *metric, const char *inputs[MAX_METRIC_INPUTS]);

/* Returns whether the formula holds for this controller, and its events fit in one pass. */
bool metric_is_offered(const struct memctl *core, const struct memctl_metric *metric);

/* Appends the formula, as `list` shows it. */
void metric_add_formula(const struct memctl_metric *metric, struct memctl_text *text);

/* An input's count, and the number of channels whose counts it adds up. */
struct metric_input {
    double count;
    size_t n_channels;
};

/* Computes a metric from values in the order of metric_inputs.  It fails if the divisor is 0. */
bool metric_compute(const struct memctl_metric *metric, const struct metric_input *values,
                    double *result);

#endif
