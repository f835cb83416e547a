/* SPDX-License-Identifier: BSD-3-Clause */
/* A measurement is a plan at work: what a set starts, reads, resets and stops. */
#ifndef MEMCTL_MEASUREMENT_H
#define MEMCTL_MEASUREMENT_H

#include "../source/source.h"

struct memctl_measurement;

/* Plans for the input.  The measurement keeps no pointer to the input, only to its requests. */
int memctl_measurement_create(struct memctl_source *source, const struct memctl_plan_input *input,
                              bool keeps_parts, struct memctl_measurement **result);

/* Stops and frees a measurement, which may be NULL. */
void memctl_measurement_destroy(struct memctl_measurement *measurement);

/* These do what their namesakes in memctl.h do.  `values` is by position in the input. */
int memctl_measurement_start(struct memctl_measurement *measurement);
int memctl_measurement_read(struct memctl_measurement *measurement, struct memctl_value *values);
int memctl_measurement_reset(struct memctl_measurement *measurement, bool may_reopen);
struct memctl_value memctl_measurement_value_at(const struct memctl_measurement *measurement,
                                                size_t position, struct memctl_location at);
void memctl_measurement_stop(struct memctl_measurement *measurement);

#endif
