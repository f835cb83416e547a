/* SPDX-License-Identifier: BSD-3-Clause */
/* Discovery on sysfs trees: the right table, and each physical counter in a sum exactly once. */
#include "discovered.h"

#define SCALED(name, terms, scale)                                                                 \
    ("events/" name), terms, ("events/" name ".scale"), scale, ("events/" name ".unit"), "MiB"
#define LINES(name, terms) SCALED(name, terms, "6.103515625e-5")

#define CAS_COUNTS                                                                                 \
    LINES("cas_count_read", "event=4,umask=0x0f"), LINES("cas_count_write", "event=4,umask=0x30")
#define ICX_FREE LINES("read", "event=0xff,umask=0x20"), LINES("write", "event=0xff,umask=0x21")
#define CLIENT_FREE                                                                                \
    LINES("data_read", "event=0xff,umask=0x20"), LINES("data_write", "event=0xff,umask=0x30")

static void check_two_kinds_of_pmu(void)
{
    start("01", NULL);
    tree_pmus("uncore_imc_free_running", 0, 0, "0-1", FILES(FORMATS, ICX_FREE));
    discover_intel(ICX);
    expect_boxes("0/0=imc_free_running_0@0 1/0=imc_free_running_0@1",
                 "Ice Lake with free-running PMUs alone uses them");
    expect_event("WRITE_BYTES", "WRITE_BYTES 64:0x21ff", "through their aliases");
    tree_pmus("uncore_imc", 0, 0, "0-1", FILES(FORMATS, CAS_COUNTS));
    discover_intel(ICX);
    expect_boxes("0/0=imc_0@0 1/0=imc_0@1", "with both kinds, the channels alone");
    discover_intel(UNKNOWN);
    expect_boxes("0/0=imc_0@0 1/0=imc_0@1", "and so does an unknown CPU");

    start("0", NULL);
    tree_pmus("uncore_imc_free_running", 0, 0, "0",
              FILES(FORMATS, "events/rpq_cycles", "event=0xff,umask=0x20"));
    expect_refusal(discover_intel(SPR), "no uncore_imc PMU", "Sapphire Rapids' count no traffic");

    start("0", NULL);
    tree_pmus("uncore_imc", 0, 1, "0", FILES("format/event", "config:0-7"));
    expect_refusal(discover_intel(ALDER_LAKE), "no uncore_imc_free_running PMU",
                   "Alder Lake's uncore_imc is not the older clients'");
    tree_pmus("uncore_imc_free_running", 0, 1, "0", FILES(FORMATS, CLIENT_FREE));
    discover_intel(ALDER_LAKE);
    expect_boxes("0/0=imc_free_running_0@0 0/1=imc_free_running_1@0", "it uses the others");
}

static void check_numbering(void)
{
    start("0033", NULL);
    tree_pmus("uncore_imc", 10, 10, "0,2", NULL);
    tree_pmus("uncore_imc", 1, 2, "0,2", NULL);
    tree_pmus("uncore_imc", 4, 4, "2", NULL);
    tree_pmus("uncore_imc_x", 5, 5, "0,2", NULL);
    discover_intel(GNR);
    expect_boxes(
        "0/1=imc_1@0 0/2=imc_2@0 0/10=imc_10@0 3/1=imc_1@2 3/2=imc_2@2 3/4=imc_4@2 3/10=imc_10@2",
        "gaps among PMUs and sockets stay, and a box may be on one socket only");
    expect_event("READS:socket=0:channel=4", "choose from 1, 2, 10", "where alone it can be named");
    expect_event("READS", "READS 1:0xcf05 1:0xcf06", "Granite Rapids sums two sub-channels");

    start("000011", "001101");
    tree_pmus("uncore_imc", 0, 1, "0,2,4-5", NULL);
    discover_intel(SKX);
    expect_boxes("0/0=imc_0@0 0/1=imc_0@2 0/2=imc_1@0 0/3=imc_1@2 1/0=imc_0@4 1/1=imc_0@5 "
                 "1/2=imc_1@4 1/3=imc_1@5",
                 "each die has its own boxes");
    expect_event("uncore_imc_1/cas_count_read/", "several channels", "so a PMU is not one channel");

    start("0011", "0123");
    tree_pmus("uncore_imc", 0, 2, "0-3", NULL);
    tree_write("0-1,3", TREE_PMUS "uncore_imc_1/cpumask");
    discover_intel(SKX);
    expect_boxes("0/0=imc_0@0 0/1=imc_0@1 0/2=imc_1@0 0/3=imc_1@1 0/4=imc_2@0 0/5=imc_2@1 "
                 "1/0=imc_0@2 1/1=imc_0@3 1/3=imc_1@3 1/4=imc_2@2 1/5=imc_2@3",
                 "a die that lacks a channel does not renumber the others");

    start("00", "00");
    tree_pmus("uncore_imc", 0, 0, "0-1", NULL);
    discover_intel(SKX);
    expect_boxes("0/0=imc_0@0", "two CPUs of one die read the same box");
}

