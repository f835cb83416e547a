/* SPDX-License-Identifier: BSD-3-Clause */
#include "bpf.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    COMMAND_RUN = 10,  /* BPF_PROG_TEST_RUN */
    COMMAND_INFO = 15, /* BPF_OBJ_GET_INFO_BY_FD */
    RUN_ON_CPU = 1,
};

struct run_attributes {
    uint32_t program;
    uint32_t returned;
    uint32_t unused[8];
    uint32_t arguments_size;
    uint32_t unused_size;
    uint64_t arguments;
    uint64_t unused_address;
    uint32_t flags;
    uint32_t cpu;
};

int memctl_bpf(int command, void *attributes, size_t size)
{
    return (int)syscall(SYS_bpf, command, attributes, size);
}

uint32_t memctl_bpf_id(int program)
{
    struct {
        uint32_t type;
        uint32_t id;
    } info = {0, 0};
    struct {
        uint32_t fd;
        uint32_t size;
        uint64_t info;
    } attributes = {(uint32_t)program, sizeof(info), (uintptr_t)&info};

    return memctl_bpf(COMMAND_INFO, &attributes, sizeof(attributes)) == 0 &&
                   info.type == MEMCTL_BPF_PROGRAM_TYPE
               ? info.id
               : 0;
}

int memctl_bpf_run(int program, int cpu)
{
    static const uint64_t arguments[] = {[MEMCTL_BPF_PASSWORD_ARGUMENT] = MEMCTL_BPF_PASSWORD};
    struct run_attributes attributes = {
        .program = (uint32_t)program,
        .arguments_size = sizeof(arguments),
        .arguments = (uintptr_t)arguments,
        .flags = RUN_ON_CPU,
        .cpu = (uint32_t)cpu,
    };

    if (memctl_bpf(COMMAND_RUN, &attributes, sizeof(attributes)) != 0)
        return errno == EINVAL ? EBADF : errno; /* the number now means some other file */
    return attributes.returned == MEMCTL_BPF_DONE ? 0 : EBADF;
}
