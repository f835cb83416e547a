# SPDX-License-Identifier: BSD-3-Clause
package Packages;

# Debian's programs that tests run in the lab without installing them.

use v5.36;

use Exporter qw(import);
use Project  qw(root run skip_all_or_fail);

our @EXPORT_OK = qw(unpacked launchers);

# Returns the root folder of the packages, or skips the rest of the test file.
sub unpacked ($name, @packages) {
    my $fetch = run(root('tests/lib/unpack-packages'), $name, @packages);
    skip_all_or_fail("cannot download Debian's $name: $fetch->{err}") if $fetch->{status} != 0;
    return $fetch->{out} =~ s/\n//r;
}

# Returns the folder that a guest must SHARE, and the command with which each of its steps must begin.
sub launchers () {
    my $folder = unpacked(
        'launchers', qw(munge libmunge2 slurm-client slurm-wlm-basic-plugins slurmctld slurmd liblua5.1-0),
        qw(openmpi-bin openmpi-common libopenmpi3 libpmix2 libevent-core-2.1-7 libevent-pthreads-2.1-7)
    );
    return ($folder, "LAUNCHERS=$folder; source tests/lib/launchers.sh");
}

1;
