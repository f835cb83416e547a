/* SPDX-License-Identifier: BSD-3-Clause */
/* Other tools' spellings, the hints for misspelled names, and which names are foreign. */
#include "core.h"
#include "sysfs_tree.h"
#include "tap.h"
#include "target.h"

/* A `canonical` with a space in it is a part of the reason for a refusal. */
static const struct {
    const char *target;
    const char *typed;
    const char *canonical;
} cases[] = {
    {"skx", "llc_misses.mem_read", "UNC_M_CAS_COUNT:RD"},
    {"skx", "uncore_imc/llc_misses.mem_write/", "UNC_M_CAS_COUNT:WR"},
    {"skx", "uncore_imc_*/cas_count_read/", "UNC_M_CAS_COUNT:RD"},
    {"skx", "uncore_imc*/cas_count_read/", "UNC_M_CAS_COUNT:RD"},
    {"skx", "uncore_imc/event=4, umask=3/", "UNC_M_CAS_COUNT:RD"},
    {"skx", "uncore_imc/r304/", "UNC_M_CAS_COUNT:RD"},
    {"skx", "uncore_imc/r0xc04,thresh=1/", "UNC_M_CAS_COUNT:WR:t=1"},
    {"skx", "uncore_imc_0/UNC_M_CAS_COUNT:RD", "UNC_M_CAS_COUNT:RD:channel=0"},
    {"skx", "uncore_imc/cas_count_write:socket=1", "UNC_M_CAS_COUNT:WR:socket=1"},
    {"skx", "CAS_COUNT_RD:MBOX0C0", "UNC_M_CAS_COUNT:RD:channel=0"},
    {"skx", "CLOCKTICKS_F:MBOX5FIX", "UNC_M_CLOCKTICKS_F:channel=5"},
    {"gnr", "CAS_COUNT_SCH1_WR:MBOX11C3", "UNC_M_CAS_COUNT_SCH1:WR:channel=11"},
    /* LIKWID's MEM groups have MBOX0 to MBOX7 and UMC0 to UMC11, for each socket. */
    {"icx", "CAS_COUNT_RD:MBOX2C0", "UNC_M_CAS_COUNT:RD:channel=3"},
    {"icx", "CAS_COUNT_WR:MBOX7C1", "UNC_M_CAS_COUNT:WR:channel=10"},
    {"icx", "CAS_COUNT_RD:MBOX8C0", "no MBOX8C0; its numbers are: 0, 1, 2, 3, 4, 5, 6, 7"},
    {"icx", "uncore_imc_2/CAS_COUNT_RD:MBOX2C0", "two PMUs"},
    {"zen4", "CAS_CMD_RD:UMC2C0", "UMC_CAS_CMD:RD:channel=2"},
    {"zen4", "CAS_CMD_RD:UMC2C0:socket=1", "UMC_CAS_CMD:RD:socket=1:channel=2"},
    {"zen4", "CAS_CMD_RD:UMC14C0", "no UMC14C0"},
    {"client", "DRAM_READS", "DATA_READS"},
    {"client", "DRAM_WRITES:MBOX0C2", "DATA_WRITES"},
    {"client-fr", "DRAM_READS", "DATA_READ"},
    {"client-fr", "unc_m_cas_count_rd", "DATA_READ"},
    {"client-fr", "unc_mc1_wrcas_count_freerun", "DATA_WRITE:channel=1"},
    {"client-fr", "uncore_imc_free_running/unc_mc1_wrcas_count_freerun/", "DATA_WRITE:channel=1"},
    {"client-fr", "uncore_imc_free_running_0/unc_mc1_wrcas_count_freerun/", "two channels"},
    {"spr-hbm", "spr_unc_imc1::READS", "READS:memory=ddr:channel=1"},
    {"spr-hbm", "uncore_imc/READS:memory=hbm", "the other memory"},
    {"wsmex", "uncore_bbox_0/PAGE_HIT", "is no event of uncore_bbox_0"},
    {"spr", "uncore_imc/event=5,umask=0x1cf/", "bits 0x100000000"},
    {"gnr", "UNC_M_CAS_COUNT_SCH0:0x1cf", "bits 0x100000000"},
    {"ampereone", "ampere_mcu_pmu/event=0x10000000f/", "takes no other term"},

    /* libpfm_encodings_test.c has all of libpfm4's names.  These are their canonical ones. */
    {"hswep", "UNC_M_PRE_COUNT:PAGE_MISS:PAGE_CLOSE", "RAW:box=imc:config=0x302"},
    {"hswep", "UNC_M_CAS_COUNT.RD_REG:socket=1:RD_UNDERFILL", "UNC_M_CAS_COUNT:RD:socket=1"},
    {"hswep", "UNC_M_CAS_COUNT:RD:PAGE_MISS", "takes no ':PAGE_MISS'"},
    {"hswep", "UNC_M_CAS_COUNT:RD:0x4", "takes no ':0x4'"},
    {"hswep", "READS:0x4", "takes no ':0x4'"},
    {"skx", "UNC_M_RD_CAS_RANK0:BANK1:BANK2", "add each as an event"},
    {"spr", "UNC_M_CAS_COUNT:RD:PCH0", "add each as an event"},
    {"knl", "knl_unc_imc0::UNC_M_CAS_COUNT:ALL:cpu=0", "UNC_M_CAS_COUNT:ALL:socket=0:channel=0"},
    {"kunpeng", "hisi_sccl1_ddrc0::flux_rd:cpu=0", "FLUX_RD:socket=0:channel=0"},
    {"kunpeng", "hisi_sccl7_ddrc1::flux_rd:cpu=0", "FLUX_RD:socket=1:channel=5"},
    {"kunpeng", "hisi_sccl7_ddrc1::flux_rd:socket=0", "two sockets"},
    {"kunpeng", "hisi_sccl7_ddrc1::flux_rd:cpu=99", "no CPU 99"},
    {"snbep", "snbep_unc_imc0::UNC_M_CLOCKTICKS:e=0:i=0:t=0", "UNC_M_CLOCKTICKS:channel=0"},
    {"snbep", "snbep_unc_imc0::UNC_M_CLOCKTICKS:pinned=1", "UNC_M_CLOCKTICKS:channel=0"},
    {"snbep", "snbep_unc_imc0::UNC_M_ACT_COUNT:e", "RAW:box=imc:config=0x40001:channel=0"},
    {"snbep", "snbep_unc_imc0::UNC_M_ACT_COUNT:t=1:t=2", "given twice"},
    {"snbep", "UNC_M_ACT_COUNT:pinned=2", "needs 0 or 1"},
    {"snbep", "READS:t=0", "takes no ':t'"},
    {"skx", "cas_count_read:u", "cannot tell the CPU's modes apart"},
    {"skx", "skx_unc_imc0::UNC_M_CLOCKTICKS:period=100", "cannot sample"},
    {"icx", "UNC_M_CLOCKTICKS_FREERUN", "has no event"},

    /* These names have their channel in them. */
    {"zen3", "dram_channel_data_controller_0", "DF_DRAM_REQUESTS:ALL:channel=0"},
    {"zen3", "amd_df/dram_channel_data_controller_7/", "DF_DRAM_REQUESTS:ALL:channel=7"},
    {"zen3", "dram_channel_data_controller_8", "no DRAM channel 8"},
    {"zen3", "dram_channel_data_controller_1:channel=2", "already chooses"},
    {"zen3", "amd_df/dram_channel_data_controller_64/", "no term"},
    {"zen3", "DRAM_CHANNEL_0:DFC0", "DF_DRAM_REQUESTS:ALL:channel=0"},
    {"zen2", "DRAM_CHANNEL_1:DFC3:socket=1", "DF_DRAM_REQUESTS:ALL:socket=1:channel=1"},
    {"zen4-df", "DRAM_WRITES_REMOTE_CHANNEL_11:DFC15", "DF_WRITE_BEATS:REMOTE:channel=11"},
    {"zen5-df", "local_or_remote_socket_read_data_beats_dram_10", "DF_READ_BEATS:ALL:channel=10"},
    {"power9", "PM_MBA0_READ_BYTES", "PM_MBA_READ_BYTES:channel=0"},
    {"power9", "PM_MBA7_WRITE_BYTES:MBOX7C1", "PM_MBA_WRITE_BYTES:channel=7"},
    {"power9", "nest_mba3_imc/PM_MBA3_READ_BYTES/", "PM_MBA_READ_BYTES:channel=3"},
    {"power9", "nest_mba3_imc/PM_MBA2_READ_BYTES/", "two channels"},
    {"power9", "PM_MBA8_READ_BYTES", "no MBA channel 8"},
    {"power10", "PM_MCS_64B_WR_DATA_BLOCKS_MC3_CHAN01", "PM_MCS_64B_WR_DATA_BLOCKS:channel=3"},
    {"power10", "nest_mcs23_imc/PM_MCS_64B_WR_DATA_BLOCKS_MC3_CHAN01/",
     "PM_MCS_64B_WR_DATA_BLOCKS:channel=3"},

    {"grace", "nvidia_scf_pmu_0/cmem_rd_outstanding/", "CMEM_RD_OUTSTANDING:socket=0:channel=0"},
    {"grace", "nvidia_scf_pmu_1/cycles/", "SCF_CYCLES:socket=1:channel=0"},
    {"grace", "CMEM_RD_DATA:SCF0", "CMEM_RD_DATA"},
    {"skx", "UNC_M_PMM_BANDWIDTH.TOTAL", "UNC_M_PMM_RPQ_INSERTS + UNC_M_PMM_WPQ_INSERTS"},
    {"skx", "uncore_imc/unc_m_pmm_bandwidth.total/", "no term"},
    {"skx", "unc_m_pmm_read_latency", "is a metric of perf"},
    {"skx", "duration_time", "ELAPSED_NS"},

    /* A poor hint is worse than none. */
    {"skx", "cycles", "an event of the CPU"},
    {"grace", "cycles", "an event of the CPU"},
    {"skx", "instructions:u", "an event of the CPU"},
    {"skx", "LLC-load-misses", "an event of the CPU"},
    {"skx", "PAPI_DP_OPS", "an event of the CPU"},
    {"skx", "cpu/event=0x3c/", "an event of the CPU"},
    {"nhmex", "CYCLES_SCHED_MOD", "Nehalem-EX has no event"},
    {"ivbep", "WPQ_OCCUPANCY", "'WPQ_OCCUPANCY'; 'papi_memctl list'"},
    {"gnr", "UNC_M_CAS_COUNT.RD", "'UNC_M_CAS_COUNT.RD'; 'papi_memctl list'"},
    {"bdx", "UNC_M_RD_CAS_RANK3", "'UNC_M_RD_CAS_RANK3'; 'papi_memctl list'"},
    {"skx", "UNC_M_CAS_COUNT:FOO", "'FOO'; choose one of"},
    {"skx", "WPQ_OCUPANCY", "the nearest is UNC_M_WPQ_OCCUPANCY,"},
    {"skx", "RITES", "the nearest is WRITES,"},
    {"skx", "PQ_OCCUPANCY", "'PQ_OCCUPANCY'; 'papi_memctl list'"},
    {"skx", "CAS_COUNT:RW", "'RW'; choose one of"},
};

