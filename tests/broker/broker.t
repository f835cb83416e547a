#!/usr/bin/perl
# SPDX-License-Identifier: BSD-3-Clause
# papi_memctld and its client, over the real driver: who is served, and what is refused.

use v5.36;

use Lab        qw(boot relay_tap quote is_test_all);
use Test::More;

my $requests = 'build/tests/broker/broker_requests /tmp/main.sock';
my $leases   = 'build/tests/broker/broker_leases /tmp/main.sock';
my $users    = 'PAPI_MEMCTL_SOCKET=/tmp/main.sock build/tests/broker/broker_users';
my $TYPES    = '/sys/bus/event_source/devices';
my $PERFMON  = 'CapInh: 0+; CapPrm: 0+4000000000; CapEff: 0+4000000000; CapAmb: 0+; NoNewPrivs: 1';
my $ADMIN    = $PERFMON =~ s/4000000000/200000/gr;
my $WITH_BPF = $PERFMON =~ s/4000000000/c000000000/gr;

# A check is a name, a command, and what it prints: a pattern, or else TAP.
my @checks;

sub check ($name, $command, $pattern = undef) {
    push @checks, [$name, $command, $pattern];
    return;
}

## no critic (RequireInterpolationOfMetachars)
my $capabilities = 'status_of $(pid_of least) CapInh CapPrm CapEff CapAmb NoNewPrivs';
my $trace        = 'strace -o /dev/stdout $counts reads | sed -n "/^getppid/,/^getppid/s/(.*//p" | uniq -c';
my $served       = 'build/tests/broker/without_bpf strace -o /dev/stdout $counts reads'
  . ' | sed -n "/^getppid/,/^getppid/s/(.*//p" | grep -vc getppid';

