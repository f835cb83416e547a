# SPDX-License-Identifier: BSD-3-Clause
# Packs a fresh clone, makes every kind of release from that tarball, deletes the source, and counts
# with each release in the lab.

use v5.36;

use Cwd            qw(abs_path);
use File::Basename qw(basename dirname);
use File::Path     qw(make_path remove_tree);
use File::Temp     qw(tempdir);
use Lab            qw(boot require_lab);
use Project        qw(build root run run_ok skip_all_or_fail skip_or_fail slurp spew);
use Test::More;

require_lab();
skip_all_or_fail('this is not a git checkout') if !-e root('.git');
delete local @ENV{qw(PREFIX DESTDIR PAPI_SRC PAPI_COMPONENTS SITE_PAPI)};
delete local @ENV{qw(LD_LIBRARY_PATH PKG_CONFIG_PATH PAPI_MEMCTL_TARGET)};

my $version     = slurp(root('VERSION')) =~ s/\n//r;
my $work        = abs_path(tempdir(CLEANUP => 1));
my $source      = "$work/memctl-$version";
my $prefix      = "$work/prefix";
my $debian      = "$work/debian";
my $private     = "$debian/usr/lib/papi-memctl";
my $rhel        = "$work/rhel";
my $papi        = "$work/papi/src";
my $site_papi   = "$work/site/papi";
my $site_memctl = "$work/site/memctl";
my $papi_source = slurp(build('recorded/papi_source')) =~ s/\n//r
    || run(root('scripts/fetch-papi'))->{out} =~ s/\n//r;

# The module of another PAPI sets this.
my $OTHER_PAPI = 'LD_LIBRARY_PATH=/usr/lib/x86_64-linux-gnu';

# The probe injects 1000 reads and 300 writes, of 64 bytes, on each of 2 x 4 channels.
my $PROBE_OUTPUT = sprintf "%d %d\n", map { $_ * 64 * 8 } 1000, 300;
my $TRAFFIC      = q{sh -c 'echo traffic 97 0 >/proc/mcsim/ctl'};
my $PYTHON_PROBE = <<'END';
import papi_memctl, time
with papi_memctl.region("sleep") as r: time.sleep(0.5)
print(round(r.read_bytes / r.write_bytes))
END

sub lines (@command) { return split /\n/, run(@command)->{out} }

sub files_in ($dir) {
    return [sort(lines('find', $dir, '-mindepth', 1, '-printf', '%P\n'))];
}

# Only to save time, our own programs are not optimised.
sub make_command (@arguments) { return ('make', '-C', $source, 'CFLAGS=-O0', @arguments) }
sub make (@arguments)         { return run(make_command(@arguments)) }

sub make_ok (@arguments) {
    return run_ok("make @arguments" =~ s/\Q$work\E/.../gr, make_command(@arguments));
}

# Uncommitted changes come along, so that the test sees what the other tests see.
sub unpack_release () {
    my $clone = "$work/clone";
    run_ok('git clone', qw(git clone --quiet), 'file://' . root(), $clone);
    my $changes = run(qw(git -C), root(), qw(diff --binary HEAD))->{out};
    run({ stdin => $changes, dir => $clone }, qw(git apply --index --allow-empty))->{status} == 0
        or die "cannot carry the uncommitted changes over\n";
    run_ok('make dist', qw(make dist -C), $clone);
    run_ok('the release unpacks', qw(tar -C), $work, '-xf', "$clone/build/memctl-$version.tar.gz");
    is_deeply(
        [sort(lines('find', $source, qw(! -type d -printf %P\n)))],
        [sort grep { $_ ne '.gitignore' } lines(qw(git -C), $clone, 'ls-files')],
        'it has every file of the project'
    );
    remove_tree($clone);
    return;
}

