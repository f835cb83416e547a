/* SPDX-License-Identifier: BSD-3-Clause */
#include "measurement.h"

#include <stdlib.h>

#include "../base/clock.h"
#include "sums.h"

/* What PAPI and a tool do between a read and its reset takes less than this. */
#define CALLER_NS (5 * MEMCTL_MICROSECOND)

struct memctl_measurement {
    struct memctl_plan plan;
    struct memctl_sampler sampler;
    struct memctl_sums sums;
    bool is_running;
    uint64_t read_ended_at; /* if the last call was a read that succeeded; otherwise 0 */
};

int memctl_measurement_create(struct memctl_source *source, const struct memctl_plan_input *input,
                              bool keeps_parts, struct memctl_measurement **result)
{
    struct memctl_measurement *measurement = calloc(1, sizeof(*measurement));

    if (!measurement)
        return MEMCTL_FAIL_NO_MEMORY();

    int status = memctl_plan_make(source->machine, input, &measurement->plan, NULL);

    if (status == MEMCTL_OK)
        status = memctl_sampler_init(&measurement->sampler, source, &measurement->plan,
                                     input->is_multiplexed);
    if (status == MEMCTL_OK)
        status = memctl_sums_init(&measurement->sums, source->machine, input, &measurement->plan,
                                  keeps_parts);
    if (status == MEMCTL_OK)
        *result = measurement;
    else
        memctl_measurement_destroy(measurement);
    return status;
}

void memctl_measurement_destroy(struct memctl_measurement *measurement)
{
    if (!measurement)
        return;
    if (measurement->is_running)
        memctl_sampler_stop(&measurement->sampler, false);
    memctl_sampler_free(&measurement->sampler);
    memctl_sums_free(&measurement->sums);
    memctl_plan_free(&measurement->plan);
    free(measurement);
}

int memctl_measurement_start(struct memctl_measurement *measurement)
{
    struct memctl_sampler *sampler = &measurement->sampler;

    measurement->read_ended_at = 0;
    measurement->is_running = memctl_sampler_start(sampler, false) == MEMCTL_OK;
    if (measurement->is_running)
        memctl_sums_rewind(&measurement->sums, sampler);
    else
        memctl_sampler_stop(sampler, false);
    return memctl_fault_report(&sampler->lease.fault);
}

void memctl_measurement_stop(struct memctl_measurement *measurement)
{
    if (measurement->is_running)
        memctl_sampler_stop(&measurement->sampler, true);
    measurement->is_running = false;
}

/* Whatever its cause, a fault in a running set means that counts are lost. */
static int report_fault(const struct memctl_measurement *measurement)
{
    return memctl_fault_report(&measurement->sampler.lease.fault) == MEMCTL_OK ? MEMCTL_OK
                                                                               : MEMCTL_LOST;
}

int memctl_measurement_read(struct memctl_measurement *measurement, struct memctl_value *values)
{
    struct memctl_sampler *sampler = &measurement->sampler;

    memctl_sampler_sample(sampler, true);
    if (memctl_sums_compute(&measurement->sums, sampler, values)) {
        measurement->read_ended_at = sampler->read_ended_at;
        return MEMCTL_OK;
    }
    measurement->read_ended_at = 0;
    if (report_fault(measurement) != MEMCTL_OK)
        return MEMCTL_LOST;
    return MEMCTL_FAIL(MEMCTL_LOST,
                       "not every pass of this multiplexed set has run yet; measure a longer "
                       "region and read again, or call PAPI_reset and then PAPI_stop to give up");
}

struct memctl_value memctl_measurement_value_at(const struct memctl_measurement *measurement,
                                                size_t position, struct memctl_location at)
{
    return memctl_sums_value_at(&measurement->sums, position, at);
}

/* Tools read and then reset at each region's boundary, and mean both to happen at one instant. */
static bool follows_a_read(const struct memctl_measurement *measurement)
{
    return measurement->read_ended_at != 0 &&
           memctl_now() - measurement->read_ended_at <=
               2 * measurement->sampler.shortest_read_ns + CALLER_NS;
}

int memctl_measurement_reset(struct memctl_measurement *measurement, bool may_reopen)
{
    struct memctl_sampler *sampler = &measurement->sampler;
    const bool continues = follows_a_read(measurement);

    measurement->read_ended_at = 0;
    if (continues) {
        memctl_sampler_reset_coverage(sampler);
        memctl_sums_continue(&measurement->sums, sampler);
        return MEMCTL_OK;
    }
    memctl_sampler_sample(sampler, false);
    if (sampler->lease.fault.status == MEMCTL_OK)
        memctl_sampler_rewind(sampler);
    else if (may_reopen)
        memctl_sampler_start(sampler, true);
    else
        return report_fault(measurement);
    memctl_sums_rewind(&measurement->sums, sampler);
    return report_fault(measurement);
}
