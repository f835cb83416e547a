# SPDX-License-Identifier: BSD-3-Clause
# Without any of the optional back ends, and its line in backends.def, the component builds and counts.

use v5.36;

use File::Copy qw(copy);
use File::Find qw(find);
use File::Temp qw(tempdir);
use Lab        qw(boot);
use Project    qw(build root run_ok slurp spew);
use Test::More;

my $backend = root('components/memctl/backend');
my $work    = tempdir(CLEANUP => 1);
my $pic     = build('papi/src/pic');
my @objects;

# An earlier build may have left the objects of sources that have since gone.
sub is_current ($object) {
    my ($source) = $object =~ m{^\Q$pic\E/(components/memctl/.*)[.]o$};
    return !$source || -e build("papi/src/$source");
}

find(sub { push @objects, $File::Find::name if /[.]o$/ && $_ ne 'backends.c.o' }, $pic);
@objects = grep { is_current($_) } @objects;

# An object needs no new build if the compiler says that it read nothing in the deleted folders.
sub build_without ($name, @gone) {
    my $folders = join q{|}, @gone;
    my $is_gone = qr{/(?:$folders)/[\w.]+(?:\s|$)};
    my @kept    = grep { !/$is_gone/ } @objects;

    cmp_ok(scalar @kept, '<', scalar @objects, "$name: some objects go");
    is_deeply([grep { slurp(s/[.]o$/.d/r) =~ $is_gone } @kept], [], "$name: no other includes its headers");
    spew("$work/backends.def", slurp("$backend/backends.def") =~ s/^MEMCTL_BACKEND[(](?:$folders)[)]\n//mgr);
    copy("$backend/backends.c", $work) or BAIL_OUT("cannot copy: $!");
    run_ok("$name: the rest links", qw(cc -pthread -o), "$work/$name", "-I$backend", "$work/backends.c",
        build('obj/plain/tests/controllers/count_traffic.o'), @kept, qw(-lpfm -ldl -lm));
    return $name => "$work/$name 'traffic 1000 0' -- READS";
}

my %steps = ((map { build_without($_, $_) } qw(borrow lease mmio)), build_without('all', qw(borrow lease mmio)));
my $guest = boot('snbep', { SHARE => $work }, %steps);

is($guest->{$_}{stdout}, "READS\t8000\n", "$_: and counts") or diag $guest->{$_}{stderr} for sort keys %steps;

done_testing();
