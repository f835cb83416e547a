/* SPDX-License-Identifier: BSD-3-Clause */
#include "report/part_file.h"

#include <errno.h>
#include <math.h>
#include <string.h>

enum {
    MAX_LINE = 1 << 20,
    MAX_SAMPLES = INT32_MAX, /* of a function in an interval */
};

struct part {
    struct run *run;
    struct node *node;
    struct part_sums *sums;
    int64_t start;
    int64_t time; /* of the last interval's end, from the start */
    bool has_ended;

    enum direction directions[N_DIRECTIONS];
    size_t n_directions;
    int socket_ids[MAX_SOCKETS];
    size_t n_sockets;
    struct traffic *sockets;

    size_t *functions; /* their positions, by ID */
    size_t n_functions;
    struct sampled_interval last; /* it waits for the lines that follow it */
    bool is_last_reported;
    size_t next_to_end; /* where in the ranks a search begins */
};

/* ---- Lines and fields ---- */

/* Returns the next whole line, which the next call overwrites; or NULL. */
static char *next_line(FILE *file, bool *is_too_long)
{
    static char line[MAX_LINE + 2];
    const size_t length = fgets_unlocked(line, sizeof(line), file) ? strlen(line) : 0;

    *is_too_long = length > MAX_LINE;
    return length > 0 && !*is_too_long && line[length - 1] == '\n' ? line : NULL;
}

/* Takes the next field, and returns it if it is a number up to `most`; or else UNKNOWN. */
static int64_t take_number(char **at, int64_t most)
{
    char *start = *at + strspn(*at, " ");

    if (*start < '0' || *start > '9')
        return UNKNOWN;

    const unsigned long long number = strtoull(start, at, 10);

    return number <= (uint64_t)most && strchr(" \r\n", **at) ? (int64_t)number : UNKNOWN;
}

/* Takes a character that starts the next field, if it is this one. */
static bool take_mark(char **at, char mark)
{
    *at += strspn(*at, " ");
    if (**at != mark)
        return false;
    ++*at;
    return true;
}

static json_t *take_text(const char *at)
{
    json_t *text = json_loads(at, JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK, NULL);

    if (json_is_string(text))
        return text;
    json_decref(text);
    return NULL;
}

/* ---- Intervals ---- */

static bool take_socket(const struct part *part, char **at, double seconds, struct traffic *socket)
{
    long double bytes[N_DIRECTIONS] = {NAN, NAN, NAN};
    bool is_estimated = false, is_lost = false;

    for (size_t i = 0; i < part->n_directions; i++) {
        if (take_mark(at, '-')) {
            is_lost = true;
            continue;
        }
        is_estimated |= take_mark(at, '~');

        const int64_t count = take_number(at, INT64_MAX);

        if (count == UNKNOWN)
            return false;
        bytes[part->directions[i]] = (long double)count;
    }
    *socket = is_lost ? (struct traffic){.n_nodes = 0} : traffic_of(bytes, seconds);
    socket->is_estimated = is_estimated;
    return true;
}

static void flush_interval(struct part *part)
{
    if (part->is_last_reported)
        attribution_add_interval(&part->run->attribution, &part->last);
    part->is_last_reported = false;
    part->last.has_alternation = false;
    part->last.n_hits = 0;
}

/* If one socket was not counted, the node was not: its bandwidth would be neither sum nor bound. */
static bool take_interval(struct part *part, char *at)
{
    const int64_t time = take_number(&at, MAX_NS);
    const double seconds = (double)(time - part->time) / 1e9;
    struct interval interval = {
        .socket_ids = part->socket_ids, .sockets = part->sockets, .n_sockets = part->n_sockets};

    if (time < part->time || part->n_sockets == 0)
        return false;
    for (size_t i = 0; i < part->n_sockets; i++) {
        if (!take_socket(part, &at, seconds, &part->sockets[i]))
            return false;
        traffic_append(&interval.whole, &part->sockets[i]);
    }
    interval.time = (struct span){part->start + part->time, part->start + time};
    interval.whole.seconds = seconds;
    if (interval.whole.is_partial)
        interval.whole.n_nodes = interval.n_sockets = 0;
    flush_interval(part);
    part->time = time;
    part->is_last_reported = node_add_interval(part->run, part->node, &interval);
    part->last.time = interval.time;
    part->last.traffic = interval.whole;
    part->last.is_near_peak = is_near_peak(&interval);
    return true;
}

