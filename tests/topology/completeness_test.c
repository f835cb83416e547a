/* SPDX-License-Identifier: BSD-3-Clause */
/* What a sum covers, on sysfs trees: every socket with memory, each kind of memory, and nodes. */
#include "discovered.h"

/* Each box's node, in the order of the boxes; or a part of the reason why there are none. */
static void expect_nodes(const char *expected, const char *what)
{
    MEMCTL_TEXT(nodes, 256);

    for (size_t i = 0; i < machine.n_boxes; i++)
        memctl_text_add(&nodes, "%d", machine.boxes[i].at.node);
    if (memctl_machine_check_nodes(&machine) == MEMCTL_OK)
        tap_is_str(nodes.data, expected, "%s", what);
    else
        tap_contains(memctl_reason(), expected, "%s", what);
}

static void expect_note(const char *expected, const char *what)
{
    const char *note = machine.controller ? memctl_machine_note(&machine, 0) : memctl_reason();

    tap_is_str(note ? note : "", expected, "%s", what);
}

static void expect_qualifiers(const char *expected)
{
    MEMCTL_TEXT(all, 256);

    for (size_t i = 0;; i++) {
        MEMCTL_TEXT(name, 128);

        if (!memctl_describe_qualifier(core->catalog, core->catalog->entries, i, &name, NULL))
            break;
        memctl_text_list(&all, "%s", name.data);
    }
    tap_is_str(all.data, expected, "PAPI's listing offers the qualifiers that matter here");
}

/* One node for each argument, which is its list of CPUs. */
static void make_nodes(const char *const *cpus)
{
    MEMCTL_TEXT(all, 16);
    int n = 0;

    for (; cpus[n]; n++)
        add_node(n, cpus[n], MEMCTL_ANY);
    memctl_text_add(&all, "0-%d", n - 1);
    list_nodes(all.data, all.data);
}

static void set_size(int node, int gib)
{
    MEMCTL_TEXT(line, 64);

    memctl_text_add(&line, "Node %d MemTotal:  %d kB", node, gib << 20);
    tree_write(line.data, TREE_NODES "node%d/meminfo", node);
}

static void check_socket_without_boxes(void)
{
    start("0011", NULL);
    tree_pmus("amd_umc", 0, 1, "0", NULL);
    discover("AuthenticAMD", 25, 17);
    expect_event("READS", "leave out socket 1, which has memory",
                 "without NUMA, a socket without boxes may have memory");
    make_nodes(FILES("0-3"));
    discover("AuthenticAMD", 25, 17);
    expect_event("READS:node=0", "leave out socket 1", "so a node that spans it is refused too");

    make_nodes(FILES("0-1", "2-3"));
    discover("AuthenticAMD", 25, 17);
    expect_event("READS:channel=1", "leave out socket 1", "as is any sum if its node has memory");
    expect_event("READS:socket=0", "READS:socket=0 1:0x10a", "but not the other socket's");
    expect_event("READS:node=0", "READS:node=0 1:0x10a", "nor the other node's");
    list_nodes("0-1", "0");
    discover("AuthenticAMD", 25, 17);
    expect_event("READS", "READS 1:0x10a", "a socket without memory needs no box");

    start("01", NULL);
    tree_pmus("uncore_imc", 0, 0, "0-1", NULL);
    discover_intel(SKX);
    machine.n_boxes--;
    expect_event("READS", "leave out socket 1", "the probe cannot drop a socket unnoticed");

    start("0011", "0123");
    tree_pmus("uncore_imc", 0, 0, "0-2", NULL);
    discover_intel(SKX);
    expect_event("READS", "leave out a die of socket 1", "nor may one of its dies be missing");
    expect_event("READS:socket=1", "leave out a die of socket 1", "even from that socket's sum");
    expect_event("READS:socket=1:channel=0", "READS:socket=1:channel=0 1:0x304",
                 "though its channels count");
}

