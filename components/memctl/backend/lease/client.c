/* SPDX-License-Identifier: BSD-3-Clause */
#include "client.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../../base/clock.h"

#define ENABLE "run 'sudo systemctl enable --now papi-memctld.socket'"
#define RESTART "run 'sudo systemctl restart papi-memctld.service'"
#define JOIN "join the group " MEMCTL_BROKER_GROUP

#define RETRY_NS (20 * MEMCTL_MILLISECOND)

/* A process that can count by itself leaves a broker that has hung alone for longer. */
#define RESPITE_NS (2 * MEMCTL_SECOND)
#define LONG_RESPITE_NS (60 * MEMCTL_SECOND)

enum {
    PATH_SIZE = 256
};

/* ---- A request ---- */

struct memctl_call *memctl_call_new(enum memctl_broker_action action)
{
    struct memctl_call *call = calloc(1, sizeof(*call));

    if (call) {
        call->request.header =
            (struct memctl_broker_header){MEMCTL_BROKER_MAGIC, MEMCTL_BROKER_VERSION};
        call->request.action = action;
        call->connection = -1;
    }
    return call;
}

void memctl_call_add_row(struct memctl_call *call, const struct memctl_box *box,
                         const struct memctl_needs *needs, bool is_pinned)
{
    struct memctl_broker_row *row = &call->request.rows[call->request.n_rows++];

    *row = (struct memctl_broker_row){.socket = box->at.socket,
                                      .die = box->at.die,
                                      .channel = box->at.channel,
                                      .is_pinned = is_pinned};
    memcpy(row->pmu, box->pmu, strnlen(box->pmu, sizeof(row->pmu) - 1));
    for (size_t i = 0; needs && i < needs->n && i < MEMCTL_MAX_COUNTERS; i++) {
        row->needs[row->n_needs++] = needs->at[i]->encoding;
        if (needs->at[i]->routes)
            row->routed |= (uint16_t)(1U << i);
    }
}

static void hang_up(struct memctl_call *call)
{
    memctl_broker_discard(&call->answer);
    if (call->connection >= 0)
        close(call->connection);
    call->connection = -1;
}

void memctl_call_end(struct memctl_call *call)
{
    const int error = errno;

    hang_up(call);
    free(call);
    errno = error;
}

/* ---- Getting an answer ---- */

static bool has_header(const struct memctl_broker_answer *answer)
{
    return answer->length >= sizeof(answer->reply.header) &&
           answer->reply.header.magic == MEMCTL_BROKER_MAGIC;
}

static bool is_well_formed(const struct memctl_call *call)
{
    const struct memctl_broker_reply *reply = &call->answer.reply;

    return has_header(&call->answer) && reply->header.version == MEMCTL_BROKER_VERSION &&
           call->answer.length >= memctl_broker_reply_size(0) &&
           call->answer.length ==
               memctl_broker_reply_size(reply->status == MEMCTL_OK ? call->request.n_rows : 0) &&
           memchr(reply->reason, '\0', sizeof(reply->reason)) &&
           (reply->culprit == 0 || reply->culprit < call->request.n_rows);
}

/* Returns 0 or an errno, which is EAGAIN if the broker is busy. */
static int ask_once(const char *path, struct memctl_call *call, uint64_t deadline)
{
    int connection = -1;
    int error = memctl_broker_connect(path, &connection);

    if (error != 0)
        return error;
    call->connection = connection;
    error = memctl_broker_exchange(connection, &call->request,
                                   memctl_broker_request_size(call->request.n_rows), deadline,
                                   &call->answer);
    if (error == 0 && is_well_formed(call) && call->answer.reply.status == MEMCTL_BUSY)
        error = EAGAIN;
    if (error != 0)
        hang_up(call);
    return error;
}

static int ask_until_served(struct memctl_client *client, const char *path,
                            struct memctl_call *call)
{
    const uint64_t deadline = memctl_now() + MEMCTL_BROKER_PATIENCE_S * MEMCTL_SECOND;

