#!/usr/bin/perl
# SPDX-License-Identifier: BSD-3-Clause
# The register source through real PAPI, in a guest that is given an invented device tree.

use v5.36;

use Lab qw(boot relay_tap as_nobody);
use Test::More;

my $tree    = '/sys/firmware/devicetree/base';
my $measure = '/tmp/own/start_reason READ_BYTES';
my $map     = 'PAPI_MEMCTL_CPC925_MAP=/tmp/own/map';

# Layout A over a file of root's that has a CPC925's version and counts nothing.
my $set_up = <<~"END";
    set -e
    mount -t tmpfs none /sys/firmware
    mkdir -p $tree/u3\@0,f8000000 /tmp/own
    mount -t tmpfs -o suid,mode=755 none /tmp/own
    cp build/tests/cpc925/start_reason /tmp/own
    { printf '\\0\\0\\0\\x35'; head -c 65532 /dev/zero; } >/tmp/own/window
    sed 's|^device.*|device = /tmp/own/window|' tests/cpc925/invented-a.map >/tmp/own/map
    END

my $guest = boot(
    'snbep', { SOCKETS => 1, SIM => 0, UNCORE => 0 },
    set_up    => $set_up,
    scenarios => 'build/tests/cpc925/papi',
    available => 'papi_component_avail',
    listed    => 'papi_native_avail -i memctl',
    root      => "$map $measure",
    unload    => "$map build/tests/cpc925/unload build/prefix/lib/libpapi.so",
    nobody    => as_nobody("$map $measure"),
    set_uid   => 'chmod u+s /tmp/own/start_reason && ' . as_nobody("$map $measure"),
    u4        => "mv $tree/u3\@0,f8000000 $tree/u4\@0,f8000000 && papi_component_avail",
);

is($guest->{set_up}{status}, 0, 'the guest has a device tree') or diag $guest->{set_up}{stderr};
relay_tap('both invented layouts', $guest->{scenarios});
like($guest->{available}{stdout}, qr/Active components:.*memctl.*?Native: 20,.*?Counters: 6$/ms,
    'without a map, memctl is active');
like($guest->{listed}{stdout}, qr/memctl:::MEM_BEATS.*memctl:::API_RETRIES/s, 'and lists events');
is($guest->{root}{stdout}, "started\n", 'with a map, root can start');
relay_tap('dlclose while the poller runs', $guest->{unload});
like($guest->{nobody}{stdout}, qr{^Permission.*cannot open /tmp/own/window.*run as a user who may},
    'another user is denied, and told why');
like($guest->{set_uid}{stdout}, qr/PAPI_MEMCTL_CPC925_MAP is ignored in a set-uid/,
    'a set-uid program ignores the variable');
like($guest->{u4}{stdout}, qr/memctl.*\n.*Disabled: the device tree shows an IBM CPC945/,
    'on a U4, memctl is disabled by name');

done_testing();
