/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * A rank's file grows with each call of a region.  As PAPI or the Python module wrote it, it is
 * parsed call by call, so its size has no limit.  Any other file is parsed an object at a time.
 */
#include "report/input_file.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/json_file.h"

#define BLANKS " \t\r\n"
#define PYTHON_START "{\"papi_memctl\":\"python\","
#define THREADS_KEY "\"threads\":{"

enum {
    KEY_SIZE = 32
};

/* ---- A rank that some tool has written again ---- */

static int compare_keys(const void *a, const void *b)
{
    return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

typedef int member_taker(struct rank_file *rank, const char *key, const json_t *value);

/* The keys are numbers, which the tool may have sorted as text. */
static int take_in_order(struct rank_file *rank, json_t *object, member_taker *take)
{
    const char **keys = allocate(json_object_size(object) * sizeof(*keys));
    int status = EXIT_YES;
    size_t n = 0;

    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at))
        keys[n++] = json_object_iter_key(at);
    qsort((void *)keys, n, sizeof(*keys), compare_keys);
    for (size_t i = 0; i < n && status == EXIT_YES; i++)
        status = take(rank, keys[i], json_object_get(object, keys[i]));
    free((void *)keys);
    return status;
}

static int take_thread(struct rank_file *rank, const char *key, const json_t *thread)
{
    (void)key;
    rank_file_add_thread(rank);
    return take_in_order(rank, json_object_get(thread, "regions"), rank_file_add_call);
}

static int take_object(void *context, const json_t *object)
{
    struct input_file *input = context;

    if (!rank_file_recognise(object))
        return input->take_other(input->context, object);

    struct rank_file rank = input->empty_rank;
    int status = rank_file_begin(&rank, (json_t *)object);

    if (status == EXIT_YES)
        status = take_in_order(&rank, json_object_get(object, "threads"), take_thread);
    if (status == EXIT_YES)
        status = input->take_rank(input->context, &rank);
    rank_file_free(&rank);
    return status;
}

/* ---- A place in the text ---- */

struct cursor {
    const char *at, *end;
    bool has_raw_names; /* PAPI escapes nothing */
    bool is_stuck;      /* the text here is not what must come */
};

/* Returns whether any of these bytes was a newline. */
static bool skip(struct cursor *cursor, const char *bytes)
{
    bool has_newline = false;

    for (; cursor->at < cursor->end && *cursor->at && strchr(bytes, *cursor->at); cursor->at++)
        has_newline |= *cursor->at == '\n';
    return has_newline;
}

/* Moves over blanks, and over as much of a word as follows.  Returns whether that was all of it. */
static bool take(struct cursor *cursor, const char *word)
{
    skip(cursor, BLANKS);
    for (; *word && cursor->at < cursor->end && *cursor->at == *word; word++)
        cursor->at++;
    return *word == '\0';
}

static void expect(struct cursor *cursor, const char *word)
{
    cursor->is_stuck = cursor->is_stuck || !take(cursor, word);
}

/* Moves to the next copy of a word, or else gets stuck at the end. */
static void find(struct cursor *cursor, const char *word)
{
    const char *found = memmem(cursor->at, (size_t)(cursor->end - cursor->at), word, strlen(word));

    cursor->at = found ? found : cursor->end;
    cursor->is_stuck |= !found;
}

static bool starts_line(struct cursor cursor, const char *word)
{
    return skip(&cursor, BLANKS) && take(&cursor, word);
}

/* Enters the next member of an object of objects.  Returns false after the last. */
static bool enter_member(struct cursor *cursor, char key[KEY_SIZE])
{
    if (cursor->is_stuck || take(cursor, "}"))
        return false;
    take(cursor, ",");
    expect(cursor, "\"");

    const char *start = cursor->at;

    skip(cursor, "0123456789");
    snprintf(key, KEY_SIZE, "%.*s", (int)(cursor->at - start), start);
    expect(cursor, "\":{");
    return !cursor->is_stuck;
}

/* ---- Pieces of it, which braces complete to objects ---- */

struct piece {
    struct cursor texts[3];
};

static size_t give_piece(void *buffer, size_t size, void *context)
{
    struct piece *piece = context;
    struct cursor *text = piece->texts;

    while (text->at == text->end && text + 1 < piece->texts + MEMCTL_COUNT(piece->texts))
        text++;

    const size_t left = (size_t)(text->end - text->at), n = size < left ? size : left;

    memcpy(buffer, text->at, n);
    text->at += n;
    return n;
}

/* Parses the rest of an object whose brace has been taken, with `closing` in place of `end`. */
static json_t *parse_rest(struct cursor *cursor, const char *end, const char *closing)
{
    static const char opening[] = "{";
    struct piece piece = {{{.at = opening, .end = opening + 1},
                           {.at = cursor->at, .end = end},
                           {.at = closing, .end = closing + strlen(closing)}}};
    json_error_t error;
    json_t *object = json_load_callback(give_piece, &piece, JSON_DISABLE_EOF_CHECK, &error);

    cursor->at = error.position - 1 < end - cursor->at ? cursor->at + error.position - 1 : end;
    cursor->is_stuck = !object;
    return object;
}

