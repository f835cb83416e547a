/* SPDX-License-Identifier: BSD-3-Clause */
/* An answer that is followed at once by a hang-up must arrive, however the two fall. */
#include <signal.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include "protocol/link.h"
#include "base/clock.h"
#include "scratch.h"
#include "tap.h"

enum {
    EXCHANGES = 100000
};

/* It spins, so that the answer comes while the client takes its first look. */
static _Noreturn void answer_everyone(int listener)
{
    static const struct memctl_broker_reply reply = {.status = MEMCTL_BUSY};

    alarm(300);
    for (;;) {
        const int fd = accept(listener, NULL, NULL);

        if (fd >= 0) {
            send(fd, &reply, memctl_broker_reply_size(0), MSG_NOSIGNAL);
            close(fd);
        }
    }
}

int main(void)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    const int listener = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK, 0);
    int n_lost = 0;

    snprintf(address.sun_path, sizeof(address.sun_path), "%.100s", scratch_path("socket").text);
    if (bind(listener, (const struct sockaddr *)&address, sizeof(address)) || listen(listener, 1))
        abort();

    const pid_t server = fork();

    if (server < 0)
        abort();
    if (server == 0)
        answer_everyone(listener);

    const uint64_t end = memctl_now() + 5000 * MEMCTL_MILLISECOND; /* for a host with one CPU */

    for (int i = 0; i < EXCHANGES && (i == 0 || memctl_now() < end); i++) {
        const struct memctl_broker_header request = {MEMCTL_BROKER_MAGIC, MEMCTL_BROKER_VERSION};
        struct memctl_broker_answer answer;
        int fd = -1;

        if (memctl_broker_connect(address.sun_path, &fd) != 0)
            abort();
        n_lost += memctl_broker_exchange(fd, &request, sizeof(request), end + 60 * MEMCTL_SECOND,
                                         &answer) != 0;
        close(fd);
    }
    kill(server, SIGKILL);
    waitpid(server, NULL, 0);
    tap_is_int(n_lost, 0, "no answer is lost");
    return tap_done();
}
