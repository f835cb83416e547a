# SPDX-License-Identifier: BSD-3-Clause
# The product may call only what RHEL 8's glibc 2.28 has. This machine's glibc records the release
# in which each of its functions first appeared, as the function's oldest symbol version.

use v5.36;

use List::Util qw(min uniq);
use Project    qw(build prefix run);
use Test::More;

my $OLDEST_MINOR = 28;

# Before glibc 2.33 these were inline wrappers in <sys/stat.h>.
my $WAS_INLINE = qr/^(?:[fl]?stat|fstatat)(?:64)?$/;

my %first_minor;
for my $library (qw(libc.so.6 libm.so.6)) {
    my $path    = run('cc', "-print-file-name=$library")->{out} =~ s/\n//r;
    my $symbols = run(qw(nm -D --defined-only), $path)->{out};
    while ($symbols =~ /(\w+)@@?GLIBC_2[.](\d+)/g) {
        $first_minor{$1} = min($2, $first_minor{$1} // $2);
    }
}

sub too_new (@names) {
    return [grep { ($first_minor{$_} // 0) > $OLDEST_MINOR && !/$WAS_INLINE/ } @names];
}

is_deeply(too_new(qw(gettid pthread_create getcpu statx close_range)),
    [qw(gettid getcpu close_range)], 'the check tells new functions from old and moved ones');

my $component = build('papi/src/pic/components/memctl');
my %files     = (
    'the component' => [split /\n/, run('find', $component, '-name', '*.o')->{out}],
    papi_memctl     => [prefix('bin/papi_memctl')],
    papi_memctld    => [prefix('sbin/papi_memctld')],
);
for my $name (sort keys %files) {
    my @calls = uniq run(qw(nm --undefined-only), @{ $files{$name} })->{out} =~ /^ +U (\w+)/mg;
    ok((grep { $_ eq 'close' } @calls), "the calls of $name are listed");
    is_deeply(too_new(@calls), [], "all are in glibc 2.$OLDEST_MINOR")
        or diag "too new: @{ too_new(@calls) }";
}

done_testing;
