#!/usr/bin/perl
# SPDX-License-Identifier: BSD-3-Clause

# Nehalem-EX and Westmere-EX under the real driver, and multiplexing on those and on an iMC.

use v5.36;

use FindBin;
use lib "$FindBin::Bin/../lib";

use Lab     qw(boot relay_tap);
use Project qw(root slurp);
use Test::More;

my $PROGRAMS = 'build/tests/allocator';

# The driver remembers the FVC slots of earlier events, so those are zeroed first.
my $LOGGED = 'oracle uncore_mbox_0 1a00 1c00 1e00 2000 >/dev/null; echo clear >/proc/mcsim/ctl;'
  . ' %s; cat /proc/mcsim/log';

sub read_vectors () {
    my @vectors;
    for my $line (grep { !/^#/ } split /\n/, slurp(root('tests/allocator/mbox-vectors.tsv'))) {
        my %vector;
        @vector{qw(number target events refused selectors registers)} = split /\t/, $line;
        push @vectors, \%vector;
    }
    return @vectors;
}

# What the log shows was last written to a register of the first box, other than a 0 to stop it.
sub written ($log, $register) {
    my @values = $log =~ /^s0 b0 \S+ $register <- (\S+)$/mg;
    @values = grep { hex } @values if $register =~ /^CTL/;
    return @values ? hex $values[-1] : undef;
}

sub check_vector ($vector, $output) {
    my @verdicts = $output =~ /^\s+0x\S+\s+(count|open: errno 22)\b/mg;
    my @events   = split q{ }, $vector->{events};
    my @expected = map { $_ == $vector->{refused} ? 'open: errno 22' : 'count' } 1 .. @events;
    is_deeply \@verdicts, \@expected, "vector $vector->{number}: the kernel's verdicts";
    return if $vector->{refused};

    my @selectors = map { sprintf '%x', written($output, "CTL$_") >> 9 } 0 .. $#events;
    is "@selectors", $vector->{selectors}, 'its selectors';
    for my $setting (split q{ }, $vector->{registers}) {
        my ($register, $value) = split /=/, $setting;
        is written($output, $register), $value eq 'unwritten' ? undef : hex $value, $setting;
    }
    return;
}

# The first two have the kernel's own turns, which need CLOCK=instructions: a box counts nothing while
# the driver rotates its passes, and a busy host would prolong that. The last lets only one pass run.
sub multiplex_steps ($machine) {
    return (
        steady    => "$PROGRAMS/multiplex $machine steady",
        multiplex => "$PROGRAMS/multiplex $machine check",
        short     => 'echo 600000 | tee /sys/bus/event_source/devices/uncore_[im][mb]*/perf_event_mux_interval_ms'
          . " >/dev/null; $PROGRAMS/multiplex $machine short",
    );
}

sub relay_multiplexing ($machine, $guest) {
    relay_tap("$machine: a steady rate",      $guest->{steady});
    relay_tap("$machine: multiplexing",       $guest->{multiplex});
    relay_tap("$machine: too short a region", $guest->{short});
    return;
}

for my $machine (qw(nhmex wsmex)) {
    my @vectors = grep { $_->{target} eq $machine } read_vectors();
    my $filter  = 'inc_sel=0xa,pld=0x500,filter_cfg_en=1,filter_match=0x1240,filter_mask=0x7ffffff';
    my $guest   = boot(
        $machine, { CLOCK => 'instructions' },
        (map { $_->{number} => sprintf $LOGGED, "oracle uncore_mbox_0 $_->{events}" } @vectors),
        filter => sprintf($LOGGED, "papi_command_line memctl:::uncore_mbox_0/$filter/"),
        counts => "$PROGRAMS/mbox_counts",
        sets   => "$PROGRAMS/mbox_sets $machine",
        multiplex_steps($machine),
    );

    check_vector($_, $guest->{ $_->{number} }{stdout}) for @vectors;
    is_deeply [map { written($guest->{filter}{stdout}, $_) } qw(ADDR_MATCH ADDR_MASK PLD CTL0)],
      [0x1240, 0x7ffffff, 0x500, 0x1441], "$machine: raw terms reach the address filter";
    like $guest->{filter}{stdout}, qr/MM_CFG <- 0x8000000000000000/, 'and turn it on';
    relay_tap("$machine: exact counts", $guest->{counts});
    relay_tap("$machine: random sets",  $guest->{sets});
    relay_multiplexing($machine, $guest);
}

relay_multiplexing('snbep', boot('snbep', { CLOCK => 'instructions' }, multiplex_steps('snbep')));

done_testing();
