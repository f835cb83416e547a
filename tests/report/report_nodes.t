#!/usr/bin/perl
# SPDX-License-Identifier: BSD-3-Clause
# papi_memctl report over stat's records. tests/report/stat-1.0.0 was written by that version in the
# lab, for 1000 reads and 300 writes on each of socket 0's four channels, and thrice that on socket 1's.

use v5.36;

use Cli        qw(cli cli_json near);
use File::Temp ();
use JSON::PP   ();
use Project    qw(prefix root run slurp);
use Runs       qw(node_records save);
use Test::More;
use Text::CSV qw(csv);

delete $ENV{PAPI_MEMCTL_PEAK};
my $folder = File::Temp->newdir;
chdir $folder or BAIL_OUT('no folder');

sub node ($file, %node) { return save($file, node_records(host => $file =~ s{.*/|[.]json}{}gr, %node)) }

sub refuses ($name, $pattern, @arguments) {
    my $result = cli('report', @arguments);
    return ok($result->{status} == 2 && $result->{out} eq q{} && $result->{err} =~ $pattern, "refuses $name")
      || diag explain $result;
}

my @job = (
    node('job/n10.json', start => 0.5, seconds => 9.5, sockets => [ [ 60e9, 30e9 ], [ 20e9, 10e9 ] ]),
    node('job/n2.json',  seconds => 8,  sockets => [ [ 15e9, 5e9 ], [ 15e9, 5e9 ] ], intervals => [ ([ 15e9, 5e9 ]) x 2 ]),
    node('job/n3.json',  seconds => 12, error   => 'no permission to count; ask for it'),
);

subtest 'a job' => sub {
    my $report = cli_json(qw(report --peak 20), @job);
    my ($job, $n2, $n3, $n10) = ($report->{job}, @{ $report->{nodes} });
    is_deeply [ map { $_->{host} } $n2, $n3, $n10 ], [qw(n2 n3 n10)], 'nodes are in natural order';
    is_deeply [ @{$n2}{qw(read_bytes write_bytes seconds total_bandwidth peak_share socket_imbalance)} ],
      [ 30e9, 10e9, 8, 5e9, 25, 0 ], 'a node';
    is_deeply [ @{$n3}{qw(status read_bytes total_bandwidth peak_share error)} ],
      [ 'not counted', undef, undef, undef, 'no permission to count; ask for it' ], 'an uncounted node';
    is $n2->{sockets}[1]{peak_share}, 25, 'a socket has its part of the peak';
    is_deeply [ @{$job}{qw(status nodes counted_nodes read_bytes write_bytes seconds total_bandwidth peak_share)} ],
      [ 'partial', 3, 2, 110e9, 50e9, 10, 16e9, 40 ], 'the job leaves that node out of its time and its peak';
    is_deeply [ @{$job}{qw(node_imbalance busiest_node socket_imbalance most_uneven_node)} ], [ 50, 'n10', 50, 'n10' ],
      'and out of the mean';
    my $three = cli_json('report', map { node("three/n$_.json", bytes => [ $_, 0 ]) } 1, 4, 10)->{job};
    is_deeply [ @{$three}{qw(busiest_node node_imbalance idlest_node node_shortfall)} ], [ 'n10', 100, 'n1', 80 ], 'both extremes';

    my $text = cli(qw(report --peak 20 job))->{out};
    like $text, qr{^n2 +8.000 +30.0 GB +10.0 GB +5.00 GB/s +25% +0%$}m,       'text';
    like $text, qr/^n3 +12.000 [ -]+not counted: no permission to count; ask for it$/m, 'says why a node is missing';
    like $text, qr/^2 of 3 nodes were counted.*^job +10.000 +>=110 GB /ms,    'and that the job lacks it';
    like $text, qr/^On n3: no permission to count; ask for it[.]$/m,          'and what to do';
    like $text, qr{\AMemory moved at least 160 GB, at 16.0 GB/s or 40% of},   'totals give only a mean';
    like cli('report', map { node("slow/n$_.json", seconds => $_, bytes => [ 8e9, 0 ]) } 1, 2)->{out},
      qr{ranges from 4.00 GB/s on n2 to 8.00 GB/s on n1}, 'a node that is slow, with as many bytes';

    my $rows = csv(in => \cli(qw(report --csv job))->{out}, headers => 'auto', strict => 1);
    is_deeply [ map { "$_->{type} $_->{name} $_->{read_bytes}" } grep { $_->{type} ne 'socket' } @{$rows} ],
      [ 'node n2 30000000000', 'node n3 ', 'node n10 80000000000', 'job  110000000000' ], 'CSV';
    is cli('report', $job[2])->{status}, 1, 'a job of which nothing was counted is a negative answer';
    is_deeply cli_json('report', save('all.json', join q{}, map { slurp($_) } @job))->{job},
      cli_json('report', 'job')->{job}, 'one file may hold many nodes';
    like cli({ stdin => slurp($job[0]) }, qw(report -))->{out}, qr/^n10 /m, 'standard input';
};

