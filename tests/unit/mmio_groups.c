/* SPDX-License-Identifier: BSD-3-Clause */
/* The register back end's own calls, on a file of zeros in the invented layout A. */
#include "../cpc925/map_text.h"
#include "source/mmio/mmio.h"
#include "base/clock.h"
#include "core.h"
#include "tap.h"

static const struct memctl_group_ops *const backend = &memctl_mmio_ops;
static struct memctl_machine machine;
static void *state;

static bool is_mapped(void)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    char line[512];
    bool is_found = false;

    while (fgets(line, sizeof(line), maps))
        is_found |= strstr(line, "/invented-window") != NULL;
    fclose(maps);
    return is_found;
}

/* Unfiltered transactions on the last memory counter. */
static int open_group(bool is_pinned, void **group)
{
    const struct memctl_pass pass = {
        .n_counters = 1, .counters = {{.words = {0x13f7302}, .top_rate = 400, .index = 5}}};

    return backend->open(state, &machine, &machine.boxes[0], &pass, is_pinned, group);
}

static void test_time(void *group)
{
    struct memctl_reading first;
    struct memctl_reading last;
    const uint64_t before_first = memctl_now();
    bool rises = backend->read(group, &first) == MEMCTL_OK;
    const uint64_t after_first = memctl_now();
    uint64_t before_last = 0;

    last = first;
    for (int i = 0; i < 10000; i++) {
        const uint64_t previous = last.enabled_ns;

        before_last = memctl_now();
        rises &= backend->read(group, &last) == MEMCTL_OK && last.enabled_ns > previous &&
                 last.running_ns == last.enabled_ns;
    }
    tap_ok(rises, "the enabled time rises with every read");

    const uint64_t elapsed = last.enabled_ns - first.enabled_ns;

    tap_ok(elapsed + 1000 >= before_last - after_first &&
               elapsed <= memctl_now() - before_first + 1000,
           "by as much as the clock");
}

static void test_groups(void)
{
    struct memctl_reading reading;
    void *older = NULL;
    void *newer = NULL;

    tap_is_int(open_group(false, &older), MEMCTL_UNSUPPORTED, "a group cannot be rotated");
    scratch_must(open_group(true, &older) == MEMCTL_OK && open_group(true, &newer) == MEMCTL_OK,
                 "open");
    tap_ok(!is_mapped(), "the window is not mapped before a start");
    tap_ok(backend->enable(older) == MEMCTL_OK && is_mapped(), "but from then on");
    test_time(older);

    tap_is_int(backend->enable(newer), MEMCTL_OK,
               "a group may take a counter that the pool gave up");
    tap_is_int(backend->read(older, &reading), MEMCTL_LOST, "whose former group then fails");
    backend->close(older, false);
    tap_is_int(backend->read(newer, &reading), MEMCTL_OK, "and restores nothing under the new one");
    tap_ok(backend->disable(newer) == MEMCTL_OK && !is_mapped(), "the last stop unmaps the window");
    backend->close(newer, false);
}

int main(void)
{
    static const unsigned char window[0x7000] = {0, 0, 0, 0x35};
    static struct map_text map;

    map_read(&map, MAP_A);
    map_set(&map, "device", scratch_write("invented-window", window, sizeof(window)).text);
    map_use(&map);
    scratch_write("sys/firmware/devicetree/base/u3/name", "u3", 3);
    machine.host.root = scratch_top.text;
    if (tap_is_int(memctl_mmio_detect(&machine, &state), MEMCTL_OK, "the machine opens")) {
        test_groups();
        backend->destroy(state);
    }
    memctl_machine_clear(&machine);
    return tap_done();
}
