/* SPDX-License-Identifier: BSD-3-Clause */
/* The verdicts of papi_memctl check on machines that the lab cannot be. */
#include <math.h>

#include "check/judgement.h"
#include "tap.h"

static const struct {
    const char *name;
    struct observation observation; /* loaded, stored, read, written, background, has_only_total */
    enum verdict verdict;
    double allocated;
} cases[] = {
    {"a copy with write-allocate", {100, 100, 200, 100, 0, false}, PASSED, 1},
    {"a copy that avoids it", {100, 100, 100, 100, 0, false}, PASSED, 0},
    {"a triad that avoids it for most stores", {200, 100, 225, 100, 0, false}, PASSED, 0.25},
    {"a store that avoids it", {0, 100, 0, 100, 0, false}, PASSED, 0},
    {"fewer reads than the loads alone", {100, 100, 90, 100, 0, false}, FAILED, 0},
    {"more reads than write-allocate explains", {100, 100, 210, 100, 0, false}, FAILED, 1},
    {"writes that are not counted", {100, 100, 200, 0, 0, false}, FAILED, 1},
    {"reads that are counted as writes too", {100, 0, 100, 100, 0, false}, FAILED, 1},
    {"1.9% too few", {100, 0, 98.1, 0, 0, false}, PASSED, 1},
    {"2.1% too few", {100, 0, 97.9, 0, 0, false}, FAILED, 1},
    {"an error that the background could explain", {100, 0, 105, 0, 4, false}, TOO_BUSY, 1},
    {"one that it could not", {100, 0, 112, 0, 4, false}, FAILED, 1},
    {"agreement by luck on a busy machine", {100, 0, 100, 0, 50, false}, TOO_BUSY, 1},
    {"the total of a copy", {100, 100, 300, 0, 0, true}, PASSED, 1},
    {"the same without write-allocate", {100, 100, 200, 0, 0, true}, PASSED, 0},
    {"a total that lacks more than that", {100, 100, 190, 0, 0, true}, FAILED, 0},
    {"a total that is too high", {100, 100, 310, 0, 0, true}, FAILED, 1},
    {"a total of loads that is too low", {100, 0, 90, 0, 0, true}, FAILED, 1},
};

static enum verdict verdict_of_loads(double first_read, double second_read)
{
    const struct judgement first =
        judge_observation(&(struct observation){100, 0, first_read, 0, 0, false}, 0.02);
    const struct judgement second =
        judge_observation(&(struct observation){100, 0, second_read, 0, 0, false}, 0.02);

    return judge_repeat(&first, &second, 0.02);
}

static void check_channels(const double *bytes, const char *want, const char *name)
{
    char got[5] = "";

    for (size_t i = 0; i < 4; i++)
        got[i] = "EIU"[judge_channel(bytes, 4, i)];
    tap_is_str(got, want, "%s", name);
}

int main(void)
{
    for (size_t i = 0; i < sizeof(cases) / sizeof(cases[0]); i++) {
        const struct judgement judgement = judge_observation(&cases[i].observation, 0.02);

        tap_is_int(judgement.verdict, cases[i].verdict, "%s", cases[i].name);
        tap_ok(fabs(judgement.allocated - cases[i].allocated) < 1e-9,
               "its share of write-allocate");
    }
    tap_is_int(verdict_of_loads(130, 100), PASSED, "a burst in the first try is forgiven");
    tap_is_int(verdict_of_loads(130, 110), TOO_BUSY, "errors that differ are other programs'");
    tap_is_int(verdict_of_loads(130, 131), FAILED, "errors that repeat are the table's");

    check_channels((double[]){100, 104, 97, 101}, "EEEE", "even channels");
    check_channels((double[]){100, 100, 1, 0}, "EEII", "two without memory");
    check_channels((double[]){100, 200, 100, 0}, "EUEI", "a doubled one beside a dropped one");
    check_channels((double[]){100, 100, 50, 100}, "EEUE", "a halved one");
    return tap_done();
}
