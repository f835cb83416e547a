/* SPDX-License-Identifier: BSD-3-Clause */
#include "report/rank_file.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>

#define DEFAULT_FLOPS "PAPI_DP_OPS"
#define BLANKS " \t\r\n"
#define NAME_KEY "\"name\":\""

enum {
    MAX_NESTING = 64, /* PAPI itself stops at 10 */
};

/* ---- Names, which PAPI does not escape ---- */

/* Returns whether a text goes on with a new line, and there with `key`. */
static bool starts_line(const char *text, const char *key)
{
    const size_t n_blanks = strspn(text, BLANKS);

    return memchr(text, '\n', n_blanks) && strncmp(text + n_blanks, key, strlen(key)) == 0;
}

/* A tool that writes the file again lays it out otherwise, and escapes the names. */
static bool is_from_papi(FILE *file)
{
    char start[64] = "";

    fread(start, 1, sizeof(start) - 1, file);
    rewind(file);

    const char *brace = strchr(start, '{');

    return brace && starts_line(brace + 1, "\"papi_version\":\"");
}

static const char *end_of_name(const char *name)
{
    const char *end = name;

    while ((end = strstr(end, "\",")) && !starts_line(end + 2, "\"parent_region_id\":\""))
        end++;
    return end;
}

static void escape_names(const char *text, size_t size, FILE *out)
{
    const char *rest = text;

    for (const char *key = NULL, *end = NULL;
         (key = strstr(rest, NAME_KEY)) && (end = end_of_name(key + strlen(NAME_KEY)));
         rest = end + 1) {
        const char *name = key + strlen(NAME_KEY);
        char *raw = must(strndup(name, (size_t)(end - name)));
        json_t *value = text_value(raw);

        fwrite(rest, 1, (size_t)(name - 1 - rest), out);
        json_dumpf(value, out, JSON_ENCODE_ANY);
        json_decref(value);
        free(raw);
    }
    fwrite(rest, 1, size - (size_t)(rest - text), out);
}

static int read_escaped(FILE *file, size_t size, const char *path, struct json_reader reader)
{
    if (size > (size_t)MAX_RANK_FILE_MIB << 20)
        return FAIL(EXIT_BAD_INPUT, "'%s' has over %d MiB, the limit; mark fewer calls as regions",
                    path, MAX_RANK_FILE_MIB);

    char *text = allocate(size + 1);
    char *escaped = NULL;
    size_t length = 0;
    FILE *stream = must(open_memstream(&escaped, &length));

    escape_names(text, fread(text, 1, size, file), stream);
    free(text);
    if (ferror(stream) | fclose(stream))
        must(NULL);
    stream = must(fmemopen(escaped, length, "r"));
    reader.max_mib = MAX_RANK_FILE_MIB;

    const int status = ferror(file)
                           ? FAIL(EXIT_BAD_INPUT, "cannot read '%s': %s", path, strerror(errno))
                           : json_stream_read(stream, path, &reader);

    fclose(stream);
    free(escaped);
    return status;
}

int read_objects(const char *path, const struct json_reader *reader)
{
    struct stat about;
    FILE *file = stat(path, &about) == 0 && S_ISREG(about.st_mode) ? fopen(path, "re") : NULL;

    if (!file)
        return json_file_read(path, reader);

    const int status = is_from_papi(file) ? read_escaped(file, (size_t)about.st_size, path, *reader)
                                          : json_stream_read(file, path, reader);

    fclose(file);
    return status;
}

/* ---- Events ---- */

/* The events of a file that a report uses, or NULL.  The names point into the file's object. */
struct events {
    const char *rise[N_AXES];
    const char *end[N_AXES];
    const char *origin;
    const char *flops;
    const char *unfit; /* bytes that are of no use */
    bool has_bytes;
    bool is_once;
};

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
    if (is_delta && !name.is_part)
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

static int read_nesting(const char *file, const json_t *calls, const json_t *entry,
                        struct call *call)
{
    for (int depth = 1; (entry = json_object_get(calls, text_at(entry, "parent_region_id")));
         depth++) {
        if (depth == MAX_NESTING)
            return FAIL(EXIT_BAD_INPUT, "'%s' has regions nested over %d deep, the limit", file,
                        MAX_NESTING);
        call->is_outermost = false;
        call->is_recursive |= strcmp(text_at(entry, "name"), call->region) == 0;
    }
    return EXIT_YES;
}

