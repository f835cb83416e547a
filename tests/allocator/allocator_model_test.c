/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The allocator against brute force, on both M-boxes.  MBOX_SETS=100000 is the full run;
 * `make check-allocator` does it.
 */
#include "mbox_model.h"
#include "planning.h"

enum {
    USUAL_SETS = 3000,
    SHOWN_FAILURES = 5
};

static struct model model;
static struct model_set set;
static struct planning planning;
static size_t n_failures;

static void fail(const char *why)
{
    if (n_failures++ >= SHOWN_FAILURES)
        return;
    tap_note("%s:", why);
    for (size_t i = 0; i < planning.n; i++)
        tap_note("    %s", planning.requests[i]->name);
}

static void expect(bool holds, const char *otherwise)
{
    if (!holds)
        fail(otherwise);
}

static void conclude(size_t n, const char *what)
{
    tap_is_int((long long)n_failures, 0, "%s: %zu %s", model.target, n, what);
    n_failures = 0;
}

static unsigned int everyone(void)
{
    return (1U << set.n) - 1;
}

static void parse_set(const unsigned int *groups)
{
    planning_clear(&planning);
    for (size_t i = 0; i < set.n; i++) {
        char name[2 * MODEL_NAME_SIZE];

        if (groups && groups[i])
            snprintf(name, sizeof name, "%s:group=%u", set.events[i].name, groups[i]);
        else
            snprintf(name, sizeof name, "%s", set.events[i].name);
        planning_add(&planning, name);
    }
}

/* ---- Plans ---- */

static void program(const struct memctl_pass *pass, struct model_box *box)
{
    for (size_t i = 0; i < pass->n_counters; i++)
        expect(model_program(&model, box, pass->counters[i].words),
               "the kernel would not take a counter as given");
}

/* The pass's counters are the last of the box. */
static void check_event(const struct memctl_pass *pass, const struct model_box *box, size_t event)
{
    const int counter = memctl_pass_find(pass, &planning.requests[event]->summands[0].need);

    expect(counter >= 0 && model_counts(box, box->n_counters - pass->n_counters + (size_t)counter,
                                        &set.events[event]),
           "an event's counter counts something else");
}

static void check_layout(const struct memctl_box_plan *box_plan)
{
    expect(box_plan->n_placements == set.n, "an event has no placement");
    for (size_t i = 0; i < box_plan->n_placements; i++) {
        const struct memctl_pass *pass = &box_plan->passes[box_plan->placements[i].pass].pass;
        struct model_box box = {0};

        program(pass, &box);
        check_event(pass, &box, box_plan->placements[i].position);
    }
}

static void check_conflict(void)
{
    unsigned int members = 0;

    for (size_t i = 0; i < planning.conflict.n_events; i++)
        for (size_t j = 0; j < set.n; j++)
            if (planning.conflict.events[i] == planning.requests[j])
                members |= 1U << j;
    expect(!model_fits(&set, members, NULL), "the events that are named do not collide");
    expect(planning.conflict.n_events == model_smallest_conflict(&set), "fewer events collide");
}

/* All that reaches the kernel, as one number; 0 for a refusal. */
static uint64_t fingerprint(int status)
{
    const struct memctl_box_plan *box_plan =
        status == MEMCTL_OK ? planning.plan.plan_of_box[0] : NULL;
    uint64_t sum = box_plan != NULL;

    for (size_t pass = 0; box_plan && pass < box_plan->n_passes; pass++)
        for (size_t i = 0; i < box_plan->passes[pass].pass.n_counters; i++)
            for (size_t word = 0; word < MEMCTL_WORDS; word++)
                sum = sum * 1000003 + box_plan->passes[pass].pass.counters[i].words[word];
    return sum;
}

static void check_another_order(int status, bool is_multiplexed)
{
    const uint64_t before = fingerprint(status);

    for (size_t i = planning.n; i > 1; i--) {
        const size_t other = model_random(&model, i);
        struct memctl_request *moved = planning.requests[other];

        planning.requests[other] = planning.requests[i - 1];
        planning.requests[i - 1] = moved;
    }
    expect(fingerprint(planning_run(&planning, is_multiplexed)) == before,
           "another order gives another plan");
}

/* Returns the size of the conflict, or 0. */
static size_t check_set(void)
{
    parse_set(NULL);

    const int status = planning_run(&planning, false);
    const size_t n_colliding = status == MEMCTL_CONFLICT ? planning.conflict.n_events : 0;

    if (status != (model_fits(&set, everyone(), NULL) ? MEMCTL_OK : MEMCTL_CONFLICT))
        fail(status == MEMCTL_OK ? "accepted, but cannot count" : "refused, but can count");
    else if (status == MEMCTL_OK)
        check_layout(planning.plan.plan_of_box[0]);
    else
        check_conflict();
    check_another_order(status, false);
    return n_colliding;
}

/* ---- The trials ---- */

static void try_all_pairs(void)
{
    size_t n = 0;

    set.n = 2;
    for (size_t i = 0; i < model.n_events; i++)
        for (size_t j = 0; j <= i; j++, n++) {
            set.events[0] = model.events[i];
            set.events[1] = model.events[j];
            check_set();
        }
    conclude(n, "pairs: verdicts, registers and conflicts");
}

