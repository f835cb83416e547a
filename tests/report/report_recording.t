#!/usr/bin/perl
# SPDX-License-Identifier: BSD-3-Clause
# papi_memctl report over made-up recordings, whose right figures follow from arithmetic.

use v5.36;

use Cli        qw(cli cli_json);
use File::Path qw(make_path);
use File::Temp ();
use Lab        qw(long_subtest);
use List::Util qw(any sum0);
use Project    qw(slurp);
use Runs       qw(part rank_output recorded_ranks save);
use Test::More;
use Text::CSV qw(csv);

delete $ENV{PAPI_MEMCTL_PEAK};
my $folder = File::Temp->newdir;
chdir $folder or BAIL_OUT('no folder');

my $S    = 1_000_000_000;
my $PEAK = { peak_bandwidth => 2000, sockets => [ map { { socket => $_, peak_bandwidth => 1000 } } 0, 1 ] };

# Returns the lines of intervals of a second. Each is its bytes, and may have more lines after a newline.
sub seconds (@intervals) {
    return map { 'i ' . ($_ + 1) * $S . " $intervals[$_]" } 0 .. $#intervals;
}

# Saves the part of a node on which these ranks ran to their end.
sub node ($run, $fields, $ranks, @intervals) {
    my $end   = @intervals * $S;
    my @exits = map { "x $end $_ 0 " . (-d "$run/ranks/$_" ? 1 : 0) } @{$ranks};
    my $text  = part($fields, (map { "j 0 $_" } @{$ranks}), 'p 10000000', seconds(@intervals), @exits, "e $end $end $end");
    return save("$run/" . ($fields->{host} // 'n1') . ".$ranks->[0].rec", $text) =~ s{/[^/]*$}{}r;
}

sub rows ($table, $keys, @arguments) {
    my $report = cli_json('report', @arguments);
    my @rows   = $table eq 'nodes' ? (@{ $report->{nodes} }, $report->{job}) : @{ $report->{$table} };
    return { map { $_->{name} => join q{ }, map { $_ // q{-} } @{$_}{ split q{ }, $keys } } @rows };
}

# Returns the text with its lines joined, since sentences are wrapped.
sub text (@arguments) { return cli('report', @arguments)->{out} =~ s/\n/ /gr }

sub refuses ($name, $pattern, @arguments) {
    my $result = cli('report', @arguments);
    return ok($result->{status} == 2 && $result->{out} eq q{} && $result->{err} =~ $pattern, "refuses $name")
      || diag explain $result;
}

my @STEADY = ('100 10 200 20') x 4;

subtest 'which run' => sub {
    node('memctl-runs/z[1]', { start => 0 },   [0], @STEADY);
    node('memctl-runs/a',    { start => 100 }, [0], @STEADY[ 0, 1 ]);
    is rows('nodes', 'read_bytes')->{job}, 600, 'the newest, by its start';
    like text(), qr/This is a, the newest run in memctl-runs/, 'and the report says so';
    is rows('nodes', 'status read_bytes write_bytes seconds', 'memctl-runs/z[1]/')->{job}, 'counted 1200 120 4', 'or the one that is named';
    refuses 'two runs', qr/not added to .*papi_memctl diff/, 'memctl-runs/a', 'memctl-runs/z[1]';
    refuses 'a part alone', qr/give its folder/, 'memctl-runs/a/n1.0.rec';
    node('two', { host => $_, run => $_ }, [0], @STEADY) for qw(n1 n2);
    refuses "another run's part", qr{two/n2.0.rec' is of the run 'n2'}, 'two';
    refuses 'a later version', qr{new/n1.0.rec' has version 2}, node('new', { memctl_recording => 2 }, [0], @STEADY);
    save('memctl-runs/b/n1.0.rec', q{});
    utime 1_900_000_000, 1_900_000_000, 'memctl-runs/b';
    is cli('report')->{status}, 1, 'a newest run that is empty is not passed over';
    unlink 'memctl-runs/b/n1.0.rec';
    make_path('memctl-runs/b/ranks/0');
    utime 1_900_000_000, 1_900_000_000, 'memctl-runs/b';
    my $result = cli('report');
    like "$result->{status} $result->{out}$result->{err}", qr{\A1 [^\n]*'memctl-runs/b' has no node's file[^\n]*\n\z}, 'nor is one without a part';
};

subtest 'what is missing is named, and blocks nothing' => sub {
    my %job   = (job_ranks => 6, job_nodes => 3, node_ranks => 2, node_list => 'n[08-09],gpu1-x[3]');
    my @hosts = qw(n08 n09.cluster gpu1-x3);
    node('job', { %job, host => $hosts[$_], start => $_ }, [ 2 * $_, 2 * $_ + 1 ], @STEADY) for 0 .. 2;
    is rows('nodes', 'status read_bytes seconds', 'job')->{job}, 'counted 3600 6', 'a whole job';
    is_deeply cli_json(qw(report job))->{notes}, [], 'has no note';

    my $file  = 'job/n08.0.rec';
    my $whole = slurp($file);
    my $two   = $whole =~ s/^i 3000.*//msr;
    my %cases = (
        'SIGKILL'           => [ $two,                                   600,   qr/n08.0.rec' is cut off after 2.0 s/ ],
        'half a line'       => [ "${two}i 3000000000 100 10 2",          600,   qr/is cut off after 2.0 s/ ],
        'zeros at the end'  => [ $two . "\0" x 4096,                     600,   qr/is cut off after 2.0 s/ ],
        'a damaged line'    => [ $whole =~ s/^i 3000000000 100/i 3 x/mr, 600,   qr/n08.0.rec' is damaged in line 7/ ],
        'a huge line'       => [ $two . 'z' x (2 << 20) . "\n",          600,   qr/n08.0.rec' has over 1 MiB in line 7/ ],
        'an empty file'     => [ q{},                                    undef, qr/n08.0.rec' is empty/ ],
        'a rank is missing' => [ $whole =~ s/^(?:j 0|x \d+) 1\b.*\n//mgr, 1200, qr/Rank 1 never joined/ ],
        'a fault'           => [ $whole =~ s/^(i 2000000000) 100(.*)/$1 -$2\nw "it jumped"/mr, 900, qr/On n08: it jumped/ ],
        'no permission'     => [ part({ host => 'n08', error => 'no; ask', sockets => [] }, 'j 0 0', 'j 0 1', 'e 5 1 1'), undef, qr/On n08: no; ask/ ],
    );
    for my $name (sort keys %cases) {
        my ($content, $bytes, $pattern) = @{ $cases{$name} };
        save($file, $content);
        is_deeply [ @{ rows('nodes', 'status read_bytes', 'job') }{qw(n08 job)} ],
          [ defined $bytes ? "partial $bytes" : 'not counted -', 'partial ' . (2400 + ($bytes // 0)) ], $name;
        like text('job'), $pattern, 'is named';
    }
    unlink $file, 'job/gpu1-x3.4.rec';
    is_deeply rows('nodes', 'status', 'job'), { n08 => 'not counted', 'n09.cluster' => 'counted', 'gpu1-x3' => 'not counted', job => 'partial' },
      "nodes without a file are named from Slurm's list";
    like text('job'), qr/1 of 3 nodes were counted.*job +4.000 +>=1.20 kB.*Ranks 0-1, 4-5 never joined/, 'and so are their ranks';

    save($file, "\xef\xbb\xbf" . $whole =~ s/^e /q 1 2\ne /mr =~ s/\n/\r\n/gr);
    is rows('nodes', 'status read_bytes', 'job')->{n08}, 'counted 1200', 'CRLF, and a letter of a later version';
};

subtest 'a launcher as the command, with other nodes' => sub {
    is_deeply rows('nodes', 'status read_bytes', node('outside', { lacks_nodes => \1 }, [0], @STEADY)),
      { n1 => 'counted 1200', job => 'partial 1200' }, 'makes the job a lower bound';
};

subtest 'notes' => sub {
    node('notes', { host => "n$_", job_ranks => 2, notes => ['HBM is left out.'], error => "#error $_" }, [$_], @STEADY) for 0, 1;
    is_deeply cli_json(qw(report notes))->{notes}, [ 'On n0: #error 0. Likewise for 1 more.', 'HBM is left out.' ],
      'count those that they do not show, whatever their text';
};

subtest 'the parts of one node' => sub {
    node('late', { job_ranks => 2, start => 10 * (1 - $_) }, [$_], @STEADY) for 0, 1;
    is rows('nodes', 'status read_bytes seconds', 'late')->{job}, 'counted 2400 8', 'add up, without the time between';
    node('both', { job_ranks => 2, start => 1.5 * $_ }, [$_], @STEADY) for 0, 1;
    is rows('nodes', 'status read_bytes', 'both')->{job}, 'partial 1500', 'and never count a moment twice';
    is rows('nodes', 'status read_bytes total_bytes', node('zen', { events => ['TOTAL_BYTES'] }, [0], '~5 ~6'))->{job}, 'estimated - 11', 'estimates';
    like text('zen'), qr/11 B .* estimated/, 'are marked';
};

subtest '--from and --to' => sub {
    node('window', { host => "n$_", job_ranks => 2, start => $_ }, [$_], map { 10**$_ . ' 0 0 0' } 0 .. 3) for 0, 1;
    is_deeply rows('nodes', 'status read_bytes seconds', qw(--from 1 --to 3 window)),
      { n0 => 'counted 110 2', n1 => 'counted 11 2', job => 'counted 121 2' }, "count from the run's start";
    is_deeply rows('nodes', 'status read_bytes', qw(--from 4.2 window)), { n1 => 'counted 1000', job => 'counted 1000' },
      'take whole intervals, and the nodes that ran then';
    refuses 'an empty part', qr/no interval of the run/, qw(--from 9 window);
    refuses 'a unit',        qr/--from takes seconds.*'2m'/, qw(--from 2m window);
    refuses 'a reversal',    qr/--to must be later/,         qw(--from 2 --to 1 window);
};

# The node reads 1000 t^2 bytes by second t, so no two stretches have the same bytes.
sub read_by ($time) { return 1000 * $time**2 }

sub regions ($run, @ranks) {
    save("$run/ranks/$_/papi_hl_output/rank_00000$_.json", recorded_ranks(\&read_by, @{ $ranks[$_] })) for 0 .. $#ranks;
    return node($run, { job_ranks => scalar @ranks }, [ 0 .. $#ranks ], ('1 1 1 1') x 40);
}

subtest 'regions are exact' => sub {
    my $keys = 'status read_bytes write_bytes seconds';
    is rows('regions', $keys, regions('turns', map { [ [ [ a => $_, $_ + 1 ] ] ] } 0 .. 3))->{a}, 'counted 16000 4000 4', 'ranks take turns';
    is rows('regions', $keys, regions('own', map { [ [ [ a => 2 * $_, 2 * $_ + 1, $_ + 1 ] ] ] } 0, 1))->{a}, 'counted 6000 1500 2',
      'on counters of their own';
    is rows('regions', $keys, regions('unshared', map { [ [ [ a => $_, $_ + 2, $_ + 1 ] ] ] } 0, 1))->{a}, 'partial 8000 2000 2',
      'but if those overlap, the larger is a lower bound';
    is rows('regions', $keys, regions('scaled', ([ [ [ a => 0, 2, 0 ] ] ]) x 3))->{a}, 'estimated 4000 1000 2', 'estimates count once too';
    is_deeply rows('regions', 'read_bytes calls', regions('nested', [ [ [ a => 0, 4 ], [ b => 1, 3, 7, 0 ], [ a => 2, 3, 7, 1 ] ] ])),
      { a => '16000 2', b => '8000 1' }, 'nested and recursive calls';
    is rows('regions', 'read_bytes longest_seconds coverage', regions('orphan', [ [ [ a => 1, 3 ], [ a => 0, 4 ] ] ]))->{a}, '16000 4 100',
      "also if they name no parent, as the Python module's";

    srand 1;
    for my $trial (1 .. 10) {
        my @calls = map { [ a => $_, $_ + 1 + int rand 6 ] } map { int rand 30 } 1 .. 8;
        my @busy  = grep { my $time = $_; any { $_->[1] <= $time && $time < $_->[2] } @calls } 0 .. 39;
        is rows('regions', 'status read_bytes seconds', regions("random$trial", map { [ [ $calls[$_] ], [ $calls[ $_ + 4 ] ] ] } 0 .. 3))->{a},
          sprintf('counted %d %d', sum0(map { read_by($_ + 1) - read_by($_) } @busy), scalar @busy), 'any overlap, against brute force';
    }

    is rows('regions', 'status read_bytes', qw(--from 1 --to 3 turns))->{a}, 'counted 8000', 'calls inside --from and --to';
    is rows('regions', 'status read_bytes', qw(--from 1.5 turns))->{a},      'partial 12000', 'one across them is not split';
    is rows('regions', 'status read_bytes', regions('stranger', [ [ [ a => 0, 1 ], [ a => 50, 51 ] ] ]))->{a}, 'partial 1000',
      "a call by another node's clock is left out";

    save('nodes/ranks/1/papi_hl_output/rank_000001.json', recorded_ranks(\&read_by, [ [ a => 0, 2 ] ]));
    node(regions('nodes', [ [ [ a => 0, 1 ] ] ]), { host => 'n2' }, [1], @STEADY);
    is rows('regions', 'status read_bytes nodes', 'nodes')->{a}, 'counted 5000 2', 'nodes add up';
};

subtest 'containers with host names of their own' => sub {
    my %job = (job_ranks => 2, job_nodes => 2, boot => 'one');
    save("pods/ranks/$_/papi_hl_output/rank_00000$_.json", recorded_ranks(\&read_by, [ [ a => 1, 2 ] ])) for 0, 1;
    node('pods', { %job, host => 'b', start => 0 }, [0], @STEADY);
    node('pods', { %job, host => 'a', start => 1 }, [1], @STEADY[ 0, 1 ]);
    is_deeply rows('nodes', 'status read_bytes', 'pods'), { b => 'counted 1200', job => 'counted 1200' }, 'are one node';
    is rows('regions', 'status read_bytes', 'pods')->{a}, 'counted 3000', 'in regions too';
    like text('pods'), qr/a has the boot id of b/, 'and the report says so';
};

subtest "two jobs that had mpiexec's port one after the other" => sub {
    my $rank = sub ($run, $id, $host, $proxy, $start) {
        return node($run, { job_ranks => 3, host => $host, proxy => $proxy, start => $start }, [$id], @STEADY);
    };
    $rank->('port', $_, "n$_", 70, 3 * $_) for 0 .. 2;
    is rows('nodes', 'status read_bytes', 'port')->{job}, 'counted 3600', 'nodes that overlap in time are one job';
    $rank->('port', 2, 'n2', 70, 8);
    is rows('nodes', 'status read_bytes', 'port')->{job}, 'partial 2400', 'one that began after all had ended is left out';
    like text('port'), qr/n2.2.rec' is left out.*--mixed/, 'and named';
    is rows('nodes', 'status read_bytes', qw(--mixed port))->{job}, 'counted 3600', 'unless the user knows better';

    $rank->('slow', $_, "n$_", 70, 0) for 0, 1;
    is rows('nodes', 'status read_bytes', $rank->('slow', 2, 'n1', 70, 8))->{job}, 'counted 3600', 'a late rank of a known proxy is added';
    is rows('nodes', 'status read_bytes', $rank->('slow', 2, 'n1', 71, 8))->{job}, 'partial 2400', 'and one of a new proxy is not';
};

subtest 'what a rank may add to its regions' => sub {
    my $run = regions('total', map { [ [ [ a => $_, $_ + 1 ] ] ] } 0, 1);
    for my $file (glob "$run/ranks/*/*/*") {
        save($file, slurp($file) =~ s/("event_definitions":\{)/$1"memctl:::TOTAL_BYTES":{"type":"delta"},/r
              =~ s/("real_time_nsec")/"memctl:::TOTAL_BYTES":"9",$1/r);
    }
    is rows('regions', 'status total_bytes', $run)->{a}, 'counted 5000', 'TOTAL_BYTES in PAPI_EVENTS';

    my $file = regions('twice', [ [ [ a => 0, 1 ], [ a => 2, 3 ] ] ]) . '/ranks/0/papi_hl_output/rank_000000.json';
    my $text = slurp($file);
    save($file, $text . recorded_ranks(\&read_by, [ [ a => 4, 5 ] ]));
    is rows('regions', 'status read_bytes', 'twice')->{a}, 'counted 15000', 'a second program, which PAPI appends';

    my @outcomes = map { save($file, substr $text, 0, $_) && text('twice') =~ /rank_000000.json' is (cut off|refused)/ }
      map { int $_ * (length($text) - 2) / 40 } 1 .. 40;
    is_deeply \@outcomes, [ ('cut off') x 40 ], 'a file may be cut off anywhere';
};

long_subtest 'a region in a loop' => sub {
    my $run = regions('loop', [ [ [ all => 0, 40 ] ] ]);
    my @calls = map { [ step => $_ / 15_625, ($_ + 0.5) / 15_625, 7, 0 ] } 0 .. 624_999;
    my $file  = save("$run/ranks/0/papi_hl_output/rank_000000.json", recorded_ranks(sub ($time) { 1e9 * $time }, [ [ all => 0, 40 ], @calls ]));
    cmp_ok -s $file, '>', 256 << 20, 'makes a large file';
    is rows('regions', 'status calls read_bytes', $run)->{step}, 'counted 625000 20000000000', 'all of which is read';
};

subtest 'a rank without its regions' => sub {
    save('killed/n1.0.rec', slurp(regions('killed', [ [ [ a => 0, 1 ] ] ]) . '/n1.0.rec') =~ s/ 0 1$/ 137 1/mr);
    is rows('regions', 'status read_bytes', 'killed')->{a}, 'partial 1000', 'killed, perhaps in a second program';

    my $file  = 'turns/ranks/3/papi_hl_output/rank_000003.json';
    my %cases = (
        'cut off'        => substr(slurp($file), 0, 900),
        'empty'          => q{},
        'not JSON'       => 'hello',
        'without events' => rank_output(['PAPI_DP_OPS'], [ [ a => 1, 5 ] ]),
    );
    for my $name (sort keys %cases) {
        save($file, $cases{$name});
        is rows('regions', 'status read_bytes', 'turns')->{a}, 'partial 9000', $name;
    }
    unlink $file;
    is rows('regions', 'status read_bytes', 'turns')->{a}, 'partial 9000', 'gone';
    like text('turns'), qr/Rank 3 left no regions/, 'is named';
    is rows('nodes', 'status', 'turns')->{job}, 'counted', "and the node's own bytes stay exact";
};

my $NAMES = join q{}, map { "\nf $_" } '1 "copy"', '2 "compute"', '3 "spin"';

subtest 'functions' => sub {
    my @intervals = (
        "600 300 0 0$NAMES\ns 0 1 100", ("600 300 0 0\ns 0 1 100") x 2,    # copy alone, with socket 0 near its peak
        ("8 2 0 0\ns 0 2 100") x 4,                                        # compute alone
        ("200 100 200 100\ns 0 1 100 3 300") x 2,                          # copy beside a barrier
        '5 0 0 0',                                                         # asleep
    );
    my $run = node('functions', { peak => $PEAK }, [0], @intervals);
    is_deeply rows('functions', 'status cpu_seconds total_bandwidth near_peak_share read_bytes write_bytes', $run),
      {
        copy                => 'partial 5 780 60 1800 900',
        compute             => 'counted 4 10 0 32 8',
        spin                => 'partial 6 600 0 0 0',
        '[several at once]' => 'counted - 600 - 800 400',
        '[no samples]'      => 'counted - 5 - 5 0',
      },
      'get the bytes of the intervals in which they were alone';
    is rows('nodes', 'read_bytes write_bytes near_peak_share', $run)->{job}, '2637 1308 30', 'and the rows add up';
    like text($run), qr/\AMemory-bound for 30% of the run, with a socket above 80%.* in copy [(]100%[)]/, 'the verdict';
    like text($run), qr/ copy +5.00 +780 B\/s +60% +>=1.80 kB +>=900 B /,                                  'the table';
    like text(qw(--from 3), $run),     qr/\ANot bound by memory bandwidth: in this part/, 'without the start';
    like text(qw(--peak 0.001), $run), qr/\ANot bound/,                                   "--peak replaces the recording's";
    is_deeply [ map { "$_->{name} $_->{cpu_seconds}" } grep { $_->{type} eq 'function' } @{ csv(in => \cli(qw(report --csv), $run)->{out}, headers => 'auto') } ],
      [ 'spin 6', 'copy 5', 'compute 4', '[several at once] ', '[no samples] ' ], 'CSV';

    my $copy = sub (@lines) { return rows('functions', 'status read_bytes', node('copy', {}, [0], "0 0 0 0$NAMES", map { "9 0 0 0\n$_" } @lines))->{copy} };
    is $copy->(('s 0 1 100') x 20, 's 0 1 100 2 1'), 'counted 180', 'under 5% of the time in shared intervals';
    is $copy->(('s 0 1 100') x 18, 's 0 1 100 2 1'), 'partial 162', 'over 5%';
    is $copy->('s 1 1 100'),                         'partial 0',   'a lost sample may be of another function';
    is $copy->('s 0 1 100 0 1'),                     'partial 0',   'and so may an unnamed one';
    is $copy->('s 0 1 10', 's 0 2 10', 's 0 1 10'),  'partial 0',   'a few samples do not show that it was alone';
    is $copy->(('s 0 1 10') x 3),                    'counted 27',  'but enough in a row do';
    is $copy->('s 0 1 100', 'u "rank 1 is hidden"'), 'partial 0',   'nor do any, if a rank was not sampled';
    like text('copy'),   qr/Functions are missing on n1: rank 1 is hidden/, 'which the report says';
    unlike text('copy'), qr/record -I/,                                     'without advice on the interval';
    $copy->(("s 0 1 50 2 50\na") x 2);
    like text('copy'), qr/alternate faster than the interval of 1000 ms.*record -I 100'/, 'which comes if they alternate';

    my @many = map { "$_ 0 0 0\nf $_ \"f$_\"\ns 0 $_ " . (1000 - $_) } 1 .. 20;
    like text(node('many', {}, [0], @many)), qr/ f15 .* \[5 more\] +49.10 +- +90 B /, 'text has one row for the least';
    like text(node('noise', {}, [0], "9 0 0 0$NAMES\ns 0 1 300 2 1 3 2")), qr/ copy +3.00 [^[]* \[2 more\] +0.03 /, 'and for stray samples';
};

subtest 'the verdict' => sub {
    like text('memctl-runs/a'), qr/\AMemory moved 660 B, at 330 B\/s. To learn .* 'papi_memctl peak/, 'says how to get a peak';
    like text('memctl-runs/a'), qr/Sockets are uneven: one moved 33% more/,                           'and names an imbalance';

    my $shared = sub ($busy, $own) { return save('shared/n1.0.rec', part({}, 'j 0 0', seconds('1 1 1 1'), "x $S 0 0 0", "e $S $busy $own")) =~ s{/.*}{}r };
    is rows('nodes', 'other_cpu_share crowded', $shared->(4 * $S, $S))->{n1}, '75 1', "others' share of the CPU time";
    like text('shared'), qr/not the command's alone: other programs used 75%/, 'is in it';
    unlike text($shared->(100 * $S,   96 * $S)),    qr/alone/, 'unless it is small';
    unlike text($shared->(20_000_000, 10_000_000)), qr/alone/, 'or one tick';
    is rows('nodes', 'other_cpu_share', $shared->($S, q{-}))->{n1}, q{-}, 'or unknown';
};

chdir q{/};
done_testing();
