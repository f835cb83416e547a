/* SPDX-License-Identifier: BSD-3-Clause */
/* What discovery makes of older and newer drivers, from the files that each shows. */
#include <sys/utsname.h>

#include "discovered.h"

#define TIMER "/sys/module/amd_uncore/parameters/update_interval"

static int discover_genoa(void)
{
    return discover("AuthenticAMD", 0x19, 0x11);
}

/* Returns why the event cannot be counted, or "" if it can. */
static const char *refusal_of(const char *name)
{
    struct memctl_request *request = NULL;
    const int status = memctl_request_create(core, name, MEMCTL_FOR_COUNTING, &request);

    memctl_request_destroy(request);
    return status == MEMCTL_OK ? "" : memctl_reason();
}

static void show_fabric(const char *event, const char *umask)
{
    start("0", NULL);
    tree_pmus("amd_df", -1, -1, "0", FILES("format/event", event, "format/umask", umask));
    tree_must(discover_genoa() == MEMCTL_OK, "Genoa");
}

static void check_fabric_formats(void)
{
    struct utsname system = {.release = ""};

    uname(&system);
    show_fabric("config:0-7,32-37", "config:8-15,24-27");
    tap_is_str(refusal_of("READ_BYTES"), "", "Genoa counts with the formats of Linux 6.0");

    show_fabric("config:0-7,32-35,59-60", "config:8-15");
    tap_contains(refusal_of("READ_BYTES"), "would drop bits 0xf000000", "but not those of 5.10");
    tap_contains(refusal_of("READ_BYTES"), system.release, "  and the reason names the kernel");
    tap_contains(refusal_of("DF_WRITE_BEATS:LOCAL"), "bits 0x7000000", "  nor does a native event");
    tap_contains(refusal_of("RAW:box=df:config=0x100fe1f"), "bits 0x1000000", "  or a raw one");
    tap_contains(refusal_of("amd_df/config=0x100fe1f/"), "bits 0x1000000", "  or perf's syntax");
    tap_is_int(memctl_encoding_check(&machine.kinds[0], (const uint64_t[]){0x100fe1f, 0, 0}),
               MEMCTL_UNSUPPORTED, "  or what a client asks of the broker");
    tap_is_str(refusal_of("RAW:box=df:config=0xfe1f"), "", "  while an encoding that fits does");

    show_fabric("config:0-7", "config:8-15,24-27");
    tap_contains(refusal_of("READS"), "bits 0x200000000", "a channel's bits must fit too");
}

static void check_other_formats(void)
{
    start("0", NULL);
    tree_pmus("uncore_imc", 0, 1, "0", FILES(FORMATS));
    tree_must(discover_intel(SKX) == MEMCTL_OK, "Skylake-SP");
    tap_is_str(refusal_of("READ_BYTES"), "", "another table counts what its kernel can express");
    tap_contains(refusal_of("UNC_M_RPQ_OCCUPANCY:t=2"), "bits 0x2000000", "  and no modifier else");
}

static void check_timer(void)
{
    start("0", NULL);
    tree_pmus("amd_umc", 0, 1, "0", NULL);
    tap_ok(discover_genoa() == MEMCTL_OK && !machine.kinds[0].has_timer,
           "AMD's driver has no timer unless it shows one");
    tree_write("60000", TIMER);
    tap_ok(discover_genoa() == MEMCTL_OK && machine.kinds[0].has_timer, "as it does from 6.16");
    tree_write("172800000", TIMER);
    tap_ok(discover_genoa() == MEMCTL_OK && !machine.kinds[0].has_timer,
           "a timer that is set to two days is of no use");
}

int main(void)
{
    check_fabric_formats();
    check_other_formats();
    check_timer();
    return finish();
}
