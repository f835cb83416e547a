/* SPDX-License-Identifier: BSD-3-Clause */
/* stat's intervals, schedule and means, over the fake back end and its clock. */
#include <math.h>

#include "fake_backend.h"
#include "recorder/intervals.h"
#include "recorder/schedule.h"
#include "recorder/grid.h"

static struct selection selection;
static struct counting counting;
static struct intervals intervals;

/* Sandy Bridge-EP has two sockets of four channels, each of which does 10 reads a microsecond. */
static void begin(const char *const *events)
{
    fake_start("snbep", "READS", false);
    memctl_set_stop(fake.set);
    fake.read_ns = 0;
    fake_rate(10);
    selection = (struct selection){.core = fake.core};
    for (; *events; events++)
        selection_add_event(&selection, *events);
    tap_ok(counting_open(&counting, &selection, SPLIT_SOCKETS) &&
               intervals_start(&intervals, &counting),
           "counting starts");
}

static void end(void)
{
    counting_close(&counting);
    selection_free(&selection);
    fake_close();
}

static void take(uint64_t ns)
{
    fake_pass(ns);
    intervals_take(&intervals, false);
}

static void expect(const struct counts *counts, int socket, enum state state, long long count,
                   const char *what)
{
    const struct row value = counts_value(&counting, counts, selection.quantities,
                                          memctl_location_of(socket, MEMCTL_ANY));

    if (!tap_ok(value.state == state && value.count == count, "%s", what))
        tap_note("got %lld in state %d", value.count, value.state);
}

static void set_socket_1(int status)
{
    for (size_t i = 4; i < 8; i++)
        fake.groups[i].read_status = fake.groups[i].acquire_status = status;
}

static void test_unreadable_socket(void)
{
    begin((const char *[]){"READS", NULL});
    take(100 * MS);
    expect(&intervals.last, MEMCTL_ANY, COUNTED, 8000000, "a sound interval is exact");
    set_socket_1(MEMCTL_LOST);
    for (int i = 0; i < 3; i++) {
        take(100 * MS);
        expect(&intervals.last, 1, NOT_COUNTED, 0, "an unreadable socket has no number");
        expect(&intervals.last, MEMCTL_ANY, NOT_COUNTED, 0, "nor has the sum");
        expect(&intervals.last, 0, COUNTED, 4000000, "the other socket stays exact");
    }
    set_socket_1(MEMCTL_OK);
    take(100 * MS);
    take(100 * MS);
    expect(&intervals.last, MEMCTL_ANY, COUNTED, 8000000, "once it is back, intervals count");
    tap_ok(!intervals.fault[0] && strstr(intervals.error, "no reading"), "the first cause is kept");
    expect(&intervals.totals, 0, NOT_COUNTED, 0, "the totals stay lost");
    tap_ok(fabs(intervals.totals.seconds - 0.6) < 1e-9, "but have the whole time");
    end();
}

static void test_refresh(void)
{
    begin((const char *[]){"READS", NULL});
    fake_pass(50 * MS);
    intervals_refresh(&intervals);
    take(50 * MS);
    expect(&intervals.last, MEMCTL_ANY, COUNTED, 8000000,
           "a read within an interval loses nothing");
    set_socket_1(MEMCTL_LOST);
    fake_pass(50 * MS);
    intervals_refresh(&intervals);
    set_socket_1(MEMCTL_OK);
    take(50 * MS);
    expect(&intervals.last, MEMCTL_ANY, NOT_COUNTED, 0, "and the fault that it meets is not lost");
    tap_ok(strstr(intervals.fault, "no reading") != NULL, "nor is the cause");
    end();
}

/* The runs count 8, 16 and 48 million. */
static void test_means(void)
{
    static const uint64_t lengths[] = {100 * MS, 200 * MS, 600 * MS};

    begin((const char *[]){"READS", NULL});

    struct grid run = grid_make(&counting, NULL, SPLIT_NONE);
    struct grid means = grid_make(&counting, NULL, SPLIT_NONE);
    const struct row *mean = means.rows;

    for (size_t i = 0; i < MEMCTL_COUNT(lengths); i++) {
        take(lengths[i]);
        grid_fill(&run, &intervals.last);
        grid_average(&means, &run);
    }
    tap_ok(mean->count == 24000000, "the mean of three runs");
    tap_ok(fabs(grid_deviation(&means, mean) - sqrt((256 + 64 + 576) / 2.0) * 1e6) < 1e-3,
           "their standard deviation");
    set_socket_1(MEMCTL_LOST);
    take(100 * MS);
    grid_fill(&run, &intervals.last);
    grid_average(&means, &run);
    tap_ok(mean->state == NOT_COUNTED && isnan(grid_deviation(&means, mean)),
           "a run that was not counted does not enter as 0");
    free(run.rows);
    free(means.rows);
    end();
}

/* Returns the longest time without a task, in a run of this length without intervals. */
static double longest_gap(const char *target, int seconds)
{
    struct schedule schedule =
        schedule_make((struct limits){.timeout_ms = 1000 * seconds}, INFINITY, 0);
    struct memctl *core = NULL;
    double longest = 0;
    double now = 0;

    fake_must(memctl_open_target(target, &core));
    schedule_add_reads(&schedule, core, 0);
    memctl_close(core);
    do {
        longest = fmax(longest, schedule_due(&schedule) - now);
        now = schedule_due(&schedule);
    } while (schedule_next(&schedule, now) != TASK_END);
    return longest;
}

static void test_schedule(void)
{
    const int week = 7 * 24 * 3600;

    tap_ok(longest_gap("client", 60) >= 60, "a client is left to the component's own thread");
    tap_ok(longest_gap("zen4", week) < 0x1p46 / 6.4e9,
           "AMD is read before 47 signed bits wrap at 6.4 GHz");
    tap_ok(longest_gap("snbep", week) >= week, "a Xeon is left in peace");
}

int main(void)
{
    test_unreadable_socket();
    test_refresh();
    test_means();
    test_schedule();
    return tap_done();
}
