/* SPDX-License-Identifier: BSD-3-Clause */
#include "rows.h"

#include <errno.h>
#include <stdlib.h>

#include "backend/perf/perf.h"
#include "base/bits.h"
#include "base/clock.h"
#include "count/checks.h"
#include "inventory.h"

enum {
    NOTICES_PER_BOX = 4,
    MOST_ATTEMPTS = 2,
};

/* ---- Reading ---- */

static void run_program(struct rows *rows)
{
    int cpu_read = MEMCTL_ANY;
    int error = 0;

    for (struct memctl_use *use = rows->uses.at; use < rows->uses.at + rows->uses.n; use++) {
        if (!use->is_skipped)
            continue;
        if (use->cpu != cpu_read)
            error = memctl_bpf_run(rows->program.fd, use->cpu);
        cpu_read = use->cpu;
        use->has_failed |= error != 0;
    }
}

void rows_read(struct rows *rows)
{
    if (rows->program.fd >= 0)
        run_program(rows);
    if (!rows_have_whole_program(rows))
        memctl_uses_read(&rows->uses);
}

/* Returns a need's count in the last reading, or a negative errno. */
static uint64_t count_of(const struct rows *rows, size_t index, size_t need)
{
    const struct memctl_use *use = &rows->uses.at[index];

    if (use->has_failed)
        return (uint64_t)(!use->is_skipped && rows->uses.error.status == MEMCTL_CONFLICT ? -EBUSY
                                                                                         : -ENXIO);
    if (use->is_skipped)
        return atomic_load_explicit(&rows->program.results[index].counts[need],
                                    memory_order_relaxed);
    return use->reading.counts[rows->at[index].counters[need]];
}

void rows_copy(const struct rows *rows, struct memctl_result *results)
{
    for (size_t i = 0; i < rows->uses.n; i++) {
        const struct memctl_use *use = &rows->uses.at[i];
        const uint64_t enabled_ns = use->is_skipped
                                        ? atomic_load(&rows->program.results[i].enabled_ns)
                                        : use->reading.enabled_ns;

        atomic_store_explicit(&results[i].enabled_ns, enabled_ns, memory_order_relaxed);
        atomic_store_explicit(&results[i].running_ns,
                              use->is_skipped ? enabled_ns : use->reading.running_ns,
                              memory_order_relaxed);
        for (size_t j = 0; j < rows->at[i].n_needs; j++)
            atomic_store_explicit(&results[i].counts[j], count_of(rows, i, j),
                                  memory_order_relaxed);
    }
}

bool rows_have_whole_program(const struct rows *rows)
{
    for (size_t i = 0; i < rows->uses.n; i++)
        if (!rows->uses.at[i].is_skipped)
            return false;
    return true;
}

/* ---- Making sure that groups which ran already still count ---- */

static size_t index_of(const struct rows *rows, const struct memctl_member *member)
{
    return (size_t)(member->use - rows->uses.at);
}

/* Returns a need's counter in a member's group, or -1 if another member has it. */
static int counter_of(const struct rows *rows, const struct memctl_member *member, size_t need)
{
    return member->counters[rows->at[index_of(rows, member)].counters[need]];
}

/* The kernel moves groups off a CPU that goes offline, and a new lease must follow them. */
static void follow_moved(struct rows *rows)
{
    const struct memctl_box *last = NULL;
    int cpu = MEMCTL_ANY;

    for (size_t i = 0; i < rows->uses.n_members; i++) {
        struct memctl_group *group = rows->uses.members[i].group;

        if (!last || last->cpu != group->box->cpu || last->kind != group->box->kind)
            cpu = memctl_serving_cpu(rows->uses.machine, group->box, atomic_load(&group->cpu));
        last = group->box;
        atomic_store(&group->cpu, cpu);
        rows->uses.members[i].use->cpu = cpu;
    }
}

