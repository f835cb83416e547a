/* SPDX-License-Identifier: BSD-3-Clause */
#include "grant.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "../../base/clock.h"
#include "../../base/trace.h"
#include "client.h"

/* A security module may forbid a program only once it is run.  Later leases use descriptors. */
static atomic_bool is_program_refused;

struct memctl_grant *memctl_grant_new(size_t n_groups)
{
    struct memctl_grant *grant = calloc(1, sizeof(*grant) + n_groups * sizeof(grant->groups[0]));

    if (!grant)
        return NULL;
    grant->connection.fd = grant->program = -1;
    grant->n_groups = n_groups;
    for (size_t i = 0; i < n_groups; i++)
        grant->groups[i].grant = grant;
    return grant;
}

/* ---- Taking a lease.  Each step that succeeds removes the descriptors from the answer. ---- */

static int take_program(struct memctl_grant *grant, const struct memctl_host *host,
                        struct memctl_broker_answer *answer)
{
    grant->program_id = answer->n_fds == 2 ? memctl_bpf_id(answer->fds[0]) : 0;
    if (grant->program_id == 0)
        return memctl_broker_refuse_fds(host, answer);
    grant->results = memctl_bpf_map(answer->fds[1], grant->n_groups);
    if (!grant->results)
        return MEMCTL_FAIL_ERRNO(errno, "cannot map the results of papi_memctld's program");
    close(answer->fds[1]);
    grant->program = memctl_move_aside(answer->fds[0]);
    answer->n_fds = 0;
    return MEMCTL_OK;
}

static bool are_descriptors_whole(const struct memctl_grant *grant,
                                  const struct memctl_broker_answer *answer)
{
    size_t n_fds = 0;

    for (size_t i = 0; i < grant->n_groups; i++) {
        const struct memctl_granted_group *group = &grant->groups[i];

        if (group->service.n_fds > MEMCTL_MAX_COUNTERS)
            return false;
        for (size_t j = 0; j < group->pass.n_counters; j++)
            if (group->service.positions[j] >= group->service.n_fds)
                return false;
        n_fds += group->service.n_fds;
    }
    return n_fds == answer->n_fds && !answer->lost_fds;
}

/* The client holds every descriptor, or the broker's death would break the groups up. */
static int take_descriptors(struct memctl_grant *grant, const struct memctl_host *host,
                            struct memctl_broker_answer *answer)
{
    if (!are_descriptors_whole(grant, answer))
        return memctl_broker_refuse_fds(host, answer);
    for (size_t i = grant->n_groups; i-- > 0;) {
        struct memctl_perf_group *perf = calloc(1, sizeof(*perf));
        const size_t n = grant->groups[i].service.n_fds;
        const int *fds = answer->fds + answer->n_fds - n;

        if (!perf)
            return MEMCTL_FAIL_NO_MEMORY();
        grant->groups[i].perf = perf;
        for (size_t j = 0; j < n; j++)
            if (ioctl(fds[j], PERF_EVENT_IOC_ID, &perf->ids[j]) != 0)
                return memctl_broker_refuse_fds(host, answer);
        for (size_t j = 0; j < n; j++)
            perf->fds[j] = memctl_move_aside(fds[j]);
        perf->n = perf->n_fds = n;
        perf->n_leaders = grant->groups[i].type->refuses_groups ? n : 1;
        answer->n_fds -= n;
    }
    return MEMCTL_OK;
}

static int take(struct memctl_grant *grant, const struct memctl_host *host,
                struct memctl_broker_answer *answer)
{
    if (answer->reply.n_groups < 1 || answer->reply.n_groups > grant->n_groups ||
        answer->reply.program > MEMCTL_PROGRAM_UNTIMED)
        return memctl_broker_refuse_fds(host, answer);
    grant->n_groups = answer->reply.n_groups;
    grant->kind = (enum memctl_program_kind)answer->reply.program;
    for (size_t i = 0; i < grant->n_groups; i++)
        grant->groups[i].service = answer->reply.groups[i];
    MEMCTL_TRACE("leased %zu groups from papi_memctld, to be read by %s", grant->n_groups,
                 grant->kind ? "a program" : "their descriptors");
    return grant->kind ? take_program(grant, host, answer) : take_descriptors(grant, host, answer);
}

