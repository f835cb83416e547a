#!/usr/bin/perl
# SPDX-License-Identifier: BSD-3-Clause

# The counters are shared: between threads, ranks, other users and the two sides of a fork.

use v5.36;

use FindBin;
use lib "$FindBin::Bin/../lib";

use Lab qw(as_nobody boot each_kernel has_driver is_test_all relay_tap);
use Test::More;

my $PROGRAMS = 'build/tests/sharing';
my $BYTES    = 8 * 64;                           # of one transaction on every channel of snbep
my $WORK     = q{'echo traffic 1000 300 >/proc/mcsim/ctl'};
my $ALLOW    = 'echo 0 >/proc/sys/kernel/perf_event_paranoid';

# The guest has no network, and UCX would look for one.
my $MPI = 'UCX_TLS=self,posix mpiexec.mpich';

# `make soak` has time for more ranks, and `make test-all` for a death at every system call.
my $RANKS  = $ENV{SOAK}                  ? 256     : 64;
my $POINTS = $ENV{SOAK} || is_test_all() ? 'every' : 'some';

# The launcher needs several descriptors for each rank. The ranks get the usual limit.
my $LAUNCH = "ulimit -n 4096; $MPI -n $RANKS prlimit --nofile=1024";

my %MACHINES = (
    snbep => { boxes => 8,  counters => 2 },
    gnr   => { boxes => 24, counters => 4 },
);

sub process_steps ($machine, $points) {
    my $boxes = $MACHINES{$machine}{boxes};
    return (
        processes => "$ALLOW; " . as_nobody("$PROGRAMS/sharing_processes $boxes $points"),
        ranks     => as_nobody("$LAUNCH $PROGRAMS/sharing_rank /tmp/meeting $RANKS $boxes"),
        yama      => 'echo 1 >/proc/sys/kernel/yama/ptrace_scope; '
          . as_nobody("$PROGRAMS/sharing_processes $boxes yama"),
    );
}

sub relay_processes ($machine, $guest) {
    my $counters = $MACHINES{$machine}{boxes} * $MACHINES{$machine}{counters};
    relay_tap("$machine: processes of one user", $guest->{processes});
    relay_tap("$machine: where Yama forbids it",  $guest->{yama});
    is $guest->{ranks}{stdout}, "$RANKS exact, on $counters counters, of which 0 still run\n",
      "$machine: $RANKS ranks on their own schedules"
      or diag $guest->{ranks}{stderr};
    return;
}

my %ROOMY = (MEMORY => $ENV{SOAK} ? 4096 : 1024, TIMEOUT => 3600);

each_kernel sub ($linux) {
    my $is_default = $linux eq '6.12';
    my $guest      = boot(
        'snbep', \%ROOMY,
        threads => "$PROGRAMS/sharing_threads --fork",
        sets    => "$PROGRAMS/sharing_sets",
        $is_default
        ? (
            races => 'build/tests/sharing/sharing_threads_tsan',
            once  => "$MPI -n 8 build/examples/mpi_traffic $WORK"
          )
        : (),
        process_steps('snbep', $is_default || $POINTS eq 'every' ? $POINTS : q{}),
    );

    relay_tap('64 threads',                     $guest->{threads});
    relay_tap('sets, other users and children', $guest->{sets});
    relay_processes('snbep', $guest);
    if ($is_default) {
        my $totals = sprintf '8 ranks read %d bytes and wrote %d', 8000 * $BYTES, 2400 * $BYTES;
        relay_tap('64 threads under ThreadSanitizer', $guest->{races});
        is $guest->{once}{stdout}, "lab: $totals\njob: $totals\n",
          'with :once, the sum over 8 ranks is the traffic that they made'
          or diag $guest->{once}{stderr};
    }
    if ($POINTS eq 'every' && has_driver('gnr', $linux)) {
        relay_processes('gnr', boot('gnr', \%ROOMY, process_steps('gnr', $POINTS)));
    }
    elsif ($is_default) {
        relay_processes('gnr', boot('gnr', \%ROOMY, process_steps('gnr', q{})));
    }
};

done_testing();
