/* SPDX-License-Identifier: BSD-3-Clause */
#include "service.h"

#include "backend/perf/perf.h"
#include "base/clock.h"
#include "inventory.h"

#define RENEWAL_PAUSE_NS MEMCTL_SECOND

/* Takes the machine over, unless it fails.  The clients of the former one have a fault. */
static int adopt(struct service *service, struct memctl_machine *machine)
{
    static const struct memctl_backend_ops *const backends[] = {&memctl_perf_backend, NULL};
    const struct memctl_pool_options options = {true, leases_name_user, &service->leases};
    struct memctl_pool *pool = NULL;
    const int status = memctl_pool_create(machine, backends, options, &pool);

    if (status != MEMCTL_OK)
        return status;
    leases_revoke(&service->leases, false);
    service_close(service);
    service->machine = machine;
    service->leases.pool = pool;
    return MEMCTL_OK;
}

/* Returns MEMCTL_ABSENT if the machine has gained no box since the last look. */
static int renew(struct service *service)
{
    struct memctl_machine *machine = NULL;
    int status = inventory_take(&machine);

    if (status == MEMCTL_OK)
        status = !service->machine || inventory_has_grown(service->machine, machine)
                     ? adopt(service, machine)
                     : MEMCTL_ABSENT;
    if (status != MEMCTL_OK)
        memctl_machine_free(machine);
    return status;
}

int service_open(struct service *service)
{
    service->leases.has_bpf = program_is_possible();
    return renew(service);
}

void service_close(struct service *service)
{
    memctl_pool_destroy(service->leases.pool);
    memctl_machine_free(service->machine);
}

/* ---- Requests ---- */

static int find_room(struct service *service, const struct order_row *row,
                     struct memctl_row_answer *answer)
{
    enum memctl_room room = MEMCTL_ROOM_NONE;

    leases_revoke(&service->leases, true);

    const int status = memctl_pool_find_room(service->leases.pool, row->box, &row->needs, &room);

    answer->room = room;
    return status;
}

/* Sets `*may_be_stale` if the outcome could be another after a new discovery. */
static int attempt(struct service *service, int connection, struct ucred peer, const void *bytes,
                   size_t length, struct reply *reply, struct lease **lease, bool *may_be_stale)
{
    static struct order order;
    int status = request_parse(service->machine, bytes, length, &order);

    reply->message.culprit = status == MEMCTL_OK ? 0 : (uint32_t)order.n_rows;
    reply->message.has_rival = 0;
    reply->n_rows = order.n_rows;
    reply->n_fds = 0;
    for (size_t i = 0; i < order.n_rows; i++) {
        reply->message.rows[i] = (struct memctl_row_answer){.can_count = order.rows[i].box != NULL};
        *may_be_stale |= !order.rows[i].box;
    }
    if (status == MEMCTL_OK && order.action == MEMCTL_ACTION_FIND_ROOM)
        status = find_room(service, order.rows, reply->message.rows);
    else if (status == MEMCTL_OK && order.action == MEMCTL_ACTION_LEASE)
        status = lease_create(&service->leases, &order, connection, peer, reply, lease);
    *may_be_stale |= status == MEMCTL_DENIED || status == MEMCTL_SYSTEM || status == MEMCTL_ABSENT;
    return status;
}

/* CPUs and drivers come and go, but a client must not be able to keep the broker looking. */
int service_handle(struct service *service, int connection, struct ucred peer, const void *bytes,
                   size_t length, struct reply *reply, struct lease **lease)
{
    struct memctl_error first = {.status = MEMCTL_OK};
    bool may_be_stale = false;

    memctl_error_note(
        &first, attempt(service, connection, peer, bytes, length, reply, lease, &may_be_stale));
    if (may_be_stale && memctl_now() >= service->renew_after) {
        const int status = renew(service);

        service->renew_after = memctl_now() + RENEWAL_PAUSE_NS;
        if (status == MEMCTL_OK)
            return attempt(service, connection, peer, bytes, length, reply, lease, &may_be_stale);
    }
    return memctl_error_raise(&first);
}
