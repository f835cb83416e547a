#!/usr/bin/perl
# SPDX-License-Identifier: BSD-3-Clause
# papi_memctl stat on injected traffic. The guest has 2 sockets of 4 channels.

use v5.36;

use Cli        qw(records counts near ctl);
use Encode     qw(decode);
use File::Temp qw(tempdir);
use Lab        qw(boot quote as_nobody);
use List::Util qw(all any sum0 uniq);
use Project    qw(run run_ok slurp);
use Term::VT102;
use Test::More;
use Text::CSV;
use Time::Piece;

my $out     = tempdir(CLEANUP => 1);
my $locales = tempdir(CLEANUP => 1);
run_ok('a locale with a decimal comma', qw(localedef -i de_DE -f ISO-8859-1), "$locales/de_DE");

my $stat    = 'papi_memctl stat';
my $inject  = 'sh -c ' . quote(ctl('traffic 1000 300', 'traffic 50 7 1 2'));
my $german  = "LOCPATH=$locales LC_ALL=de_DE";
my $awkward = qq{a,"b"\n'`id`' \@x <&> _^{} \e[2J \\ \xc3\xa9 \xff};
my $hostile = q{PATH=/tmp:$PATH; cp /bin/true /tmp/=2+3; };
my $five    = 'READS,WRITES,UNC_M_ACT_COUNT,UNC_M_RPQ_INSERTS,UNC_M_WPQ_INSERTS';
my $watch   = 'TERM=xterm tests/cli/in-terminal';
my $frames  = quote('(?:channel 3 .*?){8}\e8');

sub await ($text) { return "until grep -qs '$text' /tmp/log; do sleep 0.1; done" }

# Once stat has printed an interval, it is counting.
my $begun = await('interval');

# Its runs inject 100, 200 and 600 reads on each channel.
my $thrice = q{sh -c 'read n rest </tmp/runs; echo $rest $n >/tmp/runs; echo traffic $n 0 >/proc/mcsim/ctl'};

# Sends a signal to a stat that waits for room in a pipe.
sub blocked ($signal, $arguments, $then = q{}) {
    return 'rm -f /tmp/pipe; mkfifo /tmp/pipe; exec 3<>/tmp/pipe; head -c 65536 /dev/zero >&3; '
      . "$stat --json -I 10 $arguments >&3 2>&3 & "
      . "until grep -qs pipe_write /proc/\$!/wchan; do sleep 0.1; done; kill -$signal \$!; $then wait \$!";
}

my $guest = boot(
    'snbep', { OUT => $out, SHARE => $locales },
    text     => "$stat -- $inject",
    channels => "$stat --json --per-channel -e READS,WRITES:channel=2,READS:socket=1 $inject",
    perf     => 'perf stat -a -x, --per-socket -e uncore_imc/event=4,umask=3,name=READS/ '
      . "$stat --json --per-socket -o - -e READS,uncore_imc/event=4,umask=12/ $inject",
    through   => "echo in | $stat -o /out/report sh -c 'cat; ls /proc/self/fd; echo err >&2; exit 7'",
    plainly   => q{echo in | sh -c 'cat; ls /proc/self/fd'},
    killed    => "$stat --json sh -c 'kill -TERM \$\$'",
    missing   => "$stat no-such-program",
    kept      => "cd /tmp; seq 9999 | tee old >old.svg; $stat -o old --plot old.svg no-such-program; "
      . "cat old old.svg | wc -l; $stat -o old --plot old.svg true; cat old old.svg | grep -c ^9999",
    later     => "MPI_LOCALRANKID=1 $stat --json -e READS:once,WRITES true",
    bad_event => "$stat -e REEDS touch /tmp/ran; s=\$?; ls /tmp/ran 2>/dev/null; exit \$s",
    bad_file  => "$stat -o /no/such/folder true",
    full      => "$stat -I 50 -o /dev/full",
    denied    => as_nobody("$stat true"),
    listed    => as_nobody('papi_memctl list --names'),
    metrics   => "$stat --json -M rows sh -c " . quote(ctl('rows 50 30 20')),
    no_rows   => "$stat --json -M row_hit_ratio true",
    queues    => "$stat --json -M read_queue_depth,read_queue_time,power_down_share $inject",
    intervals => "$stat --json -I 50 -e READS sh -c "
      . quote(join '; sleep 0.2; ', map { ctl("traffic $_ 0") } 1, 20, 300),
    signal => "$stat --json -I 50 -o /tmp/log & $begun; $inject; kill -INT \$!; wait \$!; s=\$?; "
      . 'tail -n 1 /tmp/log; rm /tmp/log; exit $s',
    suspended => "set -m; $stat --json -I 50 -o /tmp/log & p=\$!; $begun; kill -TSTP \$p; "
      . "until grep -q 'State:.T' /proc/\$p/status; do sleep 0.1; done; $inject; "
      . 'kill -CONT $p; kill -TERM $p; while test -e /proc/$p; do sleep 0.1; done; '
      . 'tail -n 1 /tmp/log; rm /tmp/log',
    memory => "$stat --json -e READS -I 2 -o /tmp/log & $begun; for n in 20 420; do "
      . 'until (($(wc -l </tmp/log) > n)); do sleep 0.3; done; grep RssAnon /proc/$!/status; done; '
      . 'kill $!; wait; rm /tmp/log',
    jump => "$stat --json -I 100 -e READS -o /tmp/log sh -c "
      . quote(join '; ', $begun, ctl('add 0 0 0 0x10000000000'), await('not counted'), 'sleep 0.5')
      . '; cat /tmp/log',
    jump_text => "$stat sh -c " . quote(ctl('add 0 0 0 0x10000000000')),
    jump_csv  => "$stat --csv sh -c " . quote(ctl('add 0 0 0 0x10000000000')),
    csv       => "$hostile $german $stat --csv -o - -- =2+3 " . quote($awkward),
    json      => "$german $stat --json -o - true " . quote($awkward),
    comma     => "$german $stat -o /dev/null /usr/bin/printf %.1f 1",
    title     => "$stat true " . quote($awkward),
    habits    => "$stat -a -j --no-merge -e '{READS,WRITES},uncore_imc/event=4,umask=3,name=rd/' "
      . "-M memory_bandwidth_read,umc_mem_bandwidth $inject",
    separator => "$stat -x: -o - -e READS:socket=1 -e " . quote(q{uncore_imc/event=4,umask=12,name==a"b/}) . " $inject",
    repeated  => "echo 100 200 600 >/tmp/runs; $stat -r 3 --json -e READS $thrice",
    spread    => "$stat -r 3 -e READS $thrice",
    cut_short => "$stat -r 5 -e READS sh -c "
      . quote('test -e /tmp/once && kill $PPID && exec sleep 100; touch /tmp/once; ' . ctl('traffic 100 0')),
    timeout   => "$stat --json --timeout 200 sleep 100",
    three     => "$stat --json -I 50 --interval-count 3",
    peak      => "$stat --json --per-channel --peak 0.5 $inject",
    half_peak => 'echo ' . quote('{"type":"peak","peak_bandwidth":1e9,"sockets":[{"socket":0}]}')
      . " >/tmp/half; $stat --peak /tmp/half true",
    traced    => "PAPI_MEMCTL_DEBUG=1 $stat -o /dev/null true; ldd build/prefix/bin/papi_memctl",
    few_fds   => "ulimit -Sn 12; $stat -r 2 -o /dev/null sh -c 'ulimit -Sn'",
    named     => "cd /tmp; echo 'a,b' >/proc/sys/kernel/hostname; $stat --csv -o '%h.%p.%%h.%d%' true & "
      . 'wait; cat "a,b.$!.%h.%d%"',
    dated     => "date +%s.%N; TZ=JST-9 $stat --json -I 50 sleep 0.1; date +%s.%N",
    (map { ("blocked_$_" => blocked($_, '-o -')) } qw(INT TERM)),
    blocked_command => blocked('TERM', 'sleep 100'),
    urgent    => blocked('URG', q{perl -e '$SIG{URG} = sub { mkdir "/tmp/urgent" }; mkdir "/tmp/ready"; sleep 100 for 1, 2'},
        q{until test -e /tmp/ready; do sleep 0.1; done; for n in {1..300}; do test -e /tmp/urgent && break; kill -URG $!; sleep 0.1; done; }
          . 'ls -d /tmp/urgent; kill $!;'),
    unopened  => "mkfifo /tmp/unread; $stat -o /tmp/unread true & "
      . 'until grep -qs partner /proc/$!/wchan; do sleep 0.1; done; kill $!; wait $!',
    full_plot => 'mkdir /tmp/small; mount -t tmpfs -o size=4k none /tmp/small; cd /tmp/small; '
      . "echo >filler; $stat --plot new.svg true; s=\$?; ls; exit \$s",
    rate      => ctl('rate 10 3', 'rate 20 6 1 2'),
    rotated   => "$stat --json -e $five -M queues sleep 1",
    shares    => "$stat -e $five sleep 0.3",
    too_short => "$stat -I 5 -e $five true",
    plot      => "$german $stat --peak 7 --plot /out/plot.svg sleep 0.4",
    live      => "LC_ALL=C $watch 24 80 $frames $stat -I 200",
    of_peak   => "LC_ALL=C $watch 24 80 $frames $stat -I 200 --peak 15",
    beside    => "LC_ALL=C.UTF-8 $watch 12 60 "
      . quote('line 30.*socket 1.*?\e8')
      . " $stat -I 200 sh -c 'sleep 0.5; seq -f \"line %g\" 30; exec sleep 100'",
);

sub totals ($step, $stream = 'stderr') { return (records($guest->{$step}{$stream}))[-1] }

subtest 'the default report' => sub {
    my $text = $guest->{text}{stderr};
    is $guest->{text}{stdout}, q{}, 'leaves standard output alone';
    like $text, qr/^ +515200 bytes +READ_BYTES +# 515 kB$/m, '64 x (8 x 1000 + 50) bytes read';
    like $text, qr/^ +154048 bytes +WRITE_BYTES +# 154 kB$/m, '64 x (8 x 300 + 7) bytes written';
    my ($rate, $prefix) = $text =~ m{([\d.]+) ([kM])B/s +read_bandwidth};
    my ($seconds) = $text =~ /([\d.]+) seconds elapsed/;
    near $rate * ($prefix eq 'k' ? 1e3 : 1e6), 515_200 / $seconds, 0.006, 'bytes over seconds';
};

subtest 'places' => sub {
    my %want = (
        (map { ("READS 0 $_" => 1000, "READS 1 $_" => 1000, "READS:socket=1 1 $_" => 1000) } 0 .. 3),
        (map { ("$_ 1 2" => 1050, "$_ 1" => 4050) } 'READS', 'READS:socket=1'),
        'READS 0'        => 4000,
        'READS'          => 8050,
        'READS:socket=1' => 4050,
        (map { ("WRITES:channel=2 0$_" => 300, "WRITES:channel=2 1$_" => 307) } q{}, ' 2'),
        'WRITES:channel=2' => 607,
    );
    is_deeply counts(totals('channels')), \%want, 'each event is at the places that it covers';

    my $ours = counts(totals('perf', 'stdout'));
    my %perf = $guest->{perf}{stderr} =~ /^S(\d),\d+,(\d+),,READS/mg;
    is_deeply \%perf, { 0 => 4000, 1 => 4050 }, 'perf stat counts the same run';
    is_deeply { map { $_ => $ours->{"READS $_"} } 0, 1 }, \%perf, 'and stat agrees';
    is $ours->{'UNC_M_CAS_COUNT:WR'}, 2407, q{a comma in perf's syntax does not split the list};
};

subtest 'the command' => sub {
    is_deeply $guest->{through}, { %{ $guest->{plainly} }, stderr => "err\n", status => 7 },
      'has its input, output, descriptors and status';
    like slurp("$out/report"), qr/READ_BYTES/, '-o has the report';
    is $guest->{killed}{status},      143, 'death by a signal is 128 + N';
    is totals('killed')->{exit_status}, 143, 'and still has totals';
    is $guest->{missing}{status},     127, 'a missing command is 127';
    is $guest->{missing}{stderr},
      "papi_memctl: cannot run 'no-such-program': No such file or directory\n", 'without a report';
    is $guest->{signal}{status}, 0, 'without one, SIGINT is the usual end';
    is counts(totals('signal', 'stdout'))->{READ_BYTES}, 515_200, 'and brings the totals';
    is counts(totals('suspended', 'stdout'))->{READ_BYTES}, 515_200, 'Ctrl-Z loses nothing';
    my ($early, $late) = $guest->{memory}{stdout} =~ /(\d+) kB/g;
    cmp_ok $late, '<=', $early + 16, '400 more intervals take no more memory';
};

subtest 'refusals' => sub {
    for (
        [ bad_event => 2, qr/'REEDS'.*READS/ ],
        [ bad_file  => 2, qr{cannot write '/no/such/folder'} ],
        [ too_short => 2, qr/-I 5 is too short.*use -I 24 or more/ ],
        [ half_peak => 2, qr/peak of another machine: 1 socket, not 2/ ],
        [ full      => 1, qr/cannot write the report: No space/ ],
        [ denied    => 1, qr/no permission.*doctor/s ],
      )
    {
        my ($step, $status, $message) = @{$_};
        is $guest->{$step}{status}, $status, "$step: status";
        like $guest->{$step}{stderr}, $message, "$step: reason";
    }
    is $guest->{bad_event}{stdout}, q{}, 'a refused command does not run';
    like $guest->{listed}{stdout}, qr/^UNC_M_CAS_COUNT:RD$/m, 'listing takes no permission';
};

subtest 'metrics' => sub {
    is_deeply counts(totals('metrics')),
      { row_hit_ratio => 50, row_empty_ratio => 30, row_conflict_ratio => 20 }, 'row ratios';
    is_deeply [ @{ totals('no_rows')->{values}[0] }{qw(value status)} ], [ undef, 'undefined' ],
      'a ratio of nothing is not 0';

    # The model has 6 queued and 2 busy cycles to a read, and 4 clocks to an access.
    my $total = totals('queues');
    my $got    = counts($total);
    is $got->{read_queue_depth}, 3,  'queue depth';
    is $got->{power_down_share}, 25, 'a share of clocks';
    near $got->{read_queue_time}, 6 * 1e9 * $total->{seconds} / (4 * (8050 + 2407) / 8), 1e-6,
      'time in the queue, by the mean clock of a channel';
    is_deeply [ keys %{ $total->{unconfirmed} } ], ['read_queue_time'], 'which is unconfirmed';
};

subtest 'intervals' => sub {
    my @records = records($guest->{intervals}{stderr});
    my $total   = pop @records;
    cmp_ok scalar @records, '>=', 3, 'come one to a line';
    is sum0(map { counts($_)->{READS} } @records), 8 * 321, 'lose nothing';
    is counts($total)->{READS},                    8 * 321, 'and have totals';
    near sum0(map { $_->{seconds} } @records), $total->{seconds}, 1e-6, 'their times add up too';
};

subtest q{perf's habits} => sub {
    my $got = counts(totals('habits'));
    is_deeply [ @{$got}{ 'READS', 'WRITES 1 2', 'rd', 'rd 1 2' } ], [ 8050, 307, 8050, 1050 ],
      '-a, -j, --no-merge, braces and name=';
    near $got->{read_bandwidth},  515_200 / totals('habits')->{seconds}, 1e-9, q{Intel's metric};
    near $got->{total_bandwidth}, 669_248 / totals('habits')->{seconds}, 1e-9, q{AMD's metric};

    my $rows = Text::CSV::csv(in => \$guest->{separator}{stdout}, headers => 'auto', strict => 1, sep => q{:});
    is_deeply { map { $_->{name} => $_->{value} } @{$rows} }, { 'READS:socket=1' => 4050, q{'=a"b} => 2407 },
      '-x quotes what holds the separator, and a label is no formula';

    my @runs    = records($guest->{repeated}{stderr});
    my $summary = pop @runs;
    is_deeply [ map { [ $_->{run}, counts($_)->{READS} ] } @runs ], [ [ 1, 800 ], [ 2, 1600 ], [ 3, 4800 ] ],
      '-r records each run';
    is_deeply [ @{$summary}{qw(type runs)}, counts($summary)->{READS} ], [ 'summary', 3, 2400 ], 'their mean';
    near counts($summary, 'stddev')->{READS}, sqrt((1600**2 + 800**2 + 2400**2) / 2), 1e-9, 'and deviation';
    like $guest->{spread}{stderr}, qr/mean of 3 runs.* 2400 \w+ +READS +[(] [+]- 50[.]92% [)]/s,
      'text has the standard error';
    like $guest->{cut_short}{stderr}, qr/mean of 1 run\b.* 800 \w+ +READS/s, 'a run that is cut short is in no mean';

    is_deeply [ $guest->{timeout}{status}, totals('timeout')->{exit_status} ], [ 0, 143 ],
      '--timeout terminates the command';
    cmp_ok totals('timeout')->{seconds}, '>=', 0.2, 'when the time is up';
    is_deeply [ map { $_->{type} } records($guest->{three}{stderr}) ], [ ('interval') x 3, 'total' ],
      '--interval-count';
};

subtest 'a peak' => sub {
    my $got = counts(totals('peak'));
    near $got->{peak_share},     100 * 669_248 / totals('peak')->{seconds} / 0.5e9,  1e-9, 'of the machine';
    near $got->{'peak_share 0'}, 100 * 332_800 / totals('peak')->{seconds} / 0.25e9, 1e-9, 'of a socket';
    ok !exists $got->{'peak_share 0 0'}, 'a channel has none';
};

subtest 'host and start' => sub {
    my $rows = Text::CSV::csv(in => \$guest->{named}{stdout}, strict => 1);
    is "@{ $rows->[0] }[0 .. 13]", 'type time seconds socket channel name value unit status share command error host start',
      '-o replaces %h, %p and %%, and CSV has new columns at its end';
    is $rows->[1][12], 'a,b', 'the host is text';

    my ($before, $after) = split q{ }, $guest->{dated}{stdout};
    my @stamps = uniq map { "$_->{host} $_->{start}" } records($guest->{dated}{stderr});
    is scalar @stamps, 1, 'all records of a run have one host and start';
    my ($time, $fraction) = $stamps[0] =~ /^a,b (.*)([.]\d{6})Z$/;
    my $start = Time::Piece->strptime($time, '%Y-%m-%dT%T')->epoch + $fraction;
    ok $before < $start && $start < $after - 0.1, 'which is in UTC';
};

subtest 'a hard place' => sub {
    is $guest->{"blocked_$_"}{status},    1,   "SIG$_ ends a write that blocks" for qw(INT TERM);
    is $guest->{blocked_command}{status}, 143, 'and reaches the command meanwhile';
    is $guest->{urgent}{stdout}, "/tmp/urgent\n", 'and so does SIGURG';
    like $guest->{unopened}{stderr}, qr/a signal came while nothing was reading/, 'it ends an open too';
    is_deeply [ @{ $guest->{few_fds} }{qw(status stdout)} ], [ 0, "12\n12\n" ],
      'stat raises its own limit on descriptors, and not that of the command';
    is_deeply [ @{ $guest->{full_plot} }{qw(status stdout)} ], [ 1, "filler\n" ],
      'a plot on a full disk fails, and leaves no empty file';
    like $guest->{full_plot}{stderr}, qr/cannot write 'new.svg': No space/, 'with the cause';
};

subtest 'a lost count' => sub {
    my @records  = records($guest->{jump}{stdout});
    my $total    = pop @records;
    my $statuses = join q{,}, map { $_->{values}[0]{status} } @records;
    like $statuses, qr/^counted,.*not counted,.*\bcounted$/, 'spoils its interval, not the later ones';
    is_deeply counts($total), { READS => undef }, 'the total is null';
    like $total->{error},             qr/jumped/,                               'with the reason';
    like $guest->{jump_text}{stderr}, qr/not counted bytes +READ_BYTES.*jumped/s, 'text says so too';
    like $guest->{jump_csv}{stderr}, qr/,not counted,.*,"[^"]*jumped[^"]*",/m, 'and so does CSV';
};

subtest 'multiplexing' => sub {
    my $total = totals('rotated');
    ok $total->{multiplexed}, 'is turned on for a set that does not fit';
    ok((all { $_->{status} eq 'estimated' && $_->{share} < 0.9 } @{ $total->{values} }),
        'every value has its share');
    near counts($total)->{READS}, 90e6 * $total->{seconds}, 0.25, 'counts are scaled up';
    near counts($total)->{write_queue_depth}, 5, 0.02, q{a metric's inputs count together};
    like $guest->{shares}{stderr}, qr/READS +[(][\d.]+% of the time[)].*Multiplexed/s, 'in text';
};

subtest 'locales and awkward text' => sub {
    my $text = decode('UTF-8', $awkward);
    is $guest->{comma}{stdout}, '1,0', 'the command has the decimal comma';
    is_deeply totals('json', 'stdout')->{command}, [ 'true', $text ], 'JSON keeps the text';
    like totals('json', 'stdout')->{seconds}, qr/^\d+[.]\d+$/, 'and the decimal point';

    my $rows = Text::CSV::csv(in => \$guest->{csv}{stdout}, headers => 'auto', strict => 1);
    is scalar @{$rows}, 5, 'CSV has a row for each value';
    like $rows->[0]{seconds}, qr/^\d+[.]\d+$/, 'a decimal point';
    is $rows->[0]{command}, "'=2+3 " . $text =~ tr/\n\e/ /r, 'and the command as no formula';
    unlike $guest->{title}{stderr}, qr/[\e\xff]/, 'text has no controls of the command';

    is $guest->{plot}{status}, 0, 'a plot is drawn';
    unlike $guest->{plot}{stderr}, qr/warning|gnuplot/, 'without a complaint';
    like slurp("$out/plot.svg"), qr{>sleep 0[.]4<.*>read<.*>write<|>read<.*>write<.*>sleep 0[.]4<}s,
      'with a title and both lines';
    like slurp("$out/plot.svg"), qr{>peak<}, 'the peak';
    like slurp("$out/plot.svg"), qr{>[56][.]0 GB/s<}, 'and an axis that reaches 7.5 GB/s';
};

# What a terminal shows when Ctrl-C is typed, and at the end.
sub screens ($step, $rows, $columns) {
    my $terminal = Term::VT102->new(rows => $rows, cols => $columns);
    $terminal->option_set(LINEWRAP => 1);
    my @screens;
    for my $part (split /\0/, $guest->{$step}{stdout}) {
        $terminal->process($part =~ s/\xe2\x96\x88/B/gr =~ s/\xe2\x96\x91/b/gr);
        push @screens, [ map { $terminal->row_plaintext($_) } 1 .. $rows ];
    }
    return @screens;
}

subtest 'the live view' => sub {
    my ($during, $after) = screens('live', 24, 80);
    my @bars = grep { /[|]/ } @{$during};
    is_deeply [ map { /^ *(\w+(?: \d)?)/ } @bars ],
      [ 'all', map { ("socket $_", map { "channel $_" } 0 .. 3) } 0, 1 ], 'has a total, sockets and channels';
    like $bars[2], qr{[|]#+=+ +[|] +[\d.]+ .B/s +[\d.]+ .B/s}, 'each with reads and writes';
    my @lengths = map { tr/#=// } @bars;
    ok $lengths[0] > $lengths[6] && $lengths[6] > $lengths[9] && $lengths[9] > $lengths[7],
      'a whole is longer than its parts, and a busy channel than the others';
    like "@{$during}", qr{full bar: [\d.]+ GB/s, the most so far}, 'the scale is stated';
    ok((any { m{^ +\d+[.]\d{3} .*B/s} } @{$during}), 'intervals scroll above');
    is $guest->{live}{status}, 0, 'Ctrl-C ends it';
    ok(!(any { /[|]/ } @{$after}), 'the bars go');
    like "@{$after}", qr/READ_BYTES.*seconds elapsed/, 'and the totals stay';

    ($during) = screens('of_peak', 24, 80);
    my ($bar, $read, $written) = "@{$during}" =~ m{all +[|](.*?)[|] +([\d.]+) GB/s +([\d.]+) GB/s};
    like "@{$during}", qr{full bar: 15[.]0 GB/s, the peak}, 'a peak is the full bar';
    near $bar =~ tr/#=//, length($bar) * ($read + $written) / 15, 0.05, 'of which a bar has its share';

    ($during, $after) = screens('beside', 12, 60);
    is scalar(grep { /^socket \d +[|]B+b+ *[|]/ } @{$during}), 2, 'a small terminal has sockets only';
    ok((any { /^line 30 *$/ } @{$during}), q{the command's output is unharmed});
    is $guest->{beside}{status}, 130, 'Ctrl-C ends the command too';
    like "@{$after}", qr/total_bandwidth.*seconds elapsed/, 'and the totals come';
};

is scalar(() = $guest->{traced}{stderr} =~ /found uncore_imc_/g), 8, 'each box is discovered once';
like $guest->{traced}{stdout}, qr/\A(?!.*libpapi).*libc[.]/s, q{and libpapi's copy of the core is not loaded};
is $guest->{kept}{stdout}, "19998\n0\n", 'earlier results are replaced only if the command runs';
like $guest->{later}{stderr}, qr/"not counted".*"counted".*"error":"events with ':once'/,
  'a later rank is told why it has no count';

done_testing();
