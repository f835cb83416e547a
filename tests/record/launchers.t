#!/usr/bin/perl
# SPDX-License-Identifier: BSD-3-Clause
# record and stat --once under real Slurm and Open MPI. Both of Slurm's nodes see the guest's 8 channels.

use v5.36;

use Cli      qw(records ctl);
use JSON::PP qw(decode_json);
use Lab      qw(boot quote);
use Packages qw(launchers);
use Project  qw(root);
use Test::More;

my $UNIT = 64 * 8;    # the bytes of `traffic 1 0`

my ($share, $setup) = launchers();
my $recorder = 'papi_memctl record';
my $report = 'papi_memctl report --json';
my $each   = "for run in memctl-runs/*; do $report \$run | tr -d '\\n'; echo; done";
my $path   = 'PATH=$PATH:' . root('tests/lib');

sub step ($script) { return "$setup; $path; cd \$(mktemp -d); $script" }

# A rank's command. When N of them are running, one moves the bytes, and then all end.
sub meet ($n, $reads) {
    return 'sh -c ' . quote("touch \$\$.in; await 'test \$(ls *.in | wc -l) = $n'; "
          . 'if mkdir first 2>/dev/null; then ' . ctl("traffic $reads 0") . q{; touch done; fi; await 'test -e done'});
}

sub in_region ($command) { return root('build/examples/high_level') . q{ } . quote($command) }

sub batch ($options, $script) { return "sbatch --quiet --wait $options --wrap " . quote($script) . ' >&2' }

# Sends five signals, each after the last has arrived.
sub signals ($send, $end) {
    return 'await "grep -q ready log"; for n in 1 2 3 4 5; do ' . $send
      . '; await "test \$(wc -l <log) -gt $n"; sleep 0.2; done; ' . "$end; wait; grep -c USR1 log";
}

my $logger  = root('tests/lib/log-signals');
my $forever = 'sh -c ' . quote(ctl('traffic 1000 0') . '; sleep 1.5; touch moved; exec sleep 1000');

my $guest = boot(
    'snbep', { SHARE => $share, MEMORY => 1536, CLOCK => 'instructions', TIMEOUT => 3000 },
    start => step('start_slurm node1 node2'),
    srun  => step("srun -N 2 --ntasks-per-node=2 $recorder " . in_region(meet(4, 1000)) . "; $report"),
    steps => step(batch('-N 1 -n 4', "srun --exact -n 2 $recorder " . meet(4, 100) . " & srun --exact -n 2 $recorder " . meet(4, 100) . '; wait') . "; $each"),
    script => step(batch('-N 1 -n 2', "$recorder sh -c " . quote(ctl('traffic 1 0')) . "; $recorder sh -c " . quote(ctl('traffic 10 0'))) . "; $each"),
    once => step('srun -N 2 --ntasks-per-node=2 papi_memctl stat --once --json -o run.%j.json ' . meet(4, 1000) . "; $report ."),
    cancel => step("srun -J victim $recorder $forever & await 'test -e moved'; scancel -n victim; wait; $report"),
    limit  => step(batch('-t 1', "srun $recorder sh -c " . quote('trap "" TERM; ' . ctl('traffic 1000 0') . '; sleep 1000')) . "; cat slurm-*.out >&2; $report"),
    slurm_signals => step("srun -J logger $recorder $logger log & " . signals('scancel -n logger -s USR1', 'scancel -n logger -s USR2')),
    open_mpi => step("(open_mpi -n 2 $recorder " . in_region(meet(4, 100)) . ") & (open_mpi -n 2 $recorder " . in_region(meet(4, 100)) . "); wait; $each"),
    open_mpi_signals => step("open_mpi -n 1 $recorder $logger log & " . signals('kill -USR1 $!', 'kill -USR2 $!')),
);

sub report_of ($step) {
    return eval { decode_json($guest->{$step}{stdout}) } // die "$step: $guest->{$step}{stderr}\n";
}

sub rows (@rows) { return [ map { "$_->{status} $_->{read_bytes}" } @rows ] }

sub counted (@reads) { return [ map { 'counted ' . $_ * $UNIT } @reads ] }

sub jobs_of ($step) { return rows(map { $_->{job} } records($guest->{$step}{stdout})) }

is $guest->{start}{status}, 0, 'Slurm starts' or diag $guest->{start}{stderr};

my $srun = report_of('srun');
is_deeply [ map { "$_->{host} $_->{ranks}" } @{ $srun->{nodes} } ], [ 'node1 2', 'node2 2' ], 'srun: the run has both nodes';
is_deeply rows(@{ $srun->{nodes} }, $srun->{job}, @{ $srun->{regions} }), counted(1000, 1000, 2000, 2000),
  'with their bytes, and those of the region';
is_deeply jobs_of('steps'),               counted(100, 100), 'sbatch: two steps at once are two whole runs';
is_deeply jobs_of('script'),              counted(1,   10),  'and so are two records of the script itself';
is_deeply rows(report_of('once')->{job}), counted(2000),     'stat --once: two nodes with one name for their files';
is report_of('cancel')->{job}{read_bytes},     1000 * $UNIT, 'scancel leaves the bytes';
is report_of('cancel')->{nodes}[0]{exit_status}, 143,        'and the status';
like $guest->{limit}{stderr}, qr/DUE TO TIME LIMIT/, 'a job meets its time limit';
is_deeply rows(report_of('limit')->{job}), [ sprintf 'partial %d', 1000 * $UNIT ], 'and after SIGKILL has a lower bound';

is_deeply jobs_of('open_mpi'), counted(100, 100), 'Open MPI: two jobs at once are two whole runs';
is_deeply rows(map { @{ $_->{regions} } } records($guest->{open_mpi}{stdout})), counted(100, 100), 'with their regions';
is $guest->{$_}{stdout}, "5\n", "$_: five are five" for qw(slurm_signals open_mpi_signals);

done_testing();
