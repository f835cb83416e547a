# SPDX-License-Identifier: BSD-3-Clause
# The functions of a recording, against a program's own arithmetic and timers, behind the cache model.

use v5.36;

use Cli        qw(near);
use JSON::PP   qw(decode_json);
use Lab        qw(as_nobody boot each_kernel is_test_all long_subtest);
use List::Util qw(min sum);
use Test::More;

# With this many steps the fastest loop lasts 60 ms. A loop shares only the intervals at its two ends,
# but on one CPU the recorder can wake late, and those then took up to 6 ms. So the loops whose bytes
# are judged run four times as long, and 5% of that is twice as much.
my $LINES  = 1_800_000;
my $LONG   = $LINES * 4;
my $HALF   = $LINES / 2;
my $SHORT  = $LINES / 5;
my $PHASES = 'build/tests/record/phases';
my $RANK   = "papi_memctl record -o /tmp/runs -I 10 -- $PHASES $HALF";
my $REPORT = 'papi_memctl report --json /tmp/runs';

my %ONE_CPU = (CLOCK => 'instructions', TRAFFIC => 'guest', LLC_KIB => 256, SOCKETS => 1, CORES => 1);

# Finds the steps for which a copy and a computation take one sampling period at -I 20.
my $IN_STEP = "steps=\$($PHASES 30000 10 cx | awk '{ t += \$4 } END { print int(30000 * 10 * 0.00194662 / t) }')";

sub recorded ($interval, $command) {
    return "papi_memctl record -o /tmp/runs -I $interval -- $command >&2 && $REPORT";
}

sub through_broker ($level, $command) {
    return "echo $level >/proc/sys/kernel/perf_event_paranoid; PAPI_MEMCTL_SOCKET=/tmp/main.sock "
      . as_nobody(recorded(5, $command));
}

# Returns a step's report, with its functions and the program's own figures by name.
sub outcome ($step) {
    my $report = eval { decode_json($step->{stdout}) } // BAIL_OUT(join q{ }, explain $step);
    $report->{rows} = { map { $_->{name} => $_ } @{ $report->{functions} } };
    while ($step->{stderr} =~ /^(\w+) (\d+) (\d+) ([\d.]+) ([\d.]+)$/mg) {
        $report->{wall_seconds}{$1} = $5;
        $report->{truth}{$1} = { read_bytes => $2, write_bytes => $3, cpu_seconds => $4 };
    }
    note map { "$_ @{ $report->{rows}{$_} }{qw(read_bytes write_bytes cpu_seconds)} of $report->{truth}{$_}{cpu_seconds} s\n" }
      grep { $report->{rows}{$_} } sort keys %{ $report->{truth} };
    return $report;
}

sub check_loops ($report) {
    my ($rows, $truth) = @{$report}{qw(rows truth)};
    for my $name (qw(load copy triad)) {
        my ($got, $want) = ($rows->{$name}, $truth->{$name});
        my $bytes = $want->{read_bytes} + $want->{write_bytes};
        near($got->{$_}, $want->{$_}, 0.05, "$name: $_") for grep { $want->{$_} } sort keys %{$want};
        near($got->{total_bytes}, $bytes, 0.05, "$name: total_bytes");
        near($got->{total_bandwidth}, $bytes / $report->{wall_seconds}{$name}, 0.05, "$name: total_bandwidth");
        is($got->{status}, 'counted', "$name is no mere bound");
    }
    cmp_ok($rows->{compute}{total_bytes}, '<', $truth->{load}{read_bytes} / 20, 'computing moves next to nothing');
    is(sum(map { $_->{total_bytes} } values %{$rows}), $report->{job}{total_bytes}, 'the rows add up to the total');
    return;
}

sub check_bystander ($report, $name) {
    my ($row, $truth) = ($report->{rows}{$name}, $report->{truth});
    near($row->{cpu_seconds}, $truth->{$name}{cpu_seconds}, 0.15, "$name has its time");
    cmp_ok($row->{total_bytes}, '<', $truth->{copy}{read_bytes} / 100, "$name gets none of a copy's bytes");
    is($report->{rows}{copy}{status}, 'partial', "the copy's own are a lower bound");

    # Before Linux 6.6, a thread's turn on the CPU can fill whole intervals.
    cmp_ok(sum(map { $_->{read_bytes} } @{ $report->{rows} }{ '[several at once]', 'copy' }), '>',
        0.9 * $truth->{copy}{read_bytes}, 'the rest are in the row for several at once');
    return;
}

