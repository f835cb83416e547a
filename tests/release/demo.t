# SPDX-License-Identifier: BSD-3-Clause
# The demo's counts of its own traffic, in the lab, against arithmetic.

use v5.36;

use Lab     qw(require_lab);
use Project qw(root run_ok);
use Test::More;

my %ARRAYS_MOVED = (
    update => { read => 1, write => 1 },
    scale  => { read => 2, write => 1 },
    triad  => { read => 3, write => 1 },
);

sub demo (%env) {
    return run_ok('the demo succeeds', { env => { SETUP => 'no', %env } }, root('scripts/demo'))
        ->{out};
}

require_lab();

my $report = demo(LAB => undef);
if ($report =~ /^Measured on this machine/m) {
    $report = demo(LAB => 1);
}
else {
    like($report, qr/cannot be counted:\n  stream: .*\w/, 'it says why this machine will not do');
}
like($report, qr/in the lab: an emulated/, 'it says that the machine is emulated');

my ($passes, $mib) = $report =~ /^(\d+) passes over arrays of (\d+) MiB$/m;
ok($passes && $mib, 'it states the work done') or diag $report;

for my $kernel (sort keys %ARRAYS_MOVED) {
    for my $direction (qw(read write)) {
        my $bytes = $passes * $mib * 2**20 * $ARRAYS_MOVED{$kernel}{$direction};
        my ($measured, $expected) = $report =~ /^$kernel +$direction +(\d+) +(\d+) /m;

        is($expected, $bytes, "$kernel: expected $direction bytes");
        cmp_ok(abs($measured / $bytes - 1), '<', 0.02, "$kernel: $direction bytes within 2%");
    }
}

done_testing;
