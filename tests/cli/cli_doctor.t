#!/usr/bin/perl
# SPDX-License-Identifier: BSD-3-Clause
# papi_memctl doctor on machines that each have something wrong.

use v5.36;

use Cli      qw(ctl);
use JSON::PP qw(decode_json);
use Lab      qw(boot as_nobody);
use Project  qw(prefix);
use Test::More;

my $doctor = 'papi_memctl doctor';
my $broker = 'PAPI_MEMCTL_SOCKET=/tmp/broker';
my $cpu_1  = '/sys/devices/system/cpu/cpu1/online';
my $stock  = 'LD_LIBRARY_PATH=/usr/lib/x86_64-linux-gnu';

sub last_line ($step) { return $step->{stdout} =~ /^ *(.*)\n\z/m ? $1 : undef }

sub finding ($step, $name) {
    my ($check) = grep { $_->{check} eq $name } @{ decode_json($step->{stdout})->{checks} };
    return $check // {};
}

# Runs doctor, and then a command, while perf has so many counters of one channel of each socket.
sub beside_perf ($n_counters, $modifier, $command = 'true') {
    my $events = join q{,}, map { "uncore_imc_1/event=4,umask=$_/$modifier" } 1 .. $n_counters;
    return "perf stat -a -x';' -e $events sh -c '$doctor --json; $command; sleep 0.5'";
}

sub start_broker ($group) {
    return 'rm -f /tmp/broker /tmp/log; '
      . "build/prefix/sbin/papi_memctld --socket /tmp/broker --group $group 2>/tmp/log & "
      . 'trap "kill $!; wait" EXIT; until grep -q serving /tmp/log; do sleep 0.1; done; ';
}

my $guest = boot(
    'snbep', { CHANNELS => '0xf,0x7' },
    silent   => "$doctor --json",
    idle     => ctl('rate 10 3', 'gain 0 0 1') . "; $doctor --json; " . ctl('gain 1'),
    yama     => "echo 3 >/tmp/scope; unshare -m sh -c 'mount --bind /tmp/scope /proc/sys/kernel/yama/ptrace_scope; $doctor --json'",
    healthy  => $doctor,
    json     => "$doctor --json",
    denied   => as_nobody($doctor),
    brokered => start_broker('nogroup') . as_nobody("$broker $doctor --json"),
    outsider => start_broker('users') . as_nobody("$broker $doctor"),
    in_job   => start_broker('users') . as_nobody("SLURM_JOB_ID=1 $broker $doctor"),
    target   => "PAPI_MEMCTL_TARGET=nhmex $doctor",
    stock    => "$stock $doctor",
    unstuck  => "export $stock; eval \"\$($doctor | tail -n 1)\"; $doctor",
    any_papi => "$stock papi_memctl stat true",
    sharing  => beside_perf(1, q{}),
    full     => beside_perf(4, q{}),
    pinned   => beside_perf(4, 'D', 'papi_memctl stat echo ran'),
    offline  => "echo 0 >$cpu_1; $doctor --json; echo 1 >$cpu_1",
    fixed    => "sudo() { \"\$@\"; }; PATH=\$PATH:/usr/sbin; eval \"\$(${\ as_nobody($doctor)} | tail -n 1)\" && "
      . as_nobody("$doctor --json"),
);

subtest 'a healthy machine' => sub {
    is $guest->{healthy}{status},    0,                   'status';
    is last_line($guest->{healthy}), 'papi_memctl check', 'the next step';
    like $guest->{healthy}{stdout}, qr/socket 1, iMC channel .*2=uncore_imc_2$/m, 'its boxes';
    my $report = decode_json($guest->{json}{stdout});
    is "@{[ map { qq{$_->{socket}.$_->{channel}} } @{ $report->{boxes} } ]}",
      '0.0 0.1 0.2 0.3 1.0 1.1 1.2', 'without the absent one';
    is_deeply [ map { "$_->{check}: $_->{status}" } @{ $report->{checks} } ],
      [ map { "$_: ok" } split /,/,
        'cpu,virtual machine,driver,pmus,permission,sharing,libpapi,other users,trial' ], 'every check';
    is $report->{route}, 'direct', 'the route';
    like finding($guest->{json}, 'libpapi')->{detail}, qr{^\Q${\ prefix('lib')}\E/libpapi}, 'the library';
};

subtest 'the trial' => sub {
    is $guest->{silent}{status}, 1, 'counters that see nothing are a problem';
    like finding($guest->{silent}, 'trial')->{detail}, qr/^socket 0, socket 1 counted none/, 'which is named';
    is $guest->{idle}{status}, 0, 'one such channel may have no memory';
    like finding($guest->{idle}, 'trial')->{detail}, qr/but nothing on socket 0 channel 1;/, 'and is noted';
};

like finding($guest->{yama}, 'sharing')->{detail}, qr/because kernel.yama.ptrace_scope is 3; .*turn papi_memctld on/,
  'an obstacle to sharing has its cause and remedy';

