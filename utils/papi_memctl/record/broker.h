/* SPDX-License-Identifier: BSD-3-Clause */
/* A papi_memctld of the job's own, through which ranks share counters that they cannot borrow. */
#ifndef RECORD_BROKER_H
#define RECORD_BROKER_H

#include "recorder/node.h"

/* Opens the machine for the recorder, through such a broker if the ranks will need one. */
void open_machine_for_ranks(struct recorder *recorder, struct node_settings *settings);

/* Returns the CPU time that it has used, or 0 if there is none. */
double broker_cpu_seconds(void);

/* Ends it, and with it everybody's counts. */
void broker_stop(void);

#endif
