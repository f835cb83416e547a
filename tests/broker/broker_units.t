#!/usr/bin/perl
# SPDX-License-Identifier: BSD-3-Clause
# papi_memctld's units, options and manual. No service is started.

use v5.36;

use File::Temp qw(tempdir);
use Project    qw(root prefix run run_ok slurp spew);
use Test::More;

my $daemon = prefix('sbin/papi_memctld');
my $folder = tempdir(CLEANUP => 1);
my @units  = map { "$folder/papi-memctld.$_" } qw(socket service);

sub verify ($extra) {
    my $sbin = prefix('sbin');
    for my $unit (@units) {
        my $text = slurp(root('utils/papi_memctld', $unit =~ s{.*/}{}r));
        spew($unit, $text =~ s/[@]SBINDIR[@]/$sbin/gr . $extra);
    }
    my $result = run(qw(systemd-analyze verify --man=no), @units);
    return $result->{status}, grep { /papi-memctld/ } split /\n/, $result->{out} . $result->{err};
}

is_deeply([verify(q{})], [0], 'systemd-analyze verify accepts the units without a remark');
like(join("\n", verify("Misspelt=yes\n")), qr/Misspelt/, 'and would have made one');

like(run_ok('--version', $daemon, '--version')->{out}, qr/protocol version 3$/, 'names the protocol');

my $page    = root('docs/man/papi_memctld.8');
my $manual  = run_ok('the manual page', qw(groff -man -ww -Tascii -P-cbou), $page);
my @options = run_ok('--help', $daemon, '--help')->{out} =~ /(--[\w-]+)/g;
is($manual->{err}, q{}, 'has no warning');
cmp_ok(scalar @options, '>=', 5, 'the help lists options');
is_deeply([grep { index($manual->{out}, $_) < 0 } @options], [], 'and the manual page has them all');

for my $case (
    [2, qr/--rate takes a number/,       qw(--rate 0)],
    [2, qr/--rate takes a number/,       qw(--rate 1e3)],
    [2, qr/unrecognized option/,         qw(--unheard-of)],
    [2, qr/only options/,                qw(word)],
    [1, qr/no group 'no-such-group'/,    qw(--group no-such-group)],
    [1, qr/path has 1 to 107 bytes/,     '--socket', "$folder/" . 'x' x 108],
    [1, qr/cannot listen.*No such file/, '--socket', "$folder/missing/socket"],
  )
{
    my ($status, $message, @arguments) = @{$case};
    my $result = run({ env => { LC_ALL => 'C' } }, $daemon, '--socket', "$folder/socket", @arguments);
    is($result->{status}, $status, "$arguments[0]: status $status");
    like($result->{err}, $message, 'and the cause');
}

done_testing();
