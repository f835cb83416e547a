# SPDX-License-Identifier: BSD-3-Clause
# Readers that arrive together share one reading, by every route, whatever happens to any of them.

use v5.36;

use Lab        qw(boot relay_tap);
use List::Util qw(pairmap);
use Test::More;

my $crowd  = 'build/tests/sharing/crowd';
my $leased = 'PAPI_MEMCTL_SOCKET=/tmp/main.sock';
my %routes = (
    directly         => $crowd,
    'by BPF'         => "$leased $crowd",
    'by served read' => "$leased build/tests/broker/without_bpf $crowd",
);
my @routes = sort keys %routes;
my %traces = (directly => 'opened 2 counters', 'by BPF' => 'read by a program', 'by served read' => 'read by the broker');

my @steps = (
    held_up => "$crowd held-up 12",
    start   => 'start main',
    flood   => 'build/tests/broker/broker_leases /tmp/main.sock flood',
    (map { ("route $_" => "PAPI_MEMCTL_DEBUG=1 $routes{$_} processes 1 2>/tmp/trace; grep -E 'opened|leased' /tmp/trace") } @routes),
    (map { ("chaos $_" => "$routes{$_} chaos 8") } @routes),
    alone => "count_registers; $crowd processes 1",
    map { ("threads $_" => "$routes{$_} threads 8", "processes $_" => "$routes{$_} processes 8") } @routes,
);
my $guest = boot('snbep', { CORES => 4, CLOCK => 'instructions' },
    pairmap { $a => ". tests/lib/broker.sh; $b" } @steps);

sub registers ($step) {
    my ($n) = $guest->{$step}{stdout} =~ /^registers (\S+) .* wrong 0$/ or diag explain $guest->{$step};
    return $n // 'Inf';
}

relay_tap('threads that are preempted between a read and its reset', $guest->{held_up});
relay_tap('a user who floods the broker', $guest->{flood});
cmp_ok(registers('alone'), '==', 16, 'a lone reader reads each of 16 registers once');
for my $route (@routes) {
    like($guest->{"route $route"}{stdout}, qr/$traces{$route}/, "a reader does read $route");
    cmp_ok(registers("$_ $route"), '<=', 32, "8 $_ read $route, exactly, for the price of two") for qw(threads processes);
    relay_tap("readers that are stopped and killed as they read $route", $guest->{"chaos $route"});
}

done_testing();
