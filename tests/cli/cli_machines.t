#!/usr/bin/perl
# SPDX-License-Identifier: BSD-3-Clause
# stat, doctor and check on machines that differ from the usual two sockets of exact channels.

use v5.36;

use Cli      qw(records counts findings ctl near);
use JSON::PP qw(decode_json);
use Lab      qw(boot quote long_subtest);
use Test::More;

my $stat   = 'papi_memctl stat';
my $doctor = 'papi_memctl doctor --json';
my $check  = 'taskset 1 papi_memctl check --size 1';
my %cache  = (TRAFFIC => 'guest', LLC_KIB => 64, CORES => 1);

sub inject (@commands) { return 'sh -c ' . quote(ctl(@commands)) }
sub totals ($step)     { return (records($step->{stderr}))[-1] }

subtest 'dies and nodes' => sub {
    my $traffic = inject('traffic 1000 0', 'traffic 7 0 3 1');
    my $guest   = boot(
        'skx', { DIES => 2, CORES => 1, NODES => 2 },
        dies  => "$stat --json --per-die -e READS $traffic",
        nodes => "$stat --json --per-node -e READS $traffic",
        text  => "$stat --per-node -e READS $traffic",
    );
    is_deeply counts(totals($guest->{dies})),
      { READS => 24_007, 'READS 1 3' => 6007, map { ("READS $_" => 6000) } '0 0', '0 1', '1 2' },
      q{--per-die, by the kernel's numbers};
    is_deeply counts(totals($guest->{nodes})),
      { READS => 24_007, 'READS 3' => 6007, map { ("READS $_" => 6000) } 0 .. 2 }, '--per-node';
    like $guest->{text}{stderr}, qr/^ node 3 +6007$/m, 'in text';
};

subtest 'two memories, and one that is not counted' => sub {
    my $hide = q{for pmu in /sys/bus/event_source/devices/*; do case $pmu in *hbm*) ;; }
      . q{*) ln -s "$(realpath $pmu)" /tmp/pmus ;; esac; done};
    my $guest = boot(
        'spr-hbm', { SOCKETS => 1 },
        channels => "$stat --json --per-channel -e READ_BYTES " . inject('traffic 10 0', 'traffic 1 0 0 9'),
        hide     => "mkdir /tmp/pmus; $hide; mount --bind /tmp/pmus /sys/bus/event_source/devices",
        text     => "$stat true",
        json     => "$stat --json true",
        csv      => "$stat --csv true",
        exported => "$stat --prometheus -o /tmp/text.prom true; cat /tmp/text.prom",
        doctor   => $doctor,
    );
    is_deeply [ @{ counts(totals($guest->{channels})) }{ map { "READ_BYTES 0$_" } ' ddr 1', ' hbm 1', q{} } ],
      [ 640, 704, 40 * 640 + 64 ], 'each memory has its own channels';
    like $guest->{text}{stderr},                 qr/Note: .*HBM/,  'without its PMUs, stat says that HBM is left out';
    like totals($guest->{json})->{notes}[0],     qr/HBM/,          'in JSON too';
    like $guest->{csv}{stderr},                  qr/HBM.*",[\d.]*,$/m,     'and CSV';
    like $guest->{exported}{stdout},             qr/^memctl_note_info[{]note=".*HBM/m, 'and to Prometheus';
    like findings($guest->{doctor}, 'coverage'), qr/^note: .*HBM/, 'and so does doctor';
};

subtest 'a controller that has only a total' => sub {
    my $guest = boot(
        'cmn', {%cache},
        doctor  => $doctor,
        check   => "$check --json",
        dropped => ctl('gain 0 1') . "; $check; " . ctl('reset'),
        stat    => "$stat --json --peak 10 --plot /tmp/plot.svg " . inject('traffic 7000000 3000000')
          . '; grep -o ">[a-z]*<" /tmp/plot.svg',
    );
    is $guest->{doctor}{status}, 0, 'doctor finds no problem';

    my $report = decode_json($guest->{check}{stdout});
    my $got    = counts(totals($guest->{stat}));
    is $report->{verdict}, 'pass', 'check passes';
    is_deeply [ map { [ grep { /^(?:read|write|total)$/ } keys %{$_} ] } @{ $report->{kernels} } ],
      [ (['total']) x 4 ], 'by the totals';
    like $guest->{dropped}{stdout}, qr/load .* -(?:49|50)[.]\d% +fail$/m, 'and fails where half is missing';
    is_deeply [ sort keys %{$got} ], [qw(TOTAL_BYTES peak_share total_bandwidth)], q{stat's default};
    near $got->{TOTAL_BYTES}, 16 * 1e7 * 64, 0.001, q{has the injected traffic, beside the guest's own};
    like $guest->{stat}{stdout}, qr/\A(?!.*>read<).*>total</s, 'and its plot has one line';
};

long_subtest 'a controller that only estimates' => sub {
    my $guest = boot(
        'zen2', {%cache},
        doctor => $doctor,
        rate   => ctl('rate 1000 300'),
        json   => "$stat --json -I 300 sleep 1",
        text   => "$stat --per-socket sleep 0.5",
        check  => ctl('reset') . "; $check --json",
    );
    like findings($guest->{doctor}, 'coverage'), qr/estimated/, 'doctor says so';
    is $guest->{doctor}{status},                               0,           'and finds no problem';
    is counts(totals($guest->{json}), 'status')->{READ_BYTES}, 'estimated', 'stat marks its values';
    near counts(totals($guest->{json}))->{total_bandwidth}, 16 * 1300 * 64e6, 0.1, 'and scales them';
    like $guest->{text}{stderr}, qr/READ_BYTES .*% of the time.*Note: Sums are estimated/s, 'in text';
    is decode_json($guest->{check}{stdout})->{tolerance_percent}, 5, 'check allows for the estimate';
    near $_->{read}{measured}, $_->{read}{expected}, 0.2, "$_->{kernel} is counted"
      for @{ decode_json($guest->{check}{stdout})->{kernels} };
};

done_testing();
