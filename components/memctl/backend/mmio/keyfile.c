/* SPDX-License-Identifier: BSD-3-Clause */
#include "keyfile.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../../base/array.h"

#define SEPARATORS " ,"

void memctl_keyfile_refuse(struct memctl_keyfile *file, unsigned int line, const char *format, ...)
{
    MEMCTL_TEXT(fault, MEMCTL_REASON_SIZE);
    va_list arguments;

    if (file->status != MEMCTL_OK)
        return;
    va_start(arguments, format);
    memctl_text_vadd(&fault, format, arguments);
    va_end(arguments);
    file->status = MEMCTL_FAIL(MEMCTL_INVALID, "%.400s:%u: %s", file->path, line, fault.data);
}

/* ---- From bytes to lines ---- */

/* What editors and web pages leave in a text, and what it stands for. */
static const struct {
    const char *from;
    char to;
} plain_forms[] = {
    {"\r\n", '\n'},    {"\r", '\n'},          {"\t", ' '},
    {"\f", ' '},       {"\xef\xbb\xbf", ' '}, /* a byte-order mark */
    {"\xc2\xa0", ' '},                        /* a no-break space */
};

static void make_plain(char *text)
{
    char *out = text;

    for (const char *in = text; *in; out++) {
        const char *rest = NULL;
        size_t i = 0;

        while (i < sizeof(plain_forms) / sizeof(plain_forms[0]) &&
               !(rest = memctl_after(in, plain_forms[i].from)))
            i++;
        *out = *(rest ? &plain_forms[i].to : in);
        in = rest ? rest : in + 1;
    }
    *out = '\0';
}

/* Windows saves "Unicode" as UTF-16 with a byte-order mark.  Only comments need more than ASCII. */
static size_t narrow_utf16(const unsigned char *data, size_t size, char *text)
{
    const size_t high = data[0] == 0xfe ? 0 : 1;
    size_t length = 0;

    for (size_t at = 2; at + 1 < size; at += 2) {
        const unsigned int unit = (unsigned int)data[at + high] << 8 | data[at + 1 - high];

        if (unit < 0x80)
            text[length++] = (char)unit;
        else
            text[length++] = unit == 0xa0 ? ' ' : '?';
    }
    return length;
}

static void take_text(struct memctl_keyfile *file, const char *data, size_t size)
{
    if (size >= 2 && (memcmp(data, "\xff\xfe", 2) == 0 || memcmp(data, "\xfe\xff", 2) == 0))
        size = narrow_utf16((const unsigned char *)data, size, file->text);
    else
        memcpy(file->text, data, size);

    const bool has_zero = strlen(file->text) < size;
    unsigned int line = 1;

    make_plain(file->text);
    if (!has_zero)
        return;
    for (const char *at = file->text; *at; at++)
        line += *at == '\n';
    memctl_keyfile_refuse(file, line, "this is not text, since it has a zero byte; save as UTF-8");
}

static char *trim(char *text)
{
    size_t length = strlen(text);

    while (length > 0 && text[length - 1] == ' ')
        text[--length] = '\0';
    return text + strspn(text, " ");
}

static const char *unquote(char *text)
{
    const size_t length = strlen(text);

    if (length < 2 || (text[0] != '"' && text[0] != '\'') || text[length - 1] != text[0])
        return text;
    text[length - 1] = '\0';
    return trim(text + 1);
}

static void add_line(struct memctl_keyfile *file, char *text)
{
    text[strcspn(text, "#")] = '\0';

    const char *key = trim(strsep(&text, "="));

    if (!text || !*key) {
        if (text || *key)
            memctl_keyfile_refuse(file, file->last_number,
                                  "this line is neither 'key = value' nor a comment, which starts "
                                  "with '#'");
        return;
    }

    struct memctl_keyline *lines = memctl_grow(file->lines, file->n_lines, sizeof(*lines));

    if (!lines) {
        file->status = MEMCTL_FAIL_NO_MEMORY();
        return;
    }
    file->lines = lines;
    lines[file->n_lines++] =
        (struct memctl_keyline){key, unquote(trim(text)), false, file->last_number};
}

int memctl_keyfile_parse(struct memctl_keyfile *file, const char *path, const char *data,
                         size_t size)
{
    *file = (struct memctl_keyfile){.path = path};
    if (size > MEMCTL_KEYFILE_LIMIT)
        return MEMCTL_FAIL(MEMCTL_INVALID, "%.400s is over %d KiB, the most that is read", path,
                           MEMCTL_KEYFILE_LIMIT / 1024);
    file->text = calloc(size + 1, 1);
    if (!file->text)
        return MEMCTL_FAIL_NO_MEMORY();
    take_text(file, data, size);

    char *rest = file->text;

    do {
        file->last_number++;
        add_line(file, strsep(&rest, "\n"));
    } while (rest && *rest && file->status == MEMCTL_OK);
    return file->status;
}

