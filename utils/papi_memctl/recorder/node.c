/* SPDX-License-Identifier: BSD-3-Clause */
#include "recorder/node.h"

#include <math.h>
#include <poll.h>
#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/files.h"

/* In seconds. */
enum {
    WAIT_FOR_ANNOUNCED = 10,
    WAIT_FOR_UNKNOWN = 2,
    WAIT_FOR_OUTSIDERS = 10,
};

struct peer {
    enum {
        CONNECTED,
        JOINED,
        HELD,
        GONE
    } state;          /* one that is held has ended, but gets no answer */
    bool is_outsider; /* it is in another PID namespace */
    struct rank_message said;
};

struct node_recorder {
    const struct node_plan *plan;
    struct node_settings settings;
    struct pollfd *links; /* the listener, and then each connection; -1 once it is closed */
    struct peer *peers;   /* by link */
    size_t n_links;
    json_t *joined; /* local numbers */
    int n_running;
    double deadline; /* for holding a rank */
};

pid_t peer_of(int connection)
{
    struct ucred other = {0, 0, 0};
    socklen_t size = sizeof(other);

    return getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &other, &size) == 0 &&
                   other.uid == geteuid()
               ? other.pid
               : -1;
}

/* A connection that never joined leaves its place to the next. */
static void add_link(struct node_recorder *node, int fd, struct peer peer)
{
    size_t link = node->n_links > 0;

    while (link < node->n_links &&
           (node->peers[link].state != GONE || node->peers[link].said.sender))
        link++;
    if (link == node->n_links) {
        node->links = grow(node->links, node->n_links, sizeof(*node->links));
        node->peers = grow(node->peers, node->n_links++, sizeof(*node->peers));
    }
    node->links[link] = (struct pollfd){.fd = fd, .events = POLLIN};
    node->peers[link] = peer;
}

static void hang_up(struct node_recorder *node, size_t link)
{
    if (node->links[link].fd >= 0)
        close(node->links[link].fd);
    node->links[link].fd = -1;
    node->peers[link].state = GONE;
}

static void answer(const struct node_recorder *node, size_t link)
{
    send(node->links[link].fd, &node->settings, sizeof(node->settings), MSG_NOSIGNAL);
}

/* Two processes may have inherited one number. */
static void add_number(json_t *numbers, int number)
{
    const json_t *known = NULL;

    FOR_EACH (known, numbers)
        if (json_integer_value(known) == number)
            return;
    json_array_append_new(numbers, json_integer(number));
}

/* ---- The ranks ---- */

static void accept_rank(struct node_recorder *node)
{
    const int fd = accept4(node->links[0].fd, NULL, NULL, SOCK_CLOEXEC);

    if (fd < 0)
        hang_up(node, 0);
    else if (peer_of(fd) < 0)
        close(fd);
    else
        add_link(node, fd, (struct peer){CONNECTED, .is_outsider = peer_of(fd) == 0});
}

/* Processes that inherited one number may run at once.  One that follows them is a repetition. */
static bool is_repetition(const struct node_recorder *node, size_t link)
{
    bool has_gone = false;

    for (const struct peer *at = node->peers + 1; at < node->peers + node->n_links; at++)
        if (at->state != CONNECTED && at->said.sender &&
            at->said.local_rank == node->peers[link].said.local_rank) {
            if (at->state != GONE)
                return false;
            has_gone = true;
        }
    return has_gone && node->plan->awaits_late_ranks;
}

/* A repetition belongs to the next measurement, which can begin once all ranks have come. */
static void join(struct node_recorder *node, size_t link)
{
    if (is_repetition(node, link)) {
        node->peers[link].said.sender = 0;
        hang_up(node, link);
        if (this_launch()->node_ranks == 0)
            hang_up(node, 0);
        return;
    }
    node->peers[link].state = JOINED;
    add_number(node->joined, node->peers[link].said.local_rank);
    if (node->plan->awaits_late_ranks &&
        json_array_size(node->joined) == (size_t)this_launch()->node_ranks)
        hang_up(node, 0);
}

static void end(struct node_recorder *node, size_t link, int status, double cpu_seconds)
{
    struct recorder *recorder = node->plan->recorder;

    node->peers[link].state = HELD;
    add_number(recorder->ranks, node->peers[link].said.local_rank);
    recorder->own_seconds += cpu_seconds;
    if (recorder->status == 0)
        recorder->status = status;
    TELL_SINKS(recorder, rank_ended, recorder, node->peers[link].said.rank, status);
}

