/* SPDX-License-Identifier: BSD-3-Clause */
#include "common/json_file.h"

#include <errno.h>
#include <string.h>

/* These include the commas and brackets of an array. */
#define BETWEEN_OBJECTS " \t\r\n[,]" BYTE_ORDER_MARK

enum {
    MAX_OBJECT_MIB = 16
};

struct input {
    const char *path;
    FILE *file;
    size_t n_bytes; /* since the last object */
    size_t line;
    bool is_binary;
};

static bool is_too_long(const struct input *input)
{
    return input->n_bytes > MAX_OBJECT_MIB << 20;
}

/* A node that crashes can leave zeros at the end of a file, in place of its last writes. */
static int next_byte(struct input *input)
{
    int byte = 0;

    for (bool has_zero = false; byte == 0; has_zero = true) {
        input->n_bytes++;
        byte = is_too_long(input) || input->is_binary ? EOF : getc_unlocked(input->file);
        input->is_binary |= has_zero && byte > 0;
    }
    input->line += byte == '\n' && !input->is_binary;
    return input->is_binary ? EOF : byte;
}

/* Jansson drops what it has read beyond an object's end, so each piece stops at a brace. */
static size_t give_piece(void *buffer, size_t size, void *context)
{
    size_t n = 0;

    for (int byte = 0; n < size && byte != '}' && (byte = next_byte(context)) != EOF;)
        ((char *)buffer)[n++] = (char)byte;
    return n;
}

/* Returns the first byte of what follows, and leaves it unread. */
static int find_object(struct input *input)
{
    int byte = 0;

    input->n_bytes = 0;
    do
        byte = next_byte(input);
    while (byte != EOF && strchr(BETWEEN_OBJECTS, byte));
    return ungetc(byte, input->file);
}

/* Complains if the text ended for another reason than the file's end. */
static int check_end(const struct input *input)
{
    if (ferror(input->file))
        return FAIL(EXIT_BAD_INPUT, "cannot read '%s': %s", input->path, strerror(errno));
    if (input->is_binary)
        return FAIL(EXIT_BAD_INPUT,
                    "'%s' is not UTF-8 text, since line %zu has a zero byte; unpack it if it is "
                    "compressed, or convert it, as with 'iconv -f UTF-16 -t UTF-8'",
                    input->path, input->line);
    if (is_too_long(input))
        return FAIL(EXIT_BAD_INPUT, "'%s' has an object of over %d MiB, the limit, at line %zu",
                    input->path, MAX_OBJECT_MIB, input->line);
    return EXIT_YES;
}

static int refuse_text(struct input *input)
{
    const size_t line = input->line;
    char start[41] = "";

    give_piece(start, sizeof(start) - 1, input);
    input->line = line;
    if (check_end(input) != EXIT_YES)
        return EXIT_BAD_INPUT;
    return FAIL(
        EXIT_BAD_INPUT,
        "'%s' has no JSON object in line %zu, but '%.*s'; was it written with --json and -o?",
        input->path, line, (int)strcspn(start, "\r\n"), start);
}

static int end_early(const struct input *input, const struct json_reader *reader, const char *how)
{
    if (!reader->is_cut_off)
        return FAIL(EXIT_BAD_INPUT, "'%s' is %s", input->path, how);
    *reader->is_cut_off = true;
    return EXIT_YES;
}

static int read_object(struct input *input, const struct json_reader *reader)
{
    const size_t first_line = input->line;
    json_error_t error;
    json_t *object = json_load_callback(give_piece, input, JSON_DISABLE_EOF_CHECK, &error);
    const int status = object ? reader->take(reader->context, object) : check_end(input);

    json_decref(object);
    if (object || status != EXIT_YES)
        return status;
    if (feof(input->file))
        return end_early(input, reader, "cut off");
    return FAIL(EXIT_BAD_INPUT, "'%s' is not valid JSON in line %zu: %s", input->path,
                first_line + (size_t)error.line - 1, error.text);
}

static int read_stream(FILE *file, const char *path, const struct json_reader *reader)
{
    struct input input = {.path = path, .file = file, .line = 1};
    int status = EXIT_YES;
    bool is_empty = true;

    for (int first = 0; status == EXIT_YES && (first = find_object(&input)) != EOF;
         is_empty = false)
        status = first == '{' ? read_object(&input, reader) : refuse_text(&input);
    if (status == EXIT_YES)
        status = check_end(&input);
    return status == EXIT_YES && is_empty ? end_early(&input, reader, "empty") : status;
}

int json_file_read(const char *path, const struct json_reader *reader)
{
    FILE *file = strcmp(path, "-") == 0 ? stdin : fopen(path, "re");

    if (!file)
        return FAIL(EXIT_BAD_INPUT, "cannot read '%s': %s", path, strerror(errno));

    const int status = read_stream(file, path, reader);

    if (file != stdin)
        fclose(file);
    return status;
}