static void expect(const struct memctl_catalog *catalog, const char *typed, const char *canonical)
{
    struct memctl_request *request = NULL;
    const char *got =
        memctl_parse(catalog, typed, &request) == MEMCTL_OK ? request->name : memctl_reason();

    if (strchr(canonical, ' '))
        tap_contains(got, canonical, "%s is refused", typed);
    else if (tap_is_str(got, canonical, "%s", typed))
        tap_ok(!memctl_name_is_foreign(typed), "and is not foreign");
    free(request);
}

static void check_cases(void)
{
    for (size_t i = 0; i < MEMCTL_COUNT(cases); i++) {
        struct memctl_catalog *catalog = NULL;

        if (target_open(cases[i].target, &catalog) == MEMCTL_OK)
            expect(catalog, cases[i].typed, cases[i].canonical);
        else
            tap_ok(false, "%s", memctl_reason());
        target_close(catalog);
    }
}

/* Each socket of this Cascade Lake-AP has two dies, with one CPU each. */
static void check_dies(void)
{
    const struct memctl_host host = {
        .root = tree_root, .vendor = "GenuineIntel", .family = 6, .model = 85};
    struct memctl *core = NULL;

    tree_start();
    tree_cpus("0011", "0101");
    tree_pmus(
        "uncore_imc", 0, 5, "0-3",
        (const char *const[]){"format/event", "config:0-7", "format/umask", "config:8-15", NULL});
    if (tap_is_int(memctl_open_unprobed(&host, &core), MEMCTL_OK, "two dies are discovered")) {
        expect(core->catalog, "skx_unc_imc0::UNC_M_CAS_COUNT:RD:cpu=0",
               "UNC_M_CAS_COUNT:RD:socket=0:channel=0");
        expect(core->catalog, "uncore_imc_1/cas_count_read/:cpu=3",
               "UNC_M_CAS_COUNT:RD:socket=1:channel=3");
        expect(core->catalog, "skx_unc_imc0::UNC_M_CAS_COUNT:RD", "add :cpu=N");
    }
    memctl_close(core);
    tree_remove();
}

