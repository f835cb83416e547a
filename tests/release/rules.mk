# SPDX-License-Identifier: BSD-3-Clause
# release.t builds this program itself, against each installation.

OWN_RULES += tests/release/probe.c
