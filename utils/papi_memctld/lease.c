/* SPDX-License-Identifier: BSD-3-Clause */
#include "lease.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/futex.h"
#include "clocks.h"

/* A parked lease keeps its counters for this long, unless another request needs them. */
#define GRACE_NS (50 * MEMCTL_MILLISECOND)

/* The memory in which one user's processes share their readings.  The broker never maps it. */
struct board {
    int fd;
    size_t n_leases;
};

/* ---- Ending ---- */

/* The server then sees a hang-up, and destroys the lease. */
static void revoke_lease(struct lease *lease)
{
    rows_release(&lease->rows);
    lease->parked_at = 0;
    if (!lease->page)
        return;
    atomic_store(&lease->page->state, MEMCTL_LEASE_ENDED);
    memctl_futex_wake(&lease->page->done);
    munmap(lease->page, lease->page_size);
    lease->page = NULL;
    shutdown(lease->connection, SHUT_RDWR);
}

static bool end_if_parked(const struct lease *lease)
{
    uint32_t parked = MEMCTL_LEASE_PARKED;

    return lease->page &&
           atomic_compare_exchange_strong(&lease->page->state, &parked, MEMCTL_LEASE_ENDED);
}

uint64_t leases_expire(const struct leases *leases, uint64_t now)
{
    uint64_t next = UINT64_MAX;

    for (struct lease *lease = leases->first; lease; lease = lease->next) {
        const uint64_t due = lease->parked_at ? lease->parked_at + GRACE_NS : UINT64_MAX;

        if (due > now)
            next = due < next ? due : next;
        else if (end_if_parked(lease))
            revoke_lease(lease);
        else
            lease->parked_at = 0;
    }
    return next;
}

void leases_revoke(const struct leases *leases, bool only_idle)
{
    for (struct lease *lease = leases->first; lease; lease = lease->next)
        if (!only_idle || end_if_parked(lease) ||
            poll(&(struct pollfd){.fd = lease->connection, .events = POLLRDHUP}, 1, 0) == 1)
            revoke_lease(lease);
}

void lease_note_sent(struct lease *lease)
{
    if (lease->page_fd >= 0)
        close(lease->page_fd);
    if (lease->rows.uses.pool && lease->rows.program.results_fd >= 0)
        close(lease->rows.program.results_fd);
    lease->page_fd = lease->rows.program.results_fd = -1;
}

void lease_destroy(struct leases *leases, struct lease *lease)
{
    struct lease **link = &leases->first;

    if (!lease)
        return;
    lease_note_sent(lease);
    revoke_lease(lease);
    while (*link != lease)
        link = &(*link)->next;
    *link = lease->next;
    if (lease->board && --lease->board->n_leases == 0) {
        close(lease->board->fd);
        free(lease->board);
    }
    free(lease);
    if (!leases->first)
        clocks_close();
}

/* ---- Granting ---- */

/* Nobody can shrink it, which would kill the others who have mapped it.  Returns -1 and errno. */
static int create_memory(size_t size)
{
    const int fd = memfd_create("papi-memctl", MFD_CLOEXEC | MFD_ALLOW_SEALING);

    if (fd < 0 || (ftruncate(fd, (off_t)size) == 0 &&
                   fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) == 0))
        return fd;

    const int error = errno;

    close(fd);
    errno = error;
    return -1;
}

static int add_board(const struct leases *leases, struct lease *lease)
{
    for (const struct lease *other = leases->first; other && !lease->board; other = other->next)
        if (other->peer.uid == lease->peer.uid)
            lease->board = other->board;
    if (!lease->board) {
        lease->board = calloc(1, sizeof(*lease->board));
        if (!lease->board)
            return MEMCTL_FAIL_NO_MEMORY();
        lease->board->fd = create_memory(MEMCTL_BOARD_SIZE);
    }
    lease->board->n_leases++;
    return lease->board->fd >= 0 ? MEMCTL_OK : MEMCTL_FAIL_ERRNO(errno, "cannot share memory");
}

