/* SPDX-License-Identifier: BSD-3-Clause */
#include "common/gnuplot.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/files.h"
#include "common/text.h"

#define ZERO_WIDTH_SPACE "\u200b"

enum {
    LONGEST_TITLE = 90
};

static const struct {
    const char *suffix;
    const char *terminal;
} formats[] = {
    {".png", "pngcairo size 900,420 font 'sans,10' noenhanced"},
    {".svg", "svg size 900,420 font 'sans,12' background 'white' noenhanced"},
};

/* gnuplot interprets these even in escapes, or copies them into an SVG that forbids them. */
static bool starts_markup(const char *text)
{
    static const char *const sequences[] = {"\\U+", "&#x", "]]>"};

    for (size_t i = 0; i < sizeof(sequences) / sizeof(sequences[0]); i++)
        if (memctl_after(text, sequences[i]))
            return true;
    return false;
}

static void replace_noncharacters(char *text)
{
    for (char *at = text; (at = strstr(at, "\xef\xbf")); at += 2)
        if ((unsigned char)at[2] > 0xbd)
            at[2] = '\xbd';
}

/* In octal escapes, gnuplot finds no quote, command or macro. */
void gnuplot_print_text(FILE *script, const char *text, size_t longest)
{
    char *clean = shortened(text, longest);

    replace_noncharacters(clean);
    fputc('"', script);
    for (const char *at = clean; *at; at++)
        fprintf(script, "\\%03o%s", (unsigned char)*at, starts_markup(at) ? ZERO_WIDTH_SPACE : "");
    fputc('"', script);
    free(clean);
}

/* The script is in UTF-8, whatever the user's locale is. */
static char **environment_in_utf8(void)
{
    size_t n = 0;

    while (environ[n])
        n++;

    char **copy = allocate((n + 2) * sizeof(*copy));
    char **end = copy;

    *end++ = "LC_ALL=C.UTF-8";
    for (size_t i = 0; i < n; i++)
        if (strncmp(environ[i], "LC_ALL=", strlen("LC_ALL=")) != 0)
            *end++ = environ[i];
    return copy;
}

/* Returns 0, or errno if gnuplot does not start, or -1 if it fails. */
static int run_gnuplot(FILE *script, int output)
{
    char *const arguments[] = {"gnuplot", "--default-settings", NULL};
    posix_spawn_file_actions_t actions;
    pid_t pid = 0;
    int status = 0;

    if (fflush(script) != 0 || lseek(fileno(script), 0, SEEK_SET) != 0)
        return errno;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, fileno(script), STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);

    char **environment = environment_in_utf8();
    const int error = posix_spawnp(&pid, arguments[0], &actions, NULL, arguments, environment);

    free((void *)environment);
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0)
        return error;
    return waitpid(pid, &status, 0) == pid && status == 0 ? 0 : -1;
}

/* Room is reserved first, so that a full disk leaves an earlier picture whole. */
static bool copy_file(int from, int to)
{
    const off_t size = lseek(from, 0, SEEK_END);
    char *bytes = allocate((size_t)size);
    const bool is_copied =
        pread(from, bytes, (size_t)size, 0) == size &&
        (fallocate(to, FALLOC_FL_KEEP_SIZE, 0, size) == 0 ||
         (errno != ENOSPC && errno != EDQUOT)) &&
        (lseek(to, 0, SEEK_SET) == 0 || errno == ESPIPE) && write_all(to, bytes, (size_t)size) &&
        (ftruncate(to, size) == 0 || errno == EINVAL) && (fsync(to) == 0 || errno == EINVAL);

    free(bytes);
    return is_copied;
}

static int explain_failure(const char *path, int error)
{
    if (error == ENOENT)
        return FAIL(EXIT_NO, "--plot needs gnuplot; on Debian, run 'sudo apt install gnuplot-nox'");
    return FAIL(EXIT_NO, "gnuplot could not draw '%s'%s%s", path, error > 0 ? ": " : "",
                error > 0 ? strerror(error) : "");
}

/*
 * gnuplot ignores errors in writing, so it draws into memory.  Without `print`, this only tries
 * whether gnuplot runs.
 */
int picture_draw(const struct picture *picture, const char *title, picture_script *print,
                 const void *context)
{
    FILE *script = fdopen(memfd_create("script", MFD_CLOEXEC), "w+");
    const int drawing = script ? memfd_create("drawing", MFD_CLOEXEC) : -1;
    int error = drawing < 0 ? errno : 0;

    if (drawing >= 0 && print) {
        fprintf(script, "set encoding utf8\nset terminal %s\nset title ", picture->terminal);
        gnuplot_print_text(script, title, LONGEST_TITLE);
        fputs(" noenhanced\n"
              "set grid linetype 1 linewidth 0.5 linecolor '#dddddd'\n"
              "set border 3\n"
              "set tics nomirror out\n"
              "set key outside right top\n",
              script);
        print(script, context);
    }
    if (drawing >= 0)
        error = run_gnuplot(script, drawing);

    int status = error == 0 ? EXIT_YES : explain_failure(picture->path, error);

    if (status == EXIT_YES && print && !copy_file(drawing, picture->fd))
        status = FAIL(EXIT_NO, "cannot write '%s': %s", picture->path, strerror(errno));
    if (drawing >= 0)
        close(drawing);
    if (script)
        fclose(script);
    return status;
}

int picture_open(struct picture *picture, const char *path)
{
    const char *suffix = strrchr(path, '.');

    *picture = (struct picture){.path = path, .fd = -1};
    for (size_t i = 0; i < MEMCTL_COUNT(formats) && suffix; i++)
        if (memctl_same(suffix, formats[i].suffix))
            picture->terminal = formats[i].terminal;
    if (!picture->terminal)
        return FAIL(EXIT_BAD_INPUT, "--plot needs a name that ends in .png or .svg, not '%s'",
                    path);
    if (picture_draw(picture, NULL, NULL, NULL) != EXIT_YES)
        return EXIT_NO;
    picture->fd = open_for_later(path);
    if (picture->fd < 0)
        return FAIL(EXIT_BAD_INPUT, "cannot write '%s': %s", path, strerror(errno));
    return EXIT_YES;
}

void picture_close(struct picture *picture)
{
    struct stat file;

    if (!picture->path || picture->fd < 0)
        return;
    if (lstat(picture->path, &file) == 0 && S_ISREG(file.st_mode) && file.st_size == 0)
        unlink(picture->path);
    close(picture->fd);
    picture->path = NULL;
}
