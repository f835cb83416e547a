#!/usr/bin/perl
# SPDX-License-Identifier: BSD-3-Clause
# stat on a cluster's node: --once under mpiexec, and --prometheus under node_exporter.

use v5.36;

use Cli        qw(records counts ctl);
use File::Temp qw(tempdir);
use Lab        qw(boot quote require_lab);
use List::Util qw(sum0);
use Packages   qw(unpacked);
use Project    qw(prefix root run run_ok slurp spew);
use Test::More;

require_lab();
my $tools = unpacked(qw(Prometheus prometheus prometheus-node-exporter)) . '/usr/bin';

my $stat   = 'papi_memctl stat';
my $file   = '/tmp/text/memctl.prom';
my $export = "$stat --prometheus -I 100 -o $file";
my $rival  = 'perf stat -a -o /dev/null -e ' . join q{,}, map { "uncore_imc_1/event=4,umask=$_/D" } 4 .. 7;

sub await ($line) { return "until grep -qs '^$line\$' $file; do sleep 0.05; done" }

# A reading that raced the traffic has only some boxes' share. The second file from now began later.
my $later_file = "for i in 1 2; do rm $file; " . await('memctl_counting 1') . "; done; cat $file";

# Rank N starts when rank N-1 has ended, and injects 10^N reads on each channel.
my $rank = <<'END';
until test $PMI_RANK = 0 -o -e /tmp/ended$((PMI_RANK - 1)); do sleep 0.05; done
papi_memctl stat --once --json -I 200 -o /tmp/run.%h.json -- sh -c "
    echo traffic $((10 ** PMI_RANK)) 0 >/proc/mcsim/ctl; touch /tmp/ended$PMI_RANK; exit $PMI_RANK"
echo "rank $PMI_RANK: $?"
END

# These ranks start together. `make soak` has time for more of them.
my $crowd = $ENV{SOAK} ? 256 : 16;

