#!/usr/bin/perl
# SPDX-License-Identifier: BSD-3-Clause
# What record and stat write on a node that counts. The guest has 2 sockets of 4 channels.

use v5.36;

use Cli        qw(records counts ctl);
use JSON::PP   qw(decode_json);
use Lab        qw(boot quote as_nobody long_subtest);
use List::Util qw(uniq);
use Project    qw(root);
use Test::More;

my $UNIT = 64 * 8;    # the bytes of `traffic 1 0`

my $recorder = 'papi_memctl record';
my $report = 'papi_memctl report --json';
my $work   = root('build/examples/high_level');
my $path   = 'PATH=$PATH:' . root('tests/lib');

sub traffic ($n) { return quote(ctl("traffic $n 0")) }

sub step ($script) { return "$path; cd \$(mktemp -d); chmod 777 .; $script" }

# The variables of a rank in a Slurm step.
sub rank ($step, $n, $size) {
    return "SLURM_JOB_ID=9 SLURM_STEP_ID=$step SLURM_PROCID=$n SLURM_LOCALID=$n SLURM_STEP_NUM_TASKS=$size";
}

# Five ranks are in their regions at once, and the last to arrive moves the bytes. They need 10 of 4 counters.
my $together = quote('touch $PMI_RANK.in; test $PMI_RANK != 0 || { await "test \$(ls *.in | wc -l) = 5"; '
      . ctl('traffic 1000 0') . '; touch done; }; await "test -e done"');
my $crowd  = "mpiexec.mpich -n 5 $recorder $work " . quote("sh -c $together");
my $yama   = '/proc/sys/kernel/yama/ptrace_scope';
my $burn   = q{sh -c 'i=0; while test $i -lt 30000; do i=$((i + 1)); done'};
my $once   = 'papi_memctl stat --once --json';
my $pid_ns = 'PALS_APID=1 PALS_LOCAL_SIZE=2 PMI_SIZE=2 unshare --pid --fork --mount-proc';

my $guest = boot(
    'snbep', { CLOCK => 'instructions', CORES => 1 },
    sockets => step("$recorder sh -c " . quote(ctl('traffic 1000 300', 'traffic 50 7 1 2')) . "; $report"),
    late    => step(join '; ', (map { rank(0, $_, 2) . " $recorder sh -c " . traffic(10**$_) } 0, 1), $report),
    hosts   => step(
        join '; ', (map { rank(1, $_, 3) . " on-host n$_ $recorder sh -c " . traffic(100) } 0 .. 2),
        (map { rank(2, $_, 3) . " on-host n$_ $recorder sh -c " . traffic(1) } 0, 2), $report),
    containers => step(join '; ',
        rank(3, 0, 2) . " $recorder env " . rank(3, 1, 2) . qq{ unshare --uts sh -c 'hostname pod; exec "\$@"' sh $recorder sh -c }
          . quote('sleep 0.3; ' . ctl('traffic 100 0') . '; sleep 0.3'), $report),
    killed => step("$recorder sh -c " . quote(ctl('traffic 1000 0') . '; sleep 1; touch late; exec sleep 100')
          . ' & await "test -e late"; kill -KILL $(cat /proc/$!/task/$!/children) $!; wait; ' . $report),
    fault => step("$recorder sh -c "
          . quote(join '; sleep 0.3; ', map { ctl($_) } 'traffic 1000 0', 'add 0 0 0 0x10000000000', 'traffic 10 0')
          . "; $report"),
    broker => step("echo 0 >/proc/sys/kernel/perf_event_paranoid; echo 1 >$yama; chmod 666 /proc/mcsim/ctl; "
          . as_nobody($crowd) . "; echo 0 >$yama; $report 2>/dev/null; ls /tmp | grep papi >&2; grep -s memctld /proc/*/comm >&2"),
    broker_killed => step("echo 1 >$yama; " . as_nobody("$recorder sh -c " . quote('touch began; exec sleep 100')
          . q{ & await 'test -e began'; read -r recorder _ </proc/$!/task/$!/children; read -r broker _ </proc/$recorder/task/$recorder/children; }
          . 'cat /proc/$broker/comm; kill -KILL $broker $recorder $!; wait') . "; echo 0 >$yama; ls /tmp | grep papi"),
    stranger => step("PAPI_EVENTS=READS $recorder sh -c " . quote('echo 2 >/proc/sys/kernel/perf_event_paranoid; '
          . as_nobody('papi_memctl stat true; echo $?') . '; echo 0 >/proc/sys/kernel/perf_event_paranoid')),
    killed_rank => step(join '; ', rank(4, 0, 2) . " $recorder $work " . traffic(1000), rank(4, 1, 2) . " $recorder $work " . quote('kill -KILL $PPID'), $report),
    no_broker => step("cp \$(which papi_memctl) .; echo 1 >$yama; " . as_nobody('./papi_memctl record sh -c ' . traffic(1000))
          . "; echo 0 >$yama; $report"),
    own_events => step("PAPI_EVENTS=ROW_EMPTIES,ROW_CONFLICTS $recorder $work "
          . quote(ctl('rows 50 30 20')) . '; cat memctl-runs/*/ranks/0/*/*.json'),
    peak => step("PAPI_MEMCTL_PEAK=12 $recorder true; PAPI_MEMCTL_PEAK=nowhere $recorder -o bad true; head -qn 1 memctl-runs/*/*.rec bad/*/*.rec"),
    alone     => step("$recorder $burn; papi_memctl stat --json $burn; $report"),

    # Two busy CPUs take turns in this guest, which would charge each with the other's time.
    neighbour => step('taskset -pc 0 $$ >&2; '    ## no critic (RequireInterpolationOfMetachars)
          . q{sh -c ': >busy; while :; do :; done' & await 'test -e busy'; }
          . "$recorder sleep 0.3; papi_memctl stat sleep 0.3; kill \$!; $report"),

    delay => step('papi_memctl stat --json -D 500 --log-fd 5 5>&1 sh -c '
          . quote(ctl('traffic 1000 0') . '; sleep 1; ' . ctl('traffic 10 0'))),
    in_delay  => step('papi_memctl stat --json -D 5000 -o - true'),
    late_once => step(join '; ',
        (map { "FLUX_JOB_ID=f1 FLUX_JOB_SIZE=2 FLUX_TASK_LOCAL_ID=$_ $once -o run.json sh -c " . traffic(9**$_ * 1000) } 0, 1),
        "$report run.json"),
    namespaces => step("PALS_LOCAL_RANKID=0 $pid_ns $once -o - sh -c "
          . quote('touch 0; await "test -e 1"; ' . ctl('traffic 1 0')) . ' & await "test -e 0"; '
          . "PALS_LOCAL_RANKID=1 $pid_ns $once -o - sh -c " . quote('touch 1; sleep 1; ' . ctl('traffic 10 0')) . '; wait'),
    exporters => step('papi_memctl stat --prometheus -o a.prom papi_memctl stat --prometheus -o a.prom true'),
);

