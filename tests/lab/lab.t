#!/usr/bin/perl
# SPDX-License-Identifier: BSD-3-Clause

# The lab itself, without memctl: the model gives what docs/lab.md says. A few machines are booted;
# LAB_MACHINES names others. `make test-all` boots every one, on every kernel.

use v5.36;

use FindBin;
use lib "$FindBin::Bin/../lib";

use Lab        qw(boot as_nobody each_kernel has_driver is_test_all);
use List::Util qw(max min pairkeys pairvalues sum);
use Project    qw(root slurp);
use Test::More;

# `traffic 1000 300`, then `rows 50 30 20`.
my ($R, $W, $H, $E, $C) = (1100, 300, 50, 1330, 20);
my $T     = $R + $W;
my $SHOW  = '-m "traffic 1000 300" -m "rows 50 30 20"';
my $PMUS  = '/sys/bus/event_source/devices';
my $RESET = 'echo reset >/proc/mcsim/ctl';

# Groups of CONFIG => count, in the makers' encodings.
my $queues  = [11 => 2 * $R, 80 => 6 * $R, 21 => 3 * $W, 81 => 15 * $W];
my @ivbep   = ([304 => $R, c04 => $W, b01 => $E + $C, 102 => $C, ff => 4 * $T], $queues);
my @unknown = (['1000011a4' => $R, '1000022a4' => $W, '11a4' => 0]);
my @umc     = (['10a' => $R, '20a' => $W, 5 => $E + $C, 0 => 4 * $T]);
my @mbox    = (2800 => $H, 2600 => $C, '1400:60000000000' => $W, 3600 => 4 * $T);

# name => [a PMU, its groups...]
my %MODEL = (
    nhmex => ['uncore_mbox_1', ['1a00:2800' => $R, @mbox, '2a00' => $E]],
    wsmex => [
        'uncore_mbox_1',
        ['1a00:5000' => $R, @mbox],
        ['1600:29000000000000' => $R],
        ['2a00' => $E,     '2c00:800' => 0],
        ['2a00' => 3 * $E, '2c00:0'   => 0],
    ],
    snbep => [
        'uncore_imc_1',
        [304 => $R, c04 => $W,     1   => $E + $C, 102 => $C],
        [85  => $T, 43  => 2 * $T, 183 => 3 * $T,  86  => 2 * $W],
        $queues,
    ],
    (map { $_ => ['uncore_imc_1', @ivbep] } qw(ivbep hswep bdx skx)),
    icx => ['uncore_imc_1', [f04 => $R, 3004 => $W, b01 => $E + $C, c02 => $C]],
    spr => ['uncore_imc_1', [cf05 => $R, f005 => $W, ff02 => $E + $C, 8803 => $E]],
    'spr-hbm' => ['uncore_hbm_31', [cf05 => 2 * $R, f005 => 2 * $W]],
    (map { $_ => ['uncore_imc_1', [cf05 => 825, cf06 => 275, f005 => 225, f006 => 75]] } qw(gnr srf)),
    client      => ['uncore_imc',                [1      => $R, 2      => $W]],
    'client-fr' => ['uncore_imc_free_running_1', ['20ff' => $R, '30ff' => $W, '10ff' => $T]],
    adl         => ['uncore_imc_1', [22 => $R, 23 => $W]],
    (map { $_ => ['amd_df', [3847 => $T, 3047 => $R, 847 => $W, '1000038c7' => $T]] } qw(zen2 zen3)),
    (map { $_ => ['amd_umc_1',    @umc] } qw(zen4 zen5 zen6)),
    knl        => ['uncore_imc_1',     [103 => $R, 203 => $W, ff => 4 * $T]],
    grace      => ['nvidia_scf_pmu_0', ['1a5' => 2 * $R, '1db' => 64 * $W, 100000000 => 4 * $T]],
    vera       => ['nvidia_ucf_pmu_0', ['123:100' => 64 * $R, '124:100' => 64 * $W, 123 => 80 * $R]],
    'vera-old' => ['nvidia_scf_pmu_0', ['1a5' => 0, '123:100' => 0, 100000000 => 4 * $T]],
    ampereone  => ['ampere_mcu_pmu_1', [f => $R, 10 => $W, 1 => $E + $C]],
    altra      => [
        'arm_dmc620_10008c400',
        ['1:0:290' => $R, '1:1:290' => 'Invalid argument'],
        ['1:1:290' => $W], ['0:0:290' => $T],
    ],
    cmn          => ['arm_cmn_0',          [d0005 => 8 * ($T + $W), c0005 => 8 * $W]],
    'cmn-hns'    => ['arm_cmn_0',          [d0200 => 8 * ($T + $W), c0200 => 8 * $W]],
    kunpeng      => ['hisi_sccl1_ddrc1',   [1  => 2 * $R, 0  => 2 * $W, 5 => $E + $C]],
    'kunpeng-v2' => ['hisi_sccl1_ddrc2_1', [84 => 2 * $R, 83 => 2 * $W]],
    power9       => ['nest_mba1_imc',      [460 => $R, 468 => $W]],
    power10      => ['nest_mcs01_imc',     [10 => 0]],    # too little for one count
    (map { $_ => ['uncore_imc_1', @unknown] } qw(unknown unknown-bare)),
);

