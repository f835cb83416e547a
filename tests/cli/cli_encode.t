#!/usr/bin/perl
# SPDX-License-Identifier: BSD-3-Clause
# What encode and plan print, counted by perf stat, against the model's true totals.

use v5.36;

use Cli        qw(ctl);
use JSON::PP   qw(decode_json);
use Lab        qw(boot quote);
use List::Util qw(pairkeys pairs sum0);
use Test::More;

# On each channel: 100 + 50 + 30 + 20 reads and 7 writes; 50 hits, 137 empties and 20 conflicts.
my $inject = 'sh -c ' . quote(ctl('traffic 100 7', 'rows 50 30 20'));

# A carrier, two types of box, PMUs whose names start alike, and PMUs numbered across sockets.
my %cases = (
    wsmex => [
        ROW_EMPTIES                     => 4 * 137,
        TOTAL_BYTES                     => 4 * 64 * 207,
        'DRAM_CMD:CAS_WR_CLS:channel=1' => 2 * 7,
    ],
    icx  => [ ROW_HITS    => 16 * 50,       WRITE_BYTES      => 16 * 64 * 7 ],
    zen4 => [ TOTAL_BYTES => 24 * 64 * 207, 'READS:socket=1' => 12 * 200 ],
);

# Counts by encoding, summed over the PMUs' numbers. Every one must have run all the time.
sub perf_counts ($step) {
    my %counts;
    for my $line (split /\n/, $step->{stderr}) {
        my ($count, undef, $name, undef, $share) = split /;/, $line;
        next if !defined $share;
        is $share, '100.00', "$name ran";
        $counts{ $name =~ s{_\d+/}{/}r } += $count;
    }
    return \%counts;
}

sub check_machine ($machine, @more_steps) {
    my @events = pairkeys @{ $cases{$machine} };
    my $guest  = boot(
        $machine, { CORES => 1 },
        sums => "papi_memctl encode --json @events",
        (map { $_ => qq{perf stat -a -x';' -e "\$(papi_memctl encode $_ 2>/dev/null)" $inject} } @events),
        @more_steps,
    );
    my @encoded = @{ decode_json($guest->{sums}{stdout})->{events} };
    for my $case (pairs @{ $cases{$machine} }) {
        my $counts   = perf_counts($guest->{ $case->key });
        my @counters = grep { !$_->{carrier} } @{ shift(@encoded)->{counters} };
        is sum0(map { $_->{weight} * $counts->{ $_->{encoding} } } @counters), $case->value,
          "$machine: " . $case->key;
    }
    return $guest;
}

# Each encoded alone, these two disagree about the FVC register, and the kernel would rotate them.
my $guest = check_machine(
    'wsmex',
    merged => q{eval "$(papi_memctl plan BBOX_CMDS:WRITES MEM_ECC_ERR | grep 'perf stat')" }
      . q{"-x';'" } . quote($inject),
    wrap => ctl('clear') . q{; perf stat -a -e "$(papi_memctl encode READS)" true; cat /proc/mcsim/log},
);
is_deeply [ sort values %{ perf_counts($guest->{merged}) } ], [ 0, 4 * 7 ],
  q{perf counts plan's merged registers in one pass};
my @enabled = grep { $_ & 1 } map { hex } $guest->{wrap}{stdout} =~ /CTL\d <- (\w+)/g;
is scalar(grep { $_ & 0x40 } @enabled), 4, 'the kernel writes wrap_mode to all four M-boxes';

check_machine($_) for qw(icx zen4);

done_testing();
