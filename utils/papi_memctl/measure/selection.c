/* SPDX-License-Identifier: BSD-3-Clause */
#include "measure/selection.h"

#include <string.h>

#include "common/json.h"

int parse_event(const struct memctl *core, const char *name, enum memctl_purpose purpose,
                struct memctl_request **request)
{
    if (memctl_request_create(core, without_component(name), purpose, request) == MEMCTL_OK)
        return EXIT_YES;
    return FAIL(EXIT_BAD_INPUT, "'%.200s': %s", name, memctl_reason());
}

static const struct quantity *quantity_named(const struct selection *selection, const char *name)
{
    for (size_t i = 0; i < selection->n_quantities; i++)
        if (strcmp(selection->quantities[i].name, name) == 0)
            return &selection->quantities[i];
    return NULL;
}

const struct quantity *selection_find(const struct selection *selection, const char *name)
{
    const struct quantity *found = quantity_named(selection, name);

    /* A user's label may be anything, even the name of a metric. */
    return found && !found->is_labelled ? found : NULL;
}

static int refuse_size(void)
{
    return FAIL(EXIT_BAD_INPUT, "a set holds at most %d events", MEMCTL_MAX_EVENTS);
}

static int add_quantity(struct selection *selection, const struct quantity *quantity)
{
    const struct quantity *namesake = quantity_named(selection, quantity->name);

    if (namesake &&
        (namesake->metric != quantity->metric || namesake->inputs[0] != quantity->inputs[0]))
        return FAIL(EXIT_BAD_INPUT,
                    "two rows would be called '%s'; choose another name=", quantity->name);
    if (namesake)
        return EXIT_YES;
    if (selection->n_quantities == MEMCTL_MAX_EVENTS)
        return refuse_size();
    selection->quantities = grow(selection->quantities, selection->n_quantities, sizeof(*quantity));
    selection->quantities[selection->n_quantities++] = *quantity;
    return EXIT_YES;
}

static int add_input(struct selection *selection, const char *name, struct quantity *quantity)
{
    struct memctl_request *request = NULL;
    const int status = parse_event(selection->core, name, MEMCTL_FOR_COUNTING, &request);
    size_t at = 0;

    if (status != EXIT_YES)
        return status;
    while (at < selection->n_requests && strcmp(memctl_request_info(selection->requests[at]).name,
                                                memctl_request_info(request).name) != 0)
        at++;
    if (at < selection->n_requests) {
        memctl_request_destroy(request);
    } else if (at == MEMCTL_MAX_EVENTS) {
        memctl_request_destroy(request);
        return refuse_size();
    } else {
        selection->requests =
            grow((void *)selection->requests, at, sizeof(struct memctl_request *));
        selection->requests[selection->n_requests++] = request;
    }
    quantity->inputs[quantity->n_inputs++] = at;
    if (!quantity->caveat)
        quantity->caveat = memctl_request_info(selection->requests[at]).caveat;
    return EXIT_YES;
}

static int add_grouped_input(struct selection *selection, const char *name, int group,
                             struct quantity *quantity)
{
    MEMCTL_TEXT(grouped, MEMCTL_MAX_INPUT);

    memctl_text_add(&grouped, "%s:group=%d", name, group);
    return add_input(selection, grouped.data, quantity);
}

/* Returns a group that no event has, neither in the selection nor among the names to come. */
static int unused_group(const struct selection *selection, const struct names *to_come)
{
    for (int group = 1;; group++) {
        bool is_used = false;

        for (size_t i = 0; i < selection->n_requests; i++)
            is_used |= memctl_request_info(selection->requests[i]).group == group;
        for (size_t i = 0; to_come && i < to_come->n && !is_used; i++) {
            const char *given = strcasestr(to_come->at[i], "group=");

            is_used = given && strtol(given + strlen("group="), NULL, 10) == group;
        }
        if (!is_used)
            return group;
    }
}

/* ---- Events ---- */

/* Takes the label from perf's "pmu/term,name=LABEL/", where it may stand between single quotes. */
static int take_label(const char *name, struct quantity *quantity)
{
    const char *term = strchr(name, '/');
    const char *label = NULL;

    for (; term && !label; term = strchr(term + 1, ','))
        label = memctl_after(term + 1 + strspn(term + 1, " "), "name=");
    if (!label)
        return EXIT_YES;

    const bool is_quoted = *label == '\'';
    char *bytes =
        must(strndup(label + is_quoted, strcspn(label + is_quoted, is_quoted ? "'" : ",/")));
    char *clean = clean_text(bytes, true);
    const size_t length = strlen(clean);

    quantity->is_labelled = length > 0 && length <= MEMCTL_MAX_NAME;
    if (quantity->is_labelled)
        memcpy(quantity->name, clean, length + 1);
    free(clean);
    free(bytes);
    return quantity->is_labelled
               ? EXIT_YES
               : FAIL(EXIT_BAD_INPUT, "'%.200s': name= takes 1 to %d bytes", name, MEMCTL_MAX_NAME);
}

/* The row of an event between braces shows its group only where two rows would look alike. */
static int add_event(struct selection *selection, const char *name, int group)
{
    struct quantity quantity = {.n_inputs = 0};
    struct memctl_request *request = NULL;
    int status = parse_event(selection->core, name, MEMCTL_FOR_COUNTING, &request);

    if (status != EXIT_YES)
        return status;
    snprintf(quantity.name, sizeof(quantity.name), "%s", memctl_request_info(request).name);
    quantity.unit = memctl_request_info(request).unit;
    status = group == MEMCTL_ANY ? add_input(selection, name, &quantity)
                                 : add_grouped_input(selection, memctl_request_info(request).name,
                                                     group, &quantity);
    memctl_request_destroy(request);
    if (status != EXIT_YES)
        return status;

    const struct quantity *namesake = selection_find(selection, quantity.name);

    if (namesake && namesake->inputs[0] != quantity.inputs[0]) {
        if (group == MEMCTL_ANY)
            return EXIT_YES;
        snprintf(quantity.name, sizeof(quantity.name), "%s",
                 memctl_request_info(selection->requests[quantity.inputs[0]]).name);
    }
    status = take_label(name, &quantity);
    return status == EXIT_YES ? add_quantity(selection, &quantity) : status;
}

