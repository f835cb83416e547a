/* SPDX-License-Identifier: BSD-3-Clause */
/* Discovery of Arm and POWER machines on sysfs trees, in the cases that the lab does not show. */
#include "discovered.h"

#define DEVICES "/sys/bus/platform/devices/"
#define MIDR TREE_CPUS "cpu0/regs/identification/midr_el1"

/* Two sockets of two CPUs, with numbers such as an Arm server's firmware gives. */
static void start_arm(void)
{
    start("0011", NULL);
    for (int cpu = 0; cpu < 4; cpu++)
        tree_write(cpu < 2 ? "9872" : "60", TREE_CPUS "cpu%d/topology/physical_package_id", cpu);
}

static void add_pmu(const char *name, const char *cpumask, const char *const *files)
{
    tree_pmus(name, -1, -1, cpumask, files);
}

/* Expects the table's name, and each box as socket/channel=PMU. */
static void expect_machine(const char *expected, const char *what)
{
    MEMCTL_TEXT(found, 1024);

    memctl_text_add(&found, "%s",
                    discover("", 0, 0) == MEMCTL_OK ? core->machine->controller->name
                                                    : memctl_reason());
    for (size_t i = 0; core && i < core->machine->n_boxes; i++) {
        const struct memctl_box *box = &core->machine->boxes[i];

        memctl_text_add(&found, " %d/%d=%s", box->at.socket, box->at.channel, box->pmu);
    }
    tap_is_str(found.data, expected, "%s", what);
}

static void expect_reason(const char *part, const char *what)
{
    expect_refusal(discover("", 0, 0), part, what);
}

static void test_identifiers(void)
{
    start_arm();
    tree_pmus("nvidia_scf_pmu", 0, 0, "0", FILES("identifier", "2cf0036b"));
    tree_pmus("nvidia_scf_pmu", 1, 1, "2", FILES("identifier", "2cf0036b"));
    expect_machine("grace 60/0=nvidia_scf_pmu_1 9872/0=nvidia_scf_pmu_0", "Grace");
    tree_write("2cf0136b", TREE_PMUS "nvidia_scf_pmu_1/identifier");
    expect_reason("neither Grace's identifier nor Vera's", "one digit differs on one socket");
    tree_write("2cf2036b", TREE_PMUS "nvidia_scf_pmu_1/identifier");
    expect_reason("Vera needs a newer kernel", "Vera under Grace's name");
    start_arm();
    tree_pmus("nvidia_uncore_pmu", 0, 0, "0", FILES("identifier", "2cf2036b"));
    expect_reason("Vera needs a newer kernel", "Vera under the driver's general name");
}

static void test_sockets_in_names(void)
{
    const char *const *aliases = FILES("events/clkdiv2_rdwr", "config2=0x290");

    start_arm();
    add_pmu("arm_dmc620_50008c000", "0", aliases);
    add_pmu("arm_dmc620_10008a000", "0", aliases);
    add_pmu("arm_dmc620_100089000", "0", aliases);
    expect_machine("altra 60/0=arm_dmc620_50008c000 9872/0=arm_dmc620_100089000 "
                   "9872/1=arm_dmc620_10008a000",
                   "an address gives the socket's rank, and orders the channels");

    start_arm();
    tree_write("20", TREE_PMUS "arm_dmc620_50008c000/type");
    tree_write(aliases[1], TREE_PMUS "arm_dmc620_50008c000/%s", aliases[0]);
    expect_machine("altra 60/0=arm_dmc620_50008c000", "so it needs no cpumask, which came late");
}

static void test_dies_in_names(void)
{
    const char *const *aliases = FILES("events/flux_rd", "config=0x84");

    start_arm();
    add_pmu("hisi_sccl11_ddrc0_0", "3", aliases);
    add_pmu("hisi_sccl9_ddrc5_1", "2", aliases);
    add_pmu("hisi_sccl1_ddrc0_0", "0", aliases);
    add_pmu("hisi_sccl1_l3c0", "0", aliases);
    expect_machine("kunpeng-v2 60/0=hisi_sccl9_ddrc5_1 60/1=hisi_sccl11_ddrc0_0 "
                   "9872/0=hisi_sccl1_ddrc0_0",
                   "die 9 comes before die 11, and a cache is no controller");
}