    if (memctl_now() < atomic_load(&client->hung_until))
        return ETIMEDOUT;

    int error = ask_once(path, call, deadline);

    while (error == EAGAIN && memctl_now() < deadline) {
        memctl_sleep(RETRY_NS);
        error = ask_once(path, call, deadline);
    }
    if (error != EAGAIN && error != ETIMEDOUT)
        return error;
    atomic_store(&client->hung_until,
                 memctl_now() + (client->needs_broker ? RESPITE_NS : LONG_RESPITE_NS));
    return ETIMEDOUT;
}

/* ---- What it means ---- */

static int explain_silence(const char *path, int error)
{
    switch (error) {
    case ENOENT:
    case ECONNREFUSED:
        return MEMCTL_FAIL(MEMCTL_DENIED,
                           "papi_memctld is not listening at %s: " ENABLE " and " JOIN, path);
    case EACCES:
        return MEMCTL_FAIL(MEMCTL_DENIED,
                           "this user may not connect to papi_memctld at %s: " JOIN
                           " and log in again; under Slurm, the controller must know that group",
                           path);
    case ETIMEDOUT:
        return MEMCTL_FAIL(MEMCTL_DENIED,
                           "papi_memctld at %s is hung or overloaded, and timed out after %d s: "
                           "run the program again, or " RESTART,
                           path, MEMCTL_BROKER_PATIENCE_S);
    case ECONNRESET:
        return MEMCTL_FAIL(MEMCTL_DENIED,
                           "papi_memctld at %s hung up without an answer: see 'journalctl -u "
                           "papi-memctld.service'",
                           path);
    default:
        memctl_reason_set_errno(error, "papi_memctld cannot be reached at %s", path);
        return error == EMFILE || error == ENFILE || error == ENOMEM || error == ENOBUFS
                   ? MEMCTL_SYSTEM
                   : MEMCTL_DENIED;
    }
}

static int refuse_nonsense(const char *path)
{
    return MEMCTL_FAIL(MEMCTL_DENIED,
                       "the reply from %s is not one of papi_memctld's: see what listens there, "
                       "and check PAPI_MEMCTL_SOCKET",
                       path);
}

int memctl_call_refuse_fds(const struct memctl_backend *backend, const struct memctl_call *call)
{
    MEMCTL_TEXT(path, PATH_SIZE);

    if (call->answer.lost_fds && call->answer.n_fds <= MEMCTL_FD_PAGE)
        return MEMCTL_FAIL_ERRNO(EMFILE, "cannot receive a lease from papi_memctld");
    memctl_locate_broker(&backend->machine->host, &path);
    return refuse_nonsense(path.data);
}

/* What the broker's pool says of a set is what this process's own would have said. */
static int interpret(const char *path, const struct memctl_call *call)
{
    const struct memctl_broker_reply *reply = &call->answer.reply;

    if (has_header(&call->answer) && reply->header.version != MEMCTL_BROKER_VERSION)
        return MEMCTL_FAIL(MEMCTL_DENIED,
                           "papi_memctld at %s speaks protocol version %u, and this library "
                           "version %d: install both from one release, and " RESTART,
                           path, reply->header.version, MEMCTL_BROKER_VERSION);
    if (!is_well_formed(call))
        return refuse_nonsense(path);
    switch (reply->status) {
    case MEMCTL_OK:
        return MEMCTL_OK;
    case MEMCTL_ABSENT:
    case MEMCTL_CONFLICT:
    case MEMCTL_LOST:
    case MEMCTL_UNSUPPORTED:
        return MEMCTL_FAIL(reply->status, "%s", reply->reason);
    case MEMCTL_NO_MEMORY:
    case MEMCTL_SYSTEM:
        return MEMCTL_FAIL(MEMCTL_DENIED, "papi_memctld itself failed: %s", reply->reason);
    default:
        return MEMCTL_FAIL(MEMCTL_DENIED, "papi_memctld refuses: %s", reply->reason);
    }
}

