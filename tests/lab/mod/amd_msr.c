// SPDX-License-Identifier: BSD-3-Clause OR GPL-2.0-only
/*
 * AMD's UMC and data fabric (DF) counters, and the CPU features by which amd-uncore finds them. A
 * channel's counters are its UMC's. The DF's belong to the socket, and an event names its channel.
 */
#include <linux/cpuhotplug.h>
#include <linux/module.h>
#include <linux/topology.h>
#include <asm/paravirt.h>

#include "model.h"

#define NODE_LEAF 0x8000001e
#define PERFMON_LEAF 0x80000022
#define UMC_MSR 0xc0010800 /* in both blocks, control and count registers alternate */
#define DF_MSR 0xc0010240
#define UMC_ENABLE BIT(31)
#define DF_ENABLE BIT(22)
#define MAX_DF_COUNTERS 16

/* RDPMC has the first four DF counters at 6, and the rest after six of the L3's. */
#define DF_RDPMC_LOW 6
#define DF_RDPMC_HIGH 16

static struct df_counter {
    u64 control, value;
    u64 seen; /* what the event made of the channel's traffic when value was last right */
} df[MAX_DIES][MAX_DF_COUNTERS];

static bool has_umcs(void)
{
    return machine->counters > 0;
}

static int this_die(void)
{
    return die_of_cpu(raw_smp_processor_id());
}

/* The UMCs */

static bool umc_is_running(const struct channel *channel, int counter)
{
    return channel->counter[counter].control & UMC_ENABLE;
}

static u64 umc_count(const struct channel *channel, int counter, const struct flow *flow)
{
    return rules_count(umc_rules, channel->counter[counter].control, flow);
}

static u32 active_umcs(int die)
{
    u32 mask = 0;

    for (int box = 0; box < machine->boxes; box++)
        mask |= channels[die][box].present << box;
    return mask;
}

/* The MSRs skip absent channels. */
static struct channel *nth_umc(int die, int n)
{
    for (int box = 0; box < machine->boxes; box++)
        if (channels[die][box].present && n-- == 0)
            return &channels[die][box];
    return NULL;
}

static bool access_umc(u32 msr, u64 *value, bool write)
{
    const u32 pair = (msr - UMC_MSR) / 2;
    const bool is_count = msr % 2;
    struct channel *channel;
    struct counter *counter;

    if (pair >= machine->boxes * machine->counters)
        return false;
    channel = nth_umc(this_die(), pair / machine->counters);
    if (!channel)
        return false;
    counter = &channel->counter[pair % machine->counters];
    channel_catch_up(channel);
    if (!write) {
        *value = is_count ? counter->value : counter->control;
        return true;
    }
    *(is_count ? &counter->value : &counter->control) = *value;
    log_write(channel->die, channel->box, msr, is_count ? "CNT" : "CTL", pair % machine->counters,
              *value);
    return true;
}

/* The data fabric */

/* An event's low six bits say what it counts, and the rest name the channel. */
static u64 df_count(int die, u64 control)
{
    const unsigned int event = (control & 0xff) | (control >> 32 & 0x3f) << 8;
    const unsigned int umask = (control >> 8 & 0xff) | (control >> 24 & 0xf) << 8;
    const unsigned int box = event >> 6;

    if (!(control & DF_ENABLE) || box >= machine->boxes || !channels[die][box].present)
        return 0;
    channel_catch_up(&channels[die][box]);
    return rules_count(has_umcs() ? zen4_df_rules : zen2_df_rules, (event & 0x3f) | umask << 8,
                       &channels[die][box].counted);
}

static bool access_df(u32 msr, u64 *value, bool write)
{
    const u32 n = (msr - DF_MSR) / 2;
    const bool is_count = msr % 2;
    const int die = this_die();
    struct df_counter *counter;
    u64 now;

    if (n >= machine->df_counters)
        return false;
    counter = &df[die][n];
    now = df_count(die, counter->control);
    counter->value = (counter->value + now - counter->seen) & COUNTER_MASK;
    counter->seen = now;
    if (!write) {
        *value = is_count ? counter->value : counter->control;
        return true;
    }
    *(is_count ? &counter->value : &counter->control) = *value;
    if (!is_count)
        counter->seen = df_count(die, counter->control);
    log_write(die, -1, msr, is_count ? "DF_CNT" : "DF_CTL", n, *value);
    return true;
}

/* The hooks, which bind the modules that load later */

static void (*cpu_cpuid)(unsigned int *eax, unsigned int *ebx, unsigned int *ecx,
                         unsigned int *edx);

static bool access_msr(u32 msr, u64 *value, bool write)
{
    unsigned long flags;
    bool is_ours;

    raw_spin_lock_irqsave(&model_lock, flags);
    is_ours = access_umc(msr, value, write) || access_df(msr, value, write);
    raw_spin_unlock_irqrestore(&model_lock, flags);
    return is_ours;
}

static u64 model_read_pmc(int index)
{
    const int n = index < DF_RDPMC_HIGH ? index - DF_RDPMC_LOW : index - DF_RDPMC_HIGH + 4;
    u64 value = 0;

    access_msr(DF_MSR + 2 * n + 1, &value, false);
    return value;
}

static void model_cpuid(unsigned int *eax, unsigned int *ebx, unsigned int *ecx, unsigned int *edx)
{
    const unsigned int leaf = *eax;

    cpu_cpuid(eax, ebx, ecx, edx);
    if (leaf == NODE_LEAF)
        *ecx = this_die();
    if (leaf != PERFMON_LEAF)
        return;
    *eax = 1;
    *ecx = active_umcs(this_die());
    *ebx = 6 | machine->df_counters << 10 | hweight32(*ecx) * machine->counters << 16;
    *edx = 0;
}

/* Features. Linux works out a CPU's node and features afresh whenever it comes online. */

static void set_feature(int feature, bool on)
{
    assign_bit(feature, (unsigned long *)boot_cpu_data.x86_capability, on);
}

static int cpu_starts(unsigned int number)
{
    set_feature(X86_FEATURE_PERFCTR_NB, true);
#ifdef topology_amd_node_id
    topology_amd_node_id(number) = die_of_cpu(number);
#else
    topology_die_id(number) = die_of_cpu(number);
#endif
    return 0;
}

/* Only the driver's start-up may see these two, since other code would act on them. */
static int module_changes(struct notifier_block *block, unsigned long state, void *module)
{
    const bool is_starting = state == MODULE_STATE_COMING;

    if (!strcmp(((struct module *)module)->name, "lab_amd_uncore")) {
        set_feature(X86_FEATURE_TOPOEXT, is_starting);
#ifdef X86_FEATURE_PERFMON_V2
        set_feature(X86_FEATURE_PERFMON_V2, is_starting && has_umcs());
#endif
    }
    return NOTIFY_OK;
}

static struct notifier_block module_notifier = {.notifier_call = module_changes};

static int amd_attach(void)
{
    msr_attach(access_msr);
    cpu_cpuid = pv_ops.cpu.cpuid;
    pv_ops.cpu.read_pmc = model_read_pmc;
    pv_ops.cpu.cpuid = model_cpuid;
    /* An Arm state, which is free here and comes before the driver's own. */
    return cpuhp_setup_state(CPUHP_AP_IRQ_GIC_STARTING, "mcsim:starting", cpu_starts, NULL)
               ?: register_module_notifier(&module_notifier);
}

const struct front amd_msr_front = {amd_attach, umc_is_running, umc_count, counters_show};