/* ---- Functions ---- */

static void add_hits(struct part *part, size_t function, int64_t samples)
{
    struct sampled_interval *last = &part->last;

    if (samples > 0 && last->n_hits <= part->n_functions)
        last->hits[last->n_hits++] = (struct hits){function, samples};
}

/* An interval names each ID at most once, and has one more entry for its lost samples. */
static void add_id(struct part *part, size_t function)
{
    part->functions = grow(part->functions, part->n_functions, sizeof(*part->functions));
    part->last.hits = grow(part->last.hits, part->n_functions, 2 * sizeof(*part->last.hits));
    part->functions[part->n_functions++] = function;
}

static bool take_samples(struct part *part, char *at)
{
    const int64_t n_lost = take_number(&at, MAX_SAMPLES);

    add_hits(part, ROW_UNNAMED, n_lost);
    while (n_lost != UNKNOWN && at[strspn(at, " \r")] != '\n') {
        const int64_t id = take_number(&at, (int64_t)part->n_functions - 1);
        const int64_t samples = take_number(&at, MAX_SAMPLES);

        if (id == UNKNOWN || samples == UNKNOWN)
            return false;
        add_hits(part, part->functions[id], samples);
    }
    return n_lost != UNKNOWN;
}

static bool take_name(struct part *part, char *at)
{
    json_t *name = take_number(&at, INT32_MAX) == (int64_t)part->n_functions ? take_text(at) : NULL;

    if (!name)
        return false;
    add_id(part, attribution_find(&part->run->attribution, json_string_value(name)));
    json_decref(name);
    return true;
}

static bool take_period(struct part *part, char *at)
{
    part->last.period = (double)take_number(&at, MAX_NS) / 1e9;
    part->sums->has_sampler = true;
    return part->last.period > 0;
}

static bool take_reason(struct part *part, const char *at, bool is_of_samples)
{
    json_t *reason = take_text(at);

    if (!reason)
        return false;
    if (is_of_samples && !part->sums->lacks_samples)
        note(part->run, "#samples", "Functions are missing on %s: %s.", node_name(part->node),
             json_string_value(reason));
    if (!is_of_samples && part->is_last_reported)
        node_mark_partial(part->node, json_string_value(reason));
    part->sums->lacks_samples |= is_of_samples;
    json_decref(reason);
    return true;
}

/* ---- Ranks ---- */

static bool take_join(struct part_sums *sums, char *at)
{
    const int64_t time = take_number(&at, MAX_NS);
    const int64_t id = take_number(&at, MAX_RANKS - 1);

    if (time == UNKNOWN || id == UNKNOWN)
        return false;
    sums->ranks = grow(sums->ranks, sums->n_ranks, sizeof(*sums->ranks));
    sums->ranks[sums->n_ranks++] = (struct recorded_rank){.id = (int)id, .status = UNKNOWN};
    return true;
}

static bool take_exit(struct part *part, char *at)
{
    const struct part_sums *sums = part->sums;
    const int64_t time = take_number(&at, MAX_NS);
    const int64_t id = take_number(&at, MAX_RANKS - 1);
    const int64_t status = take_mark(&at, '-') ? UNKNOWN : take_number(&at, INT32_MAX);
    const int64_t has_regions = take_number(&at, 1);

    for (size_t n = 0; n < sums->n_ranks && time != UNKNOWN && has_regions != UNKNOWN; n++) {
        struct recorded_rank *rank = &sums->ranks[part->next_to_end++ % sums->n_ranks];

        if (rank->id == id && rank->status == UNKNOWN) {
            *rank = (struct recorded_rank){rank->id, (int)status, has_regions == 1};
            return true;
        }
    }
    return false;
}

static bool take_end(struct part *part, char *at)
{
    const int64_t time = take_number(&at, MAX_NS);
    const int64_t busy = take_number(&at, INT64_MAX);
    const int64_t own = take_number(&at, INT64_MAX);

    part->sums->busy_seconds += busy == UNKNOWN ? NAN : (double)busy / 1e9;
    part->sums->own_seconds += own == UNKNOWN ? NAN : (double)own / 1e9;
    if (time != UNKNOWN && part->n_sockets == 0)
        put_number(part->node->facts, "seconds", (double)time / 1e9);
    part->has_ended = time != UNKNOWN;
    return part->has_ended;
}

