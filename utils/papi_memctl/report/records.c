/* SPDX-License-Identifier: BSD-3-Clause */
#include "report/records.h"

#include <limits.h>
#include <math.h>
#include <string.h>
#include <time.h>

/* ---- Values ---- */

/* Returns whether a value is the sum of a socket, or with MEMCTL_ANY of the machine. */
static bool is_sum_of(const json_t *value, int socket)
{
    static const char *const finer[] = {"channel", "die", "node", "memory"};
    const json_t *own = json_object_get(value, "socket");

    for (size_t i = 0; i < MEMCTL_COUNT(finer); i++)
        if (json_object_get(value, finer[i]) && !json_is_null(json_object_get(value, finer[i])))
            return false;
    return json_is_number(own) ? json_number_value(own) == socket : socket == MEMCTL_ANY;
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

/* Reads the traffic of a socket or the machine.  Returns whether the record has any bytes there. */
static bool read_traffic(const json_t *record, int socket, struct traffic *traffic)
{
    const json_t *value = NULL;
    bool is_named[N_DIRECTIONS] = {false};
    bool is_estimated = false;

    *traffic = traffic_unknown(number_at(record, "seconds"));
    FOR_EACH (value, json_object_get(record, "values")) {
        struct traffic_name name;

        if (!traffic_name_parse(text_at(value, "name"), &name) || name.is_part ||
            !is_sum_of(value, socket) || (name.is_rate && is_named[name.direction]))
            continue;
        is_named[name.direction] = true;
        traffic->bytes[name.direction] = bytes_of(value, &name, traffic->seconds);
        is_estimated |= strcmp(text_at(value, "status"), "estimated") == 0;
    }
    for (size_t i = 0; i < N_DIRECTIONS; i++)
        if (is_named[i] && isnan(traffic->bytes[i]))
            *traffic = traffic_unknown(traffic->seconds);
    traffic_complete(traffic);
    if (is_estimated && traffic->status == TRAFFIC_COUNTED)
        traffic->status = TRAFFIC_ESTIMATED;
    return is_named[BYTES_READ] || is_named[BYTES_WRITTEN] || is_named[BYTES_IN_ALL];
}

static bool has_socket(const struct node *node, int id)
{
    for (size_t i = 0; i < node->n_sockets; i++)
        if (node->sockets[i].id == id)
            return true;
    return false;
}

static void read_sockets(struct node *node, const json_t *record)
{
    const json_t *value = NULL;

    FOR_EACH (value, json_object_get(record, "values")) {
        const double id = number_or_nan(value, "socket");
        struct traffic traffic;

        if (id >= 0 && id <= INT_MAX && !has_socket(node, (int)id) &&
            read_traffic(record, (int)id, &traffic)) {
            node->sockets = grow(node->sockets, node->n_sockets, sizeof(*node->sockets));
            node->sockets[node->n_sockets++] = (struct node_socket){(int)id, traffic};
        }
    }
}

/* Returns an ISO 8601 time with a zone as seconds since 1970, or NaN. */
static double parse_time(const char *text)
{
    struct tm time = {0};
    char *rest = strptime(text, "%Y-%m-%dT%H:%M:%S", &time);
    const double fraction = rest && *rest == '.' ? strtod(rest, &rest) : 0;

    rest = rest ? strptime(rest, "%z", &time) : NULL;
    if (!rest || *rest != '\0')
        return NAN;

    const long offset = time.tm_gmtoff;

    return (double)(timegm(&time) - offset) + fraction;
}

/* ---- Records ---- */

bool node_lacks_ranks(const struct node *node)
{
    return number_or_nan(node->total, "ranks") < number_or_nan(node->total, "expected_ranks");
}

/* The other ranks may have run before the record began, or after it ended. */
static void mark_partial(struct node *node)
{
    traffic_mark_partial(&node->traffic);
    for (size_t i = 0; i < node->n_sockets; i++)
        traffic_mark_partial(&node->sockets[i].traffic);
}

static int take_total(struct node *node, const json_t *record)
{
    const bool has_bytes = read_traffic(record, MEMCTL_ANY, &node->traffic);
    const char *start = text_at(record, "start");

    node->total = json_copy((json_t *)record);
    json_object_del(node->total, "values");
    node->start = parse_time(start);
    if (*start && isnan(node->start))
        return FAIL(EXIT_BAD_INPUT, "'%s' starts at '%s', which is no ISO 8601 time with a zone",
                    node->file, start);
    if (!has_bytes && !*text_at(record, "error"))
        return FAIL(
            EXIT_BAD_INPUT,
            "'%s' does not have the bytes of the whole node; run stat without -e and -M, or "
            "add '-M bandwidth'",
            node->file);
    read_sockets(node, record);
    if (node_lacks_ranks(node))
        mark_partial(node);
    if (node->series.n_points == 0)
        series_add(&node->series,
                   (struct series_point){node->traffic.seconds,
                                         (double)node->traffic.bytes[BYTES_IN_ALL], NAN});
    return EXIT_YES;
}

static void take_interval(struct node *node, const json_t *record)
{
    struct traffic traffic;

    read_traffic(record, MEMCTL_ANY, &traffic);

    series_add(&node->series, (struct series_point){number_at(record, "time"),
                                                    (double)traffic.bytes[BYTES_IN_ALL], NAN});
}

static struct node *add_node(struct records *records, const char *file, const char *host)
{
    if (!records->index)
        records->index = json_object();
    if (*host)
        put(records->index, host, json_integer((json_int_t)records->n_nodes));
    records->nodes = grow(records->nodes, records->n_nodes, sizeof(*records->nodes));
    records->nodes[records->n_nodes] = (struct node){
        .file = must(strdup(file)),
        .host = *host ? must(strdup(host)) : NULL,
        .series = {.max_points = 512},
    };
    return &records->nodes[records->n_nodes++];
}

/* Returns the position of a host's node; without a host, of the file's unfinished one; or n_nodes.
 */
static size_t find_node(const struct records *records, const char *host)
{
    const size_t n = records->n_nodes;

    if (*host) {
        const json_t *position = json_object_get(records->index, host);

        return position ? (size_t)json_integer_value(position) : n;
    }
    if (n > records->first_of_file && !records->nodes[n - 1].host && !records->nodes[n - 1].total)
        return n - 1;
    return n;
}

static int refuse_repeat(const struct node *node, const char *file, const json_t *record)
{
    if (number_at(record, "run") > 1)
        return FAIL(EXIT_BAD_INPUT,
                    "'%s' holds the repeated runs of 'stat -r', and a report is of one run", file);
    return FAIL(EXIT_BAD_INPUT, "'%s' has the node '%s' a second time; the first is in '%s'", file,
                node->host, node->file);
}

bool records_recognise(const json_t *object)
{
    const char *type = text_at(object, "type");

    return (strcmp(type, "total") == 0 || strcmp(type, "interval") == 0 ||
            strcmp(type, "summary") == 0) &&
           json_is_array(json_object_get(object, "values"));
}

int records_take(struct records *records, const char *file, const json_t *record)
{
    const char *type = text_at(record, "type");
    const char *host = text_at(record, "host");

    if (strcmp(type, "summary") == 0)
        return EXIT_YES;
    if (!(number_or_nan(record, "seconds") >= 0))
        return FAIL(EXIT_BAD_INPUT, "'%s' has a record without a valid 'seconds'", file);

    const size_t at = find_node(records, host);
    struct node *node = at < records->n_nodes ? &records->nodes[at] : add_node(records, file, host);

    if (node->total || at < records->first_of_file)
        return refuse_repeat(node, file, record);
    if (strcmp(type, "total") == 0)
        return take_total(node, record);
    if (records->keeps_series)
        take_interval(node, record);
    return EXIT_YES;
}

int records_end_file(struct records *records, bool was_read_whole)
{
    const size_t first = records->first_of_file;

    records->first_of_file = records->n_nodes;
    for (size_t i = first; i < records->n_nodes && was_read_whole; i++)
        if (!records->nodes[i].total)
            return FAIL(
                EXIT_BAD_INPUT,
                "'%s' is cut off: it has intervals but no totals%s%s; was stat killed, or is "
                "it still running?",
                records->nodes[i].file, records->nodes[i].host ? " for " : "",
                records->nodes[i].host ? records->nodes[i].host : "");
    return EXIT_YES;
}

const char *node_label(const struct node *node)
{
    return node->host ? node->host : node->file;
}

void records_free(struct records *records)
{
    for (size_t i = 0; i < records->n_nodes; i++) {
        struct node *node = &records->nodes[i];

        free(node->file);
        free(node->host);
        json_decref(node->total);
        free(node->sockets);
        series_free(&node->series);
    }
    free(records->nodes);
    json_decref(records->index);
}
