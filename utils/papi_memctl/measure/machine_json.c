/* SPDX-License-Identifier: BSD-3-Clause */
#include "measure/machine_json.h"

#include <string.h>
#include <sys/utsname.h>

#include "measure/locations.h"
#include "tables.h"

json_t *index_value(int index)
{
    return index == MEMCTL_ANY ? json_null() : json_integer(index);
}

json_t *machine_json(const struct memctl *core)
{
    return json_pack("{s:s?, s:s}", "target", memctl_info(core).target, "controller",
                     memctl_info(core).title);
}

json_t *host_json(const struct memctl *core)
{
    const struct memctl_host host = memctl_host_read();
    json_t *result = core ? machine_json(core) : json_pack("{s:n, s:n}", "target", "controller");
    struct utsname system;
    MEMCTL_TEXT(boxes, 256);
    MEMCTL_TEXT(cpu, 128);
    MEMCTL_TEXT(kernel, 256);

    if (core)
        machine_describe_boxes(core, &boxes);
    memctl_host_describe(&host, &cpu);
    if (uname(&system) == 0)
        memctl_text_add(&kernel, "%s %s", system.sysname, system.release);
    put_text(result, "machine", core ? boxes.data : NULL);
    put_text(result, "cpu", cpu.data);
    put_text(result, "kernel", kernel.data);
    put_text(result, "version", MEMCTL_VERSION);
    return result;
}

json_t *machine_notes(const struct memctl *core)
{
    json_t *notes = json_array();

    for (size_t i = 0; core && memctl_note(core, i); i++)
        add_once(notes, memctl_note(core, i));
    return notes;
}

static void add_label(struct memctl_text *text, size_t n, const char *label)
{
    const bool takes_e = n != 1 && strchr("sx", label[strlen(label) - 1]);

    memctl_text_add(text, ", %zu %s%s%s", n, label, takes_e ? "e" : "", plural(n));
}

void machine_describe_boxes(const struct memctl *core, struct memctl_text *text)
{
    const size_t n_sockets = count_sockets(core);
    const struct memctl_box *box = NULL;
    size_t n_boxes[MEMCTL_MAX_BOX_TYPES] = {0};

    for (size_t i = 0; (box = memctl_box_at(core, i)); i++)
        n_boxes[box->kind] += !box->is_spare;
    memctl_text_add(text, "%zu socket%s", n_sockets, plural(n_sockets));
    for (size_t kind = 0; memctl_kind_at(core, kind); kind++)
        add_label(text, n_boxes[kind], memctl_kind_at(core, kind)->type->label);
}
