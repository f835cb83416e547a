/* SPDX-License-Identifier: BSD-3-Clause */
/* While one thread is inside a read() of a running set's, another can do everything with a set. */
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "eventset.h"
#include "tap.h"

static _Thread_local bool is_watched;
static int n_overtaken;

static void *use_a_set(void *unused)
{
    long long value = 0;

    EVENTSET_MUST(PAPI_register_thread());

    const int set = eventset_new();

    EVENTSET_MUST(eventset_add(set, "READS:channel=0:once"));
    EVENTSET_MUST(PAPI_start(set));
    EVENTSET_MUST(PAPI_stop(set, &value));
    eventset_free(set);
    EVENTSET_MUST(PAPI_unregister_thread());
    n_overtaken++;
    return unused;
}

/* Takes the place of the C library's.  A lock that the caller holds ends the test by its alarm. */
ssize_t read(int fd, void *buf, size_t nbytes)
{
    pthread_t thread;

    if (is_watched && pthread_create(&thread, NULL, use_a_set, NULL) == 0)
        pthread_join(thread, NULL);
    return syscall(SYS_read, fd, buf, nbytes);
}

int main(void)
{
    long long value = 0;

    alarm(120);
    eventset_init();
    EVENTSET_MUST(PAPI_thread_init(pthread_self));

    const int set = eventset_new();

    EVENTSET_MUST(eventset_add(set, "READS:socket=0:channel=0"));
    EVENTSET_MUST(PAPI_start(set));
    is_watched = true;
    EVENTSET_MUST(PAPI_read(set, &value));
    usleep(100000); /* or the reset would continue from the read */
    EVENTSET_MUST(PAPI_reset(set));
    EVENTSET_MUST(PAPI_stop(set, &value));
    is_watched = false;
    tap_ok(n_overtaken >= 3, "read, reset and stop were each overtaken (%d times)", n_overtaken);
    return tap_done();
}
