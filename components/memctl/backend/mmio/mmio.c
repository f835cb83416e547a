/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The back end for a controller that has no kernel driver, whose registers are mapped instead.  A
 * forked child never touches its parent's groups.
 */
#include <errno.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "chip.h"
#include "session.h"

struct state {
    struct memctl_error no_map; /* with which every start is refused */
    struct memctl_map map;
    struct memctl_session session;
};

/* ---- Detection ---- */

static int load_map(struct memctl_map *map, const struct memctl_controller *controller)
{
    const struct memctl_window *window = controller->window;
    const char *path = secure_getenv(window->variable);

    if (path && *path) {
        const int status = memctl_map_load(map, controller, path);

        return status == MEMCTL_OK
                   ? status
                   : MEMCTL_FAIL(status, "%s: %s", window->variable, memctl_reason());
    }
    return MEMCTL_FAIL(MEMCTL_UNSUPPORTED, "counting on the %s needs a register map, and %s %s: %s",
                       window->chip.title, window->variable,
                       getauxval(AT_SECURE)
                           ? "is ignored in a set-uid or otherwise privileged program"
                           : "names none",
                       window->advice);
}

/* Only a relative fails here.  Other faults of the device may pass, and a start reports them. */
static int rule_out_relatives(const struct memctl_window *window, const struct memctl_map *map)
{
    struct memctl_device device = {.registers = NULL};
    const int status = memctl_device_open(&device, window, map);

    memctl_device_close(&device);
    return status == MEMCTL_UNSUPPORTED ? status : MEMCTL_OK;
}

static int prepare(struct state *state, const struct memctl_controller *controller)
{
    memctl_error_note(&state->no_map, load_map(&state->map, controller));
    return state->no_map.status == MEMCTL_OK ? rule_out_relatives(controller->window, &state->map)
                                             : MEMCTL_OK;
}

/* One window serves every processor, whatever their packages. */
static int add_boxes_and_cpus(struct memctl_machine *machine)
{
    const long n_cpus = sysconf(_SC_NPROCESSORS_CONF);
    int status = memctl_machine_add_table_boxes(machine);

    for (int cpu = 0; (cpu == 0 || cpu < n_cpus) && status == MEMCTL_OK; cpu++)
        status = memctl_machine_add_cpu(machine, cpu, (struct memctl_cpu){.socket = 0});
    return status;
}

static int adopt(struct state *state, struct memctl_machine *machine,
                 const struct memctl_controller *controller)
{
    memctl_machine_set_controller(machine, controller);
    memctl_session_init(&state->session, controller->window, &state->map);

    const int status = add_boxes_and_cpus(machine);

    return status == MEMCTL_OK ? prepare(state, controller) : status;
}

static int discover(struct memctl_backend *backend, struct memctl_machine *machine)
{
    int status = MEMCTL_ABSENT;

    for (size_t i = 0; memctl_controllers[i] && status == MEMCTL_ABSENT; i++) {
        if (!memctl_controllers[i]->window)
            continue;
        status = memctl_chip_find(memctl_controllers[i]->window, &machine->host);
        if (status == MEMCTL_OK)
            status = adopt(backend->state, machine, memctl_controllers[i]);
    }
    return status;
}

/* A child drops its copy of the session only when it starts a group of its own. */
static void end(struct memctl_backend *backend, bool is_child)
{
    struct state *state = backend->state;

    if (state->session.window && !is_child)
        memctl_session_end(&state->session);
}

/* ---- Groups ---- */

static bool is_own(const struct memctl_mmio_group *group)
{
    return group->pid == getpid();
}

static bool park(struct memctl_group *group)
{
    if (is_own(group->handle))
        memctl_session_stop(group->handle);
    return is_own(group->handle);
}

static int unpark(struct memctl_group *group)
{
    return is_own(group->handle) ? memctl_session_start(group->handle) : MEMCTL_LOST;
}

static void close_group(struct memctl_group *group)
{
    park(group);
    free(group->handle);
}

static int acquire(struct memctl_group **groups, size_t n, size_t *culprit)
{
    struct memctl_group *group = groups[0];
    const struct memctl_controller *controller = group->backend->machine->controller;
    struct state *state = group->backend->state;

    (void)n;
    *culprit = 0;
    if (state->no_map.status != MEMCTL_OK)
        return memctl_error_raise(&state->no_map);
    if (!group->is_pinned)
        return MEMCTL_FAIL(MEMCTL_UNSUPPORTED,
                           "no driver rotates the counters of the %s, so a set "
                           "cannot be multiplexed",
                           controller->title);

    struct memctl_mmio_group *handle = calloc(1, sizeof(*handle));

    if (!handle)
        return MEMCTL_FAIL_NO_MEMORY();
    handle->session = &state->session;
    handle->pid = getpid();
    if (state->session.pid != handle->pid) {
        memctl_session_end(&state->session);
        memctl_session_init(&state->session, controller->window, &state->map);
    }
    memctl_mmio_group_plan(handle, &state->map, memctl_type_of(group), group->box->kind,
                           &group->pass);
    group->handle = handle;

    const int status = memctl_session_start(handle);

    if (status != MEMCTL_OK)
        free(handle);
    return status;
}

static int read_groups(struct memctl_member *members, size_t n, size_t *n_read)
{
    int status = MEMCTL_OK;

    for (*n_read = 0; *n_read < n && status == MEMCTL_OK; *n_read += status == MEMCTL_OK) {
        struct memctl_member *member = &members[*n_read];

        status = is_own(member->group->handle)
                     ? memctl_session_read(member->group->handle, member->reading)
                     : MEMCTL_FAIL(MEMCTL_LOST, "the set was started before a fork, and only the "
                                                "parent follows its counters");
    }
    return status;
}

const struct memctl_backend_ops memctl_mmio_backend = {
    .access = MEMCTL_ACCESS_REGISTERS,
    .state_size = sizeof(struct state),
    .discover = discover,
    .acquire = acquire,
    .read = read_groups,
    .park = park,
    .unpark = unpark,
    .close = close_group,
    .end = end,
};
