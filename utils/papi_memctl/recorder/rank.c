/* SPDX-License-Identifier: BSD-3-Clause */
/* One rank: it finds or starts its node's recorder, and runs its command anyhow. */
#include <errno.h>
#include <inttypes.h>
#include <sched.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "common/files.h"
#include "recorder/node.h"

#define PATIENCE_SECONDS 60.0 /* with a recorder that does not answer */
#define RETRY_SECONDS 0.02

enum {
    NO_LINK = -1,
    TRY_AGAIN = -2,
};

struct rank {
    const struct node_plan *plan;
    struct child *child;
    struct sockaddr_un address;
    struct rank_message message;
    struct node_settings settings;
};

static int fail_to_join(const char *cause)
{
    complain("this rank is not in its node's record: %s", cause);
    return NO_LINK;
}

/*
 * In a session of its own, the recorder outlives a launcher's signals to the rank's group.  It also
 * leaves the rank's CPU, where the cpuset allows.
 */
static _Noreturn void become_recorder(const struct rank *rank, int listener)
{
    cpu_set_t all[MAX_CPUS / CPU_SETSIZE];

    setsid();
    memset(all, 0xff, sizeof(all));
    sched_setaffinity(0, sizeof(all), all);
    if (this_launch()->link >= 0)
        close(this_launch()->link);
    serve_ranks(rank->plan, listener);
    exit(EXIT_YES);
}

/*
 * The first rank to take the name starts the recorder.  It connects before that, so the recorder
 * has a rank from its start.  Returns 0 or an errno.
 */
static int connect_to_recorder(const struct rank *rank, int link)
{
    const struct sockaddr *address = (const struct sockaddr *)&rank->address;
    const int listener = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
    const bool is_first = listener >= 0 && bind(listener, address, sizeof(rank->address)) == 0 &&
                          listen(listener, SOMAXCONN) == 0;
    int error = connect(link, address, sizeof(rank->address)) == 0 ? 0 : errno;
    const pid_t pid = is_first && error == 0 ? fork() : 1;

    if (pid == 0) {
        close(link);
        become_recorder(rank, listener);
    }
    error = pid < 0 ? errno : error;
    if (listener >= 0)
        close(listener);
    return pid < 0 && error == EAGAIN ? EUSERS : error;
}

static bool await(struct child *child, int link, double seconds)
{
    const double deadline = seconds_now() + seconds;
    enum wake wake = WAKE_SUSPEND;

    while ((wake = child_wait(child, deadline - seconds_now(), link)) == WAKE_SUSPEND)
        child_suspend(child);
    return wake == WAKE_INPUT;
}

/* Sends the rank's message, and returns whether the answer came. */
static bool tell(struct rank *rank, struct child *child, int link)
{
    return send(link, &rank->message, sizeof(rank->message), MSG_NOSIGNAL) > 0 &&
           await(child, link, PATIENCE_SECONDS) &&
           recv(link, &rank->settings, sizeof(rank->settings), 0) == sizeof(rank->settings);
}

static int try_to_join(struct rank *rank)
{
    const int link = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    const int error = link < 0 ? errno : connect_to_recorder(rank, link);
    int result = TRY_AGAIN;

    if (error && error != ECONNREFUSED && error != EAGAIN)
        result = fail_to_join(strerror(error));
    else if (!error && peer_of(link) < 0)
        result = fail_to_join("another user holds the name of its recorder");
    else if (!error && tell(rank, rank->child, link))
        return link;
    else if (!error && peer_of(link) == getpid() && !rank->child->ending_signal)
        result = fail_to_join("the recorder that it started does not answer");
    if (link >= 0)
        close(link);
    return result;
}

/* Returns the connection to a recorder that has started, or NO_LINK.  One that is ending hangs up.
 */
static int join(struct rank *rank)
{
    const double deadline = seconds_now() + PATIENCE_SECONDS;

    /* The name is abstract, so nothing is left behind. */
    snprintf(rank->address.sun_path + 1, sizeof(rank->address.sun_path) - 1,
             "papi_memctl-node/%u/%016" PRIx64, geteuid(), hash_text(rank->plan->key, host_name()));
    while (seconds_now() < deadline) {
        const int link = try_to_join(rank);

        if (link != TRY_AGAIN)
            return link;
        await(rank->child, -1, RETRY_SECONDS);
        if (rank->child->ending_signal)
            return NO_LINK;
    }
    return fail_to_join("the node's recorder does not answer");
}

static int run_command(struct rank *rank, int link)
{
    struct child *child = rank->child;
    int status = child_prepare(child, rank->plan->recorder->options->arguments);

    rank->message.kind = RANK_BEGINS;
    rank->message.command = child->pid;
    if (status == EXIT_YES && link != NO_LINK)
        tell(rank, child, link);
    if (status == EXIT_YES)
        status = child_release(child);
    if (status == EXIT_YES)
        status = child_finish(child);
    child_close(child);
    return status;
}

static void leave(struct rank *rank, int link, int status)
{
    struct child nobody = {.name = NULL};

    rank->message.kind = RANK_ENDS;
    rank->message.status = status;
    rank->message.cpu_seconds = rank->child->cpu_seconds + seconds_by(CLOCK_PROCESS_CPUTIME_ID);
    if (!tell(rank, &nobody, link) && !nobody.ending_signal)
        complain(
            "the recorder of %s ended before this rank, so the node's record is cut off or missing",
            host_name());
    close(link);
}

int rank_run(const struct node_plan *plan)
{
    struct rank rank = {plan, plan->recorder->child, .address.sun_family = AF_UNIX,
                        .message = {RANK_JOINS, this_launch()->rank, this_launch()->local_rank,
                                    .sender = getpid()}};
    const int link = plan->key ? join(&rank) : NO_LINK;

    if (link != NO_LINK && plan->apply)
        plan->apply(&rank.settings);
    rank.child->is_rank = true;

    const int status = rank.child->ending_signal ? EXIT_KILLED + rank.child->ending_signal
                                                 : run_command(&rank, link);

    if (link != NO_LINK)
        leave(&rank, link, status);
    return status;
}