# With intervals of 20 ms, late ends cost a loop of 50 intervals at most 4.8%.
sub check_fifty_intervals () {
    my $guest = boot('snbep', \%ONE_CPU,
        warm_up => recorded(20, "sh -c '$PHASES $SHORT 1 xlct; true'"),
        loops   => recorded(20, "sh -c '$PHASES @{[ $LINES * 17 ]} 1 xlct; true'"));
    my $report = outcome($guest->{loops});
    near(min(map { $report->{wall_seconds}{$_} } qw(load copy triad)), 50 * 0.02, 0.05, 'the fastest loop has 50 intervals');
    return check_loops($report);
}

# With one CPU, threads take turns every few milliseconds, and not when the emulator chooses.
# The first step caches the files that the recorder needs, or it would miss intervals while it
# waits for the host.
sub check_functions (@) {
    my $guest = boot(
        'snbep', \%ONE_CPU,
        warm_up     => recorded(2,  "sh -c '$PHASES $SHORT 1 xlct; true'"),
        loops       => recorded(2,  "sh -c '$PHASES $LONG 1 xlct; true'"),
        beside      => recorded(10, "$PHASES $LINES 1 c xx"),
        barrier     => recorded(10, "$PHASES $LINES 1 c s"),
        alternating => "$IN_STEP; " . recorded(20, "$PHASES \$steps 80 cx"),
        kernel      => recorded(5,  "$PHASES $SHORT 1 k"),
        ranks       => "mpiexec.mpich -n 1 $RANK 1 xxxx : -n 1 $RANK 1 ll >&2 && $REPORT",
        brief       => recorded(20, "$PHASES $LINES 2 b s"),
        broker      => 'chmod 777 /tmp/runs; source tests/lib/broker.sh; start main >&2',
        refused     => through_broker(3, "$PHASES $SHORT 1 c"),
        user_only   => through_broker(2, "$PHASES $SHORT 1 xxxxkkk"),
    );

    check_loops(outcome($guest->{loops}));
    check_bystander(outcome($guest->{beside}),  'compute');
    check_bystander(outcome($guest->{barrier}), 'spin');

    my $report = outcome($guest->{alternating});
    is_deeply([map { @{$_}{qw(status total_bytes)} } @{ $report->{rows} }{qw(copy compute)}],
        [('partial', 0) x 2], 'functions that alternate in step with the samples get no bytes');
    like("@{ $report->{notes} }", qr/alternate faster.* -I /, 'and the report suggests a shorter interval');

    $report = outcome($guest->{ranks});
    near($report->{rows}{$_}{cpu_seconds}, $report->{truth}{$_}{cpu_seconds}, 0.1, "one of two ranks is sampled in $_")
      for qw(compute load);

    $report = outcome($guest->{brief});
    cmp_ok($report->{rows}{spin}{read_bytes}, '<', $report->{truth}{brief}{read_bytes} / 20,
        'nor does a function get the bytes of threads that end before their first sample');

    # They copy twice as much as that one thread did, and a few are sampled.
    cmp_ok($report->{rows}{'[unsampled]'}{cpu_seconds}, '>', 0.75 * outcome($guest->{beside})->{truth}{copy}{cpu_seconds},
        'their time has a row');

    $report = outcome($guest->{kernel});
    near(sum(map { $_->{cpu_seconds} } grep { $_->{name} =~ /read$/ } @{ $report->{functions} }),
        $report->{truth}{call_kernel}{cpu_seconds}, 0.1, 'time in the kernel goes to the function that entered it');

    $report = outcome($guest->{user_only});
    near($report->{rows}{compute}{cpu_seconds}, $report->{truth}{compute}{cpu_seconds}, 0.1, 'at level 2, a user has functions');
    near($report->{rows}{'[unsampled]'}{cpu_seconds}, $report->{truth}{call_kernel}{cpu_seconds},
        0.2, "and the kernel's time in a row of its own");

    $report = outcome($guest->{refused});
    is_deeply($report->{functions}, [], 'at level 3 there are none');
    like("@{ $report->{notes} }", qr/perf_event_paranoid at 2/, 'the report says why');
    near($report->{job}{write_bytes}, $report->{truth}{copy}{write_bytes}, 0.1, 'and still has the bytes');
    return;
}

is_test_all() ? each_kernel(\&check_functions) : check_functions();
long_subtest('loops of 50 intervals', \&check_fifty_intervals);

done_testing;
