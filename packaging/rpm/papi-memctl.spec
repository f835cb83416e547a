# SPDX-License-Identifier: BSD-3-Clause
# Packs the tree that `make rpm` has built, stripped and laid out; build-rpm defines memctl_*.

%global debug_package %{nil}
%global __spec_install_post %{nil}
%global _build_id_links none
# Every rpm since RHEL 6 can unpack xz.
%global _binary_payload w2.xzdio

# The private libraries must neither stand in for the distribution's PAPI nor pull it in. Only
# the Python module and one of PAPI's scripts need Python.
%global __provides_exclude_from ^%{memctl_prefix}/
%global __requires_exclude ^lib(papi|sde)|python
%global __requires_exclude_from ^/usr/share/doc/

Name:           papi-memctl
Version:        %{memctl_version}
Release:        1%{?dist}
Summary:        PAPI with a component that counts memory-controller events
License:        BSD-3-Clause
Suggests:       gnuplot
Suggests:       python3

%description
memctl counts DRAM reads, writes and row hits across a piece of code, under
event names that are the same on every supported controller.

This package has the papi_memctl utility, the papi_memctld broker (not enabled),
and a PAPI with the component in %{memctl_prefix}. The distribution's PAPI is
left as it is; "module load papi-memctl" puts this one in front of it, and lets
Python find the module papi_memctl.

%install
cp -a %{memctl_tree}/. %{buildroot}

%post -f %{memctl_after_install}

%preun
# Python compiles the module when root first imports it.
rm -rf %{memctl_prefix}/lib/python/papi_memctl/__pycache__
if [ "$1" = 0 ] && [ -d /run/systemd/system ]; then
    systemctl disable --now %{memctl_units} || :
fi

%postun
if [ "$1" = 0 ] && [ -d /run/systemd/system ]; then
    systemctl daemon-reload || :
fi

%files
%{memctl_prefix}
/usr/bin/papi_memctl
/usr/sbin/papi_memctld
%{_libdir}/pkgconfig/papi-memctl.pc
/usr/lib/systemd/system/*
/usr/lib/systemd/system-preset/*
/usr/lib/sysusers.d/*
/usr/share/bash-completion/completions/*
/usr/share/modulefiles/papi-memctl
%doc /usr/share/man/man?/*
%doc /usr/share/doc/papi-memctl
