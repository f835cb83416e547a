# SPDX-License-Identifier: BSD-3-Clause
package Cli;

# Running papi_memctl on the host, and reading its reports.

use v5.36;

use Exporter qw(import);
use JSON::PP qw(decode_json);
use Project  qw(prefix run);
use Test::More;

our @EXPORT_OK = qw(cli cli_json records counts findings near ctl nested_stats check_stats);

# cli([{ what Project::run takes },] arguments...)
sub cli (@arguments) {
    my %options = ref $arguments[0] ? %{ shift @arguments } : ();
    $options{env} = { PAPI_MEMCTL_TARGET => undef, %{ $options{env} // {} } };
    return run(\%options, prefix('bin/papi_memctl'), @arguments);
}

sub cli_json ($subcommand, @arguments) {
    my $result = cli($subcommand, '--json', @arguments);
    return eval { decode_json($result->{out}) } // die "$subcommand @arguments: $result->{err}\n";
}

# The lines of `stat --json`, without the messages that may be among them.
sub records ($text) {
    return map { decode_json($_) } grep { /^[{]/ } split /\n/, $text;
}

# A record's values, or another key of theirs, by name and location, as in "NAME SOCKET CHANNEL".
sub counts ($report, $key = 'value') {
    return {
        map {
            join(q{ }, grep { defined } @{$_}{qw(name node socket die memory channel)}) => $_->{$key}
        } @{ $report->{values} }
    };
}

# The lines of one check in the report of a step that ran `doctor --json`.
sub findings ($step, $name) {
    return join "\n", map { "$_->{status}: $_->{detail}" }
      grep { $_->{check} eq $name } @{ decode_json($step->{stdout})->{checks} };
}

sub near ($got, $want, $tolerance, $name) {
    local $Test::Builder::Level = $Test::Builder::Level + 1;    ## no critic (ProhibitPackageVars)
    return ok(defined $got && abs($got - $want) <= $tolerance * $want, $name)
      || diag('got ', $got // 'nothing', ", wanted $want");
}

# A shell command, without single quotes, that gives the lab's model these commands.
sub ctl (@commands) {
    return join q{; }, map { "echo $_ >/proc/mcsim/ctl" } @commands;
}

# A shell command in which each stat runs the next, so that all of them count the command at once.
sub nested_stats ($n, $command) {
    my @stats = map { "papi_memctl stat --json -o /tmp/stat$n.$_ --" } 1 .. $n;
    return "@stats $command && cat /tmp/stat$n.*";
}

# Each of a step's nested stats must have the expected values.
sub check_stats ($step, $n, $expected, $name) {
    my @got = map { +{ counts($_)->%{ keys %{$expected} } } } records($step->{stdout});
    return is_deeply(\@got, [ ($expected) x $n ], $name) || diag $step->{stdout}, $step->{stderr};
}

1;
