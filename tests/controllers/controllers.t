#!/usr/bin/perl
# SPDX-License-Identifier: BSD-3-Clause
# Exact counts on the x86 controllers, with one boot for each. fabric.t and hbm.t have the others.
# `make test-all` boots each on both kernels, and so does CONTROLLERS='skx zen4' for those.

use v5.36;

use Lab        qw(boot is_test_all relay_tap);
use List::Util qw(any pairs sum0);
use Test::More;
use Traffic qw(check_counts counting);

my @ROWS = qw(ROW_HITS ROW_EMPTIES ROW_CONFLICTS);

# A box is the model's die and box, the socket and channel that memctl must give it, and traffic
# that differs from every other box's.
sub box ($die, $number, $socket, $channel) {
    my %box = (
        place         => "$die $number",
        socket        => $socket,
        channel       => $channel,
        ROW_HITS      => 1_000_003 * ($die + 1) + 10_007 * $number**2,
        ROW_CONFLICTS => 503 * ($number + 1) + 17 * $die,
        WRITES        => 30_011 * ($number + 1) + 701 * $die,
    );
    $box{empty_reads} = 7_001 + 13 * $number + $die;
    $box{READS}       = sum0 @box{qw(ROW_HITS empty_reads ROW_CONFLICTS)};
    $box{ROW_EMPTIES} = $box{empty_reads} + $box{WRITES};
    $box{READ_BYTES}  = 64 * $box{READS};
    $box{WRITE_BYTES} = 64 * $box{WRITES};
    $box{TOTAL_BYTES} = $box{READ_BYTES} + $box{WRITE_BYTES};
    return \%box;
}

sub socket_of ($socket, @channels) {
    return map { box($socket, $_, $socket, $_) } @channels;
}

sub two_sockets (@channels) {
    return [map { socket_of($_, @channels) } 0, 1];
}

# Four dies, two to a socket: uncore_imc_N is channels 2N and 2N + 1.
sub on_die ($die, @numbers) {
    return map { box($die, $_, int($die / 2), 2 * $_ + $die % 2) } @numbers;
}

# Gives each box its NUMA node, by a digit for each channel that repeats within a socket.
sub in_nodes ($per_socket, $pattern, $boxes) {
    for my $box (@{$boxes}) {
        $box->{node} = $per_socket * $box->{socket} + substr $pattern, $box->{channel} % length $pattern, 1;
    }
    return $boxes;
}

my $OFFLINE   = 'for cpu in 2 3; do echo 0 >/sys/devices/system/cpu/cpu$cpu/online; done; ';    ## no critic (RequireInterpolationOfMetachars)
my $CONTAINER = 'echo 1 >/tmp/online; mount --bind /tmp/online /sys/devices/system/cpu/online; ';

