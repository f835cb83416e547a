/* SPDX-License-Identifier: BSD-3-Clause */
#include "measure/metric.h"

#include <stdlib.h>
#include <string.h>

#include "common/message.h"

static size_t position_of(const char *const *inputs, size_t n, const char *event)
{
    size_t at = 0;

    while (at < n && strcmp(inputs[at], event) != 0)
        at++;
    return at;
}

size_t metric_inputs(const struct memctl_metric *metric, const char *inputs[MAX_METRIC_INPUTS])
{
    const struct memctl_factor *sides[] = {metric->above, metric->below};
    size_t n = 0;

    for (size_t side = 0; side < MEMCTL_COUNT(sides); side++)
        for (size_t factor = 0; factor < MEMCTL_MAX_FACTORS; factor++)
            for (size_t i = 0; i < MEMCTL_MAX_ADDENDS; i++) {
                const char *event = sides[side][factor].sum[i];

                if (event && position_of(inputs, n, event) == n)
                    inputs[n++] = event;
            }
    return n;
}

static bool holds_for(const struct memctl_metric *metric, const char *controller)
{
    for (size_t i = 0; i < MEMCTL_MAX_METRIC_CONTROLLERS && metric->controllers[i]; i++)
        if (controller && strcmp(metric->controllers[i], controller) == 0)
            return true;
    return metric->controllers[0] == NULL;
}

bool metric_is_offered(const struct memctl *core, const struct memctl_metric *metric)
{
    const char *inputs[MAX_METRIC_INPUTS];
    struct memctl_request *requests[MAX_METRIC_INPUTS] = {NULL};
    const size_t n = metric_inputs(metric, inputs);
    const struct memctl_options options = {.attached_socket = MEMCTL_ANY};
    struct memctl_set *set = NULL;
    size_t position = 0;
    bool is_offered = holds_for(metric, memctl_info(core).target) &&
                      memctl_set_create(core, options, &set) == MEMCTL_OK;

    /* Any other refusal, such as that of a sum without one socket, comes when the count starts. */
    for (size_t i = 0; i < n && is_offered; i++)
        is_offered = memctl_request_create(core, inputs[i], MEMCTL_FOR_COUNTING, &requests[i]) ==
                         MEMCTL_OK &&
                     memctl_set_add(set, requests[i], &position) != MEMCTL_CONFLICT;
    memctl_set_destroy(set);
    for (size_t i = 0; i < n; i++)
        memctl_request_destroy(requests[i]);
    return is_offered;
}

/* ---- Formulas ---- */

static void add_product(const struct memctl_factor *factors, struct memctl_text *text)
{
    for (size_t i = 0; i < MEMCTL_MAX_FACTORS && factors[i].sum[0]; i++) {
        const bool has_brackets = factors[i].is_mean || factors[i].sum[1];

        memctl_text_add(text, "%s%s%s", i > 0 ? " x " : "", factors[i].is_mean ? "mean" : "",
                        has_brackets ? "(" : "");
        for (size_t j = 0; j < MEMCTL_MAX_ADDENDS && factors[i].sum[j]; j++)
            memctl_text_add(text, "%s%s", j > 0 ? " + " : "", factors[i].sum[j]);
        memctl_text_add(text, "%s", has_brackets ? ")" : "");
    }
}

void metric_add_formula(const struct memctl_metric *metric, struct memctl_text *text)
{
    const bool has_brackets = metric->below[1].sum[0] != NULL;

    if (metric->scale != 1)
        memctl_text_add(text, "%g x ", metric->scale);
    add_product(metric->above, text);
    memctl_text_add(text, " / %s", has_brackets ? "(" : "");
    add_product(metric->below, text);
    memctl_text_add(text, "%s", has_brackets ? ")" : "");
}

static double product(const struct memctl_metric *metric, const struct memctl_factor *factors,
                      const struct metric_input *values)
{
    const char *inputs[MAX_METRIC_INPUTS];
    const size_t n = metric_inputs(metric, inputs);
    double result = 1;

    for (size_t i = 0; i < MEMCTL_MAX_FACTORS && factors[i].sum[0]; i++) {
        double sum = 0;

        for (size_t j = 0; j < MEMCTL_MAX_ADDENDS && factors[i].sum[j]; j++) {
            const struct metric_input *value = &values[position_of(inputs, n, factors[i].sum[j])];

            sum += factors[i].is_mean ? value->count / (double)value->n_channels : value->count;
        }
        result *= sum;
    }
    return result;
}

bool metric_compute(const struct memctl_metric *metric, const struct metric_input *values,
                    double *result)
{
    const double divisor = product(metric, metric->below, values);

    if (divisor > 0)
        *result = metric->scale * product(metric, metric->above, values) / divisor;
    return divisor > 0;
}
