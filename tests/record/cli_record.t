#!/usr/bin/perl
# SPDX-License-Identifier: BSD-3-Clause
# Which run a rank of 'record' joins, and what its command sees. A planning target keeps every node from counting.

use v5.36;

use File::Temp qw(tempdir);
use JSON::PP   qw(decode_json);
use Project    qw(prefix root run slurp);
use Test::More;

my $tool   = prefix('bin/papi_memctl');
my $recorder = "$tool record";

# Runs a script in a new folder. `runs` has, for each run, its ranks as "RANK:STATUS" and its parts' headers.
sub job ($script) {
    my %env    = map { $_ => undef } grep { /^(?:SLURM|OMPI|MPI|MV2|PMIX?|PALS|JSM|FLUX|PAPI|PBS|LSB|HYDRA|I_MPI)_/ } keys %ENV;
    my $folder = tempdir(CLEANUP => 1);
    my $result = run({ env => { %env, PAPI_MEMCTL_TARGET => 'snbep' }, dir => $folder },
        qw(timeout 100 bash -c), 'PATH=$PATH:' . root('tests/lib') . "; $script");
    for my $run (glob "$folder/memctl-runs/*") {
        my @parts = map { slurp($_) } glob "$run/*.rec";
        $result->{runs}{ $run =~ s{.*/}{}r } = {
            ranks   => join(q{ }, sort map { /^x \d+ (\d+ \d+)/mg } @parts) =~ s/(\d+) (\d+)/$1:$2/gr,
            headers => [ map { decode_json((split /\n/)[0]) } @parts ],
        };
    }
    return $result;
}

sub ranks ($job) { return [ sort map { $_->{ranks} } values %{ $job->{runs} } ] }

