# SPDX-License-Identifier: BSD-3-Clause
# The scripts that prepare a machine, against stand-ins for the package tools and for a mirror.

use v5.36;

use File::Path qw(make_path);
use File::Temp qw(tempdir);
use Project    qw(root run skip_all_or_fail slurp spew);
use Test::More;

skip_all_or_fail('this is not Debian') if slurp('/etc/os-release') !~ /^ID="?debian"?$/m;

my $work = tempdir(CLEANUP => 1);

sub stand_in ($name, $script) {
    make_path("$work/bin");
    spew("$work/bin/$name", "#!/bin/sh\n$script\n");
    chmod 0755, "$work/bin/$name";
    return;
}

# Returns the result, and the calls that would have changed the machine.
sub install_packages ($list, %env) {
    spew("$work/list",  $list);
    spew("$work/calls", '');
    unlink "$work/updated";
    my $env = { PATH => "$work/bin:$ENV{PATH}", SETUP => undef, USER_ID => 0, %env };
    my $result = run({ env => $env }, root('scripts/install-packages'), "$work/list");
    return ($result, slurp("$work/calls"));
}

stand_in('id',         'echo $USER_ID');
stand_in('dpkg-query', 'case $* in *present) echo installed ;; *) exit 1 ;; esac');
stand_in('sudo',       qq{printf 'sudo ' >>$work/calls; exec "\$@"});
stand_in('apt-get',    <<"END");
case \$* in *update) echo update >>$work/calls; touch $work/updated; exit 100 ;; esac
case \$* in *unknown*) exit 100 ;; esac
[ -z "\$NO_LISTS" ] || [ -e $work/updated ] || exit 100
case \$* in *--simulate*) exit ;; esac
echo "\$*" | sed 's/.* --[a-z-]*/install/' >>$work/calls
END

my ($result, $calls) = install_packages("# a comment\npresent # another\n\n");
is_deeply([@{$result}{qw(status err)}, $calls], [0, '', ''], 'with nothing missing, nothing happens');

($result, $calls) = install_packages("beta\npresent\nalpha\nbeta\n");
is($result->{err}, "Missing packages: alpha beta\n", 'missing packages are named');
is($calls,         "install alpha beta\n",           'and installed');

($result, $calls) = install_packages("alpha\n", USER_ID => 1000);
is($calls, "sudo install alpha\n", 'through sudo when not root');

($result, $calls) = install_packages("alpha\n", NO_LISTS => 1);
is($calls,            "update\ninstall alpha\n", 'after an update when apt has no lists');
is($result->{status}, 0,                         'even if one repository fails that update');

($result) = install_packages("unknown\n");
isnt($result->{status}, 0, 'a package that cannot be installed stops the build');

($result, $calls) = install_packages("alpha\n", SETUP => 'no');
is_deeply([$result->{status}, $calls], [0, ''], 'SETUP=no installs nothing');

stand_in('cc-without-pfm', 'case $* in *-lpfm*) exit 1 ;; esac; exec cc "$@"');
$result = run({ env => { CC => "$work/bin/cc-without-pfm" } }, root('scripts/check-build-tools'));
isnt($result->{status}, 0, 'make stops without libpfm4');
like($result->{err}, qr/names: libpfm4-dev$/m, 'and names just that package');

# One repository in each of apt's formats. Debian has signed neither.
make_path("$work/sources", "$work/unsigned/dists/stable");
spew("$work/unsigned/dists/stable/Release", "Suite: stable\n");
spew("$work/sources.list", "deb [trusted=yes] file:$work/unsigned stable main\n");
spew("$work/sources/absent.sources",
    "Types: deb\nURIs: file:$work/absent\nSuites: stable\nComponents: main\n");
spew("$work/apt.conf",
    qq{Dir::Etc::SourceList "$work/sources.list";\nDir::Etc::SourceParts "$work/sources";\n});

my $env = { APT_CONFIG => "$work/apt.conf", XDG_CACHE_HOME => "$work/cache", LC_ALL => 'C' };
$result = run({ env => $env }, root('scripts/fetch-papi'));
isnt($result->{status}, 0, 'PAPI is not downloaded without a Debian mirror');
like($result->{err}, qr{/unsigned stable .* not signed}, 'an unsigned repository is refused');
like($result->{err}, qr{/absent stable .* not have a Release}, 'the next one is tried too');
like($result->{err}, qr/PAPI_SRC=/, 'and the way out is named');
is(run('find', "$work/cache", qw(-type f))->{out}, '', 'the cache is left empty');

done_testing;
