/* SPDX-License-Identifier: BSD-3-Clause */
/* The register back end's own calls, on a file of zeros in the invented layout A. */
#include "map_text.h"
#include "base/clock.h"
#include "core.h"
#include "tap.h"

extern const struct memctl_backend_ops memctl_mmio_backend;

static const struct memctl_backend_ops *const ops = &memctl_mmio_backend;
static struct memctl_machine machine;
static struct memctl_backend backend = {&memctl_mmio_backend, &machine, NULL};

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
static int acquire(bool is_pinned, struct memctl_group *group)
{
    size_t culprit = 0;

    group->backend = &backend;
    group->box = machine.boxes;
    group->is_pinned = is_pinned;
    group->pass = (struct memctl_pass){
        .n_counters = 1, .counters = {{.words = {0x13f7302}, .top_rate = 400, .index = 5}}};
    return ops->acquire(&group, 1, &culprit);
}

static int read_group(struct memctl_group *group, struct memctl_reading *reading)
{
    struct memctl_member member = {.group = group, .reading = reading};
    size_t n_read = 0;

    return ops->read(&member, 1, &n_read);
}

static void test_time(struct memctl_group *group)
{
    struct memctl_reading first;
    struct memctl_reading last;
    const uint64_t before_first = memctl_now();
    bool rises = read_group(group, &first) == MEMCTL_OK;
    const uint64_t after_first = memctl_now();
    uint64_t before_last = 0;

    last = first;
    for (int i = 0; i < 10000; i++) {
        const uint64_t previous = last.enabled_ns;

        before_last = memctl_now();
        rises &= read_group(group, &last) == MEMCTL_OK && last.enabled_ns > previous &&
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
    static struct memctl_group older;
    static struct memctl_group newer;

    tap_is_int(acquire(false, &older), MEMCTL_UNSUPPORTED, "a group cannot be rotated");
    tap_ok(!is_mapped(), "the window is not mapped before a start");
    if (!tap_ok(acquire(true, &older) == MEMCTL_OK && is_mapped(), "but from then on"))
        return;
    test_time(&older);

    tap_is_int(acquire(true, &newer), MEMCTL_OK,
               "a group may take a counter that the pool gave up");
    tap_is_int(read_group(&older, &reading), MEMCTL_LOST, "whose former group then fails");
    ops->close(&older);
    tap_is_int(read_group(&newer, &reading), MEMCTL_OK, "and restores nothing under the new one");
    tap_ok(ops->park(&newer) && !is_mapped(), "the last stop unmaps the window");
    ops->close(&newer);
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
    backend.state = calloc(1, ops->state_size);
    if (tap_is_int(ops->discover(&backend, &machine), MEMCTL_OK, "the machine opens"))
        test_groups();
    ops->end(&backend, false);
    free(backend.state);
    memctl_machine_clear(&machine);
    return tap_done();
}
