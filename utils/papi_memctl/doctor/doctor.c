/* SPDX-License-Identifier: BSD-3-Clause */
/* papi_memctl doctor: why counting does not work, and what stands behind each sum. */
#include "doctor/doctor.h"

#include <stdlib.h>

/* ---- The result ---- */

static json_t *boxes_json(const struct memctl *core, bool are_spare)
{
    json_t *boxes = json_array();

    for (size_t i = 0; core && i < memctl_info(core).n_boxes; i++) {
        const struct memctl_box *box = memctl_box_at(core, i);
        const struct memctl_box_type *type = memctl_kind_at(core, box->kind)->type;

        if (box->is_spare == are_spare)
            json_array_append_new(
                boxes, json_pack("{s:s, s:i, s:o, s:i, s:s?, s:o, s:o}", "label", type->label,
                                 "socket", box->at.socket, "die", index_value(box->at.die),
                                 "channel", box->at.channel, "pmu", type->pmu ? box->pmu : NULL,
                                 "cpu", index_value(box->cpu), "node", index_value(box->at.node)));
    }
    return boxes;
}

static json_t *sum_json(const struct memctl *core, const struct memctl_request *request)
{
    json_t *labels = json_array();
    struct memctl_summand_info summand;
    MEMCTL_TEXT(definition, TEXT_SIZE);

    for (size_t i = 0; memctl_request_summand(request, i, &summand); i++)
        add_once(labels, memctl_kind_at(core, summand.kind)->type->label);
    memctl_describe_definition(memctl_catalog_of(core), memctl_request_entry(request)->definition,
                               &definition);
    return json_pack("{s:s, s:s, s:o, s:s?}", "name", memctl_request_info(request).name,
                     "definition", definition.data, "over", labels, "unconfirmed",
                     memctl_request_info(request).caveat);
}

static json_t *sums_json(const struct memctl *core)
{
    json_t *sums = json_array();
    const struct memctl_entry *entry = NULL;

    for (size_t i = 0;
         core && (entry = memctl_entry_at(memctl_catalog_of(core), i)) && entry->portable; i++) {
        struct memctl_request *request = NULL;

        if (memctl_request_create(core, entry->name, MEMCTL_FOR_LISTING, &request) == MEMCTL_OK &&
            !memctl_request_info(request).is_time)
            json_array_append_new(sums, sum_json(core, request));
        memctl_request_destroy(request);
    }
    return sums;
}

static const char *access_name(const struct examination *exam)
{
    static const char *const names[] = {[MEMCTL_ACCESS_DIRECT] = "direct",
                                        [MEMCTL_ACCESS_BROKER] = "broker",
                                        [MEMCTL_ACCESS_REGISTERS] = "registers"};

    return exam->status == MEMCTL_OK ? names[memctl_access(exam->core)] : NULL;
}

static json_t *doctor_json(const struct examination *exam)
{
    json_t *result = host_json(exam->core);
    const json_t *problem = exam->first_problem;
    const char *fix = text_at(problem, "fix");

    put(result, "ok", json_boolean(!problem));
    put_text(result, "route", access_name(exam));
    put(result, "checks", exam->checks);
    put(result, "boxes", boxes_json(exam->core, false));
    put(result, "spare_boxes", boxes_json(exam->core, true));
    put(result, "sums", sums_json(exam->core));
    put_text(result, "fix", *fix ? fix : NULL);
    return result;
}

/* ---- Text ---- */

static void print_check(const json_t *check, enum outcome outcome)
{
    const char *label = outcome == PROBLEM ? "PROBLEM" : text_at(check, "status");

    print_wrapped(stdout, printf("  %-8s %s", label, text_at(check, "check")), 28,
                  text_at(check, "detail"));
}

static bool are_neighbours(const json_t *a, const json_t *b)
{
    return json_equal(json_object_get(a, "label"), json_object_get(b, "label")) &&
           json_equal(json_object_get(a, "socket"), json_object_get(b, "socket"));
}

