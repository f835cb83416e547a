#!/usr/bin/perl
# SPDX-License-Identifier: BSD-3-Clause
# A sum is refused if a socket or a die with memory is dead or offline, and on no ordinary machine.

use v5.36;

use Cli      qw(records counts findings ctl);
use JSON::PP qw(decode_json);
use Lab      qw(boot quote long_subtest);
use Test::More;
use Traffic qw(counting check_counts);

my $CPUS    = '/sys/devices/system/cpu';
my $PMUS    = '/sys/bus/event_source/devices';
my @TRAFFIC = ('traffic 1000 0');
my $STAT    = 'papi_memctl stat --json';
my $INJECT  = 'sh -c ' . quote(ctl(@TRAFFIC));
my $DOCTOR  = 'papi_memctl doctor --json';
my $DEAD    = qr/leave out socket 1, which has memory .*clock runs.*map the registers/;
my $LATE    = qr/socket 1, which has memory .*clock runs.*map the registers/;

sub totals ($step) { return (records($step->{stderr}))[-1] // { values => [] } }

sub offline (@cpus) {
    return join q{}, map { "echo 0 >$CPUS/cpu$_/online; " } @cpus;
}

sub online (@cpus) { return offline(@cpus) =~ s/echo 0/echo 1/gr }

# Returns a command that shows this distance between the two NUMA nodes.
sub distance ($remote) {
    my @rows = ("10 $remote", "$remote 10");
    return join q{},
      map { "echo $rows[$_] >/tmp/row$_; mount --bind /tmp/row$_ /sys/devices/system/node/node$_/distance; " } 0, 1;
}

# Runs the command while perf has every general counter of each channel, and perhaps the fixed one.
sub beside_perf ($modifier, $with_fixed, $command) {
    my @terms = ((map { "event=5,umask=$_" } 1 .. 4), $with_fixed ? 'event=0xff' : ());
    return 'perf stat -a -o /dev/null -e ' . join(q{,}, map { "uncore_imc/$_/$modifier" } @terms) . " $command";
}

# Runs count_traffic so that perf pins the counters while it adds its events, and ends before it starts.
sub after_perf ($with_fixed) { return beside_perf('D', $with_fixed, 'env END_PARENT=1 %s | cat') }

# Runs the command in a cpuset of one CPU.
sub confined ($cpu, $command) {
    return '(cd /sys/fs/cgroup && mount -t cgroup2 none . && cd /sys/fs/cgroup && echo +cpuset >cgroup.subtree_control && '
      . "mkdir job && echo $cpu >job/cpuset.cpus) && "
      . "(echo 0 >/sys/fs/cgroup/job/cgroup.procs && [[ \$(nproc) == 1 ]] && $command)";
}

# Runs the command without root, through a broker.
sub brokered ($command) {
    return "source tests/lib/broker.sh; start main >&2; through main $command; stop main";
}

# Returns a command that shows a copy of the PMUs' folders in their place, changed by these commands.
sub with_pmus ($changes) {
    return "mkdir /tmp/pmus; cd /tmp/pmus; cp -rH $PMUS/{uncore_imc,arm_dmc}* . 2>/dev/null; $changes; "
      . "cd - >/dev/null; mount --bind /tmp/pmus $PMUS; ";
}

# check(MACHINE, {SETTING => VALUE}, NAME => [FORMAT, SET], NAME => COMMAND, ...) counts each set in
# the place of its format's %s, and returns all steps.
sub check ($machine, $settings, @steps) {
    my %sets;
    for my $at (grep { ref $steps[$_] } keys @steps) {
        my ($format, $wanted) = @{ $steps[$at] };
        $sets{ $steps[ $at - 1 ] } = $wanted;
        $steps[$at] = $format =~ s/%s/counting(\@TRAFFIC, $wanted)/er;
    }
    my $guest = boot($machine, $settings, @steps);
    check_counts("$machine, $_", $guest->{$_}, $sets{$_}) for sort keys %sets;
    return $guest;
}

subtest 'a dead socket' => sub {
    my $guest = check(
        'spr', { CHANNELS => '0x3', UNMAPPED => '0x1,0x3' },
        'beside one whose first channel is empty' => [ '%s', { READS => $DEAD, 'READS:socket=0' => 1000 } ],
        'while perf has all five counters'        => [ beside_perf(q{}, 1, '%s'), { READS => $DEAD } ],
        'while perf has pinned four'              => [ beside_perf('D', 0, '%s'), { READS => $DEAD } ],
        q{for a broker's client} => [ brokered('%s'), { READS => $DEAD, 'READS:socket=0' => 1000 } ],
        'after perf has pinned all five' => [ after_perf(1), { READS => $LATE } ],
        'as the live one does then'      => [ after_perf(1), { 'READS:socket=0' => 1000 } ],
        'through a broker that started meanwhile' => [
            beside_perf('D', 1, q{bash -c 'source tests/lib/broker.sh; start main' >&2; })
              . 'source tests/lib/broker.sh; through main %s; stop main',
            { READS => $LATE }
        ],
        stat   => "$STAT $INJECT",
        doctor => $DOCTOR,
        bogus  => with_pmus('cp -r uncore_imc_0 uncore_type_14_0; echo 999 >uncore_type_14_0/type') . $DOCTOR,
    );
    like $guest->{stat}{stderr}, $DEAD, 'stat says why';
    isnt $guest->{stat}{status}, 0, 'and fails';
    like findings($guest->{doctor}, 'pmus'), qr/^problem: .*$DEAD/, 'as does doctor';
    like findings($guest->{bogus}, 'pmus'), qr/^problem: cannot open a counter of HBM channel 0/,
      'which also survives a PMU that is only a folder';
};

subtest 'offline CPUs' => sub {
    my $guest = check(
        'skx', {},
        'in a cpuset without a CPU that reads' => [ confined(1, '%s'), { READS => 12_000 } ],
        'with half of each socket offline' => [ offline(1, 2) . '%s', { READS => 12_000 } ],
        'with a socket offline, and no NUMA' =>
          [ online(1) . offline(3) . '%s', { READS => qr/all CPUs of a socket/, 'READS:socket=0' => 6000 } ],
        doctor => $DOCTOR,
    );
    like decode_json($guest->{doctor}{stdout})->{fix}, qr/chcpu --enable/, 'doctor has the fix';

    my $refusal = qr/all CPUs of a die are offline/;
    check(
        'skx', { DIES => 2, CORES => 1, NODES => 1 },
        'with a die offline' =>
          [ offline(3) . '%s', { READS => $refusal, 'READS:socket=1' => $refusal, 'READS:socket=0' => 12_000 } ]
    );
};

long_subtest 'empty channels, and other users' => sub {
    my $guest = check(
        'icx', { CHANNELS => '0x008,0x400' },
        'with one channel to a socket' => [ '%s', { READS => 2000 } ],
        beside => beside_perf(q{}, 1, "$STAT true"),
        pinned => beside_perf('D', 1, "$STAT true"),
        clocks => "$STAT --per-channel -e UNC_M_CLOCKTICKS,UNC_M_HCLOCKTICKS sleep 0.2",
        doctor => $DOCTOR,
    );
    is counts(totals($guest->{beside}))->{READ_BYTES}, 0, 'it counts while perf has all five counters';
    like $guest->{pinned}{stderr}, qr/pinned/, 'and does not call them dead if they are pinned';

    my $got = counts(totals($guest->{clocks}));
    cmp_ok $got->{"UNC_M_$_ 0 3"}, '>=', 2e8, "the model's $_ need no traffic" for qw(CLOCKTICKS HCLOCKTICKS);
    is "@{[ sort { $a <=> $b } map { /^UNC_M_CLOCKTICKS 0 (\d+)/ } keys %{$got} ]}", '0 1 3 4 6 7 9 10',
      'spare boxes have no rows';
    like findings($guest->{doctor}, 'pmus'), qr/^ok: 2 sockets, 16 iMC channels/, 'and are not channels';
};

long_subtest 'other dead boxes' => sub {
    check(
        'gnr', { LINUX => '6.1', UNMAPPED => '0,0xfff' },
        'without a fixed counter'    => [ '%s', { READS => $DEAD, 'READS:socket=0' => 12_000 } ],
        'after perf has pinned four' => [ after_perf(0) =~ s/uncore_imc/uncore_type_6/gr, { READS => $LATE } ],
        'sharing all four with stat' =>
          [ "$STAT -e READS:socket=0 -e WRITES:socket=0 %s", { 'READS:socket=0' => 12_000 } ],
    );
    my $unlisted = check(
        'unknown', {},
        alive => "$STAT true",
        dead  => with_pmus('for each in */events/clockticks; do echo event=0x77 >$each; done') . "$STAT true",
    );
    is $unlisted->{alive}{status}, 0, 'an unlisted CPU counts';
    like $unlisted->{dead}{stderr}, qr/none has a clock that runs/, q{unless the kernel's clockticks stand still};
    check('icx', { DIES => 2, CORES => 1, UNMAPPED => '0,0,0,0xfff' },
        'with a dead die' => [ '%s', { 'READS:socket=1' => qr/a die of socket 1/, 'READS:socket=0' => 16_000 } ]);
    check('spr-hbm', { UNMAPPED => '0,0xffffffff00' },
        'with dead HBM' => [ '%s', { READ_BYTES => qr/socket 1, which has memory but no HBM channel/ } ]);
    check('spr-hbm', { HBM => 'only', CHANNELS => '0x1ff', UNMAPPED => '0xff' },
        'with HBM beside empty DDR channels' => [ '%s', { READ_BYTES => 2 * 64_000 } ]);
    like check('spr', { UNMAPPED => '0xff' }, stat => "$STAT true")->{stat}{stderr},
      qr/none has a clock that runs/, 'a machine without a live box';
};

long_subtest 'distances that mislead' => sub {
    check('wsmex', { NODES => 1 },
        'with a near socket offline' => [ distance(12) . offline(2, 3) . '%s', { READS => qr/NUMA node 1 are offline/ } ]);
    check('hswep', { SOCKETS => 1, NODES => 2 },
        'with a far cluster offline' => [ distance(21) . offline(1) . '%s', { READS => 8000 } ]);
};

long_subtest 'other kernels and processors' => sub {
    my $guest = check('zen4', {}, dies => "$STAT --per-die -e READS $INJECT");
    is_deeply counts(totals($guest->{dies})), { READS => 24_000, 'READS 0' => 12_000, 'READS 1' => 12_000 },
      q{AMD's channels are on no die};

    my $reload = '/.lab/busybox rmmod arm_dmc620_pmu && taskset 4 /.lab/busybox insmod /.lab/modules/arm_dmc620_pmu.ko || exit; ';
    check(
        'altra', {},
        'without cpumask files, and read on CPU 2' =>
          [ $reload . with_pmus('rm */cpumask') . '%s', { READS => 16_000 } ],
        'and through a broker' => [ brokered('%s'), { 'READS:socket=1' => 8000 } ]
    );
    $guest = check(
        'icx', { CPU_EXTRA => ',model=108', SOCKETS => 1, CHANNELS => '0x7' },
        'as Ice Lake-D' => [ '%s', { READS => 3000, 'CAS_COUNT_RD:MBOX2C0' => 1000 } ],
        doctor          => $DOCTOR,
    );
    is decode_json($guest->{doctor}{stdout})->{boxes}[2]{channel}, 2, 'doctor lists its third channel';
};

done_testing();
