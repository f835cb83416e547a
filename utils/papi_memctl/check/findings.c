/* SPDX-License-Identifier: BSD-3-Clause */
#include "check/findings.h"

#include <math.h>
#include <string.h>

static const char *const balance_names[] = {[EVEN] = "even", [IDLE] = "idle", [UNEVEN] = "uneven"};

const char *check_verdict_name(enum verdict verdict)
{
    static const char *const names[] = {
        [PASSED] = "pass", [TOO_BUSY] = "too busy", [FAILED] = "fail"};

    return names[verdict];
}

enum verdict check_verdict_of(const struct findings *findings)
{
    const bool has_fault = findings->has_uneven_channel || findings->has_misplaced_socket;

    return findings->loops == PASSED && has_fault ? FAILED : findings->loops;
}

json_t *check_events(const struct selection *selection)
{
    json_t *events = json_object();

    for (size_t i = 0; i < selection->n_requests; i++) {
        MEMCTL_TEXT(description, TEXT_SIZE);

        memctl_request_describe(selection->core, selection->requests[i], description.data,
                                description.size);
        put_text(events, memctl_request_info(selection->requests[i]).name, description.data);
    }
    return events;
}

static json_t *comparison(double measured, double expected, double error)
{
    return json_pack("{s:I, s:I, s:f}", "measured", (json_int_t)llround(measured), "expected",
                     (json_int_t)llround(expected), "error_percent", 100 * error);
}

json_t *check_row(int socket, const char *loop, const struct observation *observation,
                  const struct judgement *judgement)
{
    json_t *row = json_pack("{s:i, s:s}", "socket", socket, "kernel", loop);

    put(row, observation->has_only_total ? "total" : "read",
        comparison(observation->read, judgement->expected_read, judgement->read_error));
    if (!observation->has_only_total)
        put(row, "write",
            comparison(observation->written, observation->stored, judgement->write_error));
    put(row, "write_allocate",
        observation->stored > 0 ? json_real(judgement->allocated) : json_null());
    put(row, "background", json_integer(llround(observation->background)));
    put_text(row, "verdict", check_verdict_name(judgement->verdict));
    return row;
}

json_t *check_channel(struct memctl_location at, double share, enum balance balance)
{
    json_t *channel = json_pack("{s:i, s:f, s:s}", "channel", at.channel, "share", share, "balance",
                                balance_names[balance]);

    if (at.memory != MEMCTL_ANY)
        put_text(channel, "memory", memctl_memory_names[at.memory]);
    return channel;
}

/* ---- Text ---- */

enum {
    READ_COLUMN = 2,
    WRITTEN_COLUMN = 5,
};

static const struct column loop_columns[] = {
    {"socket", .width = 6},
    {"kernel", .width = 6, .is_left = true},
    [READ_COLUMN] = {"read", .width = 8, .unit = "B"},
    {"expected", .width = 8, .unit = "B"},
    {"error", .width = 7, .decimals = 1, .suffix = "%", .has_sign = true},
    [WRITTEN_COLUMN] = {"written", .width = 8, .unit = "B"},
    {"expected", .width = 8, .unit = "B"},
    {"error", .width = 7, .decimals = 1, .suffix = "%", .has_sign = true},
};

void check_print_start(const json_t *result)
{
    const json_t *note = NULL;

    printf("Machine:  %s (%s)\n", text_at(result, "controller"), text_at(result, "machine"));
    printf("          %s, %s, memctl %s\n", text_at(result, "cpu"), text_at(result, "kernel"),
           text_at(result, "version"));
    printf("Arrays:   3 of %.0f MiB, ", number_at(result, "array_bytes") / (1 << 20));
    if (number_at(result, "cache_bytes") > 0)
        printf("against a cache of %.0f KiB\n", number_at(result, "cache_bytes") / (1 << 10));
    else
        puts("against a cache of unknown size");
    FOR_EACH (note, json_object_get(result, "notes"))
        print_wrapped(stdout, printf("Note:"), 10, json_string_value(note));
    printf("Idle:     ");
    fflush(stdout);
}

struct columns check_print_floor(const json_t *result)
{
    static struct column of_total[WRITTEN_COLUMN];
    const json_t *idle = json_object_get(result, "idle");
    struct columns columns = {stdout, .at = loop_columns, .n = MEMCTL_COUNT(loop_columns)};
    MEMCTL_TEXT(rates, 64);

