#!/usr/bin/perl
# SPDX-License-Identifier: BSD-3-Clause
# How the ranks of 'stat --once' find each other. A planning target keeps every node from counting.

use v5.36;

use Cli        qw(records);
use File::Temp qw(tempdir);
use Project    qw(prefix run);
use Test::More;

my $once = prefix('bin/papi_memctl') . ' stat --once --json -o -';

sub job ($script) {
    my %env = map { $_ => undef } grep { /^(?:SLURM|OMPI|MPI|MV2|PMIX?|PALS|JSM|FLUX)_/ } keys %ENV;
    my $result = run({ env => { %env, PAPI_MEMCTL_TARGET => 'snbep' }, dir => tempdir(CLEANUP => 1) },
        qw(timeout 50 bash -c), "export PALS_APID=$$; $script");
    return { %{$result}, records => [ records($result->{out}) ] };
}

sub ranks ($job) { return [ map { $_->{ranks} } @{ $job->{records} } ] }

my $job = job(qq{mpiexec.mpich -n 4 sh -c '$once sh -c "exit \\\$PMI_RANK"; echo rank \$PMI_RANK: \$?'});
is_deeply [ sort $job->{out} =~ /rank (\d: \d+)/g ], [ map { "$_: $_" } 0 .. 3 ],
  'where counting fails, every command runs and keeps its status';
is_deeply ranks($job), [4], 'the node has one record';
like $job->{records}[0]{error}, qr/PAPI_MEMCTL_TARGET is set/, 'which says why';
is_deeply [ map { [ @{$_}{qw(value status)} ] } @{ $job->{records}[0]{values} } ],
  [ ([ undef, 'not counted' ]) x 2 ], 'and has no number';
is scalar(() = $job->{err} =~ /cannot count here/g), 1, 'it complains once';

is_deeply ranks(job("mpiexec.mpich -n 3 sh -c '$once true; $once true'")), [ 3, 3 ],
  'a job can measure one step after another';

# Each rank waits until all four are running.
my $meet = q{sh -c 'touch $$; until test $(ls | wc -l) = 4; do sleep 0.05; done'};
$job = job("mpiexec.mpich -n 1 $once $meet & mpiexec.mpich -n 3 $once $meet; wait");
is_deeply [ sort @{ ranks($job) } ], [ 1, 3 ], 'two jobs on a node have a record each';

for (
    [ 'Open MPI', 'OMPI_COMM_WORLD_LOCAL_RANK', 'OMPI_COMM_WORLD_LOCAL_SIZE=2 SLURM_LOCALID=0' ],
    [ 'Slurm',    'SLURM_LOCALID',              q{SLURM_NODEID=4 SLURM_STEP_TASKS_PER_NODE='4(x3),3,2(x2),1'} ],
  )
{
    my ($launcher, $rank, $others) = @{$_};
    $job = job("export $others; $rank=1 $once touch ran & until test -e ran; do sleep 0.05; done; "
          . "sleep 0.2; $rank=0 $once false; wait");
    is_deeply [ map { [ @{$_}{qw(ranks expected_ranks exit_status)} ] } @{ $job->{records} } ], [ [ 2, 2, 1 ] ],
      "$launcher: a rank that starts after the other has ended is in the record";
}

is_deeply ranks(job("FLUX_TASK_LOCAL_ID=0 $once true")), [1], 'a launcher need not say how many ranks there are';
is_deeply ranks(job("$once true")),                      [1], 'and without one, a process is alone';

