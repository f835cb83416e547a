/* SPDX-License-Identifier: BSD-3-Clause */
/* Doctor's checks.  Each has a status, a sentence, and for a problem the commands that fix it. */
#include <dlfcn.h>
#include <fnmatch.h>
#include <libgen.h>
#include <papi.h>
#include <stdlib.h>
#include <string.h>

#include "doctor/doctor.h"

json_t *add_check(struct examination *exam, const char *name, enum outcome outcome,
                  const char *format, ...)
{
    static const char *const statuses[] = {[FINE] = "ok", [NOTE] = "note", [PROBLEM] = "problem"};
    MEMCTL_TEXT(detail, TEXT_SIZE);
    va_list arguments;

    va_start(arguments, format);
    memctl_text_vadd(&detail, format, arguments);
    va_end(arguments);

    json_t *check = json_pack("{s:s, s:s, s:o}", "check", name, "status", statuses[outcome],
                              "detail", text_value(detail.data));

    if (outcome == PROBLEM && !exam->first_problem)
        exam->first_problem = check;
    exam->outcomes = grow(exam->outcomes, json_array_size(exam->checks), sizeof(outcome));
    exam->outcomes[json_array_size(exam->checks)] = outcome;
    json_array_append_new(exam->checks, check);
    return check;
}

bool has_driver(const struct examination *exam)
{
    return exam->core && memctl_info(exam->core).has_perf_driver;
}

void add_shell_word(struct memctl_text *command, const char *word)
{
    const char *quote = fnmatch("*[![:alnum:]/._-]*", word, 0) == 0 ? "'" : "";

    memctl_text_add(command, "%s", quote);
    for (const char *at = word; *at; at++)
        memctl_text_add(command, *at == '\'' ? "'\\'%c" : "%c", *at);
    memctl_text_add(command, "%s", quote);
}

/* ---- The hardware and its driver ---- */

/* Where the core finds no controller, its diagnosis stands in the line of the check that it blames.
 */
static bool is_blamed(const struct examination *exam, enum memctl_cause cause,
                      struct memctl_diagnosis *diagnosis)
{
    if (exam->core || exam->status != MEMCTL_ABSENT)
        return false;
    memctl_diagnose(&exam->host, diagnosis);
    return diagnosis->cause == cause;
}

static void check_cpu(struct examination *exam)
{
    const struct memctl_controller *controller =
        exam->core ? memctl_controller_of(exam->core) : memctl_host_controller(&exam->host);
    struct memctl_diagnosis diagnosis;
    MEMCTL_TEXT(cpu, 128);

    memctl_host_describe(&exam->host, &cpu);
    if (!exam->core && exam->status != MEMCTL_ABSENT)
        add_check(exam, "cpu", PROBLEM, "%s: %s", cpu.data, exam->reason);
    else if (is_blamed(exam, MEMCTL_CAUSE_UNSUPPORTED, &diagnosis))
        add_check(exam, "cpu", PROBLEM, "%s", exam->reason);
    else if (controller && controller->by_aliases)
        add_check(exam, "cpu", NOTE,
                  "%s; memctl relies on the kernel's aliases for reads and writes", cpu.data);
    else if (controller)
        add_check(exam, "cpu", FINE, "%s; the table is %s", cpu.data, controller->title);
    else
        add_check(exam, "cpu", NOTE, "%s, for which memctl has found no table", cpu.data);
}

static void check_hypervisor(struct examination *exam)
{
    const struct memctl_controller *own = memctl_host_controller(&exam->host);
    struct memctl_diagnosis diagnosis;

    if (is_blamed(exam, MEMCTL_CAUSE_VIRTUAL, &diagnosis))
        put(add_check(exam, "virtual machine", PROBLEM, "%s", exam->reason), "meanwhile",
            own && own->name ? json_sprintf("papi_memctl list --target %s", own->name)
                             : json_string("papi_memctl list --targets"));
    else if (exam->host.is_virtual)
        add_check(exam, "virtual machine", NOTE, "yes%s",
                  exam->core ? ", but it shows memory controllers" : "");
    else
        add_check(exam, "virtual machine", FINE, "no hypervisor shows itself");
}

static void check_driver(struct examination *exam)
{
    const char *driver = exam->core ? memctl_controller_of(exam->core)->driver : NULL;
    struct memctl_diagnosis diagnosis;

    if (has_driver(exam) && memctl_diagnose_devices(&exam->host, &diagnosis)) {
        add_check(exam, "driver", NOTE, "%s; another may tell more, since %s", driver,
                  diagnosis.reason);
    } else if (has_driver(exam)) {
        add_check(exam, "driver", FINE, "%s", driver ? driver : "the kernel's");
    } else if (exam->core) {
        add_check(exam, "driver", FINE, "there is none; memctl maps the registers itself");
    } else if (is_blamed(exam, MEMCTL_CAUSE_DRIVER, &diagnosis)) {
        json_t *check = add_check(exam, "driver", PROBLEM, "%s", exam->reason);

        if (diagnosis.fix[0])
            put_text(check, "fix", diagnosis.fix);
    }
}

