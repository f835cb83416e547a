/* SPDX-License-Identifier: BSD-3-Clause */
/* Where stat's rows go. */
#ifndef STAT_SINKS_H
#define STAT_SINKS_H

#include "recorder/recorder.h"

/* These two write to the recorder's output. */
extern const struct sink text_sink;    /* tables and a list of totals, for people */
extern const struct sink records_sink; /* JSON or CSV */
extern const char *csv_separator;

extern const struct sink bars_sink; /* at the foot of the terminal */
extern const struct sink plot_sink;
extern const struct sink prometheus_sink;

/* Opens the output that the options name. */
int open_stat_output(struct recorder *recorder);

/* Empties it as the first run begins. */
void begin_stat_output(struct recorder *recorder);

/* Returns whether a descriptor is a terminal that can show the bars. */
bool bars_are_possible(int fd);

/* Appends a row's value, with its unit if that is short: "1.23 GB/s", "not counted". */
void add_brief_value(struct memctl_text *text, const struct row *row);

#endif