static bool is_sound(const struct rows *rows, const struct memctl_member *member,
                     uint64_t earlier_ns)
{
    const size_t index = index_of(rows, member);

    for (size_t j = 0; j < rows->at[index].n_needs; j++) {
        const struct memctl_reading alone = {.counts = {count_of(rows, index, j)}};

        if (counter_of(rows, member, j) >= 0 &&
            (memctl_count_error(alone.counts[0]) ||
             memctl_is_saturated(memctl_type_of(member->group), &alone, 1)))
            return false;
    }
    return member->use->is_skipped || member->reading->enabled_ns > earlier_ns;
}

/* Where perf's times jitter, they may stand still until the next tick. */
static bool condemn_stopped(struct rows *rows)
{
    static uint64_t earlier_ns[MEMCTL_BROKER_ROWS * MEMCTL_MAX_COUNTERS];
    const struct memctl_member *members = rows->uses.members;
    bool is_found = false;

    rows_read(rows);
    for (size_t i = 0; i < rows->uses.n_members; i++)
        earlier_ns[i] = members[i].reading->enabled_ns;
    if (!rows_have_whole_program(rows)) {
        memctl_sleep(memctl_perf_jitter_ns());
        memctl_uses_read(&rows->uses);
    }
    for (size_t i = 0; i < rows->uses.n_members; i++) {
        if (is_sound(rows, &members[i], earlier_ns[i]))
            continue;
        /* The pool has condemned the group that failed a use, and the use's others may be sound. */
        if (members[i].use->is_skipped || !members[i].use->has_failed)
            memctl_group_condemn(members[i].group);
        is_found = true;
    }
    return is_found;
}

/* ---- Taking counters ---- */

/* Checked last, since an open counter keeps its driver loaded. */
static int check_new_groups(struct rows *rows)
{
    const struct memctl_box *checked = NULL;
    int status = MEMCTL_OK;

    rows->n_opened = 0;
    for (size_t i = 0; i < rows->uses.n_members && status == MEMCTL_OK; i++) {
        const struct memctl_group *group = rows->uses.members[i].group;

        if (group->n_uses > 1)
            continue;
        rows->n_opened += group->pass.n_counters;
        if (group->box != checked)
            status = inventory_check_type(group->box);
        checked = group->box;
    }
    return status;
}

/* A program must run on the counter's own CPU, which a few drivers do not name. */
static int load_program(struct rows *rows, struct memctl_broker_reply *reply)
{
    static struct program_row described[MEMCTL_BROKER_ROWS];
    bool is_needed = false;

    for (size_t i = 0; i < rows->uses.n; i++)
        described[i] = (struct program_row){.cpu = rows->uses.at[i].cpu};
    for (size_t i = 0; i < rows->uses.n_members; i++) {
        const struct memctl_member *member = &rows->uses.members[i];
        const struct memctl_perf_group *perf = member->group->handle;
        struct program_row *row = &described[index_of(rows, member)];

        if (!member->group->is_pinned ||
            rows->uses.machine->kinds[member->use->box->kind].hides_cpu)
            continue;
        is_needed = member->use->is_skipped = true;
        row->n_counters = rows->at[index_of(rows, member)].n_needs;
        for (size_t j = 0; j < row->n_counters; j++)
            if (counter_of(rows, member, j) >= 0) {
                row->counters[j] = perf->fds[counter_of(rows, member, j)];
                row->leaders[j] = perf->fds[0];
            }
    }

    const int status =
        is_needed ? program_load(described, rows->uses.n, &rows->program) : MEMCTL_OK;

    for (size_t i = 0; i < rows->uses.n; i++)
        reply->rows[i].key = described[i].clock_id;
    return status;
}

