/* SPDX-License-Identifier: BSD-3-Clause */
/* memctl_set_value_at, over the fake source and its clock. */
#include "fake_backend.h"

/* Sandy Bridge-EP has two sockets of four channels.  Box N counts N + 1 in a microsecond. */
static void begin(const char *names)
{
    fake_start("snbep", names, false);
    memctl_set_stop(fake.set);
    fake_must(memctl_set_configure(
        fake.set, (struct memctl_options){.attached_socket = MEMCTL_ANY, .keeps_subtotals = true}));
    fake.read_ns = 0;
    for (size_t i = 0; i < 8; i++)
        fake.groups[i].rates[0] = i + 1;
    fake_must(memctl_set_start(fake.set));
}

static struct memctl_value at(size_t slot, int socket, int channel)
{
    return memctl_set_value_at(fake.set, slot, memctl_location_of(socket, channel));
}

static void test_subtotals(void)
{
    begin("READ_BYTES READS:socket=1");
    fake_pass(MS);
    tap_is_int(fake_count(), 64 * 36000LL, "the whole is the sum over all boxes");
    tap_is_int(at(0, MEMCTL_ANY, MEMCTL_ANY).count, 64 * 36000LL, "and is the subtotal everywhere");
    tap_is_int(at(0, 0, MEMCTL_ANY).count, 64 * 10000LL, "a socket has its channels' bytes");
    tap_is_int(at(0, 1, 2).count, 64 * 7000LL, "a channel has its own");
    tap_is_int(at(1, MEMCTL_ANY, 0).count, 5000, "a subtotal stays within the event's qualifiers");
    tap_ok(at(1, 1, 0).coverage == 1 && at(1, 0, 0).coverage == 0, "and has no coverage outside");

    fake_must(memctl_set_reset(fake.set));
    fake_pass(2 * MS);
    fake_count();
    tap_is_int(at(0, 1, 2).count, 64 * 14000LL,
               "a reset right after a read starts the subtotals at 0");
}

static void test_fault(void)
{
    begin("READS");
    fake_pass(MS);
    fake.groups[5].read_status = MEMCTL_LOST;
    tap_is_int(fake_count(), -1, "a fault loses the whole");
    tap_ok(at(0, 1, MEMCTL_ANY).state == MEMCTL_VALUE_LOST && at(0, 1, MEMCTL_ANY).count == 0,
           "and its socket");
    tap_is_int(at(0, 1, 0).count, 5000, "but no other channel");
    memctl_set_stop(fake.set);
    fake_count();
    tap_is_int(at(0, 0, 0).state, MEMCTL_VALUE_LOST,
               "a read of a stopped set leaves no old subtotal");
}

int main(void)
{
    test_subtotals();
    test_fault();
    fake_close();
    return tap_done();
}
