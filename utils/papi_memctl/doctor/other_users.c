/* SPDX-License-Identifier: BSD-3-Clause */
/* doctor's look at other users of the counters. */
#include <string.h>
#include <unistd.h>

#include "base/sysfs.h"
#include "doctor/doctor.h"
#include "measure/locations.h"

struct process {
    const char *folder;
    bool counts;
};

static int visit_descriptor(void *context, const char *name)
{
    struct process *process = context;
    char target[64] = "";
    MEMCTL_TEXT(path, MEMCTL_PATH_SIZE);

    memctl_text_add(&path, "%s/%s", process->folder, name);
    if (!process->counts && readlink(path.data, target, sizeof(target) - 1) > 0)
        process->counts = strcmp(target, "anon_inode:[perf_event]") == 0;
    return MEMCTL_OK;
}

static int visit_process(void *suspects, const char *name)
{
    MEMCTL_TEXT(folder, MEMCTL_PATH_SIZE);
    struct process process = {folder.data, false};
    char command[64];
    int pid = 0;

    if (!memctl_index(name, &pid) || pid == getpid())
        return MEMCTL_OK;
    memctl_text_add(&folder, "/proc/%d/fd", pid);
    memctl_sysfs_each(folder.data, visit_descriptor, &process);
    if (process.counts &&
        memctl_sysfs_read(command, sizeof(command), "/proc/%d/comm", pid) == MEMCTL_OK)
        json_array_append_new(suspects,
                              json_pack("{s:i, s:o}", "pid", pid, "name", text_value(command)));
    return MEMCTL_OK;
}

/* The kernel does not say which PMU a descriptor is for, so any process with one is a suspect. */
static json_t *find_suspects(void)
{
    json_t *suspects = json_array();

    memctl_sysfs_each("/proc", visit_process, suspects);
    return suspects;
}

static void add_users(struct examination *exam, size_t n_used, size_t n_full)
{
    json_t *suspects = find_suspects();
    const json_t *suspect = NULL;
    MEMCTL_TEXT(names, 512);
    MEMCTL_TEXT(pids, 512);

    FOR_EACH (suspect, suspects) {
        const json_int_t pid = json_integer_value(json_object_get(suspect, "pid"));

        memctl_text_list(&names, "%s (%lld)", text_at(suspect, "name"), pid);
        if (pids.length + 16 < pids.size)
            memctl_text_add(&pids, " %lld", pid);
    }

    const char *room = "room for reads and writes";

    if (memctl_boxes_per_pmu(memctl_kind_at(exam->core, 0)->type) > 1) {
        room = "less time for your events, which take turns with theirs unless those are pinned";
        n_full = 0;
    }

    json_t *check = add_check(
        exam, "other users", n_full > 0 ? PROBLEM : NOTE,
        "someone counts on %zu of %zu boxes, and leaves %s; processes with perf events: %s", n_used,
        memctl_info(exam->core).n_boxes,
        n_full > 0 ? "no room for reads and writes: a start is refused, or displaces them" : room,
        names.length ? names.data : "none that this user can see");

    /* Ending another program is not ours to propose: wait for it, or see which one it is. */
    if (n_full > 0 && json_array_size(suspects) == 1)
        put(check, "fix",
            json_sprintf("tail -f /dev/null --pid%s  # waits for it to end", pids.data));
    else if (n_full > 0)
        put(check, "meanwhile",
            names.length ? json_sprintf("ps -f%s", pids.data)
                         : json_string("sudo papi_memctl doctor"));
    put(check, "processes", suspects);
    exam->has_other_users = true;
}

void check_other_users(struct examination *exam)
{
    struct memctl_request *request = NULL;
    size_t n_used = 0;
    size_t n_full = 0;

    if (!has_driver(exam) || exam->status != MEMCTL_OK)
        return;

    int status = memctl_request_create(exam->core, "TOTAL_BYTES", MEMCTL_FOR_COUNTING, &request);

    for (size_t i = 0; i < memctl_info(exam->core).n_boxes && status == MEMCTL_OK; i++) {
        enum memctl_room room = MEMCTL_ROOM_ALL;

        if (memctl_request_counts_on(exam->core, request, i))
            status = memctl_find_room(exam->core, i, request, &room);
        n_used += room != MEMCTL_ROOM_ALL;
        n_full += room == MEMCTL_ROOM_NONE;
    }
    memctl_request_destroy(request);
    if (status != MEMCTL_OK)
        add_check(exam, "other users", PROBLEM, "cannot look: %s", memctl_reason());
    else if (n_used > 0)
        add_users(exam, n_used, n_full);
    else
        add_check(exam, "other users", FINE, "none");
}