/* Skylake-SP has the model number of Cascade Lake, whose steppings start at 5. */
static void check_optane(unsigned int stepping, const char *canonical)
{
    const struct memctl_host host = {.root = tree_root,
                                     .vendor = "GenuineIntel",
                                     .family = 6,
                                     .model = 85,
                                     .stepping = stepping};
    struct memctl *core = NULL;

    tree_start();
    tree_cpus("01", NULL);
    tree_pmus(
        "uncore_imc", 0, 5, "0-1",
        (const char *const[]){"format/event", "config:0-7", "format/umask", "config:8-15", NULL});
    if (tap_is_int(memctl_open_unprobed(&host, &core), MEMCTL_OK, "stepping %u opens", stepping)) {
        expect(core->catalog, "UNC_M_PMM_RPQ_INSERTS", canonical);
        expect(core->catalog, "UNC_M_PMM_BANDWIDTH.READ", canonical);
        expect(core->catalog, "UNC_M_DRAM_REFRESH.PANIC", "UNC_M_DRAM_REFRESH:PANIC");
    }
    memctl_close(core);
    tree_remove();
}

/* ---- Hints ---- */

/* Returns whether the refusal of a text suggests a name that starts with `other`. */
static bool suggests(const struct memctl_catalog *catalog, const char *text, const char *other)
{
    struct memctl_request *request = NULL;
    const bool is_refused = memctl_parse(catalog, text, &request) != MEMCTL_OK;
    const char *hint = strstr(memctl_reason(), "the nearest is ");

    free(request);
    return is_refused && hint && memctl_after(hint + strlen("the nearest is "), other);
}