static void check_pmus(struct examination *exam)
{
    MEMCTL_TEXT(boxes, 256);

    if (!has_driver(exam))
        return;
    machine_describe_boxes(exam->core, &boxes);
    if (memctl_check_sum(exam->core, MEMCTL_EVERYWHERE) != MEMCTL_OK) {
        json_t *check = add_check(exam, "pmus", PROBLEM, "%s; but %s", boxes.data, memctl_reason());

        if (memctl_info(exam->core).has_offline_socket)
            put_text(check, "fix",
                     "sudo chcpu --enable \"$(cat /sys/devices/system/cpu/offline)\"");
        return;
    }
    if (exam->status != MEMCTL_OK && exam->status != MEMCTL_DENIED)
        add_check(exam, "pmus", PROBLEM, "%s", exam->reason);
    else
        add_check(exam, "pmus", FINE, "%s", boxes.data);
}

static void check_coverage(struct examination *exam)
{
    json_t *notes = machine_notes(exam->core);
    const json_t *note = NULL;

    FOR_EACH (note, notes)
        add_check(exam, "coverage", NOTE, "%s", json_string_value(note));
    json_decref(notes);
}

/* ---- Sharing ---- */

/* A broker does the sharing itself, so only direct access can have an obstacle. */
static void check_sharing(struct examination *exam)
{
    MEMCTL_TEXT(cause, MEMCTL_REASON_SIZE);
    MEMCTL_TEXT(remedy, MEMCTL_REASON_SIZE);

    if (exam->status != MEMCTL_OK || memctl_access(exam->core) != MEMCTL_ACCESS_DIRECT)
        return;
    if (memctl_find_obstacle(exam->core, &cause, &remedy))
        add_check(exam, "sharing", NOTE,
                  "your processes cannot borrow each other's counters, because %s; if several of "
                  "them count at once, %s",
                  cause.data, remedy.data);
    else
        add_check(exam, "sharing", FINE, "your processes can borrow each other's counters");
}

/* ---- PAPI ---- */

static json_t *command_for_own_library(void)
{
    const char *preloaded = getenv("LD_PRELOAD");
    char *program = realpath("/proc/self/exe", NULL);
    MEMCTL_TEXT(command, TEXT_SIZE);

    if (preloaded && strstr(preloaded, "libpapi")) {
        memctl_text_add(&command, "unset LD_PRELOAD");
    } else if (program) {
        memctl_text_add(&command, "export LD_LIBRARY_PATH=");
        add_shell_word(&command, dirname(dirname(program)));
        memctl_text_add(&command, "/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}");
    }
    free(program);
    return text_value(command.length ? command.data : NULL);
}

static void check_library(struct examination *exam)
{
    Dl_info library = {.dli_fname = "an unknown libpapi"};
    const char *target = getenv("PAPI_MEMCTL_TARGET");
    MEMCTL_TEXT(soname, 32);

    memctl_text_add(&soname, "libpapi.so.%d.%d", PAPI_VERSION_MAJOR(PAPI_VERSION),
                    PAPI_VERSION_MINOR(PAPI_VERSION));

    /* This looks where a program that was linked against memctl's PAPI would. */
    void *papi = dlopen(soname.data, RTLD_LAZY | RTLD_GLOBAL);

    dladdr(dlsym(RTLD_DEFAULT, "PAPI_library_init"), &library);
    if (!papi)
        add_check(exam, "libpapi", NOTE, "%s is not found; papi_memctl needs none, but programs do",
                  soname.data);
    else if (dlsym(RTLD_DEFAULT, "papi_memctl_last_error"))
        add_check(exam, "libpapi", FINE, "%s, with memctl; your programs must load this one too",
                  library.dli_fname);
    else
        put(add_check(exam, "libpapi", PROBLEM, "%s has no memctl component", library.dli_fname),
            "fix", command_for_own_library());
    if (target && *target)
        put_text(add_check(exam, "settings", PROBLEM,
                           "PAPI_MEMCTL_TARGET=%.64s makes memctl plan, and refuse to count",
                           target),
                 "fix", "unset PAPI_MEMCTL_TARGET");
}

void examine(struct examination *exam)
{
    check_cpu(exam);
    check_hypervisor(exam);
    check_driver(exam);
    check_pmus(exam);
    check_coverage(exam);
    check_permission(exam);
    check_sharing(exam);
    check_library(exam);
    check_other_users(exam);
    check_trial(exam);
}
