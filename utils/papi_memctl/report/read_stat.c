/* SPDX-License-Identifier: BSD-3-Clause */
/* Reads the records of `stat --json` into nodes. */
#include <math.h>
#include <string.h>

#include "report/readers.h"

/* ---- Values ---- */

/* Returns the socket whose sum a value is; UNKNOWN for the machine's; or less for a finer part's.
 */
static double place_of(const json_t *value)
{
    static const char *const finer[] = {"channel", "die", "node", "memory"};
    const json_t *socket = json_object_get(value, "socket");

    for (size_t i = 0; i < MEMCTL_COUNT(finer); i++)
        if (json_object_get(value, finer[i]) && !json_is_null(json_object_get(value, finer[i])))
            return -INFINITY;
    return json_is_number(socket) ? json_number_value(socket) : UNKNOWN;
}

static long double bytes_of(const json_t *value, const struct traffic_name *name, double seconds)
{
    const json_t *number = json_object_get(value, "value");

    if (!json_is_number(number) || json_number_value(number) < 0)
        return NAN;
    if (name->is_rate)
        return roundl((long double)json_number_value(number) * seconds);
    return json_is_integer(number) ? (long double)json_integer_value(number)
                                   : json_number_value(number);
}

/* Reads the traffic of a place.  Returns whether the record has any bytes there. */
static bool read_traffic(const json_t *record, int place, struct traffic *traffic)
{
    const double seconds = number_at(record, "seconds");
    const json_t *value = NULL;
    long double bytes[N_DIRECTIONS] = {NAN, NAN, NAN};
    bool is_named[N_DIRECTIONS] = {false};
    bool is_estimated = false;

    FOR_EACH (value, json_object_get(record, "values")) {
        struct traffic_name name;

        if (place_of(value) != place || !traffic_name_parse(text_at(value, "name"), &name) ||
            name.is_subset || (name.is_rate && is_named[name.direction]))
            continue;
        is_named[name.direction] = true;
        bytes[name.direction] = bytes_of(value, &name, seconds);
        is_estimated |= has_status(value, "estimated");
    }
    *traffic = traffic_of(bytes, seconds);
    traffic->is_estimated = is_estimated;
    for (size_t i = 0; i < N_DIRECTIONS; i++)
        if (is_named[i] && isnan(bytes[i]))
            *traffic = (struct traffic){.n_nodes = 0};
    return is_named[BYTES_READ] || is_named[BYTES_WRITTEN] || is_named[BYTES_IN_ALL];
}

/* A record's traffic, with room for its sockets. */
struct values {
    struct interval interval;
    int ids[MAX_SOCKETS];
    struct traffic sockets[MAX_SOCKETS];
};

static void read_sockets(const json_t *record, struct values *values)
{
    const json_t *value = NULL;
    size_t n = 0;

    FOR_EACH (value, json_object_get(record, "values")) {
        const double id = place_of(value);
        size_t at = 0;

        while (at < n && values->ids[at] != id)
            at++;
        if (id >= 0 && id <= INT32_MAX && id == floor(id) && at == n && n < MAX_SOCKETS) {
            values->ids[n] = (int)id;
            n += read_traffic(record, (int)id, &values->sockets[n]);
        }
    }
    values->interval.n_sockets = n;
    values->interval.socket_ids = values->ids;
    values->interval.sockets = values->sockets;
}

static int read_values(const char *file, const json_t *record, bool is_total, struct values *values)
{
    const char *date = text_at(record, "start");
    const int64_t start = *date ? parse_time(date) : 0;
    const double seconds = number_or_nan(record, "seconds");
    const double end = is_total ? seconds : number_or_nan(record, "time");

    if (start == UNKNOWN)
        return FAIL(EXIT_BAD_INPUT, "'%s' starts at '%s', which is no ISO 8601 time with a zone",
                    file, date);
    if (!(seconds >= 0 && end >= seconds && end < (double)MAX_NS / 1e9))
        return FAIL(EXIT_BAD_INPUT, "'%s' has a record without a valid 'seconds' and 'time'", file);
    if (!read_traffic(record, UNKNOWN, &values->interval.whole) && !*text_at(record, "error"))
        return FAIL(EXIT_BAD_INPUT,
                    "'%s' does not have the bytes of the whole node; run stat without -e and -M, "
                    "or add '-M bandwidth'",
                    file);
    values->interval.time =
        (struct span){start + llround((end - seconds) * 1e9), start + llround(end * 1e9)};
    read_sockets(record, values);
    return EXIT_YES;
}

/* ---- Records ---- */

bool stat_recognise(const json_t *object)
{
    const char *type = text_at(object, "type");

    return (strcmp(type, "total") == 0 || strcmp(type, "interval") == 0 ||
            strcmp(type, "summary") == 0) &&
           json_is_array(json_object_get(object, "values"));
}

static bool differ_in(const json_t *a, const json_t *b, const char *key)
{
    return strcmp(text_at(a, key), text_at(b, key)) != 0;
}

static void cut_off(struct stat_reader *reader, struct node *node, const char *file)
{
    node_end_stretch(reader->run, node, NULL);
    if (node->life.to < node_excerpt(reader->run, node).to)
        node_mark_cut_off(reader->run, node, file, "is cut off before its totals");
}

