/* SPDX-License-Identifier: BSD-3-Clause */
/* Fails one of memctl's allocations and system calls.  For one thread. */
#ifndef TESTS_HOOKS_H
#define TESTS_HOOKS_H

struct hooks {
    long countdown;     /* the call that brings it to 0 fails */
    const char *failed; /* that call's name */
};

extern struct hooks hooks;

#endif
