#!/usr/bin/perl
# SPDX-License-Identifier: BSD-3-Clause
# papi_memctl check over the cache model, with channels that count rightly and wrongly.

use v5.36;

use Cli        qw(ctl near);
use JSON::PP   qw(decode_json);
use Lab        qw(boot);
use List::Util qw(all);
use Test::More;

# One socket's loops are enough for the faults: the model spreads them over every channel.
my $quick = 'taskset 1 papi_memctl check --size 1';
my $guest = boot(
    'snbep', { TRAFFIC => 'guest', LLC_KIB => 64, CORES => 1 },
    right     => 'papi_memctl check --json',
    dropped   => ctl('gain 0 1 2') . "; $quick --json",
    cancelled => ctl('gain 2 1 1') . "; $quick",
    doubled   => ctl('reset', 'gain 2 0 3') . "; $quick",
    misplaced => ctl('reset', 'gain 0 0 -1', 'gain 2 1 -1') . "; $quick",
    busy      => ctl('reset', 'rate 10 3') . "; $quick",
    too_large => 'papi_memctl check --size 4096',
    in_a_job  => 'cd /sys/fs/cgroup && mount -t cgroup2 none . && cd "$PWD" && '
      . 'echo +memory >cgroup.subtree_control && mkdir -p job/step && echo 60M >job/memory.max && '
      . 'echo 0 >job/step/cgroup.procs && papi_memctl check --size 11',

    # Altra's firmware lists a core's own caches, and not the system cache behind them.
    hidden_cache => 'for cache in /sys/devices/system/cpu/cpu?/cache/index3; do mount -t tmpfs none $cache; done; '
      . 'echo 0 >/sys/fs/cgroup/job/step/cgroup.procs; papi_memctl check | head -3; papi_memctl peak | head -1',
);

subtest 'a right table' => sub {
    my $report = decode_json($guest->{right}{stdout});
    is $guest->{right}{status}, 0,            'status';
    is $report->{verdict},      'pass',       'verdict';
    is $report->{array_bytes},  64 * 65_536,  'the arrays are 64 caches';
    is "@{[ map { qq{$_->{socket}:$_->{kernel}} } @{ $report->{kernels} } ]}",
      '0:load 0:store 0:copy 0:triad 1:load 1:store 1:copy 1:triad', 'each kernel on each socket';

    # Reads to a write, with write-allocate.
    my %ratio = (store => 1, copy => 2, triad => 3);
    for my $row (@{ $report->{kernels} }) {
        my ($kernel, $read, $write) = @{$row}{qw(kernel read write)};
        is $read->{expected} % $report->{array_bytes}, 0, "$kernel: whole arrays are expected";
        near $read->{measured}, $read->{expected}, 0.02, "$kernel: reads";
        next if !$ratio{$kernel};
        near $write->{measured}, $read->{expected} / $ratio{$kernel}, 0.02, "$kernel: writes";
    }
};

subtest 'a dropped channel' => sub {
    my $report = decode_json($guest->{dropped}{stdout});
    is $guest->{dropped}{status}, 1,      'status';
    is $report->{verdict},        'fail', 'verdict';
    ok((all { abs($_->{read}{error_percent} + 12.5) < 2 } @{ $report->{kernels} }),
        'an eighth is missing, and not put down to avoided write-allocate');
    is $report->{sockets}[1]{channels}[2]{balance}, 'idle', 'the channel is shown';
};

is $guest->{$_}{status}, 1, "$_: status" for qw(doubled cancelled misplaced busy);
like $guest->{doubled}{stdout}, qr/load .* [+]1\d[.]\d% .* fail$/m, 'a doubled channel adds an eighth';
like $guest->{doubled}{stdout}, qr/socket 0: .* 3: [\d.]+% [(]uneven[)].*^FAIL: the counts differ/ms,
  'and is named';
like $guest->{cancelled}{stdout}, qr/^FAIL: the sums are right, but the channels are uneven/m,
  'a dropped and a doubled one do not cancel';
like $guest->{misplaced}{stdout}, qr/^FAIL: the sums are right, but a socket's traffic/m, 'nor do sockets';
like $guest->{busy}{stdout}, qr/the machine is too busy to tell/, 'other traffic is no failure';
is $guest->{too_large}{status}, 2, 'arrays beyond the free memory are refused';
like $guest->{in_a_job}{stderr}, qr/use --size 10 or less/, 'and so are those beyond a limit on the job';
like $guest->{hidden_cache}{stdout}, qr/^Arrays: +3 of 10 MiB.*2 cores, each with 3 arrays of 5[.]24 MB/ms,
  'without a level 3 in sysfs, the arrays are as large as that limit allows';

# The kernel refuses a cpu_set_t that cannot hold all possible CPUs.
my $large = boot(
    'snbep', { LINUX => '6.1', APPEND => 'possible_cpus=1100', MEMORY => 1024, TRAFFIC => 'guest', LLC_KIB => 64, CORES => 1 },
    possible => 'cat /sys/devices/system/cpu/possible',
    check    => $quick,
    doctor   => 'papi_memctl doctor',
);
is $large->{possible}{stdout}, "0-1099\n", 'a machine with over 1,024 CPUs';
like $large->{check}{stdout},  qr/^PASS/m,                     'is checked';
like $large->{doctor}{stdout}, qr/trial +[\d.]+ [MG]B in \d\d+ ms/, 'and gets the traffic of a trial';

done_testing();
