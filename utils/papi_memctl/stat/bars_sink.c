/* SPDX-License-Identifier: BSD-3-Clause */
/* Bars for each socket and channel, kept at the foot of the terminal while output scrolls above. */
#include <langinfo.h>
#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "stat/sinks.h"

/* The VT100's controls, which every terminal emulator knows. */
#define SAVE_CURSOR "\0337"
#define RESTORE_CURSOR "\0338"
#define CURSOR_UP "\033[%dA"
#define GO_TO_ROW "\033[%d;1H"
#define SCROLL_ONLY_TO_ROW "\033[1;%dr"
#define SCROLL_ALL "\033[r"
#define ERASE_LINE "\033[K"
#define ERASE_BELOW "\033[J"

enum {
    LABEL_COLUMNS = 13,
    VALUE_COLUMNS = 13,
    MIN_BAR = 8,
    LONGEST_BAR = 100,
    MIN_ROWS_ABOVE = 4,
};

static struct {
    FILE *file;
    int fd;
    const struct counting *counting;
    const struct counts *counts;
    const struct quantity *drawn[2]; /* stacked in one bar; the second may be NULL */
    bool has_utf8;
    bool has_peak;
    double full_bar; /* the peak, or else the highest value so far */
    int height;      /* the lines that are set aside now, or 0 */
    int terminal_rows;
} bars;

bool bars_are_possible(int fd)
{
    const char *terminal = getenv("TERM");

    return isatty(fd) && terminal && *terminal && strcmp(terminal, "dumb") != 0;
}

static bool user_has_utf8(void)
{
    locale_t locale = newlocale(LC_CTYPE_MASK, "", (locale_t)0);
    const bool has_utf8 = locale && strcmp(nl_langinfo_l(CODESET, locale), "UTF-8") == 0;

    if (locale)
        freelocale(locale);
    return has_utf8;
}

static int choose_bars(struct recorder *recorder)
{
    const struct selection *selection = &recorder->selection;
    const struct quantity *reads = selection_find(selection, "read_bandwidth");
    const struct quantity *writes = selection_find(selection, "write_bandwidth");
    const struct quantity *total = selection_find(selection, "total_bandwidth");

    bars.file = recorder->output.file;
    bars.fd = recorder->output.fd;
    bars.counting = &recorder->counting;
    bars.counts = &recorder->intervals.last;
    bars.drawn[0] = total ? total : &selection->quantities[0];
    if (reads && writes) {
        bars.drawn[0] = reads;
        bars.drawn[1] = writes;
    }
    bars.has_utf8 = user_has_utf8();
    bars.has_peak = (total || bars.drawn[1]) && recorder->peak.bandwidth > 0;
    bars.full_bar = bars.has_peak ? recorder->peak.bandwidth : 0;
    return EXIT_YES;
}

/* ---- The lines at the foot ---- */

static void hide(struct recorder *recorder)
{
    (void)recorder;
    if (bars.height == 0)
        return;
    fputs(SAVE_CURSOR SCROLL_ALL RESTORE_CURSOR ERASE_BELOW, bars.file);
    fflush(bars.file);
    bars.height = 0;
}

static void set_aside(int height, int terminal_rows)
{
    if (height == bars.height && terminal_rows == bars.terminal_rows)
        return;
    hide(NULL);
    for (int i = 0; i < height; i++)
        fputc('\n', bars.file);
    fprintf(bars.file, CURSOR_UP SAVE_CURSOR SCROLL_ONLY_TO_ROW RESTORE_CURSOR, height,
            terminal_rows - height);
    bars.height = height;
    bars.terminal_rows = terminal_rows;
}

/* ---- Drawing ---- */

static const char *glyph(size_t segment)
{
    static const char *const glyphs[2][2] = {{"#", "="}, {"\u2588", "\u2591"}};

    return glyphs[bars.has_utf8][segment];
}

/* Returns the length of the bar up to the end of its first `n_segments`. */
static double stacked(struct memctl_location location, size_t n_segments)
{
    double sum = 0;

    for (size_t i = 0; i < n_segments && bars.drawn[i]; i++) {
        const struct row row = counts_value(bars.counting, bars.counts, bars.drawn[i], location);

        sum += has_number(row) ? row.number : 0;
    }
    return sum;
}

