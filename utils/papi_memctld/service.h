/* SPDX-License-Identifier: BSD-3-Clause */
/* Carries out a client's request. */
#ifndef MEMCTLD_SERVICE_H
#define MEMCTLD_SERVICE_H

#include "lease.h"

struct service {
    struct memctl_machine *machine;
    struct leases leases;
    uint64_t renew_after; /* by memctl_now; until then, the machine is not discovered again */
};

/* Finds the machine's boxes for a zeroed service.  It must be closed even after a failure. */
int service_open(struct service *service);

/* Frees a service whose leases have been destroyed. */
void service_close(struct service *service);

/* Handles a request, and returns the status for the reply.  It gives a lease if it grants one. */
int service_handle(struct service *service, int connection, struct ucred peer, const void *bytes,
                   size_t length, struct reply *reply, struct lease **lease);

#endif