int selection_add_event(struct selection *selection, const char *name)
{
    return add_event(selection, name, MEMCTL_ANY);
}

int selection_add_bytes(struct selection *selection)
{
    struct memctl_request *reads = NULL;
    const bool has_reads = memctl_request_create(selection->core, "READ_BYTES", MEMCTL_FOR_LISTING,
                                                 &reads) != MEMCTL_NO_EVENT;
    const int status = selection_add_event(selection, has_reads ? "READ_BYTES" : "TOTAL_BYTES");

    memctl_request_destroy(reads);
    return status == EXIT_YES && has_reads ? selection_add_event(selection, "WRITE_BYTES") : status;
}

static int add_events(struct selection *selection, const struct names *events)
{
    int group = MEMCTL_ANY;
    int status = EXIT_YES;

    for (size_t i = 0; i < events->n && status == EXIT_YES; i++) {
        const char *item = events->at[i];
        const bool opens = *item == '{';
        const size_t length = strcspn(item + opens, "{}");
        const char *rest = item + opens + length;

        if ((opens && group != MEMCTL_ANY) ||
            (*rest && (strcmp(rest, "}") != 0 || (!opens && group == MEMCTL_ANY))))
            return FAIL(EXIT_BAD_INPUT,
                        "'%.200s': a group is written {EVENT,EVENT}, with nothing after its brace",
                        item);
        if (opens)
            group = unused_group(selection, events);

        char *name = must(strndup(item + opens, length));

        status = add_event(selection, name, group);
        free(name);
        if (*rest)
            group = MEMCTL_ANY;
    }
    if (status == EXIT_YES && group != MEMCTL_ANY)
        return FAIL(EXIT_BAD_INPUT, "a group of events lacks its '}'");
    return status;
}

/* ---- Metrics ---- */

static int add_metric(struct selection *selection, const struct memctl_metric *metric)
{
    struct quantity quantity = {.unit = metric->unit, .caveat = metric->caveat, .metric = metric};
    const char *inputs[MAX_METRIC_INPUTS];
    const size_t n_inputs = metric_inputs(metric, inputs);
    const int group = unused_group(selection, NULL);
    int status = EXIT_YES;

    if (selection_find(selection, metric->name))
        return EXIT_YES;
    snprintf(quantity.name, sizeof(quantity.name), "%s", metric->name);
    for (size_t i = 0; i < n_inputs && status == EXIT_YES; i++)
        status = add_grouped_input(selection, inputs[i], group, &quantity);
    return status == EXIT_YES ? add_quantity(selection, &quantity) : status;
}

static int refuse_metric(const struct memctl *core, const char *name, bool exists)
{
    json_t *choices = json_array();
    MEMCTL_TEXT(list, TEXT_SIZE);

    for (const struct memctl_metric *metric = memctl_metrics; metric->name; metric++)
        if (metric_is_offered(core, metric)) {
            add_once(choices, metric->family);
            add_once(choices, metric->name);
        }
    add_joined(&list, choices, ", ");
    json_decref(choices);
    if (exists)
        return FAIL(EXIT_BAD_INPUT,
                    "%s lacks the events or a known formula for '%s'; choose from %s",
                    memctl_info(core).title, name, list.data);
    return FAIL(EXIT_BAD_INPUT, "there is no metric '%.200s'; choose from %s", name, list.data);
}

int selection_add_metrics(struct selection *selection, const char *name)
{
    bool exists = false;
    bool is_offered = false;
    int status = EXIT_YES;

    for (const struct memctl_metric_spelling *each = memctl_metric_spellings; each->name; each++) {
        if (!memctl_same(name, each->name))
            continue;
        if (each->event)
            return selection_add_event(selection, each->event);
        name = each->metric;
    }
    for (const struct memctl_metric *metric = memctl_metrics; metric->name; metric++) {
        if (!memctl_same(name, metric->name) && !memctl_same(name, metric->family))
            continue;
        exists = true;
        if (status == EXIT_YES && metric_is_offered(selection->core, metric)) {
            is_offered = true;
            status = add_metric(selection, metric);
        }
    }
    return is_offered ? status : refuse_metric(selection->core, name, exists);
}

int selection_add_peak_share(struct selection *selection)
{
    const int status = selection_add_metrics(selection, "total_bandwidth");

    if (status != EXIT_YES)
        return status;

    struct quantity share = *selection_find(selection, "total_bandwidth");

    snprintf(share.name, sizeof(share.name), "peak_share");
    share.unit = "%";
    share.is_share_of_peak = true;
    return add_quantity(selection, &share);
}

int selection_add_all(struct selection *selection, const struct names *events,
                      const struct names *metrics)
{
    int status = add_events(selection, events);

    for (size_t i = 0; i < metrics->n && status == EXIT_YES; i++)
        status = selection_add_metrics(selection, metrics->at[i]);
    return status;
}

void selection_free(struct selection *selection)
{
    for (size_t i = 0; i < selection->n_requests; i++)
        memctl_request_destroy(selection->requests[i]);
    free((void *)selection->requests);
    free(selection->quantities);
}