my $guest = boot(
    'snbep', { SHARE => $tools, $ENV{SOAK} ? (MEMORY => 4096, TIMEOUT => 3600) : (TIMEOUT => 300) },
    job => 'echo node7 >/proc/sys/kernel/hostname; mpiexec.mpich -n 4 bash -c ' . quote($rank)
      . '; cat /tmp/run.node7.json',
    crowd => "ulimit -n 4096; mpiexec.mpich -n $crowd prlimit --nofile=1024 $stat --once --json -- sh -c "
      . quote(ctl('traffic 5 3')),
    text  => "mpiexec.mpich -n 4 $stat --once -e READS:once sh -c " . quote(ctl('traffic 5 0')),
    taken => "$rival mpiexec.mpich -n 2 $stat --once --json echo ran",

    waiting => "mkdir /tmp/text; $rival sh -c "
      . quote("$export 2>/tmp/log & echo \$! >/tmp/pid; " . await('memctl_faults_total ..') . "; cat $file"),
    counting => join('; ', await('memctl_counting 1'), ctl('traffic 1000 300', 'traffic 50 7 1 2'),
        await('memctl_write.*socket="1",channel="2"} 19648'), $later_file),
    scraped => "$tools/prometheus-node-exporter --collector.disable-defaults --collector.textfile "
      . '--collector.textfile.directory=/tmp/text --web.listen-address=127.0.0.1:9100 & '
      . 'until exec 3<>/dev/tcp/127.0.0.1/9100; do kill -0 $! || exit; sleep 0.3; done; '
      . q{printf 'GET /metrics HTTP/1.0\r\n\r\n' >&3; cat <&3; kill $!},
    jump => join('; ', "grep faults_total $file | tail -n 1", ctl('add 0 0 0 0x10000000000'),
        'until grep -q jumped /tmp/log; do sleep 0.05; done', 'sleep 0.3', await('memctl_counting 1'),
        ctl('traffic 1 0'), await('memctl_read.*socket="1",channel="3"} 64064'), $later_file),
    ended => 'p=$(cat /tmp/pid); kill $p; while grep -qs "State:.[RSD]" /proc/$p/status; do sleep 0.1; done; '
      . "cat $file; stat -c '# %a %n' /tmp/text/*; cat /tmp/log >&2",
    events => "$export --per-socket -e " . quote(q{READS,uncore_imc/event=4,umask=12,name=a"b\c/})
      . ' sh -c ' . quote(ctl('traffic 10 3')) . "; cat $file",
    misspelled => "$export -e REEDS",
    not_plain  => "mkfifo /tmp/pipe; $stat --prometheus -o /tmp/pipe; s=\$?; test -p /tmp/pipe && exit \$s",
);

subtest '--once' => sub {
    my @records = records($guest->{job}{stdout});
    my $total   = pop @records;
    is_deeply [ sort $guest->{job}{stdout} =~ /rank (\d: \d+)/g ], [ map { "$_: $_" } 0 .. 3 ],
      'every rank keeps its status';
    is_deeply [ @{$total}{qw(type host ranks exit_status error)} ], [ 'total', 'node7', 4, 1, undef ],
      'the node has its record';
    is counts($total)->{READ_BYTES},     64 * 8 * 1111, q{from the first rank's start to the last one's end};
    is counts($total)->{'READ_BYTES 1'}, 64 * 4 * 1111, 'with its sockets';
    is sum0(map { counts($_)->{READ_BYTES} } @records), 64 * 8 * 1111, 'and its intervals';
    is_deeply [ map { [ $_->{ranks}, @{ counts($_) }{qw(READ_BYTES WRITE_BYTES)} ] } records($guest->{crowd}{stderr}) ],
      [ [ $crowd, map { $crowd * 64 * 8 * $_ } 5, 3 ] ], "$crowd ranks leave one record of all their traffic"
      or diag $guest->{crowd}{stderr};
    like $guest->{text}{stderr}, qr/\A[^:]*in 4 ranks on node7:\s+160 \w+ +READS:once\s+[\d.]+ seconds elapsed\s+(?:Not alone:[^:]*)?\z/,
      'text has one report, whichever rank came first';
    is $guest->{taken}{stdout}, "ran\nran\n", 'while the counters are taken, the ranks run';
    like((records($guest->{taken}{stderr}))[0]{error}, qr/cannot start counting: .*pinned/, 'and the record says why');
};

sub series ($step) { return { $guest->{$step}{stdout} =~ /^((?:memctl|node)_\S+) (\S+)$/mg } }

sub bytes_of ($step) {
    my $series = series($step);
    return { map { $_ => 0 + $series->{$_} } grep { /_bytes_/ } keys %{$series} };
}

sub expected ($more_reads, $labels) {
    my %want;
    for my $box (0 .. 7) {
        my $where = sprintf $labels, int($box / 4), $box % 4;
        $want{"memctl_read_bytes_total{$where}"}  = 64 * (($box == 6 ? 1050 : 1000) + $more_reads);
        $want{"memctl_write_bytes_total{$where}"} = 64 * ($box == 6 ? 307 : 300);
    }
    return \%want;
}

subtest '--prometheus' => sub {
    my $labels = 'socket="%d",channel="%d"';
    is series('waiting')->{memctl_counting}, 0, 'while the counters are taken, it says so';
    is_deeply bytes_of('waiting'),  {},                   'and has no bytes';
    is_deeply bytes_of('counting'), expected(0, $labels), 'then it counts each channel, and has no sums';
    is_deeply bytes_of('scraped'), expected(0, 'channel="%2$d",socket="%1$d"'), 'node_exporter serves that';
    is series('scraped')->{node_textfile_scrape_error}, 0, 'without an error';
    is_deeply bytes_of('jump'), expected(1, $labels), 'after a fault no series jumps, and all go on';
    my ($before, $after) = $guest->{jump}{stdout} =~ /^memctl_faults_total (\d+)/mg;
    is $after, $before + 1, 'the fault is counted';
    is series('ended')->{memctl_counting}, 0, 'the last file says that counting has ended';
    is_deeply [ $guest->{ended}{stdout} =~ m{^# (\d+ /.*)}mg ], ["644 $file"], 'it is alone, and anyone can read it';
    is scalar(() = $guest->{ended}{stderr} =~ /cannot start counting/g), 1, 'a lasting cause is logged once';
    is series('events')->{'memctl_events_total{event="a\"b\\\\c",socket="1"}'}, 12, 'a label stays text';
    is $guest->{$_}{status}, 2, "$_: refused" for qw(misspelled not_plain);
    run_ok("promtool accepts '$_'", { stdin => $guest->{$_}{stdout} }, "$tools/promtool", qw(check metrics))
      for qw(waiting counting events);
};

my $unit = tempdir(CLEANUP => 1) . '/papi-memctl-prometheus.service';
spew($unit, slurp(root('utils/papi_memctl/papi-memctl-prometheus.service')) =~ s/\@BINDIR\@/prefix('bin')/ger);
is_deeply [ @{ run(qw(systemd-analyze verify --man=no), $unit) }{qw(status err)} ], [ 0, q{} ], 'systemd accepts the unit';

done_testing();
