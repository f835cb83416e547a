// SPDX-License-Identifier: BSD-3-Clause OR GPL-2.0-only
/*
 * The kernel's own amd-uncore, as a module. Debian builds it in, where it gives up before the model
 * can load, and keeps its name. On Linux 6.12, /sys/module/lab_amd_uncore/parameters has:
 *
 *   old          1 drives the UMCs as Linux 6.7 to 6.15 did: their counters saturate, and a group
 *                opens even if it cannot fit
 *   head_start   after that, each new UMC event begins as if it had counted this much
 */
#include <linux/version.h>

/* Linux 5.10 does not export this, which serves only the L3's PMU, and the lab has none. */
#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 1, 0)
#define cpu_llc_id lab_llc_id
#endif

#include "linux/arch/x86/events/amd/uncore.c"

#include <linux/module.h>

#ifdef cpu_llc_id
DEFINE_PER_CPU_READ_MOSTLY(u16, cpu_llc_id);
MODULE_LICENSE("GPL");
#endif

#if LINUX_VERSION_CODE >> 8 == KERNEL_VERSION(6, 12, 0) >> 8

static bool is_old;
static unsigned long head_start;
module_param(head_start, ulong, 0644);

static int init_with_head_start(struct perf_event *event)
{
    struct perf_event *leader = event->group_leader;
    int error;

    local64_set(&event->hw.prev_count, head_start);
    local64_set(&event->count, head_start);
    if (is_old)
        event->group_leader = event;
    error = amd_uncore_umc_event_init(event);
    event->group_leader = leader;
    return error;
}

static int set_old(const char *text, const struct kernel_param *parameter)
{
    const struct amd_uncore *umcs = &uncores[UNCORE_TYPE_UMC];

    if (kstrtobool(text, &is_old))
        return -EINVAL;
    for (unsigned int i = 0; i < umcs->num_pmus; i++) {
        umcs->pmus[i].pmu.read = is_old ? amd_uncore_read : amd_uncore_umc_read;
        umcs->pmus[i].pmu.event_init = init_with_head_start;
    }
    return 0;
}
module_param_call(old, set_old, NULL, NULL, 0200);

#endif
