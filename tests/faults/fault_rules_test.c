/* SPDX-License-Identifier: BSD-3-Clause */
/* Each rule of docs/faults.md, on either side of its limit. */
#include "fake_backend.h"

static void pause_groups(size_t n, uint64_t ns)
{
    for (size_t i = 0; i < n; i++)
        fake.groups[i].is_stopped = true;
    fake_pass(ns);
    for (size_t i = 0; i < n; i++)
        fake.groups[i].is_stopped = false;
}

/* Starts a set on eight boxes, of which some lose a part of one interval. */
static void lose(size_t n_boxes, uint64_t lost_ns, uint64_t interval_ns)
{
    fake_start("snbep", "READS READS:socket=1", false);
    fake_rate(10);
    fake_pass(interval_ns - lost_ns);
    pause_groups(n_boxes, lost_ns);
}

static void check_lost_time(void)
{
    lose(0, 0, 500 * MS);
    tap_is_int(fake_count(), 8LL * 10 * 500010, "a set counts all traffic up to its reading");
    tap_is_int(fake.n_reads, 2, "with one reading for the start and one for the read");
    lose(2, 400 * MS, 500 * MS);
    fake_is_lost("stood still for 399 ms", "half of a socket's channels lose 400 ms of 500");
    tap_ok(fake_value(1).state == MEMCTL_VALUE_COUNTED && fake_value(1).count == 4LL * 10 * 500030,
           "  the other socket still has its count");
    fake_is_lost("channel 0 of socket 0", "  the next read fails too, and names the box");
    tap_is_int(memctl_set_reset(fake.set), MEMCTL_OK, "  a reset recovers");
    fake_pass(MS);
    tap_is_int(fake_count(), 8LL * 10 * 1020, "  and counts from 0");

    lose(1, 11900 * US, SECONDS);
    tap_ok(fake_count() > 0, "one box may lose 2 ms and 1%% of a second");
    tap_ok(fake_value(0).coverage > 0.9985 && fake_value(0).coverage < 0.9987 &&
               fake_value(1).coverage == 1,
           "  which lowers the coverage of the sums that it is in");
    lose(1, 12100 * US, SECONDS);
    fake_is_lost("stood still", "but no more");
    lose(8, 1900 * US, 2 * MS);
    tap_ok(fake_count() > 0, "the allowance holds for a short region");
    lose(1, 2100 * US, 3 * MS);
    fake_is_lost("stood still", "and is small");

    lose(0, 0, 3600 * SECONDS);
    fake_count();
    pause_groups(1, 100 * MS);
    fake_is_lost("stood still", "a good hour does not excuse a loss between two later reads");
}

/* Returns how many regions of 1 ms pass before a fault, if each loses this much. */
static int regions_until_fault(uint64_t lost_ns)
{
    int n = 0;

    fake_start("snbep", "READS", false);
    for (; n < 2000; n++) {
        pause_groups(1, lost_ns);
        fake_pass(MS - lost_ns);
        if (fake_count() < 0)
            break;
        fake_must(memctl_set_reset(fake.set));
    }
    return n;
}

static void check_small_losses(void)
{
    tap_is_int(regions_until_fault(9 * US), 2000, "losing 0.9%% of every region is tolerated");
    tap_is_int(regions_until_fault(510 * US), 4, "larger losses add up across resets");
    tap_ok(regions_until_fault(15 * US) < 500, "even if each is too small to be seen alone");
}

static void check_stops(void)
{
    lose(0, 0, SECONDS);
    fake.groups[3].is_stopped = true;
    fake_pass(1200 * US);
    fake_is_lost("have stopped: the socket's CPUs", "a group that stopped a moment ago is a fault");
    tap_ok(fake.groups[3].was_abandoned && !fake.groups[2].was_abandoned, "  and is given up");

    lose(1, 5 * MS, 10 * SECONDS);
    fake.groups[0].has_moved = true;
    tap_ok(fake_count() > 0, "a change of CPU within the clocks' drift is not seen");
    pause_groups(1, 5 * MS);
    fake_pass(SECONDS);
    fake_is_lost("moved them", "a pause is a fault if the group has changed its CPU");
    fake_must(memctl_set_reset(fake.set));
    pause_groups(1, 5 * MS);
    fake_pass(SECONDS);
    tap_ok(fake_count() > 0, "  but not once it has been acquired on the new one");
}