int memctl_call_make(struct memctl_backend *backend, struct memctl_call *call)
{
    MEMCTL_TEXT(path, PATH_SIZE);

    memctl_locate_broker(&backend->machine->host, &path);

    const int error = ask_until_served(backend->state, path.data, call);
    const int status = error ? explain_silence(path.data, error) : interpret(path.data, call);

    if (error != 0 || !is_well_formed(call))
        call->answer.reply.culprit = call->answer.reply.has_rival = 0;
    return status;
}

/* ---- Requests that take no lease ---- */

/* Moves those of some boxes that can count to the machine's first `*n_kept`. */
static int probe_some(struct memctl_backend *backend, struct memctl_machine *machine, size_t first,
                      size_t *n_kept)
{
    struct memctl_call *call = memctl_call_new(MEMCTL_ACTION_PROBE);

    if (!call)
        return MEMCTL_FAIL_NO_MEMORY();
    for (size_t i = first; machine && i < machine->n_boxes && i < first + MEMCTL_BROKER_ROWS; i++)
        memctl_call_add_row(call, &machine->boxes[i], NULL, false);

    const int status = memctl_call_make(backend, call);

    for (size_t i = 0; machine && i < call->request.n_rows && status == MEMCTL_OK; i++)
        if (call->answer.reply.rows[i].can_count)
            machine->boxes[(*n_kept)++] = machine->boxes[first + i];
    memctl_call_end(call);
    return status;
}

int memctl_client_probe(struct memctl_backend *backend, struct memctl_machine *machine)
{
    size_t n_kept = 0;
    int status = MEMCTL_OK;

    ((struct memctl_client *)backend->state)->needs_broker = true;
    for (size_t i = 0; i < machine->n_boxes && status == MEMCTL_OK; i += MEMCTL_BROKER_ROWS)
        status = probe_some(backend, machine, i, &n_kept);
    machine->n_boxes = n_kept;
    for (int kind = 0; kind < (int)machine->n_kinds && status == MEMCTL_OK; kind++)
        if (!memctl_machine_has(machine, kind, MEMCTL_ANY, MEMCTL_ANY))
            status = MEMCTL_FAIL(MEMCTL_DENIED, "papi_memctld can count on none of the %s PMUs",
                                 machine->kinds[kind].pmu);
    return status;
}

/* Without a broker, a process that can count by itself pays one system call for each start. */
int memctl_client_begin(struct memctl_backend *backend)
{
    const struct memctl_client *client = backend->state;
    MEMCTL_TEXT(path, PATH_SIZE);

    if (client->needs_broker)
        return MEMCTL_OK;
    memctl_locate_broker(&backend->machine->host, &path);
    return *path.data == '@' || access(path.data, F_OK) == 0 ? MEMCTL_OK : MEMCTL_DECLINED;
}

int memctl_client_examine(struct memctl_backend *backend)
{
    const struct memctl_client *client = backend->state;

    return client->needs_broker ? MEMCTL_OK : probe_some(backend, NULL, 0, NULL);
}

int memctl_client_find_room(struct memctl_backend *backend, const struct memctl_box *box,
                            const struct memctl_needs *needs, enum memctl_room *room)
{
    const struct memctl_client *client = backend->state;
    struct memctl_call *call = memctl_call_new(MEMCTL_ACTION_FIND_ROOM);

    if (!call)
        return MEMCTL_FAIL_NO_MEMORY();
    memctl_call_add_row(call, box, needs, false);

    const int status = memctl_call_make(backend, call);

    if (status == MEMCTL_OK)
        *room = (enum memctl_room)call->answer.reply.rows->room;
    memctl_call_end(call);
    return status == MEMCTL_OK || client->needs_broker ? status : MEMCTL_DECLINED;
}
