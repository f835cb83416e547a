/* SPDX-License-Identifier: BSD-3-Clause */
/* Which offline CPUs forbid a sum, on sysfs trees.  Distances between nodes tell nothing. */
#include "discovered.h"

#define COUNTED "READS 1:0x304"

/*
 * Each string has a character for each CPU.  Where a core has two threads, they are neighbours.
 * `made` is what CPUID says: the CPUs of a core, of a die and of a socket.
 */
static const struct example {
    const char *sockets, *dies, *nodes;
    int threads;
    unsigned int made[3];
    const char *expected, *what;
} examples[] = {
    {"00--", NULL, NULL, 1, {1, 2, 2}, "all CPUs of a socket", "a socket, without NUMA"},
    {"00--", NULL, "0000", 1, {1, 2, 2}, "all CPUs of a socket", "with interleaved nodes"},
    {"00--", NULL, "0011", 1, {1, 2, 2}, "NUMA node 1 are offline", "with a node of its own"},
    {"0-1-2---", NULL, NULL, 2, {2, 2, 2}, "all CPUs of a socket", "one of four, with SMT off"},
    {"001-", "010-", "0011", 1, {1, 1, 2}, "all CPUs of a die", "a die"},
    {"00--", "00--", "0011", 1, {1, 2, 4}, "NUMA node 1", "a die that is a node"},
    {"00--", NULL, "0011", 1, {2, 4, 4}, "NUMA node 1", "a socket, with threads off in firmware"},
    {"000-----", NULL, "00001111", 1, {2, 8, 8}, "NUMA node 1", "and a core of the other one"},
    {"0---", NULL, "0011", 1, {2, 4, 4}, "NUMA node 1", "and half of the other one"},
    {"00--", NULL, "0011", 1, {1, 3, 3}, "NUMA node 1", "a socket, with cores off in firmware"},
    {"00--", NULL, "0011", 1, {0, 0, 0}, "NUMA node 1", "a socket, without CPUID"},

    {"0-1-", NULL, NULL, 1, {1, 2, 2}, COUNTED, "but not half of each socket"},
    {"0-0-1-1-", NULL, NULL, 2, {2, 4, 4}, COUNTED, "nor SMT off"},
    {"0---1---", NULL, "00001111", 4, {0, 0, 0}, COUNTED, "nor SMT off on POWER"},
    {"0-0-0-0-0-0-0-",
     "00000000111111",
     NULL,
     2,
     {2, 6, 14},
     COUNTED,
     "nor SMT off on dies of unequal size"},
    {"001-", NULL, "0011", 1, {1, 3, 3}, COUNTED, "nor one CPU, with cores off in firmware"},
    {"0-", NULL, "01", 1, {1, 2, 2}, COUNTED, "nor a cluster on the die"},
    {"00--1111", NULL, "00112233", 2, {2, 4, 4}, COUNTED, "with two threads to a core"},
    {"00--", NULL, "0011", 2, {2, 4, 4}, COUNTED, "even on a single socket"},
    {"0---1-1-", NULL, "00112233", 2, {2, 4, 4}, COUNTED, "with SMT off"},
    {"0-11", NULL, "0123", 1, {2, 4, 4}, COUNTED, "with threads off in firmware"},
};

static void make_nodes(const struct example *example)
{
    const size_t n = strlen(example->nodes);
    MEMCTL_TEXT(all, 16);

    for (char node = '0'; node <= example->nodes[n - 1]; node++) {
        MEMCTL_TEXT(online, 64);

        for (size_t cpu = 0; cpu < n; cpu++) {
            if (example->nodes[cpu] != node)
                continue;
            if (example->sockets[cpu] != '-')
                memctl_text_add(&online, "%s%zu", online.length ? "," : "", cpu);
            add_node(node - '0', online.data, (int)cpu);
        }
    }
    memctl_text_add(&all, "0-%c", example->nodes[n - 1]);
    list_nodes(all.data, all.data);
}

static void make_machine(const struct example *example)
{
    MEMCTL_TEXT(online, 64);

    start(example->sockets, example->dies);
    processor.cpus_per_core = example->made[0];
    processor.cpus_per_die = example->made[1];
    processor.cpus_per_socket = example->made[2];
    for (int cpu = 0; example->sockets[cpu]; cpu++) {
        MEMCTL_TEXT(siblings, 16);

        if (example->sockets[cpu] == '-')
            continue;
        memctl_text_add(&siblings, "%d-%d", cpu - cpu % example->threads, cpu);
        tree_write(siblings.data, TREE_CPUS "cpu%d/topology/thread_siblings_list", cpu);
        memctl_text_add(&online, "%s%d", online.length ? "," : "", cpu);
    }
    tree_pmus("uncore_imc", 0, 0, online.data, NULL);
    if (example->nodes)
        make_nodes(example);
    discover_intel(SKX);
}

static void check_what_still_counts(void)
{
    make_machine(&(struct example){"001-", "010-", .threads = 1, .made = {1, 1, 2}});
    expect_event("READS:socket=1", "all CPUs of a die", "a socket's sum needs all its dies");
    expect_event("READS:socket=0", "READS:socket=0 1:0x304", "but no other socket's");

    make_machine(&(struct example){"00--", .nodes = "0011", .threads = 1, .made = {1, 2, 2}});
    expect_event("READS:channel=0", "NUMA node 1", "a channel's sum needs all sockets");
    expect_event("READS:cpu=1", "READS:socket=0 1:0x304", "unless the event names one");
    list_nodes("0-1", "0");
    discover_intel(SKX);
    expect_event("READS", COUNTED, "a socket without memory may be offline");

    start("00--", "01--");
    processor = (struct memctl_host){.cpus_per_core = 1, .cpus_per_die = 2, .cpus_per_socket = 2};
    tree_pmus("amd_df", -1, -1, "0", NULL);
    discover("AuthenticAMD", 0x19, 0x01);
    expect_event("TOTAL_BYTES", "all CPUs of a socket", "AMD's dies are not taken for sockets");
}

int main(void)
{
    for (const struct example *each = examples; each < examples + MEMCTL_COUNT(examples); each++) {
        make_machine(each);
        expect_event("READS", each->expected, each->what);
    }
    check_what_still_counts();
    return finish();
}
