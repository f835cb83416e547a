/* SPDX-License-Identifier: BSD-3-Clause */
/* The component's vector and its life: lazy opening, fork and shutdown. */
#include <errno.h>
#include <string.h>

#include "../base/lock.h"
#include "../papi_memctl.h"
#include "front.h"

static struct memctl_lock lock = {.mutex = PTHREAD_MUTEX_INITIALIZER};
static struct memctl_lock opening = {.mutex = PTHREAD_MUTEX_INITIALIZER};
static struct memctl *core;
static bool watches_forks;

/* The core's reason holds only until its next call, and a program may ask much later. */
static _Thread_local char last_error[MEMCTL_REASON_SIZE];

void memctl_front_lock(void)
{
    memctl_lock(&lock);
}

void memctl_front_unlock(void)
{
    memctl_unlock(&lock);
}

int memctl_front_code(int status)
{
    if (status != MEMCTL_OK)
        memcpy(last_error, memctl_reason(), strlen(memctl_reason()) + 1);
    switch ((enum memctl_status)status) {
    case MEMCTL_OK:
        return PAPI_OK;
    case MEMCTL_NO_EVENT:
        return PAPI_ENOEVNT;
    case MEMCTL_BAD_QUALIFIER:
        return PAPI_EATTR;
    case MEMCTL_INVALID:
        return PAPI_EINVAL;
    case MEMCTL_TOO_MANY:
        return PAPI_ECOUNT;
    case MEMCTL_CONFLICT:
        return PAPI_ECNFLCT;
    case MEMCTL_DENIED:
        return PAPI_EPERM;
    case MEMCTL_ABSENT:
    case MEMCTL_UNSUPPORTED:
        return PAPI_ENOSUPP;
    case MEMCTL_LOST:
        return PAPI_ECLOST;
    case MEMCTL_NO_MEMORY:
        return PAPI_ENOMEM;
    case MEMCTL_BUSY:
        return PAPI_EISRUN;
    case MEMCTL_SYSTEM:
        return PAPI_ESYS;
    }
    return PAPI_EBUG;
}

int memctl_front_result(int status)
{
    static char format[] = "memctl: %s";

    /* A call that finds a set busy may be in a signal handler, where stdio is not safe. */
    if (status != MEMCTL_OK && status != MEMCTL_BUSY) {
        const int error = errno;

        PAPIERROR(format, memctl_reason());
        errno = error;
    }
    return memctl_front_code(status);
}

MEMCTL_EXPORT const char *papi_memctl_last_error(void)
{
    const PAPI_component_info_t *info = &_memctl_vector.cmp_info;
    /* It takes no lock, for a signal handler's sake. */
    const int code = __atomic_load_n(&info->disabled, __ATOMIC_ACQUIRE);

    /* PAPI refuses on behalf of a disabled component, without calling it. */
    return code != PAPI_OK && code != PAPI_EDELAY_INIT ? info->disabled_reason : last_error;
}

/* ---- Fork.  No lock may be held by a thread that the child lacks. ---- */

static void before_fork(void)
{
    memctl_front_lock();
    memctl_eventsets_at_fork(MEMCTL_FORK_BEFORE);
    memctl_at_fork(core, MEMCTL_FORK_BEFORE);
}

static void after_fork(enum memctl_fork_stage stage)
{
    memctl_at_fork(core, stage);
    memctl_eventsets_at_fork(stage);
    memctl_front_unlock();
}

static void in_parent(void)
{
    after_fork(MEMCTL_FORK_IN_PARENT);
}

/* PAPI_library_init takes PAPI's internal lock before it resets its locks. */
static void in_child(void)
{
    _papi_hwi_unlock(INTERNAL_LOCK);
    pthread_mutex_init(&opening.mutex, NULL);
    after_fork(MEMCTL_FORK_IN_CHILD);
}

/* ---- Opening and closing ---- */

static void close_machine(void)
{
    memctl_eventsets_destroy(NULL);
    memctl_front_forget_events();
    memctl_close(core);
    core = NULL;
}

static void publish_machine(PAPI_component_info_t *info)
{
    info->num_cntrs = memctl_info(core).n_counters;
    info->num_native_events = memctl_front_count_events(core);
    info->disabled_reason[0] = '\0';
    __atomic_store_n(&info->disabled, PAPI_OK, __ATOMIC_RELEASE);
}

static int take_outcome(int status, struct memctl *opened)
{
    PAPI_component_info_t *info = &_memctl_vector.cmp_info;
    struct memctl_text reason =
        memctl_text_over(info->disabled_reason, sizeof(info->disabled_reason));

    core = opened;
    if (status == MEMCTL_OK) {
        publish_machine(info);
        return PAPI_OK;
    }
    close_machine();
    memctl_text_add(&reason, "%s", memctl_reason());
    /* PAPI never asks a disabled component again, but a shortage may pass and a broker may come. */
    if (status != MEMCTL_NO_MEMORY && status != MEMCTL_SYSTEM && status != MEMCTL_DENIED)
        __atomic_store_n(&info->disabled, memctl_front_code(status), __ATOMIC_RELEASE);
    return memctl_front_code(status);
}

