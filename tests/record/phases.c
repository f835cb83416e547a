/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * usage: phases LINES REPEATS SCRIPT...
 *
 * Runs a thread for each SCRIPT, whose letters name loops of LINES steps: load, copy, triad, x to
 * compute, k to have the kernel work, and b to copy in brief threads.  A script is repeated REPEATS
 * times; the script "s" spins until the first has ended, as in a barrier.  It prints each loop's
 * name, the bytes that it must read and write by arithmetic, and its CPU and wall seconds; and
 * last, the time that all took.
 */
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum {
    LINE = 64,
    ARRAY_LINES = 1 << 16,
    BRIEF_LINES = 1 << 14,
    MAX_THREADS = 8,
};

struct line {
    volatile uint64_t word;
    char rest[LINE - sizeof(uint64_t)];
};

static long n_lines, n_repeats;
static atomic_bool has_first_ended;

/* Keeps a loop's rate low, and needs no memory. */
#define WORK(x)                                                                                    \
    for (int round = 0; round < 4; round++)                                                        \
    __asm__ volatile("" : "+r"(x))

#define LOOP(name, statement)                                                                      \
    static void name(struct line *a)                                                               \
    {                                                                                              \
        struct line *b = a + ARRAY_LINES, *c = b + ARRAY_LINES;                                    \
        uint64_t x = (uintptr_t)c;                                                                 \
                                                                                                   \
        for (long step = 0, n = n_lines; step < n; step++) {                                       \
            const long i = step % ARRAY_LINES;                                                     \
                                                                                                   \
            statement;                                                                             \
            WORK(x);                                                                               \
        }                                                                                          \
    }

LOOP(load, x += a[i].word)
LOOP(copy, b[i].word = a[i].word)
LOOP(triad, c[i].word = a[i].word + 3 * b[i].word)
LOOP(compute, x ^= (uint64_t)i)

static void spin(struct line *a)
{
    (void)a;
    while (!atomic_load_explicit(&has_first_ended, memory_order_relaxed))
        continue;
}

static void call_kernel(struct line *a)
{
    const int fd = open("/dev/urandom", O_RDONLY);

    for (long left = n_lines; left > 0; left -= 4096)
        if (read(fd, a, 4096) < 0)
            abort();
    close(fd);
}

static void *copy_little(void *arrays)
{
    struct line *a = arrays;

    for (long i = 0; i < BRIEF_LINES; i++)
        a[ARRAY_LINES + i].word = a[i].word;
    return NULL;
}

static void start_brief_threads(struct line *a)
{
    pthread_t thread;

    for (long left = n_lines; left > 0; left -= BRIEF_LINES)
        if (pthread_create(&thread, NULL, copy_little, a) != 0 || pthread_join(thread, NULL) != 0)
            abort();
}

/* A store first reads its line. */
static struct loop {
    const char *name;
    void (*run)(struct line *a);
    int n_reads, n_writes;
    char letter;
    atomic_long n_steps, ns, wall_ns;
} loops[] = {
    {.letter = 'l', .name = "load", .run = load, .n_reads = 1},
    {.letter = 'c', .name = "copy", .run = copy, .n_reads = 2, .n_writes = 1},
    {.letter = 't', .name = "triad", .run = triad, .n_reads = 3, .n_writes = 1},
    {.letter = 'x', .name = "compute", .run = compute},
    {.letter = 's', .name = "spin", .run = spin},
    {.letter = 'k', .name = "call_kernel", .run = call_kernel},
    {.letter = 'b', .name = "brief", .run = start_brief_threads, .n_reads = 2, .n_writes = 1},
    {.name = NULL},
};

static long ns_of(clockid_t clock)
{
    struct timespec now;

    clock_gettime(clock, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

static void run_loop(char letter, struct line *arrays)
{
    const long start = ns_of(CLOCK_THREAD_CPUTIME_ID);
    const long wall_start = ns_of(CLOCK_MONOTONIC);
    struct loop *loop = loops;

    while (loop->name && loop->letter != letter)
        loop++;
    if (!loop->name)
        abort();
    loop->run(arrays);
    loop->n_steps += n_lines;
    loop->ns += ns_of(CLOCK_THREAD_CPUTIME_ID) - start;
    loop->wall_ns += ns_of(CLOCK_MONOTONIC) - wall_start;
}

static void *run_script(void *script)
{
    const int populate = strpbrk(script, "lctb") ? MAP_POPULATE : 0;
    struct line *arrays = mmap(NULL, sizeof(*arrays) * 3 * ARRAY_LINES, PROT_READ | PROT_WRITE,
                               MAP_PRIVATE | MAP_ANONYMOUS | populate, -1, 0);

    if (arrays == MAP_FAILED)
        abort();
    for (long repeat = 0; repeat < n_repeats; repeat++)
        for (const char *letter = script; *letter; letter++)
            run_loop(*letter, arrays);
    return NULL;
}

int main(int argc, char **argv)
{
    pthread_t threads[MAX_THREADS];
    const int n_threads = argc - 3;
    const long start = ns_of(CLOCK_MONOTONIC);

    if (n_threads < 1 || n_threads > MAX_THREADS)
        return 2;
    n_lines = strtol(argv[1], NULL, 10);
    n_repeats = strtol(argv[2], NULL, 10);
    for (int i = 0; i < n_threads; i++)
        if (pthread_create(&threads[i], NULL, run_script, argv[3 + i]) != 0)
            abort();
    for (int i = 0; i < n_threads; i++) {
        pthread_join(threads[i], NULL);
        has_first_ended = true;
    }

    const long ns = ns_of(CLOCK_MONOTONIC) - start;

    for (const struct loop *loop = loops; loop->name; loop++)
        if (loop->n_steps)
            printf("%s %ld %ld %.6f %.6f\n", loop->name, loop->n_steps * loop->n_reads * LINE,
                   loop->n_steps * loop->n_writes * LINE, (double)loop->ns / 1e9,
                   (double)loop->wall_ns / 1e9);
    printf("elapsed %.6f\n", (double)ns / 1e9);
    return 0;
}
