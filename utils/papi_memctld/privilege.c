/* SPDX-License-Identifier: BSD-3-Clause */
#include "privilege.h"

#include <errno.h>
#include <linux/capability.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "inventory.h"
#include "program.h"

#ifndef CAP_PERFMON
#define CAP_PERFMON 38 /* since Linux 5.8 */
#endif
#ifndef CAP_BPF
#define CAP_BPF 39 /* likewise */
#endif

#define BIT(capability) (UINT64_C(1) << (capability))

static const struct __user_cap_header_struct this_process = {_LINUX_CAPABILITY_VERSION_3, 0};

static uint64_t permitted_capabilities(void)
{
    struct __user_cap_header_struct header = this_process;
    struct __user_cap_data_struct halves[2] = {{0, 0, 0}, {0, 0, 0}};

    syscall(SYS_capget, &header, halves);
    return (uint64_t)halves[1].permitted << 32 | halves[0].permitted;
}

bool privilege_is_held(void)
{
    return permitted_capabilities() != 0;
}

/* With nothing inheritable, the kernel also empties the ambient set. */
static int set_capabilities(uint64_t effective, uint64_t permitted)
{
    struct __user_cap_header_struct header = this_process;
    const struct __user_cap_data_struct halves[2] = {
        {.effective = (uint32_t)effective, .permitted = (uint32_t)permitted},
        {.effective = (uint32_t)(effective >> 32), .permitted = (uint32_t)(permitted >> 32)},
    };

    return syscall(SYS_capset, &header, halves) == 0
               ? MEMCTL_OK
               : MEMCTL_FAIL_ERRNO(errno, "cannot give up capabilities");
}

static int try_with(uint64_t effective, uint64_t permitted)
{
    struct memctl_machine *trial = NULL;
    int status = set_capabilities(effective, permitted);

    if (status == MEMCTL_OK)
        status = inventory_take(&trial);
    memctl_machine_free(trial);
    return status;
}

int privilege_reduce(const char **kept)
{
    const uint64_t permitted = permitted_capabilities();
    uint64_t least = permitted & BIT(CAP_PERFMON);
    int status = try_with(least, permitted);

    *kept = least ? "CAP_PERFMON" : "no capability";
    if (status == MEMCTL_DENIED && (permitted & BIT(CAP_SYS_ADMIN))) {
        least = BIT(CAP_SYS_ADMIN);
        *kept = "CAP_SYS_ADMIN";
        status = try_with(least, permitted);
    } else if (status == MEMCTL_OK && least && (permitted & BIT(CAP_BPF)) &&
               set_capabilities(least | BIT(CAP_BPF), permitted) == MEMCTL_OK &&
               program_is_possible()) {
        least |= BIT(CAP_BPF);
        *kept = "CAP_PERFMON and CAP_BPF";
    }
    if (status != MEMCTL_OK)
        return status;
    /* Or root would get everything back from an exec. */
    if (prctl(PR_SET_NO_NEW_PRIVS, 1UL, 0UL, 0UL, 0UL) != 0)
        return MEMCTL_FAIL_ERRNO(errno, "cannot forgo new privileges");
    return set_capabilities(least, least);
}
