/* SPDX-License-Identifier: BSD-3-Clause */
/* PMUs that are known by their names and files, where the CPU does not tell the controller. */
#ifndef MEMCTL_PMU_PATTERN_H
#define MEMCTL_PMU_PATTERN_H

#include "machine.h"

/* Returns whether a PMU has the table's name, and gives the N of NAME_N, or else MEMCTL_ANY. */
bool memctl_pmu_is_of(const char *table_name, const char *name, int *number);

/* Orders the names of one pattern by the decimal or hexadecimal numbers in them. */
int memctl_pmu_compare(const char *a, const char *b);

/*
 * Completes the boxes of a controller that has a `match`, from their PMUs' names and files.
 * MEMCTL_ABSENT unless every one of the PMUs matches.
 */
int memctl_match_pmus(struct memctl_machine *machine);

/* Refuses such a machine if a socket's sum could hold another's boxes, or lack its own. */
int memctl_check_pmu_places(const struct memctl_machine *machine);

#endif
