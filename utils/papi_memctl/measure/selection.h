/* SPDX-License-Identifier: BSD-3-Clause */
/* The events and metrics that a user asks for, and the events that have to be counted for them. */
#ifndef MEASURE_SELECTION_H
#define MEASURE_SELECTION_H

#include "common/names.h"
#include "measure/metric.h"

/* One number of a result: an event, or a metric. */
struct quantity {
    char name[MEMCTL_MAX_NAME + 1]; /* memctl's, or the label that the user gave it */
    bool is_labelled;
    bool is_share_of_peak; /* it is total_bandwidth, to be divided by a peak */
    const char *unit;
    const char *caveat;                 /* what is unconfirmed about it, or NULL */
    const struct memctl_metric *metric; /* NULL for an event */
    size_t inputs[MAX_METRIC_INPUTS];   /* indices into the selection's requests */
    size_t n_inputs;
};

struct selection {
    const struct memctl *core;
    bool ignores_once; /* this process counts for its node, whatever its rank */
    struct quantity *quantities;
    size_t n_quantities;
    struct memctl_request **requests; /* distinct */
    size_t n_requests;
};

/*
 * The functions that return int complain of a failure, and return an exit status.  What a
 * selection has already is not added again.
 */

/* Parses the name of an event, with or without "memctl:::".  The caller destroys the request. */
int parse_event(const struct memctl *core, const char *name, enum memctl_purpose purpose,
                struct memctl_request **request);

/* Adds an event. */
int selection_add_event(struct selection *selection, const char *name);

/* Adds READ_BYTES and WRITE_BYTES, or TOTAL_BYTES on a machine that cannot tell them apart. */
int selection_add_bytes(struct selection *selection);

/* Adds a metric or a family, after all events.  Its inputs get a :group of their own. */
int selection_add_metrics(struct selection *selection, const char *name);

/* Adds peak_share, and the total_bandwidth that it is made from. */
int selection_add_peak_share(struct selection *selection);

/* Adds the lists of -e and -M.  Events between braces, as in "{A" and "B}", count together. */
int selection_add_all(struct selection *selection, const struct names *events,
                      const struct names *metrics);

/* Returns the event or metric that has this name of memctl's, or NULL. */
const struct quantity *selection_find(const struct selection *selection, const char *name);

/* Frees what was added. */
void selection_free(struct selection *selection);

#endif
