/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Fails each of memctl's allocations and system calls, one in each run.  A PAPI call must then
 * either be right, or fail with a reason and succeed when it is repeated.  With --first-use, the
 * machine needs no more than the boxes of `snbep` and the portable events.
 */
#include "hooks.h"
#include "lab_sets.h"

static int n_errors;
static int n_wrong;
static long position;

static void expect(bool is_right, const char *what)
{
    if (!is_right && n_wrong++ < 10)
        tap_note("call %ld (%s): %s; last error: %s", position, hooks.failed, what,
                 papi_memctl_last_error());
}

static bool has_failed(int code)
{
    if (code == PAPI_OK)
        return false;
    n_errors++;
    expect(hooks.failed && (code == PAPI_ENOMEM || code == PAPI_ESYS || code == PAPI_ECLOST),
           "the code is not that of a shortage");
    expect(strstr(papi_memctl_last_error(), "memory"), "the reason does not name the cause");
    return true;
}

static void add(int set, const char *name)
{
    if (has_failed(add_events(set, name)))
        MUST(add_events(set, name));
}

static void start(int set)
{
    if (!has_failed(PAPI_start(set)))
        return;
    expect(running_counters() == 0, "a failed start left counters running");
    MUST(PAPI_start(set));
}

/* `per_read` is what one read on every channel adds to the set's first event. */
static void count(int set, long long per_read, int (*take)(int, long long *))
{
    long long values[8];

    lab_ctl("traffic 3 1");
    if (has_failed(take(set, values))) {
        MUST(PAPI_reset(set));
        lab_ctl("traffic 3 1");
        MUST(take(set, values));
    }
    expect(values[0] == 3 * per_read, "the count is wrong");
}

static void reset(int set)
{
    if (has_failed(PAPI_reset(set)))
        MUST(PAPI_reset(set));
}

/* ---- What is run ---- */

/* After a failure the component is still unopened, which spares a slow initialisation of PAPI. */
static void first_use(void)
{
    int code = 0;

    if (has_failed(PAPI_event_name_to_code("memctl:::READS", &code)))
        return;

    const long countdown = hooks.countdown;

    hooks.countdown = 0;

    const int set = started(new_set("READ_BYTES"));

    count(set, BOXES * LINE_BYTES, PAPI_stop);
    eventset_free(set);
    PAPI_shutdown();
    init_papi();
    hooks.countdown = countdown;
}

static void pinned_set(void)
{
    const int set = empty_set();

    add(set, "READS:socket=1:once");
    add(set, "uncore_imc_1/event=0x04,umask=0x0c/");
    start(set);
    count(set, CHANNELS, PAPI_read);
    reset(set);
    count(set, CHANNELS, PAPI_stop);
    start(set);
    count(set, CHANNELS, PAPI_stop);
    eventset_free(set);
}

static void set_of_two_passes(void)
{
    const int set = multiplexed_set("");
    long long values[8];

    add(set, "READS:socket=0:channel=0");
    add(set, "WRITES:socket=0:channel=0");
    add(set, "UNC_M_RPQ_INSERTS:socket=0:channel=0");
    add(set, "UNC_M_WPQ_INSERTS:socket=0:channel=0");
    add(set, "UNC_M_RPQ_OCCUPANCY:socket=0:channel=0");
    start(set);
    if (PAPI_stop(set, values) != PAPI_OK) {
        MUST(PAPI_reset(set));
        MUST(PAPI_stop(set, values));
    }
    eventset_free(set);
}

static void sweep(void (*run)(void), const char *name)
{
    const int descriptors = open_descriptors();

    n_errors = n_wrong = 0;
    for (position = 1;; position++) {
        hooks = (struct hooks){.countdown = position};
        run();
        hooks.countdown = 0;
        expect(open_descriptors() == descriptors, "a descriptor leaked");
        if (!hooks.failed)
            break;
    }
    tap_ok(n_wrong == 0 && n_errors > 0, "%s: %ld failed calls gave %d errors and nothing wrong",
           name, position - 1, n_errors);
}

int main(int argc, char **argv)
{
    init_papi();
    sweep(first_use, "the first use");
    if (argc == 1 || strcmp(argv[1], "--first-use") != 0) {
        eventset_free(new_set("READS"));
        sweep(pinned_set, "the life of a set");
        sweep(set_of_two_passes, "the life of a multiplexed set");
    }
    PAPI_shutdown();
    tap_is_int(running_counters(), 0, "no counter is left running");
    return tap_done(); /* LeakSanitizer has the last word */
}