/* A call is never split: one that lies across an end of the window makes its region partial. */
static void add_recorded_call(struct rank_reader *reader, struct call *call)
{
    const struct span *life = &reader->life, *window = &reader->window;
    const struct span time =
        call->is_stamped
            ? (struct span){call->end[AXIS_TIME] - call->rise[AXIS_TIME], call->end[AXIS_TIME]}
            : *life;

    if (time.from < life->from || time.to > life->to) {
        reader->has_stranger = call->is_missed = true;
    } else if (time.to <= window->from || time.from >= window->to) {
        return;
    } else if (time.from < window->from || time.to > window->to) {
        reader->has_cut_call = call->is_missed = true;
        call->flops = NAN;
    }
    regions_add_call(&reader->regions, call);
}

static int compare_keys(const void *a, const void *b)
{
    return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

/* Returns an object's values as a new array, by their numbers, which a tool may have sorted as
 * text. */
static json_t *in_order(json_t *object)
{
    const char **keys = allocate(json_object_size(object) * sizeof(*keys));
    json_t *values = json_array();
    size_t n = 0;

    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at))
        keys[n++] = json_object_iter_key(at);
    qsort((void *)keys, n, sizeof(*keys), compare_keys);
    for (size_t i = 0; i < n; i++)
        json_array_append(values, json_object_get(object, keys[i]));
    free((void *)keys);
    return values;
}

/* A thread that does not own the :once events reads 0 throughout, which no node's DRAM does. */
static bool has_seen_bytes(const struct events *events, const json_t *entries)
{
    const json_t *entry = NULL;

    FOR_EACH (entry, entries)
        for (size_t i = 0; i < N_DIRECTIONS; i++)
            if (count_of(entry, events->rise[i]) > 0)
                return true;
    return false;
}

static int take_call(struct rank_reader *reader, const char *file, const struct events *events,
                     const json_t *calls, const json_t *entry, struct call call)
{
    const int64_t flops = count_of(entry, events->flops);

    call.region = json_string_value(json_object_get(entry, "name"));
    call.flops = flops == UNKNOWN ? NAN : (long double)flops;
    call.rise[AXIS_TIME] = count_of(entry, "real_time_nsec");
    if (!call.region || call.rise[AXIS_TIME] == UNKNOWN)
        return FAIL(
            EXIT_BAD_INPUT,
            "'%s' has a region without a name or a time, unlike the files of PAPI 7.0 to 7.2",
            file);
    for (size_t i = 0; i < N_DIRECTIONS; i++) {
        call.rise[i] = count_of(entry, events->rise[i]);
        call.is_missed |= events->rise[i] && call.rise[i] == UNKNOWN;
    }
    if (read_nesting(file, calls, entry, &call) != EXIT_YES)
        return EXIT_BAD_INPUT;
    if (reader->is_recorded) {
        read_stamps(events, entry, &call);
        add_recorded_call(reader, &call);
    } else {
        regions_add_call(&reader->regions, &call);
    }
    return EXIT_YES;
}

/* A process's threads own :once events one after the other, so they have one origin. */
static int take_thread(struct rank_reader *reader, const char *file, const struct events *events,
                       json_t *calls, bool *has_owner)
{
    json_t *entries = in_order(calls);
    const bool is_owner = events->is_once && has_seen_bytes(events, entries);
    const struct call call = {
        .thread = ++reader->n_threads,
        .origin = events->is_once ? -(int64_t)reader->n_files : (int64_t)reader->n_threads,
        .is_outermost = true,
        .is_missed = !events->has_bytes || (events->is_once && !is_owner),
    };
    int status = EXIT_YES;

    for (size_t i = 0; i < json_array_size(entries) && status == EXIT_YES; i++)
        status = take_call(reader, file, events, calls, json_array_get(entries, i), call);
    json_decref(entries);
    *has_owner |= is_owner;
    return status;
}

int rank_file_take(struct rank_reader *reader, const char *file, const json_t *object)
{
    const struct events events = events_of(object, reader->flops ? reader->flops : DEFAULT_FLOPS);

    if (events.unfit && !events.has_bytes)
        return FAIL(EXIT_BAD_INPUT,
                    "'%s' has '%s', which is not the whole node's traffic in a region; count it "
                    "without '=instant', and with no qualifier but ':once'",
                    file, events.unfit);
    reader->n_files++;
    reader->n_with_bytes += events.has_bytes;
    reader->n_with_once += events.is_once;
    reader->has_flops |= events.flops != NULL;

    json_t *threads = in_order(json_object_get(object, "threads"));
    bool has_owner = false;
    int status = EXIT_YES;

    for (size_t i = 0; i < json_array_size(threads) && status == EXIT_YES; i++)
        status = take_thread(reader, file, &events,
                             json_object_get(json_array_get(threads, i), "regions"), &has_owner);
    json_decref(threads);
    reader->n_owners += has_owner;
    return status;
}
