/* SPDX-License-Identifier: BSD-3-Clause */
/* Copying a group's descriptors from another process, even from one that is stopped. */
#ifndef MEMCTL_COPY_H
#define MEMCTL_COPY_H

#include "registry.h"

/*
 * Copies all of a listed group's descriptors from one of its users into the group's handle, and
 * leaves a holding that says so.  It fails with MEMCTL_ABSENT if no user has them any more, and
 * with MEMCTL_DENIED if the kernel keeps them from this process.
 */
int memctl_copy_group(const struct memctl_slot *slot, const struct memctl_group *group);

/* Disables a listed group through the descriptors of whoever still has any. */
void memctl_disable_listed(const struct memctl_slot *slot, const struct memctl_group *listed);

/* Fails with the cause if this process can see that the kernel will refuse it every copy. */
int memctl_check_copying(const struct memctl_host *host);

#endif