/* ---- A rank as it was written ---- */

/* A name ends where the next line has the parent.  The caller frees it. */
static char *take_raw_name(struct cursor *cursor)
{
    expect(cursor, "\"name\":\"");

    const char *name = cursor->at;

    while (!cursor->is_stuck && (find(cursor, "\","), take(cursor, "\",")))
        if (starts_line(*cursor, "\"parent_region_id\":\""))
            return must(strndup(name, (size_t)(cursor->at - strlen("\",") - name)));
    return NULL;
}

static int read_call(struct cursor *cursor, struct rank_file *rank, const char *key)
{
    char *name = cursor->has_raw_names ? take_raw_name(cursor) : NULL;
    json_t *entry = cursor->is_stuck ? NULL : parse_rest(cursor, cursor->end, "");

    if (entry && name)
        put_text(entry, "name", name);

    const int status = entry ? rank_file_add_call(rank, key, entry) : EXIT_YES;

    json_decref(entry);
    free(name);
    return status;
}

static int read_threads(struct cursor *cursor, struct rank_file *rank)
{
    char key[KEY_SIZE];
    int status = EXIT_YES;

    while (status == EXIT_YES && enter_member(cursor, key)) {
        rank_file_add_thread(rank);
        expect(cursor, "\"regions\":{");
        while (status == EXIT_YES && enter_member(cursor, key))
            status = read_call(cursor, rank, key);
        expect(cursor, "}");
    }
    return status;
}

/* The threads come last, so what precedes them is parsed as if there were none. */
static json_t *read_head(struct cursor *cursor)
{
    expect(cursor, "{");

    struct cursor threads = *cursor;

    find(&threads, THREADS_KEY);
    take(&threads, THREADS_KEY);
    return cursor->is_stuck ? NULL : parse_rest(cursor, threads.at, threads.is_stuck ? "" : "}}");
}

static int read_rank(struct cursor *cursor, const struct input_file *input)
{
    json_t *head = read_head(cursor);
    struct rank_file rank = input->empty_rank;
    int status = EXIT_YES;

    if (head && !rank_file_recognise(head)) {
        status = input->take_other(input->context, head);
    } else if (head) {
        status = rank_file_begin(&rank, head);
        status = status == EXIT_YES ? read_threads(cursor, &rank) : status;
        expect(cursor, "}");
        if (status == EXIT_YES && !cursor->is_stuck)
            status = input->take_rank(input->context, &rank);
    }
    rank_file_free(&rank);
    json_decref(head);
    return status;
}

/* PAPI appends to a rank's file, if there is one.  A crash can leave zeros at the end. */
static int read_ranks(const char *text, struct cursor cursor, struct input_file *input)
{
    int status = EXIT_YES;
    size_t line = 1;

    while (cursor.end > cursor.at && cursor.end[-1] == '\0')
        cursor.end--;
    while (status == EXIT_YES && !cursor.is_stuck &&
           (skip(&cursor, BLANKS), cursor.at < cursor.end))
        status = read_rank(&cursor, input);
    if (status != EXIT_YES || !cursor.is_stuck)
        return status;
    input->is_cut_off = cursor.at == cursor.end;
    if (input->is_cut_off)
        return EXIT_YES;
    for (; text < cursor.at; text++)
        line += *text == '\n';
    return FAIL(EXIT_BAD_INPUT, "'%s' is not valid JSON in line %zu", input->empty_rank.path, line);
}

/* ---- The file ---- */

/* Returns an ordinary file's bytes, or NULL. */
static char *map_file(const char *path, size_t *size)
{
    struct stat about;
    const bool is_plain =
        strcmp(path, "-") != 0 && stat(path, &about) == 0 && S_ISREG(about.st_mode);
    const int fd = is_plain ? open(path, O_RDONLY | O_CLOEXEC) : -1;

    if (fd < 0)
        return NULL;
    *size = (size_t)about.st_size;

    char *text = mmap(NULL, *size, PROT_READ, MAP_PRIVATE, fd, 0);

    close(fd);
    return text == MAP_FAILED ? NULL : text;
}

/* A tool that writes PAPI's file again lays it out otherwise, and escapes the names. */
static bool is_as_written(struct cursor *cursor)
{
    skip(cursor, BLANKS BYTE_ORDER_MARK);

    struct cursor of_papi = *cursor, of_python = *cursor;

    cursor->has_raw_names = take(&of_papi, "{") && starts_line(of_papi, "\"papi_version\":\"");
    return cursor->has_raw_names || take(&of_python, PYTHON_START);
}

int input_file_read(struct input_file *input)
{
    const char *path = input->empty_rank.path;
    size_t size = 0;
    char *text = map_file(path, &size);
    struct cursor cursor = {.at = text, .end = text ? text + size : NULL};
    const bool is_streamed = text && is_as_written(&cursor);
    const int status = is_streamed ? read_ranks(text, cursor, input) : EXIT_YES;

    if (text)
        munmap(text, size);
    return is_streamed ? status
                       : json_file_read(
                             path, &(struct json_reader){take_object, input, &input->is_cut_off});
}
