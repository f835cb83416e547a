#!/usr/bin/perl
# SPDX-License-Identifier: BSD-3-Clause

# No leak over many cycles, and no false alarm under load. SOAK=1 (`make soak`) runs at full length.

use v5.36;

use FindBin;
use lib "$FindBin::Bin/../lib";

use Lab qw(boot relay_tap);
use Test::More;

my ($sets, $inits, $seconds) = $ENV{SOAK} ? (10_000, 100, 300) : (300, 10, 10);
my $NO_CACHE = 'GLIBC_TUNABLES=glibc.malloc.tcache_count=0';

my $guest = boot(
    'snbep', { TIMEOUT => $ENV{SOAK} ? 3600 : 900 },
    cycles => "$NO_CACHE build/tests/faults/faults_cycles $sets $inits",
    soak   => "build/tests/faults/faults_soak $seconds",
);

relay_tap('leaks',        $guest->{cycles});
relay_tap('false alarms', $guest->{soak});

done_testing();
