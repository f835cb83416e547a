/* SPDX-License-Identifier: BSD-3-Clause */
/* papi_memctld opens memory-controller counters for users who may not, and shares them out. */
#include <errno.h>
#include <getopt.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <unistd.h>

#include "listener.h"
#include "privilege.h"
#include "quota.h"
#include "server.h"

enum {
    EXIT_USAGE = 2,
    MAX_RATE = 1000000
};

struct options {
    const char *path; /* NULL to use systemd's socket */
    const char *group;
    int rate;
};

static void print_help(void)
{
    printf("usage: papi_memctld [--socket PATH] [--group NAME] [--rate N]\n"
           "Shares memory-controller counters among the members of a group.\n\n"
           "  --socket PATH  where to listen (systemd's socket, or " MEMCTL_BROKER_SOCKET ")\n"
           "  --group NAME   who may connect (" MEMCTL_BROKER_GROUP
           "; without privilege, only you)\n"
           "  --rate N       connections per second for each user (%d)\n"
           "  --help, --version\n",
           DEFAULT_RATE);
}

static _Noreturn void refuse_usage(const char *complaint)
{
    if (complaint)
        fprintf(stderr, "papi_memctld: %s\n", complaint);
    fputs("See 'papi_memctld --help'.\n", stderr);
    exit(EXIT_USAGE);
}

static void take_option(int option, struct options *options)
{
    switch (option) {
    case 's':
        options->path = optarg;
        break;
    case 'g':
        options->group = optarg;
        break;
    case 'r':
        if (!memctl_index(optarg, &options->rate) || options->rate < 1 || options->rate > MAX_RATE)
            refuse_usage("--rate takes a number from 1 to 1000000");
        break;
    case 'h':
        print_help();
        exit(EXIT_SUCCESS);
    case 'v':
        printf("papi_memctld " MEMCTL_VERSION ", protocol version %d\n", MEMCTL_BROKER_VERSION);
        exit(EXIT_SUCCESS);
    default:
        refuse_usage(NULL);
    }
}

static struct options parse_options(int argc, char **argv)
{
    static const struct option known[] = {
        {"socket", required_argument, NULL, 's'}, {"group", required_argument, NULL, 'g'},
        {"rate", required_argument, NULL, 'r'},   {"help", no_argument, NULL, 'h'},
        {"version", no_argument, NULL, 'v'},      {NULL, 0, NULL, 0},
    };
    struct options options = {.rate = DEFAULT_RATE};

    for (int option = 0; (option = getopt_long(argc, argv, "", known, NULL)) != -1;)
        take_option(option, &options);
    if (optind < argc)
        refuse_usage("only options are expected");
    if (!options.path && !listener_is_passed())
        options.path = MEMCTL_BROKER_SOCKET;
    if (!options.path && options.group)
        refuse_usage("systemd's socket gets its group from SocketGroup=, not from --group");
    return options;
}

static int catch_signals(int *stop_fd)
{
    sigset_t stops;

    signal(SIGPIPE, SIG_IGN); /* the log's reader may go away */
    signal(SIGXFSZ, SIG_IGN); /* under a small 'ulimit -f', a lease is refused instead */
    sigemptyset(&stops);
    sigaddset(&stops, SIGINT);
    sigaddset(&stops, SIGTERM);
    sigprocmask(SIG_BLOCK, &stops, NULL);
    *stop_fd = signalfd(-1, &stops, SFD_CLOEXEC);
    return *stop_fd >= 0 ? MEMCTL_OK : MEMCTL_FAIL_ERRNO(errno, "cannot wait for signals");
}

static void announce(const char *path, const struct service *service, const char *kept)
{
    struct stat file;

    fprintf(stderr, "serving the memory controllers of %s with %s, %s BPF programs",
            service->machine->controller->title, kept,
            service->leases.has_bpf ? "with" : "without");
    if (path && stat(path, &file) == 0)
        fprintf(stderr, ", at %s for %s %u", path, file.st_mode & S_IWGRP ? "group" : "user",
                file.st_mode & S_IWGRP ? file.st_gid : file.st_uid);
    fputc('\n', stderr);
}

static int serve_at(int listener, int stop_fd, const struct options *options)
{
    struct service service = {.machine = NULL};
    const char *kept = NULL;

    server_raise_limit(); /* while it has the capability for that */

    int status = privilege_reduce(&kept);

    if (status == MEMCTL_OK)
        status = service_open(&service);
    if (status == MEMCTL_OK) {
        announce(options->path, &service, kept);
        status = server_run(listener, stop_fd, &service, (uint64_t)options->rate);
    }
    service_close(&service);
    return status;
}

static int run(const struct options *options)
{
    int listener = -1;
    int stop_fd = -1;
    int status = catch_signals(&stop_fd);

    if (status == MEMCTL_OK)
        status = options->path ? listener_create(options->path, options->group,
                                                 !privilege_is_held(), &listener)
                               : listener_adopt(&listener);
    if (status != MEMCTL_OK)
        return status;
    status = serve_at(listener, stop_fd, options);
    if (options->path)
        unlink(options->path);
    return status;
}

int main(int argc, char **argv)
{
    setvbuf(stderr, NULL, _IOLBF, BUFSIZ);

    const struct options options = parse_options(argc, argv);

    if (run(&options) == MEMCTL_OK)
        return EXIT_SUCCESS;
    fprintf(stderr, "papi_memctld: %s\n", memctl_reason());
    return EXIT_FAILURE;
}
