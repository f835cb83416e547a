/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The back end whose groups are the broker's.  Even a process that may count by itself prefers it,
 * since only the broker's counters can be shared with other users.
 */
#include "lease.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../../base/bits.h"
#include "../../base/trace.h"
#include "../../protocol/bpf.h"

_Static_assert(sizeof(struct memctl_user_board) <= MEMCTL_BOARD_SIZE &&
                   (int)MEMCTL_MAX_BATCH <= (int)MEMCTL_BROKER_ROWS,
               "the board and a batch fit the protocol");

static struct memctl_lease *lease_of(const struct memctl_group *group)
{
    return ((const struct memctl_leased_row *)group->handle)->lease;
}

/* ---- Ending ---- */

static void free_lease(struct memctl_lease *lease, bool is_inherited)
{
    const int error = errno;

    if (lease->program >= 0 && memctl_bpf_id(lease->program) == lease->program_id)
        close(lease->program);
    if (lease->results)
        munmap(lease->results, lease->n_rows * sizeof(*lease->results));
    if (lease->page)
        munmap(lease->page, memctl_page_size(lease->n_rows));
    if (lease->board)
        munmap(lease->board, MEMCTL_BOARD_SIZE);
    /* A forked child has a copy of the connection, so closing is not enough. */
    if (memctl_descriptor_is_ours(&lease->connection)) {
        if (!is_inherited)
            shutdown(lease->connection.fd, SHUT_RDWR);
        close(lease->connection.fd);
    }
    free(lease);
    errno = error;
}

static bool change_state(const struct memctl_lease *lease, uint32_t from, uint32_t to)
{
    return atomic_compare_exchange_strong(&lease->page->state, &from, to);
}

/* The lease is parked with the last of its groups. */
static bool park(struct memctl_group *group)
{
    struct memctl_lease *lease = lease_of(group);
    const char message = MEMCTL_MESSAGE_PARKED;

    if (--lease->n_running == 0 && change_state(lease, MEMCTL_LEASE_RUNNING, MEMCTL_LEASE_PARKED) &&
        memctl_descriptor_is_ours(&lease->connection))
        send(lease->connection.fd, &message, 1, MSG_NOSIGNAL);
    return true;
}

static int unpark(struct memctl_group *group)
{
    struct memctl_lease *lease = lease_of(group);

    if (lease->n_running == 0 && !change_state(lease, MEMCTL_LEASE_PARKED, MEMCTL_LEASE_RUNNING))
        return MEMCTL_LOST;
    lease->n_running++;
    return MEMCTL_OK;
}

static void close_group(struct memctl_group *group)
{
    struct memctl_lease *lease = lease_of(group);

    if (--lease->n_groups == 0)
        free_lease(lease, group->is_inherited);
    else if (group->parked_at == 0 && !group->is_inherited)
        park(group);
}

/* ---- Taking a lease ---- */

static void *map(int fd, size_t size, int protection)
{
    void *address = mmap(NULL, size, protection, MAP_SHARED, fd, 0);

    return address == MAP_FAILED ? NULL : address;
}

static bool has_size(int fd, size_t size)
{
    struct stat status;

    return fstat(fd, &status) == 0 && S_ISREG(status.st_mode) && (size_t)status.st_size == size;
}

/* The kernel, a filter or a security module may forbid the program.  The broker then reads. */
static void take_program(struct memctl_lease *lease, struct memctl_broker_answer *answer)
{
    const int program = answer->fds[MEMCTL_FD_PROGRAM];

    lease->program_id = memctl_bpf_id(program);
    if (lease->program_id == 0 || memctl_bpf_run(program, answer->reply.rows->cpu) != 0)
        return;
    lease->results =
        map(answer->fds[MEMCTL_FD_RESULTS], lease->n_rows * sizeof(*lease->results), PROT_READ);
    if (!lease->results)
        return;
    close(answer->fds[MEMCTL_FD_RESULTS]);
    answer->n_fds = MEMCTL_FD_PROGRAM;
    lease->program = memctl_move_aside(program);
}

static int take(struct memctl_lease *lease, const struct memctl_backend *backend,
                struct memctl_call *call)
{
    const int *fds = call->answer.fds;
    const int connection = memctl_move_aside(call->connection);

