# SPDX-License-Identifier: BSD-3-Clause
# shellcheck shell=bash
# Real Slurm and Open MPI in a guest. LAUNCHERS is the folder of their unpacked packages.

libraries=$LAUNCHERS/usr/lib/x86_64-linux-gnu
PATH=$PATH:$LAUNCHERS/usr/bin:$LAUNCHERS/usr/sbin:$(realpath "${BASH_SOURCE%/*}")
export LD_LIBRARY_PATH=$libraries:$libraries/slurm-wlm
export SLURM_CONF=/etc/slurm/slurm.conf

open_mpi() {
	OPAL_PREFIX=$LAUNCHERS/usr OPAL_LIBDIR=$libraries/openmpi/lib OPAL_PKGDATADIR=$LAUNCHERS/usr/share/openmpi \
		OMPI_MCA_mca_base_component_path=$libraries/openmpi/lib/openmpi3 \
		PMIX_MCA_mca_base_component_path=$libraries/pmix2/lib/pmix \
		OMPI_MCA_plm=isolated OMPI_MCA_oob_tcp_if_include=lo HWLOC_PLUGINS_PATH=/nonexistent \
		exec orterun --allow-run-as-root --oversubscribe "$@"
}

# start_slurm NODE...: each node is the whole guest under another host name and boot id.
start_slurm() {
	local node port=17000
	mkdir -p /etc/slurm /etc/munge /run/munge /var/spool/slurm /var/log/munge /var/lib/munge
	(umask 077 && head -c 1024 /dev/urandom >/etc/munge/munge.key)
	# Without an address beside 127.0.0.1, the resolver takes the guest to have no IPv4.
	ip addr add 127.0.0.2/8 dev lo
	mount -t tmpfs cgroups /sys/fs/cgroup
	mkdir /sys/fs/cgroup/freezer
	mount -t cgroup -o freezer cgroups /sys/fs/cgroup/freezer
	echo CgroupPlugin=cgroup/v1 >/etc/slurm/cgroup.conf
	cat >$SLURM_CONF <<-END
		ClusterName=lab
		SlurmctldHost=lab(127.0.0.1)
		SlurmUser=root
		PluginDir=$libraries/slurm-wlm
		ProctrackType=proctrack/cgroup
		TaskPlugin=task/affinity
		SelectType=select/cons_tres
		SelectTypeParameters=CR_Core
		StateSaveLocation=/var/spool/slurm
		SlurmdSpoolDir=/var/spool/slurm/%n
		SlurmdPidFile=/run/slurmd.%n.pid
		SlurmctldLogFile=/out/slurmctld.log
		SlurmdLogFile=/out/slurmd.%n.log
		MessageTimeout=60
		KillWait=3
		ReturnToService=2
		MailProg=/bin/true
		SchedulerParameters=sched_interval=2,batch_sched_delay=0
	END
	for node in "$@"; do
		echo "127.0.0.1 $node" >>/etc/hosts
		echo "NodeName=$node NodeAddr=127.0.0.1 Port=$((port++)) Sockets=2 CoresPerSocket=2 ThreadsPerCore=1"
	done >>$SLURM_CONF
	echo 'PartitionName=all Nodes=ALL Default=YES State=UP' >>$SLURM_CONF
	munged --force && slurmctld-wlm -c || return
	for node in "$@"; do
		on-host "$node" slurmd-wlm -N "$node" -d "$LAUNCHERS/usr/sbin/slurmstepd-wlm" || return
	done
	timeout 120 sh -c "until test \"\$(sinfo -h -t idle -o %D)\" = $#; do sleep 1; done"
}