/* Drops each letter of the name in turn, and swaps each with the next. */
static int count_swapped_hints(const struct memctl_catalog *catalog, const char *name,
                               const char *other)
{
    int n = 0;

    for (int at = 0; name[at + 1]; at++) {
        MEMCTL_TEXT(dropped, 64);
        MEMCTL_TEXT(swapped, 64);

        memctl_text_add(&dropped, "%.*s%s", at, name, name + at + 1);
        memctl_text_add(&swapped, "%.*s%c%c%s", at, name, name[at + 1], name[at], name + at + 2);
        n += suggests(catalog, dropped.data, other) + suggests(catalog, swapped.data, other);
    }
    return n;
}

static void check_hints(const char *target)
{
    static const char *const pairs[][2] = {
        {"READS", "WRITES"},
        {"READ_BYTES", "WRITE_BYTES"},
        {"UNC_M_CAS_COUNT:RD", "UNC_M_CAS_COUNT:WR"},
        {"UNC_M_RPQ_OCCUPANCY", "UNC_M_WPQ_OCCUPANCY"},
        {"UNC_M_RPQ_INSERTS", "UNC_M_WPQ_INSERTS"},
    };
    struct memctl_catalog *catalog = NULL;
    int n = target_open(target, &catalog) != MEMCTL_OK;

    for (size_t i = 0; i < MEMCTL_COUNT(pairs) && catalog; i++)
        n += count_swapped_hints(catalog, pairs[i][0], pairs[i][1]) +
             count_swapped_hints(catalog, pairs[i][1], pairs[i][0]);
    tap_is_int(n, 0, "%s: no hint swaps reads and writes", target);
    target_close(catalog);
}

/* ---- Foreign names ---- */

static bool passes_for_foreign(const char *name)
{
    if (!name || !memctl_name_is_foreign(name))
        return false;
    tap_note("%s is taken for foreign", name);
    return true;
}

static void check_own_names(const char *target)
{
    struct memctl_catalog *catalog = NULL;
    int n = target_open(target, &catalog) != MEMCTL_OK;

    for (size_t i = 0; catalog && i < catalog->n_entries; i++) {
        const struct memctl_entry *entry = &catalog->entries[i];
        const char *prefix = catalog->machine->kinds[entry->kind].type->prefix;

        n += passes_for_foreign(entry->name) + passes_for_foreign(entry->other_name) +
             passes_for_foreign(prefix ? memctl_after(entry->name, prefix) : NULL);
    }
    tap_is_int(n, 0, "%s: none of its names is foreign", target);
    target_close(catalog);
}

static void check_foreign_names(void)
{
    static const char *const foreign[] = {
        "LLC_REFERENCES",  "CPU_CYCLES", "INST_RETIRED:ANY_P", "PM_RUN_CYC",
        "cpu/event=0x3c/", "LOADS",      "UNC_C_CLOCKTICKS",   "",
    };
    static const char *const ours[] = {
        "READ_BYTE",
        "reads:socket=0",
        "UNC_M_NO_SUCH",
        "data_read",
        "FVC_EV0_BBOX_CMDS_READS",
        "RAW:box=imc:config=1",
        "uncore_type_6_1/event=5/",
    };

    for (size_t i = 0; i < MEMCTL_COUNT(foreign); i++)
        tap_ok(memctl_name_is_foreign(foreign[i]), "'%s' is foreign", foreign[i]);
    for (size_t i = 0; i < MEMCTL_COUNT(ours); i++)
        tap_ok(!memctl_name_is_foreign(ours[i]), "%s may be ours", ours[i]);
    for (size_t i = 0; memctl_controllers[i]; i++)
        if (memctl_controllers[i]->name)
            check_own_names(memctl_controllers[i]->name);
}

int main(void)
{
    check_cases();
    check_dies();
    check_optane(4, "'; 'papi_memctl list' shows");
    check_optane(5, "UNC_M_PMM_RPQ_INSERTS");
    check_hints("snbep");
    check_hints("ivbep");
    check_hints("spr");
    check_foreign_names();
    return tap_done();
}
