/* SPDX-License-Identifier: BSD-3-Clause */
/* What check says.  Its text is printed piece by piece, which shows the progress. */
#ifndef CHECK_FINDINGS_H
#define CHECK_FINDINGS_H

#include "check/judgement.h"
#include "common/columns.h"
#include "measure/selection.h"

struct findings {
    enum verdict loops; /* the worst of theirs */
    bool has_idle_channel;
    bool has_uneven_channel;
    bool has_misplaced_socket;
};

/* Returns the verdict on the machine. */
enum verdict check_verdict_of(const struct findings *findings);

/* Returns "pass", "too busy" or "fail". */
const char *check_verdict_name(enum verdict verdict);

/* Returns the descriptions of the events that are counted, by name. */
json_t *check_events(const struct selection *selection);

/* Returns the entry of one loop on one socket. */
json_t *check_row(int socket, const char *loop, const struct observation *observation,
                  const struct judgement *judgement);

/* Returns the entry of a channel, which has this share of its socket's traffic. */
json_t *check_channel(struct memctl_location at, double share, enum balance balance);

/* Adds the same to a list for people. */
void check_add_channel(struct memctl_text *list, struct memctl_location at, double share,
                       enum balance balance);

/*
 * These print the text in this order.  The floor ends with the heading of the columns that it
 * returns, each loop has a step and a row, and each socket its list, or NULL if it was not checked.
 */
void check_print_start(const json_t *result);
struct columns check_print_floor(const json_t *result);
void check_print_step(struct columns *columns, int socket, const char *loop);
void check_print_row(struct columns *columns, const json_t *row, enum verdict verdict);
void check_print_channels(int socket, const char *list);
void check_print_end(const json_t *result, const struct findings *findings);

#endif
