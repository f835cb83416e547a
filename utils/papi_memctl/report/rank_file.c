/* SPDX-License-Identifier: BSD-3-Clause */
#include "report/rank_file.h"

#include <math.h>
#include <string.h>

#define DEFAULT_FLOPS "PAPI_DP_OPS"

/* ---- Events ---- */

bool rank_file_recognise(const json_t *object)
{
    return json_is_object(json_object_get(object, "event_definitions")) &&
           json_is_object(json_object_get(object, "threads"));
}

static const char *without_prefix(const char *name)
{
    const char *prefix_end = strstr(name, ":::");

    return prefix_end ? prefix_end + strlen(":::") : name;
}

/* An event without :once is the better, since every thread counts it. */
static void take_bytes(struct events *events, const char *event, const struct traffic_name *name)
{
    if (events->has_bytes && name->is_once && !events->is_once)
        return;
    if (name->is_once != events->is_once)
        memset((void *)events->rise, 0, N_DIRECTIONS * sizeof(*events->rise));
    events->rise[name->direction] = event;
    events->has_bytes = true;
    events->is_once = name->is_once;
}

static void take_event(struct events *events, const char *event, bool is_delta)
{
    const char *bare = without_prefix(event);
    const char *qualifiers = strchrnul(bare, ':');
    struct traffic_name name;

    if (memctl_same(bare, is_delta ? "ELAPSED_NS" : "ELAPSED_NS:absolute"))
        (is_delta ? events->rise : events->end)[AXIS_TIME] = event;
    if (!traffic_name_parse(bare, &name))
        return;
    if (is_delta && !name.is_subset)
        take_bytes(events, event, &name);
    else if (!is_delta && memctl_same(qualifiers, ":absolute"))
        events->end[name.direction] = event;
    else if (!is_delta && memctl_same(qualifiers, ":origin"))
        events->origin = event;
    else
        events->unfit = event;
}

/* Other components have events of the same names, as appio has READ_BYTES. */
static struct events events_of(const json_t *object, const char *flops)
{
    struct events events = {.has_bytes = false};
    const char *event = NULL;
    const json_t *definition = NULL;

    json_object_foreach (json_object_get(object, "event_definitions"), event, definition) {
        const bool is_delta = strcmp(text_at(definition, "type"), "delta") == 0;

        if (is_delta && (memctl_same(event, flops) || memctl_same(without_prefix(event), flops)))
            events.flops = event;
        if (memctl_after(event, "memctl:::") ||
            strcmp(text_at(definition, "component"), "memctl") == 0)
            take_event(&events, event, is_delta);
    }
    /* The user's own TOTAL_BYTES has no running total, and the two directions give it anyway. */
    if (events.end[BYTES_READ] && events.end[BYTES_WRITTEN])
        events.rise[BYTES_IN_ALL] = NULL;
    return events;
}

/* ---- Calls ---- */

/* Returns an event's count, which PAPI writes as a string; or UNKNOWN if it is absent or negative.
 */
static int64_t count_of(const json_t *entry, const char *event)
{
    const json_t *value = event ? json_object_get(entry, event) : NULL;
    uint64_t count = 0;

    /* PAPI_hl_read makes it an object. */
    const char *text =
        json_is_object(value) ? text_at(value, "region_value") : json_string_value(value);

    return text && memctl_number(text, &count) && count <= INT64_MAX ? (int64_t)count : UNKNOWN;
}

static void read_stamps(const struct events *events, const json_t *entry, struct call *call)
{
    const int64_t origin = count_of(entry, events->origin);
    const int64_t ns = count_of(entry, events->rise[AXIS_TIME]);

    call->is_stamped = origin != UNKNOWN && ns != UNKNOWN && !events->is_once;
    for (size_t i = 0; i < N_AXES; i++) {
        call->end[i] = count_of(entry, events->end[i]);
        if (i == AXIS_TIME ? call->end[i] < ns : origin != 0 && call->end[i] < call->rise[i])
            call->is_stamped = false;
    }
    if (call->is_stamped) {
        call->origin = origin;
        call->rise[AXIS_TIME] = ns;
    }
}

/* Calls come in the order in which they began, so those around this one are still open. */
static int read_nesting(struct rank_file *file, int64_t id, const json_t *entry, struct call *call)
{
    const int64_t parent = count_of(entry, "parent_region_id");

    if (parent >= id)
        return FAIL(EXIT_BAD_INPUT, "'%s' has a region whose parent is not an earlier call",
                    file->path);
    while (file->n_open > 0 && file->open[file->n_open - 1].id != parent)
        file->n_open--;
    if (file->n_open == MAX_NESTING)
        return FAIL(EXIT_BAD_INPUT, "'%s' has regions nested over %d deep, the limit", file->path,
                    MAX_NESTING);
    call->is_outermost = file->n_open == 0;
    for (size_t i = 0; i < file->n_open; i++)
        call->is_recursive |= file->open[i].region == call->region;
    file->open[file->n_open++] = (struct open_call){id, call->region};
    return EXIT_YES;
}

/* Returns the file's one copy of a name. */
static const char *keep_name(struct rank_file *file, json_t *name)
{
    if (!json_object_get(file->names, json_string_value(name)))
        json_object_set(file->names, json_string_value(name), name);
    return text_at(file->names, json_string_value(name));
}

int rank_file_add_call(struct rank_file *file, const char *key, const json_t *entry)
{
    const struct events *events = &file->events;
    const int64_t flops = count_of(entry, events->flops);
    json_t *name = json_object_get(entry, "name");
    struct call call = {.thread = file->n_threads,
                        .flops = flops == UNKNOWN ? NAN : (long double)flops,
                        .rise[AXIS_TIME] = count_of(entry, "real_time_nsec")};

    if (!json_is_string(name) || call.rise[AXIS_TIME] == UNKNOWN)
        return FAIL(
            EXIT_BAD_INPUT,
            "'%s' has a region without a name or a time, unlike the files of PAPI 7.0 to 7.2",
            file->path);
    call.region = keep_name(file, name);
    for (size_t i = 0; i < N_DIRECTIONS; i++) {
        call.rise[i] = count_of(entry, events->rise[i]);
        call.is_missed |= events->rise[i] && call.rise[i] == UNKNOWN;
    }
    if (read_nesting(file, strtoll(key, NULL, 10), entry, &call) != EXIT_YES)
        return EXIT_BAD_INPUT;
    if (file->is_recorded)
        read_stamps(events, entry, &call);
    file->calls = grow(file->calls, file->n_calls, sizeof(call));
    file->calls[file->n_calls++] = call;
    return EXIT_YES;
}

/* ---- The file ---- */

int rank_file_begin(struct rank_file *file, json_t *head)
{
    file->head = json_incref(head);
    file->names = json_object();
    file->events = events_of(head, file->flops ? file->flops : DEFAULT_FLOPS);
    if (!file->events.unfit || file->events.has_bytes)
        return EXIT_YES;
    return FAIL(EXIT_BAD_INPUT,
                "'%s' has '%s', which is not the whole node's traffic in a region; count it "
                "without '=instant', and with no qualifier but ':once'",
                file->path, file->events.unfit);
}

void rank_file_add_thread(struct rank_file *file)
{
    file->n_threads++;
    file->n_open = 0;
}

void rank_file_free(struct rank_file *file)
{
    json_decref(file->head);
    json_decref(file->names);
    free(file->calls);
}