subtest 'numbers' => sub {
    like cli(qw(report --json), node('odd.json', bytes => [ '9007199254740993', 0 ]))->{out},
      qr/"read_bytes": 9007199254740993,/, 'bytes are exact beyond a double';
    near cli_json('report', map { node("huge$_.json", bytes => [ '8000000000000000000', 0 ]) } 1 .. 3)->{job}{read_bytes},
      24e18, 1e-9, 'and a job does not overflow';

    my $plain = node_records(host => 'a', bytes => [ 700, 300 ]);
    my $only  = $plain =~ s/"name":"(?:WRITE_BYTES|\w+_bandwidth)"/"name":"OTHER"/gr;
    is_deeply [ @{ cli_json('report', save('t.json', $only =~ s/READ_BYTES/TOTAL_BYTES/r))->{job} }{qw(read_bytes total_bytes)} ],
      [ undef, 700 ], 'a machine that counts only the total';
    is_deeply [ @{ cli_json('report', save('r.json', $only))->{job} }{qw(read_bytes write_bytes total_bytes)} ],
      [ 700, undef, undef ], 'writes that were not asked for are not 0';
    is cli_json('report', save('e.json', $plain =~ s/"counted"/"estimated"/r))->{job}{status}, 'estimated', 'estimates';
    like cli('report', save('u.json', $plain =~ s/"error"/"unconfirmed":{"READ_BYTES":"a guess"},"error"/r))->{out},
      qr/^Unconfirmed: a guess/m, 'caveats';
};

# Returns the statuses of the nodes and the job, and the job's bytes read.
sub outcome (@arguments) {
    my $report = cli_json('report', @arguments);
    return join q{ }, (map { $_->{status} } @{ $report->{nodes} }, $report->{job}), $report->{job}{read_bytes};
}