static struct node *node_at(const struct stat_reader *reader, const json_t *position)
{
    return position ? &reader->run->nodes[json_integer_value(position)] : NULL;
}

static int refuse_repeat(const struct node *node, const char *file)
{
    return FAIL(EXIT_BAD_INPUT, "'%s' has the node '%s' a second time; the first is in '%s'", file,
                node_name(node), node->file);
}

/* Adds the ranks of a node's later record.  Returns false unless it names them, and all are new. */
static bool take_late_ranks(struct node *node, const json_t *record)
{
    json_t *known = json_object_get(node->facts, "local_ranks");
    json_t *late = json_object_get(record, "local_ranks");
    const json_t *rank = NULL, *other = NULL;

    FOR_EACH (rank, late)
        FOR_EACH (other, known)
            if (json_equal(rank, other))
                return false;
    return json_array_size(late) > 0 && json_array_extend(known, late) == 0;
}

/*
 * Finds the node of a record, and opens a stretch if none is.  A host has a second stretch only if
 * a rank of the same job came late.  Records without a host continue the file's open node.
 */
static int find_node(struct stat_reader *reader, const char *file, const json_t *record,
                     struct node **found)
{
    const char *host = text_at(record, "host");
    const json_t *open = json_object_get(reader->open, host);
    struct node *node = node_at(reader, *host ? json_object_get(reader->index, host) : open);
    const char *start = text_at(record, "start");

    *found = node;
    if (open && !differ_in(node->facts, record, "job") &&
        strcmp(start, text_at(node->facts, "last_start")) == 0)
        return EXIT_YES;
    if (node && (!*text_at(record, "job") || !json_object_get(node->facts, "local_ranks") ||
                 differ_in(node->facts, record, "job") ||
                 strcmp(start, text_at(node->facts, "last_start")) == 0))
        return refuse_repeat(node, file);
    if (open)
        cut_off(reader, node, file);
    if (!node)
        node = *found = run_add_node(reader->run, file, json_copy((json_t *)record));
    json_object_del(node->facts, "values");
    json_object_del(node->facts, "type");
    put_text(node->facts, "last_start", start);
    put(reader->index, host, json_integer(node - reader->run->nodes));
    put(reader->open, host, json_integer(node - reader->run->nodes));
    return EXIT_YES;
}

/* Without --once, a record is of one rank. */
static void take_facts(struct node *node, const json_t *record)
{
    const double status =
        fmax(number_or_nan(node->facts, "exit_status"), number_or_nan(record, "exit_status"));
    const double n_ranks =
        number_at(node->facts, "seen_ranks") + fmax(1, number_at(record, "ranks"));

    json_object_update_missing(node->facts, (json_t *)record);
    json_object_del(node->facts, "values");
    put_count(node->facts, "exit_status", status);
    put_count(node->facts, "seen_ranks", n_ranks);
    if (json_object_get(record, "ranks"))
        put_count(node->facts, "ranks", n_ranks);
    if (*text_at(record, "error"))
        node_mark_partial(node, text_at(record, "error"));
    put_number(node->facts, "other_cpu_share",
               fmax(number_or_nan(node->facts, "other_cpu_share"),
                    number_or_nan(record, "other_cpu_share")));
}

int stat_take(struct stat_reader *reader, const char *file, const json_t *record)
{
    static struct values values;
    struct run *run = reader->run;
    const bool is_total = strcmp(text_at(record, "type"), "total") == 0;
    struct node *node = NULL;

    if (strcmp(text_at(record, "type"), "summary") == 0)
        return EXIT_YES;
    if (number_at(record, "run") > 1)
        return FAIL(EXIT_BAD_INPUT,
                    "'%s' holds the repeated runs of 'stat -r', and a report is of one run", file);
    if (read_values(file, record, is_total, &values) != EXIT_YES ||
        find_node(reader, file, record, &node) != EXIT_YES)
        return EXIT_BAD_INPUT;
    if (*text_at(record, "start") && (run->start == 0 || values.interval.time.from < run->start))
        run->start = values.interval.time.from;
    if (!is_total) {
        node_add_interval(run, node, &values.interval);
        return EXIT_YES;
    }
    if (run_has_excerpt(run) && node->life.to == 0 && is_counted(&values.interval.whole))
        return FAIL(EXIT_BAD_INPUT,
                    "'%s' has no intervals for --from and --to; use 'record', or 'stat -I'", file);
    if (json_object_get(node->facts, "seen_ranks") && !take_late_ranks(node, record))
        return refuse_repeat(node, file);
    node_end_stretch(run, node, &values.interval);
    take_facts(node, record);
    run->is_partial |= json_is_true(json_object_get(record, "lacks_nodes"));
    json_object_del(reader->open, text_at(record, "host"));
    return EXIT_YES;
}

void stat_end_file(struct stat_reader *reader, const char *file, bool is_cut_off)
{
    struct run *run = reader->run;
    const char *host = NULL;
    const json_t *position = NULL;

    json_object_foreach (reader->open, host, position)
        cut_off(reader, node_at(reader, position), file);
    /* The lost record may be another node's. */
    if (is_cut_off && json_object_size(reader->open) == 0)
        node_mark_cut_off(run, run_add_node(run, file, json_object()), file, "is empty or cut off");
    json_object_clear(reader->open);
}
