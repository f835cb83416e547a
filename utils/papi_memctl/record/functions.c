/* SPDX-License-Identifier: BSD-3-Clause */
#include "record/functions.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "common/json.h"
#include "record/mappings.h"

/* Periods are no round numbers, so that the samples drift through any cycle of the program. */
#define PERIOD_NS_PER_MS 973310.0
#define USUAL_PERIOD_MS 4.0

enum {
    MIN_SAMPLES = 10,   /* of a busy thread in an interval; fewer would miss too much */
    MAX_SAMPLES = 1000, /* likewise; these fit in a CPU's ring */

    /* These bound the recording's size. */
    MAX_NAME_BYTES = 500,
    MAX_ALL_NAMES_BYTES = 2 << 20,
    MAX_PAIRS_BYTES = 230,
    OTHERS = 0, /* the id of what does not fit */

    /* Less CPU time than this without samples may only be their rounding. */
    MIN_UNSEEN_SAMPLES = 3,
    MIN_UNSEEN_PERCENT = 5,

    N_THREAD_BUCKETS = 1024,
};

struct id_hits {
    uint32_t id;
    uint64_t samples;
};

/* A thread's samples in an interval.  Threads that collide in a bucket take it from each other. */
struct thread {
    uint64_t interval;
    pid_t tid;
    uint32_t function;
    unsigned n_changes;
    bool is_newborn; /* it was created in that interval, and has had no sample */
};

struct interval_samples {
    uint64_t number;
    size_t n_hits;
    uint64_t n_samples, n_lost;
    bool alternates;
    bool has_brief_thread; /* which came and went without a sample */
};

struct functions {
    FILE *part;
    uint64_t period_ns;
    struct timers *timers;
    struct mappings mappings;
    bool has_failed;
    uint64_t cpu_ns; /* at the last interval's end */

    json_t *ids; /* by name */
    size_t n_name_bytes;
    size_t *places; /* by id: the index in `hits`, if that holds this id there */
    struct id_hits *hits;
    uint32_t n_ids;

    struct interval_samples now;
    struct thread threads[N_THREAD_BUCKETS];
};

static uint32_t new_id(struct functions *functions)
{
    functions->hits = grow(functions->hits, functions->n_ids, sizeof(*functions->hits));
    functions->places = grow(functions->places, functions->n_ids, sizeof(*functions->places));
    functions->places[functions->n_ids] = 0;
    return functions->n_ids++;
}

struct functions *functions_create(FILE *part, int interval_ms)
{
    struct functions *functions = allocate(sizeof(*functions));
    const double period_ms = fmax(fmin(USUAL_PERIOD_MS, (double)interval_ms / MIN_SAMPLES),
                                  (double)interval_ms / MAX_SAMPLES);

    functions->part = part;
    functions->period_ns = (uint64_t)(period_ms * PERIOD_NS_PER_MS);
    functions->timers = timers_new(functions->period_ns);
    functions->ids = must(json_object());
    new_id(functions); /* OTHERS */
    fprintf(part, "p %" PRIu64 "\n", functions->period_ns);
    return functions;
}

static void explain(struct memctl_text *why, pid_t pid, int error)
{
    if (pid == 0)
        memctl_text_add(why, "a rank runs in another PID namespace than its node's recorder");
    else if (error == EACCES)
        memctl_text_add(why, "sampling needs kernel.perf_event_paranoid at 2 or less");
    else if (error == ENOMEM)
        memctl_text_add(why, "sampling needs more locked memory (ulimit -l)");
    else if (error == EMFILE)
        memctl_text_add(why, "sampling needs two descriptors for each rank and CPU (ulimit -Hn)");
    else
        memctl_text_add(why, "perf's software clock cannot be opened: %s", strerror(error));
}

void functions_attach(struct functions *functions, pid_t pid)
{
    const int error = pid ? timers_attach(functions->timers, pid) : ESRCH;
    MEMCTL_TEXT(why, TEXT_SIZE);

    if (!error || functions->has_failed)
        return;
    functions->has_failed = true;
    explain(&why, pid, error);
    fputs("u ", functions->part);
    print_json_line(functions->part, text_value(why.data));
}

/* ---- Counting ---- */

/* Functions of one name are one, whichever file or process has them. */
static uint32_t id_of(struct functions *functions, const char *name)
{
    const json_t *known = json_object_get(functions->ids, name);

    if (known)
        return (uint32_t)json_integer_value(known);
    if (functions->n_name_bytes >= MAX_ALL_NAMES_BYTES)
        return OTHERS;

    const uint32_t id = new_id(functions);

    if (json_object_set_new_nocheck(functions->ids, name, json_integer(id)) != 0)
        must(NULL);
    functions->n_name_bytes += (size_t)fprintf(functions->part, "f %" PRIu32 " ", id);

    json_t *text = text_value(name);

    functions->n_name_bytes += json_dumpb(text, NULL, 0, JSON_ENCODE_ANY) + strlen("\n");
    print_json_line(functions->part, text);
    return id;
}

