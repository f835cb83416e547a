/* SPDX-License-Identifier: BSD-3-Clause */
/* A request is a parsed event name: a weighted sum of needs, and where to count them. */
#ifndef MEMCTL_REQUEST_H
#define MEMCTL_REQUEST_H

#include "../events/need.h"
#include "../events/catalog.h"

/* What an event's value is. */
enum memctl_aspect {
    MEMCTL_RISE,     /* since the start or the reset */
    MEMCTL_ABSOLUTE, /* the counters' own running total */
    MEMCTL_ORIGIN,   /* equal in two sets only if their running totals can be compared */
};

/* A scope holds the qualifiers that are not the hardware's.  An absent number is MEMCTL_ANY. */
struct memctl_scope {
    struct memctl_location at;
    int group;
    bool is_local;
    bool is_once;
    enum memctl_aspect aspect;
};

/* A summand of a request. */
struct memctl_need_summand {
    int64_t weight;
    struct memctl_need need;
};

struct memctl_request {
    char name[MEMCTL_MAX_NAME + 1];   /* canonical, without the component's prefix */
    const struct memctl_entry *entry; /* NULL for a raw encoding */
    struct memctl_scope scope;
    unsigned int kinds; /* mask of the kinds of box that its summands are on */
    size_t n_summands;  /* 0 for the time, and for an event that lacks its sub-event */
    struct memctl_need_summand summands[];
};

/* Parses a name that comes without the component's prefix.  The caller frees the request. */
int memctl_parse(const struct memctl_catalog *catalog, const char *text,
                 struct memctl_request **request);

/* Refuses an event that lacks its sub-event.  Such a name parses only so that it can be listed. */
int memctl_request_check_countable(const struct memctl_request *request);

/* Refuses an encoding with bits that the kernel ignores, which can only be listed or decoded. */
int memctl_request_check_honoured(const struct memctl_machine *machine,
                                  const struct memctl_request *request);

/* Returns whether the request is for ELAPSED_NS, which needs no counter. */
bool memctl_request_is_time(const struct memctl_request *request);

/* Returns the unit of the request's count. */
const char *memctl_request_unit(const struct memctl_request *request);

/* Gives the request's distinct needs on one kind of box. */
void memctl_request_needs(const struct memctl_request *request, uint8_t kind,
                          struct memctl_needs *needs);

/* Refuses a CPU that is not online; otherwise gives its socket. */
int memctl_check_cpu(const struct memctl_machine *machine, int cpu, int *socket);

/* Refuses a location where one of the kinds has no box, and lists those that there are. */
int memctl_check_location(const struct memctl_machine *machine, unsigned int kinds,
                          struct memctl_location at);

/* Keeps those of an event's kinds of box whose memory the location covers. */
int memctl_choose_memory(const struct memctl_machine *machine, struct memctl_location at,
                         unsigned int *kinds);

#endif
