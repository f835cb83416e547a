#!/usr/bin/perl
# SPDX-License-Identifier: BSD-3-Clause
# papi_memctl report over the output of PAPI's high-level API. tests/report/report.t has PAPI's own files.

use v5.36;

use Cli        qw(cli cli_json);
use File::Temp ();
use JSON::PP   ();
use Project    qw(run slurp);
use Runs       qw(node_records rank_output save);
use Test::More;
use Text::CSV qw(csv);

delete $ENV{PAPI_MEMCTL_PEAK};
my $folder = File::Temp->newdir;
chdir $folder or BAIL_OUT('no folder');

my @PLAIN = qw(memctl:::READ_BYTES memctl:::WRITE_BYTES PAPI_DP_OPS);
my @ONCE  = qw(memctl:::READ_BYTES:once memctl:::write_bytes:ONCE PAPI_DP_OPS);

# Writes the ranks from `first` on, each a list of threads, and returns the folder.
sub ranks ($path, $events, $first, @ranks) {
    save(sprintf('%s/rank_%06d.json', $path, $first++), rank_output($events, @{$_})) for @ranks;
    return $path;
}

# Returns some keys of each region, by its name.
sub regions ($keys, @arguments) {
    return { map { $_->{name} => [ @{$_}{ split q{ }, $keys } ] } @{ cli_json('report', @arguments)->{regions} } };
}

sub refuses ($name, $pattern, @arguments) {
    my $result = cli('report', @arguments);
    return ok($result->{status} == 2 && $result->{err} =~ $pattern, "refuses $name") || diag explain $result;
}

# The node reads 1000 bytes a second and writes 250. Rank 1 is slow in "a", and rank 0 in "b".
my @unbalanced = (
    [ [ [ a => 1, 1000, 250, 2e9 ], [ b => 2, 2000, 500, 0 ] ], [ [ a => 1, 1000, 250, 2e9 ] ] ],
    [ [ [ a => 4, 4000, 1000, 4e9 ], [ b => 1, 1000, 250, 0 ] ] ],
);

subtest 'without :once' => sub {
    my $path = ranks('plain', \@PLAIN, 0, @unbalanced);
    is_deeply regions('status threads calls all_calls seconds read_bytes write_bytes total_bandwidth', $path),
      { a => [ 'partial', 3, 1, 3, 4, 4000, 1000, 1250 ], b => [ 'partial', 2, 1, 2, 2, 2000, 500, 1250 ] },
      'a region has at least the bytes of the thread that saw the most';
    is_deeply regions('flops gflops_per_second flops_per_byte peak_share', '--peak', 0.001, $path)->{a},
      [ 8e9, 2, 1.6e6, 0.125 ], 'and the operations of all';
    is_deeply [ @{ cli_json('report', $path)->{job} }{qw(nodes read_bytes seconds)} ], [ 1, 5000, 5 ],
      'the job counts no moment twice';
    like cli('report', $path)->{out}, qr{^a +3 +1 +4.000 +>=4.00 kB +>=1.00 kB +1.25 kB/s +2.000 .*papi_memctl record}ms,
      'text, which says how to get exact bytes';

    my ($long, $short) = ([ a => 3, 3000, 0, 0 ], [ a => 1, 1000, 0, 0 ]);
    is_deeply regions('status read_bytes calls', ranks('turns', \@PLAIN, 0, [ [ $long, $short ] ], [ [ $short, $long ] ])),
      { a => [ 'partial', 4000, 2 ] }, 'ranks that take turns to be slow give a lower bound';
    is_deeply regions('read_bytes', ranks('lost', \@PLAIN, 0, [ [ [ a => 1, -1, -1, 0 ] ] ], [ [ [ b => 1, 0, 0, 0 ] ] ])),
      { a => [undef], b => [0] }, 'a lost count is not a number, and 0 is one';

    my $result = cli('report', ranks('one_lost', \@PLAIN, 0, [ [ [ a => 1, -1, -1, 0 ], [ b => 1, 5, 5, 0 ] ] ]));
    like "$result->{status} $result->{out}", qr/\A0 (?!.*nodes were counted).*^b .*=5 B/ms, 'and spoils only its own region';
};