static void check_jitter(void)
{
    lose(0, 0, MS);
    fake.jitter_ns = 8 * MS;
    fake.groups[0].is_stopped = true;
    fake_pass(9 * MS);
    tap_ok(fake_count() > 0 && fake_value(0).coverage == 1,
           "perf's times may stand still where they jitter");
    fake_pass(2 * MS);
    fake_is_lost("have stopped", "  but for no longer than that and the allowance");
    lose(1, 11 * MS, 12 * MS);
    fake.jitter_ns = 8 * MS;
    fake_is_lost("stood still", "  and a longer pause is still a fault");
}

static void check_false_alarms(void)
{
    lose(0, 0, MS);
    fake.hold_up_ns = 5 * SECONDS;
    tap_ok(fake_count() > 0, "a reader that is held up raises no alarm");
    tap_ok(fake_count() > 0, "  nor does its next read");
    for (uint64_t speed = 920000; speed <= 1080000; speed += 25000) {
        fake_start("snbep", "READS", false);
        fake.speed_ppm = speed;
        fake_pass(100 * SECONDS);
        tap_ok(fake_count() == 0 && fake_value(0).coverage == 1,
               "nor do perf's times at %.1f%% of the true speed", (double)speed / 1e4);
        pause_groups(1, 50 * MS);
        fake_is_lost("stood still", "  where a loss is still seen");
    }
}

#define TEAR (INT64_C(1) << 32)
#define SPAN (INT64_C(1) << 48)

static int reads_until_tear;

/* The driver makes up for a torn read at the next one, by counting almost all the way round. */
static void follow_tear(void)
{
    reads_until_tear--;
    if (reads_until_tear == 0)
        fake.groups[0].reading.counts[0] += TEAR;
    if (reads_until_tear == -1)
        fake.groups[0].reading.counts[0] += SPAN - TEAR;
}

static void tear_after(int n_reads)
{
    reads_until_tear = n_reads + 1;
    fake.after_read = follow_tear;
    follow_tear();
}

static void rise_within(const char *name, uint64_t seconds, uint64_t rise)
{
    fake_start("snbep", name, false);
    fake_pass(seconds * SECONDS);
    fake.groups[0].reading.counts[0] += rise;
}

static void check_tears(void)
{
    rise_within("READS", 1, 7);
    tear_after(0);
    tap_is_int(fake_count(), 7, "a torn read is repaired");
    tap_is_int(fake_count(), 7, "  for good");
    rise_within("READS", 100, TEAR);
    tap_is_int(fake_count(), TEAR, "2^32 in 100 s can be traffic");
    rise_within("READS", 100, TEAR);
    tear_after(1);
    tap_is_int(fake_count(), TEAR, "  even if the read that should confirm it is torn");
    rise_within("READS", 1, 7 + 3 * SPAN);
    tap_is_int(fake_count(), 7, "other readers' tears are repaired");
    rise_within("UNC_M_RPQ_OCCUPANCY", 86400, SPAN + 7);
    tear_after(0);
    tap_is_int(fake_count(), SPAN + 7, "a tear is told from a true rise of 2^48");

    rise_within("READS", 1, 0);
    memctl_set_stop(fake.set);
    tear_after(0);
    fake_must(memctl_set_start(fake.set));
    fake_pass(100 * SECONDS);
    fake.groups[0].reading.counts[0] += 2 * TEAR;
    tap_is_int(fake_count(), 2 * TEAR, "the reading that starts a set may be torn too");
}

static void check_jumps(void)
{
    rise_within("READS", 1, TEAR);
    fake_is_lost("jumped", "a jump of 2^32 that stays is a fault");
    rise_within("READS", 1, UINT64_MAX);
    fake_is_lost("jumped by -1", "and so is a fall");

    fake_start("zen5", "UMC_DATA_SLOT_CLKS:socket=0:channel=0", false);
    fake_rate(8000);
    fake_pass(100 * SECONDS);
    tap_is_int(fake_count(), 8000 * 100000030LL, "a full data bus of DDR5-8000 is no jump");
}

/* Gives a counter of a stopped set this total, and starts the set. */
static int restart_at(uint64_t total)
{
    fake_start("zen4", "READS", false);
    memctl_set_stop(fake.set);
    fake.groups[0].reading.counts[0] = total;
    return memctl_set_start(fake.set);
}

static void check_saturation(void)
{
    fake_must(restart_at(SPAN - 100));
    fake.groups[0].reading.counts[0] += 200;
    tap_is_int(fake_count(), 200, "a driver that rewinds its counters counts past 2^48");
    fake_must(restart_at(SPAN - 100));
    fake.groups[0].reading.counts[0] += 99;
    fake_is_lost("saturated", "a total that stays at the top is a fault");
    tap_ok(fake.groups[0].was_abandoned && !fake.groups[1].was_abandoned, "  and is given up");
    tap_ok(restart_at(SPAN - 1) == MEMCTL_LOST && fake.groups[0].was_abandoned,
           "  by a set that starts, too");
}

