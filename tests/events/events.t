#!/usr/bin/perl
# SPDX-License-Identifier: BSD-3-Clause
# The event tables against the real drivers: every bit that memctl accepts reaches the hardware, and
# the row events and the queues' metrics come out as the model makes them.

use v5.36;

use Cli        qw(counts ctl near records);
use Lab        qw(boot each_kernel has_driver is_test_all quote);
use List::Util qw(any pairs);
use Math::BigInt;
use Project    qw(build run);
use Test::More;

# `control` is how the model's log names the register that chooses the event.
my @MACHINES = (
    srf   => { target => 'gnr', channels => 16, rows => 1, queues => 1, always => 1 },
    spr   => { channels => 16, rows   => 1, queues => 1, always => 1 },
    gnr   => { channels => 24, rows   => 1, queues => 1 },
    icx   => { channels => 16, queues => 1, always => 1 },
    skx   => { channels => 12, queues => 1 },
    bdx   => {},
    hswep => {},
    ivbep => {},
    snbep => {},
    nhmex => { box => 'mbox', pmu => 'uncore_mbox_0' },
    wsmex => { box => 'mbox', pmu => 'uncore_mbox_0' },
    knl   => {},
    knl   => { box => 'edc', pmu => 'uncore_edc_eclk_0' },
    zen2  => { box => 'df',  pmu => 'amd_df' },
    zen4  => { box => 'df',  pmu => 'amd_df', target => 'zen4-df' },
    (map { $_ => { box => 'umc', pmu => 'amd_umc_0' } } qw(zen4 zen5 zen6)),
    'spr-hbm' => { box => 'hbm', pmu => 'uncore_hbm_0' },

    # Bit 32 alone chooses the cycle counter, which has no event type.
    ampereone    => { box => 'mcu',  pmu => 'ampere_mcu_pmu_0',   control => qr/0x400 \S+/, unwritten => 32 },
    'kunpeng-v2' => { box => 'ddrc', pmu => 'hisi_sccl1_ddrc0_0', control => qr/0xe74 \S+/ },
);

sub accepted_bits ($target, $box) {
    my %bit_of = map { sprintf('RAW:box=%s:config=%#x', $box, 1 << $_) => $_ } 0 .. 63;
    my $answer = run(build('tests/events/encodings'), $target, keys %bit_of)->{out};
    my @bits   = sort { $a <=> $b } map { $bit_of{$_} } $answer =~ /^(\S+) \w+ \w+$/mg;
    return @bits;
}

# Opens an event with each bit alone, and prints the bit and the driver's writes on one line.
sub writing ($pmu, @bits) {
    return join "\n", map {
        sprintf 'echo clear >/proc/mcsim/ctl; oracle %s %x >&2; echo %d: $(</proc/mcsim/log)', $pmu, 1 << $_, $_
    } @bits;
}

