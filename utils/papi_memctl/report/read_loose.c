/* SPDX-License-Identifier: BSD-3-Clause */
/* Tells the kinds of loose files apart, and hands each to its reader. */
#include <string.h>

#include "report/input_file.h"
#include "report/paths.h"
#include "report/readers.h"

struct loose {
    struct stat_reader records;
    struct folder_reader folders;
    const char *file;     /* that is being read */
    size_t ranks_in_file; /* so far */
};

static int refuse_object(const char *file, const json_t *object)
{
    if (strcmp(text_at(object, "type"), "peak") == 0)
        return FAIL(EXIT_BAD_INPUT, "'%s' is a peak, not a run; give it with --peak", file);
    if (json_object_get(object, "memctl_recording"))
        return FAIL(EXIT_BAD_INPUT, "'%s' is a part of a recording; give its folder", file);
    if (json_is_array(json_object_get(object, "threads")))
        return FAIL(
            EXIT_BAD_INPUT,
            "'%s' is from PAPI 6, which has no memctl; run the program with the PAPI 7 that has it",
            file);
    return FAIL(EXIT_BAD_INPUT,
                "'%s' is JSON of another tool: it is not from 'papi_memctl stat --json', nor from "
                "the high-level API of PAPI 7",
                file);
}

static int take_object(void *context, const json_t *object)
{
    struct loose *loose = context;

    return stat_recognise(object) ? stat_take(&loose->records, loose->file, object)
                                  : refuse_object(loose->file, object);
}

static int take_rank(void *context, const struct rank_file *rank)
{
    struct loose *loose = context;

    /* PAPI appends to a rank's file, if there is one. */
    if (loose->ranks_in_file++ > 0)
        return FAIL(EXIT_BAD_INPUT, "'%s' holds two runs of the same rank", loose->file);
    return folders_take(&loose->folders, loose->file, rank);
}

static int take_file(void *context, const char *path)
{
    struct loose *loose = context;
    struct input_file input = {{path, .flops = loose->folders.run->options->flops},
                               take_rank,
                               take_object,
                               .context = loose};

    loose->file = path;
    loose->ranks_in_file = 0;

    const int status = input_file_read(&input);
    const bool is_rank = loose->ranks_in_file > 0 || memctl_after(basename(path), "rank_");

    stat_end_file(&loose->records, path, input.is_cut_off && !is_rank);
    if (status != EXIT_YES || !input.is_cut_off || !is_rank)
        return status;
    if (loose->ranks_in_file > 0)
        return FAIL(EXIT_BAD_INPUT, "'%s' holds two runs of the same rank", path);
    return folders_take(&loose->folders, path, NULL);
}

int read_loose(struct run *run, char *const *paths)
{
    struct loose loose = {
        .records = {.run = run, .index = json_object(), .open = json_object()},
        .folders = {.run = run, .index = json_object(), .files = json_object()},
    };
    int status = paths_walk(paths, take_file, &loose);

    if (status == EXIT_YES && run->n_nodes == 1 && loose.folders.n == 0 &&
        json_object_size(loose.records.index) == 0)
        status = FAIL(EXIT_BAD_INPUT, "'%s' is empty, or cut off in its first record",
                      run->nodes[0].file);
    if (status == EXIT_YES && run->n_nodes == 0 && loose.folders.n == 0)
        status = FAIL(EXIT_BAD_INPUT, "'%s' has no record of a run", paths[0]);
    if (status == EXIT_YES && run->options->flops && loose.folders.n == 0)
        status = FAIL(EXIT_BAD_INPUT, "--flops needs the output of PAPI's high-level API");
    if (status == EXIT_YES && run->n_nodes > 0)
        status = stat_end(&loose.records);
    if (status == EXIT_YES && loose.folders.n > 0)
        status = folders_end(&loose.folders);
    json_decref(loose.records.index);
    json_decref(loose.records.open);
    folders_free(&loose.folders);
    return status;
}
