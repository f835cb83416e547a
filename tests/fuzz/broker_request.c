/* SPDX-License-Identifier: BSD-3-Clause */
/* What a client sends to papi_memctld.  Each input is tried on every planning target. */
#include <string.h>

#include "backend/lease/client.h"
#include "fuzz_targets.h"
#include "request.h"

static const char *flaw_of_counter(const struct memctl_kind *kind, const uint64_t *words)
{
    if ((words[0] & ~(kind->allowed[0] | kind->type->always)) || (words[1] & ~kind->allowed[1]) ||
        (words[2] & ~kind->allowed[2]))
        return "a bit outside the box's mask is granted";
    if ((strcmp(kind->type->name, "mbox") == 0 && words[2] != 0) ||
        (strcmp(kind->type->name, "bbox") == 0 && (words[1] | words[2]) != 0))
        return "a filter is granted";
    return NULL;
}

static const char *flaw_of_row(const struct memctl_machine *machine, const struct order_row *row)
{
    if (row->box < machine->boxes || row->box >= machine->boxes + machine->n_boxes)
        return "the box is not the machine's";
    if (row->pass.n_counters < 1 || row->pass.n_counters > MEMCTL_MAX_COUNTERS)
        return "the number of counters is wrong";
    for (size_t i = 0; i < row->pass.n_counters; i++)
        fuzz_require_no(
            flaw_of_counter(&machine->kinds[row->box->kind], row->pass.counters[i].words));
    return memctl_pass_covers(&row->pass, &row->needs) ? NULL : "a need has no counter";
}

/* An order must give back the very bytes that it came from, but for routes that it has no use for.
 */
static const char *flaw_of(const struct memctl_machine *machine, const struct order *order,
                           const uint8_t *data, size_t size)
{
    static struct memctl_call again;

    if (order->n_rows > MEMCTL_BROKER_ROWS || size != memctl_broker_request_size(order->n_rows))
        return "the number of rows is wrong";
    if (order->action == MEMCTL_ACTION_PROBE)
        return NULL;
    memcpy(&again.request, data, size);
    again.request.header =
        (struct memctl_broker_header){MEMCTL_BROKER_MAGIC, MEMCTL_BROKER_VERSION};
    again.request.action = order->action;
    again.request.n_rows = 0;
    for (size_t i = 0; i < order->n_rows; i++) {
        const struct order_row *row = &order->rows[i];
        const uint16_t routed = again.request.rows[i].routed;

        fuzz_require_no(flaw_of_row(machine, row));
        memctl_call_add_row(&again, row->box, &row->needs, row->is_pinned);
        again.request.rows[i].routed = routed;
    }
    return memcmp(&again.request, data, size) == 0 ? NULL : "the order is not what was asked for";
}

/* A refusal goes into the log. */
static const char *flaw_of_reason(void)
{
    for (const char *c = memctl_reason(); *c; c++)
        if (*c < ' ' || *c > '~')
            return "the reason is not plain text";
    return *memctl_reason() ? NULL : "a refusal has no reason";
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    for (size_t i = 0; i == 0 || fuzz_target(i) != fuzz_target(0); i++) {
        const struct memctl_machine *machine = fuzz_target(i)->machine;
        static struct order order;

        memctl_reason_set("%s", "");
        fuzz_require_no(request_parse(machine, data, size, &order) == MEMCTL_OK
                            ? flaw_of(machine, &order, data, size)
                            : flaw_of_reason());
    }
    return 0;
}
