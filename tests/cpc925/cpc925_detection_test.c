/* SPDX-License-Identifier: BSD-3-Clause */
/* Invented device trees, after those that Linux and SLOF describe, and the version register. */
#include "map_text.h"
#include "backend/mmio/chip.h"
#include "backend/backend.h"
#include "tap.h"

struct property {
    const char *path;
    const char *strings; /* parted by '|' */
};

static const struct {
    const char *name;
    int status;
    struct property properties[4];
} trees[] = {
    {"a Power Mac G5", MEMCTL_OK, {{"u3@0,f8000000/name", "u3"}}},
    {"a Maple board", MEMCTL_OK, {{"hostbridge@f8000000/compatible", "u3"}}},
    {"a Maple board by its root", MEMCTL_OK, {{"compatible", "Momentum,Maple"}}},
    {"an Apache board", MEMCTL_OK, {{"compatible", "other|Momentum,Apache"}}},
    {"a JS20 with SLOF, whose I2C says u4",
     MEMCTL_OK,
     {{"compatible", "IBM,JS20"}, {"i2c@f8001000/compatible", "u4-i2c"}}},
    {"a U3 by its DART", MEMCTL_OK, {{"dart/compatible", "dart|u3-dart"}}},
    {"a U3 by its AGP", MEMCTL_OK, {{"pci@0,f0000000/compatible", "u3-agp"}}},
    {"a JS20 with IBM's firmware", MEMCTL_OK, {{"model", "IBM,8842-21X"}}},
    {"a late Power Mac G5",
     MEMCTL_UNSUPPORTED,
     {{"u4@0,f8000000/name", "u4"}, {"ht@0/compatible", "u3-ht"}}},
    {"a JS21 with SLOF",
     MEMCTL_UNSUPPORTED,
     {{"compatible", "Momentum,Maple"}, {"dart/compatible", "u4-dart|dart"}}},
    {"a U4 whose bridge says u3",
     MEMCTL_UNSUPPORTED,
     {{"hostbridge@f8000000/compatible", "u3"}, {"pci@0/compatible", "u4-pcie"}}},
    {"a JS21 with IBM's firmware", MEMCTL_UNSUPPORTED, {{"model", "IBM,8844-51X"}}},
    {"a G4", MEMCTL_ABSENT, {{"uni-n@f8000000/compatible", "uni-north"}}},
    {"near misses",
     MEMCTL_ABSENT,
     {{"u3phy@1000/compatible", "u3-phy|xu3|u"},
      {"model", "IBM,8842"},
      {"compatible", "u3"},
      {"u/compatible", "IBM,JS20"}}},
    {"an empty property", MEMCTL_ABSENT, {{"compatible", ""}}},
    {"no device tree", MEMCTL_ABSENT, {{NULL, NULL}}},
};

static void write_property(size_t tree, const struct property *property)
{
    MEMCTL_TEXT(path, 256);
    MEMCTL_TEXT(strings, 256);

    memctl_text_add(&path, "%zu/sys/firmware/devicetree/base/%s", tree, property->path);
    memctl_text_add(&strings, "%s", property->strings);
    for (char *rest = strings.data; rest;)
        strsep(&rest, "|");
    scratch_write(path.data, strings.data, strings.length ? strings.length + 1 : 0);
}

extern const struct memctl_backend_ops memctl_mmio_backend;

static int detect(size_t tree)
{
    MEMCTL_TEXT(name, 32);

    memctl_text_add(&name, "%zu", tree);

    const struct scratch_path root = scratch_path(name.data);
    struct memctl_machine machine = {.host = {.root = root.text}};
    struct memctl_backend backend = {&memctl_mmio_backend, &machine,
                                     calloc(1, memctl_mmio_backend.state_size)};
    const int status = backend.ops->discover(&backend, &machine);

    backend.ops->end(&backend, false);
    free(backend.state);
    memctl_machine_clear(&machine);
    return status;
}

static void test_trees(void)
{
    for (size_t i = 0; i < MEMCTL_COUNT(trees); i++) {
        for (size_t j = 0; j < 4 && trees[i].properties[j].path; j++)
            write_property(i, &trees[i].properties[j]);
        tap_is_int(detect(i), trees[i].status, "%s", trees[i].name);
        if (trees[i].status == MEMCTL_UNSUPPORTED)
            tap_contains(memctl_reason(), "device tree shows an IBM CPC945 (Apple U4)",
                         "is refused by name");
    }
}

static void test_versions(void)
{
    static unsigned char window[0x7000];
    static struct map_text map;
    const struct memctl_window *facts = NULL;
    unsigned int wrong = 0;

    for (size_t i = 0; memctl_controllers[i]; i++)
        if (memctl_controllers[i]->window)
            facts = memctl_controllers[i]->window;
    for (uint32_t version = 0; version < 0x200; version++) {
        int expected = version >> 4 == 3 || version == 0xb3 ? MEMCTL_OK : MEMCTL_INVALID;

        if (version >> 4 == 4)
            expected = MEMCTL_UNSUPPORTED;
        wrong += memctl_chip_check_version(facts, version) != expected;
    }
    tap_is_int(wrong, 0, "0x3N and 0xb3 are a U3, 0x4N is a U4, and nothing else is either");

    window[3] = 0x42;
    map_read(&map, MAP_A);
    map_set(&map, "device", scratch_write("window", window, sizeof(window)).text);
    map_use(&map);
    tap_is_int(detect(0), MEMCTL_UNSUPPORTED, "with a map, the version register outranks the tree");
    tap_contains(memctl_reason(), "version register shows an IBM CPC945", "and names the U4");
    tap_is_int(detect(MEMCTL_COUNT(trees) - 1), MEMCTL_ABSENT, "a map alone makes no CPC925");
}

int main(void)
{
    unsetenv(MAP_VARIABLE);
    test_trees();
    test_versions();
    return tap_done();
}
