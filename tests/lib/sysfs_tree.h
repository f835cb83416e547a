/* SPDX-License-Identifier: BSD-3-Clause */
/* Builds the files that discovery reads, in a temporary folder that serves as memctl_host.root. */
#ifndef TESTS_SYSFS_TREE_H
#define TESTS_SYSFS_TREE_H

#include <ftw.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define TREE_PMUS "/sys/bus/event_source/devices/"
#define TREE_CPUS "/sys/devices/system/cpu/"
#define TREE_NODES "/sys/devices/system/node/"

static char tree_root[256];

static inline void tree_must(int holds, const char *path)
{
    if (holds)
        return;
    perror(path);
    exit(EXIT_FAILURE);
}

static inline int tree_remove_one(const char *path, const struct stat *facts, int kind,
                                  struct FTW *place)
{
    (void)facts, (void)kind, (void)place;
    return remove(path);
}

static inline void tree_remove(void)
{
    if (tree_root[0])
        nftw(tree_root, tree_remove_one, 16, FTW_DEPTH | FTW_PHYS);
    tree_root[0] = '\0';
}

/* Starts an empty tree, in place of the last. */
static inline void tree_start(void)
{
    const char *temporary = getenv("TMPDIR");

    tree_remove();
    snprintf(tree_root, sizeof(tree_root), "%s/memctl-sysfs-XXXXXX",
             temporary ? temporary : "/tmp");
    tree_must(mkdtemp(tree_root) != NULL, tree_root);
}

/* Writes a line to a file, making its folders. */
__attribute__((format(printf, 2, 3))) static inline void tree_write(const char *line,
                                                                    const char *format, ...)
{
    char path[1024];
    const int length = snprintf(path, sizeof(path), "%s", tree_root);
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(path + length, sizeof(path) - (size_t)length, format, arguments);
    va_end(arguments);
    for (char *slash = strchr(path + length, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }

    FILE *file = fopen(path, "w");

    tree_must(file && fprintf(file, "%s\n", line) > 0 && fclose(file) == 0, path);
}

/* One character for each CPU: its socket and its die as digits, or a socket of '-' if offline. */
static inline void tree_cpus(const char *sockets, const char *dies)
{
    char online[256] = "";
    size_t length = 0;

    for (int cpu = 0; sockets[cpu]; cpu++) {
        if (sockets[cpu] == '-') {
            char topology[512];

            snprintf(topology, sizeof(topology), "%s" TREE_CPUS "cpu%d/topology", tree_root, cpu);
            nftw(topology, tree_remove_one, 16, FTW_DEPTH | FTW_PHYS);
            tree_write("0", TREE_CPUS "cpu%d/online", cpu);
            continue;
        }
        length += (size_t)snprintf(online + length, sizeof(online) - length, "%s%d",
                                   length ? "," : "", cpu);
        tree_write((const char[]){sockets[cpu], '\0'},
                   TREE_CPUS "cpu%d/topology/physical_package_id", cpu);
        if (dies)
            tree_write((const char[]){dies[cpu], '\0'}, TREE_CPUS "cpu%d/topology/die_id", cpu);
    }
    tree_write(online, TREE_CPUS "online");
}

/* The PMUs NAME_first to NAME_last, or just NAME for -1.  `files` has pairs of path and line. */
static inline void tree_pmus(const char *name, int first, int last, const char *cpumask,
                             const char *const *files)
{
    static int next_type = 10;

    for (int number = first; number <= last; number++) {
        char pmu[64];
        char type[16];

        snprintf(pmu, sizeof(pmu), number < 0 ? "%s" : "%s_%d", name, number);
        snprintf(type, sizeof(type), "%d", next_type++);
        tree_write(type, TREE_PMUS "%s/type", pmu);
        tree_write(cpumask, TREE_PMUS "%s/cpumask", pmu);
        for (size_t i = 0; files && files[i]; i += 2)
            tree_write(files[i + 1], TREE_PMUS "%s/%s", pmu, files[i]);
    }
}

#endif
