#!/usr/bin/perl
# SPDX-License-Identifier: BSD-3-Clause

# The flaws of particular drivers, each through the driver that has it.

use v5.36;

use Cli        qw(counts ctl records);
use Lab        qw(boot long_subtest quote);
use List::Util qw(sum0);
use Test::More;
use Traffic qw(check_counts counting);

my %CLOCK      = (CLOCK => 'instructions');
my $PARAMETERS = '/sys/module/lab_amd_uncore/parameters';

# The counters that the command opens first have room for 1,500 more, and later ones start at 0.
# Three events leave no room for a second group beside a saturated one.
sub near_the_top ($command, @script) {
    my $script = quote(join '; ', "echo 0 >$PARAMETERS/head_start", @script);
    return "echo \$((2**48 - 1500)) >$PARAMETERS/head_start; $command sh -c $script";
}

sub check_saturation () {
    my $stat   = 'papi_memctl stat -e READS,WRITES,UMC_ACT_CMD';
    my $json   = "$stat --json -o -";
    my $broker = ". tests/lib/broker.sh; start main >&2; chmod a+w $PARAMETERS/head_start";
    my @turns  = map { (ctl("traffic $_ 0"), 'sleep 0.35') } 1000, 1000, 7;
    my @nested = (ctl('traffic 2000 0'), "$json sh -c " . quote(ctl('traffic 7 0')));
    my $guest  = boot(
        'zen4', { %CLOCK, CHANNELS => '0x3' },
        rewound => "echo 0 >$PARAMETERS/old; "
          . "echo \$((2**47 - 1500)) >$PARAMETERS/head_start; $json -I 100 sh -c " . quote(join '; ', @turns),
        intervals => "echo 1 >$PARAMETERS/old; " . near_the_top("$json -I 100", @turns),
        agent     => near_the_top("$stat --prometheus -I 100 -o /tmp/prom", @turns) . '; cat /tmp/prom',
        sharers   => near_the_top($json, @nested),
        broker    => "$broker; " . near_the_top("through main $json", @nested),
    );

    is counts((records($guest->{rewound}{stdout}))[-1])->{READS}, 4 * 2007, "Linux 6.12's own driver counts on";

    my @reads = map { counts($_)->{READS} // 'lost' } records($guest->{intervals}{stdout});
    is_deeply [ grep { $_ } @reads ], [ 4 * 1000, 'lost', 4 * 7, 'lost' ],
      'under the older one, an interval and the total are lost, and the next interval counts';

    my $series = $guest->{agent}{stdout};
    like $series, qr/^memctl_faults_total 1$/m, 'the agent reports a fault';
    is sum0($series =~ /^memctl_\w+[{].*"READS".* (\d+)$/mg), 4 * 1007, 'and counts on' or diag $series;

    for my $route (qw(sharers broker)) {
        my ($late, $early) = records($guest->{$route}{stdout});
        is counts($late)->{READS}, 4 * 7, "$route: a process that finds the counters saturated is exact"
          or diag explain $guest->{$route};
        is counts($early)->{READS}, undef, "$route: one that held them has no count";
    }
    return;
}

# The step prints its count of READS, and then the totals of the model's one channel.
sub check_reads ($step, $least, $may_lack = 0) {
    my ($true)    = $step->{stdout} =~ /reads=(\d+)/;
    my ($counted) = $step->{stdout} =~ /^READS\t(\d+)$/m;
    cmp_ok $true, '>', $least, 'the counter wraps';
    return ok($counted && $counted <= $true && $counted >= $true - $may_lack, "and the count is within $may_lack")
      || diag $step->{stdout}, $step->{stderr};
}

# Between two of the driver's polls, 5 s apart, 900 reads a microsecond wrap 32 bits.
sub check_wraps () {
    my $count = counting([ 'rate 900 0', 11, 'reset' ], { READS => 0 });
    my $guest = boot(
        'client', {%CLOCK},
        fast    => "$count; cat /proc/mcsim/totals",
        quiet   => counting([ 'traffic 1000 0', 20 ], { READS => 1000 }),
        stopped => "$count & until grep -qs poller /proc/\$!/task/*/comm; do sleep 0.1; done; "
          . 'kill -STOP $!; sleep 6; kill -CONT $!; wait',
    );
    check_reads($guest->{fast}, 2**33);
    check_counts('a long, quiet region', $guest->{quiet}, { READS => 1000 });
    like "@{$guest->{stopped}}{qw(stdout stderr)}", qr/may have wrapped.*was stopped/,
      'a process that was stopped cannot tell';
    return;
}

# CPUID has six bits for a socket's UMC counters, and 16 channels have 64.
sub check_no_counters () {
    my $stat  = 'papi_memctl stat -e READ_BYTES -- true';
    my $guest = boot(
        'zen6', { CHANNELS => '0xffff' },
        'a driver that checks groups' => $stat,
        'one that does not'           => "echo 1 >$PARAMETERS/old; $stat",
    );
    like $guest->{$_}{stderr}, qr/Linux 6[.]12[.].* finds no counters/, "$_: the kernel is named"
      for sort keys %{$guest};
    return;
}

# The reads of 28 hours are more than the 2^47 that the driver keeps of one rise. The driver
# misses the microseconds in which it rewinds the counter.
sub check_timer () {
    my $guest = boot(
        'zen5', { %CLOCK, LINUX => 'newest', SOCKETS => 1, CORES => 1, CHANNELS => '0x1', TIMEOUT => 3600 },
        day => counting([ 'rate 1500 0', 28 * 3600, 'reset' ], { READS => 0 }) . '; cat /proc/mcsim/totals',
    );
    return check_reads($guest->{day}, 2**47, 10 * 1500);
}

subtest "AMD's UMC counters saturate",     \&check_saturation;
subtest "a client's counters wrap",        \&check_wraps;
subtest 'Zen 6 has PMUs without counters', \&check_no_counters;
long_subtest "a region of 28 hours under AMD's newest driver", \&check_timer;

done_testing();