    if (json_object_get(idle, "total_bandwidth")) {
        add_scaled(&rates, number_at(idle, "total_bandwidth"), "B/s");
        memcpy(of_total, loop_columns, sizeof(of_total));
        of_total[READ_COLUMN].heading = "total";
        columns = (struct columns){stdout, .at = of_total, .n = MEMCTL_COUNT(of_total)};
    } else {
        add_scaled(&rates, number_at(idle, "read_bandwidth"), "B/s read, ");
        add_scaled(&rates, number_at(idle, "write_bandwidth"), "B/s written");
    }
    printf("%s\n\n", rates.data);
    columns_heading(&columns);
    return columns;
}

void check_print_step(struct columns *columns, int socket, const char *loop)
{
    columns_number(columns, socket);
    columns_text(columns, loop);
    fflush(stdout);
}

void check_print_row(struct columns *columns, const json_t *row, enum verdict verdict)
{
    static const char *const directions[] = {"total", "read", "write"};
    const json_t *allocated = json_object_get(row, "write_allocate");
    MEMCTL_TEXT(remark, 128);

    for (size_t i = 0; i < MEMCTL_COUNT(directions); i++) {
        const json_t *numbers = json_object_get(row, directions[i]);

        if (!numbers)
            continue;
        columns_value(columns, json_object_get(numbers, "measured"));
        columns_value(columns, json_object_get(numbers, "expected"));
        columns_value(columns, json_object_get(numbers, "error_percent"));
    }
    memctl_text_add(&remark, "%s", check_verdict_name(verdict));
    if (json_is_real(allocated) && json_real_value(allocated) < 1 && verdict == PASSED)
        memctl_text_add(&remark, " (%.0f%% of stores avoid write-allocate)",
                        100 * (1 - json_real_value(allocated)));
    columns_end_row(columns, remark.data);
    fflush(stdout);
}

void check_add_channel(struct memctl_text *list, struct memctl_location at, double share,
                       enum balance balance)
{
    const bool has_memory = at.memory != MEMCTL_ANY;

    memctl_text_list(list, "%s%s%d: %.1f%%", has_memory ? memctl_memory_names[at.memory] : "",
                     has_memory ? " " : "", at.channel, 100 * share);
    if (balance != EVEN)
        memctl_text_add(list, " (%s)", balance_names[balance]);
}

void check_print_channels(int socket, const char *list)
{
    print_wrapped(stdout, printf("Channels of socket %d: ", socket), 23,
                  list ? list : "not checked, since this process may use none of its CPUs");
}

static void add_conclusion(const struct findings *findings, double tolerance,
                           struct memctl_text *text)
{
    if (check_verdict_of(findings) == PASSED)
        memctl_text_add(text, "PASS: the counts are within %.0f%% of the known traffic.%s",
                        tolerance,
                        findings->has_idle_channel
                            ? " The idle channels are not verified; the sums suggest that "
                              "they have no memory, or belong to another NUMA node."
                            : "");
    else if (findings->loops == TOO_BUSY)
        memctl_text_add(text, "UNDECIDED: the machine is too busy to tell. Stop other programs, "
                              "and check again.");
    else if (findings->loops == FAILED)
        memctl_text_add(text,
                        "FAIL: the counts differ from the known traffic by over %.0f%%, twice in a "
                        "row. Please report this, with the output of 'papi_memctl check --json' "
                        "and 'papi_memctl doctor --json'.",
                        tolerance);
    else if (findings->has_misplaced_socket)
        memctl_text_add(text,
                        "FAIL: the sums are right, but a socket's traffic was counted on another. "
                        "Please report this, with the output of 'papi_memctl check --json'.");
    else
        memctl_text_add(text, "FAIL: the sums are right, but the channels are uneven. Unless their "
                              "memory differs in size, some count wrongly; please report this, "
                              "with the output of 'papi_memctl check --json'.");
}

void check_print_end(const json_t *result, const struct findings *findings)
{
    MEMCTL_TEXT(conclusion, TEXT_SIZE);

    add_conclusion(findings, number_at(result, "tolerance_percent"), &conclusion);
    putchar('\n');
    print_wrapped(stdout, 0, 0, conclusion.data);
}
