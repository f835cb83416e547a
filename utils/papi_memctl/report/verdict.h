/* SPDX-License-Identifier: BSD-3-Clause */
/* The sentences with which a report starts. */
#ifndef REPORT_VERDICT_H
#define REPORT_VERDICT_H

#include "report/run.h"

/* Returns them as a new array, for a report that has its rows. */
json_t *verdict_of(const struct run *run, const json_t *report);

#endif