/* Reads one byte over the limit, if there is one.  A FIFO or a device might never end. */
static int read_whole(int fd, const char *path, char *data, size_t *size)
{
    struct stat facts;
    ssize_t length = 1;

    if (fstat(fd, &facts) == 0 && !S_ISREG(facts.st_mode))
        return MEMCTL_FAIL(MEMCTL_INVALID, "%.400s is not a regular file", path);
    for (*size = 0; length > 0 && *size <= MEMCTL_KEYFILE_LIMIT; *size += (size_t)length) {
        length = TEMP_FAILURE_RETRY(read(fd, data + *size, MEMCTL_KEYFILE_LIMIT + 1 - *size));
        if (length < 0)
            return MEMCTL_FAIL_ERRNO(errno, "cannot read %.400s", path);
    }
    return MEMCTL_OK;
}

int memctl_keyfile_load(struct memctl_keyfile *file, const char *path)
{
    const int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);

    *file = (struct memctl_keyfile){.path = path};
    if (fd < 0)
        return MEMCTL_FAIL_ERRNO(errno, "cannot open %.400s", path);

    char *data = malloc(MEMCTL_KEYFILE_LIMIT + 1);
    size_t size = 0;
    int status = data ? read_whole(fd, path, data, &size) : MEMCTL_FAIL_NO_MEMORY();

    close(fd);
    if (status == MEMCTL_OK)
        status = memctl_keyfile_parse(file, path, data, size);
    free(data);
    return status;
}

void memctl_keyfile_free(struct memctl_keyfile *file)
{
    free(file->text);
    free(file->lines);
}

/* ---- Keys and values ---- */

static void take_answer(struct memctl_keyfile *file, struct memctl_keyline *line,
                        struct memctl_key_answer *answer)
{
    line->is_known = true;
    answer->is_absent = false;
    if (!answer->value) {
        answer->value = *line->value ? line->value : NULL;
        answer->line = line->number;
    } else if (*line->value) {
        memctl_keyfile_refuse(file, line->number, "'%s' already has a value, on line %u",
                              answer->key, answer->line);
    }
}

struct memctl_key_answer memctl_keyfile_ask(struct memctl_keyfile *file, const char *format, ...)
{
    struct memctl_key_answer answer = {.line = file->last_number, .is_absent = true};
    struct memctl_text key = memctl_text_over(answer.key, sizeof(answer.key));
    va_list arguments;

    va_start(arguments, format);
    memctl_text_vadd(&key, format, arguments);
    va_end(arguments);
    for (size_t i = 0; i < file->n_lines; i++)
        if (memctl_same(file->lines[i].key, answer.key))
            take_answer(file, &file->lines[i], &answer);
    return answer;
}

void memctl_keyfile_refuse_unknown(struct memctl_keyfile *file)
{
    for (size_t i = 0; i < file->n_lines; i++)
        if (!file->lines[i].is_known) {
            file->status = MEMCTL_OK;
            memctl_keyfile_refuse(file, file->lines[i].number,
                                  "there is no key '%.64s'; the template has them all",
                                  file->lines[i].key);
            return;
        }
}

bool memctl_keyfile_require(struct memctl_keyfile *file, const struct memctl_key_answer *answer)
{
    if (!answer->value)
        memctl_keyfile_refuse(file, answer->line,
                              answer->is_absent ? "the file ends without '%s'; add it"
                                                : "'%s' is blank; fill it in",
                              answer->key);
    return answer->value != NULL;
}

static bool parse_number(const char *start, size_t length, uint64_t largest, uint64_t *number)
{
    MEMCTL_TEXT(word, 64);

    memctl_text_add(&word, "%.*s", (int)length, start);
    return !word.is_cut && memctl_number(word.data, number) && *number <= largest;
}

bool memctl_keyfile_numbers(struct memctl_keyfile *file, const struct memctl_key_answer *answer,
                            uint64_t largest, uint64_t *numbers, size_t n)
{
    size_t found = 0;

    if (!memctl_keyfile_require(file, answer))
        return false;
    for (const char *at = answer->value; *at; found++) {
        const size_t length = strcspn(at, n > 1 ? SEPARATORS : "");
        uint64_t number = 0;

        if (!parse_number(at, length, largest, &number)) {
            memctl_keyfile_refuse(file, answer->line,
                                  "in '%s', '%.*s' is not a decimal or 0x number from 0 to "
                                  "0x%" PRIx64,
                                  answer->key, length < 64 ? (int)length : 64, at, largest);
            return false;
        }
        for (size_t i = found; i < n; i++)
            numbers[i] = number;
        at += length + strspn(at + length, SEPARATORS);
    }
    if (found != 1 && found != n)
        memctl_keyfile_refuse(file, answer->line,
                              "'%s' has %zu numbers; give one for each of the %zu counters, or "
                              "one for all",
                              answer->key, found, n);
    return found == 1 || found == n;
}
