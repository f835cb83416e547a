/* SPDX-License-Identifier: BSD-3-Clause */
#include "history.h"

#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "../perf/perf.h"

void memctl_history_note(struct memctl_history *history, uint64_t id)
{
    if (id != history->last_id + 1)
        history->alone_from = id;
    history->last_id = id;
}

bool memctl_history_may_restart(struct memctl_history *history, const struct memctl_group *group)
{
    struct memctl_pass pass = {.n_counters = 1};
    uint64_t id = 0;
    int fd = -1;

    if (!group->is_pinned || history->is_current)
        return !group->is_pinned || group->ids[0] >= history->alone_from;
    pass.counters[0] = group->pass.counters[0];
    if (memctl_perf_open(group->backend->machine, group->box, &pass, false, &fd) != MEMCTL_OK)
        return false;
    history->is_current = ioctl(fd, PERF_EVENT_IOC_ID, &id) == 0;
    close(fd);
    if (history->is_current)
        memctl_history_note(history, id);
    return history->is_current && group->ids[0] >= history->alone_from;
}
