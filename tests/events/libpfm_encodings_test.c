/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Every name that libpfm4 accepts for a memory controller works, with any masks and modifiers, and
 * has the encoding that libpfm4's encoder gives.  The names come from libpfm4 itself, and each
 * exception is below, with its reason.  This is also linked with a libpfm4 that is built for Arm.
 */
#include <fnmatch.h>
#include <perfmon/pfmlib.h>

#include "names/request.h"
#include "tap.h"
#include "target.h"

static const uint64_t REFUSED = UINT64_MAX;

enum {
    MAX_MASKS = 64,
    NAME_SIZE = 1024
};

/* The first pattern that fits a PMU applies.  Without a target, memctl does not cover the PMU. */
static const struct family {
    const char *pattern;
    const char *target;
    const char *kernel_stem; /* of the kernel's name, if that is not libpfm4's */
} families[] = {
    {"kn[lm]_unc_*_uclk*", NULL, NULL}, /* these boxes are on the mesh's side, not channels */
    {"tx2_dmc*", NULL, NULL},           /* memctl has no table for ThunderX2 */
    {"snbep_unc_imc*", "snbep", "uncore_imc_"},
    {"ivbep_unc_imc*", "ivbep", "uncore_imc_"},
    {"hswep_unc_imc*", "hswep", "uncore_imc_"},
    {"bdx_unc_imc*", "bdx", "uncore_imc_"},
    {"skx_unc_imc*", "skx", "uncore_imc_"},
    {"icx_unc_imc*", "icx", "uncore_imc_"},
    {"spr_unc_imc*", "spr", "uncore_imc_"},
    {"gnr_unc_imc*", "gnr", "uncore_imc_"},
    {"kn[lm]_unc_imc*", "knl", "uncore_imc_"},
    {"kn[lm]_unc_edc_eclk*", "knl", "uncore_edc_eclk_"},
    {"hisi_sccl*_ddrc*", "kunpeng", NULL},
};

/* Here libpfm4 contradicts Intel's lists, whose unit mask and code memctl has. */
static const struct {
    const char *pattern;
    uint64_t bits;
    uint64_t intels;
} contradictions[] = {
    {"ivbep_*:RD_RMM", 0xff00, 0x2000},     {"ivbep_*:RD_WMM", 0xff00, 0x1000},
    {"hswep_*:RD_RMM", 0xff00, 0x2000},     {"hswep_*:RD_WMM", 0xff00, 0x1000},
    {"hswep_*:BANK12", 0xffff00, 0x0c00},   {"hswep_*:BANK13", 0xffff00, 0x0d00},
    {"hswep_*:BANK14", 0xffff00, 0x0e00},   {"hswep_*:BANK15", 0xffff00, 0x0f00},
    {"hswep_*:BANKG1", 0xffff00, 0x1200},   {"hswep_*:BANKG2", 0xffff00, 0x1300},
    {"hswep_*:BANKG3", 0xffff00, 0x1400},   {"icx_*_HCLOCKTICKS", 0xffff, 0x00ff},
    {"spr_*_DRAM_PRE_ALL", 0xffff, 0x0344}, {"gnr_*_M_CLOCKTICKS", 0xffff, 0x0101},
};

/* memctl refuses these names, since they would not count what they say. */
static const char *const refusals[] = {
    /* A bank's mask is a number, so BANK1:BANK2 would count bank 3. */
    "skx_*_CAS_RANK?:*BANK*:*BANK*",
    /* A memory controller cannot sample, and the kernel refuses to open such an event. */
    "*:period=*",
    "*:freq=*",
    /* It cannot tell the CPU's modes apart either.  libpfm4 drops these, and counts all modes. */
    "hisi_*:[ukh]",
    "hisi_*:[ukh]=?",
    "hisi_*:m[gh]",
    "hisi_*:m[gh]=?",
};

struct comparison {
    const struct memctl_catalog *catalog;
    int n_equal;
    int n_corrected;
    int n_refused;
    int n_wrong;
};

/* These are an event's masks, with the right encoding of each. */
struct masks {
    size_t n;
    const char *names[MAX_MASKS];
    uint64_t right[MAX_MASKS];
};

static bool fits(const char *pattern, const char *name)
{
    return fnmatch(pattern, name, 0) == 0;
}