# `usual` has the kernels on which `make test` boots it, and `kernels` those that can count on it.
# `fixed` is the event of the fixed counter, which counts beside the four that the rows take.
# `same` has other spellings, each with the portable event, socket and channel that it equals.
# `offline` is the refusal of a sum without socket 1's CPUs, and `missing` that of every sum.
my @MACHINES = (
    nhmex => { boxes => two_sockets(0, 1) },
    wsmex => { boxes => two_sockets(0, 1) },
    snbep => { boxes => two_sockets(0 .. 3), rows => \@ROWS },
    ivbep => {
        boxes => two_sockets(0 .. 7),
        rows  => \@ROWS,
        fixed => 'UNC_M_CLOCKTICKS',
        same  => { 'ivbep_unc_imc7::UNC_M_CAS_COUNT:WR:cpu=2' => ['WRITES', 1, 7] },
    },
    hswep => {
        usual    => ['6.1'],
        settings => { CHANNELS => '0x33,0x13' },
        boxes    => [socket_of(0, 0, 1, 4, 5), socket_of(1, 0, 1, 4)],
        rows     => \@ROWS,
        fixed    => 'UNC_M_CLOCKTICKS',
        same     => { 'uncore_imc_5/cas_count_read/' => ['READS', 0, 5], RPQ_INSERTS => ['READS'] },
        refused  => { 'READS:socket=1:channel=5'     => qr/choose from 0, 1, 4$/ },
        steps    => [beside => 'build/tests/controllers/beside_uncore'],
    },
    bdx => {
        settings => { NODES => 1 },
        boxes    => in_nodes(1, '0', two_sockets(0 .. 7)),
        rows     => \@ROWS,
        fixed    => 'UNC_M_CLOCKTICKS',
        same     => { 'uncore_imc/event=0x4,umask=0xc/' => ['WRITES'] },
        offline  => qr/CPU 2 and the rest of NUMA node 1 are offline/,
    },
    skx => {
        usual    => ['6.12'],
        settings => { DIES => 2, CORES => 1, NODES => 2, CHANNELS => '0x3f,0x3f,0x3d,0x3f' },
        boxes    => in_nodes(
            2, '01', [on_die(0, 0 .. 5), on_die(1, 0 .. 5), on_die(2, 0, 2 .. 5), on_die(3, 0 .. 5)]
        ),
        rows    => \@ROWS,
        fixed   => 'UNC_M_DCLOCKTICKS',
        same    => { 'UNC_M_CAS_COUNT.RD'       => ['READS'], WPQ_INSERTS => ['WRITES'] },
        refused => { 'READS:socket=1:channel=2' => qr/choose from 0, 1, 3, 4/ },
        offline => qr/the rest of NUMA node \d are offline/,
    },
    'skx, where socket 1 refuses every open' => {
        usual    => ['6.1'],
        settings => { CHANNELS => '0x3f,0', NODES => 1 },
        boxes    => [socket_of(0, 0 .. 5)],
        missing  => qr/leave out socket 1, which has memory/,
    },
    icx => {
        usual   => ['6.12'],
        boxes   => two_sockets(0, 1, 3, 4, 6, 7, 9, 10),
        rows    => \@ROWS,
        same    => { 'uncore_imc_10/cas_count_write/' => ['WRITES', undef, 10] },
        refused => {
            'uncore_imc_free_running/read/' => qr/not a memory controller of Ice Lake/,
            'READS:channel=12'              => qr/choose from 0, 1, 3, 4, 6, 7, 9, 10$/,
        },
    },
    spr => {
        usual    => ['6.12'],
        settings => { NODES => 2 },
        boxes    => in_nodes(2, '0011', two_sockets(0 .. 7)),
        rows     => \@ROWS,
        same     => { 'uncore_imc/cas_count_read/' => ['READS'] },
        refused  => { 'READS:socket=2'             => qr/choose from 0, 1$/ },
    },
    gnr => { usual => ['6.1'], boxes => two_sockets(0 .. 11), rows => \@ROWS },
    'gnr, with SNC3' => {
        kernels  => ['6.12'],
        settings => { CORES => 3, NODES => 3 },
        boxes    => in_nodes(3, '110022', two_sockets(0 .. 11)),
    },
    srf => {
        usual    => ['6.12'],
        settings => { NODES => 2 },
        boxes    => two_sockets(0 .. 7),
        rows     => \@ROWS,
        refused  => { 'READS:node=0' => qr/no source says which channels/ },
    },
    client => {
        usual => ['6.12'],
        boxes => [socket_of(0, 0)],
        rows  => [],
        same  => { 'uncore_imc/data_reads/' => ['READS'] },
    },
    'client-fr' => {
        usual => ['6.12'],
        boxes => [socket_of(0, 0, 1)],
        rows  => [],
        same  => { 'uncore_imc_free_running_1/data_write/' => ['WRITES', 0, 1] },
    },
    adl  => { boxes => [socket_of(0, 0, 1)], rows => [] },
    zen4 => {
        usual   => ['6.12'],
        kernels => ['6.12'],
        boxes   => two_sockets(0 .. 11),
        rows    => ['ROW_HITS'],
        same    => { 'amd_umc_14/event=0xa,rdwrmask=1/' => ['READS', 1, 2] },
        offline => qr/no CPU that can read amd_umc_\d+ is online/,
    },
    'zen4, where socket 1 came late' => {
        usual    => ['6.12'],
        kernels  => ['6.12'],
        settings => { LATE_SOCKETS => 1, NODES => 1 },
        boxes    => [socket_of(0, 0 .. 11)],
        missing  => qr/leave out socket 1, which has memory/,
    },
    zen5 => {
        kernels => ['6.12'],
        boxes   => two_sockets(0 .. 11),
        rows    => ['ROW_HITS'],
        same    => { 'umc_cas_cmd.wr' => ['WRITES'] },
    },
    zen6    => { kernels => ['6.12'], boxes => two_sockets(0 .. 11), rows => ['ROW_HITS'] },
    unknown => {
        usual => ['6.12'],
        boxes => two_sockets(0 .. 3),
        rows  => [],
        same  => { 'uncore_imc/event=0x1a4,umask=0x22/' => ['WRITES'] },
        steps => [described => 'papi_native_avail -e memctl:::READ_BYTES'],
    },
);

