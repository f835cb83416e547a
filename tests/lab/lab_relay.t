#!/usr/bin/perl
# SPDX-License-Identifier: BSD-3-Clause

# Every guest program reports through Lab's relay_tap, so no kind of failure may get past it.

use v5.36;

use FindBin;
use lib "$FindBin::Bin/../lib";

use Lab        qw(relay_tap);
use Test2::API qw(intercept);
use Test::More;

sub passes ($stdout, $status = 0, $ci = q{}) {
    local $ENV{CI} = $ci;
    my $step   = { stdout => $stdout, stderr => q{}, status => $status };
    my $events = intercept { relay_tap('step', $step) };
    return !grep { $_->causes_fail } @{$events};
}

ok passes("ok 1\n# a comment\nok 2\n1..2\n"), 'good TAP passes';
ok passes("ok 1 # SKIP why\n1..1\n"),         'so does a skipped test';
ok passes("1..0 # SKIP why\n"),               'and a skipped program';

ok !passes("ok 1\nnot ok 2\n1..2\n"),        'a failed test fails';
ok !passes("ok 1\n"),                        'a missing plan fails';
ok !passes("1..2\nok 1\n"),                  'too few tests fail';
ok !passes(q{}),                             'silence fails';
ok !passes("1..1\nok 1\nBail out! why\n"),   'bailing out fails';
ok !passes("ok 1\n1..1\n", 139),             'a crash after the last test fails';
ok !passes("ok 1\n1..1\n", -1),              'a dead guest fails';
ok !passes("ok 1 # SKIP why\n1..1\n", 0, 1), 'in CI a skipped test fails';
ok !passes("1..0 # SKIP why\n", 0, 1),       'and so does a skipped program';

done_testing();