static void check_spare_and_unnamed_boxes(void)
{
    start("0", NULL);
    tree_pmus("uncore_imc", 0, 11, "0", NULL);
    discover_intel(ICX);
    expect_event("READS:channel=12", "choose from 0, 1, 3, 4, 6, 7, 9, 10",
                 "Ice Lake's third PMUs are not offered as channels");
    tap_is_int((long long)machine.n_boxes, 12, "but a sum cannot miss traffic on them");
    expect_event("CAS_COUNT_RD:MBOX2C0", "UNC_M_CAS_COUNT:RD:channel=3 1:0xf04",
                 "LIKWID skips them");
    discover_intel(ICE_LAKE_D);
    expect_event("READS:channel=12", "choose from 0, 1, 2, 3,", "Ice Lake-D uses them");
    expect_event("CAS_COUNT_RD:MBOX2C0", "UNC_M_CAS_COUNT:RD:channel=2 1:0xf04", "as LIKWID knows");
    tap_ok(!memctl_machine_note(&machine, 0), "and its sums lack nothing");

    start("0", NULL);
    tree_pmus("uncore_imc", 0, 7, "0", NULL);
    discover_intel(ICX);
    expect_event("READS:channel=8", "choose from 0, 1, 2, 3, 4, 5, 6, 7",
                 "a kernel with two PMUs to a controller has none to spare");
    expect_description("READS", "the sums lack a third", "and may miss a channel");

    start("0", NULL);
    tree_pmus("uncore_type_6", 0, 1, "0", FILES(FORMATS));
    tree_pmus("uncore_type_60", 0, 0, "0", NULL);
    discover_intel(GNR);
    expect_boxes("0/0=type_6_0@0 0/1=type_6_1@0", "an old kernel's names for the channels count");
    expect_event("uncore_type_6_1/event=6,umask=0xcf/",
                 "UNC_M_CAS_COUNT_SCH1:RD:channel=1 1:0xcf06", "in perf's syntax too");
    expect_event("uncore_imc_1/config=0x100cf05/", "would drop bits 0x1000000",
                 "without the bits that its generic driver has no format for");
    tap_is_int(discover_intel(UNKNOWN), MEMCTL_ABSENT,
               "on an unlisted CPU, type 6 may be anything");

    start("0011", NULL);
    tree_pmus("uncore_imc", 0, 0, "0,2", NULL);
    tree_write("1", TREE_CPUS "online");
    discover_intel(SKX);
    expect_boxes("0/0=imc_0@0 1/0=imc_0@2", "a container's list of its own CPUs hides no box");
}

