#!/usr/bin/perl
# SPDX-License-Identifier: BSD-3-Clause

# On every x86 machine and every kernel, injected traffic comes back exactly, or is refused with the
# true reason. It takes a boot for each pair, so `make test` tries just one.

use v5.36;

use Lab     qw(boot each_kernel has_driver is_test_all);
use Project qw(root slurp);
use Test::More;
use Traffic qw(check_counts counting);

my @MACHINES = slurp(root('tests/lab/machines')) =~ /^([\w-]+) +\S+ +\w+,/mg;

# Box 0 of socket 0 gets more than the others.
my @TRAFFIC = ('traffic 1000 300', 'traffic 50 7 0 0');

sub has_umcs ($linux) { return $linux eq '6.12' || $linux eq 'newest' }

sub refusal ($machine, $linux) {
    return qr/unknown CPU .*model 250/ if $machine eq 'unknown-bare';
    return qr/kernel is too old/       if !has_driver($machine, $linux) || $machine eq 'zen6' && !has_umcs($linux);
    return qr/Linux 5[.]10[.].* would drop bits/ if $machine =~ /^zen[45]/ && $linux eq '5.10';
    return;
}

# A fabric's channels take turns on its counters, so only one channel at a time is exact.
sub places ($machine, $linux) {
    my $n_channels = $machine =~ /^zen[23]/ ? 8 : $machine =~ /^zen[45]/ && !has_umcs($linux) ? 12 : 0;
    return $n_channels ? map { ":channel=$_" } 0 .. $n_channels - 1 : q{};
}

sub expected_bytes ($totals, $place) {
    my ($channel) = $place =~ /(\d+)/;
    my $n_boxes   = grep { $_ == ($channel // $_) } $totals =~ /^s\d+ b(\d+) /mg;
    my $has_first = !$channel;
    return {
        "READ_BYTES$place"  => 64 * (1000 * $n_boxes + 50 * $has_first),
        "WRITE_BYTES$place" => 64 * (300 * $n_boxes + 7 * $has_first),
    };
}

sub check_machine ($machine, $linux) {
    my @places = places($machine, $linux);
    my @sets   = map { expected_bytes(q{}, $_) } @places;
    my $guest  = boot(
        $machine, {},
        totals => 'cat /proc/mcsim/totals',
        counts => counting(\@TRAFFIC, @sets),
        listed => 'papi_native_avail --check -i memctl | grep "^| memctl:::"',
        stat   => 'papi_memctl stat -e TOTAL_BYTES -- sleep 0.2',
    );
    if (my $reason = refusal($machine, $linux)) {
        check_counts('PAPI', $guest->{counts}, { map { $_ => $reason } map { keys %{$_} } @sets });
        like $guest->{stat}{stderr}, $reason, 'and so is stat';
        return isnt $guest->{stat}{status}, 0, 'which fails';
    }
    check_counts('PAPI', $guest->{counts}, map { expected_bytes($guest->{totals}{stdout}, $_) } @places);
    like $guest->{listed}{stdout},   qr/READ_BYTES/, 'events are listed';
    unlike $guest->{listed}{stdout}, qr/<NA>/,       'and this kernel can encode them all';
    return is($guest->{stat}{status}, 0, 'stat counts') || diag $guest->{stat}{stderr};
}

sub check_machines ($linux) {
    my $names = $ENV{LAB_MACHINES} // (is_test_all() ? "@MACHINES" : 'adl');
    subtest $_, \&check_machine, $_, $linux for split q{ }, $names;
    return;
}

is_test_all() ? each_kernel(\&check_machines) : check_machines('6.12');
done_testing();