static void check_uncounted_memory(void)
{
    start("01", NULL);
    tree_pmus("uncore_imc", 0, 0, "0-1", NULL);
    make_nodes(FILES("0", "1"));
    discover_intel(GNR);
    expect_note("", "a machine with DDR alone has no note");
    expect_event("READS:memory=ddr", "READS:memory=ddr 1:0xcf05 1:0xcf06", "and takes :memory=ddr");
    expect_event("READS:memory=hbm", "no counters for ':memory=hbm'", "but not HBM");
    expect_event("READS:memory=cxl", "needs ddr or hbm", "nor any other");

    make_nodes(FILES("0", "1", "", ""));
    list_nodes("0-3", "0-2");
    discover_intel(GNR);
    expect_note("Not counted: this machine's memory without CPUs (HBM, CXL or a GPU's) in NUMA "
                "node 2.",
                "a node without CPUs is named, if it has memory");
    tree_write("", "/sys/bus/cxl/devices/mem0/serial");
    tree_write("", "/sys/bus/nd/devices/nmem0/state");
    tree_pmus("uncore_hbm", 0, 0, "0-1", NULL);
    discover_intel(GNR);
    expect_note("Not counted: this machine's HBM, persistent memory (Optane), CXL memory.",
                "and so is each kind that the kernel shows");
    expect_description("TOTAL_BYTES", "Not counted: this machine's HBM", "in descriptions too");

    start("0", NULL);
    tree_pmus("uncore_imc", 0, 0, "0", NULL);
    make_nodes(FILES("0"));
    tree_write("1", TREE_NODES "node0/memory_side_cache/index1/size");
    discover_intel(SKX);
    expect_description("READS", "Optane's Memory Mode", "DRAM that is a cache has a note");
}

static void start_xeon_max(const char *hbm_pmu)
{
    start("01", NULL);
    tree_pmus("uncore_imc", 0, 0, "0-1", NULL);
    tree_pmus(hbm_pmu, 0, 1, "0-1", FILES(FORMATS));
}

static void check_xeon_max(void)
{
    start_xeon_max("uncore_type_14");
    make_nodes(FILES("0", "1", "", ""));
    tree_write("", TREE_NODES "node3/access0/initiators/node0");
    tree_write("", TREE_NODES "node2/access0/initiators/node1");
    discover_intel(SPR);
    expect_note("", "in flat mode nothing is left out");
    expect_event("READ_BYTES", "READ_BYTES 64:0xcf05 32:0xcf05", "a sum covers both memories");
    expect_event("READ_BYTES:memory=HBM", "READ_BYTES:memory=hbm 32:0xcf05", "unless one is named");
    expect_event("READ_BYTES:channel=1", "READ_BYTES:channel=1 32:0xcf05", "or has the channel");
    expect_event("UNC_M_CAS_COUNT:RD:memory=hbm", "this event has no counters", "a native one");
    expect_qualifiers("READS:socket=0, READS:channel=0, READS:once, READS:group=1, READS:node=0, "
                      "READS:memory=hbm");
    expect_nodes("013322", "the HBM has the nodes that the firmware puts beside the sockets");
    expect_event("READ_BYTES:node=0", "READ_BYTES:node=0 64:0xcf05", "so a node is DDR");
    expect_event("READ_BYTES:node=3", "READ_BYTES:node=3 32:0xcf05", "or HBM");
    tree_write("", TREE_NODES "node2/access0/initiators/node0");
    discover_intel(SPR);
    expect_nodes("does not say which NUMA node is the HBM", "two such nodes are not guessed at");
    tree_pmus("uncore_type_14", 0, 1, "0", NULL);
    discover_intel(SPR);
    expect_event("READS", "socket 1, which has memory but no HBM channel", "a socket needs both");

    start_xeon_max("uncore_hbm");
    make_nodes(FILES("0", "1"));
    tree_write("1", TREE_NODES "node0/memory_side_cache/index1/size");
    discover_intel(SPR);
    expect_event("READ_BYTES", "READ_BYTES 64:0xcf05", "in cache mode the two are never added");
    expect_event("READ_BYTES:memory=hbm", "READ_BYTES:memory=hbm 32:0xcf05", "the cache counts");
    expect_description("READ_BYTES", "is a cache here", "and the description says so");

    start_xeon_max("uncore_hbm");
    make_nodes(FILES("0", "1"));
    set_size(0, 63);
    set_size(1, 63);
    discover_intel(SPR);
    expect_event("READ_BYTES", "READ_BYTES 64:0xcf05 32:0xcf05",
                 "HBM is no cache where the DDR channels are listed but empty");

    start("0", NULL);
    tree_pmus("uncore_hbm", 0, 0, "0", NULL);
    discover_intel(SPR);
    expect_event("READ_BYTES", "READ_BYTES 32:0xcf05", "nor where there are none");
}