static void check_fabric(void)
{
    start("0011", "0123");
    tree_pmus("amd_df", -1, -1, "0,2", NULL);
    discover("AuthenticAMD", 0x19, 0x01);
    if (!tap_is_int((long long)machine.n_boxes, 16, "Milan's one PMU is 8 channels to a socket"))
        return;
    /* perf's amdzen3 list has dram_channel_data_controller_7 as event 0x1c7, umask 0x38. */
    tap_is_int((long long)machine.boxes[15].base_config | 0x3807, 0x1000038c7,
               "the last of which takes bit 32");
    expect_event("TOTAL_BYTES", "TOTAL_BYTES 64:0x3807", "a total takes one counter");
    expect_event("amd_df/event=0x1c7,umask=0x38/", "DF_DRAM_REQUESTS:ALL:channel=7 1:0x3807",
                 "perf's event code names a channel");
    expect_event("amd_df/event=0x7,umask=0x38/", "DF_DRAM_REQUESTS:ALL:channel=0 1:0x3807",
                 "even the first");
    expect_event("amd_df/event=0x7c7,umask=0x2/", "there is no DRAM channel 31",
                 "the fabric's other events are refused");
    expect_description("TOTAL_BYTES", "estimated", "its description calls it an estimate");
    expect_caveat("TOTAL_BYTES", NULL, "the total has two sources");
    expect_caveat("READ_BYTES", "only DCPerf", "and reads and writes have one");

    discover("AuthenticAMD", 0x19, 0x11);
    expect_event("TOTAL_BYTES", "TOTAL_BYTES 64:0xf00fe1f 64:0xf00ff1f",
                 "Zen 4 without amd_umc uses the fabric");
    expect_description("READS", "too old for amd_umc", "and says why");
    expect_caveat("DF_READ_BEATS:ALL", "Zen 5 only", "its mask for any socket is inferred");
    expect_caveat("DF_WRITE_BEATS:ALL", "Zen 5 only", "for writes too");
    discover("AuthenticAMD", 0x1a, 0x02);
    expect_caveat("DF_READ_BEATS:ALL", NULL, "Zen 5's is published");
    tree_pmus("amd_umc", 0, 0, "0", NULL);
    tree_pmus("amd_umc", 1, 1, "2", NULL);
    discover("AuthenticAMD", 0x19, 0x11);
    expect_boxes("0/0=umc_0@0 1/0=umc_1@2", "the two are never added");
}

static void expect_cpu(size_t box, int expected, const char *what)
{
    int cpu = MEMCTL_ANY;

    memctl_discover_cpu_of(&machine, &machine.boxes[box], &cpu);
    tap_is_int(cpu, expected, "%s", what);
}

static void check_amd(void)
{
    start("001-", "010-");
    tree_pmus("amd_umc", 8, 9, "0", NULL);
    tree_pmus("amd_umc", 10, 12, "2", NULL);
    discover("AuthenticAMD", 25, 17);
    expect_boxes("0/0=umc_8@0 0/1=umc_9@0 1/0=umc_10@2 1/1=umc_11@2 1/2=umc_12@2",
                 "amd_umc_N is numbered across sockets");
    expect_event("amd_umc_11/event=0xa,rdwrmask=2/", "UMC_CAS_CMD:WR:socket=1:channel=1 1:0x20a",
                 "so its number gives the socket too");
    tap_is_int(machine.boxes[0].at.die, MEMCTL_ANY, "it is not on its CPU's die");

    tree_cpus("00-1", "01-1");
    tree_write("3", TREE_PMUS "amd_umc_10/cpumask");
    expect_cpu(2, 3, "hotplug may move a UMC to another die, and to a CPU that was offline");
    tree_cpus("00--", "01--");
    tree_pmus("amd_umc", 10, 12, "", NULL);
    expect_cpu(2, MEMCTL_ANY, "or leave it without any");
    tap_contains(memctl_reason(), "socket 1 has no CPU online", "which the reason says");

    discover("AuthenticAMD", 26, 2);
    expect_event("READS", "no CPU that can read amd_umc_1",
                 "an empty cpumask forbids the whole sum");
    expect_event("READS:socket=0", "READS:socket=0 1:0x10a", "but not one socket's");
    expect_event("READS:socket=local", "READS:socket=local 1:0x10a", "nor the local one's");
    expect_event("ELAPSED_NS", "ELAPSED_NS", "nor the time");
    discover("AuthenticAMD", 26, 0x50);
    expect_table("AMD Zen 6", "Zen 6 is not taken for Zen 5");
}

