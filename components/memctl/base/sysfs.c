/* SPDX-License-Identifier: BSD-3-Clause */
#include "sysfs.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    LIST_SIZE = 4097
};

static int read_file(const char *path, char *content, size_t size)
{
    const int fd = open(path, O_RDONLY | O_CLOEXEC);

    if (fd < 0 && errno == ENOENT)
        return MEMCTL_FAIL(MEMCTL_ABSENT, "%s does not exist", path);
    if (fd < 0)
        return MEMCTL_FAIL_ERRNO(errno, "cannot open %s", path);

    const ssize_t length = read(fd, content, size);
    const int error = errno;

    close(fd);
    if (length < 0)
        return MEMCTL_FAIL_ERRNO(error, "cannot read %s", path);
    if ((size_t)length == size)
        return MEMCTL_FAIL(MEMCTL_INVALID, "%s is longer than %zu bytes", path, size - 1);

    /* Old kernels end some files with a newline and a null byte. */
    size_t end = strnlen(content, (size_t)length);

    while (end > 0 && content[end - 1] == '\n')
        end--;
    content[end] = '\0';
    return MEMCTL_OK;
}

int memctl_sysfs_read(char *content, size_t size, const char *format, ...)
{
    MEMCTL_TEXT(path, MEMCTL_PATH_SIZE);
    va_list arguments;

    va_start(arguments, format);
    memctl_text_vadd(&path, format, arguments);
    va_end(arguments);
    return read_file(path.data, content, size);
}

int memctl_sysfs_int(int *value, const char *format, ...)
{
    MEMCTL_TEXT(path, MEMCTL_PATH_SIZE);
    char content[32] = "";
    va_list arguments;

    va_start(arguments, format);
    memctl_text_vadd(&path, format, arguments);
    va_end(arguments);

    const int status = read_file(path.data, content, sizeof(content));
    const bool is_negative = content[0] == '-';

    if (status != MEMCTL_OK)
        return status;
    if (!memctl_index(is_negative ? content + 1 : content, value))
        return MEMCTL_FAIL(MEMCTL_INVALID, "%s holds '%s', not a number", path.data, content);
    if (is_negative)
        *value = -*value;
    return MEMCTL_OK;
}

int memctl_sysfs_each(const char *folder, memctl_name_visit *visit, void *context)
{
    DIR *entries = opendir(folder);
    int status = MEMCTL_OK;

    if (!entries)
        return errno == ENOENT ? MEMCTL_OK : MEMCTL_FAIL_ERRNO(errno, "cannot list %s", folder);
    while (status == MEMCTL_OK) {
        errno = 0;
        const struct dirent *entry = readdir(entries);

        if (!entry) {
            /* A listing that ends early would leave a channel out of every sum. */
            if (errno != 0)
                status = MEMCTL_FAIL_ERRNO(errno, "cannot list %s", folder);
            break;
        }
        if (entry->d_name[0] != '.')
            status = visit(context, entry->d_name);
    }
    closedir(entries);
    return status;
}

bool memctl_sysfs_exists(const char *format, ...)
{
    MEMCTL_TEXT(path, MEMCTL_PATH_SIZE);
    va_list arguments;

    va_start(arguments, format);
    memctl_text_vadd(&path, format, arguments);
    va_end(arguments);
    return access(path.data, F_OK) == 0;
}

/* Returns what follows the number, or NULL if there is none below `limit`. */
static const char *take_number(const char *text, int limit, int *number)
{
    const char *at = text;

    for (*number = 0; *at >= '0' && *at <= '9'; at++) {
        *number = *number * 10 + (*at - '0');
        if (*number >= limit)
            return NULL;
    }
    return at == text ? NULL : at;
}

int memctl_parse_list(const char *text, int limit, memctl_number_visit *visit, void *context)
{
    int next = 0;

    for (const char *at = text; *at;) {
        int first = 0;

        at = take_number(at == text || *at != ',' ? at : at + 1, limit, &first);

        int last = first;

        if (at && *at == '-')
            at = take_number(at + 1, limit, &last);
        if (!at || first < next || last < first)
            return MEMCTL_FAIL(MEMCTL_INVALID, "'%.80s' is not a rising list of numbers below %d",
                               text, limit);
        for (next = first; next <= last; next++) {
            const int status = visit(context, next);

            if (status != MEMCTL_OK)
                return status;
        }
    }
    return MEMCTL_OK;
}

int memctl_sysfs_list(int limit, memctl_number_visit *visit, void *context, const char *format, ...)
{
    MEMCTL_TEXT(path, MEMCTL_PATH_SIZE);
    char list[LIST_SIZE];
    va_list arguments;

    va_start(arguments, format);
    memctl_text_vadd(&path, format, arguments);
    va_end(arguments);

    int status = read_file(path.data, list, sizeof(list));

    /* Some drivers print this for a PMU whose CPUs are all offline. */
    if (status != MEMCTL_OK || strcmp(list, "-1") == 0)
        return status;
    status = memctl_parse_list(list, limit, visit, context);
    return status == MEMCTL_INVALID ? MEMCTL_FAIL(status, "%s: %s", path.data, memctl_reason())
                                    : status;
}

static int set_bit(void *mask, int bit)
{
    *(uint64_t *)mask |= UINT64_C(1) << bit;
    return MEMCTL_OK;
}

int memctl_parse_format(const char *text, uint8_t *word, uint64_t *mask)
{
    static const char *const words[] = {"config:", "config1:", "config2:"};

    for (size_t i = 0; i < sizeof(words) / sizeof(words[0]); i++) {
        const char *bits = memctl_after(text, words[i]);

        if (bits && *bits) {
            *word = (uint8_t)i;
            *mask = 0;
            return memctl_parse_list(bits, 64, set_bit, mask);
        }
    }
    return MEMCTL_FAIL(MEMCTL_INVALID, "'%.80s' is not a format such as config:0-7", text);
}

static double bytes_in(const char *unit)
{
    static const struct {
        const char *name;
        double bytes;
    } units[] = {{"B", 1}, {"Bytes", 1}, {"KiB", 0x1p10}, {"MiB", 0x1p20}, {"GiB", 0x1p30}};

    for (size_t i = 0; i < sizeof(units) / sizeof(units[0]); i++)
        if (memctl_same(unit, units[i].name))
            return units[i].bytes;
    return 0;
}

uint32_t memctl_parse_scale(const char *scale, const char *unit)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    char *end = NULL;

    if (!plain)
        return 0;

    const double bytes = strtod_l(scale, &end, plain) * bytes_in(unit);

    freelocale(plain);
    if (*end != '\0' || !(bytes > 0.5 && bytes <= 0x1p20))
        return 0;

    /* The kernel prints about ten digits. */
    const uint32_t whole = (uint32_t)(bytes + 0.5);
    const double ratio = bytes / whole;

    return ratio > 1 - 1e-6 && ratio < 1 + 1e-6 ? whole : 0;
}
