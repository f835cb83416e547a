#!/usr/bin/perl
# SPDX-License-Identifier: BSD-3-Clause
# Regions in the files that PAPI really writes: exact under `record`; and loose, a lower bound or refused.

use v5.36;

use Cli        qw(cli cli_json near);
use File::Temp qw(tempdir);
use Lab        qw(boot is_test_all);
use Test::More;

delete $ENV{PAPI_MEMCTL_PEAK};
my $out  = tempdir(CLEANUP => 1);
my $TURN = 1000 * 64 * 8;    # the bytes of 1000 reads on each of the 8 channels

# `work READS` is a region with that traffic. `turns` waits for the rank before. `rank JOB R N NODES`
# gives the rest of its line the variables of Slurm's rank R of N, dealt out to the hosts n0, n1 and so on.
my $TOOLS = <<'END';
mkdir /tmp/bin; cd /tmp/bin
cat >work <<EOF
exec $OLDPWD/build/examples/high_level "echo traffic \$1 0 >/proc/mcsim/ctl; sleep \${2:-0}"
EOF
cat >turns <<'EOF'
[ "$PMI_RANK" = 0 ] || read -r _ <"/tmp/turn$PMI_RANK"
work 1000
[ "$PMI_RANK" = 3 ] || echo >"/tmp/turn$((PMI_RANK + 1))"
EOF
cat >rank <<'EOF'
export SLURM_JOB_ID=$1 SLURM_STEP_ID=0 SLURM_PROCID=$2 SLURM_STEP_NUM_TASKS=$3 SLURM_STEP_NUM_NODES=$4
export SLURM_NODEID=$(($2 % $4)) SLURM_LOCALID=$(($2 / $4)) SLURM_STEP_TASKS_PER_NODE="$(($3 / $4))(x$4)"
export SLURM_STEP_NODELIST="n[0-$(($4 - 1))]"
shift 4
exec on-host n$SLURM_NODEID "$@"
EOF
sed -i '1i #!/bin/sh' *; chmod +x *; cp "$OLDPWD/tests/lib/on-host" .; mkfifo /tmp/turn{1,2,3}
END

# In each case, $R comes before the program. With it go the true turns, and what loose files give.
my %CASES = (
    turns   => [ 'mpiexec.mpich -n 4 $R turns',                                   'counted 4', 'partial 1' ],
    hosts   => [ 'for r in 0 1; do rank 1 $r 2 2 $R work $((1000 + 2000 * r)); done', 'counted 4', 'partial 3' ],
    late    => [ 'rank 2 0 2 1 $R work 3000; sleep 1.1; rank 2 1 2 1 $R work 1000',  'counted 4', 'partial 1' ],
    highest => [ 'for r in 0 1; do rank 3 $r 3 3 $R work 1000; done',                'partial 2', 'partial 1' ],
    twice   => [ '$R work 10000; $R work 1000',                                      'counted 1', 'refused|counted 1' ],
    fewer   => [
        'run() { for r in $(seq 0 $(($1 - 1))); do PAPI_OUTPUT_DIRECTORY=n$r rank 1$1 $r $1 $1 $R work 1000; done; }; run 4; sleep 1.1; run 2',
        'counted 2', 'refused'
    ],
    once => [
        'export PAPI_EVENTS=memctl:::READ_BYTES:once; PMI_RANK=0 $R work 1000 1 & sleep 0.5; PMI_RANK=1 $R work 0 1; wait', undef, 'partial 1'
    ],
);

# PAPI compares its folder's date with the guest's clock, so the runs are copied out afterwards.
sub step ($folder, $command) {
    return $folder => "PATH=/tmp/bin:\$PATH; mkdir /tmp/$folder; cd /tmp/$folder; $command; cp -a /tmp/$folder /out";
}

sub steps ($name, $command, $is_recorded) {
    return step("$name-loose", "export PAPI_EVENTS=memctl:::READ_BYTES; R=; $command"),
      $is_recorded ? step("$name-recorded", "R='papi_memctl record -o . --'; $command") : ();
}

my $guest = boot('snbep', { OUT => $out, CORES => 1 }, tools => $TOOLS, map { steps($_, @{ $CASES{$_} }[ 0, 1 ]) } sort keys %CASES);

# Returns the status of the region, and its bytes in turns.
sub outcome ($folder) {
    return 'refused' if cli('report', "$out/$folder")->{status} == 2;
    my ($region) = @{ cli_json('report', "$out/$folder")->{regions} };
    return "$region->{status} " . $region->{read_bytes} / $TURN;
}

for my $name (sort keys %CASES) {
    my (undef, $recorded, $loose) = @{ $CASES{$name} };
    is outcome("$name-recorded"), $recorded, "$name, recorded" or diag explain $guest->{"$name-recorded"} if $recorded;
    like outcome("$name-loose"), qr/\A(?:$loose)\z/, "$name, loose" or diag explain $guest->{"$name-loose"};
}
like cli('report', "$out/highest-recorded")->{out}, qr/^n2 .*not counted.*^Rank 2 never joined/ms, 'a node without a file is named';

if (is_test_all()) {
    my %settings = (OUT => $out, CORES => 1, CLOCK => 'instructions');
    my $zen      = boot('zen3', \%settings, tools => $TOOLS, steps(zen => 'echo rate 10 0 >/proc/mcsim/ctl; $R work 0 1', 'recorded'));
    is cli_json('report', "$out/zen-$_")->{regions}[0]{status}, 'estimated', "estimates, $_" or diag explain $zen for qw(loose recorded);
    my $report = cli_json('report', "$out/zen-recorded");
    near $report->{regions}[0]{total_bandwidth}, $report->{job}{total_bandwidth}, 0.1, 'agree with the timeline on a steady rate';
}

done_testing();