static void check_nodes(void)
{
    start("0011", NULL);
    tree_pmus("uncore_imc", 0, 0, "0,2", NULL);
    list_nodes("0-3,7", "0-3,7");
    add_node(0, "0", 0);
    add_node(1, "1", 1);
    add_node(2, "2", 2);
    add_node(3, "3", 3);
    add_node(7, "", MEMCTL_ANY);
    discover_intel(SPR);
    expect_boxes("0/0=imc_0@0 1/0=imc_0@2", "sub-NUMA nodes are not sockets");
    expect_event("READS", "READS 1:0xcf05", "nor is a node without CPUs");
}

static void end_with_null_byte(const char *file)
{
    MEMCTL_TEXT(path, MEMCTL_PATH_SIZE);

    memctl_text_add(&path, "%s%s", tree_root, file);

    FILE *stream = fopen(path.data, "a");

    tree_must(stream && fputc('\0', stream) == 0 && fclose(stream) == 0, path.data);
}

/* As on real machines with kernels that also lack has_memory. */
static void check_old_kernels(void)
{
    static const char *const files[] = {
        TREE_NODES "online",           TREE_NODES "has_normal_memory",
        TREE_NODES "node1/cpulist",    TREE_CPUS "cpu1/topology/physical_package_id",
        TREE_PMUS "uncore_imc_0/type", TREE_PMUS "uncore_imc_0/cpumask"};

    start("01", NULL);
    tree_pmus("uncore_imc", 0, 0, "0-1", NULL);
    tree_write("0-1", TREE_NODES "online");
    tree_write("0-1", TREE_NODES "has_normal_memory");
    add_node(0, "0", 0);
    add_node(1, "1", 1);
    for (size_t i = 0; i < MEMCTL_COUNT(files); i++) {
        end_with_null_byte(files[i]);
        discover_intel(HSWEP);
        expect_event("READS:node=1", "READS:node=1 1:0x304", files[i]);
    }
    tree_write("0-", TREE_NODES "online");
    expect_refusal(discover_intel(HSWEP), "node/online: '0-' is not", "a bad list's file is named");
}

static void check_aliases(void)
{
    MEMCTL_TEXT(text, 512);

    start("0", NULL);
    tree_pmus("uncore_imc", 0, 0, "0",
              FILES("format/event", "config:0-7,32-35", "format/later", "config3:0-63",
                    SCALED("cas_count_read", "event=0x1a4", "3.0517578125e-5"),
                    "events/cas_count_write", "event=0x1a5", "events/row-miss", "event=7",
                    "events/asks", "event=?"));
    expect_refusal(discover_intel(UNKNOWN), "unknown CPU (GenuineIntel family 6 model 250)",
                   "an alias without a scale is not guessed at");
    tree_pmus("uncore_imc", 0, 0, "0", FILES(LINES("cas_count_write", "event=0x1a5")));
    if (!tap_is_int(discover_intel(UNKNOWN), MEMCTL_OK, "with one, an unknown CPU works"))
        return;
    expect_event("TOTAL_BYTES", "TOTAL_BYTES 32:0x1000000a4 64:0x1000000a5",
                 "by the kernel's scales and split formats");
    expect_event("uncore_imc/row-miss/", "ROW_MISS 1:0x7", "its other aliases are native events");
    expect_event("uncore_imc/config=0x100/", "valid bits are 0xf000000ff",
                 "the formats give the valid bits");
    expect_event("ROW_HITS", "has no event", "it has no row events");
    memctl_describe_entry(core->catalog, &core->catalog->entries[2], &text);
    tap_contains(text.data, "from the kernel's aliases: 32 x cas_count_read",
                 "descriptions say so");
}

