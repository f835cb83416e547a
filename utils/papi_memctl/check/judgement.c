/* SPDX-License-Identifier: BSD-3-Clause */
#include "check/judgement.h"

#include <math.h>

#define MAX_BACKGROUND 0.1 /* of the loop's traffic */
#define IDLE_BELOW 0.1     /* of the busiest channel's */
#define EVEN_WITHIN 0.25   /* of the median channel's */

static enum verdict verdict_of(const struct observation *observation, double excess)
{
    if (observation->background > MAX_BACKGROUND * (observation->loaded + 2 * observation->stored))
        return TOO_BUSY;
    if (excess <= 0)
        return PASSED;
    return excess <= observation->background ? TOO_BUSY : FAILED;
}

/* A total cannot tell missing counts from avoided write-allocate, but the loop of loads can. */
static struct judgement judge_total(const struct observation *observation, double tolerance)
{
    const double least = observation->loaded + observation->stored;
    struct judgement judgement = {.expected_read = least + observation->stored, .allocated = 1};

    if (observation->stored > 0 && observation->read < judgement.expected_read * (1 - tolerance)) {
        judgement.expected_read = fmax(observation->read, least);
        judgement.allocated = (judgement.expected_read - least) / observation->stored;
    }
    judgement.read_error = observation->read / judgement.expected_read - 1;
    judgement.verdict =
        verdict_of(observation, (fabs(judgement.read_error) - tolerance) * judgement.expected_read);
    return judgement;
}

struct judgement judge_observation(const struct observation *observation, double tolerance)
{
    if (observation->has_only_total)
        return judge_total(observation, tolerance);

    const double most_read = observation->loaded + observation->stored;
    struct judgement judgement = {.expected_read = most_read, .allocated = 1};
    const bool are_writes_right =
        fabs(observation->written - observation->stored) < tolerance * observation->stored;

    /* A store reads its line first, unless the CPU sees that all of it will be overwritten. */
    if (are_writes_right && observation->read < most_read * (1 - tolerance)) {
        judgement.expected_read = fmax(observation->read, observation->loaded);
        judgement.allocated = (judgement.expected_read - observation->loaded) / observation->stored;
    }

    /* Where nothing is expected, the error is a share of the traffic in the other direction. */
    const double read_base = observation->loaded > 0 ? judgement.expected_read : most_read;
    const double write_base = observation->stored > 0 ? observation->stored : observation->loaded;

    judgement.read_error = (observation->read - judgement.expected_read) / read_base;
    judgement.write_error = (observation->written - observation->stored) / write_base;

    const double excess = fmax((fabs(judgement.read_error) - tolerance) * read_base,
                               (fabs(judgement.write_error) - tolerance) * write_base);

    judgement.verdict = verdict_of(observation, excess);
    return judgement;
}

/* A wrong table is wrong by the same amount each time, and other programs are not. */
enum verdict judge_repeat(const struct judgement *first, const struct judgement *second,
                          double tolerance)
{
    const bool is_repeatable = fabs(first->read_error - second->read_error) <= tolerance &&
                               fabs(first->write_error - second->write_error) <= tolerance;

    return second->verdict == FAILED && !is_repeatable ? TOO_BUSY : second->verdict;
}

/* Of the channels above `floor`; of two in the middle, the lesser. */
static double median_above(const double *bytes, size_t n, double floor)
{
    double median = INFINITY;

    for (size_t i = 0; i < n; i++) {
        size_t n_active = 0;
        size_t n_up_to = 0;

        for (size_t j = 0; j < n; j++) {
            n_active += bytes[j] > floor;
            n_up_to += bytes[j] > floor && bytes[j] <= bytes[i];
        }
        if (2 * n_up_to >= n_active)
            median = fmin(median, bytes[i]);
    }
    return median;
}

enum balance judge_channel(const double *bytes, size_t n, size_t channel)
{
    double floor = 0;

    for (size_t i = 0; i < n; i++)
        floor = fmax(floor, IDLE_BELOW * bytes[i]);
    if (bytes[channel] <= floor)
        return IDLE;
    return fabs(bytes[channel] / median_above(bytes, n, floor) - 1) <= EVEN_WITHIN ? EVEN : UNEVEN;
}
