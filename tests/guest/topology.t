#!/usr/bin/perl
# SPDX-License-Identifier: BSD-3-Clause
# A sum is refused if a socket or a die with memory is dead or offline, and on no ordinary machine.

use v5.36;

use Cli      qw(records counts ctl);
use JSON::PP qw(decode_json);
use Lab      qw(boot quote is_test_all);
use Test::More;
use Traffic qw(counting check_counts);

my @TRAFFIC = ('traffic 1000 0');
my $STAT    = 'papi_memctl stat --json';
my $INJECT  = 'sh -c ' . quote(ctl(@TRAFFIC));
my $DOCTOR  = 'papi_memctl doctor --json';
my $DEAD    = qr/leave out socket 1, which has memory .*clock runs.*map the registers/;

sub findings ($step, $name) {
    return join "\n", map { "$_->{status}: $_->{detail}" }
      grep { $_->{check} eq $name } @{ decode_json($step->{stdout})->{checks} };
}

sub totals ($step) { return (records($step->{stderr}))[-1] // { values => [] } }

# Runs the command while perf has every general counter of each channel, and perhaps the fixed one.
sub beside_perf ($modifier, $with_fixed, $command) {
    my @terms = ((map { "event=5,umask=$_" } 1 .. 4), $with_fixed ? 'event=0xff' : ());
    return 'perf stat -a -o /dev/null -e ' . join(q{,}, map { "uncore_imc/$_/$modifier" } @terms) . " $command";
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
        'spr', { UNMAPPED => '0x1,0xff' },
        'beside one whose first channel is empty' => [ '%s', { READS => $DEAD, 'READS:socket=0' => 7000 } ],
        'while perf has all five counters'        => [ beside_perf(q{}, 1, '%s'), { READS => $DEAD } ],
        'while perf has pinned four'              => [ beside_perf('D', 0, '%s'), { READS => $DEAD } ],
        stat   => "$STAT $INJECT",
        doctor => $DOCTOR,
    );
    like $guest->{stat}{stderr}, $DEAD, 'stat says why';
    isnt $guest->{stat}{status}, 0, 'and fails';
    like findings($guest->{doctor}, 'pmus'), qr/^problem: .*$DEAD/, 'as does doctor';
};

subtest 'empty channels, and other users' => sub {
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

if (is_test_all()) {
    check('gnr', { LINUX => '6.1', UNMAPPED => '0,0xfff' },
        'without a fixed counter' => [ '%s', { READS => $DEAD, 'READS:socket=0' => 12_000 } ]);
    check('icx', { DIES => 2, CORES => 1, UNMAPPED => '0,0,0,0xfff' },
        'with a dead die' => [ '%s', { 'READS:socket=1' => qr/a die of socket 1/, 'READS:socket=0' => 16_000 } ]);
    check('spr-hbm', { UNMAPPED => '0,0xffffffff00' },
        'with dead HBM' => [ '%s', { READ_BYTES => qr/socket 1, which has memory but no HBM channel/ } ]);
    check('spr-hbm', { HBM => 'only', CHANNELS => '0x1ff', UNMAPPED => '0xff' },
        'with HBM beside empty DDR channels' => [ '%s', { READ_BYTES => 2 * 64_000 } ]);
    like check('spr', { UNMAPPED => '0xff' }, stat => "$STAT true")->{stat}{stderr},
      qr/none has a clock that runs/, 'a machine without a live box';
}

done_testing();