static int add_page(struct lease *lease)
{
    lease->page_size = memctl_page_size(lease->rows.uses.n);
    lease->page_fd = create_memory(lease->page_size);

    void *page = lease->page_fd < 0 ? MAP_FAILED
                                    : mmap(NULL, lease->page_size, PROT_READ | PROT_WRITE,
                                           MAP_SHARED, lease->page_fd, 0);

    if (page == MAP_FAILED)
        return MEMCTL_FAIL_ERRNO(errno, "cannot share memory");
    lease->page = page;
    return MEMCTL_OK;
}

static int check_quota(const struct leases *leases, uid_t uid)
{
    size_t n_opened = 0;

    for (const struct lease *lease = leases->first; lease; lease = lease->next)
        n_opened += lease->peer.uid == uid ? lease->rows.n_opened : 0;
    if (n_opened <= MAX_USER_COUNTERS)
        return MEMCTL_OK;
    return MEMCTL_FAIL(MEMCTL_TOO_MANY,
                       "it keeps at most %d counters open for one user; stop some sets",
                       MAX_USER_COUNTERS);
}

static int fill(struct leases *leases, struct lease *lease, const struct order *order,
                struct memctl_broker_reply *message)
{
    int status = rows_take(&lease->rows, leases->pool, order, leases->has_bpf, message);

    /* Those in the way may have parked, or hung up just now. */
    if (status == MEMCTL_CONFLICT) {
        leases_revoke(leases, true);
        status = rows_take(&lease->rows, leases->pool, order, leases->has_bpf, message);
    }
    if (status == MEMCTL_OK)
        status = check_quota(leases, lease->peer.uid);
    if (status == MEMCTL_OK)
        status = add_board(leases, lease);
    return status == MEMCTL_OK ? add_page(lease) : status;
}

int lease_create(struct leases *leases, const struct order *order, int connection,
                 struct ucred peer, struct reply *reply, struct lease **result)
{
    struct lease *lease = calloc(1, sizeof(*lease));

    if (!lease)
        return MEMCTL_FAIL_NO_MEMORY();
    *lease = (struct lease){leases->first, connection, peer, .page_fd = -1};
    leases->first = lease;

    const int status = fill(leases, lease, order, &reply->message);

    if (status != MEMCTL_OK) {
        lease_destroy(leases, lease);
        return status;
    }
    reply->fds[MEMCTL_FD_BOARD] = lease->board->fd;
    reply->fds[MEMCTL_FD_PAGE] = lease->page_fd;
    reply->fds[MEMCTL_FD_PROGRAM] = lease->rows.program.fd;
    reply->fds[MEMCTL_FD_RESULTS] = lease->rows.program.results_fd;
    reply->n_fds = rows_have_whole_program(&lease->rows) ? MEMCTL_BROKER_FDS : MEMCTL_FD_PROGRAM;
    *result = lease;
    return MEMCTL_OK;
}

static bool uses_group(const struct lease *lease, const struct memctl_group *group)
{
    for (size_t i = 0; i < lease->rows.uses.n_members; i++)
        if (lease->rows.uses.members[i].group == group)
            return true;
    return false;
}

/* The first lease is the one that is being asked for. */
void leases_name_user(const void *leases, const struct memctl_group *group,
                      struct memctl_text *name)
{
    const struct lease *user = ((const struct leases *)leases)->first;

    for (const struct lease *lease = user->next; lease; lease = lease->next)
        if (uses_group(lease, group))
            user = lease;
    memctl_text_add(name, "process %d of uid %u", user->peer.pid, user->peer.uid);
}

/* ---- During a lease ---- */

static void serve_reading(struct lease *lease)
{
    struct memctl_lease_page *page = lease->page;
    const uint32_t number = ++lease->n_readings;

    atomic_store(&page->begun, number);
    rows_read(&lease->rows);
    atomic_store(&page->written, number);
    atomic_thread_fence(memory_order_release);
    rows_copy(&lease->rows, page->results);
    atomic_store(&page->done, number);
    memctl_futex_wake(&page->done);
}

bool lease_hear(struct lease *lease, char message)
{
    if (!lease->page)
        return false;
    if (message == MEMCTL_MESSAGE_READ)
        serve_reading(lease);
    else if (message == MEMCTL_MESSAGE_PARKED)
        lease->parked_at = memctl_now();
    return message == MEMCTL_MESSAGE_READ || message == MEMCTL_MESSAGE_PARKED;
}
