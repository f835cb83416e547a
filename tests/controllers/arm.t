#!/usr/bin/perl
# SPDX-License-Identifier: BSD-3-Clause
# The Arm and POWER machines, with one boot for each: exact counts, stat, doctor, sharing and the
# broker. `make test-all` runs every machine, check on each, and the arm64 guest.
# CONTROLLERS='grace kunpeng/arm64' runs only some.

use v5.36;

use Cli        qw(check_stats ctl nested_stats);
use JSON::PP   qw(decode_json);
use Lab        qw(boot is_test_all quote);
use List::Util qw(any pairs sum0);
use Test::More;
use Traffic qw(check_counts counting);

my @USUAL   = qw(altra cmn power10);
my @BYTES   = qw(READ_BYTES WRITE_BYTES TOTAL_BYTES);
my @ALL     = (@BYTES, qw(READS WRITES ROW_HITS));
my $PERF    = q{perf stat -a -e "$(papi_memctl encode TOTAL_BYTES)" true};
my $STEP    = 8192;    # lines, of which one count is made on POWER10
my $SHARERS = 9;       # more than any box has counters

# `boxes` is the model's for each die. `same` has other spellings, each with the event, socket and
# channel that it equals. `offline` is the answer for TOTAL_BYTES:socket=0 once `cpus` are offline.
my @MACHINES = (
    grace => {
        boxes  => 1,
        events => \@BYTES,
        same   => { 'nvidia_scf_pmu_1/cmem_wr_total_bytes/' => ['WRITE_BYTES', 1] },
        note   => qr/CPU traffic only/,
        option => qr/CONFIG_NVIDIA_CORESIGHT_PMU_ARCH_SYSTEM_PMU/,
    },
    vera => {
        boxes  => 1,
        events => \@BYTES,
        same   => { 'nvidia_ucf_pmu/mem_bytes_rd,dst_loc_cmem=1/' => ['READ_BYTES'] },
    },
    cmn => {
        boxes    => 8,
        is_whole => 1,
        events   => ['TOTAL_BYTES'],
        refused  => { 'arm_cmn/type=0x7770,eventid=0/' => qr/no published event/ },
        offline  => [[2, 3], qr/does not say which socket/],
        option   => qr/CONFIG_ARM_CMN/,
    },
    'cmn-hns' => { boxes => 8, is_whole => 1, events => ['TOTAL_BYTES'] },
    kunpeng   => {
        boxes   => 4,
        dies    => 2,
        events  => \@ALL,
        same    => { 'hisi_sccl7_ddrc1/flux_rcmd/' => ['READS', 1, 5] },
        offline => [[3], qr/would leave a die out/],
        option  => qr/CONFIG_HISI_PMU/,
    },
    'kunpeng-v2' => { boxes => 8, dies => 2, events => \@BYTES },
    ampereone    => {
        boxes  => 16,
        events => \@ALL,
        same   => { 'ampere_mcu_pmu_18/wr_wra_sent/' => ['WRITES', 1, 2] },
    },
    altra => {
        boxes  => 8,
        events => \@ALL,
        same   => { 'arm_dmc620_50008cc00/clkdiv2_rdwr,mask=1,match=1/' => ['WRITES', 1, 3] },
        option => qr/CONFIG_ARM_DMC620_PMU/,
    },
    power9 => {
        boxes  => 8,
        events => \@BYTES,
        same   => { 'nest_mba3_imc/PM_MBA3_READ_BYTES/' => ['READS', undef, 3] },
    },
    power10 => { boxes => 4, events => \@BYTES, note => qr/short regions are unreliable/ },
);

# ---- What the model is told, and what that comes to ----

# A box has traffic that differs from every other's, and enough to overflow a 32-bit counter.
sub box ($machine, $die, $number) {
    my $dies = $machine->{dies} // 1;
    my %box  = (
        place    => "$die $number",
        node     => $die,
        socket   => int($die / $dies),
        channel  => $machine->{is_whole} ? 0 : $die % $dies * $machine->{boxes} + $number,
        ROW_HITS => $STEP * (1_009 * ($die + 1) + 17 * $number**2),
        empties  => $STEP * (7 + $number),
        WRITES   => $STEP * (9_001 + 101 * $number + 3 * $die),
    );
    $box{READS}       = $box{ROW_HITS} + $box{empties};
    $box{READ_BYTES}  = 64 * $box{READS};
    $box{WRITE_BYTES} = 64 * $box{WRITES};
    $box{TOTAL_BYTES} = $box{READ_BYTES} + $box{WRITE_BYTES};
    return \%box;
}

