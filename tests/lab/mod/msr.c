// SPDX-License-Identifier: BSD-3-Clause OR GPL-2.0-only
/* A module's MSR accesses are bound to what pv_ops holds when it is loaded; vmlinux's stay. */
#include <linux/types.h>
#include <linux/version.h>
#include <asm/paravirt.h>

#include "model.h"

static struct pv_cpu_ops cpu;
static msr_access *access_msr;

static u64 model_read_msr(u32 msr)
{
    u64 value = 0;

    return access_msr(msr, &value, false) ? value : cpu.read_msr(msr);
}

#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 16, 0)

static void model_write_msr(u32 msr, u64 value)
{
    if (!access_msr(msr, &value, true))
        cpu.write_msr(msr, value);
}

#else

static void model_write_msr(u32 msr, u32 low, u32 high)
{
    u64 value = (u64)high << 32 | low;

    if (!access_msr(msr, &value, true))
        cpu.write_msr(msr, low, high);
}

#endif

void msr_attach(msr_access *access)
{
    cpu = pv_ops.cpu;
    access_msr = access;
    pv_ops.cpu.read_msr = model_read_msr;
    pv_ops.cpu.write_msr = model_write_msr;
}
