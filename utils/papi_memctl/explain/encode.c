/* SPDX-License-Identifier: BSD-3-Clause */
/* papi_memctl encode: from names to what perf takes. */
#include <stdlib.h>

#include "common/cli.h"
#include "explain/encoding.h"

static void add_counters(const struct memctl *core, const struct memctl_request *request,
                         uint8_t kind, const struct memctl_pass *pass, json_t *counters)
{
    for (size_t i = 0; i < pass->n_counters; i++) {
        json_t *counter = encoding_json(core, kind, pass->counters[i].words);

        put(counter, "weight", json_integer(memctl_request_weight(request, kind, pass, i)));
        put(counter, "carrier", json_boolean(pass->counters[i].is_carrier));
        json_array_append_new(counters, counter);
    }
}

static int add_kind(const struct memctl *core, const struct memctl_request *request, uint8_t kind,
                    json_t *counters, json_t *perf)
{
    const struct memctl_box_type *type = memctl_kind_at(core, kind)->type;
    struct memctl_pass pass;

    if (!memctl_request_fit(core, request, kind, &pass))
        return FAIL(EXIT_NO, "no %s can count %s; 'papi_memctl plan' says why", type->label,
                    memctl_request_info(request).name);
    if (pass.n_counters == 0)
        return EXIT_YES;
    add_counters(core, request, kind, &pass, counters);

    bool *is_chosen = allocate(memctl_info(core).n_boxes * sizeof(*is_chosen));

    for (size_t i = 0; i < memctl_info(core).n_boxes; i++)
        is_chosen[i] =
            memctl_box_at(core, i)->kind == kind && memctl_request_counts_on(core, request, i);
    if (type->pmu)
        encoding_add_perf(core, is_chosen, &pass, perf);
    free(is_chosen);
    return EXIT_YES;
}

static void add_notes(const struct memctl *core, const struct memctl_request *request,
                      json_t *notes)
{
    const struct memctl_request_info info = memctl_request_info(request);
    struct memctl_summand_info summand;
    MEMCTL_TEXT(note, TEXT_SIZE);

    if (info.is_time)
        memctl_text_add(&note, "it needs no counter");
    else if (!memctl_info(core).has_perf_driver)
        memctl_text_add(&note, "%s has no perf driver; these are its published numbers",
                        memctl_info(core).title);
    else if (info.is_local)
        memctl_text_add(&note, "perf chooses a socket with -C CPU, in place of -a");
    else if (info.at.socket != MEMCTL_ANY)
        memctl_text_add(&note,
                        "perf chooses a socket with -C CPU, or shows socket %d with "
                        "--per-socket",
                        info.at.socket);
    if (note.length > 0)
        add_once(notes, note.data);
    if (memctl_request_summand(request, 0, &summand) &&
        memctl_kind_at(core, summand.kind)->type->channel_bits)
        add_once(notes, "the event code chooses the channel, and a definition shows channel 0's");
    if (info.caveat)
        json_array_append_new(notes, json_sprintf("unconfirmed: %s", info.caveat));
}

static int add_event(const struct memctl *core, const struct memctl_request *request,
                     json_t *events)
{
    json_t *counters = json_array();
    json_t *list = json_array();
    json_t *notes = json_array();
    int status = EXIT_YES;

    for (uint8_t kind = 0; memctl_kind_at(core, kind) && status == EXIT_YES; kind++)
        status = add_kind(core, request, kind, counters, list);
    add_notes(core, request, notes);

    char *perf = join_strings(list, ",");

    json_array_append_new(
        events, json_pack("{s:s, s:s, s:s?, s:o, s:o}", "name", memctl_request_info(request).name,
                          "unit", memctl_request_info(request).unit, "perf", *perf ? perf : NULL,
                          "counters", counters, "notes", notes));
    free(perf);
    json_decref(list);
    return status;
}