static int describe(struct rows *rows, struct memctl_pool *pool, const struct order *order)
{
    size_t n_counters = 0;

    for (size_t i = 0; i < order->n_rows; i++)
        n_counters += order->rows[i].pass.n_counters;

    const int status = memctl_uses_init(&rows->uses, pool, order->n_rows, n_counters);

    rows->program = NO_PROGRAM;
    rows->at = calloc(order->n_rows + 1, sizeof(*rows->at));
    if (status != MEMCTL_OK || !rows->at)
        return MEMCTL_FAIL_NO_MEMORY();
    for (size_t i = 0; i < order->n_rows; i++) {
        const struct order_row *wanted = &order->rows[i];
        struct row *row = &rows->at[i];

        row->pass = wanted->pass;
        row->n_needs = wanted->needs.n;
        for (size_t j = 0; j < row->n_needs; j++)
            row->counters[j] = (uint8_t)memctl_pass_find(&row->pass, wanted->needs.at[j]);
        memctl_uses_add(&rows->uses, wanted->box, &wanted->needs, &row->pass, wanted->is_pinned);
    }
    return MEMCTL_OK;
}

static void answer(const struct rows *rows, size_t index, struct memctl_row_answer *answer)
{
    const struct memctl_use *use = &rows->uses.at[index];
    const size_t box = (size_t)(use->box - rows->uses.machine->boxes);

    answer->cpu = use->cpu;
    answer->n_rotating = (uint32_t)use->n_rotating;
    for (size_t j = 0; j < rows->at[index].n_needs; j++) {
        answer->ids[j] = use->ids[rows->at[index].counters[j]];
        answer->key = memctl_mix(answer->key, answer->ids[j]);
    }
    answer->notice =
        (uint32_t)((box * NOTICES_PER_BOX + answer->key % NOTICES_PER_BOX) % MEMCTL_BOARD_NOTICES);
}

/* Returns MEMCTL_CHANGED if it met a group that no longer counts, and has condemned that. */
static int attempt(struct rows *rows, bool has_bpf, struct memctl_broker_reply *reply)
{
    int status = memctl_uses_acquire(&rows->uses, false);

    for (uint32_t i = 0; i < rows->uses.n; i++) {
        reply->rows[i] = (struct memctl_row_answer){.can_count = 1};
        if (rows->uses.at[i].has_failed)
            reply->culprit = i;
    }
    reply->has_rival = rows->uses.has_rival;
    if (status == MEMCTL_DENIED)
        return MEMCTL_FAIL(MEMCTL_SYSTEM, "it has lost its permission to count; if "
                                          "perf_event_paranoid was raised, restart it");
    if (status != MEMCTL_OK)
        return memctl_error_raise(&rows->uses.error);
    status = check_new_groups(rows);
    follow_moved(rows);
    if (status == MEMCTL_OK && has_bpf)
        status = load_program(rows, reply);
    return status == MEMCTL_OK && condemn_stopped(rows) ? MEMCTL_CHANGED : status;
}

int rows_take(struct rows *rows, struct memctl_pool *pool, const struct order *order, bool has_bpf,
              struct memctl_broker_reply *reply)
{
    int status = MEMCTL_CHANGED;

    for (int i = 0; i <= MOST_ATTEMPTS && status == MEMCTL_CHANGED; i++) {
        rows_release(rows);
        status = describe(rows, pool, order);
        if (status == MEMCTL_OK)
            status = attempt(rows, has_bpf, reply);
    }
    for (size_t i = 0; i < rows->uses.n && status == MEMCTL_OK; i++)
        answer(rows, i, &reply->rows[i]);
    return status == MEMCTL_CHANGED
               ? MEMCTL_FAIL(MEMCTL_LOST, "the counters stop as soon as they are opened; try again")
               : status;
}

void rows_release(struct rows *rows)
{
    if (!rows->uses.pool)
        return;
    program_revoke(&rows->program);
    memctl_uses_release(&rows->uses, false);
    memctl_uses_free(&rows->uses);
    free(rows->at);
    *rows = (struct rows){.at = NULL};
}