for my $level (3, 2) {
    my $least = $level == 3 ? 'CAP_SYS_ADMIN' : 'CAP_PERFMON';
    check("at $level, root's broker starts, whatever PAPI_MEMCTL_TARGET says",
        "paranoid $level; PAPI_MEMCTL_TARGET=nhmex start main",
        qr/of Sandy Bridge-EP with $least( and CAP_BPF)?, with BPF programs, at \S+ for group 65534$/);
    check('without it there is no counting', 'through absent $counts start READS',
        qr/permission.*perf_event_paranoid is $level.*not listening at \S+absent.sock.*enable --now papi-memctld.socket' and join the group papi-memctl$/);
    check("exact counts at $level", 'through main $counts exact');
    check('a read is one system call for each socket', 'through main bash -c ' . quote($trace),
        qr/\A *1 getppid\n *20 bpf\n *1 getppid\n\z/);
    check('and at most three without BPF', 'through main bash -c ' . quote($served), qr/\A(2\d|30)\n\z/);
    check('a user outside the group is refused',
        'PAPI_MEMCTL_SOCKET=/tmp/main.sock setpriv --reuid=nobody --regid=users --clear-groups $counts start READS',
        qr/permission.*may not connect to papi_memctld.*join the group papi-memctl/);
    check("requests that are refused at $level", "$requests refusals");
    check('the log has the uid of grants and of refusals', 'cat /tmp/main.log',
        qr/^uid 65534 pid \d+: granted: .*^uid 65534 pid \d+: refused: .* software /ms);
    check('a broker without capabilities does not start, nor ask the one that runs',
        'PAPI_MEMCTL_SOCKET=/tmp/main.sock start_with -all least; wait $!; echo $?; ls /tmp/least.sock',
        qr/\Apapi_memctld: no permission to count[^\n]*$least\n1\n\z/);
    check("of three capabilities it keeps $least, and CAP_BPF if it needs that",
        "start_with +perfmon,+bpf,+sys_admin least && $capabilities && through least \$counts start READS; stop least",
        $level == 3 ? qr/$ADMIN; \ncounting/ : qr/$WITH_BPF; \ncounting/);
    next if $level == 2;
    check('CAP_PERFMON is not enough at 3', 'start_with +perfmon least', qr/no permission to count/);
    check('root keeps one capability too', $capabilities =~ s/least/main/r, qr/$ADMIN/);
    check('it removes its socket when it is stopped', 'stop main; ls /tmp/*.sock || echo gone', qr/\Agone/);
}

check('without a broker, root reads each group', $trace =~ s/uniq/sort | uniq/r,
    qr/\A *2 getppid\n *10 ioctl\n *70 read\n\z/);
check('and its trace shows no failure', 'PAPI_MEMCTL_DEBUG=1 $counts exact 2>&1 | grep -E "opened|fails"',
    qr/\A(.*opened.*\n)+\z/);
check('and it never calls bpf, for which a filter may kill it',
    'strace -qq -o /dev/stdout -e trace=bpf $counts start READS', qr/\Acounting\n\z/);
check('with one, it takes a lease', "export PAPI_MEMCTL_SOCKET=/tmp/main.sock; $trace", qr/^ *20 bpf$/m);
check('what a lease allows',                   "$leases lease");
check('what its program allows',               "$leases program");
check('a connection that a tool is looking at', "$users inspected");
check('descriptors, pauses and sharing',       'through main $counts life');
check('multiplexing',                          'through main $counts multiplex');
check('the limits on connections and counters',
    "start_with +perfmon plain >&2; ${\ $requests =~ s/main/plain/r } limits; stop plain");
check('mock brokers', 'through main build/tests/broker/broker_mocks');
check('100 clients in a row', 'footprint main >/tmp/before && through main $counts row');
check('leave no descriptor, counter or memory', 'cat /tmp/before; footprint main', qr/\A(VmData: .*\n)\1\z/);
check('a crowd of one user', 'through main $counts crowd');
check('a broker that has lost its permission says so',
    'paranoid 3; through main $counts start READS; paranoid 2', qr/itself failed: it has lost its permission/);

check('a set-uid program ignores PAPI_MEMCTL_SOCKET',
    'install -o 500 -m 4755 $counts /tmp/setuid && through main /tmp/setuid start READS',
    qr{not listening at /run/papi-memctl.sock});
check('a path that is too long is not cut', 'through ' . 'x' x 200 . ' $counts start READS',
    qr/permission.*File name too long/);
check('a second broker leaves the first its socket',
    'launch second $daemon --socket /tmp/main.sock; through main $counts start READS',
    qr/Address already in use\ncounting/);
check('and no broker replaces a file', 'echo kept >/tmp/file.sock; start file; cat /tmp/file.sock',
    qr/Address already in use\nkept/);

# Three connections, for the probe and two starts, at one a second.
check('over the rate, counts are exact', 'start slow --rate 1 >&2; a=$EPOCHREALTIME; '
      . 'through slow $counts exact && echo $((${EPOCHREALTIME/.} - ${a/.})) >/tmp/microseconds');
check('but come later', '(($(</tmp/microseconds) >= 1900000)) && echo slowed', qr/slowed/);
check('reads are not throttled', 'through slow bash -c ' . quote($served), qr/\A(2\d|30)\n\z/);

check('a PMU whose type number has changed is looked up again',
    "mount --bind $TYPES/uncore_imc_1/type $TYPES/uncore_imc_0/type && start stale >&2 && "
      . "umount $TYPES/uncore_imc_0/type && through stale \$counts once");
for (['+perfmon', 'killed'], ['+perfmon,+bpf', 'killed'], ['+perfmon,+bpf', 'terminated served']) {
    my ($given, $scenario) = @{$_};
    my $start = "start_with $given doomed >&2";
    check("a broker with $given that is $scenario",
        "$start; RESTART='bash -c \". tests/lib/broker.sh; $start\"' PAPI_MEMCTL_SOCKET=/tmp/doomed.sock "
          . "build/tests/broker/broker_users $scenario; stop doomed");
}
check('those leave no counter behind', 'eventually has_no_counters && echo free', qr/free/);
check('a broker that comes late', '{ eventually test -e /tmp/come; start late; } >&2 & '
      . q{through late $counts latecomer 'touch /tmp/come; until test -s /tmp/late.log; do sleep 0.1; done'});
check('a broker takes over the socket of a killed one',
    'start doomed; kill -9 $!; wait; test -S /tmp/doomed.sock && start doomed && through doomed $counts start READS', qr/^counting/m);
## use critic

sub run_checks ($linux) {
    my $step  = 0;
    my $guest = boot('snbep', { CHANNELS => '0xf,0x7', LINUX => $linux },
        map { $step++ => ". tests/lib/broker.sh; $_->[1]" } @checks);

    while (my ($i, $check) = each @checks) {
        my ($name, undef, $pattern) = @{$check};
        if ($pattern) { like($guest->{$i}{stdout}, $pattern, $name) or diag $guest->{$i}{stderr} }
        else          { relay_tap($name, $guest->{$i}) }
    }
    return;
}

# The broker's other tests run on 6.12.
run_checks($_) for '6.1', is_test_all() ? '6.12' : ();

done_testing();
