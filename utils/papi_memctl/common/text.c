/* SPDX-License-Identifier: BSD-3-Clause */
#include "common/text.h"

#include <jansson.h>
#include <locale.h>
#include <math.h>
#include <string.h>
#include <sys/ioctl.h>
#include <wchar.h>

enum {
    USUAL_WIDTH = 100,
    MIN_WIDTH = 60,
};

/* Returns the length of the UTF-8 sequence that starts the text, or 0 if none does. */
static size_t sequence_length(const char *text)
{
    if ((unsigned char)*text < 0x80)
        return 1;
    for (size_t length = 2; length <= 4 && text[length - 1]; length++) {
        json_t *valid = json_stringn(text, length);

        if (valid) {
            json_decref(valid);
            return length;
        }
    }
    return 0;
}

static bool is_control(const char *text)
{
    const unsigned char *bytes = (const unsigned char *)text;

    return bytes[0] < ' ' || bytes[0] == 0x7f || (bytes[0] == 0xc2 && bytes[1] < 0xa0);
}

char *clean_text(const char *text, bool is_one_line)
{
    static const char replacement[] = "\xef\xbf\xbd";
    char *copy = allocate(strlen(text) * (sizeof(replacement) - 1) + 1);

    for (char *end = copy; *text;) {
        const size_t length = sequence_length(text);

        if (length == 0)
            end = stpcpy(end, replacement);
        else if (is_one_line && is_control(text))
            *end++ = ' ';
        else
            end = mempcpy(end, text, length);
        text += length ? length : 1;
    }
    return copy;
}

char *shortened(const char *text, size_t most)
{
    char *clean = clean_text(text, true);
    const char *end = clean;

    for (size_t n = 0; *end && n < most; n++)
        end += sequence_length(end);

    char *cut = format_text("%.*s%s", (int)(end - clean), clean, *end ? "..." : "");

    free(clean);
    return cut;
}

/* The program's own locale stays "C", so that numbers are written alike everywhere. */
static int width_of_start(const char *text, size_t length)
{
    static locale_t utf8;
    wchar_t *wide = allocate((length + 1) * sizeof(*wide));

    if (!utf8)
        utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);

    locale_t before = uselocale(utf8);
    const size_t n = mbsnrtowcs(wide, &text, length, length, &(mbstate_t){0});
    const int width = n <= length ? wcswidth(wide, n) : -1;

    uselocale(before);
    free(wide);
    return width < 0 ? (int)length : width;
}

int text_width(const char *text)
{
    return width_of_start(text, strlen(text));
}

int width_of(int fd)
{
    struct winsize size;

    if (ioctl(fd, TIOCGWINSZ, &size) != 0 || size.ws_col == 0)
        return USUAL_WIDTH;
    return size.ws_col < MIN_WIDTH ? MIN_WIDTH : size.ws_col;
}

void print_wrapped(FILE *file, int column, int indent, const char *text)
{
    print_wrapped_to(file, width_of(fileno(file)), column, indent, text);
}

void print_wrapped_to(FILE *file, int width, int column, int indent, const char *raw)
{
    char *clean = clean_text(raw, true);
    const char *text = clean;

    for (bool is_first = true; *text; is_first = false) {
        const int length = (int)strcspn(text, " ");
        const int n_columns = width_of_start(text, (size_t)length);
        const bool breaks = column > indent && (is_first || column + 1 + n_columns >= width);

        if (breaks) {
            fputc('\n', file);
            column = 0;
        }
        column += fprintf(file, "%*s", is_first || breaks ? indent - column : 1, "") + n_columns;
        fwrite(text, 1, (size_t)length, file);
        text += length;
        text += strspn(text, " ");
    }
    fputc('\n', file);
    free(clean);
}

void add_scaled(struct memctl_text *text, double value, const char *unit)
{
    static const char *const prefixes[] = {"", "k", "M", "G", "T", "P", "E"};
    size_t prefix = 0;
    int decimals = 0;

    for (; fabs(value) >= 999.5 && prefixes[prefix][0] != 'E'; prefix++)
        value /= 1000;
    if (prefix > 0)
        decimals = (fabs(value) < 99.95) + (fabs(value) < 9.995);
    memctl_text_add(text, "%.*f %s%s", decimals, value, prefixes[prefix], unit);
}

const char *plural(size_t n)
{
    return n == 1 ? "" : "s";
}

char *format_text(const char *format, ...)
{
    char *text = NULL;
    va_list arguments;

    va_start(arguments, format);

    const int length = vasprintf(&text, format, arguments);

    va_end(arguments);
    return must(length < 0 ? NULL : text);
}