# Without a rank's exit, the launcher would never end the others.
$job = job("timeout 60 mpiexec.mpich -n 3 $once sh -c "
      . q{'touch $PMI_RANK; test $PMI_RANK = 0 || exec sleep 100; }
      . q{until test -e 1 -a -e 2; do sleep 0.05; done; kill -KILL $PPID' | cat});
is_deeply ranks($job), [3], 'a job that the launcher kills still has its record';

my $two_nodes = "mpiexec.mpich -launcher fork -hosts 127.0.0.1,127.0.0.2 -ppn 2 -n 4 $once";
is_deeply ranks(job("$two_nodes true")), [ 2, 2 ], 'each node of a job has its own record';

my $each = 'mpiexec.mpich -n 3 ' . $once =~ s/ --once//r;
is scalar(() = job("$each -o run.%h.json true")->{err} =~ /add --once/g), 1,
  'without --once, one rank warns that each counts the whole node';
unlike job("$each -o run.%p.json true")->{err}, qr/add --once/, 'unless the name has the process';

# Each rank waits for the other.
my $pair = q{sh -c 'touch $$.met; until test $(ls *.met | wc -l) = 2; do sleep 0.05; done'};
my $step = 'export SLURM_JOB_ID=7 SLURM_LOCALID=0 SLURM_NODEID=0';
is_deeply ranks(job("$step; $once $pair & $once $pair; wait")), [ 1, 1 ],
  'two of one batch script do not hold each other up';
is_deeply ranks(job("$step SLURM_STEP_ID=0 SLURM_STEP_TASKS_PER_NODE=2; $once $pair & $once $pair; wait")), [1],
  'nor do two that inherit one number';

$job = job("for n in 0 1; do PALS_LOCAL_RANKID=\$n PMI_LOCAL_SIZE=2 $once true & sleep 0.3; done; wait");
is_deeply [ map { [ @{$_}{qw(ranks expected_ranks)} ] } @{ $job->{records} } ], [ [ 2, 2 ] ], 'Slurm on a Cray';

subtest 'files' => sub {
    my $flux = "FLUX_JOB_ID=f$$ FLUX_TASK_LOCAL_ID";
    $job = job("$flux=0 $once -o run true; $flux=1 $once -o run true; cat run");
    is_deeply [ map { $_->{local_ranks} } @{ $job->{records} } ], [ [0], [1] ], 'a rank after the wait adds its record';
    is $job->{records}[0]{job}, $job->{records}[1]{job}, 'of the same job';

    my $launch = sub ($n) { "SLURM_JOB_ID=7 SLURM_STEP_ID=$n SLURM_LOCALID=0 SLURM_NODEID=0 SLURM_STEP_TASKS_PER_NODE=1" };
    my @steps  = map { $launch->($_) . " $once" } 0, 1;
    $job = job("$steps[0] -o run.json $pair & $steps[1] -o run.json $pair; wait; cat run*.json");
    is_deeply [ sort map { $_->{job} =~ s/-\w+$//r } @{ $job->{records} } ], [qw(slurm-7.0 slurm-7.1)],
      'two steps at once with one -o keep both records';
    like $job->{err}, qr/another stat is writing 'run.json', so this one writes 'run[.].*[.]json'/, 'and say where';
    is_deeply ranks(job("$steps[0] -o run true; $steps[1] -o run true; cat run")), [1], 'a later step replaces the file';
    is job("$steps[0] -o run.%j true; $steps[1] -o run.%j true; ls")->{out}, "run.7.0\nrun.7.1\n", '%j is the job and step';
    is_deeply ranks(job("$two_nodes -o run.json true; cat run*.json")), [ 2, 2 ], 'two nodes with one -o keep both records';

    my $nameless = "MPI_LOCALNRANKS=1 PMI_SIZE=2 MPI_LOCALRANKID=0 $once -o run$$ true";
    is_deeply ranks(job("$nameless; $nameless; cat run$$")), [ 1, 1 ], 'ranks that cannot tell their job destroy no record';

    my $csv = $once =~ s/--json -o -/--csv -o run/r;
    $job = job("export PMI_SIZE=2 PMI_LOCAL_SIZE=1 PALS_LOCAL_RANKID=0; $csv true; $csv true; cut -d, -f1 run | xargs");
    is $job->{out}, "type total total total total\n", 'CSV that is continued has one heading';
};

$job = job("ln -s /bin/true srun; $once ./srun app");
like "@{ $job->{records}[0]{notes} }", qr/only the node that it ran on is counted/, 'a launcher as the command has a note';

$job = job("$once sh -c 'read -r recorder _ </proc/\$PPID/task/\$PPID/children; kill -KILL \$recorder; exit 4'");
is $job->{status}, 4, 'the command outlives the recorder';
like $job->{err}, qr/record is cut off or missing/, 'and the rank says that there is no record';

$job = job("$once -o /no/such/folder sh -c 'exit 5'");
is $job->{status}, 5, 'a record that cannot be written does not stop the command';
like $job->{err}, qr{cannot write '/no/such/folder'}, 'and is reported';

done_testing();
