/* SPDX-License-Identifier: BSD-3-Clause */
/* papi_memctl list: a controller's events, modifiers and metrics. */
#include <fnmatch.h>
#include <string.h>

#include "common/columns.h"
#include "explain/encoding.h"
#include "measure/metric.h"

enum {
    NAME_COLUMNS = 34
};

static bool only_names;
static bool only_targets;

/* A word matches any part of the name or the description; a shell pattern, the whole name. */
static bool matches(char *const *patterns, const char *name, const char *description)
{
    for (size_t i = 0; patterns[i]; i++) {
        const char *pattern = without_component(patterns[i]);

        if (strpbrk(pattern, "*?[") ? fnmatch(pattern, name, FNM_CASEFOLD) == 0
                                    : strcasestr(name, pattern) || strcasestr(description, pattern))
            return true;
    }
    return patterns[0] == NULL;
}

/* ---- The result ---- */

static void put_native_facts(const struct memctl *core, const struct memctl_entry *entry,
                             json_t *event)
{
    const struct memctl_box_type *type = memctl_kind_at(core, entry->kind)->type;
    const struct memctl_modifier *modifier = NULL;
    struct memctl_encoding encoding = entry->encoding;
    json_t *modifiers = json_array();
    MEMCTL_TEXT(terms, TEXT_SIZE);

    encoding.words[0] |= type->always;
    encoding_add_terms(core, entry->kind, encoding.words, &terms);
    while ((modifier = memctl_modifier_next(type, entry, modifier)))
        add_once(modifiers, modifier->name);
    put_text(event, "box", type->name);
    put_text(event, "encoding", entry->is_countable ? terms.data : NULL);
    put(event, "modifiers", modifiers);
}

static json_t *event_json(const struct memctl *core, const struct memctl_entry *entry)
{
    json_t *event =
        json_pack("{s:s, s:s?, s:b, s:b, s:s}", "name", entry->name, "parent",
                  entry->is_subevent ? memctl_entry_event(entry)->name : NULL, "portable",
                  entry->portable != NULL, "countable", entry->is_countable, "unit", entry->unit);
    MEMCTL_TEXT(description, TEXT_SIZE);
    MEMCTL_TEXT(definition, TEXT_SIZE);

    memctl_describe_entry(memctl_catalog_of(core), entry, &description);
    put_text(event, "summary", entry->description);
    put_text(event, "description", description.data);
    put_text(event, "unconfirmed", entry->caveat);
    if (entry->portable) {
        memctl_describe_definition(memctl_catalog_of(core), entry->definition, &definition);
        put_text(event, "definition", definition.length ? definition.data : NULL);
    } else {
        put_native_facts(core, entry, event);
    }
    return event;
}

static json_t *events_json(const struct memctl *core, char *const *patterns)
{
    json_t *events = json_array();
    const struct memctl_entry *entry = NULL;

    for (size_t i = 0; (entry = memctl_entry_at(memctl_catalog_of(core), i)); i++) {
        json_t *event = event_json(core, entry);

        if (matches(patterns, text_at(event, "name"), text_at(event, "description")))
            json_array_append(events, event);
        json_decref(event);
    }
    return events;
}

static json_t *metrics_json(const struct memctl *core, char *const *patterns)
{
    json_t *metrics = json_array();

    for (const struct memctl_metric *metric = memctl_metrics; metric->name; metric++) {
        MEMCTL_TEXT(formula, TEXT_SIZE);

        if (!metric_is_offered(core, metric) ||
            !(matches(patterns, metric->name, metric->description) ||
              matches(patterns, metric->family, "metrics")))
            continue;
        metric_add_formula(metric, &formula);
        json_array_append_new(
            metrics, json_pack("{s:s, s:s, s:s, s:s, s:s, s:s?}", "name", metric->name, "family",
                               metric->family, "unit", metric->unit, "summary", metric->description,
                               "formula", formula.data, "unconfirmed", metric->caveat));
    }
    return metrics;
}

static json_t *box_json(const struct memctl_kind *kind, bool has_modifiers)
{
    const struct memctl_box_type *type = kind->type;
    json_t *modifiers = json_array();

    for (const struct memctl_modifier *modifier = type->modifiers;
         has_modifiers && modifier && modifier->name; modifier++) {
        const bool has_value = modifier->form == MEMCTL_NUMBER || modifier->form == MEMCTL_DIVISOR;

        json_array_append_new(modifiers,
                              json_pack("{s:s, s:b, s:s}", "name", modifier->name, "takes_value",
                                        has_value, "summary", modifier->description));
    }
    return json_pack("{s:s, s:s, s:s?, s:i, s:o}", "box", type->name, "label", type->label, "pmu",
                     kind->pmu, "counters", memctl_count_counters(type), "modifiers", modifiers);
}

/* ---- Text ---- */

static void print_item(const char *name, const json_t *item, const char *formula)
{
    const bool is_subevent = *name == ' ';
    MEMCTL_TEXT(text, TEXT_SIZE);

    memctl_text_add(&text, "%s", text_at(item, "summary"));
    if (*text_at(item, "unit") && !is_subevent)
        memctl_text_add(&text, " [%s]", text_at(item, "unit"));
    if (*text_at(item, "unconfirmed"))
        memctl_text_add(&text, " (unconfirmed: %s)", text_at(item, "unconfirmed"));
    print_wrapped(stdout, printf("  %s ", name), NAME_COLUMNS, text.data);
    if (*formula)
        print_wrapped(stdout, printf("%*s=", NAME_COLUMNS, ""), NAME_COLUMNS + 2, formula);
}