static void test_meshes(void)
{
    const char *const *aliases = FILES("events/hnf_mc_reqs", "type=0x5,eventid=0xd");

    start_arm();
    tree_pmus("arm_cmn", 0, 0, "2", aliases);
    tree_pmus("arm_cmn", 1, 1, "0", aliases);
    expect_machine("cmn 60/0=arm_cmn_0 9872/0=arm_cmn_1", "a mesh without an identifier");
    tree_write("0", TREE_PMUS "arm_cmn_0/cpumask");
    expect_reason("does not say which socket", "both sockets' meshes on one CPU");
    tree_write("type=0x200,eventid=0xd", TREE_PMUS "arm_cmn_0/events/hns_mc_reqs_local_all");
    expect_reason("HN-F or HN-S", "a mesh with both kinds of home node");
}

#define MC3_READS TREE_PMUS "nest_mcs23_imc/events/PM_MCS_128B_RD_DATA_BLOCKS_MC3_CHAN01"

static void add_power10(const char *scale)
{
    start_arm();
    add_pmu("nest_mcs23_imc", "0,2", FILES("format/event", "config:0-61"));
    for (int i = 0; i < 4; i++) {
        const char *const names[] = {"128B_RD", "64B_WR"};
        const char *const codes[] = {"event=0x90", "event=0x98", "event=0xb0", "event=0xd0"};
        MEMCTL_TEXT(path, 256);

        memctl_text_add(&path, TREE_PMUS "nest_mcs23_imc/events/PM_MCS_%s_DATA_BLOCKS_MC%d_CHAN01",
                        names[i % 2], 2 + i / 2);
        tree_write(codes[i], "%s", path.data);
        tree_write(scale, "%s.scale", path.data);
    }
}

static void test_scales(void)
{
    add_power10("256");
    expect_machine("power10 60/2=nest_mcs23_imc 60/3=nest_mcs23_imc 9872/2=nest_mcs23_imc "
                   "9872/3=nest_mcs23_imc",
                   "each pair of aliases is a channel");
    tap_is_int(core ? (long long)core->machine->boxes[1].codes[1] : 0, 0xd0, "with its own codes");
    expect_event("READ_BYTES", "READ_BYTES 32768:0",
                 "reads are 128 bytes times the firmware's scale");
    expect_event("WRITE_BYTES", "WRITE_BYTES 16384:0x1", "and writes 64");
    tree_write("512", MC3_READS ".scale");
    expect_reason("differs from the other channels'", "scales that differ");
    add_power10("1.2207e-4");
    expect_reason("is not a whole number", "a scale of another form");
    add_power10("4096");
    tree_write("MiB", MC3_READS ".unit");
    expect_reason("without a unit", "a scale with a unit");
    add_power10("4096");
    tree_write("event=0x10",
               TREE_PMUS "nest_mcs23_imc/events/PM_MCS_64B_WR_DATA_BLOCKS_MC4_CHAN01");
    tree_write("4096",
               TREE_PMUS "nest_mcs23_imc/events/PM_MCS_64B_WR_DATA_BLOCKS_MC4_CHAN01.scale");
    expect_reason("only one direction", "writes without reads");
}

static void test_refusals(void)
{
    static const char *const cases[][2] = {
        {"ali_drw_21000", "Yitian 710"},
        {"uncore_dmc_0", "ThunderX2"},
        {"mrvl_ddr_pmu_87e1c0", "CN10K"},
        {"mac_iod0_mac1_ch0", "MONAKA"},
        {"imx9_ddr0", "i.MX"},
        {"meson_ddr_bw", "Amlogic"},
        {"nest_mcs0_imc", "POWER8"},
        {"nest_mcs01_imc", "nest_mba"},
        {"hv_24x7", "PowerVM"},
    };

    for (size_t i = 0; i < MEMCTL_COUNT(cases); i++) {
        start_arm();
        add_pmu(cases[i][0], "0", NULL);
        expect_reason(cases[i][1], cases[i][0]);
    }
    start_arm();
    tree_write("0x00000000461f0010", MIDR);
    expect_reason("A64FX", "A64FX, by its core");
    tree_write("0x00000000411fd401", MIDR);
    expect_reason("metal instances", "an Arm machine that shows nothing");
}

