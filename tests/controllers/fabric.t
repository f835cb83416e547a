#!/usr/bin/perl
# SPDX-License-Identifier: BSD-3-Clause
# AMD's data fabric through the real driver: exact where the channels fit, and else estimated.

use v5.36;

use Lab        qw(boot is_test_all relay_tap);
use List::Util qw(sum0);
use Test::More;
use Traffic qw(check_counts counting);

my $ESTIMATES = 'build/tests/controllers/fabric_estimates';

# No two channels have the same traffic, and channel 2 of socket 1 is empty.
sub reads  ($socket, $channel) { return "$socket $channel" eq '1 2' ? 0 : 5 + 9 * $channel + 3 * $socket }
sub writes ($socket, $channel) { return "$socket $channel" eq '1 2' ? 0 : 40 - 3 * $channel + $socket }

sub commands ($verb, @channels) {
    my @places = map { ([0, $_], [1, $_]) } @channels;
    return map { join q{ }, $verb, reads(@{$_}), writes(@{$_}), @{$_} } @places;
}

# One channel's events fit on the counters, so they are exact.
sub set_of ($channel) {
    my ($reads, $writes) = (reads(1, $channel), writes(0, $channel) + writes(1, $channel));
    return {
        "READS:socket=1:channel=$channel" => $reads,
        "WRITE_BYTES:channel=$channel"    => 64 * $writes,
        "TOTAL_BYTES:channel=$channel"    => 64 * ($reads + reads(0, $channel) + $writes),
    };
}

sub check_machine ($machine, $linux, $n_channels) {
    my $name     = "$machine on Linux $linux";
    my @channels = 0 .. $n_channels - 1;
    my @sets     = map { set_of($_) } @channels;
    my $all_reads = sum0 map { reads(0, $_) + reads(1, $_) } @channels;
    push @sets, $n_channels == 12
      ? { READS => $all_reads, 'amd_df/event=0x2df,umask=0xffe/' => reads(0, 11) + reads(1, 11) }
      : { 'amd_df/event=0x1c7,umask=0x30/' => reads(0, 7) + reads(1, 7) };

    my $guest = boot(
        $machine, { LINUX => $linux, NODES => 1 },
        exact => counting([commands('traffic', @channels)], @sets),
        perf  => q{papi_memctl encode TOTAL_BYTES:channel=7},
        rates => join(q{; }, map { "echo $_ >/proc/mcsim/ctl" } commands('rate', @channels)),
        alone => $ESTIMATES,
        brokered => ". tests/lib/broker.sh; start main >&2 && through main $ESTIMATES",
        stat     => 'papi_memctl stat -e TOTAL_BYTES -- sleep 0.3 2>&1',
        doctor   => 'papi_memctl doctor',
        beside => 'papi_memctl stat -e TOTAL_BYTES -- papi_memctl doctor',
    );
    check_counts($name, $guest->{exact}, @sets);
    like($guest->{perf}{stdout}, qr{\Aamd_df/event=0x1(?:c7|df),}, "$name: encode names the channel");
    relay_tap("$name: estimates",          $guest->{alone});
    relay_tap("$name: through the broker", $guest->{brokered});
    like($guest->{stat}{stdout}, qr/TOTAL_BYTES.*% of the time/, "$name: stat shows the coverage");
    is($guest->{doctor}{status}, 0, "$name: doctor is content") or diag $guest->{doctor}{stdout};
    like($guest->{beside}{stdout}, qr/note +other users +someone counts/, "$name: others are no problem");
    return;
}

check_machine('zen3', '6.12', 8);
check_machine('zen4', '6.1',  12);
if (is_test_all()) {
    check_machine('zen2', $_, 8) for qw(6.12 6.1);
    check_machine('zen3', '6.1', 8);
    check_machine('zen5', '6.1', 12);
}

done_testing();
