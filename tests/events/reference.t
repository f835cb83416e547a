#!/usr/bin/perl
# SPDX-License-Identifier: BSD-3-Clause
# docs/reference says what the tables say today.

use v5.36;

use Cli        qw(cli cli_json);
use File::Temp qw(tempdir);
use Project    qw(root run_ok slurp);
use Test::More;

my @targets = map { $_->{target} } @{ cli_json(qw(list --targets))->{targets} };
my $fresh   = tempdir(CLEANUP => 1);
run_ok('the pages can be written', root('scripts/write-reference'), $fresh);
is_deeply([ sort map { m{([^/]+)[.]md$} } glob root('docs/reference/*') ], [ sort @targets ],
    "each target has a page; if not, run 'make reference'");

# A sub-event has a row, or is in its event's row, or in the row that that one refers to.
sub is_shown ($rows, $name) {
    my ($event, $subevent) = $name =~ /^([^:]+)(.*)/;
    my $row = $rows->{$event} // return 0;
    my ($other) = $row =~ /those of `(\w+)`/;
    return $rows->{$name} || index($other ? $rows->{$other} : $row, "`$subevent`") >= 0;
}

for my $target (grep { -e root("docs/reference/$_.md") } @targets) {
    my $page = slurp(root("docs/reference/$target.md"));
    ok $page eq slurp("$fresh/$target.md"), "$target.md is current; if not, run 'make reference'";
    my %rows  = $page =~ /^[|] `(\S+)` [|](.*)$/mg;
    my @names = split /\n/, cli(qw(list --names --target), $target)->{out};
    ok @names && !grep({ !is_shown(\%rows, $_) } @names), 'and has every event';
}

done_testing();