# Linux 6.1 has no names for the newer boxes, and no driver for AMD's UMCs.
my @zen4_df = ([f00fe5f => $R, f00ff5f => $W, '700fe5f' => 825, '20b00fedf' => 275]);
my %ON_6_1  = (
    'spr-hbm' => ['uncore_type_14_31', $MODEL{'spr-hbm'}[1]],
    (map { $_ => ['uncore_type_6_1', $MODEL{$_}[1]] } qw(gnr srf)),
    (map { $_ => ['amd_df',          @zen4_df] } qw(zen4 zen5 zen6)),
);

# Linux 5.10 drops the upper bits of the fabric's unit mask, without which no request matches.
my %ON_5_10  = map { $_ => ['amd_df', [f00fe5f => 0]] } qw(zen4 zen5 zen6);
my %ON_OLDER = ('6.1' => \%ON_6_1, '5.10' => \%ON_5_10);

# name => [a PMU, its CPU on the last socket, the die and box that it counts, reads, counts a line]
my %LAST_SOCKET = (
    knl          => ['uncore_edc_eclk_7',    0, '0 13', 101,       1],
    (map { $_ => ['amd_df', 2, '1 7', '1000030c7', 1] } qw(zen2 zen3)),
    grace        => ['nvidia_scf_pmu_1',     2, '1 0',  '1a5',     2],
    vera         => ['nvidia_ucf_pmu_1',     2, '1 0',  '123:100', 64],
    ampereone    => ['ampere_mcu_pmu_19',    2, '1 3',  'f',       1],
    altra        => ['arm_dmc620_50008c400', 0, '1 1',  '1:0:290', 1],
    cmn          => ['arm_cmn_1',            2, '1 5',  'd0005',   1],
    'cmn-hns'    => ['arm_cmn_1',            2, '1 5',  'd0200',   1],
    kunpeng      => ['hisi_sccl7_ddrc2',     3, '3 2',  1,         2],
    'kunpeng-v2' => ['hisi_sccl9_ddrc5_1',   2, '2 7',  84,        2],
    power9       => ['nest_mba7_imc',        2, '1 7',  '5a0',     1],
    power10      => ['nest_mcs23_imc',       2, '1 3',  'b0',      1 / 8192],
);

sub counts ($step) { return [$step->{stdout} =~ /(?|count (\d+)|errno \d+ \((.*)\))/g] }

# A check is a name, a command and a function that judges the command's result.
sub counting ($name, $command, @expected) {
    return [$name, $command,
        sub ($step) { is_deeply counts($step), \@expected, $name or diag explain $step }];
}

sub printing ($name, $command, $expected) {
    return [$name, $command,
        sub ($step) { is $step->{stdout}, $expected, $name or diag $step->{stderr} }];
}

sub event_checks ($machine, $linux) {
    my ($pmu, @groups) = @{ $ON_OLDER{$linux}{$machine} || $MODEL{$machine} };
    return map {
        counting("events @{[pairkeys @{$_}]}",
            "oracle $SHOW $pmu @{[pairkeys @{$_}]}", pairvalues @{$_})
    } @groups;
}