/* ---- Text: standard output holds the encodings alone, so that it can be given to perf ---- */

static void print_sum(const json_t *event)
{
    const json_t *counter = NULL;
    bool is_plain = json_array_size(json_object_get(event, "counters")) <= 1;
    MEMCTL_TEXT(sum, TEXT_SIZE);

    FOR_EACH (counter, json_object_get(event, "counters")) {
        const json_int_t weight = json_integer_value(json_object_get(counter, "weight"));

        is_plain &= weight == 1;
        if (weight == 0)
            continue;
        if (sum.length > 0 || weight < 0)
            memctl_text_add(&sum, "%s%c ", sum.length > 0 ? " " : "", weight < 0 ? '-' : '+');
        if (llabs(weight) != 1)
            memctl_text_add(&sum, "%lld x ", llabs(weight));
        memctl_text_add(&sum, "%s", text_at(counter, "encoding"));
    }
    if (!is_plain)
        fprintf(stderr, "# %s = %s\n", text_at(event, "name"), sum.data);
}

static void print_event(const json_t *event)
{
    const char *perf = text_at(event, "perf");
    const json_t *counter = NULL;
    const json_t *note = NULL;

    if (*perf)
        puts(perf);
    FOR_EACH (counter, json_object_get(event, "counters"))
        if (!*perf)
            puts(text_at(counter, "encoding"));
    fflush(stdout);
    print_sum(event);
    FOR_EACH (counter, json_object_get(event, "counters"))
        if (json_is_true(json_object_get(counter, "carrier")))
            fprintf(stderr,
                    "# %s: the carrier makes the kernel write a register; ignore its count\n",
                    text_at(event, "name"));
    FOR_EACH (note, json_object_get(event, "notes"))
        fprintf(stderr, "# %s: %s\n", text_at(event, "name"), json_string_value(note));
}

static void print_events(const json_t *result)
{
    const json_t *event = NULL;

    FOR_EACH (event, json_object_get(result, "events"))
        print_event(event);
}

static int encode(const struct memctl *core, const struct options *options)
{
    struct names names = {NULL, 0};
    json_t *result = machine_json(core);
    json_t *events = json_array();
    int status = EXIT_YES;

    put(result, "events", events);
    for (char **argument = options->arguments; *argument; argument++)
        names_add_list(&names, *argument);
    for (size_t i = 0; i < names.n && status == EXIT_YES; i++) {
        struct memctl_request *request = NULL;

        status = parse_event(core, names.at[i], MEMCTL_FOR_DECODING, &request);
        if (status == EXIT_YES)
            status = add_event(core, request, events);
        memctl_request_destroy(request);
    }
    if (status == EXIT_YES)
        print_result(json_incref(result), options->format == FORMAT_JSON, print_events);
    json_decref(result);
    names_free(&names);
    return status;
}

static int run(const struct options *options)
{
    if (!options->arguments[0])
        return FAIL(EXIT_BAD_INPUT, "encode needs an event; see 'papi_memctl encode --help'");
    return machine_run(options, encode);
}

static const struct option_row encode_options[] = {
    TARGET_OPTION,
    JSON_OPTION,
    {.name = NULL},
};

const struct subcommand encode_subcommand = {
    .name = "encode",
    .summary = "Print an event in perf's syntax",
    .options = encode_options,
    .run = run,
    .takes_arguments = true,
    .usage =
        "Usage: papi_memctl encode [--target NAME] [--json] EVENT...\n"
        "Print, for each event, one line that 'perf stat -a -e' accepts. How its counters add\n"
        "up goes to standard error. A controller without a perf driver gets its fields and\n"
        "their published numbers. Each event is encoded alone; 'plan' encodes a whole set.\n",
    .examples = "  papi_memctl encode --target spr READ_BYTES\n"
                "  perf stat -a -e \"$(papi_memctl encode ROW_CONFLICTS)\" -- sleep 1\n",
};