subtest 'with :once' => sub {
    my @node = (
        [ [ [ a => 1, 0, 0, 1e9 ] ], [ [ a => 1, 1000, 250, 1e9 ], [ b => 2, 2000, 500, 0 ] ] ],
        [ [ [ a => 4, 0, 0, 4e9 ], [ b => 1, 0, 0, 0 ], [ c => 1, 0, 0, 0 ] ] ],
    );
    my $path = ranks('once', \@ONCE, 0, @node);
    is_deeply regions('status seconds longest_seconds coverage read_bytes total_bandwidth', $path),
      {
        a => [ 'partial',     1, 4, 25,    1000,  1250 ],
        b => [ 'partial',     2, 2, 100,   2000,  1250 ],
        c => [ 'not counted', 1, 1, undef, undef, undef ],
      },
      "the bandwidth is over the owner's time, and what it missed shows";
    like cli('report', $path)->{out}, qr/^a [^\n]* >=1.00 kB [^\n]* 1.500 +<=.*^c [^\n]* not counted$/ms, 'in text too';
    is_deeply regions('counted_nodes read_bytes total_bandwidth peak_share', '--peak', 0.001, ranks($path, \@ONCE, 2, @node))->{b},
      [ 2, 4000, 2500, 0.125 ], 'each owner is a node, even in one folder';
    is cli('report', "$path/rank_000001.json")->{status}, 1, 'other ranks alone have counted nothing';
    is_deeply regions('status read_bytes', ranks('unknown', \@ONCE, 0, ([ [ [ a => 1, 1000, 0, 0 ] ] ]) x 2)),
      { a => [ 'partial', 1000 ] }, 'but not if every rank owns them, as under an unknown launcher';
};

