/* SPDX-License-Identifier: BSD-3-Clause */
/* The one place that calls perf_event_open. */
#include <errno.h>
#include <linux/membarrier.h>
#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "../../base/sysfs.h"
#include "../../topology/discover.h"
#include "perf.h"

/*
 * Siblings are opened enabled, because the kernel leaves disabled ones out when it checks that a
 * group fits.  Uncore PMUs refuse every exclude_* bit.  A single counter does without the group's
 * format, which costs the kernel an allocation in every read.
 */
static int open_counter(const struct memctl_machine *machine, const struct memctl_box *box,
                        const struct memctl_pass *pass, size_t index, int cpu, int leader,
                        bool is_pinned)
{
    const struct memctl_counter *counter = &pass->counters[index];
    struct perf_event_attr attr = {
        .type = box->perf_type,
        .size = PERF_ATTR_SIZE_VER1,
        .config = memctl_box_config(machine, box, counter->words[0]),
        .config1 = counter->words[1],
        .config2 = counter->words[2],
        .read_format = (pass->n_counters > 1 ? PERF_FORMAT_GROUP : 0U) | PERF_FORMAT_ID |
                       PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
        .disabled = leader < 0,
        .pinned = leader < 0 && is_pinned,
    };

    return (int)syscall(SYS_perf_event_open, &attr, -1, cpu, leader, PERF_FLAG_FD_CLOEXEC);
}

static int refuse_permission(const struct memctl_host *host)
{
    int level = 0;

    if (memctl_sysfs_int(&level, "%s/proc/sys/kernel/perf_event_paranoid", host->root) !=
            MEMCTL_OK ||
        level <= 0)
        return MEMCTL_FAIL(MEMCTL_DENIED,
                           "no permission to count: a security policy (seccomp, a container or an "
                           "LSM) forbids perf_event_open; allow that call, or run outside it");
    /* From level 3, which distributions add, CAP_PERFMON is not enough. */
    return MEMCTL_FAIL(MEMCTL_DENIED,
                       "no permission to count: perf_event_paranoid is %d; run 'sudo sysctl "
                       "kernel.perf_event_paranoid=0', or give the program %s",
                       level, level < 3 ? "CAP_PERFMON" : "CAP_SYS_ADMIN");
}

static int refuse(const struct memctl_machine *machine, const struct memctl_box *box, int error,
                  bool is_leader)
{
    MEMCTL_TEXT(where, 96);

    memctl_box_describe(machine, box, &where);
    if (error == EACCES || error == EPERM)
        return refuse_permission(&machine->host);
    if (error == EINVAL)
        return MEMCTL_FAIL(is_leader ? MEMCTL_ABSENT : MEMCTL_CONFLICT,
                           "the kernel refuses %s on %s; if 'perf stat' can count what "
                           "'papi_memctl encode' prints, please report this",
                           is_leader ? "the event" : "these events together", where.data);
    return MEMCTL_FAIL_ERRNO(error, "cannot open a counter of %s", where.data);
}

/*
 * While a box moves to another CPU, the driver refuses it just as if it were absent.  This barrier
 * needs no privilege, and the kernel makes it wait for a CPU that is on its way out.
 */
static void await_hotplug(void)
{
    syscall(SYS_membarrier, MEMBARRIER_CMD_GLOBAL_EXPEDITED, 0, 0);
}

static int open_leader(const struct memctl_machine *machine, const struct memctl_box *box,
                       const struct memctl_pass *pass, bool is_pinned, int *cpu, int *fd)
{
    *cpu = box->cpu;
    *fd = open_counter(machine, box, pass, 0, *cpu, -1, is_pinned);
    if (*fd < 0 && (errno == ENODEV || errno == EINVAL)) {
        await_hotplug();

        const int status = memctl_discover_cpu_of(machine, box, cpu);

        if (status != MEMCTL_OK)
            return status;
        *fd = open_counter(machine, box, pass, 0, *cpu, -1, is_pinned);
    }
    return *fd >= 0 ? MEMCTL_OK : refuse(machine, box, errno, true);
}

int memctl_perf_open(const struct memctl_machine *machine, const struct memctl_box *box,
                     const struct memctl_pass *pass, bool is_pinned, int *fds)
{
    int cpu = 0;
    const int status = open_leader(machine, box, pass, is_pinned, &cpu, &fds[0]);

    for (size_t i = 1; i < pass->n_counters && status == MEMCTL_OK; i++) {
        fds[i] = open_counter(machine, box, pass, i, cpu, fds[0], is_pinned);
        if (fds[i] < 0) {
            const int error = errno;

            while (i > 0)
                close(fds[--i]);
            return refuse(machine, box, error, false);
        }
    }
    return status;
}