static int ask(const struct memctl_grant *grant, const struct memctl_host *host,
               struct memctl_broker_answer *answer, int *connection)
{
    struct memctl_v2_request *request = malloc(sizeof(*request));

    if (!request)
        return MEMCTL_FAIL_NO_MEMORY();
    request->action = !atomic_load(&is_program_refused) && memctl_bpf_is_allowed()
                          ? MEMCTL_ACTION_LEASE
                          : MEMCTL_ACTION_LEASE_DESCRIPTORS;
    request->n_groups = (uint32_t)grant->n_groups;
    for (size_t i = 0; i < grant->n_groups; i++)
        memctl_broker_describe(grant->groups[i].box, &grant->groups[i].pass,
                               grant->groups[i].is_pinned, &request->groups[i]);

    const int status = memctl_broker_ask(host, request, answer, connection);

    free(request);
    return status;
}

int memctl_grant_request(struct memctl_grant *grant, const struct memctl_host *host,
                         struct memctl_grant_refusal *refusal)
{
    struct memctl_broker_answer answer = {.reply.common.verdict = MEMCTL_VERDICT_BUSY};
    int connection = -1;
    /* A filter on system calls may kill a caller of bpf, so only a broker is worth that risk. */
    int status = memctl_broker_look(host);

    if (status == MEMCTL_OK)
        status = ask(grant, host, &answer, &connection);
    refusal->verdict = (enum memctl_verdict)answer.reply.common.verdict;
    refusal->group = answer.reply.n_groups < grant->n_groups ? answer.reply.n_groups : 0;
    if (status != MEMCTL_OK)
        return status;
    if (memctl_descriptor_keep(&grant->connection, memctl_move_aside(connection)))
        status = take(grant, host, &answer);
    else
        status = MEMCTL_FAIL_ERRNO(errno, "cannot keep the connection to papi_memctld");
    memctl_broker_discard(&answer);
    return status;
}

/* ---- Pausing and ending ---- */

static void close_program(struct memctl_grant *grant)
{
    if (grant->program >= 0 && memctl_bpf_id(grant->program) == grant->program_id)
        close(grant->program);
    grant->program = -1;
}

/* A program that outlived its broker would keep the counters, so a paused lease holds none. */
bool memctl_grant_pause(struct memctl_grant *grant)
{
    const char message = MEMCTL_LEASE_PAUSE;

    close_program(grant);
    grant->paused_at = memctl_now();
    return memctl_descriptor_is_ours(&grant->connection) &&
           send(grant->connection.fd, &message, 1, MSG_NOSIGNAL) == 1;
}

bool memctl_grant_resume(struct memctl_grant *grant)
{
    struct memctl_broker_answer answer;

    if (!memctl_descriptor_is_ours(&grant->connection) ||
        !memctl_broker_resume(grant->connection.fd, &answer))
        return false;
    if (grant->results && answer.n_fds == 1)
        grant->program = memctl_move_aside(answer.fds[--answer.n_fds]);
    memctl_broker_discard(&answer);
    return !grant->results || grant->program >= 0;
}

void memctl_grant_inherit(struct memctl_grant *grant)
{
    memctl_descriptor_close(&grant->connection);
    grant->connection.fd = -1;
    grant->is_inherited = true;
}

