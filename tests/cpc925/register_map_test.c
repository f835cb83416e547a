/* SPDX-License-Identifier: BSD-3-Clause */
/* The register map's reader: format 1, the ways to write it, and each refusal with its line. */
#include <ctype.h>

#include "map_text.h"
#include "backend/mmio/map.h"
#include "tap.h"

#define TEMPLATE "docs/cpc925.map.in"

extern const struct memctl_controller memctl_cpc925;

static struct memctl_map map;
static struct map_text text;

static int parse_bytes(const char *data, size_t size)
{
    return memctl_map_parse(&map, &memctl_cpc925, "my.map", data, size);
}

static int parse(void)
{
    return parse_bytes(text.text, strlen(text.text));
}

static bool is_at(struct memctl_reg_field reg_field, uint32_t offset, uint32_t mask)
{
    return reg_field.offset == offset && reg_field.mask == mask;
}

/* The scenarios count through these two files; here they only have to open, for ever. */
static void test_format_1(void)
{
    const struct memctl_map_box *mem = &map.boxes[0];

    tap_is_int(memctl_map_load(&map, &memctl_cpc925, MAP_A), MEMCTL_OK,
               "layout A of format 1 opens");
    tap_ok(map.base == 0 && map.extent == 0x6154 && is_at(map.enable.reg_fields[0], 0xe0, 1) &&
               is_at(mem->counts[5], 0x5150, UINT32_MAX) &&
               memctl_map_code(&mem->fields[4], 0x121) == 0x121,
           "and means what it did");
    tap_is_int(memctl_map_load(&map, &memctl_cpc925, MAP_B), MEMCTL_OK,
               "layout B of format 1 opens");
    tap_ok(map.base == 0x10000 && map.enable.reg_fields[0].mask == 0 &&
               is_at(mem->fields[1].reg_fields[5], 0x8004, 0x700000) &&
               memctl_map_code(&mem->fields[4], 0x121) == 0x43 &&
               memctl_map_code(&mem->fields[4], 0x13f) == 0 &&
               memctl_map_code(&map.boxes[1].fields[2], 0xe00) == 51,
           "and means what it did");
}

static void test_tables_fit(void)
{
    bool fit = true;

    for (size_t i = 0; memctl_controllers[i]; i++)
        for (size_t kind = 0; memctl_controllers[i]->window && kind < MEMCTL_MAX_BOX_TYPES;
             kind++) {
            const struct memctl_box_type *type = memctl_controllers[i]->box_types[kind];

            fit &= !type || (type->n_fields <= MEMCTL_MAP_FIELDS && type->top_rate > 0 &&
                             type->listed_only && (type->counters & (type->counters + 1)) == 0);
        }
    tap_ok(fit, "every table with a window is one that a map can describe");
}

static void test_template(void)
{
    static struct map_text filled;
    bool has_all = true;

    map_read(&text, TEMPLATE);
    tap_is_int(parse(), MEMCTL_INVALID, "the template is no map");
    tap_contains(memctl_reason(), "'device' is blank", "until it is filled in");
    map_read(&filled, MAP_B);
    for (char *rest = filled.text, *line = NULL; (line = strsep(&rest, "\n"));) {
        const size_t length = strlen(text.text);
        const char *key = strsep(&line, " ");

        if (!isalpha((unsigned char)*key))
            continue;
        map_set(&text, key, NULL);
        has_all &= strlen(text.text) < length;
        map_set(&text, key, line + 2);
    }
    tap_ok(has_all, "it has a line for every key");
    tap_is_int(parse(), MEMCTL_OK, "and none for a key that does not exist");
}

/* ---- Spellings ---- */

static void respell(const char *from, const char *to)
{
    static char old[sizeof(text.text)];
    struct memctl_text new = memctl_text_over(old, sizeof(old));

    for (const char *at = text.text; *at;) {
        const bool is_hit = strncmp(at, from, strlen(from)) == 0;

        memctl_text_add(&new, "%.*s", is_hit ? (int)strlen(to) : 1, is_hit ? to : at);
        at += is_hit ? strlen(from) : 1;
    }
    memcpy(text.text, old, sizeof(old));
}

static void means_the_same(const char *name, const char *data, size_t size)
{
    static struct memctl_map plain;
    const size_t start = offsetof(struct memctl_map, base);

    memctl_map_load(&plain, &memctl_cpc925, MAP_B);
    if (!tap_ok(parse_bytes(data, size) == MEMCTL_OK && memctl_same(map.device, plain.device) &&
                    memcmp((char *)&map + start, (char *)&plain + start, sizeof(map) - start) == 0,
                "%s makes no difference", name))
        tap_note("%s", memctl_reason());
}

