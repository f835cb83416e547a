/* SPDX-License-Identifier: BSD-3-Clause */
#include "request.h"

#include <string.h>

/* ---- One row ---- */

static bool is_zero(const void *bytes, size_t length)
{
    for (size_t i = 0; i < length; i++)
        if (((const char *)bytes)[i] != 0)
            return false;
    return true;
}

/* The name goes into the log, so it is held to the letters of PMUs' names. */
static bool is_padded_name(const char *name, size_t size)
{
    if (name[size - 1] != '\0')
        return false;

    const size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_");

    return length > 0 && is_zero(name + length, size - length);
}

static int check_fields(const struct memctl_broker_row *row, enum memctl_broker_action action)
{
    const size_t n = row->n_needs;
    const size_t least = action == MEMCTL_ACTION_PROBE ? 0 : 1;
    const size_t most = action == MEMCTL_ACTION_PROBE ? 0 : MEMCTL_MAX_COUNTERS;

    if (!is_padded_name(row->pmu, sizeof(row->pmu)))
        return MEMCTL_FAIL(MEMCTL_INVALID, "the PMU's name is malformed");
    if (n < least || n > most)
        return MEMCTL_FAIL(MEMCTL_INVALID, "a row has %zu to %zu events, not %zu", least, most, n);
    if (row->is_pinned > 1 || row->routed >> n != 0)
        return MEMCTL_FAIL(MEMCTL_INVALID, "the request has an unknown flag");
    if (!is_zero(row->needs + n, (MEMCTL_MAX_COUNTERS - n) * sizeof(*row->needs)))
        return MEMCTL_FAIL(MEMCTL_INVALID, "the request's unused events are not 0");
    return MEMCTL_OK;
}

static const struct memctl_box *find_box(const struct memctl_machine *machine,
                                         const struct memctl_broker_row *row)
{
    for (const struct memctl_box *box = machine->boxes; box < machine->boxes + machine->n_boxes;
         box++)
        if (box->at.socket == row->socket && box->at.die == row->die &&
            box->at.channel == row->channel && strcmp(box->pmu, row->pmu) == 0)
            return box;
    return NULL;
}

/*
 * Returns the bits of config1 or config2 that the table knows to select events.  A register that
 * can only be taken whole holds a pattern to match, such as an address.
 */
static uint64_t selecting_bits(const struct memctl_box_type *type, size_t word)
{
    uint64_t bits = 0;

    for (size_t i = 1; i < type->n_fields; i++)
        if (type->fields[i].reg == 0 && type->fields[i].word == word)
            bits |= type->fields[i].mask;
    for (size_t i = 1; i < type->n_registers; i++)
        if (type->registers[i].word == word && !type->registers[i].indivisible)
            bits |= type->registers[i].mask;
    return bits;
}

static int check_words(const struct memctl_kind *kind, const uint64_t *words)
{
    const uint64_t encoding[MEMCTL_WORDS] = {words[0] & ~kind->type->always, words[1], words[2]};
    const int status = memctl_encoding_check(kind, encoding);

    for (size_t i = 1; i < MEMCTL_WORDS && status == MEMCTL_OK; i++)
        if (words[i] & ~selecting_bits(kind->type, i))
            return MEMCTL_FAIL(MEMCTL_DENIED,
                               "it grants no address filter, and the %s's config%zu may hold one; "
                               "leave config%zu out, or count with permission of your own",
                               kind->type->label, i, i);
    return status;
}

/* The needs are what the client asked for, and the pass is what would be opened. */
static int take_needs(const struct memctl_machine *machine, const struct memctl_broker_row *row,
                      struct order_row *wanted)
{
    const struct memctl_kind *kind = &machine->kinds[wanted->box->kind];
    int status = MEMCTL_OK;

    wanted->needs = (struct memctl_needs){.n = row->n_needs};
    for (size_t i = 0; i < row->n_needs; i++) {
        status = check_words(kind, row->needs[i].words);
        if (status != MEMCTL_OK)
            return status;
        memctl_need_make(machine, wanted->box->kind, &row->needs[i], !(row->routed >> i & 1),
                         &wanted->storage[i]);
        wanted->needs.at[i] = &wanted->storage[i];
    }
    if (!memctl_fit(kind->type, &wanted->needs, NULL, &wanted->pass) ||
        !memctl_pass_covers(&wanted->pass, &wanted->needs))
        return MEMCTL_FAIL(MEMCTL_CONFLICT, "one %s cannot count these events together",
                           kind->type->label);
    for (size_t i = 0; i < wanted->pass.n_counters && status == MEMCTL_OK; i++)
        status = check_words(kind, wanted->pass.counters[i].words);
    return status;
}

static int add_row(const struct memctl_machine *machine, const struct memctl_broker_row *row,
                   struct order *order)
{
    struct order_row *wanted = &order->rows[order->n_rows];
    int status = check_fields(row, order->action);

    if (status != MEMCTL_OK)
        return status;
    wanted->box = find_box(machine, row);
    wanted->is_pinned = row->is_pinned;
    if (order->action != MEMCTL_ACTION_PROBE)
        status = wanted->box ? take_needs(machine, row, wanted)
                             : MEMCTL_FAIL(MEMCTL_DENIED,
                                           "it knows no memory controller %s as channel %d of "
                                           "socket %d, die %d",
                                           row->pmu, row->channel, row->socket, row->die);
    order->n_rows += status == MEMCTL_OK;
    return status;
}

/* ---- The whole message ---- */

static int check_head(const struct memctl_broker_request *request, size_t length)
{
    const uint32_t least = request->action == MEMCTL_ACTION_PROBE ? 0 : 1;
    const uint32_t most = request->action == MEMCTL_ACTION_FIND_ROOM ? 1 : MEMCTL_BROKER_ROWS;
    const size_t expected = memctl_broker_request_size(request->n_rows);

    if (length < sizeof(request->header) || request->header.magic != MEMCTL_BROKER_MAGIC)
        return MEMCTL_FAIL(MEMCTL_INVALID, "the message is not a request");
    if (request->header.version != MEMCTL_BROKER_VERSION)
        return MEMCTL_FAIL(MEMCTL_INVALID, "the request is of protocol version %u, not %d",
                           request->header.version, MEMCTL_BROKER_VERSION);
    if (request->action < MEMCTL_ACTION_LEASE || request->action > MEMCTL_ACTION_FIND_ROOM)
        return MEMCTL_FAIL(MEMCTL_INVALID, "the request has the unknown action %u",
                           request->action);
    if (request->n_rows < least || request->n_rows > most)
        return MEMCTL_FAIL(MEMCTL_INVALID, "the request takes %u to %u rows, not %u", least, most,
                           request->n_rows);
    if (length != expected)
        return MEMCTL_FAIL(MEMCTL_INVALID, "the request is %s than %zu bytes",
                           length < expected ? "shorter" : "longer", expected);
    return MEMCTL_OK;
}

int request_parse(const struct memctl_machine *machine, const void *bytes, size_t length,
                  struct order *order)
{
    static struct memctl_broker_request request;

    order->n_rows = 0;
    memset(&request, 0, memctl_broker_request_size(0));
    memcpy(&request, bytes, length < sizeof(request) ? length : sizeof(request));

    int status = check_head(&request, length);

    if (status == MEMCTL_OK)
        order->action = (enum memctl_broker_action)request.action;
    for (size_t i = 0; i < request.n_rows && status == MEMCTL_OK; i++)
        status = add_row(machine, &request.rows[i], order);
    return status;
}
