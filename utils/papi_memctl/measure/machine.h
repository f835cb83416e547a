/* SPDX-License-Identifier: BSD-3-Clause */
/* Opens the machine that a subcommand works on. */
#ifndef MEASURE_MACHINE_H
#define MEASURE_MACHINE_H

#include "common/cli.h"
#include "measure/machine_json.h"

/* A subcommand's work on an opened machine.  It returns an exit status. */
typedef int machine_work(const struct memctl *core, const struct options *options);

/* Does the work on the --target, or else on this machine, where it takes no permission. */
int machine_run(const struct options *options, machine_work *work);

/* Does the work on this machine if it can count, or else says why it cannot. */
int machine_run_counting(const struct options *options, machine_work *work);

/* Opens this machine for counting.  It complains of a failure, and returns an exit status. */
int machine_open_counting(struct memctl **core);

#endif