void memctl_grant_free(struct memctl_grant *grant)
{
    const int error = errno;

    close_program(grant);
    memctl_bpf_unmap(grant->results, grant->n_groups);
    for (size_t i = 0; i < grant->n_groups; i++)
        if (grant->groups[i].perf)
            memctl_perf_ops.close(grant->groups[i].perf, true);
    /* A child that was forked during the request has a copy, so closing is not enough. */
    if (grant->connection.fd >= 0 && memctl_descriptor_is_ours(&grant->connection)) {
        shutdown(grant->connection.fd, SHUT_RDWR);
        close(grant->connection.fd);
    }
    free(grant);
    errno = error;
}

/* ---- Reading ---- */

/* The runs that one read has made.  A machine with more reading CPUs repeats some. */
struct runs {
    size_t n;
    struct run {
        const struct memctl_grant *grant;
        int cpu;
        int error;
    } at[32];
};

static int run_once(struct runs *runs, const struct memctl_grant *grant, int cpu)
{
    for (size_t i = runs->n; i-- > 0;)
        if (runs->at[i].grant == grant && runs->at[i].cpu == cpu)
            return runs->at[i].error;
    if (runs->n == sizeof(runs->at) / sizeof(runs->at[0]))
        runs->n = 0;
    runs->at[runs->n] = (struct run){grant, cpu, memctl_bpf_run(grant->program, cpu)};
    return runs->at[runs->n++].error;
}

static int explain(const struct memctl_grant *grant, int error)
{
    switch (error) {
    case EBUSY:
        return MEMCTL_FAIL(MEMCTL_CONFLICT, "another process has pinned the counters");
    case ENXIO:
    case EINVAL:
        return MEMCTL_FAIL(MEMCTL_LOST, "the CPU that reads the counters went offline");
    case EBADF:
        return MEMCTL_FAIL(MEMCTL_LOST, "the program has closed a counter's descriptor");
    case ENOENT:
        return MEMCTL_FAIL(
            MEMCTL_LOST, "%s",
            grant->is_inherited
                ? "the counters belong to the parent process, which has finished "
                  "with them"
                : "papi_memctld has withdrawn the counters, because they had stopped "
                  "or the program closed its connection");
    default:
        if (error == EPERM || error == EACCES)
            atomic_store(&is_program_refused, true);
        return MEMCTL_FAIL_ERRNO(error, "cannot run papi_memctld's program");
    }
}

static int read_by_program(const struct memctl_granted_group *group, struct runs *runs,
                           struct memctl_reading *reading)
{
    const struct memctl_grant *grant = group->grant;
    int error = run_once(runs, grant, group->service.cpu);

    if (error == 0)
        error = memctl_bpf_take(&grant->results[group - grant->groups], grant->kind,
                                group->pass.n_counters, reading);
    memcpy(&reading->origin, group->service.positions, sizeof(reading->origin));
    return error == 0 ? MEMCTL_OK : explain(grant, error);
}

static int read_by_descriptor(const struct memctl_granted_group *group,
                              struct memctl_reading *reading)
{
    struct memctl_reading whole;
    const int status = memctl_perf_ops.read(group->perf, &whole);

    if (status != MEMCTL_OK)
        return status;
    reading->origin = whole.origin;
    reading->enabled_ns = whole.enabled_ns;
    reading->running_ns = whole.running_ns;
    for (size_t i = 0; i < group->pass.n_counters; i++)
        reading->counts[i] = whole.counts[group->service.positions[i]];
    return MEMCTL_OK;
}

void memctl_grants_read(struct memctl_lease *lease)
{
    struct runs runs;

    runs.n = 0;
    for (struct memctl_group_ref *ref = lease->refs; ref < lease->refs + lease->n_refs; ref++) {
        const struct memctl_granted_group *group = ref->group;

        if (ref->has_failed)
            continue;

        const int status = group->perf ? read_by_descriptor(group, &ref->reading)
                                       : read_by_program(group, &runs, &ref->reading);

        if (status != MEMCTL_OK) {
            atomic_store(&group->grant->is_broken, true);
            memctl_lease_fail_read(lease, ref, status);
        }
    }
}
