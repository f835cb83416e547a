#!/usr/bin/perl
# SPDX-License-Identifier: BSD-3-Clause
# papi_memctl peak under the cache model, and what it saves.

use v5.36;

use Cli        qw(cli_json ctl near);
use File::Temp qw(tempdir);
use JSON::PP   qw(decode_json);
use Lab        qw(boot);
use Project    qw(slurp);
use Test::More;

delete $ENV{PAPI_MEMCTL_PEAK};
my $out   = tempdir(CLEANUP => 1);
my $OLD   = 'tests/cli/peak-1.0.0';
my $stat  = 'papi_memctl stat --json -o - --peak';
my $guest = boot(
    'snbep', { OUT => $out, TRAFFIC => 'guest', NODES => 1, LLC_KIB => 256 },
    peak   => 'echo peak >/proc/sys/kernel/hostname; papi_memctl peak -o /out/%h.json',
    run    => 'papi_memctl stat --json -o /out/run.json -- sleep 0.1',
    record => 'papi_memctl record -o /out/runs true; XDG_CACHE_HOME=/tmp/other papi_memctl record -o /out/other true',
    bound  => 'taskset -c 0,1 papi_memctl peak',
    half   => 'taskset -c 0,2 papi_memctl peak',
    cached => 'papi_memctl peak --size 1',
    quota  => 'cd /sys/fs/cgroup && mount -t cgroup2 none . && cd "$PWD" && echo +cpu >cgroup.subtree_control && '
      . 'mkdir job && echo 100000 100000 >job/cpu.max && echo 0 >job/cgroup.procs && papi_memctl peak',
    nowhere => 'papi_memctl peak -o /tmp/missing/p',
    ended   => 'mkdir /tmp/ended; exec 3< <(exec papi_memctl peak -o /tmp/ended/p); read -r <&3; kill $!; '
      . 'cat <&3 >/dev/null; ls -A /tmp/ended',
    full => 'mkdir /tmp/full; echo kept >/tmp/full/p; (ulimit -f 0; HOME= papi_memctl peak -o /tmp/full/p 2>&1) | cat >&2; '
      . 'cat /tmp/full/*',
    doubled   => ctl('gain 2') . '; papi_memctl peak -o /tmp/doubled; s=$?; cat /tmp/doubled; exit $s',
    blind     => ctl('gain 0') . '; echo kept >/tmp/p; papi_memctl peak -o /tmp/p; s=$?; cat /tmp/p; exit $s',
    in_cache  => 'cmp ~/.cache/papi_memctl/* /out/peak.json',
    old_whole => "$stat $OLD/whole.json true",
    old_part  => "$stat $OLD/two-of-four-cores.json true",
);

sub outcome ($step) {
    return "@{ $guest->{$step} }{qw(status stderr stdout)}";
}

subtest 'a whole, idle node' => sub {
    is_deeply [ @{ $guest->{peak} }{qw(status stderr)} ], [ 0, q{} ], 'runs without a warning';
    like $guest->{peak}{stdout}, qr/4 cores.*socket 0 +socket 1 +all.*^load .*^copy .*^triad .*^update .*^peak /ms, 'text';

    my $peak            = decode_json(slurp("$out/peak.json"));
    my %loads_per_store = (copy => 1, triad => 2, update => 1);
    for my $loop (@{ $peak->{loops} }) {
        my ($name, $loaded, $stored) = @{$loop}{qw(name loaded_bytes stored_bytes)};
        my $read = $name eq 'update' ? $loaded : $loaded + $stored;
        is $stored && $loaded / $stored, $loads_per_store{$name} // 0, "$name: its arithmetic";
        near $loop->{read_bytes}, $read, 0.02, 'reads are its loads, and the lines of other stores';
        cmp_ok abs($loop->{write_bytes} - $stored), '<', 0.02 * $loaded, 'writes are its stores';
        near $loop->{total_bandwidth}, ($read + $stored) / $loop->{seconds}, 0.02, 'bandwidth';
    }
    my ($best) = sort { $b <=> $a } map { $_->{total_bandwidth} } @{ $peak->{loops} };
    is $peak->{peak_bandwidth}, $best, 'the peak is the best loop';
    near $_->{peak_bandwidth}, $best / 2, 0.02, "socket $_->{socket} has half" for @{ $peak->{sockets} };

    my $job = cli_json(qw(report --peak), "$out/peak.json", "$out/run.json")->{job};
    near $job->{peak_share}, 100 * $job->{total_bytes} / $job->{seconds} / $best, 1e-6, 'report takes the file';
    near cli_json('report', "$out/runs")->{peak_bandwidth}, $best, 1e-6, 'record stores the remembered peak';
    ok !cli_json('report', "$out/other")->{peak_bandwidth}, 'and none from another cache';
};

subtest 'what is no peak' => sub {
    like outcome('bound'),  qr/^1 .*no CPU of socket 1/,                'one socket';
    like outcome('half'),   qr/^1 .*only 1 of the 2 cores of socket 0/, 'half of each';
    like outcome('quota'),  qr/^1 .*had their CPUs for only \d+%/,      'a CPU quota';
    like outcome('cached'), qr/^2 .*would stay in/,                     'small arrays';
    like outcome('doubled'), qr/^1 .*counted [\d.]+ times.*not remembered.*"warnings"/s, 'counts that the loops cannot have caused, though -o saves them';
    like outcome('blind'),  qr/^1 .*counted none.*^kept$/ms, 'counters that see nothing, and the old file stays';
    is $guest->{in_cache}{status}, 0, q{the user's cache still holds the whole node's peak};
};

subtest 'the file' => sub {
    like outcome('nowhere'), qr/^2 .*cannot write .* No such file[^\n]*\n \z/, 'a bad path is found before the loops run';
    is $guest->{ended}{stdout}, q{},      'SIGTERM during the loops leaves no empty file';
    is $guest->{full}{stdout},  "kept\n", 'a signal during the write leaves the old one, and no other';
    like $guest->{full}{stderr}, qr/^peak .*not remembered/ms, 'after a run that says why it has no cache';
};

subtest 'files of version 1.0.0' => sub {
    like outcome('old_whole'), qr/^0  [{].*"peak_share"/,  q{a whole node's is used};
    like outcome('old_part'),  qr/^0 .*on part of a node/, q{half a node's is named};
    unlike $guest->{old_part}{stdout}, qr/peak_share/, 'and gives no share';
};

done_testing();
