/* SPDX-License-Identifier: BSD-3-Clause */
#include "report/rank_reader.h"

#include <math.h>

#include "report/input_file.h"
#include "report/paths.h"

/* A call is never split: one that lies across an end of the excerpt makes its region partial. */
static void add_recorded_call(struct rank_reader *reader, struct call *call)
{
    const struct span *life = &reader->life, *excerpt = &reader->excerpt;
    const struct span time =
        call->is_stamped
            ? (struct span){call->end[AXIS_TIME] - call->rise[AXIS_TIME], call->end[AXIS_TIME]}
            : *life;

    if (time.from < life->from || time.to > life->to) {
        reader->has_stranger = call->is_missed = true;
    } else if (time.to <= excerpt->from || time.from >= excerpt->to) {
        return;
    } else if (time.from < excerpt->from || time.to > excerpt->to) {
        reader->has_cut_call = call->is_missed = true;
        call->flops = NAN;
    }
    regions_add_call(&reader->regions, call);
}

/* A thread that does not own the :once events reads 0 throughout, which no node's DRAM does. */
static bool has_seen_bytes(const struct call *calls, size_t n)
{
    for (const struct call *call = calls; call < calls + n; call++)
        for (size_t i = 0; i < N_DIRECTIONS; i++)
            if (call->rise[i] > 0)
                return true;
    return false;
}

/*
 * A process's threads own :once events one after the other, so they have one origin.  Returns
 * whether this thread did.
 */
static bool take_thread(struct rank_reader *reader, const struct rank_file *file,
                        const struct call *calls, size_t n)
{
    const struct events *events = &file->events;
    const bool is_owner = events->is_once && has_seen_bytes(calls, n);

    reader->n_threads++;
    for (size_t i = 0; i < n; i++) {
        struct call call = calls[i];

        call.thread = reader->n_threads;
        call.is_missed |= !events->has_bytes || (events->is_once && !is_owner);
        if (!call.is_stamped)
            call.origin = events->is_once ? -(int64_t)reader->n_files : (int64_t)call.thread;
        if (file->is_recorded)
            add_recorded_call(reader, &call);
        else
            regions_add_call(&reader->regions, &call);
    }
    return is_owner;
}

void rank_reader_take(struct rank_reader *reader, const struct rank_file *file)
{
    bool has_owner = false;

    reader->n_files++;
    reader->n_with_bytes += file->events.has_bytes;
    reader->n_with_once += file->events.is_once;
    reader->has_flops |= file->events.flops != NULL;
    for (size_t first = 0, end = 1; end <= file->n_calls; end++)
        if (end == file->n_calls || file->calls[end].thread != file->calls[first].thread) {
            has_owner |= take_thread(reader, file, &file->calls[first], end - first);
            first = end;
        }
    reader->n_owners += has_owner;
}

/* ---- The files of a recorded rank ---- */

struct rank_input {
    struct rank_reader *reader;
    const char *path;
};

static int take_rank(void *context, const struct rank_file *rank)
{
    rank_reader_take(((const struct rank_input *)context)->reader, rank);
    return EXIT_YES;
}

static int refuse_object(void *context, const json_t *object)
{
    (void)object;
    return FAIL(EXIT_BAD_INPUT, "'%s' is not from the high-level API of PAPI 7",
                ((const struct rank_input *)context)->path);
}

bool rank_reader_read(struct rank_reader *reader, struct run *run, int rank)
{
    MEMCTL_TEXT(pattern, 64);
    glob_t files;

    memctl_text_add(&pattern, RANKS_FOLDER "/%d/papi_hl_output*/rank_*", rank);
    find_files(run->path, pattern.data, &files);

    bool is_whole = files.gl_pathc > 0;

    for (size_t i = 0; i < files.gl_pathc; i++) {
        const char *path = files.gl_pathv[i];
        struct input_file input = {{path, run->options->flops, .is_recorded = true},
                                   take_rank,
                                   refuse_object,
                                   .context = &(struct rank_input){reader, path}};

        if (input_file_read(&input) != EXIT_YES || input.is_cut_off) {
            note(run, "#rank file", "'%s' is %s.", path, input.is_cut_off ? "cut off" : "refused");
            is_whole = false;
        }
    }
    globfree(&files);
    return is_whole;
}
