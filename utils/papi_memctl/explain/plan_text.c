/* SPDX-License-Identifier: BSD-3-Clause */
#include "explain/plan_text.h"

#include "explain/encoding.h"

static void print_locations(const json_t *box)
{
    const json_t *location = NULL;
    json_int_t last_socket = MEMCTL_ANY;

    if (json_is_true(json_object_get(box, "everywhere"))) {
        printf("  On every %s:\n", text_at(box, "label"));
        return;
    }
    printf("  On %s", text_at(box, "label"));
    FOR_EACH (location, json_object_get(box, "places")) {
        const json_int_t socket = json_integer_value(json_object_get(location, "socket"));

        if (location_at > 0 && socket != last_socket)
            printf(" of socket %lld and", last_socket);
        else if (location_at > 0)
            putchar(',');
        printf(" %lld", json_integer_value(json_object_get(location, "channel")));
        last_socket = socket;
    }
    printf(" of socket %lld:\n", last_socket);
}

static void print_box(const json_t *box)
{
    const json_t *counter = NULL;
    const char *name = NULL;
    const json_t *value = NULL;

    print_locations(box);
    FOR_EACH (counter, json_object_get(box, "counters")) {
        MEMCTL_TEXT(events, TEXT_SIZE);

        add_joined(&events, json_object_get(counter, "events"), ", ");
        if (json_is_true(json_object_get(counter, "carrier")))
            memctl_text_add(&events, "(a carrier, which makes the kernel write a register)");
        print_wrapped(
            stdout,
            printf("    counter %lld", json_integer_value(json_object_get(counter, "counter"))), 16,
            events.data);
        printf("%18s%s\n", "", text_at(counter, "encoding"));
    }
    json_object_foreach (json_object_get(box, "registers"), name, value)
        printf("    register    %s = %s\n", name, json_string_value(value));
}

static void print_perf(const json_t *pass)
{
    const json_t *events = NULL;

    if (*text_at(pass, "perf"))
        printf("  With perf:\n    perf stat -a -e '%s'\n", text_at(pass, "perf"));
    FOR_EACH (events, json_object_get(pass, "perf_by_socket"))
        if (json_is_string(events))
            printf("  With perf, in its lines for socket %zu:\n    perf stat -a --per-socket -e "
                   "'%s'\n",
                   events_at, json_string_value(events));
}

static void print_verdict(const json_t *result)
{
    const size_t n_passes = json_array_size(json_object_get(result, "passes"));
    const bool can_multiplex = json_is_true(json_object_get(result, "can_multiplex"));

    if (json_is_true(json_object_get(result, "fits"))) {
        printf("Fits in one pass on %s.\n", text_at(result, "controller"));
        if (json_is_true(json_object_get(result, "channels_share_counters")))
            puts("A socket's channels share their counters; where they must take turns, the "
                 "values are estimates.");
        return;
    }
    printf("Does not fit in one pass on %s:\n", text_at(result, "controller"));
    print_wrapped(stdout, 0, 2, text_at(json_object_get(result, "conflict"), "reason"));
    if (n_passes > 0)
        printf("\n%s %zu passes, %s.\n",
               can_multiplex ? "Multiplexed, it takes" : "In separate runs, it takes", n_passes,
               json_is_true(json_object_get(result, "optimal"))
                   ? "which is the fewest possible"
                   : "the best found before the search was cut short");
}

void plan_print(const json_t *result)
{
    const json_t *passes = json_object_get(result, "passes");
    const json_t *pass = NULL;
    const json_t *box = NULL;

    print_verdict(result);
    FOR_EACH (pass, passes) {
        putchar('\n');
        if (json_array_size(passes) > 1)
            printf("Pass %zu\n", pass_at + 1);
        FOR_EACH (box, json_object_get(pass, "boxes"))
            print_box(box);
        print_perf(pass);
    }
}