static void test_spellings(void)
{
    static const char *const changes[][3] = {
        {"CRLF", "\n", "\r\n"},
        {"CR", "\n", "\r"},
        {"a byte-order mark", "# INVENTED", "\xef\xbb\xbf# INVENTED"},
        {"a lack of spaces", " = ", "="},
        {"a row of tabs", " ", "\t\t"},
        {"a no-break space", " = ", "\xc2\xa0=\xc2\xa0"},
        {"indentation, with empty lines", "\n", " \n\n  "},
        {"a comment after a value", "\n", " # = 1\n"},
        {"a lack of commas", ",", ""},
        {"a pair of double quotes", "wraps", "\"wraps\""},
        {"a pair of single quotes", "65536", "' 65536 '"},
        {"decimal", "0x8000", "32768"},
        {"a leading zero", "65536", "065536"},
        {"hex", "= 15\n", "= 0xF\n"},
        {"a blank line of the same key", "overflow =", "base =\noverflow ="},
    };

    for (size_t i = 0; i < MEMCTL_COUNT(changes); i++) {
        map_read(&text, MAP_B);
        respell(changes[i][1], changes[i][2]);
        means_the_same(changes[i][0], text.text, strlen(text.text));
    }
    map_read(&text, MAP_B);

    const size_t size = strlen(text.text);

    means_the_same("a lack of the last newline", text.text, size - 1);
    for (size_t low = 0; low < 2; low++) {
        char *wide = calloc(size + 1, 2);

        wide[low] = '\xff';
        wide[1 - low] = '\xfe';
        for (size_t i = 0; i < size; i++)
            wide[2 + 2 * i + low] = text.text[i];
        means_the_same(low ? "UTF-16BE" : "UTF-16LE", wide, 2 + 2 * size);
        free(wide);
    }
    for (size_t i = 0; i < size; i++)
        text.text[i] = memctl_upper(text.text[i]);
    means_the_same("upper case", text.text, size);
}

/* ---- Refusals ---- */

static void is_refused_at(int line, const char *reason, const char *name)
{
    MEMCTL_TEXT(place, 32);
    const int status = parse();

    memctl_text_add(&place, "my.map:%d: ", line);
    if (!tap_ok(status == MEMCTL_INVALID && memctl_after(memctl_reason(), place.data) &&
                    strstr(memctl_reason(), reason),
                "%s: %s", name, reason))
        tap_note("status %d, expected line %d: %s", status, line, memctl_reason());
}

static void test_refusals(void)
{
    static const char *const cases[][4] = {
        {MAP_A, "version", "2", "a map of version 2"},
        {MAP_A, "device", "mem", "starts with '/'"},
        {MAP_A, "base", "0x10", "multiple of the page size"},
        {MAP_A, "base", "-4096", "'-4096' is not a decimal or 0x number"},
        {MAP_A, "base", "4,096", "'4,096' is not"},
        {MAP_A, "base", "0x10000000000000000", "is not a decimal"},
        {MAP_A, "overflow", "saturates", "must be 'wraps'"},
        {MAP_A, "enable.mask", "0x3", "only 0x1 may be written in the Toggle register"},
        {MAP_A, "enable.mask", "0x80000000", "only 0x1 may be written"},
        {MAP_A, "enable.offset", "0xe4", "belong to the Toggle register"},
        {MAP_A, "enable.value", "2", "from 0 to 0x1"},
        {MAP_A, "mem.div.offset", "0xe0", "belong to the Toggle register"},
        {MAP_A, "mem.count.offset", "0x5102", "not aligned"},
        {MAP_A, "mem.count.offset", "0x1000000", "outside the window"},
        {MAP_A, "mem.count.offset", "0xf8005100", "not addresses"},
        {MAP_A, "mem.count.offset", "0x100005100", "from 0 to 0xffffffff"},
        {MAP_A, "mem.count.offset", "0x5100 0x5110", "has 2 numbers"},
        {MAP_A, "mem.count.offset", "1 2 3 4 5 6 7 8 9 10", "has 10 numbers"},
        {MAP_A, "mem.count.mask", "0xff00ffff", "16 bits in a row"},
        {MAP_A, "mem.count.mask", "0x7fff", "16 bits in a row"},
        {MAP_A, "mem.page.mask", "0", "no bit set"},
        {MAP_A, "mem.page.mask", "0x7200",
         "'mem.page' of counter 1 overlaps 'mem.access' of counter 1 (line 23)"},
        {MAP_B, "mem.event.mask", "7",
         "'mem.event' of counter 2 overlaps 'mem.event' of counter 1"},
        {MAP_B, "enable.mask", "1", "leave its mask and value blank"},
        {MAP_A, "api.source.codes", "published", "'listed' or blank"},
        {MAP_B, "mem.event.MEM_BEATS", "8", "from 0 to 0x7"},
        {MAP_B, "mem.event.MEM_BEATS", "4", "so has another choice"},
        {MAP_B, "mem.page.miss", "6", "bits of its own"},
        {MAP_B, "mem.page.hit", "0", "bits of its own"},
        {MAP_A, "mem.evnt.mask", "1", "no key 'mem.evnt.mask'"},
        {MAP_A, "BASE", "0", "'base' already has a value, on line 7"},
        {MAP_A, "", "0", "neither 'key = value' nor a comment"},
    };

    for (size_t i = 0; i < MEMCTL_COUNT(cases); i++) {
        map_read(&text, cases[i][0]);
        is_refused_at(map_set(&text, cases[i][1], cases[i][2]), cases[i][3], cases[i][1]);
    }
}