subtest 'a total is exact, or a lower bound, or refused' => sub {
    my $turn = [ [ a => 1, 1024, 0, 0 ] ];
    my %cases = (
        'one thread without a launcher' => [ 'counted', 731_905, [$turn] ],
        'four threads take turns'       => [ 'partial', 731_905, [ ($turn) x 4 ] ],
        'four ranks, or two hosts'      => [ 'partial', 0, ([$turn]) x 4 ],
        'the highest rank left no file' => [ 'partial', 0, [$turn] ],
        'PAPI renamed the first ranks'  => [ 'partial', 3, [$turn] ],
    );
    for my $name (sort keys %cases) {
        my ($status, @ranks) = @{ $cases{$name} };
        is_deeply regions('status read_bytes', ranks($name, \@PLAIN, @ranks)), { a => [ $status, 1024 ] }, $name;
    }
    like cli('report', 'PAPI renamed the first ranks')->{out}, qr/^Ranks 0-2 left no file/m, 'missing ranks are named';

    my $text = rank_output(\@PLAIN, $turn);
    save('cut/rank_000001.json', substr $text, 0, 400);
    is_deeply regions('status read_bytes', '--mixed', ranks('cut', \@PLAIN, 0, [$turn])), { a => [ 'partial', 1024 ] },
      'a file that is cut off blocks no other';
    like cli(qw(report cut))->{out}, qr{^'cut/rank_000001.json' is empty or cut off}m, 'and is named';

    ranks('twice', \@PLAIN, $_, [$turn]) for 48_211, 731_905;
    refuses 'two runs without a pause', qr/may be of different runs, since no launcher/, 'twice';
    refuses 'runs before and after',    qr/different runs, since both are rank 0/, map { ranks($_, \@PLAIN, 0, [$turn]) } qw(before after);
    ranks("runs/run-$_/papi_hl_output", \@PLAIN, 100_003 * $_, [$turn]) for 1 .. 3;
    refuses 'a folder of runs', qr/may be of different runs/, 'runs';
    ranks("each/$_/papi_hl_output", \@PLAIN, $_, [$turn]) for 0, 1;
    is_deeply regions('status read_bytes', 'each'), { a => [ 'partial', 1024 ] }, 'folders may be of one node, so they are not added';
    ranks("pairs/$_/papi_hl_output", \@PLAIN, 2 * $_, ([$turn]) x 2) for 0, 1;
    is_deeply regions('status read_bytes', 'pairs'), { a => [ 'partial', 1024 ] }, 'nor are those of several ranks';
    like cli(qw(report pairs))->{out} =~ s/\n/ /gr, qr/job +1.000 +>=1.02 kB .*If each is a node, give --mixed/, 'and the report says how to';
    ranks("owners/$_/papi_hl_output", \@ONCE, 2 * $_, [$turn], [ [ [ a => 1, 0, 0, 0 ] ] ]) for 0, 1;
    is_deeply regions('read_bytes', 'owners'), { a => [2048] }, 'an owner of :once shows that a folder is a node';
    is_deeply regions('read_bytes', qw(--mixed each)), { a => [2048] }, 'and so does the user';

    is_deeply regions('status', save('zen/rank_731905.json', $text =~ s/Xeon/AMD EPYC 7763 64-Core Processor/r)),
      { a => ['estimated'] }, 'counts that may be estimates';
    refuses "appio's bytes", qr/has no bytes of memctl's/, save('appio/rank_731905.json', $text =~ s/memctl::://gr =~ s/memctl/appio/gr);
    is_deeply regions('read_bytes', save('bare/rank_731905.json', $text =~ s/memctl::://gr)), { a => [1024] }, "memctl's without a prefix";
};

subtest 'a folder for each node' => sub {
    ranks('run/n1/papi_hl_output', \@PLAIN, 0, @unbalanced);
    ranks('run/n2/papi_hl_output', \@PLAIN, 2, [ [ [ a => 2, 6000, 0, 0 ] ] ]);
    my $earlier = sub ($node) { return ranks("run/$node/papi_hl_output-20270101-120000", \@PLAIN, 0, [ [ [ a => 9, 9999, 9, 9 ] ] ]) };
    $earlier->('n1');
    refuses 'a node that the last run left out', qr/may be of different runs, since their nodes/, 'run';
    $earlier->('n2');
    is_deeply regions('status nodes seconds read_bytes', qw(--mixed run)),
      { a => [ 'partial', 2, 4, 10_000 ], b => [ 'partial', 1, 2, 2000 ] }, 'nodes add up, without earlier runs';
    is_deeply regions('status read_bytes flops', 'run'), { a => [ 'partial', 6000, 8e9 ], b => [ 'partial', 2000, 0 ] },
      'without --mixed, each region has its largest folder, and the operations of all';
    is_deeply [ map { "$_->{host} $_->{read_bytes}" } @{ cli_json(qw(report run))->{nodes} } ], [ 'n1 5000', 'n2 6000' ],
      'and are named after their folders';
    refuses 'two runs of a node', qr/papi_hl_output-20270101-120000.* different runs/, glob 'run/n1/*';

    ranks('run/n3/papi_hl_output', ['PAPI_DP_OPS'], 4, [ [ [ a => 2, 0 ] ] ]);
    $earlier->('n3');
    is_deeply regions('status nodes counted_nodes read_bytes', qw(--mixed run))->{a}, [ 'partial', 3, 2, 10_000 ],
      'a node on which PAPI dropped the events';
    like cli(qw(report run))->{out}, qr/^n3 .* not counted$/m, 'is shown as such';
    utime time - 60, time - 60, glob 'run/n3/papi_hl_output/*';
    refuses 'a node whose files are older', qr{'run/n3/papi_hl_output' and .* written \d+ seconds earlier}, 'run';

    my $both = cli_json(qw(report plain), save('stat.json', node_records(host => 'n', bytes => [ 7, 7 ])));
    is_deeply [ $both->{job}{read_bytes}, $both->{regions}[0]{read_bytes} ], [ 7, 4000 ], "stat's records give the job beside them";
};

subtest 'nested regions' => sub {
    my $path = ranks('nested', \@PLAIN, 0, [ [ [ a => 4, 400, 0, 4 ], [ b => 3, 300, 0, 3, 0 ], [ a => 2, 200, 0, 2, 1 ] ] ]);
    is_deeply regions('calls seconds read_bytes flops', $path), { a => [ 2, 4, 400, 4 ], b => [ 1, 3, 300, 3 ] },
      'a recursive call counts its bytes once';
    is cli_json('report', $path)->{job}{read_bytes}, 400, 'and so does the job';
};

subtest 'names stay text' => sub {
    my @names = ('=A1,"b"', 'C:\temp\new', '50%s `id` <a>_x', "caf\xc3\xa9", 'ends\\', 'p\/q', 'x' x 31 . '%d');
    my $path  = ranks('names', \@PLAIN, 731_905, [ [ map { [ $_, 1, 1, 1, 1 ] } @names, "latin\xe9" ] ]);
    my $rows  = csv(in => \cli(qw(report --csv), $path)->{out}, headers => 'auto', decode_utf8 => 0);
    is_deeply [ map { $_->{name} } grep { $_->{type} eq 'region' } @{$rows} ],
      [ "'$names[0]", @names[ 1 .. $#names ], "latin\xef\xbf\xbd" ], 'in CSV, though PAPI does not escape them';
    is cli(qw(report --peak 1 --plot plot.svg), $path)->{err}, q{}, 'draws';
    my $texts = run(qw(xmllint --xpath string(/) plot.svg))->{out};
    like $texts, qr/^\s*\Q$_\E$/m, "in a plot: $_" for @names[ 0 .. 5 ], 'x' x 31 . '%...';
    is_deeply [ keys %{ regions('calls', ranks('lines', \@PLAIN, 0, [ [ [ qq(a",\nb), 1, 1, 1, 1 ] ] ])) } ], [qq(a",\nb)], 'a newline';

    my $clean = cli('report', $path)->{out};
    my $file  = "$path/rank_731905.json";
    save($file, "\xef\xbb\xbf" . slurp($file) =~ s/\n/\r\n/gr =~ s/  /\t/gr);
    is cli('report', $path)->{out}, $clean, 'from Windows';
};

subtest 'other layouts' => sub {
    my $text   = rank_output(\@PLAIN, [ [ 'a \"b\" \u00e9', 1, 10, 20, 30 ] ]);
    my $object = JSON::PP->new->decode($text);
    for my $json (JSON::PP->new->ascii, JSON::PP->new->utf8->pretty, JSON::PP->new->ascii->indent->canonical) {
        is_deeply regions('read_bytes', save('layout/rank.json', $json->encode($object))), { qq(a "b" \xe9) => [10] },
          'a file that a tool wrote again';
    }

    my $file  = save('layout/rank.json', rank_output(\@PLAIN, [ map { [ "r$_", 1, 1, 1, 1 ] } 0 .. 11 ]));
    my $clean = cli('report', $file)->{out};
    save($file, JSON::PP->new->canonical->encode(JSON::PP->new->decode(slurp($file))));
    is cli('report', $file)->{out}, $clean, 'with sorted keys';
};

subtest 'bad input' => sub {
    my $text = rank_output(\@PLAIN, @{ $unbalanced[0] });
    my $file = 'bad/rank_000000.json';
    refuses 'a cut-off file',   qr/'bad' is empty or cut off/,              save($file, substr $text, 0, 400);
    refuses 'two runs',         qr/\Q$file\E' holds two runs/,            save($file, $text x 2);
    refuses 'no bytes',         qr/\Q$file\E' has no bytes.*record/, save($file, $text =~ s/memctl/rapl/gr);
    refuses 'one socket',       qr/:socket=local', which is not the whole/, save($file, $text =~ s/_BYTES/_BYTES:socket=local/gr);
    refuses 'instant values',   qr/without '=instant'/,                     save($file, $text =~ s/delta/instant/gr);
    refuses 'no time',          qr/\Q$file\E' has a region without/,        save($file, $text =~ s/real_time_nsec/t/r);
    refuses 'a loop of parents', qr/parent is not an earlier call/, save($file, rank_output(\@PLAIN, [ [ a => 1, 1, 1, 1, 1 ], [ b => 1, 1, 1, 1, 1 ] ]));
    refuses 'a chain of 8,000',  qr/\Q$file\E' has regions nested over 64 deep/,
      save($file, rank_output(\@PLAIN, [ map { [ "r$_", 1, 1, 1, 1, $_ - 1 ] } 0 .. 7999 ]));
    refuses 'a damaged call', qr/\Q$file\E' is not valid JSON in line 24/, save($file, $text =~ s/"real_time_nsec":/t:/r);
    save('six/rank_0000', qq({\n"cpu in mhz":"2400",\n"threads":[{"id":"0","regions":[{"a":{"region_count":"1"}}]}]\n}\n));
    refuses 'PAPI 6', qr{'six/rank_0000' is from PAPI 6}, 'six';
    refuses 'another machine',  qr/different machine.*EPYC, not Xeon/, 'plain', save('bad/rank_000002.json', $text =~ s/Xeon/EPYC/r);
    refuses 'an absent event',  qr/no count of 'PAPI_SP_OPS'/, qw(--flops PAPI_SP_OPS plain);
    refuses 'mixed qualifiers', qr/only some files have ':once'/, ranks('plain', \@ONCE, 2, [ [ [ a => 1, 1, 1, 1 ] ] ]);
};

chdir q{/};
done_testing();