/* ---- Encodings ---- */

static uint64_t their_encoding(const char *name)
{
    uint64_t code = 0;
    pfm_pmu_encode_arg_t result = {.codes = &code, .count = 1, .size = sizeof(result)};

    return pfm_get_os_event_encoding(name, PFM_PLM3, PFM_OS_NONE, &result) == PFM_SUCCESS ? code
                                                                                          : REFUSED;
}

/* Returns libpfm4's encoding of an event with at most one mask, or Intel's if that differs. */
static uint64_t right_encoding(const char *name)
{
    const uint64_t theirs = their_encoding(name);
    const char *elements = strstr(name, "RDB_FULL:RDB_");

    /* Intel's mask is the number of elements.  libpfm4 shifts a 1 by it, and out of the field. */
    if (elements)
        return (theirs & 0xff) | strtoul(elements + strlen("RDB_FULL:RDB_"), NULL, 10) << 8;
    for (size_t i = 0; i < MEMCTL_COUNT(contradictions) && theirs != REFUSED; i++)
        if (fits(contradictions[i].pattern, name))
            return (theirs & ~contradictions[i].bits) | contradictions[i].intels;
    return theirs;
}

static uint64_t our_encoding(const struct memctl_catalog *catalog, const char *name)
{
    struct memctl_request *request = NULL;
    const uint64_t code = memctl_parse(catalog, name, &request) == MEMCTL_OK && request->n_summands
                              ? request->summands[0].need.encoding.words[0]
                              : REFUSED;

    free(request);
    return code;
}

static bool may_be_refused(const char *name, uint64_t right)
{
    /* The code 0xff means the fixed counter only alone.  With any other bit it is no event. */
    if ((right & 0xff) == 0xff && right != 0xff)
        return true;
    for (size_t i = 0; i < MEMCTL_COUNT(refusals); i++)
        if (fits(refusals[i], name))
            return true;
    return false;
}

/* Compares a name's encoding in memctl with the right one, if libpfm4 accepts the name. */
static void compare(struct comparison *comparison, const char *name, uint64_t theirs,
                    uint64_t right)
{
    if (theirs == REFUSED)
        return;

    const uint64_t ours = our_encoding(comparison->catalog, name);

    if (ours == REFUSED && may_be_refused(name, right))
        comparison->n_refused++;
    else if (ours == right)
        ++*(right == theirs ? &comparison->n_equal : &comparison->n_corrected);
    else if (++comparison->n_wrong <= 5)
        tap_note("%s is %#llx, but memctl has %#llx: %s", name, (unsigned long long)right,
                 (unsigned long long)ours, ours == REFUSED ? memctl_reason() : "");
}

/* ---- Modifiers ---- */

/* Compares a name with a suffix that leaves its code and its mask alone. */
static void compare_suffix(struct comparison *comparison, const char *base, const char *suffix)
{
    MEMCTL_TEXT(name, NAME_SIZE);

    memctl_text_add(&name, "%s%s", base, suffix);

    const uint64_t theirs = their_encoding(name.data);
    const uint64_t added = theirs & ~their_encoding(base);

    /* Where libpfm4's mask spills into the modifiers' bits, its encoding tells nothing of them. */
    if (their_encoding(base) <= 0xffff || !*suffix)
        compare(comparison, name.data, theirs, right_encoding(base) | added);
}

/* perf_event's attributes are no part of an encoding, and libpfm4 takes them only with the PMU. */
static void compare_attribute(struct comparison *comparison, const char *base, const char *suffix)
{
    MEMCTL_TEXT(name, NAME_SIZE);

    memctl_text_add(&name, "%s%s", base, suffix);
    compare(comparison, name.data, their_encoding(base), right_encoding(base));
}

static void compare_modifier(struct comparison *comparison, const char *base,
                             const pfm_event_attr_info_t *modifier)
{
    static const char *const flags[] = {"", "=0", "=1", "=y", "=N", "=T", "=f", NULL};
    static const char *const numbers[] = {"=0", "=1", "=07", "=0x7", NULL};

    for (const char *const *value = modifier->type == PFM_ATTR_MOD_BOOL ? flags : numbers; *value;
         value++) {
        MEMCTL_TEXT(suffix, 64);

        memctl_text_add(&suffix, ":%s%s", modifier->name, *value);
        if (modifier->ctrl == PFM_ATTR_CTRL_PMU)
            compare_suffix(comparison, base, suffix.data);
        else
            compare_attribute(comparison, base, suffix.data);
    }
}