/* The second change is where the fault shows. */
static void test_refusals_of_pairs(void)
{
    static const char *const cases[][6] = {
        {MAP_A, "device", "/dev/mem", "base", "0xf8001000", "is at 0xf8000000"},
        {MAP_A, "api.source.mask", "0xff00", "api.source.codes", "listed", "too narrow"},
        {MAP_A, "mem.event.mask", NULL, "mem.event.maks", "0x1f", "no key 'mem.event.maks'"},
        {MAP_A, "new.key", "1", "version", "2", "a map of version 2"},
        {MAP_B, "api.enable.value", "1", "api.enable.mask", "0x100", "overlaps 'mem.enable'"},
        {MAP_B, "mem.access.any", NULL, "mem.access.rd", "0", "bits of its own"},
        {MAP_B, "api.div.offset", "0x8100", "api.div.mask", "0xf",
         "overlaps 'mem.count' of counter 6"},
    };

    for (size_t i = 0; i < MEMCTL_COUNT(cases); i++) {
        map_read(&text, cases[i][0]);
        map_set(&text, cases[i][1], cases[i][2]);
        is_refused_at(map_set(&text, cases[i][3], cases[i][4]), cases[i][5], cases[i][3]);
    }
}

static void test_other_uses(void)
{
    static const uint32_t taken[] = {0,       0xf00,   0xf10,   0xf50,   0xffc,   0x1000,
                                     0x1ffc,  0x2190,  0x21c0,  0x22b0,  0x2400,  0x2470,
                                     0x2500,  0x23030, 0x30060, 0x30070, 0x33000, 0x39ffc,
                                     0x40000, 0x70100, 0x70300, 0x7fffc};
    static const uint32_t unknown[] = {0x10,    0xefc,   0x2000,  0x22c0,
                                       0x30080, 0x3a000, 0x80000, 0xfffffc};

    map_read(&text, MAP_A);
    for (size_t i = 0; i < MEMCTL_COUNT(taken) + MEMCTL_COUNT(unknown); i++) {
        MEMCTL_TEXT(offset, 16);

        memctl_text_add(&offset, "%#x",
                        i < MEMCTL_COUNT(taken) ? taken[i] : unknown[i - MEMCTL_COUNT(taken)]);

        const int line = map_set(&text, "enable.offset", offset.data);

        if (i < MEMCTL_COUNT(taken))
            is_refused_at(line, "is known to belong to", offset.data);
        else
            tap_is_int(parse(), MEMCTL_OK, "%s has no known use", offset.data);
    }
}

/* Layout A has no optional line. */
static void test_every_line_is_needed(void)
{
    static struct map_text whole;
    size_t n_keys = 0;
    size_t n_refused = 0;

    map_read(&whole, MAP_A);
    for (char *rest = whole.text, *line = NULL; (line = strsep(&rest, "\n"));) {
        const char *key = strsep(&line, " ");

        for (int is_blank = 0; isalpha((unsigned char)*key) && is_blank < 2; is_blank++) {
            map_read(&text, MAP_A);
            map_set(&text, key, is_blank ? "" : NULL);
            n_keys++;
            n_refused += parse() == MEMCTL_INVALID && memctl_after(memctl_reason(), "my.map:") &&
                         (strstr(memctl_reason(), key) || strstr(key, ".codes"));
        }
    }
    tap_ok(n_keys > 80 && n_refused == n_keys, "a map with any line blank or missing is refused");
    map_read(&text, MAP_B);
    is_refused_at(map_set(&text, "api.source.TAG_HT", ""), "'api.source.TAG_HT' is blank",
                  "a code");
}

static int load(const char *path)
{
    return memctl_map_load(&map, &memctl_cpc925, path);
}

static void test_files(void)
{
    static char big[64 * 1024 + 1];

    map_read(&text, MAP_A);
    memset(big, '#', sizeof(big));
    memcpy(big, text.text, strlen(text.text));
    tap_is_int(load(scratch_write("big", big, sizeof(big) - 1).text), MEMCTL_OK, "64 KiB are read");
    tap_is_int(load(scratch_write("big", big, sizeof(big)).text), MEMCTL_INVALID,
               "a byte more is not");
    tap_contains(memctl_reason(), "/big is over 64 KiB", "with the limit");
    big[sizeof(big) - 9] = '\0';
    parse_bytes(big, sizeof(big) - 1);
    tap_contains(memctl_reason(), "my.map:49: this is not text",
                 "a zero byte does not end a map quietly");
    parse_bytes("", 0);
    tap_contains(memctl_reason(), "my.map:1: the file ends without 'version'", "an empty file");
    mkfifo(scratch_path("fifo").text, 0600);
    load(scratch_path("fifo").text);
    tap_contains(memctl_reason(), "not a regular file", "a FIFO is not waited for");
    load(scratch_path("none").text);
    tap_contains(memctl_reason(), "/none: No such file", "a missing file");
}

int main(void)
{
    test_format_1();
    test_tables_fit();
    test_template();
    test_spellings();
    test_refusals();
    test_refusals_of_pairs();
    test_other_uses();
    test_every_line_is_needed();
    test_files();
    return tap_done();
}