static uint32_t function_of(struct functions *functions, const struct activity *sample)
{
    struct symbol *symbol =
        mappings_find(&functions->mappings, sample->pid, sample->sample.address);

    if (!symbol)
        return id_of(functions, sample->sample.is_in_kernel ? "[kernel]" : "[unknown]");
    if (symbol->function == NO_FUNCTION) {
        char *name = demangled(symbol->name);

        if (strlen(name) > MAX_NAME_BYTES)
            memcpy(name + MAX_NAME_BYTES - 3, "...", sizeof("..."));
        symbol->function = id_of(functions, name);
        free(name);
    }
    return symbol->function;
}

static void count(struct functions *functions, uint32_t id, uint64_t samples)
{
    size_t *place = &functions->places[id];

    if (*place >= functions->now.n_hits || functions->hits[*place].id != id) {
        *place = functions->now.n_hits++;
        functions->hits[*place] = (struct id_hits){.id = id};
    }
    functions->hits[*place].samples += samples;
    functions->now.n_samples += samples;
}

/* One change of function in an interval is only the end of a phase. */
static void count_sample(struct functions *functions, const struct activity *sample)
{
    const uint32_t id = function_of(functions, sample);
    struct thread *thread = &functions->threads[(unsigned)sample->tid % N_THREAD_BUCKETS];

    count(functions, id, 1);
    if (thread->interval != functions->now.number || thread->tid != sample->tid ||
        thread->is_newborn)
        *thread = (struct thread){.interval = functions->now.number, .tid = sample->tid};
    else if (thread->function != id && ++thread->n_changes > 1)
        functions->now.alternates = true;
    thread->function = id;
}

static void follow_thread(struct functions *functions, const struct activity *activity)
{
    struct thread *thread = &functions->threads[(unsigned)activity->tid % N_THREAD_BUCKETS];

    if (activity->kind == ACTIVITY_FORK)
        *thread = (struct thread){functions->now.number, activity->tid, .is_newborn = true};
    else if (activity->kind == ACTIVITY_EXIT && thread->tid == activity->tid && thread->is_newborn)
        functions->now.has_brief_thread |= thread->interval + 1 >= functions->now.number;
}

/*
 * Samples leave out threads that end before their first one, and the kernel where this user may not
 * sample it.  No function ran alone beside those.
 */
static void count_unseen(struct functions *functions)
{
    const uint64_t cpu_ns = timers_cpu_ns(functions->timers);
    const uint64_t n_due = cpu_ns / functions->period_ns - functions->cpu_ns / functions->period_ns;
    const uint64_t n_seen = functions->now.n_samples + functions->now.n_lost;
    const uint64_t n_unseen = n_due > n_seen ? n_due - n_seen : 0;

    functions->cpu_ns = cpu_ns;
    if (functions->now.has_brief_thread ||
        (n_unseen >= MIN_UNSEEN_SAMPLES && 100 * n_unseen >= MIN_UNSEEN_PERCENT * n_due))
        count(functions, id_of(functions, "[unsampled]"), n_unseen > 0 ? n_unseen : 1);
}

/* ---- Writing ---- */

static int by_samples(const void *a, const void *b)
{
    const struct id_hits *x = a, *y = b;

    if (x->samples != y->samples)
        return x->samples > y->samples ? -1 : 1;
    return (x->id > y->id) - (x->id < y->id);
}

static void write_samples(struct functions *functions)
{
    MEMCTL_TEXT(pairs, TEXT_SIZE);
    uint64_t n_others = 0;

    qsort(functions->hits, functions->now.n_hits, sizeof(*functions->hits), by_samples);
    for (size_t i = 0; i < functions->now.n_hits; i++) {
        const struct id_hits hits = functions->hits[i];

        if (hits.id == OTHERS || pairs.length >= MAX_PAIRS_BYTES)
            n_others += hits.samples;
        else
            memctl_text_add(&pairs, " %" PRIu32 " %" PRIu64, hits.id, hits.samples);
    }
    if (n_others)
        memctl_text_add(&pairs, " %d %" PRIu64, OTHERS, n_others);
    fprintf(functions->part, "s %" PRIu64 "%s\n%s", functions->now.n_lost, pairs.data,
            functions->now.alternates ? "a\n" : "");
}

void functions_interval(struct functions *functions)
{
    const struct activity *activities = NULL;
    const size_t n = timers_read(functions->timers, &activities);

    functions->now = (struct interval_samples){.number = functions->now.number + 1};
    for (size_t i = 0; i < n; i++) {
        follow_thread(functions, &activities[i]);
        if (activities[i].kind == ACTIVITY_SAMPLE)
            count_sample(functions, &activities[i]);
        else if (activities[i].kind == ACTIVITY_LOSS)
            functions->now.n_lost += activities[i].n_lost;
        else
            mappings_follow(&functions->mappings, &activities[i]);
    }
    count_unseen(functions);
    if (functions->now.n_samples || functions->now.n_lost)
        write_samples(functions);
}

void functions_destroy(struct functions *functions)
{
    timers_free(functions->timers);
    mappings_free(&functions->mappings);
    json_decref(functions->ids);
    free(functions->places);
    free(functions->hits);
    free(functions);
}