/* Opening may wait for a broker, so it goes without the lock that a fork takes. */
static int open_machine(void)
{
    struct memctl *opened = NULL;

    watches_forks = watches_forks || pthread_atfork(before_fork, in_parent, in_child) == 0;

    const int status = watches_forks ? memctl_open(&opened) : MEMCTL_FAIL_NO_MEMORY();

    memctl_front_lock();

    const int code = take_outcome(status, opened);

    memctl_front_unlock();
    return code;
}

int memctl_front_open(struct memctl **result)
{
    memctl_lock(&opening);

    const int disabled = __atomic_load_n(&_memctl_vector.cmp_info.disabled, __ATOMIC_ACQUIRE);
    const int code = disabled == PAPI_EDELAY_INIT ? open_machine() : disabled;

    *result = core;
    memctl_unlock(&opening);
    return code;
}

static int shutdown_component(void)
{
    memctl_front_lock();
    close_machine();
    memctl_front_unlock();
    return PAPI_OK;
}

/* PAPI has freed the thread's sets, running or not, without a word. */
static int shutdown_thread(hwd_context_t *context)
{
    memctl_eventsets_destroy(context);
    return PAPI_OK;
}

/* A program that never uses memctl pays nothing for it. */
static int init_component(int index)
{
    PAPI_component_info_t *info = &_memctl_vector.cmp_info;
    struct memctl_text reason =
        memctl_text_over(info->disabled_reason, sizeof(info->disabled_reason));

    /* In a forked child, PAPI initialises again without a shutdown. */
    shutdown_component();
    info->CmpIdx = index;
    info->disabled = PAPI_EDELAY_INIT;
    memctl_text_add(&reason, "Not initialized. Access component events to initialize it.");
    return PAPI_EDELAY_INIT;
}

/* ---- What has no meaning for a memory controller ---- */

static int accept_thread(hwd_context_t *context)
{
    (void)context;
    return PAPI_OK;
}

static int accept_domain(hwd_control_state_t *state, int domain)
{
    (void)state, (void)domain;
    return PAPI_OK;
}

static int accept_cleanup(hwd_control_state_t *state)
{
    (void)state;
    return PAPI_OK;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the vector's signature */
static int refuse_write(hwd_context_t *context, hwd_control_state_t *state, long long *values)
{
    (void)context, (void)state, (void)values;
    return memctl_front_result(MEMCTL_FAIL(MEMCTL_UNSUPPORTED,
                                           "the counters are shared and cannot be written; use "
                                           "PAPI_reset to count from 0"));
}

int memctl_front_refuse_overflow(void)
{
    return memctl_front_result(
        MEMCTL_FAIL(MEMCTL_UNSUPPORTED, "memory controllers raise no interrupt that belongs to a "
                                        "thread; read the set from a timer instead"));
}

/* PAPI has already listed the event, and would count it towards a limit at the next call. */
static int refuse_overflow(EventSetInfo_t *set, int index, int threshold)
{
    (void)index;
    if (threshold == 0)
        return PAPI_OK;
    set->overflow.event_counter = 0;
    return memctl_front_refuse_overflow();
}

papi_vector_t _memctl_vector = {
    .cmp_info =
        {
            .name = "memctl",
            .short_name = "memctl",
            .description =
                "Memory-controller counters: DRAM traffic (unconfirmed on real hardware)",
            .version = "2.0.0",
            .num_cntrs = 1,
            /* One more, since PAPI refuses a full set without letting the component say why. */
            .num_mpx_cntrs = MEMCTL_MAX_EVENTS + 1,
            .default_domain = PAPI_DOM_ALL,
            .available_domains = PAPI_DOM_ALL,
            .default_granularity = PAPI_GRN_SYS,
            .available_granularities = PAPI_GRN_SYS | PAPI_GRN_SYS_CPU,
            .hardware_intr_sig = PAPI_INT_SIGNAL,
            .hardware_intr = 1, /* or PAPI would read sets from a signal handler without asking */
            .kernel_multiplex = 1,
            .cpu = 1,
            .cntr_umasks = 1,
        },
    .size =
        {
            .context = 1,
            .control_state = sizeof(struct memctl_control),
            .reg_value = sizeof(int),
            .reg_alloc = 1,
        },
    .init_component = init_component,
    .shutdown_component = shutdown_component,
    .init_thread = accept_thread,
    .shutdown_thread = shutdown_thread,
    .init_control_state = memctl_front_init_control,
    .update_control_state = memctl_front_update,
    .cleanup_eventset = accept_cleanup,
    .ctl = memctl_front_ctl,
    .set_domain = accept_domain,
    .set_overflow = refuse_overflow,
    .start = memctl_front_start,
    .stop = memctl_front_stop,
    .read = memctl_front_read,
    .reset = memctl_front_reset,
    .write = refuse_write,
    .ntv_enum_events = memctl_front_enum_events,
    .ntv_name_to_code = memctl_front_name_to_code,
    .ntv_code_to_name = memctl_front_code_to_name,
    .ntv_code_to_descr = memctl_front_code_to_descr,
    .ntv_code_to_info = memctl_front_code_to_info,
};
