/* SPDX-License-Identifier: BSD-3-Clause */
/* A map's keys, from top to bottom. */
#include <inttypes.h>
#include <string.h>

#include "map_reader.h"

enum {
    FORMAT_VERSION = 1,
    SMALLEST_PAGE = 4096
};

static void read_version(struct memctl_keyfile *file)
{
    const struct memctl_key_answer answer = memctl_keyfile_ask(file, "version");
    uint64_t version = 0;

    if (memctl_keyfile_numbers(file, &answer, UINT32_MAX, &version, 1) && version != FORMAT_VERSION)
        memctl_keyfile_refuse(file, answer.line,
                              "this is a map of version %" PRIu64 ", and this release of memctl "
                              "reads version %d",
                              version, FORMAT_VERSION);
}

static void read_device(const struct memctl_map_reader *reader)
{
    struct memctl_keyfile *file = reader->file;
    struct memctl_map *map = reader->map;
    const struct memctl_key_answer answer = memctl_keyfile_ask(file, "device");
    struct memctl_text device = memctl_text_over(map->device, sizeof(map->device));
    struct memctl_text device_line = memctl_text_over(map->device_line, sizeof(map->device_line));

    if (!memctl_keyfile_require(file, &answer))
        return;
    memctl_text_add(&device, "%s", answer.value);
    memctl_text_add(&device_line, "%.400s:%u", file->path, answer.line);
    if (device.is_cut || map->device[0] != '/')
        memctl_keyfile_refuse(file, answer.line,
                              "'device' must be a path that starts with '/', of at most %zu bytes",
                              device.size - 1);
}

static void read_base(const struct memctl_map_reader *reader)
{
    struct memctl_keyfile *file = reader->file;
    struct memctl_map *map = reader->map;
    const struct memctl_key_answer answer = memctl_keyfile_ask(file, "base");

    if (!memctl_keyfile_numbers(file, &answer, INT64_MAX / 2, &map->base, 1))
        return;
    if (map->base % SMALLEST_PAGE != 0)
        memctl_keyfile_refuse(file, answer.line, "'base' must be a multiple of the page size");
    /* Any other base would slide the offsets past the list of those with other uses. */
    if (strcmp(map->device, "/dev/mem") == 0 && map->base != reader->window->base)
        memctl_keyfile_refuse(file, answer.line, "in /dev/mem, the %s is at 0x%" PRIx64,
                              reader->window->chip.title, reader->window->base);
}

/* Counters are never written, so one that stuck at its top would count too little. */
static void read_overflow(struct memctl_keyfile *file)
{
    const struct memctl_key_answer answer = memctl_keyfile_ask(file, "overflow");

    if (memctl_keyfile_require(file, &answer) && !memctl_same(answer.value, "wraps"))
        memctl_keyfile_refuse(file, answer.line,
                              "'overflow' must be 'wraps'; other counters are not supported");
}

static struct memctl_map_stanza stanza_of(const struct memctl_box_type *type, const char *part,
                                          enum memctl_stanza_role role,
                                          struct memctl_reg_field *reg_fields)
{
    struct memctl_map_stanza stanza = {.role = role, .reg_fields = reg_fields};
    struct memctl_text name = memctl_text_over(stanza.name, sizeof(stanza.name));

    memctl_text_add(&name, "%s.%s", type->name, part);
    stanza.n_counters = (size_t)__builtin_popcount(type->counters);
    return stanza;
}

static void read_box(struct memctl_map_reader *reader, const struct memctl_box_type *type,
                     struct memctl_map_box *box)
{
    const struct memctl_map_stanza count =
        stanza_of(type, "count", MEMCTL_STANZA_COUNT, box->counts);
    const struct memctl_map_stanza enable =
        stanza_of(type, "enable", MEMCTL_STANZA_ENABLE, box->enable.reg_fields);
    const struct memctl_key_answer rate =
        memctl_keyfile_ask(reader->file, "%s.top_rate", type->name);
    uint64_t top_rate = 0;

    memctl_map_read_stanza(reader, &count);
    if (rate.value && memctl_keyfile_numbers(reader->file, &rate, UINT32_MAX, &top_rate, 1))
        box->top_rate = (uint32_t)top_rate;
    box->enable.value = memctl_map_read_stanza(reader, &enable);
    for (size_t i = 1; i < type->n_fields; i++) {
        const struct memctl_map_stanza field =
            stanza_of(type, type->fields[i].name, MEMCTL_STANZA_FIELD, box->fields[i].reg_fields);

        memctl_map_read_stanza(reader, &field);
        memctl_map_read_codes(reader->file, type, (uint8_t)i, field.name, &box->fields[i]);
    }
}

static int read_map(struct memctl_map *map, const struct memctl_controller *controller,
                    struct memctl_keyfile *file)
{
    struct memctl_map_reader reader = {.file = file, .window = controller->window, .map = map};
    const struct memctl_map_stanza enable = {"enable", MEMCTL_STANZA_ENABLE, .n_counters = 1,
                                             .reg_fields = map->enable.reg_fields};

    memset(map, 0, sizeof(*map));
    map->extent = controller->window->version_offset + (uint32_t)sizeof(uint32_t);
    read_version(file);
    if (file->status != MEMCTL_OK)
        return file->status;
    read_device(&reader);
    read_base(&reader);
    read_overflow(file);
    map->enable.value = memctl_map_read_stanza(&reader, &enable);
    for (size_t i = 0; i < MEMCTL_MAX_BOX_TYPES && controller->box_types[i]; i++)
        read_box(&reader, controller->box_types[i], &map->boxes[i]);
    memctl_keyfile_refuse_unknown(file);
    return file->status;
}

/* Takes a keyfile, with the status of its making. */
static int finish(struct memctl_map *map, const struct memctl_controller *controller,
                  struct memctl_keyfile *file, int status)
{
    if (status == MEMCTL_OK)
        status = read_map(map, controller, file);
    memctl_keyfile_free(file);
    return status;
}

int memctl_map_load(struct memctl_map *map, const struct memctl_controller *controller,
                    const char *path)
{
    struct memctl_keyfile file;

    return finish(map, controller, &file, memctl_keyfile_load(&file, path));
}

int memctl_map_parse(struct memctl_map *map, const struct memctl_controller *controller,
                     const char *path, const char *data, size_t size)
{
    struct memctl_keyfile file;

    return finish(map, controller, &file, memctl_keyfile_parse(&file, path, data, size));
}