/* Tries each modifier that libpfm4 lists, and then all together as PAPI's tools print them. */
static void compare_modifiers(struct comparison *comparison, const pfm_event_info_t *event,
                              const char *base)
{
    MEMCTL_TEXT(all, 256);

    for (int i = 0; i < event->nattrs; i++) {
        pfm_event_attr_info_t attribute = {.size = sizeof(attribute)};

        pfm_get_event_attr_info(event->idx, i, PFM_OS_PERF_EVENT_EXT, &attribute);
        if (attribute.type == PFM_ATTR_UMASK)
            continue;
        compare_modifier(comparison, base, &attribute);
        if (attribute.ctrl == PFM_ATTR_CTRL_PMU)
            memctl_text_add(&all, ":%s=0", attribute.name);
        else if (attribute.type == PFM_ATTR_MOD_BOOL)
            memctl_text_add(&all, ":%s=1", attribute.name);
    }
    memctl_text_add(&all, ":cpu=0");
    compare_attribute(comparison, base, all.data);
    compare_suffix(comparison, base, ".t=010.e.E=1:T=8");
}

/* ---- Masks ---- */

static void compare_pairs(struct comparison *comparison, const char *event,
                          const struct masks *masks)
{
    for (size_t i = 0; i < masks->n; i++)
        for (size_t j = i; j < masks->n; j++) {
            MEMCTL_TEXT(name, NAME_SIZE);

            memctl_text_add(&name, "%s:%s:%s", event, masks->names[j], masks->names[i]);
            compare(comparison, name.data, their_encoding(name.data),
                    masks->right[i] | masks->right[j]);
        }
}

/* Adds one mask after another, for as long as libpfm4 takes them. */
static void compare_many(struct comparison *comparison, const char *event,
                         const struct masks *masks)
{
    MEMCTL_TEXT(name, NAME_SIZE);
    uint64_t right = 0;

    memctl_text_add(&name, "%s", event);
    for (size_t i = masks->n; i-- > 0;) {
        memctl_text_add(&name, ":%s", masks->names[i]);
        right |= masks->right[i];
        compare(comparison, name.data, their_encoding(name.data), right);
    }
}

/* A number takes the place of the named masks, or adds to the one that the event has built in. */
static void compare_number(struct comparison *comparison, const char *event, bool has_masks)
{
    MEMCTL_TEXT(name, NAME_SIZE);

    memctl_text_add(&name, "%s:0x2", event);

    const uint64_t theirs = their_encoding(name.data);

    compare(comparison, name.data, theirs, theirs | (has_masks ? 0 : right_encoding(event)));
}

static void compare_single(struct comparison *comparison, const char *name)
{
    static const char *const suffixes[] = {"", ":t=255", ":e=1:t=1", ":i=1:t=7"};

    for (size_t i = 0; i < MEMCTL_COUNT(suffixes); i++)
        compare_suffix(comparison, name, suffixes[i]);
}

static void compare_event(struct comparison *comparison, const char *pmu, int index)
{
    pfm_event_info_t event = {.size = sizeof(event)};
    struct masks masks = {.n = 0};
    MEMCTL_TEXT(bare, NAME_SIZE);
    MEMCTL_TEXT(name, NAME_SIZE);

    pfm_get_event_info(index, PFM_OS_PERF_EVENT_EXT, &event);
    memctl_text_add(&bare, "%s::%s", pmu, event.name);
    compare_single(comparison, bare.data);
    for (int i = 0; i < event.nattrs && masks.n < MAX_MASKS; i++) {
        pfm_event_attr_info_t mask = {.size = sizeof(mask)};

        pfm_get_event_attr_info(index, i, PFM_OS_PERF_EVENT_EXT, &mask);
        if (mask.type != PFM_ATTR_UMASK)
            continue;
        name = memctl_text_over(name.data, name.size);
        memctl_text_add(&name, "%s:%s", bare.data, mask.name);
        compare_single(comparison, name.data);
        masks.names[masks.n] = mask.name;
        masks.right[masks.n++] = right_encoding(name.data);
    }
    compare_modifiers(comparison, &event, masks.n > 0 ? name.data : bare.data);
    compare_pairs(comparison, bare.data, &masks);
    compare_many(comparison, bare.data, &masks);
    compare_number(comparison, bare.data, masks.n > 0);
}

