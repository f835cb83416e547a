/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The names and codes of the memory-channel events of Intel's servers.  `make intel-events` writes
 * this file from perf's lists; do not edit it.  intel_meanings.c says what the events count.
 */
#include "intel_imc.h"

/* clang-format off */

#define UMASK(text, bits) {.name = text, .value = (bits)} /* NOLINT(bugprone-macro-parentheses) */
#define DEFAULT(text, bits) /* NOLINTNEXTLINE(bugprone-macro-parentheses) */ \
    {.name = text, .value = (bits), .is_default = true}
#define END {.name = ""}

static const struct memctl_listed_mask act_count_ivbep[] = {
    UMASK("BYP", 0x08), UMASK("RD", 0x01), UMASK("WR", 0x02), END
};
static const struct memctl_listed_mask byp_cmds_ivbep[] = {
    UMASK("ACT", 0x01), UMASK("CAS", 0x02), UMASK("PRE", 0x04), END
};
static const struct memctl_listed_mask cas_count_ivbep[] = {
    DEFAULT("ALL", 0x0f), UMASK("RD", 0x03), UMASK("RD_REG", 0x01), UMASK("RD_RMM", 0x20),
    UMASK("RD_UNDERFILL", 0x02), UMASK("RD_WMM", 0x10), UMASK("WR", 0x0c), UMASK("WR_RMM", 0x08),
    UMASK("WR_WMM", 0x04), END
};
static const struct memctl_listed_mask dram_refresh_ivbep[] = {
    UMASK("HIGH", 0x04), UMASK("PANIC", 0x02), END
};
static const struct memctl_listed_mask major_modes_ivbep[] = {
    UMASK("ISOCH", 0x08), UMASK("PARTIAL", 0x04), UMASK("READ", 0x01), UMASK("WRITE", 0x02), END
};
static const struct memctl_listed_mask power_cke_cycles_ivbep[] = {
    UMASK("RANK0", 0x01), UMASK("RANK1", 0x02), UMASK("RANK2", 0x04), UMASK("RANK3", 0x08),
    UMASK("RANK4", 0x10), UMASK("RANK5", 0x20), UMASK("RANK6", 0x40), UMASK("RANK7", 0x80), END
};
static const struct memctl_listed_mask preemption_ivbep[] = {
    UMASK("RD_PREEMPT_RD", 0x01), UMASK("RD_PREEMPT_WR", 0x02), END
};
static const struct memctl_listed_mask pre_count_ivbep[] = {
    UMASK("BYP", 0x10), UMASK("PAGE_CLOSE", 0x02), UMASK("PAGE_MISS", 0x01), UMASK("RD", 0x04),
    UMASK("WR", 0x08), END
};
static const struct memctl_listed_mask rd_cas_prio_ivbep[] = {
    UMASK("HIGH", 0x04), UMASK("LOW", 0x01), UMASK("MED", 0x02), UMASK("PANIC", 0x08), END
};
static const struct memctl_listed_mask rd_cas_rank0_ivbep[] = {
    UMASK("BANK0", 0x01), UMASK("BANK1", 0x02), UMASK("BANK2", 0x04), UMASK("BANK3", 0x08),
    UMASK("BANK4", 0x10), UMASK("BANK5", 0x20), UMASK("BANK6", 0x40), UMASK("BANK7", 0x80), END
};
static const struct memctl_listed_mask vmse_wr_push_ivbep[] = {
    UMASK("RMM", 0x02), UMASK("WMM", 0x01), END
};
static const struct memctl_listed_mask wmm_to_rmm_ivbep[] = {
    UMASK("LOW_THRESH", 0x01), UMASK("STARVE", 0x02), UMASK("VMSE_RETRY", 0x04), END
};
static const struct memctl_listed_mask rd_cas_rank0_hswep[] = {
    DEFAULT("ALLBANKS", 0x10), UMASK("BANK0", 0x00), UMASK("BANK1", 0x01), UMASK("BANK2", 0x02),
    UMASK("BANK3", 0x03), UMASK("BANK4", 0x04), UMASK("BANK5", 0x05), UMASK("BANK6", 0x06),
    UMASK("BANK7", 0x07), UMASK("BANK8", 0x08), UMASK("BANK9", 0x09), UMASK("BANK10", 0x0a),
    UMASK("BANK11", 0x0b), UMASK("BANK12", 0x0c), UMASK("BANK13", 0x0d), UMASK("BANK14", 0x0e),
    UMASK("BANK15", 0x0f), UMASK("BANKG0", 0x11), UMASK("BANKG1", 0x12), UMASK("BANKG2", 0x13),
    UMASK("BANKG3", 0x14), END
};
static const struct memctl_listed_mask rd_cas_rank2_bdx[] = {
    DEFAULT("BANK0", 0x00), END
};
static const struct memctl_listed_mask cas_count_skx[] = {
    DEFAULT("ALL", 0x0f), UMASK("RD", 0x03), UMASK("RD_ISOCH", 0x40), UMASK("RD_REG", 0x01),
    UMASK("RD_RMM", 0x20), UMASK("RD_UNDERFILL", 0x02), UMASK("RD_WMM", 0x10), UMASK("WR", 0x0c),
    UMASK("WR_ISOCH", 0x80), UMASK("WR_RMM", 0x08), UMASK("WR_WMM", 0x04), END
};
static const struct memctl_listed_mask majmode2_skx[] = {
    UMASK("DRAM_CYC", 0x02), UMASK("DRAM_ENTER", 0x08), UMASK("PMM_CYC", 0x01),
    UMASK("PMM_ENTER", 0x04), END
};
static const struct memctl_listed_mask pmm_cmd1_skx[] = {
    DEFAULT("ALL", 0x01), UMASK("MISC", 0x80), UMASK("MISC_GNT", 0x40), UMASK("RD", 0x02),
    UMASK("RPQ_GNTS", 0x10), UMASK("UFILL_RD", 0x08), UMASK("WPQ_GNTS", 0x20), UMASK("WR", 0x04),
    END
};
static const struct memctl_listed_mask pmm_cmd2_skx[] = {
    UMASK("NODATA_EXP", 0x02), UMASK("NODATA_UNEXP", 0x04), UMASK("OPP_RD", 0x01),
    UMASK("PMM_ECC_ERROR", 0x20), UMASK("PMM_ERID_ERROR", 0x40), UMASK("REQS_SLOT0", 0x08),
    UMASK("REQS_SLOT1", 0x10), END
};
static const struct memctl_listed_mask pmm_majmode1_skx[] = {
    UMASK("PARTIAL_WR_CYC", 0x04), UMASK("PARTIAL_WR_ENTER", 0x20), UMASK("PARTIAL_WR_EXIT", 0x40),
    UMASK("RD_CYC", 0x01), UMASK("WR_CYC", 0x02), END
};
static const struct memctl_listed_mask pmm_rpq_occupancy_skx[] = {
    DEFAULT("ALL", 0x01), UMASK("GNT_WAIT", 0x04), END
};
static const struct memctl_listed_mask pmm_wpq_occupancy_skx[] = {
    DEFAULT("ALL", 0x01), UMASK("CAS", 0x02), UMASK("PWR", 0x04), END
};
static const struct memctl_listed_mask sb_accesses_skx[] = {
    UMASK("FM_RD_CMPS", 0x40), UMASK("FM_WR_CMPS", 0x80), UMASK("NM_RD_CMPS", 0x10),
    UMASK("NM_WR_CMPS", 0x20), UMASK("RD_ACCEPTS", 0x01), UMASK("RD_REJECTS", 0x02),
    UMASK("WR_ACCEPTS", 0x04), UMASK("WR_REJECTS", 0x08), END
};
static const struct memctl_listed_mask sb_canary_skx[] = {
    UMASK("ALLOC", 0x01), UMASK("DEALLOC", 0x02), UMASK("FMRD_STARVED", 0x40),
    UMASK("FMWR_STARVED", 0x80), UMASK("NMRD_STARVED", 0x10), UMASK("NMWR_STARVED", 0x20),
    UMASK("REJ", 0x04), UMASK("VLD", 0x08), END
};
static const struct memctl_listed_mask sb_inserts_skx[] = {
    UMASK("BLOCK_RDS", 0x10), UMASK("BLOCK_WRS", 0x20), UMASK("DEALLOC", 0x40),
    UMASK("PATROL", 0x80), UMASK("PMM_RDS", 0x04), UMASK("PMM_WRS", 0x08), UMASK("RDS", 0x01),
    UMASK("WRS", 0x02), END
};
static const struct memctl_listed_mask sb_occupancy_skx[] = {
    UMASK("BLOCK_RDS", 0x20), UMASK("BLOCK_WRS", 0x40), UMASK("PATROL", 0x80),
    UMASK("PMM_RDS", 0x04), UMASK("PMM_WRS", 0x08), UMASK("RDS", 0x01), UMASK("WRS", 0x02), END
};
static const struct memctl_listed_mask sb_reject_skx[] = {
    UMASK("FM_ADDR_CNFLT", 0x02), UMASK("NM_SET_CNFLT", 0x01), UMASK("PATROL_SET_CNFLT", 0x04), END
};
static const struct memctl_listed_mask sb_strv_alloc_skx[] = {
    UMASK("FMRD_CLR", 0x20), UMASK("FMRD_SET", 0x02), UMASK("FMWR_CLR", 0x80),
    UMASK("FMWR_SET", 0x08), UMASK("NMRD_CLR", 0x10), UMASK("NMRD_SET", 0x01),
    UMASK("NMWR_CLR", 0x40), UMASK("NMWR_SET", 0x04), END
};
static const struct memctl_listed_mask sb_strv_occ_skx[] = {
    UMASK("FMRD", 0x02), UMASK("FMWR", 0x08), UMASK("NMRD", 0x01), UMASK("NMWR", 0x04), END
};
static const struct memctl_listed_mask sb_tagged_skx[] = {
    UMASK("DDR4_CMP", 0x08), UMASK("NEW", 0x01), UMASK("OCC", 0x80), UMASK("PMM0_CMP", 0x10),
    UMASK("PMM1_CMP", 0x20), UMASK("PMM2_CMP", 0x40), UMASK("RD_HIT", 0x02), UMASK("RD_MISS", 0x04),
    END
};
static const struct memctl_listed_mask tagchk_skx[] = {
    UMASK("HIT", 0x01), UMASK("MISS_CLEAN", 0x02), UMASK("MISS_DIRTY", 0x04), END
};
static const struct memctl_listed_mask act_count_icx[] = {
    DEFAULT("ALL", 0x0b), UMASK("BYP", 0x08), END
};
static const struct memctl_listed_mask cas_count_icx[] = {
    DEFAULT("ALL", 0x3f), UMASK("RD", 0x0f), UMASK("RD_PRE_REG", 0x02),
    UMASK("RD_PRE_UNDERFILL", 0x08), UMASK("RD_REG", 0x01), UMASK("RD_UNDERFILL", 0x04),
    UMASK("WR", 0x30), UMASK("WR_NONPRE", 0x10), UMASK("WR_PRE", 0x20), END
};
static const struct memctl_listed_mask dram_refresh_icx[] = {
    UMASK("HIGH", 0x04), UMASK("OPPORTUNISTIC", 0x01), UMASK("PANIC", 0x02), END
};
static const struct memctl_listed_mask pcls_icx[] = {
    UMASK("RD", 0x01), DEFAULT("TOTAL", 0x04), UMASK("WR", 0x02), END
};
static const struct memctl_listed_mask pmm_cmd2_icx[] = {
    UMASK("NODATA_EXP", 0x02), UMASK("NODATA_UNEXP", 0x04), UMASK("OPP_RD", 0x01),
    UMASK("PMM_ECC_ERROR", 0x20), UMASK("PMM_ERID_ERROR", 0x40), UMASK("PMM_ERID_STARVED", 0x80),
    UMASK("REQS_SLOT0", 0x08), UMASK("REQS_SLOT1", 0x10), END
};
static const struct memctl_listed_mask pmm_rpq_occupancy_icx[] = {
    DEFAULT("ALL", 0x01), UMASK("GNT_WAIT", 0x04), UMASK("NO_GNT", 0x02), END
};
static const struct memctl_listed_mask power_cke_cycles_icx[] = {
    UMASK("LOW_0", 0x01), UMASK("LOW_1", 0x02), UMASK("LOW_2", 0x04), UMASK("LOW_3", 0x08), END
};
static const struct memctl_listed_mask power_crit_throttle_cycles_icx[] = {
    UMASK("SLOT0", 0x01), UMASK("SLOT1", 0x02), END
};
static const struct memctl_listed_mask pre_count_icx[] = {
    DEFAULT("ALL", 0x1c), UMASK("PAGE_MISS", 0x0c), UMASK("PGT", 0x10), UMASK("RD", 0x04),
    UMASK("WR", 0x08), END
};
static const struct memctl_listed_mask rpq_cycles_ne_icx[] = {
    UMASK("PCH0", 0x01), UMASK("PCH1", 0x02), END
};
static const struct memctl_listed_mask sb_accesses_icx[] = {
    UMASK("ACCEPTS", 0x05), UMASK("FMRD_CMPS", 0x40), UMASK("FMWR_CMPS", 0x80),
    UMASK("FM_RD_CMPS", 0x40), UMASK("FM_WR_CMPS", 0x80), UMASK("NMRD_CMPS", 0x10),
    UMASK("NMWR_CMPS", 0x20), UMASK("NM_RD_CMPS", 0x10), UMASK("NM_WR_CMPS", 0x20),
    UMASK("RD_ACCEPTS", 0x01), UMASK("RD_REJECTS", 0x02), UMASK("REJECTS", 0x0a),
    UMASK("WR_ACCEPTS", 0x04), UMASK("WR_REJECTS", 0x08), END
};
static const struct memctl_listed_mask sb_canary_icx[] = {
    UMASK("ALLOC", 0x01), UMASK("DEALLOC", 0x02), UMASK("FMRD_STARVED", 0x20),
    UMASK("FMTGRWR_STARVED", 0x80), UMASK("FMWR_STARVED", 0x40), UMASK("FM_RD_STARVED", 0x20),
    UMASK("FM_TGR_WR_STARVED", 0x80), UMASK("FM_WR_STARVED", 0x40), UMASK("NMRD_STARVED", 0x08),
    UMASK("NMWR_STARVED", 0x10), UMASK("NM_RD_STARVED", 0x08), UMASK("NM_WR_STARVED", 0x10),
    UMASK("VLD", 0x04), END
};
static const struct memctl_listed_mask sb_inserts_icx[] = {
    UMASK("BLOCK_RDS", 0x10), UMASK("BLOCK_WRS", 0x20), UMASK("PMM_RDS", 0x04),
    UMASK("PMM_WRS", 0x08), UMASK("RDS", 0x01), UMASK("WRS", 0x02), END
};
static const struct memctl_listed_mask sb_occupancy_icx[] = {
    UMASK("BLOCK_RDS", 0x20), UMASK("BLOCK_WRS", 0x40), UMASK("PMM_RDS", 0x04),
    UMASK("PMM_WRS", 0x08), UMASK("RDS", 0x01), END
};
static const struct memctl_listed_mask sb_pref_inserts_icx[] = {
    DEFAULT("ALL", 0x01), UMASK("DDR", 0x02), UMASK("PMM", 0x04), END
};
static const struct memctl_listed_mask sb_pref_occupancy_icx[] = {
    DEFAULT("ALL", 0x01), UMASK("DDR", 0x02), UMASK("PMEM", 0x04), UMASK("PMM", 0x04), END
};
static const struct memctl_listed_mask sb_reject_icx[] = {
    UMASK("CANARY", 0x08), UMASK("DDR_EARLY_CMP", 0x20), UMASK("FM_ADDR_CNFLT", 0x02),
    UMASK("NM_SET_CNFLT", 0x01), UMASK("PATROL_SET_CNFLT", 0x04), END
};
static const struct memctl_listed_mask sb_strv_alloc_icx[] = {
    UMASK("FMRD", 0x02), UMASK("FMTGR", 0x10), UMASK("FMWR", 0x08), UMASK("FM_RD", 0x02),
    UMASK("FM_TGR", 0x10), UMASK("FM_WR", 0x08), UMASK("NMRD", 0x01), UMASK("NMWR", 0x04),
    UMASK("NM_RD", 0x01), UMASK("NM_WR", 0x04), END
};
static const struct memctl_listed_mask tagchk_icx[] = {
    UMASK("HIT", 0x01), UMASK("MISS_CLEAN", 0x02), UMASK("MISS_DIRTY", 0x04),
    UMASK("NM_RD_HIT", 0x08), UMASK("NM_WR_HIT", 0x10), END
};
static const struct memctl_listed_mask act_count_spr[] = {
    DEFAULT("ALL", 0xff), END
};
static const struct memctl_listed_mask cas_count_spr[] = {
    DEFAULT("ALL", 0xff), UMASK("PCH0", 0x40), UMASK("PCH1", 0x80), UMASK("RD", 0xcf),
    UMASK("RD_PRE_REG", 0xc2), UMASK("RD_PRE_UNDERFILL", 0xc8), UMASK("RD_REG", 0xc1),
    UMASK("RD_UNDERFILL", 0xc4), UMASK("WR", 0xf0), UMASK("WR_NONPRE", 0xd0), UMASK("WR_PRE", 0xe0),
    END
};
static const struct memctl_listed_mask cas_issued_req_len_spr[] = {
    UMASK("PCH0", 0x40), UMASK("PCH1", 0x80), UMASK("RD_32B", 0xc8), UMASK("RD_64B", 0xc1),
    UMASK("RD_UFILL_32B", 0xd0), UMASK("RD_UFILL_64B", 0xc2), UMASK("WR_32B", 0xe0),
    UMASK("WR_64B", 0xc4), END
};
static const struct memctl_listed_mask pcls_spr[] = {
    UMASK("RD", 0x05), DEFAULT("TOTAL", 0x0f), UMASK("WR", 0x0a), END
};
static const struct memctl_listed_mask pmm_rpq_occupancy_spr[] = {
    UMASK("ALL_SCH0", 0x01), UMASK("ALL_SCH1", 0x02), UMASK("GNT_WAIT_SCH0", 0x10),
    UMASK("GNT_WAIT_SCH1", 0x20), UMASK("NO_GNT_SCH0", 0x04), UMASK("NO_GNT_SCH1", 0x08), END
};
static const struct memctl_listed_mask pmm_wpq_occupancy_spr[] = {
    DEFAULT("ALL", 0x03), UMASK("ALL_SCH0", 0x01), UMASK("ALL_SCH1", 0x02), UMASK("CAS", 0x0c),
    UMASK("PWR", 0x30), END
};
static const struct memctl_listed_mask pre_count_spr[] = {
    DEFAULT("ALL", 0xff), UMASK("PGT", 0x88), UMASK("PGT_PCH0", 0x08), UMASK("PGT_PCH1", 0x80),
    UMASK("RD", 0x11), UMASK("RD_PCH0", 0x01), UMASK("RD_PCH1", 0x10), UMASK("UFILL", 0x44),
    UMASK("UFILL_PCH0", 0x04), UMASK("UFILL_PCH1", 0x40), UMASK("WR", 0x22), UMASK("WR_PCH0", 0x02),
    UMASK("WR_PCH1", 0x20), END
};
static const struct memctl_listed_mask rdb_full_spr[] = {
    UMASK("RDB_1_ELEM", 0x01), UMASK("RDB_2_ELEM", 0x02), UMASK("RDB_3_ELEM", 0x03),
    UMASK("RDB_4_ELEM", 0x04), UMASK("RDB_5_ELEM", 0x05), UMASK("RDB_6_ELEM", 0x06),
    UMASK("RDB_7_ELEM", 0x07), UMASK("RDB_8_ELEM", 0x08), UMASK("RDB_9_ELEM", 0x09),
    UMASK("RDB_10_ELEM", 0x0a), UMASK("RDB_11_ELEM", 0x0b), UMASK("RDB_12_ELEM", 0x0c),
    UMASK("RDB_13_ELEM", 0x0d), UMASK("RDB_14_ELEM", 0x0e), UMASK("RDB_15_ELEM", 0x0f),
    UMASK("RDB_16_ELEM", 0x10), UMASK("RDB_17_ELEM", 0x11), UMASK("RDB_18_ELEM", 0x12),
    UMASK("RDB_19_ELEM", 0x13), UMASK("RDB_20_ELEM", 0x14), UMASK("RDB_21_ELEM", 0x15),
    UMASK("RDB_22_ELEM", 0x16), UMASK("RDB_23_ELEM", 0x17), DEFAULT("RDB_24_ELEM", 0x18), END
};
static const struct memctl_listed_mask rdb_inserts_spr[] = {
    DEFAULT("ANY", 0x03), UMASK("PCH0", 0x01), UMASK("PCH1", 0x02), END
};
static const struct memctl_listed_mask sb_accesses_spr[] = {
    UMASK("ACCEPTS", 0x05), UMASK("FM_RD_CMPS", 0x40), UMASK("FM_WR_CMPS", 0x80),
    UMASK("NM_RD_CMPS", 0x10), UMASK("NM_WR_CMPS", 0x20), UMASK("RD_ACCEPTS", 0x01),
    UMASK("RD_REJECTS", 0x02), UMASK("REJECTS", 0x0a), UMASK("WR_ACCEPTS", 0x04),
    UMASK("WR_REJECTS", 0x08), END
};
static const struct memctl_listed_mask sb_canary_spr[] = {
    UMASK("ALLOC", 0x01), UMASK("DEALLOC", 0x02), UMASK("FM_RD_STARVED", 0x20),
    UMASK("FM_TGR_WR_STARVED", 0x80), UMASK("FM_WR_STARVED", 0x40), UMASK("NM_RD_STARVED", 0x08),
    UMASK("NM_WR_STARVED", 0x10), UMASK("VLD", 0x04), END
};
static const struct memctl_listed_mask sb_strv_alloc_spr[] = {
    UMASK("FM_RD", 0x02), UMASK("FM_TGR", 0x10), UMASK("FM_WR", 0x08), UMASK("NM_RD", 0x01),
    UMASK("NM_WR", 0x04), END
};
static const struct memctl_listed_mask act_count_gnr[] = {
    DEFAULT("ALL", 0xf7), UMASK("RD", 0xf1), UMASK("UFILL", 0xf4), UMASK("WR", 0xf2), END
};
static const struct memctl_listed_mask cas_count_sch0_gnr[] = {
    DEFAULT("ALL", 0xff), UMASK("RD", 0xcf), UMASK("RD_REG", 0xc1), UMASK("RD_UNDERFILL", 0xc4),
    UMASK("WR", 0xf0), UMASK("WR_NONPRE", 0xd0), UMASK("WR_PRE", 0xe0), END
};
static const struct memctl_listed_mask powerdown_cycles_gnr[] = {
    UMASK("SCH0_RANK0", 0x01), UMASK("SCH0_RANK1", 0x02), UMASK("SCH0_RANK2", 0x04),
    UMASK("SCH0_RANK3", 0x08), UMASK("SCH1_RANK0", 0x10), UMASK("SCH1_RANK1", 0x20),
    UMASK("SCH1_RANK2", 0x40), UMASK("SCH1_RANK3", 0x80), END
};
static const struct memctl_listed_mask pre_count_gnr[] = {
    DEFAULT("ALL", 0xff), UMASK("PGT", 0xf8), UMASK("RD", 0xf1), UMASK("UFILL", 0xf4),
    UMASK("WR", 0xf2), END
};
static const struct memctl_listed_mask rdb_inserts_gnr[] = {
    UMASK("SCH0", 0x40), UMASK("SCH1", 0x80), END
};
static const struct memctl_listed_mask rpq_inserts_gnr[] = {
    UMASK("PCH0", 0x50), UMASK("PCH1", 0xa0), UMASK("SCH0_PCH0", 0x10), UMASK("SCH0_PCH1", 0x20),
    UMASK("SCH1_PCH0", 0x40), UMASK("SCH1_PCH1", 0x80), END
};
static const struct memctl_listed_mask self_refresh_gnr[] = {
    UMASK("ENTER_SUCCESS", 0x02), UMASK("ENTER_SUCCESS_CYCLES", 0x01), END
};
static const struct memctl_listed_mask act_count_hbm[] = {
    DEFAULT("ALL", 0xff), UMASK("RD", 0x11), UMASK("RD_PCH0", 0x01), UMASK("RD_PCH1", 0x10),
    UMASK("UFILL", 0x44), UMASK("UFILL_PCH0", 0x04), UMASK("UFILL_PCH1", 0x40), UMASK("WR", 0x22),
    UMASK("WR_PCH0", 0x02), UMASK("WR_PCH1", 0x20), END
};
static const struct memctl_listed_mask wpq_read_hit_hbm[] = {
    DEFAULT("ANY", 0x00), UMASK("PCH0", 0x01), UMASK("PCH1", 0x02), END
};

