/* SPDX-License-Identifier: BSD-3-Clause */
/* Bytes over a stretch of time, and the row of a report that shows them. */
#ifndef REPORT_TRAFFIC_H
#define REPORT_TRAFFIC_H

#include "common/json.h"

enum direction {
    BYTES_READ,
    BYTES_WRITTEN,
    BYTES_IN_ALL,
    N_DIRECTIONS,
};

/*
 * Zeroed, it was not counted.  A large job's bytes overflow 64 bits, and a double would round those
 * of a single node.
 */
struct traffic {
    long double bytes[N_DIRECTIONS]; /* NaN where unknown */
    double seconds;
    double peak;     /* of all of its nodes, in bytes per second; 0 if it is unknown */
    size_t n_nodes;  /* whose bytes these are */
    bool is_partial; /* some bytes may be missing */
    bool is_estimated;
};

/* What the name of an event or a metric says about its value. */
struct traffic_name {
    enum direction direction;
    bool is_rate; /* the value is in bytes per second */
    bool is_once;
    bool is_subset; /* a qualifier makes it something else than the whole node's bytes */
};

/* Parses a name such as "memctl:::READ_BYTES:once".  Returns false if it does not count bytes. */
bool traffic_name_parse(const char *text, struct traffic_name *name);

/* Returns a node's traffic.  It derives the total from its parts; without any bytes, it is zeroed.
 */
struct traffic traffic_of(const long double bytes[N_DIRECTIONS], double seconds);

bool is_counted(const struct traffic *traffic);

/* Returns the total, or else the one direction that is known, to compare like with like. */
long double traffic_size(const struct traffic *traffic);

/* Adds a later time of the same node.  One that was not counted makes the sum partial. */
void traffic_append(struct traffic *sum, const struct traffic *later);

/* Adds a node that ran beside those of the sum, likewise. */
void traffic_add_node(struct traffic *sum, const struct traffic *node);

/* Takes in traffic that may be the same in part, so that the larger is a lower bound. */
void traffic_keep_larger(struct traffic *bound, const struct traffic *other);

/* Puts the status and the bytes in a row. */
void traffic_put_bytes(json_t *row, const struct traffic *traffic);

/* Puts those, the time, the bandwidth and the share of the peak. */
void traffic_put(json_t *row, const struct traffic *traffic);

#endif