sub report_of ($step) {
    return eval { decode_json($guest->{$step}{stdout}) } // die "$step: $guest->{$step}{stderr}\n";
}

sub job_of ($step) { return [ @{ report_of($step)->{job} }{qw(status read_bytes)} ] }

subtest 'the timeline' => sub {
    is_deeply [ map { [ @{$_}{qw(read_bytes write_bytes)} ] } @{ report_of('sockets')->{nodes}[0]{sockets} } ],
      [ [ 64 * 4000, 64 * 1200 ], [ 64 * 4050, 64 * 1207 ] ], 'has each socket';
    is_deeply job_of('late'),   [ 'counted', 11 * $UNIT ],   'a rank that starts after the other has ended is in it';
    is_deeply job_of('hosts'),  [ 'partial', 2 * $UNIT ],    'a second run lacks a node, and takes none from the first';
    is_deeply job_of('containers'), [ 'counted', 100 * $UNIT ], 'two host names on one kernel count its bytes once';
    is_deeply job_of('killed'), [ 'partial', 1000 * $UNIT ], 'SIGKILL leaves what came a second before';
    is_deeply job_of('fault'),  [ 'partial', 1010 * $UNIT ], 'a fault spoils one interval';
    like report_of('fault')->{nodes}[0]{error}, qr/jumped/, 'and leaves its reason';
};

subtest 'a rank that is killed in its region' => sub {
    is_deeply [ @{ report_of('killed_rank')->{regions}[0] }{qw(status read_bytes)} ], [ 'partial', 1000 * $UNIT ], 'makes that a lower bound';
    like "@{ report_of('killed_rank')->{notes} }", qr/Rank 1 left no regions/, 'and is named';
};

