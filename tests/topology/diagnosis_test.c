/* SPDX-License-Identifier: BSD-3-Clause */
/* What memctl says of a processor: why it cannot count there, or what it cannot vouch for. */
#include <sys/utsname.h>

#include "discovered.h"

#define INTEL(number)                                                                              \
    {                                                                                              \
        .root = tree_root, .vendor = "GenuineIntel", .family = 6, .model = (number)                \
    }
#define AMD(kin, number)                                                                           \
    {                                                                                              \
        .root = tree_root, .vendor = "AuthenticAMD", .family = (kin), .model = (number)            \
    }

static void expect_diagnosis(struct memctl_host host, const char *reason, const char *fix,
                             const char *what)
{
    struct memctl_diagnosis diagnosis;

    memctl_diagnose(&host, &diagnosis);
    tap_contains(diagnosis.reason, reason, "%s", what);
    tap_is_str(diagnosis.fix, fix, "and its fix is '%s'", fix);
    discover(host.vendor, host.family, host.model);
    tap_is_str(memctl_reason(), diagnosis.reason, "opening gives the same reason");
}

static void list_modules(const char *list, const char *line)
{
    struct utsname system;

    uname(&system);
    tree_write(line, "/lib/modules/%s/%s", system.release, list);
}

static void check_drivers(void)
{
    const struct memctl_host skylake = INTEL(SKX);
    const struct memctl_host ryzen = AMD(0x19, 0x61);

    start("0", NULL);
    expect_diagnosis(skylake, "takes a kernel that is built with CONFIG_PERF_EVENTS_INTEL_UNCORE",
                     "sudo modprobe intel-uncore", "a container shows no list of modules");
    list_modules("modules.dep", "kernel/arch/x86/events/intel/intel-cstate.ko.xz:");
    expect_diagnosis(skylake, "use a kernel that is built with CONFIG_PERF_EVENTS_INTEL_UNCORE", "",
                     "a kernel that leaves the driver out");
    list_modules("modules.dep", "kernel/arch/x86/events/intel/intel-uncore.ko.xz:");
    expect_diagnosis(skylake, "no driver loaded", "sudo modprobe intel-uncore",
                     "a module that is not loaded");
    tree_write("live", "/sys/module/intel_uncore/initstate");
    expect_diagnosis(skylake, "is loaded, but offers no uncore_imc PMU", "", "one that is");

    list_modules("modules.builtin", "kernel/arch/x86/events/amd/amd-uncore.ko");
    expect_diagnosis(ryzen, "the kernel is too old", "", "a driver that is built in");
    start("0", NULL);
    tree_pmus("amd_df", -1, -1, "0", NULL);
    expect_diagnosis(ryzen, "offers no amd_umc PMU", "", "or that shows itself by another PMU");
}

static void check_processors_without_table(void)
{
    static const struct {
        struct memctl_host host;
        const char *reason;
    } cases[] = {
        {AMD(0x17, 0x01), "does not support AMD Zen 1"},
        {AMD(0x17, 0x71), "Ryzen with Zen 2 or Zen 3 (AuthenticAMD family 23 model 113)"},
        {AMD(0x19, 0x21), "no source says which of amd_df's events"},
        {{.root = tree_root, .vendor = "HygonGenuine", .family = 0x18}, "does not support Hygon"},
        {INTEL(UNKNOWN), "does not support it yet"},
        {INTEL(UNKNOWN), "papi_memctl doctor --json"},
    };

    start("0", NULL);
    tree_pmus("amd_df", -1, -1, "0", NULL);
    tree_pmus("uncore_imc", 0, 1, "0", FILES(FORMATS));
    for (size_t i = 0; i < MEMCTL_COUNT(cases); i++)
        expect_diagnosis(cases[i].host, cases[i].reason, "", cases[i].reason);
}

static void check_bytes(void)
{
    static const struct {
        struct memctl_host host;
        const char *caveat;
        const char *what;
    } cases[] = {
        {INTEL(0xb7), NULL, "Raptor Lake's bytes are confirmed"},
        {INTEL(0xaa), "32 or 64 bytes", "Meteor Lake's are not"},
        {INTEL(0xbd), "32 or 64 bytes", "nor Lunar Lake's"},
        {AMD(0x19, 0x11), NULL, "Genoa's are"},
        {AMD(0x19, 0x74), "LPDDR5", "Phoenix's are not"},
        {AMD(0x1a, 0x24), "LPDDR5", "nor Strix Point's"},
        {AMD(0x19, 0x90), "no source", "nor the MI300A's"},
        {AMD(0x1a, 0x50), NULL, "but perf's metrics give Zen 6's"},
        {INTEL(0xd5), "32 or 64", "Wildcat Lake is as Panther Lake"},
        {{.vendor = "GenuineIntel", .family = 18, .model = 0x01}, "32 or 64", "as is Nova Lake"},
        {{.vendor = "GenuineIntel", .family = 18, .model = 0x03}, "32 or 64", "in laptops too"},
    };

    start("0", NULL);
    tree_pmus("uncore_imc_free_running", 0, 1, "0", NULL);
    tree_pmus("amd_umc", 0, 1, "0", NULL);
    for (size_t i = 0; i < MEMCTL_COUNT(cases); i++) {
        discover(cases[i].host.vendor, cases[i].host.family, cases[i].host.model);
        expect_caveat("READ_BYTES", cases[i].caveat, cases[i].what);
        expect_caveat("TOTAL_BYTES", cases[i].caveat, "and so for the total");
        expect_caveat("READS", NULL, "the count of reads is confirmed");
    }
}

/* The clients' counters have 32 bits, and AMD's driver keeps 47 signed bits of a rise. */
static void check_read_gaps(void)
{
    static const struct {
        const char *target;
        int bits;
    } cases[] = {{"zen4", 46}, {"zen3", 47}, {"client", 32}};

    for (size_t i = 0; i < MEMCTL_COUNT(cases); i++) {
        struct memctl *opened = NULL;
        struct memctl_request *request = NULL;

        adopt(memctl_open_target(cases[i].target, &opened), &opened);
        memctl_parse(core->catalog, "READS", &request);

        const struct memctl_box_type *type = machine.kinds[0].type;
        const uint64_t microseconds = (type->read_gap_ms + type->wrap_ms) * UINT64_C(1000);
        const uint64_t most = microseconds * request->summands[0].need.choices[0].top_rate;

        tap_ok(most > 0 && most < UINT64_C(1) << cases[i].bits,
               "%s: reads cannot wrap within the stated gap", cases[i].target);
        free(request);
    }
}

int main(void)
{
    check_drivers();
    check_processors_without_table();
    check_bytes();
    check_read_gaps();
    return finish();
}
