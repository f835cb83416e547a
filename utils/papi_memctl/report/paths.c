/* SPDX-License-Identifier: BSD-3-Clause */
#include "report/paths.h"

#include <dirent.h>
#include <fnmatch.h>
#include <fts.h>
#include <string.h>
#include <sys/stat.h>

#include "report/part_file.h"

enum {
    MAX_BAD_FILES = 10
};

struct walk {
    file_taker *take;
    void *context;
    json_t *seen; /* the paths that were taken, by device and inode */
    size_t n_files;
    size_t n_bad;
};

void find_files(const char *folder, const char *pattern, glob_t *found)
{
    char *escaped = allocate(2 * strlen(folder) + strlen(pattern) + 2);
    char *end = escaped;

    for (const char *at = folder; *at && at[strspn(at, "/")]; *end++ = *at++)
        if (strchr("*?[\\", *at))
            *end++ = '\\';
    stpcpy(stpcpy(end, "/"), pattern);
    *found = (glob_t){.gl_pathc = 0};
    if (glob(escaped, 0, NULL, found) == GLOB_NOSPACE)
        must(NULL);
    free(escaped);
}

/* ---- Recordings ---- */

/* Until a recorder has begun its part, a run holds only the folder of its ranks. */
bool is_recording(const char *path)
{
    DIR *folder = opendir(path);
    bool has_part = false, has_ranks = false, has_others = false;

    for (const struct dirent *entry = NULL; folder && !has_part && (entry = readdir(folder));) {
        const bool is_ranks = strcmp(entry->d_name, RANKS_FOLDER) == 0;

        has_part = fnmatch(PART_PATTERN, entry->d_name, FNM_PERIOD) == 0;
        has_ranks |= is_ranks;
        has_others |= !is_ranks && entry->d_name[0] != '.';
    }
    if (folder)
        closedir(folder);
    return has_part || (has_ranks && !has_others);
}

struct dated_run {
    const char *path;
    int64_t start;
};

/* A run that has no header yet is as old as its folder. */
static int64_t start_of_run(const char *path)
{
    int64_t start = UNKNOWN;
    struct stat about;
    glob_t parts;

    find_files(path, PART_PATTERN, &parts);
    for (size_t i = 0; i < parts.gl_pathc && start == UNKNOWN; i++) {
        json_t *header = part_header(parts.gl_pathv[i]);

        start = parse_time(text_at(header, "start"));
        json_decref(header);
    }
    globfree(&parts);
    if (start == UNKNOWN && stat(path, &about) == 0)
        start = (about.st_mtim.tv_sec % (MAX_NS / 1000000000)) * 1000000000 + about.st_mtim.tv_nsec;
    return start;
}

static int compare_runs(const void *a, const void *b)
{
    const struct dated_run *first = a, *second = b;

    if (first->start != second->start)
        return first->start > second->start ? 1 : -1;
    return strverscmp(first->path, second->path);
}

void list_runs(const char *folder, struct names *runs)
{
    glob_t inside;

    find_files(folder, "*/", &inside);

    struct dated_run *dated = allocate(inside.gl_pathc * sizeof(*dated));
    size_t n = 0;

    for (size_t i = 0; i < inside.gl_pathc; i++)
        if (is_recording(inside.gl_pathv[i]))
            dated[n++] = (struct dated_run){inside.gl_pathv[i], start_of_run(inside.gl_pathv[i])};
    qsort(dated, n, sizeof(*dated), compare_runs);
    for (size_t i = 0; i < n; i++)
        names_add(runs, dated[i].path, strlen(dated[i].path) - 1);
    free(dated);
    globfree(&inside);
}

/* ---- Loose files ---- */

static bool is_earlier_run(const char *name)
{
    return fnmatch(EARLIER_RUN_PATTERN, name, 0) == 0;
}

/* PAPI 6 gave its files no suffix. */
static bool is_wanted(const char *name)
{
    return fnmatch("*.json", name, FNM_PERIOD | FNM_CASEFOLD) == 0 ||
           fnmatch("rank_+([0-9])", name, FNM_EXTMATCH) == 0;
}

bool is_output_folder(const char *name)
{
    return strcmp(name, "papi_hl_output") == 0 || is_earlier_run(name);
}

static int compare_names(const FTSENT **a, const FTSENT **b)
{
    return strverscmp((*a)->fts_name, (*b)->fts_name);
}

static int take_file(struct walk *walk, const FTSENT *entry)
{
    MEMCTL_TEXT(key, 48);

    walk->n_files++;
    if (entry->fts_errno)
        return FAIL(EXIT_BAD_INPUT, "cannot read '%s': %s", entry->fts_path,
                    strerror(entry->fts_errno));
    memctl_text_add(&key, "%jx %jx", (uintmax_t)entry->fts_statp->st_dev,
                    (uintmax_t)entry->fts_statp->st_ino);
    if (json_object_get(walk->seen, key.data))
        return FAIL(EXIT_BAD_INPUT, "'%s' is given twice, the first time as '%s'", entry->fts_path,
                    text_at(walk->seen, key.data));
    put_text(walk->seen, key.data, entry->fts_path);
    return walk->take(walk->context, entry->fts_path);
}

static void walk_path(struct walk *walk, char *path)
{
    FTS *tree = *path ? fts_open((char *[]){path, NULL}, FTS_LOGICAL, compare_names) : NULL;
    const size_t n_before = walk->n_files;

    for (FTSENT *entry = NULL; tree && walk->n_bad < MAX_BAD_FILES && (entry = fts_read(tree));) {
        const bool is_named = entry->fts_level == FTS_ROOTLEVEL;

        if (entry->fts_info == FTS_D) {
            if (!is_named && (entry->fts_name[0] == '.' || is_earlier_run(entry->fts_name) ||
                              is_recording(entry->fts_path)))
                fts_set(tree, entry, FTS_SKIP);
        } else if (entry->fts_info != FTS_DP && entry->fts_info != FTS_DC &&
                   (is_named || entry->fts_info == FTS_DNR || is_wanted(entry->fts_name))) {
            walk->n_bad += take_file(walk, entry) != EXIT_YES;
        }
    }
    if (walk->n_files == n_before) {
        complain("there is no recording and no .json file in '%s'", path);
        walk->n_bad++;
    }
    if (tree)
        fts_close(tree);
}

int paths_walk(char *const *paths, file_taker *take, void *context)
{
    struct walk walk = {.take = take, .context = context, .seen = json_object()};

    for (; *paths && walk.n_bad < MAX_BAD_FILES; paths++)
        if (strcmp(*paths, "-") == 0)
            walk.n_bad += take(context, *paths) != EXIT_YES;
        else
            walk_path(&walk, *paths);
    json_decref(walk.seen);
    if (walk.n_bad == MAX_BAD_FILES)
        complain("stopping after %d bad files", MAX_BAD_FILES);
    return walk.n_bad > 0 ? EXIT_BAD_INPUT : EXIT_YES;
}
