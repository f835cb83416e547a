#!/usr/bin/perl
# SPDX-License-Identifier: BSD-3-Clause
# papi_memctl report over real runs in the lab.

use v5.36;

use Cli        qw(cli_json ctl near);
use File::Temp qw(tempdir);
use Lab        qw(as_nobody boot);
use Project    qw(slurp);
use Test::More;

delete $ENV{PAPI_MEMCTL_PEAK};
my $out  = tempdir(CLEANUP => 1);
my $MPI  = 'UCX_TLS=self,posix mpiexec.mpich';
my $LINE = 64 * 8;                               # bytes of one access on each of the 8 channels

sub regions_step ($name, $qualifier) {
    return $name => "PAPI_OUTPUT_DIRECTORY=/out/$name PAPI_EVENTS=memctl:::READ_BYTES$qualifier,"
      . "memctl:::WRITE_BYTES$qualifier,sde:::solver::flops $MPI -n 8 build/tests/report/mpi_regions";
}

# Runs two ranks under a host's name. Each gives socket 0's channels the reads, and socket 1's 1000.
# The nodes run in turn, so each first sets the guest's clock to the same time.
sub node_step ($host, $reads, $is_denied = 0) {
    my $work = ctl("traffic $reads 100 0", 'traffic 1000 100 1');
    my $run  = "$MPI -n 2 papi_memctl stat --once -I 50 --json -o /tmp/run.%h.json -- sh /tmp/app";
    return $host => join ' && ', "echo $host >/proc/sys/kernel/hostname", "echo 127.0.0.1 $host >>/etc/hosts",
      "echo '$work; sleep 0.3' >/tmp/app", 'date -s 2030-01-01', $is_denied ? as_nobody($run) : $run,
      "cp /tmp/run.$host.json /out";
}

my $guest = boot(
    'snbep', { OUT => $out },
    regions_step(plain => q{}),
    regions_step(once  => ':once'),
    recorded => "PAPI_EVENTS=sde:::solver::flops $MPI -n 8 papi_memctl record -o /out/recorded -- build/tests/report/mpi_regions",
    node_step(n1 => 1000),
    node_step(n2 => 1000, 'denied'),
);
my $other = boot('snbep', { OUT => $out }, node_step(n3 => 7000));

sub regions_of ($name) {
    is $guest->{$name}{status}, 0, 'the program runs' or diag explain $guest->{$name};
    return map { $_->{name} => $_ } @{ cli_json(qw(report --flops solver::flops), "$out/$name")->{regions} };
}

# In each of two steps, rank R has R + 1 shares of "solve", 36 in all, and one of "halo".
subtest 'regions of 8 ranks' => sub {
    my %regions = regions_of('plain');
    my $solve   = $regions{solve};
    is_deeply [ sort keys %regions ], [ 'halo', 'set "up" C:\temp', 'solve' ], 'names';
    is_deeply [ @{$solve}{qw(threads calls read_bytes write_bytes flops)} ],
      [ 8, 2, 2 * 36 * 10_000 * $LINE, 2 * 36 * 3000 * $LINE, 2 * 36e6 ], 'the last rank is the slowest';
    is_deeply [ @{ $regions{halo} }{qw(read_bytes write_bytes)} ], [ (2 * 8 * 500 * $LINE) x 2 ], 'the first rank is';
    near $solve->{flops_per_byte}, 1e6 / (13_000 * $LINE), 1e-9, 'operations per byte';
    cmp_ok $solve->{seconds}, '>=', 2 * 8 * 0.03, 'the time covers all turns';
};

subtest 'the same, recorded' => sub {
    my %regions = regions_of('recorded');
    is_deeply [ @{ $regions{solve} }{qw(status threads calls read_bytes write_bytes flops)} ],
      [ 'counted', 8, 2, 2 * 36 * 10_000 * $LINE, 2 * 36 * 3000 * $LINE, 2 * 36e6 ], "exact, beside the user's own event";
    is_deeply [ @{ $regions{halo} }{qw(status read_bytes)} ], [ 'counted', 2 * 8 * 500 * $LINE ], 'whichever rank is the slowest';
};

subtest 'the same with :once' => sub {
    my %regions = regions_of('once');
    is_deeply [ @{ $regions{halo} }{qw(read_bytes write_bytes)} ], [ (2 * 8 * 500 * $LINE) x 2 ], 'the owner is the slowest';
    is_deeply [ @{ $regions{solve} }{qw(status read_bytes flops)} ], [ 'partial', 2 * 10_000 * $LINE, 2 * 36e6 ],
      'the owner leaves early, and the report says so';
};

subtest 'nodes of several guests' => sub {
    is $_->{status}, 0, 'a node runs' or diag explain $_ for @{$guest}{qw(n1 n2)}, $other->{n3};
    my @files  = glob "$out/run.*.json";
    my $report = cli_json(qw(report --mixed --plot), "$out/job.svg", @files);
    is_deeply [ map { [ @{$_}{qw(host ranks status read_bytes)} ] } @{ $report->{nodes} } ],
      [ [ 'n1', 2, 'counted', 2000 * $LINE ], [ 'n2', 2, 'not counted', undef ], [ 'n3', 2, 'counted', 8000 * $LINE ] ], 'nodes';
    like $report->{nodes}[1]{error}, qr/permission/, 'with the reason';
    is_deeply [ @{ $report->{job} }{qw(read_bytes write_bytes)} ], [ 10_000 * $LINE, 400 * $LINE ], 'the job';
    near $report->{job}{node_imbalance},   100 * (8200 / 5200 - 1), 1e-9, 'imbalance between nodes';
    near $report->{job}{socket_imbalance}, 100 * (7100 / 4100 - 1), 1e-9, 'and between sockets';
    like slurp("$out/job.svg"), qr/n2 [(]not counted[)]/, 'the plot';
};

done_testing();
