# SPDX-License-Identifier: BSD-3-Clause
# shellcheck shell=bash
# Shell functions for the steps that test papi_memctld in a guest. A broker has a NAME, under
# which its socket, log and process id are kept in /tmp.

daemon=$PWD/build/prefix/sbin/papi_memctld
export counts=$PWD/build/tests/broker/broker_counts

# eventually COMMAND...: tries for a minute.
eventually() {
    local end=$((SECONDS + 60))
    until "$@"; do
        ((SECONDS < end)) || return 1
        sleep 0.1
    done
}

paranoid() { echo "$1" >/proc/sys/kernel/perf_event_paranoid; }
pid_of() { echo "$(<"/tmp/$1.pid")"; }
has_logged() { [[ -s /tmp/$1.log ]]; }
has_ended() { [[ ! -e /proc/$1/fd/2 ]]; }

# launch NAME COMMAND...: prints its first line, and fails unless that says it is serving.
launch() {
    local name=$1 line
    shift
    rm -f "/tmp/$name.log"
    "$@" 2>"/tmp/$name.log" &
    echo $! >"/tmp/$name.pid"
    eventually has_logged "$name"
    read -r line <"/tmp/$name.log"
    echo "$line"
    [[ $line == serving* ]]
}

# start NAME [OPTION...]: as root, for the group nogroup.
start() { launch "$1" "$daemon" --socket "/tmp/$1.sock" --group nogroup "${@:2}"; }

# start_with CAPABILITIES NAME [OPTION...]: as a user who has only those, in setpriv's syntax.
start_with() {
    launch "$2" setpriv --reuid=500 --regid=nogroup --clear-groups --inh-caps="$1" \
        --ambient-caps="$1" "$daemon" --socket "/tmp/$2.sock" "${@:3}"
}

stop() { kill "$(pid_of "$1")" && eventually has_ended "$(pid_of "$1")"; }

# through NAME COMMAND...: as nobody.
through() {
    PAPI_MEMCTL_SOCKET=/tmp/$1.sock setpriv --reuid=nobody --regid=nogroup --clear-groups "${@:2}"
}

# The lines of /proc/PID/status that start with these words, on one line.
status_of() {
    local name value
    while read -r name value; do
        [[ " ${*:2} " != *" ${name%:} "* ]] || printf '%s %s; ' "$name" "$value"
    done <"/proc/$1/status"
    echo
}

# Each counter that is open anywhere holds the driver once.
has_no_counters() { [[ $(</sys/module/intel_uncore/refcnt) == 0 ]]; }

# Its own are the standard three, the listener, and those for signals and for epoll.
has_no_clients() {
    local fds=("/proc/$1/fd/"*)
    ((${#fds[@]} == 6))
}

# footprint NAME: waits for it to have let go of everything, and prints its memory.
footprint() {
    eventually has_no_clients "$(pid_of "$1")" && eventually has_no_counters &&
        status_of "$(pid_of "$1")" VmData
}

# count_registers: has the kernel count the driver's reads of a register, for the program crowd.
count_registers() {
    local tracing=/sys/kernel/tracing function=uncore_perf_event_update module
    [[ -e $tracing/kprobe_events ]] || mount -t tracefs none $tracing
    ! module=$(grep -o '^\w*amd_uncore' /proc/modules) || function=$module:amd_uncore_umc_read
    echo "p:registers $function" >>$tracing/kprobe_events
    echo 1 >$tracing/events/kprobes/registers/enable
}

# Starts the guest's own systemd in a namespace, with the shipped units and no others.
boot_systemd() {
    local units=/etc/systemd/system from=utils/papi_memctld target
    mkdir -p $units /etc/systemd/system-preset /etc/sysusers.d /var/tmp /opt
    cp "$daemon" /opt
    cp $from/papi-memctld.socket $units
    cp $from/papi-memctl.preset /etc/systemd/system-preset/90-papi-memctl.preset
    cp $from/papi-memctl.sysusers /etc/sysusers.d/papi-memctl.conf
    sed 's|@SBINDIR@|/opt|' $from/papi-memctld.service >$units/papi-memctld.service
    for target in sysinit sockets basic shutdown; do
        printf '[Unit]\nDefaultDependencies=no\n' >$units/$target.target
    done
    mount -t cgroup2 none /sys/fs/cgroup
    container=lab SYSTEMD_UNIT_PATH=$units SYSTEMD_GENERATOR_PATH=/none \
        SYSTEMD_ENVIRONMENT_GENERATOR_PATH=/none unshare --pid --fork --mount-proc --kill-child \
        /lib/systemd/systemd --system --unit=sockets.target --log-target=kmsg \
        --default-standard-output=inherit &>/tmp/systemd.log &
    echo $! >/tmp/systemd.pid
    eventually managed systemctl --quiet is-active sockets.target 2>/dev/null
}

# managed COMMAND...: as root beside that systemd.
managed() {
    local parent child
    parent=$(pid_of systemd)
    read -r child <"/proc/$parent/task/$parent/children"
    nsenter --target "$child" --mount --pid --wd="$PWD" "$@"
}
