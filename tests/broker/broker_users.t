#!/usr/bin/perl
# SPDX-License-Identifier: BSD-3-Clause
# Several users share Granite Rapids' counters through papi_memctld; and a user runs a broker alone.

use v5.36;

use Lab        qw(boot relay_tap each_kernel);
use List::Util qw(pairmap);
use Test::More;

my $users = 'build/tests/broker/broker_users';
my $main  = "PAPI_MEMCTL_SOCKET=/tmp/main.sock $users";

# Linux 5.10 has no driver for Granite Rapids. Its users cannot run BPF programs, as on RHEL 8.
sub three_users_on_old_kernel () {
    my $guest = boot('skx', {}, map { $_ => ". tests/lib/broker.sh; start main >&2; $main $_; stop main" }
          qw(three crowd hotplug));
    relay_tap("Skylake-SP: $_", $guest->{$_}) for sort keys %{$guest};
    return;
}

each_kernel sub ($linux) {
    return three_users_on_old_kernel() if $linux eq '5.10';

    my @routes = $linux eq '6.12' ? (q{}, ' served') : q{};
    ## no critic (RequireInterpolationOfMetachars)
    my @scenarios = map { ("together$_", "evicted$_", "hotplug$_") } @routes;
    my @steps     = (
        start => 'start main',
        (map { $_ => "$main $_" } 'mixed', 'crowd', @scenarios),
        free      => 'footprint main && stop main',
        own_start => 'paranoid 0; ulimit -n 1024; '
          . 'launch own setpriv --reuid=1001 --regid=nogroup --clear-groups $daemon --socket /tmp/own.sock',
        own => "PAPI_MEMCTL_SOCKET=/tmp/own.sock $users own",
    );
    ## use critic
    my $guest = boot('gnr', { CHANNELS => '0xf' },
        pairmap { $a => ". tests/lib/broker.sh; $b" } @steps);

    relay_tap($_, $guest->{$_}) for 'mixed', 'crowd', @scenarios;
    is($guest->{free}{status}, 0, 'the broker then holds no counter and no connection');
    like($guest->{own_start}{stdout}, qr/with no capability, without BPF programs.*for user 1001$/,
        'a user without privilege runs a broker within ordinary limits');
    relay_tap('through which processes that cannot borrow share', $guest->{own});
};

done_testing();
