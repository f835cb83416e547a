/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * A program cannot read a counter's times on every kernel, so it reads its CPU's clock instead.
 * That event stops for good if the CPU goes offline, which tells the client that time was lost.
 * All leases use the same clocks, so that their readings can be shared.
 */
#ifndef MEMCTLD_CLOCKS_H
#define MEMCTLD_CLOCKS_H

#include <stdint.h>

/* Returns the descriptor of a CPU's running clock, and gives its id; or returns -1 and errno. */
int clock_of_cpu(int cpu, uint64_t *id);

/* Closes all clocks.  Programs keep theirs. */
void clocks_close(void);

#endif
