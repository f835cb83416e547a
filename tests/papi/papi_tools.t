#!/usr/bin/perl
# SPDX-License-Identifier: BSD-3-Clause
# PAPI's stock tools on a planning target, and with memctl disabled.

use v5.36;

use Project qw(build prefix root run run_ok slurp);
use Test::More;

sub tool ($target, $name, @arguments) {
    return run({ env => { PAPI_MEMCTL_TARGET => $target, PAPI_VERBOSE => undef } },
        prefix("bin/$name"), @arguments);
}

run_ok('names, codes and limits', build('tests/papi/target_names'));

my $listing = tool('snbep', qw(papi_native_avail -i memctl))->{out};
my $text    = $listing =~ s/ ?[|]\n[|] {12}//gr;    # descriptions are wrapped mid-word
like($text, qr/memctl:::READ_BYTES .*?64 x READS.*?Units: bytes/s, 'a definition and a unit');
like($text, qr/:RD_UNDERFILL\s+Reads that fetch/,                  'sub-events have their help');
like($text, qr/:t=1\s+Count the cycles/,                           'and so do modifiers');
like($text, qr/:socket=0\s+One socket: 0, 1 or local/,             'and scopes');
unlike($listing, qr/masks:/, 'the marker of qualifier help does not show');

like(
    tool('snbep', qw(papi_native_avail -e memctl:::UNC_M_PRE_COUNT))->{out},
    qr/:PAGE_MISS.*:PAGE_CLOSE.*:channel=0.*:t=1/s,
    'papi_native_avail -e lists the qualifiers of one event'
);

# The chooser tries each event with its first qualifier, so it also offers those already chosen.
my @four    = map { "memctl:::$_" } qw(READS WRITES UNC_M_ACT_COUNT UNC_M_RPQ_INSERTS);
my @offered = tool('snbep', qw(papi_event_chooser NATIVE), @four)->{out} =~ /^memctl:::(\w+)/mg;
is_deeply(
    [sort @offered],
    [
        qw(ELAPSED_NS READS READ_BYTES ROW_HITS TOTAL_BYTES UNC_M_ACT_COUNT UNC_M_CAS_COUNT),
        qw(UNC_M_CLOCKTICKS UNC_M_RPQ_INSERTS WRITES WRITE_BYTES)
    ],
    'papi_event_chooser offers just what needs no fifth general counter'
);

my $xml = tool('snbep', 'papi_xml_event_info')->{out};
like($xml, qr/<event index="\d+" name="memctl:::READ_BYTES"/,  'papi_xml_event_info has events');
like($xml, qr/<modifier name="memctl:::UNC_M_PRE_COUNT:PAGE_MISS"/, 'and sub-events');

my $quiet = tool('snbep', qw(papi_command_line memctl:::READ_BYTE));
is($quiet->{err}, '', 'a refusal prints nothing unasked');
like(
    run({ env => { PAPI_MEMCTL_TARGET => 'snbep', PAPI_VERBOSE => 1 } },
        prefix('bin/papi_command_line'), 'memctl:::READ_BYTE')->{err},
    qr/memctl: .*the nearest is READ_BYTES/,
    'PAPI_VERBOSE=1 prints its reason'
);

unlike(
    run({ env => { PAPI_MEMCTL_TARGET => 'nonesuch', PAPI_VERBOSE => 1 } },
        prefix('bin/papi_command_line'), 'NO_SUCH_EVENT')->{err},
    qr/memctl/,
    'but nothing about a name that cannot be ours'
);

my $version = slurp(root('VERSION')) =~ s/\n//r;
like(
    tool('snbep', qw(papi_component_avail -d))->{out},
    qr/Name: +memctl (?:(?!Name:).)*Version:\s+\Q$version\E\s/s,
    "the component has the release's version"
);

my $disabled = tool('nonesuch', 'papi_component_avail');
like(
    $disabled->{out},
    qr/memctl .*\n.*Disabled: PAPI_MEMCTL_TARGET: 'nonesuch'.*snbep/,
    'a disabled memctl gives its reason'
);
like($disabled->{out}, qr/Active components:.*sysdetect/s, 'and the rest of PAPI is active');
is($disabled->{err}, '', 'with nothing on standard error');

done_testing();