static void test_drivers(void)
{
    static const char *const cases[][2] = {
        {"ARMHC600:00", "CONFIG_ARM_CMN"},
        {"HISI0234:07", "CONFIG_HISI_PMU"},
        {"ARMHD620:00", "CONFIG_ARM_DMC620_PMU"},
        {"arm-cs-arch-pmu.0", "CONFIG_ARM_CORESIGHT_PMU_ARCH_SYSTEM_PMU"},
    };

    for (size_t i = 0; i < MEMCTL_COUNT(cases); i++) {
        start_arm();
        tree_write("", DEVICES "%s/uevent", cases[i][0]);
        expect_reason(cases[i][1], cases[i][0]);
        tree_write("", DEVICES "%s/driver/uevent", cases[i][0]);
        expect_reason("unknown CPU", "but not once a driver has taken it");
    }
}

static void test_targets(void)
{
    expect_on_target("cmn", "READ_BYTES", "portable events are TOTAL_BYTES, ELAPSED_NS",
                     "a mesh has only a total");
    expect_on_target("grace", "READ_BYTES", "READ_BYTES 32:0x1a5",
                     "Grace reads 32 bytes at a time");
    expect_description("READ_BYTES", "CPU traffic only", "and says whose");
    expect_on_target("kunpeng", "hisi_sccl7_ddrc1/flux_rd/", "FLUX_RD:socket=1:channel=5 1:0x1",
                     "a PMU's name gives its place");
    expect_event("hisi_sccl*_ddrc*/event=1/", "FLUX_RD 1:0x1", "the pattern means all");
    expect_event("hisi_sccl2_ddrc1/flux_rd/", "this machine has no hisi_sccl2_ddrc1",
                 "a die that is not there");
    expect_on_target("power10", "nest_mcs23_imc/PM_MCS_64B_WR_DATA_BLOCKS_MC3_CHAN01/",
                     "PM_MCS_64B_WR_DATA_BLOCKS:channel=3 1:0x1", "an alias gives its channel");
    expect_event("nest_mcs01_imc/PM_MCS_64B_WR_DATA_BLOCKS_MC3_CHAN01/", "two channels",
                 "but not on another PMU");
    expect_event("nest_mcs01_imc/event=1/", "the firmware chooses the codes",
                 "a code is not taken for an index");
}

/* Altra's driver would rotate the counters of a pass apart, so multiplexing makes no room there. */
static void test_no_groups(void)
{
    struct memctl_request *requests[MEMCTL_MAX_COUNTERS + 1] = {NULL};
    struct memctl_plan_input input = {(const struct memctl_request *const *)requests,
                                      MEMCTL_MAX_COUNTERS, true, MEMCTL_ANY, MEMCTL_ANY};

    expect_on_target("altra", "READS", "READS 1:0x1", "Altra's reads");
    expect_caveat("CLKDIV2_RDWR:RD", "one user's script", "rest on one source by any name");
    for (size_t i = 0; i < MEMCTL_COUNT(requests); i++) {
        MEMCTL_TEXT(name, 64);

        memctl_text_add(&name, "arm_dmc620_*/event=%zu,clkdiv2=1/", i);
        tree_must(memctl_parse(core->catalog, name.data, &requests[i]) == MEMCTL_OK, name.data);
    }
    tap_is_int(memctl_plan_check(&machine, &input), MEMCTL_OK, "eight events fit");
    input.n++;
    expect_refusal(memctl_plan_check(&machine, &input), "cannot take turns together",
                   "nine do not");
    for (size_t i = 0; i < MEMCTL_COUNT(requests); i++)
        free(requests[i]);
}

static void test_caveats(void)
{
    expect_on_target("power9", "READ_BYTES", "READ_BYTES 64:0", "POWER9's reads");
    expect_caveat("READ_BYTES", "may be twice too high", "are in doubt");
    expect_on_target("cmn", "TOTAL_BYTES", "TOTAL_BYTES 64:0xd0005 -64:0xc0005", "HN-F's total");
    expect_caveat("TOTAL_BYTES", NULL, "has two sources");
    expect_on_target("cmn-hns", "TOTAL_BYTES", "TOTAL_BYTES 64:0xd0200 -64:0xc0200", "HN-S's");
    expect_caveat("TOTAL_BYTES", "only AWS", "has one");
}

int main(void)
{
    test_identifiers();
    test_sockets_in_names();
    test_dies_in_names();
    test_meshes();
    test_scales();
    test_refusals();
    test_drivers();
    test_targets();
    test_no_groups();
    test_caveats();
    return finish();
}
