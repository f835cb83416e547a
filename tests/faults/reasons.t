#!/usr/bin/perl
# SPDX-License-Identifier: BSD-3-Clause

# A trial open decides who may count, and a refusal names its cause and a remedy.

use v5.36;

use FindBin;
use lib "$FindBin::Bin/../lib";

use Lab        qw(boot as_nobody is_test_all);
use List::Util qw(pairs);
use Test::More;

my $ADD     = 'build/tests/faults/faults_first_add';
my $AVAIL   = q{papi_component_avail | grep -A1 -m1 'Name: *memctl'};
my $COUNTED = qr/\Acounted 8$/;
my $DENIED  = qr/permission.*perf_event_paranoid/;

my %AS = (
    'root'                  => $ADD,
    'nobody'                => as_nobody($ADD),
    'root without its caps' => "setpriv --bounding-set=-all --inh-caps=-all $ADD",
    'nobody with PERFMON'   => 'setpriv --reuid=nobody --regid=nogroup --clear-groups '
      . "--inh-caps=+perfmon --ambient-caps=+perfmon $ADD",
);

# Who, at which perf_event_paranoid, and whether they may. Debian's level 3 wants CAP_SYS_ADMIN.
my @access = (
    (map { ['nobody',                $_, $_ <= 0] } -1 .. 3),
    (map { ['root',                  $_, 1] } -1, 3),
    (map { ['root without its caps', $_, $_ <= 0] } 0, 2),
    (map { ['nobody with PERFMON',   $_, $_ <= 2] } 1 .. 3),
);

sub at_level ($level, $command) {
    return "echo $level >/proc/sys/kernel/perf_event_paranoid && $command";
}

sub says ($guest, $cause, $reason) {
    like $guest->{add}{stdout},   qr/\A(refused|denied): .*$reason/, "$cause: after a failed add";
    like $guest->{avail}{stdout}, qr/Disabled: .*$reason/, "$cause: in papi_component_avail";
    return;
}

my $guest = boot(
    'snbep', {},
    (map { ("@{$_}[0, 1]" => at_level($_->[1], $AS{ $_->[0] })) } @access),
    add   => at_level(2, as_nobody($ADD)),
    avail => as_nobody($AVAIL),
);
for my $case (@access) {
    my ($who, $level, $may) = @{$case};
    like $guest->{"$who $level"}{stdout}, $may ? $COUNTED : qr/\Adenied: .*$DENIED/,
      "$who " . ($may ? 'counts' : 'is denied') . " at level $level";
}
says($guest, 'no permission', $DENIED);

my @absences = (
    'a virtual machine' => ['snbep', { CPU_EXTRA => ',hypervisor=on' }, qr/virtual.*bare metal/],
    'a missing driver'  => ['snbep', { UNCORE => 0 }, qr/no driver.*modprobe intel-uncore.*too old/],
    'an unknown CPU'    => ['unknown-bare', {}, qr/unknown CPU.*model 250.*does not support it yet.*doctor --json/],
);
push @absences,
  'a Ryzen with Zen 3' => ['zen3', { CPU_EXTRA => ',model=33' }, qr/does not support Ryzen.*no source says/],
  'a Ryzen with Zen 4 on an old kernel' =>
  ['zen4', { CPU_EXTRA => ',model=97', LINUX => '6.1' }, qr/no amd_umc PMU.*kernel is too old/]
  if is_test_all();
for my $absence (pairs @absences) {
    my ($machine, $settings, $reason) = @{ $absence->value };
    $guest = boot(
        $machine, $settings,
        add    => $ADD,
        avail  => $AVAIL,
        stat   => 'papi_memctl stat -- true',
        doctor => 'papi_memctl doctor --json',
    );
    says($guest, $absence->key, $reason);
    like $guest->{stat}{stderr},   $reason, $absence->key . ': in stat';
    like $guest->{doctor}{stdout}, $reason, $absence->key . ': in doctor';
}

done_testing();
