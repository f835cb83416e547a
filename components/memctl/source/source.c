/* SPDX-License-Identifier: BSD-3-Clause */
#include "source.h"

#include <errno.h>

#include "../base/trace.h"

void memctl_fault_note(struct memctl_fault *fault, int status)
{
    if (fault->status != MEMCTL_OK)
        return;

    struct memctl_text reason = memctl_text_over(fault->reason, sizeof(fault->reason));

    fault->status = status;
    fault->error = errno;
    memctl_text_add(&reason, "%s", memctl_reason());
}

int memctl_fault_report(const struct memctl_fault *fault)
{
    if (fault->status != MEMCTL_OK) {
        memctl_set_reason("%s", fault->reason);
        errno = fault->error;
    }
    return fault->status;
}

void memctl_lease_fail(struct memctl_lease *lease, struct memctl_group_ref *ref, int status)
{
    MEMCTL_TRACE("%s of socket %d fails: %s", ref->box->pmu, ref->box->at.socket, memctl_reason());
    ref->has_failed = true;
    memctl_fault_note(&lease->fault, status);
}

void memctl_lease_fail_read(struct memctl_lease *lease, struct memctl_group_ref *ref, int status)
{
    const int error = errno;
    MEMCTL_TEXT(where, 96);

    memctl_box_describe(lease->source->machine, ref->box, &where);
    memctl_set_reason("on %s, %s", where.data, memctl_reason());
    errno = error;
    memctl_lease_fail(lease, ref, status);
}
