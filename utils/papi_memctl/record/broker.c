/* SPDX-License-Identifier: BSD-3-Clause */
#include "record/broker.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tables.h"

enum {
    PASSED_FD = 3, /* see sd_listen_fds(3) */
};

static bool is_wanted;
static pid_t broker;

/* PAPI finds memctl's events without their prefix too. */
static bool user_asks_for_events(void)
{
    const char *events = getenv("PAPI_EVENTS");
    bool asks = false;

    for (const char *at = events; at && *at && !asks; at += strcspn(at, ",")) {
        at += strspn(at, ", ");

        char *name = must(strndup(at, strcspn(at, ",= ")));

        asks = memctl_after(name, "memctl:::") || (*name && !memctl_name_is_foreign(name));
        free(name);
    }
    return asks;
}

/* A borrower needs a group with all of its events, while a broker shares counter by counter. */
static bool is_needed(const struct memctl *core)
{
    MEMCTL_TEXT(cause, TEXT_SIZE);
    MEMCTL_TEXT(remedy, TEXT_SIZE);

    return memctl_access(core) == MEMCTL_ACCESS_DIRECT &&
           (user_asks_for_events() || memctl_find_obstacle(core, &cause, &remedy));
}

/* The broker of the same installation comes first. */
static _Noreturn void become_broker(int listener)
{
    char *const arguments[] = {"papi_memctld", "--rate", "1000000", NULL};
    char *program = realpath("/proc/self/exe", NULL);
    const int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);

    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(nowhere, STDOUT_FILENO);
    dup2(nowhere, STDERR_FILENO);
    dup2(listener, PASSED_FD);
    fcntl(PASSED_FD, F_SETFD, 0);
    setenv("LISTEN_FDS", "1", 1);
    setenv("LISTEN_PID", format_text("%d", (int)getpid()), 1);
    if (program)
        execv(format_text("%.*s../sbin/%s", (int)(basename(program) - program), program,
                          arguments[0]),
              arguments);
    execvp(arguments[0], arguments);
    _exit(EXIT_NO);
}

/*
 * The socket listens before the broker runs, so nobody has to look again and again.  Bound without
 * a name, it gets a free abstract one, of which not even SIGKILL leaves anything behind.
 */
static bool start_broker(struct sockaddr_un *address)
{
    const int listener = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
    const bool listens =
        listener >= 0 && bind(listener, (struct sockaddr *)address, sizeof(sa_family_t)) == 0 &&
        getsockname(listener, (struct sockaddr *)address, &(socklen_t){sizeof(*address)}) == 0 &&
        listen(listener, SOMAXCONN) == 0;

    broker = listens ? fork() : -1;
    if (broker == 0)
        become_broker(listener);
    if (listener >= 0)
        close(listener);
    return broker > 0;
}

/* Without the broker, the recorder and each rank open counters as they usually would. */
void open_machine_for_ranks(struct recorder *recorder, struct node_settings *settings)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};

    if (machine_open_counting(&recorder->core) != EXIT_YES || !is_needed(recorder->core))
        return;
    is_wanted = true;
    if (!start_broker(&address))
        return;
    address.sun_path[0] = '@';
    memcpy(settings->broker, address.sun_path, sizeof(settings->broker));
    setenv("PAPI_MEMCTL_SOCKET", address.sun_path, 1);
    memctl_close(recorder->core);
    recorder->core = NULL;
    machine_open_counting(&recorder->core);
}

double broker_cpu_seconds(void)
{
    clockid_t clock = 0;

    return broker > 0 && clock_getcpuclockid(broker, &clock) == 0 ? seconds_by(clock) : 0;
}

void broker_stop(void)
{
    if (broker > 0 && waitpid(broker, NULL, WNOHANG) == 0) {
        kill(broker, SIGKILL);
        waitpid(broker, NULL, 0);
    } else if (is_wanted) {
        complain("this job's own papi_memctld did not start or has ended early, so ranks may lack "
                 "regions; 'papi_memctld --socket /tmp/trial' shows why");
    }
}