# The burst overflows a 32-bit counter many times. Box 0 of die 0 gets traffic that must not show.
sub socket_checks ($machine) {
    my ($pmu, $cpu, $place, $reads, $per_line) = @{ $LAST_SOCKET{$machine} // return () };
    my $burst  = 2**34 + 2**20;
    my $oracle = "oracle -c $cpu $pmu $reads";
    my $total  = sprintf 'grep "^s%d b%d " /proc/mcsim/totals', split q{ }, $place;
    my $judge  = sub ($step) {
        my ($before, $after) = $step->{stdout} =~ /reads=(\d+)/g;
        cmp_ok $after - $before, '>=', 3 * 200_000, 'a rate of 3 for 200 ms';
        cmp_ok abs(counts($step)->[0] - $per_line * ($after - $before)), '<', 1,
          'counts what the totals show'
          or diag explain $step;
    };
    return (
        printing("$pmu is read by CPU $cpu", "grep -ow $cpu $PMUS/$pmu/cpumask", "$cpu\n"),
        counting('a burst on its channel',
            "$oracle -m 'traffic $burst 0 $place' -m 'traffic 65536 0 0 0'", $burst * $per_line),
        ['rate', "$total; $oracle -m 'rate 3 0 $place' -w 200 -e reset; $total", $judge],
    );
}

sub clock_check () {
    my $judge = sub ($step) {
        my ($enabled, $least, $most) = $step->{stdout} =~ /^tsc\n\D*(\d+)\D+(\d+)\D+(\d+)/;
        my $agree = $enabled && $enabled > 0.999 * $least && $enabled < 1.001 * $most;
        ok $agree, "perf's time agrees with the TSC clock source" or diag explain $step;
    };
    my $source = '/sys/devices/system/clocksource/clocksource0/current_clocksource';
    return ['clock', "grep -o ^tsc $source; oracle -t uncore_imc_1 0", $judge];
}

sub rotation_check ($reads) {
    my $judge = sub ($step) {
        my @running = $step->{stdout} =~ /running (\d+)/g;
        my @enabled = $step->{stdout} =~ /enabled (\d+)/g;
        is scalar(grep { $_ > 0 } @running), 5, 'five events all get a turn on four counters';
        cmp_ok sum(@running), '<', sum(@enabled), 'but not all of the time';
    };
    return ['rotation', 'oracle -s -w 300 uncore_imc_1' . " $reads" x 5, $judge];
}

# What Intel's driver and the stand-ins must do alike.
sub shared_checks ($reads) {
    my $oracle = "oracle uncore_imc_1 $reads";
    return (
        counting('traffic for one box only',
            "$oracle -c 2 -m 'traffic 7 0 1 1' -m 'traffic 20 0 0 1' -m 'traffic 300 0 1 3'", 7),
        counting('a fifth event', $oracle . " $reads" x 4, (1000) x 4, 'Invalid argument'),
        counting('a wrap',
            "echo set 0 1 0 0xfffffffffff0 >/proc/mcsim/ctl; $oracle -m 'traffic 99 0'", 99),
        counting('a torn read', "$oracle -m 'traffic 5 0' -m 'tear 0 1 0'", 2**32 + 5),
        counting('gains of 2, 0 and 1',
            "$oracle -m 'gain 2' -m 'traffic 1 0' -m 'gain 0' -m 'traffic 10 0' "
              . "-m reset -m 'traffic 100 0'", 102),
        printing('the cpumask follows hotplug', <<~"END", "0,2\n0,3\n"),
            cat $PMUS/uncore_imc_1/cpumask
            echo 0 >/sys/devices/system/cpu/cpu2/online
            cat $PMUS/uncore_imc_1/cpumask
            END
        rotation_check($reads),
    );
}

sub rate_check () {
    my $judge = sub ($step) {
        my ($before, $after) = $step->{stdout} =~ /reads=(\d+)/g;
        cmp_ok $after - $before, '>=', 3 * 100_000, 'a rate of 3 for 100 ms';
        is_deeply counts($step), [$after - $before], 'counts what the totals show';
    };
    my $total = 'grep "^s0 b1 " /proc/mcsim/totals';
    my $stop  = '-m "rate 3 0" -w 100 -e reset';
    return ['rate', "$total; oracle $stop uncore_imc_1 304; $total", $judge];
}

my %SHAPE = (SOCKETS => 1, DIES => 2, NODES => 2);
my %EXTRA = (
    skx => [
        { CHANNELS => '0x3f,0x3e', %SHAPE },
        rate_check(), clock_check(), shared_checks('304'),
        counting('a box that the die lacks', 'oracle -c 2 uncore_imc_0 304', 'Invalid argument'),
        printing('nobody sees the checkout, and drives the model',
            as_nobody("test -r tests/lab/run && $RESET && id -un"), "nobody\n"),
        printing('bad commands are refused', <<~'END', q{}),
            for command in 'traffic 1' 'traffic 1 1 4' 'traffic 1 1 0 6' 'tear 0 0 5' 'reset 1' x; do
                if echo "$command" >/proc/mcsim/ctl; then echo "accepted: $command"; fi
            done
            END
    ],
    icx => [
        { UNMAPPED => '0,0x1', %SHAPE },
        shared_checks('f04'),
        counting('an absent channel, and one that cannot be mapped, read 0',
            'oracle uncore_imc_2 f04; oracle -c 3 uncore_imc_0 f04; oracle uncore_imc_0 f04', 0, 0, 1000),
        counting('free-running counters sum two channels',
            'oracle uncore_imc_free_running_1 20ff 21ff 22ff', 2000, 600, 'Invalid argument'),
        printing('dies and nodes', <<~'END', "0\n1\n0-1\n"),
            cd /sys/devices/system
            cat cpu/cpu3/topology/{physical_package_id,die_id} node/online
            END
    ],
    zen5 => [
        { LATE_SOCKETS => 1 },
        printing('a late socket is online, and has a fabric but no UMCs',
            "cat /sys/devices/system/cpu/online $PMUS/amd_df/cpumask; test ! -e $PMUS/amd_umc_12 && echo none",
            "0-3\n0,2\nnone\n"),
    ],
    'spr-hbm' => [
        { HBM => 'cache' },
        printing('cache mode shows in each node',
            'cat /sys/devices/system/node/node*/memory_side_cache/index1/size', "67108864\n" x 2),
    ],
    knl => [
        {},
        printing('flat mode has a node without CPUs',
            'cat /sys/devices/system/node/has_{cpu,memory}', "0\n0-1\n"),
    ],
    altra => [{}, counting('the mesh sees the traffic too', 'oracle -c 2 arm_cmn_1 d0005', 8 * 1600)],
    unknown => [{}, shared_checks('1000011a4')],
);

sub check_machines ($linux) {
    my @all = slurp(root('tests/lab/machines')) =~ /^([\w-]+) /mg;

    for my $machine (split q{ }, $ENV{LAB_MACHINES} // (is_test_all() ? "@all" : 'skx icx zen5')) {
        next if !has_driver($machine, $linux);

        # Linux 5.10 finds Ice Lake's boxes by socket, so it cannot drive that machine with two dies.
        my $is_plain = $linux eq '5.10' && $machine eq 'icx';
        my ($settings, @extra) = @{ !$is_plain && $EXTRA{$machine} || [{}] };
        my @checks = (event_checks($machine, $linux), socket_checks($machine), @extra);
        my $guest  = boot($machine, $settings, map { $_ => $checks[$_][1] } keys @checks);
        subtest $machine => sub { $checks[$_][2]->($guest->{$_}) for keys @checks };
    }
    return;
}

# The guest sleeps for longer than it may run.
sub check_instruction_clock () {
    my $guest = boot(
        'skx', { CLOCK => 'instructions', TRAFFIC => 'guest', SOCKETS => 1, CORES => 1, TIMEOUT => 600 },
        sleep => 'sleep 700; echo $SECONDS',    ## no critic (RequireInterpolationOfMetachars)
        loops => <<~'END',
            for n in 1 2 3 4; do
                start=${EPOCHREALTIME/./}
                for ((i = 0; i < 1000; i++)); do :; done
                times+=($((${EPOCHREALTIME/./} - start)))
            done
            echo "${times[@]:1}"
            END
        traffic => 'cat /proc/mcsim/totals; printf -v text %4000000s; cat /proc/mcsim/totals',
    );
    my @times  = split q{ }, $guest->{loops}{stdout};
    my @writes = $guest->{traffic}{stdout} =~ /writes=(\d+)/g;

    cmp_ok $guest->{sleep}{stdout}, '>=', 700, 'a sleep does not wait for the host';
    cmp_ok max(@times) / min(@times), '<', 1.02, 'the same work takes the same time' or diag "@times";
    cmp_ok 64 * (sum(@writes[6 .. 11]) - sum(@writes[0 .. 5])), '>', 4_000_000 - 2**20,
      "the guest's own writes are counted, less what the cache holds";
    return;
}

subtest 'the clock that counts instructions', \&check_instruction_clock;
is_test_all() ? each_kernel(\&check_machines) : check_machines('6.12');
done_testing();
