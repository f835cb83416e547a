#!/usr/bin/perl
# SPDX-License-Identifier: BSD-3-Clause
# papi_memctld on other kinds of controller, and under systemd with the shipped units.

use v5.36;

use Lab        qw(boot relay_tap);
use List::Util qw(pairmap);
use Project    qw(root slurp);
use Test::More;

sub with_functions (@steps) {
    return pairmap { $a => ". tests/lib/broker.sh; $b" } @steps;
}

## no critic (RequireInterpolationOfMetachars)
my $filter = 'RAW:box=mbox:config=0x1400:config1=0x50000000000:config2=0x8000000000000040';
my $match  = 'RAW:box=bbox:config=0x2:config1=0x1040';
my $mbox   = boot('nhmex', {}, with_functions(
    exact  => 'start main >&2 && through main $counts exact',
    pld    => 'through main $counts start DRAM_CMD:CAS_RD_CLS',
    filter => "\$counts start $filter; through main \$counts start $filter",
    match  => "\$counts start $match; through main \$counts start $match",
));
relay_tap('M-boxes and B-boxes', $mbox->{exact});
is($mbox->{pld}{stdout}, "counting\n", 'shared registers are granted');
like($mbox->{filter}{stdout}, qr/\Acounting\n.*grants no address filter.*M-box's config/,
    "the M-box's address filter is root's alone");
like($mbox->{match}{stdout}, qr/\Acounting\n.*grants no address filter.*B-box's config1/,
    "and so is the B-box's match register");

my $member = 'managed setpriv --reuid=nobody --regid=nogroup --groups=papi-memctl';
my $zen    = boot('zen4', { SOCKETS => 3 }, with_functions(
    off    => 'boot_systemd; managed systemctl is-enabled papi-memctld.socket',
    enable => 'managed systemctl enable --now papi-memctld.socket && managed stat -c "%a %U %G" /run/papi-memctl.sock',
    exact  => "$member \$counts exact",
    status => 'status_of $(</sys/fs/cgroup/system.slice/papi-memctld.service/cgroup.procs) Uid CapPrm Seccomp',
    other  => 'managed setpriv --reuid=nobody --regid=nogroup --clear-groups $counts start READS',
    stop   => "managed systemctl disable --now papi-memctld.socket; $member \$counts start READS;"
      . ' managed systemctl is-active papi-memctld.service',
    traced => 'launch traced strace -o /tmp/calls systemd-socket-activate --seqpacket -l /tmp/traced.sock $daemon >&2;'
      . ' eventually test -S /tmp/traced.sock; chmod 666 /tmp/traced.sock; through traced $counts exact >&2 &&'
      . ' kill $(</proc/$!/task/$!/children) && wait && tac /tmp/calls | sed -n "s/(.*//p; /^execve/q" | sort -u',
    large  => 'start main >&2; PAPI_MEMCTL_SOCKET=/tmp/main.sock build/tests/broker/broker_users three served',
    stream => 'systemd-socket-activate -l /tmp/stream.sock $daemon & eventually test -S /tmp/stream.sock;'
      . ' eventually perl -MSocket -e \'socket S, AF_UNIX, SOCK_STREAM, 0;'
      . ' exit !connect S, pack_sockaddr_un shift\' /tmp/stream.sock; wait $!',
));
## use critic
is($zen->{off}{stdout},    "disabled\n",             'a first boot leaves the broker off');
is($zen->{enable}{stdout}, "660 root papi-memctl\n", 'enabling it makes the group and the socket')
  or diag $zen->{enable}{stderr};
relay_tap('three users whom the broker reads for', $zen->{large});
relay_tap('36 channels, through the broker that systemd starts for a member', $zen->{exact});
like($zen->{status}{stdout}, qr/^Uid: [1-9].*; CapPrm: 0+200000; Seccomp: 2;/,
    'it is not root, has one capability, and its system calls are filtered');
like($zen->{other}{stdout}, qr/may not connect/,              'others are refused');
like($zen->{stop}{stdout},  qr/not listening.*\ninactive\n/, 'disabling the socket ends the service');

# Older versions of systemd have fewer calls in their sets, so the unit must not rely on those.
my $unit  = slurp(root('utils/papi_memctld/papi-memctld.service'));
my %named = map { $_ => 1 } map { split q{ } } $unit =~ /^SystemCallFilter=(.*)/mg;
like($zen->{traced}{stdout}, qr/\barch_prctl\b.*\bbpf\b.*\bexit_group\b/s, "the broker's system calls are traced")
  or diag $zen->{traced}{stderr};
is_deeply([grep { !$named{$_} } split q{ }, $zen->{traced}{stdout}], [], 'and the unit names each by itself');

is($zen->{stream}{status}, 1, 'a socket of the wrong type is refused');
like($zen->{stream}{stderr}, qr/exactly one ListenSequentialPacket/, 'with what the unit needs');

done_testing();