subtest 'runs' => sub {
    my $job = job("$recorder true; $recorder false; $recorder true & $recorder true; wait");
    is_deeply ranks($job), [qw(0:0 0:0 0:0 0:1)], 'without a launcher, each is a run, even within one second';
    is_deeply [ sort $job->{err} =~ m{recording in memctl-runs/(\S+)}g ], [ sort keys %{ $job->{runs} } ],
      'whose folder is printed';

    $job = job(qq{mpiexec.mpich -n 3 sh -c '$recorder sh -c "exit \\\$PMI_RANK"; $recorder true'});
    is_deeply ranks($job), [ '0:0 1:0 2:0', '0:0 1:1 2:2' ], q{a job's second record is a second run};
    is scalar(() = $job->{err} =~ /recording in/g), 2, 'one rank prints each';
    like((values %{ $job->{runs} })[0]{headers}[0]{error}, qr/PAPI_MEMCTL_TARGET/, 'a node that cannot count says why');

    my $meet = q{sh -c 'touch $$.met; until test $(ls *.met | wc -l) = 8; do sleep 0.05; done; exit $0'};
    my $two  = 'mpiexec.mpich -disable-auto-cleanup -launcher fork -hosts 127.0.0.1,127.0.0.2 -ppn 2 -n 4';
    $job = job("$two $recorder $meet 0 & $two $recorder $meet 5; wait");
    is_deeply ranks($job), [ '0:0 1:0 2:0 3:0', '0:5 1:5 2:5 3:5' ], 'two jobs of MPICH at once, each with two proxies';
    is scalar(grep { $_->{headers}[0]{proxy} } values %{ $job->{runs} }), 2, 'whose parts name theirs';

    my $step = 'SLURM_JOB_ID=4711 SLURM_STEP_NUM_TASKS=2 SLURM_NODEID=0 SLURM_STEP_TASKS_PER_NODE=2';
    $job = job("export $step; for SLURM_PROCID in 1 0; do for SLURM_STEP_ID in 0 1; do "
          . "export SLURM_PROCID SLURM_STEP_ID SLURM_LOCALID=\$SLURM_PROCID; $recorder sh -c 'exit \$SLURM_STEP_ID'; done; done");
    is_deeply ranks($job), [ '0:0 1:0', '0:1 1:1' ], 'a rank finds its step after the others have ended';
    is_deeply [ map { s/-\w+$//r } sort keys %{ $job->{runs} } ], [qw(slurm-4711.0 slurm-4711.1)], 'by its number';

    # The first job leaves rank 1's place free, and the second has its port an hour later.
    my $proxied = sub (@ranks) {
        my $start = join q{}, map { "PMI_RANK=$_ $recorder true; " } @ranks;
        return "(exec -a hydra_pmi_proxy bash -c '$start:' --control-port host:1); ";
    };
    $job = job('export PMI_SIZE=2 MPI_LOCALNRANKS=1 MPI_LOCALRANKID=0; '
          . $proxied->(0) . 'touch -d "1 hour ago" memctl-runs/*/ranks; ' . $proxied->(1) . $proxied->(0));
    is_deeply [ map { $job->{runs}{$_}{ranks} } sort keys %{ $job->{runs} } ], [ '0:0', '0:0 1:0' ],
      q{a later job with the same port fills no gap of an earlier one's};

    $job = job("export MPI_LOCALNRANKS=2 PMI_SIZE=2; for n in 0 1; do MPI_LOCALRANKID=\$n PMI_RANK=\$n $recorder true; done");
    is_deeply ranks($job), [qw(0:0 1:0)], 'ranks that cannot tell their job are not taken for one';
};

subtest 'the command' => sub {
    my $probe = q{sh -c 'cat; ls /proc/self/fd; grep -E "^Sig(Blk|Ign)" /proc/self/status; exit 7'};
    is_deeply [ @{ job("echo in | $recorder $probe") }{qw(out status)} ], [ job("echo in | $probe")->{out}, 7 ],
      'has its input, output, descriptors, signal settings and status';
    is job(qq{perl -e 'system \@ARGV; print \$? & 127' $recorder sh -c 'kill -USR1 \$\$'})->{out}, 10,
      'the launcher sees the signal that killed it';
    is job("$recorder no-such-program")->{status}, 127, 'a missing command is 127';
    is job($recorder)->{status},                   2,   'and none is bad input';

    my $job = job("touch file; $recorder -o file/runs sh -c 'echo ran \$PAPI_OUTPUT_DIRECTORY; exit 3'");
    is_deeply [ @{$job}{qw(out status)} ], [ "ran\n", 3 ], 'it runs where nothing can be recorded';
    like $job->{err}, qr{cannot record in 'file/runs': Not a directory}, 'with a message';
    like job("ln -s /bin/true srun; $recorder ./srun app")->{err}, qr/only the node that it ran on is counted/,
      'a launcher as the command is pointed out';

    my $leaves = sub ($command) {
        my ($run) = values %{ job("ln -s /bin/true srun; ln -s srun mpiexec; PATH=.:\$PATH; $command")->{runs} };
        return $run->{headers}[0]{lacks_nodes} ? 1 : 0;
    };
    is_deeply [
        map { $leaves->($_) } "$recorder srun app", "$recorder mpiexec -hosts a,b app",
        "SLURM_JOB_NUM_NODES=2 $recorder mpiexec app", "$recorder mpiexec -n 4 app", "$recorder true -f"
      ],
      [ 1, 1, 1, 0, 0 ], 'and the recording says if it has other nodes';
};

# A wrapper that is stopped cannot pass a signal on before the command has handled it, which would hide a double.
subtest 'signals' => sub {
    my $logger = root('tests/lib/log-signals');
    my $ready  = 'await "grep -q ready log"; read -r _ p <log';
    my $seen   = sub ($n) { "await 'test \$(wc -l <log) -gt $n'" };
    my $end    = 'kill -USR2 $p; wait; tail -n +2 log | xargs';
    for my $wrapper ($recorder, "$tool stat --once") {
        my $script = "set -m; $wrapper $logger log & set +m; $ready";
        my $n      = 0;
        for my $signal (qw(HUP INT TERM USR1 ALRM XCPU URG WINCH)) {
            $script .= join '; ', q{}, "kill -STOP \$p; kill -$signal -- -\$p", $seen->(++$n),
              "kill -CONT \$p; sleep 0.1; kill -$signal \$p", $seen->(++$n);
        }
        is job("$script; sleep 0.1; $end")->{out}, "HUP HUP INT INT TERM TERM USR1 USR1 ALRM ALRM XCPU XCPU URG URG WINCH WINCH\n",
          ($wrapper =~ s/\S+ //r) . ': each comes once, whether the group or the wrapper gets it';
    }
    my $catcher = q{perl -e '$SIG{$ARGV[0]} = sub { exit 9 }; mkdir "ready"; sleep 30'};
    is job("$recorder $catcher $_ & await 'test -e ready'; kill -$_ \$!; wait \$!")->{status}, 9,
      "SIG$_ is passed on, though a write of the wrapper's own may raise it too"
      for qw(PIPE XFSZ);

    my $ten = join '; ', map { 'kill -USR1 $!; ' . $seen->($_) . '; sleep 0.05' } 1 .. 10;
    is job("mpiexec.mpich -n 1 $recorder $logger log & $ready; $ten; $end")->{out}, join(q{ }, ('USR1') x 10) . "\n",
      'ten to mpiexec are ten';
    is job("$recorder sh -c 'echo \$\$ >pid; exec sleep 100' & await 'test -s pid'; kill -KILL \$!; "
          . q{await '! grep -q "State:.[RS]" /proc/$(cat pid)/status'; await 'grep -q ^e memctl-runs/*/*.rec'})
      ->{status}, 0, 'SIGKILL reaches it too, and the recording ends in order';
};

done_testing();
