/* SPDX-License-Identifier: BSD-3-Clause */
/* The boxes that the broker's own discovery has found.  It opens counters on no others. */
#ifndef MEMCTLD_INVENTORY_H
#define MEMCTLD_INVENTORY_H

#include "base/array.h"
#include "base/clock.h"
#include "base/sysfs.h"
#include "source/broker/client.h"
#include "source/perf.h"
#include "source/room.h"
#include "topology/discover.h"

struct inventory {
    struct memctl_machine machine;
    uint64_t renew_after; /* by memctl_now */
};

/* Discovers this host.  A machine that it has already is replaced only on success. */
int inventory_take(struct inventory *inventory);

/* Discovers the host again, unless it has just done so.  Returns whether it tried. */
bool inventory_renew(struct inventory *inventory);

/* Opens a disabled group, which memctl_perf_ops takes.  It sets the reason unless it is granted. */
enum memctl_verdict inventory_open(const struct memctl_machine *machine,
                                   const struct memctl_box *box, const struct memctl_pass *pass,
                                   bool is_pinned, struct memctl_perf_group **group);

#endif