subtest 'a total is exact, or a lower bound' => sub {
    my %launch = (job => 'j1', job_ranks => 6, ranks => 2, expected_ranks => 2, bytes => [ 1000, 0 ]);
    my @nodes  = map { node("launch/n$_.json", %launch, start => 100 * $_, command => ["./app$_"]) } 1 .. 3;
    is outcome(@nodes), 'counted counted counted counted 3000', "a launcher's id shows one job, whatever the clocks say";
    is_deeply cli_json('report', @nodes)->{notes}, [], 'which needs no note';
    is outcome(@nodes[ 0, 1 ]), 'counted counted partial 2000', 'one of three nodes leaves no file';
    is outcome(@nodes[ 0, 1 ], save('n3.json', q{})), 'counted counted not counted partial 2000', 'or an empty one';

    my @unsized = map { node("unsized/n$_.json", bytes => [ 1000, 0 ]) } 1, 2;
    is outcome(@unsized),            'counted counted partial 2000', 'records of 1.0.0 cannot rule that out';
    is outcome('--mixed', @unsized), 'counted counted counted 2000', 'but their user can';
    is outcome($unsized[0]),         'counted counted 1000',         'a command without a launcher is whole';

    my %first = (%launch, host => 'n', job_ranks => 2, ranks => 1, local_ranks => [1]);
    my $first = node_records(%first, local_ranks => [0], exit_status => 137);
    is outcome(save('late.json', $first)), 'partial partial 1000', 'a record that lacks a rank';
    like cli(qw(report late.json))->{out}, qr/covers only 1 of its 2 ranks.*exited with 137 on n/s, 'says so, and the failure';
    is outcome(save('late.json', $first . node_records(%first, start => 70, bytes => [ 9000, 0 ]))), 'counted counted 10000',
      'a rank that starts after the wait is added';
    is cli_json(qw(report late.json))->{job}{seconds}, 2, 'without the time between';
    is outcome(save('late.json', $first . node_records(%first, start => 0.5))), 'partial partial 1000',
      'records that overlap on one node are not added';
    refuses 'two commands of one rank', qr/a second time/, save('late.json', $first . node_records(%first, local_ranks => [0], start => 70));
    refuses 'two steps in one file', qr/the node 'n' a second time/, save('late.json', $first . node_records(%first, job => 'j2'));
    refuses "two launches that had mpiexec's port", qr/are of different jobs/,
      map { node("port/n$_.json", %launch, job => 'mpich-1', start => 9 * $_) } 1 .. 3;
    refuses 'two containers on one machine', qr{pods/n2.json' has the boot id of 'pods/n1.json'},
      map { node("pods/n$_.json", %launch, boot => $_ == 3 ? 'b' : 'a') } 1 .. 3;
    refuses 'the nodes of an earlier launch', qr/old.json' is of a different job.*"j0"/, @nodes, node('old.json', %launch, job => 'j0');
};

subtest 'SIGKILL' => sub {
    my %node   = (job => 'j', job_ranks => 100, seconds => 20, intervals => [ ([ 1000, 0 ]) x 20 ]);
    my @lines  = split /^/, node_records(%node, host => 'n100');
    my $killed = join q{}, @lines[ 0 .. 13 ];
    is outcome(save('killed/n100.json', $killed . $_)), 'partial partial 14000', 'the intervals on disk are a lower bound'
      for q{}, substr($lines[14], 0, 200), "\0" x 4096;
    node("killed/n$_.json", %node) for 1 .. 99;
    is outcome('killed'), 'counted ' x 99 . 'partial partial 1994000', 'one such file among 100';
    like cli(qw(report killed))->{out}, qr{^'killed/n100.json' is cut off}m, 'is named';
};

subtest '--from and --to' => sub {
    my @nodes = map { node("window/n$_.json", start => $_, seconds => 4, intervals => [ map { [ 10**$_, 0 ] } 0 .. 3 ]) } 1, 0;
    is outcome(qw(--mixed --from 1 --to 3), @nodes), 'counted counted counted 121', "count from the first node's start";
    refuses 'them without intervals', qr/n10.json' has no intervals/, qw(--from 1), $job[0];
};

subtest 'was the command alone?' => sub {
    my $verdict = sub ($share) { return "@{ cli_json('report', node('n.json', bytes => [ 1, 1 ], other_cpu_share => $share))->{verdict} }" };
    like $verdict->(40),  qr/not the command's alone: other programs used 40% of the busy CPU time/, 'no';
    unlike $verdict->(4), qr/alone/,                                                                     'yes';
};

subtest 'records without a host' => sub {
    my $old    = root('tests/report/stat-1.0.0');
    my $report = cli_json('report', map { "$old/$_.json" } qw(intervals metrics totals));
    is_deeply [ map { [ @{$_}{qw(host read_bytes write_bytes)} ] } @{ $report->{nodes} } ],
      [ ([ undef, 64 * 16_000, 64 * 4800 ]) x 3 ], 'each file is a node';
    is $report->{job}{read_bytes}, undef, 'but nothing shows that they are one job';
    is cli_json(qw(report --mixed), map { "$old/$_.json" } qw(intervals totals))->{job}{read_bytes}, 2 * 64 * 16_000, 'but --mixed';
    is $report->{nodes}[0]{socket_imbalance}, 50,              'sockets, without their channels';
    like cli('report', "$old/fault.json")->{out}, qr/not counted: on iMC channel 0 of socket 1/, 'a fault';
    refuses 'other events',   qr/reads.json' does not have the bytes/, "$old/reads.json";
    refuses 'one file twice', qr/totals.json' is given twice/, "$old/totals.json", "$old/./totals.json";
};

subtest 'files as they are saved' => sub {
    my $clean    = slurp($job[1]);
    my $pretty   = JSON::PP->new->pretty->canonical;
    my @records  = map { $pretty->decode($_) } split /\n/, $clean;
    my $indented = join q{}, map { $pretty->encode($_) } @records;
    my %variants = (
        'from Windows'     => "\xef\xbb\xbf" . $clean =~ s/\n/\r\n/gr,
        'indented'         => $indented,
        'in an array'      => $pretty->encode(\@records),
        'without line end' => $clean =~ s/\n//gr,
        'in another zone'  => $clean =~ s/T08(:[\d:.]+)Z/T10$1+02:00/gr,
    );
    for my $name (sort keys %variants) {
        is cli('report', $job[0], save('variant.json', $variants{$name}))->{out}, cli('report', @job[ 0, 1 ])->{out}, $name;
    }
};

subtest 'bad input' => sub {
    my $whole = slurp($job[1]);
    refuses 'nothing',          qr/no folder memctl-runs/;
    refuses 'a missing file',   qr/cannot read 'none.json': No such file/, 'none.json';
    refuses 'an empty file',    qr/'x.json' is empty/,             save('x.json', q{});
    refuses 'half a line',      qr/'x.json' is empty, or cut off/, save('x.json', substr $whole, 0, 40);
    refuses 'a damaged line',   qr/'x.json' is not valid JSON in line 1/,     save('x.json', $whole =~ s/"values":/values:/r);
    refuses "perf's JSON",      qr/'x.json' is JSON of another tool/,    save('x.json', qq({"counter-value" : "1.0"}\n));
    refuses 'CSV',              qr/'x.json' has no JSON object.*--json/, save('x.json', "type,time\n");
    refuses 'UTF-16',           qr/'x.json' is not UTF-8 text/,          save('x.json', $whole =~ s/(.)/$1\0/gsr);
    refuses 'a bad start',      qr/'x.json' starts at 'x2027/,           save('x.json', $whole =~ s/"start":"/"start":"x/gr);
    refuses 'a folder without', qr/no .json file in 'texts'/,            save('texts/a.txt', q{}) =~ s{/.*}{}r;
    refuses 'a node twice',     qr/'x.json' has the node 'n2' a second time.*n2.json/, 'job', save('x.json', $whole);
    refuses 'each bad file',    qr/'a.none'.*\n.*'b.none'/, qw(a.none b.none);
    refuses 'a peak in MB/s',   qr/--peak takes a number of GB/, qw(--peak 204800 job);

    my $peak = save('peak.json', '{"type":"peak","controller":"Zen 4","peak_bandwidth":1e11}');
    refuses "another machine's peak", qr/'peak.json' is the peak of another machine/, '--peak', $peak, 'job';
    refuses 'a peak of fewer sockets', qr/'half.json' is the peak of another machine: 1 socket, not 2/, 'job', '--peak',
      save('half.json', '{"type":"peak","controller":"Skylake-SP","peak_bandwidth":1e11,"sockets":[{"socket":0}]}');
    refuses 'a peak as a run', qr/'peak.json' is a peak/, $peak;

    my @bytes = (bytes => [ 1, 1 ]);
    refuses 'another machine', qr/'a.json' is of a different machine.*Zen 4/, 'job', node('a.json', @bytes, controller => 'Zen 4');
    refuses 'another program', qr/'b.json' is of a different job.*"ls"/,      'job', node('b.json', @bytes, command    => ['ls']);
    refuses 'a later job',     qr/n2.json' and 'c.json' are of different jobs/, node('c.json', @bytes, start => 3600), 'job';
    is_deeply [ @{ cli_json(qw(report --mixed job a.json b.json c.json))->{job} }{qw(nodes seconds)} ], [ 6, 11 ],
      '--mixed takes them, and leaves out the time between';
    refuses 'other arguments', qr/'d.json' is of a different job/, 'job', node('d.json', @bytes, command => [qw(./app 2)]);
    refuses 'a run just after', qr/'e.json' are of different jobs/, 'job', node('e.json', @bytes, start => 8.1);

    my @three = map { node_records(host => "n$_", @bytes, command => [ $_ == 2 ? 'x' x 70e6 : 'x' ]) } 1 .. 3;
    my $tight = run('sh', '-c', 'ulimit -v 100000; exec "$0" report "$1"', prefix('bin/papi_memctl'), save('x.json', join q{}, @three));
    like "$tight->{status} $tight->{out}$tight->{err}", qr/\A2 [^\n]*'x.json' has an object of over 16 MiB/, 'a 70 MB line';
    refuses 'deep nesting', qr/'x.json' is not valid JSON.*depth/, save('x.json', '{"a":' x 100_000 . '1}');
};

# Draws a plot, and returns its texts.
sub plotted (@arguments) {
    is cli(qw(report --plot plot.svg), @arguments)->{err}, q{}, 'draws';
    my $texts = run(qw(xmllint --xpath), '//*[local-name()="text"]//text()[normalize-space()]', 'plot.svg')->{out};
    return $texts =~ s/\xe2\x80\x8b//gr =~ s/&lt;/</gr =~ s/&gt;/>/gr =~ s/&amp;/&/gr;
}

subtest 'plots' => sub {
    like plotted(qw(--peak 20 job)), qr/^n2\nn3 [(]not counted[)]\nn10\npeak$/m, 'a line for each node';

    my @many = map { node("many/n$_.json", intervals => [ ([ $_ * 1e6, 0 ]) x ($_ == 5 ? 3000 : 4) ]) } 1 .. 20;
    like plotted(@many, node('lost.json', error => 'why')),
      qr/^range of 20 nodes\nmean\nmost: n5\nleast: n1\n1 not counted$/m, 'a range for many';
    is cli(qw(report --plot none.svg), $job[2])->{status}, 1, 'nothing to draw';
    ok !-e 'none.svg', 'leaves no file';

    # A stand-in for gnuplot keeps the script, which has the numbers.
    chmod 0755, save('bin/gnuplot', "#!/bin/sh\nexec /bin/cat\n");
    my $late = node('late.json', start => 2.5, seconds => 3, error => 'a fault', intervals => [ [ 5, 2 ], [], [ 1, 0 ] ]);
    cli({ env => { PATH => "$folder/bin" } }, qw(report --mixed --plot script.svg), $late, $job[1], $many[4]);
    my @lines = map { s/[.]0+ / /gr =~ s/(?<=[.]5)0+ / /gr =~ s/^(\S+ \S+) .*/$1/mgr } slurp('script.svg') =~ /<< END\n(.*?)^END/msg;
    is $lines[0], "2.5 7\n3.5 7\n\n4.5 1\n5.5 1\n", 'a node begins at its own start, and a fault leaves a gap';
    is $lines[1], "0 5e+09\n4 5e+09\n4 5e+09\n8 5e+09\n", 'an interval is a level line';
    my @rates = $lines[2] =~ / (\S+)$/mg;
    ok @rates > 256 && @rates <= 1024 && !grep({ abs($_ / 15e9 - 1) > 1e-3 } @rates), 'many intervals merge, and keep their rate';
};

subtest 'names stay text' => sub {
    my $host = '=1+"a",`touch x`_{b}<i>&';
    my $file = save('name.json', node_records(host => $host, command => ['@x^2 \'q'], bytes => [ 1, 1 ]));
    is csv(in => \cli(qw(report --csv), $file)->{out}, headers => 'auto')->[0]{name}, "'$host", 'in CSV';
    like plotted($file), qr/^\Q$host\E$/m, 'in a plot';
    unlike cli('report', save('name.json', node_records(host => "a\e[2J\nb", error => "\e[H")))->{out}, qr/\e/, 'on a terminal';
};

chdir q{/};
done_testing();
