/* SPDX-License-Identifier: BSD-3-Clause */
/* Reading a lease's rows, by its program or by asking the broker.  Any number of threads may. */
#include <errno.h>
#include <sys/socket.h>

#include "../../base/futex.h"
#include "../../protocol/bpf.h"
#include "lease.h"

/* A reader that waits for the broker looks this often whether it is still there. */
#define SLICE_NS (20 * MEMCTL_MILLISECOND)

static const struct memctl_leased_row *row_of(const struct memctl_member *member)
{
    return member->group->handle;
}

static int explain(const struct memctl_group *group, int error)
{
    switch (error) {
    case EBUSY:
        return MEMCTL_FAIL(MEMCTL_CONFLICT, "another process has pinned the counters, or they had "
                                            "stopped and papi_memctld has replaced them");
    case ENXIO:
    case EINVAL:
        return MEMCTL_FAIL(MEMCTL_LOST, "the CPU that reads the counters went offline");
    case EBADF:
        return MEMCTL_FAIL(MEMCTL_LOST, "the program has closed a counter's descriptor");
    case ETIMEDOUT:
        return MEMCTL_FAIL(MEMCTL_LOST, "papi_memctld has not answered for %d s",
                           MEMCTL_BROKER_PATIENCE_S);
    case ENOENT:
        return MEMCTL_FAIL(MEMCTL_LOST, "%s",
                           group->is_inherited
                               ? "the counters belong to the parent process, which has finished "
                                 "with them"
                               : "papi_memctld has ended, or the connection to it was closed");
    default:
        return MEMCTL_FAIL_ERRNO(error, "cannot read through papi_memctld");
    }
}

/* Returns 0 or an errno. */
static inline int take_result(struct memctl_member *member, const struct memctl_result *results)
{
    const struct memctl_leased_row *row = row_of(member);
    const struct memctl_result *result = &results[row - row->lease->rows];

    member->reading->enabled_ns = atomic_load_explicit(&result->enabled_ns, memory_order_acquire);
    member->reading->running_ns =
        row->lease->results ? member->reading->enabled_ns
                            : atomic_load_explicit(&result->running_ns, memory_order_acquire);
    for (size_t i = 0; i < row->n_needs; i++) {
        const uint64_t count = atomic_load_explicit(&result->counts[i], memory_order_acquire);

        if (memctl_count_error(count))
            return memctl_count_error(count);
        member->reading->counts[row->counters[i]] = count;
    }
    return 0;
}

/* ---- By the program ---- */

static int read_by_program(const struct memctl_lease *lease, struct memctl_member *members,
                           size_t n, size_t *n_read)
{
    int cpu_read = MEMCTL_ANY;

    for (size_t i = 0; i < n; i++) {
        const int cpu = atomic_load_explicit(&members[i].group->cpu, memory_order_relaxed);
        int error = i > 0 && cpu == cpu_read ? 0 : memctl_bpf_run(lease->program, cpu);

        cpu_read = cpu;
        if (error == 0)
            error = take_result(&members[i], lease->results);
        if (error != 0) {
            *n_read += i;
            return error;
        }
    }
    *n_read += n;
    return 0;
}

/* ---- By the broker ---- */

static bool has_hung_up(const struct memctl_lease *lease)
{
    char byte = 0;

    return !memctl_descriptor_is_ours(&lease->connection) ||
           recv(lease->connection.fd, &byte, 1, MSG_PEEK) >= 0 || errno != EAGAIN;
}

/* Time in which this process was stopped does not count, since the broker may have been too. */
static int await_reading(const struct memctl_lease *lease, uint32_t number)
{
    struct memctl_lease_page *page = lease->page;
    uint64_t waited = 0;

    for (uint32_t done = 0; (int32_t)((done = atomic_load(&page->done)) - number) < 0;) {
        const uint64_t before = memctl_now();

        if (atomic_load(&page->state) == MEMCTL_LEASE_ENDED ||
            (waited >= SLICE_NS && has_hung_up(lease)))
            return ENOENT;
        if (waited >= MEMCTL_BROKER_PATIENCE_S * MEMCTL_SECOND)
            return ETIMEDOUT;
        memctl_futex_wait(&page->done, done, SLICE_NS);

        const uint64_t slept = memctl_now() - before;

        waited += slept < SLICE_NS ? slept : SLICE_NS;
    }
    return 0;
}

/* If the queue is full, the requests in it will do. */
static int ask_for_reading(const struct memctl_lease *lease)
{
    const char message = MEMCTL_MESSAGE_READ;
    const uint32_t next = atomic_load(&lease->page->begun) + 1;

    if (!memctl_descriptor_is_ours(&lease->connection))
        return EBADF;
    if (send(lease->connection.fd, &message, 1, MSG_NOSIGNAL) < 0 && errno != EAGAIN)
        return errno == EPIPE || errno == ECONNRESET ? ENOENT : errno;
    return await_reading(lease, next);
}

/* The broker may write a later reading meanwhile, for another thread.  That one is then taken. */
static int read_by_broker(struct memctl_lease *lease, struct memctl_member *members, size_t n,
                          size_t *n_read)
{
    int failure = atomic_load(&lease->failure);

    for (failure = failure ? failure : ask_for_reading(lease); failure == 0;) {
        const uint32_t done = atomic_load(&lease->page->done);
        int error = 0;
        size_t i = 0;

        while (i < n && (error = take_result(&members[i], lease->page->results)) == 0)
            i++;

        const uint32_t written = atomic_load(&lease->page->written);

        if (written == done) {
            *n_read += i;
            return error;
        }
        failure = await_reading(lease, written);
    }
    atomic_store(&lease->failure, failure);
    return failure;
}

int memctl_lease_read(struct memctl_member *members, size_t n, size_t *n_read)
{
    int error = 0;

    for (*n_read = 0; *n_read < n && error == 0;) {
        struct memctl_member *first = &members[*n_read];
        struct memctl_lease *lease = row_of(first)->lease;
        size_t n_rows = 1;

        while (*n_read + n_rows < n && row_of(first + n_rows)->lease == lease)
            n_rows++;
        error = lease->results ? read_by_program(lease, first, n_rows, n_read)
                               : read_by_broker(lease, first, n_rows, n_read);
    }
    return error == 0 ? MEMCTL_OK : explain(members[*n_read].group, error);
}
