/* SPDX-License-Identifier: BSD-3-Clause */
/* Other tools' spellings, the hints for misspelled names, and which names are foreign. */
#include "core.h"
#include "sysfs_tree.h"
#include "tap.h"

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
    {"client-fr", "uncore_imc_free_running/unc_mc1_wrcas_count_freerun/", "no term"},
    {"spr-hbm", "spr_unc_imc1::READS", "READS:memory=ddr:channel=1"},
    {"spr-hbm", "uncore_imc/READS:memory=hbm", "the other memory"},
    {"wsmex", "uncore_bbox_0/PAGE_HIT", "is no event of uncore_bbox_0"},
    {"spr", "uncore_imc/event=5,umask=0x1cf/", "bits 0x100000000"},
    {"gnr", "UNC_M_CAS_COUNT_SCH0:0x1cf", "bits 0x100000000"},
    {"ampereone", "ampere_mcu_pmu/event=0x10000000f/", "takes no other term"},
    {"ivbep", "WPQ_OCCUPANCY", "the nearest is UNC_M_W"},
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

        if (memctl_catalog_open_target(cases[i].target, &catalog) == MEMCTL_OK)
            expect(catalog, cases[i].typed, cases[i].canonical);
        else
            tap_ok(false, "%s", memctl_reason());
        memctl_catalog_close(catalog);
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
    tree_pmus("uncore_imc", 0, 5, "0-3", (const char *const[]){"format/event", "config:0-7", NULL});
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
    int n = memctl_catalog_open_target(target, &catalog) != MEMCTL_OK;

    for (size_t i = 0; i < MEMCTL_COUNT(pairs) && catalog; i++)
        n += count_swapped_hints(catalog, pairs[i][0], pairs[i][1]) +
             count_swapped_hints(catalog, pairs[i][1], pairs[i][0]);
    tap_is_int(n, 0, "%s: no hint swaps reads and writes", target);
    memctl_catalog_close(catalog);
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
    int n = memctl_catalog_open_target(target, &catalog) != MEMCTL_OK;

    for (size_t i = 0; catalog && i < catalog->n_entries; i++) {
        const struct memctl_entry *entry = &catalog->entries[i];
        const char *prefix = catalog->machine->kinds[entry->kind].type->prefix;

        n += passes_for_foreign(entry->name) + passes_for_foreign(entry->other_name) +
             passes_for_foreign(prefix ? memctl_after(entry->name, prefix) : NULL);
    }
    tap_is_int(n, 0, "%s: none of its names is foreign", target);
    memctl_catalog_close(catalog);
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
    check_hints("snbep");
    check_hints("ivbep");
    check_hints("spr");
    check_foreign_names();
    return tap_done();
}
