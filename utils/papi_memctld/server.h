/* SPDX-License-Identifier: BSD-3-Clause */
/* The broker's one loop.  It waits for all clients together, and never for one. */
#ifndef MEMCTLD_SERVER_H
#define MEMCTLD_SERVER_H

#include "service.h"

/* Raises the limit on descriptors as far as is useful and allowed, and returns it. */
size_t server_raise_limit(void);

/* Serves until `stop_fd` can be read, and then ends every lease. */
int server_run(int listener, int stop_fd, struct service *service, uint64_t rate);

#endif
