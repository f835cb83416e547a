# SPDX-License-Identifier: BSD-3-Clause
# The test tools report failures: a suite is worth no more than that.

use v5.36;

use File::Temp qw(tempdir);
use Project    qw(root run run_ok spew);
use Test::More;

my $work = tempdir(CLEANUP => 1);

sub tap_program ($body, %env) {
    spew("$work/test.c", qq{#include "tap.h"\nint main(void) { $body; return tap_done(); }\n});
    run_ok('a test compiles', 'cc', '-I' . root('tests/lib'), "$work/test.c", '-o', "$work/test");
    my $result = run({ env => { CI => undef, %env } }, "$work/test");
    return [$result->{status}, grep { !/^# / } split /\n/, $result->{out}];
}

sub prove_status ($code, $ci) {
    spew("$work/test.t", "use Test::More; $code; done_testing;\n");
    my $env = { CI => $ci, PERL5LIB => root('tests/lib') };
    return run({ env => $env }, qw(prove --harness Harness), "$work/test.t")->{status};
}

is_deeply(
    tap_program(<<'END'), [0, 'ok 1 - a \# TODO b', 'ok 2 - 7', 'ok 3 - s', 'ok 4 - c', '1..4'],
tap_ok(1, "a # TODO\nb"); tap_is_int(1, 1, "%d", 7); tap_is_str("a", "a", "s");
tap_contains("abc", "b", "c")
END
    'true checks pass, and a name cannot start a directive'
);
is_deeply(
    tap_program(<<'END'), [1, (map {"not ok $_ - x"} 1 .. 5), '1..5'], 'false checks fail');
tap_ok(0, "x"); tap_is_int(1LL << 32, 0, "x"); tap_is_str("a", "b", "x");
tap_is_str(NULL, "", "x"); tap_contains("abc", "d", "x")
END
is(tap_program('')->[0], 1, 'a program that checks nothing fails');
is_deeply(tap_program('tap_skip("why")'), [0, 'ok 1 # SKIP why', '1..1'], 'a skip passes');
is(tap_program('tap_skip("why")', CI => 1)->[0], 1, 'except in CI');

is(prove_status('pass', 1), 0, 'prove passes a passing test in CI');
isnt(prove_status('fail', undef), 0, 'and fails a failing one');
for my $skip ('SKIP: { skip "why", 1 }', 'plan skip_all => "why"') {
    is(prove_status($skip, undef), 0, "prove allows $skip");
    isnt(prove_status($skip, 1), 0, 'except in CI');
}

is_deeply(
    run({ stdin => 'in', env => { WORD => 'err' } }, 'sh', '-c', 'cat; echo $WORD >&2; exit 3'),
    { out => 'in', err => "err\n", status => 3 },
    'run() returns both streams and the status'
);
is(run('sh', '-c', 'kill -TERM $$')->{status}, 143, 'a signal is not success');
is(run("$work/absent")->{status},              127, 'nor is a missing program');

done_testing;