/* Its firmware has no table of memory attributes. */
static void check_knights_landing(void)
{
    start("0", NULL);
    tree_pmus("uncore_imc", 0, 0, "0", NULL);
    tree_pmus("uncore_imc_uclk", 0, 0, "0", NULL);
    tree_pmus("uncore_edc_eclk", 0, 0, "0", NULL);
    tree_pmus("uncore_edc_uclk", 0, 0, "0", NULL);
    make_nodes(FILES("0"));
    set_size(0, 94);
    discover_intel(KNL);
    expect_boxes("0/0=imc_0@0 0/0=edc_eclk_0@0", "Knights Landing's uclk boxes are left out");
    expect_event("READ_BYTES", "READ_BYTES 64:0x103", "MCDRAM without a node is a cache");
    make_nodes(FILES("0", ""));
    set_size(1, 8);
    discover_intel(KNL);
    expect_event("READ_BYTES", "READ_BYTES 64:0x103", "half of it is one in hybrid mode");
    set_size(1, 15);
    discover_intel(KNL);
    expect_event("WRITE_BYTES", "WRITE_BYTES 64:0x203 64:0x102", "and none in flat mode");
    expect_nodes("01", "where it is the node without CPUs");
}

static void check_whole_nodes(void)
{
    start("0011", "0123");
    tree_pmus("uncore_imc", 0, 1, "0-3", NULL);
    discover_intel(SKX);
    expect_event("READS:node=0", "shows no NUMA nodes", ":node needs nodes");
    make_nodes(FILES("2-3", "0-1"));
    discover_intel(SKX);
    expect_nodes("11110000", "a node may be a socket, of another number");
    expect_event("READS:node=2", "belong to 0, 1", "the others are refused");
    expect_event("READS:node=0:socket=0", "on socket 0 belong to 1", "as is another socket's");
    make_nodes(FILES("0", "1", "2", "3"));
    discover_intel(SKX);
    expect_nodes("01012323", "or it may be a die");
    make_nodes(FILES("0-3", "0-3"));
    discover_intel(SKX);
    expect_nodes("emulated", "numa=fake has nothing to do with channels");
}

static void check_sub_numa(void)
{
    start("000111", NULL);
    tree_pmus("uncore_imc", 0, 7, "0,3", NULL);
    make_nodes(FILES("0", "1-2", "3", "4-5"));
    discover_intel(SPR);
    expect_nodes("0011001122332233", "SNC2 on Sapphire Rapids");
    expect_caveat("READS:node=1", "only perf", "is unconfirmed");
    discover_intel(GNR);
    expect_nodes("1100110033223322", "SNC2 on Granite Rapids");
    discover_intel(SKX);
    expect_nodes("no source says", "older Xeons' channels are not shared out evenly");

    make_nodes(FILES("0", "1", "2", "3", "4", "5"));
    discover_intel(GNR);
    expect_nodes("1100221144335544", "SNC3 on Granite Rapids");
    discover_intel(SPR);
    expect_nodes("no source says", "nor are those of a mode without a pattern");

    tree_cpus("00-111", NULL);
    add_node(2, "", 2);
    discover_intel(GNR);
    expect_nodes("are offline", "SNC3 with a node offline is not taken for SNC2");

    start("00", NULL);
    tree_pmus("amd_df", -1, -1, "0", NULL);
    make_nodes(FILES("0", "1"));
    discover("AuthenticAMD", 0x19, 0x01);
    expect_nodes("no source says", "nor is AMD's NPS2 guessed at");
    expect_caveat("TOTAL_BYTES", "NPS1", "where Milan's total is unconfirmed");
}

int main(void)
{
    check_socket_without_boxes();
    check_uncounted_memory();
    check_xeon_max();
    check_knights_landing();
    check_whole_nodes();
    check_sub_numa();
    return finish();
}