static void print_boxes(const json_t *boxes)
{
    const json_t *box = NULL;
    MEMCTL_TEXT(line, TEXT_SIZE);

    FOR_EACH (box, boxes) {
        memctl_text_list(&line, "%lld", json_integer_value(json_object_get(box, "channel")));
        if (*text_at(box, "pmu"))
            memctl_text_add(&line, "=%s", text_at(box, "pmu"));
        if (are_neighbours(box, json_array_get(boxes, box_at + 1)))
            continue;
        print_wrapped(stdout,
                      printf("  socket %lld, %s ",
                             json_integer_value(json_object_get(box, "socket")),
                             text_at(box, "label")),
                      28, line.data);
        line = memctl_text_over(line.data, line.size);
    }
}

static void print_sum(const json_t *sum)
{
    MEMCTL_TEXT(line, TEXT_SIZE);

    memctl_text_add(&line, "%s, on every ", text_at(sum, "definition"));
    add_joined(&line, json_object_get(sum, "over"), " and ");
    if (*text_at(sum, "unconfirmed"))
        memctl_text_add(&line, " (unconfirmed: %s)", text_at(sum, "unconfirmed"));
    print_wrapped(stdout, printf("  %s", text_at(sum, "name")), 28, line.data);
}

/* The command is the last line. */
static void print_ending(const json_t *problem)
{
    if (!problem) {
        puts("\nNothing is in the way. To verify the counts against known traffic, run:\n"
             "  papi_memctl check");
        return;
    }
    printf("\nThe first problem is '%s'. ", text_at(problem, "check"));
    if (*text_at(problem, "alternative"))
        printf("Fix it with either\n  %s\nor\n  %s\n", text_at(problem, "alternative"),
               text_at(problem, "fix"));
    else if (*text_at(problem, "fix"))
        printf("Fix it with:\n  %s\n", text_at(problem, "fix"));
    else if (*text_at(problem, "meanwhile"))
        printf("No command fixes it; what you can do here is:\n  %s\n",
               text_at(problem, "meanwhile"));
    else
        puts("Its line above says what to do. For a bug report, attach:\n"
             "  papi_memctl doctor --json");
}

static void print_doctor(const struct examination *exam, const json_t *result)
{
    const json_t *item = NULL;

    printf("memctl %s on %s\n\n", text_at(result, "version"), text_at(result, "kernel"));
    FOR_EACH (item, json_object_get(result, "checks"))
        print_check(item, exam->outcomes[item_at]);
    if (json_array_size(json_object_get(result, "boxes")) > 0) {
        puts("\nBoxes, by their :channel");
        print_boxes(json_object_get(result, "boxes"));
        puts("\nSums");
    }
    FOR_EACH (item, json_object_get(result, "sums"))
        print_sum(item);
    print_ending(exam->first_problem);
}

static int run(const struct options *options)
{
    struct examination exam = {.host = memctl_host_read(), .checks = json_array()};

    exam.status = memctl_open_host(&exam.host, &exam.core);
    if (exam.status != MEMCTL_OK) {
        snprintf(exam.reason, sizeof(exam.reason), "%s", memctl_reason());
        memctl_open_unprobed(&exam.host, &exam.core);
    }
    examine(&exam);

    json_t *result = doctor_json(&exam);
    const int status = exam.first_problem ? EXIT_NO : EXIT_YES;

    if (options->format == FORMAT_JSON)
        print_json(result);
    else
        print_doctor(&exam, result);
    json_decref(result);
    free(exam.outcomes);
    memctl_close(exam.core);
    return status;
}

static const struct option_row doctor_options[] = {
    {"json", 'j', NULL, "print JSON, to attach to a bug report", .format = FORMAT_JSON},
    {.name = NULL},
};

const struct subcommand doctor_subcommand = {
    .name = "doctor",
    .summary = "Find out why counting does not work, and how to fix it",
    .options = doctor_options,
    .run = run,
    .usage =
        "Usage: papi_memctl doctor [--json]\n"
        "Check the CPU, the hypervisor, the driver, the PMUs, the permission, sharing between\n"
        "processes, the libpapi that programs would load and other users of the counters; make\n"
        "some traffic on each socket, and count it; show the boxes behind each sum; and end\n"
        "with the command that fixes the first problem. It changes nothing, and displaces no\n"
        "other user. The status is 1 if there is a problem.\n",
    .examples = "  papi_memctl doctor\n"
                "  papi_memctl doctor --json >doctor.json\n",
};
