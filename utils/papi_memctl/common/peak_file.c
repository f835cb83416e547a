/* SPDX-License-Identifier: BSD-3-Clause */
#include "common/peak_file.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include "common/files.h"
#include "common/json_file.h"
#include "tables.h"

/* These bounds, in GB/s, catch a number that was given in another unit. */
#define MIN_PEAK 0.001
#define GREATEST_PEAK 100000.0

/* Version 1.0.0 saved the peak of any part of a node, with only a warning to tell. */
static bool is_of_part_of_a_node(const json_t *object)
{
    const json_t *warning = NULL;
    int n_allowed = 0;
    int n_online = 0;

    FOR_EACH (warning, json_object_get(object, "warnings"))
        if (json_is_string(warning) &&
            /* NOLINTNEXTLINE(cert-err34-c): memctl wrote the numbers */
            sscanf(json_string_value(warning), PEAK_FEW_CORES, &n_allowed, &n_online) == 2)
            return !peak_has_enough_cores(n_allowed, n_online);
    return false;
}

static int take_file(void *context, const json_t *object)
{
    struct peak *peak = context;

    if (peak->measured)
        return FAIL(EXIT_BAD_INPUT, "'%s' holds more than one peak", peak->name);
    peak->bandwidth = number_at(object, "peak_bandwidth");
    if (strcmp(text_at(object, "type"), "peak") != 0 || peak->bandwidth < 1)
        return FAIL(EXIT_BAD_INPUT, "'%s' holds no peak; make one with 'papi_memctl peak -o FILE'",
                    peak->name);
    peak->measured = json_deep_copy(object);
    return EXIT_YES;
}

int peak_read(struct peak *peak, const char *option)
{
    const char *text = option ? option : getenv("PAPI_MEMCTL_PEAK");
    const char *origin = option ? "--peak" : "PAPI_MEMCTL_PEAK";
    char *end = NULL;

    *peak = (struct peak){.name = text};
    if (!option && (!text || *text == '\0'))
        return EXIT_YES;

    const double number = strtod(text, &end);

    if (end > text && *end == '\0') {
        if (!(number >= MIN_PEAK && number <= GREATEST_PEAK))
            return FAIL(EXIT_BAD_INPUT, "%s takes a number of GB/s from %g to %g, not '%s'", origin,
                        MIN_PEAK, GREATEST_PEAK, text);
        peak->bandwidth = number * 1e9;
        return EXIT_YES;
    }
    if (access(text, F_OK) != 0)
        return FAIL(EXIT_BAD_INPUT,
                    "%s takes a file of 'papi_memctl peak', or a number of GB/s such as 204.8; "
                    "there is no file '%s'",
                    origin, text);

    const int status =
        json_file_read(text, &(struct json_reader){.take = take_file, .context = peak});

    if (status == EXIT_YES && is_of_part_of_a_node(peak->measured)) {
        complain("'%s' is not used, since it was measured on part of a node; run 'papi_memctl "
                 "peak' on a whole one",
                 text);
        peak_free(peak);
        peak->bandwidth = 0;
    }
    return status;
}

int peak_check_machine(const struct peak *peak, const char *title, size_t n_sockets)
{
    const char *measured_on = text_at(peak->measured, "controller");
    const size_t n_measured = json_array_size(json_object_get(peak->measured, "sockets"));

    if (*measured_on && strcmp(measured_on, title) != 0)
        return FAIL(EXIT_BAD_INPUT, "'%s' is the peak of another machine: %s, not %s", peak->name,
                    measured_on, title);
    if (n_measured > 0 && n_sockets > 0 && n_measured != n_sockets)
        return FAIL(EXIT_BAD_INPUT, "'%s' is the peak of another machine: %zu socket%s, not %zu",
                    peak->name, n_measured, plural(n_measured), n_sockets);
    return EXIT_YES;
}

double peak_of_socket(const struct peak *peak, int socket, size_t n_sockets)
{
    const json_t *entry = NULL;

    FOR_EACH (entry, json_object_get(peak->measured, "sockets"))
        if (number_at(entry, "socket") == socket && number_at(entry, "peak_bandwidth") >= 1)
            return number_at(entry, "peak_bandwidth");
    return peak->bandwidth / (double)n_sockets;
}

void peak_free(struct peak *peak)
{
    json_decref(peak->measured);
    peak->measured = NULL;
}

int peak_save(const json_t *results, const char *path)
{
    char *json = must(json_dumps(results, JSON_INDENTED));
    char *text = format_text("%s\n", json);
    const int status = save_file(path, text);

    free(text);
    free(json);
    return status;
}

/* ---- The cache ---- */

/* Nodes of one kind differ a little in the memory that the firmware leaves, so it is rounded. */
static void add_kind_of_machine(const struct memctl *core, struct memctl_text *name)
{
    const struct memctl_host host = memctl_host_read();
    const size_t start = name->length;
    char gib[32];

    snprintf(gib, sizeof(gib), "%.2g", (double)get_phys_pages() * getpagesize() / (1 << 30));
    memctl_text_add(name, "%s", memctl_info(core).title);
    if (host.vendor[0])
        memctl_text_add(name, "-family%u-model%u", host.family, host.model);
    memctl_text_add(name, "-%zuboxes-%dcpus-%gGiB", memctl_info(core).n_boxes, get_nprocs_conf(),
                    strtod(gib, NULL));
    for (char *at = name->data + start; *at; at++)
        if (!isalnum((unsigned char)*at) && *at != '.')
            *at = '-';
}

/* Returns false if the user has no cache.  The XDG specification ignores a relative path. */
static bool find_in_cache(const struct memctl *core, struct memctl_text *path)
{
    const char *cache = getenv("XDG_CACHE_HOME");
    const char *home = getenv("HOME");

    if (cache && *cache == '/')
        memctl_text_add(path, "%s", cache);
    else if (home && *home == '/')
        memctl_text_add(path, "%s/.cache", home);
    else
        return false;
    memctl_text_add(path, "/papi_memctl/peak-");
    add_kind_of_machine(core, path);
    memctl_text_add(path, ".json");
    return !path->is_cut;
}

void peak_recall(struct peak *peak, const struct memctl *core)
{
    MEMCTL_TEXT(path, PATH_MAX);

    if (peak->bandwidth > 0 || !find_in_cache(core, &path))
        return;

    json_t *object = json_load_file(path.data, 0, NULL);

    if (strcmp(text_at(object, "type"), "peak") == 0 && number_at(object, "peak_bandwidth") >= 1) {
        peak_free(peak);
        *peak = (struct peak){number_at(object, "peak_bandwidth"), "the remembered peak",
                              json_incref(object)};
    }
    json_decref(object);
}

char *peak_remember(const json_t *results, const struct memctl *core)
{
    MEMCTL_TEXT(path, PATH_MAX);

    if (!find_in_cache(core, &path)) {
        complain(
            "the peak is not remembered, since neither XDG_CACHE_HOME nor HOME names a folder");
        return NULL;
    }
    make_folders_above(path.data, 0700); /* if that fails, so does saving, and says why */
    return peak_save(results, path.data) == EXIT_YES ? must(strdup(path.data)) : NULL;
}