static void check_other_aliases(void)
{
    start("0", NULL);
    tree_pmus("uncore_imc", 0, 0, "0",
              FILES(FORMATS, LINES("cas_count_read_sch0", "event=5"),
                    LINES("cas_count_read_sch1", "event=6"),
                    LINES("cas_count_write_sch0", "event=7")));
    tap_is_int(discover_intel(UNKNOWN), MEMCTL_ABSENT, "one sub-channel of two is not enough");
    tree_pmus("uncore_imc", 0, 0, "0", FILES(LINES("cas_count_write_sch1", "event=8")));
    discover_intel(UNKNOWN);
    expect_event("WRITE_BYTES", "WRITE_BYTES 64:0x7 64:0x8", "both are summed");

    start("0", NULL);
    tree_pmus("uncore_imc", -1, -1, "0",
              FILES(FORMATS, LINES("data_reads", "event=1"), LINES("data_writes", "event=2")));
    discover_intel(UNKNOWN);
    expect_boxes("0/0=imc@0", "a PMU without a number is channel 0");
    expect_event("READ_BYTES", "READ_BYTES 64:0x1", "the older clients' aliases are known");
    tap_ok(machine.kinds[0].type->wrap_ms > 0, "and their counters are watched for wraps");

    start("0", NULL);
    tree_pmus("uncore_imc_free_running", 0, 1, "0", FILES(FORMATS, CLIENT_FREE));
    discover_intel(UNKNOWN);
    expect_event("WRITES", "WRITES 1:0x30ff", "and the newer ones'");
}

static void check_broken_trees(void)
{
    start("0-", NULL);
    expect_refusal(discover_intel(HSWEP), "sudo modprobe intel-uncore",
                   "a missing driver is named");
    tree_pmus("uncore_imc", 0, 1, "0", NULL);
    tree_write("0-1", TREE_PMUS "uncore_imc_1/cpumask");
    expect_refusal(discover_intel(HSWEP), "CPU 1 serves a memory controller but is not online",
                   "no box is dropped for an offline CPU");
    tree_write("0,", TREE_PMUS "uncore_imc_1/cpumask");
    expect_refusal(discover_intel(HSWEP), "uncore_imc_1/cpumask: '0,' is not a rising list",
                   "nor for a bad cpumask");
    tree_write("0", TREE_PMUS "uncore_imc_1/cpumask");
    tree_write("0", TREE_PMUS "uncore_imc_2/cpumask");
    expect_refusal(discover_intel(HSWEP), "uncore_imc_2/type does not exist",
                   "nor for a missing file");
}

static void check_targets(void)
{
    expect_on_target("icx", "uncore_imc_10/cas_count_read/",
                     "UNC_M_CAS_COUNT:RD:channel=10 1:0xf04",
                     "a target has every number that its driver gives");
    expect_on_target("zen5", "amd_umc_23/event=0/", "UMC_MEM_CLK:socket=1:channel=11 1:0",
                     "on both sockets");
    expect_on_target("client", "uncore_imc_0/data_reads/", "has no uncore_imc_0", "and no other");
    expect_on_target("client-fr", "uncore_imc_free_running/event=0xff,umask=0x21/",
                     "no published event", "a free-running PMU has only its own counters");
    expect_on_target("ivbep", "uncore_imc/event=4,inv,thresh=1/", "sets bits 0x800000",
                     "Ivy Bridge-EP's driver would drop the invert bit");
    expect_on_target("spr", "uncore_imc/event=0x19,umask=0x101/", "sets bits 0x100000000",
                     "Sapphire Rapids' driver would drop the high part of its split mask");
    expect_on_target("skx", "uncore_imc/event=0xff,umask=1/", "dedicated counter",
                     "0xff is the fixed counter alone");
    expect_on_target("hswep", "uncore_imc/clockticks/", "UNC_M_DCLOCKTICKS 1:0",
                     "which the alias clockticks is not on Haswell-EP");
}

int main(void)
{
    check_two_kinds_of_pmu();
    check_numbering();
    check_spare_and_unnamed_boxes();
    check_amd();
    check_fabric();
    check_nodes();
    check_old_kernels();
    check_aliases();
    check_other_aliases();
    check_broken_trees();
    check_targets();
    return finish();
}
