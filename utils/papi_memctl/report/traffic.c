/* SPDX-License-Identifier: BSD-3-Clause */
#include "report/traffic.h"

#include <math.h>
#include <string.h>

#include "common/names.h"

static const struct {
    const char *event, *metric;
    const char *bytes_key;
} directions[N_DIRECTIONS] = {
    [BYTES_READ] = {.event = "READ_BYTES", .metric = "read_bandwidth", .bytes_key = "read_bytes"},
    [BYTES_WRITTEN] = {.event = "WRITE_BYTES",
                       .metric = "write_bandwidth",
                       .bytes_key = "write_bytes"},
    [BYTES_IN_ALL] = {.event = "TOTAL_BYTES",
                      .metric = "total_bandwidth",
                      .bytes_key = "total_bytes"},
};

static void parse_qualifiers(const char *text, struct traffic_name *name)
{
    for (; *text == ':'; text = strchrnul(text + 1, ':')) {
        if (memctl_after(text, ":once"))
            name->is_once = true;
        else if (!memctl_after(text, ":group="))
            name->is_subset = true;
    }
}

bool traffic_name_parse(const char *text, struct traffic_name *name)
{
    text = without_component(text);
    for (enum direction direction = 0; direction < N_DIRECTIONS; direction++) {
        const char *rest = memctl_after(text, directions[direction].event);

        *name = (struct traffic_name){.direction = direction};
        if (rest && (*rest == '\0' || *rest == ':')) {
            parse_qualifiers(rest, name);
            return true;
        }
        name->is_rate = strcmp(text, directions[direction].metric) == 0;
        if (name->is_rate)
            return true;
    }
    return false;
}

struct traffic traffic_of(const long double bytes[N_DIRECTIONS], double seconds)
{
    const long double sum = bytes[BYTES_READ] + bytes[BYTES_WRITTEN];
    const struct traffic traffic = {
        .bytes = {bytes[BYTES_READ], bytes[BYTES_WRITTEN], isnan(sum) ? bytes[BYTES_IN_ALL] : sum},
        .seconds = seconds,
        .n_nodes = 1,
    };

    return isnan(traffic_size(&traffic)) ? (struct traffic){.n_nodes = 0} : traffic;
}

bool is_counted(const struct traffic *traffic)
{
    return traffic->n_nodes > 0;
}

long double traffic_size(const struct traffic *traffic)
{
    const long double *bytes = traffic->bytes;

    if (!isnan(bytes[BYTES_IN_ALL]))
        return bytes[BYTES_IN_ALL];
    return isnan(bytes[BYTES_READ]) ? bytes[BYTES_WRITTEN] : bytes[BYTES_READ];
}

void traffic_append(struct traffic *sum, const struct traffic *later)
{
    sum->is_partial |= later->is_partial || !is_counted(later);
    if (!is_counted(later))
        return;
    for (size_t i = 0; i < N_DIRECTIONS; i++)
        sum->bytes[i] += later->bytes[i];
    sum->seconds += later->seconds;
    sum->is_estimated |= later->is_estimated;
    if (!is_counted(sum)) {
        sum->peak = later->peak;
        sum->n_nodes = later->n_nodes;
    }
}

void traffic_add_node(struct traffic *sum, const struct traffic *node)
{
    const struct traffic before = *sum;

    traffic_append(sum, node);
    if (!is_counted(&before) || !is_counted(node))
        return;
    sum->seconds = fmax(before.seconds, node->seconds);
    sum->peak = before.peak > 0 && node->peak > 0 ? before.peak + node->peak : 0;
    sum->n_nodes += node->n_nodes;
}

void traffic_keep_larger(struct traffic *bound, const struct traffic *other)
{
    if (!is_counted(bound) || traffic_size(other) > traffic_size(bound))
        *bound = *other;
    bound->is_partial = true;
}

static const char *status_of(const struct traffic *traffic)
{
    if (!is_counted(traffic))
        return "not counted";
    if (traffic->is_partial)
        return "partial";
    return traffic->is_estimated ? "estimated" : "counted";
}

void traffic_put_bytes(json_t *row, const struct traffic *traffic)
{
    put_text(row, "status", status_of(traffic));
    put(row, "estimated", json_boolean(traffic->is_estimated));
    for (size_t i = 0; i < N_DIRECTIONS; i++)
        put_count(row, directions[i].bytes_key, is_counted(traffic) ? traffic->bytes[i] : NAN);
}

void traffic_put(json_t *row, const struct traffic *traffic)
{
    const double seconds = is_counted(traffic) ? traffic->seconds : NAN;

    traffic_put_bytes(row, traffic);
    put_number(row, "seconds", seconds);
    for (size_t i = 0; i < N_DIRECTIONS; i++)
        put_number(row, directions[i].metric, (double)traffic->bytes[i] / seconds);
    put_number(row, "peak_share", 100 * number_or_nan(row, "total_bandwidth") / traffic->peak);
}
