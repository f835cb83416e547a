# SPDX-License-Identifier: BSD-3-Clause
# Counting among other users, limits, and programs that tidy up. A set gets one answer by every route.

use v5.36;

use Lab        qw(boot relay_tap);
use List::Util qw(pairmap);
use Test::More;

my $mishaps = 'build/tests/sharing/sharing_mishaps';
my $users   = 'build/tests/broker/broker_users';
my $broker  = 'paranoid 2; export PAPI_MEMCTL_SOCKET=/tmp/main.sock';

## no critic (RequireInterpolationOfMetachars)
my $agent = q{export RESTART='bash -c ". tests/lib/broker.sh; start main >&2"'; start main >&2; }
  . 'papi_memctl stat --prometheus -I 500 -o /tmp/agent.prom >&2 & agent=$!; eventually test -s /tmp/agent.prom';
## use critic

sub relay_all ($machine, @steps) {
    my $guest = boot($machine, { CLOCK => 'instructions' },
        pairmap { $a => ". tests/lib/broker.sh; paranoid 0; $b" } @steps);
    pairmap { relay_tap("$machine: $a", $guest->{$a}) } @steps;
    return;
}

relay_all(
    'spr',
    'a multiplexed set beside a pinned one' => "$mishaps multiplexed",
    'and in one process'                    => "$mishaps threads",
    'closefrom'                             => "$mishaps closed",
    'groups of different ages'              => "$mishaps older",
    'multiplexed, through the broker'       => "start main >&2; $broker; $mishaps multiplexed",
    'and in one process, by lease'          => "$broker; $mishaps threads",
    'closefrom under a lease'               => "$broker; $mishaps closed",
    'a counter that nobody wants is free'   => "$broker; $users unwanted",
    'also within a process'                 => "$broker; $mishaps part",
    'a broker that is stopped'              => "$broker; $users stopped",
);

relay_all(
    'gnr',
    'two users without a broker' => "$mishaps restarts",
    'stopped ranks'              => "$mishaps stopped",
    'a group that cannot shrink' => "$mishaps holder",
    'a change of user'           => "$mishaps setuid",
    'the registry'               => "$mishaps registry",
    'the agent and a restart'    => "$broker; paranoid 0; $agent; $users restart; kill \$agent",
);

done_testing();
