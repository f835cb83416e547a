/* SPDX-License-Identifier: BSD-3-Clause */
/* The parsers of the kernel's lists, formats and scales. */
#include "base/bits.h"
#include "base/sysfs.h"
#include "seeded.h"
#include "tap.h"

static int append(void *text, int number)
{
    memctl_text_list(text, "%d", number);
    return MEMCTL_OK;
}

static void check_lists(void)
{
    static const char *const good[][2] = {
        {"", ""}, {"0", "0"}, {"0,2", "0, 2"}, {"1-3,7,98-99", "1, 2, 3, 7, 98, 99"}};
    static const char *const bad[] = {",",   "0,",    ",0",  "1,,2", "1-",
                                      "-1",  "3-1",   "2,1", "1,1",  "1 2",
                                      "0x1", "1-2-3", "a",   "100",  "99999999999"};

    for (size_t i = 0; i < sizeof(good) / sizeof(good[0]); i++) {
        MEMCTL_TEXT(numbers, 64);

        tap_is_int(memctl_parse_list(good[i][0], 100, append, &numbers), 0, "'%s'", good[i][0]);
        tap_is_str(numbers.data, good[i][1], "has its numbers");
    }
    for (size_t i = 0; i < sizeof(bad) / sizeof(bad[0]); i++) {
        MEMCTL_TEXT(numbers, 64);

        tap_is_int(memctl_parse_list(bad[i], 100, append, &numbers), MEMCTL_INVALID, "'%s'",
                   bad[i]);
    }
}

static void write_format(uint64_t mask, struct memctl_text *text)
{
    const char *separator = "";

    for (int bit = 0; bit < 64; bit++) {
        const int first = bit;

        if (!(mask >> bit & 1))
            continue;
        while (bit < 63 && mask >> (bit + 1) & 1)
            bit++;
        memctl_text_add(text, bit > first ? "%s%d-%d" : "%s%d", separator, first, bit);
        separator = ",";
    }
}

static void check_formats(void)
{
    static const char *const bad[] = {"", "config", "config:", "config3:1", "config:64", "0-7"};
    uint64_t seed = 1;
    uint64_t mask = 0;
    uint8_t word = 0;
    bool all_return = true;

    memctl_parse_format("config:0-7,32-37", &word, &mask);
    tap_is_int((long long)memctl_deposit(0x11f, mask), 0x10000001f, "a value spans a split range");
    for (size_t i = 0; i < sizeof(bad) / sizeof(bad[0]); i++)
        tap_is_int(memctl_parse_format(bad[i], &word, &mask), MEMCTL_INVALID, "'%s'", bad[i]);
    for (int round = 0; round < 1000; round++) {
        const uint64_t written = seeded_next(&seed) | 1;
        const uint64_t value = seeded_next(&seed) & memctl_field_max(written);
        MEMCTL_TEXT(text, 256);

        memctl_text_add(&text, "config2:");
        write_format(written, &text);
        all_return &= memctl_parse_format(text.data, &word, &mask) == MEMCTL_OK && word == 2 &&
                      mask == written && memctl_extract(memctl_deposit(value, mask), mask) == value;
    }
    tap_ok(all_return, "random formats, and values in them, come back");
}

static void check_scales(void)
{
    static const struct {
        const char *scale;
        const char *unit;
        int bytes;
    } scales[] = {
        {"6.103515625e-5", "MiB", 64},
        {"3.0517578125e-5", "MiB", 32},
        {"64", "Bytes", 64},
        {"6.1e-5", "MiB", 0},
        {"6,103515625e-5", "MiB", 0},
        {"64", "Joules", 0},
        {"", "MiB", 0},
        {"-64", "B", 0},
        {"nan", "B", 0},
        {"1e300", "GiB", 0},
        {"64 ", "B", 0},
    };

    for (size_t i = 0; i < sizeof(scales) / sizeof(scales[0]); i++)
        tap_is_int(memctl_parse_scale(scales[i].scale, scales[i].unit), scales[i].bytes, "'%s' %s",
                   scales[i].scale, scales[i].unit);
}

int main(void)
{
    check_lists();
    check_formats();
    check_scales();
    return tap_done();
}
