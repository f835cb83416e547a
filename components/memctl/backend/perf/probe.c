/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Only an open shows that a socket lacks a box, or that access is denied.  Only a count shows that
 * a box is alive.
 */
#include <errno.h>
#include <linux/perf_event.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "../../topology/terms.h"
#include "perf.h"

/* ---- Boxes that are absent ---- */

/* One counter with the table's first event, or else with the alias behind the first definition. */
static struct memctl_pass probe_pass(const struct memctl_machine *machine, uint8_t kind)
{
    const struct memctl_box_type *type = machine->kinds[kind].type;
    struct memctl_encoding encoding = {.words = {type->always}};
    struct memctl_pass pass = {.n_counters = 1};

    if (type->events) {
        memctl_settings_apply(type, &encoding, type->events->settings);
        if (type->events->subevents)
            memctl_settings_apply(type, &encoding, type->events->subevents->settings);
    } else {
        const char *name = machine->controller->definitions->sum[0].event;
        const struct memctl_pmu_alias *alias = memctl_alias_find(&machine->kinds[kind], name);

        if (alias)
            memcpy(encoding.words, alias->words, sizeof(encoding.words));
    }
    memcpy(pass.counters[0].words, encoding.words, sizeof(encoding.words));
    return pass;
}

static int try_box(const struct memctl_machine *machine, const struct memctl_box *box,
                   const struct memctl_pass *pass)
{
    int fds[MEMCTL_MAX_COUNTERS];
    const int status = memctl_perf_open(machine, box, pass, false, fds);

    for (size_t i = 0; i < pass->n_counters && status == MEMCTL_OK; i++)
        close(fds[i]);
    return status;
}

static int drop_absent_boxes(struct memctl_machine *machine)
{
    size_t kept = 0;

    for (size_t i = 0; i < machine->n_boxes; i++) {
        const struct memctl_box box = machine->boxes[i];
        const struct memctl_pass pass = probe_pass(machine, box.kind);
        const int status = try_box(machine, &box, &pass);

        if (status == MEMCTL_ABSENT)
            continue;
        if (status != MEMCTL_OK)
            return status;
        machine->boxes[kept++] = box;
    }
    machine->n_boxes = kept;
    return MEMCTL_OK;
}

/* ---- Dies that are dead ---- */

enum clock_state {
    CLOCK_NONE,   /* the table or the driver has none, so the box is taken to be alive */
    CLOCK_UNSEEN, /* others hold every counter that could show it */
    CLOCK_STILL,
    CLOCK_RUNS,
};

/* Counts a clock for as long as two system calls take.  Adds what it saw to `*state`. */
static int watch_clock(const struct memctl_machine *machine, const struct memctl_box *box,
                       uint64_t config, bool is_pinned, enum clock_state *state)
{
    const struct memctl_pass pass = {.n_counters = 1, .counters = {{.words = {config}}}};
    struct memctl_perf_single reading = {.running_ns = 0};
    int fd = -1;
    int status = memctl_perf_open(machine, box, &pass, is_pinned, &fd);

    /* A driver that is older than the CPU has no fixed counter. */
    if (status != MEMCTL_OK)
        return status == MEMCTL_ABSENT ? MEMCTL_OK : status;
    if (ioctl(fd, PERF_EVENT_IOC_ENABLE, 0) != 0 || read(fd, &reading, sizeof(reading)) < 0)
        status = MEMCTL_FAIL_ERRNO(errno, "cannot count the clock of %s", box->pmu);
    else if (reading.running_ns > 0)
        *state = reading.count > 0 ? CLOCK_RUNS : CLOCK_STILL;
    else if (*state == CLOCK_NONE)
        *state = CLOCK_UNSEEN;
    close(fd);
    return status;
}

/* It pins a clock, which displaces another user for a moment, only if no counter is free. */
static int watch_box(const struct memctl_machine *machine, const struct memctl_box *box,
                     enum clock_state *state)
{
    const struct memctl_kind *kind = &machine->kinds[box->kind];
    const struct memctl_pmu_alias *alias =
        kind->type->clock_alias ? memctl_alias_find(kind, kind->type->clock_alias) : NULL;
    const uint64_t *clocks = alias ? alias->words : kind->type->clocks;
    const size_t n_clocks = alias ? 1 : kind->type->n_clocks;
    int status = MEMCTL_OK;

    *state = CLOCK_NONE;
    for (size_t i = 0; i < n_clocks && status == MEMCTL_OK && *state != CLOCK_RUNS; i++)
        status = watch_clock(machine, box, clocks[i], false, state);
    for (size_t i = 0; i < n_clocks && status == MEMCTL_OK && *state == CLOCK_UNSEEN; i++)
        status = watch_clock(machine, box, clocks[i], true, state);
    return status;
}

static bool are_of_one_die(const struct memctl_box *a, const struct memctl_box *b)
{
    return a->kind == b->kind && a->at.socket == b->at.socket && a->at.die == b->at.die;
}

static bool is_first_of_die(const struct memctl_machine *machine, const struct memctl_box *box)
{
    const struct memctl_box *first = machine->boxes;

    while (!are_of_one_die(first, box))
        first++;
    return first == box;
}

/*
 * The clock of an empty channel may stand still too, so a die is dead only if all of them do.  It
 * is unproven if none runs and some are unseen.
 */
static int watch_die(const struct memctl_machine *machine, const struct memctl_box *any,
                     enum clock_state *die)
{
    struct memctl_box *const end = machine->boxes + machine->n_boxes;

