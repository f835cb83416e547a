#!/usr/bin/perl
# SPDX-License-Identifier: BSD-3-Clause
# `make install` and `make uninstall` write and remove only memctl's files, whatever else is in PREFIX.

use v5.36;

use File::Basename qw(dirname);
use File::Path     qw(make_path);
use File::Temp     qw(tempdir);
use Project        qw(root run slurp spew);
use Test::More;

# A tree is {PATH => CONTENT}. A directory's path ends in "/", and a link's content starts with "->".
my %OLD = ('bin/' => q{}, 'bin/old' => 1, 'lib/' => q{}, 'lib/libpapi.so.7' => 1, 'lib/libpapi.so' => '->libpapi.so.7');
my %NEW = (%OLD{qw(bin/ lib/ lib/libpapi.so)}, 'bin/a new one' => 2, 'lib/libpapi.so.7' => 2);

sub plant ($folder, %tree) {
    for my $path (sort keys %tree) {
        make_path(dirname("$folder/${path}x"));
        next if $path =~ m{/$};
        unlink "$folder/$path";
        my ($target) = $tree{$path} =~ /^->(.*)/;
        defined $target ? symlink $target, "$folder/$path" : spew("$folder/$path", $tree{$path});
    }
    return $folder;
}

sub folder_with (%tree) { return plant(tempdir(CLEANUP => 1), %tree) }

sub tree_in ($folder) {
    my @paths = split /\n/, run('find', $folder, qw(-mindepth 1 -printf %P\n))->{out};
    return {
        map {
                -l "$folder/$_" ? ($_ => '->' . readlink "$folder/$_")
              : -d _            ? ("$_/" => q{})
              :                   ($_ => slurp("$folder/$_"))
        } @paths
    };
}

sub installed_in ($folder) {
    my $tree = tree_in($folder);
    delete @{$tree}{qw(lib/papi-memctl.manifest lib/papi-memctl.checksums)};
    return $tree;
}

sub install   ($prefix, %tree) { return run(root('scripts/install-tree'), folder_with(%tree), $prefix) }
sub uninstall ($prefix)        { return run(root('scripts/install-tree'), '--remove',         $prefix) }

sub is_refused ($what, $prefix, $path) {
    my $before = tree_in($prefix);
    my $result = install($prefix, %NEW);
    is($result->{status}, 1, "$what is not replaced");
    like($result->{err}, qr/not memctl's:\n  \Q$path\E\n/, 'the refusal names it');
    return is_deeply(tree_in($prefix), $before, 'and nothing is written');
}

is_refused('another PAPI',                 folder_with('lib/libpapi.so.7'  => 'theirs'),   'lib/libpapi.so.7');
is_refused('a link that leads nowhere',    folder_with('lib/libpapi.so'    => '->absent'), 'lib/libpapi.so');
is_refused('a file where a folder goes',   folder_with('bin'               => 'theirs'),   'bin');
is_refused('a folder where a file goes',   folder_with('lib/libpapi.so.7/' => q{}),        'lib/libpapi.so.7');

subtest 'an upgrade' => sub {
    my %bystanders = ('bin/' => q{}, 'bin/bystander' => 'theirs');
    my $prefix     = folder_with(%bystanders);
    is(install($prefix, %{$_})->{status}, 0, 'installs') for \%OLD, \%NEW;
    is_deeply(installed_in($prefix), { %bystanders, %NEW }, 'the new files replace the old');
    is(uninstall($prefix)->{status}, 0, 'uninstalls');
    is_deeply(tree_in($prefix), \%bystanders, 'and leaves what was there');
};

subtest 'an upgrade from 1.0.0, whose manifest has only paths' => sub {
    my $manifest = 'lib/papi-memctl.manifest';
    my $prefix   = folder_with(%OLD, $manifest => join q{}, map { "$_\n" } sort $manifest, keys %OLD);
    is(install($prefix, %NEW)->{status}, 0, 'installs');
    is_deeply(installed_in($prefix), \%NEW, 'the new files replace the old');
    uninstall($prefix);
    is_deeply(tree_in($prefix), {}, 'and all of them can be removed');
};

subtest 'a PAPI that is installed over memctl' => sub {
    my %theirs = ('lib/' => q{}, 'lib/libpapi.so.7' => 'theirs', 'lib/libpapi.so' => '->libpapi.so.8');
    my $prefix = folder_with();
    install($prefix, %OLD);
    plant($prefix, %theirs);
    is_refused('it', $prefix, 'lib/libpapi.so');
    like(uninstall($prefix)->{err}, qr/libpapi[.]so[.]7 stays/, 'uninstall says what it leaves');
    is_deeply(tree_in($prefix), \%theirs, 'and removes the rest');
};

subtest 'a Python module that has been imported' => sub {
    my $prefix = folder_with();
    install($prefix, 'lib/python/package/module.py' => q{});
    plant($prefix, 'lib/python/package/__pycache__/module.cpython-311.pyc' => q{});
    uninstall($prefix);
    is_deeply(tree_in($prefix), {}, 'leaves nothing behind');
};

done_testing();
