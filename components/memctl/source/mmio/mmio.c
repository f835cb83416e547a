/* SPDX-License-Identifier: BSD-3-Clause */
/* Detection, and the calls on a group.  A forked child never touches its parent's groups. */
#include "mmio.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "chip.h"
#include "session.h"

struct state {
    int map_status; /* unless MEMCTL_OK, every start is refused with it and these */
    int map_error;
    char map_reason[MEMCTL_REASON_SIZE];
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
    struct memctl_text reason = memctl_text_over(state->map_reason, sizeof(state->map_reason));

    state->map_status = load_map(&state->map, controller);
    if (state->map_status == MEMCTL_OK)
        return rule_out_relatives(controller->window, &state->map);
    state->map_error = errno;
    memctl_text_add(&reason, "%s", memctl_reason());
    return MEMCTL_OK;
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

static int adopt(struct memctl_machine *machine, const struct memctl_controller *controller,
                 void **result)
{
    struct state *state = calloc(1, sizeof(*state));

    if (!state)
        return MEMCTL_FAIL_NO_MEMORY();
    memctl_machine_set_controller(machine, controller);

    int status = add_boxes_and_cpus(machine);

    if (status == MEMCTL_OK)
        status = prepare(state, controller);
    if (status != MEMCTL_OK) {
        free(state);
        return status;
    }
    memctl_session_init(&state->session, controller->window, &state->map);
    *result = state;
    return MEMCTL_OK;
}

/* What is put off until a start, or is no fault at all, must not show as the last reason. */
int memctl_mmio_detect(struct memctl_machine *machine, void **state)
{
    MEMCTL_TEXT(former_reason, MEMCTL_REASON_SIZE);
    int status = MEMCTL_ABSENT;

    memctl_text_add(&former_reason, "%s", memctl_reason());
    for (size_t i = 0; memctl_controllers[i] && status == MEMCTL_ABSENT; i++) {
        if (!memctl_controllers[i]->window)
            continue;
        status = memctl_chip_find(memctl_controllers[i]->window, machine->host.root);
        if (status == MEMCTL_OK)
            status = adopt(machine, memctl_controllers[i], state);
    }
    if (status == MEMCTL_OK || status == MEMCTL_ABSENT)
        memctl_set_reason("%s", former_reason.data);
    return status;
}

static void destroy(void *context)
{
    struct state *state = context;

    memctl_session_end(&state->session);
    free(state);
}

/* ---- Groups ---- */

static int open_group(void *context, const struct memctl_machine *machine,
                      const struct memctl_box *box, const struct memctl_pass *pass, bool is_pinned,
                      void **result)
{
    struct state *state = context;

    if (state->map_status != MEMCTL_OK) {
        memctl_set_reason("%s", state->map_reason);
        errno = state->map_error;
        return state->map_status;
    }
    if (!is_pinned)
        return MEMCTL_FAIL(MEMCTL_UNSUPPORTED,
                           "no driver rotates the counters of the %s, so a set "
                           "cannot be multiplexed",
                           machine->controller->title);

    struct memctl_mmio_group *group = calloc(1, sizeof(*group));

    if (!group)
        return MEMCTL_FAIL_NO_MEMORY();
    group->session = &state->session;
    group->pid = getpid();
    if (state->session.pid != group->pid) {
        memctl_session_end(&state->session);
        memctl_session_init(&state->session, machine->controller->window, &state->map);
    }
    memctl_mmio_group_plan(group, &state->map, machine->kinds[box->kind].type, box->kind, pass);
    *result = group;
    return MEMCTL_OK;
}

static int check_own(const struct memctl_mmio_group *group)
{
    if (group->pid == getpid())
        return MEMCTL_OK;
    return MEMCTL_FAIL(MEMCTL_LOST, "the set was started before a fork, and only the parent "
                                    "follows its counters");
}

static int enable_group(void *group)
{
    const int status = check_own(group);

    return status == MEMCTL_OK ? memctl_session_start(group) : status;
}

static int disable_group(void *group)
{
    const int status = check_own(group);

    if (status == MEMCTL_OK)
        memctl_session_stop(group);
    return status;
}

static int read_group(void *group, struct memctl_reading *reading)
{
    const int status = check_own(group);

    return status == MEMCTL_OK ? memctl_session_read(group, reading) : status;
}

static void close_group(void *handle, bool is_inherited)
{
    struct memctl_mmio_group *group = handle;

    if (!is_inherited && group->pid == getpid())
        memctl_session_stop(group);
    free(group);
}

const struct memctl_group_ops memctl_mmio_ops = {
    .route = MEMCTL_ACCESS_REGISTERS,
    .open = open_group,
    .enable = enable_group,
    .disable = disable_group,
    .read = read_group,
    .close = close_group,
    .destroy = destroy,
};