/* Returns what memctl makes of a rise, of which AMD's driver keeps 47 signed bits. */
static long long after_hours(const char *name, uint64_t hours, uint64_t rise)
{
    fake_start("zen4", name, false);
    fake_pass(hours * 3600 * SECONDS);
    fake.groups[0].reading.counts[0] += (uint64_t)((int64_t)(rise << 17) >> 17);
    return fake_count();
}

static void check_long_intervals(void)
{
    const long long half = 1LL << 46;

    tap_is_int(after_hours("READS", 13, half - 1000), half - 1000, "AMD: a rise under 2^46");
    tap_is_int(after_hours("READS", 13, half + 1000), half + 1000, "one over it is recovered");
    tap_is_int(after_hours("READS", 24, 1000), 1000, "a quiet day is unambiguous");
    tap_is_int(after_hours("READS", 25, 2 * half + 1000), -1, "25 hours are not");
    tap_contains(memctl_reason(), "at least every 87960 s",
                 "  and the reason says how often to read");
    tap_is_int(after_hours("READS:socket=0:channel=0", 30, half), half,
               "unless a second wrap is out of reach");
    tap_is_int(after_hours("ROW_HITS", 5, 0), 0, "row events need no frequent reads either");

    fake_start("zen5", "READS", false);
    fake.core->catalog->machine->kinds[0].has_timer = true;
    fake_pass(SECONDS * 28 * 3600);
    fake.groups[0].reading.counts[0] += 2 * half + 1000;
    tap_is_int(fake_count(), 2 * half + 1000, "under a driver with a timer, 28 hours are exact");
}

static void check_failing_source(void)
{
    lose(0, 0, MS);
    fake.groups[0].read_status = fake.groups[0].acquire_status = MEMCTL_CONFLICT;
    fake_is_lost("channel 0 of socket 0, no reading", "a failed read loses the sums that it is in");
    tap_is_int(memctl_set_reset_if_sound(fake.set), MEMCTL_LOST,
               "  so does a reset that may not reopen");
    tap_is_int(memctl_set_reset(fake.set), MEMCTL_LOST, "  and one that cannot");
    fake_pass(MS);
    fake_is_lost("no group", "  the read after that has its reason");
    tap_is_int(fake_value(1).count, 4LL * 10 * 1020, "  while the other socket counts on");
    memctl_set_stop(fake.set);
    tap_is_int(memctl_set_start(fake.set), MEMCTL_CONFLICT, "  a start gives the source's status");
    fake_is_lost("not counting", "  and a stopped set has no values");
}

static void check_differences(void)
{
    fake_start("snbep", "ROW_HITS:socket=0:channel=0", false);

    const struct memctl_request *hits = fake.requests[0];
    uint64_t *counts[2] = {NULL, NULL}; /* one that is added, and one that is subtracted */

    for (const struct memctl_need_summand *summand = hits->summands;
         summand < hits->summands + hits->n_summands; summand++)
        counts[summand->weight < 0] =
            &fake.groups[0].reading.counts[memctl_pass_find(&fake.groups[0].pass, &summand->need)];
    if (!counts[0] || !counts[1])
        fake_must(MEMCTL_FAIL(MEMCTL_INVALID, "ROW_HITS is no difference"));
    fake_pass(SECONDS);
    *counts[1] += 100;
    tap_is_int(fake_count(), 0, "a difference that is a little below 0 is 0");
    *counts[0] += 1100;
    tap_is_int(fake_count(), 1000, "and catches up");
    *counts[1] += 50;
    tap_is_int(fake_count(), 1000, "it does not decrease");
    *counts[1] += 1000000;
    fake_is_lost("formula does not hold", "one that is far below 0 is an error");
    *counts[0] += 5000000;
    fake_is_lost("ROW_HITS", "  which stays");
    fake_must(memctl_set_reset(fake.set));
    *counts[0] += 7;
    tap_is_int(fake_count(), 7, "  until a reset");
    *counts[0] += 1000000;
    fake.hold_up_ns = SECONDS;
    fake_count();
    fake_count();
    *counts[1] += 900000;
    fake_is_lost("fell by 900000", "a large fall is an error above 0 too, and after a slow read");
}

int main(void)
{
    check_lost_time();
    check_small_losses();
    check_stops();
    check_jitter();
    check_false_alarms();
    check_tears();
    check_jumps();
    check_saturation();
    check_long_intervals();
    check_failing_source();
    check_differences();
    fake_close();
    return tap_done();
}
