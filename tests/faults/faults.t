#!/usr/bin/perl
# SPDX-License-Identifier: BSD-3-Clause

# Every fault gives an error, and a way on.

use v5.36;

use FindBin;
use lib "$FindBin::Bin/../lib";

use Lab qw(boot each_kernel relay_tap);
use Test::More;

each_kernel sub ($linux) {
    my $guest = boot(
        'snbep', {},
        shortage => 'build/tests/faults/shortage',
        provoked => 'build/tests/faults/faults_provoked',
        hotplug  => 'build/tests/faults/faults_hotplug' . ($linux eq 'newest' ? q{} : ' --moves'),
        raced    => 'build/tests/faults/interrupted',
        regions  => 'build/tests/papi/regions 8',
        served   => '. tests/lib/broker.sh; start main >&2; '
          . 'through main build/tests/broker/without_bpf build/tests/faults/interrupted',
    );

    relay_tap('allocations and system calls fail',  $guest->{shortage});
    relay_tap('each fault, and recovering from it', $guest->{provoked});
    relay_tap('CPUs go offline',                    $guest->{hotplug});
    relay_tap('signals, threads and their ends',    $guest->{raced});
    relay_tap('the same while a broker reads',      $guest->{served});
    relay_tap('regions that follow each other',     $guest->{regions});
};

# Here the weights come from sysfs, so a file that could not be read might change a count.
my $guest = boot('unknown', {}, shortage => 'build/tests/faults/shortage --first-use');
relay_tap('they fail on a CPU that is known by its aliases', $guest->{shortage});

# NTP slews the clock that programs see, and without a usable TSC perf's times follow it.
$guest = boot(
    'spr', { APPEND => 'tsc=unstable clocksource=hpet' },
    map { $_ => "echo reset >/proc/mcsim/ctl; /.lab/busybox adjtimex -q -t $_ && build/tests/papi/regions 16" } 9950, 10_050
);
relay_tap("with a tick of $_ microseconds in place of 10000", $guest->{$_}) for sort keys %{$guest};

done_testing();
