/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Runs a lease's BPF program.  It reads the rows of the CPU that it runs on into an array of struct
 * memctl_result, which the client can only read.  A row's `enabled_ns` is that CPU's clock, and its
 * `running_ns` is not set.  Runs on one CPU may nest, and can then only make a value more recent.
 * The kernel's interface is spelled out here, because the headers of Linux 4.18 lack parts of it.
 */
#ifndef MEMCTL_BPF_H
#define MEMCTL_BPF_H

#include "protocol.h"

/*
 * A client can attach its program to a tracepoint.  The program therefore reads this argument,
 * which few tracepoints have, and does nothing unless it has this value, which none passes.
 */
#define MEMCTL_BPF_PASSWORD UINT64_C(0xa5c3e1f04c54434d)
enum {
    MEMCTL_BPF_PROGRAM_TYPE = 17, /* BPF_PROG_TYPE_RAW_TRACEPOINT */
    MEMCTL_BPF_PASSWORD_ARGUMENT = 11,
    MEMCTL_BPF_DONE = 0x444f4e45, /* what the program returns */
};

/* Calls bpf(2). */
int memctl_bpf(int command, void *attributes, size_t size);

/* Returns the kernel's id of a program, or 0 if the descriptor is not a program's. */
uint32_t memctl_bpf_id(int program);

/* Runs the program on a CPU.  Returns 0 or an errno, which is EBADF if it is no such program. */
int memctl_bpf_run(int program, int cpu);

#endif
