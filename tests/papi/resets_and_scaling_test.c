/* SPDX-License-Identifier: BSD-3-Clause */
/* Resets that follow reads, and the estimates of multiplexed sets. */
#include "fake_backend.h"
#include "seeded.h"

#define ONE ":socket=0:channel=0 "
#define TWO_PASSES                                                                                 \
    "READS" ONE "WRITES" ONE "RPQ_INSERTS" ONE "WPQ_INSERTS" ONE "RPQ_OCCUPANCY" ONE "ELAPSED_NS"

enum {
    N_COUNTED = 5, /* of TWO_PASSES */
    RATE = 10
};

static void check_resets(void)
{
    long long sums[2] = {0, 0};

    fake_start("snbep", "READS ELAPSED_NS", false);
    fake_rate(RATE);
    for (int i = 0; i < 1000; i++) {
        fake_pass(MS);
        sums[0] += fake_count();
        sums[1] += fake_value(1).count;
        fake_pass(30 * US);
        fake_must(memctl_set_reset(fake.set));
    }
    tap_is_int(sums[0], 8LL * RATE * (1000 * 1050 - 40), "read and reset lose nothing in between");
    tap_is_int(sums[1], (long long)((1000 * 1050 - 30) * US), "  not even time");
    tap_is_int(fake.n_reads, 1 + 1000, "  and cost one reading");

    fake_count();
    fake_pass(50 * US);
    fake_must(memctl_set_reset(fake.set));
    tap_is_int(fake_count(), 8LL * RATE * 20, "a later reset drops what came before it");
    fake_must(memctl_set_reset(fake.set));
    fake_must(memctl_set_reset(fake.set));
    tap_is_int(fake_count(), 8LL * RATE * 20, "and so does a second one");
    fake.hold_up_ns = SECONDS;
    fake_count();
    fake_pass(MS);
    fake_must(memctl_set_reset(fake.set));
    tap_is_int(fake_count(), 8LL * RATE * 20, "a slow read does not make a late reset follow it");
}

/* Reads, spends a second as the arguments say, and resets.  Returns whether the second counts. */
static bool keeps_second(int n_prompt_pairs, uint64_t off_cpu_ns, long *switches)
{
    fake_start("snbep", "READS", false);
    fake_rate(RATE);
    for (int i = 0; i < n_prompt_pairs; i++) {
        fake_count();
        fake_must(memctl_set_reset(fake.set));
    }
    fake_count();
    fake_pass(SECONDS);
    fake.off_cpu_ns += off_cpu_ns;
    if (switches)
        ++*switches;
    fake_must(memctl_set_reset(fake.set));
    return fake_count() >= 8LL * RATE * 1000000;
}

static void check_hold_ups(void)
{
    tap_ok(keeps_second(1, SECONDS, &fake.n_preemptions), "a preempted thread loses no traffic");
    tap_ok(keeps_second(1, SECONDS, NULL), "  nor does one whose virtual CPU was held up");
    tap_ok(!keeps_second(1, 0, NULL), "its own work starts afresh");
    tap_ok(!keeps_second(1, SECONDS - MS, &fake.n_preemptions), "  even if that was preempted");
    tap_ok(!keeps_second(1, SECONDS, &fake.n_sleeps), "  and so does its sleep");
    tap_ok(!keeps_second(0, SECONDS, &fake.n_preemptions),
           "  and a barrier that yields, in a set whose resets do not follow its reads");
}

static void start_two_passes(void)
{
    fake_start("snbep", TWO_PASSES, true);
    fake_rate(RATE);
    fake_must(memctl_set_reset(fake.set));
}

/* Returns the largest distance of the counts from the steady rate's traffic in this time. */
static long long worst_error(const long long *counts, long long ns)
{
    long long worst = 0;

    for (size_t i = 0; i < N_COUNTED; i++)
        if (llabs(counts[i] - RATE * ns / 1000) > worst)
            worst = llabs(counts[i] - RATE * ns / 1000);
    return worst;
}

