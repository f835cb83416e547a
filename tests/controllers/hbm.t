#!/usr/bin/perl
# SPDX-License-Identifier: BSD-3-Clause
# Xeon Max and Knights Landing through the real driver, in each mode of their HBM.

use v5.36;

use Cli        qw(check_stats nested_stats);
use Lab        qw(boot is_test_all);
use List::Util qw(sum0);
use Test::More;
use Traffic qw(check_counts counting);

# The model numbers the HBM's boxes after the DDR's. `commands` is how many of them move a line.
my %MACHINES = (
    'spr-hbm' => { sockets => [0, 1], ddr => 8, hbm => 32, commands => 2 },
    knl       => { sockets => [0],    ddr => 6, hbm => 8,  commands => 1 },
);
my $SHARERS = 5;    # more than any box has counters

sub boxes_of ($machine, $mode) {
    my @boxes;
    for my $socket (@{ $machine->{sockets} }) {
        for my $box (($mode eq 'only' ? $machine->{ddr} : 0) .. $machine->{ddr} + $machine->{hbm} - 1) {
            my $is_hbm = $box >= $machine->{ddr};
            push @boxes, {
                place   => "$socket $box",
                socket  => $socket,
                memory  => $is_hbm ? 'hbm'                  : 'ddr',
                channel => $is_hbm ? $box - $machine->{ddr} : $box,
                node    => $socket + ($is_hbm && $mode eq 'flat' ? @{ $machine->{sockets} } : 0),
                reads   => 100_003 * ($socket + 1) + 1_009 * $box**2,
                writes  => 7_001 * ($box + 1) + 53 * $socket,
            };
        }
    }
    return @boxes;
}

# The lines that moved in one direction on the boxes that a scope such as ":socket=1" chooses.
sub lines ($boxes, $mode, $direction, $scope) {
    my %chosen = ($mode eq 'cache' ? (memory => 'ddr') : (), $scope =~ /:(\w+)=(\w+)/g);
    my $is_chosen = sub ($box) { !grep { $box->{$_} ne $chosen{$_} } keys %chosen };
    return sum0 map { $_->{$direction} } grep { $is_chosen->($_) } @{$boxes};
}

sub expectations ($machine, $mode, @boxes) {
    my @scopes = (q{}, ':memory=hbm', ':socket=0', ':channel=5', ':memory=hbm:channel=7');
    push @scopes, ':memory=ddr' if $mode ne 'only';
    push @scopes, map { ":node=$_->{node}" } @boxes;

    my %expected;
    for my $scope (@scopes) {
        my ($reads, $writes) = map { lines(\@boxes, $mode, $_, $scope) } qw(reads writes);
        $expected{"READ_BYTES$scope"}  = 64 * $reads;
        $expected{"WRITE_BYTES$scope"} = 64 * $writes;
        $expected{"TOTAL_BYTES$scope"} = 64 * ($reads + $writes);
    }
    $expected{'READS:memory=hbm'} = $machine->{commands} * lines(\@boxes, $mode, 'reads', ':memory=hbm');
    $expected{'READS:memory=ddr'} = qr/no counters for ':memory=ddr'/ if $mode eq 'only';
    return \%expected;
}

sub check_machine ($name, $mode, $linux) {
    my $title    = "$name, $mode, Linux $linux";
    my @boxes    = boxes_of($MACHINES{$name}, $mode);
    my $expected = expectations($MACHINES{$name}, $mode, @boxes);
    my @traffic  = map { "traffic $_->{reads} $_->{writes} $_->{place}" } @boxes;
    my $counting = counting(\@traffic, $expected);
    my $guest    = boot(
        $name, { HBM => $mode, LINUX => $linux },
        direct    => $counting,
        shared    => nested_stats($SHARERS, counting(\@traffic, { READ_BYTES => undef }) . ' >&2'),
        brokered  => ". tests/lib/broker.sh; start main >&2 && through main $counting",
        described => 'papi_native_avail -e memctl:::READ_BYTES',
        $mode eq 'cache' ? (check => 'papi_memctl check', doctor => 'papi_memctl doctor') : (),
    );
    check_counts($title,                      $guest->{direct},   $expected);
    check_counts("$title, through the broker", $guest->{brokered}, $expected);
    my %bytes = %{$expected}{qw(READ_BYTES WRITE_BYTES)};
    check_stats($guest->{shared}, $SHARERS, \%bytes, "$title: $SHARERS processes share the counters");
    is(!!($guest->{described}{stdout} =~ s/[\s|]+/ /gr =~ /is a cache here/),
        $mode eq 'cache', "$title: the description says whether the HBM is left out");
    return if $mode ne 'cache';
    like($guest->{check}{stderr}, qr/the HBM is a cache here/, "$title: check gives no false verdict");
    is($guest->{doctor}{status}, 0, "$title: a trial that never reaches the DDR is no problem");
    return;
}

if (is_test_all()) {
    for my $name (sort keys %MACHINES) {
        check_machine($name, $_, '6.12') for qw(flat cache only);
        check_machine($name, 'flat', '6.1');
    }
}
else {
    check_machine('spr-hbm', 'flat',  '6.12');
    check_machine('knl',     'cache', '6.12');
}

done_testing();
