/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * usage: mbox_sets nhmex|wsmex, in that guest
 *
 * Counts random sets through PAPI, and judges what the real driver made of each by the registers
 * that it wrote.  Registers keep their values from one set to the next, as on hardware.
 */
#include "eventset.h"
#include "lab.h"
#include "mbox_model.h"
#include "tap.h"

enum {
    USUAL_SETS = 1000,
    BOXES = 4,
    ENABLE = 1,
    SHOWN_FAILURES = 5
};

static struct model model;
static struct model_set set;

static struct {
    size_t verdicts, runs, registers; /* that were wrong */
    size_t refusals, events, full_boxes;
} totals;

static void fail(size_t *count, const char *why)
{
    if (++*count > SHOWN_FAILURES)
        return;
    tap_note("%s:", why);
    for (size_t i = 0; i < set.n; i++)
        tap_note("    %s", set.events[i].name);
}

static bool is_last_a_repeat(void)
{
    for (size_t i = 0; i + 1 < set.n; i++)
        if (strcmp(set.events[i].name, set.events[set.n - 1].name) == 0)
            return true;
    return false;
}

/* Offers events one at a time, and keeps in `set` those that memctl takes. */
static void fill(int eventset, enum model_mix mix)
{
    static struct model_set offered;

    model_random_set(&model, 3 + model_random(&model, 6), mix, &offered);
    set.n = 0;
    for (size_t i = 0; i < offered.n; i++) {
        set.events[set.n++] = offered.events[i];
        if (is_last_a_repeat()) {
            set.n--;
            continue;
        }

        const int result = eventset_add(eventset, "%s", offered.events[i].name);

        if (result != (model_fits(&set, (1U << set.n) - 1, NULL) ? PAPI_OK : PAPI_ECNFLCT))
            fail(&totals.verdicts, "the verdict on the last of these is wrong");
        totals.refusals += result != PAPI_OK;
        set.n -= result != PAPI_OK;
    }
}

static uint64_t register_in(const char *line, const char *name)
{
    char key[16];

    snprintf(key, sizeof key, " %s=", name);

    const char *found = strstr(line, key);

    if (!found)
        lab_abort(name);
    return strtoull(found + strlen(key), NULL, 16);
}

static void read_boxes(struct model_box boxes[BOXES])
{
    FILE *file = fopen("/proc/mcsim/regs", "r");
    char line[1024];

    for (struct model_box *box = boxes; box < boxes + BOXES; box++) {
        if (!file || !fgets(line, sizeof line, file))
            lab_abort("/proc/mcsim/regs");
        *box = (struct model_box){.n_counters = MODEL_COUNTERS};
        for (int i = 0; i < MODEL_COUNTERS; i++) {
            const char name[] = {'C', 'T', 'L', (char)('0' + i), '\0'};

            box->controls[i] = register_in(line, name) ^ ENABLE;
        }
        for (size_t reg = 0; reg < MODEL_REGISTERS; reg++) {
            box->known[reg] = UINT64_MAX;
            if (reg != MODEL_FILTER) /* mbox.t looks for the filter in the log */
                box->value[reg] = register_in(line, model_register_names[reg]);
        }
    }
    fclose(file);
}

/* Counter K of every box gains 8^K, so an event's count tells which counter it was read from. */
static void mark_counters(void)
{
    for (int counter = 0; counter < MODEL_COUNTERS; counter++)
        lab_ctl("add %d %d %d %d", LAB_ALL, LAB_ALL, counter, 1 << 3 * counter);
}

static bool is_counted(const struct model_box boxes[BOXES], long long count,
                       const struct model_event *event)
{
    size_t counter = 0;

    while (counter < MODEL_COUNTERS && count != (long long)BOXES << 3 * counter)
        counter++;
    for (size_t box = 0; box < BOXES; box++)
        if (!model_counts(&boxes[box], counter, event))
            return false;
    return true;
}

static void count(int eventset)
{
    struct model_box boxes[BOXES];
    long long counts[MODEL_LARGEST_SET];
    double shares[MODEL_LARGEST_SET];

    if (PAPI_start(eventset) != PAPI_OK) {
        fail(&totals.runs, papi_memctl_last_error());
        return;
    }
    mark_counters();
    read_boxes(boxes);
    EVENTSET_MUST(PAPI_stop(eventset, counts));
    EVENTSET_MUST(papi_memctl_coverage(eventset, shares));
    for (size_t i = 0; i < set.n; i++) {
        if (shares[i] < 1)
            fail(&totals.runs, "an event did not run all the time");
        if (!is_counted(boxes, counts[i], &set.events[i]))
            fail(&totals.registers, "the registers say that a counter counts something else");
    }
    totals.events += set.n;
    totals.full_boxes += boxes[0].controls[MODEL_COUNTERS - 1] != ENABLE;
}

int main(int argc, char **argv)
{
    const size_t n = model_number_of_sets(USUAL_SETS);

    if (argc != 2)
        return EXIT_FAILURE;
    model_load(&model, argv[1], 2013);
    eventset_init();
    for (size_t i = 0; i < n; i++) {
        const int eventset = eventset_new();

        fill(eventset, i % 4 ? MODEL_LISTED : MODEL_WITH_RAW);
        count(eventset);
        eventset_free(eventset);
    }
    tap_is_int((long long)totals.verdicts, 0, "%zu adds are accepted and %zu refused, all rightly",
               totals.events, totals.refusals);
    tap_is_int((long long)totals.runs, 0, "the kernel runs each of %zu sets all the time", n);
    tap_is_int((long long)totals.registers, 0, "its registers decode to the events asked for");
    tap_ok(totals.full_boxes > n / 10, "%zu of the sets take all six counters", totals.full_boxes);
    PAPI_shutdown();
    return tap_done();
}
