/* SPDX-License-Identifier: BSD-3-Clause */
#include "obstacle.h"

#include <errno.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "../../base/sysfs.h"
#include "parcel.h"
#include "registry.h"

enum {
    YAMA_NOT_EVEN_ROOT = 3
};

/* Returns the errno of copying one of this process's own descriptors, or 0. */
static int try_copying(void)
{
    const int process = memctl_process_open(getpid());
    const int copy = process >= 0 ? memctl_process_copy_fd(process, process) : -1;
    const int error = copy >= 0 ? 0 : errno;

    if (copy >= 0)
        close(copy);
    if (process >= 0)
        close(process);
    return error;
}

bool memctl_sharing_obstacle(const struct memctl_machine *machine, struct memctl_text *cause)
{
    const size_t length = cause->length;
    const int error = try_copying();
    struct memctl_registry registry = {.file = NULL};
    int scope = 0;

    memctl_sysfs_int(&scope, "%s/proc/sys/kernel/yama/ptrace_scope", machine->host.root);
    if (error == ENOSYS)
        memctl_text_add(cause, "the kernel has no pidfd_getfd, which came with Linux 5.6");
    else if (error == EPERM)
        memctl_text_add(cause, "a container or a security policy forbids pidfd_getfd");
    else if (scope >= (geteuid() == 0 ? YAMA_NOT_EVEN_ROOT : 1))
        memctl_text_add(cause, "kernel.yama.ptrace_scope is %d", scope);
    else if (geteuid() != 0 && prctl(PR_GET_DUMPABLE, 0UL, 0UL, 0UL, 0UL) != 1)
        memctl_text_add(cause, "the program is not dumpable, as one with capabilities is not");
    else if (memctl_registry_attach(&registry, machine) != MEMCTL_OK)
        memctl_text_add(cause, "%s", memctl_reason());
    memctl_registry_detach(&registry);
    return cause->length > length;
}
