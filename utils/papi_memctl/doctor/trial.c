/* SPDX-License-Identifier: BSD-3-Clause */
/* doctor's trial.  A box that the driver could not map opens well and reads 0, so it takes traffic.
 */
#include <math.h>

#include "doctor/doctor.h"
#include "measure/counting.h"
#include "measure/loops.h"
#include "measure/memory_limit.h"
#include "native_tables/window.h"

#define LEAST_SECONDS 0.02

enum {
    ASSUMED_CACHE = 8 << 20,
    ROTATIONS = 3,
};

struct trial {
    struct selection selection;
    struct counting counting;
    struct sample sample;
    struct memctl_location *locations;
    size_t n_locations;
    bool *is_loaded; /* by location: a socket whose own memory the trial has used */
};

/* The three arrays together overflow the cache.  Returns whether they were on the socket's node. */
static bool make_traffic(double seconds)
{
    const size_t stated = largest_cache_of(sched_getcpu());
    const size_t most = memory_available() / 4 / N_ARRAYS;
    const size_t wanted = stated ? stated : ASSUMED_CACHE;
    const double end = seconds_now() + seconds;
    struct arrays arrays;

    if (!arrays_make(&arrays, (wanted < most ? wanted : most) & ~(size_t)0xfff))
        return false;
    do
        loops[N_LOOPS - 1].pass(&arrays);
    while (seconds_now() < end);

    const bool is_local = arrays_are_local(&arrays);

    arrays_free(&arrays);
    return is_local;
}

static bool is_socket(struct memctl_location at)
{
    return at.socket != MEMCTL_ANY && at.channel == MEMCTL_ANY;
}

static bool count_traffic(struct trial *trial)
{
    cpu_set_t allowed;

    if (!counting_open(&trial->counting, &trial->selection, SPLIT_CHANNELS) ||
        !counting_start(&trial->counting))
        return false;
    if (sched_getaffinity(0, sizeof(allowed), &allowed) != 0)
        CPU_ZERO(&allowed);
    for (size_t i = 0; i < trial->n_locations; i++)
        trial->is_loaded[i] =
            is_socket(trial->locations[i]) &&
            bind_to_socket(trial->selection.core, &allowed, trial->locations[i].socket) &&
            make_traffic(fmax(LEAST_SECONDS, ROTATIONS * trial->counting.rotation)) &&
            !memctl_info(trial->selection.core).is_hbm_cache;
    sched_setaffinity(0, sizeof(allowed), &allowed);
    return counting_read(&trial->counting, &trial->sample);
}

static struct value bytes_at(const struct trial *trial, struct memctl_location at)
{
    return sample_value(&trial->counting, &trial->sample, trial->selection.quantities, at);
}

static bool is_silent(const struct trial *trial, struct memctl_location at)
{
    return has_number(bytes_at(trial, at)) && bytes_at(trial, at).count == 0;
}

/* The trial's arrays are in the usual memory, so HBM beside it may well see nothing. */
static bool is_silent_channel(const struct trial *trial, struct memctl_location at)
{
    return at.channel != MEMCTL_ANY && at.memory != MEMCTL_HBM && is_silent(trial, at) &&
           !location_is_spare(trial->selection.core, at) &&
           !is_silent(trial, memctl_location_of(at.socket, MEMCTL_ANY));
}

static void judge(struct examination *exam, const struct trial *trial)
{
    MEMCTL_TEXT(deaf, 512);
    MEMCTL_TEXT(doubtful, TEXT_SIZE / 2);
    MEMCTL_TEXT(seen, 64);

    for (size_t i = 0; i < trial->n_locations; i++) {
        const struct memctl_location at = trial->locations[i];
        MEMCTL_TEXT(name, 64);

        location_describe(at, &name);
        if (is_socket(at) ? is_silent(trial, at) : is_silent_channel(trial, at))
            memctl_text_list(trial->is_loaded[i] ? &deaf : &doubtful, "%s", name.data);
    }
    add_scaled(&seen, bytes_at(trial, MEMCTL_EVERYWHERE).number, "B");
    memctl_text_add(&seen, " in %.0f ms", 1e3 * trial->sample.seconds);
    if (deaf.length)
        record(
            exam, "trial", PROBLEM,
            "%s counted none of the traffic that the trial made there, so every sum is too low; "
            "%s",
            deaf.data,
            has_driver(exam)
                ? "the driver may have failed to map the registers, which 'sudo dmesg' would show"
                : "check the register map");
    else if (doubtful.length)
        record(exam, "trial", NOTE,
               "%s, but nothing on %s; that is right only if no memory is there, or the trial "
               "could not use it",
               seen.data, doubtful.data);
    else
        record(exam, "trial", FINE, "%s, on every socket", seen.data);
}

static void explain_failure(struct examination *exam)
{
    const struct memctl_window *window = memctl_controller_of(exam->core)->window;
    const char *map = window ? getenv(window->variable) : NULL;
    json_t *check = record(exam, "trial", PROBLEM, "%s", memctl_reason());

    if (window && (!map || !*map))
        put(check, "fix", json_sprintf("export %s=/path/to/your.map", window->variable));
}

void check_trial(struct examination *exam)
{
    if (exam->has_problem || !exam->core)
        return;
    if (exam->has_other_users) {
        record(exam, "trial", NOTE, "left out, so as not to disturb the other user");
        return;
    }

    struct trial *trial = allocate(sizeof(*trial));

    trial->selection.core = exam->core;
    trial->locations = locations_of(exam->core, SPLIT_CHANNELS, &trial->n_locations);
    trial->is_loaded = allocate(trial->n_locations * sizeof(*trial->is_loaded));
    if (selection_add_event(&trial->selection, "TOTAL_BYTES") == EXIT_YES && count_traffic(trial))
        judge(exam, trial);
    else
        explain_failure(exam);
    counting_close(&trial->counting);
    selection_free(&trial->selection);
    free(trial->is_loaded);
    free(trial->locations);
    free(trial);
}