subtest 'permission' => sub {
    is $guest->{denied}{status},    1,                                          'status';
    is last_line($guest->{denied}), 'sudo sysctl kernel.perf_event_paranoid=0', 'the fix';
    like $guest->{denied}{stdout}, qr/^  sudo systemctl enable --now papi-memctld.socket && /m,
      'or the broker';
    is $guest->{fixed}{status},                         0,        'the fix works';
    is $guest->{brokered}{status},                      0,        'so does the broker';
    is decode_json($guest->{brokered}{stdout})->{route}, 'broker', 'which is shown as the route';
    like last_line($guest->{outsider}), qr/^sudo usermod -aG users /, q{who may not ask, joins the socket's group};
    is last_line($guest->{in_job}), 'sudo setfacl -m user:65534:rw /tmp/broker', 'which would not help a Slurm job';
};

subtest 'the environment' => sub {
    like finding($guest->{offline}, 'pmus')->{detail}, qr/^2 sockets, 7 iMC channels$/, 'one offline CPU is no matter';
    is last_line($guest->{target}), 'unset PAPI_MEMCTL_TARGET', 'a planning target';
    like $guest->{stock}{stdout}, qr{PROBLEM +libpapi +/usr/lib/\S+ has no memctl}, q{Debian's PAPI};
    is $guest->{unstuck}{status}, 0, 'its fix works';
    is $guest->{any_papi}{status}, 0, 'stat needs no libpapi';
};

subtest 'other users' => sub {
    for ([ sharing => 'note', 1 ], [ full => 'problem', 4 ], [ pinned => 'problem', 4 ]) {
        my ($step, $status, $n_counters) = @{$_};
        my $check = finding($guest->{$step}, 'other users');
        is $check->{status}, $status, "$step: $status";
        like $check->{detail}, qr/on 2 of 7 boxes.*: perf [(]\d+[)]$/, "$step: where and who";

        unlike finding($guest->{$step}, 'trial')->{detail} // q{}, qr/ ms/, "$step: no trial";

        # A tick that falls into the probe can cost them one 4 ms turn.
        my @shares = $guest->{$step}{stderr} =~ /^\d+;;uncore[^;]*;\d+;([\d.]+)/mg;
        is scalar(grep { $_ > 90 } @shares), $n_counters, "$step: perf keeps its counters";
    }
    like $guest->{pinned}{stderr}, qr/cannot start counting: .*pinned/, 'stat is refused meanwhile';
};

my $tree = '/sys/firmware/devicetree/base';
my $map  = 'PAPI_MEMCTL_CPC925_MAP=/tmp/map';
$guest = boot(
    'snbep', { SOCKETS => 1, CORES => 1, UNCORE => 0 },
    no_driver => $doctor,
    no_stat   => 'papi_memctl stat true',
    disabled  => 'papi_component_avail',
    as_json   => "$doctor --json",
    no_list   => 'papi_memctl list',
    bridge    => "mount -t tmpfs none /sys/firmware && mkdir -p $tree/u3\@0,f8000000 && $doctor",
    no_device => "sed 's|^device.*|device = /tmp/window|' tests/cpc925/invented-a.map >/tmp/map; "
      . "$map $doctor --json",
    mapped => "{ printf '\\0\\0\\0\\x35'; head -c 65532 /dev/zero; } >/tmp/window; $map $doctor --json",
    too_many => "$map papi_memctl stat -e TOTAL_BYTES,READS,WRITES -M rows true",
);

subtest 'no driver' => sub {
    is last_line($guest->{no_driver}), 'sudo modprobe intel-uncore', 'the fix';
    my $reason = finding($guest->{as_json}, 'driver')->{detail};
    like $reason,                    qr/no uncore_imc PMU/, 'the diagnosis';
    like $guest->{no_stat}{stderr},  qr/\Q$reason\E$/m,     q{is stat's};
    like $guest->{disabled}{stdout}, qr/\Q$reason\E$/m,     q{and PAPI's};
    is $guest->{no_list}{status},      1,                            'list cannot answer';
    like $guest->{no_list}{stderr}, qr/the targets are .*nhmex.*this CPU's is snbep/s, 'but helps';
};

subtest 'a CPC925' => sub {
    like $guest->{bridge}{stdout}, qr/PROBLEM +trial +counting on the .*needs a register map/,
      'without a map';
    like last_line($guest->{bridge}), qr/^export PAPI_MEMCTL_CPC925_MAP=/, 'the fix';
    like finding($guest->{no_device}, 'trial')->{detail}, qr{cannot open /tmp/window},
      'without its device';
    like finding($guest->{mapped}, 'trial')->{detail}, qr/counted none.*check the register map/,
      'with both, it counts, and finds that a file of zeros is no chip';
    is decode_json($guest->{mapped}{stdout})->{route}, 'registers', 'the route';
    like $guest->{too_many}{stderr}, qr/collide.*another run/, 'stat cannot multiplex there';
};

$guest = boot('snbep', { SOCKETS => 1, CORES => 1, SIM => 0, UNCORE => 0, CPU_EXTRA => ',hypervisor=on' },
    virtual => $doctor);
like $guest->{virtual}{stdout}, qr/first problem is 'virtual machine'/, 'a virtual machine';
is last_line($guest->{virtual}), 'papi_memctl list --target snbep', 'can still plan';

done_testing();