subtest 'sharing' => sub {
    is_deeply [ @{ report_of('broker')->{regions}[0] }{qw(status threads read_bytes)} ], [ 'counted', 5, 1000 * $UNIT ],
      'ranks that cannot borrow have exact regions';
    is_deeply job_of('broker'), [ 'counted', 1000 * $UNIT ], 'beside the timeline';
    like $guest->{broker}{stderr}, qr/\A.*recording in.*\n\z/, 'their broker is silent, and leaves nothing';
    is $guest->{broker_killed}{stdout}, "papi_memctld\n", 'not even after SIGKILL';
    is $guest->{stranger}{stdout},      "1\n",            'it serves no other user';
    is_deeply job_of('no_broker'), [ 'counted', 1000 * $UNIT ], 'a broker that cannot start stops nothing';
    like $guest->{no_broker}{stderr}, qr/own papi_memctld did not start/, 'and is reported';

    my ($call) = values %{ report_of('own_events')->{threads}{0}{regions} };
    is_deeply [ @{$call}{qw(ROW_EMPTIES ROW_CONFLICTS)} ], [ 8 * 30, 8 * 20 ],
      q{the user's events fill the other counters};
};

subtest 'the peak' => sub {
    my ($good, $bad) = records($guest->{peak}{stdout});
    is_deeply $good->{peak}, { peak_bandwidth => 12e9, sockets => [ map { { socket => $_, peak_bandwidth => 6e9 } } 0, 1 ] },
      'is stored with the run';
    is_deeply [ @{$bad}{qw(peak error)} ], [ undef, undef ], 'a bad one does not stop the count';
};

subtest 'was I alone?' => sub {
    ok !report_of('alone')->{nodes}[0]{crowded}, 'record: a busy command is';
    is((records($guest->{alone}{stderr}))[0]{other_cpu_share}, 0, 'stat agrees');
    ok report_of('neighbour')->{nodes}[0]{crowded}, 'record: one that sleeps beside a busy loop is not'
      or diag $guest->{neighbour}{stdout};
    like $guest->{neighbour}{stderr}, qr/Not alone: other processes used \d+%/, 'stat agrees';
};

subtest 'stat' => sub {
    is counts((records($guest->{delay}{stdout}))[0])->{READ_BYTES}, 10 * $UNIT, '-D leaves out the start, and --log-fd takes the report';
    like((records($guest->{in_delay}{stdout}))[0]{error}, qr/ended within the delay/, 'a run within the delay is not counted');
    is_deeply job_of('late_once'), [ 'counted', 10_000 * $UNIT ], '--once: a rank after the wait is added';
    is_deeply [ map { [ $_->{ranks}, counts($_)->{READ_BYTES} ] } records($guest->{namespaces}{stdout}) ], [ [ 2, 11 * $UNIT ] ],
      'the recorder outlasts the first rank in its PID namespace';
    like $guest->{exporters}{stderr}, qr/another stat is writing 'a.prom'/, 'an exporter leaves the file of another';
};

long_subtest 'three runs at once, each with a broker of its own' => sub {
    my $step = boot(
        'snbep', { CLOCK => 'instructions', CORES => 1 },
        runs => step("echo 0 >/proc/sys/kernel/perf_event_paranoid; chmod 666 /proc/mcsim/ctl; echo 1 >$yama; " . as_nobody("for run in a b c; do $recorder -o \$run sh -c "
              . quote('touch $$.in; await "test -e done"') . ' & n=$((n + 1)); await "test \$(ls *.in | wc -l) = $n"; done; '
              . ctl('traffic 1000 0') . '; touch done; wait') . "; for run in a b c; do $report \$run | tr -d '\\n'; echo; done"),
    )->{runs};
    my @three = records($step->{stdout});
    is_deeply [ map { [ @{ $_->{job} }{qw(status read_bytes)} ] } @three ], [ ([ 'counted', 1000 * $UNIT ]) x 2, [ 'not counted', undef ] ],
      'four counters serve two such runs at once' or diag explain $step;
    like $three[2]{nodes}[0]{error}, qr/cannot start counting.*run papi_memctld/, 'and a third says why it has none';
};

long_subtest 'a recording of a day' => sub {
    my $day = boot(
        'snbep', { CLOCK => 'instructions', TIMEOUT => 3000 },
        day => step(ctl('rate 400 200') . "; $recorder sleep 86400 & sleep 600; read -r p _ </proc/\$!/task/\$!/children; "
              . 'for pause in 85000 0; do grep RssAnon /proc/$p/status; sleep $pause; done >&2; wait; '
              . "stat -c 'size %s' memctl-runs/*/*.rec >&2; $report"),
    )->{day};
    my ($size) = $day->{stderr} =~ /size (\d+)/;
    cmp_ok $size, '<', 20e6, 'a day of a busy timeline leaves 30 of 50 MB for functions';
    is scalar(uniq $day->{stderr} =~ /RssAnon:\s+(\d+)/g), 1,         q{the recorder's memory is constant};
    is decode_json($day->{stdout})->{job}{status},         'counted', 'and all of it is counted';
    note "a day has $size bytes";
};

done_testing();
