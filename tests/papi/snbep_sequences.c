/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * snbep_sequences N: seeded random adds, removals and measurements on two sets, against a model.
 * PAPI's removal of events mixes up the values of a component that does not guard against it.
 */
#include "eventset.h"
#include "lab.h"
#include "seeded.h"
#include "tap.h"

enum {
    RD = 1,
    WR = 2,
    ACT = 4,
    RPQ = 8,
    WPQ = 16,
    RPQ_NE = 32,
    STEPS = 60,
    N_EVENTS = 10
};

/* `value` is per channel under "traffic 1000 30"; `needs` are the general counters that it takes.
 */
static const struct {
    const char *name;
    unsigned int needs;
    long long value;
} events[N_EVENTS] = {
    {"READS", RD, 1000},
    {"WRITES", WR, 30},
    {"READ_BYTES", RD, 64000},
    {"WRITE_BYTES", WR, 1920},
    {"TOTAL_BYTES", RD | WR, 65920},
    {"UNC_M_ACT_COUNT", ACT, 1030},
    {"UNC_M_RPQ_OCCUPANCY", RPQ, 6000},
    {"UNC_M_WPQ_OCCUPANCY", WPQ, 450},
    {"UNC_M_RPQ_CYCLES_NE", RPQ_NE, 2000},
    {"UNC_M_CLOCKTICKS", 0, 4120},
};

struct model {
    int set;
    int n;
    size_t members[N_EVENTS];
};

static int n_refusals;
static int n_measurements;

/* One channel keeps the guest quick. */
static const char *full_name(size_t event)
{
    static char name[PAPI_MAX_STR_LEN];

    snprintf(name, sizeof(name), "memctl:::%s:socket=1:channel=2", events[event].name);
    return name;
}

static bool add(struct model *model, size_t event)
{
    unsigned int needs = events[event].needs;
    bool is_repeat = false;

    for (int i = 0; i < model->n; i++) {
        needs |= events[model->members[i]].needs;
        is_repeat |= model->members[i] == event;
    }

    const bool fits = !is_repeat && __builtin_popcount(needs) <= 4;

    if (fits)
        model->members[model->n++] = event;
    n_refusals += !fits;
    return PAPI_add_named_event(model->set, full_name(event)) == (fits ? PAPI_OK : PAPI_ECNFLCT);
}

static bool remove_at(struct model *model, size_t at)
{
    const int code = PAPI_remove_named_event(model->set, full_name(model->members[at]));

    memmove(&model->members[at], &model->members[at + 1], (--model->n - at) * sizeof(size_t));
    return code == PAPI_OK;
}

static bool measure(const struct model *model)
{
    long long values[N_EVENTS];

    EVENTSET_MUST(PAPI_start(model->set));
    lab_ctl("traffic 1000 30");
    EVENTSET_MUST(PAPI_stop(model->set, values));
    n_measurements++;
    for (int i = 0; i < model->n; i++)
        if (values[i] != events[model->members[i]].value)
            return false;
    return true;
}

static bool run_sequence(uint64_t seed)
{
    struct model models[2] = {{.set = eventset_new()}, {.set = eventset_new()}};
    bool is_right = true;

    for (int step = 0; step < STEPS && is_right; step++) {
        struct model *model = &models[seeded_below(&seed, 2)];
        const size_t action = model->n == 0 ? 0 : seeded_below(&seed, 6);

        if (action < 3)
            is_right = add(model, seeded_below(&seed, N_EVENTS));
        else if (action < 5)
            is_right = remove_at(model, seeded_below(&seed, (size_t)model->n));
        else
            is_right = measure(model);
    }
    eventset_free(models[0].set);
    eventset_free(models[1].set);
    return is_right;
}

int main(int argc, char **argv)
{
    const long n = argc > 1 ? strtol(argv[1], NULL, 10) : 100;
    long n_right = 0;

    eventset_init();
    for (long seed = 1; seed <= n; seed++)
        if (run_sequence((uint64_t)seed))
            n_right++;
        else
            tap_note("seed %ld goes wrong", seed);
    tap_is_int(n_right, n, "%ld sequences of %d steps match the model", n, STEPS);
    tap_ok(n_refusals > n && n_measurements > n, "with %d refusals and %d measurements", n_refusals,
           n_measurements);
    PAPI_shutdown();
    return tap_done();
}
