/* SPDX-License-Identifier: BSD-3-Clause */
/* Opens the machine that a sysfs tree shows, and checks what discovery has made of it. */
#ifndef TESTS_DISCOVERED_H
#define TESTS_DISCOVERED_H

#include "base/clock.h"
#include "base/sysfs.h"
#include "core.h"
#include "names/describe.h"
#include "topology/discover.h"
#include "sysfs_tree.h"
#include "tap.h"

#define FILES(...)                                                                                 \
    (const char *const[])                                                                          \
    {                                                                                              \
        __VA_ARGS__, NULL                                                                          \
    }
#define FORMATS "format/event", "config:0-7", "format/umask", "config:8-15"

enum {
    HSWEP = 63,
    SKX = 85,
    KNL = 87,
    ICX = 106,
    ICE_LAKE_D = 108,
    SPR = 143,
    ALDER_LAKE = 151,
    GNR = 173,
    UNKNOWN = 250
};

static struct memctl *core;
static struct memctl_machine machine; /* a copy of the core's, or empty */

/* What CPUID says of the processor's size.  A new tree starts with one that says nothing. */
static struct memctl_host processor;

static inline int adopt(int status, struct memctl *const *opened)
{
    memctl_close(core);
    core = *opened;
    machine = core ? *core->machine : (struct memctl_machine){.controller = NULL};
    return status;
}

/* Leaves out the probe, which needs a kernel. */
static inline int discover(const char *vendor, unsigned int family, unsigned int model)
{
    struct memctl_host host = processor;
    struct memctl *opened = NULL;

    host.root = tree_root;
    host.family = family;
    host.model = model;
    snprintf(host.vendor, sizeof(host.vendor), "%s", vendor);
    return adopt(memctl_open_unprobed(&host, &opened), &opened);
}

static inline int discover_intel(unsigned int model)
{
    return discover("GenuineIntel", 6, model);
}

static inline void start(const char *sockets, const char *dies)
{
    tree_start();
    tree_cpus(sockets, dies);
    processor = (struct memctl_host){.root = NULL};
}

/* Each box as socket/channel=PMU@CPU, with only the end of the PMU's name. */
static inline void expect_boxes(const char *expected, const char *what)
{
    MEMCTL_TEXT(boxes, 1024);

    for (const struct memctl_box *box = machine.boxes; box < machine.boxes + machine.n_boxes;
         box++) {
        MEMCTL_TEXT(pmu, 64);

        memctl_text_add(&pmu, "%s", box->pmu);
        memctl_text_add(&boxes, "%s%d/%d=%s@%d", boxes.length ? " " : "", box->at.socket,
                        box->at.channel, strchr(pmu.data, '_') + 1, box->cpu);
    }
    tap_is_str(boxes.data, expected, "%s", what);
}

/* The canonical name and weight:config of each summand; or a part of the reason for a refusal. */
static inline void expect_event(const char *name, const char *expected, const char *what)
{
    struct memctl_request *request = NULL;
    MEMCTL_TEXT(text, 256);
    int status = machine.controller ? memctl_parse(core->catalog, name, &request) : MEMCTL_ABSENT;

    if (status == MEMCTL_OK) {
        const struct memctl_request *const requests[] = {request};

        status = memctl_plan_check(
            &machine, &(struct memctl_plan_input){requests, 1, false, MEMCTL_ANY, MEMCTL_ANY});
        memctl_text_add(&text, "%s", request->name);
        for (size_t i = 0; i < request->n_summands; i++)
            memctl_text_add(&text, " %lld:%#llx", (long long)request->summands[i].weight,
                            (unsigned long long)request->summands[i].need.encoding.words[0]);
    }
    if (status == MEMCTL_OK)
        tap_is_str(text.data, expected, "%s", what);
    else
        tap_contains(memctl_reason(), expected, "%s", what);
    free(request);
}

static inline void expect_refusal(int status, const char *reason, const char *what)
{
    tap_contains(status == MEMCTL_OK ? NULL : memctl_reason(), reason, "%s", what);
}

/* `online` is the list of its CPUs that are, and `cpu` one more, or MEMCTL_ANY. */
static inline void add_node(int node, const char *online, int cpu)
{
    tree_write(online, TREE_NODES "node%d/cpulist", node);
    if (cpu != MEMCTL_ANY)
        tree_write("", TREE_NODES "node%d/cpu%d", node, cpu);
}

static inline void expect_on_target(const char *target, const char *name, const char *expected,
                                    const char *what)
{
    struct memctl *opened = NULL;

    adopt(memctl_open_target(target, &opened), &opened);
    expect_event(name, expected, what);
}

static inline void list_nodes(const char *online, const char *with_memory)
{
    tree_write(online, TREE_NODES "online");
    tree_write(with_memory, TREE_NODES "has_memory");
}

static inline void expect_table(const char *title, const char *what)
{
    tap_is_str(machine.controller ? machine.controller->title : memctl_reason(), title, "%s", what);
}

static inline void describe(const char *name, struct memctl_text *text)
{
    struct memctl_request *request = NULL;

    if (core && memctl_parse(core->catalog, name, &request) == MEMCTL_OK)
        memctl_describe_request(core->catalog, request, text);
    free(request);
}

static inline void expect_description(const char *name, const char *part, const char *what)
{
    MEMCTL_TEXT(text, 1024);

    describe(name, &text);
    tap_contains(text.data, part, "%s", what);
}

/* `part` is NULL for an event that must not be called unconfirmed. */
static inline void expect_caveat(const char *name, const char *part, const char *what)
{
    MEMCTL_TEXT(text, 1024);

    describe(name, &text);

    const char *caveat = strstr(text.data, "unconfirmed: ");

    if (part)
        tap_contains(caveat, part, "%s", what);
    else
        tap_ok(text.length > 0 && !caveat, "%s", what);
}

static inline int finish(void)
{
    memctl_close(core);
    tree_remove();
    return tap_done();
}

#endif
