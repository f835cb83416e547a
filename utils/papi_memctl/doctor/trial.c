/* SPDX-License-Identifier: BSD-3-Clause */
/* doctor's trial.  A box that the driver could not map opens well, and reads 0 under traffic. */
#include <math.h>

#include "doctor/doctor.h"
#include "measure/array_size.h"
#include "measure/locations.h"
#include "measure/meter.h"
#include "measure/team.h"
#include "native_tables/window.h"

#define MIN_SECONDS 0.02

enum {
    ROTATIONS = 3
};

struct trial {
    const struct memctl *core;
    struct meter meter;
    struct memctl_location *locations;
    size_t n_locations;
    bool *is_loaded; /* by location: a socket whose own memory the trial has used */
};

/* The three arrays together overflow the cache.  Returns whether they were on the CPU's NUMA node.
 */
static bool make_traffic(int cpu, double seconds)
{
    const struct caches caches = caches_of(&cpu, 1);
    const size_t wanted = caches.largest + hidden_cache(caches);
    struct team team = {array_size_within_memory((double)wanted, 1), .chunk = ARRAY_GRAIN};
    const bool has_started = team_start(&team, &cpu, 1);
    const bool is_local = has_started && team_placement(&team, 0) == ARRAYS_LOCAL;

    if (has_started)
        team_run(&team, &triad_loop, seconds);
    team_end(&team);
    return is_local;
}

static bool is_socket(struct memctl_location at)
{
    return at.socket != MEMCTL_ANY && at.channel == MEMCTL_ANY;
}

static bool count_traffic(struct trial *trial)
{
    trial->meter.has_only_total = true;
    if (!meter_open(&trial->meter, trial->core, SPLIT_CHANNELS))
        return false;

    const double seconds = fmax(MIN_SECONDS, ROTATIONS * trial->meter.rotation);
    size_t n_cores = 0;
    struct cpu_core *cores = cores_find(trial->core, &n_cores);

    for (size_t i = 0; i < trial->n_locations; i++) {
        const int cpu = cores_first_cpu(cores, n_cores, trial->locations[i].socket);

        trial->is_loaded[i] = is_socket(trial->locations[i]) && cpu != MEMCTL_ANY &&
                              make_traffic(cpu, seconds) && !memctl_info(trial->core).is_hbm_cache;
    }
    free(cores);
    return meter_end(&trial->meter);
}

static bool is_silent(const struct trial *trial, struct memctl_location at)
{
    const struct metered traffic = meter_at(&trial->meter, at);

    return traffic.is_counted && traffic.read == 0;
}

/* The trial's arrays are in the usual memory, so HBM beside it may well see nothing. */
static bool is_silent_channel(const struct trial *trial, struct memctl_location at)
{
    return at.channel != MEMCTL_ANY && at.memory != MEMCTL_HBM && is_silent(trial, at) &&
           !location_is_spare(trial->core, at) &&
           !is_silent(trial, memctl_location_of(at.socket, MEMCTL_ANY));
}

static void judge(struct examination *exam, const struct trial *trial)
{
    const struct metered all = meter_at(&trial->meter, MEMCTL_EVERYWHERE);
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
    add_scaled(&seen, all.read, "B");
    memctl_text_add(&seen, " in %.0f ms", 1e3 * all.seconds);
    if (deaf.length)
        add_check(
            exam, "trial", PROBLEM,
            "%s counted none of the traffic that the trial made there, so every sum is too low; "
            "%s",
            deaf.data,
            has_driver(exam)
                ? "the driver may have failed to map the registers, which 'sudo dmesg' would show"
                : "check the register map");
    else if (doubtful.length)
        add_check(exam, "trial", NOTE,
                  "%s, but nothing on %s; that is right only if no memory is there, or the trial "
                  "could not use it",
                  seen.data, doubtful.data);
    else
        add_check(exam, "trial", FINE, "%s, on every socket", seen.data);
}

static void explain_failure(struct examination *exam)
{
    const struct memctl_window *window = memctl_controller_of(exam->core)->window;
    const char *map = window ? getenv(window->variable) : NULL;
    json_t *check = add_check(exam, "trial", PROBLEM, "%s", memctl_reason());

    if (window && (!map || !*map))
        put(check, "fix", json_sprintf("export %s=/path/to/your.map", window->variable));
}

void check_trial(struct examination *exam)
{
    if (exam->first_problem || !exam->core)
        return;
    if (exam->has_other_users) {
        add_check(exam, "trial", NOTE, "left out, so as not to disturb the other user");
        return;
    }

    struct trial *trial = allocate(sizeof(*trial));

    trial->core = exam->core;
    trial->locations = locations_of(exam->core, SPLIT_CHANNELS, &trial->n_locations);
    trial->is_loaded = allocate(trial->n_locations * sizeof(*trial->is_loaded));
    if (count_traffic(trial))
        judge(exam, trial);
    else
        explain_failure(exam);
    meter_close(&trial->meter);
    free(trial->is_loaded);
    free(trial->locations);
    free(trial);
}