const struct memctl_listed_event memctl_intel_events[] = {
    {.name = "ACT_COUNT", .code = 0x01, .masks = act_count_icx, .only = IMC_ICX},
    {.name = "ACT_COUNT", .code = 0x01, .masks = act_count_ivbep,
     .only = IMC_IVBEP | IMC_HSWEP | IMC_BDX | IMC_SKX},
    {.name = "ACT_COUNT", .code = 0x02, .masks = act_count_gnr, .only = IMC_GNR},
    {.name = "ACT_COUNT", .code = 0x02, .masks = act_count_hbm, .only = IMC_HBM},
    {.name = "ACT_COUNT", .code = 0x02, .masks = act_count_spr, .only = IMC_SPR},
    {.name = "BYP_CMDS", .code = 0xa1, .masks = byp_cmds_ivbep,
     .only = IMC_IVBEP | IMC_HSWEP | IMC_BDX | IMC_SKX},
    {.name = "CAS_COUNT", .code = 0x04, .masks = cas_count_icx, .only = IMC_ICX},
    {.name = "CAS_COUNT", .code = 0x04, .masks = cas_count_ivbep,
     .only = IMC_IVBEP | IMC_HSWEP | IMC_BDX},
    {.name = "CAS_COUNT", .code = 0x04, .masks = cas_count_skx, .only = IMC_SKX},
    {.name = "CAS_COUNT", .code = 0x05, .masks = cas_count_spr, .only = IMC_SPR | IMC_HBM},
    {.name = "CAS_COUNT_SCH0", .code = 0x05, .masks = cas_count_sch0_gnr, .only = IMC_GNR},
    {.name = "CAS_COUNT_SCH1", .code = 0x06, .masks = cas_count_sch0_gnr, .only = IMC_GNR},
    {.name = "CAS_ISSUED_REQ_LEN", .code = 0x06, .masks = cas_issued_req_len_spr,
     .only = IMC_SPR | IMC_HBM},
    {.name = "CLOCKTICKS", .code = 0x00, .only = IMC_HSWEP | IMC_SKX | IMC_ICX},
    {.name = "CLOCKTICKS", .code = 0x01, .mask = 0x01, .only = IMC_SPR | IMC_GNR | IMC_HBM},
    {.name = "CLOCKTICKS", .code = 0xff, .only = IMC_BDX},
    {.name = "CLOCKTICKS_F", .code = 0xff, .only = IMC_SKX},
    {.name = "CLOCKTICKS_P", .code = 0x00, .only = IMC_BDX},
    {.name = "DCLOCKTICKS", .code = 0x00, .only = IMC_IVBEP | IMC_HSWEP | IMC_BDX},
    {.name = "DRAM_PRE_ALL", .code = 0x06, .only = IMC_IVBEP | IMC_HSWEP | IMC_BDX | IMC_SKX},
    {.name = "DRAM_PRE_ALL", .code = 0x44, .only = IMC_ICX},
    {.name = "DRAM_PRE_ALL", .code = 0x44, .mask = 0x03, .only = IMC_SPR},
    {.name = "DRAM_REFRESH", .code = 0x05, .masks = dram_refresh_ivbep,
     .only = IMC_IVBEP | IMC_HSWEP | IMC_BDX | IMC_SKX},
    {.name = "DRAM_REFRESH", .code = 0x45, .masks = dram_refresh_icx, .only = IMC_ICX},
    {.name = "ECC_CORRECTABLE_ERRORS", .code = 0x09,
     .only = IMC_IVBEP | IMC_HSWEP | IMC_BDX | IMC_SKX},
    {.name = "HBM_PREALL", .code = 0x44, .masks = rpq_cycles_ne_icx, .only = IMC_HBM},
    {.name = "HBM_PRE_ALL", .code = 0x44, .mask = 0x03, .only = IMC_HBM},
    {.name = "HCLOCKTICKS", .code = 0x01, .only = IMC_SPR | IMC_GNR | IMC_HBM},
    {.name = "HCLOCKTICKS", .code = 0xff, .only = IMC_ICX},
    {.name = "MAJMODE2", .code = 0xed, .masks = majmode2_skx, .first_stepping = 5, .only = IMC_SKX},
    {.name = "MAJOR_MODES", .code = 0x07, .masks = major_modes_ivbep,
     .only = IMC_IVBEP | IMC_HSWEP | IMC_BDX | IMC_SKX},
    {.name = "PARITY_ERRORS", .code = 0x2c, .only = IMC_ICX},
    {.name = "PCLS", .code = 0xa0, .masks = pcls_icx, .only = IMC_ICX},
    {.name = "PCLS", .code = 0xa0, .masks = pcls_spr, .only = IMC_SPR},
    {.name = "PMM_CMD1", .code = 0xea, .masks = pmm_cmd1_skx, .only = IMC_ICX},
    {.name = "PMM_CMD1", .code = 0xea, .masks = pmm_cmd1_skx, .first_stepping = 5, .only = IMC_SKX},
    {.name = "PMM_CMD2", .code = 0xeb, .masks = pmm_cmd2_icx, .only = IMC_ICX},
    {.name = "PMM_CMD2", .code = 0xeb, .masks = pmm_cmd2_skx, .first_stepping = 5, .only = IMC_SKX},
    {.name = "PMM_MAJMODE1", .code = 0xec, .masks = pmm_majmode1_skx, .first_stepping = 5,
     .only = IMC_SKX},
    {.name = "PMM_RPQ_CYCLES_FULL", .code = 0xe2, .only = IMC_ICX},
    {.name = "PMM_RPQ_CYCLES_FULL", .code = 0xe2, .first_stepping = 5, .only = IMC_SKX},
    {.name = "PMM_RPQ_CYCLES_NE", .code = 0xe1, .only = IMC_ICX},
    {.name = "PMM_RPQ_CYCLES_NE", .code = 0xe1, .first_stepping = 5, .only = IMC_SKX},
    {.name = "PMM_RPQ_INSERTS", .code = 0xe3, .only = IMC_ICX | IMC_SPR},
    {.name = "PMM_RPQ_INSERTS", .code = 0xe3, .first_stepping = 5, .only = IMC_SKX},
    {.name = "PMM_RPQ_OCCUPANCY", .code = 0xe0, .masks = pmm_rpq_occupancy_icx, .only = IMC_ICX},
    {.name = "PMM_RPQ_OCCUPANCY", .code = 0xe0, .masks = pmm_rpq_occupancy_skx, .first_stepping = 5,
     .only = IMC_SKX},
    {.name = "PMM_RPQ_OCCUPANCY", .code = 0xe0, .masks = pmm_rpq_occupancy_spr, .only = IMC_SPR},
    {.name = "PMM_WPQ_CYCLES_FULL", .code = 0xe6, .only = IMC_ICX},
    {.name = "PMM_WPQ_CYCLES_FULL", .code = 0xe6, .first_stepping = 5, .only = IMC_SKX},
    {.name = "PMM_WPQ_CYCLES_NE", .code = 0xe5, .only = IMC_ICX | IMC_SPR},
    {.name = "PMM_WPQ_CYCLES_NE", .code = 0xe5, .first_stepping = 5, .only = IMC_SKX},
    {.name = "PMM_WPQ_FLUSH", .code = 0xe8, .only = IMC_ICX},
    {.name = "PMM_WPQ_FLUSH_CYC", .code = 0xe9, .only = IMC_ICX},
    {.name = "PMM_WPQ_INSERTS", .code = 0xe7, .only = IMC_ICX | IMC_SPR},
    {.name = "PMM_WPQ_INSERTS", .code = 0xe7, .first_stepping = 5, .only = IMC_SKX},
    {.name = "PMM_WPQ_OCCUPANCY", .code = 0xe4, .masks = pmm_wpq_occupancy_skx, .only = IMC_ICX},
    {.name = "PMM_WPQ_OCCUPANCY", .code = 0xe4, .masks = pmm_wpq_occupancy_skx, .first_stepping = 5,
     .only = IMC_SKX},
    {.name = "PMM_WPQ_OCCUPANCY", .code = 0xe4, .masks = pmm_wpq_occupancy_spr, .only = IMC_SPR},
    {.name = "PMM_WPQ_PCOMMIT", .code = 0xe8, .first_stepping = 5, .only = IMC_SKX},
    {.name = "PMM_WPQ_PCOMMIT_CYC", .code = 0xe9, .first_stepping = 5, .only = IMC_SKX},
    {.name = "POWERDOWN_CYCLES", .code = 0x47, .masks = powerdown_cycles_gnr, .only = IMC_GNR},
    {.name = "POWER_CHANNEL_DLLOFF", .code = 0x84,
     .only = IMC_IVBEP | IMC_HSWEP | IMC_BDX | IMC_SKX},
    {.name = "POWER_CHANNEL_PPD", .code = 0x85,
     .only = IMC_IVBEP | IMC_HSWEP | IMC_BDX | IMC_SKX | IMC_ICX | IMC_SPR},
    {.name = "POWER_CHANNEL_PPD_CYCLES", .code = 0x88, .only = IMC_GNR},
    {.name = "POWER_CKE_CYCLES", .code = 0x47, .masks = power_cke_cycles_icx,
     .only = IMC_ICX | IMC_SPR},
    {.name = "POWER_CKE_CYCLES", .code = 0x83, .masks = power_cke_cycles_ivbep,
     .only = IMC_IVBEP | IMC_HSWEP | IMC_BDX | IMC_SKX},
    {.name = "POWER_CRITICAL_THROTTLE_CYCLES", .code = 0x86,
     .only = IMC_IVBEP | IMC_HSWEP | IMC_BDX | IMC_SKX},
    {.name = "POWER_CRIT_THROTTLE_CYCLES", .code = 0x86, .masks = power_crit_throttle_cycles_icx,
     .only = IMC_ICX | IMC_SPR},
    {.name = "POWER_PCU_THROTTLING", .code = 0x42,
     .only = IMC_IVBEP | IMC_HSWEP | IMC_BDX | IMC_SKX},
    {.name = "POWER_SELF_REFRESH", .code = 0x43,
     .only = IMC_IVBEP | IMC_HSWEP | IMC_BDX | IMC_SKX | IMC_ICX | IMC_SPR},
    {.name = "POWER_THROTTLE_CYCLES", .code = 0x41, .masks = power_cke_cycles_ivbep,
     .only = IMC_IVBEP | IMC_HSWEP | IMC_BDX | IMC_SKX},
    {.name = "POWER_THROTTLE_CYCLES", .code = 0x46, .masks = power_crit_throttle_cycles_icx,
     .only = IMC_ICX},
    {.name = "PREEMPTION", .code = 0x08, .masks = preemption_ivbep,
     .only = IMC_IVBEP | IMC_HSWEP | IMC_BDX | IMC_SKX},
    {.name = "PRE_COUNT", .code = 0x02, .masks = pre_count_icx, .only = IMC_ICX},
    {.name = "PRE_COUNT", .code = 0x02, .masks = pre_count_ivbep,
     .only = IMC_IVBEP | IMC_HSWEP | IMC_BDX | IMC_SKX},
    {.name = "PRE_COUNT", .code = 0x03, .masks = pre_count_gnr, .only = IMC_GNR},
    {.name = "PRE_COUNT", .code = 0x03, .masks = pre_count_spr, .only = IMC_SPR | IMC_HBM},
    {.name = "RDB_FULL", .code = 0x19, .only = IMC_ICX},
    {.name = "RDB_FULL", .code = 0x19, .masks = rdb_full_spr, .only = IMC_SPR | IMC_HBM},
    {.name = "RDB_INSERTS", .code = 0x17, .only = IMC_ICX},
    {.name = "RDB_INSERTS", .code = 0x17, .masks = rdb_inserts_gnr, .only = IMC_GNR},
    {.name = "RDB_INSERTS", .code = 0x17, .masks = rdb_inserts_spr, .only = IMC_SPR | IMC_HBM},
    {.name = "RDB_NE", .code = 0x18, .masks = rdb_inserts_spr, .only = IMC_SPR},
    {.name = "RDB_NOT_EMPTY", .code = 0x18, .only = IMC_ICX},
    {.name = "RDB_NOT_EMPTY", .code = 0x18, .mask = 0x03, .only = IMC_SPR},
    {.name = "RDB_OCCUPANCY", .code = 0x1a, .only = IMC_ICX | IMC_SPR | IMC_HBM},
    {.name = "RDB_OCCUPANCY_SCH0", .code = 0x1a, .only = IMC_GNR},
    {.name = "RDB_OCCUPANCY_SCH1", .code = 0x1b, .only = IMC_GNR},
    {.name = "RD_CAS_PRIO", .code = 0xa0, .masks = rd_cas_prio_ivbep,
     .only = IMC_IVBEP | IMC_HSWEP | IMC_BDX | IMC_SKX},
    {.name = "RD_CAS_RANK0", .code = 0xb0, .masks = rd_cas_rank0_hswep,
     .only = IMC_HSWEP | IMC_BDX | IMC_SKX},
    {.name = "RD_CAS_RANK0", .code = 0xb0, .masks = rd_cas_rank0_ivbep, .only = IMC_IVBEP},
    {.name = "RD_CAS_RANK1", .code = 0xb1, .masks = rd_cas_rank0_hswep,
     .only = IMC_HSWEP | IMC_BDX | IMC_SKX},
    {.name = "RD_CAS_RANK1", .code = 0xb1, .masks = rd_cas_rank0_ivbep, .only = IMC_IVBEP},
    {.name = "RD_CAS_RANK2", .code = 0xb2, .masks = rd_cas_rank0_hswep,
     .only = IMC_HSWEP | IMC_SKX},
    {.name = "RD_CAS_RANK2", .code = 0xb2, .masks = rd_cas_rank0_ivbep, .only = IMC_IVBEP},
    {.name = "RD_CAS_RANK2", .code = 0xb2, .masks = rd_cas_rank2_bdx, .only = IMC_BDX},
    {.name = "RD_CAS_RANK3", .code = 0xb3, .masks = rd_cas_rank0_hswep,
     .only = IMC_HSWEP | IMC_SKX},
    {.name = "RD_CAS_RANK3", .code = 0xb3, .masks = rd_cas_rank0_ivbep, .only = IMC_IVBEP},
    {.name = "RD_CAS_RANK4", .code = 0xb4, .masks = rd_cas_rank0_hswep,
     .only = IMC_HSWEP | IMC_BDX | IMC_SKX},
    {.name = "RD_CAS_RANK4", .code = 0xb4, .masks = rd_cas_rank0_ivbep, .only = IMC_IVBEP},
    {.name = "RD_CAS_RANK5", .code = 0xb5, .masks = rd_cas_rank0_hswep,
     .only = IMC_HSWEP | IMC_BDX | IMC_SKX},
    {.name = "RD_CAS_RANK5", .code = 0xb5, .masks = rd_cas_rank0_ivbep, .only = IMC_IVBEP},
    {.name = "RD_CAS_RANK6", .code = 0xb6, .masks = rd_cas_rank0_hswep,
     .only = IMC_HSWEP | IMC_BDX | IMC_SKX},
    {.name = "RD_CAS_RANK6", .code = 0xb6, .masks = rd_cas_rank0_ivbep, .only = IMC_IVBEP},
    {.name = "RD_CAS_RANK7", .code = 0xb7, .masks = rd_cas_rank0_hswep,
     .only = IMC_HSWEP | IMC_BDX | IMC_SKX},
    {.name = "RD_CAS_RANK7", .code = 0xb7, .masks = rd_cas_rank0_ivbep, .only = IMC_IVBEP},
    {.name = "RPQ_CYCLES_FULL", .code = 0x12, .only = IMC_SKX},
    {.name = "RPQ_CYCLES_FULL_PCH0", .code = 0x12, .only = IMC_ICX},
    {.name = "RPQ_CYCLES_FULL_PCH1", .code = 0x15, .only = IMC_ICX},
    {.name = "RPQ_CYCLES_NE", .code = 0x11, .only = IMC_IVBEP | IMC_HSWEP | IMC_BDX | IMC_SKX},
    {.name = "RPQ_CYCLES_NE", .code = 0x11, .masks = rpq_cycles_ne_icx, .only = IMC_ICX},
    {.name = "RPQ_INSERTS", .code = 0x10, .only = IMC_IVBEP | IMC_HSWEP | IMC_BDX | IMC_SKX},
    {.name = "RPQ_INSERTS", .code = 0x10, .masks = rpq_cycles_ne_icx,
     .only = IMC_ICX | IMC_SPR | IMC_HBM},
    {.name = "RPQ_INSERTS", .code = 0x10, .masks = rpq_inserts_gnr, .only = IMC_GNR},
    {.name = "RPQ_OCCUPANCY", .code = 0x80, .only = IMC_SKX},
    {.name = "RPQ_OCCUPANCY_PCH0", .code = 0x80, .only = IMC_ICX | IMC_SPR | IMC_HBM},
    {.name = "RPQ_OCCUPANCY_PCH1", .code = 0x81, .only = IMC_ICX | IMC_SPR | IMC_HBM},
    {.name = "RPQ_OCCUPANCY_SCH0_PCH0", .code = 0x80, .only = IMC_GNR},
    {.name = "RPQ_OCCUPANCY_SCH0_PCH1", .code = 0x81, .only = IMC_GNR},
    {.name = "RPQ_OCCUPANCY_SCH1_PCH0", .code = 0x82, .only = IMC_GNR},
    {.name = "RPQ_OCCUPANCY_SCH1_PCH1", .code = 0x83, .only = IMC_GNR},
    {.name = "SB_ACCESSES", .code = 0xd2, .masks = sb_accesses_icx, .only = IMC_ICX},
    {.name = "SB_ACCESSES", .code = 0xd2, .masks = sb_accesses_skx, .first_stepping = 5,
     .only = IMC_SKX},
    {.name = "SB_ACCESSES", .code = 0xd2, .masks = sb_accesses_spr, .only = IMC_SPR},
    {.name = "SB_CANARY", .code = 0xd9, .masks = sb_canary_icx, .only = IMC_ICX},
    {.name = "SB_CANARY", .code = 0xd9, .masks = sb_canary_skx, .first_stepping = 5,
     .only = IMC_SKX},
    {.name = "SB_CANARY", .code = 0xd9, .masks = sb_canary_spr, .only = IMC_SPR},
    {.name = "SB_CYCLES_FULL", .code = 0xd1, .only = IMC_ICX | IMC_SPR},
    {.name = "SB_CYCLES_FULL", .code = 0xd1, .first_stepping = 5, .only = IMC_SKX},
    {.name = "SB_CYCLES_NE", .code = 0xd0, .only = IMC_ICX | IMC_SPR},
    {.name = "SB_CYCLES_NE", .code = 0xd0, .first_stepping = 5, .only = IMC_SKX},
    {.name = "SB_INSERTS", .code = 0xd6, .masks = sb_inserts_icx, .only = IMC_ICX | IMC_SPR},
    {.name = "SB_INSERTS", .code = 0xd6, .masks = sb_inserts_skx, .first_stepping = 5,
     .only = IMC_SKX},
    {.name = "SB_OCCUPANCY", .code = 0xd5, .masks = sb_occupancy_icx, .only = IMC_ICX | IMC_SPR},
    {.name = "SB_OCCUPANCY", .code = 0xd5, .masks = sb_occupancy_skx, .first_stepping = 5,
     .only = IMC_SKX},
    {.name = "SB_PREF_INSERTS", .code = 0xda, .masks = sb_pref_inserts_icx,
     .only = IMC_ICX | IMC_SPR},
    {.name = "SB_PREF_OCCUPANCY", .code = 0xdb, .masks = sb_pref_inserts_icx, .only = IMC_SPR},
    {.name = "SB_PREF_OCCUPANCY", .code = 0xdb, .masks = sb_pref_occupancy_icx, .only = IMC_ICX},
    {.name = "SB_REJECT", .code = 0xd4, .masks = sb_reject_icx, .only = IMC_ICX | IMC_SPR},
    {.name = "SB_REJECT", .code = 0xd4, .masks = sb_reject_skx, .first_stepping = 5,
     .only = IMC_SKX},
    {.name = "SB_STRV_ALLOC", .code = 0xd7, .masks = sb_strv_alloc_icx, .only = IMC_ICX},
    {.name = "SB_STRV_ALLOC", .code = 0xd7, .masks = sb_strv_alloc_skx, .first_stepping = 5,
     .only = IMC_SKX},
    {.name = "SB_STRV_ALLOC", .code = 0xd7, .masks = sb_strv_alloc_spr, .only = IMC_SPR},
    {.name = "SB_STRV_DEALLOC", .code = 0xde, .masks = sb_strv_alloc_icx, .only = IMC_ICX},
    {.name = "SB_STRV_DEALLOC", .code = 0xde, .masks = sb_strv_alloc_spr, .only = IMC_SPR},
    {.name = "SB_STRV_OCC", .code = 0xd8, .masks = sb_strv_alloc_icx, .only = IMC_ICX},
    {.name = "SB_STRV_OCC", .code = 0xd8, .masks = sb_strv_alloc_spr, .only = IMC_SPR},
    {.name = "SB_STRV_OCC", .code = 0xd8, .masks = sb_strv_occ_skx, .first_stepping = 5,
     .only = IMC_SKX},
    {.name = "SB_TAGGED", .code = 0xdd, .masks = sb_tagged_skx, .only = IMC_ICX | IMC_SPR},
    {.name = "SB_TAGGED", .code = 0xdd, .masks = sb_tagged_skx, .first_stepping = 5,
     .only = IMC_SKX},
    {.name = "SELF_REFRESH", .code = 0x43, .masks = self_refresh_gnr, .only = IMC_GNR},
    {.name = "TAGCHK", .code = 0xd3, .masks = tagchk_icx, .only = IMC_ICX | IMC_SPR},
    {.name = "TAGCHK", .code = 0xd3, .masks = tagchk_skx, .first_stepping = 5, .only = IMC_SKX},
    {.name = "VMSE_MXB_WR_OCCUPANCY", .code = 0x91, .only = IMC_IVBEP | IMC_HSWEP | IMC_BDX},
    {.name = "VMSE_WR_PUSH", .code = 0x90, .masks = vmse_wr_push_ivbep,
     .only = IMC_IVBEP | IMC_HSWEP | IMC_BDX},
    {.name = "WMM_TO_RMM", .code = 0xc0, .masks = wmm_to_rmm_ivbep,
     .only = IMC_IVBEP | IMC_HSWEP | IMC_BDX | IMC_SKX},
    {.name = "WPQ_CYCLES_FULL", .code = 0x22, .only = IMC_IVBEP | IMC_HSWEP | IMC_BDX | IMC_SKX},
    {.name = "WPQ_CYCLES_FULL_PCH0", .code = 0x22, .only = IMC_ICX},
    {.name = "WPQ_CYCLES_FULL_PCH1", .code = 0x16, .only = IMC_ICX},
    {.name = "WPQ_CYCLES_NE", .code = 0x21, .only = IMC_IVBEP | IMC_HSWEP | IMC_BDX | IMC_SKX},
    {.name = "WPQ_CYCLES_NE", .code = 0x21, .masks = rpq_cycles_ne_icx, .only = IMC_ICX},
    {.name = "WPQ_INSERTS", .code = 0x20, .only = IMC_IVBEP | IMC_SKX},
    {.name = "WPQ_INSERTS", .code = 0x20, .masks = rpq_cycles_ne_icx,
     .only = IMC_ICX | IMC_SPR | IMC_HBM},
    {.name = "WPQ_INSERTS", .code = 0x22, .masks = rpq_inserts_gnr, .only = IMC_GNR},
    {.name = "WPQ_OCCUPANCY", .code = 0x81, .only = IMC_SKX},
    {.name = "WPQ_OCCUPANCY_PCH0", .code = 0x82, .only = IMC_ICX | IMC_SPR | IMC_HBM},
    {.name = "WPQ_OCCUPANCY_PCH1", .code = 0x83, .only = IMC_ICX | IMC_SPR | IMC_HBM},
    {.name = "WPQ_OCCUPANCY_SCH0_PCH0", .code = 0x84, .only = IMC_GNR},
    {.name = "WPQ_OCCUPANCY_SCH0_PCH1", .code = 0x85, .only = IMC_GNR},
    {.name = "WPQ_OCCUPANCY_SCH1_PCH0", .code = 0x86, .only = IMC_GNR},
    {.name = "WPQ_OCCUPANCY_SCH1_PCH1", .code = 0x87, .only = IMC_GNR},
    {.name = "WPQ_READ_HIT", .code = 0x23,
     .only = IMC_IVBEP | IMC_HSWEP | IMC_BDX | IMC_SKX | IMC_SPR},
    {.name = "WPQ_READ_HIT", .code = 0x23, .masks = rpq_cycles_ne_icx, .only = IMC_ICX},
    {.name = "WPQ_READ_HIT", .code = 0x23, .masks = wpq_read_hit_hbm, .only = IMC_HBM},
    {.name = "WPQ_WRITE_HIT", .code = 0x24,
     .only = IMC_IVBEP | IMC_HSWEP | IMC_BDX | IMC_SKX | IMC_SPR},
    {.name = "WPQ_WRITE_HIT", .code = 0x24, .masks = rpq_cycles_ne_icx, .only = IMC_ICX},
    {.name = "WPQ_WRITE_HIT", .code = 0x24, .masks = wpq_read_hit_hbm, .only = IMC_HBM},
    {.name = "WRONG_MM", .code = 0xc1, .only = IMC_IVBEP | IMC_HSWEP | IMC_BDX | IMC_SKX},
    {.name = "WR_CAS_RANK0", .code = 0xb8, .masks = rd_cas_rank0_hswep,
     .only = IMC_HSWEP | IMC_BDX | IMC_SKX},
    {.name = "WR_CAS_RANK0", .code = 0xb8, .masks = rd_cas_rank0_ivbep, .only = IMC_IVBEP},
    {.name = "WR_CAS_RANK1", .code = 0xb9, .masks = rd_cas_rank0_hswep,
     .only = IMC_HSWEP | IMC_BDX | IMC_SKX},
    {.name = "WR_CAS_RANK1", .code = 0xb9, .masks = rd_cas_rank0_ivbep, .only = IMC_IVBEP},
    {.name = "WR_CAS_RANK2", .code = 0xba, .masks = rd_cas_rank0_hswep,
     .only = IMC_HSWEP | IMC_SKX},
    {.name = "WR_CAS_RANK2", .code = 0xba, .masks = rd_cas_rank0_ivbep, .only = IMC_IVBEP},
    {.name = "WR_CAS_RANK3", .code = 0xbb, .masks = rd_cas_rank0_hswep,
     .only = IMC_HSWEP | IMC_SKX},
    {.name = "WR_CAS_RANK3", .code = 0xbb, .masks = rd_cas_rank0_ivbep, .only = IMC_IVBEP},
    {.name = "WR_CAS_RANK4", .code = 0xbc, .masks = rd_cas_rank0_hswep,
     .only = IMC_HSWEP | IMC_BDX | IMC_SKX},
    {.name = "WR_CAS_RANK4", .code = 0xbc, .masks = rd_cas_rank0_ivbep, .only = IMC_IVBEP},
    {.name = "WR_CAS_RANK5", .code = 0xbd, .masks = rd_cas_rank0_hswep,
     .only = IMC_HSWEP | IMC_BDX | IMC_SKX},
    {.name = "WR_CAS_RANK5", .code = 0xbd, .masks = rd_cas_rank0_ivbep, .only = IMC_IVBEP},
    {.name = "WR_CAS_RANK6", .code = 0xbe, .masks = rd_cas_rank0_hswep,
     .only = IMC_HSWEP | IMC_BDX | IMC_SKX},
    {.name = "WR_CAS_RANK6", .code = 0xbe, .masks = rd_cas_rank0_ivbep, .only = IMC_IVBEP},
    {.name = "WR_CAS_RANK7", .code = 0xbf, .masks = rd_cas_rank0_hswep,
     .only = IMC_HSWEP | IMC_BDX | IMC_SKX},
    {.name = "WR_CAS_RANK7", .code = 0xbf, .masks = rd_cas_rank0_ivbep, .only = IMC_IVBEP},
    END
};
