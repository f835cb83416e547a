/* SPDX-License-Identifier: BSD-3-Clause */
/* Reads the records of `stat --json` into one entry for each node. */
#ifndef REPORT_RECORDS_H
#define REPORT_RECORDS_H

#include "common/series.h"
#include "report/traffic.h"

struct node_socket {
    int id;
    struct traffic traffic;
};

struct node {
    char *file;
    char *host;    /* NULL if the records name none */
    json_t *total; /* the record of the totals, without its values; NULL until that is read */
    double start;  /* in seconds since 1970; NaN if the record does not say */
    struct traffic traffic;
    struct node_socket *sockets;
    size_t n_sockets;
    struct series series;
};

struct records {
    bool keeps_series;
    struct node *nodes;
    size_t n_nodes;
    json_t *index;        /* the nodes' positions, by host */
    size_t first_of_file; /* the first node of the file that is being read */
};

/* Returns whether an object is one of stat's. */
bool records_recognise(const json_t *object);

/* Takes the next record of a file.  It complains of a failure, and returns an exit status. */
int records_take(struct records *records, const char *file, const json_t *record);

/* Ends a file, and refuses it if a node lacks its totals.  Returns an exit status. */
int records_end_file(struct records *records, bool was_read_whole);

/* Returns the node's host, or else its file. */
const char *node_label(const struct node *node);

/* Returns whether the launcher announced more ranks than the node's record covers. */
bool node_lacks_ranks(const struct node *node);

/* Frees the nodes. */
void records_free(struct records *records);

#endif