static void hear(struct node_recorder *node, size_t link)
{
    struct recorder *recorder = node->plan->recorder;
    struct peer *peer = &node->peers[link];
    struct rank_message said;

    if (recv(node->links[link].fd, &said, sizeof(said), 0) != sizeof(said)) {
        if (peer->state == JOINED) /* it was killed outright */
            end(node, link, EXIT_KILLED + SIGKILL, NAN);
        hang_up(node, link);
        return;
    }
    peer->said = said;
    if (said.kind == RANK_JOINS)
        join(node, link);
    else if (said.kind == RANK_ENDS)
        end(node, link, said.status, said.cpu_seconds);
    else
        TELL_SINKS(recorder, rank_began, recorder, said.rank,
                   peer_of(node->links[link].fd) == said.sender ? said.command : 0);
    if (peer->state == JOINED)
        answer(node, link);
}

static double patience(const struct node_recorder *node)
{
    if (node->n_running > 0)
        return WAIT_FOR_OUTSIDERS;
    return this_launch()->node_ranks > 0 ? WAIT_FOR_ANNOUNCED : WAIT_FOR_UNKNOWN;
}

/*
 * Lets go of the ranks that have ended, unless the recorder might not survive that: the launcher
 * ends the job after the last rank, and the kernel ends a PID namespace after its first process.
 */
static void release_ranks(struct node_recorder *node)
{
    const int n_before = node->n_running;
    int n_inside = 0;
    bool holds_any = false;

    node->n_running = 0;
    for (const struct peer *at = node->peers + 1; at < node->peers + node->n_links; at++) {
        node->n_running += at->state < HELD;
        n_inside += at->state < HELD && !at->is_outsider;
    }
    for (size_t i = 1; i < node->n_links; i++) {
        if (node->peers[i].state == HELD &&
            (node->peers[i].is_outsider ? node->n_running : n_inside) > 0) {
            answer(node, i);
            hang_up(node, i);
        }
        holds_any |= node->peers[i].state == HELD;
    }
    if (node->n_running != n_before)
        node->deadline =
            holds_any || node->n_running == 0 ? seconds_now() + patience(node) : INFINITY;
}

/* Returns whether any rank is running afterwards, and may be waited for. */
static bool serve(void *context, double seconds)
{
    struct node_recorder *node = context;
    const double left = fmin(seconds, node->deadline - seconds_now());

    if (poll_seconds(node->links, node->n_links, left) > 0) {
        if (node->links[0].revents)
            accept_rank(node);
        for (size_t i = 1; i < node->n_links; i++)
            if (node->links[i].revents)
                hear(node, i);
        release_ranks(node);
    }
    return node->n_running > 0 && seconds_now() < node->deadline;
}

/* ---- The record ---- */

/* The time after the last rank is in the record only if another rank comes. */
static bool await_late_rank(struct node_recorder *node)
{
    while (node->plan->awaits_late_ranks && node->links[0].fd >= 0 &&
           seconds_now() < node->deadline)
        if (serve(node, INFINITY))
            return true;
    return false;
}

static void begin(struct node_recorder *node)
{
    struct recorder *recorder = node->plan->recorder;

    json_object_seed(0); /* which may wait for entropy, and is no part of the run */
    recorder->ranks = json_array();
    take_first_complaint(); /* which was the rank's, and is not why the node cannot count */
    if (node->plan->set_up)
        node->plan->set_up(recorder, &node->settings);
    if (!node->plan->set_up || recorder->core)
        recorder_prepare(recorder);
    recorder_open(recorder);
    recorder->is_prepared &= recorder->sinks[0] != NULL;
    recorder_start(recorder);
    node->settings.is_counting = recorder->is_counting;
    node->settings.has_only_total = !selection_find(&recorder->selection, "READ_BYTES");
    TELL_SINKS(recorder, begin, recorder);
}

void serve_ranks(const struct node_plan *plan, int listener)
{
    struct node_recorder node = {plan, .joined = json_array(), .deadline = INFINITY};
    struct recorder *recorder = plan->recorder;

    add_link(&node, listener, (struct peer){.state = GONE});
    begin(&node);
    do
        recorder_watch(recorder, serve, &node);
    while (await_late_rank(&node));
    hang_up(&node, 0);
    if (node.n_running > 0)
        recorder->own_seconds = NAN;
    TELL_SINKS(recorder, totals, recorder);
    if (plan->awaits_late_ranks &&
        json_array_size(recorder->ranks) < (size_t)this_launch()->node_ranks)
        complain("this record of %s covers %zu of its %d ranks; any that come later under 'stat "
                 "--once' add their own",
                 host_name(), json_array_size(recorder->ranks), this_launch()->node_ranks);
    recorder_close(recorder);
    if (plan->tear_down)
        plan->tear_down();
    for (size_t i = 1; i < node.n_links; i++) {
        if (node.peers[i].state == HELD)
            answer(&node, i);
        hang_up(&node, i);
    }
    json_decref(node.joined);
    free(node.links);
    free(node.peers);
}
