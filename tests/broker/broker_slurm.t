#!/usr/bin/perl
# SPDX-License-Identifier: BSD-3-Clause
# The manual's instructions for the broker, under real systemd and a Slurm whose controller has its
# own /etc/group.

use v5.36;

use Cli      qw(records counts findings ctl);
use Lab      qw(boot quote long_subtest);
use List::Util qw(pairmap);
use Packages qw(launchers);
use Project  qw(root slurp);
use Test::More;

my $GID = 2000;    # of a group that the whole site knows
my ($section) = slurp(root('docs/permissions.md')) =~ /^#+ Turn the broker on$(.*?)^#/ms;
my ($on_a_node, $for_slurm) = map { s/\bUSER\b/nobody/gr =~ s/\bGID\b/$GID/gr } $section =~ /^```sh\n(.*?)^```$/msg;

## no critic (RequireInterpolationOfMetachars)
my $functions = <<~'END';
    source tests/lib/broker.sh
    sudo() { managed "$@" || return; }
    as_user() { setpriv --reuid=nobody --regid=nogroup --init-groups "$@"; }
    END

# Slurm and systemd each mount their own cgroups, and must see one /run.
my $start = <<~"END";
    set -e
    mkdir -p /run && mount -t tmpfs run /run
    echo site:x:$GID:nobody >>/etc/group
    unshare --mount bash -c 'source tests/lib/broker.sh; boot_systemd'
    END
my $start_slurm = <<~'END';
    slurmctld-wlm() {
        cp -a /etc /tmp/controller
        unshare --mount sh -c 'mount --bind /tmp/controller /etc && exec slurmctld-wlm -c'
    }
    start_slurm node1
    END
my $stat  = 'papi_memctl stat --json -e READS sh -c ' . quote(ctl('traffic 1000 0'));
my @steps = (
    start   => $start . $start_slurm,
    enable  => "set -e\n$on_a_node",
    login   => "as_user $stat",
    doctor  => 'as_user srun papi_memctl doctor --json | tee /tmp/doctor',
    acl     => 'eval "$(perl -MJSON::PP -0ne "print decode_json(\$_)->{fix}" /tmp/doctor)" &&' . " as_user srun $stat",
    drop_in => "set -e\n$for_slurm" . 'getfacl --skip-base /run/papi-memctl.sock >&2',
    job     => "as_user srun $stat",
    others  => 'cat /proc/sys/kernel/perf_event_paranoid',
);
## use critic

sub is_counted ($step, $name) {
    my ($total) = records($step->{stderr});
    return is($total && counts($total)->{READS}, 8000, $name) || diag explain $step;
}

like $for_slurm, qr/SocketGroup=$GID/, 'the manual has instructions for Slurm';
long_subtest 'that they work' => sub {
    my ($share, $setup) = launchers();
    my $guest = boot('snbep', { SHARE => $share, MEMORY => 1536, CLOCK => 'instructions' },
        pairmap { $a => "$setup\n$functions$b" } @steps);

    is $guest->{$_}{status}, 0, "the step '$_' works" or diag explain $guest->{$_} for qw(start enable drop_in);
    is_counted $guest->{login}, q{the node's own group admits a login};
    like findings($guest->{doctor}, 'permission'), qr/^problem: this Slurm job may not .*controller.*SocketGroup=/,
      'but no job, and doctor says why';
    is_counted $guest->{acl}, q{doctor's fix admits the job};
    is $guest->{drop_in}{stderr}, q{}, 'until the socket restarts';
    is_counted $guest->{job}, 'a group that the controller knows admits it for good';
    is $guest->{others}{stdout}, "3\n", 'and perf stays closed to all';
};

done_testing();