sub check_bits ($step, $control, @bits) {
    my %log     = $step->{stdout} =~ /^(\d+):(.*)$/mg;
    my @dropped = grep {
        my $bit = $_;
        !any { Math::BigInt->from_hex($_)->brsft($bit)->is_odd } ($log{$bit} // q{}) =~ /$control <- 0x(\w+)/g
    } @bits;
    cmp_ok(scalar @bits, '>=', 8, 'memctl accepts raw encodings');
    return is("@dropped", q{}, 'and the driver writes each of their ' . @bits . ' bits');
}

sub stat_of ($options, @commands) {
    return "papi_memctl stat --json $options sh -c " . quote(ctl(@commands)) . ' 2>&1';
}

sub values_of ($step) {
    my ($total) = records($step->{stdout});
    return $total ? counts($total) : { error => $step->{stdout} };
}

sub check_machine ($name, $machine) {
    my @bits   = accepted_bits($machine->{target} // $name, $machine->{box} // 'imc');
    my $n      = $machine->{channels};
    my %wanted = (
        $n ? ('-e READ_BYTES,WRITE_BYTES' => { READ_BYTES => $n * 64 * 1100, WRITE_BYTES => $n * 64 * 400 }) : (),
        $machine->{rows}
        ? ('-e ROW_HITS,ROW_EMPTIES,ROW_CONFLICTS' =>
              { ROW_HITS => $n * 52, ROW_EMPTIES => $n * 1428, ROW_CONFLICTS => $n * 20 })
        : (),
        $machine->{queues}
        ? ('-M read_queue_cycles,write_queue_cycles' => { read_queue_cycles => 6, write_queue_cycles => 15 })
        : (),
        $machine->{queues}
        ? ('-M read_queue_depth,write_queue_depth' => { read_queue_depth => 3, write_queue_depth => 5 })
        : (),
    );
    my $guest = boot(
        $name, {},
        bits => writing($machine->{pmu} // 'uncore_imc_0', @bits),
        (map { $_ => stat_of($_, 'traffic 1000 400', 'rows 52 28 20') } sort keys %wanted),
        $machine->{queues}
        ? (time => stat_of('-M read_queue_time -e UNC_M_CLOCKTICKS', 'traffic 1000 400'))
        : ()
    );
    check_bits($guest->{bits}, $machine->{control} // qr/CTL\d+/,
        grep { $_ != ($machine->{unwritten} // -1) } @bits);
    for my $options (sort keys %wanted) {
        my $got = values_of($guest->{$options});
        is_deeply({ map { $_ => $got->{$_} } keys %{ $wanted{$options} } }, $wanted{$options}, "stat $options")
          or diag explain $got;
    }
    check_time($guest->{time}, $n) if $machine->{queues};
    return;
}

# A read waits for 6 clocks.
sub check_time ($step, $n_channels) {
    my ($total) = records($step->{stdout});
    my $got = values_of($step);
    return near($got->{read_queue_time}, 6e9 * $total->{seconds} * $n_channels / $got->{UNC_M_CLOCKTICKS},
        1e-6, 'the time in the queue goes by the clock of a real channel');
}

# Linux 5.10 and 6.1 have no driver for AMD's channels, and 6.1 has other names for Granite Rapids' and the HBM's.
sub check_machines ($linux) {
    for my $pair (pairs @MACHINES) {
        my ($name, $machine) = @{$pair};
        my @chosen = split q{ }, $ENV{LAB_MACHINES} // q{};
        next if @chosen ? !any { $_ eq $name } @chosen : !$machine->{always} && !is_test_all();
        next if !has_driver($name, $linux) || $linux =~ /^(?:5[.]10|6[.]1)$/ && $name =~ /^(?:zen|gnr|srf|spr-hbm)/;
        subtest $name, \&check_machine, $name, $machine;
    }
    return;
}

# Cascade Lake differs from Skylake-SP in its stepping.
sub check_other_names ($stepping) {
    my $guest = boot(
        'skx', { CPU_EXTRA => ",stepping=$stepping" },
        optane => stat_of('-e UNC_M_PMM_BANDWIDTH.READ', 'traffic 1000 400'),
        cpu    => stat_of('-e READS,cycles',             'traffic 1000 400'),
        names  => stat_of(
            '-e duration_time,skx_unc_imc1::UNC_M_CAS_COUNT:RD_REG:WR_WMM:cpu=0:pinned=1 '
              . '-M DRAM_BW_Use,nps1_die_to_dram',
            'traffic 1000 400'
        ),
    );
    my $got = values_of($guest->{names});
    is($got->{'RAW:box=imc:config=0x504:socket=0:channel=1'}, 1400, 'two masks count together');
    is($got->{TOTAL_BYTES}, 12 * 64 * 1400, 'nps1_die_to_dram is an amount, as in perf');
    near($got->{total_bandwidth}, 12 * 64 * 1400e9 / $got->{ELAPSED_NS}, 1e-6, 'and DRAM_BW_Use a rate');
    like($guest->{cpu}{stdout}, qr/'cycles' is an event of the CPU/, q{a CPU's event is called that});
    return like(
        $guest->{optane}{stdout},
        $stepping < 5 ? qr/Skylake-SP has no event/ : qr/"UNC_M_PMM_RPQ_INSERTS"/,
        q{Optane's events exist from Cascade Lake on}
    );
}

sub check_grace () {
    my $events = join q{,}, map { "nvidia_scf_pmu_0/$_/" } qw(cmem_rd_outstanding cmem_rd_access cycles);
    my $got    = values_of(boot('grace', {}, latency => stat_of("-e $events", 'traffic 1000 400'))->{latency});
    is($got->{'CMEM_RD_ACCESS:socket=0:channel=0'}, 1000, q{the events of Grace's latency count together});
    return cmp_ok($got->{'SCF_CYCLES:socket=0:channel=0'}, '>', 0, 'with its cycle counter');
}

subtest "other tools' names, on stepping $_", \&check_other_names, $_ for is_test_all() ? (4, 7) : 7;
subtest grace => \&check_grace if is_test_all();
is_test_all() ? each_kernel(\&check_machines) : check_machines('6.12');

done_testing();
