/* SPDX-License-Identifier: BSD-3-Clause */
#include "host.h"

#include <string.h>
#include <sys/utsname.h>

#if defined(__x86_64__) || defined(__i386__)
#include <cpuid.h>

enum {
    TOPOLOGY_LEAF = 0x0b,
    TOPOLOGY_LEAF_WITH_DIES = 0x1f,
    THREAD_LEVEL = 1,
    DIE_LEVEL = 5,
    MAX_LEVELS = 8
};

/* Each level of the leaf, from threads upwards, states the CPUs in one unit of the next. */
static void read_levels(unsigned int leaf, struct memctl_host *host)
{
    unsigned int eax = 0;
    unsigned int ebx = 0;
    unsigned int ecx = 0;
    unsigned int edx = 0;

    for (unsigned int i = 0; i < MAX_LEVELS && __get_cpuid_count(leaf, i, &eax, &ebx, &ecx, &edx);
         i++) {
        const unsigned int level = ecx >> 8 & 0xff;
        const unsigned int n_cpus = ebx & 0xffff;

        if (level == 0 || n_cpus == 0)
            return;
        if (level == THREAD_LEVEL)
            host->cpus_per_core = n_cpus;
        if (level < DIE_LEVEL)
            host->cpus_per_die = n_cpus;
        host->cpus_per_socket = n_cpus;
    }
}

static void identify(struct memctl_host *host)
{
    unsigned int eax = 0;
    unsigned int ebx = 0;
    unsigned int ecx = 0;
    unsigned int edx = 0;

    if (!__get_cpuid(0, &eax, &ebx, &ecx, &edx))
        return;
    memcpy(host->vendor, (const unsigned int[]){ebx, edx, ecx}, sizeof(host->vendor) - 1);
    if (!__get_cpuid(1, &eax, &ebx, &ecx, &edx))
        return;
    host->stepping = eax & 0xf;
    host->family = eax >> 8 & 0xf;
    host->model = eax >> 4 & 0xf;
    if (host->family == 0xf)
        host->family += eax >> 20 & 0xff;
    if (host->family >= 6)
        host->model |= eax >> 12 & 0xf0;
    host->is_virtual = ecx >> 31;
    read_levels(TOPOLOGY_LEAF_WITH_DIES, host);
    if (host->cpus_per_socket == 0)
        read_levels(TOPOLOGY_LEAF, host);
}
#else
static void identify(const struct memctl_host *host)
{
    (void)host;
}
#endif

struct memctl_host memctl_host_read(void)
{
    struct memctl_host host = {.root = ""};

    identify(&host);
    return host;
}

void memctl_host_describe(const struct memctl_host *host, struct memctl_text *text)
{
    struct utsname system;

    if (host->vendor[0])
        memctl_text_add(text, "%s family %u model %u", host->vendor, host->family, host->model);
    else
        memctl_text_add(text, "%s", uname(&system) == 0 ? system.machine : "unidentified");
}

bool memctl_host_is_among(const struct memctl_host *host, const struct memctl_cpu_range *cpus)
{
    for (const struct memctl_cpu_range *cpu = cpus; cpu && cpu->vendor; cpu++)
        if (strcmp(cpu->vendor, host->vendor) == 0 && cpu->family == host->family &&
            cpu->first_model <= host->model && host->model <= cpu->last_model)
            return true;
    return false;
}

const struct memctl_controller *memctl_host_controller(const struct memctl_host *host)
{
    for (size_t i = 0; memctl_controllers[i]; i++)
        if (!memctl_controllers[i]->is_variant &&
            memctl_host_is_among(host, memctl_controllers[i]->cpus))
            return memctl_controllers[i];
    return NULL;
}