# Stand-ins note each use of a tool that a cluster lacks, or that would need a network.
sub build_release () {
    make_path("$work/absent");
    for my $tool (qw(apt-get dpkg dpkg-query dpkg-architecture git curl wget)) {
        spew("$work/absent/$tool", "#!/bin/sh\necho $tool >>$work/used\nexit 127\n");
        chmod 0755, "$work/absent/$tool";
    }
    spew("$work/used", '');
    local $ENV{PATH} = "$work/absent:$ENV{PATH}";

    my $outside_build = sub { [grep { !/^build\b/ } @{ files_in($source) }] };
    my $before        = $outside_build->();
    like(make("PAPI_SRC=$papi_source", 'PAPI_COMPONENTS=io absent')->{err},
        qr/no component 'absent'.*\brapl\b/s, 'an unknown component is refused, with the choices');
    make_ok('-j2', 'PAPI_COMPONENTS=io,memctl sysdetect io');
    is_deeply($outside_build->(), $before, 'the build writes only under build/');
    is(slurp("$work/used"), '', "it needs neither Debian's tools nor a network");
    return;
}

sub check_sources_are_noticed () {
    my @added = map {"$source/$_/added.c"} qw(native_tables components/memctl/papi);
    my $linked = sub { [run('nm', "$source/build/prefix/lib/libpapi.so")->{out} =~ /(added_\d)/g] };

    spew($added[$_], "const int memctl_added_$_ = 1;\n") for 0, 1;
    make_ok('all');
    is_deeply($linked->(), [qw(added_0 added_1)], 'two new sources of one name join the library');
    unlink @added;
    make_ok('all');
    is_deeply($linked->(), [], 'and leave it when they are removed');
    return;
}