    *die = CLOCK_STILL;
    for (const struct memctl_box *box = machine->boxes; box < end && *die != CLOCK_RUNS; box++) {
        enum clock_state state = CLOCK_STILL;
        const int status = are_of_one_die(box, any) ? watch_box(machine, box, &state) : MEMCTL_OK;

        if (status != MEMCTL_OK)
            return status;
        if (state != CLOCK_STILL)
            *die = state == CLOCK_UNSEEN ? CLOCK_UNSEEN : CLOCK_RUNS;
    }
    for (struct memctl_box *box = machine->boxes; box < end; box++)
        if (are_of_one_die(box, any))
            box->is_unproven = *die != CLOCK_RUNS;
    return MEMCTL_OK;
}

int memctl_perf_prove(const struct memctl_group *group)
{
    const struct memctl_box *box = group->box;
    enum clock_state die = CLOCK_RUNS;
    const int status = box->is_unproven ? watch_die(group->backend->machine, box, &die) : MEMCTL_OK;

    if (status != MEMCTL_OK || die == CLOCK_RUNS)
        return status;
    if (die == CLOCK_UNSEEN)
        return MEMCTL_FAIL(MEMCTL_CONFLICT,
                           "on socket %d, another process has pinned the counters; wait for it to "
                           "stop",
                           box->at.socket);
    return MEMCTL_FAIL(MEMCTL_UNSUPPORTED,
                       "cannot count a die of socket %d, which has memory but no %s whose clock "
                       "runs; see in 'sudo dmesg' whether the driver failed to map the registers",
                       box->at.socket, memctl_type_of(group)->label);
}

static void drop_die(struct memctl_machine *machine, struct memctl_box first)
{
    size_t kept = 0;

    for (size_t i = 0; i < machine->n_boxes; i++)
        if (!are_of_one_die(&machine->boxes[i], &first))
            machine->boxes[kept++] = machine->boxes[i];
    machine->n_boxes = kept;
}

static int drop_dead_dies(struct memctl_machine *machine)
{
    int status = MEMCTL_OK;

    for (size_t i = 0; i < machine->n_boxes && status == MEMCTL_OK;) {
        const struct memctl_box *box = &machine->boxes[i];
        enum clock_state die = CLOCK_RUNS;

        if (is_first_of_die(machine, box) && memctl_box_is_needed(machine, box))
            status = watch_die(machine, box, &die);
        if (status == MEMCTL_OK && die == CLOCK_STILL)
            drop_die(machine, *box);
        else
            i++;
    }
    return status;
}

/* ---- PMUs without counters ---- */

/*
 * MEMCTL_CONFLICT if it has none.  A driver that checks groups refuses one that is larger than its
 * PMU.  Where any group opens, only a pinned event can show that.
 */
static int find_counters(const struct memctl_machine *machine, const struct memctl_box *box)
{
    enum clock_state state = CLOCK_UNSEEN;
    int status = try_box(machine, box, &(struct memctl_pass){.n_counters = MEMCTL_MAX_COUNTERS});

    if (status == MEMCTL_CONFLICT)
        return try_box(machine, box, &(struct memctl_pass){.n_counters = 2});
    if (status == MEMCTL_OK)
        status = watch_clock(machine, box, 0, true, &state);
    return status == MEMCTL_OK && state == CLOCK_UNSEEN ? MEMCTL_CONFLICT : status;
}

static int check_counters(const struct memctl_machine *machine)
{
    const struct memctl_box_type *type = machine->kinds[0].type;
    struct utsname system = {.release = ""};
    int status = MEMCTL_OK;

    for (size_t i = 0; i < machine->n_boxes && type->may_lack_counters && status == MEMCTL_OK; i++)
        if (machine->boxes[i].at.channel == type->boxes - 1)
            status = find_counters(machine, &machine->boxes[i]);
    if (status != MEMCTL_CONFLICT)
        return status;
    uname(&system);
    return MEMCTL_FAIL(MEMCTL_UNSUPPORTED,
                       "this kernel, Linux %s, finds no counters in the %s PMUs of a socket that "
                       "has %d channels; use a newer kernel",
                       system.release, type->pmu, type->boxes);
}

/* ---- All of these ---- */

static int check_some_left(const struct memctl_machine *machine, const char *cause)
{
    for (int kind = 0; kind < (int)machine->n_kinds; kind++)
        if (!memctl_machine_has(machine, kind, MEMCTL_ANY, MEMCTL_ANY))
            return MEMCTL_FAIL(MEMCTL_UNSUPPORTED, "the kernel lists %s PMUs but %s",
                               machine->kinds[kind].pmu, cause);
    return MEMCTL_OK;
}

int memctl_perf_probe(struct memctl_backend *backend, struct memctl_machine *machine)
{
    (void)backend;

    int status = drop_absent_boxes(machine);

    if (status == MEMCTL_OK)
        status = check_some_left(machine, "refuses to open any; see whether 'perf stat -a' can "
                                          "count on them, and report both outputs");
    if (status == MEMCTL_OK)
        status = check_counters(machine);
    if (status != MEMCTL_OK)
        return status;
    status = drop_dead_dies(machine);
    if (status == MEMCTL_OK)
        status = check_some_left(machine, "none has a clock that runs; see in 'sudo dmesg' whether "
                                          "the driver failed to map the registers");
    return status;
}
