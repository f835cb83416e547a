/* SPDX-License-Identifier: BSD-3-Clause */
/* Naming addresses: this program's own functions, in processes that the test makes up. */
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "record/mappings.h"
#include "tap.h"

enum {
    PARENT = 5000001, /* no real pid is as high */
    CHILD,
    PAGE = 4096,
};

static struct mappings mappings;

static int local_function(int x)
{
    return x + 1;
}

/* What the kernel says of the memory at an address of this process. */
static struct mapped_code real_code_at(uint64_t address, char *line, int size)
{
    FILE *maps = fopen("/proc/self/maps", "re");
    struct mapped_code code = {0};

    do {
        char *at = maps ? fgets(line, size, maps) : NULL;

        if (!at)
            abort();
        code.start = strtoull(at, &at, 16);
        code.end = strtoull(at + 1, &at, 16);
        code.offset = strtoull(at + strlen(" r-xp "), &at, 16);
        code.inode = strtoull(at + 1 + strcspn(at + 1, " "), &at, 10);
        code.path = at + strspn(at, " ");
    } while (address < code.start || address >= code.end);
    code.path[strcspn(code.path, "\n")] = '\0';
    fclose(maps);
    return code;
}

static void map(pid_t pid, struct mapped_code code)
{
    mappings_follow(&mappings,
                    &(struct activity){.kind = ACTIVITY_MMAP, .pid = pid, .code = &code});
}

static void tell(enum activity_kind kind, pid_t pid, pid_t parent)
{
    mappings_follow(&mappings, &(struct activity){.kind = kind, .pid = pid, .parent = parent});
}

static const char *name_at(pid_t pid, uint64_t address)
{
    const struct symbol *symbol = mappings_find(&mappings, pid, address);

    return symbol ? symbol->name : NULL;
}

static void test_files(struct mapped_code own, uint64_t address)
{
    char line[2 * PAGE];
    const uint64_t in_libc = (uintptr_t)getppid;

    map(PARENT, own);
    map(PARENT, real_code_at(in_libc, line, sizeof(line)));
    tap_is_str(name_at(PARENT, address + 1), "local_function", "a static function is named");
    tap_is_str(name_at(PARENT, in_libc), "getppid", "and a stripped library's exported one");
    tap_is_str(name_at(PARENT, own.start), "[function_names_test]",
               "other code is named by its file");
    tap_is_str(name_at(PARENT, 1), NULL, "nothing is named outside the mappings");

    own.inode++;
    map(CHILD, own);
    tap_is_str(name_at(CHILD, address), "[function_names_test]",
               "a file that was replaced is not read");
    map(CHILD, (struct mapped_code){PAGE, 2L * PAGE, 0, 0, "//anon"});
    tap_is_str(name_at(CHILD, PAGE), "[generated code]", "code without a file is called generated");

    struct stat file = {0};

    stat("/etc/passwd", &file);
    map(CHILD, (struct mapped_code){PAGE, 2L * PAGE, 0, file.st_ino, "/etc/passwd"});
    tap_is_str(name_at(CHILD, PAGE), "[passwd]", "a file that is not ELF has no functions");
}

static void test_processes(struct mapped_code own, uint64_t address)
{
    tell(ACTIVITY_FORK, CHILD, PARENT);
    tap_is_str(name_at(CHILD, address), "local_function", "a child inherits its parent's code");
    tap_is_str(name_at(CHILD, PAGE), NULL, "and none from an earlier process with its pid");

    map(CHILD, (struct mapped_code){address - 2, address - 1, 0, 0, "[patch]"});
    tap_is_str(name_at(CHILD, address - 2), "[patch]", "new code replaces old");
    tap_is_str(name_at(CHILD, address), "local_function", "what is above it stays");
    tap_is_str(name_at(CHILD, own.start), "[function_names_test]", "and what is below");
    tell(ACTIVITY_EXEC, CHILD, 0);
    tap_is_str(name_at(CHILD, address), NULL, "an exec forgets all code");

    tell(ACTIVITY_FORK, PARENT, PARENT);
    tell(ACTIVITY_EXIT, PARENT, 1);
    tap_is_str(name_at(PARENT, address), "local_function", "a process outlives its first thread");
    tell(ACTIVITY_EXIT, PARENT, 1);
    tap_is_str(name_at(PARENT, address), NULL, "and is forgotten with its last");
}

static void test_many_programs(void)
{
    char path[32];

    for (int i = 0; i < 5000; i++) {
        snprintf(path, sizeof(path), "/nonexistent/%d", i);
        map(PARENT + i, (struct mapped_code){PAGE, 2L * PAGE, 0, 1, path});
        name_at(PARENT + i, PAGE);
        tell(ACTIVITY_EXIT, PARENT + i, 1);
    }
    tap_ok(!mappings.processes && mappings.cache.n < 500, "5,000 ended programs leave few tables");
}

/* The expected names are c++filt's. */
static void test_demangling(void)
{
    static const char *const cases[][2] = {
        {"_ZN9LAMMPS_NS9PairLJCut7computeEii", "LAMMPS_NS::PairLJCut::compute(int, int)"},
        {"_Z5solvePd._omp_fn.0", "solve(double*) [clone ._omp_fn.0]"},
        {"solve._omp_fn.0", "solve._omp_fn.0"},
        {"f", "f"},
        {"_Zero", "_Zero"},
    };

    for (size_t i = 0; i < sizeof(cases) / sizeof(*cases); i++) {
        char *name = demangled(cases[i][0]);

        tap_is_str(name, cases[i][1], "%s is shown as %s", cases[i][0], cases[i][1]);
        free(name);
    }
}

int main(void)
{
    char line[2 * PAGE];
    const uint64_t address = (uintptr_t)local_function;
    const struct mapped_code own = real_code_at(address, line, sizeof(line));

    test_files(own, address);
    test_processes(own, address);
    test_many_programs();
    test_demangling();
    mappings_free(&mappings);
    return tap_done();
}