# Where the files that accompany the programs belong, relative to a prefix.
sub companions () {
    my $names = sub ($pattern) { map { basename($_) } glob "$source/$pattern" };
    return (
        (map { 'share/man/man' . substr($_, -1) . "/$_" } $names->('docs/man/*.[0-9]')),
        (map { 'share/bash-completion/completions/' . s/[.]bash$//r } $names->('utils/*/*.bash')),
        (map {"lib/systemd/system/$_"} $names->('utils/*/*.{socket,service}')),
        qw(bin/papi_memctl sbin/papi_memctld lib/sysusers.d/papi-memctl.conf),
        'share/doc/papi-memctl/CHANGELOG.md',
        "share/modulefiles/papi-memctl/$version",
    );
}

sub check_paths ($tree, $installed_at) {
    my @run_paths = map { /[(]R(?:UN)?PATH[)].*\[(.*)\]/ ? split /:/, $1 : () }
        lines('find', $tree, qw(-type f -exec readelf -d {} +));
    ok(scalar @run_paths, 'the tools have run paths');
    is_deeply([grep { $_ ne q{$ORIGIN/../lib} && $_ ne "$installed_at/lib" } @run_paths],
        [], "all of them lead to the installation's lib");
    is(run(qw(grep -rIlE --exclude-dir=doc), "$source|\@[A-Z_]+\@", $tree)->{out},
        '', 'no text file names the checkout or keeps a placeholder');
    like(
        slurp("$tree/lib/systemd/system/papi-memctld.service"),
        qr{^ExecStart=\Q$installed_at\E/sbin/papi_memctld\b}m,
        'the unit starts the installed broker'
    );
    return;
}

sub check_install_and_uninstall () {
    my $staged = "$work/destdir/opt/memctl";
    my @where  = ("DESTDIR=$work/destdir", 'PREFIX=/opt/memctl');
    make_path("$staged/bin", "$staged/share/man");
    spew("$staged/bin/bystander", '');
    my $before = files_in($staged);

    spew("$staged/bin/papi_avail", '');
    like(make('install', @where)->{err}, qr{not memctl's:\s+bin/papi_avail}, 'another PAPI is not replaced');
    unlink "$staged/bin/papi_avail";
    make_ok('install', @where) for 1, 2;
    ok(-f "$staged/$_", "$_ is installed") for qw(lib/libpapi.so bin/papi_avail), companions();
    check_paths($staged, '/opt/memctl');
    make_ok('uninstall', @where);
    is_deeply(files_in($staged), $before, 'uninstall leaves just what was there before');

    like(make('uninstall', @where)->{err},
        qr/not installed/, 'a second uninstall says that nothing is there');
    like(make('install', 'PREFIX=relative')->{err},
        qr/absolute path/, 'a relative PREFIX is refused');
    return;
}

sub check_package ($root, $scripts) {
    ok(-f "$root/usr/$_", "it has /usr/$_") for map { m{/man/} ? "$_.gz" : $_ } companions();
    is_deeply([grep { !/memctl/ } lines('find', "$root/usr", qw(! -type d -printf %P\n))],
        [], 'each of its files has memctl in its path');
    check_paths("$root/usr", '/usr/lib/papi-memctl');

    ok(!-e "$root/etc", 'it enables nothing');
    my $presets = join '', map { slurp($_) } glob "$root/usr/lib/systemd/system-preset/*";
    my @units   = grep { slurp($_) =~ /^\[Install\]/m } glob "$root/usr/lib/systemd/system/*";
    for my $unit (map { basename($_) } @units) {
        like($presets, qr/^disable \Q$unit\E$/m,        "its preset keeps $unit off");
        like($scripts, qr/disable --now.* \Q$unit\E\s/, 'and its removal stops that unit');
    }
    return;
}

# dpkg works on an empty root with a copy of this machine's database, in which Debian's PAPI is
# installed, so it checks dependencies and overwritten files as it would here.
sub install_deb () {
    my $database = "$debian/var/lib/dpkg";
    make_path("$database/info", "$database/updates");
    run('cp', '/var/lib/dpkg/status', $database);
    run('cp', glob('/var/lib/dpkg/info/{format,*.list}'), "$database/info");
    my @dpkg = ('dpkg', "--root=$debian", "--log=$work/dpkg.log");
    run_ok("Debian's PAPI is in the database", @dpkg, qw(--listfiles papi-tools));

    make_ok('deb');
    run_ok('dpkg installs the package', { env => { PATH => "$ENV{PATH}:/usr/sbin:/sbin" } },
        @dpkg, qw(--force-not-root --force-script-chrootless --no-triggers --install),
        glob "$source/build/papi-memctl_${version}_*.deb");

    my $depends = run('dpkg-query', "--admindir=$database", qw(-W -f ${Depends} papi-memctl));
    like($depends->{out}, qr/\b$_\b/, "it depends on $_") for qw(libpfm4 libdw1);
    unlike($depends->{out}, qr/libpapi|libsde/, "and not on Debian's PAPI");
    check_package($debian, slurp("$database/info/papi-memctl.prerm"));
    return;
}

sub unpack_rpm () {
    make_ok('rpm');
    my ($package) = glob "$source/build/papi-memctl-$version-1.*.rpm";
    my $query = sub ($what) { run('rpm', "--dbpath=$work/rpmdb", '-qp', $what, $package)->{out} };
    make_path($rhel);
    run_ok('the RPM unpacks', { dir => $rhel }, qw(bash -o pipefail -c), "rpm2cpio $package | cpio -id");

    like($query->('--requires'), qr/^$_[.]so/m, "it requires $_") for qw(libpfm libdw);
    spew("$work/rpm-post", $query->('--queryformat=%{POSTIN}'));
    unlike($query->($_), qr/libpapi|libsde|python/, "$_ leaves the distribution's PAPI alone")
        for qw(--requires --provides);
    check_package($rhel, $query->('--scripts'));
    return;
}

# Only to save time, it uses the system's libpfm4, no optimisation and none of PAPI's own tests.
sub build_dist_in_papi () {
    make_ok('dist');
    my $from = -d "$papi_source/src" ? "$papi_source/src" : $papi_source;
    make_path("$work/papi");
    run(qw(tar -xf), $from, '-C', "$work/papi", '--strip-components=1') if -f $from;
    run(qw(cp -RL), abs_path($from), $papi) if -d $from;
    remove_tree("$papi/components/memctl");
    run_ok('the tarball unpacks', qw(tar -C), $papi, '-xf',
        "$source/build/papi-memctl-$version.tar.gz");
    is(run('find', "$papi/components/memctl", qw(-type l))->{out}, '', 'it has no links');
    ok(-f "$papi/components/memctl/$_", "it has $_") for qw(README.md LICENSE);

    my $pfm = dirname(abs_path(lines(qw(cc -print-file-name=libpfm.so))));
    run_ok('PAPI configures with it', { dir => $papi }, qw(./configure --with-components=memctl),
        qw(--with-tests=no --with-pfm-incdir=/usr/include), "--with-pfm-libdir=$pfm",
        "--prefix=$site_papi");
    my $make = run_ok('and builds', qw(make -C), $papi, qw(COMPONENTS=memctl OPTFLAGS=-O0));
    unlike($make->{err}, qr/memctl\S*: warning/, 'with no warning about the component');
    like($make->{out}, qr/-o papi_avail .*libpapi[.]a.* -lpthread/,
        'its utilities link with libpthread, as they must before glibc 2.34');
    run_ok('and installs', qw(make install-lib -C), $papi);
    return;
}

sub build_against_site_papi () {
    like(make("SITE_PAPI=$work/absent")->{err}, qr/not an installation of PAPI/,
        'a SITE_PAPI that is no PAPI is refused');
    make_path("$work/stock/lib64");
    symlink "$site_papi/include", "$work/stock/include";
    symlink((glob '/usr/lib/*/libpapi.so.*')[0], "$work/stock/lib64/libpapi.so");
    like(make("SITE_PAPI=$work/stock")->{err}, qr/built without memctl/, 'so is one without memctl');
    like(run("$source/scripts/check-site-papi", $site_papi, "$site_papi/lib/libpapi.so", '99.0.0')->{err},
        qr/has memctl \Q$version\E; build it again/, 'one with another release of memctl');
    like(make("SITE_PAPI=$site_papi", 'PAPI_COMPONENTS=io')->{err},
        qr/PAPI_COMPONENTS has no effect/, 'and a choice of components for it');

    make_ok('-j2', "SITE_PAPI=$site_papi");
    make_ok('install', "PREFIX=$site_memctl");
    ok(-f "$site_memctl/$_", "$_ is installed") for companions();
    is_deeply([grep { m{libpapi[.]|papi_avail|include} } @{ files_in($site_memctl) }],
        [], 'and no second PAPI');
    return;
}

sub compile_probe ($name, @flags) {
    return run_ok("a program builds with $name",
        'cc', root('tests/release/probe.c'), '-o', "$work/probe-$name", @flags);
}

sub pkg_config ($dir, @arguments) {
    my $env = { PKG_CONFIG_LIBDIR => $dir };
    return split ' ', run({ env => $env }, qw(pkg-config --cflags --libs), @arguments)->{out};
}

sub unpacked_flags ($root, $pattern) {
    my ($dir) = glob "$root/$pattern";
    return map {s{(/usr/lib/papi-memctl)}{$root$1}r} pkg_config($dir, 'papi-memctl');
}

sub compile_examples () {
    my $examples = "$prefix/share/doc/papi-memctl/docs/examples";
    my @flags    = pkg_config("$prefix/lib/pkgconfig", 'papi-memctl');
    run_ok('the Fortran example builds', { dir => $work }, 'gfortran',
        "$prefix/include/papi_memctl.f90", "$examples/region.F90", qw(-o fortran), @flags);
    run_ok('so does the one with two components',
        'cc', "$examples/two_components.c", '-o', "$work/two_components", @flags);
    return (Fortran => "$work/fortran");
}

sub compile_probes () {
    # MPI's compiler wrappers end the command with this option.
    compile_probe('papi-memctl.pc', pkg_config("$prefix/lib/pkgconfig", 'papi-memctl'),
        '-Wl,--enable-new-dtags');
    compile_probe('papi.pc', pkg_config("$prefix/lib/pkgconfig",      'papi'));
    compile_probe('site',    pkg_config("$site_memctl/lib/pkgconfig", 'papi-memctl'));
    compile_probe('deb',     unpacked_flags($debian, 'usr/lib/*-*-*/pkgconfig'));
    compile_probe('rpm',     unpacked_flags($rhel,   'usr/lib*/pkgconfig'));
    my @include = ("-I$papi", "-I$papi/components/memctl");
    compile_probe('dist-static', @include, "$papi/libpapi.a", qw(-pthread -ldl));
    compile_probe('dist-shared', @include, "-L$papi", "-Wl,-rpath,$papi", '-lpapi');
    return;
}

# Under a steady 30 reads to 10 writes.
sub check_command_line ($name, $step) {
    my ($read, $written) = $step->{stdout} =~ /^memctl:::\w+ : \s*(\d+)/mg;
    ok($written && abs($read / $written - 3) < 0.1, "$name counts three reads to a write")
        or diag explain $step;
    return;
}

sub with_module ($root, $command) {
    return ". /usr/share/modules/init/bash && module use $root/share/modulefiles && "
        . "module load papi-memctl && $command";
}

sub check_examples ($steps, @languages) {
    for my $language (@languages) {
        my ($read, $written) = $steps->{$language}{stdout} =~ /^memctl:::\w+_BYTES (\d+)/mg;
        ok($written && abs($read / $written - 3) < 0.1, "$language counts three reads to a write")
            or diag explain $steps->{$language};
        like($steps->{"$language typo"}{stderr}, qr/^not counted: .*REED_BYTES/,
            "$language shows memctl's reason for a failure");
    }
    like($steps->{Fortran}{stdout}, qr/ in 100% of the time$/, 'Fortran gets the coverage');

    # The shell's echo writes 15 bytes, and head a million.
    is($steps->{beside}{stdout}, "memctl:::READ_BYTES 512000\nio:::wchar 1000015\n",
        'memctl and a component from PAPI_COMPONENTS count side by side')
        or diag $steps->{beside}{stderr};
    return;
}

# Runs a package's script as after an upgrade. A stand-in for systemctl prints what it is asked, and
# to restart the broker it runs the command of the unit's last ExecStart with --version.
sub after_upgrade ($script) {
    my $drop_in = '/etc/systemd/system/papi-memctld.service.d/override.conf';
    return <<~"END";
        mkdir -p /run/systemd/system /tmp/bin \$(dirname $drop_in)
        printf '[Service]\\nExecStart=\\nExecStart=$private/sbin/papi_memctld --no-descriptors --rate 9\\n' >$drop_in
        echo 'echo "\$*"; [ \$1 != try-restart ] || \$(sed -n "\\\$s/ExecStart=//p" $drop_in) --version' >/tmp/bin/systemctl
        chmod +x /tmp/bin/systemctl
        PATH=/tmp/bin:\$PATH sh $script && tail -n 1 $drop_in
        END
}

sub check_upgrade ($package, $step) {
    my $restart = qr/^daemon-reload\ntry-restart papi-memctl[*][.]service\n/m;
    like($step->{stdout}, qr/${restart}papi_memctld \Q$version\E\b/, "$package: an upgrade restarts the broker")
        or diag $step->{stderr};
    return like($step->{stdout}, qr/papi_memctld --rate 9$/, 'with the options that it still has');
}

sub count_in_lab (%examples) {
    my @pinned = qw(papi-memctl.pc deb rpm site);
    my @probes = (@pinned, qw(dist-static dist-shared));
    my @tests  = map { basename($_, '.c') } glob "$papi/components/memctl/tests/*.c";
    my $events = 'memctl:::READ_BYTES memctl:::WRITE_BYTES';
    my $finds  = "PKG_CONFIG_PATH=$prefix/lib/pkgconfig $OTHER_PAPI";
    my %cli    = (
        installed => "$prefix/bin/papi_memctl",
        deb       => "$debian/usr/bin/papi_memctl",
        rpm       => "$rhel/usr/bin/papi_memctl",
        site      => with_module($site_memctl, 'papi_memctl'),
    );
    my $steps = boot(
        'snbep', { SOCKETS => 2, SHARE => $work },
        (map { $_ => "$OTHER_PAPI $work/probe-$_" } @pinned),
        (map { $_ => "$work/probe-$_" } qw(dist-static dist-shared)),
        'papi.pc' => "LD_LIBRARY_PATH=$prefix/lib $work/probe-papi.pc",
        (map { ("stat $_" => "$cli{$_} stat -e READS -- $TRAFFIC 2>&1") } sort keys %cli),
        (map { ("record $_" => "$cli{$_} record -o /tmp/$_ -- $TRAFFIC && $cli{$_} report --json /tmp/$_") }
            sort keys %cli),
        beside => "$work/two_components io:::wchar "
            . q{'echo traffic 1000 0 >/proc/mcsim/ctl; head -c 1000000 /dev/zero >/dev/null'},
        'upgrade deb' => after_upgrade("$debian/var/lib/dpkg/info/papi-memctl.postinst configure 1.0.0"),
        'upgrade rpm' => after_upgrade("$work/rpm-post 2"),
        rate      => 'echo rate 30 10 >/proc/mcsim/ctl',
        installed => "$OTHER_PAPI $prefix/bin/papi_command_line $events",
        stock     => "/usr/bin/papi_command_line $events",
        replaced  => "LD_LIBRARY_PATH=$private/lib /usr/bin/papi_command_line $events",
        module    => with_module($site_memctl, "/usr/bin/papi_command_line $events"),
        'Python module' => with_module($site_memctl, "python3 -B -c '$PYTHON_PROBE'"),
        'Python deb'    => "PYTHONPATH=$debian/usr/lib/python3/dist-packages python3 -B -c '$PYTHON_PROBE'",
        (map { $_ => "$finds $examples{$_}" } sort keys %examples),
        (map { ("$_ typo" => "$finds $examples{$_} memctl:::REED_BYTES") } sort keys %examples),
        (map { $_ => "$papi/components/memctl/tests/$_ TESTS_QUIET" } @tests),
    );

    for my $name (@probes, 'papi.pc') {
        is($steps->{$name}{stdout}, $PROBE_OUTPUT, "the program built with $name counts exactly")
            or diag $steps->{$name}{stderr};
    }
    for my $name (sort keys %cli) {
        like($steps->{"stat $name"}{stdout}, qr/\b776\b/, "$name: papi_memctl counts 8 x 97 reads");
        like($steps->{"record $name"}{stdout}, qr/"read_bytes": ?49664\b/, 'and records their bytes')
            or diag $steps->{"record $name"}{stderr};
    }
    like($steps->{$_}{stdout}, qr/PASSED/, "$_ passes in PAPI's tree") for @tests;
    check_command_line('the installed papi_command_line', $steps->{installed});
    for my $name ('Python module', 'Python deb') {
        is($steps->{$name}{stdout}, "3\n", "$name is found, and counts") or diag $steps->{$name}{stderr};
    }
    check_upgrade($_, $steps->{"upgrade $_"}) for qw(deb rpm);
    check_examples($steps, sort keys %examples);

    like($steps->{stock}{stdout}, qr/Failed adding: memctl/, "Debian's PAPI has no memctl");
    my ($soname) = run(qw(readelf -d /usr/bin/papi_command_line))->{out} =~ /\[(libpapi\S+)\]/;
    return skip_or_fail("PAPI_SRC is not of Debian's version") if !-e "$private/lib/$soname";
    check_command_line("with LD_LIBRARY_PATH, Debian's tool", $steps->{replaced});
    check_command_line("with the module, Debian's tool", $steps->{module});
    return;
}

unpack_release();
build_release();
check_sources_are_noticed();
check_install_and_uninstall();
make_ok('install', "PREFIX=$prefix");
install_deb();
unpack_rpm();
build_dist_in_papi();
build_against_site_papi();
remove_tree($source);
compile_probes();
count_in_lab(compile_examples());

done_testing;
