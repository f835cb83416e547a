#!/usr/bin/perl
# SPDX-License-Identifier: BSD-3-Clause
# Sandy Bridge-EP from end to end: real PAPI and its tools, over the real driver.

use v5.36;

use JSON::PP qw(decode_json);
use Lab      qw(boot each_kernel relay_tap);
use Test::More;

my $programs = 'build/tests/papi';
my $inject   = 'echo traffic 1000 300 >/proc/mcsim/ctl';

my $two = boot(
    'snbep', {},
    sums      => "$programs/snbep_sums 0xf 0xf",
    calls     => "$programs/snbep_calls",
    sequences => "$programs/snbep_sequences " . ($ENV{SEQUENCES} // 100),
    available => 'papi_component_avail',
    check     => 'papi_native_avail --check -i memctl',
    regions   => 'PAPI_OUTPUT_DIRECTORY=/tmp PAPI_EVENTS=memctl:::READ_BYTES,memctl:::WRITES:socket=1'
      . " build/examples/high_level '$inject' && cat /tmp/papi_hl_output/*.json",
    command_line => 'echo rate 10 3 >/proc/mcsim/ctl;'
      . ' papi_command_line memctl:::READ_BYTES memctl:::WRITE_BYTES memctl:::ELAPSED_NS',
);
relay_tap("2 sockets: $_", $two->{$_}) for qw(sums calls sequences);

like($two->{available}{stdout}, qr/Active components:.*memctl.*?Native: 34,.*?Counters: 5$/ms,
    'papi_component_avail shows memctl as active');
is($two->{available}{stderr}, '', 'and memctl prints nothing');

is(scalar(() = $two->{check}{stdout} =~ /^[|] memctl:::/mg), 34, 'papi_native_avail --check runs');
unlike($two->{check}{stdout}, qr/<NA>/, 'and can add every event');

my ($region) = values %{ (values %{ decode_json($two->{regions}{stdout})->{threads} })[0]{regions} };
is($region->{'memctl:::READ_BYTES'},      8 * 1000 * 64, 'the high-level API counts a region');
is($region->{'memctl:::WRITES:socket=1'}, 4 * 300,       'with qualifiers too');

my %printed = $two->{command_line}{stdout} =~ /^memctl:::(\w+) : \s*(\d+) (?:bytes|ns)$/mg;
for ([READ_BYTES => 10], [WRITE_BYTES => 3]) {
    my ($name, $per_microsecond) = @{$_};
    my $expected = 8 * 64 * $per_microsecond * $printed{ELAPSED_NS} / 1000;
    cmp_ok(abs($printed{$name} / $expected - 1), '<', 0.1, "papi_command_line prints $name");
}

my $one = boot(
    'snbep', { SOCKETS => 1, CHANNELS => '0xb' },
    sums    => "$programs/snbep_sums 0xb",
    listing => 'papi_native_avail -e memctl:::READS',
);
relay_tap('1 socket without channel 2', $one->{sums});
like($one->{listing}{stdout}, qr/One socket: 0 or local/,    'only its socket is listed');
like($one->{listing}{stdout}, qr/chosen socket: 0, 1, 3[.]/, 'and only its channels');

each_kernel sub ($linux) {
    my $four = boot(
        'snbep',
        { SOCKETS => 4, CHANNELS => '0xf,0x7,0xf,0xb' },
        sums => "$programs/snbep_sums 0xf 0x7 0xf 0xb"
    );
    relay_tap('4 sockets, two of which lack a channel', $four->{sums});
};

done_testing();