/* Reads at random moments, resets if asked to, and checks the totals. */
static void check_steady(uint64_t longest_us, bool resets)
{
    long long totals[N_COUNTED + 1] = {0};
    uint64_t seed = longest_us;
    int n_wrong = 0;

    start_two_passes();
    for (int i = 0; i < 500; i++) {
        fake_pass(seeded_below(&seed, longest_us) * US);
        n_wrong += fake_count() < 0;
        for (size_t j = 0; j <= N_COUNTED; j++) {
            n_wrong += fake_value(j).count < (resets ? 0 : totals[j]);
            totals[j] = fake_value(j).count + (resets ? totals[j] : 0);
        }
        if (resets)
            fake_must(memctl_set_reset(fake.set));
    }
    tap_ok(n_wrong == 0 && worst_error(totals, totals[N_COUNTED]) <= 2,
           "reads up to %d us apart, %s resets, all succeed and add up to a steady rate's traffic",
           (int)longest_us, resets ? "with" : "without");
}

static void check_states(void)
{
    start_two_passes();
    fake_pass(SECONDS - 40 * US);
    fake_count();
    tap_ok(fake_value(0).state == MEMCTL_VALUE_ESTIMATED && fake_value(0).coverage > 0.499 &&
               fake_value(0).coverage < 0.501,
           "each of two passes is estimated from half the time");
    tap_is_int(fake_value(N_COUNTED).state, MEMCTL_VALUE_COUNTED, "the time is not");

    fake_start("snbep", "READS", true);
    fake_rate(RATE);
    fake_pass(SECONDS);
    tap_ok(fake_count() == 8LL * RATE * 1000010 && fake_value(0).state == MEMCTL_VALUE_COUNTED,
           "a multiplexed set that has the box to itself is exact");

    start_two_passes();
    tap_ok(fake_count() > 0 && fake_value(N_COUNTED).count < (long long)(9 * MS),
           "a read straight after the start waits one rotation for every pass");

    start_two_passes();
    fake_set_turn(SECONDS);
    fake_pass(10 * MS);
    tap_is_int(fake_count(), -1, "where rotation is slow, it fails instead");
    tap_contains(memctl_reason(), "longer region", "  and says what to do");

    int n_pending = 0;

    for (size_t i = 0; i < N_COUNTED; i++)
        n_pending += fake_value(i).state == MEMCTL_VALUE_PENDING;
    tap_ok(n_pending > 0 && n_pending < N_COUNTED, "  the events of one pass are pending");
    fake_pass(2 * SECONDS);
    tap_ok(fake_count() > 0, "  which is no fault");
}

static void check_bursts(void)
{
    uint64_t seed = 1;
    long long previous = 0;
    int n_wrong = 0;

    start_two_passes();
    for (int i = 0; i < 2000; i++) {
        fake_rate(seeded_below(&seed, 8) == 0 ? 100 : 0);
        fake_pass(seeded_below(&seed, 3000) * US);

        const long long count = fake_count();

        n_wrong += count < previous;
        previous = count;
    }
    tap_is_int(n_wrong, 0, "under bursts, no estimate falls");
}

static void starve(uint64_t ns, bool lasts)
{
    start_two_passes();
    fake_pass(100 * MS);
    fake_count();
    fake.groups[0].is_starved = fake.groups[1].is_starved = true;
    fake_pass(ns);
    fake.groups[0].is_starved = fake.groups[1].is_starved = lasts;
}

static void check_starvation(void)
{
    starve(100 * MS, true);
    tap_ok(fake_count() > 0, "a pass may miss some rotations");
    starve(200 * MS, true);
    fake_is_lost("another process has pinned", "one that misses 20, and 20 more, is starved");
    starve(5 * SECONDS, true);
    fake_is_lost("another process has pinned", "however long that has gone on");
    starve(200 * MS, false);
    tap_ok(fake_count() > 0 && fake_value(0).coverage < 0.25, "if it runs again, coverage tells");

    starve(0, false);
    fake.is_stalled = true;
    fake_pass(5 * SECONDS);
    fake.is_stalled = false;
    tap_is_int(fake_count(), -1, "no estimate spans a stall of 5 s");
    tap_ok(strstr(memctl_reason(), "machine stalled") && !strstr(memctl_reason(), "pinned"),
           "  and the reason names the stall");
}

int main(void)
{
    check_resets();
    check_hold_ups();
    for (uint64_t longest_us = 100; longest_us <= 100000; longest_us *= 10) {
        check_steady(longest_us, false);
        check_steady(longest_us, true);
    }
    check_states();
    check_bursts();
    check_starvation();
    fake_close();
    return tap_done();
}