sub total ($boxes, $event, $socket = undef, $channel = undef) {
    return sum0 map { $_->{$event} }
      grep { $_->{socket} == ($socket // $_->{socket}) }
      grep { $_->{channel} == ($channel // $_->{channel}) } @{$boxes};
}

sub traffic_set ($boxes) {
    my %traffic = map { $_ => total($boxes, $_) } qw(READS WRITES READ_BYTES WRITE_BYTES TOTAL_BYTES);
    for my $box (@{$boxes}) {
        my ($socket, $channel) = @{$box}{qw(socket channel)};
        $traffic{"READ_BYTES:socket=$socket"}             = total($boxes, 'READ_BYTES', $socket);
        $traffic{"WRITES:channel=$channel"}               = total($boxes, 'WRITES', undef, $channel);
        $traffic{"READS:socket=$socket:channel=$channel"} = $box->{READS};
        $traffic{"READS:node=$box->{node}"} += $box->{READS} if defined $box->{node};
    }
    return \%traffic;
}

# Where the machine says which row events it has, the others must be absent.
sub row_set ($machine) {
    my $boxes = $machine->{boxes};
    return {} if !$machine->{rows};

    my %rows = map { $_ => qr/has no event '$_'/ } @ROWS;
    $rows{$_} = total($boxes, $_) for @{ $machine->{rows} };
    $rows{ $machine->{fixed} } = 4 * (total($boxes, 'READS') + total($boxes, 'WRITES')) if $machine->{fixed};
    return \%rows;
}

sub socket_0_alone ($boxes, $refusal) {
    return { 'READS:socket=0' => total($boxes, 'READS', 0), READS => $refusal };
}

# The steps that count, in order, as NAME => [WHAT COMES BEFORE, SETS].
sub countings ($machine) {
    my $boxes = $machine->{boxes};
    return (counts => [q{}, socket_0_alone($boxes, $machine->{missing})]) if $machine->{missing};

    my %same = map { $_ => total($boxes, @{ $machine->{same}{$_} }) } keys %{ $machine->{same} // {} };
    return (
        counts           => [q{}, traffic_set($boxes), row_set($machine), \%same, $machine->{refused} // {}],
        'in a container' => [$CONTAINER, { TOTAL_BYTES => total($boxes, 'TOTAL_BYTES') }],
        $machine->{offline} ? ('without socket 1' => [$OFFLINE, socket_0_alone($boxes, $machine->{offline})]) : (),
    );
}

sub check_own_steps ($guest) {
    relay_tap('beside perf_event_uncore', $guest->{beside}) if $guest->{beside};
    if ($guest->{described}) {
        like($guest->{described}{stdout} =~ s/[\s|]+/ /gr,
            qr/the kernel's aliases: 64 x cas_count_read/, 'unknown: the description says whence');
    }
    return;
}

sub check_machine ($title, $machine, $linux) {
    my @commands = map {
        (
            "rows $_->{ROW_HITS} $_->{empty_reads} $_->{ROW_CONFLICTS} $_->{place}",
            "traffic 0 $_->{WRITES} $_->{place}"
        )
    } @{ $machine->{boxes} };
    my @countings = pairs countings($machine);
    my @steps     = @{ $machine->{steps} // [] };
    for my $counting (@countings) {
        my ($before, @sets) = @{ $counting->value };
        push @steps, $counting->key => $before . counting(\@commands, @sets);
    }

    push @steps, stat => 'papi_memctl stat -- true' if $machine->{missing};

    my $guest = boot($title =~ s/,.*//r, { %{ $machine->{settings} // {} }, LINUX => $linux }, @steps);
    for my $counting (@countings) {
        my (undef, @sets) = @{ $counting->value };
        check_counts("$title, Linux $linux, " . $counting->key, $guest->{ $counting->key }, @sets);
    }
    like($guest->{stat}{stderr}, $machine->{missing}, "$title: stat says why") if $machine->{missing};
    return check_own_steps($guest);
}

sub kernels_of ($title, $machine) {
    my @all = @{ $machine->{kernels} // [qw(6.12 6.1)] };
    return (any { $title =~ /^\Q$_\E(?:,|$)/ } split q{ }, $ENV{CONTROLLERS}) ? @all : () if $ENV{CONTROLLERS};
    return is_test_all() ? @all : @{ $machine->{usual} // [] };
}

for my $pair (pairs @MACHINES) {
    check_machine(@{$pair}, $_) for kernels_of(@{$pair});
}

done_testing();