/* Portable events have "" for a box. */
static void print_events(const json_t *result, const char *box, const char *heading)
{
    const json_t *event = NULL;
    const char *last_event = "";

    FOR_EACH (event, json_object_get(result, "events")) {
        const char *parent = text_at(event, "parent");
        MEMCTL_TEXT(name, 256);

        if (strcmp(text_at(event, "box"), box) != 0)
            continue;
        if (heading)
            printf("\n%s\n", heading);
        heading = NULL;
        if (!*parent)
            last_event = text_at(event, "name");
        memctl_text_add(&name, "%s%s", *parent && strcmp(parent, last_event) == 0 ? "  " : "",
                        text_at(event, "name"));
        print_item(name.data, event, text_at(event, "definition"));
    }
}

static void print_box(const json_t *result, const json_t *box)
{
    const json_t *modifier = NULL;
    MEMCTL_TEXT(heading, 256);

    memctl_text_add(&heading, "Events of each %s (%lld counters)", text_at(box, "label"),
                    json_integer_value(json_object_get(box, "counters")));
    print_events(result, text_at(box, "box"), heading.data);
    FOR_EACH (modifier, json_object_get(box, "modifiers")) {
        MEMCTL_TEXT(name, 256);

        if (modifier_at == 0)
            puts("\nTheir modifiers");
        memctl_text_add(&name, ":%s%s", text_at(modifier, "name"),
                        json_is_true(json_object_get(modifier, "takes_value")) ? "=N" : "");
        print_item(name.data, modifier, "");
    }
}

static void print_list(const json_t *result)
{
    const json_t *box = NULL;
    const json_t *metric = NULL;
    const char *family = "";

    printf("%s: %s\n", text_at(result, "controller"), text_at(result, "machine"));
    print_events(result, "", "Portable events");
    FOR_EACH (box, json_object_get(result, "boxes"))
        print_box(result, box);
    FOR_EACH (metric, json_object_get(result, "metrics")) {
        if (strcmp(family, text_at(metric, "family")) != 0)
            printf("\nMetrics of 'stat -M %s'\n", text_at(metric, "family"));
        family = text_at(metric, "family");
        print_item(text_at(metric, "name"), metric, text_at(metric, "formula"));
    }
    puts("\nIn PAPI, put memctl::: before an event. It sums all sockets and channels, unless it\n"
         "ends in :socket=N, :socket=local, :cpu=N or :channel=N.");
}

static void print_names(const json_t *result)
{
    const json_t *item = NULL;

    FOR_EACH (item, json_object_get(result, "events"))
        if (json_is_true(json_object_get(item, "countable")))
            puts(text_at(item, "name"));
}

static int list(const struct memctl *core, const struct options *options)
{
    json_t *result = machine_json(core);
    json_t *boxes = json_array();
    json_t *events = events_json(core, options->arguments);
    json_t *metrics = metrics_json(core, options->arguments);
    MEMCTL_TEXT(summary, 256);

    machine_describe_boxes(core, &summary);
    for (size_t i = 0; memctl_kind_at(core, i); i++)
        json_array_append_new(boxes, box_json(memctl_kind_at(core, i), !options->arguments[0]));
    put_text(result, "machine", summary.data);
    put(result, "boxes", boxes);
    put(result, "events", events);
    put(result, "metrics", metrics);
    if (json_array_size(events) + json_array_size(metrics) == 0) {
        json_decref(result);
        return FAIL(EXIT_NO, "no event or metric of %s matches '%s'", memctl_info(core).title,
                    options->arguments[0]);
    }
    print_result(result, options->format == FORMAT_JSON, only_names ? print_names : print_list);
    return EXIT_YES;
}

/* ---- Targets ---- */

static void print_targets(const json_t *result)
{
    struct column at[] = {{"target", .is_left = true}, {"controller", .is_left = true}};
    struct columns columns = {stdout, .at = at, .n = MEMCTL_COUNT(at)};
    const json_t *targets = json_object_get(result, "targets");
    const json_t *target = NULL;

    columns_fit(at, columns.n, targets);
    FOR_EACH (target, targets)
        columns_row(&columns, target, NULL, NULL);
}

static int run(const struct options *options)
{
    if (!only_targets)
        return machine_run(options, list);

    json_t *targets = json_array();

    for (size_t i = 0; memctl_controllers[i]; i++)
        if (memctl_controllers[i]->name)
            json_array_append_new(targets,
                                  json_pack("{s:s, s:s}", "target", memctl_controllers[i]->name,
                                            "controller", memctl_controllers[i]->title));
    print_result(json_pack("{s:o}", "targets", targets), options->format == FORMAT_JSON,
                 print_targets);
    return EXIT_YES;
}

static const struct option_row list_options[] = {
    TARGET_OPTION,
    JSON_OPTION,
    {"names", 0, NULL, "print only the names of the events that can be counted",
     .flag = &only_names},
    {"targets", 0, NULL, "list the machines that --target knows", .flag = &only_targets},
    {.name = NULL},
};

const struct subcommand list_subcommand = {
    .name = "list",
    .summary = "List the events and the metrics",
    .options = list_options,
    .run = run,
    .takes_arguments = true,
    .usage =
        "Usage: papi_memctl list [--target NAME] [--json | --names] [PATTERN]...\n"
        "       papi_memctl list --targets [--json]\n"
        "List a controller's events, and its metrics with their formulas. A PATTERN is a word\n"
        "to find in names and descriptions, or a shell pattern for whole names; case is\n"
        "ignored. The word 'metrics' finds every metric.\n",
    .examples = "  papi_memctl list --target spr\n"
                "  papi_memctl list --target spr queue\n"
                "  papi_memctl list --target spr --names 'ROW_*'\n",
};
