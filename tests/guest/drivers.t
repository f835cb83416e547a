#!/usr/bin/perl
# SPDX-License-Identifier: BSD-3-Clause

# The flaws of particular drivers, each through the driver that has it.

use v5.36;

use Cli        qw(counts ctl records);
use Lab        qw(boot quote);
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
    my @turns  = map { (ctl("traffic $_ 0"), 'sleep 0.35') } 1000, 1000, 7;
    my @nested = (ctl('traffic 2000 0'), "$json sh -c " . quote(ctl('traffic 7 0')));
    my $guest  = boot(
        'zen4', { %CLOCK, CHANNELS => '0x3' },
        rewound => "echo 0 >$PARAMETERS/old; "
          . "echo \$((2**47 - 1500)) >$PARAMETERS/head_start; $json -I 100 sh -c " . quote(join '; ', @turns),
        intervals => "echo 1 >$PARAMETERS/old; " . near_the_top("$json -I 100", @turns),
        agent     => near_the_top("$stat --prometheus -I 100 -o /tmp/prom", @turns) . '; cat /tmp/prom',
        sharers   => near_the_top($json, @nested),
    );

    is counts((records($guest->{rewound}{stdout}))[-1])->{READS}, 4 * 2007, "Linux 6.12's own driver counts on";

    my @reads = map { counts($_)->{READS} // 'lost' } records($guest->{intervals}{stdout});
    is_deeply [ grep { $_ } @reads ], [ 4 * 1000, 'lost', 4 * 7, 'lost' ],
      'under the older one, an interval and the total are lost, and the next interval counts';

    my $series = $guest->{agent}{stdout};
    like $series, qr/^memctl_faults_total 1$/m, 'the agent reports a fault';
    is sum0($series =~ /^memctl_\w+[{].*"READS".* (\d+)$/mg), 4 * 1007, 'and counts on' or diag $series;

    for my $route (qw(sharers)) {
        my ($late, $early) = records($guest->{$route}{stdout});
        is counts($late)->{READS}, 4 * 7, "$route: a process that finds the counters saturated is exact"
          or diag explain $guest->{$route};
        is counts($early)->{READS}, undef, "$route: one that held them has no count";
    }
    return;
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
    my ($counted, $true) = $guest->{fast}{stdout} =~ /^READS\t(\d+)$ .* reads=(\d+)/msx;

    cmp_ok $true, '>', 2**33, 'the counter wraps twice';
    is $counted, $true, 'and the count is exact';
    check_counts('a long, quiet region', $guest->{quiet}, { READS => 1000 });
    like "@{$guest->{stopped}}{qw(stdout stderr)}", qr/may have wrapped.*was stopped/,
      'a process that was stopped cannot tell';
    return;
}

subtest "AMD's UMC counters saturate", \&check_saturation;
subtest "a client's counters wrap",    \&check_wraps;

done_testing();