sub boxes_of ($machine) {
    my @boxes;
    for my $die (0 .. 2 * ($machine->{dies} // 1) - 1) {
        push @boxes, map { box($machine, $die, $_) } 0 .. $machine->{boxes} - 1;
    }
    return \@boxes;
}

sub traffic ($boxes) {
    return map { ("rows $_->{ROW_HITS} $_->{empties} 0 $_->{place}", "traffic 0 $_->{WRITES} $_->{place}") }
      @{$boxes};
}

sub total ($boxes, $event, $socket = undef, $channel = undef) {
    return sum0 map { $_->{$event} }
      grep { $_->{socket} == ($socket // $_->{socket}) }
      grep { $_->{channel} == ($channel // $_->{channel}) } @{$boxes};
}

sub expected ($machine, $boxes) {
    my %counts = map { $_ => total($boxes, $_) } @{ $machine->{events} };
    for my $box (@{$boxes}) {
        my ($socket, $channel, $node) = @{$box}{qw(socket channel node)};
        $counts{"TOTAL_BYTES:socket=$socket"} = total($boxes, 'TOTAL_BYTES', $socket);
        $counts{"TOTAL_BYTES:node=$node"} += $box->{TOTAL_BYTES};
        $counts{"TOTAL_BYTES:socket=$socket:channel=$channel"} += $box->{TOTAL_BYTES};
    }
    $counts{$_} = total($boxes, @{ $machine->{same}{$_} }) for keys %{ $machine->{same} // {} };
    $counts{$_} //= qr/has no event '$_', since/ for @ALL;
    return { %counts, %{ $machine->{refused} // {} } };
}

# ---- Steps ----

sub after_offline ($machine) {
    return { 'TOTAL_BYTES:socket=0' => $machine->{offline}[1] };
}

sub steps ($machine, $boxes) {
    my $inject = quote('sh', '-c', ctl(traffic($boxes)));
    my @steps  = (
        counts => counting([traffic($boxes)], expected($machine, $boxes)),
        text   => 'papi_memctl stat -- true',
        shared => nested_stats($SHARERS, $inject),
        broker => '. tests/lib/broker.sh; start main >&2 && through main ' . nested_stats(2, $inject),
        doctor => ctl('rate 100 30') . '; papi_memctl doctor --json',
    );
    my $offline = join q{},
      map { "echo 0 >/sys/devices/system/cpu/cpu$_/online; " } @{ $machine->{offline}[0] // [] };
    return @steps, $offline ? (offline => $offline . counting([], after_offline($machine))) : ();
}

sub findings ($step, @checks) {
    my %status = map { $_->{check} => $_->{status} } @{ decode_json($step->{stdout})->{checks} };
    return @status{@checks};
}

sub check_machine ($name, $machine, %settings) {
    my $boxes = boxes_of($machine);
    my @perf  = $settings{GUEST} ? () : (perf => $PERF);    # The arm64 guest has no perf.
    my $guest = boot($name, \%settings, @perf, steps($machine, $boxes));
    my %bytes = map { $_ => total($boxes, $_) } $machine->{is_whole} ? 'TOTAL_BYTES' : qw(READ_BYTES WRITE_BYTES);

    check_counts($name, $guest->{counts}, expected($machine, $boxes));
    check_stats($guest->{shared}, $SHARERS, \%bytes, "$SHARERS processes share the counters");
    check_stats($guest->{broker}, 2,        \%bytes, 'and two count through the broker');
    is($guest->{$_}{status}, 0, "$_: status") || diag @{ $guest->{$_} }{qw(stdout stderr)}
      for grep { $guest->{$_} } qw(perf text doctor);
    is_deeply([findings($guest->{doctor}, 'other users', 'trial')], [qw(ok ok)], 'doctor finds it idle, and counts');
    if ($machine->{note}) {
        like("@{ $guest->{$_} }{qw(stdout stderr)}" =~ s/\s+/ /gr, $machine->{note}, "$_ says what is covered")
          for qw(text doctor);
    }
    check_counts('with CPUs offline', $guest->{offline}, after_offline($machine)) if $guest->{offline};
    return;
}

# The arrays are large beside the steps in which POWER10 counts.
sub check_self_test ($name, $machine) {
    my %settings = (TRAFFIC => 'guest', LLC_KIB => 64, CORES => 1);
    my $size     = $name eq 'power10' ? 32 : 2;
    my $step     = boot($name, \%settings, check => "papi_memctl check --json --size $size")->{check};
    return like($step->{stdout}, qr/"verdict": *"pass"/, 'check passes')
      || diag $step->{stdout}, $step->{stderr};
}

sub check_refusal ($name, $settings, $reason, $what) {
    my $refused = { TOTAL_BYTES => $reason };
    my $guest   = boot($name, $settings, counts => counting([], $refused), doctor => 'papi_memctl doctor --json');
    check_counts($what, $guest->{counts}, $refused);
    isnt($guest->{doctor}{status}, 0, 'doctor finds a problem');
    return like($guest->{doctor}{stdout}, $reason, 'and gives that reason');
}

# Debian's kernel has the mesh's driver and lacks the controllers'.
sub check_fallback ($machine) {
    my $boxes = boxes_of($machine);
    my $total = { TOTAL_BYTES => total($boxes, 'TOTAL_BYTES') };
    my $guest = boot(
        'altra', { UNCORE => 0 },
        counts => '/.lab/busybox insmod /.lab/modules/arm-cmn.ko; ' . counting([traffic($boxes)], $total),
        doctor => 'papi_memctl doctor --json',
    );
    check_counts('through the mesh', $guest->{counts}, $total);
    return like($guest->{doctor}{stdout}, $machine->{option}, 'doctor says what would tell more');
}

sub is_chosen ($name) {
    return any { $_ eq $name } split q{ }, $ENV{CONTROLLERS} if $ENV{CONTROLLERS};
    return is_test_all() || any { $_ eq $name } @USUAL;
}

sub run_if_chosen ($name, $test, @arguments) {
    return is_chosen($name) && subtest($name, $test, @arguments);
}

my %MACHINE = @MACHINES;
for my $pair (pairs @MACHINES) {
    my ($name, $machine) = @{$pair};
    run_if_chosen($name, \&check_machine, $name, $machine);
    run_if_chosen("$name/check", \&check_self_test, $name, $machine);
    next if !$machine->{option};
    run_if_chosen("$name/no-driver", \&check_refusal, $name, { UNCORE => 0 }, $machine->{option},
        'without the driver');
}
run_if_chosen("$_/arm64", \&check_machine, $_, $MACHINE{$_}, GUEST => 'arm64') for qw(grace kunpeng);
run_if_chosen('altra/mesh', \&check_fallback, $MACHINE{altra});
run_if_chosen('vera-old', \&check_refusal, 'vera-old', {}, qr/Vera needs a newer kernel/,
    q{Vera under Grace's name});

done_testing();