    call->connection = -1;
    if (!memctl_descriptor_keep(&lease->connection, connection))
        return MEMCTL_FAIL_ERRNO(errno, "cannot keep the connection to papi_memctld");
    if (call->answer.n_fds <= MEMCTL_FD_PAGE ||
        !has_size(fds[MEMCTL_FD_BOARD], MEMCTL_BOARD_SIZE) ||
        !has_size(fds[MEMCTL_FD_PAGE], memctl_page_size(lease->n_rows)))
        return memctl_call_refuse_fds(backend, call);
    lease->board = map(fds[MEMCTL_FD_BOARD], MEMCTL_BOARD_SIZE, PROT_READ | PROT_WRITE);
    lease->page = map(fds[MEMCTL_FD_PAGE], memctl_page_size(lease->n_rows), PROT_READ | PROT_WRITE);
    if (!lease->board || !lease->page)
        return MEMCTL_FAIL_ERRNO(errno, "cannot map a lease from papi_memctld");
    if (call->answer.n_fds == MEMCTL_BROKER_FDS)
        take_program(lease, &call->answer);
    MEMCTL_TRACE("leased %zu groups from papi_memctld, to be read by %s", lease->n_rows,
                 lease->results ? "a program" : "the broker");
    return MEMCTL_OK;
}

/* A program reads one socket at a time, and the broker all at once. */
static void fill_group(struct memctl_group *group, struct memctl_leased_row *row,
                       const struct memctl_row_answer *answer)
{
    struct memctl_user_board *board = row->lease->board;
    const bool is_served = !row->lease->results;
    const size_t baton = is_served ? MEMCTL_BATONS : (size_t)group->box->at.socket % MEMCTL_BATONS;

    row->n_needs = group->needs.n;
    for (size_t i = 0; i < row->n_needs; i++) {
        row->counters[i] = (uint8_t)memctl_pass_find(&group->pass, group->needs.at[i]);
        group->ids[row->counters[i]] = answer->ids[i];
    }
    group->handle = row;
    group->board = (struct memctl_board){&board->batons[baton],
                                         &board->notices[answer->notice % MEMCTL_BOARD_NOTICES],
                                         memctl_mix(answer->key, is_served)};
    /* Another process may have the same counters in another order. */
    for (size_t i = 0; i < row->n_needs; i++)
        group->board.key = memctl_mix(group->board.key, row->counters[i]);
    atomic_store(&group->cpu, answer->cpu);
    group->n_rotating = answer->n_rotating;
    group->is_read_by_peer = is_served;
}

static int take_lease(struct memctl_group **groups, size_t n, struct memctl_call *call)
{
    struct memctl_lease *lease = calloc(1, sizeof(*lease) + n * sizeof(lease->rows[0]));

    if (!lease)
        return MEMCTL_FAIL_NO_MEMORY();
    lease->connection.fd = lease->program = -1;
    lease->n_rows = lease->n_groups = lease->n_running = n;

    const int status = take(lease, groups[0]->backend, call);

    for (size_t i = 0; i < n && status == MEMCTL_OK; i++) {
        lease->rows[i].lease = lease;
        fill_group(groups[i], &lease->rows[i], &call->answer.reply.rows[i]);
    }
    if (status != MEMCTL_OK)
        free_lease(lease, false);
    return status; /* NOLINT(clang-analyzer-unix.Malloc): the groups keep the lease */
}

/* Where the broker's other clients leave no room, counters of our own could only harm them. */
static int acquire(struct memctl_group **groups, size_t n, size_t *culprit)
{
    struct memctl_backend *backend = groups[0]->backend;
    const struct memctl_client *client = backend->state;
    struct memctl_call *call = memctl_call_new(MEMCTL_ACTION_LEASE);

    if (!call)
        return MEMCTL_FAIL_NO_MEMORY();
    for (size_t i = 0; i < n; i++)
        memctl_call_add_row(call, groups[i]->box, &groups[i]->needs, groups[i]->is_pinned);

    int status = memctl_call_make(backend, call);

    if (status == MEMCTL_OK) {
        status = take_lease(groups, n, call);
    } else if (!client->needs_broker && !call->answer.reply.has_rival) {
        MEMCTL_TRACE("the counters are opened directly, since %s", memctl_reason());
        status = MEMCTL_DECLINED;
    }
    *culprit = call->answer.reply.culprit;
    memctl_call_end(call);
    return status;
}

const struct memctl_backend_ops memctl_lease_backend = {
    .access = MEMCTL_ACCESS_BROKER,
    .state_size = sizeof(struct memctl_client),
    .is_remote = true,
    .probe = memctl_client_probe,
    .begin = memctl_client_begin,
    .acquire = acquire,
    .read = memctl_lease_read,
    .park = park,
    .unpark = unpark,
    .close = close_group,
    .find_cpu = memctl_serving_cpu,
    .examine = memctl_client_examine,
    .find_room = memctl_client_find_room,
};
