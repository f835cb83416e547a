# SPDX-License-Identifier: BSD-3-Clause
# papi_memctl diff, on made-up runs whose changes follow by arithmetic.

use v5.36;

use Cli        qw(cli cli_json);
use File::Temp qw(tempdir);
use Project    qw(run);
use Runs       qw(node_records part recorded_ranks save);
use Test::More;
use Text::CSV qw(csv);

my $work = tempdir(CLEANUP => 1);
chdir $work or BAIL_OUT('no folder');

my $ODD = '=a,"b" 100% `x` <i>';

# A run of one node, in which each phase is [function, seconds, bytes read in a second].
sub recording ($path, $fields, @phases) {
    my ($start, $time, $id) = ($fields->{start} // 0, 0, 0);
    my @lines = ('p 10000000', 'j 0 0');
    for my $phase (@phases) {
        my ($name, $seconds, $read) = @{$phase};
        push @lines, sprintf 'f %d "%s"', ++$id, $name =~ s/"/\\"/gr;
        push @lines, map { ('i ' . ($time += 1e9) . " $read 0 0 0", "s 0 $id 100") } 1 .. $seconds;
    }
    push @lines, "x $time 0 0 1", "e $time $time " . $time * ($fields->{own} // 1) if !$fields->{is_cut};
    save("$path/n1.0.rec", part({ cpu => 'Xeon', %{$fields} }, @lines));
    save("$path/ranks/0/papi_hl_output/rank_0.json",
        recorded_ranks(sub ($t) { $phases[0][2] * ($t - $start) }, [ [ 'first', $start, $start + $phases[0][1] ] ]));
    return $path;
}

sub changes ($entry) {
    return [ map { defined ? sprintf '%.1f', $_ : undef } @{$entry}{qw(seconds_change total_bytes_change total_bandwidth_change)} ];
}

sub by_name ($entries) {
    return { map { $_->{name} => $_ } @{$entries} };
}

# The names sort against the order of time.
recording('memctl-runs/c', { start => 0 }, [ 'solve', 1, 1e6 ]);
my $before = recording('memctl-runs/b', { start => 100 }, [ 'solve', 8, 1e9 ], [ 'old', 2, 1e9 ]);
my $after  = recording('memctl-runs/a', { start => 200 }, [ 'solve', 4, 5e8 ], [ $ODD,  1, 2e9 ]);

subtest 'changes' => sub {
    my $diff      = cli_json('diff');
    my $functions = by_name($diff->{functions});
    is_deeply([ map { $diff->{$_}{path} } qw(before after) ], [ $before, $after ], 'the default is the last two runs');
    is_deeply(changes($diff->{job}),        [qw(-50.0 -60.0 -20.0)], 'the job');
    is_deeply(changes($diff->{regions}[0]), [qw(-50.0 -75.0 -50.0)], 'a region');
    is_deeply(changes($functions->{solve}), [qw(-50.0 -75.0 -50.0)], 'a function');
    is_deeply([ $functions->{old}{after}, $functions->{$ODD}{before}, @{ changes($functions->{old}) } ],
        [ (undef) x 5 ], 'what one side lacks is null, not 0');
    is_deeply($diff->{job}{after}, cli_json('report', $after)->{job}, "a side has the report's fields");
    is_deeply($diff->{notes}, [], 'like runs need no note');
    is_deeply(cli_json('diff', 'memctl-runs'), $diff, 'a folder of runs may be named');
    is_deeply(changes(cli_json('diff', $after, $before)->{job}), [qw(100.0 150.0 25.0)], 'or both runs, in any order');
    like(cli('diff')->{out}, qr/^ *8[.]000 -> 4[.]000 +-50% +8[.]00 GB -> 2[.]00 GB +-75% .* solve$/m, 'the text');

    my $rows = csv(in => \cli(qw(diff --csv))->{out}, headers => 'auto', strict => 1);
    is_deeply([ @{ $rows->[0] }{qw(type total_bytes_before total_bytes_after total_bytes_change)} ],
        [ 'job', 1e10, 4e9, -60 ], 'CSV');
    is($rows->[-1]{name}, "'$ODD", 'in which a name is no formula');
};

subtest 'bounds and doubts' => sub {
    my $cut = recording('cut', { is_cut => 1 }, [ 'solve', 5, 1e9 ]);
    my $job = cli_json('diff', $before, $cut)->{job};
    is_deeply([ @{$job}{qw(total_bytes_change total_bytes_bound total_bandwidth_change)} ],
        [ -50, 'lower', undef ], 'a later run that was cut off gives a lower bound');
    like(cli('diff', $before, $cut)->{out}, qr/-> >=5[.]00 GB +>=-50%.*^After: .*lower bounds/ms, 'the text says so');
    like(cli('diff', $cut, $before)->{out}, qr/>=5[.]00 GB -> 10[.]0 GB +<=[+]100%/, 'an earlier one, an upper bound');
    is_deeply(changes(cli_json('diff', $cut, $cut)->{job}), [ (undef) x 3 ], 'two give no change at all');

    my $other = recording('other', { cpu => 'EPYC' }, [ 'solve', 5, 1e9 ]);
    like(cli('diff', $before, $other)->{out}, qr/machines differ.*Xeon.*EPYC/s, 'another machine is named');
    like(cli('diff', '--csv', $before, $other)->{err}, qr/machines differ/, 'beside CSV too');

    my $crowded = recording('crowded', { own => 0.5 }, [ 'solve', 5, 1e9 ]);
    like(cli('diff', $before, $crowded)->{out}, qr/^After: .*not the command's alone/m, 'and so are neighbours');
};

subtest 'other input' => sub {
    my @files = map { save("stat$_.json", node_records(host => 'n1', bytes => [ $_ * 1000, 0 ])) } 1, 3;
    is(cli_json('diff', @files)->{job}{total_bytes_change}, 200, "stat's files can be compared");

    my $empty = save('empty.json', node_records(host => 'n1', error => 'no permission'));
    for my $case (
        [ 2, qr/needs two runs, and 'cut' has 0/, 'cut' ],
        [ 2, qr/'x' is a third/,                  $before, $after, 'x' ],
        [ 2, qr/'absent'/,                        $before, 'absent' ],
        [ 1, qr/'empty.json' has no total/,       $before, $empty ],
        [ 2, qr/[.]png or [.]svg/,                qw(--plot x.gif) ],
      )
    {
        my ($status, $message, @arguments) = @{$case};
        my $result = cli('diff', @arguments);
        ok($result->{status} == $status && $result->{err} =~ $message && !$result->{out}, "diff @arguments is refused")
          or diag explain $result;
    }
};

is(cli(qw(diff --plot diff.svg))->{err}, q{}, 'the plot is drawn without a warning');
like(run(qw(xmllint --nonet --xpath string(/) diff.svg))->{out}, qr/solve.*\Q$ODD\E/s, 'and names stay text in it');

chdir q{/};
done_testing;
