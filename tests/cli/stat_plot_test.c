/* SPDX-License-Identifier: BSD-3-Clause */
/* Plots of long runs, of runs with gaps, and under awkward titles, through the real gnuplot. */
#include <math.h>
#include <spawn.h>
#include <sys/wait.h>

#include "common/cli.h"
#include "common/gnuplot.h"
#include "common/series.h"
#include "scratch.h"
#include "tap.h"

enum {
    MAX_POINTS = 2048
};

static struct picture picture;
static char content[1 << 20];

static void read_content(const char *path)
{
    FILE *file = fopen(path, "re");

    scratch_must(file != NULL, path);
    content[fread(content, 1, sizeof(content) - 1, file)] = '\0';
    fclose(file);
}

static bool is_well_formed(const char *path)
{
    char *const arguments[] = {"xmllint", "--noout", "--nonet", (char *)path, NULL};
    pid_t pid = 0;
    int status = -1;

    return posix_spawnp(&pid, arguments[0], NULL, NULL, arguments, environ) == 0 &&
           waitpid(pid, &status, 0) == pid && status == 0;
}

static void print_script(FILE *script, const void *series)
{
    series_print(series, script, "rates", 0);
    fputs("plot $rates using 1:3 with lines title 'read', '' using 1:4 with lines title 'write'\n",
          script);
}

static void draw_series(const char *path, const char *title, struct series *series)
{
    scratch_must(picture_open(&picture, path) == EXIT_YES, path);
    tap_is_int(picture_draw(&picture, title, print_script, series), EXIT_YES, "gnuplot draws it");
    picture_close(&picture);
    series_free(series);
    read_content(path);
}

static void draw(const char *path, const char *title, double middle_bytes)
{
    struct series series = {.max_points = MAX_POINTS};

    series_add(&series, (struct series_point){1, 4e9, 3e9});
    series_add(&series, (struct series_point){2, 2 * middle_bytes, middle_bytes});
    series_add(&series, (struct series_point){3, 3e9, 2e9});
    draw_series(path, title, &series);
}

static void check_title(const char *title, const char *want)
{
    const struct scratch_path path = scratch_path("it's \"a\" `plot`.svg");

    draw(path.text, title, 1e9);
    tap_ok(is_well_formed(path.text), "the SVG is well formed");
    tap_contains(content, want, "the title stays text");
}

static size_t count_moves(double middle_bytes)
{
    size_t n = 0;

    draw(scratch_path("gap.svg").text, "gap", middle_bytes);
    for (const char *at = strstr(content, ">read<"); at && at < strstr(content, ">write<"); at++)
        n += at[0] == 'M' && at[1] >= '0' && at[1] <= '9';
    return n;
}

static void check_long_run(void)
{
    enum {
        INTERVALS = 1000003
    };
    struct series series = {.max_points = MAX_POINTS};
    double bytes = 0;

    for (int i = 1; i <= INTERVALS; i++)
        series_add(&series, (struct series_point){i, i + 1, i});
    for (size_t i = 0; i < series.n_points; i++)
        bytes += series.points[i].read;
    tap_ok(series.n_points > MAX_POINTS / 2 && series.n_points <= MAX_POINTS,
           "a long run is thinned");
    tap_ok(bytes == INTERVALS * (INTERVALS + 1.0) / 2, "and keeps every byte");
    tap_ok(series.points[series.n_points - 1].end == INTERVALS, "and its end");
    draw_series(scratch_path("long.png").text, "<b>long & \xff", &series);
    tap_ok(strncmp(content, "\x89PNG", 4) == 0, "as a PNG");
}

static void check_refusals(void)
{
    static char complaints[1024];
    FILE *const usual = stderr;

    stderr = fmemopen(complaints, sizeof(complaints), "w");
    tap_is_int(picture_open(&picture, scratch_path("plot.pdf").text), EXIT_BAD_INPUT,
               "other formats");
    setenv("PATH", "/nowhere", 1);
    tap_is_int(picture_open(&picture, scratch_path("plot.png").text), EXIT_NO, "a missing gnuplot");
    fclose(stderr);
    stderr = usual;
    tap_contains(complaints, "ends in .png or .svg", "the first complaint names the formats");
    tap_contains(complaints, "needs gnuplot", "and the second the program");
}

int main(void)
{
    check_title("a'b\"; print `echo x` @m $1 \\n", "a'b\"; print `echo x` @m $1 \\n");
    check_title("x_1^2 {/Bold y} ~z <b>&amp;", "x_1^2 {/Bold y} ~z &lt;b>&amp;amp;");
    check_title("a\nb\033c \xc3\xa9 \xff", "a b c \xc3\xa9 \xef\xbf\xbd");
    check_title("]]> \xef\xbf\xbf &#x0 \\U+003C", "]\u200b]> \ufffd &amp;\u200b#x0 \\\u200bU+003C");

    const size_t whole = count_moves(0);

    tap_is_int((long long)count_moves(NAN), (long long)whole + 1, "what was not counted is a gap");
    check_long_run();
    check_refusals();
    return tap_done();
}
