#!/usr/bin/perl
# SPDX-License-Identifier: BSD-3-Clause
# README.components and docs/controllers.md against the tables that they describe.

use v5.36;

use File::Find qw(find);
use JSON::PP   qw(decode_json);
use List::Util qw(uniq);
use Project    qw(root prefix run slurp);
use Test::More;

my $guide  = slurp(root('README.components'));
my %quoted = $guide =~ /^In (\S+), for example:\n\n((?:[ ]{4}.*\n)+)/mg;
is(scalar keys %quoted, 2, 'README.components quotes two files');
for my $path (sort keys %quoted) {
    my $file = slurp(root($path)) =~ s/^[ ]+//mgr;
    ok(index($file, $quoted{$path} =~ s/^[ ]+//mgr) >= 0, "$path has the lines that are quoted");
}

my @paths = $guide =~ m{\b((?:components|docs|native_tables|scripts|tests)/[\w./-]*\w)}g;
cmp_ok(scalar @paths, '>', 10, 'it names files');
is_deeply([ grep { !-e root($_) } @paths ], [], 'which all exist');

my $schema  = slurp(root('native_tables/table.h'));
my %members = $guide =~ /^A (memctl_\w+) .*\n\n((?:[ ]{4}.*\n)+)/mg;
is(scalar keys %members, 2, 'it explains two structs');
for my $struct (sort keys %members) {
    my ($body) = $schema =~ /^struct $struct [{](.*?)^[}]/ms;
    is_deeply([ grep { $body !~ /\b$_(?:\[\w+\])?;/ } $members{$struct} =~ /^[ ]{4}[.](\w+)/mg ],
        [], "$struct has the members that it explains");
}

# Returns a pattern for every name that the tables have for a controller, its PMUs or its driver.
sub controller_names () {
    my $tables  = join q{}, map { slurp($_) } glob root('native_tables/*.{c,h,def}');
    my $listed  = decode_json(run(prefix('bin/papi_memctl'), qw(list --targets --json))->{out})->{targets};
    my @targets = map { $_->{target} } @{$listed};
    my @titles  = map { $_->{controller} =~ /(?<![\w-])([[:upper:]]\w+)/g } @{$listed};
    my @facts   = $tables =~ /[.](?:pmu|other_pmu|libpfm|prefix|driver|vendor) = "([[:alpha:]][\w-]*[[:alnum:]])/g;
    my %common  = map { $_ => 1 } qw(client core grace hn max);
    my @words   = grep { !$common{ lc $_ } } @targets, @titles, @facts, $tables =~ /^CONTROLLER[(](\w+)/mg;
    my $any     = join q{|}, map { quotemeta } uniq @words;
    my $quoted  = join q{|}, map { quotemeta } @targets;
    return qr/(?<![[:alnum:]])(?:$any)(?![[:alnum:]])|"(?:$quoted)"/i;
}

# A comment may give a controller as an example, and so may the examples of --help.
sub code_of ($source) {
    my $code = $source =~ s{("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\])')|/[*].*?[*]/}{$1 // q{ }}gser;
    return $code =~ s/[.]examples = .*?",$|--target [\w-]+//gmsr;
}

my $CONTROLLER = controller_names();
like(code_of($_), $CONTROLLER, "a controller is seen in: $_")
  for 'if (is_zen4)', 'strcmp(name, "client")', '&memctl_intel_client_fr', '"Sapphire Rapids"', '"amd_umc_%d"',
  '"/* UNC_M_CAS_COUNT */"';

# The link from the component to native_tables is not followed.
my @sources;
find({ no_chdir => 1, wanted => sub { push @sources, $_ if /[.](?:[ch]|memctl)$/ && !m{memctl/tests/} && -f } },
    map { root($_) } qw(components utils));
cmp_ok(scalar @sources, '>', 50, 'the sources are found');
my %named = map { $_ => join q{ }, uniq code_of(slurp($_)) =~ /($CONTROLLER)/g } @sources;
is_deeply([ map { "$_: $named{$_}" } grep { $named{$_} } sort @sources ], [], 'none of them names a controller');

my $refusal = run({ env => { PAPI_MEMCTL_TARGET => q{?} } }, prefix('bin/papi_component_avail'));
my ($targets) = $refusal->{out} =~ /choose from (.*)/;
my ($support) = slurp(root('docs/controllers.md')) =~ /^## Support$(.*?)^## /ms;
my $test      = qr/real driver|stand-in|register model/;
is_deeply(
    [sort $support =~ /^[|] `([\w-]+)` .*[|] (?:$test)[^|]*[|]$/mg],
    [sort split /, /, $targets],
    'the support table has every target, each with its kind of test'
);

done_testing();
