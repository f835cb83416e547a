# SPDX-License-Identifier: BSD-3-Clause
package Traffic;

# Steps for Lab's boot() that count injected traffic through PAPI, and the check of their output.

use v5.36;

use Exporter qw(import);
use Lab      qw(quote);
use Test::More;

our @EXPORT_OK = qw(counting check_counts);

# A set is {EVENT => VALUE}, or {EVENT => qr/REASON/} for an event that must be refused.
# Returns the shell command that counts each set in turn while the model carries out the commands.
sub counting ($commands, @sets) {
    return quote('build/tests/controllers/count_traffic',
        @{$commands}, map { ('--', sort keys %{$_}) } @sets);
}

# Checks the step that counted these sets.
sub check_counts ($name, $step, @sets) {
    local $Test::Builder::Level = $Test::Builder::Level + 1;    ## no critic (ProhibitPackageVars)
    my %got      = $step->{stdout} =~ /^(.*)\t(.*)$/mg;
    my %expected = map { %{$_} } @sets;
    diag $step->{stdout}, $step->{stderr} if $step->{status} != 0;
    for my $event (grep { ref $expected{$_} } sort keys %expected) {
        like(delete $got{$event}, delete $expected{$event}, "$name: $event is refused");
    }
    return is_deeply(\%got, \%expected, "$name: " . keys(%expected) . ' counts are exact');
}

1;