/* ---- PMUs ---- */

/* The name must choose the kernel's PMU of that number, and no other box. */
static void check_box(const struct memctl_catalog *catalog, const struct family *family,
                      const pfm_pmu_info_t *pmu)
{
    pfm_event_info_t event = {.size = sizeof(event)};
    struct memctl_request *request = NULL;
    MEMCTL_TEXT(name, NAME_SIZE);
    MEMCTL_TEXT(kernels, 64);
    MEMCTL_TEXT(chosen, 256);

    pfm_get_event_info(pmu->first_event, PFM_OS_NONE, &event);
    memctl_text_add(&name, "%s::%s:cpu=0", pmu->name, event.name);
    for (size_t i = 0; i < name.length; i++)
        name.data[i] = memctl_upper(name.data[i]);
    memctl_text_add(&kernels, "%s%s", family->kernel_stem ? family->kernel_stem : "",
                    family->kernel_stem ? strpbrk(pmu->name, "0123456789") : pmu->name);
    if (memctl_parse(catalog, name.data, &request) != MEMCTL_OK)
        memctl_text_add(&chosen, "%s", memctl_reason());
    for (size_t i = 0; request && i < catalog->machine->n_boxes; i++) {
        const struct memctl_box *box = &catalog->machine->boxes[i];

        if (box->kind == request->entry->kind && box->at.socket == request->scope.at.socket &&
            box->at.channel == request->scope.at.channel)
            memctl_text_list(&chosen, "%s", box->pmu);
    }
    free(request);
    tap_is_str(chosen.data, kernels.data, "%s is the kernel's PMU", pmu->name);
}

static void compare_events(const struct memctl_catalog *catalog, const pfm_pmu_info_t *pmu)
{
    struct comparison comparison = {.catalog = catalog};

    for (int at = pmu->first_event; at != -1; at = pfm_get_event_next(at))
        compare_event(&comparison, pmu->name, at);
    tap_ok(comparison.n_wrong == 0 && comparison.n_equal > pmu->nevents,
           "%s: %d names have libpfm4's encoding, %d Intel's, %d are exceptions and %d are wrong",
           pmu->name, comparison.n_equal, comparison.n_corrected, comparison.n_refused,
           comparison.n_wrong);
}

static bool is_memory_controller(const char *pmu)
{
    return strstr(pmu, "imc") || strstr(pmu, "_edc") || strstr(pmu, "_dmc") ||
           strstr(pmu, "_ddr") || strstr(pmu, "_umc") || strstr(pmu, "_hbm");
}

/* Returns whether memctl covers the PMU.  All boxes of a kind have the events of the first. */
static bool compare_pmu(const pfm_pmu_info_t *pmu)
{
    const struct family *family = families;
    struct memctl_catalog *catalog = NULL;

    while (family < families + MEMCTL_COUNT(families) && !fits(family->pattern, pmu->name))
        family++;
    if (family == families + MEMCTL_COUNT(families))
        return tap_ok(false, "%s is among this test's families", pmu->name);
    if (!family->target)
        return false;
    if (target_open(family->target, &catalog) != MEMCTL_OK)
        return tap_ok(false, "%s", memctl_reason());
    check_box(catalog, family, pmu);
    if (fits("*[a-z]0", pmu->name))
        compare_events(catalog, pmu);
    target_close(catalog);
    return true;
}

int main(void)
{
    int n_compared = 0;

    setenv("LIBPFM_ENCODE_INACTIVE", "1", 1);
    pfm_initialize();
    /* A library that is newer than its header has more PMUs. */
    for (int id = 0; id < 4 * PFM_PMU_MAX; id++) {
        pfm_pmu_info_t pmu = {.size = sizeof(pmu)};

        if (pfm_get_pmu_info((pfm_pmu_t)id, &pmu) == PFM_SUCCESS && is_memory_controller(pmu.name))
            n_compared += compare_pmu(&pmu);
    }
    tap_ok(n_compared >= 16, "%d PMUs are compared", n_compared);
    return tap_done();
}
