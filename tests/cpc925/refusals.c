/* SPDX-License-Identifier: BSD-3-Clause */
/* Scenarios in which events can be added, and the start is refused with nothing written. */
#include <fcntl.h>
#include <sys/resource.h>

#include "scenarios.h"

static void start_is_refused(const char *name, enum outcome outcome, const char *reason)
{
    struct front_set *set = front_new("READ_BYTES API_TRANS:TAG_ALL");

    tap_is_int(front_start(set), outcome, "%s: the start is refused", name);
    tap_contains(front_reason(), reason, "%s: with the reason", name);
    tap_ok(model_is_unchanged(), "%s: and nothing is written", name);
    front_free(set);
}

static void no_map(struct bench *bench)
{
    (void)bench;
    unsetenv(MAP_VARIABLE);
    front_open();
    start_is_refused("no map", UNSUPPORTED,
                     "needs a register map, and " MAP_VARIABLE " names none");
    tap_contains(front_reason(), "PM_DATA_FROM_MEM, in PAPI's perf_event component",
                 "no map: and what to use meanwhile");
}

static void bad_map(struct bench *bench)
{
    char reason[64];

    snprintf(reason, sizeof(reason), "test.map:%d: 'api.div.offset' has 0xf10",
             map_set(&bench->map, "api.div.offset", "0x6000 0x6010 0x6020 0x6030 0x6040 0xf10"));
    open_bench(bench);
    start_is_refused("a map whose last offset is the sleep register", INVALID, reason);
}

static void wrong_base(struct bench *bench)
{
    map_set(&bench->map, "base", "0x1000");
    open_bench(bench);
    start_is_refused("a wrong base", INVALID, "test.map:6: the version register reads");
}

static void short_file(struct bench *bench)
{
    map_set(&bench->map, "base", "0x1a000");
    open_bench(bench);
    start_is_refused("a file that is too short", INVALID, "ends before the last register");
}

static void missing_device(struct bench *bench)
{
    const struct scratch_path later = scratch_path("later");

    map_set(&bench->map, "device", later.text);
    open_bench(bench);
    start_is_refused("a missing device", OTHER_FAILURE, "/later: No such file");
    scratch_must(symlink(bench->window, later.text) == 0, "symlink");

    struct front_set *set = started("READS");

    model_burst();
    tap_is_int(finish(set), reads_per_burst(), "once it is there, a start succeeds");
}

static void closed_input(struct bench *bench)
{
    const int input = dup(STDIN_FILENO);

    open_bench(bench);
    close(STDIN_FILENO);

    struct front_set *set = started("READS");

    tap_is_int(fcntl(STDIN_FILENO, F_GETFD), -1, "the device never becomes a standard stream");
    finish(set);
    if (input >= 0)
        scratch_must(dup2(input, STDIN_FILENO) == 0 && close(input) == 0, "dup2");
}

static void closed_input_and_few_descriptors(struct bench *bench)
{
    struct rlimit usual;

    scratch_must(getrlimit(RLIMIT_NOFILE, &usual) == 0 &&
                     setrlimit(RLIMIT_NOFILE, &(struct rlimit){128, usual.rlim_max}) == 0,
                 "setrlimit");
    closed_input(bench);
    scratch_must(setrlimit(RLIMIT_NOFILE, &usual) == 0, "setrlimit");
}

scenario *const refusal_scenarios[] = {
    no_map,
    bad_map,
    wrong_base,
    short_file,
    missing_device,
    closed_input,
    closed_input_and_few_descriptors,
    NULL,
};