static void draw_row(struct memctl_location location, int bar_columns)
{
    long column = 0;
    MEMCTL_TEXT(label, 32);

    if (location.channel == MEMCTL_ANY)
        location_describe(location, &label);
    else
        memctl_text_add(&label, "  %s %d",
                        location.memory == MEMCTL_ANY ? "channel"
                                                      : memctl_memory_names[location.memory],
                        location.channel);
    fprintf(bars.file, "%-*s|", LABEL_COLUMNS, label.data);
    for (size_t i = 0; i < 2 && bars.full_bar > 0; i++) {
        const double share = fmin(1, stacked(location, i + 1) / bars.full_bar);

        for (; column < lround(share * bar_columns); column++)
            fputs(glyph(i), bars.file);
    }
    fprintf(bars.file, "%*s|", bar_columns - (int)column, "");
    for (size_t i = 0; i < 2 && bars.drawn[i]; i++) {
        const struct row row = counts_value(bars.counting, bars.counts, bars.drawn[i], location);
        MEMCTL_TEXT(value, 64);

        add_brief_value(&value, &row);
        fprintf(bars.file, "%*.*s", VALUE_COLUMNS, VALUE_COLUMNS, value.data);
    }
}

static void draw_legend(int bar_columns)
{
    const int columns = LABEL_COLUMNS + bar_columns + 2;
    const struct row full = {bars.drawn[0], .state = COUNTED, .number = bars.full_bar,
                             .count = llround(bars.full_bar)};
    MEMCTL_TEXT(scale, 128);

    memctl_text_add(&scale, "full bar: ");
    add_brief_value(&scale, &full);
    memctl_text_add(&scale, bars.has_peak ? ", the peak" : ", the most so far");
    fprintf(bars.file, "%-*.*s", columns, columns, scale.data);
    if (bars.drawn[1])
        fprintf(bars.file, "%*s%s read%*s%s write", VALUE_COLUMNS - 6, "", glyph(0),
                VALUE_COLUMNS - 7, "", glyph(1));
    else
        fprintf(bars.file, " %s %.*s", glyph(0), 2 * VALUE_COLUMNS - 3, bars.drawn[0]->name);
}

/* All bars have one scale, so no part is longer than its whole. */
static void draw_rows(const struct memctl_location *locations, size_t n, int bar_columns)
{
    int row = bars.terminal_rows - (int)n;

    for (size_t i = 0; i < n && !bars.has_peak; i++)
        bars.full_bar = fmax(bars.full_bar, stacked(locations[i], 2));
    fprintf(bars.file, SAVE_CURSOR GO_TO_ROW ERASE_LINE, row++);
    draw_legend(bar_columns);
    for (size_t i = 0; i < n; i++) {
        fprintf(bars.file, GO_TO_ROW ERASE_LINE, row++);
        draw_row(locations[i], bar_columns);
    }
    fputs(RESTORE_CURSOR, bars.file);
    fflush(bars.file);
}

/* Here a whole stands above its parts, since MEMCTL_ANY sorts first. */
static int compare_rows(const void *left, const void *right)
{
    const struct memctl_location *a = left;
    const struct memctl_location *b = right;

    if (a->socket != b->socket)
        return a->socket - b->socket;
    return a->memory != b->memory ? a->memory - b->memory : a->channel - b->channel;
}

static struct memctl_location *rows_of(enum split split, size_t *n)
{
    const struct memctl *core = bars.counting->selection->core;
    size_t n_all = 0;
    struct memctl_location *rows = locations_of(core, split, &n_all);

    *n = 0;
    for (size_t i = 0; i < n_all; i++)
        if (!location_is_spare(core, rows[i]) || stacked(rows[i], 2) > 0)
            rows[(*n)++] = rows[i];
    qsort(rows, *n, sizeof(*rows), compare_rows);
    return rows;
}

static bool is_in_background(int fd)
{
    const pid_t foreground = tcgetpgrp(fd);

    return foreground > 0 && foreground != getpgrp();
}

static void draw(struct recorder *recorder)
{
    struct winsize size = {0, 0, 0, 0};
    size_t n = 0;

    if (!recorder->shows_channels || recorder->intervals.is_last || is_in_background(bars.fd))
        return;
    if (ioctl(bars.fd, TIOCGWINSZ, &size) != 0 || size.ws_row == 0)
        size = (struct winsize){.ws_row = 24, .ws_col = 80};

    const int room = size.ws_col - LABEL_COLUMNS - 2 * VALUE_COLUMNS - 3;
    struct memctl_location *rows = rows_of(SPLIT_CHANNELS, &n);

    if ((int)n + MIN_ROWS_ABOVE + 2 > size.ws_row) {
        free(rows);
        rows = rows_of(SPLIT_SOCKETS, &n);
    }
    /* A blank line and the legend stand above the bars. */
    if (room >= MIN_BAR && (int)n + MIN_ROWS_ABOVE + 2 <= size.ws_row) {
        set_aside((int)n + 2, size.ws_row);
        draw_rows(rows, n, room < LONGEST_BAR ? room : LONGEST_BAR);
    } else {
        hide(NULL);
    }
    free(rows);
}

const struct sink bars_sink = {choose_bars, .interval = draw, .pause = hide};
