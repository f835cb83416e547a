# SPDX-License-Identifier: BSD-3-Clause
# The Python module, alone and under papi_memctl record, against injected traffic.

use v5.36;
use utf8;

use File::Temp qw(tempdir);
use JSON::PP   qw(decode_json);
use Lab        qw(as_nobody boot is_test_all quote);
use Project    qw(prefix root run);
use Test::More;

# A unit of traffic is a line of 64 bytes on each of 2 x 4 channels.
my $UNIT = 64 * 8;

my @scenario = ('env', 'PYTHONPATH=' . prefix('lib/python'), qw(/usr/bin/python3 -B), root('tests/python/python_regions.py'));
my $scenario = quote(@scenario);
my $recorder = 'papi_memctl record -o /out/memctl-runs --';
my $report   = 'papi_memctl report --json /out/memctl-runs';
my $out      = tempdir(CLEANUP => 1);

# Python takes seconds to start in a guest.
my @slow_steps = (
    extension => "$recorder $scenario extension >&2; $report",
    killed    => "$recorder $scenario killed; $report",
    refused   => as_nobody("$scenario refused"),
    fault     => "$recorder $scenario fault",
    spoilt    => $report,
);
my $guest = boot(
    'snbep', { OUT => $out },
    is_test_all() ? @slow_steps : (),
    everything => "$recorder $scenario everything",
    report     => $report,
);
$guest->{load} = { stdout => run({ dir => $out }, @scenario, 'load')->{out} };

sub result_of ($step) {
    return eval { decode_json($guest->{$step}{stdout}) } // BAIL_OUT(join q{ }, $step, explain $guest->{$step});
}

sub units_read ($step) {
    return { map { $_->{name} => $_->{read_bytes} / $UNIT } @{ result_of($step)->{regions} } };
}

sub in_bytes (@units) {
    return [map { $_ * $UNIT } @units];
}

my ($nested, $threads, $workers) = @{ result_of('everything') }{qw(nested threads workers)};
is_deeply($nested->{inner}, in_bytes(1000, 2000),     'each call of a region has its own bytes');
is_deeply($nested->{outer}, in_bytes(3100, 30, 3130), 'a region includes those inside it');
is($nested->{raised}, 7 * $UNIT, 'an exception ends a region, and passes through');
like($nested->{early}, qr/'outer' has not ended/, 'a region has no figures before its end');
ok($nested->{is_timed} && !$nested->{is_estimated}, 'regions have times, and are exact here');
is_deeply($threads, in_bytes(10, 15),     'threads may overlap');
is_deeply($workers, in_bytes(20, 40, 60), 'a forked worker counts, and so does its parent');

is_deeply(
    units_read('report'),
    { outer => 3100, inner => 3000, 'a "b" \t <é>' => 7, both => 15, parent => 60, worker => 60 },
    'the recording has every region, with each byte once'
);
is_deeply([grep { $_->{status} ne 'counted' } @{ result_of('report')->{regions} }], [], 'all are exact');
is_deeply(result_of('load')->{regions}, result_of('report')->{regions}, 'load gives the newest report');

if (is_test_all()) {
    is_deeply(units_read('extension'), { python => 3, extension => 3 }, "PAPI's own regions work beside them");
    is_deeply(units_read('killed'),    { 'before the kill' => 9 },      'ended calls survive SIGKILL');

    my ($uncounted, $unloaded) = @{ result_of('refused') };
    like($uncounted, qr/perf_event_paranoid/, 'without permission, a region raises the cause');
    like($unloaded,  qr/'absent'/,            'and load raises it for a path that is absent');

    my $fault = result_of('fault');
    ok($fault->{inner} && $fault->{outer}, 'a fault raises in each region that it spoils') or diag explain $fault;
    is($fault->{after}, $UNIT, 'and later regions count again');
    is_deeply(
        { map { $_->{name} => $_->{status} } @{ result_of('spoilt')->{regions} } },
        { outer => 'not counted', inner => 'partial' },
        'the recording shows which regions lack a call'
    );
}

done_testing;