static void try_sets(size_t n, enum model_mix mix, const char *what)
{
    size_t by_size[MODEL_LARGEST_SET + 1] = {0};

    for (size_t i = 0; i < n; i++) {
        model_random_set(&model, 3 + model_random(&model, MODEL_LARGEST_SET - 2), mix, &set);
        by_size[check_set()]++;
    }
    conclude(n, what);
    tap_ok(by_size[0] > n / 5 && by_size[2] > n / 10 && by_size[5] > 0 && by_size[7] > 0,
           "of these %zu fit; in %zu, %zu, %zu, %zu, %zu and %zu, 2 to 7 events collide",
           by_size[0], by_size[2], by_size[3], by_size[4], by_size[5], by_size[6], by_size[7]);
}

static void check_groups(const struct memctl_box_plan *box_plan, const unsigned int *groups)
{
    for (size_t i = 0; i < box_plan->n_placements; i++)
        for (size_t j = 0; j < i; j++)
            expect(!groups[i] || groups[i] != groups[j] ||
                       box_plan->placements[i].pass == box_plan->placements[j].pass,
                   "a group is split");
}

static size_t check_passes(const unsigned int *groups)
{
    const size_t fewest = model_fewest_passes(&set, groups);

    parse_set(groups);

    const int status = planning_run(&planning, true);

    expect(status == (fewest ? MEMCTL_OK : MEMCTL_CONFLICT), "the verdict on the groups is wrong");
    if (status == MEMCTL_OK) {
        expect(planning.plan.most_passes == fewest, "the number of passes is not the least");
        expect(planning.plan.is_optimal, "the search ran out of steps");
        check_layout(planning.plan.plan_of_box[0]);
        check_groups(planning.plan.plan_of_box[0], groups);
    }
    check_another_order(status, true);
    return fewest;
}

static void try_passes(size_t n)
{
    size_t by_passes[MODEL_LARGEST_SET + 1] = {0};

    for (size_t i = 0; i < n; i++) {
        unsigned int groups[MODEL_LARGEST_SET] = {0};

        model_random_set(&model, MODEL_LARGEST_SET - model_random(&model, 2) * (i % 8),
                         i % 3 ? MODEL_LISTED : MODEL_WITH_RAW, &set);
        for (size_t j = 0; j < set.n && i % 2; j++)
            groups[j] = (unsigned int)model_random(&model, 5);
        by_passes[check_passes(groups)]++;
    }
    conclude(n, "multiplexed sets of up to 10, half with groups: the fewest passes");
    tap_ok(by_passes[0] && by_passes[1] && by_passes[2] && by_passes[3] && by_passes[4],
           "of these %zu are refused; %zu, %zu, %zu and %zu take 1 to 4 passes", by_passes[0],
           by_passes[1], by_passes[2], by_passes[3], by_passes[4]);
}

/* Starts a set beside those that run on the box.  False if it is refused. */
static bool start_beside(struct memctl_occupancy *occupancy, struct model_box *box)
{
    const struct memctl_box_type *type = planning.catalog->machine->kinds[0].type;
    struct memctl_needs needs = {.n = 0};
    struct memctl_pass pass;

    parse_set(NULL);
    for (size_t i = 0; i < set.n; i++)
        memctl_needs_add(&needs, &planning.requests[i]->summands[0].need);

    const bool fits = memctl_fit(type, &needs, occupancy, &pass);

    expect(fits == model_fits(&set, everyone(), box), "the verdict beside running sets is wrong");
    if (!fits)
        return false;
    program(&pass, box);
    for (size_t i = 0; i < set.n; i++)
        check_event(&pass, box, i);
    memctl_occupy(occupancy, &pass);
    return true;
}

static void try_beside(size_t n)
{
    size_t n_shared = 0;

    for (size_t i = 0; i < n; i++) {
        struct memctl_occupancy occupancy = {.counters = 0};
        struct model_box box = {0};
        size_t n_running = 0;

        for (size_t start = 0; start < 4; start++) {
            model_random_set(&model, 1 + model_random(&model, 3),
                             i % 3 ? MODEL_LISTED : MODEL_WITH_FILTERS, &set);
            n_running += start_beside(&occupancy, &box);
        }
        n_shared += n_running > 1;
    }
    conclude(n, "runs of four starts on one box: each beside those that run");
    tap_ok(n_shared > n / 2, "in %zu of these, several sets ran at once", n_shared);
}

int main(void)
{
    static const char *const targets[] = {"nhmex", "wsmex"};
    const size_t n = model_number_of_sets(USUAL_SETS);

    for (size_t i = 0; i < MEMCTL_COUNT(targets); i++) {
        struct memctl_catalog *catalog = planning_target(targets[i]);

        model_load(&model, targets[i], i + 1);
        planning.catalog = catalog;
        try_all_pairs();
        try_sets(n, MODEL_LISTED, "sets of 3 to 10 events");
        try_sets(n / 2, MODEL_WITH_FILTERS, "such sets with raw encodings among them");
        try_passes(n / 5);
        try_beside(n / 5);
        planning_clear(&planning);
        target_close(catalog);
    }
    return tap_done();
}
