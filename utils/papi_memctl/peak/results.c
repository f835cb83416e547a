/* SPDX-License-Identifier: BSD-3-Clause */
#include "peak/results.h"

#include <math.h>

#include "common/columns.h"

/* ---- JSON ---- */

static void raise_peak(json_t *entry, double bandwidth)
{
    put(entry, "peak_bandwidth", json_real(fmax(bandwidth, number_at(entry, "peak_bandwidth"))));
}

const json_t *results_add(json_t *results, const struct meter *meter, const struct loop *loop,
                          double traversed)
{
    const struct metered all = meter_at(meter, MEMCTL_EVERYWHERE);
    json_t *row = json_pack("{s:s, s:f}", "name", loop->name, "seconds", all.seconds);
    json_t *sockets = json_array();
    json_t *socket = NULL;

    FOR_EACH (socket, json_object_get(results, "sockets")) {
        const int number = (int)number_at(socket, "socket");
        const struct metered own = meter_at(meter, memctl_location_of(number, MEMCTL_ANY));
        const double bandwidth = (own.read + own.written) / own.seconds;

        json_array_append_new(
            sockets, json_pack("{s:i, s:f}", "socket", number, "total_bandwidth", bandwidth));
        raise_peak(socket, bandwidth);
    }
    put(row, "loaded_bytes", json_integer(llround(traversed * loop->n_loaded)));
    put(row, "stored_bytes", json_integer(llround(traversed * loop->n_stored)));
    put(row, "read_bytes", meter->has_only_total ? json_null() : json_integer(llround(all.read)));
    put(row, "write_bytes",
        meter->has_only_total ? json_null() : json_integer(llround(all.written)));
    put(row, "total_bytes", json_integer(llround(all.read + all.written)));
    put(row, "total_bandwidth", json_real((all.read + all.written) / all.seconds));
    put(row, "sockets", sockets);
    raise_peak(results, number_at(row, "total_bandwidth"));
    json_array_append_new(json_object_get(results, "loops"), row);
    return row;
}

/* ---- Text ---- */

/* Starts a row of the table, which has a column for each of these sockets. */
static struct columns start_row(const json_t *sockets, const char *label)
{
    const size_t n = json_array_size(sockets) + 3;
    struct column *at = allocate(n * sizeof(*at));
    struct columns columns = {stdout, .at = at, .n = n};

    at[0] = (struct column){.width = 6, .is_left = true};
    for (size_t i = 1; i < n; i++)
        at[i] = (struct column){.width = i + 1 < n ? 11 : 19, .unit = "B/s"};
    columns_text(&columns, label);
    return columns;
}

static void end_row(struct columns *columns)
{
    columns_end_row(columns, NULL);
    free((void *)columns->at);
    fflush(stdout);
}

static struct columns print_rates(const json_t *row, const char *label, const char *key)
{
    struct columns columns = start_row(json_object_get(row, "sockets"), label);
    const json_t *socket = NULL;

    FOR_EACH (socket, json_object_get(row, "sockets"))
        columns_value(&columns, json_object_get(socket, key));
    columns_value(&columns, json_object_get(row, key));
    return columns;
}

void results_print_start(const json_t *results)
{
    const json_t *socket = NULL;
    MEMCTL_TEXT(size, 32);

    add_scaled(&size, number_at(results, "array_bytes"), "B");
    printf("%s (%s): %.0f core%s, each with %d arrays of %s\n\n", text_at(results, "controller"),
           text_at(results, "machine"), number_at(results, "cores"),
           plural((size_t)number_at(results, "cores")), N_ARRAYS, size.data);

    struct columns columns = start_row(json_object_get(results, "sockets"), "loop");

    FOR_EACH (socket, json_object_get(results, "sockets")) {
        MEMCTL_TEXT(heading, 32);

        memctl_text_add(&heading, "socket %.0f", number_at(socket, "socket"));
        columns_text(&columns, heading.data);
    }
    columns_text(&columns, "all");
    columns_text(&columns, "loads and stores");
    end_row(&columns);
}

void results_print_loop(const json_t *row)
{
    struct columns columns = print_rates(row, text_at(row, "name"), "total_bandwidth");

    columns_number(&columns, (number_at(row, "loaded_bytes") + number_at(row, "stored_bytes")) /
                                 number_at(row, "seconds"));
    end_row(&columns);
}

void results_print_end(const json_t *results)
{
    struct columns columns = print_rates(results, "peak", "peak_bandwidth");

    end_row(&columns);
    print_sentences(json_object_get(results, "notes"));
}
