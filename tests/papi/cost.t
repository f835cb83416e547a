#!/usr/bin/perl
# SPDX-License-Identifier: BSD-3-Clause
# The cost of counting in system calls and memory. Times are for `make bench`.

use v5.36;

use Lab qw(boot relay_tap);
use Test::More;

my $cost  = 'build/tests/bench/cost calls';
my $steps = boot(
    'snbep', { CLOCK => 'instructions' },
    two      => "$cost READ_BYTES WRITE_BYTES",
    four     => "$cost READS WRITES UNC_M_ACT_COUNT UNC_M_RPQ_INSERTS",
    socket   => "$cost READ_BYTES:socket=0 WRITE_BYTES:socket=0",
    init     => $cost,
    unlocked => 'build/tests/papi/unlocked_reads',
    regions  => 'build/tests/papi/regions 8 exact',
);

sub row ($step, $who) {
    my ($numbers) = $steps->{$step}{stdout} =~ /^  $who +([\d ]+)$/m;
    my %row;
    @row{qw(opens read mallocs reset restart bytes)} = split q{ }, $numbers // q{};
    ok(defined $row{bytes}, "$step: $who was measured") or diag explain $steps->{$step};
    return \%row;
}

my $uncore = row(two => 'perf_event_uncore');
is_deeply([@{$uncore}{qw(opens read restart)}], [136, 16, 64], 'the yardstick is as published');

my $probes = 8;
for ([two => 8, 2], [four => 8, 4], [socket => 4, 2]) {
    my ($step, $boxes, $events) = @{$_};
    my $row = row($step => 'memctl');
    is($row->{read},    $boxes + 1, "$step: a read is one system call for each box, and one more");
    is($row->{mallocs}, 0,          "$step: and allocates nothing");
    is($row->{reset},   $boxes + 3, "$step: a reset that follows it adds two, whatever the boxes");
    cmp_ok($row->{restart}, '<=', 4 * $boxes + 10, "$step: start and stop take four for each box");
    cmp_ok($row->{opens}, '<=', $probes + $boxes * $events, "$step: each counter is opened once");
    cmp_ok($row->{bytes}, '<',  64 * 1024,                  "$step: a set is under 64 KiB");
}

my %init = $steps->{init}{stdout} =~ /system calls (with|without) memctl: (\d+)/g;
ok($init{with} && $init{with} == $init{without}, 'memctl adds no system call to PAPI_library_init');

relay_tap('no lock is held across a read()', $steps->{unlocked});
relay_tap('a reset that follows a read continues from it', $steps->{regions});

done_testing();
