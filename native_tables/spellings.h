/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Other tools' names for events, where no rule turns them into ours.  In all of them a '?' stands
 * for a channel's number, and a '#' for a number that does not matter.  Lists end with a NULL name.
 */
#ifndef MEMCTL_SPELLINGS_H
#define MEMCTL_SPELLINGS_H

#include <stdbool.h>

/* A spelling holds on each controller that has its event, and no event of the spelling's name. */
struct memctl_spelling {
    const char *name;
    const char *event;
    bool needs_libpfm_pmu; /* since other tools mean another event by this name */
    const char *formula;   /* instead of an event: perf's metric, which no one counter gives */
};

extern const struct memctl_spelling memctl_spellings[];

/* LIKWID writes one of these after an event, and its '?' numbers the PMUs of a socket. */
extern const char *const memctl_likwid_counters[];

/* These are the usual names of a CPU's own events.  One that ends in punctuation is a prefix. */
extern const char *const memctl_cpu_events[];

#endif