/* ---- A part ---- */

/* Returns false if the line is damaged. */
static bool take_line(struct part *part, char *line)
{
    switch (line[0]) {
    case 'i':
        return take_interval(part, line + 1);
    case 's':
        return take_samples(part, line + 1);
    case 'a':
        part->last.has_alternation = true;
        return true;
    case 'f':
        return take_name(part, line + 1);
    case 'p':
        return take_period(part, line + 1);
    case 'u':
    case 'w':
        return take_reason(part, line + 1, line[0] == 'u');
    case 'j':
        return take_join(part->sums, line + 1);
    case 'x':
        return take_exit(part, line + 1);
    case 'e':
        return take_end(part, line + 1);
    default:
        return (line[0] >= 'a' && line[0] <= 'z') || line[strspn(line, " \r")] == '\n';
    }
}

static void take_layout(struct part *part, const json_t *header)
{
    const json_t *value = NULL;
    struct traffic_name name;

    FOR_EACH (value, json_object_get(header, "events"))
        if (value_at < N_DIRECTIONS && json_is_string(value) &&
            traffic_name_parse(json_string_value(value), &name))
            part->directions[part->n_directions++] = name.direction;
    FOR_EACH (value, json_object_get(header, "sockets"))
        if (value_at < MAX_SOCKETS)
            part->socket_ids[part->n_sockets++] = (int)json_integer_value(value);
    part->sockets = allocate(part->n_sockets * sizeof(*part->sockets));
    add_id(part, ROW_UNNAMED);
}

static void take_lines(struct part *part, FILE *file, struct memctl_text *fault)
{
    bool is_too_long = false;
    char *line = next_line(file, &is_too_long);
    size_t number = 1;

    while (line && (number++, line = next_line(file, &is_too_long)) && take_line(part, line))
        continue;
    if (ferror(file))
        memctl_text_add(fault, "cannot be read: %s", strerror(errno));
    else if (is_too_long)
        memctl_text_add(fault, "has over 1 MiB in line %zu, the limit", number);
    else if (line)
        memctl_text_add(fault, "is damaged in line %zu", number);
    else if (!part->has_ended)
        memctl_text_add(fault, "is cut off after %.1f s", (double)part->time / 1e9);
}

void part_read(struct run *run, struct node *node, const char *path, const json_t *header,
               struct part_sums *sums)
{
    struct part part = {
        .run = run, .node = node, .sums = sums, .start = parse_time(text_at(header, "start"))};
    FILE *file = fopen(path, "re");
    MEMCTL_TEXT(fault, 256);

    take_layout(&part, header);
    if (file) {
        take_lines(&part, file, &fault);
        fclose(file);
    } else {
        memctl_text_add(&fault, "cannot be read: %s", strerror(errno));
    }
    flush_interval(&part);
    node_end_stretch(run, node, NULL);
    if (*text_at(header, "error"))
        node_mark_partial(node, text_at(header, "error"));
    if (fault.length > 0) {
        sums->own_seconds = NAN;
        if (part.start + part.time < node_excerpt(run, node).to)
            node_mark_cut_off(run, node, path, fault.data);
    }
    free(part.sockets);
    free(part.functions);
    free(part.last.hits);
}

json_t *part_header(const char *path)
{
    FILE *file = fopen(path, "re");
    bool is_too_long = false;
    const char *line = file ? next_line(file, &is_too_long) : NULL;
    json_t *header = line && strchr(line, '{') ? json_loads(strchr(line, '{'), 0, NULL) : NULL;

    if (file)
        fclose(file);
    if (number_at(header, "memctl_recording") > 0)
        return header;
    json_decref(header);
    return NULL;
}

int64_t part_length(const char *path)
{
    FILE *file = fopen(path, "re");
    bool is_too_long = false;
    int64_t length = 0;

    for (char *line = NULL; file && (line = next_line(file, &is_too_long));) {
        const int64_t time = strchr("ijxe", *line++) ? take_number(&line, MAX_NS) : UNKNOWN;

        length = time > length ? time : length;
    }
    if (file)
        fclose(file);
    return length;
}
